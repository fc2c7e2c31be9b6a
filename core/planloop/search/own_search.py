"""PlanLoop's own search, for where Fast Downward is missing: greedy search for any plan, and A* for a cheapest."""

from contextlib import suppress
from heapq import heappop, heappush
from itertools import count
from math import inf
from typing import TypeAlias

from planloop.budget import Budget, OutOfTimeError
from planloop.planning.plan import Step
from planloop.search.records import SearchQuery, SearchResult
from planloop.search.relaxation import Relaxation, landmark_cut

MAX_STATES = 200_000

_Parent: TypeAlias = tuple[int, Step] | None
"""The state and the step by which a state was reached."""


def own_search(relaxation: Relaxation, state: int, query: SearchQuery, budget: Budget) -> SearchResult:
    """A "blind-plan" query gets no answer: a larger table does that job."""
    with suppress(OutOfTimeError):
        if query == "lower-bound":
            return SearchResult(landmark_cut(relaxation, state, budget))
        if query == "best-plan":
            return _a_star(relaxation, state, budget)
        if query in ("any-plan", "good-plan"):
            return _greedy_search(relaxation, state, budget)
    return SearchResult()


def _greedy_search(relaxation: Relaxation, start: int, budget: Budget) -> SearchResult:
    """Greedy best-first search with the FF heuristic, deferred evaluation, and a second queue for helpful actions."""
    task, order = relaxation.task, count()
    everything: list[tuple[int, int, int, _Parent]] = [(0, next(order), start, None)]
    helpful = everything[:0]
    parents: dict[int, _Parent] = {}
    while 0 < len(everything) < MAX_STATES:
        *_, state, parent = heappop(helpful if helpful and len(parents) % 3 else everything)
        if state in parents:
            continue
        parents[state] = parent
        if task.goal.holds(state):
            return SearchResult(plan=_plan_to(state, parents))
        budget.check()
        if (relaxed_plan := relaxation.plan_from(state, budget)) is None:
            continue
        advised = {task.operators[number].step for number in relaxed_plan}
        for move in task.moves(state, budget):
            entry = len(relaxed_plan), next(order), move.state, (state, move.operator.step)
            heappush(everything, entry)
            if move.operator.step in advised:
                heappush(helpful, entry)
    return SearchResult() if everything else SearchResult(inf)


def _a_star(relaxation: Relaxation, start: int, budget: Budget) -> SearchResult:
    """A* with LM-cut. The least f-value in the queue is a lower bound, so a search that is cut short gives one too."""
    task, lower = relaxation.task, 0.0
    estimates = {start: landmark_cut(relaxation, start, budget)}
    cost_to = {start: 0.0}
    parents: dict[int, _Parent] = {start: None}
    # Among equal f-values, the state that seems nearest the goal comes first.
    queue = [(estimates[start], estimates[start], start)]
    with suppress(OutOfTimeError):
        while len(parents) < MAX_STATES:
            if not queue or queue[0][0] == inf:
                return SearchResult(inf)
            f_value, estimate, state = heappop(queue)
            lower = max(lower, f_value)
            if f_value > cost_to[state] + estimate:
                continue  # A cheaper way to the state was found after this one was queued.
            if task.goal.holds(state):
                return SearchResult(lower, _plan_to(state, parents))
            for operator, target, step_cost in budget.paced(task.moves(state, budget), batch=1):
                cost = cost_to[state] + step_cost
                if cost < cost_to.get(target, inf):
                    cost_to[target], parents[target] = cost, (state, operator.step)
                    if target not in estimates:
                        estimates[target] = landmark_cut(relaxation, target, budget)
                    heappush(queue, (cost + estimates[target], estimates[target], target))
    return SearchResult(lower)


def _plan_to(state: int, parents: dict[int, _Parent]) -> list[Step]:
    backwards = []
    while (parent := parents[state]) is not None:
        state, step = parent
        backwards.append(step)
    return backwards[::-1]
