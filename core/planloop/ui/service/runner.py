"""Runs in the background. Each round is saved as it ends, so no rerun or refresh repeats a call or loses a round."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

from planloop.errors import InputError, PlanLoopError
from planloop.loop import Driver, ManualPlanner, Planner, Playable, open_planner
from planloop.ui.service.jobs import Job, JobKind, explain
from planloop.ui.service.site import Site

RUN = JobKind[Any]("run", each=2)
"""The job that plays a run or a formalization. Its key is that record's id, and its state the record as last saved."""

_Record = TypeVar("_Record", bound=Playable)


def start_playing(
    site: Site,
    owner: str,
    record: _Record,
    planner: Planner | None,
    save: Callable[[_Record], None],
    play: Callable[[Driver, _Record], _Record],
) -> None:
    """Saves the record and goes on with it in the background, using `planner` or else the one in its settings."""
    settings, record = record.settings, replace(record, outcome="running", message="")
    site.hosting.check(settings)
    if planner is None and settings.planner == "replay":
        raise InputError("A replay needs its file: upload it again for a new run.")
    if planner is None and settings.planner == "manual":
        # A person answers in the page, not at the server's terminal.
        planner = ManualPlanner()
    with site.lock(owner):
        if not site.jobs.running(RUN, owner, record.id):
            site.jobs.start(
                RUN, owner, lambda job: play(_JobDriver(site, job, planner, save), record), record, record.id
            )
            save(record)


class _JobDriver(Driver):
    """Shows what it is doing in its job, and waits its turn to search."""

    recorded_errors = (Exception,)

    def __init__(self, site: Site, job: Job[Any], planner: Planner | None, save: Callable[[Any], None]) -> None:
        def opened() -> Planner:
            return planner or open_planner(job.state.settings, lambda: site.access.open(job.state.settings, job))

        def keep(latest: Playable) -> None:
            # Under the lock, so that whoever finds the run ended can also start it again.
            with site.lock(job.owner):
                save(latest)
                job.state, job.finished = latest, latest.outcome != "running"

        super().__init__(opened, keep, cancel=job.cancel, on_text=job.on_text, on_wait=job.on_status)
        self._job = job
        self._searches = site.searches

    @contextmanager
    def searching(self) -> Iterator[None]:
        """Holds a turn at the site's processors. None is held while the model answers, so a slow one delays nobody."""
        with self._job.turn(self._searches, admitted=True):
            self._job.on_status("Checking the answer")
            yield

    def ended(self, record: _Record, error: BaseException) -> _Record:
        """A fault of our own is logged, and worded as everywhere else in the app."""
        if isinstance(error, Exception) and not isinstance(error, PlanLoopError):
            error = PlanLoopError(explain(error))
        return super().ended(record, error)
