"""What every page has: the frame, the menu, the visitor, and errors shown as plain sentences."""

from collections.abc import Callable
from contextvars import ContextVar

import streamlit as st

from planloop.ui import text
from planloop.ui.editor import receive_edits
from planloop.ui.elements import component
from planloop.ui.navigation import PAGES, page_file
from planloop.ui.service import Visitor
from planloop.ui.session import COOKIE, current_visitor, enter_page, show_dialog, visitor_token
from planloop.viewer import asset

_visitor: ContextVar[Visitor | None] = ContextVar("visitor", default=None)
"""Set while the frame draws a page."""


def run_app() -> None:
    """Draws the frame, and in it the page that the URL names."""
    pages = [st.Page(page_file(name), title=title, url_path=name) for name, title in PAGES.items()]
    # The first page is served at the root, so its own name takes a second entry.
    pages[0] = st.Page(page_file("debugger"), title=PAGES["debugger"], url_path="home", default=True)
    pages.append(st.Page(page_file("debugger"), title=PAGES["debugger"], url_path="debugger", visibility="hidden"))
    page = st.navigation(pages, position="top")
    st.set_page_config(page_title=f"{page.title} · PlanLoop", page_icon=asset("app/icon.svg"), layout="wide")
    st.logo(asset("app/logo.svg"))
    st.html(f"<style>{asset('app/colours.css', 'app/app.css', 'app/pages.css', 'fixes/fixes.css')}</style>")
    with text.errors_shown():
        visitor = current_visitor()
        enter_page(page.url_path)
        unseen, faults = st.container(key="unseen"), st.container(key="faults")
        with faults:
            receive_edits(visitor)
        with unseen:
            cookie = {"name": COOKIE, "value": visitor_token()} if visitor.hosting.public else None
            data = {"received": dict(st.session_state["edits-received"]), "cookie": cookie}
            component("app/shell.js")(
                key="shell", data=data, on_edits_change=lambda: None, on_token_change=lambda: None
            )
        entered = _visitor.set(visitor)
        try:
            page.run()
        finally:
            _visitor.reset(entered)
        show_dialog()
        if fault := visitor.site.fault(visitor.owner):
            with faults:
                text.notice("warning", f"{fault} Until then, your work is kept only while the app runs: download it.")


def show(page: Callable[[Visitor], None]) -> None:
    """The last line of every page: `show(main)`."""
    if visitor := _visitor.get():
        page(visitor)
    else:
        # A freshly started server runs a linked page without app.py. The frame runs this page again, inside it.
        run_app()
