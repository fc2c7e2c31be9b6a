"""Groups of facts of which at most one holds, such as the places where one truck may be."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from planloop.planning.formulas import Atom

Key: TypeAlias = tuple[str, ...]
"""The objects, or the variables, that pick out one group of an invariant."""


class FactPattern(NamedTuple):
    """The facts of a predicate whose arguments at `places` name the group. At most one other argument varies.

    In (at ?0 *), the first argument says whose group a fact is in, and the second may be anything.
    """

    predicate: str
    places: tuple[int, ...]
    arity: int

    def atom(self, key: Key, other: str) -> Atom:
        """The fact of this group that has `other` as its varying argument."""
        named = dict(zip(self.places, key, strict=True))
        return Atom(self.predicate, tuple(named.get(place, other) for place in range(self.arity)))


@dataclass(frozen=True)
class Invariant:
    """Patterns that sort facts into groups, where no step raises the number of true facts in a group.

    (holding ?0), (on ?0 *) and (ontable ?0) give one group for each block: the places where that block can be.
    """

    parts: tuple[FactPattern, ...]

    @property
    def predicates(self) -> list[str]:
        return [part.predicate for part in self.parts]

    def key(self, fact: Atom) -> Key | None:
        """The group that the fact falls in, if any."""
        for part in self.parts:
            if part.predicate == fact.predicate and part.arity == len(fact.args):
                return tuple(fact.args[place] for place in part.places)
        return None


@dataclass(frozen=True)
class MutexGroup:
    """One group of an invariant, of which at most one fact holds in any reachable state.

    With `exactly_one`, one always does, except while a durative step is under way.
    """

    invariant: Invariant
    objects: Key
    exactly_one: bool

    def __contains__(self, fact: Atom) -> bool:
        return self.invariant.key(fact) == self.objects
