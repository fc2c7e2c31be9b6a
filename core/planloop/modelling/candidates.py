"""The patches that could change the truth of one condition.

As in Lin, Grastien and Bercher (AAAI 2023), a fix must touch the condition itself, the initial state, or an effect
of an earlier step on a fact that the condition reads. So only those patches are made.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, islice, product, starmap
from operator import contains
from typing import TypeAlias, cast

from planloop.modelling.evidence import Discrepancy, Evidence
from planloop.modelling.initial import invariant_repairs
from planloop.modelling.numbers import numeric_patches
from planloop.modelling.patches import (
    CONDITION_PARTS,
    CONSTANTS,
    EFFECT_PARTS,
    GOAL,
    INIT,
    OBJECTS,
    PARAMETERS,
    Change,
    Leaf,
    Patch,
    PatchKind,
    PatchSite,
    atom_of,
    condition_leaves,
    condition_sites,
    conditions_of,
    effect_sites,
)
from planloop.modelling.variants import MAX_TUPLES, calls_at, terms_for, variants
from planloop.planning.domain import Action
from planloop.planning.effects import Add, Delete, When, bound_effect
from planloop.planning.expressions import Binding
from planloop.planning.formulas import EQUALS, Atom, Formula, Not, Parameter, conjuncts, is_variable, literals
from planloop.planning.task import Task, supertypes
from planloop.planning.world import World
from planloop.structure import schema_of, structure_of, unify
from planloop.validation import WrongType

Want: TypeAlias = tuple[Atom, bool]
"""A fact, in which a variable stands for any object, and the truth value that would help."""

Uses: TypeAlias = Mapping[str, Sequence[Binding]]
"""For each action, the ways in which it was used. A variable that is left out may have any value."""

_MAX_RENAMED = 60


def candidates(task: Task, evidence: Evidence, found: Discrepancy) -> Iterator[Change]:
    """Every change of a literal, a number or a type that might remove the discrepancy."""
    action = task.domain.actions[found.step.action] if found.step else None
    if action and isinstance(fault := found.fault, WrongType):
        yield from singly(type_patches(task, action.name, action.parameters[fault.position - 1], fault.name))
        return
    uses: dict[str, list[Binding]] = {}
    for step in dict.fromkeys(found.earlier):
        uses.setdefault(step.action, []).append(task.domain.actions[step.action].bind(step.args))
    wants = _wants(task, found.condition, found.wanted)
    binding = action.bind(found.step.args) if action and found.step else {}
    yield from singly(numeric_patches(task, evidence, found))
    for site, leaf in conditions_of(task, action.name if action else GOAL):
        if any(_touches(leaf, fact, [binding]) for fact, _ in wants):
            yield from singly(variants(task, site, leaf))
    if action and not found.wanted:
        yield from singly(_further_conditions(task, action, binding, found.world(task)))
    for want in wants:
        yield from singly(effect_patches(task, want, uses))
    for want in wants:
        yield from initial_changes(task, want)
    yield from invariant_repairs(task)
    for name in dict.fromkeys([*uses, action.name] if action else uses):
        yield from rewrites(task, task.domain.actions[name])


def singly(patches: Iterable[Patch]) -> Iterator[Change]:
    return ((patch,) for patch in patches)


def _wants(task: Task, condition: Formula, wanted: bool) -> list[Want]:
    """The facts on which the condition depends, through rules and conditional effects too."""
    wants = list(dict.fromkeys(literals(condition, wanted)))
    for atom, value in wants:
        rules = (rule for rule in task.domain.axioms if rule.predicate == atom.predicate)
        behind = [want for rule in rules for want in literals(rule.body, value)]
        for adds in (True, False):
            for schema, _ in structure_of(task).achievers(atom, adds):
                behind += literals(schema.guard, adds == value)
        wants += [want for want in dict.fromkeys(behind) if want not in wants]
    return wants


def initial_changes(task: Task, want: Want) -> Iterator[Change]:
    """Adds the fact to :init, removes it, or makes it out of one that is nearly the same."""
    (fact, value), structure, site = want, structure_of(task), PatchSite(INIT)
    if not _is_basic(task, fact.predicate):
        return
    listed = structure.initial[fact.predicate]
    if not value:
        for each in (each for each in listed if unify(each, fact) is not None):
            yield from singly(patch for patch in variants(task, site, each) if patch.kind != "wrong-object")
        return
    fitting = [structure.objects_fitting(fact.predicate, place) for place in range(len(fact.args))]
    choices = [names if is_variable(arg) else {arg} & {*names} for arg, names in zip(fact.args, fitting, strict=True)]
    for args in islice(product(*choices), MAX_TUPLES // 10):
        if (new := Atom(fact.predicate, args)) not in listed:
            yield (Patch("missing-initial-fact", site, None, new),)
    if fact not in listed and all(choices) and not any(map(is_variable, fact.args)):
        for each in task.problem.init:
            if kind := _slip_between(each, fact):
                yield (Patch(kind, site, each, fact),)
    if not listed:
        # All the facts of another predicate may have been meant for this one, as (connected a b) for (road a b).
        for facts in structure.initial.values():
            fits = (len(each.args) == len(fitting) and all(map(contains, fitting, each.args)) for each in facts)
            if 1 < len(facts) <= _MAX_RENAMED and all(fits):
                yield tuple(Patch("wrong-predicate", site, each, Atom(fact.predicate, each.args)) for each in facts)


def _slip_between(written: Atom, meant: Atom) -> PatchKind | None:
    """The single slip that would turn the meant fact into the written one, if there is one."""
    if written.predicate != meant.predicate:
        return "wrong-predicate" if written.args == meant.args else None
    differing = sum(one != other for one, other in zip(written.args, meant.args, strict=True))
    if differing == 2 and sorted(written.args) == sorted(meant.args):
        return "swapped-arguments"
    return "wrong-object" if differing == 1 else None


def type_patches(task: Task, action: str, parameter: Parameter, name: str) -> list[Patch]:
    """Lets the object stand for the parameter, by giving it that type or the parameter a wider one."""
    domain, declared = task.domain, task.objects[name]
    site = PatchSite(OBJECTS if name in task.problem.objects else CONSTANTS)
    patches = [Patch("wrong-type", site, Parameter(name, declared), Parameter(name, parameter.types[:1]))]
    shared = sorted(supertypes(domain, declared) & supertypes(domain, parameter.types))
    wider = Parameter(parameter.name, (max(shared, key=lambda kind: len(supertypes(domain, [kind]))),))
    if action in domain.actions and _can_widen(task, domain.actions[action], parameter, wider):
        patches.append(Patch("wrong-type", PatchSite(action, PARAMETERS), parameter, wider))
    # The object is the likelier slip if it has the parent type, or if no object has the parameter's.
    return patches if wider.types == declared or not task.objects_of(parameter.types) else patches[::-1]


def _can_widen(task: Task, action: Action, parameter: Parameter, wider: Parameter) -> bool:
    """Whether each predicate in which the action's parameter stands takes the wider type too."""
    for atom in schema_of(action).merged.atoms:
        for term, slot in zip(atom.args, task.domain.predicates.get(atom.predicate, ()), strict=False):
            if term == parameter.name and supertypes(task.domain, wider.types).isdisjoint(slot.types):
                return False
    return parameter in action.parameters


