"""Workers on a Dask cluster. They get runs and the names of key variables, and send back answers and runs."""

import logging
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from typing import Any, TypeVar, cast

from planloop.errors import CancelledError, InputError, ModelError, PlanLoopError
from planloop.experiments.config import ModelChoice
from planloop.experiments.workers import LostCallError, Workers
from planloop.loop import Reply, Run, Work, task_of
from planloop.planning.task import Task

_Result = TypeVar("_Result")
_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60
_POLL_SECONDS = 0.2
_IN_THIS_PROCESS = Workers()
"""On a cluster's worker, this keeps the models open from one call to the next."""


class ClusterError(PlanLoopError):
    """The cluster cannot be reached or cannot run the jobs. What was finished is kept."""


@contextmanager
def cluster_workers(address: str) -> Iterator[Workers]:
    dask = _dask()
    # Dask would print tracebacks for failures that are put into words here.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise ClusterError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            raise ClusterError(f"The cluster at {address} has no worker. Start one: dask worker {address}") from None
        yield _ClusterWorkers(client)


def _dask() -> Any:
    try:
        return import_module("distributed")
    except ImportError:
        raise InputError('A cluster needs Dask, here and on each worker: pip install "planloop[cluster]".') from None


class _ClusterWorkers(Workers):
    def __init__(self, client: Any) -> None:
        super().__init__()
        self._client = client

    def prepare(self, model: ModelChoice) -> None:
        self._on_worker(_prepare, model)

    def ask(self, run: Run, model: ModelChoice, sample: int) -> Reply:
        with _failures_explained():
            permit = _dask().Event(f"planloop-{uuid.uuid4().hex}", self._client)
            permit.set()
        return self._on_worker(_ask_once, run, model, sample, permit.name)

    def compute(self, work: Work, task: Task, run: Run) -> Run:
        return self._on_worker(_compute, work, run)

    def _on_worker(self, work: Callable[..., _Result], *arguments: object) -> _Result:
        with _failures_explained():
            # Dask would take dataclasses among the arguments apart, in search of futures.
            future = self._client.submit(partial(work, *arguments), key=f"planloop-{uuid.uuid4().hex}")
            while not future.done():
                if self.cancel.is_set():
                    raise CancelledError
                with suppress(TimeoutError):
                    future.exception(timeout=_POLL_SECONDS)
            return cast("_Result", future.result())


@contextmanager
def _failures_explained() -> Iterator[None]:
    try:
        yield
    except _dask().KilledWorker:
        raise ModelError("Several workers died while they played this round. See their logs.") from None
    except PlanLoopError:
        raise
    except Exception as error:
        raise ClusterError(
            f"The cluster failed ({type(error).__name__}: {error}). Check that its scheduler runs, and that "
            "scheduler and workers have this version of PlanLoop. Then run the experiment again to resume it."
        ) from error


def _prepare(model: ModelChoice) -> None:
    _IN_THIS_PROCESS.prepare(model)


def _ask_once(run: Run, model: ModelChoice, sample: int, permit_name: str) -> Reply:
    """Asks the model, unless this is Dask's own retry of a dead worker's task, which the cap would not count.

    The permit is an event that the first try clears. The scheduler then forgets it.
    """
    permit = _dask().Event(permit_name, _dask().get_client())
    if not permit.is_set():
        raise LostCallError
    permit.clear()
    return _IN_THIS_PROCESS.ask(run, model, sample)


def _compute(work: Work, run: Run) -> Run:
    return work(task_of(run.task), run, None)
