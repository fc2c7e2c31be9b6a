"""A fix with its diff, a file with its changes, and the reason for no plan, as HTML. All the user's text is escaped."""

import html
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, takewhile

from planloop.errors import Diagnostic
from planloop.modelling import Fix, NoPlan

_AROUND = 70
"""The characters of a long line that are shown on each side of a change."""

_PIECES = re.compile(r"\s+|\(?[^\s()]+|[()]")


def fix_html(fix: Fix) -> str:
    summary = " ".join(f"<b>{with_code(each.summary)}</b> ({each.file}, line {each.line})." for each in fix.changes)
    texts = ((fix.original.domain, fix.domain_text), (fix.original.problem, fix.problem_text))
    diffs = "".join(f'<div class="pl-diff">{"".join(_rows(old, new))}</div>' for old, new in texts if old != new)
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
    for tag, first, last, start, end in SequenceMatcher(None, old, new).get_opcodes():
        rows += [_plain_row("", "-", line, "pl-out") for line in old[first:last] if tag != "equal"]
        for number in range(start + 1, end + 1):
            mark, kind = (" ", "") if tag == "equal" else ("+", "pl-in")
            rows.append(_plain_row(str(number), mark, new[number - 1], kind))
            remarks = (each for each in diagnostics if min(each.line, len(new)) == number)
            rows += [
                _plain_row("", "↑", f"{each.severity}: {each.cause}", f"pl-on-{each.severity}") for each in remarks
            ]
    return f'<div class="pl-diff">{"".join(rows)}</div>' if rows else "<div></div>"


def _plain_row(number: str, mark: str, line: str, kind: str) -> str:
    return f'<div class="{kind}"><span>{number}</span><span>{mark}</span><span>{html.escape(line)}</span></div>'


def with_code(sentence: str) -> str:
    """The sentence with the PDDL in it, which is whatever stands in brackets, set as code."""
    depth, pieces = 0, []
    for piece in re.split(r"([()])", sentence):
        opening = "<code>" if piece == "(" and depth == 0 else ""
        closing = "</code>" if piece == ")" and depth == 1 else ""
        depth += (piece == "(") - (piece == ")")
        pieces.append(opening + html.escape(piece) + closing)
    return "".join(pieces)


def _rows(before: str, after: str) -> Iterator[str]:
    """The changed lines, with one more on each side, less the indentation that they share."""
    old, new = before.splitlines(), after.splitlines()
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(1):
        shown = [line for line in old[group[0][1] : group[-1][2]] + new[group[0][3] : group[-1][4]] if line.strip()]
        margin = min((len(line) - len(line.lstrip()) for line in shown), default=0)
        for tag, first, last, start, end in group:
            paired = last - first == end - start
            if tag != "equal":
                for index in range(first, last):
                    yield _row(index, "-", old[index][margin:], new[index - first + start][margin:] if paired else "")
            for index in range(start, end):
                replaced = old[index - start + first][margin:] if paired else ""
                yield _row(index, " " if tag == "equal" else "+", new[index][margin:], replaced)


def _row(index: int, mark: str, line: str, other: str) -> str:
    """One line, in which the part that the other lacks is marked."""
    pieces, others = _PIECES.findall(line), _PIECES.findall(other or line[: len(line) - len(line.lstrip())])
    first = _shared(pieces, others) if line != other else 0
    last = len(pieces) - _shared(pieces[first:][::-1], others[first:][::-1])
    # In "(a) (b))" the new part may as well be ") (b" or "(b))": it is slid to where its brackets pair up.
    while 0 < first < last and pieces[first - 1] == pieces[last - 1] and not _is_balanced(pieces[first:last]):
        first, last = first - 1, last - 1
    start, middle, end = ("".join(part) for part in (pieces[:first], pieces[first:last], pieces[last:]))
    start = start if len(start) <= _AROUND else f"…{start[-_AROUND:]}"
    end = end if len(end) <= 2 * _AROUND else f"{end[:_AROUND]}…"
    shown = html.escape(start) + (f"<mark>{html.escape(middle)}</mark>" if middle else "") + html.escape(end)
    kind = {"+": "pl-in", "-": "pl-out"}.get(mark, "")
    return f'<div class="{kind}"><span>{index + 1}</span><span>{mark}</span><span>{shown}</span></div>'


def _shared(one: list[str], other: list[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))


def _is_balanced(pieces: list[str]) -> bool:
    depths = list(accumulate(piece.count("(") - piece.count(")") for piece in pieces))
    return min(depths) >= 0 and depths[-1] == 0
