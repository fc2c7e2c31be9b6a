"""The roles of predicates and objects in a picture. `inference.roles_of` finds them, and every drawing reads them.

The package uses a few words of its own. In (at ?truck ?place), the truck is the *mover* and the place is its *host*. A
mover is drawn as a *token* inside its host's box. A *flag* is a changing predicate of one argument, such as (holding
?key). A *tray* is a box for the things that have a flag and no place, such as the keys that are held.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from planloop.planning.formulas import Atom
from planloop.planning.state import Subject

Pairs: TypeAlias = frozenset[tuple[str, str]]


class Node(NamedTuple):
    """Something in a picture that can hold others, or be held.

    It is an object; the nameless thing that a predicate such as (at-robot ?place) is about; the tray for the things
    of which a predicate holds; or the cell at two coordinates. `part` tells apart several nodes of one name.
    """

    kind: Literal["object", "nameless", "tray", "cell"]
    name: str
    part: str = ""


@dataclass(frozen=True)
class Placement:
    """A predicate that says where a thing is. `mover` and `hosts` are indices of its arguments.

    (at ?truck ?place) has the mover 0 and the hosts (1,). (at-robot ?place) has no mover, as its robot is nameless.
    The mover is "in" its hosts, lies "on" one, or has them as its "coordinates". A flag has no hosts, and puts its
    mover in the flag's "tray".
    """

    predicate: str
    mover: int | None
    hosts: tuple[int, ...]
    kind: Literal["in", "on", "coordinates", "tray"] = "in"

    def token(self, fact: Subject) -> Node:
        return Node("nameless", self.predicate) if self.mover is None else Node("object", fact.args[self.mover])

    def spots(self, fact: Subject) -> dict[Node, Node]:
        """The token that the fact places, with its host. A thing that covers several places has a token in each."""
        token, hosts = self.token(fact), [fact.args[index] for index in self.hosts]
        if self.kind == "tray":
            return {token: Node("tray", self.predicate)}
        if self.kind == "coordinates":
            return {token: Node("cell", *hosts)}
        return {token._replace(part=str(number or "")): Node("object", host) for number, host in enumerate(hosts)}

    def pairs(self, facts: Iterable[Atom]) -> list[tuple[str, str]]:
        """The name of the mover, or "" if it has none, and that of the host, in each fact of this predicate."""
        own = (fact.args for fact in facts if fact.predicate == self.predicate)
        return sorted(("" if self.mover is None else args[self.mover], args[self.hosts[0]]) for args in own)


@dataclass(frozen=True)
class Piling:
    """Things are piled up one at a time, like blocks or discs. A predicate that the domain lacks is "".

    `fits` is the static rule of what may go on what, such as Hanoi's `smaller`.
    """

    on: Placement
    clear: str
    on_table: str = ""
    held: str = ""
    hand_empty: str = ""
    fits: Placement | None = None

    @property
    def predicates(self) -> set[str]:
        return {self.on.predicate, self.clear, self.on_table, self.held, self.hand_empty}


@dataclass(frozen=True)
class Pushing:
    """A player pushes crates from square to square, as in Sokoban. One predicate may place both.

    `links` has, for each direction, the pairs of squares that it leads between. `targets` are the squares on which a
    crate gains a fact of its own, such as (at-goal ?crate).
    """

    player_at: Placement
    crate_at: Placement
    clear: str
    players: frozenset[str]
    links: Mapping[str, Pairs]
    targets: frozenset[str]


@dataclass(frozen=True)
class Transport:
    """Vehicles carry cargo between places, as in Logistics. `placements` are those of the vehicles and the cargo.

    A nameless vehicle has its cargo in `holds`: the tray of a flag such as (loaded ?parcel), or objects such as a
    robot's grippers. `flying` vehicles ignore the map that binds the others. `regions` has each place's city, if
    vehicles must stay within one.
    """

    placements: tuple[Placement, ...]
    places: frozenset[str]
    cargo: frozenset[str]
    vehicles: frozenset[Node]
    holds: tuple[Node, ...]
    flying: frozenset[str]
    regions: Mapping[str, str]

    @property
    def has_grippers(self) -> bool:
        return any(hold.kind == "object" for hold in self.holds)


@dataclass(frozen=True)
class Roles:
    """All that was found. A fact with no role here is a label on its first object."""

    placements: Mapping[str, Placement]
    places: frozenset[str]
    roads: Mapping[str, Pairs]
    """The pairs of places that each static relation links."""
    levels: Mapping[str, tuple[int, int]]
    """For each object that stands for a number, such as `fuel3`: its rank from 0, and the number of such ranks."""
    variables: Mapping[str, int]
    """For a predicate such as (fuel ?truck ?level), the argument that has one value at a time."""
    vacancies: Mapping[str, frozenset[str]]
    """For a flag such as (free ?gripper), which holds while its object is empty, the placements that can fill that."""
    defaults: Mapping[str, str]
    """For a predicate such as `open`, which holds of most objects, the opposite that holds of the rest."""
    piling: Piling | None
    pushing: Pushing | None
    transport: Transport | None
