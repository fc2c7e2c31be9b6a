"""Facts, states and conditions as bit sets. A condition becomes alternatives, each a conjunction of literals."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from math import prod
from typing import TypeAlias

from planloop.grounding.budget import Budget, TooLargeError
from planloop.grounding.ground_task import Term, bits, union
from planloop.grounding.joins import FactTables, Join, Row, picker
from planloop.planning import Atom, Exists, Forall, Formula, Imply, Not, Or, State, Trace, conjuncts, negate

FactBits: TypeAlias = Mapping[str, Mapping[Row, int]]
"""The bit of each fact, by predicate and arguments: 0 if it always holds, and missing if it never does."""

Alternatives: TypeAlias = list[Term]
Compiled: TypeAlias = Callable[[Row], Alternatives]

MAX_PRODUCT = 16
"""Disjunctions inside a conjunction are multiplied out only up to this many alternatives."""
MAX_ALTERNATIVES = 50_000
ALWAYS = Term()


class ConditionCompiler:
    """`abbreviate` gives one term to stand for alternatives that are too many to multiply out."""

    def __init__(
        self, tables: FactTables, bit_of: FactBits, abbreviate: Callable[[Alternatives], Term], budget: Budget
    ) -> None:
        self._tables, self._bit_of, self._abbreviate, self._budget = tables, bit_of, abbreviate, budget

    def compile(self, formula: Formula, columns: Sequence[str] = ()) -> Compiled:
        """A function from the values of the columns to the alternatives. An empty list means false."""
        positive, negative, compound = [], [], []
        for part in conjuncts(formula):
            if isinstance(part, Atom):
                positive.append((self._bit_of.get(part.predicate, {}).get, picker(part.args, columns)))
            elif isinstance(part, Not) and isinstance(atom := part.part, Atom):
                negative.append((self._bit_of.get(atom.predicate, {}).get, picker(atom.args, columns)))
            else:
                compound.append(self._compound(part, columns))

        def alternatives(row: Row) -> Alternatives:
            needs = forbids = 0
            for look_up, pick in positive:
                if (bit := look_up(pick(row))) is None:
                    return []
                needs |= bit
            for look_up, pick in negative:
                if (bit := look_up(pick(row))) == 0:
                    return []
                forbids |= bit or 0
            if compound:
                return self._all((part(row) for part in compound), needs, forbids)
            return [] if needs & forbids else [Term(needs, forbids)]

        return alternatives

    def _compound(self, formula: Formula, columns: Sequence[str]) -> Compiled:
        if isinstance(formula, Imply):
            formula = Or((negate(formula.premise), formula.conclusion))
        if isinstance(formula, Or):
            parts = [self.compile(part, columns) for part in formula.parts]
            return lambda row: _any(part(row) for part in parts)
        assert isinstance(formula, Exists | Forall)
        body = self.compile(formula.body, [*columns, *(variable.name for variable in formula.variables)])
        # Only objects that might satisfy an existential, or break a universal, make a difference.
        deciding = formula.body if isinstance(formula, Exists) else negate(formula.body)
        join = Join(self._tables, formula.variables, deciding, columns)
        combine = _any if isinstance(formula, Exists) else self._all
        return lambda row: combine(map(body, join.rows(self._budget, row)))

    def _all(self, parts: Iterable[Alternatives], needs: int = 0, forbids: int = 0) -> Alternatives:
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


class FactVocabulary:
    """Fact number n is `atoms[n]`. Higher numbers are nameless facts that abbreviate disjunctions."""

    def __init__(self, tables: FactTables, atoms: Sequence[Atom]) -> None:
        self.tables = tables
        self.atoms = atoms
        self._lock = threading.Lock()
        self.named = (1 << len(atoms)) - 1
        self._bits = {atom: 1 << number for number, atom in enumerate(atoms)}
        self._constant = frozenset(tables.task.problem.init).difference(atoms)
        self.bit_of: defaultdict[str, dict[Row, int]] = defaultdict(dict)
        for predicate in ("=", *tables.task.domain.predicates):
            self.bit_of[predicate] = dict.fromkeys(tables.rows[predicate], 0)
        for atom, bit in self._bits.items():
            self.bit_of[atom.predicate][atom.args] = bit

    def set_of(self, facts: Iterable[Atom]) -> int:
        return union(self._bits.get(fact, 0) for fact in facts)

    def decode(self, state: int) -> State:
        return State(self._constant.union(self.atoms[number] for number in bits(state & self.named)))

    def encode(self, states: Sequence[State]) -> Iterator[int | None]:
        """Each state's named facts; None where it departs from what grounding took for certain.

        That happens only after a step was made to take effect although it could not run.
        """
        if not isinstance(states, Trace):
            yield from (None if self._unexpected(state) else self.set_of(state.facts) for state in states)
            return
        state, unexpected = self.set_of(states.initial.facts), self._unexpected(states.initial)
        yield None if unexpected else state
        for change in states.changes:
            flipped = change.added + change.deleted
            state ^= self.set_of(flipped)
            unexpected ^= {fact for fact in flipped if fact not in self._bits}
            yield None if unexpected else state

    def alternatives(self, formula: Formula, budget: Budget) -> Alternatives:
        """Conjunctions of literals, of which one holds wherever the formula does.

        Where there are too many disjunctions to multiply out, they are taken to be true.
        """
        # A quantifier adds indexes to the tables, which threads share.
        with self._lock:
            return ConditionCompiler(self.tables, self.bit_of, lambda _: ALWAYS, budget).compile(formula)(())

    def _unexpected(self, state: State) -> set[Atom]:
        """The facts that grounding took to be always true, or always false, and that are otherwise here."""
        return {fact for fact in state.facts ^ self._constant if fact not in self._bits}
