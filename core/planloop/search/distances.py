"""The distance of any state to the goal: from the table if the task is small, and from search if it is not."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from itertools import count
from math import inf

from planloop.grounding.budget import GRACE, Budget, Memo, OutOfTimeError
from planloop.grounding.encoding import FactVocabulary
from planloop.grounding.ground_task import GroundTask, Move
from planloop.grounding.mutexes import Mutexes
from planloop.planning import Plan, Step, Task, tidy
from planloop.search.bounds import Bounds, StateBounds
from planloop.search.downward import FastDownward, SasTask, SolverFailedError, find_program
from planloop.search.records import Method, Proof, Reachability
from planloop.search.relaxation import Relaxation
from planloop.search.scheduling import QueryScheduler
from planloop.search.solvers import BuiltInSolver, Solver
from planloop.search.state_space import StateTable

TABLE_WORK = 45_000
"""Beyond this much work (six blocks fit, seven do not), asking Fast Downward is quicker than filling the table."""
TABLE_WORK_ALONE = 500_000
"""Without Fast Downward, a larger table is worth filling."""
MAX_NODES = 100_000
MAX_WITNESS_STEPS = 2_000_000
MAX_STORED_STEPS = 2000
"""The steps in all the witnesses of one trace. They grow with the square of its length."""


class Distances:
    """Goal distances, kept as they are learned. `ground` is the part of the task that is relevant to the goal."""

    def __init__(self, task: Task, vocabulary: FactVocabulary, ground: GroundTask) -> None:
        self._task, self._vocabulary, self.ground = task, vocabulary, ground
        self._small_table = Memo(lambda own: _filled_table(ground, own, TABLE_WORK))
        self._large_table = Memo(lambda own: _filled_table(ground, own, TABLE_WORK_ALONE))
        self._relaxation = Memo(lambda own: Relaxation(ground, own))
        self._sas = Memo(lambda own: SasTask(ground, own))
        self._forget()

    def afresh(self, budget: Budget) -> "Distances":
        """A copy that knows nothing of earlier searches."""
        fresh = copy(self)
        fresh._forget()
        fresh._try_table(self._small_table, budget)
        return fresh

    @property
    def method(self) -> Method:
        return "table" if self.table.complete else "fast-downward" if self._program else "no-fast-downward"

    def relaxation(self, budget: Budget) -> Relaxation:
        return self._relaxation.get(budget)

    def along(
        self, trace: Sequence[int | None], budget: Budget, *, exact: bool = True, witnesses: bool = True
    ) -> list[Reachability]:
        """An entry for each state. Unless `exact`, it stops once it knows which have a plan. None stays unknown.

        Where all the witnesses would be too long, only the first and the last are given, and the lengths of the others.
        Without `witnesses`, that limit is low enough to store them.
        """
        relevant: dict[int | None, int] = {}
        with suppress(OutOfTimeError):
            for state in budget.extended(GRACE).paced(dict.fromkeys(trace), 1, self.ground.move_work):
                if state is not None:
                    relevant[state] = self.ground.derive(state & self.ground.facts)
        with suppress(OutOfTimeError):
            self._investigate(list(dict.fromkeys(relevant.values())), budget, exact)
        lengths: dict[int, int] = {}
        found = [self._entry(relevant[state], lengths) if state in relevant else Reachability() for state in trace]
        all_fit = sum(entry.steps or 0 for entry in found) <= (MAX_WITNESS_STEPS if witnesses else MAX_STORED_STEPS)
        for place, (state, entry) in enumerate(zip(trace, found, strict=True)):
            if entry.reachable is False:
                inherited = place > 0 and found[place - 1].reachable is False
                proof = "earlier-dead-end" if inherited else self._proof(relevant[state], budget)
                found[place] = replace(entry, proof=proof)
            elif entry.reachable and (all_fit or place in (0, len(trace) - 1)):
                witness = Plan(tuple(step for step, _ in self._path(relevant[state])))
                found[place] = replace(entry, witness=witness, steps=None)
        return found

    def adopt(self, steps: Sequence[Step]) -> None:
        """Takes a valid plan that was found elsewhere as a witness for the states on its way."""
        moves: list[Move] = []
        for step in steps:
            if move := self.ground.take(step, moves[-1].state if moves else self.ground.initial):
                moves.append(move)
        self._bounds.add_plan(self.ground.initial, moves)

    def _forget(self) -> None:
        self.table = StateTable(self.ground)
        self._bounds = Bounds(self.ground)
        self._program = find_program()
        self._scheduler: QueryScheduler | None = None
        self._proofs: dict[int, Proof] = {}

    def _try_table(self, table: Memo[StateTable | None], budget: Budget) -> None:
        if not self.table.complete:
            with suppress(OutOfTimeError):
                self.table = table.get(budget) or self.table

    def _investigate(self, states: list[int], budget: Budget, exact: bool) -> None:
        self._try_table(self._small_table, budget.share(0.7))
        if len(self._bounds) > MAX_NODES:
            self._bounds, self._scheduler = Bounds(self.ground), None
        nodes = [self._bounds[state] for state in states if not self._in_table(state)]
        self._connect(nodes, budget.share(0.5))
        if all(node.exact if exact else node.decided for node in nodes):
            return
        try:
            self._search(nodes, budget, exact)
        except SolverFailedError:
            if self._program is None:
                raise
            # Our own search takes over from Fast Downward.
            self._program = self._scheduler = None
            self._search(nodes, budget, exact)

    def _search(self, nodes: list[StateBounds], budget: Budget, exact: bool) -> None:
        if self._scheduler is None:
            solver = self._solver(budget)
            self._scheduler = QueryScheduler(self._task, self._vocabulary, self.ground, self._bounds, solver)
        self._scheduler.find_plans(nodes, budget.share(0.5))
        if exact:
            self._scheduler.find_bounds(nodes, budget.share(0.4))
            self._connect(nodes, budget.share(0.1))
        if self._program is None and not all(node.exact if exact else node.decided for node in nodes):
            self._try_table(self._large_table, budget.share(0.6))
        nodes = [node for node in nodes if not self._in_table(node.state)]
        if exact:
            self._scheduler.find_optima(nodes, budget)
        else:
            self._scheduler.find_plans_with_all_time(nodes, budget)

    def _connect(self, nodes: list[StateBounds], budget: Budget) -> None:
        """From the end backwards, so that a witness is handed along the trace once."""
        with suppress(OutOfTimeError):
            for node in reversed(nodes):
                self._bounds.connect(node.state, self.ground.moves(node.state, budget))

    def _solver(self, budget: Budget) -> Solver:
        if self._program is None:
            return BuiltInSolver(self.relaxation(budget))
        return FastDownward(
            self._program, self._sas.get(budget), self.relaxation(budget) if budget.repeatable else None
        )

    def _in_table(self, state: int) -> bool:
        return self.table.complete and state in self.table.number_of

    def _entry(self, state: int, lengths: dict[int, int]) -> Reachability:
        """What is known of the state, without a witness or proof. `lengths` caches the lengths of witnesses."""
        if self._in_table(state):
            lower = upper = self.table.distances[self.table.number_of[state]]
        else:
            node = self._bounds[state]
            lower, upper = node.upper if node.exact else node.lower, node.upper
        if upper == inf:
            return Reachability(False, inf) if lower == inf else Reachability(None, tidy(lower))
        passed = [state]
        for _, after in self._path(state):
            if passed[-1] in lengths:
                break
            passed.append(after)
        lengths.update(zip(reversed(passed), count(lengths.get(passed[-1], 0))))
        return Reachability(True, tidy(lower), tidy(upper), steps=lengths[state])

    def _path(self, state: int) -> Iterator[tuple[Step, int]]:
        """The steps of the best plan known, each with the state after it."""
        while link := self.table.onward(state) if self._in_table(state) else self._bounds[state].onward:
            yield link
            state = link[1]

    def _proof(self, state: int, budget: Budget) -> Proof:
        """The simplest argument that shows a known dead end to be one."""
        with suppress(OutOfTimeError):
            if state not in self._proofs:
                budget = budget.extended(GRACE).within(0.5)
                budget.charge(self.relaxation(budget).work)
                if not self.relaxation(budget).can_reach(state, [self.ground.goal]):
                    self._proofs[state] = "relaxation"
                elif not Mutexes(self.ground, state, budget).allow(self.ground.goal.needs):
                    self._proofs[state] = "exclusion"
        return self._proofs.setdefault(state, "search")


def _filled_table(task: GroundTask, budget: Budget, max_work: float) -> StateTable | None:
    table = StateTable(task)
    return table if table.fill(budget, max_work) else None
