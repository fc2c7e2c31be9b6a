"""The dialog that continues a run from one of its rounds, as a new run."""

import html
from dataclasses import replace

import streamlit as st

from planloop.language.english import listing
from planloop.loop import Run
from planloop.ui import text
from planloop.ui.forms import Remembered, history_entry, strategy_entry
from planloop.ui.navigation import open_run
from planloop.ui.planner_form import planner_form
from planloop.ui.service import Choice, Visitor
from planloop.ui.session import creating_button, open_dialog

_STARTED = "fork-started"


def open_fork(visitor: Visitor, run: Run, rounds: int) -> None:
    st.session_state[_STARTED] = False
    open_dialog(f"Continue after round {rounds}", lambda: _form(visitor, run, rounds), "large")


def _form(visitor: Visitor, run: Run, rounds: int) -> None:
    form, draft = Remembered(visitor, f"fork-{run.id}-{rounds}"), f"feedback:{run.id}:{rounds}"
    who, what = st.columns(2, gap="medium")
    with who:
        text.heading("Who answers")
        choice = planner_form(visitor)
    with what:
        text.heading("What it is told", f"about round {rounds}")
        mark = "preset" if run.iterations[rounds - 1].logged else "as before"
        strategy = strategy_entry(form, run.settings.feedback, mark)
        typed = _feedback_field(visitor, draft, visitor.feedback_for_fork(run, rounds, strategy))
        with st.container(horizontal=True, vertical_alignment="bottom"):
            more = form.count("rounds", "Further rounds at most", 5, max(1, visitor.hosting.most_rounds - rounds))
            settings = visitor.fork_settings(run, rounds, choice or Choice("manual"), strategy, more)
            settings = replace(settings, history=history_entry(form, settings.history))
            run_id = creating_button("Start the new run", type="primary", disabled=choice is None)
        sampling = {"temperature": settings.temperature, "seed": settings.seed}
        kept = [f"{name} {value}" for name, value in sampling.items() if value is not None]
        text.caption(f"The new run keeps {listing(['the prompt', *kept])}.")
    if run_id and choice:
        visitor.fork(run, rounds, settings, typed, choice.replay, run_id)
        visitor.drafts.save(draft, None)
        st.session_state[_STARTED] = True
        open_run(run_id)


def _feedback_field(visitor: Visitor, draft: str, proposed: str) -> str | None:
    """What the person typed, even if that is nothing; or None for the strategy's words.

    It is a draft, which outlives the dialog, until a run is started with it. Our own editor cannot be used here:
    each of its saves draws the page again, and with it the dialog.
    """

    def keep() -> None:
        # Streamlit may call back once more after the run has started, and the draft must not come back then.
        is_wanted = not st.session_state[_STARTED] and st.session_state[draft] != proposed
        visitor.drafts.save(draft, st.session_state[draft] if is_wanted else None)

    # Setting a field wipes what is being typed in it, so that is done only when its text has to change. Otherwise the
    # text is the field's default, which the browser shows whenever it has to build the field anew.
    default = visitor.drafts.get(draft, proposed)
    if st.session_state.get(draft, default) != default:
        st.session_state[draft], default = default, ""
    with st.container(key="draft-field", gap=None):
        # The shell saves the text under this name if the page is left in the middle of typing.
        st.html(f'<span hidden data-draft="{html.escape(draft)}"></span>')
        label, hint = "What the planner is told", "Nothing: the planner is asked afresh."
        st.text_area(
            label, default, height=200, placeholder=hint, label_visibility="collapsed", key=draft, on_change=keep
        )
    typed, reset = visitor.drafts.find(draft), "Use the strategy's words instead"
    st.button(reset, type="tertiary", disabled=typed is None, on_click=visitor.drafts.save, args=(draft, None))
    return typed and typed.strip()
