"""What a job in the background is doing, in one row."""

import html
from typing import Any

import streamlit as st

from planloop.models import Progress
from planloop.ui.service import Activity, Job
from planloop.ui.session import redraw_for_news

REFRESH_SECONDS = 0.4
_STREAM_TAIL = 600
_STAGES = {
    "starting": "Starting",
    "answering": "The planner is answering",
    "checking": "Checking the answer",
    "stopping": "Stopping",
}


def size_text(count: int) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"


def progress_text(progress: Progress) -> str:
    share = f": {size_text(progress.done)} of {size_text(progress.total)}" if progress.total else "…"
    return f"{progress.stage}{share}"


def show_activity(activity: Activity | None, title: str) -> None:
    """`activity` is None if another process does the work. The height is fixed, so that the page stays still."""
    words = _status(activity) if activity else "Rounds appear as they end"
    progress = activity.progress if activity else None
    answer = activity.text if activity and activity.stage == "answering" else ""
    if progress and progress.total:
        detail = f'<progress max="{progress.total}" value="{progress.done}"></progress>'
    else:
        detail = f'<div class="pl-stream"><div>{html.escape(answer[-_STREAM_TAIL:].rstrip())}</div></div>'
    status = f'<div role="status"><b>{html.escape(title)}</b><span>{html.escape(words)}</span></div>'
    st.html(f'<div class="pl-activity">{status}{detail}</div>')


@st.fragment(run_every=REFRESH_SECONDS)
def follow_job(job: Job[Any], title: str) -> None:
    """Shows the job's progress and Stop, and draws the page again when it ends."""
    if job.finished:
        redraw_for_news()
    with st.container(horizontal=True, vertical_alignment="center"):
        show_activity(job.activity, title)
        st.button("Stop", icon=":material/stop:", on_click=job.cancel.set, key=f"stop-{title}")


def _status(activity: Activity) -> str:
    if activity.progress:
        return progress_text(activity.progress)
    if activity.stage == "queued":
        return f"Waiting: number {activity.place} in the queue"
    return f"{_STAGES.get(activity.stage, activity.text).removesuffix('.')}…"
