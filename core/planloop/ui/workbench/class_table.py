"""The teacher's table on the page, with its download and the way to mark it again."""

from collections.abc import Callable
from functools import partial
from itertools import zip_longest

import streamlit as st

from planloop.store import ClassTable, TaskDocument
from planloop.ui import text
from planloop.ui.activity import follow_job
from planloop.ui.elements import component, pick
from planloop.ui.service import Visitor
from planloop.ui.service.marking import (
    MARKING,
    Scheme,
    contents_of,
    is_stale,
    mark_again,
    summary,
    table_csv,
    table_names,
)

Opener = Callable[[str, bytes], None]
"""Opens a file that was clicked, given its name and its contents."""


def has_tables(visitor: Visitor, document: TaskDocument) -> bool:
    return bool(table_names(visitor, document) or visitor.site.jobs.find(MARKING, visitor.owner, document.id))


def show_tables(visitor: Visitor, document: TaskDocument, scheme: Scheme, open_file: Opener) -> None:
    """Shows the task's table that the address names, or else its latest of the scheme's kind."""
    job = visitor.site.jobs.find(MARKING, visitor.owner, document.id)
    job = job if job and job.state.kind == scheme.kind else None
    if job and not job.finished:
        follow_job(job, "Checking")
        return
    if job and job.error:
        text.notice("error", job.error)
    names = table_names(visitor, document, scheme.kind)
    if job and job.error and job.state.id not in names:
        names = {job.state.id: job.state.name} | names
    if not names:
        return
    row = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    wanted = st.query_params.get("table", "")
    table_id = wanted if wanted in names else next(iter(names))
    with row:
        if picked := pick("Table", names, table_id):
            st.query_params["table"] = picked
            st.rerun()
    # Marks that the store failed to take are still with their job.
    unsaved = job.state if job and job.error and job.state.id == table_id else None
    if table := unsaved or visitor.store.classes.load(visitor.owner, document.id, table_id):
        with row:
            _show_tools(visitor, document, table)
        _show_standing(visitor, document, scheme, table)
        if (index := _show_rows(table, is_stale(table, document))) is not None:
            open_file(table.files[index], contents_of(visitor, document, table)[index])


def _show_tools(visitor: Visitor, document: TaskDocument, table: ClassTable) -> None:
    st.download_button(
        "Download the table",
        partial(table_csv, table),
        f"{table.kind}.csv",
        "text/csv",
        icon=":material/download:",
        on_click="ignore",
        disabled=is_stale(table, document),
    )
    with st.popover("Remove", key=f"remove-{table.id}"):
        if st.button("Remove this table and its files"):
            visitor.store.classes.delete(visitor.owner, document.id, table.id)
            visitor.site.jobs.dismiss(MARKING, visitor.owner, document.id)
            st.rerun()


def _show_standing(visitor: Visitor, document: TaskDocument, scheme: Scheme, table: ClassTable) -> None:
    stale = is_stale(table, document)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        if stale:
            text.notice("warning", "These marks are out of date: the task or PlanLoop has changed since.")
        else:
            text.paragraph(summary(table, scheme))
        incomplete = stale or len(table.marks) < len(table.files)
        if incomplete and st.button("Check them again", type="primary", disabled=document.diagnose()[0] is None):
            mark_again(visitor, document, scheme, table)
            st.rerun()


def _show_rows(table: ClassTable, stale: bool) -> int | None:
    """Returns the index of the file that was just clicked, if any."""
    columns = list(dict.fromkeys(column for mark in table.marks for column in mark.cells))
    rows = [
        {"file": file, "mark": mark and {"verdict": mark.verdict, "tone": mark.tone, "cells": mark.cells}}
        for file, mark in zip_longest(table.files, table.marks)
    ]
    data = {"id": table.id, "columns": columns, "rows": rows, "stale": stale}
    element = component("app/grades.js", "app/grades.css")
    opened = element(key="grades", data=data, on_open_change=lambda: None).get("open")
    return opened - 1 if opened in range(1, len(rows) + 1) else None
