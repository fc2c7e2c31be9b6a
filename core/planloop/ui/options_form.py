"""The forms for a run's settings. Each starts from what the visitor chose last, or else from the planner's preset."""

from typing import Any

import streamlit as st

from planloop.language import STRATEGIES, STYLES, Strategy, Style, describe_reveals
from planloop.loop import HISTORIES, History, Settings
from planloop.ui import text
from planloop.ui.remembered import Remembered
from planloop.ui.service import Visitor

_MOST_ROUNDS = 1000


def strategy_form(preset: Strategy, *, key: str = "", mark: str = "preset", form: Remembered | None = None) -> Strategy:
    """The choice of a strategy. If the `preset` is made of parts, as in "binary+state", it is offered too."""
    names = list(STRATEGIES) if preset in STRATEGIES or "custom:" in preset else [*STRATEGIES, preset]
    usual = form.get("feedback", preset) if form else preset
    strategy: Strategy = st.pills(
        "Feedback",
        names,
        default=usual if usual in names else Settings.feedback,
        required=True,
        format_func=lambda name: text.label(f"{name} ({mark})") if name == preset else name,
        label_visibility="collapsed",
        wrap=True,
        **(form.widget("feedback", preset) if form else {"key": f"{key}-{preset}"}),
    )
    text.caption(f"{STRATEGIES.get(strategy, '')} It reveals {describe_reveals(strategy)}.".strip())
    return strategy


def style_form(form: Remembered, preset: Style, *, labelled: bool = True) -> Style:
    style: Style = st.segmented_control(
        "Prompt style",
        list(STYLES),
        default=form.get("style", preset),
        required=True,
        format_func=lambda name: {"pddl": "PDDL"}.get(name, name.capitalize()),
        label_visibility="visible" if labelled else "collapsed",
        **form.widget("style", preset),
    )
    return style


def history_form(usual: History, **widget: Any) -> History:
    about = "Which earlier attempts the planner is shown again."
    history: History = st.segmented_control(
        "History", HISTORIES, default=usual, required=True, format_func=str.capitalize, help=about, **widget
    )
    return history


def options_form(visitor: Visitor, form: Remembered, preset: Settings, task_id: str) -> dict[str, Any]:
    """The chosen settings by name, for all but the planner, the strategy and the prompt's texts."""
    options: dict[str, Any] = {}
    rounds, temperature, seed = st.columns(3)
    most = most_rounds(visitor)
    usual_rounds = min(form.get("rounds", preset.max_iterations), most)
    options["max_iterations"] = rounds.number_input(
        "Rounds at most", 1, most, usual_rounds, **form.widget("rounds", preset.max_iterations)
    )
    # Streamlit lets a number be emptied only if its `value` is None, so these two start from the session's state.
    entry = form.widget("temperature", preset.temperature)
    st.session_state.setdefault(entry["key"], form.get("temperature", preset.temperature))
    options["temperature"] = temperature.number_input(
        "Temperature", min_value=0.0, value=None, step=0.1, placeholder="The server's", **entry
    )
    entry = form.widget("seed", preset.seed)
    st.session_state.setdefault(entry["key"], form.get("seed", preset.seed and preset.seed % 2**31))
    options["seed"] = seed.number_input("Seed", 0, 2**31 - 1, None, placeholder="None", **entry)
    with st.container(horizontal=True, gap="medium"):
        options["style"] = style_form(form, preset.style)
        history = form.get("history", preset.history)
        options["history"] = history_form(history, **form.widget("history", preset.history))
    name = f"goals:{task_id}"
    goals = st.text_area(
        "Candidate goals (optional)",
        visitor.drafts.get(name),
        placeholder="One PDDL formula to a line, such as (and (on a b) (on b c))",
        help="The recognizer says which of these a plan is heading for. With none, it derives its own.",
        height=68,
        max_chars=visitor.hosting.max_text if visitor.hosting.public else None,
        key=name,
        on_change=lambda: visitor.drafts.save(**{name: st.session_state[name]}),
    )
    options["goals"] = tuple(line.strip() for line in goals.splitlines() if line.strip())
    return options


def most_rounds(visitor: Visitor) -> int:
    return visitor.hosting.max_rounds if visitor.hosting.public else _MOST_ROUNDS
