"""From evidence to fixes: the patches that make a task fit it, best first, made in the user's own text."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, groupby, islice
from typing import Literal

from planloop.errors import InputError
from planloop.grounding import Budget, OutOfTimeError
from planloop.modelling.candidates import candidates
from planloop.modelling.editing import edit_for, retiming
from planloop.modelling.evidence import Discrepancy, Evidence, discrepancy
from planloop.modelling.numbers import numeric_candidates
from planloop.modelling.patches import GOAL, Change, Patch, PatchKind
from planloop.modelling.ranking import Proposal, Ranker
from planloop.modelling.sentences import describe_change, joined, say
from planloop.parsing import parse_task
from planloop.planning import Task, TaskSource
from planloop.search import Reachability, TaskSearch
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


@dataclass(frozen=True)
class LineChange:
    """One part of a fix. `line` is in the fixed text."""

    kind: PatchKind
    file: Literal["domain", "problem"]
    line: int
    summary: str


@dataclass(frozen=True)
class Fix:
    """A small change to a task's texts. `reason` says what speaks for it, beyond fitting the evidence.

    `score` is the log odds by which it was ranked, which mean something only beside those of the other fixes.
    """

    changes: tuple[LineChange, ...]
    summary: str
    reason: str
    score: float
    source: TaskSource = field(repr=False)
    original: TaskSource = field(repr=False)

    @property
    def domain_text(self) -> str:
        return self.source.domain

    @property
    def problem_text(self) -> str:
        return self.source.problem

    def diff(self, names: tuple[str, str] = ("domain.pddl", "problem.pddl"), context: int = 2) -> str:
        """A unified diff, as `patch` takes it."""
        texts = zip(
            names, (self.original.domain, self.original.problem), (self.domain_text, self.problem_text), strict=True
        )
        lines = (
            line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
            for name, before, after in texts
            for line in difflib.unified_diff(before.splitlines(True), after.splitlines(True), name, name, n=context)
        )
        return "".join(lines)


def caution(task: Task, fixes: Sequence[Fix]) -> str:
    """A warning, if even the best of the fixes makes the PDDL less regular than it is."""
    return say(task, "caution") if fixes and fixes[0].score < 0 else ""


def find_fixes(task: Task, evidence: Evidence) -> list[Fix]:
    """The best fixes that fit all the evidence. There are none if the task fits already, or if none was found."""
    evidence.check(task)
    found = discrepancy(task, evidence)
    if found is None:
        return []
    budget = Budget.of(SECONDS)
    fitting = _fitting(Proposal((), task), evidence, found, budget)
    if not evidence.works:
        fitting = list(_weighed_by_search(fitting, evidence, budget))
    # Beside a good fix, those that score far worse are noise. But dropping a precondition is always offered.
    least = min(0, max((proposal.score for proposal in fitting), default=0) - _FAR_BEHIND)
    offered = [
        each
        for each in fitting
        if each.score >= least or (each.dropped_conditions and each.changes[0].site.owner != GOAL)
    ]
    fixes = (written(task, proposal) for proposal in distinct(sorted(offered, key=lambda proposal: proposal.rank)))
    checked = (fix for fix, fixed in filter(None, fixes) if discrepancy(fixed, evidence) is None)
    return list(islice(checked, MAX_FIXES))


def _fitting(done: Proposal, evidence: Evidence, found: Discrepancy, budget: Budget, depth: int = 0) -> list[Proposal]:
    """The proposals that begin with the changes `done` and fit all the evidence.

    Only where no single further change fits well does it try several, by recursion on those that get further.
    """
    fitting, advancing = proposals(done.task, evidence, found, budget)
    inserted = {patch.new for change in done.changes for patch in change.patches} - {None}
    fitting = [each for each in fitting if inserted.isdisjoint(patch.old for patch in each.changes[0].patches)]
    if depth < len(_TRIED_FURTHER) and all(proposal.rank > (0, 0) for proposal in fitting):
        # If one change fits at all, several must each make the PDDL more regular to compete with it.
        competing = any(not proposal.dropped_conditions for proposal in fitting)
        for first in sorted(advancing, key=lambda proposal: proposal.rank)[: _TRIED_FURTHER[depth]]:
            left = discrepancy(first.task, evidence)
            if left is None or budget.spent() or (competing and first.rank >= (0, 0)):
                break
            longer = _fitting(first, evidence, left, budget, depth + 1)
            fitting += [each for each in longer if not competing or all(one.score > 0 for one in each.judgements)]
    return [done + proposal for proposal in fitting]


def proposals(
    task: Task, evidence: Evidence, found: Discrepancy, budget: Budget
) -> tuple[list[Proposal], Iterator[Proposal]]:
    """The single changes that fit all the evidence, and those that only get further with it."""
    fitting, advancing = [], []
    suggested = candidates(task, found)
    if task.domain.functions:
        suggested = chain(numeric_candidates(task, evidence, found), suggested)
    changes = dict.fromkeys(islice(suggested, _MAX_CANDIDATES))
    with suppress(OutOfTimeError):
        for change in budget.share(0.6).paced(changes, 1):
            with suppress(InputError):
                after = change.applied(task)
                if (left := discrepancy(after, evidence)) is None:
                    fitting.append((change, after))
                elif left.progress > found.progress:
                    advancing.append((change, after))
    # Where nothing says when an action works, nearly any new precondition fits, and must not crowd out the rest.
    fitting.sort(key=lambda each: each[0].kind == "missing-precondition")
    ranker = Ranker(task)

    def ranked(patched: Sequence[tuple[Change, Task]]) -> Iterator[Proposal]:
        for number, (change, after) in enumerate(patched[:_MAX_RANKED]):
            if number < MAX_FIXES or not budget.spent():
                yield ranker.propose(change, after)

    return list(ranked(fitting)), ranked(advancing)


def _weighed_by_search(fitting: Iterable[Proposal], evidence: Evidence, budget: Budget) -> Iterator[Proposal]:
    """Where no plan is said to work, the best proposals gain by leaving the task with one, and lose by leaving none."""
    budget, solved = budget.within(SECONDS / 5), 0
    for proposal in sorted(fitting, key=lambda proposal: proposal.rank):
        if evidence.hoped and validate(proposal.task, evidence.hoped).valid:
            yield replace(proposal, bonus=_HOPE_MET)
        elif solved < _SOLVED_ENOUGH and not budget.spent():
            reachable = quick_search(proposal.task, 0.3).reachable
            solved += reachable is not False
            yield replace(proposal, bonus=_LEFT_UNSOLVABLE * (reachable is False))
        else:
            yield replace(proposal, bonus=_LEFT_UNSOLVABLE / 2)


def quick_search(task: Task, seconds: float = 1) -> Reachability:
    """Whether the task has a plan, within so much nominal work."""
    return TaskSearch(task).from_start(Budget.of_work(seconds), exact=False)


def written(task: Task, proposal: Proposal) -> tuple[Fix, Task] | None:
    """The proposal made in the task's texts, and the task that those then give. None if it cannot be written."""
    made: list[LineChange] = []
    fixed = task
    for change in proposal.changes:
        for patches in _sentences(change):
            moved = change.kind == "wrong-time" and retiming(fixed, patches[0], patches[1].site.part)
            for patch in patches[:1] if moved else patches:
                if (edit := moved or edit_for(fixed, patch)) is None:
                    return None
                source, line = edit.applied(fixed.source), edit.line(fixed.source)
                grown = getattr(source, edit.file).count("\n") - getattr(fixed.source, edit.file).count("\n")
                made = [
                    replace(each, line=each.line + grown) if each.file == edit.file and each.line >= line else each
                    for each in made
                ]
                if patch is patches[0]:
                    kind = patch.kind if change.kind == "broken-invariant" else change.kind
                    made.append(LineChange(kind, edit.file, line, describe_change(task, change, patches)))
                try:
                    fixed = parse_task(source)
                except InputError:
                    return None
    summaries = (say(task, f"on-{each.file}-line", change=each.summary, line=each.line) for each in made)
    fix = Fix(tuple(made), joined(task, summaries), _reason(task, proposal), proposal.score, fixed.source, task.source)
    return fix, fixed


