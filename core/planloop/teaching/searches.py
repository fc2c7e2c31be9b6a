"""Best-first search with every turn written down, for the lesson on search. Real searches are in `planloop.search`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from planloop.planning.formulas import conjuncts
from planloop.planning.plan import Step
from planloop.planning.state import State
from planloop.planning.task import Task
from planloop.planning.world import World


@dataclass(frozen=True)
class Algorithm:
    """It expands the state with the least `steps_weight` × steps so far + `estimate_weight` × unmet goals."""

    title: str
    rule: str
    steps_weight: int
    estimate_weight: int


ALGORITHMS: Mapping[str, Algorithm] = {
    "breadth-first": Algorithm("Breadth-first", "fewest steps so far", 1, 0),
    "greedy": Algorithm("Greedy", "lowest estimate", 0, 1),
    "a-star": Algorithm("A*", "lowest sum of steps and estimate", 1, 1),
}


@dataclass(frozen=True)
class SearchNode:
    state: State
    path: tuple[Step, ...]
    estimate: int


@dataclass(frozen=True)
class Expansion:
    """The node that was taken, and the frontier after that, in the order in which it would be taken."""

    node: int
    frontier: tuple[int, ...]


@dataclass(frozen=True)
class SearchTrace:
    """Nodes are numbered as they are made. The last turn takes a goal state, if there is one."""

    nodes: tuple[SearchNode, ...]
    turns: tuple[Expansion, ...]

    @property
    def plan(self) -> tuple[Step, ...]:
        return self.nodes[self.turns[-1].node].path


@lru_cache(maxsize=16)
def trace_search(task: Task, name: str) -> SearchTrace:
    """For a task of a few dozen states. Ties go to the lower estimate, if it is used, and then to the older node."""
    algorithm = ALGORITHMS[name]

    def node_at(world: World, path: tuple[Step, ...]) -> SearchNode:
        return SearchNode(world.state(), path, sum(not world.holds(goal) for goal in conjuncts(task.goal)))

    def priority(number: int) -> tuple[int, int]:
        estimate = algorithm.estimate_weight * nodes[number].estimate
        return algorithm.steps_weight * len(nodes[number].path) + estimate, estimate

    nodes, frontier = [node_at(World(task), ())], [0]
    turns: list[Expansion] = []
    while frontier:
        taken = frontier.pop(0)
        if nodes[taken].estimate == 0:
            turns.append(Expansion(taken, tuple(frontier)))
            break
        world = World(task, nodes[taken].state)
        for step in world.applicable_steps():
            change = world.apply(step)
            child = node_at(world, (*nodes[taken].path, step))
            world.undo(change)
            # A known state is reopened only if this way to it is shorter, and never by greedy search.
            known = [each for each in nodes if each.state == child.state]
            if all(algorithm.steps_weight and len(child.path) < len(each.path) for each in known):
                frontier = [*(number for number in frontier if nodes[number].state != child.state), len(nodes)]
                nodes.append(child)
        frontier.sort(key=priority)
        turns.append(Expansion(taken, tuple(frontier)))
    return SearchTrace(tuple(nodes), tuple(turns))
