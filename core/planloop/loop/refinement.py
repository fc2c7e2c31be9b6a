"""The loop: ask, judge and tell, until the task is settled or the rounds run out."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import lru_cache

from planloop.diagnosis import solvability
from planloop.errors import CancelledError, InputError, PlanLoopError
from planloop.language import build_prompt, describe_finding, unsuited, wording_of
from planloop.loop.feedback import with_feedback
from planloop.loop.judging import OwnStrategy, finished, judge_answer
from planloop.loop.planners import NoAnswerError, Planner, Turn
from planloop.loop.records import Fork, Origin, Outcome, Reply, Run
from planloop.loop.rounds import ask, finish_round, judge_round, needs_answer, prepare_turn
from planloop.loop.settings import Settings, recordable
from planloop.models import Completion
from planloop.parsing import parse_goal, parse_task
from planloop.planning import Plan, Task, TaskSource
from planloop.search import search_of
from planloop.validation import validate


@lru_cache(maxsize=64)
def task_of(source: TaskSource) -> Task:
    """The task that a stored run was about."""
    return parse_task(source)


def new_run(task: Task, settings: Settings, origin: Origin) -> Run:
    """A run with no rounds yet. A bad template or candidate goal is refused here, before anything is asked."""
    build_prompt(task, settings.style, settings.template, settings.example)
    if reason := unsuited(task, settings.feedback):
        raise InputError(reason)
    for goal in settings.goals:
        parse_goal(task, goal)
    return Run(task.source, task.domain.name, task.problem.name, recordable(settings), origin)


def run_of_plan(task: Task, plan: Plan) -> Run:
    """A plan that a caller gave, as a run of one round, which is how the stepper shows anything."""
    run = new_run(task, Settings("manual", feedback="cause", max_iterations=1), Origin("person"))
    text = {"steps": str(plan) or "[]", "impossible": "There is no plan.", "missing": ""}[plan.kind]
    run = replace(run, iterations=(judge_answer(task, run, Completion(text)),))
    return replace(run, outcome=final_outcome(run))


def fork_run(task: Task, run: Run, rounds: int, settings: Settings, origin: Origin, feedback: str | None = None) -> Run:
    """A new run that takes over the first `rounds` rounds. The last is told `feedback`, or the new strategy's."""
    fork = replace(new_run(task, settings, origin), fork=Fork(run.id, rounds))
    taken = [
        replace(past, feedback=past.logged.feedback) if past.logged and past.logged.feedback else past
        for past in run.iterations[:rounds]
    ]
    if taken:
        last = taken.pop()
        before = replace(fork, iterations=tuple(taken))
        if last.analysis.effort:
            last = with_feedback(task, before, last, validate(task, last.plan))
        else:
            last = finished(task, before, last)
        edited = feedback is not None and feedback != last.feedback
        taken.append(replace(last, feedback=feedback if edited else last.feedback, feedback_edited=edited))
    return replace(fork, iterations=tuple(taken))


def run_rounds(
    task: Task,
    run: Run,
    planner: Planner,
    *,
    cancel: threading.Event | None = None,
    on_text: Callable[[str], None] | None = None,
    even_if_unsolvable: bool = False,
    brief: bool = False,
    on_wait: Callable[[str], None] | None = None,
    strategy: OwnStrategy | None = None,
    searching: Callable[[], AbstractContextManager[object]] = nullcontext,
) -> Iterator[Run]:
    """Goes on from wherever the run stands, and yields it at each verdict and each feedback, and last with its outcome.

    A failure of the planner, or a cancel, is an outcome and not an exception. `brief` is as for `analyse`.
    All work but the asking happens inside `searching()`, so that a host can share out its processors.
    """
    run = replace(run, outcome="running", message="", origin=planner.origin)
    # Held to the end, so that what one round learns serves the next, however many other tasks are analysed meanwhile.
    _search = search_of(task)
    try:
        if not (run.iterations or even_if_unsolvable) and (refused := refuse_unsolvable(task, run, cancel)):
            yield refused
            return
        failure = None
        while True:
            if run.iterations and run.iterations[-1].is_unfinished:
                with searching():
                    run = finish_round(task, run, brief=brief, cancel=cancel, strategy=strategy)
                if not is_over(run):
                    yield run
            if is_over(run):
                break
            if failure:
                raise failure
            if cancel is not None and cancel.is_set():
                raise CancelledError
            with searching():
                samples = range(_samples(run, planner) if needs_answer(task, run) else 0)
                turns = [prepare_turn(task, run, planner, cancel, on_text, on_wait=on_wait, sample=n) for n in samples]
            replies, failure = _ask_each(planner, turns)
            # The answer has been paid for, so the caller gets to save it before anything else can go wrong.
            yield (run := judge_round(task, run, replies))
    except NoAnswerError as error:
        yield replace(run, outcome="waiting" if error.waiting else final_outcome(run), message=str(error))
    except PlanLoopError as error:
        if isinstance(error, CancelledError) and is_over(run):
            yield replace(run, outcome=final_outcome(run))
        else:
            outcome: Outcome = "cancelled" if isinstance(error, CancelledError) else "error"
            yield replace(run, outcome=outcome, message=str(error))
    else:
        yield replace(run, outcome=final_outcome(run))


def _ask_each(planner: Planner, turns: list[Turn]) -> tuple[list[Reply], PlanLoopError | None]:
    """The samples that came before a failure have been paid for, so they still make a round."""
    replies: list[Reply] = []
    for turn in turns:
        try:
            replies.append(ask(planner, turn))
        except PlanLoopError as error:
            if not replies:
                raise
            return replies, error
    return replies, None


def _samples(run: Run, planner: Planner) -> int:
    """A person or a recording has one answer for a round."""
    return run.settings.samples if planner.origin.kind in ("live", "random", "follower") else 1


def refuse_unsolvable(task: Task, run: Run, cancel: threading.Event | None = None) -> Run | None:
    """The run with the outcome "unsolvable" and the reason, if the task is proved to have no plan."""
    _, proof = solvability(search_of(task), run.settings.analysis_seconds, cancel, repeatable=True)
    if proof is None:
        return None
    return replace(run, outcome="unsolvable", message=describe_finding(wording_of(task, "words"), proof))


def is_over(run: Run) -> bool:
    """The task is settled, or the rounds have run out."""
    return len(run.iterations) >= run.settings.max_iterations or any(past.settles_task for past in run.iterations)


def final_outcome(run: Run) -> Outcome:
    """The outcome of a run that gets no more rounds."""
    categories = [iteration.verdict.category for iteration in run.iterations]
    if "valid" in categories:
        return "solved"
    if "rightly-impossible" in categories:
        return "rightly-impossible"
    if categories and set(categories) <= {"truncated", "unreadable"}:
        return "truncated" if categories[-1] == "truncated" else "unreadable"
    return "unsolved"
