"""The menu of My tasks: new, rename, duplicate, download, delete, and the way back to earlier versions."""

import difflib
import re
from datetime import UTC, datetime, timedelta
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from planloop.bundled import bundled_domains, bundled_source
from planloop.store import TaskDocument, Version
from planloop.ui import text
from planloop.ui.service import Visitor
from planloop.ui.service.tasks import milestones, task_zip
from planloop.ui.service.uploads import FILE_NAMES, PART_NOUNS
from planloop.ui.session import click_id, current_visitor
from planloop.ui.task_picker import change_task, follow_change, remember_change, show_task


def task_menu(visitor: Visitor, document: TaskDocument, notices: DeltaGenerator) -> None:
    tasks, item = visitor.tasks, partial(st.button, type="tertiary")
    # Streamlit leaves a menu open after a click. Giving it a new key closes it.
    with st.popover("My tasks", key=f"task-menu-{st.session_state.get('menu-uses', 0)}"), st.container(gap="xsmall"):
        if document.saved:
            name = st.text_input("Name", document.name, 80, key=f"name-{document.id}-{document.name}", width=280)
        else:
            name = document.name
            text.caption("Your first edit makes a copy of this task.")
        clicks = {
            "new": item("New task", icon=":material/add:"),
            "duplicate": item("Duplicate", icon=":material/content_copy:"),
            "versions": item("Earlier versions", icon=":material/history:", disabled=not document.saved),
        }
        file_name = re.sub(r"\W+", "-", document.name).strip("-") or "task"
        download = partial(st.download_button, type="tertiary", icon=":material/download:", on_click="ignore")
        download("Download as a zip", partial(_latest_zip, visitor, document), f"{file_name}.zip", "application/zip")
        clicks["delete"] = item(
            "Delete",
            icon=":material/delete:",
            disabled=not document.saved or document.deleted,
            key=f"delete-{document.id}",
        )
        clicks["deleted"] = item("Deleted tasks", icon=":material/restore_from_trash:")
        problem = _other_problem(document)
    clicked = next((action for action, was in clicks.items() if was), None)
    made_id = click_id("task", clicked is not None)[:12]
    if clicked or problem or name != document.name:
        st.session_state["menu-uses"] = st.session_state.get("menu-uses", 0) + 1
        with notices, text.errors_shown():
            if clicked == "new":
                show_task(tasks.create({}, "Began empty", task_id=made_id))
            elif clicked == "duplicate":
                show_task(tasks.duplicate(document, made_id))
            elif clicked == "delete":
                remember_change(tasks.set_deleted(document, True))
                show_task(tasks.latest())
            elif clicked:
                st.session_state["task-dialog"] = clicked
            elif problem:
                change_task(visitor, document, "Took an example's problem", problem=bundled_source(problem).problem)
            else:
                tasks.rename(document, name)
            st.rerun()
    dialog = st.session_state.pop("task-dialog", None)
    if dialog == "versions":
        _versions_dialog(document)
    elif dialog == "deleted":
        _deleted_dialog()


def offer_return(visitor: Visitor, document: TaskDocument) -> None:
    """Offers to bring the task back if it is deleted, as its address still opens it."""
    if document.deleted:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            text.notice("warning", "This task is deleted.")
            if st.button("Bring it back"):
                visitor.tasks.set_deleted(document, False)
                st.rerun()


def _latest_zip(visitor: Visitor, document: TaskDocument) -> bytes:
    return task_zip(visitor.tasks.find(document.id) or document)


def _other_problem(document: TaskDocument) -> str | None:
    """For trying an edited domain on its example's other problems."""
    domain = bundled_domains().get(document.example.partition("/")[0])
    if not (domain and document.saved):
        return None
    titles = {name: each.title for name, each in domain.problems.items()}
    key = f"other-problem-{st.session_state.get('menu-uses', 0)}"
    return st.selectbox("Take the problem of an example", list(titles), None, titles.__getitem__, key, width=280)


@st.dialog("Earlier versions", width="large")
def _versions_dialog(document: TaskDocument) -> None:
    visitor = current_visitor()
    with text.errors_shown():
        document = visitor.tasks.open(document.id)
        every = visitor.tasks.versions(document)
        row = st.container(horizontal=True, vertical_alignment="bottom")
        listed = every if row.toggle(f"Every save ({len(every):,})") else milestones(every)
        titles = {each.number: _title(each, document) for each in listed}
        number = row.selectbox("Version", list(titles), min(1, len(titles) - 1), titles.__getitem__)
        earlier = visitor.tasks.texts_at(document, number)
        if row.button(f"Go back to version {number}", type="primary", disabled=earlier == document.texts):
            follow_change(visitor.tasks.go_back(document, number))
            st.rerun()
        _show_texts(document, earlier)


def _title(version: Version, document: TaskDocument) -> str:
    made = datetime.fromisoformat(version.created)
    made = made.astimezone(UTC) - timedelta(minutes=st.context.timezone_offset or 0)
    what = version.note or f"Typed in the {' and '.join(PART_NOUNS.get(part, part) for part in version.parts)}"
    latest = " (the latest)" if version.number == document.version else ""
    return f"{version.number}{latest} · {made:%d %b, %H:%M} · {what}"


def _show_texts(document: TaskDocument, earlier: dict[str, str]) -> None:
    parts = [part for part in FILE_NAMES if earlier[part]]
    changes, *files = st.tabs(["What going back changes", *(FILE_NAMES[part] for part in parts)])
    lines = [
        line
        for part, now in document.texts.items()
        for line in difflib.unified_diff(
            now.splitlines(), earlier[part].splitlines(), f"{part}, latest", f"{part}, then", lineterm="", n=2
        )
    ]
    changes.code("\n".join(lines) or "Nothing: the task is as it was then.", language="diff", height=330)
    for tab, part in zip(files, parts, strict=True):
        with tab:
            text.verbatim(earlier[part], 330)


@st.dialog("Deleted tasks")
def _deleted_dialog() -> None:
    tasks = current_visitor().tasks
    deleted = tasks.listing(deleted=True)
    text.caption("A deleted task keeps its versions until you erase it." if deleted else "There are none.")
    for task_id, name in deleted.items():
        with st.container(horizontal=True, vertical_alignment="center", wrap=False), text.errors_shown():
            text.paragraph(name)
            if st.button("Bring back", key=f"back-{task_id}"):
                remember_change(None)
                show_task(tasks.set_deleted(tasks.open(task_id), False).document)
                st.rerun()
            with st.popover("Erase", type="tertiary", key=f"erase-{task_id}"):
                if st.button("Erase it and its versions for good", key=f"confirm-{task_id}"):
                    remember_change(None)
                    tasks.erase(tasks.open(task_id))
                    st.rerun(scope="fragment")
