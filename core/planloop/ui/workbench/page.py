"""The workbench's layout, and the view that its address names."""

import streamlit as st

from planloop.store import TaskDocument
from planloop.ui import text
from planloop.ui.editor import Upload, task_editor
from planloop.ui.elements import tabs
from planloop.ui.service import Visitor
from planloop.ui.service.describing import Describing
from planloop.ui.service.uploads import FILE_NAMES, is_task_file, missing_part
from planloop.ui.session import copy_id
from planloop.ui.task_picker import address_task, current_task, follow_change, offer_undo, pick_task
from planloop.ui.workbench.asking import show_asking
from planloop.ui.workbench.checking import check_files, show_checking
from planloop.ui.workbench.comparing import show_comparing
from planloop.ui.workbench.describing import show_described, show_describing
from planloop.ui.workbench.preview import known_warnings, search_for_warnings, show_preview
from planloop.ui.workbench.prompt import show_misfit, show_prompt
from planloop.ui.workbench.solving import solve_button
from planloop.ui.workbench.task_menu import offer_return, task_menu

_VIEWS = {
    "picture": ("Picture", show_preview),
    "prompt": ("Prompt", show_prompt),
    "check": ("Check a plan", show_checking),
    "ask": ("Ask a model", show_asking),
    "compare": ("Compare", show_comparing),
    "describe": ("Describe a task", show_describing),
}


def show_workbench(visitor: Visitor) -> None:
    # Notices get a container of their own. Otherwise they would move the editor, and Streamlit would rebuild it.
    notices = st.container(key="status")
    with notices:
        document = current_task(visitor)
    task, diagnostics = document.diagnose()
    view = st.query_params["view"] if st.query_params.get("view") in _VIEWS else "picture"
    # A file that is still to come is no error.
    awaited = [FILE_NAMES[part] for part in ("domain", "problem") if not document.texts[part].strip()]
    diagnostics = tuple(each for each in diagnostics if each.file not in awaited)
    with st.container(key="workbench"):
        left, right = st.columns(2)
    with left.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False, key="task-row"):
        pick_task(visitor, document)
        task_menu(visitor, document, notices)
        st.button("Describe a task", key="describe", on_click=_open_describing)
    with notices, text.errors_shown(), right.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        # "Describe a task" makes a task, so its button stands with My tasks.
        tabs("View", {name: title for name, (title, _) in _VIEWS.items() if name != "describe"}, "view", view, "view")
        st.space("stretch")
        solve_button(visitor, document, task)
    wants_rounds = view == "describe" and st.query_params.get("another") != document.id
    if wants_rounds and (made := Describing(visitor).find(document.id)):
        # The rounds show their own files, and the plan needs the whole width.
        offer_return(visitor, document)
        with st.container(key="described", gap="xsmall"):
            show_described(visitor, document, made)
        return
    with notices, text.errors_shown(), left:
        upload = task_editor(
            document,
            (*diagnostics, *known_warnings(document)) if task else diagnostics,
            with_prompt=view == "prompt",
            height="var(--side)",
            upload_bytes=visitor.hosting.upload_bytes,
        )
        if upload:
            _take_upload(visitor, document, upload)
    with right.container(key="side", gap="xsmall"):
        with st.container(key="about-files", gap="xsmall"), text.errors_shown():
            offer_undo(visitor, document)
            offer_return(visitor, document)
            show_misfit(visitor, document)
            if missing := missing_part(document):
                text.notice("info", missing)
            elif task is None and diagnostics:
                text.notice("error", "The task has errors. Click one, under the editor, to go to its line.")
        with st.container(key=f"view-{view}", gap="xsmall"), text.errors_shown():
            _VIEWS[view][1](visitor, document, task)
    if task and search_for_warnings(visitor, document, task):
        st.rerun()


def _open_describing() -> None:
    st.query_params.pop("another", None)
    st.query_params["view"] = "describe"


def _take_upload(visitor: Visitor, document: TaskDocument, upload: Upload) -> None:
    """Plans may come along with the task's files, and are checked against the task that those make."""
    files = [file for file in upload.files if upload.into not in ("domain", "problem") or is_task_file(*file)]
    if files:
        document = follow_change(visitor.tasks.upload(document, files, upload.into, copy_id(document.id), text.toast))
        address_task(document)
    if plans := [file for file in upload.files if file not in files]:
        check_files(visitor, document, plans)
    st.rerun()
