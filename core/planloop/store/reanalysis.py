"""Analysing a stored run again. None of it changes what a model was told.

Imports and batches leave out landmarks and the goal ranking until a run is first opened, a stored analysis may have
no slip, and a person may ask for more work on a round.
"""

import json
import sqlite3
import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace

from planloop.diagnosis import ANALYSIS_SECONDS, analyse, find_repair
from planloop.grounding.budget import Budget
from planloop.loop import Iteration, Outcome, Run, final_outcome, judge_answer, judge_kept, task_of, versioned
from planloop.loop.guidance import nearest_state
from planloop.parsing import parse_goal
from planloop.planning import Task
from planloop.search import search_of
from planloop.store.cases import write_cases
from planloop.store.store import Store, write_run
from planloop.validation import validate

RUN_SECONDS = 4.0
"""The work that a whole run gets while someone waits for it to open."""
DEEPER = 10
"""The effort of a deeper analysis, as a multiple of the run's."""

_JUDGED: tuple[Outcome, ...] = ("solved", "rightly-impossible", "unsolved", "unreadable", "truncated")


def is_brief(store: Store, run_id: str) -> bool:
    with store.database.reading() as connection:
        query = "SELECT 1 FROM runs WHERE id = ? AND brief AND outcome != 'running'"
        return connection.execute(query, (run_id,)).fetchone() is not None


def needs_analysis(store: Store, run: Run) -> bool:
    """Whether `complete_analysis` has anything to add."""
    if run.outcome == "running":
        return False
    return any(map(_lacks_slip, run.iterations)) or is_brief(store, run.id)


def complete_analysis(store: Store, stored: Run) -> Run:
    """The run with its full analysis, which is saved unless the run has changed meanwhile."""
    seconds = min(ANALYSIS_SECONDS, RUN_SECONDS / max(1, len(stored.iterations)))
    if not is_brief(store, stored.id):
        return add_repairs(store, stored, seconds)
    task, run = task_of(stored.task), replace(stored, iterations=())
    for past in stored.iterations:
        fresh = rejudge(task, with_seconds(run, seconds), past, brief=False)
        run = replace(run, iterations=(*run.iterations, _better(past, fresh)))
    run = replace(run, outcome=outcome_after(run))
    with store.database.writing() as connection:
        query = "SELECT owner FROM runs WHERE id = ? AND brief AND rounds = ? AND outcome = ?"
        if row := connection.execute(query, (run.id, len(run.iterations), stored.outcome)).fetchone():
            _rewrite(connection, run.id, run.iterations)
            connection.execute("UPDATE runs SET brief = 0 WHERE id = ?", (run.id,))
            write_run(connection, run, row["owner"], "")
    return run


def add_repairs(
    store: Store, run: Run, seconds: float = ANALYSIS_SECONDS, cancel: threading.Event | None = None
) -> Run:
    """As `with_repairs`, and saved if the run is in the store."""
    return _saved(store, run, with_repairs(run, seconds, cancel).iterations)


def with_repairs(run: Run, seconds: float = ANALYSIS_SECONDS, cancel: threading.Event | None = None) -> Run:
    """The run with a smallest repair and a slip for each failed plan that has no slip."""
    if not any(map(_lacks_slip, run.iterations)):
        return run
    task, rounds = task_of(run.task), list(run.iterations)
    for index, past in enumerate(rounds):
        if _lacks_slip(past):
            repair, slip = find_repair(search_of(task), validate(task, past.plan), Budget.of_work(seconds, cancel))
            rounds[index] = replace(past, analysis=replace(past.analysis, repair=repair, slip=slip))
    return replace(run, iterations=tuple(rounds))


