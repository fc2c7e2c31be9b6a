"""Runs in the background. Each round is saved as it ends, so no rerun or refresh repeats a call or loses a round."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

from planloop.errors import InputError, PlanLoopError
from planloop.loop import (
    Driver,
    ManualPlanner,
    Outcome,
    Planner,
    Playable,
    Reply,
    Run,
    Settings,
    Turn,
    open_planner,
    task_of,
)
from planloop.queues import Queue
from planloop.ui.service.access import ModelAccess
from planloop.ui.service.jobs import Job, JobKind, Jobs, explain
from planloop.ui.service.storage import Storage

RESUMABLE: tuple[Outcome, ...] = ("interrupted", "error", "cancelled", "unsolvable", "waiting")
RUN = JobKind[None]("run", each=2)

_Record = TypeVar("_Record", bound=Playable)


class Runner:
    """Starts runs as background jobs, each under its run's id."""

    def __init__(self, storage: Storage, access: ModelAccess, jobs: Jobs, searches: Queue) -> None:
        self._storage = storage
        self._access = access
        self._jobs = jobs
        self._searches = searches
        self.lock = threading.RLock()
        """Held by whoever loads a run in order to start it, so that two clicks cannot both do so."""

    def start(self, run: Run, owner: str, planner: Planner | None = None, *, even_if_unsolvable: bool = False) -> None:
        """Saves the run and goes on with it, using `planner` or else the one that its settings name."""
        self._storage.hosting.check_text(run.task.domain, run.task.problem, run.task.phrases)

        def play(driver: Driver, run: Run) -> Run:
            return driver.play(task_of(run.task), run, even_if_unsolvable=even_if_unsolvable, stored=True)

        self.start_job(run, owner, planner, self._storage.save, play)

    def start_job(
        self,
        record: _Record,
        owner: str,
        planner: Planner | None,
        save: Callable[[_Record, str], None],
        play: Callable[[Driver, _Record], _Record],
    ) -> None:
        """As `start`, for any record that a driver can play. It is held to the host's limits on runs."""
        self._storage.hosting.check(record.settings)
        if planner is None and record.settings.planner == "replay":
            raise InputError("A replay needs its file: upload it again for a new run.")
        record = replace(record, outcome="running", message="")

        def work(job: Job[None]) -> None:
            def keep(latest: _Record) -> None:
                # Under the lock, so that whoever finds the run ended can also start it again.
                with self.lock:
                    save(latest, owner)
                    job.finished = latest.outcome != "running"

            play(_JobDriver(job, self._searches, lambda: planner or self._open(record.settings, job), keep), record)

        with self.lock:
            if not self._jobs.running(RUN, owner, record.id):
                self._jobs.check_room(RUN, owner)
                save(record, owner)
                self._jobs.start(RUN, owner, work, None, record.id)

    def _open(self, settings: Settings, job: Job[None]) -> Planner:
        # A person answers in the page, not at the server's terminal.
        if settings.planner == "manual":
            return ManualPlanner()
        return open_planner(settings, lambda: self._access.open(settings, job))


class _JobDriver(Driver):
    """Shows what it is doing in its job, and waits its turn to search."""

    recorded_errors = (Exception,)

    def __init__(
        self, job: Job[None], searches: Queue, open_planner: Callable[[], Planner], save: Callable[..., None]
    ) -> None:
        super().__init__(open_planner, save, cancel=job.cancel, on_text=job.on_text, on_wait=job.on_status)
        self._job = job
        self._searches = searches

    @contextmanager
    def searching(self) -> Iterator[None]:
        """Holds a turn at the site's processors. None is held while the model answers, so a slow one delays nobody."""
        with self._job.turn(self._searches, admitted=True):
            self._job.on_checking()
            yield

    def ask(self, turn: Turn) -> Reply:
        self._job.on_text("")
        return super().ask(turn)

    def ended(self, record: _Record, error: BaseException) -> _Record:
        if isinstance(error, Exception) and not isinstance(error, PlanLoopError):
            error = PlanLoopError(explain(error))
        return super().ended(record, error)
