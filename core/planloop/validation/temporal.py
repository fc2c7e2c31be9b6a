"""Timed plans, run as a sequence of happenings on the same states as any other plan (PDDL 2.1, level 3).

The happenings of one instant must not interfere. Where they do not, their order makes no difference, so each gets a
change of its own in the trace. `over all` conditions are checked between instants.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from planloop.planning.effects import Effect, ForEach, When, bound_effect, spans_time
from planloop.planning.expressions import DURATION, Binding, NumericError, tidy
from planloop.planning.formulas import And, Formula, substitute
from planloop.planning.plan import Happening, Plan
from planloop.planning.state import Change, Watchers
from planloop.planning.world import StepEffects, World
from planloop.validation.interference import (
    Clash,
    Event,
    Footprint,
    Subjects,
    clash_with_earlier,
    clashes,
    event_of,
    footprint,
)
from planloop.validation.schedule import Schedule
from planloop.validation.steps import condition_fault, fault_of, metric_value, unmet_parts
from planloop.validation.verdict import (
    BrokenInvariant,
    Failure,
    Fault,
    Interference,
    NumericFault,
    UnmetPrecondition,
    WrongDuration,
)


class _PendingEffect(NamedTuple):
    """A ground end effect of a step under way. It is dropped as soon as its `over_all` condition is false."""

    effect: Effect
    over_all: Formula


def _possible_effects(world: World, effects: Sequence[Effect], binding: Binding) -> Iterator[_PendingEffect]:
    """Those of a step's end effects whose `at start` conditions hold in the world."""
    for effect in effects:
        if not spans_time(effect):
            yield _PendingEffect(bound_effect(effect, binding), And())
        elif isinstance(effect, ForEach):
            for match in world.matches(effect.variables, And(), binding):
                yield from _possible_effects(world, effect.effects, match)
        elif isinstance(effect, When) and world.holds(effect.at_start, binding):
            at_end, over_all = substitute(effect.condition, binding), substitute(effect.over_all, binding)
            for inner in _possible_effects(world, effect.effects, binding):
                yield _PendingEffect(When(at_end, (inner.effect,)), And((over_all, inner.over_all)))


