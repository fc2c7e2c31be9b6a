"""Candidate goals, which a plan might be pursuing in place of the task's own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice
from typing import Literal

from planloop.budget import Budget
from planloop.planning.formulas import And, Atom, Formula, conjuncts, literals, substitute
from planloop.planning.state import Trace
from planloop.planning.task import Task
from planloop.planning.world import World
from planloop.search.grounded import Grounded

MAX_PARTS = 2
MAX_SWAPPED = 3
_SWAPS_TRIED = 300


@dataclass(frozen=True)
class Candidate:
    """A goal that the plan might pursue: the task's own, the user's, a part, a variant, or what the plan achieves."""

    goal: Formula
    origin: Literal["true", "given", "part", "swapped", "achieved"]


def derive_candidates(grounded: Grounded, as_if: Trace, budget: Budget) -> list[Candidate]:
    """Parts of the goal, variants of it, and what the plan achieves. `as_if` is its trace had every step run."""
    task = grounded.task
    parts, end = list(dict.fromkeys(conjuncts(task.goal))), World(task, as_if[-1])
    variants = [variant for variant in islice(_swaps(parts), _SWAPS_TRIED) if _is_possible(grounded, variant, budget)]
    variants.sort(key=lambda variant: -sum(map(end.holds, variant)))
    known = {frozenset(parts)}

    def fresh(goals: Sequence[Sequence[Formula]]) -> Iterator[Formula]:
        for goal in goals:
            if goal and frozenset(goal) not in known:
                known.add(frozenset(goal))
                yield goal[0] if len(goal) == 1 else And(tuple(goal))

    met = [part for part in parts if end.holds(part)]
    left_out = sorted(parts, key=end.holds)[: MAX_PARTS + 1]
    subsets = [met, *([part for part in parts if part != omitted] for omitted in left_out)]
    found = [Candidate(goal, "part") for goal in islice(fresh(subsets), MAX_PARTS)]
    found += [Candidate(goal, "swapped") for goal in islice(fresh(variants), MAX_SWAPPED)]
    if met != parts:
        found += [Candidate(goal, "achieved") for goal in fresh([_achieved(grounded, as_if, met, end, budget)])]
    return found


def _swaps(parts: list[Formula]) -> Iterator[list[Formula]]:
    """Every fact's arguments reversed, then one fact's, then two objects exchanged throughout."""
    reverse = [Atom(part.predicate, part.args[::-1]) if isinstance(part, Atom) else part for part in parts]
    yield reverse
    for place, part in enumerate(parts):
        if reverse[place] != part:
            yield [*parts[:place], reverse[place], *parts[place + 1 :]]
    names = dict.fromkeys(name for part in parts if isinstance(part, Atom) for name in part.args)
    for one, other in combinations(names, 2):
        yield [substitute(part, {one: other, other: one}) for part in parts]


def _achieved(grounded: Grounded, as_if: Trace, met: list[Formula], end: World, budget: Budget) -> list[Formula]:
    """The goal's parts that hold at the end, and the facts like the goal's that the plan has made true.

    Steps that could not run may leave facts that exclude each other; the later one then counts.
    """
    task = grounded.task
    wanted = [atom for atom, positive in literals(task.goal) if positive]
    added = dict.fromkeys(fact for change in reversed(as_if.changes) for fact in change.added)
    facts: list[Formula] = []
    for fact in budget.paced(added, 8):
        made = fact in end and fact not in as_if.initial and fact not in met
        alike = made and any(_is_like(task, fact, atom) for atom in wanted)
        if alike and _is_possible(grounded, [*met, *facts, fact], budget):
            facts.insert(0, fact)
    return met + facts


def _is_like(task: Task, fact: Atom, wanted: Atom) -> bool:
    """It has the same predicate, and objects of the same types: where a truck stands is no delivery."""
    return fact.predicate == wanted.predicate and all(
        task.objects.get(model) in (None, task.objects[name])
        for name, model in zip(fact.args, wanted.args, strict=True)
    )


def _is_possible(grounded: Grounded, parts: Sequence[Formula], budget: Budget) -> bool:
    budget.check(20 + 5 * len(parts))
    terms = grounded.vocabulary.alternatives(And(tuple(parts)), budget)
    return any(grounded.mutexes(budget).allow(term.needs) for term in terms)
