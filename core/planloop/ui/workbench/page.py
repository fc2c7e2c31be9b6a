"""The workbench's layout, and the view that its address names."""

import streamlit as st

from planloop.store import TaskDocument
from planloop.ui import text
from planloop.ui.editor import Upload, task_editor
from planloop.ui.prompt_parts import show_misfit
from planloop.ui.service import TaskChange, Visitor
from planloop.ui.service.describing import Describing
from planloop.ui.service.uploads import FILE_NAMES, is_task_file, missing_part
from planloop.ui.session import copy_id
from planloop.ui.task_picker import address_task, current_task, follow_change, offer_undo, pick_task
from planloop.ui.workbench.asking import show_asking
from planloop.ui.workbench.checking import check_files, show_checking
from planloop.ui.workbench.comparing import show_comparing
from planloop.ui.workbench.described import show_described
from planloop.ui.workbench.describing import show_describing
from planloop.ui.workbench.preview import known_warnings, search_for_warnings, show_preview
from planloop.ui.workbench.solving import solve_button
from planloop.ui.workbench.task_menu import offer_return, task_menu
from planloop.ui.workbench.wording import show_wording

_VIEWS = {
    "picture": ("Picture", show_preview),
    "prompt": ("Prompt", show_wording),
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
    # A file that is still to come is no error.
    awaited = [FILE_NAMES[part] for part in ("domain", "problem") if not document.texts[part].strip()]
    diagnostics = tuple(each for each in diagnostics if each.file not in awaited)
    with st.container(key="workbench"):
        left, right = st.columns(2)
    with left.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False, key="task-row"):
        pick_task(visitor, document)
        menu = st.container(width="content")
        _describe_button()
    with notices, text.errors_shown(), menu:
        task_menu(visitor, document)
    with right.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        view = _pick_view()
        st.space("stretch")
        solve_button(visitor, document, task, notices)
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


def _pick_view() -> str:
    """Draws the tabs, and returns the view that the URL names, so that Back and a refresh keep it."""
    wanted = st.query_params.get("view", "")
    view = wanted if wanted in _VIEWS else "picture"
    # "Describe a task" makes a task, so its button stands with My tasks.
    tabs = [name for name in _VIEWS if name != "describe"]
    st.session_state["view"] = view if view in tabs else None
    st.segmented_control(
        "View",
        tabs,
        required=True,
        format_func=lambda name: _VIEWS[name][0],
        label_visibility="collapsed",
        key="view",
        on_change=lambda: st.query_params.update(view=st.session_state["view"] or view),
    )
    return view


def _describe_button() -> None:
    def open_view() -> None:
        st.query_params.pop("another", None)
        st.query_params["view"] = "describe"

    st.button(_VIEWS["describe"][0], key="describe", on_click=open_view)


def _take_upload(visitor: Visitor, document: TaskDocument, upload: Upload) -> None:
    """Plans may come along with the task's files, and are checked against the task that those make."""
    files = [file for file in upload.files if upload.into not in ("domain", "problem") or is_task_file(*file)]
    if files:
        result = visitor.tasks.upload(document, files, upload.into, copy_id(document.id), text.toast)
        document = follow_change(result) if isinstance(result, TaskChange) else result
        address_task(document)
    if plans := [file for file in upload.files if file not in files]:
        check_files(visitor, document, plans)
    st.rerun()
