"""Describe a task: the form that starts a formalization."""

from dataclasses import replace

import streamlit as st

from planloop.bundled import bundled_examples
from planloop.formalizing import ROUNDS, language_in
from planloop.planning import Task, TaskSource
from planloop.store import TaskDocument
from planloop.ui import text
from planloop.ui.editor import draft_editor
from planloop.ui.planner_form import KINDS, planner_form
from planloop.ui.remembered import Remembered
from planloop.ui.service import Visitor
from planloop.ui.service.describing import Describing
from planloop.ui.session import click_id, search_turn
from planloop.ui.task_picker import show_task

_DRAFT = "description"


def show_describing(visitor: Visitor, document: TaskDocument, task: Task | None) -> None:
    form, describing = Remembered(visitor, "describe"), Describing(visitor)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        text.heading("Describe a task", "A model writes the PDDL, and you judge it.")
        wants_example = st.button("See an example", type="tertiary")
    draft_editor(visitor.drafts, [_DRAFT], key="description-editor", height="9rem", toolbar=False)
    with st.container(horizontal=True, vertical_alignment="center"):
        with_domain = st.checkbox(
            "Use the editor's domain",
            form.get("given", False),
            help="The model writes only the problem, and the domain is never changed.",
            **form.widget("given"),
        )
        with_reference = st.checkbox(
            "Compare with the editor's task",
            form.get("reference", False),
            help="In the end, the result is compared with it. The model is told nothing of this.",
            **form.widget("reference"),
        )
    text.heading("Planner", "who writes the PDDL")
    choice = planner_form(visitor, [kind for kind in KINDS if kind != "control"])
    most = visitor.hosting.max_rounds if visitor.hosting.public else 100
    foot = st.container(key="start", gap="xsmall")
    with foot.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        started = st.button("Write the PDDL", type="primary", icon=":material/play_arrow:", disabled=choice is None)
        usual = min(form.get("rounds", ROUNDS), most)
        rounds = st.number_input("Rounds at most", 1, most, usual, width=130, **form.widget("rounds"))
        text.caption("The result is a new task among My tasks.")
    new_id = click_id("describe", started or wants_example)
    with foot, text.errors_shown():
        if wants_example:
            with search_turn(visitor):
                _open(describing.open_example(new_id))
        elif started and choice:
            description = visitor.drafts.get(_DRAFT)
            given = _given(document, description) if with_domain else None
            reference = document.task().source if with_reference else None
            _open(describing.start(description, choice, rounds, new_id, given, reference))


def _given(document: TaskDocument, description: str) -> TaskSource:
    """The editor's task, to be the given domain. An example takes its phrases in the description's language."""
    suffix = ".zh" if language_in(description) == "zh" else ""
    example = bundled_examples().get(document.id.partition(".")[0] + suffix)
    return replace(document.source, phrases=example.source.phrases) if example else document.source


def _open(document: TaskDocument) -> None:
    st.query_params.pop("draft", None)
    show_task(document)
    st.rerun()
