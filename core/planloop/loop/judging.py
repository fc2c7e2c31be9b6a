"""From an answer to the record of its round: read, validate, analyse."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, TypeAlias

from planloop.diagnosis import analyse, solvability
from planloop.errors import CancelledError, InputError
from planloop.language import describe_claim, describe_verdict, wording_of
from planloop.loop.feedback import with_feedback
from planloop.loop.records import NOT_ANALYSED, Category, Iteration, Run, Verdict
from planloop.models import Completion, Message
from planloop.parsing import parse_goal
from planloop.planning import Plan, Span, Step, Task, literals
from planloop.reading import read_plan
from planloop.search import Reachability, search_of
from planloop.validation import MalformedStep, Validation, validate

if TYPE_CHECKING:
    from planloop.language import Explanation

OwnStrategy: TypeAlias = Callable[["Explanation"], str]
"""A caller's feedback strategy: the explanation of a failed plan in, the words for the model out."""

_log = logging.getLogger(__name__)


def judge_answer(
    task: Task,
    run: Run,
    completion: Completion,
    messages: Sequence[Message] = (),
    *,
    kept: tuple[Step, ...] = (),
    brief: bool = False,
    cancel: threading.Event | None = None,
    pick: Span | None = None,
    strategy: OwnStrategy | None = None,
) -> Iteration:
    """The run's next round, given its answer. `brief` is as for `analyse`, and `pick` as for `read_plan`.

    `kept` steps go before the answer's.
    """
    iteration = verdict_on(task, run, completion, plan_of(task, completion, kept, pick), len(kept))
    return replace(finished(task, run, iteration, brief, cancel, strategy), messages=tuple(messages))


def judge_kept(task: Task, run: Run, kept: tuple[Step, ...], *, brief: bool = False) -> Iteration:
    """The run's next round, where the kept steps are the whole plan and nothing was asked. There may be none."""
    return finished(task, run, verdict_on(task, run, Completion(""), kept_plan(kept), len(kept)), brief)


def verdict_on(task: Task, run: Run, completion: Completion, plan: Plan, kept: int) -> Iteration:
    """The run's next round as far as the validator takes it: with no analysis and no feedback yet."""
    same = (past.number for past in run.iterations if _is_repeat(plan, past.plan))
    start = Reachability()
    if plan.kind == "impossible":
        with _failure_logged():
            start, _ = solvability(search_of(task), run.settings.analysis_seconds, repeatable=True)
    return Iteration(
        number=len(run.iterations) + 1,
        messages=(),
        completion=completion,
        plan=plan,
        verdict=_verdict(task, completion, validate(task, plan), start),
        analysis=NOT_ANALYSED,
        kept=kept if plan.kind == "steps" else 0,
        repeats=next(same, None),
        seconds=completion.seconds,
    )


def finished(
    task: Task,
    run: Run,
    iteration: Iteration,
    brief: bool = False,
    cancel: threading.Event | None = None,
    strategy: OwnStrategy | None = None,
) -> Iteration:
    """The round, which follows the run's last, with its analysis and its feedback."""
    validation = validate(task, iteration.plan)
    goals, seconds = [parse_goal(task, text) for text in run.settings.goals], run.settings.analysis_seconds
    with _failure_logged():
        analysis = analyse(search_of(task), validation, seconds=seconds, goals=goals, cancel=cancel, brief=brief)
        iteration = replace(iteration, analysis=analysis)
    return with_feedback(task, run, iteration, validation, strategy)


@contextmanager
def _failure_logged() -> Iterator[None]:
    """A search that fails leaves its result unknown. It must never cost the answer, or pass for the model's fault."""
    try:
        yield
    except CancelledError:
        raise
    except Exception:
        _log.exception("The analysis of an answer failed, so the round goes without it")


def kept_plan(kept: tuple[Step, ...]) -> Plan:
    return Plan(_without_spans(kept))


def plan_of(task: Task, completion: Completion, kept: tuple[Step, ...], pick: Span | None = None) -> Plan:
    """The plan that a round stands for: the kept steps, then the answer's."""
    if not completion.text.strip():
        # An empty plan file is the empty plan, but a model that says nothing has given no plan.
        return Plan(kind="missing")
    try:
        plan = read_plan(task, completion.text, pick=pick)
    except InputError:
        return Plan(kind="missing")
    if plan.kind != "steps":
        return plan
    return replace(plan, steps=_without_spans(kept) + plan.steps)


def _without_spans(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    """A kept step's span lies in an earlier answer."""
    return tuple(Step(step.action, step.args) for step in steps)


def _is_repeat(plan: Plan, earlier: Plan) -> bool:
    """Steps that could not be read all compare equal, so their words decide."""
    return plan.kind == "steps" and plan == earlier and str(plan) == str(earlier)


def _verdict(task: Task, completion: Completion, validation: Validation, start: Reachability) -> Verdict:
    category = _category(completion, validation, start)
    if category == "truncated":
        message = "The answer ran out of tokens or was stopped by its server, so it is not judged as a plan."
    elif validation.plan.kind == "impossible":
        message = describe_claim(start)
    elif not completion.text.strip() and category == "unreadable":
        message = "The answer is empty."
    else:
        message = describe_verdict(wording_of(task, "words"), validation)
    blamed = {"precondition": validation.unmet_preconditions, "goal": validation.unmet_goals}.get(category, ())
    predicates = tuple(dict.fromkeys(atom.predicate for unmet in blamed for atom, _ in literals(unmet.part)))
    return Verdict(category, validation.feasible, validation.failed_step, validation.cost, message, predicates)


def _category(completion: Completion, validation: Validation, start: Reachability) -> Category:
    if validation.valid:
        return "valid"
    if completion.finish == "length":
        return "truncated"
    if validation.plan.kind == "missing":
        return "unreadable"
    if validation.plan.kind == "impossible":
        return "rightly-impossible" if start.reachable is False else "impossible"
    if validation.feasible:
        return "goal"
    return "bad-step" if isinstance(validation.failures[0].fault, MalformedStep) else "precondition"
