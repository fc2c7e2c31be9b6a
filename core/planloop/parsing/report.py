"""Collects the diagnostics of one file."""

from collections import Counter
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice
from typing import Literal, TypeAlias

from planloop.errors import Diagnostic
from planloop.parsing.limits import MAX_DIAGNOSTICS
from planloop.planning.locations import SourceText

Severity: TypeAlias = Literal["error", "warning"]

_MAX_CANDIDATES = 2000
_MAX_SHOWN = 60


class Report:
    """The diagnostics of one file, placed by offset. One that repeats an earlier cause and line is dropped."""

    def __init__(self, file: SourceText) -> None:
        self.file = file
        self._found: dict[tuple[int, str], Diagnostic] = {}
        self._counts: Counter[Severity] = Counter()
        self._searches = 0

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return tuple(self._found.values())

    @property
    def errors(self) -> int:
        return self._counts["error"]

    def error(self, offset: int, cause: str) -> None:
        self.add("error", offset, cause)

    def warn(self, offset: int, cause: str) -> None:
        self.add("warning", offset, cause)

    def add(self, severity: Severity, offset: int, cause: str) -> None:
        if self._counts[severity] > MAX_DIAGNOSTICS:
            return
        line, column = self.file.place(offset)
        if (line, cause) in self._found:
            return
        self._counts[severity] += 1
        if self._counts[severity] > MAX_DIAGNOSTICS:
            cause = f"There are more than {MAX_DIAGNOSTICS} {severity}s; the rest are not shown."
        self._found[line, cause] = Diagnostic(self.file.name, line, column, severity, cause)

    def did_you_mean(self, name: str, known: Iterable[str], otherwise: str = "") -> str:
        """A question that offers the nearest known name. The search is bounded, so a file of errors stays quick."""
        self._searches += 1
        if self._searches > MAX_DIAGNOSTICS or len(name) > _MAX_SHOWN:
            return otherwise
        candidates = [other for other in islice(known, _MAX_CANDIDATES) if len(other) <= 2 * _MAX_SHOWN]
        nearest = get_close_matches(name, candidates, n=1, cutoff=0.7)
        return f"Did you mean {quoted(nearest[0])}?" if nearest else otherwise


def quoted(text: object) -> str:
    """Text from the user's file, cut short and with control characters spelt out."""
    shown = str(text)
    shown = shown if len(shown) <= _MAX_SHOWN else shown[:_MAX_SHOWN] + "…"
    return "'" + "".join(c if c.isprintable() else f"<U+{ord(c):04X}>" for c in shown) + "'"


def counted(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'' if number == 1 else 's'}"
