"""What a job in the background is doing, in one row."""

import html
from typing import Any

import streamlit as st

from planloop.models import Progress
from planloop.ui.service import Job
from planloop.ui.session import redraw_for_news

REFRESH_SECONDS = 0.4
_STREAM_TAIL = 600


def size_text(count: int) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"


def progress_text(progress: Progress) -> str:
    share = f": {size_text(progress.done)} of {size_text(progress.total)}" if progress.total else "…"
    return f"{progress.stage}{share}"


def show_job(job: Job[Any] | None, title: str) -> None:
    """What the job is doing, and Stop. With None, another process does the work. The row's height never changes."""
    words, detail = "Rounds appear as they end", '<div class="pl-stream"></div>'
    if job:
        words, progress = f"{job.status.removesuffix('.')}…", job.progress
        detail = f'<div class="pl-stream"><div>{html.escape(job.answer[-_STREAM_TAIL:].rstrip())}</div></div>'
        if progress and progress.total:
            words = progress_text(progress)
            detail = f'<progress max="{progress.total}" value="{progress.done}"></progress>'
        if job.cancel.is_set():
            words = "Stopping…"
    status = f'<div role="status"><b>{html.escape(title)}</b><span>{html.escape(words)}</span></div>'
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(f'<div class="pl-activity">{status}{detail}</div>')
        if job:
            # The title changes from round to round, and a click must outlast that.
            st.button("Stop", icon=":material/stop:", on_click=job.cancel.set, key=f"stop-{id(job)}")


@st.fragment(run_every=REFRESH_SECONDS)
def follow_job(job: Job[Any], title: str) -> None:
    """Shows the job as it goes on, and draws the page again when it ends."""
    if job.finished:
        redraw_for_news()
    show_job(job, title)
