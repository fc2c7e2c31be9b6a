"""How good a valid plan is: its cost beside the best that is known, and the steps that it can do without."""

from contextlib import suppress
from itertools import compress

from planloop.diagnosis.records import Optimality
from planloop.diagnosis.simulators import LiftedSimulator
from planloop.diagnosis.timed_edits import STEP_WORK
from planloop.errors import InputError
from planloop.grounding.budget import Budget, OutOfTimeError, TooLargeError
from planloop.planning import Plan, Task, tidy
from planloop.search import Reachability, measures_metric
from planloop.validation import Validation, initial_cost, validate

_TIMED_MARGIN = 0.01
"""A timed plan is not beaten by one that gains less than this share, which narrower gaps between its steps would."""


def is_better(task: Task, cost: float, other: float) -> bool:
    """Whether the first value of the task's metric is better than the other."""
    maximizes = task.problem.metric is not None and task.problem.metric.direction == "maximize"
    return cost > other if maximizes else cost < other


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
    kept = [True] * len(steps)
    with suppress(OutOfTimeError, TooLargeError, InputError):
        simulator = None if task.temporal else LiftedSimulator(task, steps, budget)
        for index in range(len(steps)):
            if kept[index]:
                fewer = [*kept[:index], False, *kept[index + 1 :]]
                if simulator is None or _drop_what_cannot_run(simulator, fewer):
                    budget.check(STEP_WORK * len(steps) + len(task.problem.init))
                    trial = validate(task, Plan(tuple(compress(steps, fewer))))
                    if trial.valid and not is_better(task, best.cost, trial.cost):
                        kept, best = fewer, trial
    return tuple(number for number, stays in enumerate(kept, start=1) if not stays), best


def _drop_what_cannot_run(simulator: LiftedSimulator, kept: list[bool]) -> bool:
    """Unmarks the kept steps that cannot run, and says whether the others reach the goal."""
    state = simulator.initial
    for index in compress(range(len(kept)), kept):
        after = simulator.take(index, state)
        kept[index] = after is not None
        state = after or state
    return not simulator.flaws(len(kept), state)
