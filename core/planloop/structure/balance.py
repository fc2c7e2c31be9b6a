"""Whether one action keeps an invariant: the step of the induction in `invariants`."""

from collections.abc import Iterator
from itertools import combinations_with_replacement, count, permutations
from operator import is_
from typing import NamedTuple

from planloop.budget import Budget
from planloop.planning.domain import Action
from planloop.planning.effects import Add, Context, Delete, guards_in, quantified_in, simple_effects, unshadowed
from planloop.planning.formulas import EQUALS, And, Atom, Formula, Not, conjuncts, is_variable, substitute
from planloop.structure.analysis import Structure
from planloop.structure.groups import FactPattern, Invariant, Key

_MAX_KEY = 4
"""A candidate whose groups are named by more objects is not extended, as every order of them would be tried."""


class FactEffect(NamedTuple):
    """An add or delete effect, inside the `when`s and `forall`s of its `context`. `given` holds when it happens."""

    atom: Atom
    given: tuple[Formula, ...]
    context: Context
    at_end: bool

    def accompanies(self, other: "FactEffect") -> bool:
        """Whenever a step has the other effect, it has this one."""
        return len(self.context) <= len(other.context) and all(map(is_, self.context, other.context))


class ActionEffects:
    """One action's adds and deletes, with the objects that each variable may stand for.

    A proof needs more than a `Schema` keeps: when each effect happens, and which effects always come together.
    """

    def __init__(self, structure: Structure, action: Action, budget: Budget) -> None:
        task = structure.task
        self._task, self._initial, self._budget = task, structure.initial, budget
        self._objects = {each.name: frozenset(task.objects_of(each.types)) for each in action.parameters}
        self._precondition = tuple(conjuncts(action.precondition))
        self.adds: list[FactEffect] = []
        self.deletes: list[FactEffect] = []
        for atom in structure.static_needs(structure.schemas[action.name]):
            facts = self._initial[atom.predicate]
            for place, term in enumerate(atom.args):
                if is_variable(term):
                    budget.check(len(facts) / 20)
                    self._objects[term] &= {fact.args[place] for fact in facts}
        self.dead = not all(self._objects.values())
        """Some parameter has no object in this problem, so the action can never run."""
        # A `forall` effect may happen twice in one step. The second time, its variables have these names.
        self._primed: dict[str, str] = {}
        serials = count()
        halves = (False, action.precondition, action.effects), (True, action.end_condition, action.end_effects)
        for at_end, condition, effects in halves:
            for effect, context in simple_effects(unshadowed(effects, serials)):
                if isinstance(effect, Add | Delete):
                    given = tuple(conjuncts(And((condition, *guards_in(context)))))
                    found = self.adds if isinstance(effect, Add) else self.deletes
                    found.append(FactEffect(effect.atom, given, context, at_end))
                for variable in quantified_in(context):
                    primed = self._primed[variable.name] = f"{variable.name}'"
                    self._objects[variable.name] = self._objects[primed] = frozenset(task.objects_of(variable.types))

    def objects(self, term: str) -> frozenset[str]:
        """Those that the term may stand for."""
        return self._objects[term] if is_variable(term) else frozenset([term])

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
        """The candidate with one more predicate, chosen so that it balances this effect.

        If the action adds (at ?box ?p) and deletes (in ?box ?truck), then {(at ?0 *)} becomes {(at ?0 *) (in ?0 *)}.
        """
        key = invariant.key(effect.atom) or ()
        if len(key) > _MAX_KEY:
            return
        partners = self._consumed(effect) if effect in self.adds else (add.atom for add in self.adds)
        for atom in partners:
            if invariant.key(atom) is None and len(atom.args) <= len(key) + 1:
                for places in permutations(range(len(atom.args)), len(key)):
                    if tuple(atom.args[place] for place in places) == key:
                        yield _normalized([*invariant.parts, FactPattern(atom.predicate, places, len(atom.args))])

    def too_heavy(self, invariant: Invariant) -> Iterator[FactEffect]:
        """The adds that one step may make together with another of their group. Helmert calls that "too heavy"."""
        adds = [add for add in self.adds if invariant.key(add.atom) is not None]
        for one, other in combinations_with_replacement(adds, 2):
            self._budget.check(8)
            twin = other.atom.bound(self._primed)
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

    def _consumed(self, add: FactEffect) -> Iterator[Atom]:
        """The facts that a step with this add is sure to need and to delete, no later than it makes the add."""
        for delete in self.deletes:
            given = add.given if delete.at_end == add.at_end else delete.given
            if delete.accompanies(add) and delete.at_end <= add.at_end and delete.atom in given:
                yield delete.atom

    def _cleared(self, invariant: Invariant) -> Iterator[Atom]:
        """The deletes that empty a whole group, as (forall (?p) (not (at ?t ?p))) does for {(at ?t *)}."""
        (part, *others) = invariant.parts
        if others or self._task.temporal or len(part.places) == part.arity:
            return
        (varying,) = set(range(part.arity)).difference(part.places)
        everything = self._task.objects_of(self._task.domain.predicates[part.predicate][varying].types)
        for atom, _, context, _ in self.deletes:
            if atom.predicate == part.predicate and len(context) == 1:
                term = atom.args[varying]
                alone = [variable.name for variable in quantified_in(context)] == [term] and atom.args.count(term) == 1
                if alone and self.objects(term).issuperset(everything):
                    yield atom

    def _may_differ(self, invariant: Invariant, one: FactEffect, other: FactEffect, same: dict[str, str]) -> bool:
        """Whether a step can run, and add two different facts, if the terms that are the `same` get one object.

        If two of its preconditions fall in one group, then by induction they are one fact, so more terms are the same.
        If they cannot be, the step cannot run: (stack ?x ?x) would need both (holding ?x) and (clear ?x).
        """
        if one.atom.bound(same) == other.atom.bound(same) and one.at_end == other.at_end:
            return False
        self._budget.check(4 * len(self._precondition))
        given = [substitute(part, same) for part in self._precondition]
        if not all(map(self._is_possible, given)):
            return False
        key = invariant.key(one.atom.bound(same))
        members = list(dict.fromkeys(part for part in given if isinstance(part, Atom) and invariant.key(part) == key))
        if len(members) < 2:
            return True
        first, second = members[:2]
        more = self._unified(first.args, second.args, same) if first.predicate == second.predicate else None
        return more is not None and self._may_differ(invariant, one, other, more)

    def _is_possible(self, condition: Formula) -> bool:
        """False for `(not (= ?x ?x))`, and for `(road ?x ?x)` where no road is a loop."""
        if isinstance(condition, Not) and isinstance(atom := condition.part, Atom) and atom.predicate == EQUALS:
            return atom.args[0] != atom.args[1]
        if not isinstance(condition, Atom) or condition.predicate not in self._task.static_predicates:
            return True
        firsts = [condition.args.index(term) for term in condition.args]
        facts = self._initial[condition.predicate]
        self._budget.check(len(facts) if len(set(firsts)) < len(firsts) else 1)
        return any(all(fact.args[place] == fact.args[first] for place, first in enumerate(firsts)) for fact in facts)

    def _unified(self, ours: Key, theirs: Key, same: dict[str, str]) -> dict[str, str] | None:
        """`same` maps each term to one that stands for it. Extends that to make the keys equal, if they can be."""
        for pair in zip(ours, theirs, strict=True):
            # An object stands for a variable, never the other way round.
            kept, dropped = sorted((same.get(term, term) for term in pair), key=is_variable)
            if not self.objects(kept) & self.objects(dropped):
                return None
            same = {term: kept if now == dropped else now for term, now in same.items()} | {dropped: kept}
        return same


def _normalized(parts: list[FactPattern]) -> Invariant:
    """The same invariant however it was found: predicates in order, and the first one's places rising."""
    parts.sort()
    order = sorted(range(len(parts[0].places)), key=parts[0].places.__getitem__)
    return Invariant(tuple(part._replace(places=tuple(part.places[index] for index in order)) for part in parts))
