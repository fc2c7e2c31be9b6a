"""Finds the PDDL definitions in a model's reply, among prose and code fences, without mending them."""

import re
from dataclasses import dataclass
from textwrap import dedent

_OPENING = re.compile(r"\(\s*define(?:\s|;[^\n]*+)*+\(\s*(domain|problem)\b", re.IGNORECASE)
_FENCE = re.compile(r"```+|~~~+")
_SECTION = re.compile(r"\(\s*:")
_TOKEN = re.compile(r";[^\n]*|[()]|[^\s();]+")
_COMMENT_LINE = re.compile(r"^[^\S\n]*;[^\n]*", re.MULTILINE)


@dataclass(frozen=True)
class Definition:
    """A `(define …)` of the `kind` "domain" or "problem". It is `cut_off` if the reply ends in the middle of it."""

    kind: str
    text: str
    cut_off: bool = False

    @property
    def tokens(self) -> tuple[str, ...]:
        """What is left without comments, layout and case. Two versions of a file differ in these."""
        return tuple(token.lower() for token in _TOKEN.findall(self.text) if not token.startswith(";"))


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
    depth, end = 0, 0
    for token in _TOKEN.finditer(text):
        if token[0].startswith(";"):
            continue
        goes_on = token[0][0] in "):" or _SECTION.match(text, token.start())
        if end and depth <= 0 and not goes_on:
            if token[0] != "(" or not _is_followed_by_pddl(text, token.start()):
                return end
            # The keyword or the surplus bracket ahead shows that the rest belongs here.
            return text.rfind(")") + 1
        depth = max(0, depth + (token[0] == "(") - (token[0] == ")"))
        end = token.end()
    return end if depth == 0 else None


def _is_followed_by_pddl(text: str, start: int) -> bool:
    """Tells "(on a b)))" from a remark in brackets, such as "(I left out the costs.)"."""
    return text.count(")", start) > text.count("(", start)


def _dedented(reply: str, start: int, end: int) -> str:
    """The text from `start` to `end`, without the indentation that a code block has inside a Markdown list."""
    before = reply[reply.rfind("\n", 0, start) + 1 : start]
    return dedent((before if before.isspace() else "") + reply[start:end]).strip() + "\n"
