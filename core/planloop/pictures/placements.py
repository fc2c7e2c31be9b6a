"""Chooses the predicates that are drawn as positions. A thing can be drawn in only one box, so not all can be."""

from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import permutations, product

from planloop.pictures.roles import Placement
from planloop.pictures.variables import StateVariables


def choose_placements(
    variables: StateVariables, known: Sequence[Placement], places: frozenset[str], levels: set[str]
) -> dict[str, Placement]:
    """Takes those `known` from a pattern, the sure candidates, and the ways of being carried."""
    candidates = [found for name in variables.changing if (found := _candidate(variables, name, places, levels))]
    sure = [each for each in candidates if _is_sure(variables, each, candidates, places)]
    chosen: dict[str, Placement] = {}
    for each in (*known, *sure, *_carried(variables, sure)):
        if each.predicate not in chosen and _nest_finitely(variables, [*chosen.values(), each]):
            chosen[each.predicate] = each
    return chosen


def _candidate(variables: StateVariables, name: str, places: frozenset[str], levels: set[str]) -> Placement | None:
    """The way in which the predicate could place a thing, judging by the objects that stand in its arguments."""
    objects = [variables.objects_at(name, index) for index in range(variables.arity[name])]
    on_map = tuple(index for index, own in enumerate(objects) if own & places)
    numbers = tuple(index for index, own in enumerate(objects) if own and own <= levels)
    others = [index for index in range(len(objects)) if index not in on_map + numbers]
    varying = [index for index in range(len(objects)) if (name, index) in variables.varying]
    has_mover = len(others) == 1 and name in variables.deleted
    if numbers:
        are_coordinates = has_mover and len(numbers) == 2 and not on_map
        return Placement(name, others[0], numbers, "coordinates") if are_coordinates else None
    if on_map:
        fits = has_mover if len(on_map) > 1 else len(others) <= 1 and on_map[0] in varying
        return Placement(name, next(iter(others), None), on_map) if fits else None
    if len(objects) != 2 or not varying:
        return None
    if objects[0] & objects[1]:
        return Placement(name, 1 - varying[-1], (varying[-1],), "on")

    def merit_as_host(index: int) -> tuple[bool, int, int, int]:
        """Both arguments vary in (carry ?ball ?hand). The ball is the mover, as it can also be (at ?ball ?room)."""
        mover = (name, (1 - index,))
        groups = (each.parts for each in variables.invariants if any(part[:2] == mover for part in each.parts))
        whereabouts = max((sum(part.arity > 1 for part in parts) for parts in groups), default=0)
        return (name, index) in variables.moved, whereabouts, -len(objects[index]), index

    host = max(varying, key=merit_as_host)
    return Placement(name, 1 - host, (host,))


def _is_sure(variables: StateVariables, one: Placement, others: Sequence[Placement], places: frozenset[str]) -> bool:
    """Whether the candidate really says where a thing is.

    It does if it puts things on the map or in a pile, or if it excludes every other candidate for the same thing. If a
    part has both (colour ?part ?c) and (size ?part ?s), neither is its position.
    """
    if one.kind != "in" or _hosts(variables, one) & places:
        return True
    rivals = (other for other in others if other != one and _movers(variables, other) & _movers(variables, one))
    return all(_are_exclusive(variables, one, other) for other in rivals)


def _are_exclusive(variables: StateVariables, one: Placement, other: Placement) -> bool:
    wanted = {(one.predicate, (one.mover,)), (other.predicate, (other.mover,))}
    return any(wanted <= {part[:2] for part in invariant.parts} for invariant in variables.invariants)


def _carried(variables: StateVariables, placements: Sequence[Placement]) -> Iterator[Placement]:
    """Placements such as (in ?parcel ?truck), which an action adds as it takes the parcel from its place."""
    located = set[str]().union(*(_movers(variables, each) for each in placements))
    for placement, schema in product(placements, variables.schemas):
        leaving = dict(placement.pairs(schema.deletes)).keys() - dict(placement.pairs(schema.adds))
        for name, terms in (atom for atom in schema.adds if atom.predicate in variables.deleted):
            for mover, host in permutations(range(len(terms)), 2):
                if terms[mover] in leaving and variables.objects_at(name, host) & located:
                    yield Placement(name, mover, (host,))


def _nest_finitely(variables: StateVariables, placements: Sequence[Placement]) -> bool:
    """Whether no kind of thing ends up inside its own kind, which would need an endless box. Piles may be of one."""
    outside = TopologicalSorter[Placement]()
    for inner, outer in product(placements, repeat=2):
        if _hosts(variables, inner) & _movers(variables, outer) and not inner.kind == outer.kind == "on":
            outside.add(inner, outer)
    try:
        outside.prepare()
    except CycleError:
        return False
    return True


def _movers(variables: StateVariables, placement: Placement) -> set[str]:
    return set() if placement.mover is None else variables.objects_at(placement.predicate, placement.mover)


def _hosts(variables: StateVariables, placement: Placement) -> set[str]:
    return variables.objects_at(placement.predicate, placement.hosts[0])
