"""From evidence to fixes: the changes that make a task fit it, best first."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from planloop.budget import Budget, OutOfTimeError
from planloop.errors import InputError
from planloop.modelling.candidates import candidates
from planloop.modelling.evidence import Discrepancy, Evidence, discrepancy
from planloop.modelling.fixes import Fix, written
from planloop.modelling.no_plan import quick_search
from planloop.modelling.patches import GOAL, Change, applied
from planloop.modelling.ranking import Proposal, best_first, propose
from planloop.modelling.sentences import say
from planloop.parsing import parse_task
from planloop.planning.task import Task
from planloop.validation import validate

MAX_FIXES = 10
SECONDS = 20
"""A backstop for tasks with very long plans or costly rules. Most take well under a second."""

_MAX_CANDIDATES = 3000
_MAX_RANKED = 600
_TRIED_FURTHER = (10, 1, 1, 1, 1)
"""Of the changes that get further but not far enough: how many are tried with a second, how many with a third, …"""
_FAR_BEHIND = 6
_SOLVED_ENOUGH = 3
_HOPE_MET, _LEFT_UNSOLVABLE = 3, -8
"""Log odds for a fix under which the whole of the person's plan is valid, and for one under which none is."""


def find_fixes(task: Task, evidence: Evidence) -> list[Fix]:
    """The best fixes that fit all the evidence. There are none if the task fits already, or if none was found."""
    evidence.check(task)
    found = discrepancy(task, evidence)
    if found is None:
        return []
    budget = Budget.of(SECONDS)
    fitting = best_first(_fitting(Proposal((), task), evidence, found, budget))
    if not evidence.works:
        fitting = best_first(_weighed_by_search(fitting, evidence, budget.within(SECONDS / 5)))
    # Beside a good fix, those that score far worse are noise. But dropping a precondition is always offered.
    least = min(0, max((proposal.score for proposal in fitting), default=0) - _FAR_BEHIND)
    fixes: list[Fix] = []
    for each in fitting:
        is_offered = each.score >= least or (each.dropped_conditions and each.changes[0][0].site.owner != GOAL)
        fix = written(task, each) if is_offered and len(fixes) < MAX_FIXES else None
        if fix and discrepancy(parse_task(fix.source), evidence) is None:
            fixes.append(fix)
    return fixes


def _fitting(done: Proposal, evidence: Evidence, found: Discrepancy, budget: Budget, depth: int = 0) -> list[Proposal]:
    """The proposals that begin with the changes `done` and fit all the evidence.

    Only where no single further change fits well does it try several, by recursion on those that get further.
    """
    enough: list[tuple[Change, Task]] = []
    advancing: list[tuple[Change, Task]] = []
    inserted = {patch.new for change in done.changes for patch in change if patch.new}
    changes = dict.fromkeys(islice(candidates(done.task, evidence, found), _MAX_CANDIDATES))
    with suppress(OutOfTimeError):
        for change in budget.share(0.6).paced(changes, 1):
            with suppress(InputError):
                left = discrepancy(patched := applied(change, done.task), evidence)
                if inserted.isdisjoint(patch.old for patch in change) and (not left or left.progress > found.progress):
                    (advancing if left else enough).append((change, patched))
    fitting = _ranked(done.task, enough, budget)
    if depth < len(_TRIED_FURTHER) and all(proposal.rank > (0, 0) for proposal in fitting):
        # If one change fits at all, several must each make the PDDL more regular to compete with it.
        competing = any(not proposal.dropped_conditions for proposal in fitting)
        for first in _ranked(done.task, advancing, budget)[: _TRIED_FURTHER[depth]]:
            left = discrepancy(first.task, evidence)
            if left is None or budget.spent() or (competing and first.rank >= (0, 0)):
                break
            longer = _fitting(first, evidence, left, budget, depth + 1)
            fitting += [each for each in longer if not competing or each.score > first.score]
    return [done + proposal for proposal in fitting]


def _ranked(task: Task, tried: list[tuple[Change, Task]], budget: Budget) -> list[Proposal]:
    # Where nothing says when an action works, nearly any new precondition fits, and must not crowd out the rest.
    tried = sorted(tried, key=lambda each: each[0][0].kind == "missing-precondition")[:_MAX_RANKED]
    return best_first(propose(task, *each) for n, each in enumerate(tried) if n < MAX_FIXES or not budget.spent())


def _weighed_by_search(fitting: Iterable[Proposal], evidence: Evidence, budget: Budget) -> Iterator[Proposal]:
    """Where no plan is said to work, the best proposals gain by leaving the task with one, and lose by leaving none."""
    solved = 0
    for each in fitting:
        if evidence.hoped and validate(each.task, evidence.hoped).valid:
            yield replace(each, score=each.score + _HOPE_MET)
        elif solved == _SOLVED_ENOUGH or budget.spent():
            yield replace(each, score=each.score + _LEFT_UNSOLVABLE / 2)
        elif quick_search(each.task, 0.3).reachable is False:
            yield each + Proposal((), each.task, _LEFT_UNSOLVABLE, (say(each.task, "then-no-plan"),))
        else:
            solved += 1
            yield each