def _sentences(change: Change) -> list[list[Patch]]:
    """The change's patches, in runs that one sentence can describe."""
    if change.kind in ("wrong-time", "exchanged-variables"):
        return [list(change.patches)]
    return [list(run) for _, run in groupby(change.patches, key=lambda patch: (patch.kind, patch.site))]


def _reason(task: Task, proposal: Proposal) -> str:
    if proposal.dropped_conditions and proposal.score < 0:
        return say(
            task, "drops-goal" if any(each.site.owner == GOAL for each in proposal.changes) else "drops-condition"
        )
    reasons = [judgement.reason for judgement in proposal.judgements]
    if proposal.bonus == _LEFT_UNSOLVABLE:
        reasons.append(say(task, "then-no-plan"))
    return joined(task, dict.fromkeys(reasons))


def distinct(proposals: Iterable[Proposal]) -> Iterator[Proposal]:
    """The proposals without repeats. Two are the same if they remove and insert the same things, in any order."""
    seen = set()
    for proposal in proposals:
        patches = [patch for change in proposal.changes for patch in change.patches]
        edits = {(each.site, "out", each.old) for each in patches if each.old}
        edits |= {(each.site, "in", each.new) for each in patches if each.new}
        if frozenset(edits) not in seen:
            seen.add(frozenset(edits))
            yield proposal
