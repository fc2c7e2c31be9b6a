"""The patches that could change the truth of one condition.

As in Lin, Grastien and Bercher (AAAI 2023), a fix must touch the condition itself, the initial state, or an effect
of an earlier step on a fact that the condition reads. So only those patches are made.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, islice, product
from operator import contains
from typing import TypeAlias, cast

from planloop.modelling.evidence import Discrepancy
from planloop.modelling.initial import invariant_repairs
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
    Rewrite,
    atom_of,
    condition_leaves,
    condition_sites,
    conditions_of,
    effect_sites,
)
from planloop.planning import (
    EQUALS,
    Action,
    Add,
    Atom,
    Binding,
    Delete,
    Formula,
    Not,
    Parameter,
    Step,
    Task,
    When,
    World,
    bound_effect,
    conjuncts,
    is_variable,
    literals,
    supertypes,
)
from planloop.structure import schema_of, structure_of
from planloop.validation import WrongType

Want: TypeAlias = tuple[Atom, bool]
"""A fact, in which a variable stands for any object, and the truth value that would help."""

Uses: TypeAlias = Mapping[str, Sequence[Binding]]
"""For each action, the ways in which it was used. A variable that is left out may have any value."""

_MAX_RENAMED = 60
_MAX_TUPLES = 5000
"""The choices of arguments that are tried for one predicate at one site."""


def candidates(task: Task, found: Discrepancy) -> Iterator[Change]:
    """Every change of a literal or a type that might remove the discrepancy."""
    if found.step and isinstance(fault := found.fault, WrongType):
        parameter = task.domain.actions[found.step.action].parameters[fault.position - 1]
        yield from type_patches(task, found.step.action, parameter, fault.name)
        return
    uses, wants = uses_of(task, found.earlier), wants_of(task, found.condition, found.wanted)
    binding = task.domain.actions[found.step.action].bind(found.step.args) if found.step else {}
    yield from condition_patches(task, found.step.action if found.step else GOAL, wants, binding)
    if found.step and not found.wanted:
        yield from _further_conditions(task, task.domain.actions[found.step.action], binding, found.world(task))
    for want in wants:
        yield from effect_patches(task, want, uses)
    for want in wants:
        yield from initial_patches(task, want)
    yield from invariant_repairs(task)
    for name in dict.fromkeys([*uses, found.step.action] if found.step else uses):
        yield from rewrites(task, task.domain.actions[name])


def uses_of(task: Task, steps: Iterable[Step]) -> Uses:
    uses: dict[str, list[Binding]] = {}
    for step in dict.fromkeys(steps):
        uses.setdefault(step.action, []).append(task.domain.actions[step.action].bind(step.args))
    return uses


def wants_of(task: Task, condition: Formula, wanted: bool) -> list[Want]:
    """The facts on which the condition depends, through rules and conditional effects too."""
    wants = list(dict.fromkeys(literals(condition, wanted)))
    followed: set[tuple[str, bool]] = set()
    for atom, value in wants:
        if (atom.predicate, value) not in followed:
            followed.add((atom.predicate, value))
            wants += [want for want in dict.fromkeys(_conditions_for(task, atom.predicate, value)) if want not in wants]
    return wants


def _conditions_for(task: Task, predicate: str, value: bool) -> Iterator[Want]:
    """The literals by which a rule or a conditional effect gives the predicate this value."""
    for axiom in task.domain.axioms:
        if axiom.predicate == predicate:
            yield from literals(axiom.body, value)
    for adds in (True, False):
        pattern = Atom(predicate, ("?",) * len(task.domain.predicates.get(predicate, ())))
        for schema, _ in structure_of(task).achievers(pattern, adds):
            # These are the conditions of the `when` around the effect.
            own = set(literals(schema.action.all_conditions, adds == value))
            yield from (want for want in literals(schema.condition, adds == value) if want not in own)


def initial_patches(task: Task, want: Want) -> Iterator[Change]:
    """Adds the fact, removes it, or makes it out of one that is nearly the same."""
    fact, value = want
    if not _is_basic(task, fact.predicate):
        return
    site, listed = PatchSite(INIT), structure_of(task).initial[fact.predicate]
    if not value:
        for each in listed:
            if _may_be(each, fact):
                yield Patch("superfluous", site, each, None)
                yield from (patch for patch in variants(task, site, each) if patch.kind == "swapped-arguments")
        return
    choices = [
        [name for name in structure_of(task).objects_fitting(fact.predicate, place) if is_variable(arg) or name == arg]
        for place, arg in enumerate(fact.args)
    ]
    for args in islice(product(*choices), _MAX_TUPLES // 10):
        if (new := Atom(fact.predicate, args)) not in listed:
            yield Patch("missing-initial-fact", site, None, new)
    if fact not in listed and all(choices) and not any(map(is_variable, fact.args)):
        for each in task.problem.init:
            if kind := _slip_between(each, fact):
                yield Patch(kind, site, each, fact)
    if not listed:
        yield from _renamings(task, fact.predicate)


def _slip_between(written: Atom, meant: Atom) -> PatchKind | None:
    """The single slip that would turn the meant fact into the written one, if there is one."""
    if written.predicate != meant.predicate:
        return "wrong-predicate" if written.args == meant.args else None
    differing = sum(one != other for one, other in zip(written.args, meant.args, strict=True))
    if differing == 2 and sorted(written.args) == sorted(meant.args):
        return "swapped-arguments"
    return "wrong-object" if differing == 1 else None


def _renamings(task: Task, predicate: str) -> Iterator[Rewrite]:
    """For a predicate with no facts: all those of another become its own, as (connected a b) becomes (road a b)."""
    choices = [
        structure_of(task).objects_fitting(predicate, at) for at in range(len(task.domain.predicates[predicate]))
    ]
    for facts in structure_of(task).initial.values():
        fits = (len(fact.args) == len(choices) and all(map(contains, choices, fact.args)) for fact in facts)
        if 1 < len(facts) <= _MAX_RENAMED and all(fits):
            patches = (Patch("wrong-predicate", PatchSite(INIT), fact, Atom(predicate, fact.args)) for fact in facts)
            yield Rewrite("wrong-predicate", tuple(patches))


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


def rewrites(task: Task, action: Action) -> Iterator[Rewrite]:
    """Two variables exchanged throughout the action's effect, and each literal moved to another of its times."""
    sites = [(site, effects) for site, effects in effect_sites(action) if site.within is None]
    for one, other in combinations(action.parameters, 2):
        exchanged = {one.name: other.name, other.name: one.name}
        patches = [
            Patch("wrong-variable", site, effect, new)
            for site, effects in sites
            for effect in effects
            if (new := cast(Leaf, bound_effect(effect, exchanged))) not in effects
        ]
        if one.types == other.types and len(patches) > 1:
            yield Rewrite("exchanged-variables", tuple(patches), (one.name, other.name))
    if action.durative:
        leaves: list[tuple[PatchSite, Leaf]] = [(site, effect) for site, effects in sites for effect in effects]
        required = set[object](conjuncts(action.all_conditions))
        leaves += [each for each in conditions_of(task, action.name) if each[1] in required]
        for site, leaf in leaves:
            for part in EFFECT_PARTS if site.part in EFFECT_PARTS else CONDITION_PARTS:
                if part != site.part:
                    there = Patch("wrong-time", replace(site, part=part), None, leaf)
                    yield Rewrite("wrong-time", (Patch("wrong-time", site, leaf, None), there))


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
    atom = atom_of(leaf)
    return atom is not None and any(_may_be(atom.bound(binding), fact) for binding in bindings)


