"""The editor of tasks and drafts. It runs in the browser, and its edits reach the store before any page is drawn."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import streamlit as st

from planloop.errors import Diagnostic, InputError
from planloop.language import DEFAULT_TEMPLATE
from planloop.store import TaskDocument
from planloop.ui.elements import component
from planloop.ui.lab.notes import NOTE_PREFIX, receive_note
from planloop.ui.navigation import query_number
from planloop.ui.service import Drafts, Typing, Visitor
from planloop.ui.service.uploads import FILE_NAMES
from planloop.ui.session import copy_id, keep_copy
from planloop.ui.task_picker import remember_change
from planloop.ui.text import errors_shown

SHEETS = {
    "domain": ("Domain", "(define (domain NAME) …)"),
    "problem": ("Problem", "(define (problem NAME) …)"),
    "phrases": ("Phrasebook", "Optional. Without phrases, wording comes from the names."),
    "template": ("Template", ""),
    "example": ("Worked example", "Optional: a solved problem for the model to follow."),
    "drafted": ("Drafted phrasebook", ""),
    "experiment": ("Config", ""),
    "answer": ("Your answer", "Type a plan, one step to a line, or paste a model's reply."),
    "description": ("Description", "In English or Chinese: what there is, what can be done, and the goal."),
    "reply": ("The reply", "Paste the model's whole reply."),
    "objection": ("Your objection", "Is something wrong? Say so in your own words."),
    "plan": ("Plan", "Paste a plan, one step to a line, or a chat's whole answer."),
    "goals": ("Candidate goals", "One PDDL formula to a line, such as (and (on a b) (on b c))"),
}
"""The title and the placeholder of each text that can be edited. The draft "plan:TASK_ID" has the sheet "plan"."""

_FILE_NAMES = FILE_NAMES | {"drafted": "drafted.toml", "experiment": "experiment.toml"}


@dataclass(frozen=True)
class Upload:
    """Files dropped on the editor, as names and bytes, while the sheet `into` was open."""

    files: tuple[tuple[str, bytes], ...]
    into: str


def draft_editor(drafts: Drafts, name: str, height: str, *, default: str = "", upload_bytes: int = 0) -> Upload | None:
    """Edits a draft. Given `upload_bytes` it takes files too, and returns any that were just dropped."""
    sheet = name.partition(":")[0]
    files = [_file(sheet, name, drafts.get(name, default))]
    has_toolbar = bool(upload_bytes) or sheet in _FILE_NAMES
    data = {"files": files, "height": height, "uploadBytes": upload_bytes, "toolbar": has_toolbar}
    return _editor(f"{sheet}-editor", data)


def task_editor(
    document: TaskDocument, diagnostics: Sequence[Diagnostic], *, with_prompt: bool, height: str, upload_bytes: int
) -> Upload | None:
    """Edits a task, at the file and line that the address names. Returns any files just dropped.

    The prompt's own texts have tabs only `with_prompt`, or if they are in use.
    """
    target = document.id if document.saved else copy_id(document.id)
    texts = {**document.texts, "template": document.texts["template"] or DEFAULT_TEMPLATE}
    files = [
        _file(part, f"{target}/{part}", texts[part], diagnostics)
        | {"task": {"target": target, "part": part, "origin": document.id, "base": document.version}}
        | {"hidden": part in ("template", "example") and not (with_prompt or document.texts[part])}
        for part in FILE_NAMES
    ]
    place = {"file": st.query_params.get("file"), "line": query_number("line"), "column": query_number("column")}
    data = {"files": files, "height": height, "uploadBytes": upload_bytes, "toolbar": True, "place": place}
    return _editor("task-editor", data)


def receive_edits(visitor: Visitor) -> None:
    """Saves what was typed since the last drawing, on this page or the one before.

    An edit that is refused, as one over the host's limit is, stays in the browser and holds up no other.
    """
    received = st.session_state.setdefault("edits-received", {})
    for name, edit in (st.session_state.get("shell", {}).get("edits") or {}).items():
        if received.get(name) != edit["id"]:
            with errors_shown():
                _receive(visitor, name, edit)
                received[name] = edit["id"]


def _receive(visitor: Visitor, name: str, edit: Mapping[str, Any]) -> None:
    if edit.get("task"):
        _receive_typing(visitor, Typing(edit["id"], text=edit["text"], **edit["task"]))
    elif name.startswith(NOTE_PREFIX):
        receive_note(visitor, name, edit["text"])
    # The stored id keeps an old edit from being applied again after the server has restarted.
    elif name.partition(":")[0] in (*SHEETS, "feedback") and visitor.drafts.get(f"edit-of-{name}") != edit["id"]:
        visitor.drafts.save(name, edit["text"])
        visitor.drafts.save(f"edit-of-{name}", edit["id"])


def _receive_typing(visitor: Visitor, typing: Typing) -> None:
    if typing.part == "template":
        # An empty template stands for the built-in one, whose text the editor would put back at once.
        typing = replace(typing, text="" if typing.text == DEFAULT_TEMPLATE else typing.text or " ")
    if not typing.base:
        keep_copy(typing.origin, typing.target)
    remember_change(visitor.tasks.receive(typing))


def _file(sheet: str, name: str, text: str, diagnostics: Sequence[Diagnostic] = ()) -> dict[str, Any]:
    title, placeholder = SHEETS[sheet]
    file_name = _FILE_NAMES.get(sheet, f"{sheet}.txt")
    return {
        "sheet": sheet,
        "name": name,
        "title": title,
        "fileName": file_name,
        "language": file_name.partition(".")[2],
        "placeholder": placeholder,
        "text": text,
        "received": st.session_state["edits-received"].get(name),
        "diagnostics": [asdict(each) for each in diagnostics if each.file == file_name],
    }


def _editor(key: str, data: Mapping[str, Any]) -> Upload | None:
    editor = component("app/editor.js", "app/editor.css")
    upload = editor(key=key, data=data, on_upload_change=lambda: None, on_seen_change=lambda: None).get("upload")
    if not upload or not data["uploadBytes"]:
        return None
    if "refusal" in upload:
        raise InputError(upload["refusal"])
    return Upload(tuple((name, base64.b64decode(content)) for name, content in upload["files"]), upload["into"])
