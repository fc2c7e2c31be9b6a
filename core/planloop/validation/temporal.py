"""Timed plans, run as a sequence of happenings on the same states as any other plan (PDDL 2.1, level 3).

The happenings of one instant must not interfere. Where they do not, their order makes no difference, so each gets a
change of its own in the trace. `over all` conditions are checked between instants.
"""

import heapq
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

from planloop.planning import (
    DURATION,
    Action,
    And,
    Binding,
    Change,
    Comparison,
    Effect,
    ForEach,
    Formula,
    Happening,
    NumericError,
    Plan,
    Step,
    StepEffects,
    Watchers,
    When,
    World,
    bound_amount,
    bound_effect,
    compare,
    conjuncts,
    spans_time,
    substitute,
    tidy,
)
from planloop.validation.events import Event, event_of
from planloop.validation.interference import Conflicts, Footprint, Subjects, footprint
from planloop.validation.steps import MAX_SUGGESTIONS, check_form, condition_fault, fault_of, unmet_parts
from planloop.validation.verdict import (
    BrokenInvariant,
    Failure,
    Fault,
    Interference,
    MissingTime,
    NumericFault,
    Timeline,
    UnmetPrecondition,
    WrongDuration,
)

_ORDER = {"timed": 0, "end": 1, "instant": 2, "start": 2}
"""The order of happenings within an instant. What ends usually supplies what starts."""


@dataclass
class _Occurrence:
    """One step of the plan as it is run. `pending` are its end effects, each with what must hold `over all` for it."""

    step: Step
    action: Action | None
    binding: Binding
    fault: Fault | None
    time: float = 0
    duration: float | None = None
    pending: list[tuple[Effect, Formula]] = field(default_factory=list)

    @property
    def end(self) -> float:
        return tidy(self.time + (self.duration or 0))


