"""What one happening of a plan needs and does."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import NamedTuple

from planloop.planning import And, Binding, Effect, Formula, Happening, Plan, Task, substitute
from planloop.validation.steps import is_well_formed


class Event(NamedTuple):
    """A happening's ground `condition`, and its `effects` with the `binding` of their variables.

    `invariant` is the `over all` condition of its step. Only a start has the step's `duration_constraints`.
    """

    happening: Happening
    condition: Formula = And()
    effects: Sequence[Effect] = ()
    binding: Binding = MappingProxyType({})
    invariant: Formula = And()
    duration_constraints: Sequence[Formula] = ()


def event_of(task: Task, plan: Plan, happening: Happening) -> Event:
    """A malformed step needs nothing and does nothing."""
    if happening.literal:
        return Event(happening, effects=(happening.literal.effect,))
    step = plan[(happening.step or 0) - 1]
    if not is_well_formed(task, step):
        return Event(happening)
    action = task.domain.actions[step.action]
    binding = action.bind(step.args)
    invariant = substitute(action.invariant, binding)
    if happening.part == "end":
        return Event(happening, substitute(action.end_condition, binding), action.end_effects, binding, invariant)
    constraints = [substitute(constraint, binding) for constraint in action.duration or ()]
    return Event(happening, substitute(action.precondition, binding), action.effects, binding, invariant, constraints)