def condition_patches(task: Task, owner: str, wants: Sequence[Want], binding: Binding) -> Iterator[Patch]:
    """Changes a literal of an action's conditions, or of the goal, that stands for one of the facts."""
    for site, leaf in conditions_of(task, owner):
        if (atom := atom_of(leaf)) and any(_may_be(atom.bound(binding), fact) for fact, _ in wants):
            yield from variants(task, site, leaf)


def _further_conditions(task: Task, action: Action, binding: Binding, world: World) -> Iterator[Patch]:
    """New preconditions that would stop the step: each literal that is false for it, and each narrower type."""
    for parameter, kind in product(action.parameters, task.domain.types):
        objects = task.objects_of((kind,))
        if objects and binding[parameter.name] not in objects and supertypes(task.domain, [kind]) & {*parameter.types}:
            yield Patch("wrong-type", PatchSite(action.name, PARAMETERS), parameter, Parameter(parameter.name, (kind,)))
    for site in condition_sites(action)[:2]:
        for predicate, slots in task.domain.predicates.items():
            for args in islice(product(*(terms_for(task, site, slot) for slot in slots)), _MAX_TUPLES):
                if len(set(args)) == len(args):
                    atom = Atom(predicate, args)
                    yield Patch("missing-precondition", site, None, Not(atom) if world.holds(atom, binding) else atom)
        for first, second in combinations(binding, 2):
            if binding[first] == binding[second]:
                yield Patch("missing-precondition", site, None, Not(Atom(EQUALS, (first, second))))


