"""Works out a task's `Roles`, once, from its actions, invariants and initial state, and never from its names.

Most of the work is to choose the predicates that are drawn as positions. A thing can be drawn in only one box, so not
all that could be are.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from itertools import product

from planloop.pictures.patterns import find_piling, find_pushing, find_transport
from planloop.pictures.relations import roads_and_levels
from planloop.pictures.roles import Placement, Roles
from planloop.pictures.variables import StateVariables
from planloop.planning.task import Task
from planloop.structure import invariants_of, structure_of

_MANY_FACTS = 6


@lru_cache(maxsize=16)
def roles_of(task: Task) -> Roles:
    structure = structure_of(task)
    variables = StateVariables(structure)
    piling, transport = find_piling(structure), find_transport(structure)
    places = transport.places if transport else frozenset()
    roads, levels = roads_and_levels(variables, places)
    places = places.union(*(pair for pairs in roads.values() for pair in pairs))
    known = [*(transport.placements if transport else ()), *([piling.on] if piling else ())]
    candidates = [found for name in variables.changing if (found := _candidate(variables, name, places, set(levels)))]
    placements: dict[str, Placement] = {}
    for each in (*known, *(each for each in candidates if _is_sure(variables, each, candidates, places))):
        if each.predicate not in placements and _nest_finitely(variables, [*placements.values(), each]):
            placements[each.predicate] = each
    trays, vacancies = _trays_and_vacancies(variables, placements)
    return Roles(
        placements=placements | {name: Placement(name, 0, (), "tray") for name in trays},
        places=places,
        roads=roads,
        levels=levels,
        variables={name: index for name, index in sorted(variables.varying) if name not in placements},
        vacancies=vacancies,
        defaults=_defaults(variables, taken={*placements, *trays, *vacancies}),
        piling=piling,
        pushing=find_pushing(structure),
        transport=transport,
    )


def _candidate(variables: StateVariables, name: str, places: frozenset[str], levels: set[str]) -> Placement | None:
    """The way in which the predicate could place a thing, judging by the objects that stand in its arguments."""
    objects = [variables.objects_at(name, index) for index in range(variables.arity[name])]
    on_map = tuple(index for index, own in enumerate(objects) if own & places)
    numbers = tuple(index for index, own in enumerate(objects) if own and own <= levels)
    others = [index for index in range(len(objects)) if index not in on_map + numbers]
    varying = [index for index in range(len(objects)) if (name, index) in variables.varying]
    has_mover = len(others) == 1 and name in variables.structure.deleted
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

    It does if it puts things on the map or in a pile, or if an invariant makes it exclude every other candidate for the
    same thing. If a part has both (colour ?part ?c) and (size ?part ?s), neither is its position.
    """
    if one.kind != "in" or _hosts(variables, one) & places:
        return True
    rivals = (other for other in others if other != one and _movers(variables, other) & _movers(variables, one))
    pairs = ({(one.predicate, (one.mover,)), (other.predicate, (other.mover,))} for other in rivals)
    exclusive = [{part[:2] for part in invariant.parts} for invariant in variables.invariants]
    return all(any(pair <= parts for parts in exclusive) for pair in pairs)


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
    return {name for index in placement.hosts for name in variables.objects_at(placement.predicate, index)}


def _trays_and_vacancies(
    variables: StateVariables, placements: Mapping[str, Placement]
) -> tuple[list[str], dict[str, frozenset[str]]]:
    """Finds the flags that share an invariant with placements.

    (holding ?key) is a tray: it excludes (at ?key ?place), of which the key is the mover. (free ?hand) is a vacancy: it
    holds exactly when no (carry ?ball ?hand) does, of which the hand is the host. Flags such as waiting, started and
    shipped, which exclude each other, are trays too.
    """
    trays, vacancies = set[str](), {}
    always_one = {group.invariant for group in invariants_of(variables.task).groups if group.exactly_one}
    for invariant in variables.invariants:
        flags = {part.predicate for part in invariant.parts if part.arity == len(part.places) == 1}
        keys = {part.predicate: part.places for part in invariant.parts if part.predicate in placements}
        if keys and all(key == (placements[name].mover,) for name, key in keys.items()):
            trays |= flags
        elif keys and len(flags) == 1 and all(key == placements[name].hosts for name, key in keys.items()):
            if invariant in always_one:
                vacancies[min(flags)] = frozenset(keys)
        elif len(flags) == len(invariant.parts) > 1 and _are_stages(variables, flags):
            trays |= flags
    return sorted(trays - placements.keys()), vacancies


def _are_stages(variables: StateVariables, flags: set[str]) -> bool:
    """Whether several things have these flags, such as waiting, started and shipped, and no other changing fact."""
    things = set[str]().union(*(variables.objects_at(flag, 0) for flag in flags))
    others = (name for name in variables.changing if name not in flags)
    elsewhere = (variables.objects_at(name, index) for name in others for index in range(variables.arity[name]))
    return len(things) > 2 and all(map(things.isdisjoint, elsewhere))


def _defaults(variables: StateVariables, taken: set[str]) -> dict[str, str]:
    """Maps a predicate to its rarer opposite, such as open to locked, if every object starts with exactly one.

    The picture then marks only the locked ones.
    """
    if variables.task.temporal:
        return {}  # While a step is under way, an object may have neither.
    defaults, initial = {}, variables.structure.initial
    for pair in variables.structure.opposites:
        rare, usual = sorted(pair, key=lambda name: len(initial[name]))
        facts = [fact.args for name in pair for fact in initial[name]]
        objects = variables.objects_at(rare, 0) | variables.objects_at(usual, 0)
        is_complete = objects <= {args[0] for args in facts if args}
        if is_complete and len(set(facts)) == len(facts) >= _MANY_FACTS and taken.isdisjoint(pair):
            defaults[usual] = rare
    return defaults
