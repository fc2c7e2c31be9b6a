"""Where a plan has no small repair, a few edits that at least get it past its first failure."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from planloop.budget import Budget, OutOfTimeError
from planloop.diagnosis.alignment import EditSearch
from planloop.diagnosis.edits import ALWAYS_SMALL, aligned, repair_by
from planloop.diagnosis.moves import exchanges
from planloop.diagnosis.records import Edit, Mend
from planloop.diagnosis.schedules import schedule_mends
from planloop.planning.formulas import Atom
from planloop.planning.plan import Plan, Step
from planloop.planning.state import State
from planloop.planning.task import Task
from planloop.search import TaskSearch
from planloop.structure import structure_of
from planloop.validation import Validation, is_well_formed, validate

_WIDTH, _REACH = 40, 4
_MAX_DEAD_ENDS = 3


def find_mend(search: TaskSearch, validation: Validation, budget: Budget) -> Mend | None:
    """If every step runs already, the edits reach more of the goal. They never lead into a proved dead end."""
    for mend, trial in islice(_mends(search, validation, budget), _MAX_DEAD_ENDS):
        if search.task.temporal:
            return mend
        after_the_edits = min((validation.failed_step or len(validation.plan)) + len(mend.edits), trial.ran)
        if search.from_state(trial.states[after_the_edits], budget.share(0.5), exact=False).reachable is not False:
            return mend
    return None


def _mends(search: TaskSearch, validation: Validation, budget: Budget) -> Iterator[tuple[Mend, Validation]]:
    """The candidates that get further and keep to what the plan intends, each with the verdict on the edited plan."""
    task, steps, at_failure = search.task, validation.plan.steps, validation.states[-1]
    if task.temporal:
        found = schedule_mends(task, validation, budget)
        candidates = (each for each in found if _keeps_intent(task, validation, at_failure, each.edits))
    else:
        candidates = (repair_by(steps, edits) for edits in _candidates(search, validation, at_failure, budget))
    for candidate in candidates:
        trial = validate(task, Plan(candidate.steps))
        numbers = {line.new: line.old for line in aligned(steps, candidate.edits)}
        fails_at = numbers[trial.failed_step] if trial.failed_step else None
        if candidate.steps and (
            trial.feasible or _fails_later(task, validation.failed_step, candidate.edits, fails_at)
        ):
            yield Mend(candidate.edits, fails_at), trial
        budget.check(50 * len(steps))


def _fails_later(task: Task, failed: int | None, edits: Sequence[Edit], fails_at: int | None) -> bool:
    """Taking out the failing step always gets past it, so then the next step must run too."""
    if failed is None or fails_at is None:
        return False
    if task.temporal:
        # Timed steps are not numbered in the order in which they run.
        return fails_at != failed
    taken_out = any(edit.step == failed and edit.kind in ("remove", "replace") for edit in edits)
    return fails_at > (failed + 1 if taken_out else failed)


def _keeps_intent(task: Task, validation: Validation, at_failure: State, edits: Sequence[Edit]) -> bool:
    """Whether the new steps add all that those taken out were to add, as "unstack A from B" does for "pick up A".

    The failing step may also be removed if its effects hold already.
    """

    def adds(step: Step | None) -> set[Atom]:
        if step is None or not is_well_formed(task, step):
            return set()
        schema = structure_of(task).schemas[step.action]
        return {atom.bound(schema.action.bind(step.args)) for atom in schema.merged.adds}

    for edit in edits:
        if edit.kind in ("remove", "replace"):
            intended = adds(validation.plan[edit.step - 1])
            stand_ins = edits if edit.kind == "remove" else [edit]
            lost = intended.difference(*(adds(each.new) for each in stand_ins))
            if edit.kind == "remove" and edit.step == validation.failed_step:
                lost -= at_failure.facts
            if lost or not intended:
                return False
    return True


def _candidates(
    search: TaskSearch, validation: Validation, at_failure: State, budget: Budget
) -> Iterator[Sequence[Edit]]:
    """Short lists of edits that leave no more flaws than before. The fewest edits and flaws together come first."""
    steps, failed, found = validation.plan.steps, validation.failed_step, []
    simulator = search.simulator(steps, budget)
    flaws = simulator.flaws(0, simulator.initial)
    # The next steps may belong to the same mistake, so edits that get past them too are tried as well.
    for stop in (failed, min(failed + 2, len(steps))) if failed else (len(steps) + 1,):
        with suppress(OutOfTimeError):
            simulator.budget = budget.share(0.3)
            found += EditSearch(simulator).ways_to(stop, _WIDTH, _REACH)
    with suppress(OutOfTimeError):
        simulator.budget = budget.share(0.4)
        for each in exchanges(simulator):
            if each.flaws < flaws:
                move = each.edit(range(1, len(steps) + 2))
                found.append((each.flaws, (Edit("swap", move.step) if each.stop == each.start + 2 else move,)))
    found.sort(key=lambda way: way[0] + len(way[1]))
    # Where only the goal fails, as many flaws as before is no progress.
    most = flaws if failed else flaws - 1
    for left, edits in found:
        if left > most or not 0 < len(edits) <= ALWAYS_SMALL:
            continue
        # If a step ran, and yet the plan has fewer flaws without it, it was only in the way.
        in_the_way = (
            failed and left < flaws and len(edits) == 1 and edits[0].kind == "remove" and edits[0].step < failed
        )
        if in_the_way or _keeps_intent(search.task, validation, at_failure, edits):
            yield edits
