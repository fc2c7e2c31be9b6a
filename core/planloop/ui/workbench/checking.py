"""Check a plan: one opens in the debugger, and many give a table."""

from collections.abc import Sequence

import streamlit as st

from planloop.errors import InputError
from planloop.parsing import decode
from planloop.planning import Task
from planloop.store import TaskDocument
from planloop.ui import text
from planloop.ui.activity import follow_job
from planloop.ui.editor import draft_editor
from planloop.ui.elements import component
from planloop.ui.navigation import open_run
from planloop.ui.service import Visitor
from planloop.ui.service.solving import GRADING, Grading, plan_files, run_title, start_grading
from planloop.ui.session import search_turn


def show_checking(visitor: Visitor, document: TaskDocument, task: Task | None) -> None:
    draft, job = f"plan:{document.id}", visitor.site.jobs.find(GRADING, visitor.owner, document.id)
    faults = st.container(key="check-faults")
    height = "9rem" if job else "max(9rem, 100vh - 20rem)"
    place = st.container()
    with faults, text.errors_shown(), place:
        upload = draft_editor(
            visitor.drafts, [draft], key="plan-editor", height=height, upload_bytes=visitor.hosting.plan_bytes
        )
        if upload:
            check_files(visitor, document, upload.files)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        clicked = st.button("Check this plan", type="primary", disabled=task is None)
        text.caption("Or upload a plan file. Several files, or a zip of them, give a table for a whole class.")
    if clicked and task:
        with faults, text.errors_shown():
            _check(visitor, task, visitor.drafts.get(draft), run_title(document))
    if job and not job.finished:
        follow_job(job, "Checking")
    elif job:
        if job.error:
            text.notice("error", job.error)
        _show_table(visitor, document, job.state)


def check_files(visitor: Visitor, document: TaskDocument, uploads: Sequence[tuple[str, bytes]]) -> None:
    """Opens a lone plan in the debugger, and makes a table of several."""
    if document.diagnose()[0] is None:
        raise InputError("Mend the task's errors first, and then upload the plans again.")
    files = plan_files(visitor, uploads)
    if len(files) > 1:
        start_grading(visitor, document, files)
        st.query_params["view"] = "check"
        st.rerun()
    ((name, data),) = files
    plan = decode(data, name, lambda note: st.toast(text.label(note)))
    _check(visitor, document.task(), plan, run_title(document, name))


def _check(visitor: Visitor, task: Task, plan: str, title: str) -> None:
    with search_turn(visitor), st.spinner("Checking the plan…"):
        run_id = visitor.check_plan(task, plan, title=title)
    open_run(run_id)


def _show_table(visitor: Visitor, document: TaskDocument, grading: Grading) -> None:
    if grading.task.source != document.source:
        text.notice("warning", "The task has changed since these plans were checked. Upload them again.")
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        text.paragraph(grading.summary)
        st.download_button(
            "Download the table", grading.csv, "plans.csv", "text/csv", icon=":material/download:", on_click="ignore"
        )
    rows = [
        {**vars(grade), "text": bool(grade.text.strip()), "ratio": grading.ratio(grade)} for grade in grading.grades
    ]
    table = component("app/grades.js", "app/grades.css")
    opened = table(key="grades", data={"rows": rows}, on_open_change=lambda: None).get("open")
    if opened in range(1, len(rows) + 1):
        grade = grading.grades[opened - 1]
        _check(visitor, grading.task, grade.text, run_title(document, grade.file))
