"""The board on which a person plays, as a Streamlit element."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import streamlit as st

from planloop.errors import InputError, PlanLoopError
from planloop.paths import app_folder
from planloop.planning.formulas import Formula
from planloop.store import TaskDocument
from planloop.teaching.board_data import board_data
from planloop.teaching.board_state import VIEWS, BoardState, View, look_ahead
from planloop.teaching.lessons import LESSON_TASK
from planloop.teaching.play import Play, play_from_text, play_to_text, run_of
from planloop.teaching.views import SEARCHING_VIEWS, view_data
from planloop.ui.elements import component
from planloop.ui.fixes import fixed_document, open_fixes
from planloop.ui.navigation import open_run, open_task
from planloop.ui.service import Visitor
from planloop.ui.session import forget_copy, search_turn, searched
from planloop.viewer.data import Data


@dataclass(frozen=True)
class Board:
    """A board to show. The play is kept in the draft called `name`, for as long as the `subject` stays the same.

    Where that draft does not exist yet, the play comes from one of the `earlier_drafts`, or else it is `start`. The
    board opens on the first of its `views`. `goals` are the recognizer's candidates. If a lesson's task `has_slip`,
    Start again brings that back.
    """

    name: str
    subject: str
    document: TaskDocument
    start: Play
    views: Sequence[View] = VIEWS
    goals: tuple[Formula, ...] = ()
    earlier_drafts: tuple[str, ...] = ()
    has_slip: bool = False

    @property
    def key(self) -> str:
        """The component's key. It leaves out the task, so that the board is not rebuilt for another one."""
        return self.name.partition(":")[0]


def as_fixed(visitor: Visitor, name: str, document: TaskDocument) -> TaskDocument:
    """The task that a lesson or a branch plays: `document`, or its copy once a fix has been applied on this board."""
    if fixed := fixed_document():
        st.session_state[f"{name}:fixed"] = fixed.id
    with suppress(KeyError, InputError):
        if (latest := visitor.tasks.open(st.session_state[f"{name}:fixed"])).task() and not latest.deleted:
            return latest
    return document


def begin_again(visitor: Visitor, board: Board) -> None:
    """Forgets the stored play."""
    visitor.drafts.save(board.name, play_to_text(board.start, board.subject))


def show_board(visitor: Visitor, board: Board) -> None:
    """Acts on the latest move, draws the board, and then searches, so that a move never waits for a search."""
    st.html(app_folder() / "assets/playground/page.css")
    element, waiting = st.container(), st.container(key="search-queue")
    state = _resume(visitor, board)
    move = (st.session_state.get(board.key) or {}).get("move") or {}
    fresh = move.get("id") not in (None, st.session_state.get(f"{board.key}:done"))
    st.session_state[f"{board.key}:done"] = move.get("id")
    with waiting:
        try:
            if fresh:
                state = state.after(move)
                visitor.drafts.save(board.name, play_to_text(state.play, board.subject))
                _keep(visitor, board, state)
                _leave_for(visitor, board, state, move.get("kind"))
            if state.hint:
                state = _looked_ahead(visitor, board, state)
            view = _view(visitor, board, state)
        except PlanLoopError as error:
            state, view = replace(state, notice=str(error)), {"caption": str(error)}
    data = board_data(state) | {
        "done": move.get("id"),
        "views": board.views,
        "view": {"name": state.view, **view},
        "subject": board.subject,
        "mended": _has_mended_slip(board),
        "settled": not state.search_wanted,
        "editable": board.document.saved or not board.document.id.startswith(LESSON_TASK),
    }
    with element:
        component("playground/board.js", "playground/board.css")(key=board.key, data=data, on_move_change=lambda: None)
    if state.search_wanted and not state.notice:
        # Nobody asked for this search, so if the queue is full the play goes on without it.
        with waiting, suppress(PlanLoopError):
            _looked_ahead(visitor, board, state)
            st.rerun()


def _leave_for(visitor: Visitor, board: Board, state: BoardState, kind: object) -> None:
    """Acts on a move that leads away from the board, or back to a lesson's own task."""
    if kind == "restart" and _has_mended_slip(board):
        del st.session_state[f"{board.name}:fixed"]
        forget_copy(LESSON_TASK + board.name)
        st.rerun()
    elif kind == "debug":
        with search_turn(visitor):
            run = run_of(state.play)
        visitor.save_run(run)
        open_run(run.id)
    elif kind == "edit":
        open_task(board.document.id, file=state.spot[0], line=state.spot[1] or None)
    elif kind == "object" and state.evidence:
        open_fixes(board.document, state.evidence)
    elif kind == "why" and state.lookahead and state.lookahead.dead_end and not state.lookahead.lost:
        open_fixes(board.document, None)


def _has_mended_slip(board: Board) -> bool:
    return board.has_slip and board.document.saved


def _resume(visitor: Visitor, board: Board) -> BoardState:
    """The board's state. The play comes from the store, as another tab may have moved on; hints stay with this tab.

    The play is stored only after a move, so steps that an edit has made impossible return if the edit is undone.
    """
    task, stored = board.start.task, visitor.drafts.get(board.name)
    known: tuple[str, str, BoardState] | None = st.session_state.get(f"{board.key}:state")
    if known and known[:2] == (board.name, stored) and known[2].play.task is task:
        return known[2]
    texts = [stored] if stored else map(visitor.drafts.get, board.earlier_drafts)
    play = next(filter(None, (play_from_text(task, each, board.subject) for each in texts)), board.start)
    return _keep(visitor, board, known[2].moved_to(play) if known else BoardState(play, board.views[0]))


def _keep(visitor: Visitor, board: Board, state: BoardState) -> BoardState:
    st.session_state[f"{board.key}:state"] = board.name, visitor.drafts.get(board.name), state
    return state


def _looked_ahead(visitor: Visitor, board: Board, state: BoardState) -> BoardState:
    if not (seconds := state.search_wanted):
        return state
    with search_turn(visitor):
        return _keep(visitor, board, replace(state, lookahead=look_ahead(state.play, seconds)))


def _view(visitor: Visitor, board: Board, state: BoardState) -> Data:
    if state.view not in SEARCHING_VIEWS:
        return view_data(state.play, state.view, spot=state.spot)
    question = (state.play.task, state.play.taken, state.view, board.goals)
    return searched(visitor, "board-view", question, lambda: view_data(state.play, state.view, board.goals))
