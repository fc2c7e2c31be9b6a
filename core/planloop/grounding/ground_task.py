"""A task without variables. A set of facts, and so a state, is an integer with one bit for each fact."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import NamedTuple

from planloop.budget import Budget
from planloop.planning.plan import Step


def bits(facts: int) -> list[int]:
    """The numbers of the facts in a set, highest first."""
    found = []
    while facts:
        number = facts.bit_length() - 1
        found.append(number)
        facts ^= 1 << number
    return found


def union(sets: Iterable[int]) -> int:
    result = 0
    for facts in sets:
        result |= facts
    return result


class Term(NamedTuple):
    """A conjunction of literals: the facts that must be true, and those that must be false."""

    needs: int = 0
    forbids: int = 0

    def holds(self, state: int) -> bool:
        return state & self.needs == self.needs and not state & self.forbids


class ConditionalEffect(NamedTuple):
    """Its cost is infinite where the problem gives it no value: the step then cannot run."""

    needs: int
    forbids: int
    adds: int
    deletes: int
    cost: float


class Operator(NamedTuple):
    """One way to take a step. A step with a disjunctive precondition has several."""

    step: Step
    needs: int
    forbids: int
    adds: int
    deletes: int
    cost: float
    conditional: tuple[ConditionalEffect, ...] = ()


class GroundRule(NamedTuple):
    """Derives the one fact in `adds`."""

    needs: int
    forbids: int
    adds: int


class Move(NamedTuple):
    """An operator as it was applied: the state after it, and what it cost there."""

    operator: Operator
    state: int
    cost: float


@dataclass(frozen=True, eq=False)
class GroundTask:
    """Facts are numbered below `size`, and states hold only those in `facts`.

    The `layers` of rules compute the `derived` facts, in order. `start` is the initial state without them.
    """

    size: int
    facts: int
    derived: int
    operators: tuple[Operator, ...]
    layers: tuple[tuple[GroundRule, ...], ...]
    start: int
    goal: Term

    @cached_property
    def initial(self) -> int:
        return self.derive(self.start)

    def derive(self, state: int) -> int:
        """The state with its derived facts computed afresh."""
        state &= ~self.derived
        for layer in self.layers:
            before = None
            while state != before:
                before = state
                for needs, forbids, adds in layer:
                    if state & needs == needs and not state & forbids:
                        state |= adds
        return state

    def apply(self, operator: Operator, state: int) -> Move:
        """The operator's effects, whether or not its precondition holds."""
        _, _, _, adds, deletes, cost, conditional = operator
        for needs, forbids, more_adds, more_deletes, more_cost in conditional:
            if state & needs == needs and not state & forbids:
                adds |= more_adds
                deletes |= more_deletes
                cost += more_cost
        after = state & ~deletes | adds
        return Move(operator, self.derive(after) if self.layers else after, cost)

    def attempt(self, operator: Operator, state: int) -> Move | None:
        """The move, if the operator can run."""
        if state & operator.needs != operator.needs or state & operator.forbids:
            return None
        move = self.apply(operator, state)
        return move if move.cost < inf else None

    def take(self, step: Step, state: int) -> Move | None:
        """The move, if the step can run."""
        return next(filter(None, (self.attempt(operator, state) for operator in self.by_step.get(step, ()))), None)

    def moves(self, state: int, budget: Budget) -> Iterator[Move]:
        """Every move that can be made, in a repeatable order."""
        budget.check(self.state_work)
        triggers, by_trigger = self._index
        charge = budget.check if self.layers else budget.charge
        for trigger in (*bits(state & triggers), -1):
            for needs, operator in by_trigger.get(trigger, ()):
                if state & needs == needs and not state & operator.forbids:
                    charge(self.move_work)
                    move = self.apply(operator, state)
                    if move.cost < inf:
                        yield move

    @cached_property
    def move_work(self) -> float:
        """The units of work that applying one operator takes."""
        effects = sum(len(operator.conditional) for operator in self.operators) / max(len(self.operators), 1)
        return 2 + (sum(map(len, self.layers)) + effects) / 5 + self.size / 500

    @cached_property
    def state_work(self) -> float:
        return 4 + len(self.operators) / 100

    @cached_property
    def by_step(self) -> dict[Step, list[Operator]]:
        found: dict[Step, list[Operator]] = {}
        for operator in self.operators:
            found.setdefault(operator.step, []).append(operator)
        return found

    @cached_property
    def _index(self) -> tuple[int, dict[int, list[tuple[int, Operator]]]]:
        """Files each operator under the precondition that fewest others share, or under -1 if it has none."""
        needed = [bits(operator.needs) for operator in self.operators]
        uses = Counter(fact for facts in needed for fact in facts)
        by_trigger = defaultdict(list)
        for operator, facts in zip(self.operators, needed, strict=True):
            by_trigger[min(facts, key=uses.__getitem__, default=-1)].append((operator.needs, operator))
        return union(1 << fact for fact in by_trigger if fact >= 0), dict(by_trigger)
