"""Why a task has no plan: a chain back to what is missing, goals that exclude each other, or a number in the way."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice, product

from planloop.errors import InputError
from planloop.grounding import Budget, OutOfTimeError, TooLargeError
from planloop.modelling.chain import ChainLink, describe_chain, link
from planloop.modelling.numbers import guess_values
from planloop.modelling.obstacles import Obstacles
from planloop.modelling.patches import GOAL, INIT, Patch, conditions_of
from planloop.modelling.reach import Reach
from planloop.modelling.sentences import joined, listed, say
from planloop.planning import TOTAL_COST, And, Comparison, Formula, FunctionTerm, Plan, Task, conjuncts
from planloop.search import Reachability, TaskSearch
from planloop.validation import NumericFault, validate

SECONDS = 4
"""Of counted work, for each stage. So the reason does not depend on how busy the machine is."""

_MAX_SEARCHES = 12
_MAX_TERMS = 2500


@dataclass(frozen=True)
class NoPlan:
    """Why a task has no plan. `goals` are parts of the goal that cannot all be met.

    Where numbers are in the way, `nearly` is a plan that is valid but for them.
    """

    task: Task
    goals: Sequence[Formula]
    links: Sequence[ChainLink]
    nearly: Plan | None = None

    @property
    def summary(self) -> str:
        return joined(self.task, (each.text for each in self.links))


def quick_search(task: Task, seconds: float = 1) -> Reachability:
    """Whether the task has a plan, within so much nominal work."""
    return TaskSearch(task).from_start(Budget.of_work(seconds), exact=False)


@lru_cache(maxsize=16)
def explain_no_plan(task: Task) -> NoPlan:
    """The shortest reason found, for a task that is known to have no plan."""
    if why := _missing_value(task) or explain_unreachable_goal(task):
        return why
    goals = _conflicting_goals(task)
    if len(goals) > 1:
        return _conflict(task, goals)
    opening = link(task, say(task, "out-of-reach", goal=goals[0]), GOAL, goals[0])
    leaves = (each for name in task.domain.actions for each in conditions_of(task, name))
    for site, leaf in islice((each for each in leaves if isinstance(each[1], Comparison)), _MAX_SEARCHES):
        if nearly := quick_search(Patch("superfluous", site, leaf, None).applied(task)).witness:
            because = link(task, say(task, "tight", action=site.owner, condition=leaf), site.owner, leaf)
            return NoPlan(task, goals, (opening, because), nearly)
    return NoPlan(task, goals, (opening, ChainLink(say(task, "by-search"))))


@lru_cache(maxsize=4)
def obstacles_of(task: Task, seconds: float) -> Obstacles | None:
    """None if the task is too large."""
    with suppress(OutOfTimeError, TooLargeError, InputError):
        return Obstacles(Reach(task, Budget.of_work(seconds)))
    return None


def explain_unreachable_goal(task: Task, seconds: float = SECONDS) -> NoPlan | None:
    """The reason, if a goal or a pair of goals never holds. That is itself a proof that there is no plan."""
    obstacles = obstacles_of(task, seconds)
    if obstacles is None or not all(attempt.blockers for attempt in obstacles.goal):
        return None
    need, goals = obstacles.best(None).blockers[0].need, list(dict.fromkeys(conjuncts(task.goal)))
    if need.beside and not obstacles.leads_on(need):
        return _conflict(task, [goal for goal in goals if goal in (need.fact, need.beside)])
    written = {blocker.written for attempt in obstacles.goal for blocker in attempt.blockers}
    return NoPlan(task, [goal for goal in goals if goal in written] or goals, describe_chain(obstacles))


def _conflict(task: Task, goals: Sequence[Formula]) -> NoPlan:
    words = say(task, "two-goals" if len(goals) == 2 else "many-goals", goals=listed(task, goals))
    return NoPlan(task, goals, [link(task, words, GOAL, goals[0])])


def _conflicting_goals(task: Task) -> list[Formula]:
    """A small set of the goals that cannot all be met. Each is dropped in turn, if the rest still have no plan."""
    goals = list(dict.fromkeys(conjuncts(task.goal)))
    for goal in goals[:_MAX_SEARCHES]:
        fewer = [each for each in goals if each != goal]
        easier = replace(task, problem=replace(task.problem, goal=And(tuple(fewer))))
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
                return NoPlan(task, list(conjuncts(task.goal)), (opening, ending), plan)
    return None