class TimedExecution:
    """Runs a timed plan in the world. After a failure it only goes on scheduling, unless it is to keep going.

    A plan without times is run one step after another. A missing duration is computed when its step starts.
    """

    def __init__(self, world: World, plan: Plan, keep_going: bool = False) -> None:
        self.changes: list[Change] = []
        self.failures: list[Failure] = []
        self._world, self._task, self._plan, self._keep_going = world, world.task, plan, keep_going
        self._sequenced = not plan.timed
        self._event_of = lru_cache(maxsize=256)(partial(event_of, world.task, plan))
        self._happenings: list[Happening] = []
        self._queue: list[tuple[float, int, int, Happening]] = []
        self._invariants: dict[int, Formula] = {}
        self._watchers = Watchers[int]()
        self._conditional: dict[int, _Occurrence] = {}
        self._steps = [self._occurrence(step, index < MAX_SUGGESTIONS) for index, step in enumerate(plan)]
        self._schedule_starts()
        self._open_steps = len(plan)
        self._plan_ends = 0
        while self._queue:
            self._run_instant()
        world.values.pop(DURATION, None)

    @property
    def steps_started(self) -> int:
        return sum(each.part in ("start", "instant") for each in self._happenings[: len(self.changes)])

    @property
    def elapsed(self) -> float:
        """The time of the last happening of the plan that ran."""
        return max((each.time for each in self._happenings[: len(self.changes)] if each.step), default=0)

    @property
    def late_changes(self) -> list[Change]:
        """The changes that timed literals make after the plan's end."""
        return self.changes[self._plan_ends :]

    def timeline(self) -> Timeline:
        steps = tuple(replace(each.step, time=each.time, duration=each.duration) for each in self._steps)
        return Timeline(tuple(self._happenings), replace(self._plan, steps=steps), self._sequenced and bool(steps))

    def _occurrence(self, step: Step, suggest: bool) -> _Occurrence:
        if malformed := check_form(self._task, step, suggest=suggest):
            return _Occurrence(step, None, {}, malformed)
        action = self._task.domain.actions[step.action]
        return _Occurrence(step, action, action.bind(step.args), None)

    def _schedule_starts(self) -> None:
        for index, literal in enumerate(self._task.problem.timed):
            heapq.heappush(self._queue, (literal.time, 0, index, Happening(literal.time, None, "timed", literal)))
        time: float = 0
        for number, each in enumerate(self._steps[:1] if self._sequenced else self._steps, start=1):
            if each.step.time is not None and each.step.time >= 0:
                time = each.step.time
            elif not self._sequenced:
                each.fault = each.fault or MissingTime()
            self._schedule_start(number, time)

    def _schedule_start(self, number: int, time: float) -> None:
        each = self._steps[number - 1]
        each.time = tidy(time)
        self._push(Happening(each.time, number, "start" if each.action and each.action.durative else "instant"))

    def _push(self, happening: Happening, order: int | None = None) -> None:
        heapq.heappush(self._queue, (happening.time, order or _ORDER[happening.part], happening.step or 0, happening))

    @property
    def _stopped(self) -> bool:
        return bool(self.failures) and not self._keep_going

    def _run_instant(self) -> None:
        # As in VAL, an instant lasts a tenth of the tolerance, so that a printed gap of the tolerance always separates.
        group, last = list[Happening](), self._queue[0][0] + self._task.tolerance / 10
        within_plan = self._open_steps > 0
        while self._queue and self._queue[0][0] <= last:
            happening = heapq.heappop(self._queue)[-1]
            if happening.step:
                self._schedule_after(happening, happening.step)
            if within_plan or self._matters_to_goal(happening):
                group.append(happening)
        first = len(self._happenings)
        self._happenings += group
        if within_plan:
            self._plan_ends = len(self._happenings)
        if group and not self._stopped:
            self._run_group(group, first)

    def _matters_to_goal(self, happening: Happening) -> bool:
        """The goal is judged after the last timed literal. Late ones that it cannot notice are left out."""
        written = Subjects.written(self._task, [footprint(self._world, self._event(happening))])
        return bool(self._task.domain.axioms) or any(written.read_by(self._task.goal))

    def _schedule_after(self, happening: Happening, number: int) -> None:
        each = self._steps[number - 1]
        if happening.part == "start":
            each.duration = max(self._settle_duration(each), 0)
            # A step that takes no time must still start before it ends.
            self._push(Happening(each.end, number, "end"), 3 if each.end == each.time else None)
            return
        self._open_steps -= 1
        if self._sequenced and number < len(self._steps):
            self._schedule_start(number + 1, each.end + self._task.tolerance)

    def _settle_duration(self, each: _Occurrence) -> float:
        """The step's duration, checked against its constraints. For a faulty one, the best guess to draw it with."""
        given, bounds = each.step.duration, []
        constraints = each.action.duration if each.action else None
        try:
            for constraint in constraints or ():
                ground = Comparison(constraint.operator, DURATION, bound_amount(constraint.right, each.binding))
                bounds.append((ground, tidy(self._world.value(ground.right))))
        except NumericError as error:
            each.fault = each.fault or fault_of(error)
            return given or 0
        least = max((bound for constraint, bound in bounds if "<" not in constraint.operator), default=None)
        most = min((bound for constraint, bound in bounds if ">" not in constraint.operator), default=None)
        if given is None and (least is None or most is None or least < most):
            each.fault = each.fault or WrongDuration(None, *next(iter(bounds), (None, None)))
            return least or most or 0
        duration = (least or 0) if given is None else given
        for constraint, bound in bounds:
            if not self._within(constraint.operator, duration, bound):
                each.fault = each.fault or WrongDuration(duration, constraint, bound)
        if duration < 0:
            each.fault = each.fault or WrongDuration(duration, None, None)
        return duration

    def _within(self, relation: str, duration: float, bound: float) -> bool:
        if "=" in relation and compare("<" if relation == "=" else "<=", abs(duration - bound), self._task.tolerance):
            return True
        return compare(relation, duration, bound)

    def _event(self, happening: Happening) -> Event:
        """What the happening needs and does. The world's `?duration` becomes that of its step."""
        event = self._event_of(happening)
        if happening.step is None:
            return event
        each = self._steps[happening.step - 1]
        self._world.values[DURATION] = each.duration or 0
        return event._replace(effects=[effect for effect, _ in each.pending]) if happening.part == "end" else event

    def _footprint(self, happening: Happening) -> Footprint:
        """A derived fact counts as written by the happening that changes it."""
        world = self._world
        found = footprint(world, self._event(happening))
        if self._task.domain.axioms and isinstance(outcome := self._work_out(happening), StepEffects):
            with suppress(NumericError):
                change = world.commit(*outcome)
                world.undo(change)
                derived = self._task.derived_predicates
                found.accesses.extend((fact, "add") for fact in change.added if fact.predicate in derived)
                found.accesses.extend((fact, "delete") for fact in change.deleted if fact.predicate in derived)
        return found

    def _run_group(self, group: Sequence[Happening], first: int) -> None:
        for happening in group:
            if happening.part == "start":
                self._note_end_effects(happening)
        conflicts = Conflicts(self._task, list(map(self._footprint, group))) if len(group) > 1 else None
        # Conditional effects are decided by the state before the instant, whatever another happening does to it.
        outcomes = list(map(self._work_out, group))
        for index, (happening, outcome) in enumerate(zip(group, outcomes, strict=True)):
            fault, change = self._fault(group, index, conflicts), Change()
            if isinstance(outcome, NumericError):
                fault = fault or fault_of(outcome)
            elif fault is None or self._keep_going:
                try:
                    change = self._world.commit(*outcome)
                except NumericError as error:
                    fault = fault or fault_of(error)
            if fault:
                self._fail(happening, fault)
                if self._stopped:
                    return
            counts = self._task.problem.minimizes_cost or happening.part in ("start", "instant")
            self.changes.append(change if counts else change._replace(cost=0))
        self._check_invariants(group, self.changes[first:])

    def _work_out(self, happening: Happening) -> StepEffects | NumericError:
        event = self._event(happening)
        try:
            return self._world.work_out(event.effects, event.binding)
        except NumericError as error:
            return error

    def _fault(self, group: Sequence[Happening], index: int, conflicts: Conflicts | None) -> Fault | None:
        """What stops the happening. If others at its instant change all that is unmet, that is interference."""
        happening = group[index]
        own = self._steps[happening.step - 1].fault if happening.step and happening.part != "end" else None
        if own and not isinstance(own, WrongDuration | NumericFault):
            return own
        fault = condition_fault(self._world, self._event(happening).condition)
        rivals = {subject: other for other, subject in conflicts.of(index)} if conflicts else {}
        if conflicts and isinstance(fault, UnmetPrecondition):
            shared = [[s for s in conflicts.written.read_by(unmet.part) if s in rivals] for unmet in fault.unmet]
            if all(shared):
                return Interference(group[rivals[shared[0][0]]], happening, shared[0][0])
        if isinstance(fault, UnmetPrecondition) and happening.part in ("start", "end"):
            return replace(fault, when=happening.part)
        if not fault and conflicts and (clash := conflicts.earlier(index)):
            return Interference(group[clash[0]], happening, clash[1])
        return fault or own

    def _fail(self, happening: Happening, fault: Fault) -> None:
        number = happening.step or (fault.first.step if isinstance(fault, Interference) else None)
        # Two timed literals that contradict each other are no fault of the plan.
        if number:
            self.failures.append(
                Failure(number, self._steps[number - 1].step, fault, happening.time, len(self.changes))
            )

    def _note_end_effects(self, happening: Happening) -> None:
        number = happening.step or 0
        each = self._steps[number - 1]
        if each.action:
            self._world.values[DURATION] = each.duration or 0
            each.pending = list(self._pending(each.action.end_effects, each.binding, And()))
        if any(over_all != And() for _, over_all in each.pending):
            self._conditional[number] = each

    def _pending(
        self, effects: Sequence[Effect], binding: Binding, over_all: Formula
    ) -> Iterator[tuple[Effect, Formula]]:
        """The end effects whose `at start` conditions hold, each with what must hold `over all` for it to happen."""
        for effect in effects:
            if not (isinstance(effect, When | ForEach) and spans_time(effect)):
                yield effect, over_all
            elif isinstance(effect, ForEach):
                for match in self._world.matches(effect.variables, And(), binding):
                    for inner, throughout in self._pending(effect.effects, match, over_all):
                        yield bound_effect(inner, match), throughout
            elif self._world.holds(effect.at_start, binding):
                longer = And((*conjuncts(over_all), *conjuncts(substitute(effect.over_all, binding))))
                for inner, throughout in self._pending(effect.effects, binding, longer):
                    yield When(effect.condition, (inner,)), throughout

    def _check_invariants(self, group: Sequence[Happening], changes: Sequence[Change]) -> None:
        """Only the steps that have just started, or that watch something that has just changed, are looked at."""
        due: dict[int, None] = {}
        for happening in group:
            if happening.step and happening.part == "start":
                due[happening.step] = None
                self._watch(happening.step, self._event_of(happening).invariant)
            elif happening.step:
                self._unwatch(happening.step)
                self._conditional.pop(happening.step, None)
        for change in changes:
            due |= self._watchers.affected_by(change)
        for number in sorted(due.keys() & self._invariants.keys()):
            each = self._steps[number - 1]
            self._world.values[DURATION] = each.duration or 0
            if unmet := unmet_parts(self._world, self._invariants[number]):
                breaker = self._breaker(And(tuple(part.part for part in unmet)), group, changes)
                self._fail(Happening(group[-1].time, number), BrokenInvariant(unmet, breaker, each.time, each.end))
                self._unwatch(number)
                if self._stopped:
                    return
        for each in self._conditional.values():
            self._world.values[DURATION] = each.duration or 0
            each.pending = [(effect, over_all) for effect, over_all in each.pending if self._world.holds(over_all)]

    def _breaker(self, condition: Formula, group: Sequence[Happening], changes: Sequence[Change]) -> Happening | None:
        """The happening that made the condition false: the last of this instant before which it held."""
        undone, found = [], None
        for happening, change in zip(reversed(group), reversed(changes), strict=True):
            self._world.undo(change)
            undone.append(change)
            if self._world.satisfies(condition):
                found = happening
                break
        for change in reversed(undone):
            self._world.redo(change)
        return found

    def _watch(self, number: int, invariant: Formula) -> None:
        self._invariants[number] = invariant
        self._watchers.add(number, invariant)

    def _unwatch(self, number: int) -> None:
        self._watchers.remove(number, self._invariants.pop(number, And()))
