"""Why a task has no plan: a chain back to what is missing, goals that exclude each other, or a number in the way.

A chain is told clause by clause: the goal needs this, which takes that step, which needs …
"""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations, islice, product
from typing import Literal

from planloop.budget import Budget, OutOfTimeError, TooLargeError
from planloop.diagnosis.impossibility import never_holds
from planloop.errors import InputError
from planloop.modelling.initial import Group, empty_groups
from planloop.modelling.numbers import guess_values
from planloop.modelling.obstacles import Obstacles
from planloop.modelling.patches import GOAL, INIT, OBJECTS, Patch, conditions_of
from planloop.modelling.reach import ANY, OF_TYPE, RULE, Attempt, Blocker, Need, Reach
from planloop.modelling.sentences import describe_invariant, joined, listed, say
from planloop.planning.expressions import TOTAL_COST, FunctionTerm
from planloop.planning.formulas import And, Atom, Comparison, Formula, Parameter, conjuncts
from planloop.planning.plan import Plan
from planloop.planning.task import Task, supertypes
from planloop.search import Reachability, TaskSearch
from planloop.search.abstractions import defeats_itself
from planloop.validation import NumericFault, validate

SECONDS = 4
"""Of counted work, for each stage. So the reason does not depend on how busy the machine is."""

_MAX_SEARCHES = 12
_MAX_TERMS = 2500
_FIRST_LINKS, _LAST_LINKS = 3, 3
"""Of a long chain, only the two ends are told."""


@dataclass(frozen=True)
class ChainLink:
    """A clause of the explanation, and the line that it is about, if any."""

    text: str
    file: Literal["domain", "problem"] | None = None
    line: int | None = None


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
    opening = _link(task, say(task, "out-of-reach", goal=goals[0]), GOAL, goals[0])
    leaves = (each for name in task.domain.actions for each in conditions_of(task, name))
    for site, leaf in islice((each for each in leaves if isinstance(each[1], Comparison)), _MAX_SEARCHES):
        if nearly := quick_search(Patch("superfluous", site, leaf, None).applied(task)).witness:
            because = _link(task, say(task, "tight", action=site.owner, condition=leaf), site.owner, leaf)
            return NoPlan(task, goals, (opening, because), nearly)
    return NoPlan(task, goals, (opening, ChainLink(say(task, "by-search"))))


@lru_cache(maxsize=4)
def obstacles_of(task: Task, seconds: float) -> Obstacles | None:
    """The graph of all that stands in the way of the goal. None if the task is too large."""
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
    return NoPlan(task, [goal for goal in goals if goal in written] or goals, _describe_chain(obstacles))


def _conflict(task: Task, goals: Sequence[Formula]) -> NoPlan:
    words = say(task, "two-goals" if len(goals) == 2 else "many-goals", goals=listed(task, goals))
    return NoPlan(task, goals, [_link(task, words, GOAL, goals[0])])


def _conflicting_goals(task: Task) -> list[Formula]:
    """A small set of the goals that cannot all be met.

    Where all the states can be listed, it is the smallest. Otherwise each goal is dropped in turn, if search proves
    that the rest still have no plan.
    """
    goals, budget = list(dict.fromkeys(conjuncts(task.goal))), Budget.of_work(SECONDS)
    if (grounded := TaskSearch(task).grounded(budget)) and grounded.table(budget):
        subsets = (parts for size in range(1, len(goals)) for parts in combinations(goals, size))
        with suppress(OutOfTimeError, TooLargeError):
            conflicts = (parts for parts in budget.paced(subsets, each=50) if never_holds(grounded, And(parts), budget))
            return list(next(conflicts, goals))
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
                opening = _link(task, say(task, "plan-with", step=failure.step), failure.step.action)
                ending = _link(task, say(task, "no-value", term=failure.fault.amount), INIT)
                return NoPlan(task, list(conjuncts(task.goal)), (opening, ending), plan)
    return None


def _link(task: Task, text: str, owner: str, item: Hashable = None) -> ChainLink:
    """A clause, with the line of the item; or, if that is not found, the line of its action or section."""
    place = task.locations.find(owner, item.name if isinstance(item, Parameter) else item) or task.locations.find(owner)
    return ChainLink(text, place.file, place.line) if place else ChainLink(text)


def _describe_chain(obstacles: Obstacles) -> list[ChainLink]:
    """From the goal, through the attempts with the least in their way, to an ending or round a circle."""
    links = list(_links(obstacles))
    if (left_out := len(links) - _FIRST_LINKS - _LAST_LINKS) > 1:
        links[_FIRST_LINKS:-_LAST_LINKS] = [ChainLink(say(obstacles.task, "and-so-on", count=left_out))]
    return links


