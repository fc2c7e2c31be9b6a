"""Search in one task: every question has a budget, and what one call on the clock learns serves the next."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from weakref import WeakValueDictionary

from planloop.grounding.budget import GRACE, Budget, Memo, OutOfTimeError, TooLargeError
from planloop.planning import State, Task, World
from planloop.search.grounded import Grounded
from planloop.search.kairos import find_kairos, kairos_distances
from planloop.search.records import Method, Reachability
from planloop.search.state_space import StateSpace, enumerate_states

_POLL_SECONDS = 0.05


class TaskSearch:
    """A task's search, begun when first asked. Threads may share one: their calls take turns, each within its budget.

    `seconds` covers all the work of a call, grounding included; what is not known by then is reported as unknown.
    Setting `cancel` ends a call with `CancelledError`.
    """

    def __init__(self, task: Task) -> None:
        self.task = task
        self._lock = threading.Lock()
        self._grounded = Memo(partial(Grounded, task))

    @property
    def method(self) -> Method:
        """How distances are found where `turn` gives None."""
        return "too-large" if self.task.classical else "kairos" if find_kairos() else "no-kairos"

    def reachability(
        self, states: Sequence[State], seconds: float = 2, cancel: threading.Event | None = None
    ) -> tuple[Reachability, ...]:
        """An entry for each state of a trace."""
        return self.distances(states, Budget.of(seconds, cancel), witnesses=True)

    def distances(
        self, states: Sequence[State], budget: Budget, *, exact: bool = True, witnesses: bool = False
    ) -> tuple[Reachability, ...]:
        """As `reachability`, within any budget. The options are those of `Distances.along`."""
        if not self.task.classical:
            return kairos_distances(self.task, states, budget)
        with self.turn(budget) as grounded:
            if grounded is None:
                return (Reachability(),) * len(states)
            trace = grounded.encode(states, budget.extended(GRACE))
            return tuple(grounded.distances.along(trace, budget, exact=exact, witnesses=witnesses))

    def from_start(self, budget: Budget, *, exact: bool = True, witnesses: bool = False) -> Reachability:
        """The entry of `distances` for the initial state."""
        return self.distances([World(self.task).state()], budget, exact=exact, witnesses=witnesses)[0]

    def state_space(
        self, max_states: int, seconds: float = 5, cancel: threading.Event | None = None
    ) -> StateSpace | None:
        """None if the task has more states than `max_states`, or they cannot be listed in time."""
        budget = Budget.of(seconds, cancel)
        with self.turn(budget) as grounded, suppress(OutOfTimeError):
            return (
                None if grounded is None else enumerate_states(grounded.whole, grounded.vocabulary, max_states, budget)
            )
        return None

    @contextmanager
    def turn(self, budget: Budget) -> Iterator[Grounded | None]:
        """The grounded task, for this thread alone; None if it is not classical, or does not come in time.

        A budget of work gets a copy of its own, so that its answers owe nothing to earlier calls.
        """
        budget.heed_cancel()
        grounded = None
        with suppress(OutOfTimeError, TooLargeError):
            grounded = self._grounded.get(budget) if self.task.classical else None
        if grounded is None or budget.repeatable:
            yield grounded and grounded.afresh(budget)
            return
        while not self._lock.acquire(timeout=min(_POLL_SECONDS, budget.left)):
            if budget.spent():
                yield None
                return
        try:
            yield grounded
        finally:
            self._lock.release()


_in_use: WeakValueDictionary[Task, TaskSearch] = WeakValueDictionary()
_in_use_lock = threading.Lock()


@lru_cache(maxsize=8)
def search_of(task: Task) -> TaskSearch:
    """The search that all users of this task object share.

    Each can take much memory, so only the last few are kept, and those that a caller still holds.
    """
    with _in_use_lock:
        return _in_use.setdefault(task, TaskSearch(task))
