"""A fix with its diff, a file with its changes, and the reason for no plan, as HTML. All the user's text is escaped."""

import html
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile

from planloop.errors import Diagnostic
from planloop.modelling import Fix, NoPlan

_AROUND = 70
"""The characters of a long line that are shown on each side of a change."""

_PIECES = re.compile(r"\(not \([^()]*\)\)|\([^()]*\)|[^\s()]+|.")
"""A literal is one piece, so that a change marks all of it."""


def fix_html(fix: Fix) -> str:
    summary = " ".join(f"<b>{with_code(each.summary)}</b> ({each.file}, line {each.line})." for each in fix.changes)
    texts = ((fix.original.domain, fix.domain_text), (fix.original.problem, fix.problem_text))
    diffs = "".join(f'<div class="pl-diff">{"".join(_changes(old, new))}</div>' for old, new in texts if old != new)
    return f'<div class="pl-fix"><p>{summary}</p><p class="pl-reason">{with_code(fix.reason)}</p>{diffs}</div>'


def chain_html(why: NoPlan, linked: bool) -> str:
    """The chain as a list. If `linked`, each line is a button, which moves the workbench's editor there."""
    items = []
    for link in why.links:
        tag = "button" if linked else "small"
        place = f'<{tag} data-file="{link.file}" data-line="{link.line}">{link.file}, line {link.line}</{tag}>'
        items.append(f"<li>{with_code(link.text)} {place if link.file else ''}</li>")
    return f'<ol class="pl-chain" aria-label="Why there is no plan">{"".join(items)}</ol>'


def listing_html(before: str, after: str, diagnostics: Sequence[Diagnostic]) -> str:
    """A whole file, with the lines that changed since `before`, and each diagnostic under its line."""
    old, new, rows = before.splitlines(), after.splitlines(), []
    for number, mark, line, _ in _lines(old, new, SequenceMatcher(None, old, new).get_opcodes()):
        rows.append(_row("" if mark == "-" else number, mark, html.escape(line)))
        for each in diagnostics:
            if mark != "-" and min(each.line, len(new)) == number:
                rows.append(_row("", "↑", html.escape(f"{each.severity}: {each.cause}"), f"pl-on-{each.severity}"))
    return f'<div class="pl-diff">{"".join(rows)}</div>' if rows else "<div></div>"


def with_code(sentence: str) -> str:
    """The sentence with the PDDL in it, which is whatever stands in brackets, set as code."""
    depth, pieces = 0, []
    for piece in re.split(r"([()])", sentence):
        opening = "<code>" if piece == "(" and depth == 0 else ""
        closing = "</code>" if piece == ")" and depth == 1 else ""
        depth += (piece == "(") - (piece == ")")
        pieces.append(opening + html.escape(piece) + closing)
    return "".join(pieces)


def _changes(before: str, after: str) -> Iterator[str]:
    """The changed lines, with one more on each side, less the indentation that they share."""
    old, new = before.splitlines(), after.splitlines()
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(1):
        lines = list(_lines(old, new, group))
        margin = min((len(line) - len(line.lstrip()) for _, _, line, _ in lines if line.strip()), default=0)
        yield from (_row(number, mark, _marked(line[margin:], other[margin:])) for number, mark, line, other in lines)


def _lines(
    old: list[str], new: list[str], opcodes: Sequence[tuple[str, int, int, int, int]]
) -> Iterator[tuple[int, str, str, str]]:
    """Each line of a diff: its number, "-", "+" or " ", its text, and that of the line opposite it, if there is one."""
    for tag, first, last, start, end in opcodes:
        paired = last - first == end - start
        if tag != "equal":
            yield from ((at + 1, "-", old[at], new[at - first + start] if paired else "") for at in range(first, last))
        mark = " " if tag == "equal" else "+"
        yield from ((at + 1, mark, new[at], old[at - start + first] if paired else "") for at in range(start, end))


def _row(number: object, mark: str, shown: str, kind: str = "") -> str:
    kind = {"+": "pl-in", "-": "pl-out"}.get(mark, kind)
    return f'<div class="{kind}"><span>{number}</span><span>{mark}</span><span>{shown}</span></div>'


def _marked(line: str, other: str) -> str:
    """The line, in which the part that the other lacks is marked. Far from that part, a long line is cut short."""
    pieces, others = _PIECES.findall(line), _PIECES.findall(other or line[: len(line) - len(line.lstrip())])
    first = _shared(pieces, others) if line != other else 0
    last = len(pieces) - _shared(pieces[first:][::-1], others[first:][::-1])
    start, middle, end = ("".join(part) for part in (pieces[:first], pieces[first:last], pieces[last:]))
    start = start if len(start) <= _AROUND else f"…{start[-_AROUND:]}"
    end = end if len(end) <= 2 * _AROUND else f"{end[:_AROUND]}…"
    return html.escape(start) + (f"<mark>{html.escape(middle)}</mark>" if middle else "") + html.escape(end)


def _shared(one: list[str], other: list[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))
