"""The patches to comparisons, updates and initial values that might remove a discrepancy."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product

from planloop.modelling.candidates import other_arguments, terms_for
from planloop.modelling.evidence import Discrepancy, Evidence, discrepancy
from planloop.modelling.patches import (
    GOAL,
    INIT,
    Patch,
    PatchKind,
    PatchSite,
    condition_sites,
    conditions_of,
    effect_sites,
)
from planloop.modelling.quantities import measured_functions
from planloop.planning import (
    DURATION,
    Action,
    Amount,
    Arithmetic,
    Comparison,
    FunctionTerm,
    NumericError,
    Step,
    Task,
    Update,
    comparisons,
    function_terms,
    tidy,
)
from planloop.validation import NumericFault

_OPPOSITES = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "increase": "decrease", "decrease": "increase"}
_OPPOSITES |= {"scale-up": "scale-down", "scale-down": "scale-up"}
_NEAR = {"<": ["<="], "<=": ["<"], ">": [">="], ">=": [">"], "=": ["<=", ">="]}
_NEAR |= {"increase": ["assign"], "decrease": ["assign"], "assign": ["increase", "decrease"]}
_MAX_TERMS = 20
_MAX_ADJUSTMENTS = 20


def numeric_candidates(task: Task, evidence: Evidence, found: Discrepancy) -> Iterator[Patch]:
    owner = found.step.action if found.step else GOAL
    faults = [each.fault for each in found.validation.failures if isinstance(each.fault, NumericFault)]
    missing = [fault.amount for fault in faults if fault.problem == "undefined-value"]
    terms = list(dict.fromkeys(term for each in (*missing, found.condition) for term in function_terms(each)))
    functions = {term.function for term in terms}
    yield from comparison_patches(task, owner, functions)
    if found.step and not found.wanted:
        yield from _guards(task, task.domain.actions[owner])
    for name in dict.fromkeys(step.action for step in (*found.earlier, *([found.step] if found.step else []))):
        yield from update_patches(task, task.domain.actions[name], functions)
    if found.step and found.wanted:
        yield from _stated_durations(task, found.step)
    for term in islice(dict.fromkeys([*terms, *_terms_feeding(task, found.earlier, terms)]), _MAX_TERMS):
        for value in _values(task, evidence, found, term):
            yield value_patch(task, term, value)


def _stated_durations(task: Task, step: Step) -> Iterator[Patch]:
    """Patches that set a function in the step's :duration to the duration that the plan gives the step."""
    action = task.domain.actions[step.action]
    for constraint in action.duration or ():
        if isinstance(constraint.right, FunctionTerm) and step.duration is not None:
            yield value_patch(task, constraint.right.bound(action.bind(step.args)), step.duration)


def guess_values(task: Task, terms: Iterable[FunctionTerm]) -> dict[FunctionTerm, float]:
    """For each term, the value that it has with its arguments reversed, or else its function's commonest, or else 0."""
    known = task.problem.values
    counts = Counter((term.function, value) for term, value in known.items())
    commonest = {function: value for (function, value), _ in reversed(counts.most_common())}
    return {
        term: known.get(FunctionTerm(term.function, term.args[::-1]), commonest.get(term.function, 0)) for term in terms
    }


def _terms_feeding(task: Task, steps: Iterable[Step], terms: Collection[FunctionTerm]) -> Iterator[FunctionTerm]:
    """The terms that the steps read in order to update these, the latest first."""
    for step in reversed(list(steps)):
        action = task.domain.actions[step.action]
        binding = action.bind(step.args)
        for effect in action.all_effects:
            if isinstance(effect, Update) and effect.target.bound(binding) in terms:
                yield from (each.bound(binding) for each in function_terms(effect.amount) if each != DURATION)


def value_patch(task: Task, term: FunctionTerm, value: float) -> Patch:
    old = Comparison("=", term, task.problem.values[term]) if term in task.problem.values else None
    return Patch("wrong-number" if old else "missing-initial-value", PatchSite(INIT), old, Comparison("=", term, value))


def comparison_patches(task: Task, owner: str, functions: Collection[str]) -> Iterator[Patch]:
    """Changes a comparison that reads one of the functions, in an action's conditions or in the goal."""
    for site, leaf in conditions_of(task, owner):
        if isinstance(leaf, Comparison) and any(term.function in functions for term in function_terms(leaf)):
            yield from numeric_variants(task, site, leaf)


def update_patches(task: Task, action: Action, functions: Collection[str]) -> Iterator[Patch]:
    """Changes an update of one of the functions, or gives the action one."""
    for site, effects in effect_sites(action):
        updates = [effect for effect in effects if isinstance(effect, Update) and effect.target.function in functions]
        for update in updates:
            yield from numeric_variants(task, site, update)
        targets = [term for term in _terms(task, site, functions) if all(term != each.target for each in updates)]
        amounts = _amounts(task, action, site) if site.within is None else []
        for target, amount in product(targets, amounts):
            # An amount about the same objects as the target is most often its capacity.
            filling = isinstance(amount, FunctionTerm) and amount.args == target.args
            operators = ("assign", "increase", "decrease") if filling else ("decrease", "increase", "assign")
            if target not in function_terms(amount):
                for operator in operators:
                    yield Patch("missing-update", site, None, Update(operator, target, amount))  # type: ignore[arg-type]