def variants(task: Task, site: PatchSite, leaf: Leaf) -> Iterator[Patch]:
    """The literal with its sign turned, two arguments swapped or one replaced, and its removal."""
    atom = atom_of(leaf)
    if atom is None:
        return
    # To negate a goal would fit any plan that misses it.
    if site.owner != INIT and (site.owner != GOAL or leaf is not atom):
        opposites: dict[type, Leaf] = {Add: Delete(atom), Delete: Add(atom), Atom: Not(atom), Not: atom}
        yield Patch("wrong-sign", site, leaf, opposites[type(leaf)])
    slots = task.domain.predicates.get(atom.predicate, (Parameter("?a"), Parameter("?b")))
    for kind, args in other_arguments(task, site, atom.args, slots):
        other = Atom(atom.predicate, args)
        yield Patch(kind, site, leaf, other if isinstance(leaf, Atom) else type(leaf)(other))  # type: ignore[arg-type, call-arg]
    yield Patch("superfluous", site, leaf, None)


def other_arguments(
    task: Task, site: PatchSite, args: tuple[str, ...], slots: Sequence[Parameter]
) -> Iterator[tuple[PatchKind, tuple[str, ...]]]:
    """The arguments with two swapped or one replaced, wherever the types allow."""
    fitting = [terms_for(task, site, slot) for slot in slots]
    for first, second in combinations(range(len(args)), 2):
        if args[first] != args[second] and args[first] in fitting[second] and args[second] in fitting[first]:
            swapped = list(args)
            swapped[first], swapped[second] = args[second], args[first]
            yield "swapped-arguments", tuple(swapped)
    for place, terms in enumerate(fitting):
        for term in terms:
            # An object in place of its variable would make a quantified goal say much less.
            if term != args[place] and not (site.owner == GOAL and is_variable(args[place]) and not is_variable(term)):
                kind: PatchKind = "wrong-variable" if is_variable(term) or is_variable(args[place]) else "wrong-object"
                yield kind, (*args[:place], term, *args[place + 1 :])


def terms_for(task: Task, site: PatchSite, slot: Parameter) -> list[str]:
    """The variables and objects that may be written at the site as an argument of this type."""
    variables = [each.name for each in site.variables if not supertypes(task.domain, each.types).isdisjoint(slot.types)]
    objects = task.objects_of(slot.types)
    return variables + [
        name for name in (objects if site.owner in (INIT, GOAL) else task.domain.constants) if name in objects
    ]


def _liftings(task: Task, site: PatchSite, fact: Atom, binding: Binding) -> Iterator[Atom]:
    """The atoms that can be written at the site for the fact: (clear ?y) for (clear b), if ?y is bound to b."""
    types = {variable.name: variable.types for variable in site.variables}

    def may_stand_for(term: str, arg: str) -> bool:
        value = binding.get(term, term)
        return is_variable(arg) or value == arg or (is_variable(value) and arg in task.objects_of(types[term]))

    slots = zip(fact.args, task.domain.predicates[fact.predicate], strict=True)
    choices = [[term for term in terms_for(task, site, slot) if may_stand_for(term, arg)] for arg, slot in slots]
    return (Atom(fact.predicate, args) for args in islice(product(*choices), _MAX_TUPLES))


def _uses_forall_variable(site: PatchSite, atom: Atom) -> bool:
    """Inside a `forall`, an effect that uses none of its variables would be better written outside."""
    variables = getattr(site.within, "variables", ())
    return not variables or any(variable.name in atom.args for variable in variables)


def _may_be(atom: Atom, fact: Atom) -> bool:
    """Whether the two can be one fact, if a variable in either stands for any object."""
    return atom.predicate == fact.predicate and all(
        one == other or is_variable(one) or is_variable(other) for one, other in zip(atom.args, fact.args, strict=True)
    )


def _is_basic(task: Task, predicate: str) -> bool:
    return predicate != EQUALS and predicate not in task.derived_predicates
