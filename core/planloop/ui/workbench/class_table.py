"""The teacher's table on the page, with its download and the way to mark it again."""

from functools import partial
from itertools import zip_longest

import streamlit as st

from planloop.store import ClassTable
from planloop.ui import text
from planloop.ui.activity import follow_job
from planloop.ui.elements import component, download_button, pick
from planloop.ui.service.marking import Marking, table_csv


def show_tables(marking: Marking, can_mark: bool) -> tuple[str, bytes] | None:
    """Shows the table that the address names, or else the latest. Returns the file that was just clicked, if any."""
    job = marking.job
    if job and not job.finished:
        follow_job(job, "Checking")
        return None
    if job and job.error:
        text.notice("error", job.error)
    names, wanted = marking.names(), st.query_params.get("table", "")
    table = marking.load(wanted if wanted in names else next(iter(names))) if names else None
    if table is None:
        return None
    stale = marking.is_stale(table)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if picked := pick("Table", names, table.id):
            st.query_params["table"] = picked
            st.rerun()
        download_button("Download the table", partial(table_csv, table), f"{table.kind}.csv", disabled=stale)
        with st.popover("Remove", key=f"remove-{table.id}"):
            if st.button("Remove this table and its files"):
                marking.remove(table)
                st.rerun()
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        if stale:
            text.notice("warning", "These marks are out of date: the task or PlanLoop has changed since.")
        else:
            text.paragraph(marking.summary(table))
        incomplete = stale or len(table.marks) < len(table.files)
        if incomplete and st.button("Check them again", type="primary", disabled=not can_mark):
            marking.mark(table, marking.contents(table))
            st.rerun()
    index = _show_rows(table, stale)
    return None if index is None else (table.files[index], marking.contents(table)[index])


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
