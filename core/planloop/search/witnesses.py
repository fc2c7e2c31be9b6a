"""Plans that prove a state reachable: checking one, and shortening it."""

from collections.abc import Iterable, Sequence

from planloop.grounding.budget import Budget
from planloop.grounding.ground_task import GroundTask, Move, Operator
from planloop.planning import NumericError, State, Step, Task, World
from planloop.validation import is_well_formed


def reaches_goal(task: Task, state: State, steps: Iterable[Step]) -> bool:
    """The validator's verdict on the steps, taken from this state."""
    world = World(task, state)
    for step in steps:
        if not (is_well_formed(task, step) and world.allows(step)):
            return False
        try:
            world.apply(step)
        except NumericError:
            return False
    return world.holds(task.goal)


def replayed(task: GroundTask, state: int, operators: Iterable[Operator]) -> list[Move] | None:
    """The moves of those operators that can run, in turn, if they end at the goal."""
    moves = []
    for operator in operators:
        if move := task.attempt(operator, state):
            moves.append(move)
            state = move.state
    return moves if task.goal.holds(state) else None


def without_needless_steps(task: GroundTask, state: int, moves: list[Move], budget: Budget) -> list[Move]:
    """Drops each step that the plan can do without, along with the later ones that needed it."""
    place = 0
    while place < len(moves) and not budget.spent():
        budget.charge((len(moves) - place) * task.move_work / 2)
        before = moves[place - 1].state if place else state
        rest = replayed(task, before, (move.operator for move in moves[place + 1 :]))
        if rest is not None and _cost(rest) <= _cost(moves[place:]):
            moves = moves[:place] + rest
        else:
            place += 1
    return moves


def _cost(moves: Sequence[Move]) -> float:
    return sum(move.cost for move in moves)
