"""What a trace and its distances show about where a plan went wrong."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice
from math import inf

from planloop.budget import Budget
from planloop.diagnosis.orderings import goal_orderings
from planloop.diagnosis.records import Detour, Finding, GoalLost, GoalUndone, OutOfOrder, PointOfNoReturn, Revisit
from planloop.planning.expressions import tidy
from planloop.planning.formulas import conjuncts
from planloop.planning.state import Change
from planloop.planning.task import Task
from planloop.search import Reachability, measures_metric
from planloop.search.bounds import EPSILON
from planloop.validation import Validation, revisits, truth_flips, validate

MAX_OF_A_KIND = 20
"""A plan that goes round in circles repeats its mistake; the first few make the point."""


def find_mistakes(
    task: Task, validation: Validation, distances: Sequence[Reachability], budget: Budget
) -> list[Finding]:
    """The findings about the steps that ran, the weightiest kind first. A timed plan has none, as its steps overlap."""
    if task.temporal:
        return []
    changes, lost = validation.states.changes, point_of_no_return(distances)
    found: list[Finding] = [lost] if lost else []
    if task.classical and measures_metric(task):
        found += _detours(changes, distances)[:MAX_OF_A_KIND]
    found += islice((Revisit(*pair) for pair in revisits(task, validation).items()), MAX_OF_A_KIND)
    history = _goal_history(task, validation, budget)
    found += islice((each for each in history if not _is_optimal(each.step, changes, distances)), MAX_OF_A_KIND)
    return found


def point_of_no_return(distances: Sequence[Reachability]) -> PointOfNoReturn | None:
    """None if there is no dead end, or the initial state is one."""
    step = next((number for number, distance in enumerate(distances) if distance.reachable is False), 0)
    return PointOfNoReturn(step, certain=distances[step - 1].reachable is True) if step else None


def _detours(changes: Sequence[Change], distances: Sequence[Reachability]) -> list[Detour]:
    """Runs of steps that raise the cost so far plus the distance left: an optimal plan keeps that sum constant.

    `best` is the least upper bound on the sum since the last detour, and `start` the last state that had it.
    """
    detours: list[Detour] = []
    start, best = 0, inf
    spent_by = accumulate((change.cost for change in changes), initial=0.0)
    for number, (spent, distance) in enumerate(zip(spent_by, distances, strict=True)):
        if distance.reachable is False:
            break
        if (wasted := spent + distance.lower - best) > EPSILON:
            first = start + 1
            if detours and detours[-1].last == start:
                earlier = detours.pop()
                first, wasted = earlier.first, wasted + earlier.wasted
            detours.append(Detour(first, number, tidy(wasted)))
            best = inf
        if distance.upper is not None and spent + distance.upper <= best + EPSILON:
            start, best = number, spent + distance.upper
    return detours


def _is_optimal(step: int, changes: Sequence[Change], distances: Sequence[Reachability]) -> bool:
    """The step provably begins a cheapest plan: a goal fact sometimes has to be undone, or reached in passing."""
    before, after = distances[step - 1], distances[step]
    return step > 0 and after.upper is not None and changes[step - 1].cost + after.upper <= before.lower + EPSILON


def _goal_history(task: Task, validation: Validation, budget: Budget) -> Iterator[GoalLost | OutOfOrder | GoalUndone]:
    """What the steps that ran did to the goal.

    Past a failure the plan is followed as if each step had run, to see which goals it means to restore. A part's
    `flips` are the states at which its truth changes, so after an odd number of them it holds.
    """
    ran = validation.ran
    whole = validation if validation.feasible else validate(task, validation.plan, keep_going=True)
    parts = list(dict.fromkeys(conjuncts(task.goal)))
    flips = dict(zip(parts, truth_flips(task, whole.states, parts), strict=True))
    so_far = {part: [state for state in states if state <= ran] for part, states in flips.items()}
    true_since = {part: states[-1] for part, states in so_far.items() if len(states) % 2 == 1}
    yield from _goal_lost(list(so_far.values()), ran)

    earlier = goal_orderings(task, budget)
    for part, since in sorted(true_since.items(), key=lambda item: item[1]):
        # What holds too soon from the start is worth a word only if the plan never undoes it.
        if since > 0 or len(flips[part]) == 1:
            yield from (OutOfOrder(since, part, first) for first in earlier.get(part, ()) if first not in true_since)
    for part, states in flips.items():
        never_restored = states and len(states) % 2 == 0 and states[-1] <= ran
        if never_restored and not (states[-2] == 0 and part in earlier):
            yield GoalUndone(states[-1], part, since=states[-2])


def _goal_lost(flips: Sequence[Sequence[int]], ran: int) -> Iterator[GoalLost]:
    """The first time that every part of the goal held, and a later step that ran made one false."""
    gained: Counter[int] = Counter()
    for states in flips:
        gained.update(states[::2])
        gained.subtract(states[1::2])
    holds = [count == len(flips) for count in accumulate(gained[state] for state in range(ran + 1))]
    if True in holds and False in holds[(reached := holds.index(True)) :]:
        yield GoalLost(reached, holds.index(False, reached))