class TimedExecution:
    """Runs a timed plan in the world. After a failure it only goes on scheduling, unless it is to keep going."""

    def __init__(self, world: World, plan: Plan, keep_going: bool) -> None:
        self.changes: list[Change] = []
        self.failures: list[Failure] = []
        self._world, self._task, self._plan, self._keep_going = world, world.task, plan, keep_going
        self.schedule = schedule = Schedule(world, plan)
        self.instants: list[tuple[Happening, ...]] = []
        # For each step under way, its start and its ground `over all` condition.
        self._invariants: dict[int, tuple[Event, Formula]] = {}
        self._watchers = Watchers[int]()
        # For a step under way whose end effects depend on earlier states, those that may still happen.
        self._pending: dict[int, list[_PendingEffect]] = {}
        while schedule.unfinished:
            self._run_instant(schedule.next_instant())
        self.cost = self._metric()
        # The goal is judged after the last timed literal.
        while schedule.queue:
            self._run_instant(list(filter(self._matters_to_goal, schedule.next_instant())))
        world.values.pop(DURATION, None)

    @property
    def _stopped(self) -> bool:
        return bool(self.failures) and not self._keep_going

    def _metric(self) -> float:
        """VAL counts timed literals as steps, and measures time only where a requirement flag announces it."""
        ran = [happening for instant in self.instants for happening in instant][: len(self.changes)]
        length = sum(each.part in ("start", "instant") for each in ran) + len(self._task.problem.timed)
        elapsed = max((each.time for each in ran if each.step), default=0)
        return metric_value(self._world, length, elapsed if self._task.domain.declares_time else length)

    def _matters_to_goal(self, happening: Happening) -> bool:
        """A timed literal after the plan's end is left out of the trace, unless the goal may notice it."""
        written = footprint(self._world, self._event(happening)).accesses
        read = Subjects(self._task, (subject for subject, _ in written)).read_by(self._task.goal)
        return bool(self._task.domain.axioms) or any(read)

    def _run_instant(self, instant: Sequence[Happening]) -> None:
        if not instant:
            return
        self.instants.append(tuple(instant))
        if self._stopped:
            return
        events = list(map(self._event, instant))
        # Conditional effects are decided by the state before the instant, whatever another happening does to it.
        outcomes = list(map(self._work_out, events))
        all_clashes = clashes(self._task, list(map(self._footprint, events, outcomes))) if len(events) > 1 else [[]]
        for index, (event, outcome) in enumerate(zip(events, outcomes, strict=True)):
            fault, change = self._fault(event, instant, index, all_clashes[index]), Change()
            if isinstance(outcome, NumericError):
                fault = fault or fault_of(outcome)
            elif fault is None or self._keep_going:
                try:
                    change = self._world.commit(outcome)
                except NumericError as error:
                    fault = fault or fault_of(error)
            if fault:
                self._fail(event.happening, fault)
                if self._stopped:
                    return
            # Where steps are counted, a durative one counts once.
            counts = self._task.problem.minimizes_cost or event.happening.part in ("start", "instant")
            self.changes.append(change if counts else change._replace(cost=0))
        self._check_invariants(events, self.changes[-len(events) :])

    def _event(self, happening: Happening) -> Event:
        """What the happening needs and does. A start also notes which of its step's end effects may still happen."""
        event, number = event_of(self._task, self.schedule.steps, happening), happening.step or 0
        if happening.part == "start" and any(map(spans_time, event.action.end_effects)):
            world = event.entering(self._world)
            self._pending[number] = list(_possible_effects(world, event.action.end_effects, event.binding))
        elif number in self._pending:
            return event._replace(effects=tuple(each.effect for each in self._pending.pop(number)))
        return event

    def _work_out(self, event: Event) -> StepEffects | NumericError:
        try:
            return event.entering(self._world).work_out(event.effects, event.binding)
        except NumericError as error:
            return error

    def _footprint(self, event: Event, outcome: StepEffects | NumericError) -> Footprint:
        """A derived fact counts as written by the happening that changes it."""
        found, derived = footprint(self._world, event), self._task.derived_predicates
        if derived and isinstance(outcome, StepEffects):
            with suppress(NumericError):
                change = self._world.commit(outcome)
                self._world.undo(change)
                found.accesses.extend((fact, "add") for fact in change.added if fact.predicate in derived)
                found.accesses.extend((fact, "delete") for fact in change.deleted if fact.predicate in derived)
        return found

    def _fault(self, event: Event, instant: Sequence[Happening], index: int, its_clashes: list[Clash]) -> Fault | None:
        """What stops the event, which has this index in its instant."""
        happening, world = event.happening, event.entering(self._world)
        scheduled = self.schedule.faults[happening.step - 1] if happening.step and happening.part != "end" else None
        if scheduled and not isinstance(scheduled, WrongDuration | NumericFault):
            return scheduled
        fault = condition_fault(world, event.condition, event.binding)
        if not isinstance(fault, UnmetPrecondition):
            return fault or clash_with_earlier(instant, index, its_clashes) or scheduled
        # If others at this instant change all that is unmet, the fault is that they interfere.
        rivals = {subject: rival for rival, subject in its_clashes}
        contested = [next(Subjects(self._task, rivals).read_by(unmet.part), None) for unmet in fault.unmet]
        if contested[0] and all(contested):
            return Interference(instant[rivals[contested[0]]], happening, contested[0])
        return replace(fault, when=happening.part) if happening.part in ("start", "end") else fault

    def _fail(self, happening: Happening, fault: Fault) -> None:
        number = happening.step or (fault.first.step if isinstance(fault, Interference) else None)
        # Two timed literals that contradict each other are no fault of the plan.
        if number:
            self.failures.append(Failure(number, self._plan[number - 1], fault, len(self.changes), happening.time))

    def _check_invariants(self, events: Sequence[Event], changes: Sequence[Change]) -> None:
        """Only the steps that have just started, or that watch something that has just changed, are looked at."""
        due: set[int] = set()
        for event, change in zip(events, changes, strict=True):
            number = event.happening.step or 0
            if event.happening.part == "start":
                invariant = event.ground(event.action.invariant)
                self._invariants[number] = event, invariant
                self._watchers.add(number, invariant)
                due.add(number)
            elif self._invariants.pop(number, None):
                self._watchers.remove(number)
            due.update(self._watchers.affected_by(change))
        for number in sorted(due & self._invariants.keys()):
            start, invariant = self._invariants[number]
            if unmet := unmet_parts(start.entering(self._world), invariant):
                breaker = self._breaker(And(tuple(each.part for each in unmet)), events, changes)
                began = start.happening.time
                fault = BrokenInvariant(unmet, breaker, began, tidy(began + start.duration))
                self._fail(Happening(events[-1].happening.time, number), fault)
                del self._invariants[number]
                self._watchers.remove(number)
                if self._stopped:
                    return
        for number, pending in self._pending.items():
            self._world.values[DURATION] = self.schedule.steps[number - 1].duration or 0
            pending[:] = [each for each in pending if self._world.holds(each.over_all)]

    def _breaker(self, condition: Formula, events: Sequence[Event], changes: Sequence[Change]) -> Happening | None:
        """The happening that made the condition false: the last of this instant before which it held."""
        undone, found = [], None
        for event, change in zip(reversed(events), reversed(changes), strict=True):
            self._world.undo(change)
            undone.append(change)
            if self._world.satisfies(condition):
                found = event.happening
                break
        for change in reversed(undone):
            self._world.redo(change)
        return found
