"""The dialog that continues a run from one of its rounds, as a new run."""

import html
from dataclasses import replace

import streamlit as st

from planloop.language.english import listing
from planloop.loop import Run, Settings
from planloop.ui import text
from planloop.ui.navigation import open_run
from planloop.ui.options_form import history_form, most_rounds, strategy_form
from planloop.ui.planner_form import planner_form
from planloop.ui.service import Choice, Visitor
from planloop.ui.session import OPEN_FORK, click_id, current_visitor, page_state

_STARTED = "fork-started"


def open_fork(run: Run, rounds: int) -> None:
    st.session_state[_STARTED] = False
    page_state()[OPEN_FORK] = (run.id, rounds)


def fork_dialog(run: Run) -> None:
    """Shows the dialog for as long as it is open."""
    run_id, rounds = page_state().get(OPEN_FORK, (None, None))
    if run_id == run.id:
        st.dialog(f"Continue after round {rounds}", width="large", on_dismiss=_close)(_form)(run, rounds)
    else:
        _close()


def _close() -> None:
    page_state().pop(OPEN_FORK, None)


def _form(run: Run, rounds: int) -> None:
    visitor, draft = current_visitor(), f"feedback:{run.id}:{rounds}"
    who, what = st.columns(2, gap="medium")
    with who:
        text.heading("Who answers")
        choice = planner_form(visitor)
    with what, text.errors_shown():
        text.heading("What it is told", f"about round {rounds}")
        mark = "preset" if run.iterations[rounds - 1].logged else "as before"
        strategy = strategy_form(run.settings.feedback, key="fork-strategy", mark=mark)
        typed = _feedback_field(visitor, draft, visitor.feedback_for_fork(run, rounds, strategy))
        with st.container(horizontal=True, vertical_alignment="bottom"):
            most = max(1, most_rounds(visitor) - rounds)
            more = st.number_input("Further rounds at most", 1, most, min(5, most))
            settings = visitor.fork_settings(run, rounds, choice or Choice("manual"), strategy, more)
            settings = replace(settings, history=history_form(settings.history))
            clicked = st.button("Start the new run", type="primary", disabled=choice is None)
        run_id = click_id("fork", clicked)
        text.caption(_describe_kept(settings))
        if clicked and choice:
            run_id = visitor.fork(run, rounds, settings, typed, choice.replay, run_id=run_id)
            visitor.drafts.save(**{draft: None})
            st.session_state[_STARTED] = True
            _close()
            open_run(run_id)


def _feedback_field(visitor: Visitor, draft: str, proposed: str) -> str | None:
    """What the person typed, even if that is nothing; or None for the strategy's words.

    It is a draft, which outlives the dialog, until a run is started with it.
    """

    def keep() -> None:
        # Streamlit may call back once more after the run has started, and the draft must not come back then.
        if st.session_state.get(_STARTED) or st.session_state[draft] == proposed:
            visitor.drafts.save(**{draft: None})
        else:
            visitor.drafts.save(**{draft: st.session_state[draft]})

    # Setting a field wipes what is being typed in it, so that is done only when its text has to change.
    if st.session_state.get(draft) != visitor.drafts.get(draft, proposed):
        st.session_state[draft] = visitor.drafts.get(draft, proposed)
    field = st.container(key="draft-field", gap=None)
    # The shell saves the text under this name if the page is left in the middle of typing.
    field.html(f'<span hidden data-draft="{html.escape(draft)}"></span>')
    field.text_area(
        "What the planner is told",
        height=200,
        placeholder="Nothing: the planner is asked afresh.",
        label_visibility="collapsed",
        key=draft,
        on_change=keep,
    )
    typed = visitor.drafts.find(draft) is not None
    reset = "Use the strategy's words instead"
    st.button(reset, type="tertiary", disabled=not typed, on_click=visitor.drafts.save, kwargs={draft: None})
    return visitor.drafts.get(draft).strip() if typed else None


def _describe_kept(settings: Settings) -> str:
    named = {"temperature": settings.temperature, "seed": settings.seed}
    kept = [f"{name} {value}" for name, value in named.items() if value is not None]
    return f"The new run keeps {listing(['the prompt', *kept])}."
