"""Compare: the task beside its reference, and a class's submissions beside the task."""

from collections.abc import Sequence

import streamlit as st

from planloop.bundled import bundled_domains
from planloop.loop import Origin
from planloop.modelling.comparison import Comparison, Difference, compare
from planloop.planning.task import Task
from planloop.store import TaskDocument
from planloop.ui import text
from planloop.ui.elements import current_key, pick, renew_key
from planloop.ui.fixes_html import with_code
from planloop.ui.navigation import open_run, open_task
from planloop.ui.service import Visitor
from planloop.ui.service.marking import Marking
from planloop.ui.service.references import (
    PddlMarker,
    open_submission,
    reference_of,
    set_reference,
    submissions,
    upload_reference,
)
from planloop.ui.service.tasks import run_title
from planloop.ui.service.uploads import name_of_uploads
from planloop.ui.session import searched
from planloop.ui.workbench.class_table import show_tables

_SECONDS = 5
_MOST_LISTED = 20


def show_comparing(visitor: Visitor, document: TaskDocument, task: Task | None) -> None:
    row = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    marking, reference = Marking(visitor, document, PddlMarker), None
    with text.errors_shown():
        reference = reference_of(visitor, document)
    with row:
        _pick_reference(visitor, document, reference)
        own = _uploads("Upload one", "The reference's domain and problem, or just one of them")
        handed_in = _uploads("Mark a class", "A zip of submissions, to compare with the task on the left", not task)
    with text.errors_shown():
        if own:
            upload_reference(visitor, document, own, text.toast)
            st.rerun()
        if handed_in:
            job = marking.add(name_of_uploads(handed_in), submissions(visitor, handed_in))
            st.query_params["table"] = job.state.id
            st.rerun()
    if reference is None:
        text.caption("Does this task mean what another does? Choose a reference, or mark a class against this task.")
    elif (theirs := reference.diagnose()[0]) is None:
        text.notice("error", f"The reference has errors. Open “{reference.name}” to mend them.")
    elif task:
        with st.spinner("Comparing…"):
            found = searched(visitor, "compare", (task.source, theirs.source), lambda: compare(task, theirs, _SECONDS))
        _show_comparison(visitor, document, task, found)
    if file := show_tables(marking, task is not None):
        open_task(open_submission(visitor, document, *file).id, "compare")


def _pick_reference(visitor: Visitor, document: TaskDocument, reference: TaskDocument | None) -> None:
    titles = {"none": "No reference", reference.id: reference.name} if reference else {}
    titles |= {task_id: name for task_id, name in visitor.tasks.listing().items() if task_id != document.id}
    for domain in bundled_domains().values():
        titles |= {name: f"Example: {domain.title}, {each.title}" for name, each in domain.problems.items()}
    if picked := pick("Reference", titles, reference.id if reference else None, "Choose a reference", width=290):
        set_reference(visitor, document, "" if picked == "none" else picked)
        st.rerun()


def _uploads(title: str, label: str, disabled: bool = False) -> list[tuple[str, bytes]]:
    """The files that were just given. They are returned once: a new key then empties and closes the uploader."""
    key = current_key(title)
    with st.popover(title, disabled=disabled, key=f"popover-{key}"):
        files = st.file_uploader(label, accept_multiple_files=True, key=key)
        # The browser sends files one by one, so only the user can tell that all are there.
        if not st.button("Use these files", type="primary", disabled=not files, key=f"use-{key}"):
            return []
    renew_key(title)
    return [(file.name, file.getvalue()) for file in files]


def _show_comparison(visitor: Visitor, document: TaskDocument, task: Task, found: Comparison) -> None:
    text.notice("success" if found.same else "info" if found.same is None else "warning", found.summary)
    if found.witness is not None:
        if found.witness.steps:
            text.verbatim(str(found.witness), "content" if len(found.witness) < 8 else 170)
        if st.button("Open the witness in the debugger", type="primary"):
            steps = str(found.witness) or "(empty plan)"
            open_run(visitor.check_plan(task, steps, Origin("search"), run_title(document), found.summary))
    if found.differences:
        text.caption("Where the texts differ:")
        st.html(_differences_html(found.differences))
    if found.matched:
        with st.expander("Names that were matched"):
            text.definitions({ours: f"the reference's {theirs}" for theirs, ours in found.matched.items()})


def _differences_html(differences: Sequence[Difference]) -> str:
    """Each line is a button, which moves the editor there."""
    items = [
        f'<li>{with_code(each.fault)} <button data-file="{each.file}" data-line="{each.line}">'
        f"{each.file}, line {each.line}</button></li>"
        for each in differences[:_MOST_LISTED]
    ]
    more = f"<li>{len(differences) - _MOST_LISTED} more</li>" if len(differences) > _MOST_LISTED else ""
    return f'<ol class="pl-chain" aria-label="Where the texts differ">{"".join(items)}{more}</ol>'
