"""The app's pages, and the ways from one to another."""

from typing import NoReturn

import streamlit as st

from planloop.ui.session import forget_copy

PAGES = {
    "debugger": "Debugger",
    "workbench": "Workbench",
    "playground": "Playground",
    "lessons": "Lessons",
    "runs": "Runs",
    "experiments": "Experiments",
}
"""Titles by name, in the order of the menu. The page NAME is the file pages/NAME.py, at the URL /NAME."""


def page_file(name: str) -> str:
    return f"pages/{name}.py"


def open_page(name: str, **query: str | int | None) -> NoReturn:
    """Leaves this page for another, with these parameters in its URL."""
    st.switch_page(page_file(name), query_params={key: str(value) for key, value in query.items() if value is not None})


def open_run(run_id: str, round: int | None = None, step: int | None = None) -> NoReturn:
    open_page("debugger", run=run_id, round=round, step=step)


def open_task(task_id: str, view: str | None = None, file: str | None = None, line: int | None = None) -> NoReturn:
    """Opens the workbench on this task; with `file`, the editor shows that part of it, at `line`."""
    forget_copy(task_id)
    open_page("workbench", task=task_id, view=view, file=file, line=line)


def query_number(name: str) -> int | None:
    """A whole number in the URL, or None if there is none or it is something else."""
    text = st.query_params.get(name, "")
    return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else None
