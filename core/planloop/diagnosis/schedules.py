"""Repairs of a timed plan: a search over edited plans, each of which the validator judges."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from heapq import heappop, heappush
from typing import NamedTuple

from planloop.budget import Budget, OutOfTimeError
from planloop.diagnosis.edits import repair_by, replacement
from planloop.diagnosis.records import Edit, Repair
from planloop.diagnosis.timed_edits import STEP_WORK, better_durations, single_edits
from planloop.planning.plan import Plan, Step
from planloop.planning.task import Task
from planloop.validation import Validation, validate

_DURATIONS_TRIED = 2
_FLAW, _EDIT = 60, 50
"""A draft with one more flaw, or edit, than another gets its turn once that one has had so many edits tried."""


class _Draft(NamedTuple):
    """An edited plan with its verdict. `numbers` has each step's number in the given plan, or 0 if it was added."""

    validation: Validation
    numbers: tuple[int, ...]
    edits: int = 0


def repair_schedule(task: Task, validation: Validation, budget: Budget) -> Repair | None:
    """The repaired plan states every time and duration, whether or not the given one did."""
    if not validation.plan.steps:
        return None
    given = _as_given(task, validation)
    promising = []
    for trial in _trials(task, given, budget.share(0.6)):
        if trial.validation.valid:
            return _repair(given, trial)
        if _gets_past(given, trial):
            promising.append(trial)
    mended = _with_more_edits(task, promising, budget)
    return mended and _repair(given, mended)


def schedule_mends(task: Task, validation: Validation, budget: Budget) -> Iterator[Repair]:
    """Plans that a single edit gets past the failure, and that have fewer flaws, the best first."""
    given = _as_given(task, validation)
    drafts = [trial for trial in _trials(task, given, budget.share(0.4)) if _gets_past(given, trial)]
    ranked = sorted((_flaws(task, draft, budget), place) for place, draft in enumerate(drafts))
    before = _flaws(task, given, budget)
    return (_repair(given, drafts[place]) for flaws, place in ranked if flaws < before)


def _with_more_edits(task: Task, drafts: list[_Draft], budget: Budget) -> _Draft | None:
    """Best-first search, which tries one more edit on the most promising draft at each turn.

    So it can follow a delay down the plan, past one failure after another. It then goes on for fewer edits.
    """
    queue: list[tuple[int, int, _Draft, Iterator[_Draft]]] = []
    seen: set[tuple[Step, ...]] = set()
    best = None

    def add(draft: _Draft) -> None:
        if draft.validation.plan.steps not in seen and not budget.spent():
            seen.add(draft.validation.plan.steps)
            score = _FLAW * _flaws(task, draft, budget) + _EDIT * draft.edits
            heappush(queue, (score, len(seen), draft, _trials(task, draft, budget)))

    for draft in drafts:
        add(draft)
    while queue and not budget.spent():
        score, arrival, draft, trials = heappop(queue)
        if (best is None or draft.edits + 1 < best.edits) and (trial := next(trials, None)):
            heappush(queue, (score + 1, arrival, draft, trials))
            if trial.validation.valid:
                best = trial
            elif _gets_past(draft, trial):
                add(trial)
    return best


def _as_given(task: Task, validation: Validation) -> _Draft:
    """Steps without times get those at which they were run. Durations stay open, as an edit may change them."""
    if validation.sequenced:
        pairs = zip(validation.plan, validation.schedule, strict=True)
        validation = validate(task, Plan(tuple(replace(step, time=run.time) for step, run in pairs)))
    return _Draft(validation, tuple(range(1, len(validation.plan) + 1)))


def _repair(original: _Draft, draft: _Draft) -> Repair:
    """The edits that lead from the given plan to the draft."""
    given, edits, last = original.validation.plan, [], 0
    for number, stated, run in zip(draft.numbers, draft.validation.plan, draft.validation.schedule, strict=True):
        last = number or last
        if number == 0:
            edits.append(Edit("insert", last + 1, run))
        elif stated != given[number - 1]:
            edits.append(replacement(number, given[number - 1], run))
    edits += (Edit("remove", number) for number in range(1, len(given) + 1) if number not in draft.numbers)
    edits.sort(key=lambda edit: edit.step)
    return replace(repair_by(given.steps, edits), steps=draft.validation.schedule.steps)


def _flaws(task: Task, draft: _Draft, budget: Budget) -> int:
    """The failures and unmet goals, if every step takes effect all the same."""
    budget.charge(STEP_WORK * len(draft.numbers))
    whole = validate(task, draft.validation.plan, keep_going=True)
    return len(whole.failures) + len(whole.unmet_goals)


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


def _trials(task: Task, draft: _Draft, budget: Budget) -> Iterator[_Draft]:
    """The draft after each single edit, for as long as the budget lasts."""
    with suppress(OutOfTimeError):
        for edit in single_edits(task, draft.validation, budget):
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
    yield _Draft(trial, tuple(numbers), draft.edits + 1)
    if edit.new is not None and retries:
        for duration in better_durations(task, edit, trial):
            resized = replace(edit, new=replace(edit.new, duration=duration))
            yield from _with_durations(task, draft, resized, budget, retries - 1)
