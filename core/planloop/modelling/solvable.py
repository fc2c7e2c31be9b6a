"""The fixes that give a plan to a task that has none.

Almost any task can be given a plan by some change, such as a road from the start to the goal. So a change is offered
only if something else speaks for it too: it makes the PDDL more regular, or it is the one fact that would do.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, product, takewhile

from planloop.budget import Budget
from planloop.modelling.candidates import Uses, effect_patches, initial_changes, rewrites, singly, type_patches
from planloop.modelling.evidence import Evidence
from planloop.modelling.fitting import find_fixes
from planloop.modelling.fixes import Fix, written
from planloop.modelling.initial import clashing_goals, empty_groups, invariant_repairs
from planloop.modelling.no_plan import SECONDS, explain_no_plan, mistyped, obstacles_of, quick_search
from planloop.modelling.obstacles import POSSIBLE, Obstacles
from planloop.modelling.patches import GOAL, INIT, PARAMETERS, Change, Patch, PatchSite, conditions_of
from planloop.modelling.ranking import Proposal, best_first, propose
from planloop.modelling.reach import ANY, OF_TYPE
from planloop.modelling.sentences import joined, say
from planloop.modelling.variants import variants
from planloop.parsing import parse_task
from planloop.planning.formulas import Atom, Formula, Parameter, conjuncts
from planloop.planning.task import Task
from planloop.validation import validate

MAX_FIXES = 3
_BACKSTOP_SECONDS = 20
"""A backstop for large tasks. Most take under a second."""

_MAX_RANKED = 1500
_MAX_SEARCHES = 12
_MAX_SLIPS = 5
# These three are scores, in log odds.
_PLAUSIBLE = 0.75  # the least that is offered
_FORCED = 1  # the bonus for the one change that would do
_FAR_BEHIND = 3  # how far a fix may trail the best


def solvable_fixes(task: Task) -> list[Fix]:
    """The best small changes after which search finds a plan, for a task that is known to have none."""
    why = explain_no_plan(task)
    if why.nearly and (fixes := find_fixes(task, Evidence(works=(why.nearly,)))):
        return [_with_plan(task, fix, len(why.nearly)) for fix in fixes[:MAX_FIXES]]
    done, budget = Proposal((), task), Budget.of(_BACKSTOP_SECONDS)
    for _ in range(_MAX_SLIPS):
        obstacles = obstacles_of(done.task, SECONDS)
        forced = list(_forced(done.task, obstacles, why.goals))
        regular = _by_score(list(_regular(done.task, obstacles, budget.share(0.4))))
        steps = _by_score(regular[:_MAX_SEARCHES] + forced)
        if fixes := list(islice(_solving(task, [done + step for step in steps], budget), MAX_FIXES)):
            return fixes
        # No change is enough alone. There may be several slips, so the surest change is made, and more are sought.
        sure = (step for step in steps[:MAX_FIXES] if not budget.spent() and _is_sure(step, done.task, step in forced))
        if (surest := next(sure, None)) is None:
            break
        done += surest
    return []


def _by_score(proposals: list[Proposal]) -> list[Proposal]:
    return sorted(best_first(proposals), key=lambda proposal: -proposal.score)


def _is_sure(step: Proposal, task: Task, forced: bool) -> bool:
    """Whether the change is safe to build on: it restores an invariant, or scores well and makes more reachable."""
    if step.changes[0] in invariant_repairs(task):
        return True
    if step.score < _FAR_BEHIND and not forced:
        return False
    before, after = obstacles_of(task, SECONDS), obstacles_of(step.task, SECONDS)
    return before is not None and after is not None and after.reach.size > before.reach.size


def _solving(task: Task, ranked: Sequence[Proposal], budget: Budget) -> Iterator[Fix]:
    """The fixes after which search finds a plan. The first two proposals get a longer search than the rest."""
    best = None
    for number, proposal in enumerate(ranked):
        if (number and budget.spent()) or (best is not None and proposal.score < best - _FAR_BEHIND):
            return
        plan = quick_search(proposal.task, 5 if number < 2 else 1).witness
        if plan and (fix := written(task, proposal)) and validate(parse_task(fix.source), plan).valid:
            best = proposal.score if best is None else best
            yield _with_plan(task, fix, len(plan))


def _with_plan(task: Task, fix: Fix, length: int) -> Fix:
    return replace(fix, reason=joined(task, [fix.reason, say(task, "then-a-plan", count=length)]))


def _regular(task: Task, obstacles: Obstacles | None, budget: Budget) -> Iterator[Proposal]:
    """The changes that make the PDDL more regular."""
    # Any action could be made to add the goal. So a new effect needs more to speak for it, unless none adds it yet.
    anywhere: Uses = {name: [{}] for name in task.domain.actions}
    wanted: set[Patch] = set()
    if obstacles:
        for need, _, _ in obstacles.best(None).blockers[:MAX_FIXES]:
            if obstacles.lacks_achiever(need):
                wanted.update(islice(effect_patches(task, (need.fact, need.value), anywhere), _MAX_RANKED))
    suspects = dict.fromkeys(islice(_suspects(task, obstacles, anywhere), 4 * _MAX_RANKED))
    for change in takewhile(lambda _: not budget.spent(), islice(suspects, _MAX_RANKED)):
        least = 3 * _PLAUSIBLE if change[0].kind == "missing-add" else _PLAUSIBLE
        if (proposal := propose(task, change)).score >= (-_PLAUSIBLE if wanted.issuperset(change) else least):
            yield proposal


def _suspects(task: Task, obstacles: Obstacles | None, anywhere: Uses) -> Iterator[Change]:
    """The changes that bear on what is missing, and then all the others to the actions."""
    yield from invariant_repairs(task)
    for goal in dict.fromkeys(each for each in chain(*clashing_goals(task.goal, task)) if isinstance(each, Atom)):
        swaps = (each for each in variants(task, PatchSite(GOAL), goal) if each.kind == "swapped-arguments")
        yield from singly(swaps)
    for invariant, key in empty_groups(task):
        for part in invariant.parts:
            yield from initial_changes(task, (part.atom(key, ANY), True))
    goals = set(conjuncts(task.goal))
    attempts = chain(obstacles.goal, *obstacles.attempts.values()) if obstacles else ()
    for need in dict.fromkeys(blocker.need for attempt in attempts for blocker in attempt.blockers):
        if need.fact.predicate != OF_TYPE and not need.beside:
            yield from singly(effect_patches(task, (need.fact, need.value), anywhere))
            if need.literal not in goals:
                yield from initial_changes(task, (need.fact, need.value))
    for name, action in task.domain.actions.items():
        yield from rewrites(task, action)
        for site, leaf in conditions_of(task, name):
            yield from singly(variants(task, site, leaf))
    for (predicate, slots), value in product(task.domain.predicates.items(), (True, False)):
        yield from singly(effect_patches(task, (Atom(predicate, (ANY,) * len(slots)), value), anywhere))


def _forced(task: Task, obstacles: Obstacles | None, goals: Sequence[Formula]) -> Iterator[Proposal]:
    """The changes that leave no choice: to break a cycle of goals, or to supply all that the reasons end in."""
    pairs = [goal for goal in goals if isinstance(goal, Atom) and len(goal.args) == 2]
    is_one_relation = len(pairs) == len(goals) and len({fact.predicate for fact in pairs}) == 1
    if is_one_relation and {fact.args[0] for fact in pairs} == {fact.args[1] for fact in pairs}:
        for patch in (Patch("superfluous", PatchSite(GOAL), fact, None) for fact in pairs):
            yield Proposal(((patch,),), patch.applied(task), _FORCED)
    if obstacles is None:
        return
    for change in islice(product(*_supplies(obstacles)), _MAX_SEARCHES):
        retyped = [patch.old for patch in change if patch.old]
        # Even a forced change must not crowd a mutex group, or go against a pattern of :init.
        if change and len(set(retyped)) == len(retyped) and not (proposal := propose(task, change)).doubted:
            yield replace(proposal, score=max(proposal.score, 0) + _FORCED)


def _supplies(obstacles: Obstacles) -> Iterator[list[Patch]]:
    """For each end of a chain, the patches that would supply it, as a fact for :init or as a new type.

    There are none if it is one choice among many, such as (road ? c), or is itself a goal.
    """
    task = obstacles.task
    for attempt, (need, written_as, _) in obstacles.chain_ends():
        likely, is_fact = obstacles.cost(need) <= POSSIBLE, need.value and not need.beside and ANY not in need.fact.args
        if isinstance(written_as, Parameter):
            found = (type_patches(task, attempt.owner, written_as, name) for name in mistyped(task, need.fact))
            patches = [patch for patch in dict.fromkeys(chain(*found)) if likely or patch.site.part != PARAMETERS]
            yield sorted(patches, key=lambda patch: patch.site != patches[0].site)
        elif likely and is_fact and attempt.owner != GOAL:
            yield [Patch("missing-initial-fact", PatchSite(INIT), None, need.fact)]
        else:
            yield []
