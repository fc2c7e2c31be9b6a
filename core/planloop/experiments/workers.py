"""The two halves of a round, asking and judging, which can run in any process because they never touch the store.

They are kept apart so that an answer is in the journal before any time is spent on its analysis.
"""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Protocol

from planloop.errors import PlanLoopError
from planloop.experiments.config import ModelChoice
from planloop.language import CUSTOM, Strategy, needs_full_analysis
from planloop.loop import (
    OwnStrategy,
    Planner,
    RandomPlanner,
    Reply,
    Run,
    Settings,
    ask,
    final_outcome,
    finish_round,
    is_over,
    judge_round,
    load_strategy,
    needs_answer,
    open_planner,
    prepare_turn,
    refuse_unsolvable,
    task_of,
)
from planloop.loop.follower import FollowerPlanner
from planloop.models import Progress

_CONTROLS: dict[str, Planner] = {"random": RandomPlanner(), "follower": FollowerPlanner()}


class LostCallError(PlanLoopError):
    """The worker that made a call died with it. The call may be made again."""


class Workers(Protocol):
    def prepare(self, model: ModelChoice) -> None:
        """Finds a missing key, or downloads a model, before anything is spent."""

    def ask(self, run: Run, model: ModelChoice | None, sample: int) -> Reply:
        """An answer for the run's next round; with no model, its control's. Raises `ModelError` or `CancelledError`."""

    def judge(self, run: Run, replies: Sequence[Reply]) -> Run:
        """The run, played as far as a round's replies take it. Its outcome is "waiting" if it needs more."""

    def wait_notice(self) -> str:
        """Why a call is waiting for another try, such as a rate limit; empty if none is."""


class LocalWorkers:
    """Works in the caller's thread, with the keys of this process's environment."""

    def __init__(
        self, cancel: threading.Event | None = None, on_progress: Callable[[Progress], None] | None = None
    ) -> None:
        self._cancel = cancel
        self._on_progress = on_progress
        self._planners: dict[tuple[ModelChoice, bool], Planner] = {}
        self._lock = threading.Lock()
        self._waits: dict[int, str] = {}

    def prepare(self, model: ModelChoice) -> None:
        self._planner(model, model.structured)

    def ask(self, run: Run, model: ModelChoice | None, sample: int) -> Reply:
        planner = self._planner(model, run.settings.structured) if model else _CONTROLS[run.origin.kind]
        thread = threading.get_ident()

        def on_wait(notice: str) -> None:
            self._waits[thread] = notice

        def on_text(_: str) -> None:
            self._waits.pop(thread, None)

        turn = prepare_turn(task_of(run.task), run, planner, self._cancel, on_text, on_wait=on_wait, sample=sample)
        try:
            return ask(planner, turn)
        finally:
            self._waits.pop(thread, None)

    def wait_notice(self) -> str:
        return next(reversed(self._waits.copy().values()), "")

    def judge(self, run: Run, replies: Sequence[Reply]) -> Run:
        task = task_of(run.task)
        brief, strategy = is_judged_briefly(run), own_strategy(run.settings.feedback)

        def judge(run: Run, replies: Sequence[Reply]) -> Run:
            return finish_round(task, judge_round(task, run, replies), brief=brief, strategy=strategy)

        run = replace(run, message="")
        if replies:
            run = judge(replace(run, origin=run.origin if run.origin.kind in _CONTROLS else replies[0].origin), replies)
        elif not run.iterations and (refused := refuse_unsolvable(task, run)):
            return refused
        while not (is_over(run) or needs_answer(task, run)):
            run = judge(run, ())
        return replace(run, outcome=final_outcome(run) if is_over(run) else "waiting")

    def _planner(self, model: ModelChoice, structured: bool) -> Planner:
        with self._lock:
            if (model, structured) not in self._planners:
                settings = Settings(model.model, model.base_url, constrain=model.constrain, structured=structured)
                self._planners[model, structured] = open_planner(
                    settings, api_key_env=model.api_key_env, on_progress=self._on_progress, cancel=self._cancel
                )
            return self._planners[model, structured]


def own_strategy(feedback: Strategy) -> OwnStrategy | None:
    """Imports the function that a config named, if it named one."""
    return load_strategy(feedback.removeprefix(CUSTOM)) if feedback.startswith(CUSTOM) else None


def is_judged_briefly(run: Run) -> bool:
    """Landmarks and the goal ranking can wait until the run is opened, unless the feedback uses them."""
    return not needs_full_analysis(run.settings.feedback)
