"""The lab's filters, charts and list as one Streamlit element. The filter lives in the URL."""

import streamlit as st

from planloop.store import CaseFilter, CaseKey, Lab, Survey
from planloop.ui.elements import component
from planloop.ui.lab.board_data import board_data
from planloop.ui.lab.links import PLACE_PARAMETER, WALK_ORDER, case_named, case_query
from planloop.ui.lab.notes import editor_data, note_data
from planloop.ui.navigation import open_page, query_number

_KEY = "lab-board"


def current_filter() -> CaseFilter:
    return CaseFilter.of_query(st.query_params.to_dict())


def board(lab: Lab, wanted: CaseFilter, survey: Survey) -> str | None:
    """Opens a case that is clicked. Returns the id of a run that the user asks to delete."""
    st.session_state.pop(WALK_ORDER, None)
    at = case_named(st.query_params.get(PLACE_PARAMETER, ""))
    data = board_data(lab, wanted, survey, query_number("page") or 1, at)
    notes = {run_id: note_data(run_id, lab.annotation(run_id)) for run_id in {row["run"] for row in data["rows"]}}
    result = component("lab/board.js", "lab/board.css", "lab/charts.css", "lab/notes.css")(
        key=_KEY,
        data=data | {"notes": notes, "editor": editor_data(lab)},
        on_choose_change=_choose,
        on_open_change=lambda: None,
        on_delete_change=lambda: None,
    )
    if opened := result.get("open"):
        for row in lab.rows([CaseKey(str(opened["run"]), int(opened["number"]))]):
            open_page("debugger", **case_query(row, wanted))
    return str(doomed) if (doomed := result.get("delete")) else None


def _choose() -> None:
    """Runs before the page is drawn, so that a click costs one survey."""
    if chosen := st.session_state[_KEY].get("choose"):
        query = CaseFilter.of_query({name: str(value) for name, value in chosen["filter"].items()}).query()
        st.query_params.from_dict(query | ({"page": str(chosen["page"])} if chosen["page"] != 1 else {}))
