"""Check a plan: one opens in the debugger, and many give a table."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from planloop.errors import InputError
from planloop.parsing import decode
from planloop.planning import Task
from planloop.store import TaskDocument
from planloop.ui import text
from planloop.ui.editor import draft_editor
from planloop.ui.navigation import open_run
from planloop.ui.service import Visitor
from planloop.ui.service.marking import add_class, class_files
from planloop.ui.service.plan_marks import PLANS
from planloop.ui.service.solving import run_title
from planloop.ui.service.uploads import name_of_uploads
from planloop.ui.session import search_turn
from planloop.ui.workbench.class_table import has_tables, show_tables


def show_checking(visitor: Visitor, document: TaskDocument, task: Task | None) -> None:
    draft = f"plan:{document.id}"
    faults = st.container(key="check-faults")
    height = "9rem" if has_tables(visitor, document) else "max(9rem, 100vh - 20rem)"
    place = st.container()
    with faults, text.errors_shown(), place:
        upload = draft_editor(visitor.drafts, draft, height, upload_bytes=visitor.hosting.plan_bytes)
        if upload:
            check_files(visitor, document, upload.files)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        clicked = st.button("Check this plan", type="primary", disabled=task is None)
        text.caption("Or upload a plan file. Several files, or a zip of them, give a table for a whole class.")
    if clicked and task:
        with faults, text.errors_shown():
            _check(visitor, task, visitor.drafts.get(draft), run_title(document))
    show_tables(visitor, document, PLANS, partial(_check_file, visitor, document))


def check_files(visitor: Visitor, document: TaskDocument, uploads: Sequence[tuple[str, bytes]]) -> None:
    """Opens a lone plan in the debugger, and makes a table of several."""
    if document.diagnose()[0] is None:
        raise InputError("Mend the task's errors first, and then upload the plans again.")
    files = class_files(visitor, uploads)
    if len(files) > 1:
        job = add_class(visitor, document, PLANS, name_of_uploads(uploads), files)
        st.query_params.update(view="check", table=job.state.id)
        st.rerun()
    _check_file(visitor, document, *files[0])


def _check_file(visitor: Visitor, document: TaskDocument, name: str, data: bytes) -> None:
    _check(visitor, document.task(), decode(data, name, text.toast), run_title(document, name))


def _check(visitor: Visitor, task: Task, plan: str, title: str) -> None:
    with search_turn(visitor), st.spinner("Checking the plan…"):
        run_id = visitor.check_plan(task, plan, title=title)
    open_run(run_id)
