"""Invariant synthesis after Helmert: groups of facts of which at most one holds, proved on the action schemas.

A candidate holds by induction if every effect that adds one of its facts is balanced by one that deletes another, and
no step adds two. An unbalanced effect suggests how to extend the candidate. Nothing is grounded.
"""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple, TypeAlias

from planloop.planning import Add, Atom, Delete, Task
from planloop.structure.analysis import structure_of
from planloop.structure.balance import ActionEffects, Allowance, FactEffect, WorkLimitError
from planloop.structure.groups import FactPattern, Invariant, Key, MutexGroup

MAX_CANDIDATES = 1000
MAX_WORK = 1_500_000
"""About so many microseconds. Each invariant is proved on its own, so those that are found by then hold."""

_Keys: TypeAlias = list[list[frozenset[str]]]
"""Some groups of an invariant. Each entry has, for each place of the key, the objects that may stand there."""


class _Candidate(NamedTuple):
    """An invariant, with the groups in which a step may raise the number of true facts, and those where it may fall."""

    invariant: Invariant
    rising: _Keys
    falling: _Keys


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
        """The state's facts that are mutex with this one. Those about its first object come first."""
        groups = self.groups_of(fact)
        if not groups:
            return ()
        found = [
            (group.objects[:1] != fact.args[:1], other.predicate != fact.predicate, -len(other.args), other)
            for other in state
            for group in groups
            if other in group and other != fact
        ]
        return tuple(dict.fromkeys(other for *_, other in sorted(found)))


@lru_cache(maxsize=32)
def invariants_of(task: Task) -> Invariants:
    candidates = _candidates(task, task.domain.predicates, MAX_WORK, conserving=False)
    groups: dict[Key, list[MutexGroup]] = {}
    for invariant, rising, falling in candidates:
        facts = (fact for predicate in invariant.predicates for fact in structure_of(task).initial[predicate])
        for key, holding in Counter(map(invariant.key, facts)).items():
            if key is not None and holding == 1 and not _among(key, rising):
                groups.setdefault(key, []).append(MutexGroup(invariant, key, not _among(key, falling)))
    widest = (
        group
        for rivals in groups.values()
        for group in rivals
        if not any(set(group.invariant.parts) < set(rival.invariant.parts) for rival in rivals)
    )
    return Invariants([each.invariant for each in candidates if not each.rising], widest)


def conserved(task: Task, predicate: str | None = None) -> list[Invariant]:
    """The invariants of which each action only trades one fact for another, even an action that cannot run here.

    They show what the domain's author meant. Finding those with one `predicate` is quicker than finding all.
    """
    seeds, work = ([predicate], MAX_WORK / 50) if predicate else (list(task.domain.predicates), MAX_WORK / 3)
    found = (
        each.invariant for each in _candidates(task, seeds, work, conserving=True) if not each.rising + each.falling
    )
    added, deleted = structure_of(task).added, structure_of(task).deleted

    def is_meant(invariant: Invariant) -> bool:
        # Turning each torn book into a whole one keeps their total, but that does not make the total one.
        totals = any(part.arity and not part.places for part in invariant.parts)
        return set(invariant.predicates) <= added & deleted if totals else not deleted.isdisjoint(invariant.predicates)

    return list(filter(is_meant, found))


def _among(key: Key, keys: _Keys) -> bool:
    return any(all(name in objects for name, objects in zip(key, entry, strict=True)) for entry in keys)


def _candidates(task: Task, seeds: Iterable[str], work: float, *, conserving: bool) -> list[_Candidate]:
    """Those that grow from these predicates within so much work, less the groups that have only one fact."""
    found = []
    with suppress(WorkLimitError):
        for candidate in islice(_synthesis(task, seeds, Allowance(work), conserving), MAX_CANDIDATES):
            first, *others = candidate.invariant.parts
            if others or len(first.places) < first.arity:
                found.append(candidate)
    return found


def _synthesis(task: Task, seeds: Iterable[str], allowance: Allowance, conserving: bool) -> Iterator[_Candidate]:
    """If `conserving`, a candidate also grows to make up for its deletes, and actions that cannot run count too."""
    structure = structure_of(task)
    effects_of = cache(lambda name: ActionEffects(structure, task.domain.actions[name], allowance))
    changers: dict[str, list[str]] = {}
    for schema in structure.parts:
        for atom in schema.adds + schema.deletes:
            changers.setdefault(atom.predicate, []).append(schema.name)
    for literal in task.problem.timed:
        if isinstance(literal.effect, Add | Delete):
            changers.pop(literal.effect.atom.predicate, None)
    arities = {predicate: len(task.domain.predicates[predicate]) for predicate in seeds if predicate in changers}
    waiting = deque(
        Invariant((FactPattern(predicate, tuple(place for place in range(arity) if place != varying), arity),))
        for predicate, arity in arities.items()
        for varying in range(-1, arity)
    )
    seen = set(waiting)
    while waiting:
        invariant = waiting.popleft()
        names = dict.fromkeys(name for predicate in invariant.predicates for name in changers[predicate])
        actions = [action for action in map(effects_of, names) if conserving or not action.dead]
        if not actions:
            continue
        allowance.spend(sum(len(structure.initial[predicate]) for predicate in invariant.predicates))
        allowance.spend(sum(10 + 3 * len(action.adds + action.deletes) for action in actions))
        unbalanced = [(action, add) for action in actions for add in action.unbalanced(invariant)]
        falling = [(action, delete) for action in actions for delete in action.uncompensated(invariant)]
        to_balance = unbalanced or (falling if conserving else [])
        extensions = (list(action.extensions(invariant, effect)) for action, effect in to_balance)
        for extended in next(filter(None, extensions), []):
            if extended not in seen and all(predicate in changers for predicate in extended.predicates):
                seen.add(extended)
                waiting.append(extended)
        rising = unbalanced + [(action, add) for action in actions for add in action.too_heavy(invariant)]
        yield _Candidate(invariant, _keys(invariant, rising), _keys(invariant, falling))


def _keys(invariant: Invariant, effects: Iterable[tuple[ActionEffects, FactEffect]]) -> _Keys:
    return [[action.objects(term) for term in invariant.key(effect.atom) or ()] for action, effect in effects]
