"""The job behind the workbench's Solve."""

from dataclasses import astuple, dataclass

from planloop.loop import Origin
from planloop.planning import Task
from planloop.search import Solution, solve
from planloop.store import TaskDocument, stable_id
from planloop.ui.service.hosting import NotAllowedError
from planloop.ui.service.jobs import Job, JobKind
from planloop.ui.service.visitor import Visitor


@dataclass
class Solving:
    """A search for a plan. `run_id` names the run that shows the plan, once there is one."""

    task: Task
    solution: Solution | None = None
    run_id: str = ""


SOLVING = JobKind[Solving]("search", each=2)


def start_solving(visitor: Visitor, document: TaskDocument, *, optimal: bool, seconds: int) -> Job[Solving]:
    """Starts a search for a plan. A stop keeps the best one so far."""
    task = document.task()
    if seconds > visitor.hosting.solve_seconds:
        raise NotAllowedError(f"A search here takes at most {visitor.hosting.solve_seconds} s.")

    def work(job: Job[Solving]) -> None:
        def report(best: Solution) -> None:
            job.on_status(f"{best.stage} (the best so far has {len(best.plan)} steps)" if best.plan else best.stage)

        with job.turn(visitor.site.searches):
            found = solve(task, optimal=optimal, seconds=seconds, cancel=job.cancel, on_progress=report)
            job.state.solution = found
            if found.plan is not None:
                job.on_status("Checking the plan")
                # The debugger may prove more about a plan than a quick search has, but less than an optimal one.
                proof = found.summary if found.optimal else ""
                text = str(found.plan) or "(empty plan)"
                job.state.run_id = visitor.check_plan(task, text, Origin("search"), run_title(document), proof)

    return visitor.site.jobs.start(SOLVING, visitor.owner, work, Solving(task), stable_id(astuple(document.source)))


def find_solving(visitor: Visitor, document: TaskDocument) -> Job[Solving] | None:
    """The latest search on exactly these files."""
    return visitor.site.jobs.find(SOLVING, visitor.owner, stable_id(astuple(document.source)))


def run_title(document: TaskDocument, file: str = "") -> str:
    """A run is called after one's own task, and the file of its plan. With neither, it goes by its problem's name."""
    if file:
        return f"{document.name}: {file}"
    return document.name if document.saved else ""
