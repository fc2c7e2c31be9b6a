"""Sorts a task's static relations into roads between places, and orders of levels such as (next fuel1 fuel2)."""

from graphlib import CycleError, TopologicalSorter
from itertools import combinations, pairwise

from planloop.pictures.labels import natural_key
from planloop.pictures.roles import Pairs
from planloop.pictures.variables import StateVariables

_MAX_FLOORS = 12


def roads_and_levels(
    variables: StateVariables, known_places: frozenset[str]
) -> tuple[dict[str, Pairs], dict[str, tuple[int, int]]]:
    """The `roads` and the `levels` of `Roles`.

    A relation is a map if it mostly runs both ways between objects that things visit, or if moves follow it. It is
    an order of levels if it is a single chain of objects that have no state of their own.
    """
    relations = _static_relations(variables)
    ends = {name: {end for pair in pairs for end in pair} for name, pairs in relations.items()}
    sites = [variables.objects_at(*slot) for slot in variables.varying]
    roads = {}
    for name, pairs in relations.items():
        is_visited = any(len(site & ends[name]) > len(ends[name]) / 2 for site in sites)
        is_two_way = sum(pair[::-1] in pairs for pair in pairs) > len(pairs) / 2
        is_driven_on = name in variables.guards and bool(ends[name] & known_places)
        if is_driven_on or (is_two_way and (is_visited or variables.have_state(ends[name]))):
            roads[name] = pairs
    on_map = set[str]().union(*(ends[name] for name in roads))
    used = [variables.objects_at(name, index) for name in variables.changing for index in range(variables.arity[name])]
    levels: dict[str, tuple[int, int]] = {}
    for name, pairs in relations.items():
        chain = _chain(pairs)
        if chain and (name in roads or _are_floors(variables, ends[name])):
            roads[name] = pairs & {*pairwise(chain), *pairwise(reversed(chain))}
        elif chain and not variables.have_state(ends[name]):
            if any(len(objects & ends[name]) > 1 for objects in used) and not ends[name] & on_map:
                levels = {level: (rank, len(chain)) for rank, level in enumerate(chain)} | levels
        elif name in variables.guards and {origin for origin, _ in pairs} & {target for _, target in pairs}:
            roads[name] = pairs
    roads = {name: pairs for name, pairs in roads.items() if not any(origin in levels for origin, _ in pairs)}
    # Up and down are the two directions of one road.
    for name, other in combinations(roads, 2):
        if roads[other] == {pair[::-1] for pair in roads[name]}:
            roads[name], roads[other] = roads[name] | roads[other], frozenset()
    return roads, levels


def _static_relations(variables: StateVariables) -> dict[str, Pairs]:
    """The pairs that each static predicate links, if it has two arguments or moves follow it."""
    relations = {}
    for name, facts in variables.structure.initial.items():
        if facts and name in variables.task.static_predicates and (name in variables.guards or len(facts[0].args) == 2):
            origin, target = variables.guards.get(name, (0, 1))
            linked = ((fact.args[origin], fact.args[target]) for fact in facts)
            relations[name] = frozenset(pair for pair in linked if pair[0] != pair[1])
    return relations


def _chain(pairs: Pairs) -> list[str]:
    """The objects in order, if the relation allows exactly one order. Names only say which end is the low one."""
    order = TopologicalSorter[str]()
    for first, second in pairs:
        order.add(second, first)
    try:
        chain = list(order.static_order())
    except CycleError:
        return []
    if len(chain) < 2 or not pairs.issuperset(pairwise(chain)):
        return []
    return chain if natural_key(chain[0]) < natural_key(chain[-1]) else chain[::-1]


def _are_floors(variables: StateVariables, chain: set[str]) -> bool:
    """Whether the chain is like a lift's floors: a nameless thing travels along it, and others wait at its stops."""
    arity, initial = variables.arity, variables.structure.initial
    is_travelled = any(arity[name] == 1 and variables.objects_at(name, 0) & chain for name, _ in variables.varying)
    ties = (name for name in variables.task.static_predicates if arity[name] == 2)
    waiting = {fact.args[0] for name in ties for fact in initial[name] if fact.args[1] in chain} - chain
    return is_travelled and len(chain) <= _MAX_FLOORS and variables.have_state(waiting)
