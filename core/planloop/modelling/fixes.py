"""A fix: a proposal that has been made in the user's own text, with sentences that describe it."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Literal

from planloop.errors import InputError
from planloop.modelling.editing import edited
from planloop.modelling.patches import EFFECT_PARTS, GOAL, PARAMETERS, TIMES, Patch, PatchKind, PatchSite
from planloop.modelling.ranking import Proposal
from planloop.modelling.sentences import joined, listed, say
from planloop.parsing import parse_task
from planloop.planning.effects import When
from planloop.planning.task import Task, TaskSource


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


def written(task: Task, proposal: Proposal) -> Fix | None:
    """The proposal made in the task's texts. None if it cannot be written there."""
    made: list[LineChange] = []
    fixed = task
    for change in proposal.changes:
        # Each run of like patches gets one sentence. A move or an exchange is one, though it has several sites.
        runs = [list(run) for _, run in groupby(change, key=lambda patch: (patch.kind, patch.site))]
        if change[0].kind in ("wrong-time", "exchanged-variables"):
            runs = [list(change)]
        for patches in runs:
            for patch in patches:
                place, text = fixed.locations.find(patch.site.owner), edited(fixed, patch)
                if place is None or text is None:
                    return None
                old, new = getattr(fixed.source, place.file).splitlines(), text.splitlines()
                line = next((n for n, pair in enumerate(zip(old, new, strict=False), 1) if pair[0] != pair[1]), 1)
                # A line that was added or removed here moves the earlier changes below it.
                for number, earlier in enumerate(made):
                    if earlier.file == place.file and earlier.line >= line:
                        made[number] = replace(earlier, line=earlier.line + len(new) - len(old))
                if patch is patches[0]:
                    made.append(LineChange(patch.kind, place.file, line, _instruction(task, patches)))
                try:
                    fixed = parse_task(replace(fixed.source, **{place.file: text}))  # type: ignore[arg-type]
                except InputError:
                    return None
    summary = joined(task, (say(task, f"on-{each.file}-line", change=each.summary, line=each.line) for each in made))
    reason = joined(task, dict.fromkeys(proposal.reasons))
    return Fix(tuple(made), summary, reason, proposal.score, fixed.source, task.source)


def _instruction(task: Task, patches: list[Patch]) -> str:
    """Such as "Add (clear ?y) to the effect of unstack"."""
    first, site = patches[0], patches[0].site
    if first.kind == "wrong-time":
        times = {"old": TIMES[site.part], "new": TIMES[patches[-1].site.part]}
        return say(task, "move", literal=first.old, action=site.owner, **times)
    if first.kind == "exchanged-variables":
        return say(task, "exchange", variables=listed(task, (each.name for each in site.variables)), action=site.owner)
    old, new = listed(task, (each.old for each in patches)), listed(task, (each.new for each in patches))
    key = "add" if first.old is None else "remove" if first.new is None else "change"
    return say(task, key, old=old, new=new, where=_describe_site(task, site))


def _describe_site(task: Task, site: PatchSite) -> str:
    if site.owner not in task.domain.actions:
        return say(task, "the-goal") if site.owner == GOAL else site.owner
    if site.part == PARAMETERS:
        return say(task, "the-parameters", action=site.owner)
    timed = "timed-" if task.domain.actions[site.owner].durative else ""
    part = "effect" if site.part in EFFECT_PARTS else "precondition"
    where = say(task, f"the-{timed}{part}", action=site.owner, time=TIMES[site.part])
    if site.within is None:
        return where
    return say(task, "within", keyword="when" if isinstance(site.within, When) else "forall", where=where)
