"""The smallest repair of a plan: the fewest steps inserted, removed, replaced or moved that make it valid."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from planloop.diagnosis.alignment import EditSearch
from planloop.diagnosis.edits import ALWAYS_SMALL, NEVER_SMALL, edits_between, name_slip, repair_by
from planloop.diagnosis.moves import MoveSearch
from planloop.diagnosis.records import Edit, Repair, Slip
from planloop.diagnosis.schedules import repair_schedule
from planloop.diagnosis.simulators import GroundSimulator, LiftedSimulator, Simulator
from planloop.errors import InputError
from planloop.grounding.budget import Budget, OutOfTimeError, TooLargeError
from planloop.planning import Plan, Step, Task
from planloop.search import TaskSearch, distance_unit
from planloop.validation import Validation, validate

_MOST_WITH_MOVES = 4
"""Among more edits than this, a move only shuffles steps that happen to fit, and explains nothing."""
_MOVES_SECONDS = 0.4
"""The work allowed for moves together with other edits, of which there are too many to try them all."""


def find_repair(search: TaskSearch, validation: Validation, budget: Budget) -> tuple[Repair | None, Slip | None]:
    """A valid plan near an invalid one, if any is found, and the kind of slip that it mends."""
    if validation.valid or validation.plan.reading.doubtful:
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


def simulators(search: TaskSearch, budget: Budget) -> Callable[[Sequence[Step]], Simulator[Any]]:
    """A function from a list of steps to its simulator: a ground one if the task can be grounded, or else lifted."""
    with search.turn(budget) as grounded:
        if grounded is None:
            return lambda steps: LiftedSimulator(search.task, steps, budget)
        ground = grounded.whole
    return lambda steps: GroundSimulator(search.task, ground, steps, budget)


def _repair_sequence(search: TaskSearch, validation: Validation, budget: Budget) -> Repair | None:
    """One edit in place is looked for first, then one move, and then more edits of either kind."""
    task, steps, simulate = search.task, validation.plan.steps, simulators(search, budget)
    in_place = EditSearch(simulate(steps), steps)
    _continue_search(in_place, budget.share(0.1))
    moves = MoveSearch(simulate, steps, most=1)
    if in_place.best is None or len(in_place.best) > 1:
        moves.run(budget.share(0.35))
    if moves.best is not None:
        in_place.offer(moves.best)
    _continue_search(in_place, budget.share(0.25))
    if in_place.best is None and not in_place.exhausted:
        _finish_by_planning(search, validation, in_place, budget.share(0.5))
    _continue_search(
        in_place, budget.share(0.5 if in_place.best is None or len(in_place.best) < 2 * NEVER_SMALL else 0.2)
    )
    if (best := in_place.best) is None:
        return None
    fewest_with_moves = moves.fewest
    # Two edits can be tried in full where the plan is short, so they come before more.
    for most in (2, _MOST_WITH_MOVES):
        if len(best) > min(most, ALWAYS_SMALL):
            moves = MoveSearch(simulate, steps, min(most, len(best) - 1))
            moves.run(budget.within(_MOVES_SECONDS))
            best, fewest_with_moves = moves.best or best, max(fewest_with_moves, moves.fewest)
    smallest = len(best) <= min(in_place.fewest, fewest_with_moves) or _adds_the_fewest(search, steps, best, budget)
    if len(best) <= _MOST_WITH_MOVES and _undoes_a_step(task, steps, best):
        moves = MoveSearch(simulate, steps, most=len(best))
        moves.run(budget.within(_MOVES_SECONDS))
        if moves.best is not None and not _undoes_a_step(task, steps, moves.best):
            best = moves.best
    return repair_by(steps, best, smallest=smallest)


def _adds_the_fewest(search: TaskSearch, steps: Sequence[Step], edits: Sequence[Edit], budget: Budget) -> bool:
    """No edit adds more than one step. So a repair that only inserts, and gives a shortest plan, is a smallest one."""
    task = search.task
    if not (task.classical and distance_unit(task) == "steps" and all(edit.kind == "insert" for edit in edits)):
        return False
    return search.from_start(budget.within(_MOVES_SECONDS)).lower >= len(steps) + len(edits)


def _undoes_a_step(task: Task, steps: Sequence[Step], edits: Sequence[Edit]) -> bool:
    """Whether a step of the repaired plan only undoes the one before it."""
    changes = validate(task, Plan(repair_by(steps, edits).steps)).states.changes
    return any(
        one.added and (set(one.added), set(one.deleted)) == (set(then.deleted), set(then.added))
        for one, then in pairwise(changes)
    )


def _continue_search(edits: EditSearch[Any], budget: Budget) -> None:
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
            if found.witness is not None:
                edits.offer([*made, *edits_between(steps, found.witness.steps, position)])
