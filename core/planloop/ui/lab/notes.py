"""A run's tags and note, saved as one types. They travel in the shell's outbox, so leaving the page loses nothing."""

import json
from typing import Any

import streamlit as st

from planloop.store import Annotation, Lab
from planloop.store.annotations import MAX_NOTE_LENGTH, MAX_TAG_LENGTH, MAX_TAGS
from planloop.ui.elements import component
from planloop.ui.service import Visitor

NOTE_PREFIX = "note:"
_MAX_SUGGESTED = 30


def notes_editor(lab: Lab, run_id: str) -> None:
    data = note_data(run_id, lab.annotation(run_id)) | editor_data(lab)
    component("lab/notes-element.js", "lab/notes.css")(key=f"notes-{run_id}", data=data)


def note_data(run_id: str, saved: Annotation) -> dict[str, Any]:
    name = NOTE_PREFIX + run_id
    received = st.session_state.get("edits-received", {}).get(name)
    return {"name": name, "tags": ", ".join(saved.tags), "note": saved.note, "received": received}


def editor_data(lab: Lab) -> dict[str, Any]:
    """What the editor needs besides a run's own note."""
    limits = {"note": MAX_NOTE_LENGTH, "tags": MAX_TAGS, "tag": MAX_TAG_LENGTH}
    return {"known": lab.tags()[:_MAX_SUGGESTED], "limits": limits}


def receive_note(visitor: Visitor, name: str, text: str) -> None:
    """Saves an edit from the outbox. One for a run that has been deleted meanwhile is dropped."""
    edit = json.loads(text)
    opened, typed = (Annotation.of([str(each["tags"])], str(each["note"])) for each in (edit["opened"], edit["typed"]))
    Lab(visitor.store, visitor.owner).edit(name.removeprefix(NOTE_PREFIX), str(edit["editor"])[:20], opened, typed)
