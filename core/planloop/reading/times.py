"""When a step starts and how long it lasts, as a line says it: `0.5: … [2]`, "at 10, … (takes 5)", "0–5"."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from typing import TypeAlias

from planloop.planning.plan import Span
from planloop.reading import cues
from planloop.reading.lexicon import WrittenStep

NUMBER = r"(?:\d{1,30}+(?:\.\d{1,40}+)?+|\.\d{1,40}+)(?:[eE][-+]?+\d{1,2}+)?+"
_RANGE = rf"{NUMBER}\s*+(?:[-–—~]|->|→|\.\.)\s*+{NUMBER}"

_STAMP = rf"(?:{_RANGE}|{NUMBER}(?:s|min)?+[*`]*+\s*+(?::|(?=\([^\W\d])))"
"""A time at the start of a line, where an untimed plan would have its item's number."""

_DURATION = rf"(?:D:\s*+)?{NUMBER}\s*+(?:(?:time )?units?|sec\w*+|min\w*+|hours?|[smh]|;\s*+C:\s*+{NUMBER})?"
_NUMBER = re.compile(rf"(?<![\d.]){NUMBER}")
_LEAD = r"""^[\s*_`"']*+"""

Timing: TypeAlias = dict[str, float]
"""What is said of a step's "start", "duration" and "end"."""


def timed(steps: Iterable[WrittenStep], timing: Timing) -> tuple[WrittenStep, ...]:
    """The steps, each with the times that it does not give itself. Any two of the three times give the third."""
    found = []
    for step in steps:
        start = timing.get("start") if step.time is None else step.time
        duration = timing.get("duration") if step.duration is None else step.duration
        if "end" in timing and start is not None and duration is None:
            duration = round(timing["end"] - start, 9)
        elif "end" in timing and start is None and duration is not None:
            start = round(timing["end"] - duration, 9)
        found.append(replace(step, time=start, duration=duration))
    return tuple(found)


def times_in(line: str, is_time: Callable[[Span], bool] = bool) -> tuple[list[Span], Timing]:
    """The phrases of the line that give a time, and what they say. Of two starts the first may be an item's number."""
    found = [each for each in _phrases().finditer(line) if is_time(each.span())]
    timing = {kind: time for each in found for kind, time in _timing(str(each.lastgroup), each[0]).items()}
    return [each.span() for each in found], timing


def opens_with_time(text: str, start: int, end: int) -> bool:
    found = _phrases().match(text[start : min(end, start + 80)].lstrip("*_` "))
    return found is not None and found.lastgroup in ("start", "interval")


def column_timing(heading: str, cell: str) -> Timing:
    """The times in a table's cell or a JSON field, if its heading is about time. "Start–end" holds "0–5"."""
    kinds = [kind for kind in ("duration", "start", "end") if cues.find(f"columns.{kind}", heading)]
    if kinds == ["start", "end"] and len(_NUMBER.findall(cell)) == 1:  # "End time" has the words of both.
        kinds = ["end"]
    has_name = re.search(r"[^\W\dt]\d", cell)  # "van2" is no time, though "t2" is.
    return _timing(kinds[0], cell) if kinds and not has_name else {}


def _timing(kind: str, words: str) -> Timing:
    """The numbers of a phrase or a cell that gives a "start", "duration" or "end". Two numbers are an interval."""
    numbers = [float(number) for number in _NUMBER.findall(words)]
    if len(numbers) > 1 and kind != "duration":
        return {"start": numbers[0], "end": numbers[1]}
    return {kind: numbers[0]} if numbers else {}


@cache
def _phrases() -> re.Pattern[str]:
    signs = {
        "interval": rf"[\[(]\s*+(?:{_RANGE}|{NUMBER}\s*+,\s*+{NUMBER})\s*+[\])]|{_LEAD}{_RANGE}",
        "end": "(?!)",
        "duration": rf"(?<=[^\s*_`])[\s*_`]{{0,9}}+(?:\[\s*+{_DURATION}\s*+\]|\({NUMBER}\))",
        "start": rf"{_LEAD}(?:{_STAMP}|\[{NUMBER}\])|@\s*+{NUMBER}",
    }
    number = rf"(?<![a-z\d_.]){NUMBER}"
    groups = (f"(?P<{kind}>{sign}|{cues.alternatives('times.' + kind)})" for kind, sign in signs.items())
    return re.compile("|".join(groups).replace("<n>", number), re.IGNORECASE)
