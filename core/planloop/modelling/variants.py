"""What can be written at a site, and the near misses of a literal, a comparison or an effect."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, islice, product, starmap
from typing import Any

from planloop.modelling.patches import GOAL, INIT, Leaf, Patch, PatchKind, PatchSite
from planloop.planning.effects import Add, Delete, Update
from planloop.planning.expressions import Amount, Arithmetic, FunctionTerm
from planloop.planning.formulas import Atom, Comparison, Not, Parameter, comparisons, is_variable
from planloop.planning.task import Task, supertypes

MAX_TUPLES = 5000
"""The choices of arguments that are tried for one predicate at one site."""
MAX_TERMS = 20
"""The same for one function."""

_OPPOSITES = {"<": ">", "<=": ">=", "increase": "decrease", "scale-up": "scale-down"}
_OPPOSITES |= {other: one for one, other in _OPPOSITES.items()}
_NEAR = {"<": ["<="], "<=": ["<"], ">": [">="], ">=": [">"], "=": ["<=", ">="]}
_NEAR |= {"increase": ["assign"], "decrease": ["assign"], "assign": ["increase", "decrease"]}


def variants(task: Task, site: PatchSite, leaf: Leaf) -> Iterator[Patch]:
    """The patches that replace the leaf by a near miss, and the one that removes it."""
    # To negate a goal would fit any plan that misses it.
    if isinstance(leaf, Atom) and site.owner not in (INIT, GOAL):
        yield Patch("wrong-sign", site, leaf, Not(leaf))
    yield from (Patch(kind, site, leaf, new) for kind, new in _near_misses(task, site, leaf))
    yield Patch("superfluous", site, leaf, None)


def _near_misses(task: Task, site: PatchSite, item: Any) -> Iterator[tuple[PatchKind, Any]]:
    """The item with one slip anywhere in it: another sign, operator, argument or amount."""
    match item:
        case Atom(name, args) | FunctionTerm(name, args):
            declared = task.domain.predicates if isinstance(item, Atom) else task.domain.functions
            slots = declared.get(name, [Parameter("?any")] * len(args))
            yield from ((kind, type(item)(name, other)) for kind, other in _other_arguments(task, site, args, slots))
        case Not(part):
            yield "wrong-sign", part
            yield from ((kind, Not(other)) for kind, other in _near_misses(task, site, part))
        case Add(atom) | Delete(atom):
            yield "wrong-sign", Delete(atom) if isinstance(item, Add) else Add(atom)
            yield from ((kind, type(item)(other)) for kind, other in _near_misses(task, site, atom))
        case Comparison(operator, left, right) | Update(operator, left, right):
            make: Any = type(item)
            if operator in _OPPOSITES:
                yield "wrong-sign", make(_OPPOSITES[operator], left, right)
            yield from (("wrong-operator", make(other, left, right)) for other in _NEAR.get(operator, ()))
            yield from ((kind, make(operator, other, right)) for kind, other in _near_misses(task, site, left))
            yield from ((kind, make(operator, left, other)) for kind, other in _near_misses(task, site, right))
            for other in amounts_at(task, site):
                if other not in (left, right):
                    yield "wrong-number", make(operator, left, other)
        case Arithmetic(operator, operands):
            if operator in "+-" and len(operands) == 2:
                yield "wrong-sign", replace(item, operator="-" if operator == "+" else "+")
            for place, operand in enumerate(operands):
                for kind, other in _near_misses(task, site, operand):
                    yield kind, Arithmetic(operator, (*operands[:place], other, *operands[place + 1 :]))


def _other_arguments(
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
    known = objects if site.owner in (INIT, GOAL) else task.domain.constants
    return variables + [name for name in known if name in objects]


def calls_at(
    task: Task, site: PatchSite, declared: Mapping[str, Sequence[Parameter]], most: int = MAX_TUPLES
) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each of these predicates or functions, with each choice of distinct arguments that can be written at the site."""
    for name, slots in declared.items():
        choices = islice(product(*(terms_for(task, site, slot) for slot in slots)), most)
        yield from ((name, args) for args in choices if len(set(args)) == len(args))


def function_terms_at(task: Task, site: PatchSite, functions: Collection[str]) -> list[FunctionTerm]:
    declared = {name: slots for name, slots in task.domain.functions.items() if name in functions}
    return list(starmap(FunctionTerm, calls_at(task, site, declared, MAX_TERMS)))


def amounts_at(task: Task, site: PatchSite) -> list[Amount]:
    """Amounts to try in an action: those that it uses already, the static functions of its parameters, and 1."""
    if (action := task.domain.actions.get(site.owner)) is None:
        return []
    compared = [side for each in comparisons(action.all_conditions) for side in (each.right, each.left)]
    updated = [effect.amount for effect in action.all_effects if isinstance(effect, Update)]
    constant = function_terms_at(task, site, task.domain.functions.keys() - task.fluents)
    return list(dict.fromkeys([*compared, *updated, *constant, 1]))
