"""A round's analysis is a cache: it follows from the task and the plan, and can be made again.

It is made again if another version of the code made it (see `export.py`), or if more effort is now wanted. Effort
multiplies the work that search may do, and feedback is written with an effort of 1. Nothing here changes a verdict, or
what a model was told.
"""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from planloop.diagnosis import ANALYSIS_SECONDS, Analysis, analyse
from planloop.errors import CancelledError
from planloop.loop.records import NOT_ANALYSED, Run, task_of
from planloop.parsing import parse_goal
from planloop.planning.plan import Plan
from planloop.planning.task import Task
from planloop.search import search_of
from planloop.validation import validate

QUICK = 0.125
"""The effort for each answer of an import. It is enough to find the slip in most plans."""
DEEPER = 10
"""The effort when a person asks for more."""

_log = logging.getLogger(__name__)


def analysis_of(task: Task, run: Run, plan: Plan, effort: float = 1, cancel: threading.Event | None = None) -> Analysis:
    """A new analysis of a plan, under the run's settings. If it fails, all is unknown."""
    goals, seconds = [parse_goal(task, text) for text in run.settings.goals], run.settings.analysis_seconds
    with failure_logged():
        return analyse(
            search_of(task), validate(task, plan), seconds=seconds, effort=effort, goals=goals, cancel=cancel
        )
    # With the effort recorded, it is not tried again each time that the run is opened.
    return replace(NOT_ANALYSED, effort=effort)


def lacks_analysis(run: Run) -> bool:
    """Whether `with_analyses` has work to do before the run is shown. A running one is left to its driver."""
    return run.outcome != "running" and any(each.analysis.effort < _effort_to_open(run) for each in run.iterations)


def with_analyses(
    run: Run, effort: float | None = None, cancel: threading.Event | None = None, *, only: int | None = None
) -> Run:
    """The run with an analysis of at least this effort in each round, or `only` in the round of that number."""
    effort = effort or _effort_to_open(run)
    # The run's own allowance might come from a stranger's file, and be hours.
    usual = replace(run, settings=replace(run.settings, analysis_seconds=ANALYSIS_SECONDS))
    rounds = list(run.iterations)
    for index, past in enumerate(rounds):
        if past.analysis.effort < effort and only in (None, past.number):
            rounds[index] = replace(past, analysis=analysis_of(task_of(run.task), usual, past.plan, effort, cancel))
    return replace(run, iterations=tuple(rounds))


def _effort_to_open(run: Run) -> float:
    """The effort for each round when a run is opened. Someone is waiting, so all rounds together get at most 2."""
    return 2 / max(2, len(run.iterations))


@contextmanager
def failure_logged() -> Iterator[None]:
    """Logs an exception and goes on. A bug in search must not lose an answer, or count as the model's failure."""
    try:
        yield
    except CancelledError:
        raise
    except Exception:
        _log.exception("The analysis of an answer failed, so the round goes without it")
