"""PlanLoop's own search, for where Fast Downward is missing. It finds plans, and h-max as a lower bound."""

from contextlib import suppress
from heapq import heappop, heappush
from itertools import count
from math import inf
from typing import TypeAlias

from planloop.budget import Budget, OutOfTimeError
from planloop.planning import Step
from planloop.search.records import SearchQuery, SearchResult
from planloop.search.relaxation import Relaxation

MAX_STATES = 200_000

_Parent: TypeAlias = tuple[int, Step] | None
"""The state and the step by which a state was reached."""


def own_search(relaxation: Relaxation, state: int, query: SearchQuery, budget: Budget) -> SearchResult:
    with suppress(OutOfTimeError):
        if query == "lower-bound":
            budget.check(relaxation.work)
            costs = relaxation.explore(relaxation.holding(state), relaxation.real_costs, additive=False).of
            return SearchResult(max((costs[goal] for goal in relaxation.literals(relaxation.task.goal)), default=0))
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
            backwards = []
            while parent is not None:
                state, step = parent
                backwards.append(step)
                parent = parents[state]
            return SearchResult(plan=backwards[::-1])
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
