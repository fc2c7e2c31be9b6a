"""Which process plays a run, so that a run whose process died is not shown as running."""

import psutil

from planloop.loop import Outcome

_CLOCK_SLACK_SECONDS = 2
"""A process's start time is derived from the boot time, which shifts a little as the clock is adjusted."""


def this_worker() -> str:
    """A name for this process: its id and its start time, since ids are reused."""
    process = psutil.Process()
    return f"{process.pid}@{process.create_time():.2f}"


def is_alive(worker: str | None) -> bool:
    if worker is None:
        return False
    pid, _, started = worker.partition("@")
    try:
        process = psutil.Process(int(pid))
        is_same = abs(process.create_time() - float(started)) < _CLOCK_SLACK_SECONDS
        return is_same and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def is_another_live_worker(worker: str | None) -> bool:
    return worker != this_worker() and is_alive(worker)


def present_outcome(stored: Outcome, worker: str | None) -> Outcome:
    """The stored outcome; but "interrupted" for a run whose process died while it was running."""
    return "interrupted" if stored == "running" and not is_alive(worker) else stored
