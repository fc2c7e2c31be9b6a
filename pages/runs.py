"""The failure lab: all of the visitor's runs, to filter, chart and open; and the import of more."""

from functools import partial

import streamlit as st

import app  # noqa: F401
from planloop.store import CaseFilter, Lab
from planloop.ui import text
from planloop.ui.lab.board import board
from planloop.ui.lab.import_form import import_button, show_import
from planloop.ui.lab.imports import ABOUT_SAMPLE, start_sample
from planloop.ui.lab.tools import delete_form, follow_slips, list_tools, offer_slips
from planloop.ui.navigation import open_page
from planloop.ui.service import Visitor
from planloop.ui.session import open_dialog
from planloop.ui.shell import show


def main(visitor: Visitor) -> None:
    lab = Lab(visitor.store, visitor.owner)
    toolbar = st.container(horizontal=True, vertical_alignment="center")
    status = st.container(key="status")
    with status:
        show_import(visitor)
        finding_slips = follow_slips(visitor)
    if lab.size():
        wanted = CaseFilter.of_query(st.query_params.to_dict())
        survey = lab.survey(wanted)
        if not finding_slips:
            with status:
                offer_slips(visitor, lab, survey)
        with toolbar:
            text.heading("Runs", "Click a bar to see its cases, and a case to open it at the failing step.")
            list_tools(lab, survey)
            import_button()
        if run_id := board(lab, wanted, survey):
            open_dialog("Delete", partial(delete_form, lab, [run_id]))
    else:
        show_welcome(visitor)


def show_welcome(visitor: Visitor) -> None:
    with st.container(horizontal_alignment="center"), st.container(border=True, width=720):
        text.heading("Why do the answers fail?")
        text.paragraph(
            "Every run that you make or import is listed here, with its failures grouped by the rule that they break, "
            "the kind of slip, the cause and the failing step. There are none yet."
        )
        with st.container(horizontal=True):
            import_button()
            if st.button("Load a sample", icon=":material/science:"):
                start_sample(visitor)
                st.rerun()
            if st.button("Start a run", icon=":material/play_arrow:"):
                open_page("workbench", view="ask")
        text.caption(ABOUT_SAMPLE)


show(main)
