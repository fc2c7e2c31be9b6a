"""All that there is to tell a task's author: errors and warnings, whether there is a plan, why not, and fixes."""

from collections.abc import Iterable
from dataclasses import dataclass

from planloop.errors import Diagnostic, InputError
from planloop.modelling.evidence import Evidence
from planloop.modelling.fitting import find_fixes
from planloop.modelling.fixes import Fix
from planloop.modelling.no_plan import NoPlan, explain_no_plan, explain_unreachable_goal, quick_search
from planloop.modelling.solvable import solvable_fixes
from planloop.modelling.warnings import deep_warnings
from planloop.parsing import parse_task
from planloop.parsing.tasks import DEFAULT_NAMES
from planloop.planning.plan import Plan
from planloop.planning.task import Task, TaskSource
from planloop.search import solve

_SECONDS = 5
"""Of counted work, for the search for a plan."""


@dataclass(frozen=True)
class Review:
    """`task` is None if the texts have errors. `solvable` is True with a `plan`, False with a `why`, None if unknown.

    The `diagnostics` do not repeat what `why` says.
    """

    diagnostics: tuple[Diagnostic, ...]
    task: Task | None = None
    solvable: bool | None = None
    plan: Plan | None = None
    why: NoPlan | None = None

    @property
    def fixes(self) -> list[Fix]:
        """The changes that would give the task a plan, if it has none. It takes a search to find them."""
        return solvable_fixes(self.why.task) if self.why else []


def review(source: TaskSource, names: tuple[str, str, str] = DEFAULT_NAMES) -> Review:
    """Never raises for faults in the texts."""
    try:
        task = parse_task(source, names)
    except InputError as error:
        if not error.diagnostics:
            raise
        return Review(error.diagnostics)
    diagnostics = task.warnings + deep_warnings(task, names, reason=False)
    if explain_unreachable_goal(task) or (found := quick_search(task, _SECONDS)).reachable is False:
        return Review(diagnostics, task, solvable=False, why=explain_no_plan(task))
    return Review(diagnostics, task, found.reachable, found.witness)


def diagnose(task: Task, works: Iterable[Plan] = (), fails: Iterable[Plan] = ()) -> list[Fix]:
    """Small changes to the task's texts, best first, each of which fits all the evidence.

    The plans in `works` should be valid. In each of `fails`, the last step should be impossible. With neither, the
    changes are those that give a plan to a task that is proved to have none.
    """
    evidence = Evidence(works=tuple(works), fails=tuple(fails))
    if evidence.plans:
        return find_fixes(task, evidence)
    return solvable_fixes(task) if explain_unreachable_goal(task) or solve(task).solvable is False else []
