"""Why a numeric condition is unmet: how far a fluent is from what is needed, and which steps moved it away."""

from collections import ChainMap
from dataclasses import dataclass
from typing import ClassVar

from planloop.planning import (
    Arithmetic,
    Comparison,
    Formula,
    FunctionTerm,
    Not,
    NumericError,
    Step,
    World,
    calculate,
    compare,
    function_terms,
    tidy,
)
from planloop.validation.providers import Providers
from planloop.validation.verdict import Validation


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

    TAG: ClassVar[str] = "Shortfall"
    condition: Formula
    term: FunctionTerm
    value: float
    needed: float | None
    initial: float | None
    uses: tuple[Use, ...]
    providers: tuple[Step, ...]


def shortfall_of(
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
    moves: dict[int, float] = {}
    for index, change in enumerate(validation.states.changes[:ran]):
        for each in change.updated:
            if each.term == term:
                if each.assigned:
                    moves.clear()
                if each.before is not None and each.after is not None:
                    step = validation.step_of(index) or 0
                    moves[step] = moves.get(step, 0) + each.after - each.before
    return tuple(Use(step, tidy(amount)) for step, amount in moves.items() if tidy(amount) * direction < 0)
