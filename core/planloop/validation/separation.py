"""ε-separation: small delays that put a gap between happenings that share an instant and depend on each other."""

from collections.abc import Sequence
from dataclasses import replace

from planloop.planning import (
    DURATION,
    Happening,
    NumericError,
    Plan,
    Subject,
    Task,
    World,
    tidy,
)
from planloop.validation.events import Event, event_of
from planloop.validation.interference import Access, Footprint, Subjects, conflict, footprint
from planloop.validation.steps import is_well_formed
from planloop.validation.validator import validate
from planloop.validation.verdict import Interference, Validation

_MAX_SWEEPS = 200


def separated(task: Task, validation: Validation) -> Plan | None:
    """The plan with some steps started a little later, if that makes it valid: it then fails only for want of gaps.

    Each happening is put one tolerance after those that it depends on, and the order of the plan is kept.
    """
    schedule = validation.schedule
    if not (validation.failures and isinstance(validation.failures[0].fault, Interference)):
        return None
    if not all(is_well_formed(task, step) for step in schedule):
        return None
    instants = _serialized(task, validation)
    delays = instants and _delays(task, instants)
    if not delays:
        return None
    steps = (replace(step, time=tidy((step.time or 0) + delays.get(n, 0))) for n, step in enumerate(schedule, start=1))
    plan = Plan(tuple(steps))
    return plan if validate(task, plan).valid else None


def _serialized(task: Task, validation: Validation) -> list[list[tuple[Event, Footprint]]] | None:
    """The events of each instant, in an order in which they can run; None if none is found."""
    groups: list[list[Event]] = []
    for happening in validation.happenings:
        if not groups or happening.time > groups[-1][0].happening.time + task.tolerance / 10:
            groups.append([])
        groups[-1].append(event_of(task, validation.plan, happening))
    world, instants = World(task), []
    for waiting in groups:
        ordered = []
        while waiting:
            ready = [event for event in waiting if _entering(world, validation, event).satisfies(event.condition)]
            if not ready:
                return None
            event = next((each for each in ready if not _hinders(world, each, ready)), ready[0])
            ordered.append((event, footprint(_entering(world, validation, event), event)))
            try:
                world.commit(*world.work_out(event.effects, event.binding))
            except NumericError:
                return None
            waiting.remove(event)
        instants.append(ordered)
    return instants


def _entering(world: World, validation: Validation, event: Event) -> World:
    """The world, with `?duration` set to that of the event's step."""
    if event.happening.step:
        world.values[DURATION] = validation.schedule[event.happening.step - 1].duration or 0
    return world


def _hinders(world: World, event: Event, others: Sequence[Event]) -> bool:
    """Whether the event deletes a fact that another one's condition reads."""
    accesses = footprint(world, event).accesses
    deleted = Subjects(world.task, (subject for subject, access in accesses if access == "delete"))
    return any(any(deleted.read_by(other.condition)) for other in others if other is not event)


def _delays(task: Task, instants: Sequence[Sequence[tuple[Event, Footprint]]]) -> dict[int, float] | None:
    """Each step's delay. A late end pulls its start along, so the sweep is repeated until nothing moves."""
    written = Subjects.written(task, (found for instant in instants for _, found in instant))
    uses = [
        [
            (event.happening, written.accessed_by(found), list(written.read_by(event.invariant)))
            for event, found in instant
        ]
        for instant in instants
    ]
    delays: dict[int, float] = {}
    for _ in range(_MAX_SWEEPS):
        before = dict(delays)
        sweep = _Sweep(task.tolerance, delays)
        for instant in uses:
            sweep.take(instant)
        if delays == before:
            return delays
    return None


class _Sweep:
    """One pass through the happenings, which remembers when each subject was last used in each way."""

    def __init__(self, gap: float, delays: dict[int, float]) -> None:
        self._gap, self._delays = gap, delays
        self._used: dict[Subject, dict[Access, float]] = {}
        self._needed_until: dict[Subject, float] = {}

    def take(self, instant: Sequence[tuple[Happening, list[tuple[Subject, Access]], list[Subject]]]) -> None:
        """Delays the happenings of one instant as needed. Each comes with its accesses, and what it needs `over all`.

        An `over all` condition needs no gap: it may be supplied as its step starts, and deleted as it ends.
        """
        for happening, _, watched in instant:
            if happening.part == "end":
                for subject in watched:
                    self._needed_until[subject] = max(self._needed_until.get(subject, 0), self._time(happening))
        for happening, accesses, _ in instant:
            self._place(happening, accesses)
        for happening, _, watched in instant:
            if happening.part != "start":
                continue
            for subject in watched:
                for access, time in self._used.get(subject, {}).items():
                    if access != "read":
                        self._not_before(happening, time)

    def _place(self, happening: Happening, accesses: Sequence[tuple[Subject, Access]]) -> None:
        for subject, access in accesses:
            for earlier, time in self._used.get(subject, {}).items():
                if conflict(access, earlier):
                    self._not_before(happening, time + self._gap)
            if access != "read":
                self._not_before(happening, self._needed_until.get(subject, 0))
        for subject, access in accesses:
            used = self._used.setdefault(subject, {})
            used[access] = max(used.get(access, 0), self._time(happening))

    def _time(self, happening: Happening) -> float:
        return happening.time + self._delays.get(happening.step or 0, 0)

    def _not_before(self, happening: Happening, time: float) -> None:
        if happening.step and tidy(time - self._time(happening)) > 0:
            self._delays[happening.step] = tidy(time - happening.time)
