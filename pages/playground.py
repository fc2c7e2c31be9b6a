"""Be the planner: play a task, or branch from a step of a run."""

import streamlit as st

import app  # noqa: F401
from planloop.store import TaskDocument
from planloop.teaching.play import Play, branch_from
from planloop.ui import text
from planloop.ui.navigation import open_page, open_run, open_task, query_number
from planloop.ui.service import Visitor
from planloop.ui.shell import show
from planloop.ui.task_picker import current_task, pick_task
from planloop.ui.teaching.board import Board, as_fixed, begin_again, show_board


def main(visitor: Visitor) -> None:
    toolbar = st.container(horizontal=True, vertical_alignment="center", wrap=False, key="play-toolbar")
    with toolbar:
        board = branch(visitor, st.query_params["run"]) if "run" in st.query_params else whole_task(visitor)
    if board and board.start.task.temporal:
        explain_time(board.document)
    elif board:
        show_board(visitor, board)


def whole_task(visitor: Visitor) -> Board | None:
    document = current_task(visitor)
    pick_task(visitor, document)
    task, _ = document.diagnose()
    if task is None:
        text.notice("error", "This task has errors. Mend them in the workbench, or pick another.")
    else:
        text.caption(document.description or f"{task.domain.name} · {task.problem.name}")
    if st.button("Edit this task", icon=":material/edit:"):
        open_task(document.id)
    if task is None:
        return None
    # A copy of an example goes on with the example's play. "play" is the draft of a store that has only one.
    earlier_drafts = (f"play:{document.example}", "play")
    return Board(
        f"play:{document.id}",
        f"{task.domain.name} {task.problem.name}",
        document,
        Play(task),
        earlier_drafts=earlier_drafts,
    )


def branch(visitor: Visitor, run_id: str) -> Board | None:
    """A round or a step in the URL begins a new branch. They are then dropped, so that a refresh goes on with it."""
    if st.button("Play the current task", icon=":material/swap_horiz:"):
        open_page("playground")
    with text.errors_shown():
        run = visitor.run(run_id)
        name = f"play-branch:{run.id}"
        document = as_fixed(visitor, name, visitor.tasks.of_run(run))
        start = branch_from(run, query_number("round") or 1, query_number("step") or 0, document.task())
        board = Board(name, run.id, document, start, earlier_drafts=("play-branch",))
        if "round" in st.query_params or "step" in st.query_params:
            begin_again(visitor, board)
            st.query_params.from_dict({"run": run.id})
        fixed = "" if document.source == run.task else f", as fixed in “{document.name}”"
        text.caption(f"Branching from a run of {run.domain_name} · {run.problem_name} ({run.origin}){fixed}")
        if st.button("Back to the run", icon=":material/arrow_back:"):
            open_run(run.id)
        return board
    return None


def explain_time(document: TaskDocument) -> None:
    text.notice(
        "info",
        "This task has time: its steps last, and may have to overlap. The Playground takes one step after another, so "
        "it cannot play it. Write a schedule instead, a step to a line as START: STEP [DURATION], and see it on a "
        "timeline.",
    )
    with st.container(horizontal=True):
        if st.button("Write and check a schedule", type="primary"):
            open_task(document.id, view="check")
        if st.button("Have search find one"):
            open_task(document.id, view="picture")
        if st.button("Read the lesson on time"):
            open_page("lessons", lesson="time")


show(main)
