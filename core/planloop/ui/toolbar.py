"""The list above the stepper, which says what run is on show and leads to the others."""

from planloop.errors import PlanLoopError
from planloop.loop import Run, list_examples
from planloop.store import RunSummary
from planloop.ui.elements import pick
from planloop.ui.navigation import open_run
from planloop.ui.service import Visitor

_RECENT_RUNS = 30


def pick_run(visitor: Visitor, run: Run | None) -> None:
    """The visitor's recent runs and the examples. Picking one opens it."""
    titles = {summary.id: _title(summary) for summary in _recent(visitor)}
    for run_id, unsaved in visitor.site.runs.of(visitor.owner).items():
        titles[run_id] = f"{unsaved.item.problem_name} · {unsaved.item.origin} · not saved · {run_id[:4]}"
    titles |= {example.id: f"Example: {example.title}" for example in list_examples()}
    if run and run.id not in titles:
        titles = {run.id: run.title or f"{run.problem_name} · {run.origin}", **titles}
    if picked := pick("Run", titles, run.id if run else None, "Choose a run or an example", width=400):
        open_run(picked)


def _recent(visitor: Visitor) -> list[RunSummary]:
    try:
        return visitor.store.recent(visitor.owner, _RECENT_RUNS)
    except PlanLoopError:
        # The frame says what is wrong with the store, and the examples need none.
        return []


def _title(summary: RunSummary) -> str:
    """Such as "sussman · solved · qwen3 · cause · 1f3a". The start of the id tells like runs apart."""
    task, planner = summary.title or summary.problem_name, summary.origin.name.rpartition("/")[2] or summary.origin
    # A plan that was solved for, or handed in to be checked, had no feedback.
    strategy = "" if summary.origin.kind in ("search", "person") and summary.rounds <= 1 else summary.strategy
    return " · ".join(filter(None, [task, summary.outcome, str(planner), strategy, summary.id[:4]]))
