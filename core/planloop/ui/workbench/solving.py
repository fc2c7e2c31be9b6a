"""Solve: its button and options, its progress, and what it found."""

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
    form, most = Remembered(visitor, "solve"), visitor.hosting.solve_seconds
    optimal, seconds = form.get("optimal", False), min(form.get("seconds", 10), most)
    label = "Solve optimally" if optimal else "Solve"
    clicked = st.button(
        label,
        type="primary",
        icon=":material/route:",
        disabled=task is None,
        key="solve",
        on_click=lambda: st.query_params.update(view="picture"),
    )
    with st.popover("Search options", key="solve-options"):
        optimal = st.radio(
            "Look for",
            [False, True],
            index=int(optimal),
            format_func=lambda optimal: "An optimal plan" if optimal else "Any plan, quickly",
            **form.widget("optimal"),
        )
        seconds = st.number_input("Seconds at most", 1, most, seconds, **form.widget("seconds"))
    awaited = page_state().get(_AWAITED)
    if awaited and (awaited.state.task.source != document.source or st.query_params.get("view") != "picture"):
        # The user has moved on, so the plan must not open by itself. After an edit, it is not even wanted.
        del page_state()[_AWAITED]
        if awaited.state.task.source != document.source:
            awaited.cancel.set()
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
