"""Which list of steps an answer puts forward as its plan. Only the answer's form and its own words decide.

Listings that continue each other are joined into candidates. Each candidate scores by its traits. The highest score
wins, and of equal ones the last. Another candidate that comes close is a rival, and so a doubt.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from planloop.planning import Span, Standing
from planloop.reading.document import Section
from planloop.reading.introductions import Gap
from planloop.reading.lexicon import WrittenStep
from planloop.reading.listings import AnswerReader, Entry
from planloop.reading.outline import PLAN_HEADING

SAID = {
    "marked": 30,  # It stands between the plan markers.
    "final": 3,
    "draft": -1,
    "working": -1,
    "unannounced": -1,  # It follows another list, and is introduced as something other than a plan.
    "alternative": -2,
    "check": -3,
    "after-end": -4,
    "superseded": -4,  # The writer had second thoughts, and gave another list.
    "rejected": -5,
    "counterexample": -9,
    "supposition": -9,
    "options": -9,
    "state": -9,
}
"""The scores for what the answer says of a list."""

FORM = {
    "short": -2,  # It has at most half the steps of the longest list.
    "excerpt": -2,
    "unsound": -4,  # A third of its steps cannot be read, or name no objects of the task.
    "prose": -6,
    "unread": -4,  # None of its steps can be read.
}
"""The scores for how it looks."""

CLEAR_LEAD = 3
"""A list that scores this much less than the chosen one is no rival."""

_MOST_CORRECTIONS = 20
ASIDES = frozenset({"counterexample", "supposition", "options", "state"})
_STANDINGS: dict[str, Standing] = {
    "counterexample": "counterexample",
    "supposition": "supposition",
    "after-end": "after-end",
    "alternative": "alternative",
    "superseded": "draft",
    "rejected": "draft",
    "draft": "draft",
    **dict.fromkeys(("check", "options", "state", "excerpt", "prose", "unsound"), "commentary"),
}


@dataclass(eq=False)
class Candidate:
    """One statement of a plan: a listing, or several that continue each other. `gap` is the text before it.

    `dropped` are the parts of the answer that a correction took back, up to where that correction begins.
    """

    entries: list[Entry]
    gap: Gap
    traits: set[str]
    dropped: list[Span] = field(default_factory=list)
    joined: bool = False

    @cached_property
    def steps(self) -> list[WrittenStep]:
        return [step for entry in self.entries for step in entry.read.steps]

    @cached_property
    def known(self) -> set[WrittenStep]:
        return set(self.steps)

    @property
    def span(self) -> Span:
        return self.entries[0].span[0], self.entries[-1].span[1]

    @property
    def section(self) -> Section:
        return self.entries[0].section

    @property
    def said(self) -> int:
        return sum(SAID.get(trait, 0) for trait in self.traits)

    @property
    def score(self) -> int:
        return self.said + sum(FORM.get(trait, 0) for trait in self.traits)

    def repeats(self, other: Candidate) -> bool:
        """Whether it has the other's steps, and no times of its own that differ."""
        return self.steps == other.steps and all(
            ours.time in (None, theirs.time) and ours.duration in (None, theirs.duration)
            for ours, theirs in zip(self.steps, other.steps, strict=True)
        )

    def is_excerpt_of(self, other: Candidate) -> bool:
        """Whether it is the other's beginning, or a few of its steps, or all of them without their times."""
        count = len(self.steps)
        if count >= len(other.steps):
            return self.repeats(other) and not other.repeats(self)
        is_few = 2 * count <= len(other.steps) + 1 and all(
            step in other.known or not step.action for step in self.steps
        )
        return count > 0 and (is_few or self.steps == other.steps[:count])

    def is_rival_of(self, chosen: Candidate) -> bool:
        """Whether it might as well be the plan, or a part of it."""
        is_option = bool(self.traits & {"draft", "alternative"}) and self.said > chosen.said - CLEAR_LEAD
        if self.repeats(chosen) or (self.is_excerpt_of(chosen) and self.said <= chosen.said and not is_option):
            return False
        is_later = self.span > chosen.span and not self.traits & (ASIDES | {"prose", "unsound", "rejected"})
        if "marked" in chosen.traits and self.section is not chosen.section and "marked" not in self.traits:
            # Only the block counts, but a plan that is put forward after it is worth a word.
            return is_later and bool(self.traits & {"final", "revision"})
        if is_later and not self.traits & {"draft", "after-end"}:
            return "check" not in self.traits or not chosen.known >= self.known
        shares_block = "marked" in self.traits and self.section is chosen.section
        is_close = self.score > chosen.score - CLEAR_LEAD
        return is_option or is_close or ("prose" not in self.traits and (shares_block or self.said > chosen.said))

    def standing(self, chosen: Candidate | None) -> Standing:
        if self is chosen or (chosen and self.repeats(chosen)):
            return "chosen" if self is chosen else "repeat"
        unlabelled: Standing = "commentary" if chosen and self.span > chosen.span else "draft"
        return next((standing for trait, standing in _STANDINGS.items() if trait in self.traits), unlabelled)


