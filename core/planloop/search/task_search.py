"""Search in one task, whatever its kind. What a question's budget does not cover is reported as unknown."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache, partial
from weakref import WeakValueDictionary

from planloop.budget import Budget, Memo, OutOfTimeError, TooLargeError
from planloop.planning.plan import Step
from planloop.planning.state import State, Trace
from planloop.planning.task import Task
from planloop.planning.world import World
from planloop.search.distances import MAX_STORED_STEPS, Distances
from planloop.search.grounded import Grounded
from planloop.search.kairos import find_kairos, kairos_distances
from planloop.search.records import Method, Reachability
from planloop.search.simulators import GroundSimulator, LiftedSimulator, Simulator
from planloop.search.state_space import StateSpace, state_space

MAX_WITNESS_STEPS = 2_000_000
_MAX_REMEMBERED_STATES = 100_000


class TaskSearch:
    """Grounds the task once, for all threads. A question on the clock also goes on from what the last one learned.

    Under a budget of work it starts afresh, so that its answer owes nothing to earlier questions.
    """

    def __init__(self, task: Task) -> None:
        self.task = task
        self._grounded = Memo(partial(Grounded, task))
        self._learned: Distances | None = None
        self._lock = threading.Lock()

    def grounded(self, budget: Budget) -> Grounded | None:
        """None if the task is not classical, or too large for the budget."""
        budget.heed_cancel()
        with suppress(OutOfTimeError, TooLargeError):
            return self._grounded.get(budget) if self.task.classical else None
        return None

    def simulator(self, plan: Sequence[Step], budget: Budget) -> Simulator:
        if grounded := self.grounded(budget):
            return GroundSimulator(self.task, grounded.whole, plan, budget)
        return LiftedSimulator(self.task, plan, budget)

    def distances(
        self,
        trace: Trace,
        budget: Budget,
        *,
        exact: bool = True,
        solution: Sequence[Step] = (),
        most_steps: int = MAX_STORED_STEPS,
    ) -> tuple[list[Reachability], Method]:
        """An entry for each state, and how they were found. `solution` is a plan that is already known.

        The other options are those of `Distances.along`.
        """
        if not self.task.classical:
            return kairos_distances(self.task, trace, budget), "kairos" if find_kairos() else "no-kairos"
        if (grounded := self.grounded(budget)) is None:
            return [Reachability()] * len(trace), "too-large"
        learned = None
        if not budget.repeatable:
            # It is taken away meanwhile, so that no other thread uses it.
            with self._lock:
                learned, self._learned = self._learned, None
        distances = learned or Distances(grounded)
        distances.adopt(solution)
        found = distances.along(trace, budget, exact=exact, most_steps=most_steps), distances.method
        if not budget.repeatable and len(distances.bounds) < _MAX_REMEMBERED_STATES:
            self._learned = distances
        return found

    def reachability(self, trace: Trace, seconds: float = 2) -> list[Reachability]:
        """An entry for each state, with its witness."""
        return self.distances(trace, Budget.of(seconds), most_steps=MAX_WITNESS_STEPS)[0]

    def from_state(self, state: State, budget: Budget, *, exact: bool = True) -> Reachability:
        (entry,), _ = self.distances(Trace(state), budget, exact=exact)
        return entry

    def from_start(self, budget: Budget, *, exact: bool = True) -> Reachability:
        return self.from_state(World(self.task).state(), budget, exact=exact)

    def state_space(self, max_states: int, seconds: float = 5) -> StateSpace | None:
        """None if the task has more states than `max_states`, or they cannot be listed in time."""
        budget = Budget.of(seconds)
        with suppress(OutOfTimeError, TooLargeError):
            if grounded := self.grounded(budget):
                return state_space(grounded.whole, grounded.vocabulary, max_states, budget)
        return None


_in_use: WeakValueDictionary[Task, TaskSearch] = WeakValueDictionary()
_in_use_lock = threading.Lock()


@lru_cache(maxsize=8)
def search_of(task: Task) -> TaskSearch:
    """The search that all users of this task object share.

    Each can take much memory, so only the last few are kept, and those that a caller still holds.
    """
    with _in_use_lock:
        return _in_use.setdefault(task, TaskSearch(task))
