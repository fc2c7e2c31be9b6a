"""Why a task has no plan: a chain back to what is missing, goals that exclude each other, or a number in the way."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations, islice, product
from typing import Literal

from planloop.diagnosis.impossibility import never_holds
from planloop.errors import InputError
from planloop.grounding import Budget, OutOfTimeError, TooLargeError
from planloop.modelling.candidates import Want
from planloop.modelling.fixes import quick_search
from planloop.modelling.numbers import guess_values, undefined_in
from planloop.modelling.obstacles import Obstacles, Reach, classical_relaxation
from planloop.modelling.patches import GOAL, INIT, Patch, conditions_of
from planloop.planning import (
    EQUALS,
    TOTAL_COST,
    Amount,
    And,
    Atom,
    Comparison,
    Formula,
    FunctionTerm,
    Location,
    Not,
    Plan,
    Step,
    Task,
    conjuncts,
)
from planloop.validation import UndefinedCost, UndefinedValue, validate

SECONDS = 10

_MAX_LINKS = 6
_MAX_GOALS = 3
_MAX_SUBSETS = 500
_MAX_TERMS = 2500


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

    kind: Literal["chain", "goals", "numbers", "unexplained"]
    goals: tuple[Formula, ...]
    links: tuple[ChainLink, ...]
    nearly: Plan | None = None

    @property
    def summary(self) -> str:
        return " ".join(link.text for link in self.links)


@lru_cache(maxsize=16)
def explain_no_plan(task: Task) -> NoPlan:
    """The shortest reason found, for a task that is known to have no plan."""
    budget, goals = Budget.of(SECONDS), tuple(dict.fromkeys(conjuncts(task.goal)))
    if needing := _missing_value(task):
        plan, step, term = needing
        opening = _link(f"There would be a plan with {step},", task, step.action)
        return NoPlan("numbers", goals, (opening, _link(f"but :init gives {term} no value.", task, INIT)), plan)
    with suppress(OutOfTimeError, TooLargeError, InputError):
        obstacles = obstacles_of(task)
        if why := lost_goal(obstacles):
            return why
        subsets = (parts for size in (1, 2, 3) if task.classical for parts in combinations(goals, size))
        grounded, share = obstacles.reach.grounded, budget.share(0.3)
        goals = next((each for each in islice(subsets, _MAX_SUBSETS) if never_holds(grounded, And(each), share)), goals)
    goals = _irreducible(task, goals, budget)
    if len(goals) > 1:
        return NoPlan("goals", goals, tuple(_conflict(task, goals)))
    opening = _link(f"No steps lead to {goals[0]},", task, GOAL, goals[0])
    for patch, plan in _tight_comparisons(task, budget):
        name = patch.site.owner
        because = _link(f"but some would if {name} did not need {patch.old}.", task, name, patch.old)
        return NoPlan("numbers", goals, (opening, because), plan)
    return NoPlan("unexplained", goals, (opening, ChainLink("as search has proved. No shorter reason was found.")))


def _conflict(task: Task, goals: Sequence[Formula]) -> Iterator[ChainLink]:
    yield ChainLink("These goals exclude each other:" if len(goals) == 2 else "These goals cannot all be met together:")
    *listed, last = goals[:_MAX_LINKS]
    for goal in listed:
        yield _link(f"{goal}{',' * (goal != listed[-1])}", task, GOAL, goal)
    more = len(goals) - _MAX_LINKS
    yield _link(f"and {last}{f', with {more} more' if more > 0 else ''}.", task, GOAL, last)


@lru_cache(maxsize=4)
def obstacles_of(task: Task) -> Obstacles:
    """Raises `OutOfTimeError` or `TooLargeError`."""
    return goal_obstacles(Reach(classical_relaxation(task), Budget.of(SECONDS * 0.6)))


def goal_obstacles(reach: Reach) -> Obstacles:
    """What stands in the way of the first goals that never hold."""
    lost = [want for want in literal_goals(conjuncts(reach.task.goal)) if not reach.allows(want)]
    return Obstacles(reach, lost[:_MAX_GOALS])


def lost_goal(obstacles: Obstacles) -> NoPlan | None:
    """The chain from the goal that is best explained, if any never holds."""
    lost = [want for want in literal_goals(conjuncts(obstacles.reach.task.goal)) if want in obstacles.attempts]
    want = min(lost, key=obstacles.cost, default=None)
    return NoPlan("chain", (literal_of(want),), tuple(_chain(obstacles, want))) if want else None


def literal_goals(goals: Iterable[Formula]) -> list[Want]:
    """The goals that are literals."""
    signed = ((goal.part, False) if isinstance(goal, Not) else (goal, True) for goal in goals)
    return [(atom, value) for atom, value in signed if isinstance(atom, Atom)]


def _chain(obstacles: Obstacles, want: Want) -> Iterator[ChainLink]:
    """From a literal that never holds, back through the nearest step that would give it, to what is missing."""
    reach, seen = obstacles.reach, [want]
    task = reach.task
    yield _link(f"The goal needs {literal_of(want)},", task, GOAL, literal_of(want))
    while obstacles.attempts.get(want) and len(seen) < _MAX_LINKS:
        if mistyped := obstacles.mistyped(want):
            attempt, test, fact = mistyped
            name = attempt.step.action
            yield _link(f"which no action gives for {fact.args[0]}: {name} would need {fact}.", task, name, test)
            return
        if empty := obstacles.empty_group(want):
            balance, key = empty
            lacking = f":init has none{' for ' * bool(key)}{' and '.join(key)}"
            why = f"which nothing can lead to: the actions assume that {balance.describe(task)}, but {lacking}."
            yield _link(why, task, INIT)
            return
        attempt = obstacles.best(want, seen)
        name, way = attempt.step.action, f"which takes {'a step such as ' * (obstacles.ways[want] > 1)}{attempt.step},"
        if not attempt.blockers:
            pair = reach.rivals(attempt)
            why = f"{pair[0]} and {pair[1]}: these never hold together." if pair else "more than ever holds at once."
            yield _link(f"{way} which needs {why}", task, name, ":precondition")
            return
        condition, want = min(
            attempt.blockers, key=lambda each: (not obstacles.is_root(each[1]), obstacles.cost(each[1]))
        )
        ending = " to hold already: a circle." if want in seen else ","
        yield _link(f"{way} which needs {literal_of(want)}{ending}", task, name, condition)
        if want in seen:
            return
        seen.append(want)
    if empty_type := reach.empty_type(want):
        name, kind = empty_type
        yield _link(f"which takes {name}, but no object is of the type {kind}.", task, name)
    else:
        yield _link(_root(task, want), task, INIT) if obstacles.is_root(want) else ChainLink("which never holds.")


def _root(task: Task, want: Want) -> str:
    fact, value = want
    if fact.predicate == EQUALS:
        return "which is false."
    if fact.predicate in task.derived_predicates:
        return "which its rules never derive."
    if value:
        return "which is not in :init and which no action adds."
    return f"but {fact} is in :init and no action deletes it."


def literal_of(want: Want) -> Formula:
    return want[0] if want[1] else Not(want[0])


def _link(text: str, task: Task, owner: str, item: object = None) -> ChainLink:
    place: Location | None = task.locations.find(owner, item) or task.locations.find(owner)
    return ChainLink(text, place.file, place.line) if place else ChainLink(text)


def _irreducible(task: Task, goals: tuple[Formula, ...], budget: Budget) -> tuple[Formula, ...]:
    """The goals, less each one without which there is still proved to be no plan."""
    for goal in goals:
        fewer = tuple(each for each in goals if each != goal)
        if fewer and not budget.spent() and quick_search(_with_goals(task, fewer)).reachable is False:
            goals = fewer
    return goals


def _with_goals(task: Task, goals: Sequence[Formula]) -> Task:
    return replace(task, problem=replace(task.problem, goal=And(tuple(goals))))


def _missing_value(task: Task) -> tuple[Plan, Step, Amount] | None:
    """A plan that there would be if every function had a value, and its first step that reads one that has none."""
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
            if isinstance(failure.fault, UndefinedValue | UndefinedCost):
                return plan, failure.step, undefined_in(failure.fault)
    return None


def _tight_comparisons(task: Task, budget: Budget) -> Iterator[tuple[Patch, Plan]]:
    """The removal of each numeric precondition without which there is a plan, and that plan."""
    for name in task.domain.actions:
        for site, leaf in conditions_of(task, name):
            if isinstance(leaf, Comparison) and not budget.spent():
                patch = Patch("superfluous", site, leaf, None)
                if steps := quick_search(patch.applied(task)).witness:
                    yield patch, Plan(tuple(steps))
