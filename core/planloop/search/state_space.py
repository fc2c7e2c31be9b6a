"""The explicit state space of a small task, with every state's distance to the goal."""

from dataclasses import dataclass
from heapq import heappop, heappush
from math import inf

from planloop.budget import Budget, TooLargeError
from planloop.grounding.encoding import FactVocabulary
from planloop.grounding.ground_task import GroundTask
from planloop.planning.expressions import tidy
from planloop.planning.state import State
from planloop.search.bounds import StateBounds, Transition


@dataclass(frozen=True)
class StateSpace:
    """States are numbered breadth first, the initial one 0. A dead end's distance to the goal is infinite."""

    states: tuple[State, ...]
    edges: tuple[Transition, ...]
    distances: tuple[float, ...]
    goals: frozenset[int]

    @property
    def dead_ends(self) -> frozenset[int]:
        return frozenset(number for number, distance in enumerate(self.distances) if distance == inf)


def state_space(task: GroundTask, vocabulary: FactVocabulary, max_states: int, budget: Budget) -> StateSpace:
    arrivals = explore(task, budget, max_states=max_states)
    table = distance_table(task, arrivals, budget)
    number_of = {state: number for number, state in enumerate(arrivals)}
    edges = dict.fromkeys(
        Transition(number_of[source], step, number_of[target], cost)
        for transitions in budget.paced(arrivals.values())
        for source, step, target, cost in transitions
    )
    return StateSpace(
        tuple(map(vocabulary.decode, budget.paced(arrivals))),
        tuple(sorted(edges, key=lambda edge: edge.source)),
        tuple(tidy(bounds.upper) for bounds in table.values()),
        frozenset(number for state, number in number_of.items() if task.goal.holds(state)),
    )


def explore(
    task: GroundTask, budget: Budget, max_work: float = inf, max_states: float = inf
) -> dict[int, list[Transition]]:
    """Every reachable state, breadth first, with the transitions into it. Raises `TooLargeError` past either limit."""
    states, work = [task.initial], 0.0
    arrivals: dict[int, list[Transition]] = {task.initial: []}
    for done, source in enumerate(states):
        # The states in waiting will take about as much work each as those before them.
        foreseen = work * len(states) / max(done, 100)
        if max(work, foreseen) > max_work or len(states) > max_states:
            raise TooLargeError
        work += task.state_work
        for operator, target, cost in task.moves(source, budget):
            if target not in arrivals:
                states.append(target)
                arrivals[target] = []
            arrivals[target].append(Transition(source, operator.step, target, cost))
            work += task.move_work
    return arrivals


def distance_table(task: GroundTask, arrivals: dict[int, list[Transition]], budget: Budget) -> dict[int, StateBounds]:
    """Dijkstra's algorithm, backwards from the goal states. Among plans of one cost it prefers the shortest."""
    table = {state: StateBounds(0, 0) if task.goal.holds(state) else StateBounds(inf, inf) for state in arrivals}
    queue = sorted((0.0, 0, state) for state in arrivals if task.goal.holds(state))
    while queue:
        budget.check()
        distance, steps, state = heappop(queue)
        for transition in arrivals[state]:
            cost, known = distance + transition.cost, table[transition.source]
            if (cost, steps + 1) < (known.upper, known.steps):
                table[transition.source] = StateBounds(cost, cost, steps + 1, transition)
                heappush(queue, (cost, steps + 1, transition.source))
    return table