def _links(obstacles: Obstacles) -> Iterator[ChainLink]:
    task, attempt, opening = obstacles.task, obstacles.best(None), ""
    seen: list[Need] = []

    def precedence(blocker: Blocker) -> tuple[bool, bool, float]:
        """Of several blockers, a wrong type is told first, and then whatever ends the chain soonest."""
        return blocker.need.fact.predicate != OF_TYPE, not obstacles.ending(blocker.need), obstacles.cost(blocker.need)

    while attempt.blockers:
        blocker = min(attempt.blockers, key=precedence)
        need = blocker.need
        key = "goal-needs" if attempt.owner == GOAL else "circle" if need in seen else "needs"
        yield _link(task, opening + say(task, key, need=describe_need(task, blocker)), attempt.owner, blocker.written)
        if need in seen:
            if relation := next(filter(None, map(obstacles.relation_to_extend, seen[seen.index(need) :])), None):
                yield _link(task, say(task, "way-in", predicate=relation), INIT)
            return
        if not obstacles.leads_on(need):
            yield _last_link(obstacles, need)
            return
        seen.append(need)
        attempt = obstacles.best(need, seen)
        opening = _opening(obstacles, attempt, need)
    lost = attempt.owner != RULE and defeats_itself(task, task.domain.actions[attempt.owner])
    words = say(task, "defeats-itself" if lost else "never-gives", fact=lost)
    yield _link(task, opening + words, attempt.owner, lost or ":precondition")


def _opening(obstacles: Obstacles, attempt: Attempt, need: Need) -> str:
    """The words that introduce the attempt as the way to meet the need."""
    vague = any(ANY in each.need.fact.args or each.need.fact.predicate == OF_TYPE for each in attempt.blockers)
    key = "by-action" if vague else "by-step" if len(obstacles.attempts[need]) == 1 else "by-some-step"
    if attempt.owner == RULE:
        key = "by-rule"
    elif need.beside:
        key = "pair-by-action" if vague else "pair-by-step"
    elif obstacles.lacks_achiever(need):
        key = "by-none"
    return say(obstacles.task, key, step=attempt.step, action=attempt.owner)


def _last_link(obstacles: Obstacles, need: Need) -> ChainLink:
    """Why nothing meets the need."""
    task, fact, ending = obstacles.task, need.fact, obstacles.ending(need)
    if need.beside or ending is None:
        return ChainLink(say(task, "never-together" if need.beside else "never-holds"))
    if ending.key == "wrong-type":
        names, wanted = mistyped(task, fact), fact.args[1:]
        key = "no-object" if not names else "declared-as" if task.objects_of(wanted) else "none-but-declared-as"
        declared = listed(task, dict.fromkeys(kind for name in names for kind in task.objects[name]), "or")
        values = {"type": listed(task, wanted, "or"), "names": listed(task, names), "declared": declared}
        return _link(task, say(task, key, count=len(names), **values), OBJECTS, names[0] if names else None)
    groups = [(invariant, key) for invariant, key in empty_groups(task) if invariant.key(fact) == key]
    gap = describe_gap(task, groups[:1]) if groups else ""
    return _link(task, say(task, ending.key, fact=fact, predicate=fact.predicate, fault=gap), INIT)


def mistyped(task: Task, need: Atom) -> list[str]:
    """The objects that may have been meant to be of the needed type. Those that are named after it come first."""
    name, *wanted = need.args
    if name != ANY:
        return [name]
    above = supertypes(task.domain, wanted) - {*wanted}
    found = [each for each, types in task.objects.items() if above.issuperset(types)]
    return sorted(found, key=lambda each: wanted[0] not in each)


def describe_need(task: Task, blocker: Blocker) -> str:
    need = blocker.need
    if need.beside:
        return say(task, "both", one=need.fact, other=need.beside)
    if need.fact.predicate == OF_TYPE:
        return say(task, "some-object", type=listed(task, need.fact.args[1:], "or"))
    if ANY in need.fact.args:
        return say(task, "some-fact", fact=str(need.fact).replace(ANY, "_"))
    return say(task, "or-else", fact=need.literal) if blocker.optional else str(need.literal)


def describe_gap(task: Task, groups: list[Group]) -> str:
    """That :init has no fact in these groups of one invariant."""
    names = listed(task, (name for _, key in groups for name in key))
    return say(task, "gap-for" if names else "gap", invariant=describe_invariant(task, groups[0][0]), names=names)