def candidates_in(answer: AnswerReader, sections: Sequence[Section]) -> tuple[list[Candidate], int]:
    """The candidates, in order and with all their traits; and where the answer ends, or makes up another task."""
    first = next((each[-1].span[1] for each in answer.listings if any(e.read.matched for e in each)), len(answer.text))
    end = next((each.start for each in sections if each.opened_by == "task" and each.start > first), len(answer.text))
    candidates = _joined(answer, (each for each in answer.listings if each[0].span[0] <= end))
    _note_forms(answer, candidates)
    _note_afterthoughts(answer.text, candidates, end)
    return candidates, end


def best_of(candidates: Sequence[Candidate]) -> Candidate | None:
    return max(reversed(candidates), key=lambda each: each.score, default=None)


def _joined(answer: AnswerReader, listings: Iterable[list[Entry]]) -> list[Candidate]:
    """A listing continues the `plan`, which is the last candidate that is more than talk; or the last candidate of
    all; or one that it is numbered on from. Failing that, it begins a candidate."""
    candidates: list[Candidate] = []
    plan = None
    for piece in listings:
        is_talk, start = _is_talk(answer, piece), piece[0].span[0]
        kin = next((each for each in candidates[-1:] if each is not plan), None) if is_talk else plan
        for run in dict.fromkeys(filter(None, [plan, *reversed(candidates[-3:])])):
            if _extend(run, piece, Gap.of(answer.text, run.span[1], start), alike=run is kin):
                break
        else:
            before = plan or kin
            gap = Gap.of(answer.text, before.span[1] if before else 0, start)
            run = Candidate([*piece], gap, _traits(piece[0], gap, before))
            candidates.append(run)
        plan = plan if is_talk else run
    return [each for each in candidates if _is_list(each.entries)]


def _is_list(entries: list[Entry]) -> bool:
    """Whether it has a step, or is mostly commands, or stands for an empty plan."""
    is_empty = entries[0].line.kind == "plain" and not entries[0].read.steps
    return is_empty or any(each.read.matched for each in entries) or 2 * sum(e.orders for e in entries) > len(entries)


def _is_prose(entries: list[Entry]) -> bool:
    """Whether its steps are only picked out of talk. A numbered list may say "we"."""
    given = [each for each in entries if each.read.steps]
    told = sum(not each.orders and (each.number is None or each.read.voice == "mention") for each in given)
    return 2 * told > len(given)


def _is_talk(answer: AnswerReader, piece: list[Entry]) -> bool:
    """A faulty step that stands alone is no talk, and nor is a line between the markers that cannot be read."""
    steps = [step for entry in piece for step in entry.read.steps]
    is_lone = len(steps) == 1 and any(name in answer.lexicon.objects for name in steps[0].args)
    is_marked = piece[0].section.opened_by == "start" and piece[0].line.kind == "plain"
    return _is_prose(piece) or not (is_lone or is_marked or any(map(answer.lexicon.is_sound, steps)))


def _traits(first: Entry, gap: Gap, before: Candidate | None) -> set[str]:
    cue, section = gap.cue, first.section
    if first.declared and first.read.steps and cue not in ("counterexample", "supposition", "draft", "alternative"):
        cue = "final"
    traits: set[str] = {cue} if cue else set()
    if section.opened_by == "start":
        # The words before the markers matter only if they disown the block.
        is_first = before is None or before.section is not section
        traits = {"marked", *(traits & {"counterexample", "supposition"} if is_first else traits)}
    if before is None:
        return traits
    if _is_revision(gap, traits):
        traits.add("revision")
    elif before.section is not section and before.section.closed_by == "end" and not traits & {"marked", "final"}:
        traits.add("after-end")
    elif not traits and gap.leads_to_list and gap.says_much:
        traits.add("unannounced")
    return traits


def _is_revision(gap: Gap, traits: set[str]) -> bool:
    """Whether a list is put forward as the plan after second thoughts, or is a planner's next."""
    if not gap.revises or traits & ASIDES:
        return PLAN_HEADING.search(gap.text) is not None
    if traits & {"check", "alternative", "working"}:
        return gap.rejects or ("check" not in traits and gap.announces_revision)
    return bool(traits) or gap.leads_to_list or gap.announces_revision or PLAN_HEADING.search(gap.text) is not None


