"""The menu of My tasks: new, rename, duplicate, download, delete, and the way back to earlier versions."""

import difflib
import re
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from planloop.bundled import bundled_domains, bundled_source
from planloop.store import TaskDocument, Version
from planloop.ui import text
from planloop.ui.elements import current_key, download_button, pick, renew_key
from planloop.ui.service import Visitor
from planloop.ui.service.tasks import milestones
from planloop.ui.service.uploads import FILE_NAMES, PART_NOUNS, task_zip
from planloop.ui.session import close_dialog, creating_button, open_dialog
from planloop.ui.task_picker import address_task, change_task, follow_change, remember_change, show_task


def task_menu(visitor: Visitor, document: TaskDocument, notices: DeltaGenerator) -> None:
    """Draws the menu, and does what was clicked in it. A refusal goes among the `notices`."""
    tasks, close_menu = visitor.tasks, partial(renew_key, "task-menu")
    item: dict[str, Any] = {"type": "tertiary", "on_click": close_menu}
    with st.popover("My tasks", key=current_key("task-menu")), st.container(gap="xsmall"):
        name = document.name
        if document.saved:
            name = st.text_input("Name", name, 80, f"name-{document.id}-{name}", on_change=close_menu, width=280)
        else:
            text.caption("Your first edit makes a copy of this task.")
        new_id = creating_button("New task", icon=":material/add:", **item)
        duplicate_id = creating_button("Duplicate", icon=":material/content_copy:", **item)
        if st.button("Earlier versions", icon=":material/history:", disabled=not document.saved, **item):
            open_dialog("Earlier versions", partial(_versions_form, visitor, document.id), "large")
        file = (re.sub(r"\W+", "-", document.name).strip("-") or "task") + ".zip"
        download_button(
            "Download as a zip", lambda: task_zip(tasks.find(document.id) or document), file, type="tertiary"
        )
        can_delete = document.saved and not document.deleted
        deleted = st.button(
            "Delete", f"delete-{document.id}", icon=":material/delete:", disabled=not can_delete, **item
        )
        if st.button("Deleted tasks", icon=":material/restore_from_trash:", **item):
            open_dialog("Deleted tasks", partial(_deleted_form, visitor), "small")
        problem = _other_problem(document)
    with notices, text.errors_shown():
        if new_id:
            show_task(tasks.create({}, "Began empty", task_id=new_id[:12]))
        elif duplicate_id:
            show_task(tasks.duplicate(document, duplicate_id[:12]))
        elif deleted:
            remember_change(tasks.set_deleted(document, True), beside=tasks.latest())
            show_task(tasks.latest())
        elif problem:
            close_menu()
            change_task(visitor, document, "Took an example's problem", problem=bundled_source(problem).problem)
        elif name != document.name:
            show_task(tasks.rename(document, name))


def _other_problem(document: TaskDocument) -> str | None:
    """Lets an edited domain be tried on its example's other problems. Returns the id of one that was just picked."""
    domain = bundled_domains().get(document.example.partition("/")[0])
    if not (domain and document.saved):
        return None
    label, titles = "Take the problem of an example", {name: each.title for name, each in domain.problems.items()}
    return pick(label, titles, None, label, width=280)


def offer_return(visitor: Visitor, document: TaskDocument) -> None:
    """Offers to bring the task back if it is deleted, as its address still opens it."""
    if document.deleted:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            text.notice("warning", "This task is deleted.")
            if st.button("Bring it back"):
                visitor.tasks.set_deleted(document, False)
                st.rerun()


def _versions_form(visitor: Visitor, task_id: str) -> None:
    document = visitor.tasks.open(task_id)
    every = visitor.tasks.versions(document)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        listed = every if st.toggle(f"Every save ({len(every):,})") else milestones(every)
        titles = {each.number: _title(each, document) for each in listed}
        number = st.selectbox("Version", list(titles), min(1, len(titles) - 1), titles.__getitem__)
        earlier = visitor.tasks.texts_at(document, number)
        if st.button(f"Go back to version {number}", type="primary", disabled=earlier == document.texts):
            follow_change(visitor.tasks.go_back(document, number))
            close_dialog()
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


def _deleted_form(visitor: Visitor) -> None:
    tasks, deleted = visitor.tasks, visitor.tasks.listing(deleted=True)
    text.caption("A deleted task keeps its versions until you erase it." if deleted else "There are none.")
    for task_id, name in deleted.items():
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            text.paragraph(name)
            if st.button("Bring back", key=f"back-{task_id}"):
                remember_change(None)
                address_task(tasks.set_deleted(tasks.open(task_id), False).document)
                close_dialog()
            with st.popover("Erase", type="tertiary", key=f"erase-{task_id}"):
                if st.button("Erase it and its versions for good", key=f"confirm-{task_id}"):
                    remember_change(None)
                    tasks.erase(tasks.open(task_id))
                    st.rerun()
