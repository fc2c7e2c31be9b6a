"""The chosen plan, checked line by line: whatever stands among its steps is a step, is explained, or is a doubt.

This does not depend on how the plan was put together, so a line that the other passes missed cannot be lost.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from planloop.planning import LineDoubt, Span
from planloop.reading.choice import Candidate
from planloop.reading.lexicon import WrittenStep
from planloop.reading.lines import COUNT, REPETITION
from planloop.reading.listings import AnswerReader, Entry
from planloop.reading.outline import AnswerLine, is_under
from planloop.reading.tokens import Tokens
from planloop.reading.words import key_of

_LONGEST_STRAY = 12
"""The words that a line outside any list may have, and still be taken for a step that cannot be read."""

_BLOCK_MARGIN = 20

_Role: TypeAlias = Literal["inside", "note", "edge", "outside"]
"""A line stands among the steps; or under one, which it explains; or touches the first or last; or is further off."""


@dataclass
class Audit:
    """The plan's steps; each doubt with its line and the word in question; and the lines that are mere remarks."""

    steps: list[WrittenStep] = field(default_factory=list)
    doubts: list[tuple[LineDoubt, Span, str]] = field(default_factory=list)
    remarks: list[Span] = field(default_factory=list)

    def doubt(self, kind: LineDoubt, line: AnswerLine, word: str = "") -> None:
        self.doubts.append((kind, (line.body, line.end), word))


def audit(answer: AnswerReader, plan: Candidate, candidates: list[Candidate]) -> Audit:
    found = Audit()
    entries = _without_echoes([entry for entry in plan.entries if entry.read.steps])
    in_plan = {step for entry in entries for step in entry.read.steps}
    for line, read, *_ in entries:
        found.steps += read.steps
        for kind, word in read.doubts:
            found.doubt(kind, line, word)
        if read.voice == "mention" and "prose" not in plan.traits:
            found.doubt("guessed", line)
        elif read.matched and not in_plan.issuperset(read.mentioned):
            found.doubt("passed-over", line)
    items = [entry for entry in plan.entries if entries and not entry.read.steps]
    found.remarks = [(entry.line.start, entry.line.end) for entry in items]
    # JSON has no remarks.
    found.doubts += [("passed-over", (each.line.body, each.line.end), "") for each in items if each.declared]
    for line, near, role in _other_lines(answer, plan, entries, candidates):
        match _judge(answer, line, near, in_plan, role):
            case "step":
                found.steps += answer.read(line).steps
            case "count" | "passed-over" as kind:
                found.doubt(kind, line)
    found.doubts += [("unread", step.span, "") for step in found.steps if not step.action]
    found.steps.sort(key=lambda step: step.span[0])
    return found


def _without_echoes(entries: list[Entry]) -> list[Entry]:
    """An item may tell the result of the one before ("A is now stacked on B"), or look ahead to the next."""
    kept: list[Entry] = []
    for entry, following in zip(entries, [*entries[1:], None], strict=False):
        steps, voice = entry.read.steps, entry.read.voice
        if voice == "mention" and kept and {*steps} <= {*kept[-1].read.steps}:
            continue
        if following and steps[-1].action and steps[-1] == following.read.steps[0]:
            if voice != "order" and len(steps) == 1 and following.read.voice == "order":
                continue
            if steps[0] != steps[-1]:
                entry = entry._replace(read=entry.read._replace(steps=steps[:-1]).doubting("guessed"))
        kept.append(entry)
    return kept


def _other_lines(
    answer: AnswerReader, plan: Candidate, entries: list[Entry], candidates: list[Candidate]
) -> Iterator[tuple[AnswerLine, list[Entry], _Role]]:
    """Each line that gave no step, in the plan or beside it, with the entries on either side and its role."""
    lines, section = answer.lines, plan.section
    margin = _BLOCK_MARGIN if section.is_block else 1
    first = bisect_left(lines, plan.span[0], key=lambda line: line.end) - margin
    last = bisect_left(lines, plan.span[1], key=lambda line: line.start) + margin
    starts, items = [entry.line.start for entry in entries], {entry.line for entry in plan.entries}
    # Where another list ends just before this one, the choice between them has its own doubts.
    others = {each.entries[-1].line for each in candidates if each.span < plan.span and "prose" not in each.traits}
    for line in lines[max(0, first) : last]:
        place = bisect_right(starts, line.start)
        near, above = entries[max(0, place - 1) : place + 1], entries[place - 1] if place else None
        is_read = above is not None and (line is above.line or line.start < above.read.steps[-1].span[1])
        is_dropped = any(start <= line.start < end for start, end in plan.dropped)
        if not near or is_read or is_dropped or line in others or not section.start <= line.start < section.end:
            continue
        if line not in items and above and (line.start < above.span[1] or is_under(above.line, line)):
            yield line, near, "note"
        elif line in items or 0 < place < len(entries):
            yield line, near, "inside"
        else:
            touches = answer.text.count("\n", *sorted((line.start, near[0].line.start))) <= 1
            yield line, near, "edge" if touches else "outside"


def _judge(answer: AnswerReader, line: AnswerLine, near: list[Entry], in_plan: set[WrittenStep], role: _Role) -> str:
    """What a line that gave no step is: "count" or "passed-over" for a doubt, "step" if it is one, or else ""."""
    text = answer.text[line.body : line.end]
    if (COUNT.search(text) or REPETITION.search(text)) and _asks_to_repeat(answer.tokens(line)):
        return "count"
    if (role in ("note", "outside") or line.title) and not answer.may_give_steps(line):
        return ""
    read = answer.read(line)
    is_order = read.voice == "order" and bool(read.steps) and not line.title
    if role == "outside" and not (is_order and read.matched):
        return ""
    if spoken := {step for step in (*read.steps, *read.mentioned) if step.action}:
        # An order must be one of the steps beside it. Talk may be of any step of the plan.
        known = {step for entry in near for step in entry.read.steps} if is_order else in_plan
        return "" if known >= spoken else "passed-over"
    tokens = answer.tokens(line)
    is_fact = key_of([tokens.word(tokens.word(0) == "(")]) in answer.lexicon.predicates
    if role == "note" or line.title or is_fact or (role == "edge" and not is_order) or tokens.has_state_label():
        return ""
    names = tokens.names_and_words(0, len(tokens))[0]
    is_like_a_step = (names or text.startswith("(")) and len(tokens) <= _LONGEST_STRAY
    if is_order and is_like_a_step and line.kind == near[0].line.kind == "plain":
        return "passed-over" if any(mark in text for mark in ":!?") else "step"
    if not is_order and tokens.describes(0, len(tokens), in_own_terms=True):
        return ""
    is_between = role == "inside" and near[0].line.start < line.start < near[-1].line.start
    return "passed-over" if names or is_between else ""


def _asks_to_repeat(tokens: Tokens) -> bool:
    """ "Do this 3 times" does, but not "no block is moved twice", nor a line that only names the object x3."""
    words = tokens.names_and_words(0, len(tokens))[1]
    is_statement = not {"is", "are", "was", "no", "not", "never"}.isdisjoint(words)
    rest = " ".join(words) if tokens.text.isascii() else "".join(words)
    return not is_statement and bool(COUNT.search(rest) or REPETITION.search(rest) or not words[1:])
