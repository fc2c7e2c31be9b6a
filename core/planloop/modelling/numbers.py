"""The patches to comparisons, updates and initial values that might remove a discrepancy."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice, product

from planloop.modelling.evidence import Discrepancy, Evidence, discrepancy
from planloop.modelling.patches import GOAL, INIT, Patch, PatchSite, condition_sites, conditions_of, effect_sites
from planloop.modelling.variants import MAX_TERMS, amounts_at, function_terms_at, variants
from planloop.planning.domain import Action
from planloop.planning.effects import Update, UpdateOperator
from planloop.planning.expressions import DURATION, Arithmetic, FunctionTerm, NumericError, tidy
from planloop.planning.formulas import Comparison, comparisons, function_terms
from planloop.planning.plan import Step
from planloop.planning.task import Task
from planloop.validation import NumericFault

_MAX_ADJUSTMENTS = 20


def numeric_patches(task: Task, evidence: Evidence, found: Discrepancy) -> Iterator[Patch]:
    """Those that bear on a function that the condition reads, or that the step found to have no value."""
    step, fault = found.step, found.fault
    missing = [fault.amount] if isinstance(fault, NumericFault) and fault.problem == "undefined-value" else []
    terms = list(dict.fromkeys(term for each in (*missing, found.condition) for term in function_terms(each)))
    functions = {term.function for term in terms}
    for site, leaf in conditions_of(task, step.action if step else GOAL):
        if isinstance(leaf, Comparison) and any(term.function in functions for term in function_terms(leaf)):
            yield from variants(task, site, leaf)
    if step and not found.wanted:
        yield from _guards(task, task.domain.actions[step.action])
    for name in dict.fromkeys(each.action for each in (*found.earlier, step) if each and functions):
        yield from _update_patches(task, task.domain.actions[name], functions)
    if step and step.duration is not None and found.wanted:
        # A function in the step's :duration may have been meant to give the duration that the plan states.
        action = task.domain.actions[step.action]
        for constraint in action.duration or ():
            if isinstance(constraint.right, FunctionTerm):
                yield _value_patch(task, constraint.right.bound(action.bind(step.args)), step.duration)
    for term in islice(dict.fromkeys([*terms, *_terms_feeding(task, found.earlier, terms)]), MAX_TERMS):
        yield from (_value_patch(task, term, value) for value in _values(task, evidence, found, term))


def _update_patches(task: Task, action: Action, functions: Collection[str]) -> Iterator[Patch]:
    """Changes an update of one of the functions, or gives the action one."""
    operators: tuple[UpdateOperator, ...]
    for site, effects in effect_sites(action):
        updates = [effect for effect in effects if isinstance(effect, Update) and effect.target.function in functions]
        for update in updates:
            yield from variants(task, site, update)
        for target, amount in product(function_terms_at(task, site, functions), amounts_at(task, site)):
            if site.within is None and target not in (*function_terms(amount), *(each.target for each in updates)):
                # An amount about the same objects as the target is most often its capacity.
                filling = isinstance(amount, FunctionTerm) and amount.args == target.args
                operators = ("assign", "increase", "decrease") if filling else ("decrease", "increase", "assign")
                yield from (Patch("missing-update", site, None, Update(each, target, amount)) for each in operators)


def _guards(task: Task, action: Action) -> Iterator[Patch]:
    """New preconditions that keep an updated value in bounds, such as enough fuel. The metric's values get none."""
    site, guards = condition_sites(action)[0], []
    limits = function_terms_at(task, site, task.domain.functions.keys() - task.fluents)
    measured = set(function_terms(task.problem.metric.amount)) if task.problem.metric else set()
    for update in action.all_effects:
        match update:
            case Update("decrease", target, amount) if target not in measured:
                guards.append(Comparison(">=", target, amount))
            case Update("increase", target, amount) if target not in measured:
                guards += (Comparison("<=", Arithmetic("+", (target, amount)), limit) for limit in limits)
            case Update("assign", target, amount):
                guards.append(Comparison("<", target, amount))
    return (Patch("missing-precondition", site, None, guard) for guard in guards)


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


def _value_patch(task: Task, term: FunctionTerm, value: float) -> Patch:
    old = Comparison("=", term, task.problem.values[term]) if term in task.problem.values else None
    return Patch("wrong-number" if old else "missing-initial-value", PatchSite(INIT), old, Comparison("=", term, value))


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
            current = _value_patch(task, term, value).applied(task)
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
