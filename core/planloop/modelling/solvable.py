"""The fixes that give a plan to a task that has none.

Almost any task can be given a plan by some change, such as a road from the start to the goal. So a change is offered
only if something else speaks for it too: it makes the PDDL more regular, or it is the one fact that would do.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, product, takewhile

from planloop.grounding import Budget
from planloop.modelling.candidates import (
    Uses,
    effect_patches,
    initial_patches,
    rewrites,
    type_patches,
    variants,
)
from planloop.modelling.evidence import Evidence
from planloop.modelling.fixes import Fix, distinct, find_fixes, quick_search, written
from planloop.modelling.initial import clashing_goals, empty_groups, invariant_repairs
from planloop.modelling.no_plan import explain_no_plan, obstacles_of
from planloop.modelling.obstacles import Obstacles
from planloop.modelling.patches import GOAL, INIT, PARAMETERS, Change, Patch, PatchSite, Rewrite, conditions_of
from planloop.modelling.ranking import WEIGHTS, Proposal, Ranker
from planloop.modelling.reach import ANY, OF_TYPE, Need
from planloop.modelling.sentences import joined, say
from planloop.planning import Atom, Formula, Parameter, Plan, Task, conjuncts, literals
from planloop.validation import validate

MAX_FIXES = 3
SECONDS = 20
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
    done, budget = Proposal((), task), Budget.of(SECONDS)
    for _ in range(_MAX_SLIPS):
        proposals = _proposals(done.task, why.goals, budget.share(0.4))
        steps = list(distinct(sorted(proposals, key=lambda proposal: -proposal.score)))
        if fixes := list(islice(_solving(task, [done + step for step in steps], budget), MAX_FIXES)):
            return fixes
        # No change is enough alone. There may be several slips, so the surest change is made, and more are sought.
        surest = next((step for step in steps[:MAX_FIXES] if not budget.spent() and _is_sure(step, done.task)), None)
        if surest is None:
            break
        done += surest
    return []


def _is_sure(step: Proposal, task: Task) -> bool:
    """Whether the change is safe to build on: it restores an invariant, or scores well and makes more reachable."""
    if step.changes[0].kind == "broken-invariant":
        return True
    if step.score < _FAR_BEHIND and not step.bonus:
        return False
    before, after = obstacles_of(task), obstacles_of(step.task)
    return before is not None and after is not None and after.reach.size > before.reach.size


def _solving(task: Task, ranked: Sequence[Proposal], budget: Budget) -> Iterator[Fix]:
    """The fixes after which search finds a plan. The first two proposals get a longer search than the rest."""
    best = None
    forced = [proposal for proposal in ranked[_MAX_SEARCHES:] if proposal.bonus]
    for number, proposal in enumerate([*ranked[:_MAX_SEARCHES], *forced[:_MAX_SEARCHES]]):
        if (number and budget.spent()) or (best is not None and proposal.score < best - _FAR_BEHIND):
            return
        steps = quick_search(proposal.task, 5 if number < 2 else 1).witness
        if steps and (made := written(task, proposal)) and validate(made[1], Plan(tuple(steps))).valid:
            best = proposal.score if best is None else best
            yield _with_plan(task, made[0], len(steps))


def _with_plan(task: Task, fix: Fix, length: int) -> Fix:
    return replace(fix, reason=joined(task, [fix.reason, say(task, "then-a-plan", count=length)]))


def _proposals(task: Task, lost: Sequence[Formula], budget: Budget) -> Iterator[Proposal]:
    ranker, obstacles = Ranker(task), obstacles_of(task)
    wanted = set(islice(_goal_effects(obstacles), _MAX_RANKED)) if obstacles else set()
    suspects = islice(chain(invariant_repairs(task), _suspects(task, obstacles)), 4 * _MAX_RANKED)
    for change in takewhile(lambda _: not budget.spent(), islice(dict.fromkeys(suspects), _MAX_RANKED)):
        # Any action could be made to add the goal. So a new effect needs more to speak for it, unless none adds it yet.
        least = -_PLAUSIBLE if change in wanted else 3 * _PLAUSIBLE if change.kind == "missing-add" else _PLAUSIBLE
        if (proposal := ranker.propose(change)).score >= least:
            yield proposal
    yield from (Proposal((patch,), patch.applied(task), bonus=_FORCED) for patch in _circular_goals(lost))
    if obstacles is None:
        return
    for change in _forced_changes(obstacles):
        proposal = ranker.propose(change)
        sizes = proposal.judgements[0].sizes
        # Even a forced change must not crowd a mutex group, or go against a pattern of :init.
        if all(WEIGHTS[name] * sizes.get(name, 0) > -1 for name in ("group", "implied")):
            yield replace(proposal, judgements=proposal.judgements if proposal.score > 0 else (), bonus=_FORCED)


def _goal_effects(obstacles: Obstacles) -> Iterator[Patch]:
    """The changes to an effect that would give a goal which no step gives."""
    anywhere: Uses = {name: [{}] for name in obstacles.task.domain.actions}
    for need, _, _ in obstacles.best(None).blockers[:MAX_FIXES]:
        if obstacles.is_root(need) or (need in obstacles.attempts and obstacles.is_for_other_types(need)):
            yield from effect_patches(obstacles.task, (need.fact, need.value), anywhere)


def _forced_changes(obstacles: Obstacles) -> Iterator[Change]:
    """Changes that supply every root of the chain of reasons at once, as facts for :init or as new types.

    There are none if a root is one choice among many, such as (road ? c), or is itself a goal.
    """
    task, choices = obstacles.task, {}
    for attempt, (need, written_as, _) in obstacles.roots():
        if isinstance(written_as, Parameter) and not task.objects_of(written_as.types):
            # One object of the type is a start. If more are needed, the next round finds them.
            anyone = Need(Atom(OF_TYPE, (ANY, *written_as.types)))
            in_goal = any(need.fact.args[0] in atom.args for atom, _ in literals(task.goal))
            need = need if in_goal else anyone
        likely, definite = obstacles.is_likely(need), ANY not in need.fact.args
        patches: list[Patch] = []
        if isinstance(written_as, Parameter) and (likely or definite):
            for name in obstacles.mistyped(need):
                found = type_patches(task, attempt.owner, written_as, name)
                patches += [patch for patch in found if likely or patch.site.part != PARAMETERS]
        elif likely and definite and need.value and not need.beside and attempt.owner != GOAL:
            patches.append(Patch("missing-initial-fact", PatchSite(INIT), None, need.fact))
        choices[need] = sorted(dict.fromkeys(patches), key=lambda patch: patch.site != patches[0].site)
    for chosen in islice(product(*choices.values()), _MAX_SEARCHES):
        retyped = [patch.old for patch in chosen if patch.old]
        if chosen and len(set(retyped)) == len(retyped):
            yield Rewrite(chosen[0].kind, chosen)


def _circular_goals(goals: Sequence[Formula]) -> list[Patch]:
    """A patch that removes each goal, if the goals form a cycle, as (on a b) and (on b a) do."""
    facts = [goal for goal in goals if isinstance(goal, Atom) and len(goal.args) == 2]
    alike = len(facts) == len(goals) and len({fact.predicate for fact in facts}) == 1
    if alike and {fact.args[0] for fact in facts} == {fact.args[1] for fact in facts}:
        return [Patch("superfluous", PatchSite(GOAL), fact, None) for fact in facts]
    return []


def _suspects(task: Task, obstacles: Obstacles | None) -> Iterator[Change]:
    """The changes that bear on what is missing, and then all the others to the actions."""
    anywhere: Uses = {name: [{}] for name in task.domain.actions}
    for goal in dict.fromkeys(chain(*clashing_goals(task.goal, task))):
        if isinstance(goal, Atom):
            yield from (each for each in variants(task, PatchSite(GOAL), goal) if each.kind == "swapped-arguments")
    for invariant, key in empty_groups(task):
        for part in invariant.parts:
            yield from initial_patches(task, (part.atom(key, ANY), True))
    goals = set(conjuncts(task.goal))
    attempts = [*obstacles.goal, *chain(*obstacles.attempts.values())] if obstacles else []
    for need in dict.fromkeys(blocker.need for attempt in attempts for blocker in attempt.blockers):
        if need.fact.predicate != OF_TYPE and not need.beside:
            yield from effect_patches(task, (need.fact, need.value), anywhere)
            if need.literal not in goals:
                yield from initial_patches(task, (need.fact, need.value))
    for name, action in task.domain.actions.items():
        for site, leaf in conditions_of(task, name):
            yield from variants(task, site, leaf)
        yield from rewrites(task, action)
    for predicate, slots in task.domain.predicates.items():
        for value in (True, False):
            yield from effect_patches(task, (Atom(predicate, (ANY,) * len(slots)), value), anywhere)
