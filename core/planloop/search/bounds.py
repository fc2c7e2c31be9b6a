"""Lower and upper bounds on the goal distance of each state met so far. Neighbouring states bound each other."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf

from planloop.grounding.ground_task import GroundTask, Move
from planloop.planning import Step

EPSILON = 1e-7
"""Costs closer than this are equal: sums of fractions carry noise."""


@dataclass(eq=False)
class StateBounds:
    """`onward` is the first step of a plan that costs `upper`, and the state after it."""

    state: int
    lower: float
    upper: float
    onward: tuple[Step, int] | None = None
    successors: dict[int, Move] = field(default_factory=dict)
    predecessors: list[int] = field(default_factory=list)

    @property
    def decided(self) -> bool:
        """It is known whether the goal can be reached."""
        return self.lower == inf or self.upper < inf

    @property
    def exact(self) -> bool:
        return self.lower >= self.upper - EPSILON


class Bounds:
    """A move of cost c from s to t gives upper(s) <= c + upper(t) and lower(t) >= lower(s) - c.

    So a witness serves every state before it, and a dead end stays one.
    """

    def __init__(self, task: GroundTask) -> None:
        self._task = task
        self._nodes: dict[int, StateBounds] = {}
        self._cheapest = min((operator.cost for operator in task.operators), default=0)

    def __len__(self) -> int:
        return len(self._nodes)

    def __getitem__(self, state: int) -> StateBounds:
        if state not in self._nodes:
            at_goal = self._task.goal.holds(state)
            self._nodes[state] = StateBounds(state, 0, 0) if at_goal else StateBounds(state, self._cheapest, inf)
        return self._nodes[state]

    def connect(self, state: int, moves: Iterable[Move]) -> None:
        """Of all the moves from a state, records those that lead to known states. With no move at all, it is stuck."""
        stuck = True
        for move in moves:
            stuck = False
            if move.state in self._nodes:
                self._link(state, move)
        if stuck and self[state].upper == inf:
            self.raise_lower(state, inf)

    def add_plan(self, state: int, moves: list[Move]) -> None:
        sources = [state, *(move.state for move in moves)]
        for source, move in reversed(list(zip(sources, moves, strict=False))):
            self._link(source, move)

    def raise_lower(self, state: int, lower: float) -> None:
        waiting = deque([(state, lower)])
        while waiting:
            state, lower = waiting.popleft()
            node = self[state]
            if lower > node.lower + EPSILON:
                node.lower = lower
                waiting.extend((move.state, lower - move.cost) for move in node.successors.values())

    def _link(self, state: int, move: Move) -> None:
        source, target = self[state], self[move.state]
        known = source.successors.get(move.state)
        if source is target or (known is not None and known.cost <= move.cost):
            return
        source.successors[move.state] = move
        target.predecessors.append(state)
        self.raise_lower(move.state, source.lower - move.cost)
        waiting = deque([(source, move)])
        while waiting:
            node, move = waiting.popleft()
            upper = move.cost + self[move.state].upper
            # Only a strict gain changes `onward`, so that steps of no cost cannot close a loop.
            if upper < node.upper - EPSILON:
                node.upper, node.onward = upper, (move.operator.step, move.state)
                waiting.extend((self[before], self[before].successors[node.state]) for before in node.predecessors)