def rewrites(task: Task, action: Action) -> Iterator[Change]:
    """Two variables exchanged throughout the action's effect, and each literal moved to another of its times."""
    lists = [(site, effects) for site, effects in effect_sites(action) if site.within is None]
    for pair in combinations(action.parameters, 2):
        exchanged = {pair[0].name: pair[1].name, pair[1].name: pair[0].name}
        patches = tuple(
            Patch("exchanged-variables", replace(site, variables=pair), effect, new)
            for site, effects in lists
            for effect in effects
            if (new := cast(Leaf, bound_effect(effect, exchanged))) not in effects
        )
        if pair[0].types == pair[1].types and len(patches) > 1:
            yield patches
    if action.durative:
        leaves: list[tuple[PatchSite, Leaf]] = [(site, effect) for site, effects in lists for effect in effects]
        required = set[object](conjuncts(action.all_conditions))
        leaves += [each for each in conditions_of(task, action.name) if each[1] in required]
        for site, leaf in leaves:
            for part in EFFECT_PARTS if site.part in EFFECT_PARTS else CONDITION_PARTS:
                if part != site.part:
                    there = replace(site, part=part)
                    yield Patch("wrong-time", site, leaf, None), Patch("wrong-time", there, None, leaf)


def effect_patches(task: Task, want: Want, uses: Uses) -> Iterator[Patch]:
    """Gives one of the steps an effect that helps, or takes away one that does harm."""
    fact, value = want
    helpful = Add if value else Delete
    if not _is_basic(task, fact.predicate):
        return
    for name, bindings in uses.items():
        for site, effects in effect_sites(task.domain.actions[name]):
            for atom in dict.fromkeys(atom for binding in bindings for atom in _liftings(task, site, fact, binding)):
                if helpful(atom) not in effects and _uses_forall_variable(site, atom):
                    yield Patch("missing-add" if value else "missing-delete", site, None, helpful(atom))
            for effect in effects:
                if not isinstance(effect, Add | Delete) or effect.atom.predicate != fact.predicate:
                    continue
                harms = not isinstance(effect, helpful) and _touches(effect, fact, bindings)
                for patch in variants(task, site, effect):
                    if harms or (isinstance(patch.new, helpful) and _touches(patch.new, fact, bindings)):
                        yield patch
            if isinstance(site.within, When) and any(_touches(effect, fact, bindings) for effect in effects):
                for inner, leaf in condition_leaves(site, site.within.condition):
                    yield from variants(task, inner, leaf)


