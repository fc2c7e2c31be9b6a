"""The smallest repair of a plan: the fewest steps inserted, removed, replaced or swapped that make it valid."""

from collections.abc import Sequence
from typing import Any

from planloop.diagnosis.alignment import EditSearch
from planloop.diagnosis.edits import ALWAYS_SMALL, NEVER_SMALL, edits_between, name_slip, repair_by
from planloop.diagnosis.records import Edit, Repair, Slip
from planloop.diagnosis.schedules import repair_schedule
from planloop.diagnosis.simulators import GroundSimulator, LiftedSimulator, Simulator
from planloop.errors import InputError
from planloop.grounding.budget import Budget, OutOfTimeError, TooLargeError
from planloop.planning import Plan, Step
from planloop.search import TaskSearch, distance_unit
from planloop.validation import Validation, validate


def find_repair(search: TaskSearch, validation: Validation, budget: Budget) -> tuple[Repair | None, Slip | None]:
    """A valid plan near an invalid one, if any is found, and the kind of slip that it mends."""
    if validation.valid:
        return None, None
    task, steps, allowed = search.task, validation.plan.steps, budget.left
    if task.temporal and (found := repair_schedule(task, validation, budget.share(0.9))):
        return found
    repair = None if task.temporal else _repair_sequence(search, validation, budget)
    if repair is None:
        # Any plan at all is better than none, so the last resort gets the work of a question of its own.
        (start,) = search.distances(validation.states[:1], budget.extended(allowed).within(allowed))
        repair = None if start.witness is None else repair_by(steps, edits_between(steps, start.witness.steps))
    if repair is not None and not validate(task, Plan(repair.steps)).valid:
        repair = None
    if validation.plan.kind != "steps":
        return repair, None
    slip = name_slip(task, validation, repair)
    # A planner's own schedule shares steps with the given one by chance, so the first of many edits shows no slip.
    by_chance = task.temporal and repair and len(repair.edits) > ALWAYS_SMALL
    return repair, "no-small-repair" if by_chance else slip


def _repair_sequence(search: TaskSearch, validation: Validation, budget: Budget) -> Repair | None:
    """Where edits alone soon lead nowhere, a planner finishes the plan, and they try to do better than that."""
    task, steps = search.task, validation.plan.steps
    with search.turn(budget) as grounded:
        simulator: Simulator[Any] = (
            LiftedSimulator(task, steps, budget)
            if grounded is None
            else GroundSimulator(task, grounded.whole, steps, budget)
        )
    edits = EditSearch(simulator, steps)
    _search_on(edits, budget.share(0.25))
    if edits.best is None and not edits.exhausted:
        _finish_by_planning(search, validation, edits, budget.share(0.5))
    _search_on(edits, budget.share(0.5 if edits.best is None or len(edits.best) < 2 * NEVER_SMALL else 0.2))
    return None if edits.best is None else repair_by(steps, edits.best, smallest=len(edits.best) <= edits.fewest)


def _search_on(edits: EditSearch[Any], budget: Budget) -> None:
    try:
        edits.run(budget)
    except OutOfTimeError:
        pass
    except (TooLargeError, InputError):
        # A step can be too large to work out in a state that the plan itself never meets.
        edits.give_up()


def _finish_by_planning(search: TaskSearch, validation: Validation, edits: EditSearch[Any], budget: Budget) -> None:
    """Asks a planner for the rest: after the edits that came nearest to the goal, and after the steps that ran."""
    task, steps = search.task, validation.plan.steps
    starts: Sequence[tuple[tuple[Edit, ...], int]] = ((edits.nearest_miss, len(steps)), ((), validation.ran))
    for made, position in dict.fromkeys(starts):
        begun: Sequence[Step] = repair_by(steps[:position], made).steps
        start = validate(task, Plan(tuple(begun)))
        if start.feasible:
            (found,) = search.distances([start.states[-1]], budget.share(0.6), exact=not steps)
            if not begun and found.reachable and task.classical and distance_unit(task) == "steps":
                edits.fewest = max(edits.fewest, int(found.lower) - len(steps))
            if found.witness is not None:
                edits.offer([*made, *edits_between(steps, found.witness.steps, position)])
