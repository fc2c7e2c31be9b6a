"""Three patterns of action that give predicates their roles: stacking, pushing and loading.

Each is read from what an action needs, adds and deletes, and rests on no invariant. So a student's domain keeps its
picture when a slip in it has broken one.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import permutations, product
from typing import NamedTuple

from planloop.pictures.roles import Node, Pairs, Piling, Placement, Pushing, Transport
from planloop.planning.formulas import EQUALS, Atom, is_variable
from planloop.structure import Schema, Structure


def find_piling(structure: Structure) -> Piling | None:
    """One action puts x on y, which then is no longer clear. Another takes a clear x off again."""
    for stack in structure.schemas.values():
        for atom, upper, lower in _both_ways(stack.adds):
            for clear in _with_arguments(stack.deletes, lower):
                piling = Piling(replace(_placement(atom, upper, lower), kind="on"), clear.predicate)
                if _can_unstack(structure, piling) and (found := _with_source(structure, piling, stack, upper, lower)):
                    return found
    return None


def _can_unstack(structure: Structure, piling: Piling) -> bool:
    schemas = structure.schemas.values()
    return any(Atom(piling.clear, (x,)) in each.needs for each in schemas for x, _ in piling.on.pairs(each.deletes))


def _with_source(structure: Structure, piling: Piling, stack: Schema, upper: str, lower: str) -> Piling | None:
    """The piling, completed with where the stacked thing comes from: a hand, or the top of another pile."""
    if Atom(piling.clear, (upper,)) not in stack.needs:
        for held in _with_arguments(stack.deletes, upper):
            if on_table := _table_flag(structure, piling, held.predicate, 0):
                return replace(piling, on_table=on_table, held=held.predicate, hand_empty=_predicate_on(stack.adds))
    elif any(x == upper and y != lower for x, y in piling.on.pairs(stack.deletes)):
        rules = _with_arguments(structure.static_needs(stack), upper, lower)
        on_table = _table_flag(structure, piling, piling.on.predicate, piling.on.mover or 0)
        return replace(piling, on_table=on_table, fits=_placement(rules[0], upper, lower) if rules else None)
    return None


def _table_flag(structure: Structure, piling: Piling, source: str, index: int) -> str:
    """The predicate for being on the table: the one that a thing gains when it leaves `source` and is not stacked."""
    for schema in structure.schemas.values():
        leaving = {atom.args[index] for atom in schema.deletes if atom.predicate == source}
        for thing in sorted(leaving - dict(piling.on.pairs(schema.adds)).keys()):
            if flag := _predicate_on((atom for atom in schema.adds if atom.predicate != piling.clear), thing):
                return flag
    return ""


class _Trip(NamedTuple):
    """An action moves one thing between two places, by a fact such as (at ?truck ?place) or (at-robot ?place).

    `mover`, `origin` and `target` are the action's terms. `movers` are the objects that the mover can be, if it has a
    name. `limits` are the static relations that say where the trip may go.
    """

    schema: Schema
    at: Placement
    mover: str
    origin: str
    target: str
    movers: frozenset[str]
    limits: list[Atom]


def _trips(structure: Structure, schema: Schema) -> Iterator[_Trip]:
    for move in schema.moves:
        if len(move.added.args) <= 2:
            mover = _other(move.added, move.target)
            movers = frozenset(structure.objects_for(schema, mover) if mover else ())
            limits = [atom for atom in structure.static_needs(schema) if move.target in atom.args and atom.args[1:]]
            yield _Trip(
                schema, _placement(move.added, mover, move.target), mover, move.origin, move.target, movers, limits
            )


def find_pushing(structure: Structure) -> Pushing | None:
    """In one action, a thing moves to where another was, and that one moves on."""
    pushes = [
        (player, crate)
        for schema in structure.schemas.values()
        for player, crate in permutations(_trips(structure, schema), 2)
        if player.target == crate.origin and player.origin != crate.target
    ]
    if not pushes:
        return None
    links: dict[str, Pairs] = {}
    targets: set[str] = set()
    for _, crate in pushes:
        for atom in crate.limits:
            if crate.origin in atom.args and is_variable(crate.origin):
                # The direction is a further argument, as in (next ?from ?to ?way), or else the predicate itself.
                ends = atom.args.index(crate.origin), atom.args.index(crate.target)
                for fact in structure.initial[atom.predicate]:
                    way = " ".join(arg for index, arg in enumerate(fact.args) if index not in ends) or atom.predicate
                    links[way] = links.get(way, frozenset()) | {(fact.args[ends[0]], fact.args[ends[1]])}
        is_special = _predicate_on(structure.static_needs(crate.schema), crate.target)
        if is_special and _predicate_on(crate.schema.adds, crate.mover):
            targets.update(structure.objects_for(crate.schema, crate.target))
    player, crate = pushes[0]
    if player.at == crate.at and player.movers & crate.movers:
        return None
    changing = (atom for atom in crate.schema.needs if atom.predicate not in structure.task.static_predicates)
    return Pushing(player.at, crate.at, _predicate_on(changing, crate.target), player.movers, links, frozenset(targets))


class _Loading(NamedTuple):
    """What one loading action shows. `carriers` are its vehicles, or the holds of a nameless one."""

    vehicle_at: Placement
    cargo_at: Placement
    aboard: Placement
    cargo: list[str]
    carriers: list[Node]


def find_transport(structure: Structure) -> Transport | None:
    """One action takes cargo from the place where a vehicle is, and another moves that vehicle."""
    schemas = structure.schemas.values()
    moves = [trip for schema in schemas for trip in _trips(structure, schema)]
    movable = {trip.at for trip in moves if trip.mover or len(structure.initial[trip.at.predicate]) <= 1}
    loadings = [each for schema in schemas for each in _loadings(structure, schema) if each.vehicle_at in movable]
    if not loadings:
        return None
    vehicle_at, cargo_at, *_ = loadings[0]
    loadings = [each for each in loadings if (each.vehicle_at, each.cargo_at) == (vehicle_at, cargo_at)]
    cargo = frozenset(name for each in loadings for name in each.cargo)
    cargo &= structure.objects_at(cargo_at.predicate, cargo_at.mover or 0)
    carriers = tuple(dict.fromkeys(node for each in loadings for node in each.carriers))
    carrying = {node.name for node in carriers if node.kind == "object"}
    hosts = {at: structure.objects_at(at.predicate, at.hosts[0]) for at in (cargo_at, *(trip.at for trip in moves))}
    places = frozenset(hosts[vehicle_at] | hosts[cargo_at]) - cargo - carrying
    # Some domains use the same objects as floors and as numbers of passengers. Those are no places.
    are_numbers = any(
        places & hosts[at] for at in hosts if at.predicate not in (vehicle_at.predicate, cargo_at.predicate)
    )
    if not places or cargo & carrying or are_numbers:
        return None
    is_named = vehicle_at.mover is not None
    trips = [trip for trip in moves if trip.at == vehicle_at]
    flying = frozenset(name for trip in trips if not trip.limits for name in trip.movers)
    regions = _regions(structure, trips)
    return Transport(
        placements=(vehicle_at, cargo_at, *(each.aboard for each in loadings)),
        places=places,
        cargo=cargo,
        vehicles=frozenset(carriers if is_named else [Node("nameless", vehicle_at.predicate)]),
        holds=() if is_named else carriers,
        flying=flying if any(trip.limits for trip in trips) else frozenset(),
        regions=regions if places <= regions.keys() else {},
    )


def _loadings(structure: Structure, schema: Schema) -> Iterator[_Loading]:
    """The action deletes (at ?cargo ?place), needs and keeps (at ?vehicle ?place), and adds (in ?cargo ?vehicle).

    A nameless vehicle's cargo is in a hold, as in (carry ?cargo ?gripper), or just (loaded ?cargo).
    """
    for (lying, cargo, place), parked, aboard in product(_both_ways(schema.deletes), schema.needs, schema.adds):
        is_at_place = is_variable(place) and parked.args.count(place) == 1 and len(parked.args) <= 2
        is_parked = is_at_place and cargo not in parked.args and parked not in schema.deletes
        if not is_parked or aboard.args.count(cargo) != 1 or aboard.predicate == lying.predicate:
            continue
        vehicle = _other(parked, place)
        carrier = vehicle or _other(aboard, cargo)
        if not carrier:
            inside, carriers = Placement(aboard.predicate, 0, (), "tray"), [Node("tray", aboard.predicate)]
        elif carrier in aboard.args and place not in aboard.args:
            inside = _placement(aboard, cargo, carrier)
            carriers = [Node("object", name) for name in structure.objects_for(schema, carrier)]
        else:
            continue
        vehicle_at, cargo_at = _placement(parked, vehicle, place), _placement(lying, cargo, place)
        yield _Loading(vehicle_at, cargo_at, inside, structure.objects_for(schema, cargo), carriers)


def _regions(structure: Structure, trips: list[_Trip]) -> dict[str, str]:
    """A trip that needs (in-city ?from ?city) and (in-city ?to ?city) divides the map into cities."""
    for trip in trips:
        for atom in trip.limits:
            if len(atom.args) == 2 and atom.bound({trip.target: trip.origin}) in trip.schema.needs:
                pairs = _placement(atom, trip.target, _other(atom, trip.target)).pairs(structure.task.problem.init)
                if len(dict(pairs)) == len(pairs):
                    return dict(pairs)
    return {}


def _placement(atom: Atom, mover: str, host: str) -> Placement:
    return Placement(atom.predicate, atom.args.index(mover) if mover else None, (atom.args.index(host),))


def _other(atom: Atom, term: str) -> str:
    """The atom's other argument, or "" if it has none."""
    return next((arg for arg in atom.args if arg != term), "")


def _both_ways(atoms: Iterable[Atom]) -> Iterator[tuple[Atom, str, str]]:
    """Each atom of two terms, with these in either order, since a domain may declare (on ?x ?y) either way round."""
    for atom in atoms:
        if len(set(atom.args)) == len(atom.args) == 2:
            yield atom, atom.args[0], atom.args[1]
            yield atom, atom.args[1], atom.args[0]


def _with_arguments(atoms: Iterable[Atom], *terms: str) -> list[Atom]:
    """The atoms whose arguments are exactly these terms, in any order."""
    return [atom for atom in atoms if sorted(atom.args) == sorted(terms) and atom.predicate != EQUALS]


def _predicate_on(atoms: Iterable[Atom], *terms: str) -> str:
    """The predicate of the first atom that has exactly these arguments, or "" if none has."""
    return next((atom.predicate for atom in _with_arguments(atoms, *terms)), "")
