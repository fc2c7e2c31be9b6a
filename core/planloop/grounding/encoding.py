"""Facts, states and conditions as bit sets. A condition becomes alternatives, each a conjunction of literals."""

import threading
from collections.abc import Callable, Iterable, Sequence
from math import prod
from typing import TypeAlias

from planloop.budget import Budget, TooLargeError
from planloop.grounding.ground_task import Term, bits, union
from planloop.planning.expressions import Row, picker
from planloop.planning.facts import FactBase
from planloop.planning.formulas import (
    EQUALS,
    And,
    Atom,
    Exists,
    Forall,
    Formula,
    Imply,
    Not,
    Or,
    alternatives_of,
    conjuncts,
    negate,
)
from planloop.planning.queries import Query
from planloop.planning.state import State
from planloop.planning.task import Task

Alternatives: TypeAlias = list[Term]
Compiled: TypeAlias = Callable[[Row], Alternatives]

MAX_PRODUCT = 16
"""Disjunctions inside a conjunction are multiplied out only up to this many alternatives."""
MAX_ALTERNATIVES = 50_000
ALWAYS = Term()


class ConditionCompiler:
    """Writes conditions as alternatives: (and (p) (or (q) (r))) becomes the two terms p-and-q and p-and-r.

    Facts that always or never hold drop out, and quantifiers are expanded. Where multiplying out would give too many
    terms, `abbreviate` supplies one term that stands for a whole disjunction.
    """

    def __init__(
        self, vocabulary: "FactVocabulary", abbreviate: Callable[[Alternatives], Term], budget: Budget
    ) -> None:
        self._vocabulary, self._abbreviate, self._budget = vocabulary, abbreviate, budget

    def compile(self, formula: Formula, columns: Sequence[str] = ()) -> Compiled:
        """A function from the values of the columns to the alternatives. An empty list means false."""
        bit_of = self._vocabulary.bit_of
        positive, negative, compound = [], [], []
        for part in conjuncts(formula):
            if isinstance(part, Atom):
                positive.append((part.predicate, picker(part.args, columns)))
            elif isinstance(part, Not) and isinstance(atom := part.part, Atom):
                negative.append((atom.predicate, picker(atom.args, columns)))
            else:
                compound.append(self._compound(part, columns))

        def alternatives(row: Row) -> Alternatives:
            needs = forbids = 0
            for predicate, pick in positive:
                if (bit := bit_of.get((predicate, pick(row)))) is None:
                    return []
                needs |= bit
            for predicate, pick in negative:
                if (bit := bit_of.get((predicate, pick(row)))) == 0:
                    return []
                forbids |= bit or 0
            if compound:
                return self._all((part(row) for part in compound), needs, forbids)
            return [] if needs & forbids else [Term(needs, forbids)]

        return alternatives

    def _compound(self, formula: Formula, columns: Sequence[str]) -> Compiled:
        if isinstance(formula, Or | Imply):
            parts = [self.compile(part, columns) for part in alternatives_of(formula)]
            return lambda row: _any(part(row) for part in parts)
        assert isinstance(formula, Exists | Forall)
        body = self.compile(formula.body, [*columns, *(variable.name for variable in formula.variables)])
        # Only objects that might satisfy an existential, or break a universal, make a difference.
        deciding = formula.body if isinstance(formula, Exists) else negate(formula.body)
        facts = self._vocabulary.reachable
        query = Query(formula.variables, relaxed(facts.task, deciding), columns)
        combine = _any if isinstance(formula, Exists) else self._all
        return lambda row: combine(map(body, query.rows(facts, row, self._budget.check)))

    def _all(self, parts: Iterable[Alternatives], needs: int = 0, forbids: int = 0) -> Alternatives:
        """The conjunction of the parts with these literals."""
        choices: dict[tuple[Term, ...], None] = {}
        for part in parts:
            if not part:
                return []
            if len(part) == 1:
                needs, forbids = needs | part[0].needs, forbids | part[0].forbids
            else:
                choices[tuple(part)] = None
                if len(choices) > MAX_ALTERNATIVES:
                    raise TooLargeError
        if len(choices) > 1 and prod(map(len, choices)) > MAX_PRODUCT:
            return self._all(([self._abbreviate(list(choice))] for choice in choices), needs, forbids)
        terms = [Term(needs, forbids)]
        for choice in choices:
            terms = [Term(old.needs | new.needs, old.forbids | new.forbids) for old in terms for new in choice]
        return [term for term in dict.fromkeys(terms) if not term.needs & term.forbids]


def _any(parts: Iterable[Alternatives]) -> Alternatives:
    terms: dict[Term, None] = {}
    for part in parts:
        if ALWAYS in part:
            return [ALWAYS]
        terms.update(dict.fromkeys(part))
        if len(terms) > MAX_ALTERNATIVES:
            raise TooLargeError
    return list(terms)


def relaxed(task: Task, condition: Formula) -> Formula:
    """The condition with only its atoms and its negated static atoms, so that it holds at least as often."""

    def is_kept(part: Formula) -> bool:
        if isinstance(part, Not):
            return isinstance(part.part, Atom) and not task.can_change(part.part)
        return isinstance(part, Atom)

    return And(tuple(filter(is_kept, conjuncts(condition))))


class FactVocabulary:
    """Fact number n is `atoms[n]`. Higher numbers are nameless facts that abbreviate disjunctions.

    `bit_of` has each `reachable` fact's bit, which is 0 if the fact always holds.
    """

    def __init__(self, reachable: FactBase, atoms: Sequence[Atom]) -> None:
        self.reachable, self.atoms = reachable, atoms
        self._lock = threading.Lock()
        self.named = (1 << len(atoms)) - 1
        self._constant = frozenset(reachable.true).difference(atoms)
        self.bit_of: dict[tuple[str, Row], int] = dict.fromkeys([*self._constant, *reachable.facts_of(EQUALS)], 0)
        self.bit_of.update((atom, 1 << number) for number, atom in enumerate(atoms))

    def set_of(self, facts: Iterable[Atom]) -> int:
        return union(self.bit_of.get(fact, 0) for fact in facts)

    def decode(self, state: int) -> State:
        return State(self._constant.union(self.atoms[number] for number in bits(state & self.named)))

    def alternatives(self, formula: Formula, budget: Budget) -> Alternatives:
        """Conjunctions of literals, of which one holds wherever the formula does.

        Where there are too many disjunctions to multiply out, they are taken to be true.
        """
        # A quantifier adds indexes to the reachable facts, which threads share.
        with self._lock:
            return ConditionCompiler(self, lambda _: ALWAYS, budget).compile(formula)(())
