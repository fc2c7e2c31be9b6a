"""Which list of steps an answer puts forward as its plan. Only the answer's form and its own words decide.

Listings that continue each other are joined into candidates. Each candidate scores by its traits. The highest score
wins, and of equal ones the last. Another candidate that comes close is a rival, and so a doubt.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from planloop.planning.plan import Span, Standing
from planloop.reading import cues
from planloop.reading.document import Section
from planloop.reading.introductions import Gap, cue_of
from planloop.reading.lexicon import WrittenStep
from planloop.reading.listings import Answer, Entry
from planloop.reading.outline import PLAN_HEADING

SCORES = {
    # What the answer says of a list.
    "marked": 30,  # It stands between the plan markers.
    "final": 3,
    "draft": -1,
    "working": -1,  # It is called reasoning, an outline or the like.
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
    # How it looks.
    "short": -2,  # It has at most half the steps of the longest list.
    "excerpt": -2,
    "unsound": -4,  # A third of its steps cannot be read, or name no objects of the task.
    "prose": -6,
    "unread": -4,  # None of its steps can be read.
}

_CLEAR_LEAD = 3
"""A list that scores this much less than the chosen one is no rival."""

_MOST_CORRECTIONS = 20
ASIDES = frozenset({"counterexample", "supposition", "options", "state"})
_STANDINGS: dict[str, Standing] = {
    "counterexample": "counterexample",
    "supposition": "supposition",
    "after-end": "after-end",
    "alternative": "alternative",
    **dict.fromkeys(("superseded", "rejected", "draft"), "draft"),
    **dict.fromkeys(("check", "options", "state", "excerpt", "prose", "unsound"), "commentary"),
}


@dataclass(eq=False)
class Candidate:
    """One statement of a plan: a listing, or several that continue each other. `gap` is the prose before it.

    `dropped` is what corrections took back. It is `joined` if it is not sure that its parts belong together.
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
    def score(self) -> int:
        return sum(SCORES.get(trait, 0) for trait in self.traits)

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
        is_few = 2 * count <= len(other.steps) + 1 and all(s in other.known or not s.action for s in self.steps)
        return count > 0 and (is_few or self.steps == other.steps[:count])

    def is_rival_of(self, chosen: Candidate) -> bool:
        """Whether it might as well be the plan, or a part of it."""
        is_option = bool(self.traits & {"draft", "alternative"}) and not self.traits & {"rejected", "superseded"}
        is_option &= not chosen.traits & {"final", "marked"}
        is_announced = bool(self.traits & {"final", "revision"}) and "final" not in chosen.traits
        is_put_forward = is_option or ("final" in self.traits and "superseded" not in self.traits)
        if self.repeats(chosen) or (self.is_excerpt_of(chosen) and not is_put_forward):
            return False
        is_later = self.span > chosen.span and not self.traits & (ASIDES | {"rejected"})
        if "marked" in chosen.traits and "marked" not in self.traits:
            return is_later and is_announced  # Only the block counts, but a plan that follows it is worth a word.
        if is_later and (is_announced or not self.traits & {"prose", "unsound", "draft", "after-end"}):
            return "check" not in self.traits or not chosen.known >= self.known
        if "working" in self.traits and "plan" in chosen.traits:
            return False
        shares_block = "marked" in self.traits and self.section is chosen.section and "prose" not in self.traits
        return is_option or shares_block or self.score > chosen.score - _CLEAR_LEAD

    def standing(self, chosen: Candidate | None) -> Standing:
        if self is chosen or (chosen and self.repeats(chosen)):
            return "chosen" if self is chosen else "repeat"
        unlabelled: Standing = "commentary" if chosen and self.span > chosen.span else "draft"
        return next((standing for trait, standing in _STANDINGS.items() if trait in self.traits), unlabelled)


def candidates_in(answer: Answer) -> list[Candidate]:
    """The candidates, in order and with all their traits."""
    candidates = []
    plan: Candidate | None = None
    talk: Candidate | None = None  # Talk may stand between the parts of a plan, so the two are kept apart.
    for listing in answer.listings:
        is_talk, start = _is_talk(answer, listing), listing[0].span[0]
        # A listing that begins at 2 or more may be numbered on from steps that could not be read.
        earlier = [talk] if is_talk else [plan, talk] if (listing[0].number or 0) > 1 else [plan]
        for each in filter(None, earlier):
            if _extend(each, listing, Gap(answer.text, each.span[1], start)):
                break
        else:
            before = plan or (talk if is_talk else None)
            gap = Gap(answer.text, before.span[1] if before else 0, start)
            each = Candidate([*listing], gap, _traits(listing[0], gap, before))
            candidates.append(each)
        plan, talk = (plan, each) if is_talk else (each, None)
    candidates = [each for each in candidates if _is_list(each.entries)]
    _note_forms(answer, candidates)
    _note_afterthoughts(answer, candidates)
    return candidates


def _is_list(entries: list[Entry]) -> bool:
    """Whether it has a step, or is mostly commands, or stands for an empty plan."""
    is_empty = entries[0].line.kind == "plain" and not entries[0].read.steps
    return is_empty or any(e.read.matched for e in entries) or 2 * sum(e.read.orders for e in entries) > len(entries)


def _is_prose(entries: list[Entry]) -> bool:
    """Whether most of its steps are only picked out of talk. A numbered list may say "we"."""
    given = [each for each in entries if each.read.steps]
    told = sum(not each.read.orders and (each.number is None or each.read.voice == "mention") for each in given)
    return 2 * told > len(given)


