"""The goal distances of a classical task's states: from the table if the task is small, and otherwise by search."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from math import inf

from planloop.budget import GRACE, Budget, OutOfTimeError
from planloop.errors import InputError
from planloop.grounding.mutexes import Mutexes
from planloop.planning.expressions import NumericError, tidy
from planloop.planning.plan import Plan, Step
from planloop.planning.state import Trace
from planloop.planning.world import World
from planloop.search.bounds import EPSILON, Bounds, StateBounds, Transition
from planloop.search.downward import FastDownward, SolverFailedError, find_program
from planloop.search.grounded import Grounded
from planloop.search.own_search import own_search
from planloop.search.records import Method, Proof, Reachability, SearchQuery

MAX_STORED_STEPS = 2000
"""The steps in all the witnesses of one trace, which would otherwise grow with the square of its length."""


class Distances:
    """Answers questions about distances, and keeps the `bounds` that it learns. It is for one thread at a time."""

    def __init__(self, grounded: Grounded) -> None:
        self._grounded, self._task = grounded, grounded.relevant
        self.bounds = Bounds(self._task)
        self._program = find_program()
        self.method: Method = "fast-downward" if self._program else "no-fast-downward"
        # A planner needs this long just to start and read the task.
        self._shortest = 0.1 + len(self._task.operators) / 20_000

    def along(
        self, trace: Trace, budget: Budget, *, exact: bool = True, most_steps: int = MAX_STORED_STEPS
    ) -> list[Reachability]:
        """An entry for each state. Unless `exact`, it stops once it knows which have a plan.

        If the witnesses have more than `most_steps` in all, only the first and the last are given.
        """
        states: list[int] = []
        with suppress(OutOfTimeError):
            states += self._grounded.relevant_states(trace, budget.extended(GRACE))
        known: Mapping[int, StateBounds] = self._grounded.table(budget.share(0.7)) or {}
        if all(state in known for state in states):
            self.method = "table"
        else:
            known = self.bounds
            with suppress(OutOfTimeError):
                self._search(list(dict.fromkeys(states)), budget, exact)
        found = [_entry(known[state]) for state in states]
        all_fit = sum(entry.steps or 0 for entry in found) <= most_steps
        for place, (state, entry) in enumerate(zip(states, found, strict=True)):
            if entry.reachable and (all_fit or place in (0, len(trace) - 1)):
                found[place] = replace(entry, witness=Plan(tuple(_best_plan(known, state))), steps=None)
            elif entry.reachable is False and (place == 0 or found[place - 1].reachable is not False):
                proof = self._simple_proof(state, budget.extended(GRACE).within(0.5))
                found[place] = replace(entry, proof=proof or "search")
        return found + [Reachability()] * (len(trace) - len(states))

    def adopt(self, steps: Iterable[Step]) -> None:
        """Takes a valid plan that was found elsewhere as a witness for the states on its way."""
        self.bounds.link(*reversed(self._run(self._task.initial, steps) or ()))

    def _search(self, states: list[int], budget: Budget, exact: bool) -> None:
        """Asks cheap questions first. Each answer also bounds the neighbours, and so may spare their questions."""
        self._link_neighbours(states, budget.share(0.5))
        spread = [states[place] for place in evenly(len(states))]
        part = budget.share(0.5)
        self._ask("any-plan", spread, part, max(part.left / 2, self._shortest))
        for state in spread:
            if not self.bounds[state].decided and self._simple_proof(state, part):
                self.bounds.raise_lower(state, inf)
        if not exact:
            self._ask("any-plan", states, budget, budget.left)
            return
        part = budget.share(0.4)
        seconds = max(part.left / 4, self._shortest)
        self._ask("best-plan", spread, part, self._shortest, until_failure=True)
        self._ask("lower-bound", spread, part.share(0.5), seconds)
        self._ask("good-plan", spread, part, seconds)
        self._link_neighbours(states, budget.share(0.1))
        self._search_optima(states, budget)

    def _search_optima(self, states: list[int], budget: Budget) -> None:
        """Starts with the states nearest the goal, and allows each search more time in every round."""

        def unsettled() -> list[int]:
            inexact = [state for state in states if not self.bounds[state].exact]
            return sorted(inexact, key=lambda state: self.bounds[state].upper)

        # Where the heuristic is slow and weak, a search without one is far quicker.
        self._ask("blind-plan", unsettled(), budget, self._shortest, until_failure=True)
        seconds = 0.0
        while seconds < budget.left and (waiting := unsettled()):
            seconds = max(2 * seconds, self._shortest, 2 * budget.left / len(waiting))
            first_undecided = [state for state in states if not self.bounds[state].decided][:1]
            self._ask("best-plan", dict.fromkeys(first_undecided + waiting), budget, seconds)

    def _ask(
        self, query: SearchQuery, states: Iterable[int], budget: Budget, seconds: float, *, until_failure: bool = False
    ) -> None:
        """Asks about each state that earlier answers have not settled by its turn, for `seconds` at most."""
        for state in states:
            known = self.bounds[state]
            if budget.spent():
                return
            if known.exact or (known.decided and query == "any-plan"):
                continue
            try:
                self._learn(state, query, budget.within(seconds))
            except SolverFailedError:
                self._program, self.method = None, "no-fast-downward"
                self._learn(state, query, budget.within(seconds))
            if until_failure and not known.exact:
                return

    def _learn(self, state: int, query: SearchQuery, budget: Budget) -> None:
        """Puts one query to the planner, and checks its answer before adding it to the bounds."""
        if self._program:
            planner = FastDownward(self._program, self._grounded.sas(budget), self._grounded.relevant_relaxation)
            lower, steps = planner.solve(state, query, budget)
        else:
            lower, steps = own_search(self._grounded.relevant_relaxation(budget), state, query, budget)
        budget.heed_cancel()
        if steps is not None:
            path = self._run(state, steps)
            if path is None:
                raise SolverFailedError("a plan does not reach the goal")
            if query in ("any-plan", "good-plan"):
                path = self._without_needless_steps(path, budget.share(0.1))
            if _cost(path) < self.bounds[state].upper:
                self._accept(state, path, budget)
        if lower > self.bounds[state].upper + EPSILON:
            raise SolverFailedError("a lower bound lies above the cost of a known plan")
        self.bounds.raise_lower(state, lower)

    def _accept(self, state: int, path: list[Transition], budget: Budget) -> None:
        """Makes the path a witness once it has also run on the task as written, in case grounding has a fault."""
        budget.charge(200 + 30 * len(path))
        world = World(self._grounded.task, self._grounded.vocabulary.decode(state))
        # A plan whose conditions are past the validator's limit cannot be checked, so it is not used.
        with suppress(InputError):
            if not _reaches_goal(world, path):
                raise SolverFailedError("the validator refuses a plan")
            self.bounds.link(*reversed(path))

    def _link_neighbours(self, states: list[int], budget: Budget) -> None:
        """Finds the steps that lead from these states to others with bounds, the last state first."""
        known = {*self.bounds, *states}
        with suppress(OutOfTimeError):
            for state in reversed(states):
                for operator, target, cost in self._task.moves(state, budget):
                    if target in known:
                        self.bounds.link(Transition(state, operator.step, target, cost))

    def _run(self, state: int, steps: Iterable[Step]) -> list[Transition] | None:
        """Takes those of the steps that can run, in turn. None if they do not end at the goal."""
        path = []
        for step in steps:
            if move := self._task.take(step, state):
                path.append(Transition(state, step, move.state, move.cost))
                state = move.state
        return path if self._task.goal.holds(state) else None

    def _without_needless_steps(self, path: list[Transition], budget: Budget) -> list[Transition]:
        """Drops each step that the plan can do without, along with the later ones that needed it."""
        place = 0
        while place < len(path) and not budget.spent():
            budget.charge((len(path) - place) * self._task.move_work / 2)
            rest = self._run(path[place].source, (each.step for each in path[place + 1 :]))
            if rest is not None and _cost(rest) <= _cost(path[place:]):
                path = path[:place] + rest
            else:
                place += 1
        return path

    def _simple_proof(self, state: int, budget: Budget) -> Proof | None:
        """A proof that the state is a dead end, of a kind that needs no search."""
        with suppress(OutOfTimeError):
            budget.check()
            if self._grounded.relevant_relaxation(budget).plan_from(state, budget) is None:
                return "relaxation"
            if not Mutexes(self._task, state, budget).allow(self._task.goal.needs):
                return "exclusion"
        return None


def evenly(count: int) -> list[int]:
    """The numbers below `count`, in an order of which any beginning is spread evenly: 8, 0, 4, 2, 6, 1, 3, 5, 7."""
    order = [count - 1]
    for power in range(count.bit_length(), -1, -1):
        order += range(0, count, 1 << power)
    return list(dict.fromkeys(order))


def _entry(bounds: StateBounds) -> Reachability:
    if bounds.lower == inf:
        return Reachability(False, inf, proof="earlier-dead-end")
    if bounds.upper == inf:
        return Reachability(None, tidy(bounds.lower))
    lower = bounds.upper if bounds.exact else bounds.lower
    return Reachability(True, tidy(lower), tidy(bounds.upper), steps=bounds.steps)


def _best_plan(known: Mapping[int, StateBounds], state: int) -> Iterator[Step]:
    while transition := known[state].first:
        yield transition.step
        state = transition.target


def _reaches_goal(world: World, path: Sequence[Transition]) -> bool:
    for transition in path:
        if not world.allows(transition.step):
            return False
        try:
            world.apply(transition.step)
        except NumericError:
            return False
    world.renew_budget()
    return world.satisfies(world.task.goal)


def _cost(path: Sequence[Transition]) -> float:
    return sum(transition.cost for transition in path)
