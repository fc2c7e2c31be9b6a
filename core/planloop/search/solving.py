"""Solve: a plan for any task, quick or optimal; or a proof that there is none; or neither, in the time allowed."""

import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from planloop.errors import CancelledError
from planloop.grounding.budget import Budget
from planloop.planning import TOTAL_TIME, IncreaseCost, Metric, Plan, Task, amount_text, tidy
from planloop.search.kairos import SETTING, ask_kairos, find_kairos
from planloop.search.metrics import measures_metric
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

    `cost` is the plan's, as the validator gives it, and `lower` is a proved bound on that of any plan. `optimal` means
    that the two meet. `stage` names the work in hand, and is empty at the end. `stopped` is the user's doing.
    `trouble` is what ended Kairos's search before the time was up, such as "refused the task".
    """

    task: Task = field(repr=False, compare=False)
    method: Method
    plan: Plan | None = None
    solvable: bool | None = None
    optimal: bool = False
    cost: float | None = None
    lower: float | None = None
    proof: Proof | None = None
    seconds: float = 0
    stopped: bool = False
    stage: str = ""
    trouble: str = ""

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
        bound = (
            f", but none {'has fewer steps' if metric is None else 'costs less'} than {amount_text(self.lower or 0)}"
        )
        telling = self.lower is not None and self.lower - initial_cost(self.task) > (self.cost or 0) / 4 > 1
        return f"{found}. There may be a {better} one{bound if telling else ''}."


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
    attempt = _SolveAttempt(task, on_progress or (lambda _: None))
    with suppress(CancelledError):
        attempt.run(Budget.of(seconds, cancel), optimal)
    stopped = cancel is not None and cancel.is_set()
    return replace(attempt.best, stage="", stopped=stopped, seconds=min(attempt.elapsed, seconds))


class _SolveAttempt:
    """Our own search for classical tasks. Kairos for the others, and for those on which that search fails."""

    def __init__(self, task: Task, on_progress: Callable[[Solution], None]) -> None:
        self._task, self._search, self._kairos = task, search_of(task), find_kairos()
        self._on_progress, self._began = on_progress, time.monotonic()
        self.best = Solution(task, self._search.method)

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._began

    def run(self, budget: Budget, optimal: bool) -> None:
        self._begin("Looking for a plan")
        self._offer(validate(self._task, Plan()))
        if measures_metric(self._task) and self.best.solvable:
            self._bound(0)
        if self._task.classical and not self.best.solvable:
            self._search_classical(budget.share(0.5) if self._kairos else budget, exact=False)
        if self.best.solvable is None:
            self._ask_kairos(budget, improve=False)
        if optimal and self.best.solvable and not self.best.optimal:
            self._begin("Looking for a better plan")
            if self.best.lower is None:
                self._ask_kairos(budget, improve=True)
                return
            for part in (budget.within(min(_FIRST_BOUNDS_SECONDS, budget.left / 4)), budget):
                self._search_classical(part, exact=True)
                self._begin(self.best.stage)

    def _search_classical(self, budget: Budget, *, exact: bool) -> None:
        with self._search.turn(budget) as grounded:
            if grounded is None:
                return
            if self.best.plan is not None:
                grounded.distances.adopt(self.best.plan.steps)
            (start,) = grounded.distances.along([grounded.whole.initial], budget, exact=exact)
            method = grounded.distances.method
        if start.reachable is False:
            self.best = replace(self.best, solvable=False, proof=start.proof, method=method)
            return
        if start.witness is not None:
            self._offer(validate(self._task, start.witness), method)
        if measures_metric(self._task):
            self._bound(start.lower)

    def _ask_kairos(self, budget: Budget, *, improve: bool) -> None:
        if self._kairos is None or budget.spent():
            return
        validation, unsolvable, trouble = ask_kairos(self._kairos, self._task, budget, improve=improve)
        if validation is not None:
            self._offer(validation, "kairos")
        elif unsolvable and self.best.plan is None:
            self.best = replace(self.best, solvable=False, proof="search", method="kairos")
        else:
            self.best = replace(self.best, trouble=trouble)

    def _offer(self, validation: Validation, method: Method | None = None) -> None:
        metric, known = self._task.problem.metric, self.best.cost
        sign = -1 if metric and metric.direction == "maximize" else 1
        if validation.valid and (known is None or sign * validation.cost < sign * known):
            found = replace(self.best, plan=validation.plan, cost=validation.cost, solvable=True)
            self.best = replace(found, method=method or found.method)

    def _bound(self, distance: float) -> None:
        lower = max(tidy(initial_cost(self._task) + distance), self.best.lower or float("-inf"))
        self.best = replace(self.best, lower=lower, optimal=self.best.cost is not None and self.best.cost <= lower)

    def _begin(self, stage: str) -> None:
        self.best = replace(self.best, stage=stage, seconds=self.elapsed)
        self._on_progress(self.best)
