"""Whether one action keeps an invariant: the step of the induction in `invariants`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, combinations_with_replacement, count, permutations
from typing import NamedTuple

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
    When,
    conjuncts,
    is_variable,
    substitute,
)
from planloop.structure.analysis import Structure
from planloop.structure.groups import FactPattern, Invariant, Key

_MAX_KEY = 4
"""A candidate whose groups are named by more objects is not extended, as every order of them would be tried."""


class WorkLimitError(Exception):
    """Synthesis has done all the work that it may."""


@dataclass
class Allowance:
    """The work that is left. It is counted, not timed, so that every machine finds the same invariants."""

    left: float

    def spend(self, work: float) -> None:
        self.left -= work
        if self.left < 0:
            raise WorkLimitError


class FactEffect(NamedTuple):
    """An add or delete effect. `given` holds when it happens; `scope` numbers the `when`s and `forall`s around it."""

    atom: Atom
    given: tuple[Formula, ...]
    scope: tuple[int, ...]
    at_end: bool

    def accompanies(self, other: "FactEffect") -> bool:
        """Whenever a step has the other effect, it has this one."""
        return self.scope == other.scope[: len(self.scope)]


class ActionEffects:
    """One action's adds and deletes, with the objects that each variable may stand for.

    A proof needs more than a `Schema` keeps: when each effect happens, and which effects always come together.
    """

    def __init__(self, structure: Structure, action: Action, allowance: Allowance) -> None:
        task = structure.task
        self._task, self._initial, self._allowance = task, structure.initial, allowance
        self._objects = {each.name: frozenset(task.objects_of(each.types)) for each in action.parameters}
        self._precondition = tuple(conjuncts(action.precondition))
        self._quantified: dict[str, int] = {}
        self._scopes = count()
        self.adds: list[FactEffect] = []
        self.deletes: list[FactEffect] = []
        for atom in structure.static_needs(structure.schemas[action.name]):
            facts = self._initial[atom.predicate]
            for place, term in enumerate(atom.args):
                if is_variable(term):
                    allowance.spend(len(facts) / 20)
                    self._objects[term] &= {fact.args[place] for fact in facts}
        self.dead = not all(self._objects.values())
        """Some parameter has no object in this problem, so the action can never run."""
        self._flatten(action.effects, FactEffect(Atom(""), self._precondition, (), at_end=False), {})
        at_end = FactEffect(Atom(""), tuple(conjuncts(action.end_condition)), (), at_end=True)
        self._flatten(action.end_effects, at_end, {})

    def objects(self, term: str) -> frozenset[str]:
        return self._objects[term.rstrip("'")] if is_variable(term) else frozenset([term])

    def unbalanced(self, invariant: Invariant) -> Iterator[FactEffect]:
        """The adds for which no fact of the same group is sure to be deleted, so that the group may gain one."""
        for add in self.adds:
            key = invariant.key(add.atom)
            if key is None or add.atom in add.given:
                continue
            removed = [*self._consumed(add), *self._cleared(invariant)]
            if all(invariant.key(atom) != key for atom in removed):
                yield add

    def extensions(self, invariant: Invariant, effect: FactEffect) -> Iterator[Invariant]:
        """The candidate with one more predicate, whose delete would balance this add, or whose add this delete."""
        key = invariant.key(effect.atom) or ()
        if len(key) > _MAX_KEY:
            return
        for atom in self._consumed(effect) if effect in self.adds else (add.atom for add in self.adds):
            if invariant.key(atom) is None and len(atom.args) <= len(key) + 1:
                for places in permutations(range(len(atom.args)), len(key)):
                    if tuple(atom.args[place] for place in places) == key:
                        yield _normalized([*invariant.parts, FactPattern(atom.predicate, places, len(atom.args))])

    def too_heavy(self, invariant: Invariant) -> Iterator[FactEffect]:
        """The adds that one step may make together with another of their group. Helmert calls that "too heavy"."""
        adds = [add for add in self.adds if invariant.key(add.atom) is not None]
        # The second add may be the same effect for other objects of a `forall`.
        primed = {name: f"{name}'" for name in self._quantified}
        for one, other in combinations_with_replacement(adds, 2):
            self._allowance.spend(8)
            twin = other.atom.bound(primed)
            same = self._unified(invariant.key(one.atom) or (), invariant.key(twin) or (), {})
            if same is not None and self._may_differ(invariant, one, other._replace(atom=twin), same):
                yield one

    def uncompensated(self, invariant: Invariant) -> Iterator[FactEffect]:
        """The deletes that may leave their group with no fact."""
        for delete in self.deletes:
            if (key := invariant.key(delete.atom)) is not None:
                later = (add for add in self.adds if add.accompanies(delete) and add.at_end >= delete.at_end)
                if all(invariant.key(add.atom) != key for add in later):
                    yield delete

    def _flatten(self, effects: Sequence[Effect], context: FactEffect, names: Mapping[str, str]) -> None:
        for effect in effects:
            if isinstance(effect, Add | Delete):
                found = self.adds if isinstance(effect, Add) else self.deletes
                found.append(context._replace(atom=effect.atom.bound(names)))
            elif isinstance(effect, When | ForEach):
                number, given, inner = next(self._scopes), context.given, dict(names)
                if isinstance(effect, When):
                    given += tuple(conjuncts(substitute(effect.condition, names)))
                else:
                    for variable in effect.variables:
                        name = inner[variable.name] = f"{variable.name} {number}"
                        self._objects[name] = frozenset(self._task.objects_of(variable.types))
                        self._quantified[name] = number
                self._flatten(effect.effects, context._replace(given=given, scope=(*context.scope, number)), inner)

    def _consumed(self, add: FactEffect) -> Iterator[Atom]:
        """The facts that hold, and are deleted, no later than the add."""
        for delete in self.deletes:
            given = add.given if delete.at_end == add.at_end else delete.given
            if delete.accompanies(add) and delete.at_end <= add.at_end and delete.atom in given:
                yield delete.atom

    def _cleared(self, invariant: Invariant) -> Iterator[Atom]:
        """The deletes under a plain `forall` that empty a whole group."""
        (part, *others) = invariant.parts
        if others or self._task.temporal:
            return
        for delete in self.deletes:
            varying = [place for place in range(part.arity) if place not in part.places]
            if delete.atom.predicate == part.predicate and varying:
                term, declared = delete.atom.args[varying[0]], self._task.domain.predicates[part.predicate][varying[0]]
                alone = [name for name, number in self._quantified.items() if number in delete.scope] == [term]
                plain = alone and len(delete.scope) == 1 and delete.atom.args.count(term) == 1
                if plain and self.objects(term).issuperset(self._task.objects_of(declared.types)):
                    yield delete.atom

    def _may_differ(self, invariant: Invariant, one: FactEffect, other: FactEffect, same: dict[str, str]) -> bool:
        """Whether a step that equates these variables can run, and adds two facts.

        By induction, two of its preconditions that fall in the group are the same fact, which equates more variables.
        """
        if one.atom.bound(same) == other.atom.bound(same) and one.at_end == other.at_end:
            return False
        self._allowance.spend(4 * len(self._precondition))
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
        facts = self._initial[condition.predicate]
        self._allowance.spend(len(facts) if len(set(firsts)) < len(firsts) else 1)
        return any(all(fact.args[place] == fact.args[first] for place, first in enumerate(firsts)) for fact in facts)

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
