"""The first screen: a run, round by round and step by step."""

import streamlit as st

import app  # noqa: F401
from planloop.loop import Run, list_examples
from planloop.ui import text
from planloop.ui.debugger import act, actions_for, is_analysing, with_deeper_analysis
from planloop.ui.lab.case_row import case_tools
from planloop.ui.live import show_unfinished
from planloop.ui.navigation import open_run, open_task
from planloop.ui.service import Visitor
from planloop.ui.shell import show
from planloop.ui.stepper import stepper
from planloop.ui.toolbar import origin_link, pick_run, resume_controls, share_control


def main(visitor: Visitor) -> None:
    toolbar = st.container(horizontal=True, vertical_alignment="center")
    status = st.container(key="status")
    run = None
    with status, text.errors_shown():
        run = wanted_run(visitor)
    with toolbar:
        pick_run(visitor, run)
    if run is None:
        return
    with status, text.errors_shown(), toolbar:
        run = show_tools(visitor, run)
    with status:
        show_saving(visitor, run)
        show_unfinished(visitor, run)
        run = with_deeper_analysis(visitor, run)
    action = stepper(run, key="stepper", actions=actions_for(run), analysing=is_analysing(visitor, run))
    below = st.container()
    if action:
        with status, text.errors_shown(), below:
            act(visitor, run, action)


def wanted_run(visitor: Visitor) -> Run:
    """The one in the URL; or else the one last seen, so that a look at another page does not lose it."""
    last_seen = st.session_state.pop("last-run", None)
    if "run" not in st.query_params and last_seen:
        st.query_params["run"] = last_seen
    run = visitor.run(st.query_params.get("run") or list_examples()[0].id)
    if "run" in st.query_params:
        st.session_state["last-run"] = run.id
    return run


def show_tools(visitor: Visitor, run: Run) -> Run:
    """Returns the run to show, which may have gained an analysis that it was stored without."""
    resume_controls(visitor, run)
    origin_link(visitor, run)
    if about := next((example.description for example in list_examples() if example.id == run.id), ""):
        with st.container(key="about-run"):
            text.caption(about)
    else:
        st.space("stretch")
    run = case_tools(visitor, run)
    share_control(visitor, run)
    if st.button("Edit this task", icon=":material/edit:"):
        open_task(visitor.tasks.of_run(run).id)
    return run


def show_saving(visitor: Visitor, run: Run) -> None:
    if unsaved := visitor.site.runs.of(visitor.owner).get(run.id):
        text.notice("warning", f"This run is not saved, and ends with the app: export it. {unsaved.reason}")
        if run.outcome != "running" and st.button("Try to save it again"):
            visitor.save_run(run)
            open_run(run.id)


show(main)
