"""Puts together all that is found about one plan. Each part is limited by work, so load changes none of it."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from planloop.budget import GRACE, Budget, OutOfTimeError, TooLargeError
from planloop.diagnosis.findings import find_mistakes
from planloop.diagnosis.impossibility import proved_causes, why_unsolvable
from planloop.diagnosis.mending import find_mend
from planloop.diagnosis.quality import rate
from planloop.diagnosis.records import Analysis, Finding
from planloop.diagnosis.repair import find_repair
from planloop.errors import InputError
from planloop.planning.formulas import Formula
from planloop.recognition.ranking import rank_goals
from planloop.search import TaskSearch
from planloop.search.landmarks import find_landmarks
from planloop.validation import Validation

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
    """All about one plan. `goals` replace the derived candidates. No advice rests on a doubtful reading."""
    task, seconds = search.task, seconds * effort
    misread = validation.plan.reading.doubtful and not validation.valid
    repairing = Budget.of_work(seconds, cancel)
    repair, slip = _if_in_time(lambda: find_repair(search, validation, repairing)) or (None, None)

    budget = Budget.of_work(seconds, cancel)
    grounded = search.grounded(budget)
    causes = None if misread else _if_in_time(lambda: proved_causes(search, validation, budget.share(0.15)))
    # The repair is a witness too, and often the only one or the best.
    known = repair.steps if repair else ()
    distances, method = search.distances(validation.states, budget.share(0.75 if grounded else 1), solution=known)
    unsolvable = distances[0].reachable is False
    findings: list[Finding] = [why_unsolvable(search, budget)] if unsolvable else []
    if not misread:
        findings += _if_in_time(lambda: find_mistakes(task, validation, distances, budget.extended(GRACE))) or ()
    if validation.valid:
        findings.append(rate(task, validation, distances[0], repairing))
    analysis = Analysis(tuple(distances), method, causes or (), tuple(findings), repair=repair, slip=slip)

    if grounded and not unsolvable:
        landmarks = _if_in_time(lambda: find_landmarks(grounded, validation.states, budget.share(0.4)))
        analysis = replace(analysis, landmarks=landmarks or ())
    if grounded and not misread:
        analysis = replace(analysis, ranking=_if_in_time(lambda: rank_goals(grounded, validation, goals, budget)))
    if slip == "no-small-repair" and not unsolvable:
        mending = repairing.extended(_MEND_SHARE * seconds).within(_MEND_SHARE * seconds)
        analysis = replace(analysis, mend=_if_in_time(lambda: find_mend(search, validation, mending)))
    return replace(analysis, effort=effort, timed_out=repairing.timed_out or budget.timed_out)


def _if_in_time(work: Callable[[], _Part]) -> _Part | None:
    """None if the work runs out of budget, or meets a condition that is too large to check."""
    try:
        return work()
    except (OutOfTimeError, TooLargeError, InputError):
        return None
