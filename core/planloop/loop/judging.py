"""From an answer to the record of its round: read it, validate it, and choose what the next round is told."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

from planloop.diagnosis import solvability
from planloop.errors import InputError
from planloop.language import CUSTOM, describe_verdict, reveals, wording_of, write_guidance
from planloop.language.feedback import Explanation, write_feedback, write_improvement, write_retry
from planloop.language.findings import describe_claim
from planloop.loop.analyses import failure_logged
from planloop.loop.guidance import guide, nearest_state
from planloop.loop.improving import with_rating
from planloop.loop.records import Category, Iteration, Run, Verdict
from planloop.models import Completion
from planloop.planning.formulas import literals
from planloop.planning.plan import Plan, Span, Step
from planloop.planning.task import Task
from planloop.reading import read_plan
from planloop.search import Reachability, search_of
from planloop.validation import MalformedStep, Validation, validate

OwnStrategy: TypeAlias = Callable[[Explanation], str]
"""A caller's feedback strategy: the explanation of a failed plan in, the words for the model out."""


def plan_of(task: Task, completion: Completion, kept: tuple[Step, ...], pick: Span | None = None) -> Plan:
    """The plan that a round stands for: the kept steps, then the answer's. `pick` is as for `read_plan`."""
    if not completion.text.strip():
        # An empty plan file is the empty plan, but a model that says nothing has given no plan.
        return Plan(kind="missing")
    try:
        plan = read_plan(task, completion.text, pick=pick)
    except InputError:
        return Plan(kind="missing")
    return replace(plan, steps=kept + plan.steps) if plan.kind == "steps" else plan


def verdict_on(task: Task, run: Run, completion: Completion, plan: Plan, kept: int) -> Iteration:
    """The run's next round as far as the validator takes it: with no analysis and no feedback yet."""
    start = Reachability()
    if plan.kind == "impossible":
        with failure_logged():
            start, _ = solvability(search_of(task), run.settings.analysis_seconds, repeatable=True)
    return Iteration(
        number=len(run.iterations) + 1,
        messages=(),
        completion=completion,
        plan=plan,
        verdict=_verdict(task, completion, validate(task, plan), start),
        kept=kept if plan.kind == "steps" else 0,
        repeats=next((past.number for past in run.iterations if _is_repeat(plan, past.plan)), None),
        seconds=completion.seconds,
    )


def with_feedback(task: Task, run: Run, iteration: Iteration, strategy: OwnStrategy | None = None) -> Iteration:
    """The analysed round, which follows the run's last, with what the next round is to be told.

    `strategy` is the function that a custom strategy stands for.
    """
    if iteration.valid and run.settings.until == "optimal":
        iteration = with_rating(task, iteration, run.iterations)
        return replace(iteration, to_keep=0, feedback=_request_for_cheaper_plan(task, run, iteration))
    iteration = replace(iteration, to_keep=nearest_state(iteration.analysis.distances))
    return replace(iteration, feedback=None if iteration.settles_task else _feedback(task, run, iteration, strategy))


def _request_for_cheaper_plan(task: Task, run: Run, valid: Iteration) -> str | None:
    """The feedback on a valid plan. It is None if no cheaper plan is known, which ends the run."""
    rating, settings = valid.analysis.optimality, run.settings
    if rating is None or rating.cheaper is None:
        return None
    wording, validation = wording_of(task, settings.style), validate(task, valid.plan)
    return write_improvement(wording, settings.feedback, validation, valid.analysis, valid.repeats)


def _feedback(task: Task, run: Run, iteration: Iteration, strategy: OwnStrategy | None) -> str:
    settings, category, validation = run.settings, iteration.verdict.category, validate(task, iteration.plan)
    if settings.feedback == "guided":
        guidance = guide(task, (*run.iterations, iteration))
        return write_guidance(task, settings.style, validation, guidance, iteration.repeats)
    wording = wording_of(task, settings.style)
    if reveals(settings.feedback) != "nothing" and (category == "truncated" or iteration.plan.kind == "missing"):
        return write_retry(wording, "truncated" if category == "truncated" else "unreadable")
    if not settings.feedback.startswith(CUSTOM) or category == "unreadable":
        # A line that could not be read is quoted under a caller's own strategy too.
        name = "binary" if settings.feedback.startswith(CUSTOM) else settings.feedback
        return write_feedback(wording, name, validation, iteration.analysis, iteration.repeats)
    if strategy is None:
        raise InputError(f'The strategy "{settings.feedback}" is a function of another program. Choose another.')
    feedback = strategy(Explanation(task, iteration.plan, settings.style, iteration.analysis))
    if not isinstance(feedback, str):
        raise InputError(f"A feedback function must return text, not {type(feedback).__name__}.")
    return feedback


def _is_repeat(plan: Plan, earlier: Plan) -> bool:
    """Whether two answers gave the same steps. Unreadable steps all compare equal, so the texts are compared too."""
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
    if validation.plan.kind == "missing" or validation.fails_unread:
        return "unreadable"
    if validation.plan.kind == "impossible":
        return "rightly-impossible" if start.reachable is False else "impossible"
    if validation.feasible:
        return "goal"
    return "bad-step" if isinstance(validation.failures[0].fault, MalformedStep) else "precondition"
