"""Why each unmet condition is unmet: a step destroyed it or used it up, or nothing provided it, or nothing can."""

from dataclasses import dataclass
from typing import ClassVar, TypeAlias

from planloop.planning import (
    DURATION,
    Add,
    Atom,
    Delete,
    Formula,
    Happening,
    Not,
    Step,
    Task,
    Watchers,
    World,
    function_terms,
)
from planloop.validation.events import Event, event_of
from planloop.validation.providers import Providers, is_scheduled
from planloop.validation.shortfalls import Shortfall, shortfall_of
from planloop.validation.verdict import BrokenInvariant, Validation


@dataclass(frozen=True)
class Destroyed:
    """The condition held until this step, or a timed literal as step 0, made it false."""

    TAG: ClassVar[str] = "Destroyed"
    condition: Formula
    step: int


@dataclass(frozen=True)
class NeverHeld:
    """The condition has not held so far. A provider's arguments are variables where more than one object would do.

    There is no provider where only a timed literal, or another duration, can make it true.
    """

    TAG: ClassVar[str] = "NeverHeld"
    condition: Formula
    providers: tuple[Step, ...]


@dataclass(frozen=True)
class NeverHolds:
    """No plan can make the condition true."""

    TAG: ClassVar[str] = "NeverHolds"
    condition: Formula


Cause: TypeAlias = Destroyed | NeverHeld | NeverHolds | Shortfall


@dataclass(frozen=True)
class TooLate:
    """A later happening of a timed plan would `supply` the condition, but only after it is needed. Never stored."""

    condition: Formula
    supply: Happening


@dataclass(frozen=True)
class Exhausted:
    """A resource that is counted in objects has run out, so a static `condition` fails.

    If (fuel plane level0) is the `fact` and there is no lower level, the trouble is the fuel, and not that (next level0
    level0) is false.
    """

    condition: Formula
    fact: Atom


def find_causes(task: Task, validation: Validation) -> tuple[Cause, ...]:
    """One cause for each unmet part of the first failing step's conditions, or of the goal if every step ran."""
    unmet = validation.unmet_goals if validation.feasible else validation.unmet_preconditions
    parts = list(dict.fromkeys(each.part for each in unmet))
    if not parts:
        return ()
    ran = validation.failures[0].state if validation.failures else validation.ran
    world = World(task, validation.states[ran])
    if validation.failed_step:
        world.values[DURATION] = validation.schedule[validation.failed_step - 1].duration or 0
    providers = Providers(world)
    shortfalls = (shortfall_of(world, providers, validation, ran, part) for part in parts)
    causes: dict[Formula, Cause] = {each.condition: each for each in shortfalls if each}
    watchers = Watchers[Formula]()
    for part in parts:
        watchers.add(part, part)
    # Going back along the trace, the first state in which a part holds shows the step that destroyed it.
    for index in reversed(range(ran)):
        if len(causes) == len(parts):
            break
        change = validation.states.changes[index]
        world.undo(change)
        touched = [part for part in watchers.affected_by(change) if part not in causes]
        causes |= {part: Destroyed(part, validation.step_of(index) or 0) for part in touched if world.satisfies(part)}
    return tuple(causes.get(part) or _never_held(task, part, providers.of(part)) for part in parts)


def late_supplies(task: Task, validation: Validation) -> list[TooLate]:
    """The later happenings of a timed plan that would make true a literal which its failing step lacks, in order."""
    parts = dict.fromkeys(each.part for each in validation.unmet_preconditions)
    fault = validation.failures[0].fault if parts else None
    if not (task.temporal and fault) or (isinstance(fault, BrokenInvariant) and fault.by):
        return []
    later = (each for each in validation.happenings[validation.ran :] if each.step != validation.failed_step)
    events = (event_of(task, validation.plan, happening) for happening in later)
    return [TooLate(part, event.happening) for event in events for part in parts if _makes_true(event, part)]


def _makes_true(event: Event, literal: Formula) -> bool:
    """Whether the literal holds after the event, whatever held before."""
    added = [effect.atom.bound(event.binding) for effect in event.effects if isinstance(effect, Add)]
    deleted = [effect.atom.bound(event.binding) for effect in event.effects if isinstance(effect, Delete)]
    return literal in added or (isinstance(literal, Not) and literal.part in deleted and literal.part not in added)


def _never_held(task: Task, part: Formula, providers: tuple[Step, ...]) -> NeverHeld | NeverHolds:
    possible = providers or is_scheduled(task, part) or DURATION in function_terms(part)
    return NeverHeld(part, providers) if possible else NeverHolds(part)
