"""The tab's task: which one its address names, the lists that choose another, and changes that can be undone."""

from typing import NoReturn

import streamlit as st

from planloop.bundled import bundled_domains, bundled_examples
from planloop.errors import PlanLoopError
from planloop.store import TaskDocument
from planloop.ui import text
from planloop.ui.elements import pick
from planloop.ui.service import TaskChange, Visitor
from planloop.ui.session import copy_id, forget_copy

_CHANGE = "task-change"


def current_task(visitor: Visitor) -> TaskDocument:
    """The task in the address; or else the one that this tab, or else this visitor, last worked on."""
    wanted = st.query_params.get("task") or st.session_state.get("task")
    try:
        document = wanted and (visitor.tasks.find(copy_id(wanted)) or visitor.tasks.open(wanted))
    except PlanLoopError as error:
        text.notice("error", str(error))
        document = None
    document = document or visitor.tasks.latest()
    _address(document)
    return document


def address_task(document: TaskDocument) -> None:
    """Makes this the tab's task, on the page that is open."""
    forget_copy(document.id)
    for name in ("file", "line", "column", "draft"):
        st.query_params.pop(name, None)
    _address(document)


def show_task(document: TaskDocument) -> NoReturn:
    address_task(document)
    st.rerun()


def pick_task(visitor: Visitor, document: TaskDocument) -> None:
    """Draws a list of the visitor's tasks and the bundled domains, and beside it one of that domain's problems."""
    domains = bundled_domains()
    problem_id, dot, language = document.example.partition(".")
    domain = domains.get(problem_id.partition("/")[0])
    is_example = document.id == document.example
    titles = visitor.tasks.listing()
    if not is_example:
        titles.setdefault(document.id, document.name)
    titles |= {name: f"Example: {each.title}" for name, each in domains.items()}
    picked = pick("Task", titles, domain.name if domain and is_example else document.id, width=235)
    if domain:
        problems = {name: each.title for name, each in domain.problems.items()}
        shown = problem_id if is_example else None
        picked = pick("Example problem", problems, shown, "Open an example", width=235) or picked
    if picked:
        picked = next(iter(domains[picked].problems)) if picked in domains else picked
        translated = f"{picked}{dot}{language}"
        show_task(visitor.tasks.open(translated if translated in bundled_examples() else picked))


def change_task(visitor: Visitor, document: TaskDocument, note: str, **texts: str) -> None:
    """Saves these texts as a version, and draws the page again."""
    follow_change(visitor.tasks.change(document, note, copy_id=copy_id(document.id), **texts))
    st.rerun()


def follow_change(change: TaskChange) -> TaskDocument:
    """Offers to undo the change, and returns the changed task. The tab follows if an example had to be copied."""
    remember_change(change if change.note else None)
    if "task" in st.query_params:
        _address(change.document)
    return change.document


def remember_change(change: TaskChange | None, beside: TaskDocument | None = None) -> None:
    """Sets the change that the workbench offers to undo, if any. The offer stands by its task, or `beside` another."""
    st.session_state[_CHANGE] = change and (change, (beside or change.document).id)


def offer_undo(visitor: Visitor, shown: TaskDocument) -> None:
    """The last change, with Undo, until the next edit or until another task is shown."""
    change, beside = st.session_state.get(_CHANGE) or (None, None)
    if change is None or beside != shown.id:
        remember_change(None)
        return
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="undo"):
        text.paragraph(f"{change.document.name} · {change.note.removesuffix('.')}.")
        undone = st.button("Undo", key="undo-change")
        st.button("Dismiss", type="tertiary", on_click=remember_change, args=(None,))
    if undone:
        follow_change(TaskChange(change.document, visitor.tasks.undo(change), ""))
        st.rerun()


def _address(document: TaskDocument) -> None:
    st.session_state["task"] = document.id
    if st.query_params.get("task") != document.id:
        st.query_params["task"] = document.id
