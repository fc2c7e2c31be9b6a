"""The coordinator: it plays an experiment's unfinished jobs, and is the only one that writes to the store."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import takewhile

from planloop.errors import InputError
from planloop.experiments.arms import Arm
from planloop.experiments.config import PLACEHOLDER, Experiment
from planloop.experiments.forecast import forecast
from planloop.experiments.jobs import PairedJob, is_played_out, jobs_of
from planloop.experiments.player import CallLimit, Player
from planloop.experiments.workers import Workers
from planloop.store import CallJournal, Store, StoreError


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
        self._add_followers()

    def standing(self) -> Standing:
        """What the store holds, whichever process put it there."""
        ids = {job.id for job in self._jobs}
        calls = sum(call.partition("/")[0] in ids for call in self._journal.calls())
        finished = len(self._jobs) - len(self._unfinished(self.experiment.arms))
        return Standing(len(self._jobs), finished, calls, self.experiment.max_calls)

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
        workers = workers or Workers(cancel)
        self._store.check()
        with self._journal.claimed():
            if any(model.model.startswith(PLACEHOLDER) for model in self.experiment.models):
                raise InputError("The config names no model yet. Replace YOUR-MODEL with one that your server offers.")
            self.mark_runs()
            jobs, before = self._unfinished(self.experiment.arms), self.standing()
            if not before.capped:
                for model in dict.fromkeys(job.model for job in jobs):
                    workers.prepare(model)
            limit = CallLimit(before.cap, before.calls)
            player, told = Player(self._store, self._journal, workers, limit, cancel), before
            on_standing(told)

            def report(finished: int) -> None:
                nonlocal told
                now = replace(told, finished=before.finished + finished, calls=limit.calls)
                now = replace(now, wait_notice=workers.wait_notice())
                if now != told:
                    told = now
                    on_standing(now)

            _play_together(player, jobs, self.experiment.concurrency, report)
        return replace(told, errors=limit.errors)

    def _unfinished(self, arms: Sequence[Arm]) -> list[PairedJob]:
        """The jobs that these arms have not all played out.

        Those that failed before come last, so that a few which always fail cannot keep the others from running.
        """
        progress, waiting, failed = self._journal.progress(), [], []
        for job in self._jobs:
            runs = [progress.get(job.run_id(arm), ("waiting", 0)) for arm in arms]
            lacking = [
                outcome for outcome, played in runs if not is_played_out(outcome, played, self.experiment.rounds)
            ]
            if "error" in lacking:
                failed.append(job)
            elif lacking:
                waiting.append(job)
        return waiting + failed

    def _add_followers(self) -> None:
        """Migrates a batch of the first release, which had no followers. Playing them takes no call."""
        progress, arms = self._journal.progress(), self.experiment.arms
        followers = [job.run_id(arm) for job in self._jobs for arm in arms if arm.planner == "follower"]
        if not followers or any(run_id in progress for run_id in followers):
            return
        unfinished = {job.id for job in self._unfinished([arm for arm in arms if arm.planner != "follower"])}
        if jobs := [job for job in self._jobs if job.id not in unfinished]:
            with suppress(StoreError), self._journal.claimed():
                player = Player(self._store, self._journal, Workers(), CallLimit(0, 0), threading.Event())
                for job in jobs:
                    player.play(job)


def _play_together(player: Player, jobs: Sequence[PairedJob], at_once: int, report: Callable[[int], None]) -> None:
    """Plays the jobs in threads, and reports how many are finished, several times a second.

    A failure anywhere stops them all, and is raised once they have ended. The threads are daemons, as those of
    `concurrent.futures` would keep the app alive.
    """
    remaining = iter(jobs)
    finished: list[bool] = []
    failures: list[BaseException] = []

    def serve() -> None:
        try:
            for job in takewhile(lambda _: not player.cancel.is_set(), remaining):
                finished.append(player.play(job))
        except BaseException as failure:
            failures.append(failure)
            player.cancel.set()

    threads = [threading.Thread(target=serve, name="planloop-batch", daemon=True) for _ in jobs[:at_once]]
    for thread in threads:
        thread.start()
    try:
        for thread in threads:
            while thread.is_alive():
                # Windows does not deliver Ctrl-C to a wait without a timeout.
                thread.join(0.2)
                report(sum(finished))
    except BaseException:
        player.cancel.set()
        for thread in threads:
            thread.join()
        raise
    if failures:
        raise failures[0]
    report(sum(finished))
