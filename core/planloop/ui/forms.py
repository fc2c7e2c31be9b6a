"""Forms whose entries are kept among the visitor's drafts, and the entries that several of them have."""

import json
from collections.abc import Mapping
from typing import Any, TypeVar, cast

import streamlit as st

from planloop.language import STRATEGIES, STYLES, Strategy, Style, describe_reveals
from planloop.loop import HISTORIES, History, Settings
from planloop.ui import text
from planloop.ui.service import Visitor

_Value = TypeVar("_Value")


class Remembered:
    """The form called `name`. Only what a person changes is stored, so the other entries follow their presets."""

    def __init__(self, visitor: Visitor, name: str) -> None:
        self._drafts = visitor.drafts
        self._name = name

    def get(self, field: str, preset: _Value) -> _Value:
        stored = self._drafts.get(f"{self._name}:{field}")
        return cast("_Value", json.loads(stored)) if stored else preset

    def set(self, field: str, value: object) -> None:
        self._drafts.save(f"{self._name}:{field}", json.dumps(value))

    def entry(self, field: str, preset: object) -> dict[str, Any]:
        """The arguments that make a widget with a `value`, such as a checkbox, an entry of this form."""
        return {"value": self.get(field, preset), **self._storing(field, preset)}

    def count(self, field: str, label: str, preset: int, most: int, **look: Any) -> int:
        """Asks for a whole number from 1 to `most`."""
        value = min(self.get(field, preset), most)
        return int(st.number_input(label, 1, most, value, **self._storing(field, preset), **look))

    def optional_number(self, field: str, label: str, preset: _Value, **look: Any) -> _Value:
        arguments = self._storing(field, preset)
        # Streamlit lets a number be emptied only if its `value` is None, so this starts from the session's state.
        st.session_state.setdefault(arguments["key"], self.get(field, preset))
        return cast("_Value", st.number_input(label, value=None, **arguments, **look))

    def buttons(self, field: str, label: str, titles: Mapping[Any, str], preset: _Value, **look: Any) -> _Value:
        """Asks for one of the options that have `titles`, with a row of buttons."""
        chosen = st.segmented_control(
            label,
            list(titles),
            default=self._chosen(field, titles, preset),
            required=True,
            format_func=titles.__getitem__,
            wrap=True,
            **self._storing(field, preset),
            **look,
        )
        return cast("_Value", chosen)

    def radio(self, field: str, label: str, titles: Mapping[Any, str], preset: _Value, **look: Any) -> _Value:
        """As `buttons`, with the options one below another."""
        chosen, options = self._chosen(field, titles, preset), list(titles)
        index = None if chosen is None else options.index(chosen)
        return cast(
            "_Value", st.radio(label, options, index, titles.__getitem__, **self._storing(field, preset), **look)
        )

    def _chosen(self, field: str, titles: Mapping[Any, str], preset: _Value) -> _Value:
        stored = self.get(field, preset)
        return stored if stored in titles else preset

    def _storing(self, field: str, preset: object) -> dict[str, Any]:
        """The arguments that make a widget store its changes. It starts afresh when its preset changes."""
        key = f"{self._name}-{field}-{preset}"

        def store() -> None:
            # After an interrupted drawing, Streamlit also calls back for widgets that have not changed.
            if key in st.session_state and st.session_state[key] != self.get(field, preset):
                with text.errors_shown():
                    self.set(field, st.session_state[key])

        return {"key": key, "on_change": store}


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
