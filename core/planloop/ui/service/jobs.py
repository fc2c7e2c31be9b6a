"""Background jobs, which go on whatever the browser does."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from planloop.errors import BusyError, CancelledError, PlanLoopError
from planloop.language.english import counted
from planloop.models import Progress
from planloop.queues import Queue

_log = logging.getLogger(__name__)
_State = TypeVar("_State")
_MOST_FINISHED = 500


class Job(Generic[_State]):
    """A piece of background work. Its thread reports here, and pages read the reports and can stop it.

    `status` says what it is doing, along with a model's `answer` so far or the `progress` of a download. `state` is
    the work's own progress and result. Once `finished`, `error` says why it failed, if it did.
    """

    def __init__(self, owner: str, state: _State) -> None:
        self.owner = owner
        self.state = state
        self.cancel = threading.Event()
        self.finished = False
        self.error = ""
        self.on_status("Starting")

    def on_status(self, status: str, answer: str = "", progress: Progress | None = None) -> None:
        self.status, self.answer, self.progress = status, answer, progress

    def on_text(self, answer: str) -> None:
        self.on_status("The planner is answering", answer)

    def on_progress(self, progress: Progress) -> None:
        self.on_status(progress.stage, progress=progress)

    @contextmanager
    def turn(self, queue: Queue, *, admitted: bool = False) -> Iterator[None]:
        """Waits for a turn in the queue, with its place on show, and holds it."""
        before = self.status
        with queue.turn(self._on_place, self.cancel, admitted=admitted):
            self.on_status(before)
            yield

    def _on_place(self, place: int) -> None:
        self.on_status(f"Waiting: number {place} in the queue")


@dataclass(frozen=True)
class JobKind(Generic[_State]):
    """A kind of job, by its noun, and how many may go on at once on a public demo: for `each` visitor, and `in_all`."""

    name: str
    each: int = 1
    in_all: int | None = None


class Jobs:
    """The registry of background jobs, by kind, owner and key. `most` bounds each kind; with None, nothing does."""

    def __init__(self, most: int | None) -> None:
        self._most = most
        self._jobs: dict[tuple[JobKind[Any], str, str], Job[Any]] = {}
        self._lock = threading.Lock()

    def start(
        self, kind: JobKind[_State], owner: str, work: Callable[[Job[_State]], object], state: _State, key: str = ""
    ) -> Job[_State]:
        """Starts the work, unless the same job is still going on: then that one is returned. Raises BusyError."""
        with self._lock:
            if job := self.running(kind, owner, key):
                return job
            self.check_room(kind, owner)
            for old in [name for name, job in self._jobs.items() if job.finished][:-_MOST_FINISHED]:
                del self._jobs[old]
            self._jobs.pop((kind, owner, key), None)
            job = self._jobs[kind, owner, key] = Job(owner, state)
        # A daemon thread lets the app end at once; the store then shows a run as interrupted.
        threading.Thread(target=_carry_out, args=(work, job), name=f"planloop-{kind.name}", daemon=True).start()
        return job

    def find(self, kind: JobKind[_State], owner: str, key: str = "") -> Job[_State] | None:
        """The latest such job, finished or not."""
        return self._jobs.get((kind, owner, key))

    def running(self, kind: JobKind[_State], owner: str, key: str = "") -> Job[_State] | None:
        job = self.find(kind, owner, key)
        return None if job is None or job.finished else job

    def dismiss(self, kind: JobKind[Any], owner: str, key: str = "") -> None:
        """Forgets the job, if it has finished."""
        with self._lock:
            if not self.running(kind, owner, key):
                self._jobs.pop((kind, owner, key), None)

    def check_room(self, kind: JobKind[Any], owner: str) -> None:
        """Raises BusyError if no further job of this kind may start."""
        if self._most is None:
            return
        owners = [job.owner for (other, _, _), job in list(self._jobs.items()) if other == kind and not job.finished]
        if len(owners) >= (kind.in_all or self._most):
            raise BusyError
        if owners.count(owner) >= kind.each:
            raise BusyError(f"You have {counted(kind.each, kind.name)} going on: wait for the end, or stop one.")


def _carry_out(work: Callable[[Job[_State]], object], job: Job[_State]) -> None:
    try:
        work(job)
    except CancelledError:
        pass
    except Exception as error:
        job.error = explain(error)
    finally:
        job.finished = True


def explain(error: Exception) -> str:
    """The message for the user. A fault of our own is logged with its traceback, which the user never sees."""
    if isinstance(error, PlanLoopError):
        return str(error)
    _log.error("Unexpected failure", exc_info=error)
    return (
        f"PlanLoop failed unexpectedly ({type(error).__name__}). Your work is kept; the server's log has the details."
    )
