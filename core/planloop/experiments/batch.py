"""The coordinator: it plays an experiment's unfinished jobs, and is the only one that writes to the store."""

import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from queue import Empty, SimpleQueue
from typing import Literal, TypeVar

from planloop.errors import InputError
from planloop.experiments.config import PLACEHOLDER, Experiment
from planloop.experiments.forecast import forecast
from planloop.experiments.jobs import PairedJob, is_played_out, jobs_of
from planloop.experiments.player import CallLimit, Player
from planloop.experiments.workers import LocalWorkers, Workers, own_strategy
from planloop.store import CallJournal, Store

_JobState = Literal["waiting", "failed", "unfollowed", "finished"]


@dataclass(frozen=True)
class Standing:
    """How far an experiment has come. `errors` has the last failure of each model that failed in this batch.

    `wait_notice` says why a call is waiting for another try, while one is.
    """

    jobs: int
    finished: int
    calls: int
    cap: int | None
    errors: Mapping[str, str] = field(default_factory=dict)
    wait_notice: str = ""

    @property
    def complete(self) -> bool:
        return self.finished == self.jobs

    @property
    def capped(self) -> bool:
        return not self.complete and self.cap is not None and self.calls >= self.cap

    def __str__(self) -> str:
        counts = f"Jobs finished: {self.finished:,} of {self.jobs:,}. Calls made: {self.calls:,}."
        return f"{counts} {self.wait_notice}".strip()


class Batch:
    """An experiment in a store. Making one raises `InputError` if one of its arms cannot run."""

    def __init__(self, experiment: Experiment, store: Store) -> None:
        self.experiment = experiment
        forecast(experiment)
        self._store = store
        self._journal = CallJournal(store, experiment.name)
        self._jobs = jobs_of(experiment)

    def standing(self) -> Standing:
        """What the store holds, whichever process put it there."""
        return self._standing(self._states())

    def has_work(self) -> bool:
        """A finished job may still lack its follower, which takes no call, if an earlier PlanLoop played it."""
        return any(state != "finished" for _, state in self._states())

    def mark_runs(self) -> None:
        """Files this config's runs under the experiment's name, apart from those that only an earlier config had."""
        self._journal.mark_runs({job.run_id(arm): arm.label for job in self._jobs for arm in self.experiment.arms})

    def run(
        self,
        workers: Workers | None = None,
        *,
        cancel: threading.Event | None = None,
        on_standing: Callable[[Standing], None] = lambda _: None,
    ) -> Standing:
        """Plays until all is done, the cap is reached or `cancel` is set. An exception sets `cancel` too.

        `on_standing` hears how things stand once the models are ready, and whenever that changes.
        """
        cancel = cancel or threading.Event()
        workers = workers or LocalWorkers(cancel)
        self._store.check()
        with self._journal.claimed():
            if any(model.model.startswith(PLACEHOLDER) for model in self.experiment.models):
                raise InputError("The config names no model yet. Replace YOUR-MODEL with one that your server offers.")
            for arm in self.experiment.arms:
                own_strategy(arm.feedback)
            self.mark_runs()
            states = self._states()
            # Those that failed before come last, so that a few which always fail cannot keep the others from running.
            waiting = [
                entry for wanted in ("unfollowed", "waiting", "failed") for entry in states if entry[1] == wanted
            ]
            standing = self._standing(states)
            limit = CallLimit(standing.cap, standing.calls)
            for model in dict.fromkeys(
                job.model for job, state in waiting if state != "unfollowed" and not standing.capped
            ):
                workers.prepare(model)
            on_standing(standing)

            def count(finished: bool) -> None:
                nonlocal standing
                done = standing.finished + finished
                now = replace(standing, finished=done, calls=limit.calls, wait_notice=workers.wait_notice())
                if now != standing:
                    standing = now
                    on_standing(standing)

            def play(entry: tuple[PairedJob, _JobState]) -> bool:
                job, state = entry
                return Player(self._store, self._journal, workers, limit, cancel).play(job) and state != "unfollowed"

            _work_through(waiting, play, count, lambda: count(False), self.experiment.concurrency, cancel)
        return replace(standing, calls=limit.calls, errors=limit.errors, wait_notice="")

    def _standing(self, states: list[tuple[PairedJob, _JobState]]) -> Standing:
        ids = {job.id for job in self._jobs}
        calls = sum(call.partition("/")[0] in ids for call in self._journal.calls())
        finished = sum(state in ("unfollowed", "finished") for _, state in states)
        return Standing(len(self._jobs), finished, calls, self.experiment.max_calls)

    def _states(self) -> list[tuple[PairedJob, _JobState]]:
        progress = self._journal.progress()

        def state_of(job: PairedJob) -> _JobState:
            for arm in sorted(self.experiment.arms, key=lambda arm: arm.planner == "follower"):
                outcome, played = progress.get(job.run_id(arm), ("waiting", 0))
                if not is_played_out(outcome, played, self.experiment.rounds):
                    return "unfollowed" if arm.planner == "follower" else "failed" if outcome == "error" else "waiting"
            return "finished"

        return [(job, state_of(job)) for job in self._jobs]


_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_POLL_SECONDS = 0.2
"""Windows does not deliver Ctrl-C to a wait without a timeout."""


def _work_through(
    items: Sequence[_Item],
    work: Callable[[_Item], _Result],
    on_result: Callable[[_Result], None],
    on_idle: Callable[[], None],
    at_once: int,
    cancel: threading.Event,
) -> None:
    """Works on the items in order, in daemon threads, and hands over each result in the caller's thread.

    `on_idle` is called there too, several times a second, while no result comes.
    The threads of `concurrent.futures` would keep the process alive.
    A failure anywhere sets `cancel`, and is raised once the other threads have ended.
    """
    waiting = deque(items)
    results: SimpleQueue[tuple[_Result] | None] = SimpleQueue()
    failures: list[BaseException] = []

    def take() -> _Item | None:
        with suppress(IndexError):
            return waiting.popleft()
        return None

    def serve() -> None:
        try:
            while not cancel.is_set() and (item := take()) is not None:
                results.put((work(item),))
        except BaseException as failure:
            failures.append(failure)
            cancel.set()
        finally:
            results.put(None)

    threads = [threading.Thread(target=serve, name="planloop-batch", daemon=True) for _ in items[:at_once]]
    for thread in threads:
        thread.start()
    serving = len(threads)
    try:
        while serving:
            try:
                result = results.get(timeout=_POLL_SECONDS)
            except Empty:
                on_idle()
                continue
            if result:
                on_result(*result)
            else:
                serving -= 1
    except BaseException:
        cancel.set()
        raise
    finally:
        for thread in threads:
            thread.join()
    if failures:
        raise failures[0]
