"""Finding the repairs of runs that were stored without them, as a job in the background."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from planloop.errors import InputError
from planloop.importing import counted
from planloop.loop import QUICK
from planloop.store import UNANALYSED, Lab, StoreError, Survey
from planloop.ui import text
from planloop.ui.activity import follow_job
from planloop.ui.service import Job, JobKind, Visitor

ANALYSIS = JobKind[int]("analysis")
"""Its state is the number of runs that could not be analysed."""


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
