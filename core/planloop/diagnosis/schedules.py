"""Repairs of a timed plan: a gap between steps that touch, one edit of any kind, or new times for several steps."""

from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from planloop.diagnosis.edits import aligned, first_slip, name_slip, repair_by, replacement
from planloop.diagnosis.records import Edit, Repair, Slip
from planloop.diagnosis.timed_edits import STEP_WORK, better_durations, likeliest_retimings, single_edits
from planloop.grounding.budget import Budget, OutOfTimeError
from planloop.planning import Plan, Step, Task
from planloop.validation import Validation, separated, validate

_RETRIES = 4
_RETIMINGS_A_STEP = 3


def repair_schedule(task: Task, validation: Validation, budget: Budget) -> tuple[Repair, Slip] | None:
    """The repaired plan states every time and duration, whether or not the given one did."""
    scheduled = validation.schedule.steps
    if not scheduled:
        return None
    if (spaced := separated(task, validation)) is not None:
        pairs = enumerate(zip(scheduled, spaced, strict=True), start=1)
        edits = [Edit("shift", number, new) for number, (old, new) in pairs if old != new]
        return repair_by(scheduled, edits, smallest=len(edits) == 1), "no-gap"
    steps = _as_stated(validation)
    found = _by_one_edit(task, steps, validation, budget.share(0.6)) or _by_retiming(task, steps, validation, budget)
    if not found:
        return None
    valid = validate(task, Plan(repair_by(steps, found).steps)).schedule.steps
    made = {line.edit: valid[line.new - 1] for line in aligned(steps, found) if line.new and line.edit}
    edits = [replace(edit, new=made.get(edit)) for edit in found]
    # A step that was shifted may have got another duration as well.
    edits = [replacement(e.step, steps[e.step - 1], e.new) if e.kind == "shift" and e.new else e for e in edits]
    repair = repair_by(scheduled, edits, smallest=len(found) == 1)
    # However many steps move, they are the right ones.
    only_retimed = all(edit.kind in ("shift", "resize") for edit in found)
    slip = first_slip(task, validation, repair.edits) if only_retimed else name_slip(task, validation, repair)
    return replace(repair, steps=valid), slip


def _as_stated(validation: Validation) -> list[Step]:
    """A plan with no times gets those at which it was run. Durations stay open, as an edit may change them."""
    pairs = zip(validation.plan, validation.schedule, strict=True)
    return [replace(step, time=run.time) if validation.sequenced else step for step, run in pairs]


def _by_one_edit(task: Task, steps: Sequence[Step], validation: Validation, budget: Budget) -> list[Edit]:
    with suppress(OutOfTimeError):
        for edit in single_edits(task, validation, budget):
            for made, trial in _trials(task, steps, edit, budget):
                if trial.valid:
                    return [made]
    return []


def _by_retiming(task: Task, given: Sequence[Step], validation: Validation, budget: Budget) -> list[Edit]:
    """Gets past one failure after another, as a delay passes down the plan. One edit of any kind may finish the job."""
    steps, last, seen = list(given), list[Edit](), {tuple(given)}
    with suppress(OutOfTimeError):
        # Steps can chase each other for ever, as past a deadline.
        for _ in range(_RETIMINGS_A_STEP * len(steps)):
            if not (validation.failures and (found := _past_failure(task, steps, validation, budget, seen))):
                break
            validation = found
            steps = list(found.plan)
            seen.add(tuple(steps))
    if len(seen) == 1 or not (validation.valid or (last := _by_one_edit(task, steps, validation, budget))):
        return []
    pairs = enumerate(zip(given, steps, strict=True), start=1)
    edits = [replacement(number, old, new) for number, (old, new) in pairs if old != new]
    for edit in last:
        if edit.new and edit.changed:
            edit = replacement(edit.step, given[edit.step - 1], edit.new)
        edits = [edit, *(each for each in edits if each.step not in edit.changed)]
    return sorted(edits, key=lambda edit: edit.step)


def _past_failure(
    task: Task, steps: Sequence[Step], validation: Validation, budget: Budget, seen: Container[tuple[Step, ...]]
) -> Validation | None:
    """The likeliest new schedule in which the failure is gone, and none comes sooner."""
    failure = validation.failures[0]
    for edit in likeliest_retimings(task, validation):
        for _, trial in _trials(task, steps, edit, budget):
            then = next(iter(trial.failures), None)
            same = then and (then.number, type(then.fault)) == (failure.number, type(failure.fault))
            if not (same or (then and (then.time or 0) < (failure.time or 0)) or trial.plan.steps in seen):
                return trial
    return None


def _trials(
    task: Task, steps: Sequence[Step], edit: Edit, budget: Budget, retries: int = _RETRIES
) -> Iterator[tuple[Edit, Validation]]:
    """The verdict on the edit, and then on the same with other durations for its step."""
    budget.check(STEP_WORK * len(steps) + len(task.problem.init))
    trial = validate(task, Plan(repair_by(steps, [edit]).steps))
    yield edit, trial
    if edit.new is not None and retries:
        for duration in better_durations(task, edit, trial):
            resized = replace(edit, new=replace(edit.new, duration=duration))
            yield from _trials(task, steps, resized, budget, retries - 1)
