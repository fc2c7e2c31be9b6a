"""An answer's lines, each with its list marker, and which of them stand under which.

No Markdown parser is used, because the lists of models are seldom Markdown's: "Step 2:", "0.5:", bullets that are not
indented far enough, prose between two items.
"""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from planloop.reading import cues
from planloop.reading.times import opens_with_time

LineKind: TypeAlias = Literal["stage", "number", "bullet", "row", "heading", "plain"]
"""A "stage" is numbered in words or as a heading ("Step 2:", "## 2."), and so stands above a plain numbered list."""

PLAN_HEADING = re.compile(
    r"^[ \t]*+;[; \t]*+(?:(?:\w++ )?(?:solution|plan) (?:#?\d|found)|improving|cost = \d++ \(\w++ cost\)"
    r"|(?:an? )?(?:found (?:an? )?)?(?:better|shorter|cheaper|improved|new|next|second|third) (?:solution|plan))",
    re.IGNORECASE | re.MULTILINE,
)
"""A comment with which a planner ends one plan or begins another."""

_LINE = re.compile(r"[^\n]++")
_SYMBOL = r"[\u2600-\u27bf\u2b00-\u2bff\U0001f300-\U0001faff]\ufe0f?+"
_LETTER = r"(?:[ivx]{2,4}+|[a-z])"
_LEAD = re.compile(
    rf"(?P<indent>[ \t>]*+)(?P<heading>#{{1,6}}+\s++)?+(?:{_SYMBOL}\s*+(?=[\d*(`]|step))?+"
    rf"(?P<bullet>(?:[-*+•◦‣▪●·–→]|{_LETTER}[.)]|\({_LETTER}\)(?!\s*+(?:[;\[]|\(\w\))))\s++(?:\[[ x]\]\s++)?+)?+",
    re.IGNORECASE,
)
_NUMBER = re.compile(
    rf"[*_`]*+(?:\[?+(?:{cues.alternatives('lists.stage')})[\s_]*+#?+(?P<stage>\d{{1,9}}+)[*_]*+\s*+"
    r"(?:[:.)\]–—→-]|$|(?=\())"
    r"|(?P<nested>\d{1,9}+(?:\.\d{1,20}+)++[.:)]?+|\d{1,9}+[a-z][.)])(?=[\s(*])"
    r"|[(\[#]?+(?P<number>\d{1,9}+)[*_]*+(?:[.)\]]++:?+|\s?+:|\s[-–]\s|\t|\ufe0f?\u20e3|\s++(?=\([^\W\d]))"
    r"(?:\s*+[*_]*+step\s*+\d{1,9}+[*_]*+\s*+[:.–—-])?+)",
    re.IGNORECASE,
)
_NO_CONTENT = re.compile(
    r"\s*+(?:$|;|//|%|(?:```|~~~)[\w+-]*+\s*+$|" r"[|+][-+|:=\s]*+$|[-=]{3,}+\s*+$|[\u2500-\u257f\s]++$)"
)
_TITLE = re.compile(r"\s*+(?:\*\*[^*]++\*\*[\s:.]*+|.*:[*_\s]*+)$")
_UNDERLINE = re.compile(r" *+\n[-=]{3,}+ *+\n")
_DEEPEST_INDENT = 24


class AnswerLine(NamedTuple):
    """`body` is where the text after the list marker begins. A `title` is a heading, a line in bold, or one that ends
    in a colon."""

    start: int
    body: int
    end: int
    indent: int = 0
    kind: LineKind = "plain"
    number: int | None = None
    title: bool = False

    @property
    def span(self) -> tuple[int, int]:
        return self.body, self.end


def lines_in(text: str, start: int, end: int, *, timed: bool) -> list[AnswerLine]:
    """The lines, less blank ones, rules and most comments. In a `timed` text, the number in "2: …" is a time."""
    spans = (found.span() for found in _LINE.finditer(text, start, end))
    kept = (span for span in spans if not _NO_CONTENT.match(text, *span) or PLAN_HEADING.match(text, *span))
    return [_line(text, *span, timed) for span in kept]


def _line(text: str, start: int, end: int, timed: bool) -> AnswerLine:
    lead = _LEAD.match(text, start, end)
    assert lead is not None, "every part of the pattern is optional"
    first, body = lead.end("indent"), lead.end()
    indent = min(len(lead["indent"].expandtabs(4)), _DEEPEST_INDENT)
    if text.startswith("|", first):
        return AnswerLine(first, first, end, indent, "row")
    if text.startswith(";", first):
        return AnswerLine(first, end, end, 0, "heading", title=True)
    kind: LineKind = "bullet" if lead["bullet"] else "heading" if lead["heading"] else "plain"
    number = None
    if timed and opens_with_time(text, body, end):
        kind = "number" if kind == "plain" else kind
    elif found := _NUMBER.match(text, body, end):
        body, digits = found.end(), found["stage"] or found["number"]
        # The planner FF prints "step    0:" before its first step, and only the numbers after that.
        is_stage = (found["stage"] and "  " not in found[0]) or lead["heading"]
        kind = "bullet" if not digits else "stage" if is_stage else "number"
        number = int(digits) if digits else None
    title = bool(lead["heading"] or _TITLE.match(text, body, end) or _TITLE.match(text, lead.end(), end))
    title = title or (_UNDERLINE.match(text, end) is not None and not text[max(0, start - 2) : start].strip())
    return AnswerLine(first, body, end, indent, kind, number, title)


def reach_of(lines: Sequence[AnswerLine], start: int) -> int:
    """The place after the lines that stand under this one. For a table's first row, these are its other rows."""
    end = start + 1
    while end < len(lines) and is_under(lines[start], lines[end], is_first=end == start + 1):
        end += 1
    return end


def is_under(above: AnswerLine, line: AnswerLine, *, is_first: bool = False) -> bool:
    if "row" in (above.kind, line.kind):
        return line.kind == "row" and (above.kind in ("row", "stage") or above.title)
    if line.indent > above.indent:
        # The first line of an answer may have lost its indent, so the next number is never under it.
        return not (is_first and line.kind == above.kind and line.number and line.number - 1 == above.number)
    if above.kind == "stage" or (above.title and above.kind in ("plain", "heading")):
        is_subtitle = is_first and above.title and above.kind != "plain"
        is_title = line.kind == "heading" or (line.kind == "plain" and line.title and not is_subtitle)
        return not is_title and (line.kind != "stage" or above.kind != "stage")
    return above.kind == "number" and line.kind == "bullet" and line.indent == above.indent
