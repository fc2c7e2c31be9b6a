"""Conditions: first-order formulas over a task's objects. `str` gives their PDDL."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from planloop.planning.expressions import (
    Amount,
    Binding,
    FunctionTerm,
    Relation,
    amount_text,
    bound_amount,
    bracketed,
    terms_of,
)

ROOT_TYPE = "object"
EQUALS = "="


@dataclass(frozen=True)
class Parameter:
    """A variable such as "?x". It ranges over the objects of any of its types: several mean `either`."""

    name: str
    types: tuple[str, ...] = (ROOT_TYPE,)

    def __str__(self) -> str:
        kind = self.types[0] if len(self.types) == 1 else bracketed("either", *self.types)
        return f"{self.name} - {kind}"


class Atom(NamedTuple):
    """A predicate applied to objects and variables; a fact when it has no variables. Equality is the predicate "="."""

    predicate: str
    args: tuple[str, ...] = ()

    def bound(self, binding: Binding) -> Atom:
        return Atom(self.predicate, tuple([binding.get(arg, arg) for arg in self.args]))

    def __str__(self) -> str:
        return bracketed(self.predicate, *self.args)


@dataclass(frozen=True)
class Comparison:
    """A numeric condition. It is false where either side has no value."""

    operator: Relation
    left: Amount
    right: Amount

    def __str__(self) -> str:
        return bracketed(self.operator, amount_text(self.left), amount_text(self.right))


@dataclass(frozen=True)
class Not:
    part: Formula

    def __str__(self) -> str:
        return bracketed("not", self.part)


@dataclass(frozen=True)
class And:
    """True when it has no parts."""

    parts: tuple[Formula, ...] = ()

    def __str__(self) -> str:
        return bracketed("and", *self.parts)


@dataclass(frozen=True)
class Or:
    """False when it has no parts."""

    parts: tuple[Formula, ...] = ()

    def __str__(self) -> str:
        return bracketed("or", *self.parts)


@dataclass(frozen=True)
class Imply:
    premise: Formula
    conclusion: Formula

    def __str__(self) -> str:
        return bracketed("imply", self.premise, self.conclusion)


@dataclass(frozen=True)
class Exists:
    variables: tuple[Parameter, ...]
    body: Formula

    def __str__(self) -> str:
        return bracketed("exists", bracketed(*self.variables), self.body)


@dataclass(frozen=True)
class Forall:
    variables: tuple[Parameter, ...]
    body: Formula

    def __str__(self) -> str:
        return bracketed("forall", bracketed(*self.variables), self.body)


Formula: TypeAlias = Atom | Comparison | Not | And | Or | Imply | Exists | Forall


def is_variable(term: str) -> bool:
    return term.startswith("?")


def without(binding: Binding, variables: Iterable[Parameter]) -> dict[str, str]:
    """The binding as it is seen inside a quantifier, whose variables shadow outer ones of the same name."""
    hidden = {variable.name for variable in variables}
    return {name: value for name, value in binding.items() if name not in hidden}


def substitute(formula: Formula, binding: Binding) -> Formula:
    """The formula with its free variables replaced, as far as the binding goes."""
    match formula:
        case Atom():
            return formula.bound(binding)
        case Comparison(operator, left, right):
            return Comparison(operator, bound_amount(left, binding), bound_amount(right, binding))
        case Not(part):
            return Not(substitute(part, binding))
        case And(parts) | Or(parts):
            return type(formula)(tuple(substitute(part, binding) for part in parts))
        case Imply(premise, conclusion):
            return Imply(substitute(premise, binding), substitute(conclusion, binding))
        case Exists(variables, body) | Forall(variables, body):
            return type(formula)(variables, substitute(body, without(binding, variables)))


def negate(formula: Formula) -> Formula:
    """The opposite, with the negation moved inwards."""
    match formula:
        case Atom() | Comparison():
            return Not(formula)
        case Not(part):
            return part
        case And(parts):
            return Or(tuple(map(negate, parts)))
        case Or(parts):
            return And(tuple(map(negate, parts)))
        case Imply(premise, conclusion):
            return And((premise, negate(conclusion)))
        case Exists(variables, body):
            return Forall(variables, negate(body))
        case Forall(variables, body):
            return Exists(variables, negate(body))


def conjuncts(formula: Formula) -> Iterator[Formula]:
    """The conditions that must all hold, in source order. A `Not` among them is of an atom or a comparison."""
    if isinstance(formula, And):
        for part in formula.parts:
            yield from conjuncts(part)
    elif isinstance(formula, Not) and not isinstance(formula.part, Atom | Comparison):
        yield from conjuncts(negate(formula.part))
    else:
        yield formula


def literals(formula: Formula, positive: bool = True) -> Iterator[tuple[Atom, bool]]:
    """Each atom in the formula, and whether its truth (rather than its falsity) helps the formula to hold."""
    if isinstance(formula, Atom):
        yield formula, positive
    for place, child in enumerate(children(formula)):
        negated = isinstance(formula, Not | Imply) and place == 0
        yield from literals(child, positive != negated)


def alternatives_of(formula: Or | Imply) -> tuple[Formula, ...]:
    """The conditions of which one must hold: (imply a b) is (or (not a) b)."""
    return formula.parts if isinstance(formula, Or) else (negate(formula.premise), formula.conclusion)


def children(formula: Formula) -> tuple[Formula, ...]:
    """The formulas that stand directly inside this one."""
    match formula:
        case Atom() | Comparison():
            return ()
        case Not(part) | Exists(_, part) | Forall(_, part):
            return (part,)
        case And(parts) | Or(parts):
            return parts
        case Imply(premise, conclusion):
            return premise, conclusion


def subformulas(formula: Formula) -> Iterator[Formula]:
    """The formula and all those in it, in source order."""
    yield formula
    for child in children(formula):
        yield from subformulas(child)


def comparisons(formula: Formula) -> Iterator[Comparison]:
    return (part for part in subformulas(formula) if isinstance(part, Comparison))


def function_terms(item: Amount | Formula) -> Iterator[FunctionTerm]:
    """Each function term that an expression or a condition reads."""
    if isinstance(item, Amount):
        return terms_of(item)
    return (term for each in comparisons(item) for side in (each.left, each.right) for term in terms_of(side))


def free_variables(formula: Formula) -> set[str]:
    if isinstance(formula, Atom):
        return set(filter(is_variable, formula.args))
    if isinstance(formula, Comparison):
        return {arg for term in function_terms(formula) for arg in term.args if is_variable(arg)}
    found = set[str]().union(*map(free_variables, children(formula)))
    return found - {each.name for each in formula.variables} if isinstance(formula, Exists | Forall) else found
