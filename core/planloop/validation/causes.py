"""Why each unmet condition is unmet: a step destroyed it or used it up, or nothing provided it, or nothing can."""

from collections import ChainMap
from dataclasses import dataclass
from typing import TypeAlias

from planloop.planning.effects import Add, Delete
from planloop.planning.expressions import DURATION, Arithmetic, FunctionTerm, NumericError, calculate, compare, tidy
from planloop.planning.formulas import Atom, Comparison, Formula, Not, function_terms
from planloop.planning.plan import Happening, Step
from planloop.planning.state import Watchers
from planloop.planning.task import Task
from planloop.planning.world import World
from planloop.validation.interference import Event, event_of
from planloop.validation.providers import Providers
from planloop.validation.verdict import BrokenInvariant, Validation


@dataclass(frozen=True)
class Destroyed:
    """The condition held until this step, or a timed literal as step 0, made it false."""

    condition: Formula
    step: int


@dataclass(frozen=True)
class NeverHeld:
    """The condition has not held so far. A provider's arguments are variables where more than one object would do.

    There is no provider where only a timed literal, or another duration, can make it true.
    """

    condition: Formula
    providers: tuple[Step, ...]


@dataclass(frozen=True)
class NeverHolds:
    """No plan can make the condition true."""

    condition: Formula


@dataclass(frozen=True)
class Use:
    """A step, or a timed literal as step 0, and what it added to a fluent: negative where it used some up."""

    step: int
    amount: float


@dataclass(frozen=True)
class Shortfall:
    """A comparison is false while the fluent `term` is at `value`. It would turn true at `needed`, if it is linear.

    `uses` are the steps that moved it the wrong way since it was last assigned, and `providers` could move it back.
    """

    condition: Formula
    term: FunctionTerm
    value: float
    needed: float | None
    initial: float | None
    uses: tuple[Use, ...]
    providers: tuple[Step, ...]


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
    parts = list(dict.fromkeys(each.part for each in validation.unmet))
    if not parts:
        return ()
    ran = validation.failures[0].state if validation.failures else validation.ran
    world = World(task, validation.states[ran])
    if validation.failed_step:
        world.values[DURATION] = validation.schedule[validation.failed_step - 1].duration or 0
    providers = Providers(world)
    shortfalls = (_shortfall(world, providers, validation, ran, part) for part in parts)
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
        for part in watchers.affected_by(change):
            if part not in causes and world.satisfies(part):
                causes[part] = Destroyed(part, validation.happenings[index].step or 0)
    return tuple(causes.get(part) or _never_held(providers, part) for part in parts)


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


def _never_held(providers: Providers, part: Formula) -> NeverHeld | NeverHolds:
    steps = providers.of(part)
    possible = steps or providers.is_scheduled(part) or DURATION in function_terms(part)
    return NeverHeld(part, steps) if possible else NeverHolds(part)


def _shortfall(
    world: World, providers: Providers, validation: Validation, ran: int, condition: Formula
) -> Shortfall | None:
    """For a false comparison in the world, which is after `ran` happenings; None if no fluent has a part in it.

    Of several fluents, the one that the plan moved furthest the wrong way is named.
    """
    comparison = condition.part if isinstance(condition, Not) else condition
    if not isinstance(comparison, Comparison):
        return None
    found = []
    for term in dict.fromkeys(function_terms(comparison)):
        if term.function in world.task.fluents:
            try:
                needed, direction = _turning_point(world, comparison, term, negated=comparison is not condition)
            except NumericError:
                return None
            uses, initial = _uses(validation, ran, term, direction), validation.states.initial.values.get(term)
            helpers = providers.updating(term, direction)
            found.append(Shortfall(condition, term, world.values[term], needed, initial, uses, helpers))
    return max(found, key=lambda each: (sum(abs(use.amount) for use in each.uses), bool(each.providers)), default=None)


def _turning_point(world: World, comparison: Comparison, term: FunctionTerm, negated: bool) -> tuple[float | None, int]:
    """The term's value at which the sides are equal, and whether it should go up (1), down (-1) or either way (0)."""
    difference, value = Arithmetic("-", (comparison.left, comparison.right)), world.value(term)

    def gap(moved: float) -> float:
        """The left side minus the right, if the term were so much larger."""
        return calculate(difference, {}, ChainMap({term: value + moved}, world.values))

    now = gap(0)
    try:
        slope = gap(1) - now
        linear = slope and all(compare("=", gap(moved), now + moved * slope) for moved in (2, -now / slope))
    except NumericError:
        return None, 0
    if comparison.operator == "=":
        wanted = 0 if negated else -now
    else:
        wanted = 1 if (">" in comparison.operator) != negated else -1
    return tidy(value - now / slope) if linear else None, (wanted * slope > 0) - (wanted * slope < 0)


def _uses(validation: Validation, ran: int, term: FunctionTerm, direction: int) -> tuple[Use, ...]:
    """The steps that moved the fluent against the direction in which it should go, since it was last assigned."""
    moves: dict[int, float] = {}
    for index, change in enumerate(validation.states.changes[:ran]):
        for each in change.updated:
            if each.term == term:
                if each.assigned:
                    moves.clear()
                if each.before is not None and each.after is not None:
                    step = validation.happenings[index].step or 0
                    moves[step] = moves.get(step, 0) + each.after - each.before
    return tuple(Use(step, tidy(amount)) for step, amount in moves.items() if tidy(amount) * direction < 0)
