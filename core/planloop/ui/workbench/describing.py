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
from planloop.ui.session import creating_button, search_turn
from planloop.ui.task_picker import show_task

_DRAFT = "description"


def show_describing(visitor: Visitor, document: TaskDocument, task: Task | None) -> None:
    form, describing = Remembered(visitor, "describe"), Describing(visitor)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        text.heading("Describe a task", "A model writes the PDDL, and you judge it.")
        example_id = creating_button("See an example", type="tertiary")
    draft_editor(visitor.drafts, _DRAFT, "9rem")
    with st.container(horizontal=True, vertical_alignment="center"):
        about = "The model writes only the problem, and the domain is never changed."
        with_domain = st.checkbox("Use the editor's domain", help=about, **form.entry("given", False))
        about = "In the end, the result is compared with it. The model is told nothing of this."
        with_reference = st.checkbox("Compare with the editor's task", help=about, **form.entry("reference", False))
    text.heading("Planner", "who writes the PDDL")
    choice = planner_form(visitor, [kind for kind in KINDS if kind != "control"])
    with st.container(key="start", gap="xsmall"), text.errors_shown():
        with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
            new_id = creating_button(
                "Write the PDDL", type="primary", icon=":material/play_arrow:", disabled=not choice
            )
            rounds = form.count("rounds", "Rounds at most", ROUNDS, visitor.hosting.most_rounds, width=130)
            text.caption("The result is a new task among My tasks.")
        if example_id:
            with search_turn(visitor):
                show_task(describing.open_example(example_id))
        elif new_id and choice:
            description = visitor.drafts.get(_DRAFT)
            given = _given(document, description) if with_domain else None
            reference = document.task().source if with_reference else None
            show_task(describing.start(description, choice, rounds, new_id, given, reference))


def _given(document: TaskDocument, description: str) -> TaskSource:
    """The editor's task, to be the given domain. An example takes its phrases in the description's language."""
    suffix = ".zh" if language_in(description) == "zh" else ""
    example = bundled_examples().get(document.id.partition(".")[0] + suffix)
    return replace(document.source, phrases=example.source.phrases) if example else document.source
