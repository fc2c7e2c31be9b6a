"""The search behind `guided`: which steps to keep, and which to offer next."""

from collections.abc import Sequence

from planloop.language import MAX_LEGAL_STEPS, Guidance
from planloop.loop.records import Iteration
from planloop.planning.plan import Plan, Step
from planloop.planning.state import State
from planloop.planning.task import Task
from planloop.planning.world import World
from planloop.search import Reachability
from planloop.validation import validate

_MOST_LEGAL_STEPS = 5000


def guide(task: Task, iterations: Sequence[Iteration]) -> Guidance:
    """Guidance for the round after these. It follows from their records alone, so a resumed run gets the same."""
    latest = next((past for past in reversed(iterations) if past.plan.kind == "steps"), iterations[-1])
    kept = tuple(Step(step.action, step.args) for step in latest.plan.steps[: latest.to_keep])
    validation = validate(task, Plan(kept))
    state = validation.states[-1]
    legal = legal_steps(task, state)
    taken = steps_tried_after(kept, iterations)
    tried = tuple(step for step in legal if step in taken)
    untried = tuple(step for step in legal if step not in taken)
    return Guidance(kept, state, (untried or tried)[:MAX_LEGAL_STEPS], tried if untried else (), validation.valid)


def legal_steps(task: Task, state: State) -> list[Step]:
    """The steps that can run, up to a limit: actions with many parameters can give millions."""
    return World(task, state).applicable_steps(most=_MOST_LEGAL_STEPS)


def steps_tried_after(start: tuple[Step, ...], iterations: Sequence[Iteration]) -> set[Step]:
    """The step that came next, in each round whose plan began with `start` and went on."""
    longer = (past.plan.steps for past in iterations if len(past.plan) > len(start))
    return {steps[len(start)] for steps in longer if steps[: len(start)] == start}


def nearest_state(distances: Sequence[Reachability]) -> int:
    """The number of the trace's state that seems nearest the goal, and is no dead end.

    If several have the same exact distance, the earliest wins, since the steps between them were wasted. If they have
    only the same bounds, the latest wins.
    """
    alive = {number: entry for number, entry in enumerate(distances) if entry.reachable is not False}
    bounded = all(entry.upper is not None for entry in alive.values())

    def rank(number: int) -> tuple[float, int]:
        entry = alive[number]
        estimate = entry.lower + (entry.upper or 0) if bounded else entry.lower
        # Steps that cost nothing leave the distance as it was, so the witness's length breaks ties.
        return estimate, (entry.length or 0) if entry.exact else -number

    return min(alive, key=rank, default=0)
