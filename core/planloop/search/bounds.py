"""Lower and upper bounds on the goal distance of each state met so far. Neighbouring states bound each other."""

from collections import defaultdict, deque
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from planloop.grounding.ground_task import GroundTask
from planloop.planning.plan import Step

EPSILON = 1e-7
"""Costs closer than this are equal: sums of fractions carry noise."""


class Transition(NamedTuple):
    """A step that leads from one state to another."""

    source: int
    step: Step
    target: int
    cost: float


@dataclass(slots=True)
class StateBounds:
    """The best plan known from the state costs `upper`, has so many `steps`, and begins with the `first`."""

    lower: float
    upper: float
    steps: int = 0
    first: Transition | None = None

    @property
    def decided(self) -> bool:
        """It is known whether the goal can be reached."""
        return self.lower == inf or self.upper < inf

    @property
    def exact(self) -> bool:
        return self.lower >= self.upper - EPSILON


class Bounds(dict[int, StateBounds]):
    """A step of cost c from s to t gives upper(s) <= c + upper(t) and lower(t) >= lower(s) - c.

    So a plan serves every state before it, and whatever follows a dead end is one.
    """

    def __init__(self, task: GroundTask) -> None:
        self._goal = task.goal
        self._cheapest = min((operator.cost for operator in task.operators), default=0)
        self._transitions_at: defaultdict[int, dict[Transition, None]] = defaultdict(dict)

    def __missing__(self, state: int) -> StateBounds:
        self[state] = StateBounds(0, 0) if self._goal.holds(state) else StateBounds(self._cheapest, inf)
        return self[state]

    def link(self, *transitions: Transition) -> None:
        for each in transitions:
            self._transitions_at[each.source][each] = self._transitions_at[each.target][each] = None
        self._propagate(deque(transitions))

    def raise_lower(self, state: int, lower: float) -> None:
        self[state].lower = max(self[state].lower, lower)
        self._propagate(deque(self._transitions_at[state]))

    def _propagate(self, waiting: deque[Transition]) -> None:
        while waiting:
            transition = waiting.popleft()
            before, after, cost = self[transition.source], self[transition.target], transition.cost
            if before.lower - cost > after.lower + EPSILON:
                after.lower = before.lower - cost
                waiting += self._transitions_at[transition.target]
            # Only a strict gain changes the plan, so that steps of no cost cannot close a loop.
            if cost + after.upper < before.upper - EPSILON:
                before.upper, before.steps, before.first = cost + after.upper, after.steps + 1, transition
                waiting += self._transitions_at[transition.source]
