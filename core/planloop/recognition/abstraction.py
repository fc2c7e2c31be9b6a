"""Goal recognition with numbers or time: a classical abstraction of the task, and progress on what that leaves out."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from planloop.planning import Action, Add, And, Comparison, EffectError, Formula, Task, World, comparisons, conjuncts
from planloop.search.abstractions import without_numbers


@lru_cache(maxsize=8)
def classical_abstraction(task: Task) -> Task:
    """The task without its numbers, with each durative action as one step. It proves nothing about the real one."""
    if task.classical:
        return task
    actions = {name: _as_one_step(action) for name, action in task.domain.actions.items()}
    later = (literal.effect.atom for literal in task.problem.timed if isinstance(literal.effect, Add))
    problem = replace(task.problem, init=tuple(dict.fromkeys((*task.problem.init, *later))), timed=())
    return without_numbers(replace(task, domain=replace(task.domain, actions=actions), problem=problem))


def numeric_progress(goal: Formula, start: World, end: World) -> float:
    """Each of the goal's comparisons counts from -1 to 1: with x going from 0 to 2, (>= (x) 8) counts a quarter."""
    progress = 0.0
    for part in conjuncts(goal):
        met = end.holds(part) - start.holds(part)
        if isinstance(part, Comparison) and not (met or end.holds(part)):
            with suppress(EffectError, ZeroDivisionError):
                before, after = (abs(world.value(part.left) - world.value(part.right)) for world in (start, end))
                progress += max(1 - after / before, -1)
        elif any(comparisons(part)):
            progress += met
    return progress


def _as_one_step(action: Action) -> Action:
    """A fact that it both adds and deletes is added, as other steps can use it meanwhile."""
    own = {effect.atom for effect in action.effects if isinstance(effect, Add)}
    later = (part for part in conjuncts(And((action.invariant, action.end_condition))) if part not in own)
    return Action(action.name, action.parameters, And((action.precondition, *later)), action.all_effects)
