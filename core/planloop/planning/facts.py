"""A changing set of facts and values, and the truth of conditions in it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import TypeAlias

from planloop.errors import InputError
from planloop.planning.expressions import (
    TOTAL_COST,
    Amount,
    Binding,
    FunctionTerm,
    NumericError,
    calculate,
    compare,
)
from planloop.planning.formulas import (
    EQUALS,
    And,
    Atom,
    Comparison,
    Exists,
    Forall,
    Formula,
    Imply,
    Not,
    Or,
    Parameter,
    without,
)
from planloop.planning.queries import Query, Stage, plan_query, witness_queries
from planloop.planning.state import State
from planloop.planning.task import Task

MAX_COMBINATIONS = 2_000_000
"""The choices of objects that one step or one question may try. Nested quantifiers can ask for any number."""

Spend: TypeAlias = Callable[[float], None]
"""Is told of each piece of work, in about microseconds, before it is done. It ends a search by raising an exception."""

_Args: TypeAlias = tuple[str, ...]
_Index: TypeAlias = defaultdict[_Args, dict[_Args, None]]
_NO_BINDING: Binding = {}
_MAX_SEARCHES = 4096


class FactBase:
    """Facts with indexes that are built when a query first needs them. Matches come in a repeatable order.

    `values` has every function's value, static or not. `undefined` is the last missing one that a comparison met.
    """

    def __init__(self, task: Task, facts: Iterable[Atom], values: Mapping[FunctionTerm, float] | None = None) -> None:
        self.task = task
        self.values = {FunctionTerm(TOTAL_COST): 0, **task.problem.values, **(values or {})}
        self.undefined: NumericError | None = None
        self._facts = set(facts)
        self._indexes: dict[str, dict[tuple[int, ...], _Index]] = {}
        self._searches: dict[int, tuple[Formula, tuple[Query, ...]]] = {}
        self._tried = 0

    def state(self) -> State:
        fluents = self.task.fluents
        values = {term: value for term, value in self.values.items() if term.function in fluents} if fluents else {}
        return State(frozenset(self._facts), values)

    def value(self, amount: Amount, binding: Binding = _NO_BINDING) -> float:
        """The expression's value. Raises `NumericError` where it has none."""
        return calculate(amount, binding, self.values)

    def __contains__(self, fact: Atom) -> bool:
        return fact in self._facts

    def add(self, fact: Atom) -> None:
        self._facts.add(fact)
        if fact.predicate in self._indexes:
            for known, index in self._indexes[fact.predicate].items():
                index[tuple([fact.args[place] for place in known])][fact.args] = None

    def remove(self, fact: Atom) -> None:
        self._facts.remove(fact)
        if fact.predicate in self._indexes:
            for known, index in self._indexes[fact.predicate].items():
                del index[tuple([fact.args[place] for place in known])][fact.args]

    def update(self, adds: Collection[Atom], deletes: Iterable[Atom]) -> tuple[list[Atom], list[Atom]]:
        """Changes the facts, and returns those that really appeared and went. An add wins over a delete."""
        facts, added, deleted = self._facts, [], []
        add, remove = (self.add, self.remove) if self._indexes else (facts.add, facts.remove)
        for fact in deletes:
            if fact in facts and fact not in adds:
                remove(fact)
                deleted.append(fact)
        for fact in adds:
            if fact not in facts:
                add(fact)
                added.append(fact)
        return added, deleted

    def facts_of(self, predicate: str) -> list[Atom]:
        return [Atom(predicate, args) for args in self._index(predicate, ())[()]]

    def renew_budget(self) -> None:
        self._tried = 0

    def holds(self, formula: Formula, binding: Binding = _NO_BINDING) -> bool:
        """Whether the formula is true. The binding must cover its free variables."""
        if isinstance(formula, Atom):
            args = tuple([binding.get(term, term) for term in formula.args])
            return args[0] == args[1] if formula.predicate == EQUALS else (formula.predicate, args) in self._facts
        match formula:
            case Not():
                return not self.holds(formula.part, binding)
            case And():
                return self._all_hold(formula.parts, binding)
            case Or():
                return any(self.holds(part, binding) for part in formula.parts)
            case Imply():
                return not self.holds(formula.premise, binding) or self.holds(formula.conclusion, binding)
            case Exists() | Forall():
                return self._has_witness(formula, binding) == isinstance(formula, Exists)
            case Comparison():
                return self._compares(formula, binding)

    def satisfies(self, formula: Formula, binding: Binding = _NO_BINDING) -> bool:
        """Whether the formula is true, and was found so without meeting an undefined value."""
        self.undefined = None
        return self.holds(formula, binding) and self.undefined is None

    def matches(
        self,
        variables: tuple[Parameter, ...],
        condition: Formula,
        binding: Binding = _NO_BINDING,
        spend: Spend | None = None,
    ) -> Iterator[Binding]:
        """Each extension of the binding to the variables that makes the condition true.

        The facts must not change until the iterator is done with.
        """
        return self.search(plan_query(variables, condition), without(binding, variables), spend=spend)

    def search(
        self, query: Query, binding: Binding, seeds: Iterable[_Args] | None = None, spend: Spend | None = None
    ) -> Iterator[Binding]:
        """The query's matches. With `seeds`, its first stage draws on facts with these arguments alone."""
        if not self._all_hold(query.checks, binding):
            return
        choices: list[Iterator[Binding]] = [iter([binding])]
        while choices:
            chosen = next(choices[-1], None)
            if chosen is None:
                choices.pop()
            elif len(choices) > len(query.stages):
                yield chosen
            else:
                stage = query.stages[len(choices) - 1]
                rows = seeds if seeds is not None and len(choices) == 1 else self._rows(stage, chosen)
                choices.append(self._extend(stage, chosen, rows, spend))

    def _compares(self, comparison: Comparison, binding: Binding) -> bool:
        try:
            left, right = self.value(comparison.left, binding), self.value(comparison.right, binding)
        except NumericError as error:
            self.undefined = error
            return False
        return compare(comparison.operator, left, right)

    def _all_hold(self, parts: Iterable[Formula], binding: Binding) -> bool:
        for part in parts:  # noqa: SIM110 (a generator would slow the innermost loop, and deepen the stack)
            if not self.holds(part, binding):
                return False
        return True

    def _has_witness(self, quantified: Exists | Forall, binding: Binding) -> bool:
        # Hashing a formula walks all of it, so its queries are looked up by identity first.
        if id(quantified) not in self._searches:
            if len(self._searches) > _MAX_SEARCHES:
                self._searches.clear()
            self._searches[id(quantified)] = quantified, witness_queries(quantified)
        for query in self._searches[id(quantified)][1]:
            for _ in self.search(query, binding):
                return True
        return False

    def _extend(self, stage: Stage, binding: Binding, rows: Iterable[_Args], spend: Spend | None) -> Iterator[Binding]:
        slots = [
            (variable.name, place, self.task.objects_of(variable.types))
            for variable, place in zip(stage.variables, stage.places, strict=True)
        ]
        for row in rows:
            if spend:
                spend(4 + 1.5 * len(stage.checks))
            self._tried += 1
            if self._tried > MAX_COMBINATIONS:
                raise InputError(
                    f"A condition needs more than {MAX_COMBINATIONS:,} combinations of objects to be checked, which is "
                    "past the limit. Use fewer quantified variables, or give them narrower types."
                )
            extended = dict(binding)
            for name, place, objects in slots:
                if row[place] not in objects:
                    break
                extended[name] = row[place]
            else:
                fits = stage.exact or (stage.atom is not None and stage.atom.bound(extended).args == row)
                if fits and self._all_hold(stage.checks, extended):
                    yield extended

    def _rows(self, stage: Stage, binding: Binding) -> Iterable[_Args]:
        if stage.atom is None:
            return zip(self.task.objects_of(stage.variables[0].types))
        terms = stage.atom.args
        key = tuple([binding.get(terms[place], terms[place]) for place in stage.known])
        if stage.atom.predicate == EQUALS:
            return [key * 2]
        return self._index(stage.atom.predicate, stage.known).get(key, ())

    def _index(self, predicate: str, known: tuple[int, ...]) -> _Index:
        indexes = self._indexes.setdefault(predicate, {})
        if known not in indexes:
            index: _Index = defaultdict(dict)
            for args in sorted(fact.args for fact in self._facts if fact.predicate == predicate):
                index[tuple(args[place] for place in known)][args] = None
            indexes[known] = index
        return indexes[known]