def _guards(task: Task, action: Action) -> Iterator[Patch]:
    """New preconditions that keep an updated value in bounds, such as enough fuel. The metric's values get none."""
    site = condition_sites(action)[0]
    limits = _terms(task, site, task.domain.functions.keys() - task.fluents)
    measured = measured_functions(task)
    for update in action.all_effects:
        if not isinstance(update, Update) or update.target.function in measured:
            continue
        guards = [Comparison(">=", update.target, update.amount)] if update.operator == "decrease" else []
        if update.operator == "increase":
            guards += [Comparison("<=", Arithmetic("+", (update.target, update.amount)), limit) for limit in limits]
        if update.operator == "assign":
            guards.append(Comparison("<", update.target, update.amount))
        yield from (Patch("missing-precondition", site, None, guard) for guard in guards)


def numeric_variants(task: Task, site: PatchSite, leaf: Comparison | Update) -> Iterator[Patch]:
    """The leaf with another operator, another argument or another of the action's amounts, and its removal."""
    if leaf.operator in _OPPOSITES:
        yield Patch("wrong-sign", site, leaf, replace(leaf, operator=_OPPOSITES[leaf.operator]))  # type: ignore[arg-type]
    for operator in _NEAR.get(leaf.operator, ()):
        yield Patch("wrong-operator", site, leaf, replace(leaf, operator=operator))  # type: ignore[arg-type]
    sides = ("left", "right") if isinstance(leaf, Comparison) else ("target", "amount")
    for side in sides:
        for kind, amount in _other_terms(task, site, getattr(leaf, side)):
            yield Patch(kind, site, leaf, replace(leaf, **{side: amount}))  # type: ignore[arg-type]
    amounts = [] if site.owner == GOAL else _amounts(task, task.domain.actions[site.owner], site)
    for amount in amounts:
        if all(amount != getattr(leaf, side) for side in sides):
            yield Patch("wrong-number", site, leaf, replace(leaf, **{sides[1]: amount}))  # type: ignore[arg-type]
    yield Patch("superfluous", site, leaf, None)


def _other_terms(task: Task, site: PatchSite, amount: Amount) -> Iterator[tuple[PatchKind, Amount]]:
    """The amount with other arguments in one of its function terms, or with a plus and a minus exchanged."""
    if isinstance(amount, FunctionTerm):
        for kind, args in other_arguments(task, site, amount.args, task.domain.functions.get(amount.function, ())):
            yield kind, FunctionTerm(amount.function, args)
    elif isinstance(amount, Arithmetic):
        if amount.operator in "+-" and len(amount.operands) == 2:
            yield "wrong-sign", replace(amount, operator="-" if amount.operator == "+" else "+")
        for place, operand in enumerate(amount.operands):
            for kind, other in _other_terms(task, site, operand):
                yield kind, replace(amount, operands=(*amount.operands[:place], other, *amount.operands[place + 1 :]))


def _amounts(task: Task, action: Action, site: PatchSite) -> list[Amount]:
    """Amounts to try in the action: those that it uses already, the static functions of its parameters, and 1."""
    compared = [side for each in comparisons(action.all_conditions) for side in (each.right, each.left)]
    updated = [effect.amount for effect in action.all_effects if isinstance(effect, Update)]
    constant = _terms(task, site, task.domain.functions.keys() - task.fluents)
    return list(dict.fromkeys([*compared, *updated, *constant, 1]))


def _terms(task: Task, site: PatchSite, functions: Collection[str]) -> list[FunctionTerm]:
    """The terms of these functions that can be written at the site."""
    return [
        FunctionTerm(name, args)
        for name, slots in task.domain.functions.items()
        if name in functions
        for args in islice(product(*(terms_for(task, site, slot) for slot in slots)), _MAX_TERMS)
        if len(set(args)) == len(args)
    ]


def _values(task: Task, evidence: Evidence, found: Discrepancy, term: FunctionTerm) -> Iterator[float]:
    """Initial values to try for the term. If it has none, a guess and 0 come first.

    Then the value is moved by just what the failing comparison misses by, and again for the next failure, first upwards
    and then downwards.
    """
    known = task.problem.values
    if term not in known:
        yield from dict.fromkeys([guess_values(task, [term])[term], 0])
    for direction in (1, -1):
        value, current, lacking = known.get(term, 0), task, found
        for _ in range(_MAX_ADJUSTMENTS):
            value = tidy(value + direction * _gap(current, lacking))
            if value < 0:
                break
            yield value
            current = value_patch(task, term, value).applied(task)
            after = discrepancy(current, evidence)
            if after is None or not _is_nearer(current, after, lacking):
                break
            lacking = after


def _is_nearer(task: Task, found: Discrepancy, earlier: Discrepancy) -> bool:
    """Whether a value has moved the right way. One that meets a strict bound exactly leaves a gap of 1."""
    gap = _gap(task, found)
    return gap > 0 and (found.progress > earlier.progress or (found.progress == earlier.progress and gap == 1))


def _gap(task: Task, found: Discrepancy) -> float:
    """By how much the first comparison misses, or just holds: 1 where its sides are equal, and 0 if there is none."""
    world = found.world(task)
    for comparison in comparisons(found.condition):
        with suppress(NumericError):
            return abs(world.value(comparison.left) - world.value(comparison.right)) or 1
    return 0
