"""The prompt beside the editor: each clause leads to its PDDL, and its wording can be corrected in place."""

from dataclasses import replace
from typing import Any

import streamlit as st

from planloop.errors import InputError
from planloop.language import LANGUAGES, Passage, PhraseKey, Prompt, Style, build_prompt, wording_of
from planloop.language.borrowed import find_misfit, signatures, translated, untranslated
from planloop.language.drafting import phrasebook_in_force
from planloop.language.english import capped, listing
from planloop.parsing import parse_task, with_phrase
from planloop.planning import Parameter, Task
from planloop.ui import text
from planloop.ui.elements import component
from planloop.ui.service import TaskDocument, Visitor
from planloop.ui.task_picker import change_task


def show_prompt(visitor: Visitor, document: TaskDocument, style: Style) -> None:
    task = document.task()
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
        st.rerun()


def show_misfit(visitor: Visitor, document: TaskDocument) -> None:
    """Says so when the phrasebook was written for another domain, until it is removed or kept."""
    misfit, kept = find_misfit(document.source), f"phrases-kept-for:{document.id}"
    if misfit is None or visitor.drafts.get(kept) == misfit.domain_name:
        return
    text.notice("warning", misfit.message)
    with st.container(horizontal=True, gap="xsmall"):
        if st.button("Remove the phrasebook", type="primary"):
            change_task(visitor, document, "Removed the phrasebook", phrases=misfit.emptied)
            st.rerun()
        if st.button("Keep it"):
            visitor.drafts.save(**{kept: misfit.domain_name})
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
