"""What a trace and its distances show about where a plan went wrong."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, islice
from math import inf

from planloop.diagnosis.orderings import goal_orderings
from planloop.diagnosis.records import (
    Detour,
    Finding,
    GoalLost,
    GoalUndone,
    Optimality,
    OutOfOrder,
    PointOfNoReturn,
    Revisit,
)
from planloop.grounding.budget import Budget, OutOfTimeError
from planloop.planning import Atom, Change, Formula, Task, Trace, World, conjuncts, function_terms, literals, tidy
from planloop.search import Reachability, measures_metric
from planloop.search.bounds import EPSILON
from planloop.validation import Validation, initial_cost, revisits, validate

MAX_OF_A_KIND = 20
"""A plan that goes round in circles repeats its mistake; the first few make the point."""


def find_mistakes(
    task: Task, validation: Validation, distances: Sequence[Reachability], budget: Budget
) -> list[Finding]:
    """The findings about the steps that really ran, the weightiest kind first. A timed plan's states are no steps'."""
    if task.temporal:
        return []
    ran = len(validation.plan) if validation.failed_step is None else validation.failed_step - 1
    trace, distances = Trace(validation.states.initial, validation.states.changes[:ran]), distances[: ran + 1]
    found: list[Finding] = [*_point_of_no_return(distances)]
    if task.classical and measures_metric(task):
        found += _detours(trace.changes, distances)[:MAX_OF_A_KIND]
    found += islice((Revisit(*pair) for pair in revisits(task, validation).items() if pair[0] <= ran), MAX_OF_A_KIND)
    with suppress(OutOfTimeError):
        whole = validation.states if validation.feasible else validate(task, validation.plan, keep_going=True).states
        setbacks = [each for each in _setbacks(task, whole, budget) if each.step <= ran]
        found += [each for each in setbacks if isinstance(each, GoalLost)][:MAX_OF_A_KIND]
        setbacks = [each for each in setbacks if not (each.step and _is_optimal(each.step, trace.changes, distances))]
        found += [each for each in setbacks if isinstance(each, OutOfOrder)][:MAX_OF_A_KIND]
        found += [each for each in setbacks if isinstance(each, GoalUndone)][:MAX_OF_A_KIND]
    if validation.valid and measures_metric(task):
        start, best = initial_cost(task), distances[0]
        upper = validation.cost if best.upper is None else min(validation.cost, tidy(start + best.upper))
        # Beyond classical tasks there is no lower bound to speak of, so only a cheaper plan is news.
        if task.classical or upper < validation.cost or best.exact:
            found.append(Optimality(validation.cost, min(tidy(start + best.lower), upper), upper))
    return found


def _point_of_no_return(distances: Sequence[Reachability]) -> list[PointOfNoReturn]:
    step = next((number for number, distance in enumerate(distances) if distance.reachable is False), 0)
    return [PointOfNoReturn(step, certain=distances[step - 1].reachable is True)] if step else []


def _detours(changes: Sequence[Change], distances: Sequence[Reachability]) -> list[Detour]:
    """Stretches after which the cheapest finish is provably dearer in all than one that was open before them."""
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
    return after.upper is not None and changes[step - 1].cost + after.upper <= before.lower + EPSILON


def _setbacks(task: Task, trace: Trace, budget: Budget) -> Iterator[GoalUndone | GoalLost | OutOfOrder]:
    """The trace goes on past a failure as if each step had run, to show which goals the plan means to restore."""
    world = World(task, trace.initial)
    parts = list(dict.fromkeys(conjuncts(task.goal)))
    earlier, watchers = goal_orderings(task, budget.share(0.5)), _watchers(parts)
    since = {part: 0 for part in parts if world.holds(part)}
    undone: dict[Formula, GoalUndone] = {}

    def too_soon(part: Formula) -> list[OutOfOrder]:
        return [OutOfOrder(since[part], part, first) for first in earlier.get(part, ()) if first not in since]

    # What holds too soon from the start is worth a word only if the plan never undoes it.
    deleted = {fact for change in trace.changes for fact in change.deleted}
    yield from (each for part in since if part not in deleted for each in too_soon(part))
    for step, change in budget.paced(enumerate(trace.changes, start=1), 8, 30):
        reached = max(since.values(), default=0) if len(since) == len(parts) else None
        world.redo(change)
        keys = [key for fact in change.added + change.deleted for key in (fact, fact.predicate)]
        keys += [each.term.function for each in change.updated]
        achieved = []
        for part in dict.fromkeys(part for key in keys for part in watchers.get(key, ())):
            if not world.holds(part):
                if part in since and not (since[part] == 0 and too_soon(part)):
                    undone[part] = GoalUndone(step, part, since[part])
                since.pop(part, None)
            elif since.setdefault(part, step) == step:
                achieved.append(part)
                undone.pop(part, None)
        yield from (each for part in achieved for each in too_soon(part))
        if reached is not None and len(since) < len(parts):
            yield GoalLost(reached, step)
    yield from undone.values()


def _watchers(parts: Sequence[Formula]) -> dict[Atom | str, list[Formula]]:
    """The goal's parts by what can change them: a fact, or for a wider condition a predicate or function."""
    watchers: dict[Atom | str, list[Formula]] = {}
    for part in parts:
        names = [*(atom.predicate for atom, _ in literals(part)), *(term.function for term in function_terms(part))]
        for key in [part] if isinstance(part, Atom) else dict.fromkeys(names):
            watchers.setdefault(key, []).append(part)
    return watchers
