"""The plan validator: runs a plan from the initial state, without grounding the task."""

from dataclasses import replace

from planloop.planning.effects import IncreaseCost
from planloop.planning.expressions import NumericError, tidy
from planloop.planning.plan import Plan
from planloop.planning.state import Change, Trace
from planloop.planning.task import Task
from planloop.planning.world import World
from planloop.validation.interference import simultaneous_steps
from planloop.validation.steps import (
    check_form,
    condition_fault,
    fault_of,
    is_well_formed,
    metric_value,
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
        trace, unmet = Trace(initial, tuple(run.changes)), unmet_parts(world, task.goal)
        schedule, sequenced = replace(plan, steps=tuple(run.schedule.steps)), run.schedule.sequenced
        return Validation(plan, trace, tuple(run.failures), unmet, run.cost, schedule, tuple(run.instants), sequenced)
    changes, failures = _run_in_sequence(world, plan, keep_going)
    if task.classical:
        cost = tidy(initial_cost(task) + sum([change.cost for change in changes]))
    else:
        cost = metric_value(world, len(changes), len(changes))
    trace, unmet = Trace(initial, tuple(changes)), unmet_parts(world, task.goal)
    simultaneous = simultaneous_steps(task, plan, changes)
    return Validation(plan, trace, tuple(failures), unmet, cost, schedule=plan, simultaneous=simultaneous)


def _run_in_sequence(world: World, plan: Plan, keep_going: bool) -> tuple[list[Change], list[Failure]]:
    task = world.task
    changes: list[Change] = []
    failures: list[Failure] = []
    for number, step in enumerate(plan, start=1):
        fault: Fault | None = None
        if not is_well_formed(task, step):
            fault = check_form(task, step)
        elif not world.allows(step):
            action = task.domain.actions[step.action]
            fault = condition_fault(world, action.precondition, action.bind(step.args))
        change = _NO_CHANGE
        if fault is None or (keep_going and isinstance(fault, UnmetPrecondition)):
            try:
                change = world.apply(step)
            except NumericError as error:
                fault = fault or fault_of(error)
        if fault is not None:
            failures.append(Failure(number, step, fault, state=number - 1))
            if not keep_going:
                break
        changes.append(change)
    return changes, failures


def initial_cost(task: Task) -> float:
    """What the empty plan costs: a problem may start its metric above zero."""
    if task.problem.minimizes_cost:
        return task.problem.values.get(IncreaseCost.target, 0)
    return 0 if task.classical else metric_value(World(task), 0, 0)
