"""When a step starts and how long it lasts, as a line says it: `0.5: … [2]`, "at 10, … (takes 5)", "0–5"."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from planloop.planning import Span
from planloop.reading import cues
from planloop.reading.lexicon import WrittenStep

NUMBER = r"(?:\d{1,30}+(?:\.\d{1,40}+)?+|\.\d{1,40}+)(?:[eE][-+]?+\d{1,2}+)?+"
_RANGE = rf"{NUMBER}\s*+(?:[-–—~]|->|→|\.\.)\s*+{NUMBER}"

_STAMP = rf"(?:{_RANGE}|{NUMBER}(?:s|min)?+[*`]*+\s*+(?::|(?=\([^\W\d])))"
"""A time at the start of a line, where an untimed plan would have its item's number."""

_DURATION = rf"(?:D:\s*+)?{NUMBER}\s*+(?:(?:time )?units?|sec\w*+|min\w*+|hours?|[smh]|;\s*+C:\s*+{NUMBER})?"
_NUMBER = re.compile(rf"(?<![\d.]){NUMBER}")
_COLUMNS = {kind: cues.Pattern("columns", kind) for kind in ("start", "duration", "end")}
_LEAD = r"""^[\s*_`"']*+"""


@dataclass(frozen=True)
class Timing:
    """What is said of one step's time."""

    start: float | None = None
    duration: float | None = None
    end: float | None = None

    def __or__(self, other: "Timing") -> "Timing":
        """This, with what it leaves open taken from the other."""
        pairs = zip((self.start, self.duration, self.end), (other.start, other.duration, other.end), strict=True)
        return Timing(*(theirs if ours is None else ours for ours, theirs in pairs))

    def given_to(self, steps: Iterable[WrittenStep]) -> tuple[WrittenStep, ...]:
        """The steps, each with whatever it does not say itself."""
        return tuple(map(self._given_to, steps) if self != Timing() else steps)

    def _given_to(self, step: WrittenStep) -> WrittenStep:
        whole = Timing(step.time, step.duration) | self
        start, duration = whole.start, whole.duration
        if whole.end is not None and start is not None and duration is None:
            duration = round(whole.end - start, 9)
        elif whole.end is not None and start is None and duration is not None:
            start = round(whole.end - duration, 9)
        return replace(step, time=start, duration=duration)


def times_in(line: str) -> list[tuple[Span, Timing]]:
    """Each phrase of the line that gives a time."""
    return [(found.span(), _timing(str(found.lastgroup), found[0])) for found in _phrases().finditer(line)]


def opens_with_time(text: str, start: int, end: int) -> bool:
    found = _phrases().match(text[start : min(end, start + 80)].lstrip("*_` "))
    return found is not None and found.lastgroup in ("start", "interval")


def merged(timings: Iterable[Timing]) -> Timing:
    """Of two starts the later counts, since the first may be an item's number."""
    whole = Timing()
    for timing in timings:
        whole = timing | whole
    return whole


def column_timing(heading: str, cell: str) -> Timing:
    """What a table's cell or a JSON field says of time, by its heading or key."""
    kind = time_column(heading)
    return _timing(kind, cell) if kind and not re.search(r"[^\W\d]\d", cell.replace("t", "")) else Timing()


@lru_cache(maxsize=256)
def time_column(heading: str) -> str:
    """ "start", "duration" or "end" if that is what a column holds. "Start–end" is a start, as "0–5" is."""
    found = [(match.start(), kind) for kind, pattern in _COLUMNS.items() if (match := pattern.search(heading))]
    return "duration" if any(kind == "duration" for _, kind in found) else min(found, default=(0, ""))[1]


def _timing(kind: str, words: str) -> Timing:
    """The numbers of a phrase or a cell that gives a "start", "duration" or "end". Two numbers are an interval."""
    numbers = [float(number) for number in _NUMBER.findall(words)]
    if len(numbers) > 1 and kind != "duration":
        return Timing(numbers[0], end=numbers[1])
    return Timing(**{kind: numbers[0]}) if numbers else Timing()


@cache
def _phrases() -> re.Pattern[str]:
    signs = {
        "interval": rf"[\[(]\s*+(?:{_RANGE}|{NUMBER}\s*+,\s*+{NUMBER})\s*+[\])]|{_LEAD}{_RANGE}",
        "end": "(?!)",
        "duration": rf"(?<=[^\s*_`])[\s*_`]{{0,9}}+(?:\[\s*+{_DURATION}\s*+\]|\({NUMBER}\))",
        "start": rf"{_LEAD}(?:{_STAMP}|\[{NUMBER}\])|@\s*+{NUMBER}",
    }
    number = rf"(?<![a-z\d_.]){NUMBER}"
    groups = (f"(?P<{kind}>{sign}|{cues.alternatives('times', kind)})" for kind, sign in signs.items())
    return re.compile("|".join(groups).replace("<n>", number), re.IGNORECASE)
