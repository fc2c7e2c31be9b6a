"""States, the changes between them, and traces that store only the changes."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, islice
from typing import Generic, NamedTuple, TypeAlias, TypeVar, overload

from planloop.planning.expressions import FunctionTerm
from planloop.planning.formulas import Atom, Formula, function_terms, is_variable, literals

Subject: TypeAlias = Atom | FunctionTerm
"""A fact or a fluent: something that a step can change."""

_Item = TypeVar("_Item", bound=Hashable)


def name_of(subject: Subject) -> str:
    """The fact's predicate, or the fluent's function."""
    return subject[0]


def subjects_of(condition: Formula) -> list[Subject]:
    """The atoms and the function terms that the condition reads."""
    return [*(atom for atom, _ in literals(condition)), *function_terms(condition)]


class ValueChange(NamedTuple):
    """A fluent's value before and after a step, where None is undefined. `assigned`: the step set it outright."""

    term: FunctionTerm
    before: float | None
    after: float | None
    assigned: bool = False


class Change(NamedTuple):
    """What one step really did, derived facts included: each added fact was false, and each deleted one true.

    `cost` is what it added to `total-cost` if that is the metric, and otherwise 1 for each step of the plan.
    """

    added: tuple[Atom, ...] = ()
    deleted: tuple[Atom, ...] = ()
    cost: float = 0
    updated: tuple[ValueChange, ...] = ()

    @property
    def subjects(self) -> list[Subject]:
        """The facts and fluents that it changes."""
        return [*self.added, *self.deleted, *(each.term for each in self.updated)]

    def inverse(self) -> "Change":
        restored = tuple([ValueChange(each.term, each.after, each.before) for each in self.updated])
        return Change(self.deleted, self.added, -self.cost, restored)

    def write(self, values: dict[FunctionTerm, float]) -> None:
        for term, _, after, _ in self.updated:
            if after is None:
                del values[term]
            else:
                values[term] = after


_Key: TypeAlias = Subject | tuple[str, int, str] | str
"""One fact or fluent; or all of one name that have this object at this place; or all of one name."""


class Watchers(Generic[_Item]):
    """Items that each depend on a condition. After a change, only those that it may affect need another look.

    An item is filed under each fact and fluent that its condition reads. A variable stands for any object:
    (forall (?x) (on ?x table)) watches every fact of `on` whose second argument is the table.
    """

    def __init__(self) -> None:
        self._items: dict[_Key, dict[_Item, None]] = {}
        self._keys: dict[_Item, set[_Key]] = {}

    def add(self, item: _Item, condition: Formula) -> None:
        keys = set(map(_key_of, subjects_of(condition)))
        self._keys.setdefault(item, set()).update(keys)
        for key in keys:
            self._items.setdefault(key, {})[item] = None

    def remove(self, item: _Item) -> None:
        for key in self._keys.pop(item):
            del self._items[key][item]

    def affected_by(self, change: Change) -> dict[_Item, None]:
        """The items as an ordered set."""
        if not self._items:
            return {}
        keys: dict[_Key, None] = {}
        for subject in change.subjects:
            name, args = subject
            keys[subject] = keys[name] = None
            for place, arg in enumerate(args):
                keys[name, place, arg] = None
        return {item: None for key in keys if key in self._items for item in self._items[key]}


def _key_of(subject: Subject) -> _Key:
    """The narrowest key that covers everything which the atom or function term may stand for."""
    known = [(name_of(subject), place, arg) for place, arg in enumerate(subject.args) if not is_variable(arg)]
    if len(known) == len(subject.args):
        return subject
    return known[0] if known else name_of(subject)


@dataclass(frozen=True)
class State:
    """Every fact that is true, static and derived ones included, and the value of each fluent that has one.

    Functions that no action changes keep their values in the problem.
    """

    facts: frozenset[Atom]
    values: Mapping[FunctionTerm, float] = field(default_factory=dict)

    def after(self, change: Change) -> "State":
        values = self.values
        if change.updated:
            values = dict(values)
            change.write(values)
        return State(self.facts.difference(change.deleted).union(change.added), values)

    def __hash__(self) -> int:
        return hash((self.facts, frozenset(self.values.items())) if self.values else self.facts)

    def __contains__(self, fact: object) -> bool:
        return fact in self.facts

    def __iter__(self) -> Iterator[Atom]:
        return iter(sorted(self.facts))

    def __len__(self) -> int:
        return len(self.facts)


@dataclass(frozen=True, repr=False)
class Trace(Sequence[State]):
    """The initial state and the state after each step.

    States are built on demand, so that memory grows with the plan plus the state, not with their product.
    Indexing replays the changes: iterate to visit every state.
    """

    initial: State
    changes: tuple[Change, ...] = ()

    def __len__(self) -> int:
        return len(self.changes) + 1

    def __iter__(self) -> Iterator[State]:
        return accumulate(self.changes, State.after, initial=self.initial)

    def __reversed__(self) -> Iterator[State]:
        undone = map(Change.inverse, reversed(self.changes))
        return accumulate(undone, State.after, initial=self[-1])

    @overload
    def __getitem__(self, index: int) -> State: ...
    @overload
    def __getitem__(self, index: slice) -> list[State]: ...
    def __getitem__(self, index: int | slice) -> State | list[State]:
        if isinstance(index, slice):
            wanted = range(len(self))[index]
            states = [
                state for number, state in enumerate(islice(self, max(wanted, default=0) + 1)) if number in wanted
            ]
            return states if wanted.step > 0 else states[::-1]
        facts, values = set(self.initial.facts), dict(self.initial.values)
        for change in self.changes[: range(len(self))[index]]:
            facts.difference_update(change.deleted)
            facts.update(change.added)
            change.write(values)
        return State(frozenset(facts), values)

    def __repr__(self) -> str:
        return f"<Trace of {len(self)} states>"
