"""Running a plan's steps, and any others, from any state. A state is an integer, and positions count steps from 0."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from math import inf
from operator import and_
from typing import NamedTuple, TypeAlias

from planloop.budget import Budget, TooLargeError
from planloop.grounding.ground_task import GroundTask, Operator, bits, union
from planloop.planning.expressions import FunctionTerm, NumericError
from planloop.planning.formulas import Atom, conjuncts
from planloop.planning.plan import Step
from planloop.planning.state import Change, ValueChange
from planloop.planning.task import Task
from planloop.planning.world import World
from planloop.validation import is_well_formed

MAX_BITS = 20_000

_Item: TypeAlias = Atom | tuple[FunctionTerm, float]
"""A fact, or a fluent with one of its values."""


class Simulator(ABC):
    """Runs steps for one plan, and charges the work to `budget`.

    A *flaw* is a condition, of a step or of the goal, that is false when every step takes effect whether or not it can.
    """

    def __init__(self, task: Task, plan: Sequence[Step], initial: int, budget: Budget) -> None:
        self.plan, self.initial, self.budget = plan, initial, budget
        self.well_formed = [is_well_formed(task, step) for step in plan]
        self._flaws: dict[tuple[int, int], int] = {}

    @abstractmethod
    def successors(self, state: int) -> list[tuple[Step, int]]:
        """Every step that can run, in a repeatable order, with the state after it."""

    @abstractmethod
    def take(self, position: int, state: int) -> int | None:
        """The state after the plan's step at that position, or None if it cannot run."""

    @abstractmethod
    def force(self, position: int, state: int) -> tuple[int, int]:
        """The flaws of the plan's step at that position, and the state after it takes effect all the same."""

    @abstractmethod
    def unmet_goals(self, state: int) -> int: ...

    def run(self, positions: Iterable[int], state: int) -> int | None:
        """The state after the plan's steps at these positions, or None if one cannot run."""
        for position in positions:
            if (after := self.take(position, state)) is None:
                return None
            state = after
        return state

    def least_edits(self, position: int) -> Callable[[int], int]:
        """For a state, a lower bound on the edits that the plan needs from that position on."""
        return lambda _: 0

    def flaws(self, position: int, state: int) -> int:
        """About how many flaws the plan has from that position on. It is 0 exactly if the rest reaches the goal."""
        passed = []
        while position < len(self.plan) and (position, state) not in self._flaws:
            lacking, after = self.force(position, state)
            passed.append((position, state, lacking))
            position, state = position + 1, after
        total = self._flaws[position, state] if (position, state) in self._flaws else self.unmet_goals(state)
        for earlier, before, lacking in reversed(passed):
            total = self._flaws[earlier, before] = total + lacking
        return total


class _Regression(NamedTuple):
    """The facts, as bits, that the rest of a plan `needs` and `forbids` in the state before it.

    A *clash* is a condition that an earlier step of the rest makes false, whatever the state: in "pick up A, pick up
    B", the first takes the empty hand that the second needs. It takes an edit between the two to mend that. So clashes
    that do not overlap need an edit each, and `edits` counts those.

    `early` has the facts that are asked for before the first counted clash. A state that lacks one needs one more edit.
    """

    needs: int
    forbids: int
    clashes: int = 0
    edits: int = 0
    early: int = -1


