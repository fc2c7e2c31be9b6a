"""Repairs of a timed plan: one or two edits, or new times for several steps."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from planloop.diagnosis.edits import repair_by, replacement
from planloop.diagnosis.records import Edit, Repair
from planloop.diagnosis.timed_edits import STEP_WORK, better_durations, likely_retimings, single_edits
from planloop.grounding.budget import Budget, OutOfTimeError
from planloop.planning import Plan, Task
from planloop.validation import Validation, validate

_DURATIONS_TRIED = 12
_RETIMINGS_PER_STEP = 3
_FIRST_EDITS, _LIKELY_SECOND_EDITS = 16, 80


class _Draft(NamedTuple):
    """An edited plan with its verdict. `numbers` has each step's number in the given plan, or 0 if it was added."""

    validation: Validation
    numbers: tuple[int, ...]


def repair_schedule(task: Task, validation: Validation, budget: Budget) -> Repair | None:
    """The repaired plan states every time and duration, whether or not the given one did."""
    if not validation.plan.steps:
        return None
    given = _as_given(task, validation)
    mended = (
        _by_one_edit(task, given, budget.share(0.6))
        or _by_two_edits(task, given, budget.share(0.7))
        or _by_retiming(task, given, budget)
    )
    return mended and _repair(given.validation.plan, mended)


def schedule_mends(task: Task, validation: Validation, budget: Budget) -> Iterator[Repair]:
    """Plans that a single edit gets past the failure, and that have fewer flaws, the best first."""
    given = _as_given(task, validation)
    drafts = _first_edits(task, given, budget.share(0.9))
    return (_repair(given.validation.plan, draft) for draft in drafts if _flaws(task, draft) < _flaws(task, given))


def _as_given(task: Task, validation: Validation) -> _Draft:
    """Steps without times get those at which they were run. Durations stay open, as an edit may change them."""
    if validation.sequenced:
        pairs = zip(validation.plan, validation.schedule, strict=True)
        validation = validate(task, Plan(tuple(replace(step, time=run.time) for step, run in pairs)))
    return _Draft(validation, tuple(range(1, len(validation.plan) + 1)))


def _repair(given: Plan, draft: _Draft) -> Repair:
    """The edits that lead from the given plan to the draft."""
    edits, last = [], 0
    for number, stated, run in zip(draft.numbers, draft.validation.plan, draft.validation.schedule, strict=True):
        last = number or last
        if number == 0:
            edits.append(Edit("insert", last + 1, run))
        elif stated != given[number - 1]:
            edits.append(replacement(number, given[number - 1], run))
    edits += (Edit("remove", number) for number in range(1, len(given) + 1) if number not in draft.numbers)
    edits.sort(key=lambda edit: edit.step)
    return replace(repair_by(given.steps, edits), steps=draft.validation.schedule.steps)


def _by_one_edit(task: Task, draft: _Draft, budget: Budget) -> _Draft | None:
    trials = _trials(task, draft, single_edits(task, draft.validation, budget), budget)
    return next((trial for trial in trials if trial.validation.valid), None)


def _by_two_edits(task: Task, draft: _Draft, budget: Budget) -> _Draft | None:
    """Each promising first edit gets a few second ones, and only then do the best get all the others."""
    firsts = _first_edits(task, draft, budget.share(0.3))
    for first in firsts[:_FIRST_EDITS]:
        seconds = islice(single_edits(task, first.validation, budget), _LIKELY_SECOND_EDITS)
        if found := next((each for each in _trials(task, first, seconds, budget) if each.validation.valid), None):
            return found
    return next(filter(None, (_by_one_edit(task, first, budget.share(0.5)) for first in firsts[:_FIRST_EDITS])), None)


def _first_edits(task: Task, draft: _Draft, budget: Budget) -> list[_Draft]:
    """The draft after each edit that gets it past its failure, those with the fewest flaws first."""
    trials = _trials(task, draft, single_edits(task, draft.validation, budget), budget.share(0.7))
    passing = [trial for trial in trials if _gets_past(draft, trial)]
    budget.charge(len(passing) * STEP_WORK * len(draft.numbers))
    return sorted(passing, key=lambda trial: _flaws(task, trial))


def _flaws(task: Task, draft: _Draft) -> int:
    """The failures and unmet goals, if every step takes effect all the same."""
    whole = validate(task, draft.validation.plan, keep_going=True)
    return len(whole.failures) + len(whole.unmet_goals)


def _by_retiming(task: Task, draft: _Draft, budget: Budget) -> _Draft | None:
    """Gets past one failure after another, as a delay passes down the plan. One edit of any kind may finish the job."""
    seen = {draft.validation.plan.steps}
    # The limit is for steps that would chase each other for ever, as they do past a deadline.
    for _ in range(_RETIMINGS_PER_STEP * len(draft.numbers)):
        trials = _trials(task, draft, likely_retimings(task, draft.validation), budget)
        fresh = (trial for trial in trials if trial.validation.plan.steps not in seen)
        better = next((trial for trial in fresh if _gets_past(draft, trial)), None)
        if better is None:
            break
        draft = better
        seen.add(draft.validation.plan.steps)
    if draft.validation.valid:
        return draft
    return _by_one_edit(task, draft, budget) if len(seen) > 1 else None


def _gets_past(draft: _Draft, trial: _Draft) -> bool:
    """Whether the failure, or a part of it, is gone, and none comes sooner."""
    before, after = draft.validation, trial.validation
    if not before.failures:
        # Every step ran, so more of the goal must be reached.
        return after.feasible and len(after.unmet_goals) < len(before.unmet_goals)
    if not after.failures:
        return True
    old, new = before.failures[0], after.failures[0]
    same = draft.numbers[old.number - 1] == trial.numbers[new.number - 1] and type(old.fault) is type(new.fault)
    lacks_less = set(after.unmet_preconditions) < set(before.unmet_preconditions)
    return (lacks_less or not same) and (new.time or 0) >= (old.time or 0)


def _trials(task: Task, draft: _Draft, edits: Iterable[Edit], budget: Budget) -> Iterator[_Draft]:
    """The draft after each of the edits, for as long as the budget lasts."""
    with suppress(OutOfTimeError):
        for edit in edits:
            yield from _with_durations(task, draft, edit, budget, _DURATIONS_TRIED)


def _with_durations(task: Task, draft: _Draft, edit: Edit, budget: Budget, retries: int) -> Iterator[_Draft]:
    """The draft after the edit, and then the same with other durations for the edited step."""
    budget.check(STEP_WORK * len(draft.numbers) + len(task.problem.init))
    steps, numbers, index = list(draft.validation.plan), list(draft.numbers), edit.step - 1
    if edit.new is None:
        del steps[index], numbers[index]
    elif edit.kind == "insert":
        steps.insert(index, edit.new)
        numbers.insert(index, 0)
    else:
        steps[index] = edit.new
    trial = validate(task, Plan(tuple(steps)))
    yield _Draft(trial, tuple(numbers))
    if edit.new is not None and retries:
        for duration in better_durations(task, edit, trial):
            resized = replace(edit, new=replace(edit.new, duration=duration))
            yield from _with_durations(task, draft, resized, budget, retries - 1)
