"""Invariant synthesis after Helmert: groups of facts of which at most one holds, proved on the action schemas.

A candidate holds by induction if every effect that adds one of its facts is balanced by one that deletes another, and
no step adds two. An unbalanced effect suggests how to extend the candidate. Nothing is grounded, so size is no matter.
"""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, combinations_with_replacement, count, islice, permutations
from typing import NamedTuple, TypeAlias

from planloop.grounding.budget import Budget, OutOfTimeError
from planloop.planning import (
    EQUALS,
    Action,
    Add,
    Atom,
    Delete,
    Effect,
    ForEach,
    Formula,
    Not,
    Task,
    When,
    conjuncts,
    is_variable,
    substitute,
)

MAX_CANDIDATES = 1000
SECONDS = 1.5
"""The work that synthesis may take. Each invariant is proved on its own, so those found by then hold."""

Key: TypeAlias = tuple[str, ...]
"""The objects, or the variables, that pick out one group of an invariant."""


class FactPattern(NamedTuple):
    """The facts of a predicate whose arguments at `places` name the group. At most one other argument varies."""

    predicate: str
    places: tuple[int, ...]
    arity: int

    def __str__(self) -> str:
        terms = (f"?{self.places.index(place)}" if place in self.places else "*" for place in range(self.arity))
        return str(Atom(self.predicate, tuple(terms)))


@dataclass(frozen=True)
class Invariant:
    """Facts whose number no step increases, for each choice of the objects that name a group."""

    parts: tuple[FactPattern, ...]

    def key(self, fact: Atom) -> Key | None:
        """The group that the fact falls in, if any."""
        for part in self.parts:
            if part.predicate == fact.predicate and part.arity == len(fact.args):
                return tuple(fact.args[place] for place in part.places)
        return None

    def __str__(self) -> str:
        return f"{{{' '.join(map(str, self.parts))}}}"


@dataclass(frozen=True)
class MutexGroup:
    """At most one of these facts holds in any reachable state. In a timed task, `exactly_one` is between steps."""

    invariant: Invariant
    objects: Key
    exactly_one: bool

    def __contains__(self, fact: Atom) -> bool:
        return self.invariant.key(fact) == self.objects

    def holding(self, state: Iterable[Atom]) -> Atom | None:
        return next((fact for fact in state if fact in self), None)


class Invariants:
    """A task's proved mutex groups. `schemas` are the invariants that every action keeps for all objects."""

    def __init__(self, schemas: Iterable[Invariant], groups: Iterable[MutexGroup]) -> None:
        self.schemas, self.groups = tuple(schemas), tuple(groups)
        self._by_key: dict[Invariant, dict[Key | None, MutexGroup]] = {}
        for group in self.groups:
            self._by_key.setdefault(group.invariant, {})[group.objects] = group

    def groups_of(self, fact: Atom) -> tuple[MutexGroup, ...]:
        found = (groups.get(invariant.key(fact)) for invariant, groups in self._by_key.items())
        return tuple(group for group in found if group is not None)

    def exclusive(self, one: Atom, other: Atom) -> bool:
        """True proves that the two never hold together."""
        return one != other and any(other in group for group in self.groups_of(one))

    def excluding(self, fact: Atom, state: Iterable[Atom]) -> tuple[Atom, ...]:
        """The state's facts that rule this one out. Those about its first object, and those that say more, lead."""
        groups = self.groups_of(fact)
        found = [
            (group.objects[:1] != fact.args[:1], other.predicate != fact.predicate, -len(other.args), other)
            for other in (state if groups else ())
            for group in groups
            if other in group and other != fact
        ]
        return tuple(dict.fromkeys(other for *_, other in sorted(found)))


@lru_cache(maxsize=32)
def invariants_of(task: Task) -> Invariants:
    schemas: list[Invariant] = []
    groups: dict[Key, list[MutexGroup]] = {}
    candidates: list[tuple[Invariant, _Ranges, _Ranges]] = []
    with suppress(OutOfTimeError):
        candidates += islice(_candidates(task, Budget.of_work(SECONDS)), MAX_CANDIDATES)
    for invariant, broken, leaking in candidates:
        (first, *others) = invariant.parts
        if not others and len(first.places) == first.arity:
            continue
        if not broken:
            schemas.append(invariant)
        for key, holding in Counter(map(invariant.key, dict.fromkeys(task.problem.init))).items():
            if key is not None and holding == 1 and not _among(key, broken):
                groups.setdefault(key, []).append(MutexGroup(invariant, key, not _among(key, leaking)))
    widest = (
        group
        for rivals in groups.values()
        for group in rivals
        if not any(set(group.invariant.parts) < set(rival.invariant.parts) for rival in rivals)
    )
    return Invariants(schemas, widest)


_Ranges: TypeAlias = list[list[frozenset[str]]]
"""Some groups of an invariant. Each entry has, for each place of the key, the objects that may stand there."""


def _among(key: Key, ranges: _Ranges) -> bool:
    return any(all(name in objects for name, objects in zip(key, entry, strict=True)) for entry in ranges)


