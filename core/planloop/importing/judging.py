"""Logged answers read, validated and analysed, and a stored answer read again as a person picks."""

from collections.abc import Iterator
from dataclasses import replace

from planloop.diagnosis import ANALYSIS_SECONDS
from planloop.errors import InputError
from planloop.language import CUSTOM
from planloop.loop import Iteration, Logged, Outcome, Run, final_outcome, task_of
from planloop.loop.analyses import analysis_of
from planloop.loop.judging import plan_of, verdict_on, with_feedback
from planloop.loop.records import NOT_ANALYSED
from planloop.planning.plan import Plan, Span
from planloop.planning.task import Task
from planloop.store import LOCAL_OWNER, Store, stable_id

_JUDGED: tuple[Outcome, ...] = ("solved", "rightly-impossible", "unsolved", "unreadable", "truncated")


def with_past(run: Run, before: Run) -> Run:
    """An answer that was in the run `before` keeps the reading that was picked, and on the same task its analysis."""
    known, rounds = {each.completion.text: each for each in before.iterations}, []
    for new in run.iterations:
        past = known.get(new.completion.text, new)
        past = past if before.task == run.task else replace(past, analysis=NOT_ANALYSED)
        rounds.append(
            replace(past, completion=new.completion, messages=new.messages, logged=new.logged, seconds=new.seconds)
        )
    return replace(run, iterations=tuple(rounds), created=before.created)


def judged_run(task: Task, recorded: Run, efforts: Iterator[float], *, trusted: bool) -> Run:
    """The run with each answer read and validated now. Where a recorded verdict was another, the round is flagged.

    Only a `trusted` run keeps the analyses that it has. Each round takes the next of the `efforts`.
    """
    run = replace(recorded, domain_name=task.domain.name, problem_name=task.problem.name, iterations=())
    for past, effort in zip(recorded.iterations, efforts, strict=False):
        past = past if trusted else replace(past, analysis=NOT_ANALYSED)
        is_unsent = bool(past.logged and not run.fork)
        fresh = _judged_again(task, run, past, past.plan.reading.pick, effort, is_unsent=is_unsent)
        # That no plan exists may simply not be proved this time.
        if past.logged is None and fresh.settles_task != past.settles_task and past.plan.kind != "impossible":
            fresh = replace(fresh, logged=Logged(past.settles_task, past.feedback))
        run = replace(run, iterations=(*run.iterations, fresh))
    return _with_outcome(run)


def _judged_again(
    task: Task, run: Run, past: Iteration, pick: Span | None, effort: float, *, is_unsent: bool
) -> Iteration:
    """A recorded round as the run's next. Its feedback is written anew only if it `is_unsent`."""
    # The run's own allowance might come from a stranger's file, and be hours.
    run = replace(run, settings=replace(run.settings, analysis_seconds=ANALYSIS_SECONDS))
    kept = past.plan.steps[: past.kept]
    # Under `guided`, a round whose kept steps reach the goal has no answer.
    has_no_answer = past.plan.kind == "steps" and not past.completion.text
    plan = Plan(kept) if has_no_answer else plan_of(task, past.completion, kept, pick)
    new = verdict_on(task, run, past.completion, plan, past.kept)
    fresh = replace(past, number=new.number, plan=plan, verdict=new.verdict, kept=new.kept, repeats=new.repeats)
    if past.analysis.effort and (plan, new.verdict, new.repeats) == (past.plan, past.verdict, past.repeats):
        return fresh
    fresh = replace(fresh, analysis=analysis_of(task, run, plan, effort))
    # A caller's own strategy is not at hand.
    return with_feedback(task, run, fresh) if is_unsent and not run.settings.feedback.startswith(CUSTOM) else fresh


def _with_outcome(run: Run) -> Run:
    """The run, whose rounds have been judged again, with the outcome that they now give it."""
    if run.outcome in _JUDGED or any(iteration.settles_task for iteration in run.iterations):
        return replace(run, outcome=final_outcome(run), message="" if run.outcome == "error" else run.message)
    return replace(run, outcome="interrupted") if run.outcome == "running" else run


def pick_candidate(store: Store, run: Run, number: int, span: Span, owner: str = LOCAL_OWNER) -> Run:
    """The run with round `number` read as the candidate plan at `span`. What the model was sent stays as it was.

    The owner's run is changed in place. Of an example or another's run, the owner gets a copy.
    """
    is_own = store.owner_of(run.id) == owner
    run = (store.load(run.id, owner) if is_own else None) or run
    if run.outcome == "running":
        raise InputError("The run is still going on. Let it end, or stop it, before you pick another reading.")
    past = run.iterations[number - 1] if 0 < number <= len(run.iterations) else None
    if past is None or tuple(span) not in [each.span for each in past.plan.reading.candidates]:
        raise InputError("That list of steps is no longer in the answer. Open the run again.")
    task, before = task_of(run.task), replace(run, iterations=run.iterations[: number - 1])
    is_unsent = bool(past.logged and run.fork is None) or (past is run.iterations[-1] and not past.feedback_edited)
    fresh = _judged_again(task, before, past, (span[0], span[1]), 1, is_unsent=is_unsent)
    run = replace(run, iterations=(*before.iterations, fresh, *run.iterations[number:]))
    run = replace(_with_outcome(run), id=run.id if is_own else stable_id(owner, run.id, "picked"))
    store.rewrite(run, owner)
    return run
