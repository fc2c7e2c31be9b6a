"""Where an experiment's calls and searches happen: in this process, or on a cluster. Workers never touch the store."""

import threading
from collections.abc import Callable

from planloop.errors import PlanLoopError
from planloop.experiments.config import ModelChoice
from planloop.loop import Driver, FunctionPlanner, Planner, Reply, Run, Settings, Work, open_planner, task_of
from planloop.loop.rounds import prepare_turn
from planloop.models import Progress
from planloop.planning.task import Task


class LostCallError(PlanLoopError):
    """The worker that made a call died with it. The call may be made again."""


class Workers:
    """Works in the caller's thread, with the keys of this process's environment. `cluster.py` has the other kind."""

    def __init__(
        self, cancel: threading.Event | None = None, on_progress: Callable[[Progress], None] | None = None
    ) -> None:
        self.cancel = cancel or threading.Event()
        self._on_progress = on_progress
        self._planners: dict[tuple[ModelChoice, bool], Planner] = {}
        self._lock = threading.Lock()
        self._waits: dict[str, str] = {}

    def prepare(self, model: ModelChoice) -> None:
        """Finds a missing key, or downloads a model, before anything is spent."""
        self._planner(model, model.structured)

    def ask(self, run: Run, model: ModelChoice, sample: int) -> Reply:
        """An answer for the run's next round. Raises `ModelError` or `CancelledError`."""
        planner = self._planner(model, run.settings.structured)

        def note_wait(notice: str) -> None:
            self._waits[run.id] = notice

        driver = Driver(lambda: planner, cancel=self.cancel, on_text=lambda _: note_wait(""), on_wait=note_wait)
        try:
            return driver.ask(prepare_turn(task_of(run.task), run, planner, sample, self.cancel))
        finally:
            self._waits.pop(run.id, None)

    def compute(self, work: Work, task: Task, run: Run) -> Run:
        """Does a stage that searches. It is never cancelled, so that no round of a finished run lacks its analysis."""
        return work(task, run, None)

    def wait_notice(self) -> str:
        """Why a call is waiting for another try, such as a rate limit; empty if none is."""
        return next(filter(None, self._waits.copy().values()), "")

    def _planner(self, model: ModelChoice, structured: bool) -> Planner:
        if model.function:
            return FunctionPlanner(model.function.call, model.function.name)
        with self._lock:
            if (model, structured) not in self._planners:
                settings = Settings(model.model, model.base_url, constrain=model.constrain, structured=structured)
                self._planners[model, structured] = open_planner(
                    settings, api_key_env=model.api_key_env, on_progress=self._on_progress, cancel=self.cancel
                )
            return self._planners[model, structured]