def _is_talk(answer: Answer, listing: list[Entry]) -> bool:
    """Whether it is prose, or has no sound step. What may be a faulty piece of a longer list is no talk."""
    first, steps = listing[0], [step for entry in listing for step in entry.read.steps]
    if first.line.number and (len(listing) == len(steps) == 1 or first.line.number > 1):
        return False
    is_lone = len(steps) == 1 and any(name in answer.lexicon.objects for name in steps[0].args)
    is_marked = first.section.opened_by == "start" and first.line.kind == "plain"
    return _is_prose(listing) or not (is_lone or is_marked or any(map(answer.lexicon.is_sound, steps)))


def _traits(first: Entry, gap: Gap, before: Candidate | None) -> set[str]:
    """What the prose before a candidate, and the markers around it, say of it."""
    cue, section = gap.cue, first.section
    if first.declared and first.read.steps and cue not in ("counterexample", "supposition", "draft", "alternative"):
        cue = "final"
    traits = {cue} if cue else set()
    is_new_section = before is None or before.section is not section
    if section.opened_by == "start":
        # The words before the markers matter only if they disown the block.
        traits = {"marked", *(traits & {"counterexample", "supposition"} if is_new_section else traits)}
    if before is None:
        return traits
    if traits & {"check", "alternative", "working"}:
        is_revision = gap.rejects or ("check" not in traits and cues.find("prose.revision", gap.words) is not None)
    else:
        is_announced = traits or gap.leads_to_list or cues.find("prose.revision", gap.words)
        is_revision = bool(is_announced) and not traits & ASIDES and gap.revises
    if is_revision or PLAN_HEADING.search(gap.text):
        traits.add("revision")
    elif is_new_section and before.section.closed_by == "end" and not traits & {"marked", "final"}:
        traits.add("after-end")
    elif not traits and gap.announces_something:
        traits.add("unannounced")
    return traits


def _extend(candidate: Candidate, listing: list[Entry], gap: Gap) -> bool:
    """Adds the listing to the candidate if it is numbered on from it, corrects its end, or is its next part."""
    entries, first, last = candidate.entries, listing[0], candidate.entries[-1]
    number, reached = first.number or 0, last.number or 0
    if first.section is not last.section or gap.cue in ("counterexample", "supposition", "options", "alternative"):
        return False
    starts_again = len(_opening(listing)) > 1 and _opening(listing) == _opening(entries)
    # Lines without a number of their own share that of their title.
    is_numbered_on = 0 < reached < number or (0 < reached == number and first.line.number is None)
    if is_numbered_on and (first.line.number == number or not starts_again):
        entries += listing
        return True
    if candidate.traits & ASIDES - {"state"} or first.line.kind != last.line.kind:
        return False
    if 1 < number <= reached and gap.revises and gap.cue != "check":
        while entries and (entries[-1].number or 0) >= number:
            start = entries.pop().span[0]
        candidate.dropped = [*candidate.dropped[-_MOST_CORRECTIONS:], (start, first.span[0])]
    elif number > 1 or not _is_next_part(last, listing, gap, starts_again):
        return False
    elif gap.words and first.actor == last.actor:
        recent = {entry.read.steps for entry in entries[-200:]}
        candidate.joined |= gap.cue == "plan" or 2 * sum(e.read.steps in recent for e in listing) > len(listing) > 1
    entries += listing
    return True


def _opening(entries: list[Entry]) -> list[WrittenStep]:
    """The first two steps, which may be on one line."""
    return [step for entry in entries[:2] for step in entry.read.steps[:2]][:2]


def _is_next_part(last: Entry, listing: list[Entry], gap: Gap, starts_again: bool) -> bool:
    """Whether a listing that is not numbered on from the `last` entry is still a further part of the same plan."""
    first, is_marked = listing[0], last.section.opened_by == "start"
    is_named_part = cues.find("prose.part", gap.words) is not None  # As in "Phase 2" and "the remaining steps".
    if starts_again:
        return is_named_part or (is_marked and not gap.words and first.number is None)
    if PLAN_HEADING.search(gap.text) or gap.cue in ("draft", "final"):
        return False
    touches = "\n\n" not in gap.text.replace(" ", "") and not gap.leads_to_list
    if first.line.kind == "plain" and len(listing) == 1:  # Steps that come one at a time may have checks between them.
        label = gap.text.rpartition("\n")[2]  # As in "Key insight: unstack C first".
        return not (gap.rejects or cues.find("prose.revision", gap.words) or cue_of(label) == "check")
    if first.line.kind == "plain" and touches:
        return is_marked or not gap.revises
    if gap.revises or gap.cue in ("check", "working"):
        return False
    changes_actor = bool(last.actor and first.actor and last.actor != first.actor)
    return is_named_part or changes_actor or (gap.cue != "plan" and (first.number is None or gap.carries_on))


def _note_forms(answer: Answer, candidates: list[Candidate]) -> None:
    for each in candidates:
        if _is_prose(each.entries):
            each.traits.add("prose")
        if each.steps and 3 * sum(map(answer.lexicon.is_sound, each.steps)) <= 2 * len(each.steps):
            each.traits |= {"unsound"} if any(step.action for step in each.steps) else {"unsound", "unread"}
    lists = [each for each in candidates if not each.traits & (ASIDES | {"prose", "unsound"})]
    longest = max(lists, key=lambda each: len(each.steps), default=None)
    for each in candidates:
        if longest and not each.traits & {"final", "revision", "marked"}:
            each.traits |= {"short"} if 2 * len(each.steps) <= len(longest.steps) else set()
            each.traits |= {"excerpt"} if each.is_excerpt_of(longest) else set()


def _note_afterthoughts(answer: Answer, candidates: list[Candidate]) -> None:
    """What later words make of a list: they reject it, or give another in its place."""
    lists = [each for each in candidates if not each.traits & {"prose", "unread"}] or candidates
    if not lists:
        return
    closing = Gap(answer.text, lists[-1].span[1], answer.end)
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
