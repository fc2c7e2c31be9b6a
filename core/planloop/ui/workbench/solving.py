"""Solve: its button and options, its progress, and what it found."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from planloop.planning import Task
from planloop.store import TaskDocument
from planloop.ui import text
from planloop.ui.activity import follow_job
from planloop.ui.fixes import show_no_plan
from planloop.ui.navigation import open_run
from planloop.ui.remembered import Remembered
from planloop.ui.service import Visitor
from planloop.ui.service.solving import find_solving, start_solving
from planloop.ui.session import page_state

_AWAITED = "awaited-search"


def solve_button(visitor: Visitor, document: TaskDocument, task: Task | None, notices: DeltaGenerator) -> None:
    form = Remembered(visitor, "solve")
    label = "Solve optimally" if form.get("optimal", False) else "Solve"
    show_picture = partial(st.query_params.update, view="picture")
    clicked = st.button(
        label, "solve", type="primary", icon=":material/route:", disabled=not task, on_click=show_picture
    )
    with st.popover("Search options", key="solve-options"):
        optimal = form.radio("optimal", "Look for", {False: "Any plan, quickly", True: "An optimal plan"}, False)
        seconds = form.count("seconds", "Seconds at most", 10, visitor.hosting.solve_seconds)
    awaited = page_state().get(_AWAITED)
    if awaited and awaited.state.task.source != document.source:
        # After an edit, the plan is no longer wanted.
        page_state().pop(_AWAITED).cancel.set()
    if clicked:
        with notices, text.errors_shown():
            page_state()[_AWAITED] = start_solving(visitor, document, optimal=optimal, seconds=seconds)


def show_solving(visitor: Visitor, document: TaskDocument, task: Task | None) -> bool:
    """Opens the plan if this tab is waiting for it. Returns whether there is anything to show for the task as it is."""
    job = find_solving(visitor, document)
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
