"""Running a plan's steps, and any others, from any state: what the search for a repair needs of a task.

Positions count the plan's steps from 0. States are whatever a simulator hands out, and can be hashed.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from functools import reduce
from itertools import accumulate
from math import inf
from operator import and_
from typing import Generic, NamedTuple, TypeVar

from planloop.grounding.budget import Budget, TooLargeError
from planloop.grounding.ground_task import GroundTask, Operator, bits, union
from planloop.planning import Atom, Change, FunctionTerm, NumericError, Step, Task, ValueChange, World, conjuncts
from planloop.validation import is_well_formed

MAX_FACTS = 20_000
"""The facts that may change in a search without grounding. Each is a bit of every state."""

_State = TypeVar("_State", bound=Hashable)


class Simulator(ABC, Generic[_State]):
    """Runs steps for one plan, and charges the work to `budget`."""

    def __init__(self, task: Task, plan: Sequence[Step], initial: _State, budget: Budget) -> None:
        self.initial, self.budget = initial, budget
        self.well_formed = [is_well_formed(task, step) for step in plan]
        self._successors: dict[_State, list[tuple[Step, _State]]] = {}
        self._flaws: dict[tuple[int, _State], int] = {}

    @abstractmethod
    def take(self, position: int, state: _State) -> _State | None:
        """The state after the plan's step at that position, or None if it cannot run."""

    @abstractmethod
    def least_edits(self, position: int) -> Callable[[_State], int]:
        """For a state, a lower bound on the edits that the plan needs from that position on."""

    def successors(self, state: _State) -> list[tuple[Step, _State]]:
        """Every step that can run and that changes something, in a repeatable order, with the state after it."""
        if state not in self._successors:
            self._successors[state] = [move for move in self._moves(state) if move[1] != state]
        return self._successors[state]

    def flaws(self, position: int, state: _State) -> int:
        """About how many conditions fail from that position on, the goal's included: 0 exactly if none does."""
        passed = []
        while position < len(self.well_formed) and (position, state) not in self._flaws:
            lacking, after = self.force(position, state)
            passed.append((position, state, lacking))
            position, state = position + 1, after
        total = self._flaws[position, state] if (position, state) in self._flaws else self._unmet_goals(state)
        for earlier, before, lacking in reversed(passed):
            total = self._flaws[earlier, before] = total + lacking
        return total

    @abstractmethod
    def _moves(self, state: _State) -> list[tuple[Step, _State]]: ...

    @abstractmethod
    def force(self, position: int, state: _State) -> tuple[int, _State]:
        """How many conditions the step lacks, and the state after it takes effect all the same."""

    @abstractmethod
    def _unmet_goals(self, state: _State) -> int: ...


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


class GroundSimulator(Simulator[int]):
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

    def _moves(self, state: int) -> list[tuple[Step, int]]:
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

    def _unmet_goals(self, state: int) -> int:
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


class _Difference(NamedTuple):
    """A state: a bit for each fact in which it differs from the initial one, and its values but for counters."""

    flipped: int
    values: frozenset[tuple[FunctionTerm, float]]


class LiftedSimulator(Simulator[_Difference]):
    """For a task with numbers, or one too large to ground. One world is moved from state to state.

    After `TooLargeError` or `InputError` it is of no further use.
    """

    def __init__(self, task: Task, plan: Sequence[Step], budget: Budget) -> None:
        self._world, self._plan, self._counters = World(task), plan, task.counters
        values = frozenset(task.without_counters(self._world.state()).values.items())
        self._at = _Difference(0, values)
        self._facts: list[Atom] = []
        self._bits: dict[Atom, int] = {}
        super().__init__(task, plan, self._at, budget)
        self._malformed = list(accumulate((not formed for formed in reversed(self.well_formed)), initial=0))[::-1]
        self._goals = list(conjuncts(task.goal))
        self._step_work = 25 + len(values) // 4 + 200 * len(task.domain.axioms)

    def take(self, position: int, state: _Difference) -> _Difference | None:
        step = self._plan[position]
        return self._after(step, state) if self.well_formed[position] and self._visit(state).allows(step) else None

    def least_edits(self, position: int) -> Callable[[_Difference], int]:
        return lambda _: self._malformed[position]

    def _moves(self, state: _Difference) -> list[tuple[Step, _Difference]]:
        task = self._world.task
        self.budget.check(len(task.domain.actions) * (20 + len(task.objects)))
        steps = self._visit(state).applicable_steps(self.budget.check)
        return [(step, after) for step in steps if (after := self._after(step, state))]

    def force(self, position: int, state: _Difference) -> tuple[int, _Difference]:
        if not self.well_formed[position]:
            return 1, state
        runs = self._visit(state).allows(self._plan[position])
        after = self._after(self._plan[position], state)
        return int(not runs or after is None), after or state

    def _unmet_goals(self, state: _Difference) -> int:
        self.budget.check(2 * len(self._goals))
        world = self._visit(state)
        return sum(not world.holds(goal) for goal in self._goals)

    def _visit(self, state: _Difference) -> World:
        self.budget.check(self._step_work // 2)
        world, at = self._world, self._at
        if state is not at:
            flipped = [self._facts[number] for number in bits(state.flipped ^ at.flipped)]
            self.budget.charge(2 * len(flipped))
            gone, come = dict(at.values - state.values), dict(state.values - at.values)
            updated = tuple(ValueChange(term, gone.get(term), come.get(term)) for term in gone | come)
            added, deleted = (tuple(fact for fact in flipped if (fact in world) == true) for true in (False, True))
            world.redo(Change(added, deleted, 0, updated))
            self._at = state
        world.renew_budget()
        return world

    def _after(self, step: Step, state: _Difference) -> _Difference | None:
        try:
            change = self._visit(state).apply(step)
        except NumericError:
            return None
        if len(self._facts) + len(change.added) + len(change.deleted) > MAX_FACTS:
            raise TooLargeError
        self.budget.charge(len(change.added) + len(change.deleted))
        values = state.values
        if updated := [each for each in change.updated if each.term.function not in self._counters]:
            values -= {(each.term, each.before) for each in updated}
            values |= {(each.term, each.after) for each in updated if each.after is not None}
        self._at = _Difference(state.flipped ^ union(map(self._bit, change.added + change.deleted)), values)
        return self._at

    def _bit(self, fact: Atom) -> int:
        if fact not in self._bits:
            self._bits[fact] = 1 << len(self._facts)
            self._facts.append(fact)
        return self._bits[fact]
