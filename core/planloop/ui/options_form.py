"""The entries for a run's settings that several forms have."""

from planloop.language import STRATEGIES, STYLES, Strategy, Style, describe_reveals
from planloop.loop import HISTORIES, History, Settings
from planloop.ui import text
from planloop.ui.remembered import Remembered


def strategy_entry(form: Remembered, preset: Strategy, mark: str = "preset") -> Strategy:
    """The `preset` bears the `mark`. It is offered also if it is made of parts, as "binary+state" is."""
    titles: dict[Strategy, str] = {name: name for name in STRATEGIES}
    if "custom:" in preset:
        preset = Settings.feedback
    else:
        titles[preset] = text.label(f"{preset} ({mark})")
    strategy = form.buttons("feedback", "Feedback", titles, preset, label_visibility="collapsed")
    text.caption(f"{STRATEGIES.get(strategy, '')} It reveals {describe_reveals(strategy)}.".strip())
    return strategy


def style_entry(form: Remembered, preset: Style, visibility: str = "visible") -> Style:
    titles = {name: "PDDL" if name == "pddl" else name.capitalize() for name in STYLES}
    return form.buttons("style", "Prompt style", titles, preset, label_visibility=visibility)


def history_entry(form: Remembered, preset: History) -> History:
    about = "Which earlier attempts the planner is shown again."
    return form.buttons("history", "History", {name: name.capitalize() for name in HISTORIES}, preset, help=about)
