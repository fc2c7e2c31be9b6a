"""Warnings about PDDL that is legal but can hardly be meant. They need no grounding and no search."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, combinations, islice, product
from typing import TypeAlias

from planloop.parsing.report import quoted
from planloop.parsing.symbols import type_text
from planloop.planning.domain import Action
from planloop.planning.effects import Add, Delete, Effect, ForEach, Update, simple_effects
from planloop.planning.expressions import TOTAL_COST, FunctionTerm, compare
from planloop.planning.formulas import (
    EQUALS,
    And,
    Atom,
    Comparison,
    Exists,
    Forall,
    Formula,
    Not,
    conjuncts,
    free_variables,
    function_terms,
    is_variable,
    subformulas,
)
from planloop.planning.locations import Location
from planloop.planning.task import Task, supertypes
from planloop.structure import Achiever, schema_of, structure_of

_Remark: TypeAlias = tuple[str, Hashable, str]
"""An owner and an item, as `SourceMap` takes them, and the warning."""

_MAX_TYPES = 500
_MAX_PAIRED = 50
"""Checks on pairs of literals look at this many of an action's."""


def lint(task: Task, *, has_problem: bool = True) -> Iterator[tuple[Location, str]]:
    """Each warning, with its place. Without a problem, those that depend on one are left out."""
    flaws = (_action_flaws(task, action) for action in task.domain.actions.values())
    remarks = [_unused(task), _contradictory_actions(task), *flaws]
    if has_problem:
        remarks += [_never_true(task), _unreachable_goals(task)]
    for owner, item, cause in chain.from_iterable(remarks):
        if place := task.locations.find(owner, item) or task.locations.find(owner):
            yield place, cause


def ruled_out(task: Task) -> set[str]:
    """The actions of which `lint` says that they can never run, and ":goal" if it says that of reaching the goal."""
    return {owner for owner, _, _ in chain(_contradictory_actions(task), _never_true(task), _unreachable_goals(task))}


def _contradictory_actions(task: Task) -> Iterator[_Remark]:
    for name, action in task.domain.actions.items():
        for condition in (action.precondition, action.invariant, action.end_condition):
            for item, cause in _contradictions(dict.fromkeys(conjuncts(condition))):
                yield name, item, f"{quoted(name)} can never run: {cause}"


def _action_flaws(task: Task, action: Action) -> Iterator[_Remark]:
    moments = [(action.precondition, action.effects)]
    if action.durative:
        moments += [(action.invariant, ()), (action.end_condition, action.end_effects)]
    for condition, effects in moments:
        parts = list(conjuncts(condition))
        repeated = (part for part, count in Counter(parts).items() if count > 1)
        twice = ((part, f"needs {quoted(part)} twice. Remove one, or correct its arguments.") for part in repeated)
        for item, cause in chain(twice, _effect_flaws(task, action, parts, effects)):
            yield action.name, item, f"{quoted(action.name)} {cause}"
    schema, name = schema_of(action), quoted(action.name)
    for atom in schema.lost_at_start:
        cause = (
            f"{name} needs {quoted(atom)} over all, but deletes it at its start. Need it at start, or delete it at end."
        )
        yield action.name, Delete(atom), cause
    if len(schema.atoms) > _MAX_PAIRED:
        return
    for move in schema.moves:
        if move.added in schema.needs and move.deleted not in schema.needs and move.added not in schema.deletes:
            added, deleted = quoted(move.added), quoted(move.deleted)
            cause = f"{name} adds {added}, which it needs already, and deletes {deleted}, which it does not need."
            yield action.name, Add(move.added), f"{cause} Are {move.target} and {move.origin} exchanged?"


def _contradictions(parts: Collection[Formula]) -> Iterator[tuple[Hashable, str]]:
    for part in parts:
        if isinstance(part, Not) and part.part in parts:
            yield part, f"it needs both {quoted(part.part)} and its negation."
        elif isinstance(part, Not) and isinstance(atom := part.part, Atom) and _is_identity(atom):
            yield part, f"{quoted(part)} is always false."
    bounds = [part for part in parts if isinstance(part, Comparison) and isinstance(part.right, int | float)]
    for one, other in combinations(bounds[:_MAX_PAIRED], 2):
        if one.left == other.left and not _can_meet(one, other):
            yield other, f"{quoted(one)} and {quoted(other)} contradict each other."


