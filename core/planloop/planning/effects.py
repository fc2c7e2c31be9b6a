"""What an action changes, and what it costs. `str` gives their PDDL."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, TypeAlias

from planloop.planning.expressions import (
    TOTAL_COST,
    Amount,
    Binding,
    FunctionTerm,
    amount_text,
    bound_amount,
    bracketed,
)
from planloop.planning.formulas import And, Atom, Formula, Parameter, substitute, without

UpdateOperator: TypeAlias = Literal["assign", "increase", "decrease", "scale-up", "scale-down"]

TRUE = And()


@dataclass(frozen=True)
class Add:
    atom: Atom

    def __str__(self) -> str:
        return str(self.atom)


@dataclass(frozen=True)
class Delete:
    atom: Atom

    def __str__(self) -> str:
        return bracketed("not", self.atom)


@dataclass(frozen=True)
class Update:
    """A numeric effect. Its amount is read in the state before the step."""

    operator: UpdateOperator
    target: FunctionTerm
    amount: Amount

    def __str__(self) -> str:
        return bracketed(self.operator, self.target, amount_text(self.amount))


@dataclass(frozen=True)
class IncreaseCost:
    """An action cost: the one numeric effect that a classical task may have."""

    operator: ClassVar[UpdateOperator] = "increase"
    target: ClassVar[FunctionTerm] = FunctionTerm(TOTAL_COST)

    amount: Amount

    def __str__(self) -> str:
        return bracketed(self.operator, self.target, amount_text(self.amount))


@dataclass(frozen=True)
class When:
    """Effects that happen only if the condition holds before the step.

    At the end of a durative action they may also depend on what held `at_start`, and `over_all` of it.
    """

    condition: Formula
    effects: tuple[Effect, ...]
    at_start: Formula = TRUE
    over_all: Formula = TRUE

    def __str__(self) -> str:
        return bracketed("when", self.condition, effects_text(self.effects))


@dataclass(frozen=True)
class ForEach:
    """Effects that happen once for each choice of objects."""

    variables: tuple[Parameter, ...]
    effects: tuple[Effect, ...]

    def __str__(self) -> str:
        return bracketed("forall", bracketed(*self.variables), effects_text(self.effects))


SimpleEffect: TypeAlias = Add | Delete | Update | IncreaseCost
Effect: TypeAlias = SimpleEffect | When | ForEach
Context: TypeAlias = tuple[When | ForEach, ...]
"""The `when`s and `forall`s around an effect, outermost first."""


def effects_text(effects: tuple[Effect, ...]) -> str:
    return str(effects[0]) if len(effects) == 1 else bracketed("and", *effects)


def changed_by(effect: SimpleEffect) -> str:
    """The name of the predicate or function that the effect changes."""
    return effect.atom.predicate if isinstance(effect, Add | Delete) else effect.target.function


def simple_effects(effects: Iterable[Effect], context: Context = ()) -> Iterator[tuple[SimpleEffect, Context]]:
    """Each innermost effect, with its context."""
    for effect in effects:
        if isinstance(effect, When | ForEach):
            yield from simple_effects(effect.effects, (*context, effect))
        else:
            yield effect, context


def by_context(effects: Sequence[Effect], context: Context = ()) -> Iterator[tuple[Context, list[SimpleEffect]]]:
    """The innermost effects, grouped by what stands around them.

    The plain ones come first. They, and each `when`, make a group even if it is empty.
    """
    simple = [effect for effect in effects if isinstance(effect, SimpleEffect)]
    if simple or not context or isinstance(context[-1], When):
        yield context, simple
    for effect in effects:
        if isinstance(effect, When | ForEach):
            yield from by_context(effect.effects, (*context, effect))


def quantified_in(context: Iterable[When | ForEach]) -> tuple[Parameter, ...]:
    """The variables of the `forall`s around an effect."""
    return tuple(variable for outer in context if isinstance(outer, ForEach) for variable in outer.variables)


def guards_in(context: Context) -> tuple[Formula, ...]:
    """The conditions of the `when`s around an effect."""
    return tuple(outer.condition for outer in context if isinstance(outer, When))


def bound_effect(effect: Effect, binding: Binding) -> Effect:
    """The effect with its free variables replaced, as far as the binding goes."""
    match effect:
        case Add(atom) | Delete(atom):
            return type(effect)(atom.bound(binding))
        case Update(operator, target, amount):
            return Update(operator, target.bound(binding), bound_amount(amount, binding))
        case IncreaseCost(amount):
            return IncreaseCost(bound_amount(amount, binding))
        case When(condition, inner, at_start, over_all):
            effects = tuple(bound_effect(each, binding) for each in inner)
            return When(
                substitute(condition, binding), effects, substitute(at_start, binding), substitute(over_all, binding)
            )
        case ForEach(variables, inner):
            return ForEach(variables, tuple(bound_effect(each, without(binding, variables)) for each in inner))


def unshadowed(effects: Iterable[Effect], serials: Iterator[int]) -> tuple[Effect, ...]:
    """The effects with a number on each `forall`'s variables, as in "?x 3", so that no two variables share a name."""
    renamed: list[Effect] = []
    for effect in effects:
        if isinstance(effect, ForEach):
            names = {variable.name: f"{variable.name} {next(serials)}" for variable in effect.variables}
            variables = tuple(Parameter(names[variable.name], variable.types) for variable in effect.variables)
            effect = ForEach(variables, tuple(bound_effect(each, names) for each in effect.effects))
        if isinstance(effect, When | ForEach):
            effect = replace(effect, effects=unshadowed(effect.effects, serials))
        renamed.append(effect)
    return tuple(renamed)


def spans_time(effect: Effect) -> bool:
    """Whether an effect at the end of a durative action depends, anywhere inside it, on what held earlier."""
    if isinstance(effect, When) and (effect.at_start, effect.over_all) != (TRUE, TRUE):
        return True
    return isinstance(effect, When | ForEach) and any(map(spans_time, effect.effects))
