"""The prompt's view. Each clause leads to its PDDL, and its wording can be corrected or drafted by a model."""

from dataclasses import replace
from typing import Any

import streamlit as st

from planloop.errors import InputError
from planloop.language import LANGUAGES, Passage, PhraseKey, Prompt, Style, build_prompt, wording_of
from planloop.language.borrowed import find_misfit, signatures, translated, untranslated
from planloop.language.drafting import draft_request, phrasebook_in_force, read_draft
from planloop.language.english import capped, listing
from planloop.loop import Settings, request_of
from planloop.parsing import parse_task, phrasebook_text, with_phrase
from planloop.planning.formulas import Parameter
from planloop.planning.task import Task
from planloop.reading import check_phrasebook
from planloop.store import TaskDocument
from planloop.ui import text
from planloop.ui.activity import follow_job
from planloop.ui.editor import draft_editor
from planloop.ui.elements import component
from planloop.ui.forms import Remembered, style_entry
from planloop.ui.planner_form import planner_form
from planloop.ui.service import Job, JobKind, Visitor
from planloop.ui.session import close_dialog, copy_id, open_dialog
from planloop.ui.task_picker import change_task, follow_change

_DRAFTING = JobKind[None]("draft")


def show_prompt(visitor: Visitor, document: TaskDocument, task: Task | None) -> None:
    job = visitor.site.jobs.find(_DRAFTING, visitor.owner, document.id)
    # Asked before the draft is read, so that one which has just arrived is not missed.
    drafting = job is not None and not job.finished
    if task and not drafting and visitor.drafts.get(f"drafted:{document.id}"):
        _review_draft(visitor, document, task)
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        style = style_entry(Remembered(visitor, "options-usual"), Settings.style, "collapsed")
        filling = "Writes the wording in force into the phrasebook, with what was derived from names."
        if st.button("Fill in phrases", help=filling, disabled=task is None) and task:
            change_task(visitor, document, "Filled in the phrases", phrases=phrasebook_text(phrasebook_in_force(task)))
        if st.button("Draft with a model", disabled=task is None or drafting):
            visitor.site.jobs.dismiss(_DRAFTING, visitor.owner, document.id)
            open_dialog("Draft a phrasebook with a model", lambda: _drafting_form(visitor, document))
        if document.texts["template"] and st.button("Reset template"):
            change_task(visitor, document, "Reset the template", template="")
    with st.container(key="drafting"):
        if job and drafting:
            follow_job(job, "Drafting")
        elif job and job.error:
            text.notice("error", job.error)
    if task:
        _show_clauses(visitor, document, task, style)


def _show_clauses(visitor: Visitor, document: TaskDocument, task: Task, style: Style) -> None:
    prompt = build_prompt(task, style, document.template, document.texts["example"])
    if names := untranslated(task.phrases):
        text.notice(
            "warning",
            f"Your wording of {listing(capped(names, 4))} is not in {LANGUAGES[task.phrases.language].name}, so "
            "sentences mix two languages. Click a clause to reword it, or switch the language back.",
        )
    if prompt.warning:
        text.notice("warning", prompt.warning)
    data = _panel_data(task, prompt, style) | {"document": document.id}
    panel = component("prompt/prompt.js", "prompt/prompt.css")
    asked = panel(key="prompt", data=data, on_change_change=lambda: None).get("change")
    if asked and asked["document"] == document.id:
        note, phrases = _changed_phrasebook(task, asked)
        change_task(visitor, document, note, phrases=phrases)


def show_misfit(visitor: Visitor, document: TaskDocument) -> None:
    """Says so when the phrasebook was written for another domain, until it is removed or kept."""
    misfit, kept = find_misfit(document.source), f"phrases-kept-for:{document.id}"
    if misfit is None or visitor.drafts.get(kept) == misfit.domain_name:
        return
    text.notice("warning", misfit.message)
    with st.container(horizontal=True, gap="xsmall"):
        if st.button("Remove the phrasebook", type="primary"):
            change_task(visitor, document, "Removed the phrasebook", phrases=misfit.emptied)
        if st.button("Keep it"):
            visitor.drafts.save(kept, misfit.domain_name)
            st.rerun()


