"""When each of some conditions was true along a trace."""

from collections import defaultdict
from collections.abc import Sequence

from planloop.planning import Formula, Subject, Task, Trace, World
from planloop.validation.interference import watch_keys


def truth_flips(task: Task, trace: Trace, conditions: Sequence[Formula]) -> list[list[int]]:
    """For each ground condition, the states at which its truth changes. It counts as false before state 0.

    [0, 3, 7] means: true at the start, false after step 3, and true again from step 7 on.
    """
    world = World(task, trace.initial)
    flips = [[0] if world.holds(condition) else [] for condition in conditions]
    # A condition is evaluated only when something in it changes, or a long plan with a long goal would be slow.
    watchers: dict[Subject | str, list[int]] = defaultdict(list)
    for index, condition in enumerate(conditions):
        for key in watch_keys(condition):
            watchers[key].append(index)
    for state, change in enumerate(trace.changes, start=1):
        world.redo(change)
        keys = {key for subject in change.subjects for key in (subject, subject[0])}
        for index in {index for key in keys for index in watchers.get(key, ())}:
            was_true = len(flips[index]) % 2 == 1
            if world.holds(conditions[index]) != was_true:
                flips[index].append(state)
    return flips
