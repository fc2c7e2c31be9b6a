"""How good a valid plan is: its cost beside the best that is known, and the steps that it can do without."""

from collections.abc import Iterable
from contextlib import suppress

from planloop.budget import Budget, OutOfTimeError, TooLargeError
from planloop.diagnosis.records import Optimality
from planloop.diagnosis.timed_edits import STEP_WORK
from planloop.errors import InputError
from planloop.planning.expressions import tidy
from planloop.planning.plan import Plan
from planloop.planning.task import Task
from planloop.search import Reachability, is_better, measures_metric
from planloop.search.simulators import LiftedSimulator, Simulator
from planloop.validation import Validation, initial_cost, validate

_TIMED_MARGIN = 0.01
"""A timed plan is not beaten by one that gains less than this share, which narrower gaps between its steps would."""


def rate(task: Task, validation: Validation, start: Reachability, budget: Budget) -> Optimality:
    """`start` is what search found out about the initial state."""
    needless, best = _without_needless_steps(task, validation, budget.share(0.5))
    if start.witness is not None and (found := validate(task, start.witness)).valid:
        if not start.exact:
            _, found = _without_needless_steps(task, found, budget)
        if is_better(task, found.cost, best.cost):
            best = found
    margin = _TIMED_MARGIN * abs(validation.cost) if task.temporal else 0
    if abs(best.cost - validation.cost) <= margin:
        best = validation
    bound = min(tidy(initial_cost(task) + start.lower), best.cost) if measures_metric(task) else None
    return Optimality(validation.cost, bound, best.cost, None if best is validation else best.schedule, needless)


def _without_needless_steps(task: Task, validation: Validation, budget: Budget) -> tuple[tuple[int, ...], Validation]:
    """The numbers of steps that can all be left out, and the verdict on the plan without them.

    This is greedy action elimination (Nakhost and Müller): drop a step, and with it the later ones that then cannot
    run. If the goal is still reached, at no worse a cost, none of them was needed.
    """
    steps, best = validation.schedule.steps, validation
    kept = list(range(len(steps)))
    with suppress(OutOfTimeError, TooLargeError, InputError):
        simulator = LiftedSimulator(task, steps, budget)
        for dropped in range(len(steps)):
            others = [position for position in kept if position != dropped]
            if others != kept and (fewer := others if task.temporal else _that_run(simulator, others)) is not None:
                budget.check(STEP_WORK * len(steps) + len(task.problem.init))
                trial = validate(task, Plan(tuple(steps[position] for position in fewer)))
                if trial.valid and not is_better(task, best.cost, trial.cost):
                    kept, best = fewer, trial
    return tuple(position + 1 for position in sorted(set(range(len(steps))) - set(kept))), best


def _that_run(simulator: Simulator, positions: Iterable[int]) -> list[int] | None:
    """Those of the steps that can run, one after another. None if they do not reach the goal."""
    state, ran = simulator.initial, []
    for position in positions:
        if (after := simulator.take(position, state)) is not None:
            state = after
            ran.append(position)
    return None if simulator.unmet_goals(state) else ran
