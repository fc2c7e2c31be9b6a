"""Three patterns of action that give predicates their roles: stacking, pushing and loading.

Each is read from what an action needs, adds and deletes, and rests on no invariant. So a student's domain keeps its
picture when a slip in it has broken one.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

from planloop.pictures.roles import Node, Pairs, Piling, Placement, Pushing, Transport
from planloop.planning import EQUALS, Atom, is_variable
from planloop.structure import Move, Schema, Structure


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


def find_pushing(structure: Structure) -> Pushing | None:
    """In one action, a thing moves to where another was, and that one moves on."""
    pushes = [
        (schema, player, crate)
        for schema in structure.schemas.values()
        for player, crate in permutations(_plain_moves(schema), 2)
        if player.target == crate.origin and player.origin != crate.target
    ]
    if not pushes:
        return None
    links: dict[str, Pairs] = {}
    targets: set[str] = set()
    for schema, _, crate in pushes:
        static = structure.static_needs(schema)
        for atom in static:
            if {crate.origin, crate.target} <= set(atom.args) and is_variable(crate.origin):
                # The direction is a further argument, as in (next ?from ?to ?way), or else the predicate itself.
                ends = atom.args.index(crate.origin), atom.args.index(crate.target)
                for fact in structure.initial[atom.predicate]:
                    way = " ".join(arg for index, arg in enumerate(fact.args) if index not in ends) or atom.predicate
                    links[way] = links.get(way, frozenset()) | {(fact.args[ends[0]], fact.args[ends[1]])}
        if _predicate_on(schema.adds, _mover(crate)) and _predicate_on(static, crate.target):
            targets.update(structure.objects_for(schema, crate.target))
    schema, player, crate = pushes[0]
    players = _movers(structure, schema, player)
    if _placement_of_move(player) == _placement_of_move(crate) and not players.isdisjoint(
        _movers(structure, schema, crate)
    ):
        return None
    clear = _predicate_on((atom for atom in schema.needs if atom not in structure.static_needs(schema)), crate.target)
    return Pushing(_placement_of_move(player), _placement_of_move(crate), clear, players, links, frozenset(targets))


class _Loading(NamedTuple):
    """What one loading action shows. `carriers` are its vehicles, or the holds of a nameless one."""

    vehicle_at: Placement
    cargo_at: Placement
    aboard: Placement | None
    cargo: list[str]
    carriers: list[Node]


def find_transport(structure: Structure) -> Transport | None:
    """One action takes cargo from the place where a vehicle is, and another moves that vehicle."""
    schemas = structure.schemas.values()
    moves = [(schema, move) for schema in schemas for move in _plain_moves(schema)]
    movable = {_placement_of_move(move) for _, move in moves}
    movable = {at for at in movable if at.mover is not None or len(structure.initial[at.predicate]) <= 1}
    loadings = [each for schema in schemas for each in _loadings(structure, schema) if each.vehicle_at in movable]
    if not loadings:
        return None
    vehicle_at, cargo_at, *_ = loadings[0]
    loadings = [each for each in loadings if (each.vehicle_at, each.cargo_at) == (vehicle_at, cargo_at)]
    cargo = frozenset(name for each in loadings for name in each.cargo)
    carriers = tuple(dict.fromkeys(node for each in loadings for node in each.carriers))
    carrying = {node.name for node in carriers if node.kind == "object"}
    trips = [(schema, move) for schema, move in moves if _placement_of_move(move) == vehicle_at]
    places = frozenset[str]().union(*(structure.objects_at(at.predicate, at.hosts[0]) for at in (vehicle_at, cargo_at)))
    places -= cargo | carrying
    # Some domains use the same objects as floors and as numbers of passengers. Those are no places.
    counted = (move for _, move in moves if move.added.predicate not in (vehicle_at.predicate, cargo_at.predicate))
    are_numbers = any(places & structure.objects_at(move.added.predicate, move.place) for move in counted)
    if not places or cargo & carrying or are_numbers:
        return None
    is_named = vehicle_at.mover is not None
    unbound = [_movers(structure, *trip) for trip in trips if not _map_conditions(structure, *trip)]
    regions = _regions(structure, trips)
    return Transport(
        placements=(vehicle_at, cargo_at, *(each.aboard for each in loadings if each.aboard)),
        places=places,
        cargo=cargo,
        vehicles=frozenset(carriers if is_named else [Node("nameless", vehicle_at.predicate)]),
        holds=() if is_named else carriers,
        flying=frozenset[str]().union(*unbound) if len(unbound) < len(trips) else frozenset(),
        regions=regions if places <= regions.keys() else {},
    )


def _loadings(structure: Structure, schema: Schema) -> Iterator[_Loading]:
    """The action deletes (at ?cargo ?place), needs and keeps (at ?vehicle ?place), and adds (in ?cargo ?vehicle)."""
    for lying, cargo, place in _both_ways(schema.deletes):
        for parked in schema.needs:
            is_at_place = is_variable(place) and parked.args.count(place) == 1 and len(parked.args) <= 2
            if not is_at_place or cargo in parked.args or parked in schema.deletes:
                continue
            vehicle = _other(parked, place)
            for aboard in schema.adds:
                if aboard.args.count(cargo) != 1 or len(aboard.args) > 2 or aboard.predicate == lying.predicate:
                    continue
                carrier = _other(aboard, cargo)
                if carrier == vehicle or (not vehicle and carrier != place):
                    named = [Node("object", name) for name in structure.objects_for(schema, carrier)]
                    yield _Loading(
                        _placement(parked, vehicle, place),
                        _placement(lying, cargo, place),
                        _placement(aboard, cargo, carrier) if carrier else None,
                        structure.objects_for(schema, cargo),
                        named if carrier else [Node("tray", aboard.predicate)],
                    )


def _map_conditions(structure: Structure, schema: Schema, move: Move) -> list[Atom]:
    """The static relations that limit where the move may go."""
    return [atom for atom in structure.static_needs(schema) if len(atom.args) > 1 and move.target in atom.args]


def _regions(structure: Structure, trips: list[tuple[Schema, Move]]) -> dict[str, str]:
    """A trip that needs (in-city ?from ?city) and (in-city ?to ?city) divides the map into cities."""
    for schema, move in trips:
        for atom in _map_conditions(structure, schema, move):
            if len(atom.args) == 2 and atom.bound({move.target: move.origin}) in schema.needs:
                pairs = _placement(atom, move.target, _other(atom, move.target)).pairs(structure.task.problem.init)
                if len(dict(pairs)) == len(pairs):
                    return dict(pairs)
    return {}


def _plain_moves(schema: Schema) -> list[Move]:
    """The moves of one thing between two places, as in (at ?truck ?place) or (at-robot ?place)."""
    return [move for move in schema.moves if len(move.added.args) <= 2]


def _mover(move: Move) -> str:
    return _other(move.added, move.target)


def _movers(structure: Structure, schema: Schema, move: Move) -> frozenset[str]:
    return frozenset(structure.objects_for(schema, _mover(move)) if _mover(move) else ())


def _placement_of_move(move: Move) -> Placement:
    return Placement(move.added.predicate, 1 - move.place if len(move.added.args) == 2 else None, (move.place,))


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
