"""ε-separation: small delays that put a gap between happenings that share an instant and depend on each other."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from planloop.planning.expressions import NumericError, tidy
from planloop.planning.plan import Happening, Plan
from planloop.planning.state import Subject
from planloop.planning.task import Task
from planloop.planning.world import World
from planloop.validation.interference import (
    Access,
    Event,
    Footprint,
    Subjects,
    conflict,
    event_of,
    footprint,
    shared_accesses,
)
from planloop.validation.steps import is_well_formed
from planloop.validation.validator import validate
from planloop.validation.verdict import Interference, Validation

_MAX_SWEEPS = 200


class _Turn(NamedTuple):
    """What a happening reads and writes. Any happening that conflicts with that must be at least `gap` away."""

    happening: Happening
    footprint: Footprint
    gap: float


def separated(task: Task, validation: Validation) -> Plan | None:
    """The plan with some steps started a little later, if that makes it valid: it then fails only for want of gaps.

    Each happening is put one tolerance after those that it depends on, and the order of the plan is kept.
    """
    if not (validation.failures and isinstance(validation.failures[0].fault, Interference)):
        return None
    if not all(is_well_formed(task, step) for step in validation.schedule):
        return None
    turns = _one_by_one(task, validation)
    delays = turns and _delays(task, turns)
    if not delays:
        return None
    steps = enumerate(validation.schedule, start=1)
    plan = Plan(tuple(replace(step, time=tidy((step.time or 0) + delays.get(number, 0))) for number, step in steps))
    return plan if validate(task, plan).valid else None


def _one_by_one(task: Task, validation: Validation) -> list[_Turn] | None:
    """The happenings in an order in which they can run; None if none is found.

    An `over all` condition is read with no gap, just after the instant of its start and just before that of its end.
    """

    def over_all(events: Sequence[Event], part: str) -> list[_Turn]:
        chosen = (event for event in events if event.happening.part == part)
        return [_Turn(each.happening, Footprint([each.ground(each.action.invariant)], []), 0) for each in chosen]

    world, turns = World(task), []
    for instant in validation.instants or ():
        events = [event_of(task, validation.schedule, happening) for happening in instant]
        turns += over_all(events, "end")
        waiting = list(events)
        while waiting:
            ready = [each for each in waiting if each.entering(world).satisfies(each.condition, each.binding)]
            if not ready:
                return None
            event = next((each for each in ready if not _hinders(world, each, ready)), ready[0])
            turns.append(_Turn(event.happening, footprint(world, event), task.tolerance))
            try:
                world.commit(event.entering(world).work_out(event.effects, event.binding))
            except NumericError:
                return None
            waiting.remove(event)
        turns += over_all(events, "start")
    return turns


def _hinders(world: World, event: Event, others: Sequence[Event]) -> bool:
    """Whether the event deletes a fact that another one's condition reads."""
    accesses = footprint(world, event).accesses
    deleted = Subjects(world.task, (subject for subject, access in accesses if access == "delete"))
    return any(any(deleted.read_by(other.ground(other.condition))) for other in others if other is not event)


def _delays(task: Task, turns: Sequence[_Turn]) -> dict[int, float] | None:
    """Each step's delay. A late end pulls its start along, so the turns are gone through until nothing moves."""
    all_accesses = shared_accesses(task, [turn.footprint for turn in turns])
    delays: dict[int, float] = {}
    for _ in range(_MAX_SWEEPS):
        before = dict(delays)
        # For each fact or fluent, the latest time at which it was used in each way, and with each gap.
        last_used: dict[Subject, dict[tuple[Access, float], float]] = defaultdict(dict)
        for (happening, _footprint, gap), accesses in zip(turns, all_accesses, strict=True):
            for subject, access in accesses:
                for (earlier, its_gap), time in last_used[subject].items():
                    if happening.step and conflict(access, earlier):
                        delay = tidy(time + min(gap, its_gap) - happening.time)
                        if delay > delays.get(happening.step, 0):
                            delays[happening.step] = delay
            now = happening.time + delays.get(happening.step or 0, 0)
            for subject, access in accesses:
                last_used[subject][access, gap] = max(last_used[subject].get((access, gap), 0), now)
        if delays == before:
            return delays
    return None
