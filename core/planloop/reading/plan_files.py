"""Plan files as planners write them, which are read to the letter."""

import re
from dataclasses import dataclass
from itertools import pairwise

from planloop.reading.introductions import Gap
from planloop.reading.lexicon import WrittenStep
from planloop.reading.times import NUMBER

_COMMENT = re.compile(r"(\[[^\[\]\n]{0,80}+\])|;[^\n]*+")
_DECIMAL = rf"-?+(?:\d{{1,12}}+,\d{{1,20}}+|{NUMBER})"
_ENTRY = re.compile(
    rf"(?:(?P<time>{_DECIMAL})\s*+:\s*+|(?P<bare>\d{{1,12}}+\.\d{{1,20}}+)[ \t]*+)?+"
    r"(?P<step>\(\s*+(?P<names>[^\s();,]++(?:\s++[^\s();,]++)*+)\s*+\))"
    rf"(?:[ \t]*+\[\s*+(?:D:\s*+)?+(?P<duration>{_DECIMAL})?+[^\[\]\n]{{0,40}}+\]\)?+)?+\s*+"
)
_COMMENT_LINE = re.compile(r"^[ \t]*+;[; \t]*+([^\n]*+)", re.MULTILINE)
_RECENT_STEPS = 500
_COST = re.compile(r"cost = \d++ \((?:unit|general) cost\)")
_HEADING = re.compile(r"\b(?:solutions?|plan(?! for| of)|makespan|metric)\b", re.IGNORECASE)


@dataclass(frozen=True)
class FilePlan:
    """The steps as written, and the comment before them."""

    steps: tuple[WrittenStep, ...]
    comment: str = ""


def read_plan_file(text: str, most: int, *, timed: bool = False) -> list[FilePlan] | None:
    """The plans of a text that holds only PDDL steps, time stamps, durations and comments; None for any other text.

    There are several if a planner printed each better plan after the last. The steps of a `timed` plan may come in
    any order, so there only a comment can begin another. Reading stops after `most` steps.
    """
    steps: list[WrittenStep] = []
    bare = _COMMENT.sub(lambda found: found[1] or " " * len(found[0]), text)
    place = len(bare) - len(bare.lstrip())
    breaks: set[int] = set()
    while place < len(bare) and len(steps) <= most:
        entry = _ENTRY.match(bare, place)
        if entry is None:
            return None
        action, *args = entry["names"].lower().split()
        time, duration = _number(entry["time"] or entry["bare"]), _number(entry["duration"])
        steps.append(WrittenStep(action, tuple(args), entry.span("step"), time=time, duration=duration))
        place = entry.end()
        if not timed and time is not None and len(steps) > 2 and time == steps[0].time and time < (steps[-2].time or 0):
            breaks.add(len(steps) - 1)
        if bare.count("\n", entry.end("step"), place) > 1 and place < len(bare):
            breaks.add(len(steps))
    return _plans(text, steps, [0, *sorted(breaks), len(steps)], timed)


def _number(text: str | None) -> float | None:
    return float(text.replace(",", ".")) if text else None


def _plans(text: str, steps: list[WrittenStep], breaks: list[int], timed: bool) -> list[FilePlan]:
    """`breaks` are the steps that follow a blank line or a comment, or at which time starts again."""
    plans: list[tuple[list[WrittenStep], list[str]]] = []
    for first, last in pairwise(breaks):
        piece = steps[first:last]
        before = (steps[first - 1].span[1] if first else 0, piece[0].span[0] if piece else 0)
        comments = _COMMENT_LINE.findall(text, *before)
        if not plans or _begins_plan(*plans[-1], piece, comments) or (not timed and _starts_again(plans[-1][0], piece)):
            plans.append(([], comments))
        plans[-1][0].extend(piece)
    return [FilePlan(tuple(steps), next(filter(_HEADING.search, comments), "")) for steps, comments in plans]


def _begins_plan(earlier: list[WrittenStep], heading: list[str], piece: list[WrittenStep], comments: list[str]) -> bool:
    """Whether the comments before the piece announce another plan."""
    is_headed = any(map(_HEADING.search, comments))
    first, start = earlier[0].time, piece[0].time
    if first is not None and start is not None:
        is_further = (is_headed and (len(piece) > 1 or _are_alike(heading, comments))) or Gap(
            "\n".join(comments)
        ).revises
        return start <= first and is_further
    return any(map(_COST.search, comments)) or (is_headed and _are_alike(heading, comments))


def _starts_again(earlier: list[WrittenStep], piece: list[WrittenStep]) -> bool:
    """Whether the piece is numbered from the same start as the plan before it, and repeats half of its steps."""
    if piece[0].time is None or piece[0].time != earlier[0].time:
        return False
    return 2 * len({*piece} & {*earlier[-_RECENT_STEPS:]}) >= len({*piece})


def _are_alike(one: list[str], other: list[str]) -> bool:
    """Whether both call what follows by the same word, as "first solution" and "better solution" do."""
    words = (
        {found.lower() for comment in comments for found in _HEADING.findall(comment)} for comments in (one, other)
    )
    return bool(set.intersection(*words))
