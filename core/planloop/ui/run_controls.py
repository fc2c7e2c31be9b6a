"""The controls of a run that act on the site: going on with it, correcting its model, and sharing it."""

import streamlit as st

from planloop.importing import is_imported
from planloop.loop import Run, is_example
from planloop.ui import text
from planloop.ui.navigation import page_file
from planloop.ui.planner_form import change_model_button
from planloop.ui.service import CUT_SHORT, Visitor


def resume_controls(visitor: Visitor, run: Run) -> bool:
    """Draws the controls for a run that was cut short, and returns whether it was resumed."""
    # A log names no planner that could be asked again.
    if run.outcome not in (*CUT_SHORT, "unsolvable") or not visitor.owns(run.id) or is_imported(run):
        return False
    if (summary := visitor.summary(run.id)) and summary.experiment:
        reason = text.label(f"This run is part of {summary.collection}, which has its own cap, key and pairing.")
        st.page_link(
            page_file("experiments"),
            label="Resume its experiment",
            icon=":material/science:",
            help=reason,
            query_params={"view": "Your experiment"},
        )
        return False
    if run.outcome != "unsolvable":
        change_model_button(
            visitor, run.settings, lambda choice: st.query_params.from_dict({"run": visitor.resume(run.id, choice)})
        )
    label = "Run anyway" if run.outcome == "unsolvable" else "Resume"
    if resumed := st.button(label, type="primary", icon=":material/play_arrow:"):
        visitor.resume(run.id)
    return resumed


def origin_link(visitor: Visitor, run: Run) -> None:
    """Leads from a fork to the round at which it left its run, if that run can still be opened."""
    if run.fork and (is_example(run.fork.run_id) or visitor.summary(run.fork.run_id)):
        st.page_link(
            page_file("debugger"),
            label="The run it came from",
            icon=":material/call_split:",
            query_params={"run": run.fork.run_id, "round": str(run.fork.rounds)},
        )


def share_control(visitor: Visitor, run: Run) -> None:
    """The menu that shares a run. It has buttons, since a stale switch in another tab would share the run again."""
    if not (visitor.hosting.public and visitor.owns(run.id)):
        return
    summary = visitor.summary(run.id)
    shared = bool(summary and summary.shared)
    with st.popover("Shared" if shared else "Share", icon=":material/link:", key="share"):
        text.paragraph("Anyone with the link can open this run." if shared else "Only you can open this run.")
        if shared:
            text.verbatim(f"{st.context.url}?run={run.id}")
        if st.button("Stop sharing" if shared else "Let anyone with the link open it", key=f"share-{run.id}-{shared}"):
            visitor.store.share(run.id, visitor.owner, not shared)
            st.rerun()
