"""Uploading logs, and what the import has to say."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from planloop.errors import InputError
from planloop.importing import ImportReport, Library, Log, counted, listed, preview
from planloop.importing.collections import destination_of, imported_collections
from planloop.importing.fields import FIELDS, FieldError
from planloop.importing.formats import LogFile
from planloop.importing.uploads import Uploads, sort_uploads
from planloop.store import Lab, storable
from planloop.ui import text
from planloop.ui.activity import follow_job
from planloop.ui.lab.imports import IMPORT, PRIVATE_BYTES, PUBLIC_ANSWERS, PUBLIC_BYTES, start_import, start_sample
from planloop.ui.service import Visitor
from planloop.ui.session import close_dialog, current_visitor, open_dialog

_FAULTS_SHOWN = 200
_FILES_NAMED = 5
_MAIN_FIELDS = ("problem", "answer", "domain", "model")
_OPENED = "import-opened"
_UNREAD = "(leave unread)"
_SAMPLE = """problem,model,answer,valid
instance-1,my-model,"(pick-up a)
(stack a b)",true"""


def import_button() -> None:
    if st.button("Import", type="primary", icon=":material/upload:"):
        open_dialog("Import logged answers", _import_form)


def _import_form() -> None:
    visitor = current_visitor()
    text.paragraph(
        "Add PlanBench result files, JSONL, CSV or runs exported from PlanLoop. Where a log holds no PDDL, add its "
        "domain and its problems too, and a phrasebook if the answers are in words. A zip of them all works as well."
    )
    limit = PUBLIC_BYTES // 10**6 if visitor.hosting.public else None
    files = st.file_uploader(
        "Logs, PDDL and phrasebook", accept_multiple_files=True, max_upload_size=limit, label_visibility="collapsed"
    )
    added = f"{counted(len(files), 'file')} added. " if files else ""
    if added or limit:
        text.caption(added + (f"This demo takes {PUBLIC_ANSWERS} answers and {limit} MB at a time." if limit else ""))
    start = None
    if files:
        with text.errors_shown():
            start = _ask_about(visitor, _opened(visitor, files))
    else:
        with st.expander("Columns of a CSV or JSONL file"):
            text.verbatim(_SAMPLE)
            text.caption(
                "Required: problem (a file's name, or PDDL) and answer. Optional: domain, model, strategy, valid (the "
                "log's own verdict), feedback, prompt, finish, error, tags and note. Rows with the same run are its "
                "rounds. Columns with other names, nested ones too, can be chosen once the file is added."
            )
        if st.button("No log at hand? Use the sample", type="tertiary"):
            start_sample(visitor)
            close_dialog()
    if st.button("Import and analyse", type="primary", disabled=start is None) and start:
        start()
        st.session_state.pop(_OPENED, None)
        close_dialog()


def _opened(visitor: Visitor, files: Sequence[UploadedFile]) -> Uploads:
    """The uploads, unpacked and sorted. They are cached, since each choice of a column draws the form again."""
    ids, limit = [file.file_id for file in files], PUBLIC_BYTES if visitor.hosting.public else PRIVATE_BYTES
    if st.session_state.get(_OPENED, ([],))[0] != ids:
        st.session_state[_OPENED] = ids, sort_uploads([(file.name, file.getvalue()) for file in files], limit)
    uploads: Uploads = st.session_state[_OPENED][1]
    return uploads


def _ask_about(visitor: Visitor, uploads: Uploads) -> Callable[[], object] | None:
    """Returns what starts the import, or None while a column is still to be chosen."""
    notes = list(uploads.notes[:_FILES_NAMED])
    if uploads.skipped:
        notes.append(f"{counted(len(uploads.skipped), 'file')} left out: {listed(uploads.skipped, between=' ')}")
    if notes:
        text.caption(" ".join(notes))
    # Logs that have the same columns share one choice.
    alike: dict[frozenset[str], list[LogFile]] = {}
    for file in uploads.logs:
        alike.setdefault(frozenset(file.columns.names), []).append(file)
    logs = [log for files in alike.values() for log in _read_and_preview(files, uploads.library)]
    if len(logs) < len(uploads.logs):
        return None
    replaced = [_choose_collection(Lab(visitor.store, visitor.owner), log) for log in logs]
    if any(name and replaced.count(name) > 1 for name in replaced):
        raise InputError("Two logs cannot replace the same collection.")
    return partial(start_import, visitor, list(zip(logs, replaced, strict=True)), uploads.library, notes)