def _is_identity(atom: Atom) -> bool:
    return atom.predicate == EQUALS and atom.args[0] == atom.args[1]


def _can_meet(*bounds: Comparison) -> bool:
    """Whether some number satisfies both bounds. It is enough to try the limits, one between, and one either side."""
    limits = [(bound.operator, bound.right) for bound in bounds if isinstance(bound.right, int | float)]
    low, high = sorted(limit for _, limit in limits)
    samples = (low - 1 - abs(low), low, (low + high) / 2, high, high + 1 + abs(high))
    return any(all(compare(operator, sample, limit) for operator, limit in limits) for sample in samples)


def _effect_flaws(
    task: Task, action: Action, parts: Sequence[Formula], effects: Sequence[Effect]
) -> Iterator[tuple[Hashable, str]]:
    given = set(parts)
    counts = Counter(effect for effect in effects if isinstance(effect, Add | Delete))
    deleted = {effect.atom.predicate for effect, _ in simple_effects(effects) if isinstance(effect, Delete)}
    for effect, count in counts.items():
        atom, shown = effect.atom, quoted(effect.atom)
        if count > 1:
            yield effect, f"has the effect {quoted(effect)} twice. Remove one, or correct its arguments."
        if isinstance(effect, Add):
            # Where another effect may delete the fact, adding it keeps it.
            if atom in given and atom.predicate not in deleted:
                yield effect, f"adds {shown}, which its precondition needs already, so that changes nothing."
        elif Add(atom) in counts:
            if atom not in given or atom.predicate in _really_deleted(task):
                yield effect, f"both adds and deletes {shown}. The add wins, so the delete does nothing."
        elif Not(atom) in given:
            yield effect, f"deletes {shown}, which its precondition needs to be false already."
        elif opposite := next((each for each in _opposites(atom) if each in given), None):
            yield effect, f"deletes {shown}, which should be false already, as it needs {quoted(opposite)}."
    yield from _possible_clashes(task, action, list(counts)[:_MAX_PAIRED])


def _possible_clashes(task: Task, action: Action, effects: Sequence[Add | Delete]) -> Iterator[tuple[Hashable, str]]:
    """An add and a delete that may be one fact: (at ?to) and (not (at ?from)), if no condition mentions either."""
    restricted = free_variables(action.all_conditions)
    for add, delete in product(effects, repeat=2):
        if isinstance(add, Add) and isinstance(delete, Delete) and add.atom.predicate == delete.atom.predicate:
            pairs = [pair for pair in zip(add.atom.args, delete.atom.args, strict=True) if pair[0] != pair[1]]
            free = all(is_variable(term) and term not in restricted for term in chain(*pairs))
            if pairs and free and all(_may_coincide(task, action, *pair) for pair in pairs):
                same = " and ".join(f"{one} is {other}" for one, other in pairs)
                yield delete, f"both adds and deletes {quoted(add)} when {same}, which nothing forbids."


@lru_cache(maxsize=1)
def _really_deleted(task: Task) -> set[str]:
    """The predicates that some action deletes without adding the same fact.

    One that is always deleted and added at once is an idiom for a lock, and gets no warning.
    """
    schemas = (schema.merged for schema in structure_of(task).schemas.values())
    return {atom.predicate for schema in schemas for atom in set(schema.deletes) - set(schema.adds)}


def _opposites(atom: Atom) -> list[Atom]:
    """The facts whose names make them its negation, as (not-clear a) for (clear a)."""
    return [Atom(f"not{joint}{atom.predicate}", atom.args) for joint in "-_"]


def _may_coincide(task: Task, action: Action, first: str, second: str) -> bool:
    types = {parameter.name: parameter.types for parameter in action.parameters}
    pairs = ((first, second), (second, first))
    return any(not supertypes(task.domain, types[one]).isdisjoint(types[other]) for one, other in pairs)


