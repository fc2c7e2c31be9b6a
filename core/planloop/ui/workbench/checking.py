"""Check a plan: one opens in the debugger, and many give a table."""

from collections.abc import Sequence

import streamlit as st

from planloop.errors import InputError
from planloop.parsing import decode
from planloop.planning.task import Task
from planloop.store import TaskDocument
from planloop.ui import text
from planloop.ui.editor import draft_editor
from planloop.ui.navigation import open_run
from planloop.ui.service import Visitor
from planloop.ui.service.marking import Marking, class_files
from planloop.ui.service.plan_marks import PlanMarker
from planloop.ui.service.tasks import run_title
from planloop.ui.service.uploads import name_of_uploads
from planloop.ui.session import search_turn
from planloop.ui.workbench.class_table import show_tables


def show_checking(visitor: Visitor, document: TaskDocument, task: Task | None) -> None:
    draft, marking = f"plan:{document.id}", Marking(visitor, document, PlanMarker)
    faults, editor = st.container(key="check-faults"), st.container()
    with faults, text.errors_shown(), editor:
        height = "9rem" if marking.names() else "max(9rem, 100vh - 20rem)"
        if upload := draft_editor(visitor.drafts, draft, height, upload_bytes=visitor.hosting.plan_bytes):
            check_files(visitor, document, upload.files)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        clicked = st.button("Check this plan", type="primary", disabled=task is None)
        text.caption("Or upload a plan file. Several files, or a zip of them, give a table for a whole class.")
    if clicked:
        with faults, text.errors_shown():
            _check(visitor, document, "", visitor.drafts.get(draft))
    if file := show_tables(marking, task is not None):
        _check(visitor, document, *file)


def check_files(visitor: Visitor, document: TaskDocument, uploads: Sequence[tuple[str, bytes]]) -> None:
    """Opens a lone plan in the debugger, and makes a table of several."""
    if document.diagnose()[0] is None:
        raise InputError("Mend the task's errors first, and then upload the plans again.")
    files = class_files(visitor, uploads)
    if len(files) > 1:
        job = Marking(visitor, document, PlanMarker).add(name_of_uploads(uploads), files)
        st.query_params.update(view="check", table=job.state.id)
        st.rerun()
    _check(visitor, document, *files[0])


def _check(visitor: Visitor, document: TaskDocument, file_name: str, plan: str | bytes) -> None:
    plan = plan if isinstance(plan, str) else decode(plan, file_name, text.toast)
    with search_turn(visitor), st.spinner("Checking the plan…"):
        run_id = visitor.check_plan(document.task(), plan, title=run_title(document, file_name))
    open_run(run_id)
