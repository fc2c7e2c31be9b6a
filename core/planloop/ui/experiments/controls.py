"""Starting, following, stopping and resuming a batch, which runs in the background. There is one at a time."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from planloop.experiments import Batch, Experiment, Standing, Workers, describe_size
from planloop.models import implied_url, public_url
from planloop.ui import text
from planloop.ui.activity import REFRESH_SECONDS, progress_text
from planloop.ui.experiments.configs import experiment_of
from planloop.ui.service import Job, JobKind, NotAllowedError, Visitor
from planloop.ui.session import redraw_for_news

NOT_IN_PUBLIC = (
    "Visitors of this demo cannot run experiments: a batch names servers, files and keys, and makes many calls. "
    "Install PlanLoop to run one on your own computer."
)


@dataclass
class _BatchState:
    experiment: Experiment
    standing: Standing


_BATCH = JobKind[_BatchState]("experiment")


def is_running(visitor: Visitor) -> bool:
    return visitor.site.jobs.running(_BATCH, visitor.owner) is not None


def show_controls(visitor: Visitor) -> tuple[Experiment, Standing]:
    """Returns the experiment that is running, or else the editor's. Raises `InputError` if its config has a fault."""
    latest = visitor.site.jobs.find(_BATCH, visitor.owner)
    if latest and not latest.finished:
        _introduce(latest.state.experiment)
        _follow(latest)
        return latest.state.experiment, latest.state.standing
    experiment = experiment_of(visitor.drafts)
    batch = Batch(experiment, visitor.store)
    standing = batch.standing()
    _introduce(experiment)
    if latest and latest.state.experiment == experiment:
        for fault in filter(None, [latest.error, *latest.state.standing.failures]):
            text.notice("error", fault)
    if standing.capped:
        text.notice("warning", f"The cap of {standing.cap:,} calls is reached. To go on, raise max_calls.")
    _offer_start(visitor, batch, standing)
    return experiment, standing


def _introduce(experiment: Experiment) -> None:
    text.heading(experiment.name)
    if experiment.description:
        text.paragraph(experiment.description)
    text.notice("info", describe_size(experiment))
    for model in experiment.models:
        server = "this computer"
        if model.model.startswith("openai:"):
            server = model.base_url or public_url(implied_url(model.api_key_env) or "") or "no server: set base_url"
        key = f", with the key in {model.api_key_env}" if model.api_key_env else ""
        text.caption(f"Calls to {model.label} go to {server}{key}.")


def _offer_start(visitor: Visitor, batch: Batch, standing: Standing) -> None:
    if standing.complete:
        text.notice("success", str(standing))
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        # Made of the config, so that a click cannot start one whose size has not been shown.
        key = f"start-{hash(batch.experiment)}"
        label = "Resume" if standing.calls else "Start"
        clicked = st.button(label, key=key, type="primary", icon=":material/play_arrow:", disabled=standing.capped)
        st.progress(standing.finished / standing.jobs, text.label(str(standing)))
    if clicked:
        if visitor.hosting.public:
            raise NotAllowedError(NOT_IN_PUBLIC)
        visitor.site.jobs.start(_BATCH, visitor.owner, partial(_play, batch), _BatchState(batch.experiment, standing))
        st.rerun()


def _play(batch: Batch, job: Job[_BatchState]) -> None:
    def on_standing(standing: Standing) -> None:
        job.state.standing = standing
        job.on_status(str(standing))

    batch.run(Workers(job.cancel, job.on_progress), on_standing)


@st.fragment(run_every=REFRESH_SECONDS)
def _follow(job: Job[_BatchState]) -> None:
    """The usual row for a job has no bar, and would cut off the reason for a wait."""
    if job.finished:
        redraw_for_news()
    standing = job.state.standing
    words = progress_text(job.progress) if job.progress else str(standing)
    st.progress(standing.finished / standing.jobs, "Stopping…" if job.cancel.is_set() else text.label(words))
    with st.container(horizontal=True):
        st.button("Stop", icon=":material/stop:", on_click=job.cancel.set)
        if st.button("Update the report", type="tertiary"):
            st.rerun()
