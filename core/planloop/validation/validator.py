"""The plan validator: runs a plan from the initial state, without grounding the task."""

from contextlib import suppress

from planloop.planning import (
    LEAST_COST,
    TOTAL_TIME,
    Change,
    IncreaseCost,
    NumericError,
    Plan,
    Task,
    Trace,
    World,
    calculate,
    tidy,
)
from planloop.validation.interference import simultaneous_steps
from planloop.validation.steps import (
    MAX_SUGGESTIONS,
    check_form,
    condition_fault,
    fault_of,
    is_well_formed,
    precondition_of,
    unmet_parts,
)
from planloop.validation.temporal import TimedExecution
from planloop.validation.verdict import Failure, Fault, UnmetPrecondition, Validation

_NO_CHANGE = Change()


def validate(task: Task, plan: Plan, *, keep_going: bool = False) -> Validation:
    """The verdict on a plan, which stops at the first step that cannot run.

    With `keep_going`, a step whose precondition is unmet takes effect all the same, and a malformed one does nothing.
    """
    world = World(task)
    initial = world.state()
    if task.temporal:
        run = TimedExecution(world, plan, keep_going)
        # VAL counts timed literals as steps, and measures time only where a requirement flag announces it.
        length = run.steps_started + len(task.problem.timed)
        cost = _metric_value(world, length, run.elapsed if task.domain.declares_time else length, run.late_changes)
        trace, unmet = Trace(initial, run.changes), unmet_parts(world, task.goal)
        return Validation(plan, trace, tuple(run.failures), unmet, cost, run.timeline())
    changes, failures = _run_in_sequence(world, plan, keep_going)
    if task.classical:
        cost = tidy(initial_cost(task) + sum([change.cost for change in changes]))
    else:
        cost = _metric_value(world, len(changes), len(changes), [])
    simultaneous = simultaneous_steps(task, plan, changes)
    return Validation(
        plan, Trace(initial, changes), tuple(failures), unmet_parts(world, task.goal), cost, None, simultaneous
    )


def _run_in_sequence(world: World, plan: Plan, keep_going: bool) -> tuple[list[Change], list[Failure]]:
    task = world.task
    changes: list[Change] = []
    failures: list[Failure] = []
    for number, step in enumerate(plan, start=1):
        fault: Fault | None = None
        if not is_well_formed(task, step):
            fault = check_form(task, step, suggest=len(failures) < MAX_SUGGESTIONS)
        elif not world.allows(step):
            fault = condition_fault(world, precondition_of(task, step))
        change = _NO_CHANGE
        if fault is None or (keep_going and isinstance(fault, UnmetPrecondition)):
            try:
                change = world.apply(step)
            except NumericError as error:
                fault = fault or fault_of(error)
        if fault is not None:
            failures.append(Failure(number, step, fault))
            if not keep_going:
                break
        changes.append(change)
    return changes, failures


def _metric_value(world: World, steps: int, time: float, late_changes: list[Change]) -> float:
    """The metric when the last step ends, before any later timed literal; 0 where it has no value."""
    metric = world.task.problem.metric
    if metric is None:
        return steps
    values = {**world.values, TOTAL_TIME: time}
    for change in reversed(late_changes):
        change.inverse().write(values)
    with suppress(NumericError):
        return tidy(calculate(metric.amount, {}, values))
    return 0


def initial_cost(task: Task) -> float:
    """What the empty plan costs: a problem may start its metric above zero."""
    if task.problem.metric == LEAST_COST:
        return task.problem.values.get(IncreaseCost.target, 0)
    return 0 if task.classical else _metric_value(World(task), 0, 0, [])