def analyse_deeper(store: Store, run: Run, number: int, cancel: threading.Event | None = None) -> Run:
    """The run with round `number` analysed with far more work. It is saved if the run is in the store."""
    task, rounds, past = task_of(run.task), list(run.iterations), run.iterations[number - 1]
    deeper = analyse(
        search_of(task),
        validate(task, past.plan),
        seconds=max(run.settings.analysis_seconds, ANALYSIS_SECONDS),
        effort=DEEPER,
        goals=[parse_goal(task, text) for text in run.settings.goals],
        cancel=cancel,
    )
    # `guided` must go on from the state that its feedback showed.
    nearest = nearest_state(past.analysis.distances) if past.analysis.nearest is None else past.analysis.nearest
    rounds[number - 1] = replace(past, analysis=replace(deeper, nearest=nearest))
    return _saved(store, run, rounds)


def _lacks_slip(iteration: Iteration) -> bool:
    return iteration.analysis.slip is None and iteration.verdict.category in ("precondition", "goal", "bad-step")


def _saved(store: Store, before: Run, rounds: Sequence[Iteration]) -> Run:
    """Saves the rounds that differ, but for one that someone else has changed meanwhile."""
    owner = store.owner_of(before.id)
    if owner is not None and (stored := store.load(before.id, owner)):
        triples = zip(stored.iterations, before.iterations, rounds, strict=False)
        changed = {new.number: new for now, old, new in triples if now == old != new}
        merged = replace(stored, iterations=tuple(changed.get(each.number, each) for each in stored.iterations))
        with store.database.writing() as connection:
            query = "SELECT 1 FROM runs WHERE id = ? AND rounds = ?"
            if changed and connection.execute(query, (stored.id, len(stored.iterations))).fetchone():
                _rewrite(connection, stored.id, changed.values())
                write_cases(connection, merged)
    return replace(before, iterations=tuple(rounds))


def _rewrite(connection: sqlite3.Connection, run_id: str, rounds: Iterable[Iteration]) -> None:
    records = ((json.dumps(versioned(each)), run_id, each.number) for each in rounds)
    connection.executemany("UPDATE rounds SET record = ? WHERE run_id = ? AND number = ?", records)


def _better(past: Iteration, fresh: Iteration) -> Iteration:
    """What had more work is kept, and so are the distances of a round that the loop played: `guided` needs them."""
    old, found = past.analysis, fresh.analysis
    mended = old if old.slip and _quality(past) >= _quality(fresh) else found
    if past.logged and _settled(fresh) >= _settled(past) and _quality(fresh) >= _quality(past):
        return fresh
    analysis = replace(old, landmarks=found.landmarks, ranking=found.ranking, repair=mended.repair, slip=mended.slip)
    return past if old.effort > 1 else replace(past, analysis=analysis)


def _quality(iteration: Iteration) -> tuple[float, bool]:
    repair = iteration.analysis.repair
    return (-len(repair.edits), repair.smallest) if repair and repair.edits else (float("-inf"), False)


def _settled(iteration: Iteration) -> int:
    return sum(entry.exact + (entry.reachable is not None) for entry in iteration.analysis.distances)


def with_seconds(run: Run, seconds: float) -> Run:
    return replace(run, settings=replace(run.settings, analysis_seconds=seconds))


def rejudge(task: Task, run: Run, past: Iteration, *, brief: bool) -> Iteration:
    """A recorded round as the run's next. Feedback that a planner was sent stays as it was sent."""
    kept = past.plan.steps[: past.kept]
    if past.plan.kind == "steps" and not past.completion.text:
        # Under `guided`, a round whose kept steps reach the goal asks for no answer.
        fresh = judge_kept(task, run, kept, brief=brief)
    else:
        fresh = judge_answer(task, run, past.completion, kept=kept, brief=brief, pick=past.plan.reading.pick)
    never_sent = past.logged is not None and run.fork is None
    return replace(
        past,
        number=fresh.number,
        plan=fresh.plan,
        verdict=fresh.verdict,
        analysis=fresh.analysis,
        kept=fresh.kept,
        repeats=fresh.repeats,
        feedback=fresh.feedback if never_sent else past.feedback,
    )


def outcome_after(run: Run) -> Outcome:
    """The outcome of a run whose rounds have been judged again."""
    if run.outcome in _JUDGED or any(iteration.settles_task for iteration in run.iterations):
        return final_outcome(run)
    return "interrupted" if run.outcome == "running" else run.outcome
