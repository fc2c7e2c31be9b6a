"""One job, played from wherever it stands, within the limits on calls."""

import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from planloop.errors import CancelledError, ModelError
from planloop.experiments.arms import Arm
from planloop.experiments.jobs import PairedJob, is_finished
from planloop.experiments.workers import LostCallError, Workers
from planloop.loop import Driver, Reply, Run, Settings, Work, open_planner, task_of
from planloop.loop.rounds import answers_needed
from planloop.planning import Task
from planloop.store import CallJournal, Store

_FAILURES_IN_A_ROW = 5


class CallLimit:
    """Allows calls up to the cap, to models that still answer.

    A call is counted before it starts, so that concurrent calls cannot pass the cap together. `errors` has the last
    failure of each model.
    """

    def __init__(self, cap: int | None, made_before: int) -> None:
        self.calls = made_before
        self.errors: dict[str, str] = {}
        self._cap = cap
        self._failures: Counter[str] = Counter()
        self._lock = threading.Lock()

    def refusal(self, model: str) -> str | None:
        """Why the model may not be called, if it may not."""
        if self._cap is not None and self.calls >= self._cap:
            return f"The experiment reached its cap of {self._cap:,} calls."
        if self._failures[model] >= _FAILURES_IN_A_ROW:
            return f"Not asked, because the model failed {_FAILURES_IN_A_ROW} times in a row."
        return None

    @contextmanager
    def call(self, model: str) -> Iterator[None]:
        """Raises `CancelledError` where the call may not be made."""
        with self._lock:
            if refusal := self.refusal(model):
                raise CancelledError(refusal)
            self.calls += 1
        try:
            yield
        except ModelError as error:
            with self._lock:
                self._failures[model] += 1
                self.errors[model] = str(error)
            raise
        with self._lock:
            self._failures[model] = 0


@dataclass(frozen=True)
class Player:
    """What the jobs of one batch share."""

    store: Store
    journal: CallJournal
    workers: Workers
    limit: CallLimit
    cancel: threading.Event

    def play(self, job: PairedJob) -> bool:
        """Whether the job is now finished. It is given up at its first failure, as only whole jobs are compared."""
        arms = job.experiment.arms
        if self.limit.refusal(job.model.label) and self.journal.find(job.call(arms[0], 1)) is None:
            return False
        return all(not self.cancel.is_set() and self._play_arm(job, arm) for arm in arms)

    def _play_arm(self, job: PairedJob, arm: Arm) -> bool:
        run = self.store.load(job.run_id(arm)) or job.new_run(arm)
        if not is_finished(run, job.experiment.rounds):
            run = replace(run, settings=job.settings(arm))
            run = _ArmDriver(self, job, arm, run.settings).play(task_of(run.task), run, stored=True)
        return is_finished(run, job.experiment.rounds)


class _ArmDriver(Driver):
    """Takes the model's answers from the journal. One that is not there is asked for, and journalled at once."""

    # Any other failure, such as that of the store or the cluster, ends the whole batch.
    recorded_errors = (ModelError, CancelledError)

    def __init__(self, player: Player, job: PairedJob, arm: Arm, settings: Settings) -> None:
        strategy = arm.function.call if arm.function else None
        super().__init__(partial(open_planner, settings), strategy=strategy, cancel=player.cancel)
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
        replies = [self._reply(run, sample) for sample in range(answers_needed(task, run))]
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

    def _reply(self, run: Run, sample: int) -> Reply:
        player, model = self._player, self._job.model
        call = self._job.call(self._arm, len(run.iterations) + 1, sample)
        if reply := player.journal.find(call):
            return reply
        while not self.cancel.is_set():
            with suppress(LostCallError), player.limit.call(model.label):
                reply = player.workers.ask(run, model, sample)
                player.journal.add(call, reply)
                return reply
        raise CancelledError