def _changed_phrasebook(task: Task, asked: dict[str, Any]) -> tuple[str, str]:
    """A note on the change, and the phrasebook's text after it. Raises `InputError` if that text has an error."""
    phrases = task.source.phrases
    if language := LANGUAGES.get(asked.get("language", "")):
        return f"Set the prompt's language to {language.name}", translated(phrases, language.code)
    edits = {(table, name): phrase for table, name, phrase in asked["phrases"]}
    if not edits or not edits.keys() <= _correctable(task).keys():
        raise InputError("The domain has changed since this phrase was shown. Choose it again.")
    for (table, name), phrase in edits.items():
        phrases = with_phrase(phrases, table, name, phrase)
    parse_task(replace(task.source, phrases=phrases))
    return f"Set the wording of {', '.join(name for _, name in edits)}", phrases


def _correctable(task: Task) -> dict[PhraseKey, tuple[Parameter, ...]]:
    return signatures(task.domain) | {("types", name): () for name in task.domain.types}


def _panel_data(task: Task, prompt: Prompt, style: Style) -> dict[str, Any]:
    in_force, guessed = phrasebook_in_force(task), wording_of(task).guessed
    phrases = {
        f"{table} {name}": {
            "table": table,
            "name": name,
            "parameters": [parameter.name for parameter in parameters],
            "phrase": getattr(in_force, table)[name],
            "guessed": (table, name) in guessed,
        }
        for (table, name), parameters in _correctable(task).items()
        if name in getattr(in_force, table)
    }
    return {
        "parts": [
            {"title": part.title, "passages": [_passage_data(each) for each in part.passages]}
            for part in prompt.parts
            if style == "both" or not part.glossary
        ],
        "phrases": phrases,
        "text": prompt.text,
        "sentencesSent": style != "pddl",
        "language": task.phrases.language,
        "languages": [[language.code, language.name] for language in LANGUAGES.values()],
    }


def _passage_data(passage: Passage) -> dict[str, Any]:
    source = passage.source
    place = source and {"file": source.file, "line": source.line, "endLine": source.end_line}
    return {"text": passage.text, "source": place, "phrases": [" ".join(key) for key in passage.phrases]}


def start_drafting(visitor: Visitor, document: TaskDocument, settings: Settings) -> Job[None]:
    """Has a model write a phrasebook for the task. The result is the visitor's draft "drafted:TASK_ID"."""
    task = document.task()

    def work(job: Job[None]) -> None:
        model = visitor.site.access.open(settings, job)
        request = replace(request_of(settings, 1), messages=draft_request(task))
        answer = model.complete(replace(request, on_text=job.on_text, on_wait=job.on_status, cancel=job.cancel))
        if not (drafted := read_draft(task, answer.text)):
            raise InputError(f"{model.name} gave an empty answer: ask again, or choose another model.")
        visitor.drafts.save(f"drafted:{document.id}", drafted)

    return visitor.site.jobs.start(_DRAFTING, visitor.owner, work, None, document.id)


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
        accepted, discarded = st.button("Use this phrasebook", type="primary"), st.button("Discard it")
    if accepted:
        note = "Took the drafted phrasebook"
        follow_change(visitor.tasks.change(document, note, copy_id=copy_id(document.id), phrases=drafted))
    if accepted or discarded:
        visitor.drafts.save(name, None)
        st.rerun()
    draft_editor(visitor.drafts, name, "calc(100vh - 20rem)")
    if problems := check_phrasebook(task, drafted):
        text.notice("warning", "\n".join(problems))
    else:
        text.notice("success", "The draft passes the checks: each placeholder is used, and each action reads back.")
