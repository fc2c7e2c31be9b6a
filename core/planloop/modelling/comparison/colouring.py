"""Colour refinement, as in tests of graph isomorphism: it tells a task's symbols apart without using their names.

The task is a set of statements about its symbols. A colour is a hash. At first all predicates of one arity share one,
and so on for the other kinds. Then each symbol's colour is hashed together with those of the statements that it is in,
until no more symbols come apart. If two tasks differ only in names, partners end with the same colour.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple
from zlib import crc32

from planloop.budget import Budget
from planloop.modelling.comparison.parts import Part, mentions, parts_of
from planloop.modelling.comparison.renaming import Pairs, Symbol, signatures
from planloop.planning.expressions import FunctionTerm
from planloop.planning.formulas import EQUALS, Atom, is_variable
from planloop.planning.task import Task


class Statement(NamedTuple):
    """A `label` for what is said, and `links` between symbols, whose order does not matter.

    "stack adds (on ?x ?y)" links the action to `on`, and each argument of `on` to one of the action's.
    """

    label: int
    links: tuple[tuple[Symbol, ...], ...]

    @property
    def symbols(self) -> Iterator[Symbol]:
        return (symbol for link in self.links for symbol in link)


@dataclass(frozen=True)
class Colouring:
    """One task's statements, and a colour for each of its symbols. Those that have a partner have a negative one."""

    statements: list[Statement]
    colours: dict[Symbol, int]
    budget: Budget

    @classmethod
    def of(cls, task: Task, budget: Budget) -> "Colouring":
        colours: dict[Symbol, int] = {}
        for symbol, parameters in signatures(task).items():
            colours[symbol] = crc32(f"{symbol.kind} {len(parameters)}".encode())
            colours |= dict.fromkeys(symbol.arguments(len(parameters)), colours[symbol] + 1)
        return cls(list(dict.fromkeys(_statements(task))), colours, budget)

    def with_partners(self, symbols: Iterable[Symbol]) -> "Colouring":
        """Gives each of these symbols a colour of its own, which depends only on its place among them."""
        return replace(self, colours=self.colours | {symbol: -2 - place for place, symbol in enumerate(symbols)})

    def refined(self, only: Container[Symbol]) -> "Colouring":
        """One round of refinement: each of these symbols has its colour hashed with its traits."""
        finer = {s: hash((old, *sorted(self.traits[s]))) if s in only else old for s, old in self.colours.items()}
        return replace(self, colours=finer)

    @cached_property
    def classes(self) -> dict[int, list[Symbol]]:
        """The symbols of each colour."""
        classes: dict[int, list[Symbol]] = {}
        for symbol, colour in self.colours.items():
            classes.setdefault(colour, []).append(symbol)
        return classes

    @cached_property
    def statement_colours(self) -> dict[Statement, int]:
        statements = self.budget.paced(self.statements, each=4)
        return {each: hash((each.label, *sorted(map(self._link_colour, each.links)))) for each in statements}

    @cached_property
    def traits(self) -> dict[Symbol, list[int]]:
        """For each symbol, a hash for each of its occurrences: of the statement, and of its place there."""
        traits = defaultdict(list)
        for statement, colour in self.budget.paced(self.statement_colours.items(), each=4):
            for link in statement.links:
                link_colour = self._link_colour(link)
                for place, symbol in enumerate(link):
                    traits[symbol].append(hash((colour, link_colour, place)))
        return traits

    def _link_colour(self, link: tuple[Symbol, ...]) -> int:
        return hash(tuple([self.colours.get(symbol, 0) for symbol in link]))


def paired(theirs: Colouring, ours: Colouring, pairs: Pairs) -> tuple[Colouring, Colouring]:
    """The colourings of the reference and the task, in which each pair shares a colour of its own."""
    return theirs.with_partners(pairs), ours.with_partners(pairs.values())


def unmatched(theirs: Colouring, ours: Colouring) -> list[Statement]:
    """The statements that only one of the two tasks makes."""
    both = set(theirs.statement_colours.values()) & set(ours.statement_colours.values())
    return [each for side in (theirs, ours) for each, colour in side.statement_colours.items() if colour not in both]


def isomorphism(theirs: Colouring, ours: Colouring) -> Pairs | None:
    """Pairs under which both tasks make the same statements, if there are any."""
    count = -1
    while count < len(theirs.classes):
        count = len(theirs.classes)
        theirs, ours = theirs.refined(theirs.colours), ours.refined(ours.colours)
        if Counter(theirs.colours.values()) != Counter(ours.colours.values()):
            return None
    # Some symbols still share a colour, such as two balls in one room. Pairing them in any order usually does.
    pairs: Pairs = {}
    for colour, symbols in theirs.classes.items():
        pairs.update(zip(symbols, ours.classes[colour], strict=True))
    if not (left_over := unmatched(*paired(theirs, ours, pairs))):
        return pairs
    # If it does not, one of them tries each partner in turn, and the rest are refined again.
    for symbol in left_over[0].symbols:
        if symbol in theirs.colours and len(partners := ours.classes[theirs.colours[symbol]]) > 1:
            return next(filter(None, (isomorphism(*paired(theirs, ours, {symbol: each})) for each in partners)), None)
    return None


def _statements(task: Task) -> Iterator[Statement]:
    """They leave out much of how conditions nest, so they can suggest a matching, but prove nothing."""
    for symbol, parameters in signatures(task).items():
        for argument, parameter in zip(symbol.arguments(len(parameters)), parameters, strict=True):
            yield _statement("argument", (symbol, argument))
            if symbol.kind == "action":
                yield from (_statement("takes", (argument, Symbol("type", name))) for name in parameter.types)
    for name, parents in task.domain.types.items():
        yield from (_statement("subtype", (Symbol("type", name), Symbol("type", each))) for each in parents)
    for name, types in task.objects.items():
        yield from (_statement("is a", (Symbol("object", name), Symbol("type", each))) for each in types)
    for part in parts_of(task, {}):
        if part.role not in ("action", "parameter"):
            yield from _statements_in(task, part)


def _statements_in(task: Task, part: Part) -> Iterator[Statement]:
    """One for each atom and function term in the part. Its numbers go into the label."""
    owner: tuple[Symbol, ...] = ()
    variables: list[str] = []
    if part.role == "rule":
        owner, variables = (Symbol.of(part.subject),), list(part.subject.args)
    elif action := task.domain.actions.get(part.owner):
        owner, variables = (Symbol("action", action.name),), [each.name for each in action.parameters]

    def symbols_for(term: str) -> list[Symbol]:
        if term in variables:
            return [owner[0]._replace(place=variables.index(term))]
        return [] if is_variable(term) else [Symbol("object", term)]

    mentioned = list(mentions(part.form, f"{part.role} {part.time}"))
    numbers = sorted(float(each) for _, each in mentioned if isinstance(each, int | float))
    if len(numbers) == len(mentioned):
        yield _statement(f"{part.role} {numbers}", owner)
    for path, call in mentioned:
        if isinstance(call, Atom | FunctionTerm):
            head = Symbol.of(call)
            # The two sides of an equality have no order.
            places = [head, head] if head.name == EQUALS else head.arguments(len(call.args))
            arguments = ((place, *symbols_for(term)) for place, term in zip(places, call.args, strict=True))
            yield _statement(f"{path} {numbers}", (*owner, head), *arguments)


def _statement(label: str, *links: tuple[Symbol, ...]) -> Statement:
    return Statement(crc32(label.encode()), links)