def _extend(run: Candidate, piece: list[Entry], gap: Gap, *, alike: bool) -> bool:
    """Adds the piece to the run if it continues it, or corrects it from some number on."""
    first, number, known = piece[0], piece[0].number or 0, run.entries[-1].number or 0
    if not (alike or 0 < known <= number):
        return False
    is_aside = gap.cue in ("counterexample", "supposition", "options", "alternative")
    if first.section is not run.section or is_aside or (run.traits & ASIDES - {"state"} and not 0 < known < number):
        return False
    has_own_number = first.line.number == number and first.line.kind == run.entries[-1].line.kind
    by_actor = len({run.entries[-1].actor, first.actor} - {()}) == 2
    starts_again = len(piece) > 1 and [e.read.steps for e in piece[:2]] == [e.read.steps for e in run.entries[:2]]
    if 1 < number <= known and has_own_number and gap.revises and gap.cue != "check" and alike:
        while run.entries and (run.entries[-1].number or 0) >= number:
            start = run.entries.pop().span[0]
        run.dropped = [*(span for span in run.dropped[-_MOST_CORRECTIONS:] if span[0] < start), (start, first.span[0])]
    elif known and (number > known or (number == known and first.line.number is None)):
        if not has_own_number and (starts_again or not alike):
            return False
    elif alike and _is_next_part(run, piece, gap, starts_again=starts_again, by_actor=by_actor):
        recent = {entry.read.steps for entry in run.entries[-200:]}
        overlaps = 2 * sum(entry.read.steps in recent for entry in piece) > len(piece) > 1
        run.joined |= bool(gap.words) and (overlaps or gap.cue == "plan") and not by_actor
    else:
        return False
    run.entries += piece
    return True


def _is_next_part(run: Candidate, piece: list[Entry], gap: Gap, *, starts_again: bool, by_actor: bool) -> bool:
    """Whether a list that is not numbered on from the run is still a further part of it."""
    kind, number = piece[0].line.kind, piece[0].number
    if kind != run.entries[-1].line.kind or (number or 0) > 1 or PLAN_HEADING.search(gap.text):
        return False
    if starts_again:
        return gap.names_part or (not gap.words and number is None and "marked" in run.traits)
    if kind == "plain" and "\n\n" not in gap.text.replace(" ", "") and not gap.leads_to_list:
        return "marked" in run.traits or not gap.revises  # Little parts lines that touch.
    if kind == "plain" and len(piece) == 1 and gap.cue not in ("draft", "final"):
        return not (gap.rejects or gap.announces_revision)  # Steps that come one at a time have checks between them.
    if gap.revises or gap.cue in ("draft", "final", "check", "working"):
        return False
    return gap.names_part or by_actor or (gap.cue != "plan" and (number is None or gap.carries_on))


def _note_forms(answer: AnswerReader, candidates: list[Candidate]) -> None:
    for each in candidates:
        each.traits |= {"prose"} if _is_prose(each.entries) else set()
        sound = sum(map(answer.lexicon.is_sound, each.steps))
        if each.steps and 3 * sound <= 2 * len(each.steps):
            each.traits |= {"unsound"} if any(step.action for step in each.steps) else {"unsound", "unread"}
    lists = [each for each in candidates if not each.traits & (ASIDES | {"prose", "unsound"})]
    longest = max(lists, key=lambda each: len(each.steps), default=None)
    for each in candidates:
        if longest and not each.traits & {"final", "revision", "marked"}:
            each.traits |= {"short"} if 2 * len(each.steps) <= len(longest.steps) else set()
            each.traits |= {"excerpt"} if each.is_excerpt_of(longest) else set()


def _note_afterthoughts(text: str, candidates: list[Candidate], end: int) -> None:
    """What later words make of a list: they reject it, or give another in its place."""
    lists = [each for each in candidates if not each.traits & {"prose", "unread"}] or candidates
    if not lists:
        return
    closing = Gap.of(text, lists[-1].span[1], end)
    plan = lists[0]
    for each, after in zip(lists, [*(each.gap for each in lists[1:]), closing], strict=True):
        # After a check, "that is wrong" is said of the plan that was checked.
        plan = plan if each.traits & {"check", "excerpt"} else each
        if after.rejects:
            plan.traits.add("rejected")
    revisions = [place for place, each in enumerate(lists) if "revision" in each.traits]
    for each in lists[: max(revisions, default=0)]:
        if "marked" not in each.traits or "marked" in lists[revisions[-1]].traits:
            each.traits.add("superseded")
