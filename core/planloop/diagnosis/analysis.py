"""Puts together all that is found about one plan. Each part is limited by work, so load changes none of it."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from planloop.diagnosis.findings import find_mistakes
from planloop.diagnosis.impossibility import why_unsolvable, with_proofs_of_never
from planloop.diagnosis.mending import find_mend
from planloop.diagnosis.quality import rate
from planloop.diagnosis.records import Analysis, Repair, Unsolvable
from planloop.diagnosis.repair import find_repair
from planloop.errors import InputError
from planloop.grounding.budget import GRACE, Budget, OutOfTimeError, TooLargeError
from planloop.planning import Formula, Imply, subformulas
from planloop.recognition.ranking import rank_goals
from planloop.search import TaskSearch
from planloop.search.grounded import Grounded
from planloop.search.landmarks import find_landmarks
from planloop.validation import Cause, NeverHolds, Validation, find_causes

ANALYSIS_SECONDS = 2.0
"""The work allowed for the repair, and again for all the rest, in seconds of an idle core."""
_MEND_SHARE = 0.4
"""Where there is no small repair, a mend gets this share of that work on top."""

_Part = TypeVar("_Part")


def analyse(
    search: TaskSearch,
    validation: Validation,
    *,
    seconds: float = ANALYSIS_SECONDS,
    effort: float = 1,
    goals: Sequence[Formula] = (),
    cancel: threading.Event | None = None,
) -> Analysis:
    """All about one plan. `goals` replace the derived candidates."""
    mending = Budget.of_work(seconds * effort, cancel)
    repair, slip = _if_in_time(lambda: find_repair(search, validation, mending)) or (None, None)
    budget = Budget.of_work(seconds * effort, cancel)
    with search.turn(budget) as grounded:
        if grounded is None:
            analysis = _analyse_lifted(search, validation, budget)
        else:
            analysis = _analyse_grounded(grounded, validation, repair, budget.share(0.75))
            analysis = _with_recognition(analysis, grounded, validation, goals, budget)
    analysis = replace(analysis, causes=_without_avoidable(analysis.causes, validation), repair=repair, slip=slip)
    analysis = _with_advice(analysis, search, validation, mending, _MEND_SHARE * seconds * effort)
    return replace(analysis, effort=effort, timed_out=mending.timed_out or budget.timed_out)


def _with_advice(
    analysis: Analysis, search: TaskSearch, validation: Validation, budget: Budget, mend_seconds: float
) -> Analysis:
    """Rates a valid plan, and mends one that has no small repair. No advice rests on a doubtful reading."""
    start = analysis.distances[0]
    if validation.valid:
        return replace(analysis, findings=(*analysis.findings, rate(search.task, validation, start, budget)))
    if validation.plan.reading.doubtful:
        proofs = tuple(each for each in analysis.findings if isinstance(each, Unsolvable))
        return replace(analysis, causes=(), findings=proofs, ranking=None)
    if analysis.slip == "no-small-repair" and start.reachable is not False:
        budget = budget.extended(mend_seconds).within(mend_seconds)
        return replace(analysis, mend=_if_in_time(lambda: find_mend(search, validation, budget)))
    return analysis


def _without_avoidable(causes: Sequence[Cause], validation: Validation) -> tuple[Cause, ...]:
    """That the conclusion of an implication can never hold is no cause, as its premise may be made false."""
    unmet = validation.unmet_goals if validation.feasible else validation.unmet_preconditions
    implied = {
        each.part
        for each in unmet
        if each.part != each.condition and any(isinstance(part, Imply) for part in subformulas(each.condition))
    }
    return tuple(cause for cause in causes if not (isinstance(cause, NeverHolds) and cause.condition in implied))


def _analyse_lifted(search: TaskSearch, validation: Validation, budget: Budget) -> Analysis:
    """For a task with numbers or time, or one that is too large to ground."""
    task = search.task
    distances = search.distances(validation.states, budget)
    findings = _if_in_time(lambda: find_mistakes(task, validation, distances, budget.extended(GRACE))) or []
    if distances[0].reachable is False:
        findings.insert(0, Unsolvable())
    method = "too-large" if task.classical else search.method
    causes = _if_in_time(lambda: find_causes(task, validation)) or ()
    return Analysis(distances, method, causes, tuple(findings))


def _analyse_grounded(grounded: Grounded, validation: Validation, repair: Repair | None, budget: Budget) -> Analysis:
    task = grounded.task
    causes = with_proofs_of_never(grounded, _if_in_time(lambda: find_causes(task, validation)) or (), budget.share(0.2))
    if repair is not None:
        # The repair is a witness too, and often the only one or the best.
        grounded.distances.adopt(repair.steps)
    states = grounded.encode(validation.states, budget.extended(GRACE))
    distances = grounded.distances.along(states, budget, witnesses=False)
    findings = _if_in_time(lambda: find_mistakes(task, validation, distances, budget.extended(GRACE))) or []
    if distances[0].reachable is False:
        findings.insert(0, why_unsolvable(grounded, budget.extended(GRACE)))
    return Analysis(tuple(distances), grounded.distances.method, causes, tuple(findings))


def _with_recognition(
    analysis: Analysis, grounded: Grounded, validation: Validation, goals: Sequence[Formula], budget: Budget
) -> Analysis:
    """Adds landmarks and the goal ranking. One that does not fit the budget is left out."""
    ran = grounded.encode(validation.states, budget.extended(GRACE))[: validation.failed_step]
    trace = [state for state in ran if state is not None]
    landmarks = None
    if analysis.distances[0].reachable is not False and len(trace) == len(ran):
        landmarks = _if_in_time(lambda: find_landmarks(grounded, trace, budget.share(0.4)))
    ranking = _if_in_time(lambda: rank_goals(grounded, validation, goals, budget))
    return replace(analysis, landmarks=landmarks or (), ranking=ranking)


def _if_in_time(work: Callable[[], _Part]) -> _Part | None:
    """None if the work runs out of budget, or meets a condition that is too large to check."""
    try:
        return work()
    except (OutOfTimeError, TooLargeError, InputError):
        return None
