"""Logged answers read, validated and analysed, and a stored answer read again as a person picks."""

import sqlite3
import threading
from dataclasses import replace

from planloop.diagnosis import ANALYSIS_SECONDS
from planloop.errors import CancelledError, InputError
from planloop.importing.entries import Entry, LoggedAnswer
from planloop.language import CUSTOM
from planloop.loop import QUICK, Iteration, Logged, Origin, Outcome, Run, Settings, final_outcome, judge_answer, task_of
from planloop.loop.analyses import analysis_of
from planloop.loop.judging import plan_of, verdict_on, with_feedback
from planloop.planning import Plan, Span, Task
from planloop.store import LOCAL_OWNER, Store
from planloop.store.annotations import read_annotation, write_annotation
from planloop.store.ids import stable_id
from planloop.store.store import delete_runs, write_run
from planloop.validation import validate

_JUDGED: tuple[Outcome, ...] = ("solved", "rightly-impossible", "unsolved", "unreadable", "truncated")


class Judge:
    """Judges the answers to one task."""

    def __init__(self, task: Task, cancel: threading.Event | None = None) -> None:
        self.task = task
        self._cancel = cancel
        self._effort = 1.0

    def logged_run(self, entry: Entry, title: str, before: Run | None = None) -> Run:
        """The settings' strategy only decides what PlanLoop would have said: it is not the log's.

        What a person picked in the run `before` holds for the answers that are still the same.
        """
        task = self.task
        settings = Settings("replay", temperature=entry.temperature, seed=entry.seed)
        settings = replace(settings, max_iterations=max(1, len(entry.answers)))
        origin = Origin("recording", entry.model)
        run = replace(Run.of(task, settings, origin), title=title)
        picks = {each.completion.text: each.plan.reading.pick for each in (before.iterations if before else ())}
        for answer in entry.answers:
            pick = picks.get(answer.completion.text)
            iteration = judge_answer(
                task, run, answer.completion, answer.messages, pick=pick, effort=self._next_effort()
            )
            run = replace(run, iterations=(*run.iterations, replace(iteration, logged=answer.logged)))
        if entry.error and not any(iteration.settles_task for iteration in run.iterations):
            return replace(run, outcome="error", message=entry.error)
        return replace(run, outcome=final_outcome(run))

    def is_current(self, stored: Run, entry: Entry, title: str) -> bool:
        """Whether judging the entry would only give the stored run again."""
        stated = (self.task.source, title, entry.model, entry.temperature, entry.seed)
        answers = tuple(
            LoggedAnswer(each.completion, each.messages, each.logged or Logged()) for each in stored.iterations
        )
        is_settled = any(each.settles_task for each in stored.iterations)
        return (
            stated == (stored.task, stored.title, stored.origin.name, stored.settings.temperature, stored.settings.seed)
            and answers == entry.answers
            and (is_settled or entry.error == stored.message)
            and all(each.analysis.effort and self._holds(each) for each in stored.iterations)
        )

    def exported_run(self, recorded: Run, *, trusted: bool = False) -> Run:
        """The run as it was recorded, with each answer read and validated again.

        A round that comes out the same keeps its analysis if the file is `trusted`. Another verdict is flagged.
        """
        task = self.task
        run = replace(recorded, domain_name=task.domain.name, problem_name=task.problem.name, iterations=())
        for past in recorded.iterations:
            effort, number = self._next_effort(), len(run.iterations) + 1
            # Only a search can confirm that no plan exists.
            is_claim = past.verdict.category == "rightly-impossible"
            is_kept = trusted and past.number == number and not is_claim and self._holds(past)
            if not is_kept:
                plan, is_unsent = _read_again(task, past, past.plan.reading.pick), bool(past.logged and not run.fork)
                fresh = _judged_again(task, run, past, plan, effort, is_unsent=is_unsent)
            elif not past.analysis.effort:
                fresh = replace(past, analysis=analysis_of(task, run, past.plan, effort))
            else:
                fresh = past
            if fresh.settles_task != past.settles_task and past.logged is None and not is_claim:
                fresh = replace(fresh, logged=Logged(past.settles_task, past.feedback))
            run = replace(run, iterations=(*run.iterations, fresh))
        return replace(run, outcome=_outcome_after(run))

    def _holds(self, past: Iteration) -> bool:
        """Whether reading and validating the answer give what was recorded."""
        plan = _read_again(self.task, past, past.plan.reading.pick)
        if plan != past.plan or [step.span for step in plan] != [step.span for step in past.plan]:
            return False
        found, verdict = validate(self.task, past.plan), past.verdict
        ours = (found.valid, found.feasible, found.failed_step, found.cost)
        return ours == (past.valid, verdict.feasible, verdict.failed_step, verdict.cost)

    def _next_effort(self) -> float:
        """The first answer to a task gets more, as it also pays for finding the optimal length."""
        if self._cancel is not None and self._cancel.is_set():
            raise CancelledError
        effort, self._effort = self._effort, QUICK
        return effort


def _judged_again(task: Task, run: Run, past: Iteration, plan: Plan, effort: float, *, is_unsent: bool) -> Iteration:
    """A recorded round as the run's next, with this reading of its answer. Feedback that was sent stays as it was."""
    # The run's own allowance might come from a stranger's file, and be hours.
    run = replace(run, settings=replace(run.settings, analysis_seconds=ANALYSIS_SECONDS))
    new = verdict_on(task, run, past.completion, plan, past.kept)
    past = replace(past, number=new.number, plan=plan, verdict=new.verdict, kept=new.kept, repeats=new.repeats)
    past = replace(past, analysis=analysis_of(task, run, plan, effort))
    # A caller's own strategy is not at hand.
    return with_feedback(task, run, past) if is_unsent and not run.settings.feedback.startswith(CUSTOM) else past


def _read_again(task: Task, past: Iteration, pick: Span | None) -> Plan:
    kept = past.plan.steps[: past.kept]
    # Under `guided`, a round whose kept steps reach the goal has no answer.
    if past.plan.kind == "steps" and not past.completion.text:
        return Plan(kept)
    return plan_of(task, past.completion, kept, pick)


def _outcome_after(run: Run) -> Outcome:
    """The outcome of a run whose rounds have been judged again."""
    if run.outcome in _JUDGED or any(iteration.settles_task for iteration in run.iterations):
        return final_outcome(run)
    return "interrupted" if run.outcome == "running" else run.outcome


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
    fresh = _judged_again(task, before, past, _read_again(task, past, (span[0], span[1])), 1, is_unsent=is_unsent)
    run = replace(run, iterations=(*before.iterations, fresh, *run.iterations[number:]))
    run = replace(run, outcome=_outcome_after(run), id=run.id if is_own else stable_id(owner, run.id, "picked"))
    with store.database.writing() as connection:
        rewrite_run(connection, run, owner)
    return run


def rewrite_run(
    connection: sqlite3.Connection, run: Run, owner: str, collection: str = "", experiment: str = ""
) -> None:
    """Stores the run in place of the one with its id, whose sharing, collection, tags and note stay."""
    query = "SELECT shared, strategy, identity, collection, experiment FROM runs WHERE id = ? AND owner = ?"
    stored, annotation = connection.execute(query, (run.id, owner)).fetchone(), read_annotation(connection, run.id)
    delete_runs(connection, [run.id], owner)
    write_run(connection, run, owner, *(tuple(stored)[3:] if stored else (collection, experiment)))
    if stored:
        query = "UPDATE runs SET shared = ?, strategy = ?, identity = ? WHERE id = ?"
        connection.execute(query, (*tuple(stored)[:3], run.id))
        write_annotation(connection, run.id, annotation)
