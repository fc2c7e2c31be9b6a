"""A form's entries, kept among the visitor's drafts so that they outlast the page."""

import json
from typing import Any, TypeVar

import streamlit as st

from planloop.ui import text
from planloop.ui.service import Visitor

_Value = TypeVar("_Value")


class Remembered:
    """The entries of the form called `name`. Only what a person changes is stored, so the rest follows the presets."""

    def __init__(self, visitor: Visitor, name: str) -> None:
        self._drafts = visitor.drafts
        self._name = name

    def get(self, field: str, usual: _Value) -> _Value:
        stored = self._drafts.get(f"{self._name}:{field}")
        value: _Value = json.loads(stored) if stored else usual
        return value

    def set(self, field: str, value: object) -> None:
        self._drafts.save(**{f"{self._name}:{field}": json.dumps(value)})

    def widget(self, field: str, usual: object = "") -> dict[str, Any]:
        """The arguments that make a widget store its changes. It starts afresh when `usual`, its preset, changes."""
        key = f"{self._name}-{field}-{usual}"

        def store() -> None:
            # After an interrupted drawing, Streamlit also calls back for widgets that have not changed.
            if key in st.session_state and st.session_state[key] != self.get(field, usual):
                with text.errors_shown():
                    self.set(field, st.session_state[key])

        return {"key": key, "on_change": store}
