"""Who is looking at the page, and what their tab remembers.

Streamlit runs a page's script anew after every click. We call one such run a drawing.
"""

import hashlib
import os
import re
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, Literal, NoReturn, TypeVar

import streamlit as st

from planloop.store import LOCAL_OWNER
from planloop.ui import text
from planloop.ui.service import Hosting, Site, Visitor, new_task_id

COOKIE = "planloop_visitor"
_DIALOG = "dialog"
_TOKEN = re.compile(r"[0-9a-f]{64}")
_site_lock = threading.Lock()
_Answer = TypeVar("_Answer")


def current_visitor() -> Visitor:
    """Without --public there is one visitor, who also owns the runs made on the command line."""
    with _site_lock:
        site = _site()
    if not site.hosting.public:
        return Visitor(site, LOCAL_OWNER)
    # The store holds only a hash, so a copy of it lets nobody pose as a visitor.
    return Visitor(site, "visitor-" + hashlib.sha256(visitor_token().encode()).hexdigest()[:32])


def enter_page(page: str) -> None:
    place = page, st.query_params.get("run"), st.query_params.get("view")
    if st.session_state.get("place") != place:
        st.session_state.update({"place": place, "page-state": {}})


def page_state() -> dict[str, Any]:
    """What the tab remembers until it goes to another page, run or view."""
    state: dict[str, Any] = st.session_state.setdefault("page-state", {})
    return state


def open_dialog(title: str, form: Callable[[], None], width: Literal["small", "medium", "large"] = "medium") -> None:
    """Has the frame draw `form` in a dialog, until that is closed or the tab goes elsewhere."""
    page_state()[_DIALOG] = title, form, width


def close_dialog() -> NoReturn:
    page_state().pop(_DIALOG, None)
    st.rerun()


def show_dialog() -> None:
    if _DIALOG not in page_state():
        return
    title, form, width = page_state()[_DIALOG]

    def draw() -> None:
        with text.errors_shown():
            form()

    st.dialog(title, width=width, on_dismiss=lambda: page_state().pop(_DIALOG, None))(draw)()


def redraw_for_news() -> None:
    """Draws the page again, because a job has got further. The news waits while a dialog is open.

    Streamlit builds a dialog anew with its page, and that would wipe whatever is being typed in it.
    """
    if _DIALOG not in page_state():
        st.rerun()


def copy_id(task_id: str) -> str:
    """The id that this tab's copy of an example has, or will have with the first edit."""
    return str(st.session_state.setdefault(f"copy-of-{task_id}", new_task_id()))


def keep_copy(task_id: str, copy: str) -> None:
    """Makes the example's address open its copy in this tab. A click just after the first edit still sends that."""
    st.session_state[f"copy-of-{task_id}"] = copy


def forget_copy(task_id: str) -> None:
    """Makes the example's address open the example itself again."""
    st.session_state.pop(f"copy-of-{task_id}", None)


def creating_button(label: str, **look: Any) -> str:
    """A button that creates a run or a task. When it is clicked, it returns the id to give that; otherwise nothing.

    Both halves of a double click get the same id, and so create only one.
    """
    clicked, key = st.button(label, **look), f"id-for-{label}"
    if not clicked or key not in st.session_state:
        st.session_state[key] = secrets.token_hex(8)
    return str(st.session_state[key]) if clicked else ""


@contextmanager
def search_turn(visitor: Visitor) -> Iterator[None]:
    """Waits for a turn at searching, and shows the place in the queue meanwhile. Raises BusyError if it is full."""
    slot = st.empty()

    def show_place(place: int) -> None:
        with slot:
            text.notice("info", f"Waiting for a turn to search: number {place} in the queue.")

    with visitor.site.searches.turn(show_place):
        slot.empty()
        yield


def searched(visitor: Visitor, name: str, question: object, search: Callable[[], _Answer]) -> _Answer:
    """The result of `search`, which is run again only when its `question` differs from the last under this name.

    A page is drawn anew after every click, and those must not all wait for a search.
    """
    known: dict[str, tuple[object, _Answer]] = st.session_state.setdefault("searched", {})
    if name not in known or known[name][0] != question:
        with search_turn(visitor):
            known[name] = question, search()
    return known[name][1]


def visitor_token() -> str:
    """The visitor's secret, which their browser keeps in a cookie.

    Two tabs that open at once are each given one, and the browser then reports which it kept.
    """
    reported = (st.session_state.get("shell") or {}).get("token")
    known = (reported, st.session_state.get("visitor-token"), st.context.cookies.get(COOKIE))
    token = next((each for each in known if isinstance(each, str) and _TOKEN.fullmatch(each)), secrets.token_hex(32))
    st.session_state["visitor-token"] = token
    return token


@cache
def _site() -> Site:
    # The environment counts over Streamlit's secrets. It is copied first, as loading those writes them into it.
    environment = dict(os.environ)
    stored = st.secrets.to_dict() if st.secrets.load_if_toml_exists() else {}
    return Site(Hosting.of({name: str(value) for name, value in stored.items()} | environment))