class GroundSimulator(Simulator):
    """For a grounded task. Regression tells what the rest of the plan lacks, without running it."""

    def __init__(self, task: Task, ground: GroundTask, plan: Sequence[Step], budget: Budget) -> None:
        super().__init__(task, plan, ground.initial, budget)
        self._ground = ground
        self._ways = [ground.by_step.get(step, []) for step in plan]
        self._rests = self._regress()
        conditional = sum(len(way.conditional) for ways in self._ways for way in ways)
        self._regression_is_exact = not (ground.layers or conditional or any(ways[1:] for ways in self._ways))
        self._step_work = 2 + sum(map(len, ground.layers)) // 4 + conditional // (8 * len(plan) + 1)

    def take(self, position: int, state: int) -> int | None:
        self.budget.check(self._step_work)
        for operator in self._ways[position]:
            if move := self._ground.attempt(operator, state):
                return move.state
        return None

    def least_edits(self, position: int) -> Callable[[int], int]:
        needs, forbids, _, edits, early = self._rests[position]
        asked, needs = (needs | forbids) & early, needs & early
        return lambda state: edits + (state & asked != needs)

    def flaws(self, position: int, state: int) -> int:
        if not self._regression_is_exact:
            return super().flaws(position, state)
        needs, forbids, clashes, _, _ = self._rests[position]
        return clashes + (needs & ~state | forbids & state).bit_count()

    def successors(self, state: int) -> list[tuple[Step, int]]:
        return [(move.operator.step, move.state) for move in self._ground.moves(state, self.budget)]

    def force(self, position: int, state: int) -> tuple[int, int]:
        self.budget.check(self._step_work)
        best = None
        for operator in self._ways[position]:
            move = self._ground.apply(operator, (state | operator.needs) & ~operator.forbids)
            lacking = (operator.needs & ~state | operator.forbids & state).bit_count() + (move.cost == inf)
            if best is None or lacking < best[0]:
                best = lacking, move.state
        return best or (1, state)

    def unmet_goals(self, state: int) -> int:
        needs, forbids = self._ground.goal
        return (needs & ~state | forbids & state).bit_count()

    def _regress(self) -> list[_Regression]:
        """An entry for each position, and one for the goal. A fact that a step may or may not change is forgotten."""
        rests, counted = [_Regression(*self._ground.goal)], inf
        for position in reversed(range(len(self._ways))):
            ways, (needs, forbids, clashes, edits, early) = self._ways[position], rests[-1]
            step_needs, step_forbids, true, false, unsure = self._footprint(ways) if ways else (0, 0, 0, 0, 0)
            clash, settled = needs & false | forbids & true, true | false | unsure
            if not ways or clash & early:
                edits, early, counted = edits + 1, 0, position
            # A swap touches two steps, so it takes a step between two clashes to keep them apart.
            if position + 2 <= counted:
                early |= step_needs | step_forbids
            clashes += clash.bit_count() + (not ways)
            rests.append(
                _Regression(needs & ~settled | step_needs, forbids & ~settled | step_forbids, clashes, edits, early)
            )
        return rests[::-1]

    def _footprint(self, ways: Sequence[Operator]) -> tuple[int, int, int, int, int]:
        """What a step surely needs and forbids, what is surely true and false after it, and what it may change."""
        sets = [(way.needs, way.forbids, way.adds, way.deletes) for way in ways]
        needs, forbids, adds, deletes = (reduce(and_, column) for column in zip(*sets, strict=True))
        unsure = union(effect.adds | effect.deletes for way in ways for effect in way.conditional)
        unsure |= self._ground.derived | union(way.adds & ~adds | way.deletes & ~deletes for way in ways)
        return needs, forbids, adds | needs & ~deletes & ~unsure, (deletes | forbids) & ~adds & ~unsure, unsure


class LiftedSimulator(Simulator):
    """For a task with numbers, or one too large to ground. One world is moved from state to state.

    A state has a bit for each fact or value in which it differs from the initial one. After `TooLargeError` or
    `InputError` the simulator is of no further use.
    """

    def __init__(self, task: Task, plan: Sequence[Step], budget: Budget) -> None:
        super().__init__(task, plan, 0, budget)
        self._task, self._world, self._at = task, World(task), 0
        self._items: list[_Item] = []
        self._bits: dict[_Item, int] = {}
        self._goals = list(conjuncts(task.goal))
        self._step_work = 12 + 100 * len(task.domain.axioms)

    def successors(self, state: int) -> list[tuple[Step, int]]:
        self.budget.check(len(self._task.domain.actions) * (20 + len(self._task.objects)))
        steps = self._world_in(state).applicable_steps(self.budget.check)
        return [(step, after) for step in steps if (after := self._after(step, state)) is not None]

    def take(self, position: int, state: int) -> int | None:
        step = self.plan[position]
        return self._after(step, state) if self.well_formed[position] and self._world_in(state).allows(step) else None

    def force(self, position: int, state: int) -> tuple[int, int]:
        if not self.well_formed[position]:
            return 1, state
        runs = self._world_in(state).allows(self.plan[position])
        after = self._after(self.plan[position], state)
        return (1, state) if after is None else (int(not runs), after)

    def unmet_goals(self, state: int) -> int:
        self.budget.check(2 * len(self._goals))
        world = self._world_in(state)
        return sum(not world.satisfies(goal) for goal in self._goals)

    def _world_in(self, state: int) -> World:
        world, differing = self._world, [self._items[number] for number in bits(state ^ self._at)]
        self.budget.check(self._step_work + 2 * len(differing))
        facts = [item for item in differing if isinstance(item, Atom)]
        values = [item for item in differing if not isinstance(item, Atom)]
        updated = [ValueChange(term, value, None) for term, value in values if world.values.get(term) == value]
        updated += [ValueChange(term, None, value) for term, value in values if world.values.get(term) != value]
        added, deleted = [fact for fact in facts if fact not in world], [fact for fact in facts if fact in world]
        world.redo(Change(tuple(added), tuple(deleted), 0, tuple(updated)))
        self._at = state
        return world

    def _after(self, step: Step, state: int) -> int | None:
        try:
            change = self._world_in(state).apply(step)
        except NumericError:
            return None
        items: list[_Item] = [*change.added, *change.deleted]
        for term, before, after, _ in change.updated:
            if before is not None and term.function in self._task.counters:
                # Only the metric reads it, so its value must not tell states apart.
                self._world.values[term] = before
            else:
                items += ((term, value) for value in (before, after) if value is not None)
        self.budget.charge(len(items))
        self._at = state ^ union(map(self._bit, items))
        return self._at

    def _bit(self, item: _Item) -> int:
        if item not in self._bits:
            if len(self._items) == MAX_BITS:
                raise TooLargeError
            self._bits[item] = 1 << len(self._items)
            self._items.append(item)
        return self._bits[item]