def _candidates(task: Task, budget: Budget) -> Iterator[tuple[Invariant, _Ranges, _Ranges]]:
    """Each candidate, with the groups whose count a step may raise, and those whose count it may lower."""
    initial: dict[str, set[Key]] = {}
    for fact in task.problem.init:
        initial.setdefault(fact.predicate, set()).add(fact.args)
    schemas = [_Effects(task, action, initial, budget) for action in task.domain.actions.values()]
    changing = {effect.atom.predicate: len(effect.atom.args) for each in schemas for effect in each.adds + each.deletes}
    for literal in task.problem.timed:
        if isinstance(literal.effect, Add | Delete):
            changing.pop(literal.effect.atom.predicate, None)
    waiting = deque(
        Invariant((FactPattern(predicate, tuple(place for place in range(arity) if place != varying), arity),))
        for predicate, arity in changing.items()
        for varying in range(-1, arity)
    )
    seen = set(waiting)
    while waiting:
        invariant = waiting.popleft()
        predicates = [part.predicate for part in invariant.parts]
        actions = [action for action in schemas if not action.changed.isdisjoint(predicates)]
        budget.check(len(task.problem.init) + sum(10 + 3 * len(each.adds + each.deletes) for each in actions))
        unbalanced = [(action, add) for action in actions for add in action.unbalanced(invariant)]
        extensions = (list(action.extensions(invariant, add)) for action, add in unbalanced)
        for extended in next(filter(None, extensions), []):
            if extended not in seen and all(part.predicate in changing for part in extended.parts):
                seen.add(extended)
                waiting.append(extended)
        broken = [*unbalanced, *((action, add) for action in actions for add in action.too_heavy(invariant))]
        leaking = [(action, delete) for action in actions for delete in action.uncompensated(invariant)]
        yield invariant, _ranges(invariant, broken), _ranges(invariant, leaking)


class _Literal(NamedTuple):
    """An add or delete effect. `given` holds when it happens; `scope` numbers the `when`s and `forall`s around it."""

    atom: Atom
    given: tuple[Formula, ...]
    scope: tuple[int, ...]
    at_end: bool

    def accompanies(self, other: "_Literal") -> bool:
        """Whenever a step has the other effect, it has this one."""
        return self.scope == other.scope[: len(self.scope)]


def _ranges(invariant: Invariant, effects: Iterable[tuple["_Effects", _Literal]]) -> _Ranges:
    return [[action.objects(term) for term in invariant.key(effect.atom) or ()] for action, effect in effects]


