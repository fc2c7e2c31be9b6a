"""Which states of a trace to search from, and for how long: first for any plan, then for bounds, then for the best."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from math import inf

from planloop.errors import InputError
from planloop.grounding.budget import Budget, OutOfTimeError
from planloop.grounding.encoding import FactVocabulary
from planloop.grounding.ground_task import GroundTask
from planloop.grounding.mutexes import Mutexes
from planloop.planning import Task
from planloop.search.bounds import EPSILON, Bounds, StateBounds
from planloop.search.downward import SolverFailedError
from planloop.search.solvers import SearchQuery, SearchResult, Solver
from planloop.search.witnesses import reaches_goal, replayed, without_needless_steps

_WORTH_RETRYING = 1.5
"""A search that ran out of time starts from nothing again, so it is repeated only with this much more."""


class QueryScheduler:
    """Puts queries to one solver, and remembers how long each has had."""

    def __init__(
        self, task: Task, vocabulary: FactVocabulary, ground: GroundTask, bounds: Bounds, solver: Solver
    ) -> None:
        self._task, self._vocabulary, self._ground = task, vocabulary, ground
        self._bounds, self._solver = bounds, solver
        self._tried: dict[tuple[int, SearchQuery], float] = {}
        self._tested_for_mutexes: set[int] = set()
        # The kinds of query that have failed to settle some state.
        self._hard: set[SearchQuery] = set()
        # A search needs time just to read the task.
        self._shortest = 0.1 + len(ground.operators) / 20_000

    def find_plans(self, nodes: Sequence[StateBounds], budget: Budget) -> None:
        """Finds out which states have a plan. One witness or one dead end often answers for many."""
        undecided = _spread([node for node in nodes if not node.decided])
        self._ask("any-plan", undecided, lambda node: node.decided, budget, max(budget.left / 2, self._shortest))
        with suppress(OutOfTimeError):
            for node in undecided:
                if not node.decided and node.state not in self._tested_for_mutexes:
                    if not Mutexes(self._ground, node.state, budget).allow(self._ground.goal.needs):
                        self._bounds.raise_lower(node.state, inf)
                    self._tested_for_mutexes.add(node.state)

    def find_plans_with_all_time(self, nodes: Sequence[StateBounds], budget: Budget) -> None:
        """As `find_plans`, but a single search may use the whole budget."""
        self._ask("any-plan", nodes, lambda node: node.decided, budget, budget.left)

    def find_bounds(self, nodes: Sequence[StateBounds], budget: Budget) -> None:
        """Gives each state a lower bound and a plan of its own, unless the exact cost comes as quickly."""
        order, seconds = _spread(nodes), max(budget.left / 4, self._shortest)
        self._ask("best-plan", order, lambda node: node.exact or "best-plan" in self._hard, budget, self._shortest)
        self._ask("lower-bound", order, lambda node: node.exact, budget.share(0.5), seconds)
        self._ask("good-plan", order, lambda node: node.exact, budget, seconds)

    def find_optima(self, nodes: Sequence[StateBounds], budget: Budget) -> None:
        """Searches for cheapest plans, the likely easy ones first, in rounds that allow each search more time."""
        # Where the heuristic is dear and weak, a search without one is far quicker. One failure ends the try.
        easiest = sorted(nodes, key=lambda node: node.upper)
        self._ask("blind-plan", easiest, lambda node: node.exact or "blind-plan" in self._hard, budget, self._shortest)
        seconds = 0.0
        while seconds < budget.left and (unsettled := [node for node in nodes if not node.exact]):
            seconds = max(2 * seconds, self._shortest, 2 * budget.left / len(unsettled))
            doubtful = [node for node in unsettled if not node.decided][:1]
            rest = sorted((node for node in unsettled if node not in doubtful), key=lambda node: node.upper)
            self._ask("best-plan", doubtful + rest, lambda node: node.exact, budget, seconds)

    def _ask(
        self,
        query: SearchQuery,
        nodes: Sequence[StateBounds],
        done: Callable[[StateBounds], bool],
        budget: Budget,
        seconds: float,
    ) -> None:
        """Asks about each state that earlier answers have not dealt with by its turn, for `seconds` at most."""
        for node in nodes:
            if budget.spent():
                return
            allowed = budget.within(seconds)
            given = allowed.left
            if not done(node) and given > _WORTH_RETRYING * self._tried.get((node.state, query), 0):
                answer = self._solver.solve(node.state, query, allowed)
                budget.heed_cancel()
                self._tried[node.state, query] = given
                self._learn(node, query, answer, budget)

    def _learn(self, node: StateBounds, query: SearchQuery, answer: SearchResult, budget: Budget) -> None:
        if answer.plan is not None or (query == "lower-bound" and answer.lower > 0):
            self._tried[node.state, query] = inf
        if answer.plan is not None:
            self._accept_plan(node, query, answer, budget)
        if answer.lower > node.upper + EPSILON:
            raise SolverFailedError("a lower bound lies above the cost of a known plan")
        self._bounds.raise_lower(node.state, answer.lower)
        if not node.exact:
            self._hard.add(query)

    def _accept_plan(self, node: StateBounds, query: SearchQuery, answer: SearchResult, budget: Budget) -> None:
        moves = replayed(self._ground, node.state, answer.plan or ())
        if moves is None:
            raise SolverFailedError("a plan does not reach the goal")
        if query in ("any-plan", "good-plan"):
            moves = without_needless_steps(self._ground, node.state, moves, budget.share(0.05))
        if sum(move.cost for move in moves) < node.upper:
            budget.charge(200 + 30 * len(moves))
            steps = (move.operator.step for move in moves)
            # A plan whose conditions are past the validator's limit cannot be checked, so it is not used.
            with suppress(InputError):
                if not reaches_goal(self._task, self._vocabulary.decode(node.state), steps):
                    raise SolverFailedError("the validator refuses a plan")
                self._bounds.add_plan(node.state, moves)


def _spread(nodes: Sequence[StateBounds]) -> list[StateBounds]:
    """The last, the first, and then ever finer midpoints: any beginning of this order covers the trace evenly."""
    return [nodes[place] for place in dict.fromkeys(midpoints(len(nodes)))]


def midpoints(count: int) -> Iterator[int]:
    if count:
        yield count - 1
    for power in range(count.bit_length(), -1, -1):
        yield from range(0, count, 1 << power)
