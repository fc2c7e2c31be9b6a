"""All that there is to tell a task's author: errors and warnings, whether there is a plan, why not, and fixes."""

from collections.abc import Iterable
from dataclasses import dataclass

from planloop.errors import Diagnostic, InputError
from planloop.modelling.evidence import Evidence
from planloop.modelling.fixes import Fix, find_fixes, quick_search
from planloop.modelling.no_plan import NoPlan, explain_no_plan, explain_unreachable_goal, obstacles_of
from planloop.modelling.sentences import joined, say
from planloop.modelling.solvable import solvable_fixes
from planloop.modelling.warnings import deep_warnings
from planloop.parsing import parse_task
from planloop.parsing.tasks import DEFAULT_NAMES
from planloop.planning import Plan, Step, Task, TaskSource
from planloop.search import solve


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
    fixes: tuple[Fix, ...] = ()

    def text(self, *, fixes: bool = True) -> str:
        """All of it, a line for each thing. It never shows the plan."""
        lines = [str(diagnostic) for diagnostic in self.diagnostics]
        if self.task and self.why:
            lines.append(joined(self.task, [say(self.task, "no-plan"), self.why.summary]))
        elif self.task:
            lines.append(say(self.task, "has-plan" if self.solvable else "plan-unknown"))
        if self.task and self.fixes and fixes:
            lines.append(say(self.task, "fixes", count=len(self.fixes)))
            lines += [f"- {joined(self.task, [fix.summary, fix.reason])}" for fix in self.fixes]
        return "\n".join(lines)


def review(
    source: TaskSource, names: tuple[str, str, str] = DEFAULT_NAMES, *, seconds: float = 5, with_fixes: bool = True
) -> Review:
    """Never raises for faults in the texts. The search for a plan gets so many `seconds` of counted work."""
    try:
        task = parse_task(source, names)
    except InputError as error:
        if not error.diagnostics:
            raise
        return Review(error.diagnostics)
    diagnostics = task.warnings + deep_warnings(task, names, reason=False)
    found = None if is_plainly_unsolvable(task) else quick_search(task, seconds)
    if found and found.reachable is not False:
        return Review(diagnostics, task, found.reachable, found.witness)
    fixes = solvable_fixes(task) if with_fixes else []
    return Review(diagnostics, task, solvable=False, why=explain_no_plan(task), fixes=tuple(fixes))


def is_plainly_unsolvable(task: Task) -> bool:
    """Whether a chain of reasons proves that there is no plan. With numbers or time, search may not prove it."""
    obstacles = obstacles_of(task)
    return obstacles is not None and explain_unreachable_goal(obstacles) is not None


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
    return solvable_fixes(task) if is_plainly_unsolvable(task) or solve(task).solvable is False else []
