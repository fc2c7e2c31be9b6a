"""The controls above the stepper: the list of runs, and resuming or sharing the one on show."""

from contextlib import suppress

import streamlit as st

from planloop.importing import is_imported
from planloop.loop import Run, is_example, list_examples
from planloop.store import RunSummary, StoreError
from planloop.ui import text
from planloop.ui.elements import pick
from planloop.ui.navigation import open_run, page_file
from planloop.ui.planner_form import change_model_button
from planloop.ui.service import CUT_SHORT, Choice, Visitor

_RECENT_RUNS = 30


def pick_run(visitor: Visitor, run: Run | None) -> None:
    """The visitor's recent runs and the examples. Picking one opens it."""
    titles = {}
    # The frame says what is wrong with a store that fails, and the examples need none.
    with suppress(StoreError):
        titles = {summary.id: _title(summary) for summary in visitor.store.recent(visitor.owner, _RECENT_RUNS)}
    for run_id, unsaved in visitor.site.runs.of(visitor.owner).items():
        titles[run_id] = f"{unsaved.item.problem_name} · {unsaved.item.origin} · not saved · {run_id[:4]}"
    titles |= {example.id: f"Example: {example.title}" for example in list_examples()}
    if run and run.id not in titles:
        titles = {run.id: run.title or f"{run.problem_name} · {run.origin}", **titles}
    if picked := pick("Run", titles, run.id if run else None, "Choose a run or an example", width=400):
        open_run(picked)


def _title(summary: RunSummary) -> str:
    """Such as "sussman · solved · qwen3 · cause · 1f3a". The start of the id tells like runs apart."""
    task, planner = summary.title or summary.problem_name, summary.origin.name.rpartition("/")[2] or summary.origin
    # A plan that was solved for, or handed in to be checked, had no feedback.
    strategy = "" if summary.origin.kind in ("search", "person") and summary.rounds <= 1 else summary.strategy
    return " · ".join(filter(None, [task, summary.outcome, str(planner), strategy, summary.id[:4]]))


def resume_controls(visitor: Visitor, run: Run) -> None:
    """The ways to go on with a run that was cut short, or whose task was proved to have no plan."""
    # A log names no planner that could be asked again.
    if run.outcome not in (*CUT_SHORT, "unsolvable") or not visitor.owns(run.id) or is_imported(run):
        return
    if (summary := visitor.summary(run.id)) and summary.experiment:
        reason = text.label(f"This run is part of {summary.collection}, which has its own cap, key and pairing.")
        label, place = "Resume its experiment", {"view": "Your experiment"}
        st.page_link(page_file("experiments"), label=label, icon=":material/science:", help=reason, query_params=place)
        return

    def go_on(choice: Choice) -> None:
        st.query_params.from_dict({"run": visitor.resume(run.id, choice)})

    if run.outcome in CUT_SHORT:
        change_model_button(visitor, run.settings, go_on)
    if st.button("Resume" if run.outcome in CUT_SHORT else "Run anyway", type="primary", icon=":material/play_arrow:"):
        visitor.resume(run.id)
        st.rerun()


def origin_link(visitor: Visitor, run: Run) -> None:
    """Leads from a fork to the round at which it left its run, if that run can still be opened."""
    if run.fork and (is_example(run.fork.run_id) or visitor.summary(run.fork.run_id)):
        place = {"run": run.fork.run_id, "round": str(run.fork.rounds)}
        st.page_link(
            page_file("debugger"), label="The run it came from", icon=":material/call_split:", query_params=place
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
