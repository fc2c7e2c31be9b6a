"""What can be done with the runs in the lab's list: tag, export, delete, and find the slips that were not stored."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from planloop.errors import InputError
from planloop.importing import counted, export_csv, export_jsonl
from planloop.loop import QUICK
from planloop.store import UNANALYSED, Annotation, Lab, StoreError, Survey
from planloop.ui import text
from planloop.ui.activity import follow_job
from planloop.ui.service import Job, JobKind, Visitor
from planloop.ui.session import close_dialog, open_dialog

ANALYSIS = JobKind[int]("analysis")
"""Its state is the number of runs that could not be analysed."""


def list_tools(lab: Lab, survey: Survey) -> None:
    run_ids = survey.run_ids
    if st.button("Tag", icon=":material/sell:", disabled=not run_ids):
        open_dialog("Tag", partial(tagging_form, lab, run_ids))
    if st.button("Delete", icon=":material/delete:", disabled=not run_ids):
        open_dialog("Delete", partial(delete_form, lab, run_ids))
    with st.popover("Export", icon=":material/download:", disabled=not run_ids):
        download = partial(st.download_button, on_click="ignore", width="stretch")
        label = f"CSV: {counted(len(survey.keys), 'row')}, for a spreadsheet"
        download(label, partial(export_csv, lab, survey.keys), "planloop-cases.csv", "text/csv")
        label = f"JSONL: {counted(len(run_ids), 'whole run')}, to import again"
        download(label, lambda: "".join(export_jsonl(lab, run_ids)), "planloop-runs.jsonl", "application/jsonl")


def tagging_form(lab: Lab, run_ids: Sequence[str]) -> None:
    with st.form("tagging", border=False):
        given = st.text_input(
            f"Tags for the {counted(len(run_ids), 'run')} in the list", placeholder="Separated by commas"
        )
        with st.container(horizontal=True):
            added, removed = st.form_submit_button("Add", type="primary"), st.form_submit_button("Remove")
    if added or removed:
        tags = Annotation.of([given]).tags
        lab.retag(run_ids, add=tags if added else (), remove=tags if removed else ())
        close_dialog()


def delete_form(lab: Lab, run_ids: Sequence[str]) -> None:
    """The runs are those that were listed when the user asked, whatever has been stored since."""
    runs = counted(len(run_ids), "run")
    text.paragraph(
        f"Delete {runs}, with all rounds, tags and notes? This cannot be undone. The JSONL export keeps a copy."
    )
    with st.container(horizontal=True):
        confirmed = st.button(f"Delete {runs}", type="primary", icon=":material/delete:")
        if st.button("Cancel"):
            close_dialog()
    if confirmed:
        deleted = lab.delete(run_ids)
        kept = " A run that is still going on must be stopped first." if deleted < len(run_ids) else ""
        st.toast(f"Deleted {counted(deleted, 'run')}.{kept}")
        close_dialog()


def follow_slips(visitor: Visitor) -> bool:
    """Whether slips are being found. Call it before the survey: a job that ends in between would leave that stale."""
    if job := visitor.site.jobs.running(ANALYSIS, visitor.owner):
        follow_job(job, "Finding slips")
    return job is not None


def offer_slips(visitor: Visitor, lab: Lab, survey: Survey) -> None:
    """For the runs in the list, where the charts have some that are not analysed."""
    jobs = visitor.site.jobs
    job = jobs.find(ANALYSIS, visitor.owner)
    has_unanalysed = any(survey.counts[facet][UNANALYSED] for facet in ("slip", "rule"))
    if has_unanalysed and (run_ids := lab.unanalysed(survey.run_ids)):
        trouble = job and (job.error or (job.state and f"{counted(job.state, 'run')} could not be opened."))
        with st.container(horizontal=True, vertical_alignment="center"):
            text.caption(
                f"The slips and rules of {counted(len(run_ids), 'run')} here are not known yet. {trouble or ''}"
            )
            if st.button("Find their slips", icon=":material/build:"):
                jobs.start(ANALYSIS, visitor.owner, partial(_find_slips, visitor, run_ids), 0)
                st.rerun()


def _find_slips(visitor: Visitor, run_ids: Sequence[str], job: Job[int]) -> None:
    for done, run_id in enumerate(run_ids):
        job.on_status(f"Run {done + 1:,} of {len(run_ids):,}")
        with job.turn(visitor.site.searches, admitted=done > 0):
            try:
                if run := visitor.store.load(run_id, visitor.owner):
                    visitor.store.analysed(run, 2 * QUICK, job.cancel)
            except (InputError, StoreError):
                job.state += 1
