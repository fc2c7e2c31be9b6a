"""Where a plan has no small repair, a few edits that at least get it past its first failure."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from planloop.diagnosis.alignment import EditSearch
from planloop.diagnosis.edits import ALWAYS_SMALL, aligned, repair_by
from planloop.diagnosis.moves import exchanges
from planloop.diagnosis.records import Edit, Mend
from planloop.diagnosis.repair import simulators
from planloop.diagnosis.schedules import schedule_mends
from planloop.grounding.budget import Budget, OutOfTimeError
from planloop.planning import Plan, Step
from planloop.search import TaskSearch
from planloop.validation import Validation, validate

_WIDTH, _REACH = 40, 4
_MAX_CHECKED = 3


def find_mend(search: TaskSearch, validation: Validation, budget: Budget) -> Mend | None:
    """If every step runs already, the edits reach more of the goal. They never lead into a proved dead end."""
    task, steps, failed, checked = search.task, validation.plan.steps, validation.failed_step, 0
    if task.temporal:
        return next(schedule_mends(task, validation, budget), None)
    for edits in _candidates(search, validation, budget):
        trial = validate(task, Plan(repair_by(steps, edits).steps))
        numbers = {line.new: line.old for line in aligned(steps, edits) if line.new}
        fails_at = numbers[trial.failed_step] if trial.failed_step else None
        if trial.plan.steps and _gets_further(validation, edits, trial.feasible, fails_at):
            after_the_edits = trial.states[min((failed or len(steps)) + len(edits), trial.ran)]
            if search.distances([after_the_edits], budget.share(0.5), exact=False)[0].reachable is not False:
                return Mend(tuple(edits), fails_at)
            checked += 1
        if checked == _MAX_CHECKED or budget.spent():
            break
        budget.charge(50 * len(steps))
    return None


def _gets_further(validation: Validation, edits: Sequence[Edit], feasible: bool, fails_at: int | None) -> bool:
    """Taking out the failing step always gets past it, so then the next step must run too."""
    failed = validation.failed_step
    if feasible or failed is None or fails_at is None:
        return feasible
    taken_out = any(edit.step == failed and edit.kind in ("remove", "replace") for edit in edits)
    return fails_at > failed + taken_out


def _keeps_objects(steps: Sequence[Step], edit: Edit) -> bool:
    """False for a replacement that keeps under half of the step's objects: that abandons the step."""
    if edit.kind != "replace" or edit.new is None:
        return True
    objects = set(steps[edit.step - 1].args)
    return 2 * len(objects.intersection(edit.new.args)) >= len(objects)


def _candidates(search: TaskSearch, validation: Validation, budget: Budget) -> Iterator[Sequence[Edit]]:
    """Short lists of edits that get past the failure, and leave no more failing conditions in the whole plan.

    Those with the fewest edits and failing conditions together come first.
    """
    steps, found = validation.plan.steps, []
    simulator = simulators(search, budget)(steps)
    flaws = simulator.flaws(0, simulator.initial)
    # The next steps may belong to the same mistake, so edits that get past them too are tried as well.
    failed = validation.failed_step
    for position in (failed, min(failed + 2, len(steps))) if failed else (len(steps) + 1,):
        with suppress(OutOfTimeError):
            simulator.budget = budget.share(0.3)
            found += EditSearch(simulator, steps).ways_to(position, _WIDTH, _REACH)
    with suppress(OutOfTimeError):
        simulator.budget = budget.share(0.4)
        for each in exchanges(simulator, len(steps)):
            if each.flaws < flaws:
                move = each.edit(range(1, len(steps) + 1))
                found.append((each.flaws, (Edit("swap", move.step) if each.stop == each.start + 2 else move,)))
    found.sort(key=lambda way: way[0] + len(way[1]))
    # Where only the goal fails, as much failing as before is no progress.
    most = flaws if validation.failures else flaws - 1
    few = (edits for left, edits in found if left <= most and len(edits) <= ALWAYS_SMALL)
    return (edits for edits in few if all(_keeps_objects(steps, edit) for edit in edits))
