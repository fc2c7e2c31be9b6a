"""The chosen plan, checked line by line: whatever stands among its steps is a step, is explained, or is a doubt.

This does not depend on how the plan was put together, so a line that the other passes missed cannot be lost.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias

from planloop.planning.plan import LineDoubt, Span
from planloop.reading import cues
from planloop.reading.choice import Candidate
from planloop.reading.lexicon import WrittenStep
from planloop.reading.listings import Answer, Entry
from planloop.reading.outline import AnswerLine, is_under
from planloop.reading.tokens import Tokens
from planloop.reading.words import key_of

_LONGEST_STRAY = 12
"""The words that a line outside any list may have, and still be taken for a step that cannot be read."""

_BLOCK_MARGIN = 20

_Role: TypeAlias = Literal["inside", "note", "edge", "outside"]
"""A line stands among the steps; or under one, which it explains; or touches the first or last; or is further off."""


class Doubted(NamedTuple):
    span: Span
    kind: LineDoubt
    word: str = ""


def audit(answer: Answer, plan: Candidate, candidates: list[Candidate]) -> tuple[list[WrittenStep], list[Doubted]]:
    """The plan's steps, and the doubts about its lines."""
    entries: list[Entry] = []
    for entry in plan.entries:
        # An item may only tell the result of the one before, as in "A is now stacked on B".
        is_echo = entry.read.voice == "mention" and entries and {*entry.read.steps} <= {*entries[-1].read.steps}
        entries += [entry] if entry.read.steps and not is_echo else []
    steps, doubts = [step for entry in entries for step in entry.read.steps], []
    for line, read, *_ in entries:
        doubts += [Doubted(line.span, kind, word) for kind, word in read.doubts]
        if read.voice == "mention" and "prose" not in plan.traits:
            doubts.append(Doubted(line.span, "guessed"))
        elif read.matched and not plan.known.issuperset(read.mentioned):
            doubts.append(Doubted(line.span, "passed-over"))
    # JSON has no remarks, so an entry of it that gives no step has been passed over.
    doubts += [Doubted(e.line.span, "passed-over") for e in plan.entries if steps and e.declared and not e.read.steps]
    # A list that begins at 2 may have left its first step in the words that introduce it.
    number, start = plan.entries[0].number or 0, plan.span[0]
    if number > 1 and (lost := re.compile(rf"\b{number - 1}[.):] .*\s*$").search(answer.text, start - 200, start)):
        doubts.append(Doubted(lost.span(), "passed-over"))
    for before, entry in pairwise(plan.entries):
        doubts += _between(answer.text, before, entry)
    for line, near, role in _other_lines(answer, plan, entries, candidates):
        match _judge(answer, line, near, plan.known, role):
            case "step":
                steps += answer.read(line).steps
            case "count" | "passed-over" as kind:
                doubts.append(Doubted(line.span, kind))
    doubts += [Doubted(step.span, "unread") for step in steps if not step.action]
    return sorted(steps, key=lambda step: step.span[0]), doubts


def _between(text: str, before: Entry, entry: Entry) -> Iterator[Doubted]:
    """The doubts that arise from one entry following another."""
    earlier, later = before.read, entry.read
    # "Rinse A and pick it up" may only look ahead to the next item, "pick up A".
    is_restated = later.matched and earlier.steps[-1:] == later.steps[:1]
    may_look_ahead = len(earlier.steps) > 1 or (later.orders and not earlier.orders)
    if is_restated and may_look_ahead:
        yield Doubted(before.line.span, "guessed")
    # Where the numbers skip one, any words after the last step may be the step that is missing.
    rest = (earlier.steps[-1].span[1] if earlier.steps else before.line.body, entry.line.start)
    if before.number and (entry.number or 0) > before.number + 1 and re.search(r"[^\W\d_]", text[slice(*rest)]):
        yield Doubted((before.line.body, entry.line.start), "passed-over")


def _other_lines(
    answer: Answer, plan: Candidate, entries: list[Entry], candidates: list[Candidate]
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


def _judge(answer: Answer, line: AnswerLine, near: list[Entry], in_plan: set[WrittenStep], role: _Role) -> str:
    """What a line that gave no step is: "count" or "passed-over" for a doubt, "step" if it is one, or else ""."""
    text = answer.text[line.body : line.end]
    if _asks_to_repeat(text) and _asks_to_repeat(_without_names(answer.tokens(line))):
        return "count"
    if (role in ("note", "outside") or line.title) and not answer.may_give_steps(line):
        return ""
    read = answer.read(line)
    is_order = read.orders and not line.title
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


def _asks_to_repeat(text: str) -> bool:
    """Whether the words ask for a repetition: "do this 3 times" does, but "no block is moved twice" does not."""
    speaks_of_it = cues.find("counts.count", text) or cues.find("counts.repetition", text)
    return bool(speaks_of_it) and not re.search(r"\b(is|are|was|no|not|never)\b", text, re.IGNORECASE)


def _without_names(tokens: Tokens) -> str:
    """The line's other words, since an object may be called x3."""
    names, words = tokens.names_and_words(0, len(tokens))
    return (" " if tokens.text.isascii() else "").join(words) if names else tokens.text
