"""A task at a glance: its start, its goal, and whether it has a plan."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Literal

import streamlit as st

from planloop.diagnosis import solvability
from planloop.errors import BusyError, Diagnostic
from planloop.language import wording_of
from planloop.language.english import counted
from planloop.language.findings import describe_finding, describe_reachability
from planloop.modelling import deep_warnings
from planloop.pictures import draw_goal, draw_state
from planloop.planning.task import Task
from planloop.planning.world import World
from planloop.search import search_of
from planloop.store import TaskDocument, texts_of
from planloop.ui import text
from planloop.ui.elements import component
from planloop.ui.service import Visitor
from planloop.ui.session import searched
from planloop.ui.task_picker import change_task
from planloop.ui.workbench.solving import show_solving

_SEARCH_SECONDS = 2


def known_warnings(document: TaskDocument) -> tuple[Diagnostic, ...]:
    """The warnings that take a search, as last found for this task. The editor does not wait for newer ones."""
    task_id, warnings = st.session_state.get("warnings", ("", ()))
    return warnings if task_id == document.id else ()


def search_for_warnings(visitor: Visitor, document: TaskDocument, task: Task) -> bool:
    """Returns whether they have changed. If the queue is full, the editor does without."""
    before = known_warnings(document)
    with suppress(BusyError), st.container(key="queue-warnings"):
        st.session_state["warnings"] = document.id, searched(visitor, "warnings", task, lambda: deep_warnings(task))
    return known_warnings(document) != before


def show_preview(visitor: Visitor, document: TaskDocument, task: Task | None) -> None:
    """Text is often broken halfway through an edit, so the last good pictures stay up."""
    last_id, last_good = st.session_state.get("last-good-task", ("", None))
    shown = task or (last_good if last_id in (document.id, document.example) else None)
    st.session_state["last-good-task"] = document.id, shown
    if task is None:
        text.caption("The pictures are of its last good version." if shown else "")
    elif document.description:
        text.heading(document.name, document.description)
    else:
        text.heading(task.problem.name, f"in the domain {task.domain.name}")
    verdict = st.container(key="solvability" if task else "no-verdict", gap="xsmall")
    with verdict, text.errors_shown():
        solved = show_solving(visitor, document, task)
    if task and task.temporal:
        _tolerance_field(visitor, document, task)
    if shown:
        with st.container(key="pictures", gap="xsmall"):
            show_pictures(shown, height="max(9rem, (100vh - 18.5rem) / 2)")
    if task and not solved:
        with verdict.container(key="queue-solvability"):
            tone, sentence = searched(visitor, "solvability", task, lambda: _solvability(task))
        with verdict:
            text.notice(tone, sentence)


def show_pictures(task: Task, height: str) -> None:
    start, goal = _pictures(task)
    picture = component("shared/picture-element.js", "shared/picture.css")
    text.caption("Initial state")
    picture(key="initial-state", data={"svg": start, "height": height})
    text.caption("Goal")
    if goal:
        picture(key="goal", data={"svg": goal, "height": height})
    else:
        text.paragraph(wording_of(task, "words").formula(task.goal))


def _tolerance_field(visitor: Visitor, document: TaskDocument, task: Task) -> None:
    about = "Happenings that are closer in time than this count as simultaneous. It holds for Solve, checks and runs."
    key = f"tolerance-{document.id}-{document.version}"
    tolerance = st.number_input(
        "Tolerance", min(1e-9, task.tolerance), None, task.tolerance, 0.001, "%g", key=key, help=about, width=200
    )
    if tolerance != task.tolerance:
        setting = texts_of(replace(document.source, tolerance=tolerance))["tolerance"]
        change_task(visitor, document, f"Set the tolerance to {tolerance:g}", tolerance=setting)


def _solvability(task: Task) -> tuple[Literal["success", "warning", "info"], str]:
    start, proof = solvability(search_of(task), _SEARCH_SECONDS)
    if proof:
        return "warning", f"Unsolvable. {describe_finding(wording_of(task, 'words'), proof)} Solve says what to change."
    if start.reachable and not start.exact and start.witness is not None:
        return "success", f"Solvable. Search found a plan of {counted(len(start.witness), 'step')}."
    distance = describe_reachability(task, start)
    if start.reachable:
        return "success", f"Solvable. {distance}"
    return "info", f"Unknown after a search of {_SEARCH_SECONDS} s. {distance}"


@lru_cache(maxsize=32)
def _pictures(task: Task) -> tuple[str, str | None]:
    return draw_state(task, World(task).state()), draw_goal(task)
