"""What is regular about a task's numbers: changes are kept in bounds, are given back, and every function is read."""

from collections.abc import Iterable, Iterator

from planloop.planning import (
    Action,
    Amount,
    Arithmetic,
    Comparison,
    FunctionTerm,
    Task,
    Update,
    comparisons,
    function_terms,
    simple_effects,
)

_DIRECTIONS = {"increase": 1, "decrease": -1}


def updates_of(action: Action) -> list[Update]:
    return [effect for effect, _ in simple_effects(action.all_effects) if isinstance(effect, Update)]


def is_checked(action: Action, update: Update) -> bool:
    """Whether a condition leaves room for the update, as (>= (fuel) (distance)) does for burning that much fuel."""
    needed = set(_signed(update.amount, -1))
    if update.operator == "assign":
        needed = {(part, -sign) for part, sign in needed}
    return any(needed <= slack for slack in _bounds(action, update))


def is_given_back(update: Update, others: Iterable[Action]) -> bool:
    """Whether another action moves the function the other way by a like amount, as unloading does for loading."""
    wanted = (update.target.function, -_DIRECTIONS.get(update.operator, 0), _shape(update.amount))
    changes = (each for other in others for each in updates_of(other) if each.operator in _DIRECTIONS)
    return any((each.target.function, _DIRECTIONS[each.operator], _shape(each.amount)) == wanted for each in changes)


def measured_functions(task: Task) -> set[str]:
    """Those that the metric reads."""
    metric = task.problem.metric
    return {term.function for term in function_terms(metric.amount)} if metric else set()


def unread_functions(task: Task) -> list[str]:
    """Those that no effect changes, and that nothing reads."""
    used = task.functions_read | task.fluents | measured_functions(task)
    return [name for name in task.domain.functions if name not in used]


def _bounds(action: Action, update: Update) -> Iterator[set[tuple[Amount, int]]]:
    """The slack of each comparison that the update brings nearer to failing. An assignment counts as a rise."""
    moved = (update.target, -_DIRECTIONS.get(update.operator, 1))
    return (slack for slack in map(_slack, comparisons(action.all_conditions)) if moved in slack)


def _slack(comparison: Comparison) -> set[tuple[Amount, int]]:
    """The larger side minus the smaller, as signed terms: (>= (fuel) (need)) gives (fuel) with 1, (need) with -1."""
    sign = -1 if "<" in comparison.operator else 1
    return {*_signed(comparison.left, sign), *_signed(comparison.right, -sign)}


def _signed(amount: Amount, sign: int) -> Iterator[tuple[Amount, int]]:
    if isinstance(amount, Arithmetic) and amount.operator in "+-":
        for place, operand in enumerate(amount.operands):
            negated = amount.operator == "-" and (place or len(amount.operands) == 1)
            yield from _signed(operand, -sign if negated else sign)
    else:
        yield amount, sign


def _shape(amount: Amount) -> object:
    """The amount without its arguments."""
    if isinstance(amount, Arithmetic):
        return amount.operator, *map(_shape, amount.operands)
    return amount.function if isinstance(amount, FunctionTerm) else amount
