"""Groups of facts whose number the actions keep at one, found by counting each action's adds and deletes.

Unlike the invariants of `grounding`, these are not proved: a delete counts whether or not its fact is known to hold.
They tell what the author seems to have meant, which is what matters in a domain with a slip.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations
from typing import TypeAlias

from planloop.modelling.flattening import FlatAction
from planloop.planning import Atom, Task, bracketed

_MAX_GROUPS = 150
_MAX_KEY = 2

Member: TypeAlias = tuple[str, tuple[int, ...]]
"""A predicate, and the places of the arguments that pick out one group. The others may vary."""


@dataclass(frozen=True)
class Balance:
    """No action adds more facts to a group than it deletes, and none starts with two. If `exact`, none loses one."""

    members: frozenset[Member]
    exact: bool

    def keys(self, atoms: Iterable[Atom]) -> Counter[tuple[str, ...]]:
        """How many of the atoms fall in each group."""
        return Counter(
            tuple([atom.args[place] for place in places])
            for atom in atoms
            for predicate, places in self.members
            if atom.predicate == predicate
        )

    def describe(self, task: Task) -> str:
        """Such as "exactly one of (at ?x _) and (in ?x _) holds for each ?x"."""
        names = ("?x", "?y")[: len(min(self.members)[1])]
        patterns = []
        for predicate, places in sorted(self.members):
            named = dict(zip(places, names, strict=True))
            arity = len(task.domain.predicates[predicate])
            patterns.append(bracketed(predicate, *(named.get(place, "_") for place in range(arity))))
        facts = f"{patterns[0]} fact" if len(patterns) == 1 else f"of {', '.join(patterns[:-1])} and {patterns[-1]}"
        each = f" for each {' and '.join(names)}" if names else ""
        return f"{'exactly' if self.exact else 'at most'} one {facts} holds{each}"


def balances(actions: Sequence[FlatAction], init: Iterable[Atom], seed: Atom) -> list[Balance]:
    """Those that hold the seed's predicate. A group is grown by whatever an unbalanced action trades for it."""
    changes = [(set(each.adds) - set(each.needs), set(each.deletes) - set(each.adds)) for each in actions]
    touching: dict[str, dict[int, None]] = {}
    for number, (adds, deletes) in enumerate(changes):
        for atom in adds | deletes:
            touching.setdefault(atom.predicate, {})[number] = None
    if seed.predicate not in touching:
        return []
    initial: dict[str, list[Atom]] = {}
    for fact in init:
        initial.setdefault(fact.predicate, []).append(fact)
    places = range(len(seed.args))
    waiting = [frozenset([(seed.predicate, key)]) for size in range(_MAX_KEY + 1) for key in combinations(places, size)]
    seen, found = set(waiting), []
    for members in waiting:
        group, predicates = Balance(members, True), {predicate for predicate, _ in members}
        if any(
            count > 1 for count in group.keys(fact for name in predicates for fact in initial.get(name, ())).values()
        ):
            continue
        gains, losses, traded = [], [], False
        for number in sorted({number for name in predicates for number in touching[name]}):
            adds, deletes = changes[number]
            added, deleted = group.keys(adds), group.keys(deletes)
            gains += [list(_members(deletes, key, members)) for key in sorted(added - deleted)]
            losses += [list(_members(adds, key, members)) for key in sorted(deleted - added)]
            traded = traded or bool(added)
        if traded and not gains:
            found.append(Balance(members, not losses))
        for member in min(gains or filter(None, losses), key=len, default=[]):
            if (grown := members | {member}) not in seen and len(seen) < _MAX_GROUPS:
                seen.add(grown)
                waiting.append(grown)
    return found


def _members(atoms: Iterable[Atom], key: tuple[str, ...], known: frozenset[Member]) -> Iterator[Member]:
    """The further members that would put one of the atoms in this group."""
    for atom in sorted(atoms):
        for places in permutations(range(len(atom.args)), len(key)):
            if tuple(atom.args[place] for place in places) == key and (atom.predicate, places) not in known:
                yield atom.predicate, places