def _unused(task: Task) -> Iterator[_Remark]:
    domain, conditions = task.domain, And(tuple(task.conditions()))
    effects = [each for action in domain.actions.values() for each in simple_effects(action.all_effects)]
    used = task.predicates_read | task.derived_predicates
    used |= {effect.atom.predicate for effect, _ in effects if isinstance(effect, Add | Delete)}
    for name in domain.predicates:
        if domain.actions and name not in used:
            yield ":predicates", name, f"No action, rule or goal uses the predicate {quoted(name)}. Use or remove it."
    lists = [*domain.predicates.values(), *domain.functions.values()]
    lists += [action.parameters for action in domain.actions.values()] + [rule.parameters for rule in domain.axioms]
    lists += [each.variables for each in subformulas(conditions) if isinstance(each, Exists | Forall)]
    lists += [each.variables for _, context in effects for each in context if isinstance(each, ForEach)]
    named = {kind for variables in lists for variable in variables for kind in variable.types}
    named |= supertypes(domain, named | {kind for types in task.objects.values() for kind in types})
    for kind in islice(domain.types, _MAX_TYPES):
        # A problem may have objects of any subtype of a type that is in use.
        if kind not in named and len(supertypes(domain, [kind]) & named) == 1:
            yield ":types", kind, f"Nothing has the type {quoted(kind)}. Use or remove it."


def _never_true(task: Task) -> Iterator[_Remark]:
    """Warns of each predicate that is never true and each function that never has a value, at its first use."""
    effects = list(task.effects())
    known = {fact.predicate for fact in task.problem.init} | task.derived_predicates | {EQUALS}
    known |= {effect.atom.predicate for effect in effects if isinstance(effect, Add)}
    unset = task.domain.functions.keys() - {term.function for term in task.problem.values} - {TOTAL_COST}
    unset -= {each.target.function for each in effects if isinstance(each, Update) and each.operator == "assign"}
    for action in task.domain.actions.values():
        never = f"{quoted(action.name)} can never run"
        for item in chain[Formula | Effect](conjuncts(action.all_conditions), action.all_effects):
            if isinstance(item, Atom) and item.predicate not in known:
                known.add(item.predicate)
                cause = f"no {quoted(item.predicate)} fact is in :init, and no action adds one."
                yield action.name, item, f"{never}: {cause}"
            for function in sorted(unset & {term.function for term in _terms_read(item)}):
                unset.remove(function)
                yield action.name, item, f"{never}: :init gives {quoted(function)} no value, and no action assigns one."


def _terms_read(item: Formula | Effect) -> Iterable[FunctionTerm]:
    if isinstance(item, Update):
        return (item.target, *function_terms(item.amount))
    return function_terms(item) if isinstance(item, Comparison) else ()


def _unreachable_goals(task: Task) -> Iterator[_Remark]:
    initial, timed = set(task.problem.init), {literal.effect for literal in task.problem.timed}
    for literal in conjuncts(task.goal):
        atom, wanted = (literal.part, False) if isinstance(literal, Not) else (literal, True)
        if not isinstance(atom, Atom) or atom.predicate == EQUALS or atom.predicate in task.derived_predicates:
            continue
        if (atom in initial) == wanted or (Add(atom) if wanted else Delete(atom)) in timed:
            continue
        state, verb = ("is not in :init", "adds") if wanted else ("is in :init", "deletes")
        reason = f"no action {verb} it"
        for achiever in structure_of(task).achievers(atom, wanted):
            if not (mismatch := _type_mismatch(task, achiever)):
                break
            reason = f"{quoted(achiever.schema.name)} {verb} it only for {mismatch}"
        else:
            yield ":goal", atom, f"The goal can never be reached: {quoted(atom)} {state}, and {reason}."


def _type_mismatch(task: Task, achiever: Achiever) -> str:
    """Words for an object that is not of the type which the achiever's variable needs; empty if all fit."""
    for variable, name in achiever.binding.items():
        if name not in task.objects_of(types := achiever.schema.variables[variable].types):
            return f"the type {quoted(type_text(types))}, but {quoted(name)} is {quoted(type_text(task.objects[name]))}"
    return ""