def _read_and_preview(files: Sequence[LogFile], library: Library) -> list[Log]:
    """Shows the first of the logs as it would be read. Returns none while a column is still to be chosen."""
    question = st.container()
    fields = _choose_columns(files[0]) if files[0].records else {}
    try:
        log, *others = (each.read(fields, library) for each in files)
    except FieldError as error:
        with question:
            text.notice("warning", str(error))
        samples = {column: storable(str(files[0].columns.sample(column) or ""))[:200] for column in error.rivals}
        if samples:
            st.dataframe([{"column": name, "first value": value} for name, value in samples.items()], hide_index=True)
        return []
    also = f" So are those of {listed([each.name for each in others])}." if others else ""
    text.caption(f"{log.name} holds {counted(len(log.entries), 'run')}. The first are read like this.{also}")
    st.dataframe(preview(log, library, rows=3), hide_index=True)
    if faults := [*log.warnings, *map(str, log.bad_rows[:3])]:
        text.notice("warning", "\n".join(faults))
    return [log, *others]


def _choose_columns(log: LogFile) -> dict[str, str]:
    """The columns that the user picks, by field. A box that is left empty shows the guess."""
    guess, chosen = log.columns.guess(), {}
    main, more = st.columns(len(_MAIN_FIELDS)), st.expander("Other columns").columns(len(_MAIN_FIELDS))
    others = [field for field in FIELDS if field not in _MAIN_FIELDS]
    for field, place in (*zip(_MAIN_FIELDS, main, strict=True), *zip(others, cycle(more))):
        column = place.selectbox(
            field.replace("_", " ").capitalize(),
            [*log.columns.names, _UNREAD],
            index=None,
            placeholder=storable(f"Guess: {guess[field][0]}") if field in guess else "None",
            format_func=storable,
            key=f"import-{field}-{log.whole.fingerprint}",
        )
        if column:
            chosen[field] = "" if column == _UNREAD else column
    return chosen


def _choose_collection(lab: Lab, log: Log) -> str | None:
    """The collection that the log is to replace, if any."""
    if not (collections := imported_collections(lab)):
        return None
    name, earlier = destination_of(lab, log)
    usual = f"No: judge its runs in “{name}” again" if earlier else "No: keep them all, and add this log"
    options = {usual: None} | {f"Replace “{each}”": each for each in collections if each != name}
    question = text.label(f"Does {storable(log.name)} replace a collection?")
    about = "Its runs then take the place of that collection's, and get their tags and notes."
    return options[st.selectbox(question, list(options), help=about, key=f"import-replaces-{log.fingerprint}")]


def show_import(visitor: Visitor) -> None:
    """The progress of the visitor's import, and then its report."""
    job = visitor.site.jobs.find(IMPORT, visitor.owner)
    if job is None:
        return
    if not job.finished:
        follow_job(job, "Importing")
        return
    with st.container(horizontal=True, key="import-report"):
        with st.container(gap="xsmall"):
            for report in job.state.reports:
                _show_report(report)
            if job.state.notes:
                text.notice("info", " ".join(job.state.notes))
            if job.error:
                text.notice("warning", job.error)
        st.button("Dismiss", icon=":material/close:", on_click=visitor.site.jobs.dismiss, args=(IMPORT, visitor.owner))


def _show_report(report: ImportReport) -> None:
    flagged = listed([run.title for run in report.flagged])
    remark = f" Flagged, as the log's verdict differs from PlanLoop's: {flagged}." if flagged else ""
    text.notice("success" if report.runs else "error", " ".join([report.summary(), *report.details()]) + remark)
    for warning in report.warnings:
        text.notice("warning", warning)
    if report.bad_rows:
        faults = listed(report.faults(), _FAULTS_SHOWN, between="\n")
        text.notice("warning", f"{counted(len(report.bad_rows), 'row')} left out:\n{faults}")
