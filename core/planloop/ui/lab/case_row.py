"""The lab's part of the debugger's toolbar: the way back to the list, the next case, and the run's tags."""

from contextlib import suppress
from urllib.parse import parse_qsl, urlencode

import streamlit as st

from planloop.errors import PlanLoopError
from planloop.loop import Run, lacks_analysis
from planloop.store import CaseFilter, CaseKey, CaseRow, Lab
from planloop.ui import text
from planloop.ui.lab.notes import notes_editor
from planloop.ui.navigation import open_page, query_number
from planloop.ui.service import Visitor
from planloop.ui.session import search_turn
from planloop.viewer import asset

PLACE_PARAMETER = "at"
"""In the list's own URL, the case that was last opened."""
WALKED_LIST = "lab-walk"
"""In the session's state, the filter and its cases, from when a case was opened until the list is shown again."""


def case_query(row: CaseRow, wanted: CaseFilter) -> dict[str, str]:
    """The debugger's URL for a case of a list. The stepper goes to the round's failure, or else to its end."""
    query = {
        "run": row.run.id,
        "round": min(row.number, row.run.rounds),
        "case": row.number,
        "cases": urlencode(wanted.query()),
    }
    return {name: str(value) for name, value in query.items() if value}


def case_tools(visitor: Visitor, run: Run) -> Run:
    """Draws into a horizontal container. Returns the run to show: with its analysis completed."""
    st.html(f"<style>{asset('lab/toolbar.css')}</style>")
    # An example needs no store, the frame reports a broken one, and under load the stored analysis will do.
    with suppress(PlanLoopError):
        lab = Lab(visitor.store, visitor.owner)
        if lab.owns(run.id):
            if number := query_number("case"):
                wanted = CaseFilter.of_query(dict(parse_qsl(st.query_params.get("cases", ""))))
                _walk(lab, CaseKey(run.id, number), wanted)
            _annotate(lab, run)
        if lacks_analysis(run):
            with st.container(key="deepening"), search_turn(visitor), st.spinner("Analysing in full…"):
                return visitor.store.analysed(run)
    return run


def _walk(lab: Lab, key: CaseKey, wanted: CaseFilter) -> None:
    """Draws the buttons to the previous and the next case.

    Tagging can take cases out of the list, or reorder it, so a walk keeps to the list as it was when the walk began.
    """
    walked, keys = st.session_state.get(WALKED_LIST, (None, []))
    if walked != wanted or key not in keys:
        keys = lab.survey(wanted).keys
        keys = keys if key in keys else [key, *keys]
        st.session_state[WALKED_LIST] = wanted, keys
    earlier, later = keys[: keys.index(key)], keys[keys.index(key) + 1 :]
    title = f"Case {len(earlier) + 1:,} of {len(keys):,}"
    with st.container(horizontal=True, gap="xxsmall", width="content", wrap=False):
        back = st.button("Previous case", icon=":material/chevron_left:", disabled=not earlier, key="case-previous")
        if st.button(title, icon=":material/list:", help="Back to the list", key="case-list"):
            listed = set(lab.survey(wanted).keys)
            nearest = (each.name for each in (key, *later, *reversed(earlier)) if each in listed)
            open_page("runs", **wanted.query(), **{PLACE_PARAMETER: next(nearest, None)})
        on = st.button("Next case", icon=":material/chevron_right:", disabled=not later, key="case-next")
    if back or on:
        for neighbour in reversed(earlier) if back else later:
            if rows := lab.rows([neighbour]):
                open_page("debugger", **case_query(rows[0], wanted))


def _annotate(lab: Lab, run: Run) -> None:
    saved = lab.annotation(run.id)
    count = len(saved.tags) + bool(saved.note)
    with st.popover(f"Notes ({count})" if count else "Notes", icon=":material/sell:"), text.errors_shown():
        notes_editor(lab, run.id)
