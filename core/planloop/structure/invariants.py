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

from planloop.budget import Budget, OutOfTimeError
from planloop.planning.effects import Add, Delete
from planloop.planning.formulas import Atom
from planloop.planning.task import Task
from planloop.structure.analysis import structure_of
from planloop.structure.balance import ActionEffects, FactEffect
from planloop.structure.groups import FactPattern, Invariant, Key, MutexGroup

MAX_CANDIDATES = 1000
MAX_SECONDS = 1.5
"""The budget of counted work. Each invariant is proved on its own, so those that are found within it hold."""

_Keys: TypeAlias = list[list[frozenset[str]]]
"""Some groups of an invariant, by their keys. [[{a, b}, {c}]] stands for the keys (a, c) and (b, c)."""


class _Candidate(NamedTuple):
    """An invariant, with the groups in which a step may raise the number of true facts, and those where it may fall."""

    invariant: Invariant
    rising: _Keys
    falling: _Keys


class Invariants:
    """A task's proved mutex groups."""

    def __init__(self, groups: Iterable[MutexGroup]) -> None:
        self.groups = tuple(groups)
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
        """The state's facts that are mutex with this one, the most telling first.

        For (on a b), those about a come before those about b, and (on a c) before (ontable a).
        """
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
    """The groups that have one fact at the start, and that no step can add to. A part of a larger one is left out."""
    groups: dict[Key, list[MutexGroup]] = {}
    for invariant, rising, falling in _candidates(task, task.domain.predicates, MAX_SECONDS, conserving=False):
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
    return Invariants(widest)


def conserved(task: Task, predicate: str | None = None) -> list[Invariant]:
    """The invariants whose groups keep their number of true facts under every action, whatever the problem.

    They show what the domain's author meant, such as that a truck is in exactly one place. Finding only those that
    contain one `predicate` is quicker.
    """
    seeds, seconds = ([predicate], MAX_SECONDS / 50) if predicate else (list(task.domain.predicates), MAX_SECONDS / 3)
    candidates = _candidates(task, seeds, seconds, conserving=True)
    added, deleted = structure_of(task).added, structure_of(task).deleted

    def is_meant(invariant: Invariant) -> bool:
        # If mending only turns (torn *) into (whole *), the number of books stays the same by accident. So a group
        # that no object names counts only if each of its predicates is both added and deleted.
        totals = any(part.arity and not part.places for part in invariant.parts)
        return set(invariant.predicates) <= added & deleted if totals else not deleted.isdisjoint(invariant.predicates)

    return [each.invariant for each in candidates if not (each.rising or each.falling) and is_meant(each.invariant)]


def _among(key: Key, keys: _Keys) -> bool:
    return any(all(name in objects for name, objects in zip(key, entry, strict=True)) for entry in keys)


def _candidates(task: Task, seeds: Iterable[str], seconds: float, *, conserving: bool) -> Iterator[_Candidate]:
    """The candidates found within so much work, but for the trivial ones, which have only one fact in a group."""
    with suppress(OutOfTimeError):
        for candidate in islice(_synthesis(task, seeds, Budget.without_clock(seconds), conserving), MAX_CANDIDATES):
            first, *others = candidate.invariant.parts
            if others or len(first.places) < first.arity:
                yield candidate


def _synthesis(task: Task, seeds: Iterable[str], budget: Budget, conserving: bool) -> Iterator[_Candidate]:
    """Starts with a candidate for each of these predicates, and extends each one that some action does not keep.

    If `conserving`, a delete with no matching add calls for an extension too, and actions that cannot run here count.
    """
    structure = structure_of(task)
    effects_of = cache(lambda name: ActionEffects(structure, task.domain.actions[name], budget))
    changers: dict[str, list[str]] = {}
    for schema in structure.parts:
        for atom in schema.adds + schema.deletes:
            changers.setdefault(atom.predicate, []).append(schema.name)
    # A predicate that a timed literal changes is in no invariant.
    for literal in task.problem.timed:
        if isinstance(literal.effect, Add | Delete):
            changers.pop(literal.effect.atom.predicate, None)
    arities = {predicate: len(task.domain.predicates[predicate]) for predicate in seeds if predicate in changers}
    # Each argument in turn is the one that varies, and with -1 none does.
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
        budget.check(sum(len(structure.initial[predicate]) for predicate in invariant.predicates))
        budget.check(sum(10 + 3 * len(action.adds + action.deletes) for action in actions))
        unbalanced = [(action, add) for action in actions for add in action.unbalanced(invariant)]
        falling = [(action, delete) for action in actions for delete in action.uncompensated(invariant)]
        to_balance = unbalanced or (falling if conserving else [])
        # An invariant must balance every effect, so it is enough to extend it for the first one that allows that.
        extensions = (list(action.extensions(invariant, effect)) for action, effect in to_balance)
        for extended in next(filter(None, extensions), []):
            if extended not in seen and all(predicate in changers for predicate in extended.predicates):
                seen.add(extended)
                waiting.append(extended)
        rising = unbalanced + [(action, add) for action in actions for add in action.too_heavy(invariant)]
        yield _Candidate(invariant, _keys(invariant, rising), _keys(invariant, falling))


def _keys(invariant: Invariant, effects: Iterable[tuple[ActionEffects, FactEffect]]) -> _Keys:
    return [[action.objects(term) for term in invariant.key(effect.atom) or ()] for action, effect in effects]
