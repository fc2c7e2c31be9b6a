"""What a run that is not finished needs: its progress and Stop, or a person's answer."""

import streamlit as st

from planloop.loop import BY_TOOLS, Conversation, Run, conversation_of, task_of
from planloop.ui import text
from planloop.ui.activity import REFRESH_SECONDS, show_activity
from planloop.ui.editor import draft_editor
from planloop.ui.service import Visitor
from planloop.ui.session import redraw_for_news

_PROMPT_HEIGHT = 206
_ANSWER_HEIGHT = 110
_OTHERS_REFRESH_SECONDS = 2.0


def show_unfinished(visitor: Visitor, run: Run) -> None:
    if run.outcome == "running":
        seconds = REFRESH_SECONDS if visitor.activity(run.id) else _OTHERS_REFRESH_SECONDS
        st.fragment(_follow, run_every=seconds)(visitor, run)
    elif run.outcome == "waiting" and run.settings.model == BY_TOOLS:
        st.fragment(_follow, run_every=_OTHERS_REFRESH_SECONDS)(visitor, run)
    elif run.outcome == "waiting" and visitor.owns(run.id):
        draft = visitor.draft_answer(run)
        if ask_person(visitor, conversation_of(task_of(run.task), run), draft):
            with text.errors_shown():
                visitor.answer(run.id, len(run.iterations) + 1, visitor.drafts.get(draft))
                st.rerun()


def _follow(visitor: Visitor, run: Run) -> None:
    """Redraws only the progress, until a round ends."""
    activity = visitor.activity(run.id)
    if visitor.standing(run.id) != (len(run.iterations), run.outcome):
        redraw_for_news()
    is_analysing = bool(run.iterations) and run.iterations[-1].feedback is None
    if is_analysing and visitor.run(run.id).iterations[len(run.iterations) - 1].feedback is not None:
        redraw_for_news()
    title = f"Round {len(run.iterations) + (not is_analysing)} of at most {run.settings.max_iterations}"
    with st.container(horizontal=True, vertical_alignment="center"):
        if run.settings.model == BY_TOOLS:
            text.caption(f"{title}: the chat app's answers appear here as they come.")
        else:
            show_activity(activity, title)
        if activity:
            st.button("Stop", icon=":material/stop:", on_click=visitor.stop, args=(run.id,))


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
        draft_editor(visitor.drafts, [draft], key=f"editor-{draft}", height=f"{height}px", toolbar=False)
    return submitted
