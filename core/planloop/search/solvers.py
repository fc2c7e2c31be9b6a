"""Greedy best-first search and A* from one state: slower than Fast Downward, and always there."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count
from math import inf
from typing import Literal, Protocol, TypeAlias

from planloop.grounding.budget import Budget, OutOfTimeError
from planloop.grounding.ground_task import Move, Operator
from planloop.search.relaxation import Relaxation, landmark_cut

MAX_STATES = 200_000

SearchQuery: TypeAlias = Literal["lower-bound", "any-plan", "good-plan", "best-plan", "blind-plan"]
"""The last two both ask for a cheapest plan: with a heuristic, and with none."""
_Parents: TypeAlias = dict[int, tuple[int, Move] | None]


@dataclass(frozen=True)
class SearchResult:
    """What a search has proved, perhaps nothing. `lower` is infinite at a dead end."""

    lower: float = 0
    plan: Sequence[Operator] | None = None


class Solver(Protocol):
    def solve(self, state: int, query: SearchQuery, budget: Budget) -> SearchResult: ...


class BuiltInSolver:
    """Greedy search with relaxed plans for any plan, and A* with landmark cuts for the best."""

    def __init__(self, relaxation: Relaxation) -> None:
        self._relaxation = relaxation
        self._task = relaxation.task

    def solve(self, state: int, query: SearchQuery, budget: Budget) -> SearchResult:
        if query == "lower-bound":
            return SearchResult(landmark_cut(self._relaxation, state, budget))
        if query == "blind-plan":
            # Without Fast Downward, `Distances` fills a larger state table instead of searching blindly.
            return SearchResult()
        with suppress(OutOfTimeError):
            return self._a_star(state, budget) if query == "best-plan" else self._greedy(state, budget)
        return SearchResult()

    def _greedy(self, start: int, budget: Budget) -> SearchResult:
        """A state is judged only when its turn comes. Moves from its relaxed plan get two turns in three."""
        relaxation, order = self._relaxation, count()
        goal = relaxation.literals(self._task.goal)
        parents: _Parents = {}
        everything: list[tuple[int, int, int, tuple[int, Move] | None]] = [(0, next(order), start, None)]
        helpful = everything[:0]
        while everything:
            budget.check()
            if len(everything) > MAX_STATES:
                return SearchResult()
            _, _, state, parent = heappop(helpful if helpful and len(parents) % 3 else everything)
            if state in parents:
                continue
            parents[state] = parent
            if self._task.goal.holds(state):
                return SearchResult(plan=_path(parents, state))
            budget.charge(relaxation.work)
            costs = relaxation.explore(relaxation.holding(state), relaxation.unit_costs, additive=True)
            if (plan := relaxation.plan(costs, goal)) is None:
                continue
            advised = {self._task.operators[number].step for number in plan}
            for move in self._task.moves(state, budget):
                entry = len(plan), next(order), move.state, (state, move)
                heappush(everything, entry)
                if move.operator.step in advised:
                    heappush(helpful, entry)
        return SearchResult(inf)

    def _a_star(self, start: int, budget: Budget) -> SearchResult:
        """The least estimate in the queue is a lower bound, so a search that is cut short still gives one."""
        estimates = {start: landmark_cut(self._relaxation, start, budget)}
        spent: dict[int, float] = {start: 0}
        parents: _Parents = {start: None}
        queue = [(estimates[start], 0.0, start)]
        lower = 0.0
        with suppress(OutOfTimeError):
            while len(spent) < MAX_STATES:
                if not queue or queue[0][0] == inf:
                    return SearchResult(inf)
                total, negated_cost, state = heappop(queue)
                lower = max(lower, total)
                if -negated_cost > spent[state]:
                    continue
                if self._task.goal.holds(state):
                    return SearchResult(lower, _path(parents, state))
                for move in budget.paced(self._task.moves(state, budget), 1):
                    cost = spent[state] + move.cost
                    if cost < spent.get(move.state, inf):
                        spent[move.state], parents[move.state] = cost, (state, move)
                        if move.state not in estimates:
                            estimates[move.state] = landmark_cut(self._relaxation, move.state, budget)
                        heappush(queue, (cost + estimates[move.state], -cost, move.state))
        return SearchResult(lower)


def _path(parents: _Parents, state: int) -> list[Operator]:
    operators = []
    while (parent := parents[state]) is not None:
        state, move = parent
        operators.append(move.operator)
    return operators[::-1]
