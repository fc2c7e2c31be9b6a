"""The lab's part of the debugger's toolbar: the way back to the list, the next case, and the run's tags."""

from contextlib import suppress
from urllib.parse import parse_qsl, urlencode

import streamlit as st

from planloop.errors import PlanLoopError
from planloop.loop import Run, lacks_analysis
from planloop.store import CaseFilter, CaseKey, CaseRow, Lab
from planloop.ui import text
from planloop.ui.lab.dialogs import forget_dialog
from planloop.ui.lab.notes import notes_editor
from planloop.ui.navigation import open_page, query_number
from planloop.ui.service import Visitor
from planloop.ui.session import search_turn
from planloop.viewer import asset

PLACE_PARAMETER = "at"
"""In the list's own URL, the case that was last opened."""
WALK_ORDER = "lab-walk"
"""In the session's state, the order of the cases since the list was last shown."""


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
    forget_dialog()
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

    Tagging can take this case out of the filtered list, so its neighbours are found by the order of all cases.
    """
    rank, keys = _ranks(lab, key, wanted), lab.survey(wanted).keys
    here = rank.get(key, 0)
    keys = sorted(keys, key=lambda each: rank.get(each, len(rank)))
    earlier = [each for each in keys if rank.get(each, len(rank)) < here]
    later = [each for each in keys[len(earlier) :] if each != key]
    title = f"Case {len(earlier) + 1:,} of {len(keys):,}" if key in keys else f"{len(keys):,} other cases"
    with st.container(horizontal=True, gap="xxsmall", width="content", wrap=False):
        back = st.button("Previous case", icon=":material/chevron_left:", disabled=not earlier, key="case-previous")
        if st.button(title, icon=":material/list:", help="Back to the list", key="case-list"):
            place = keys[min(len(earlier), len(keys) - 1)].name if keys else None
            open_page("runs", **wanted.query(), **{PLACE_PARAMETER: place})
        on = st.button("Next case", icon=":material/chevron_right:", disabled=not later, key="case-next")
    if back or on:
        for row in lab.rows(earlier[-1:] if back else later[:1]):
            open_page("debugger", **case_query(row, wanted))


def _ranks(lab: Lab, key: CaseKey, wanted: CaseFilter) -> dict[CaseKey, int]:
    """Each case's place, whatever the filter, as it was when the walk began. A note may change the order later."""
    unfiltered = CaseFilter(wanted.answers, sort=wanted.sort)
    known, ranks = st.session_state.get(WALK_ORDER, (None, {}))
    if known != unfiltered or key not in ranks:
        ranks = {each: place for place, each in enumerate(lab.survey(unfiltered).keys)}
        st.session_state[WALK_ORDER] = unfiltered, ranks
    return dict(ranks)


def _annotate(lab: Lab, run: Run) -> None:
    saved = lab.annotation(run.id)
    count = len(saved.tags) + bool(saved.note)
    with st.popover(f"Notes ({count})" if count else "Notes", icon=":material/sell:"), text.errors_shown():
        notes_editor(lab, run.id)
