"""The steps that a player might try: one that is typed, and those that nearly run."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from planloop.budget import Budget, OutOfTimeError
from planloop.errors import InputError
from planloop.planning.domain import Action
from planloop.planning.formulas import And, conjuncts, negate
from planloop.planning.plan import Step
from planloop.planning.task import Task
from planloop.planning.world import World
from planloop.reading import read_plan

MAX_NEAR_MISSES = 120
_NEAR_MISS_SECONDS = 0.25


def read_step(task: Task, text: str) -> Step:
    """One instruction, read as a model's would be. Raises InputError if it is several."""
    line = " ".join(text.split())
    steps = read_plan(task, f"1. {line}").steps
    if len(steps) > 1:
        raise InputError(f"That reads as {len(steps)} steps. Try one at a time.")
    return steps[0] if steps else Step("", text=line)


def near_misses(world: World) -> list[Step]:
    """Some steps that lack just one precondition, which is not static. Every action gets an equal share of them."""
    actions = world.task.domain.actions.values()
    share = max(2, MAX_NEAR_MISSES // max(1, len(actions)))
    steps: list[Step] = []
    for action in actions:
        found: list[Step] = []
        # Without one of its conditions, an action may have too many matches to try them all.
        with suppress(OutOfTimeError, InputError):
            found += islice(_near_misses(world, action, Budget.of_work(_NEAR_MISS_SECONDS / len(actions))), share)
        steps += sorted(found, key=lambda step: step.args)
    return steps[:MAX_NEAR_MISSES]


def _near_misses(world: World, action: Action, budget: Budget) -> Iterator[Step]:
    parts = list(dict.fromkeys(conjuncts(action.precondition)))
    for lacking in filter(world.task.can_change, parts):
        others = And((*(part for part in parts if part != lacking), negate(lacking)))
        for match in world.matches(action.parameters, others, spend=budget.check):
            args = tuple(match[parameter.name] for parameter in action.parameters)
            # "Stack A on A" teaches nothing.
            if len(set(args)) == len(args):
                yield Step(action.name, args)
