"""What a run that is not finished needs: its progress and Stop, or a person's answer."""

from collections.abc import Callable
from contextlib import suppress

import streamlit as st

from planloop.errors import PlanLoopError
from planloop.formalizing import Formalization
from planloop.loop import BY_TOOLS, Conversation, Run, conversation_of, task_of
from planloop.ui import text
from planloop.ui.activity import REFRESH_SECONDS, show_job
from planloop.ui.editor import draft_editor
from planloop.ui.service import Visitor
from planloop.ui.session import redraw_for_news

_PROMPT_HEIGHT = 206
_ANSWER_HEIGHT = 110
_LOAD_SECONDS = 2.0
_Record = Run | Formalization


def show_unfinished(visitor: Visitor, run: Run) -> None:
    if run.outcome == "running" or (run.outcome == "waiting" and run.settings.model == BY_TOOLS):
        follow_rounds(visitor, run, lambda: visitor.run(run.id))
    elif run.outcome == "waiting" and visitor.owns(run.id):
        number = len(run.iterations) + 1
        draft = f"answer:{run.id}/{number}"
        if ask_person(visitor, conversation_of(task_of(run.task), run), draft):
            with text.errors_shown():
                visitor.answer(run.id, number, visitor.drafts.get(draft))
                st.rerun()


def follow_rounds(visitor: Visitor, shown: _Record, load: Callable[[], _Record | None]) -> None:
    """Shows the progress of a run or a formalization, and draws the page again when that has got further.

    If another process is playing it, `load` is asked for its latest state.
    """

    @st.fragment(run_every=REFRESH_SECONDS if visitor.job(shown.id) else _LOAD_SECONDS)
    def follow() -> None:
        job = visitor.job(shown.id)
        latest = None
        # If it has been deleted, or the store fails, the page says so when it is drawn again.
        with suppress(PlanLoopError):
            latest = job.state if job else load()
        if latest is None or _stage(latest) != _stage(shown):
            redraw_for_news()
        title = f"Round {_rounds_told(shown) + 1} of at most {shown.settings.max_iterations}"
        if shown.settings.model == BY_TOOLS:
            text.caption(f"{title}: the chat app's answers appear here as they come.")
        else:
            show_job(job, title)

    follow()


def _stage(record: _Record) -> tuple[str, int, int]:
    return record.outcome, len(record.iterations), _rounds_told(record)


def _rounds_told(record: _Record) -> int:
    """How many rounds have their feedback. The last has none while its answer is being analysed."""
    is_analysing = bool(record.iterations) and record.iterations[-1].feedback is None
    return len(record.iterations) - is_analysing


def ask_person(visitor: Visitor, conversation: Conversation, draft: str) -> bool:
    """Returns whether the answer in this draft was just handed in.

    After the first round the page shows the feedback, so the texts to copy are folded away.
    """
    messages, rounds = conversation.messages(), conversation.rounds
    whole = "\n\n".join(
        f"Your answer was:\n{message.content}" if message.role == "assistant" else message.content
        for message in messages
    )
    number, feedback = len(rounds) + 1, rounds[-1].feedback if rounds else None
    if feedback:
        reply = st.container(gap="xsmall")
    else:
        question, reply = st.columns(2)
        with question:
            text.heading("The prompt", "Copy it into any chat, or answer it yourself.")
            text.verbatim(whole, _PROMPT_HEIGHT)
    with reply:
        with st.container(horizontal=True, vertical_alignment="center"):
            text.heading(f"Round {number}: your answer")
            copies = {"Feedback, for the same chat": feedback, "Everything, for a new chat": whole} if feedback else {}
            for label, content in copies.items():
                with st.popover(label):
                    text.verbatim(content, _PROMPT_HEIGHT)
            submitted = st.button("Check this answer", type="primary", key=f"check-{draft}")
        height = _ANSWER_HEIGHT if feedback else _PROMPT_HEIGHT - 16
        draft_editor(visitor.drafts, draft, f"{height}px")
    return submitted
