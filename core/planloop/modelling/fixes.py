"""From evidence to fixes: the patches that make a task fit it, best first, made in the user's own text."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Literal, NamedTuple

from planloop.errors import InputError
from planloop.grounding import Budget, OutOfTimeError
from planloop.modelling.candidates import candidates
from planloop.modelling.editing import edit_for
from planloop.modelling.evidence import Discrepancy, Evidence, discrepancy
from planloop.modelling.numbers import numeric_candidates
from planloop.modelling.patches import GOAL, Patch, PatchKind
from planloop.modelling.ranking import Cues, Ranker
from planloop.parsing import parse_task
from planloop.planning import Task, TaskSource, World
from planloop.search import Reachability, TaskSearch
from planloop.validation import validate

MAX_FIXES = 10
SECONDS = 20
"""A backstop for tasks with very long plans or costly rules. Most take well under a second."""

_MAX_CANDIDATES = 3000
_MAX_RANKED = 600
_FIRST_OF_TWO = 10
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
    reason: str
    score: float
    source: TaskSource = field(repr=False)
    original: TaskSource = field(repr=False)

    @property
    def summary(self) -> str:
        return " ".join(f"{change.summary} ({change.file}, line {change.line})." for change in self.changes)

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


def caution(fixes: Sequence[Fix]) -> str:
    """A warning, if even the best of the fixes makes the model less regular than it is."""
    if fixes and fixes[0].score < 0:
        return "Little in the rest of the PDDL speaks for these changes, so check that one is what you meant."
    return ""


class Proposal(NamedTuple):
    """Patches, in the order in which they apply, and the task that they lead to."""

    patches: tuple[Patch, ...]
    task: Task
    cues: tuple[Cues, ...]
    bonus: float = 0

    @property
    def rank(self) -> tuple[int, float]:
        """Lower is better. Dropping the condition that failed always fits, and so explains nothing."""
        dropped = sum(patch.drops_condition for patch in self.patches)
        return dropped, -round(sum(cues.score for cues in self.cues) + self.bonus, 6)


def find_fixes(task: Task, evidence: Evidence) -> list[Fix]:
    """The best fixes that fit all the evidence. There are none if the task fits already, or if none was found."""
    evidence.check(task)
    found = discrepancy(task, evidence)
    if found is None:
        return []
    budget = Budget.of(SECONDS)
    fitting, advancing = proposals(task, evidence, found, budget)
    # A second slip is looked for only where no single one explains the evidence well.
    if all(proposal.rank > (0, 0) for proposal in fitting):
        fitting += _pairs(evidence, advancing, budget, hold_back=any(not each.rank[0] for each in fitting))
    if not evidence.works:
        fitting = list(_weighed_by_search(fitting, evidence, budget))
    fixes = (written(task, proposal) for proposal in sorted(fitting, key=lambda proposal: proposal.rank))
    checked = (fix for fix, fixed in filter(None, fixes) if discrepancy(fixed, evidence) is None)
    return list(islice(distinct(checked), MAX_FIXES))


def proposals(
    task: Task, evidence: Evidence, found: Discrepancy, budget: Budget
) -> tuple[list[Proposal], Iterator[Proposal]]:
    """The single patches that fit all the evidence, and those that only get further with it."""
    fitting, advancing = [], []
    numeric = numeric_candidates(task, evidence, found) if task.domain.functions else ()
    patches = dict.fromkeys(islice(chain(numeric, candidates(task, found)), _MAX_CANDIDATES))
    with suppress(OutOfTimeError):
        for patch in budget.share(0.6).paced(patches, 1):
            with suppress(InputError):
                after = patch.applied(task)
                if (left := discrepancy(after, evidence)) is None:
                    fitting.append((patch, after))
                elif left.progress > found.progress:
                    advancing.append((patch, after))
    # Where nothing says when an action works, nearly any new precondition fits, and must not crowd out the rest.
    fitting.sort(key=lambda each: each[0].kind == "missing-precondition")
    ranker = Ranker(task, evidence)

    def ranked(patched: Sequence[tuple[Patch, Task]]) -> Iterator[Proposal]:
        for number, (patch, after) in enumerate(patched[:_MAX_RANKED]):
            if number < MAX_FIXES or not budget.spent():
                yield Proposal((patch,), after, (ranker.cues(patch, after),))

    return list(ranked(fitting)), ranked(advancing)


def _weighed_by_search(fitting: Iterable[Proposal], evidence: Evidence, budget: Budget) -> Iterator[Proposal]:
    """Where no plan is said to work, the best proposals gain by leaving the task with one, and lose by leaving none."""
    budget, solved = budget.within(SECONDS / 5), 0
    for proposal in sorted(fitting, key=lambda proposal: proposal.rank):
        if evidence.hoped and validate(proposal.task, evidence.hoped).valid:
            yield proposal._replace(bonus=_HOPE_MET)
        elif solved < _SOLVED_ENOUGH and not budget.spent():
            reachable = quick_search(proposal.task, 0.3).reachable
            solved += reachable is not False
            yield proposal._replace(bonus=_LEFT_UNSOLVABLE * (reachable is False))
        else:
            yield proposal._replace(bonus=_LEFT_UNSOLVABLE / 2)


def quick_search(task: Task, seconds: float = 1) -> Reachability:
    """Whether the task has a plan, within so much nominal work."""
    start = World(task).state()
    return TaskSearch(task).distances([start], Budget.of_work(seconds), exact=False, witnesses=True)[0]


def _pairs(evidence: Evidence, advancing: Iterable[Proposal], budget: Budget, hold_back: bool) -> Iterator[Proposal]:
    """Pairs of patches of which neither fits alone. If `hold_back`, only those in which each makes the model better."""
    for first in sorted(advancing, key=lambda proposal: proposal.rank)[:_FIRST_OF_TWO]:
        found = discrepancy(first.task, evidence)
        if found is None or budget.spent() or (hold_back and first.rank >= (0, 0)):
            break
        for second in proposals(first.task, evidence, found, budget)[0]:
            redone = second.patches[0].old is not None and second.patches[0].old == first.patches[0].new
            if not redone and not (hold_back and second.rank >= (0, 0)):
                yield Proposal(first.patches + second.patches, second.task, first.cues + second.cues)


def written(task: Task, proposal: Proposal) -> tuple[Fix, Task] | None:
    """The proposal made in the task's texts, and the task that those then give. None if it cannot be written."""
    changes: list[LineChange] = []
    fixed = task
    for patch in proposal.patches:
        if (edit := edit_for(fixed, patch)) is None:
            return None
        source, line = edit.applied(fixed.source), edit.line(fixed.source)
        grown = getattr(source, edit.file).count("\n") - getattr(fixed.source, edit.file).count("\n")
        changes = [
            replace(each, line=each.line + grown) if each.file == edit.file and each.line >= line else each
            for each in changes
        ]
        changes.append(LineChange(patch.kind, edit.file, line, patch.describe(task)))
        try:
            fixed = parse_task(source)
        except InputError:
            return None
    reason = " ".join(dict.fromkeys(filter(None, (cues.reason for cues in proposal.cues))))
    if proposal.bonus == _LEFT_UNSOLVABLE:
        reason = f"{reason.partition(' But ')[0] or 'It fits.'} But the task then has no plan."
    if proposal.rank[0]:
        goal = any(patch.site.owner == GOAL for patch in proposal.patches)
        reason = "This gives up a part of the goal." if goal else "This only drops a condition that fails."
    return Fix(tuple(changes), reason, -proposal.rank[1], fixed.source, task.source), fixed


def distinct(fixes: Iterable[Fix]) -> Iterator[Fix]:
    seen = set()
    for fix in fixes:
        if (summaries := frozenset(change.summary for change in fix.changes)) not in seen:
            seen.add(summaries)
            yield fix
