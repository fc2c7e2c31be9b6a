"""Text that stays text. Streamlit reads Markdown nearly everywhere, so whatever a user wrote goes through these."""

import html
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Literal

import streamlit as st

from planloop.ui.service import explain

_MARKS = {"error": "✕", "warning": "!", "info": "i", "success": "✓"}
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_WORD_JOINER = "\u2060"


def notice(kind: Literal["error", "warning", "info", "success"], message: str) -> None:
    role = "alert" if kind == "error" else "status"
    mark = f'<span class="pl-mark" aria-hidden="true">{_MARKS[kind]}</span>'
    st.html(f'<div class="pl-notice pl-{kind}" role="{role}">{mark}<span>{html.escape(message)}</span></div>')


def toast(message: str) -> None:
    """A remark that shows for a while, even after the page has changed."""
    st.toast(label(message), duration="long")


def heading(title: str, remark: str = "") -> None:
    st.html(f'<div class="pl-heading"><h2>{html.escape(title)}</h2><span>{html.escape(remark)}</span></div>')


def paragraph(text: str) -> None:
    st.html(f'<p class="pl-paragraph">{html.escape(text)}</p>')


def caption(text: str) -> None:
    st.html(f'<p class="pl-caption">{html.escape(text)}</p>')


def definitions(terms: Mapping[str, str]) -> None:
    rows = "".join(f"<dt>{html.escape(term)}</dt><dd>{html.escape(meaning)}</dd>" for term, meaning in terms.items())
    st.html(f'<dl class="pl-definitions">{rows}</dl>')


def verbatim(text: str, height: int | Literal["content"] = "content") -> None:
    """In a fixed-width font, with a button that copies it."""
    st.code(text, language=None, wrap_lines=True, height=height)


def label(text: str) -> str:
    """The text as Markdown that shows as itself: for the label, help or options of a widget."""
    # Links, emoji and arrows are recognized after escapes are undone, so an invisible character breaks them up.
    return _PUNCTUATION.sub(lambda mark: f"\\{mark[0]}{_WORD_JOINER}", " ".join(text.split()))


@contextmanager
def errors_shown() -> Iterator[None]:
    """Shows a failure in place, as a plain sentence, and lets the rest of the page be drawn."""
    try:
        yield
    except Exception as error:
        notice("error", explain(error))
