"""Works out a task's `Roles`, once, from its actions, invariants and initial state, and never from its names."""

from collections.abc import Mapping
from functools import lru_cache

from planloop.pictures.patterns import find_piling, find_pushing, find_transport
from planloop.pictures.placements import choose_placements
from planloop.pictures.relations import roads_and_levels
from planloop.pictures.roles import Placement, Roles
from planloop.pictures.variables import StateVariables
from planloop.planning import Task
from planloop.structure import structure_of

_MANY_FACTS = 6
_Flags = dict[str, frozenset[str]]


@lru_cache(maxsize=16)
def roles_of(task: Task) -> Roles:
    structure = structure_of(task)
    variables = StateVariables(structure)
    piling, transport = find_piling(structure), find_transport(structure)
    known = [piling.on] if piling else []
    places: frozenset[str] = frozenset()
    if transport:
        known, places = [*transport.placements, *known], transport.places
    roads, levels = roads_and_levels(variables, places)
    places = places.union(*(pair for pairs in roads.values() for pair in pairs))
    placements = choose_placements(variables, known, places, set(levels))
    trays, vacancies = _trays_and_vacancies(variables, placements)
    if transport:
        cargo_at = frozenset([transport.placements[1].predicate])
        trays = {hold.name: cargo_at for hold in transport.holds if hold.kind == "tray"} | trays
    return Roles(
        placements=placements,
        places=places,
        roads=roads,
        levels=levels,
        variables={name: index for name, index in sorted(variables.varying) if name not in placements},
        trays=trays,
        vacancies=vacancies,
        defaults=_defaults(variables, taken={*placements, *trays, *vacancies}),
        piling=piling,
        pushing=find_pushing(structure),
        transport=transport,
    )


def _trays_and_vacancies(variables: StateVariables, placements: Mapping[str, Placement]) -> tuple[_Flags, _Flags]:
    """Finds the flags that share an invariant with placements.

    (holding ?key) is a tray: it excludes (at ?key ?place), of which the key is the mover. (free ?hand) is a vacancy: it
    excludes (carry ?ball ?hand), of which the hand is the host.
    """
    trays: _Flags = {}
    vacancies: _Flags = {}
    for invariant in variables.invariants:
        flags = {part.predicate for part in invariant.parts if part.arity == len(part.places) == 1}
        keys = {part.predicate: part.places for part in invariant.parts if part.predicate in placements}
        if keys and all(key == (placements[name].mover,) for name, key in keys.items()):
            trays |= {flag: frozenset(keys).union(trays.get(flag, ())) for flag in flags}
        elif keys and len(flags) == 1 and all(key == placements[name].hosts for name, key in keys.items()):
            vacancies[min(flags)] = frozenset(keys)
        elif len(flags) == len(invariant.parts) > 1 and _are_stages(variables, flags):
            trays |= dict.fromkeys(flags, frozenset())
    return trays, vacancies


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