class _Effects:
    """One action's effects on facts, flattened, with the objects that each variable may stand for."""

    def __init__(self, task: Task, action: Action, initial: Mapping[str, set[Key]], budget: Budget) -> None:
        self._task, self._initial, self._budget = task, initial, budget
        self._objects = {each.name: frozenset(task.objects_of(each.types)) for each in action.parameters}
        self._precondition = tuple(conjuncts(action.precondition))
        self._quantified: dict[str, int] = {}
        self._scopes = count()
        self.adds: list[_Literal] = []
        self.deletes: list[_Literal] = []
        for part in conjuncts(action.all_conditions):
            if isinstance(part, Atom) and part.predicate in task.static_predicates:
                for place, term in enumerate(part.args):
                    if is_variable(term):
                        budget.check(len(initial.get(part.predicate, ())) / 20)
                        self._objects[term] &= {row[place] for row in initial.get(part.predicate, ())}
        if all(self._objects.values()):
            self._flatten(action.effects, _Literal(Atom(""), self._precondition, (), at_end=False), {})
            at_end = _Literal(Atom(""), tuple(conjuncts(action.end_condition)), (), at_end=True)
            self._flatten(action.end_effects, at_end, {})
        self.changed = {effect.atom.predicate for effect in self.adds + self.deletes}

    def objects(self, term: str) -> frozenset[str]:
        return self._objects[term.rstrip("'")] if is_variable(term) else frozenset([term])

    def unbalanced(self, invariant: Invariant) -> Iterator[_Literal]:
        """The adds that may come on top of another fact of their group."""
        for add in self.adds:
            key = invariant.key(add.atom)
            if key is None or add.atom in add.given:
                continue
            removed = [*self._consumed(add), *self._cleared(invariant)]
            if all(invariant.key(atom) != key for atom in removed):
                yield add

    def extensions(self, invariant: Invariant, add: _Literal) -> Iterator[Invariant]:
        """The candidate with one more predicate, whose delete effect would balance the add."""
        key = invariant.key(add.atom) or ()
        for atom in self._consumed(add):
            if invariant.key(atom) is None and len(atom.args) <= len(key) + 1:
                for places in permutations(range(len(atom.args)), len(key)) if len(key) < 5 else ():
                    if tuple(atom.args[place] for place in places) == key:
                        yield _normalized([*invariant.parts, FactPattern(atom.predicate, places, len(atom.args))])

    def too_heavy(self, invariant: Invariant) -> Iterator[_Literal]:
        """The adds that one step may make together with another of their group."""
        adds = [add for add in self.adds if invariant.key(add.atom) is not None]
        # The second add may be the same effect for other objects of a `forall`.
        primed = {name: f"{name}'" for name in self._quantified}
        for one, other in combinations_with_replacement(adds, 2):
            self._budget.check(8)
            twin = other.atom.bound(primed)
            same = self._unified(invariant.key(one.atom) or (), invariant.key(twin) or (), {})
            if same is not None and self._may_differ(invariant, one, other._replace(atom=twin), same):
                yield one

    def uncompensated(self, invariant: Invariant) -> Iterator[_Literal]:
        """The deletes that may leave their group with no fact."""
        for delete in self.deletes:
            if (key := invariant.key(delete.atom)) is not None:
                later = (add for add in self.adds if add.accompanies(delete) and add.at_end >= delete.at_end)
                if all(invariant.key(add.atom) != key for add in later):
                    yield delete

    def _flatten(self, effects: Sequence[Effect], context: _Literal, names: Mapping[str, str]) -> None:
        for effect in effects:
            if isinstance(effect, Add | Delete):
                found = self.adds if isinstance(effect, Add) else self.deletes
                found.append(context._replace(atom=effect.atom.bound(names)))
            elif isinstance(effect, When | ForEach):
                number, given, inner = next(self._scopes), context.given, dict(names)
                if isinstance(effect, When):
                    given += tuple(conjuncts(substitute(effect.condition, names)))
                for variable in effect.variables if isinstance(effect, ForEach) else ():
                    name = inner[variable.name] = f"{variable.name} {number}"
                    self._objects[name] = frozenset(self._task.objects_of(variable.types))
                    self._quantified[name] = number
                self._flatten(effect.effects, context._replace(given=given, scope=(*context.scope, number)), inner)

    def _consumed(self, add: _Literal) -> Iterator[Atom]:
        """The facts that hold, and are deleted, no later than the add."""
        for delete in self.deletes:
            given = add.given if delete.at_end == add.at_end else delete.given
            if delete.accompanies(add) and delete.at_end <= add.at_end and delete.atom in given:
                yield delete.atom

    def _cleared(self, invariant: Invariant) -> Iterator[Atom]:
        """The deletes under a plain `forall` that empty a whole group."""
        (part, *others) = invariant.parts
        for delete in () if others or self._task.temporal else self.deletes:
            varying = [place for place in range(part.arity) if place not in part.places]
            if delete.atom.predicate == part.predicate and varying:
                term, declared = delete.atom.args[varying[0]], self._task.domain.predicates[part.predicate][varying[0]]
                alone = [name for name, number in self._quantified.items() if number in delete.scope] == [term]
                plain = alone and len(delete.scope) == 1 and delete.atom.args.count(term) == 1
                if plain and self.objects(term).issuperset(self._task.objects_of(declared.types)):
                    yield delete.atom

    def _may_differ(self, invariant: Invariant, one: _Literal, other: _Literal, same: dict[str, str]) -> bool:
        """Whether a step that equates these variables can run, and adds two facts.

        By induction, two of its preconditions that fall in the group are the same fact, which equates more variables.
        """
        if one.atom.bound(same) == other.atom.bound(same) and one.at_end == other.at_end:
            return False
        self._budget.check(4 * len(self._precondition))
        given = [substitute(part, same) for part in self._precondition]
        if not all(map(self._is_possible, given)):
            return False
        key = invariant.key(one.atom.bound(same))
        members = dict.fromkeys(part for part in given if isinstance(part, Atom) and invariant.key(part) == key)
        for first, second in combinations(members, 2):
            more = self._unified(first.args, second.args, same) if first.predicate == second.predicate else None
            return more is not None and self._may_differ(invariant, one, other, more)
        return True

    def _is_possible(self, condition: Formula) -> bool:
        """False for `(not (= ?x ?x))`, and for `(road ?x ?x)` where no road is a loop."""
        if isinstance(condition, Not) and isinstance(atom := condition.part, Atom) and atom.predicate == EQUALS:
            return atom.args[0] != atom.args[1]
        if not isinstance(condition, Atom) or condition.predicate not in self._task.static_predicates:
            return True
        firsts = [condition.args.index(term) for term in condition.args]
        rows = self._initial.get(condition.predicate, ())
        self._budget.check(len(rows) if len(set(firsts)) < len(firsts) else 1)
        return any(all(row[place] == row[first] for place, first in enumerate(firsts)) for row in rows)

    def _unified(self, ours: Key, theirs: Key, same: dict[str, str]) -> dict[str, str] | None:
        """`same`, which maps terms to their representatives, extended to make the two equal. None if none can be."""
        for pair in zip(ours, theirs, strict=True):
            kept, dropped = sorted((same.get(term, term) for term in pair), key=is_variable)
            if not self.objects(kept) & self.objects(dropped):
                return None
            same = {term: kept if now == dropped else now for term, now in {**same, dropped: dropped}.items()}
        return same


def _normalized(parts: list[FactPattern]) -> Invariant:
    """The same invariant however it was found: predicates in order, and the first one's places rising."""
    parts.sort()
    order = sorted(range(len(parts[0].places)), key=parts[0].places.__getitem__)
    return Invariant(tuple(part._replace(places=tuple(part.places[index] for index in order)) for part in parts))
