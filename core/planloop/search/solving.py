"""Solve: a plan for any task, quick or optimal; or a proof that there is none; or neither, in the time allowed."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from planloop.budget import Budget
from planloop.errors import CancelledError
from planloop.planning.domain import Metric
from planloop.planning.effects import IncreaseCost
from planloop.planning.expressions import TOTAL_TIME, amount_text, tidy
from planloop.planning.plan import Plan
from planloop.planning.state import Trace
from planloop.planning.task import Task
from planloop.planning.world import World
from planloop.search.kairos import SETTING, ask_kairos, find_kairos
from planloop.search.metrics import is_better, measures_metric
from planloop.search.records import Method, Proof
from planloop.search.task_search import search_of
from planloop.validation import Validation, initial_cost, validate

_FIRST_BOUNDS_SECONDS = 1
_MEASURES = {
    Metric("minimize", IncreaseCost.target): ("cost", "cheaper"),
    Metric("minimize", TOTAL_TIME): ("total time", "quicker"),
}
_PROOFS = {
    "relaxation": "the goal is out of reach even if no fact is ever lost",
    "exclusion": "the goal's facts can never hold together",
}


@dataclass(frozen=True)
class Solution:
    """What Solve has found. `solvable` is True with a `plan` that the validator accepts, and False with a `proof`.

    `cost` is the plan's, as the validator gives it, and `lower` is a proved bound on that of any plan. `stage` names
    the work in hand, and is empty at the end. `stopped` is the user's doing. `trouble` is what ended Kairos's search
    before the time was up, such as "refused the task".
    """

    task: Task = field(repr=False, compare=False)
    method: Method
    plan: Plan | None = None
    solvable: bool | None = None
    cost: float | None = None
    lower: float | None = None
    proof: Proof | None = None
    seconds: float = 0
    stopped: bool = False
    stage: str = ""
    trouble: str = ""

    @property
    def optimal(self) -> bool:
        return self.cost is not None and self.lower is not None and self.cost <= self.lower

    @property
    def summary(self) -> str:
        if self.plan is not None:
            return self._describe_plan(self.plan)
        if self.solvable is False:
            return f"There is no plan: {_PROOFS.get(self.proof or '', 'a complete search has ruled one out')}."
        if self.stage:
            return "No plan yet."
        if self.method == "no-kairos":
            return f"With numbers or time, Solve needs the planner Kairos, {_how_to_get_kairos()}"
        if self.trouble and not self.stopped:
            return f"It is unknown whether there is a plan: the planner Kairos {self.trouble}."
        seconds = f"{self.seconds:.{0 if self.seconds >= 1 else 1}f}"
        spent = f"{seconds} second{'' if seconds == '1' else 's'}"
        return f"{'Stopped with no plan after' if self.stopped else 'No plan was found in'} {spent}. There may be one."

    def _describe_plan(self, plan: Plan) -> str:
        if not plan.steps and self.optimal:
            return "The goal holds at the start, so the empty plan solves the task."
        metric = self.task.problem.metric
        found = f"Found a plan of {len(plan):,} step{'' if len(plan) == 1 else 's'}"
        better = "shorter"
        if metric is not None:
            measure, better = _MEASURES.get(metric, ("metric value", "better"))
            found += f", with a {measure} of {amount_text(round(self.cost or 0, 3))}"
        if self.optimal:
            return f"{found}. None is {better}."
        found += f". There may be a {better} one"
        # A bound far below the cost tells nothing.
        if self.lower is not None and self.lower - initial_cost(self.task) > (self.cost or 0) / 4 > 1:
            fewer = "has fewer steps" if metric is None else "costs less"
            found += f", but none {fewer} than {amount_text(self.lower)}"
        return f"{found}."


def _how_to_get_kairos() -> str:
    if sys.platform.startswith("linux"):
        return "which is missing: pip install kairos-planner"
    return (
        "which PlanLoop installs only on Linux. Run PlanLoop there (in WSL or a container, say), or set "
        f"{SETTING} to a Kairos program that runs here. Plans are checked without it."
    )


def solve(
    task: Task,
    *,
    optimal: bool = False,
    seconds: float = 10,
    cancel: threading.Event | None = None,
    on_progress: Callable[[Solution], None] | None = None,
) -> Solution:
    """The first plan found or, with `optimal`, the best in the time. Setting `cancel` returns the best so far."""
    began = time.monotonic()
    best = Solution(task, "too-large" if task.classical else "kairos" if find_kairos() else "no-kairos")
    with suppress(CancelledError):
        for found in _progress(best, Budget.of(seconds, cancel), optimal):
            best = replace(found, seconds=time.monotonic() - began)
            if on_progress and best.stage:
                on_progress(best)
    stopped = cancel is not None and cancel.is_set()
    return replace(best, stage="", stopped=stopped, seconds=min(time.monotonic() - began, seconds))


def _progress(best: Solution, budget: Budget, optimal: bool) -> Iterator[Solution]:
    """The best so far, before each stage and at the end. Kairos also gets a classical task that defeats search."""
    task = best.task
    yield replace(best, stage="Looking for a plan")
    if (empty := validate(task, Plan())).valid:
        best = _with_bound(_with_plan(best, empty, best.method), 0)
    elif task.classical:
        best = _after_search(best, budget.share(0.5) if find_kairos() else budget, exact=False)
    if best.solvable is None:
        best = _after_kairos(best, budget, improve=False)
    if optimal and best.solvable and not best.optimal:
        best = replace(best, stage="Looking for a better plan")
        yield best
        if best.lower is None:
            best = _after_kairos(best, budget, improve=True)
        else:
            # Stopping a search loses what it has found, so a short one comes first.
            best = _after_search(best, budget.share(0.25).within(_FIRST_BOUNDS_SECONDS), exact=True)
            yield best
            best = _after_search(best, budget, exact=True)
    yield replace(best, stage="")


def _after_search(best: Solution, budget: Budget, *, exact: bool) -> Solution:
    task, known = best.task, best.plan.steps if best.plan else ()
    (start,), method = search_of(task).distances(Trace(World(task).state()), budget, exact=exact, solution=known)
    if start.reachable is False:
        return replace(best, solvable=False, proof=start.proof, method=method)
    if start.witness is not None:
        best = _with_plan(best, validate(task, start.witness), method)
    return best if method == "too-large" else _with_bound(best, start.lower)


def _after_kairos(best: Solution, budget: Budget, *, improve: bool) -> Solution:
    if (program := find_kairos()) is None or budget.spent():
        return best
    validation, unsolvable, trouble = ask_kairos(program, best.task, budget, improve=improve)
    if validation is not None:
        return _with_plan(best, validation, "kairos")
    if unsolvable and best.plan is None:
        return replace(best, solvable=False, proof="search", method="kairos")
    return replace(best, trouble=trouble)


def _with_plan(best: Solution, found: Validation, method: Method) -> Solution:
    if found.valid and (best.cost is None or is_better(best.task, found.cost, best.cost)):
        return replace(best, plan=found.plan, cost=found.cost, solvable=True, method=method)
    return best


def _with_bound(best: Solution, distance: float) -> Solution:
    """With a lower bound on the goal distance, if that says anything about the metric."""
    if not measures_metric(best.task):
        return best
    lower = tidy(initial_cost(best.task) + distance)
    return replace(best, lower=lower if best.lower is None else max(lower, best.lower))
