"""The prompt's view: its style, and the tools that fill in a phrasebook or have a model draft one."""

import streamlit as st

from planloop.language.drafting import phrasebook_in_force
from planloop.loop import Settings
from planloop.parsing import phrasebook_text
from planloop.planning import Task
from planloop.reading import check_phrasebook
from planloop.store import TaskDocument
from planloop.ui import text
from planloop.ui.activity import follow_job
from planloop.ui.editor import draft_editor
from planloop.ui.options_form import style_entry
from planloop.ui.planner_form import planner_form
from planloop.ui.prompt_parts import show_prompt
from planloop.ui.remembered import Remembered
from planloop.ui.service import DRAFTING, Visitor, start_drafting
from planloop.ui.session import close_dialog, open_dialog
from planloop.ui.task_picker import change_task


def show_wording(visitor: Visitor, document: TaskDocument, task: Task | None) -> None:
    job = visitor.site.jobs.find(DRAFTING, visitor.owner, document.id)
    # Asked before the drafts are read, so that a draft which has just arrived is not missed.
    drafting = job is not None and not job.finished
    if task and not drafting and visitor.drafts.get(f"drafted:{document.id}"):
        _review_draft(visitor, document, task)
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        style = style_entry(Remembered(visitor, "options-usual"), Settings.style, "collapsed")
        filling = "Writes the wording in force into the phrasebook, with what was derived from names."
        if st.button("Fill in phrases", help=filling, disabled=task is None) and task:
            change_task(visitor, document, "Filled in the phrases", phrases=phrasebook_text(phrasebook_in_force(task)))
            st.rerun()
        if st.button("Draft with a model", disabled=task is None or drafting):
            visitor.site.jobs.dismiss(DRAFTING, visitor.owner, document.id)
            open_dialog("Draft a phrasebook with a model", lambda: _drafting_form(visitor, document))
        if document.texts["template"] and st.button("Reset template"):
            change_task(visitor, document, "Reset the template", template="")
            st.rerun()
    with st.container(key="drafting"):
        if job and drafting:
            follow_job(job, "Drafting")
        elif job and job.error:
            text.notice("error", job.error)
    if task:
        show_prompt(visitor, document, style)


def _drafting_form(visitor: Visitor, document: TaskDocument) -> None:
    text.caption("One call. The draft is checked and shown for editing; your phrasebook stays until you accept it.")
    choice = planner_form(visitor, ("openai", "local"))
    if st.button("Ask the model", type="primary", disabled=choice is None) and choice:
        start_drafting(visitor, document, choice.preset())
        close_dialog()


def _review_draft(visitor: Visitor, document: TaskDocument, task: Task) -> None:
    name = f"drafted:{document.id}"
    drafted = visitor.drafts.get(name)
    with st.container(horizontal=True):
        accepted = st.button("Use this phrasebook", type="primary")
        discarded = st.button("Discard it")
    if accepted:
        change_task(visitor, document, "Took the drafted phrasebook", phrases=drafted)
    if accepted or discarded:
        visitor.drafts.save(**{name: ""})
        st.rerun()
    draft_editor(visitor.drafts, name, "calc(100vh - 20rem)")
    if problems := check_phrasebook(task, drafted):
        text.notice("warning", "\n".join(problems))
    else:
        text.notice("success", "The draft passes the checks: each placeholder is used, and each action reads back.")
