"""The coordinator: it plays an experiment's unfinished jobs, and is the only one that writes to the store."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from planloop.errors import InputError
from planloop.experiments.arms import Arm
from planloop.experiments.config import PLACEHOLDER, Experiment
from planloop.experiments.forecast import forecast
from planloop.experiments.jobs import PairedJob, is_played_out, jobs_of
from planloop.experiments.player import Player, Standing
from planloop.experiments.workers import Workers
from planloop.store import CallJournal, Store, StoreError


class Batch:
    """An experiment in a store. Making one raises `InputError` if one of its arms cannot run."""

    def __init__(self, experiment: Experiment, store: Store) -> None:
        self.experiment = experiment
        forecast(experiment)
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

    def run(self, workers: Workers | None = None, on_standing: Callable[[Standing], None] = lambda _: None) -> Standing:
        """Plays until all is done, the cap is reached or the workers are cancelled, which an exception does too.

        `on_standing` hears how things stand several times a second, once the models are ready.
        """
        workers = workers or Workers()
        self._journal.store.check()
        with self._journal.claimed():
            if any(model.model.startswith(PLACEHOLDER) for model in self.experiment.models):
                raise InputError("The config names no model yet. Replace YOUR-MODEL with one that your server offers.")
            self.mark_runs()
            jobs, player = self._unfinished(self.experiment.arms), Player(self._journal, workers, self.standing())
            if not player.standing.capped:
                for model in dict.fromkeys(job.model for job in jobs):
                    workers.prepare(model)
            _play_together(player, jobs, self.experiment.concurrency, on_standing)
        on_standing(player.standing)
        return player.standing

    def _unfinished(self, arms: Sequence[Arm]) -> list[PairedJob]:
        """The jobs that these arms have not all played out.

        Those that failed before come last, so that a few which always fail cannot keep the others from running.
        """
        progress, rounds, waiting, failed = self._journal.progress(), self.experiment.rounds, [], []
        for job in self._jobs:
            runs = [progress.get(job.run_id(arm), ("waiting", 0)) for arm in arms]
            lacking = [outcome for outcome, played in runs if not is_played_out(outcome, played, rounds)]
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
                player = Player(self._journal, Workers(), Standing(len(jobs), finished=0, calls=0, cap=0))
                for job in jobs:
                    player.play(job)


def _play_together(player: Player, jobs: Sequence[PairedJob], at_once: int, tell: Callable[[Standing], None]) -> None:
    """Plays the jobs in threads. A failure anywhere stops them all, and is raised once they have ended.

    The threads are daemons, as those of `concurrent.futures` would keep the app alive.
    """
    remaining, cancel = iter(jobs), player.workers.cancel
    failures: list[BaseException] = []

    def serve() -> None:
        try:
            for job in takewhile(lambda _: not cancel.is_set(), remaining):
                player.play(job)
        except BaseException as failure:
            failures.append(failure)
            cancel.set()

    threads = [threading.Thread(target=serve, name="planloop-batch", daemon=True) for _ in jobs[:at_once]]
    for thread in threads:
        thread.start()
    try:
        for thread in threads:
            while thread.is_alive():
                tell(replace(player.standing, wait_notice=player.workers.wait_notice()))
                # Windows does not deliver Ctrl-C to a wait without a timeout.
                thread.join(0.2)
    except BaseException:
        cancel.set()
        for thread in threads:
            thread.join()
        raise
    if failures:
        raise failures[0]
