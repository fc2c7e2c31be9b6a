"""A task as a set of statements about its symbols, which reads the same whatever they are called."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple
from zlib import crc32

from planloop.planning import (
    EQUALS,
    ROOT_TYPE,
    Add,
    Amount,
    Atom,
    Comparison,
    Delete,
    Formula,
    FunctionTerm,
    Parameter,
    SimpleEffect,
    Task,
    When,
    comparisons,
    function_terms,
    is_variable,
    literals,
    simple_effects,
)


class Symbol(NamedTuple):
    """Something that has a name; or, with a `place`, one argument of a predicate, function or action."""

    kind: Literal["object", "type", "predicate", "function", "action"]
    name: str
    place: int | None = None

    @property
    def owner(self) -> "Symbol":
        return Symbol(self.kind, self.name)


class Statement(NamedTuple):
    """A `label` for what is said, and `links` between symbols, whose order does not matter.

    "stack adds (on ?x ?y)" links the action to `on`, and each argument of `on` to one of the action's.
    """

    label: int
    links: tuple[tuple[Symbol, ...], ...]

    @property
    def symbols(self) -> Iterator[Symbol]:
        return (symbol for link in self.links for symbol in link)


def signatures(task: Task) -> dict[Symbol, tuple[Parameter, ...]]:
    """Everything that has a name, with its parameters if it has any."""
    domain = task.domain
    return {
        **{Symbol("action", name): action.parameters for name, action in domain.actions.items()},
        **{Symbol("predicate", name): parameters for name, parameters in domain.predicates.items()},
        **{Symbol("function", name): parameters for name, parameters in domain.functions.items()},
        **{Symbol("type", name): () for name in (ROOT_TYPE, *domain.types)},
        **{Symbol("object", name): () for name in task.objects},
    }


def statements_of(task: Task) -> list[Statement]:
    """The task's statements. They ignore how conditions nest, so they can suggest a matching, but prove nothing."""
    return list(dict.fromkeys([*_declarations(task), *_about_actions(task), *_about_problem(task)]))


def _declarations(task: Task) -> Iterator[Statement]:
    for symbol, parameters in signatures(task).items():
        for place, parameter in enumerate(parameters):
            argument = symbol._replace(place=place)
            yield _statement("argument", (symbol, argument))
            if symbol.kind == "action":
                yield from (_statement("takes", (argument, Symbol("type", name))) for name in parameter.types)
    for name, parents in task.domain.types.items():
        yield from (_statement("subtype", (Symbol("type", name), Symbol("type", each))) for each in parents)
    for name, types in task.objects.items():
        yield from (_statement("is a", (Symbol("object", name), Symbol("type", each))) for each in types)


def _about_actions(task: Task) -> Iterator[Statement]:
    for name, action in task.domain.actions.items():
        scope = _Scope(Symbol("action", name), action.parameters)
        conditions = {"start": action.precondition, "over all": action.invariant, "end": action.end_condition}
        for time, condition in conditions.items():
            yield from scope.condition(time, condition)
        for constraint in action.duration or ():
            yield from scope.amount(f"duration {constraint.operator}", constraint.right)
        for time, effects in (("start", action.effects), ("end", action.end_effects)):
            for effect, context in simple_effects(effects):
                yield from scope.effect(f"{time} {len(context)}", effect)
                for outer in context:
                    if isinstance(outer, When):
                        yield from scope.condition("when", outer.condition)
    for axiom in task.domain.axioms:
        yield from _Scope(Symbol("predicate", axiom.predicate), axiom.parameters).condition("rule", axiom.body)


def _about_problem(task: Task) -> Iterator[Statement]:
    problem, scope = task.problem, _Scope(None, ())
    yield from (scope.call("init", fact) for fact in problem.init)
    yield from (scope.call(f"value {float(value)}", term) for term, value in problem.values.items())
    for literal in problem.timed:
        yield from scope.effect(f"at {float(literal.time)}", literal.effect)
    yield from scope.condition("goal", problem.goal)
    if problem.metric:
        yield from scope.amount(problem.metric.direction, problem.metric.amount)


class _Scope:
    """Makes the statements of one action or rule, or of the problem."""

    def __init__(self, owner: Symbol | None, parameters: tuple[Parameter, ...]) -> None:
        self._owner = (owner,) if owner else ()
        self._arguments: Mapping[str, Symbol] = {
            parameter.name: owner._replace(place=place) for place, parameter in enumerate(parameters) if owner
        }

    def condition(self, label: str, condition: Formula) -> Iterator[Statement]:
        yield from (self.call(f"{label} {positive}", atom) for atom, positive in literals(condition))
        for comparison in comparisons(condition):
            yield from self.amount(f"{label} {comparison.operator}", comparison)

    def effect(self, label: str, effect: SimpleEffect) -> Iterator[Statement]:
        if isinstance(effect, Add | Delete):
            yield self.call(f"{label} {type(effect).__name__}", effect.atom)
        else:
            yield self.call(f"{label} {effect.operator}", effect.target)
            yield from self.amount(f"{label} {effect.operator} by", effect.amount)

    def amount(self, label: str, amount: Amount | Comparison) -> Iterator[Statement]:
        if isinstance(amount, int | float):
            yield _statement(f"{label} {float(amount)}", self._owner)
        yield from (self.call(f"{label} {place}", term) for place, term in enumerate(function_terms(amount)))

    def call(self, label: str, call: Atom | FunctionTerm) -> Statement:
        name, args = call
        if name == EQUALS:
            return _statement(f"{label} =", self._owner, *map(self._term, args))
        head = Symbol("predicate" if isinstance(call, Atom) else "function", name)
        arguments = ((head._replace(place=place), *self._term(arg)) for place, arg in enumerate(args))
        return _statement(label, (*self._owner, head), *arguments)

    def _term(self, term: str) -> tuple[Symbol, ...]:
        """A quantified variable is no symbol."""
        if term in self._arguments:
            return (self._arguments[term],)
        return () if is_variable(term) else (Symbol("object", term),)


def _statement(label: str, *links: tuple[Symbol, ...]) -> Statement:
    return Statement(crc32(label.encode()), links)
