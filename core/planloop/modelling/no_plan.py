"""Why a task has no plan: a chain back to what is missing, goals that exclude each other, or a number in the way."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations, islice, product
from typing import Literal, TypeAlias

from planloop.diagnosis.impossibility import never_holds
from planloop.errors import InputError
from planloop.grounding import Budget, OutOfTimeError, TooLargeError
from planloop.modelling.chain import ChainLink, chain, link
from planloop.modelling.fixes import quick_search
from planloop.modelling.numbers import guess_values
from planloop.modelling.obstacles import Obstacles
from planloop.modelling.patches import GOAL, INIT, Patch, conditions_of
from planloop.modelling.reach import Reach
from planloop.modelling.sentences import joined, say
from planloop.planning import TOTAL_COST, And, Comparison, Formula, FunctionTerm, Plan, Task, conjuncts
from planloop.validation import NumericFault, validate

SECONDS = 4
"""Of counted work, for each stage. So the reason does not depend on how busy the machine is."""

_Kind: TypeAlias = Literal["chain", "goals", "numbers", "unexplained"]
_MAX_LISTED = 6
_MAX_SUBSETS = 500
_MAX_SEARCHES = 12
_MAX_TERMS = 2500


@dataclass(frozen=True)
class NoPlan:
    """Why a task has no plan. `goals` are parts of the goal that cannot all be met.

    Where numbers are in the way, `nearly` is a plan that is valid but for them.
    """

    kind: _Kind
    goals: tuple[Formula, ...]
    links: tuple[ChainLink, ...]
    summary: str
    nearly: Plan | None = None


def _reason(
    task: Task, kind: _Kind, goals: Sequence[Formula], links: Sequence[ChainLink], nearly: Plan | None = None
) -> NoPlan:
    return NoPlan(kind, tuple(goals), tuple(links), joined(task, (each.text for each in links)), nearly)


@lru_cache(maxsize=16)
def explain_no_plan(task: Task) -> NoPlan:
    """The shortest reason found, for a task that is known to have no plan."""
    obstacles = obstacles_of(task)
    if why := _missing_value(task) or (obstacles and explain_unreachable_goal(obstacles)):
        return why
    goals = _conflicting_goals(task, obstacles)
    if len(goals) > 1:
        return _conflict(task, goals)
    opening = link(task, say(task, "out-of-reach", goal=goals[0]), GOAL, goals[0])
    for patch, plan in islice(_tight_comparisons(task), 1):
        name = patch.site.owner
        because = link(task, say(task, "tight", action=name, condition=patch.old), name, patch.old)
        return _reason(task, "numbers", goals, (opening, because), plan)
    return _reason(task, "unexplained", goals, (opening, ChainLink(say(task, "by-search"))))


@lru_cache(maxsize=4)
def obstacles_of(task: Task, seconds: float = SECONDS) -> Obstacles | None:
    """None if the task is too large."""
    with suppress(OutOfTimeError, TooLargeError, InputError):
        return Obstacles(Reach(task, Budget.of_work(seconds)))
    return None


def explain_unreachable_goal(obstacles: Obstacles) -> NoPlan | None:
    """The reason, if a goal or a pair of goals never holds. That is itself a proof that there is no plan."""
    task, blockers = obstacles.task, obstacles.best(None).blockers
    if not all(attempt.blockers for attempt in obstacles.goal):
        return None
    need, goals = blockers[0].need, list(dict.fromkeys(conjuncts(task.goal)))
    if need.beside and not obstacles.is_explained(need):
        return _conflict(task, [goal for goal in goals if goal in (need.fact, need.beside)])
    written = {blocker.written for attempt in obstacles.goal for blocker in attempt.blockers}
    return _reason(task, "chain", [goal for goal in goals if goal in written] or goals, chain(obstacles))


def _conflict(task: Task, goals: Sequence[Formula]) -> NoPlan:
    *first, last = goals[:_MAX_LISTED]
    links = [ChainLink(say(task, "two-goals" if len(goals) == 2 else "many-goals"))]
    for goal in first:
        links.append(link(task, str(goal) if goal == first[-1] else say(task, "a-goal", goal=goal), GOAL, goal))
    more = len(goals) - _MAX_LISTED
    links.append(link(task, say(task, "more-goals" if more > 0 else "last-goal", goal=last, count=more), GOAL, last))
    return _reason(task, "goals", goals, links)


def _conflicting_goals(task: Task, obstacles: Obstacles | None) -> tuple[Formula, ...]:
    """A small set of the goals that cannot all be met. Each is dropped in turn, if the rest still have no plan."""
    goals = tuple(dict.fromkeys(conjuncts(task.goal)))
    if obstacles and task.classical:
        subsets = islice((parts for size in (1, 2, 3) for parts in combinations(goals, size)), _MAX_SUBSETS)
        grounded, budget = obstacles.reach.grounded, Budget.of_work(SECONDS)
        with suppress(OutOfTimeError, TooLargeError):
            goals = next((parts for parts in subsets if never_holds(grounded, And(parts), budget)), goals)
    for goal in goals[:_MAX_SEARCHES]:
        fewer = tuple(each for each in goals if each != goal)
        easier = replace(task, problem=replace(task.problem, goal=And(fewer)))
        if fewer and quick_search(easier, 0.5).reachable is False:
            goals = fewer
    return goals


def _missing_value(task: Task) -> NoPlan | None:
    """The reason, if it is a function with no value.

    Every missing value is guessed. If there is then a plan, the reason is its first step that reads one of them.
    """
    terms = (
        FunctionTerm(name, args)
        for name, slots in task.domain.functions.items()
        for args in islice(product(*(task.objects_of(slot.types) for slot in slots)), _MAX_TERMS)
    )
    unset = (term for term in terms if term not in task.problem.values and term.function != TOTAL_COST)
    if filled := guess_values(task, unset):
        defined = replace(task, problem=replace(task.problem, values={**task.problem.values, **filled}))
        plan = Plan(tuple(quick_search(defined).witness or ()))
        for failure in validate(task, plan).failures:
            if isinstance(failure.fault, NumericFault) and failure.fault.problem == "undefined-value":
                opening = link(task, say(task, "plan-with", step=failure.step), failure.step.action)
                ending = link(task, say(task, "no-value", term=failure.fault.amount), INIT)
                return _reason(task, "numbers", list(conjuncts(task.goal)), (opening, ending), plan)
    return None


def _tight_comparisons(task: Task) -> Iterator[tuple[Patch, Plan]]:
    """The removal of each numeric precondition without which there is a plan, and that plan."""
    leaves = (each for name in task.domain.actions for each in conditions_of(task, name))
    removals = (Patch("superfluous", site, leaf, None) for site, leaf in leaves if isinstance(leaf, Comparison))
    for patch in islice(removals, _MAX_SEARCHES):
        if steps := quick_search(patch.applied(task)).witness:
            yield patch, Plan(tuple(steps))
