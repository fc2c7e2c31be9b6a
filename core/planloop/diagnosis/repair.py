"""The smallest repair of a plan: the fewest steps inserted, removed, replaced or moved that make it valid."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from planloop.budget import Budget
from planloop.diagnosis.alignment import EditSearch
from planloop.diagnosis.edits import ALWAYS_SMALL, NEVER_SMALL, edited, edits_between, name_slip, repair_by
from planloop.diagnosis.moves import MoveSearch
from planloop.diagnosis.records import Edit, Repair, Slip
from planloop.diagnosis.schedules import repair_schedule
from planloop.planning.plan import Plan, Step
from planloop.planning.task import Task
from planloop.search import TaskSearch, distance_unit
from planloop.validation import Validation, separated, validate

_MOST_WITH_MOVES = 4
"""Among more edits than this, a move only shuffles steps that happen to fit, and explains nothing."""
_MOVES_SECONDS = 0.4
"""The work allowed for moves together with other edits, of which there are too many to try them all."""


def find_repair(search: TaskSearch, validation: Validation, budget: Budget) -> tuple[Repair | None, Slip | None]:
    """A valid plan near an invalid one, if any is found, and the kind of slip that it mends."""
    if validation.valid or validation.plan.reading.doubtful:
        return None, None
    task, steps, allowed = search.task, validation.plan.steps, budget.left
    if task.temporal and (spaced := separated(task, validation)):
        return repair_by(validation.schedule.steps, edits_between(validation.schedule.steps, spaced.steps)), "no-gap"
    if task.temporal:
        repair = repair_schedule(task, validation, budget.share(0.9))
    else:
        repair = _repair_sequence(search, validation, budget)
    if repair is None:
        # Any plan at all is better than none, so the last resort gets the work of a question of its own.
        witness = search.from_start(budget.extended(allowed).within(allowed)).witness
        repair = None if witness is None else repair_by(steps, edits_between(steps, witness.steps))
    if repair is not None and not validate(task, Plan(repair.steps)).valid:
        repair = None
    return repair, name_slip(task, validation, repair) if validation.plan.kind == "steps" else None


def _repair_sequence(search: TaskSearch, validation: Validation, budget: Budget) -> Repair | None:
    """One edit in place is looked for first, then one move, and then more edits of either kind."""
    steps = validation.plan.steps
    rank = partial(_rank, search.task, steps)
    # The search for moves among other edits seldom ends early, and would use up a small budget such as an import's.
    for_moves = min(_MOVES_SECONDS, budget.left / 5)
    in_place = EditSearch(search.simulator(steps, budget))
    in_place.run(budget.share(0.1))
    is_ideal = in_place.best is not None and rank(in_place.best) == (1, False)
    moves = MoveSearch(search.simulator, steps, 0 if is_ideal else 1, budget.share(0.35))
    if moves.best:
        in_place.offer(moves.best)
    if not in_place.run(budget.share(0.25)) and in_place.best is None:
        _finish_by_planning(search, validation, in_place, budget.share(0.5))
    in_place.run(budget.share(0.5 if in_place.best is None or len(in_place.best) < 2 * NEVER_SMALL else 0.2))
    if in_place.best is None:
        return None
    best, fewest_with_moves = min(in_place.best, moves.best or in_place.best, key=rank), moves.fewest
    # Two edits can be tried in full where the plan is short, so they come before more.
    for most in (2, _MOST_WITH_MOVES):
        count, undoes = rank(best)
        wanted = min(most, count if undoes else count - 1)
        if wanted >= min(most, ALWAYS_SMALL):
            moves = MoveSearch(search.simulator, steps, wanted, budget.within(for_moves))
            best, fewest_with_moves = min(best, moves.best or best, key=rank), max(fewest_with_moves, moves.fewest)
    smallest = len(best) <= min(in_place.fewest, fewest_with_moves) or _adds_the_fewest(search, steps, best, budget)
    return repair_by(steps, best, smallest=smallest)


def _rank(task: Task, steps: Sequence[Step], edits: Sequence[Edit]) -> tuple[int, bool]:
    """Lower is better: the number of edits, and then whether a step of the repaired plan undoes the one before it."""
    changes = validate(task, edited(steps, edits)).states.changes
    return len(edits), any(
        one.added and (set(one.added), set(one.deleted)) == (set(then.deleted), set(then.added))
        for one, then in pairwise(changes)
    )


def _adds_the_fewest(search: TaskSearch, steps: Sequence[Step], edits: Sequence[Edit], budget: Budget) -> bool:
    """No edit adds more than one step. So a repair that only inserts, and gives a shortest plan, is a smallest one."""
    task = search.task
    if not (task.classical and distance_unit(task) == "steps" and all(edit.kind == "insert" for edit in edits)):
        return False
    return search.from_start(budget.within(_MOVES_SECONDS)).lower >= len(steps) + len(edits)


def _finish_by_planning(search: TaskSearch, validation: Validation, edits: EditSearch, budget: Budget) -> None:
    """Asks a planner for the rest: after the edits that come nearest to the goal, and after the steps that ran."""
    steps = validation.plan.steps
    for made, position in dict.fromkeys([(edits.nearest_miss, len(steps)), ((), validation.ran)]):
        begun = validate(search.task, edited(steps[:position], made))
        if begun.feasible:
            rest = search.from_state(begun.states[-1], budget.share(0.6), exact=not steps).witness
            if rest is not None:
                edits.offer([*made, *edits_between(steps, rest.steps, position)])
