"""Finds the PDDL definitions in a model's reply, among prose and code fences, without mending them."""

import re
from dataclasses import dataclass
from textwrap import dedent

_OPENING = re.compile(r"\(\s*define(?:\s|;[^\n]*+)*+\(\s*(domain|problem)\b", re.IGNORECASE)
_FENCE = re.compile(r"```+|~~~+")
_SECTION = re.compile(r"\(\s*:")
_COMMENT = re.compile(r";[^\n]*")
_COMMENT_LINE = re.compile(r"^[^\S\n]*;[^\n]*", re.MULTILINE)


@dataclass(frozen=True)
class Definition:
    """A `(define …)` of the `kind` "domain" or "problem". It is `cut_off` if the reply ends in the middle of it."""

    kind: str
    text: str
    cut_off: bool = False

    @property
    def tokens(self) -> str:
        """What is left without comments, layout and case. Two versions of a file differ in these."""
        return " ".join(re.findall(r"[()]|[^\s()]+", _COMMENT.sub("", self.text).lower()))


def definitions_in(reply: str) -> list[Definition]:
    """The definitions, in order. A mention such as "(define (problem p) ...)" has no section, and is left out."""
    uncommented = _COMMENT_LINE.sub(lambda comment: " " * len(comment[0]), reply)
    openings = list(_OPENING.finditer(uncommented))
    limits = [*(opening.start() for opening in openings[1:]), len(reply)]
    found, fences, counted = [], 0, 0
    for opening, limit in zip(openings, limits, strict=False):
        start = opening.start()
        fences, counted = fences + len(_FENCE.findall(reply, counted, start)), start
        fence = _FENCE.search(uncommented, start, limit)
        stretch = reply[start : fence.start() if fence else limit]
        end, cut_off = _end_of_brackets(stretch), False
        if end is None:
            # Either a bracket was forgotten, or the reply was cut off inside a code block or an expression.
            end = stretch.rfind(")") + 1
            cut_off = not fence and limit == len(reply) and (fences % 2 == 1 or "(" in stretch[end:])
        if cut_off or _SECTION.search(stretch, 0, end):
            found.append(Definition(opening[1].lower(), _dedented(reply, start, start + end), cut_off))
    return found


def _end_of_brackets(text: str) -> int | None:
    """Where the definition that opens the text ends, or None if it is never closed.

    One bracket too many closes it early. It goes on if PDDL follows, so that the parser can point at that bracket.
    """
    depth, code = 0, _COMMENT.sub(lambda comment: " " * len(comment[0]), text)
    for bracket in re.finditer("[()]", code):
        depth += 1 if bracket[0] == "(" else -1
        if depth == 0:
            rest = code[bracket.end() :].lstrip()
            # The surplus bracket tells "(on a b)))" from a remark such as "(I left out the costs.)".
            has_surplus = rest.startswith(("(", ")")) and rest.count(")") > rest.count("(")
            goes_on = has_surplus or rest.startswith(":") or _SECTION.match(rest)
            return code.rfind(")") + 1 if goes_on else bracket.end()
    return None


def _dedented(reply: str, start: int, end: int) -> str:
    """The text from `start` to `end`, without the indentation that a code block has inside a Markdown list."""
    before = reply[reply.rfind("\n", 0, start) + 1 : start]
    return dedent((before if before.isspace() else "") + reply[start:end]).strip() + "\n"
