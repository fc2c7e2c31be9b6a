"""Finds the objects that fit a condition's atoms, by joining tables of facts a batch at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from planloop.grounding.budget import Budget
from planloop.planning import EQUALS, Atom, Formula, Not, Parameter, Task, conjuncts, is_variable
from planloop.planning.queries import items_at

Row: TypeAlias = tuple[str, ...]
Picker: TypeAlias = Callable[[Row], Row]
_Index: TypeAlias = dict[Row, list[Row]]


def picker(terms: Sequence[str], columns: Sequence[str]) -> Picker:
    """Reads the terms' values from a row. A later column hides an earlier one of the same name."""
    constants = tuple(term for term in terms if not is_variable(term))
    places = {name: place for place, name in enumerate((*columns, *constants))}
    pick = items_at([places[term] for term in terms])
    return (lambda row: pick(row + constants)) if constants else pick


class _Pattern(NamedTuple):
    """How to index a table: by its `known` places. Each `fresh` variable comes with its places and its types."""

    table: str
    known: tuple[int, ...]
    fresh: tuple[tuple[tuple[int, ...], tuple[str, ...]], ...]


class FactTables:
    """The facts found so far, by predicate, in the order of finding. Equality is a table too."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.rows: defaultdict[str, list[Row]] = defaultdict(list)
        self.members: defaultdict[str, set[Row]] = defaultdict(set)
        self._indexes: dict[_Pattern, tuple[_Index, int]] = {}
        self.add(EQUALS, ((name, name) for name in task.objects))
        for fact in task.problem.init:
            self.add(fact.predicate, [fact.args])

    def add(self, table: str, rows: Iterable[Row]) -> list[Row]:
        """Adds the rows, and returns those that are new."""
        members = self.members[table]
        fresh = [row for row in dict.fromkeys(rows) if row not in members]
        members.update(fresh)
        self.rows[table] += fresh
        return fresh

    def typed(self, variable: Parameter) -> Atom:
        """An atom that holds of exactly the objects that the variable ranges over."""
        table = f"type {variable.types}"
        if table not in self.rows:
            self.add(table, ((name,) for name in self.task.objects_of(variable.types)))
        return Atom(table, (variable.name,))

    def index(self, pattern: _Pattern, budget: Budget, since: int = 0) -> _Index:
        """Keys to the values of the fresh variables, for the table's rows from `since` on."""
        index, done = ({}, since) if since else self._indexes.get(pattern, ({}, 0))
        rows = self.rows[pattern.table][done:]
        if not rows:
            return index
        budget.check(len(rows) / 2)
        for (first, *repeats), types in pattern.fresh:
            fitting = self.task.objects_of(types)
            rows = [row for row in rows if row[first] in fitting]
            for place in repeats:
                rows = [row for row in rows if row[place] == row[first]]
        key, values = items_at(pattern.known), items_at([places[0] for places, _ in pattern.fresh])
        for row in rows:
            index.setdefault(key(row), []).append(values(row))
        if not since:
            self._indexes[pattern] = index, len(self.rows[pattern.table])
        return index


class _JoinStage(NamedTuple):
    pattern: _Pattern
    key: Picker
    absent: list[tuple[Picker, set[Row]]]


class Join:
    """Extends a row of `columns` by each choice for `variables` under which the condition might hold.

    It heeds the condition's plain atoms and negated unchanging ones, so it may find too many choices, never too few.
    """

    def __init__(
        self, tables: FactTables, variables: Sequence[Parameter], condition: Formula, columns: Sequence[str] = ()
    ) -> None:
        self._tables = tables
        self._types = {variable.name: variable.types for variable in variables}
        self._columns = ["?" if name in self._types else name for name in columns]
        self._order = [variable.name for variable in variables]
        parts = list(conjuncts(condition))
        atoms = [part for part in parts if isinstance(part, Atom)]
        self.atoms = [atom for atom in atoms if not self._types.keys().isdisjoint(atom.args)]
        covered = {term for atom in self.atoms for term in atom.args}
        self.atoms += [tables.typed(variable) for variable in variables if variable.name not in covered]
        negated = [part.part for part in parts if isinstance(part, Not) and isinstance(part.part, Atom)]
        self._absent = [a for a in negated if a.predicate == EQUALS or a.predicate in tables.task.static_predicates]
        self._plans: dict[tuple[int | None, int], tuple[list[_JoinStage], Picker]] = {}

    def rows(self, budget: Budget, outer: Row = (), lead: int | None = None, since: int = 0) -> Iterator[Row]:
        """With `lead`, only the choices that match that atom to a row of its table from `since` on."""
        scale = sum(len(self._tables.rows[atom.predicate]).bit_length() // 2 for atom in self.atoms)
        if (lead, scale) not in self._plans:
            budget.check(20 + len(self.atoms) * (10 + len(self.atoms) + len(self._absent)))
            self._plans[lead, scale] = self._plan(lead)
        stages, arrange = self._plans[lead, scale]
        rows: Iterable[Row] = [outer]
        for number, stage in enumerate(stages):
            rows = _extended(rows, stage, self._tables.index(stage.pattern, budget, 0 if number else since), budget)
        return (outer + arrange(row) for row in rows)

    def _plan(self, lead: int | None) -> tuple[list[_JoinStage], Picker]:
        """Takes next the atom that promises the fewest extensions of a row, and tests each negation early."""
        columns, waiting, absent = list(self._columns), list(self.atoms), list(self._absent)
        unbound = set(self._types)

        def fanout(atom: Atom) -> float:
            free = sum(term in unbound for term in atom.args)
            return float(len(self._tables.rows[atom.predicate]) ** (free / len(atom.args))) if free else 0

        stages: list[_JoinStage] = []
        while waiting:
            atom = waiting[lead] if lead is not None and not stages else min(waiting, key=fanout)
            waiting.remove(atom)
            known = tuple(place for place, term in enumerate(atom.args) if term not in unbound)
            names = [term for term in dict.fromkeys(atom.args) if term in unbound]
            places = [tuple(place for place, term in enumerate(atom.args) if term == name) for name in names]
            fresh = tuple(zip(places, [self._types[name] for name in names], strict=True))
            key = picker([atom.args[place] for place in known], columns)
            columns += names
            unbound.difference_update(names)
            ready = [negated for negated in absent if unbound.isdisjoint(negated.args)]
            absent = [negated for negated in absent if negated not in ready]
            tests = [(picker(negated.args, columns), self._tables.members[negated.predicate]) for negated in ready]
            stages.append(_JoinStage(_Pattern(atom.predicate, known, fresh), key, tests))
        return stages, picker(self._order, columns)


def _extended(rows: Iterable[Row], stage: _JoinStage, index: _Index, budget: Budget) -> Iterable[Row]:
    key = stage.key
    longer: Iterable[Row] = (row + values for row in rows for values in index.get(key(row), ()))
    if stage.pattern.fresh:
        longer = budget.paced(longer, each=1)
    for pick, members in stage.absent:
        longer = _without(longer, pick, members)
    return longer


def _without(rows: Iterable[Row], pick: Picker, members: set[Row]) -> Iterator[Row]:
    return (row for row in rows if pick(row) not in members)
