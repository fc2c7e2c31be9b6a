"""Solve: its button and options, the search in the background, and what that found."""

from dataclasses import astuple, dataclass
from functools import partial

import streamlit as st

from planloop.loop import Origin
from planloop.planning.task import Task
from planloop.search import Solution, solve
from planloop.store import TaskDocument, stable_id
from planloop.ui import text
from planloop.ui.activity import follow_job
from planloop.ui.fixes import show_no_plan
from planloop.ui.forms import Remembered
from planloop.ui.navigation import open_run
from planloop.ui.service import Job, JobKind, NotAllowedError, Visitor
from planloop.ui.service.tasks import run_title
from planloop.ui.session import page_state


@dataclass
class Found:
    """The result of a search. `run_id` names the run that shows the plan, if there is one."""

    solution: Solution | None = None
    run_id: str = ""


_SOLVING = JobKind[Found]("search", each=2)
_AWAITED = "awaited-search"


def solve_button(visitor: Visitor, document: TaskDocument, task: Task | None) -> None:
    form = Remembered(visitor, "solve")
    label = "Solve optimally" if form.get("optimal", False) else "Solve"
    show_picture = partial(st.query_params.update, view="picture")
    clicked = st.button(
        label, "solve", type="primary", icon=":material/route:", disabled=not task, on_click=show_picture
    )
    with st.popover("Search options", key="solve-options"):
        optimal = form.radio("optimal", "Look for", {False: "Any plan, quickly", True: "An optimal plan"}, False)
        seconds = form.count("seconds", "Seconds at most", 10, visitor.hosting.solve_seconds)
    if _AWAITED in page_state() and page_state()[_AWAITED] is not _search_on(visitor, document):
        # After an edit, the plan is no longer wanted.
        page_state().pop(_AWAITED).cancel.set()
    if clicked:
        page_state()[_AWAITED] = start_solving(visitor, document, optimal=optimal, seconds=seconds)


def start_solving(visitor: Visitor, document: TaskDocument, *, optimal: bool, seconds: int) -> Job[Found]:
    """Starts a search for a plan. A stop keeps the best one so far."""
    task = document.task()
    if seconds > visitor.hosting.solve_seconds:
        raise NotAllowedError(f"A search here takes at most {visitor.hosting.solve_seconds} s.")

    def work(job: Job[Found]) -> None:
        def report(best: Solution) -> None:
            job.on_status(f"{best.stage} (the best so far has {len(best.plan)} steps)" if best.plan else best.stage)

        with job.turn(visitor.site.searches):
            best = solve(task, optimal=optimal, seconds=seconds, cancel=job.cancel, on_progress=report)
            job.state.solution = best
            if best.plan is not None:
                job.on_status("Checking the plan")
                # The debugger may prove more about a plan than a quick search has, but less than an optimal one.
                proof, steps = best.summary if best.optimal else "", str(best.plan) or "(empty plan)"
                job.state.run_id = visitor.check_plan(task, steps, Origin("search"), run_title(document), proof)

    return visitor.site.jobs.start(_SOLVING, visitor.owner, work, Found(), stable_id(astuple(document.source)))


def _search_on(visitor: Visitor, document: TaskDocument) -> Job[Found] | None:
    """The latest search on exactly these files."""
    return visitor.site.jobs.find(_SOLVING, visitor.owner, stable_id(astuple(document.source)))


def show_solving(visitor: Visitor, document: TaskDocument, task: Task | None) -> bool:
    """Opens the plan if this tab is waiting for it. Returns whether there is anything to show for the task as it is."""
    job = _search_on(visitor, document)
    if job and not job.finished:
        follow_job(job, "Solving")
        return True
    awaited = page_state().pop(_AWAITED, None) is job
    if job is None or task is None:
        return False
    solution, run_id = job.state.solution, job.state.run_id
    if job.error:
        text.notice("error", job.error)
    elif solution and run_id and visitor.owns(run_id):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            text.notice("success", solution.summary)
            if st.button("Step through it") or (awaited and not solution.stopped):
                open_run(run_id, round=1, step=0)
    elif solution and solution.solvable is False:
        text.notice("warning", solution.summary)
        show_no_plan(visitor, document, task)
    elif solution and not run_id:
        text.notice("info", solution.summary)
    else:
        return False
    return True
