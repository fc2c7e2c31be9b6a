"""The fixes that give a plan to a task that has none. With no evidence to fit, search is the test of each."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

from planloop.grounding import Budget, OutOfTimeError
from planloop.modelling.balances import balances
from planloop.modelling.candidates import (
    Uses,
    condition_patches,
    effect_patches,
    initial_patches,
    variants,
)
from planloop.modelling.evidence import Evidence
from planloop.modelling.fixes import Fix, Proposal, distinct, find_fixes, quick_search, written
from planloop.modelling.flattening import flatten
from planloop.modelling.no_plan import NoPlan, explain_no_plan, literal_goals, literal_of, obstacles_of
from planloop.modelling.patches import GOAL, Patch, conditions_of
from planloop.modelling.ranking import Ranker
from planloop.planning import (
    Atom,
    Plan,
    Task,
    conjuncts,
)
from planloop.validation import validate

MAX_FIXES = 3
SECONDS = 20

_MAX_RANKED = 2500
_MAX_SEARCHES = 60
_FAR_BEHIND = 6
"""A patch whose log odds are this much below those of a fix that works is not worth a search."""


def solvable_fixes(task: Task) -> list[Fix]:
    """The best small changes after which search finds a plan, for a task that is known to have none."""
    budget, why = Budget.of(SECONDS), explain_no_plan(task)
    if why.nearly and (fixes := find_fixes(task, Evidence(works=(why.nearly,)))):
        return [_with_plan(fix, len(why.nearly)) for fix in fixes[:MAX_FIXES]]
    ranker, ranked = Ranker(task, Evidence()), []
    with suppress(OutOfTimeError):
        for patch in budget.share(0.4).paced(islice(dict.fromkeys(_suspects(task, why)), _MAX_RANKED), 8):
            after = patch.applied(task)
            ranked.append(Proposal((patch,), after, (ranker.cues(patch, after),)))
    return list(islice(distinct(_solving(task, sorted(ranked, key=lambda each: each.rank), why, budget)), MAX_FIXES))


def _solving(task: Task, ranked: Sequence[Proposal], why: NoPlan, budget: Budget) -> Iterator[Fix]:
    """The proposals under which search finds a plan. The likeliest get longer, and little is spent after a success."""
    # Where goals exclude each other, giving one up is a real answer, and comes before a doubtful change to the domain.
    given_up = [each for each in ranked if why.kind == "goals" and each.rank[0] and each.patches[0].site.owner == GOAL]
    likely = [each for each in ranked[:_MAX_SEARCHES] if each.rank < (0, 0)]
    worst = (2, 0.0)
    for number, proposal in enumerate([*likely, *given_up, *ranked[len(likely) : _MAX_SEARCHES]]):
        if budget.spent():
            return
        if proposal.rank < worst or proposal in given_up:
            steps = quick_search(proposal.task, 5 if number < 2 else 1).witness
            if steps and (made := written(task, proposal)) and validate(made[1], Plan(tuple(steps))).valid:
                worst = min(worst, (0, 0 if proposal.rank[0] else proposal.rank[1] + _FAR_BEHIND))
                budget = budget.within(SECONDS / 6)
                yield _with_plan(made[0], len(steps))


def _with_plan(fix: Fix, length: int) -> Fix:
    return replace(fix, reason=f"{fix.reason} There is then a plan of {length} step{'s' * (length != 1)}.".strip())


def _suspects(task: Task, why: NoPlan) -> Iterator[Patch]:
    """The patches that bear on what is missing; and, unless that is a fact that nothing gives, all the others."""
    anywhere: Uses = {name: [{}] for name in task.domain.actions}
    goals = literal_goals(why.goals)
    yield from condition_patches(task, GOAL, goals, {})
    graph = obstacles_of(task).attempts if why.kind == "chain" else {}
    for want, attempts in graph.items():
        yield from effect_patches(task, want, anywhere)
        yield from initial_patches(task, want) if literal_of(want) not in conjuncts(task.goal) else ()
        for attempt in attempts:
            binding = task.domain.actions[attempt.step.action].bind(attempt.step.args)
            yield from condition_patches(task, attempt.step.action, [each for _, each in attempt.blockers], binding)
    yield from _gaps(task)
    if not graph or not all(attempt.blockers for attempts in graph.values() for attempt in attempts):
        for name in task.domain.actions:
            yield from chain.from_iterable(variants(task, site, leaf) for site, leaf in conditions_of(task, name))
        for predicate, slots in task.domain.predicates.items():
            for value in (True, False):
                yield from effect_patches(task, (Atom(predicate, ("?",) * len(slots)), value), anywhere)


def _gaps(task: Task) -> Iterator[Patch]:
    """The initial facts that would fill a group in which the actions keep exactly one, but which starts empty."""
    flats = [flat for action in task.domain.actions.values() for flat in flatten(action)]
    for predicate, slots in task.domain.predicates.items():
        pattern = Atom(predicate, ("?",) * len(slots))
        groups = [(each, each.keys(task.problem.init)) for each in balances(flats, task.problem.init, pattern)]
        for patch in initial_patches(task, (pattern, True)) if groups else ():
            added = [patch.new] if isinstance(patch.new, Atom) else []
            if all(filled.keys().isdisjoint(each.keys(added)) for each, filled in groups):
                yield patch
