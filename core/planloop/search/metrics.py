"""What a goal distance measures: the problem's metric where no step can lower it, and otherwise steps."""

from functools import lru_cache
from typing import Literal

from planloop.planning.domain import Metric
from planloop.planning.effects import IncreaseCost, Update
from planloop.planning.expressions import TOTAL_TIME, Amount, Arithmetic, FunctionTerm
from planloop.planning.task import Task


def distance_unit(task: Task) -> Literal["cost", "steps"]:
    """What a goal distance counts. In a classical task, a negative cost counts as zero."""
    if _counts_steps(task):
        return "steps"
    return "cost" if task.classical or _metric_only_grows(task) else "steps"


def measures_metric(task: Task) -> bool:
    """Whether a bound on the distance is also one on what a plan adds to the metric."""
    return _counts_steps(task) or _metric_only_grows(task)


def is_better(task: Task, cost: float, other: float) -> bool:
    """Whether the first value of the task's metric is better than the other."""
    maximizes = task.problem.metric is not None and task.problem.metric.direction == "maximize"
    return cost > other if maximizes else cost < other


def _counts_steps(task: Task) -> bool:
    metric = task.problem.metric
    return metric is None or (metric == Metric("minimize", TOTAL_TIME) and not task.temporal)


@lru_cache(maxsize=32)
def _metric_only_grows(task: Task) -> bool:
    """It is to be minimized, and is a sum of fluents that are only increased, each times a constant of at least 0."""
    updates = [effect for effect in task.effects() if isinstance(effect, Update | IncreaseCost)]
    changing = {update.target.function for update in updates} | {TOTAL_TIME.function}
    negative = {term.function for term, value in task.problem.values.items() if value < 0}

    def is_constant(amount: Amount) -> bool:
        """Whether it never changes, and is not negative."""
        if isinstance(amount, Arithmetic):
            return amount.operator != "-" and all(map(is_constant, amount.operands))
        return amount.function not in changing | negative if isinstance(amount, FunctionTerm) else amount >= 0

    def grows(amount: Amount) -> bool:
        if isinstance(amount, FunctionTerm):
            ours = (update for update in updates if update.target.function == amount.function)
            return all(update.operator == "increase" and is_constant(update.amount) for update in ours)
        if not isinstance(amount, Arithmetic):
            return True
        varying = [operand for operand in amount.operands if not is_constant(operand)]
        return (amount.operator == "+" or (amount.operator == "*" and len(varying) < 2)) and all(map(grows, varying))

    metric = task.problem.metric
    return metric is not None and metric.direction == "minimize" and grows(metric.amount)
