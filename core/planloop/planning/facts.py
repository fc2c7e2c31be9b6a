"""A changing set of facts and values, with the indexes that let a query find facts quickly."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from planloop.planning.expressions import FunctionTerm, NumericError, Row, items_at
from planloop.planning.formulas import EQUALS, Atom
from planloop.planning.state import Change
from planloop.planning.task import Task

MAX_COMBINATIONS = 2_000_000
"""The choices of objects that one step or one question may try. Nested quantifiers can ask for any number."""


class OpenPlace(NamedTuple):
    """An argument where a variable of these `types` stands. `first` is the first place that has the same variable."""

    place: int
    first: int
    types: tuple[str, ...]


class Pattern(NamedTuple):
    """A way to look up a predicate's facts: by the objects at the `known` places, to find those at the `open` ones."""

    predicate: str
    known: tuple[int, ...] = ()
    open: tuple[OpenPlace, ...] = ()

    @classmethod
    def of(cls, atom: Atom, unbound: Mapping[str, tuple[str, ...]]) -> "Pattern":
        """For an atom in which these variables, given with their types, have no object yet."""
        places = list(enumerate(atom.args))
        opened = (OpenPlace(place, atom.args.index(arg), unbound[arg]) for place, arg in places if arg in unbound)
        return cls(atom.predicate, tuple(place for place, arg in places if arg not in unbound), tuple(opened))


class Index:
    """The arguments of the facts that fit a pattern, as ordered sets under the objects at its known places."""

    def __init__(self, task: Task, pattern: Pattern, rows: Iterable[Row]) -> None:
        self.rows: defaultdict[Row, dict[Row, None]] = defaultdict(dict)
        self._key = items_at(pattern.known)
        self._open = [(place, first, task.objects_of(types)) for place, first, types in pattern.open]
        for args in rows:
            self.add(args)

    def add(self, args: Row) -> None:
        for place, first, objects in self._open:
            if args[place] not in objects or args[place] != args[first]:
                return
        self.rows[self._key(args)][args] = None

    def remove(self, args: Row) -> None:
        self.rows[self._key(args)].pop(args, None)


class FactBase:
    """The facts that are `true`, and the `values` of functions. An index is built when a query first needs it.

    Evaluating a condition leaves two marks: `undefined` is the last missing value that a comparison met, and
    `tries_left` counts down the choices of objects that may still be tried.
    """

    def __init__(self, task: Task, facts: Iterable[Atom], values: dict[FunctionTerm, float] | None = None) -> None:
        self.task = task
        self.true = set(facts)
        self.values = values or {}
        self.undefined: NumericError | None = None
        self.tries_left: float = MAX_COMBINATIONS
        self._indexes: dict[str, dict[Pattern, Index]] = {}

    def __contains__(self, fact: Atom) -> bool:
        return fact in self.true

    def renew_budget(self) -> None:
        self.tries_left = MAX_COMBINATIONS

    def update(self, adds: Collection[Atom], deletes: Iterable[Atom]) -> tuple[list[Atom], list[Atom]]:
        """Changes the facts, and returns those that really appeared and went. An add wins over a delete."""
        true, added, deleted = self.true, [], []
        for fact in deletes:
            if fact in true and fact not in adds:
                true.remove(fact)
                deleted.append(fact)
        for fact in adds:
            if fact not in true:
                true.add(fact)
                added.append(fact)
        if self._indexes:
            for facts, edit in ((deleted, Index.remove), (added, Index.add)):
                for predicate, args in facts:
                    for index in self._indexes.get(predicate, {}).values():
                        edit(index, args)
        return added, deleted

    def redo(self, change: Change) -> None:
        """Moves forward along a trace, by a change that was made from the present state."""
        self.renew_budget()
        self.update(dict.fromkeys(change.added), change.deleted)
        change.write(self.values)

    def undo(self, change: Change) -> None:
        """Moves back along a trace, by the change that led to the present state."""
        self.redo(change.inverse())

    def index(self, pattern: Pattern) -> Index:
        """Its facts come in a repeatable order."""
        indexes = self._indexes.setdefault(pattern.predicate, {})
        if pattern not in indexes:
            # Only the index of a whole predicate is made from all the facts. The others are made from that one.
            is_whole = pattern == Pattern(pattern.predicate)
            rows = self._scan(pattern.predicate) if is_whole else self.rows_of(pattern.predicate)
            indexes[pattern] = Index(self.task, pattern, rows)
        return indexes[pattern]

    def rows_of(self, predicate: str) -> Collection[Row]:
        """The arguments of the predicate's facts."""
        return self.index(Pattern(predicate)).rows[()]

    def facts_of(self, predicate: str) -> list[Atom]:
        return [Atom(predicate, args) for args in self.rows_of(predicate)]

    def _scan(self, predicate: str) -> list[Row]:
        """Equality has a fact (= a a) for each object."""
        if predicate == EQUALS:
            return [(name, name) for name in self.task.objects]
        return sorted([args for name, args in self.true if name == predicate])
