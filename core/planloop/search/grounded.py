"""A task that has been grounded, with what is worked out from it on first use."""

from collections.abc import Iterator

from planloop.budget import Budget, Memo, OutOfTimeError, TooLargeError
from planloop.grounding.grounding import ground
from planloop.grounding.mutexes import Mutexes
from planloop.grounding.relevance import relevant_part
from planloop.planning.state import Trace
from planloop.planning.task import Task
from planloop.search.bounds import StateBounds
from planloop.search.downward import SasTask, find_program
from planloop.search.relaxation import Relaxation
from planloop.search.state_space import distance_table, explore

TABLE_WORK = 90_000
"""Beyond this much work (six blocks fit, seven do not), asking Fast Downward is quicker than listing every state."""
TABLE_WORK_ALONE = 1_000_000
"""Without Fast Downward, a larger table is worth filling."""


class Grounded:
    """`whole` has every fact and step, and `relevant` only those that bear on the goal. Threads may share one.

    Making one raises `OutOfTimeError` or `TooLargeError`. `mutexes` hold in every reachable state, and `relaxation` can
    also tell the cost of making any fact false.
    """

    def __init__(self, task: Task, budget: Budget) -> None:
        self.task = task
        whole, self.vocabulary = ground(task, budget)
        relevant = relevant_part(whole, budget)
        self.whole, self.relevant = whole, relevant
        self.mutexes = Memo(lambda own: Mutexes(whole, whole.initial, own)).get
        self.relaxation = Memo(lambda own: Relaxation(whole, own, absences=whole.facts)).get
        self.relevant_relaxation = Memo(lambda own: Relaxation(relevant, own)).get
        self.sas = Memo(lambda own: SasTask(relevant, own)).get
        max_work = TABLE_WORK if find_program() else TABLE_WORK_ALONE
        self._table = Memo(lambda own: distance_table(relevant, explore(relevant, own, max_work), own))

    def table(self, budget: Budget) -> dict[int, StateBounds] | None:
        """The exact distance of every reachable state of the relevant part, if there are few enough."""
        try:
            return self._table.get(budget)
        except (OutOfTimeError, TooLargeError):
            return None

    def relevant_states(self, trace: Trace, budget: Budget) -> Iterator[int]:
        """The states of the trace, as states of the relevant part."""
        state = self.vocabulary.set_of(trace.initial.facts)
        yield self.relevant.derive(state & self.relevant.facts)
        for change in budget.paced(trace.changes, 16, 2 + self.relevant.move_work):
            state ^= self.vocabulary.set_of(change.added + change.deleted)
            yield self.relevant.derive(state & self.relevant.facts)
