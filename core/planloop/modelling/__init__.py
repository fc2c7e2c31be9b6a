"""Why a task, rather than a plan, is at fault: fixes from evidence, the reason for no plan, and deeper warnings."""

from collections.abc import Iterable

from planloop.modelling.evidence import Evidence, discrepancy
from planloop.modelling.fixes import Fix, LineChange, caution, find_fixes
from planloop.modelling.no_plan import ChainLink, NoPlan, explain_no_plan
from planloop.modelling.solvable import solvable_fixes
from planloop.modelling.warnings import deep_warnings
from planloop.planning import Plan, Step, Task
from planloop.search import solve

__all__ = [
    "ChainLink",
    "Evidence",
    "Fix",
    "LineChange",
    "NoPlan",
    "caution",
    "deep_warnings",
    "diagnose",
    "discrepancy",
    "explain_no_plan",
    "find_fixes",
    "solvable_fixes",
]


def diagnose(task: Task, works: Iterable[Iterable[Step]] = (), fails: Iterable[Iterable[Step]] = ()) -> list[Fix]:
    """Small changes to the task's texts, best first, each of which fits all the evidence.

    The plans in `works` should be valid. In each of `fails`, the last step should be impossible. With neither, the
    changes are those that give a plan to a task that is proved to have none.
    """
    valid, invalid = (
        tuple(plan if isinstance(plan, Plan) else Plan(tuple(plan)) for plan in plans) for plans in (works, fails)
    )
    if valid or invalid:
        return find_fixes(task, Evidence(works=valid, fails=invalid))
    return solvable_fixes(task) if solve(task).solvable is False else []