def _touches(leaf: Leaf, fact: Atom, bindings: Sequence[Binding]) -> bool:
    """Whether the leaf stands for the fact in one of these steps."""
    atom = atom_of(leaf)
    return atom is not None and any(unify(atom.bound(binding), fact) is not None for binding in bindings)


def _further_conditions(task: Task, action: Action, binding: Binding, world: World) -> Iterator[Patch]:
    """New preconditions that would stop the step: each literal that is false for it, and each narrower type."""
    for parameter, kind in product(action.parameters, task.domain.types):
        objects = task.objects_of((kind,))
        if objects and binding[parameter.name] not in objects and supertypes(task.domain, [kind]) & {*parameter.types}:
            yield Patch("wrong-type", PatchSite(action.name, PARAMETERS), parameter, Parameter(parameter.name, (kind,)))
    for site in condition_sites(action)[:2]:
        for atom in starmap(Atom, calls_at(task, site, task.domain.predicates)):
            yield Patch("missing-precondition", site, None, Not(atom) if world.holds(atom, binding) else atom)
        for first, second in combinations(binding, 2):
            if binding[first] == binding[second]:
                yield Patch("missing-precondition", site, None, Not(Atom(EQUALS, (first, second))))


def _liftings(task: Task, site: PatchSite, fact: Atom, binding: Binding) -> Iterator[Atom]:
    """The atoms that can be written at the site for the fact: (clear ?y) for (clear b), if ?y is bound to b."""
    types = {variable.name: variable.types for variable in site.variables}

    def may_stand_for(term: str, arg: str) -> bool:
        value = binding.get(term, term)
        return is_variable(arg) or value == arg or (is_variable(value) and arg in task.objects_of(types[term]))

    slots = zip(fact.args, task.domain.predicates[fact.predicate], strict=True)
    choices = [[term for term in terms_for(task, site, slot) if may_stand_for(term, arg)] for arg, slot in slots]
    return (Atom(fact.predicate, args) for args in islice(product(*choices), MAX_TUPLES))


def _uses_forall_variable(site: PatchSite, atom: Atom) -> bool:
    """Inside a `forall`, an effect that uses none of its variables would be better written outside."""
    variables = getattr(site.within, "variables", ())
    return not variables or any(variable.name in atom.args for variable in variables)


def _is_basic(task: Task, predicate: str) -> bool:
    return predicate != EQUALS and predicate not in task.derived_predicates
