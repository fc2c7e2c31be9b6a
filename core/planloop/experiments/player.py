"""An experiment's jobs, each played from wherever it stands, within the limits on calls."""

import threading
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from planloop.errors import CancelledError, ModelError
from planloop.experiments.arms import Arm
from planloop.experiments.jobs import PairedJob, is_finished
from planloop.experiments.workers import LostCallError, Workers
from planloop.loop import Driver, Reply, Run, Settings, Work, open_planner, task_of
from planloop.loop.rounds import answers_needed
from planloop.planning.task import Task
from planloop.store import CallJournal

_FAILURES_IN_A_ROW = 5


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

    @property
    def failures(self) -> list[str]:
        return [f"{model} failed: {error}" for model, error in self.errors.items()]

    def __str__(self) -> str:
        counts = f"Jobs finished: {self.finished:,} of {self.jobs:,}. Calls made: {self.calls:,}."
        return f"{counts} {self.wait_notice}".strip()


class Player:
    """Plays jobs, in any number of threads, and keeps the `standing` up to date."""

    def __init__(self, journal: CallJournal, workers: Workers, standing: Standing) -> None:
        self.journal, self.workers, self.standing = journal, workers, standing
        self._failures_in_a_row: Counter[str] = Counter()
        self._lock = threading.Lock()

    def play(self, job: PairedJob) -> None:
        """A job is given up at its first failure, as only whole jobs are compared."""
        arms, rounds = job.experiment.arms, job.experiment.rounds
        if self._refusal(job.model.label) and self.journal.find(job.call(arms[0], 1)) is None:
            return
        for arm in arms:
            run = self.journal.store.load(job.run_id(arm)) or job.new_run(arm)
            if not is_finished(run, rounds) and not self.workers.cancel.is_set():
                run = replace(run, settings=job.settings(arm))
                run = _ArmDriver(self, job, arm, run.settings).play(task_of(run.task), run, stored=True)
            if not is_finished(run, rounds):
                return
        with self._lock:
            self.standing = replace(self.standing, finished=self.standing.finished + 1)

    def reply(self, job: PairedJob, arm: Arm, run: Run, sample: int) -> Reply:
        """The model's next answer, from the journal. One that is not there is asked for, and journalled at once."""
        call, model = job.call(arm, len(run.iterations) + 1, sample), job.model.label
        reply = self.journal.find(call)
        while reply is None:
            # A call is counted before it starts, so that concurrent calls cannot pass the cap together.
            with self._lock:
                if refusal := self._refusal(model):
                    raise CancelledError(refusal)
                self.standing = replace(self.standing, calls=self.standing.calls + 1)
            try:
                with suppress(LostCallError):
                    reply = self.workers.ask(run, job.model, sample)
                    self.journal.add(call, reply)
                    self._failures_in_a_row[model] = 0
            except ModelError as error:
                with self._lock:
                    self._failures_in_a_row[model] += 1
                    self.standing = replace(self.standing, errors={**self.standing.errors, model: str(error)})
                raise
        return reply

    def _refusal(self, model: str) -> str | None:
        """Why the model may not be called, if it may not."""
        if self.standing.capped:
            return f"The experiment reached its cap of {self.standing.cap:,} calls."
        if self._failures_in_a_row[model] >= _FAILURES_IN_A_ROW:
            return f"Not asked, because the model failed {_FAILURES_IN_A_ROW} times in a row."
        return "Stopped." if self.workers.cancel.is_set() else None


class _ArmDriver(Driver):
    """Plays one arm's run, with the model's answers from the player and its searches done by the workers."""

    # Any other failure, such as that of the store or the cluster, ends the whole batch.
    recorded_errors = (ModelError, CancelledError)

    def __init__(self, player: Player, job: PairedJob, arm: Arm, settings: Settings) -> None:
        strategy = arm.function.call if arm.function else None
        super().__init__(partial(open_planner, settings), strategy=strategy, cancel=player.workers.cancel)
        self._player, self._job, self._arm = player, job, arm

    def prepare(self) -> None:
        """The batch has prepared the models that it will call."""

    def compute(self, work: Work, task: Task, run: Run) -> Run:
        return self._player.workers.compute(work, task, run)

    def replies(self, task: Task, run: Run) -> Iterable[Reply]:
        """All samples or none, as a round with fewer would be no fair trial."""
        is_control = self._arm.planner != "model"
        if is_control and run.iterations:
            return list(super().replies(task, run))
        replies = [self._player.reply(self._job, self._arm, run, sample) for sample in range(answers_needed(task, run))]
        # A control takes over the model's first answer, and stays a control.
        return [replace(reply, origin=run.origin) for reply in replies] if is_control else replies

    def save(self, record: Any) -> Any:
        """The journal has every answer, so only finished rounds are worth saving."""
        if record.outcome == "running":
            is_news = bool(record.iterations) and record.iterations[-1].feedback is not None
        else:
            is_news = bool(record.iterations) or record.outcome not in ("cancelled", "interrupted")
        if is_news:
            self._player.journal.save_run(record)
        return record

    def ended(self, record: Any, error: BaseException) -> Any:
        """Reports count the outcome "error" against the model's server."""
        is_recorded = isinstance(error, self.recorded_errors)
        return super().ended(record, error) if is_recorded else replace(record, outcome="interrupted")
