"""The one driver of runs. The app, the commands, the library and experiments all play and save a run through it."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, ClassVar, TypeAlias, TypeVar

from planloop.errors import CancelledError, PlanLoopError
from planloop.loop.analyses import with_analyses
from planloop.loop.judging import OwnStrategy
from planloop.loop.planners import NoAnswerError, Planner, Turn, WaitingError, ask
from planloop.loop.records import Playable, Reply, Run
from planloop.loop.rounds import (
    answers_needed,
    concluded,
    finish_round,
    is_over,
    judge_round,
    prepare_turn,
    refuse_if_unsolvable,
)
from planloop.planning.task import Task
from planloop.search import search_of

Work: TypeAlias = Callable[[Task, Run, threading.Event | None], Run]
"""A stage of a run that searches. It needs nothing but its arguments, so it can be done in another process."""

_Record = TypeVar("_Record", bound=Playable)


@dataclass
class Driver:
    """Plays one run from wherever it stands, and hands each new state of it to `write`.

    The planner is opened only once it is needed, as that may be a download. `strategy` is the function behind a
    custom feedback strategy. `cancel`, `on_text` and `on_wait` are those of a model's `Request`.
    """

    open_planner: Callable[[], Planner]
    write: Callable[[Any], None] = lambda _: None
    strategy: OwnStrategy | None = None
    cancel: threading.Event = field(default_factory=threading.Event)
    on_text: Callable[[str], None] | None = None
    on_wait: Callable[[str], None] | None = None
    recorded_errors: ClassVar[tuple[type[Exception], ...]] = (PlanLoopError,)
    """These end the run with an outcome that explains them. Any other ends it too, and is then raised."""

    def play(self, task: Task, run: Run, *, even_if_unsolvable: bool = False, stored: bool = False) -> Run:
        """Asks, judges and tells until the run ends or waits for a person. Returns it with its outcome.

        A failure to begin, such as a missing key, is raised and leaves no trace, unless the run is `stored` already.
        """
        run = replace(run, outcome="running", message="")
        return self.drive(self._states(task, run, even_if_unsolvable), run if stored else None)

    def drive(self, states: Iterable[_Record], latest: _Record | None = None) -> _Record:
        """Saves each of a record's states, and returns the last. A failure on the way becomes its outcome."""
        try:
            for state in states:
                if latest is None:
                    # A store that cannot be written is found out before any answer is paid for.
                    self.write(state)
                    latest = state
                else:
                    latest = self.save(state)
        except BaseException as error:
            if latest is None:
                raise
            latest = self.save(self.ended(latest, error))
            if not isinstance(error, self.recorded_errors):
                raise
        assert latest is not None
        return latest

    def save(self, record: _Record) -> _Record:
        """Saves the record. If that fails, as on a full disk, the run goes on and says so at its end."""
        try:
            self.write(record)
        except PlanLoopError as error:
            if record.outcome != "running":
                return replace(record, message=f"{record.message} Not saved: {error}".strip())
        return record

    def ended(self, record: _Record, error: BaseException) -> _Record:
        """The record with the outcome that a failure gives it."""
        if isinstance(error, WaitingError):
            return replace(record, outcome="waiting", message=str(error))
        if isinstance(error, CancelledError | KeyboardInterrupt):
            return replace(record, outcome="cancelled", message=str(error) or "Stopped.")
        # The words of an error in a caller's own function are not stored, as they may hold a key.
        message = str(error) if isinstance(error, PlanLoopError) else f"The run ended with {type(error).__name__}."
        return replace(record, outcome="error", message=message)

    @cached_property
    def planner(self) -> Planner:
        return self.open_planner()

    def prepare(self) -> None:
        """Finds a missing key, or downloads the model, before the run begins."""
        _ = self.planner

    def ask(self, turn: Turn) -> Reply:
        request = replace(turn.request, cancel=self.cancel, on_text=self.on_text, on_wait=self.on_wait)
        return ask(self.planner, replace(turn, request=request))

    def replies(self, task: Task, run: Run) -> Iterable[Reply]:
        """The answers for the run's next round."""
        for sample in range(answers_needed(task, run)):
            with self.searching():
                turn = prepare_turn(task, run, self.planner, sample, self.cancel)
            yield self.ask(turn)

    def searching(self) -> AbstractContextManager[object]:
        """Surrounds every search, so that a host can share out its processors."""
        return nullcontext()

    def compute(self, work: Work, task: Task, run: Run) -> Run:
        """Does a stage that searches. An experiment may send it to a cluster instead."""
        with self.searching():
            return work(task, run, self.cancel)

    def _states(self, task: Task, run: Run, even_if_unsolvable: bool) -> Iterator[Run]:
        """Plays the rounds, and yields the run whenever it should be saved."""
        # This reference keeps the task's search in memory, so that later rounds reuse what earlier ones found.
        _search = search_of(task)
        if not all(past.analysis.effort for past in run.iterations):
            # A run that is resumed may have been analysed by another version.
            with self.searching():
                run = with_analyses(run, cancel=self.cancel)
        if not run.iterations and not even_if_unsolvable:
            run = self.compute(refuse_if_unsolvable, task, run)
        if run.outcome == "unsolvable":
            yield run
            return
        self.prepare()
        failure: PlanLoopError | None = None
        try:
            while True:
                if run.iterations and run.iterations[-1].feedback is None:
                    run = self.compute(partial(finish_round, strategy=self.strategy), task, run)
                if is_over(run):
                    break
                yield run
                if failure or self.cancel.is_set():
                    raise failure or CancelledError
                replies, failure = self._gather(task, run)
                run = judge_round(task, run, replies)
                # The answer has been paid for, so it is saved with its verdict before anything is searched.
                yield run
        except NoAnswerError as error:
            run = replace(run, message=str(error))
        except CancelledError:
            if not is_over(run):
                raise
        yield concluded(task, run)

    def _gather(self, task: Task, run: Run) -> tuple[list[Reply], PlanLoopError | None]:
        """The round's replies, and the error that cut them short, if any. Those that came before it still count."""
        replies: list[Reply] = []
        try:
            for reply in self.replies(task, run):
                replies.append(reply)
        except PlanLoopError as error:
            if not replies:
                raise
            return replies, error
        return replies, None
