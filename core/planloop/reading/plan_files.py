"""Plan files as planners write them, which are read to the letter; and the limits on any text."""

import re

from planloop.errors import InputError
from planloop.planning.plan import DoubtfulLine, Plan, Reading
from planloop.planning.task import Task
from planloop.reading import cues
from planloop.reading.introductions import claim_in
from planloop.reading.lexicon import WrittenStep, lexicon_of
from planloop.reading.outline import PLAN_HEADING
from planloop.reading.times import NUMBER

MAX_STEPS = 100_000
MAX_LINES = 500_000
MAX_CHARACTERS = 10_000_000

_FENCE = re.compile(r"^[ \t]*+```[\w+-]*+[ \t]*+$", re.MULTILINE)
_COMMENTED = re.compile(r"^[^;\n]*+(?<=[)\] ]);(.{1,30}+)$", re.MULTILINE)
_COMMENT = re.compile(r"(\[[^\[\]\n]{0,80}+\])|;[^\n]*+")
_DECIMAL = rf"-?+(?:\d{{1,12}}+,\d{{1,20}}+|{NUMBER})"
_ENTRY = re.compile(
    rf"(?:(?P<time>{_DECIMAL})\s*+:\s*+|(?P<bare>\d{{1,12}}+\.\d{{1,20}}+)[ \t]*+)?+"
    r"(?P<step>\(\s*+(?P<names>[^\s();,]++(?:\s++[^\s();,]++)*+)\s*+\))"
    rf"(?:[ \t]*+\[\s*+(?:D:\s*+)?+(?P<duration>{_DECIMAL})?+(?:;\s*+C:\s*+{_DECIMAL})?+\s*+\]\)?+)?+\s*+"
)


def check_limit(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise InputError(f"The plan has more than {limit:,} {things}, which is the limit.")


def read_plan_file(task: Task, text: str, clean: str) -> Plan | None:
    """The plan, if the text is one plan file, perhaps in a code fence. `clean` is the text in plain characters."""
    unfenced, fences = _FENCE.subn(lambda fence: " " * len(fence[0]), clean, count=2)
    steps = _steps_in(unfenced, timed=task.temporal)
    # In a fence it may be a model's answer, whose unknown names deserve a second look.
    if steps is None or (fences and not all(map(lexicon_of(task).is_sound, steps))):
        return None
    unknown = [step for step in steps if step.action not in task.domain.actions]
    # Brackets may also hold a count or an interval, as in "(fill east) (twice)" and "(fill east) (0-10)".
    if any(step.action[0].isdigit() or cues.find("counts.count", clean[slice(*step.span)]) for step in unknown):
        return None
    if len(unknown) == len(steps) and (kind := claim_in(clean)):  # As in "(no plan exists)".
        return Plan(kind=kind)
    stamps = [step.time for step in steps if step.time is not None and not task.temporal]
    if len(set(stamps)) == len(steps):
        steps, stamps = sorted(steps, key=lambda step: step.time or 0), sorted(stamps)
    # A comment changes nothing in a plan file, but "(fill east) ; x3" is worth a word.
    counts = [each[0].strip() for each in _COMMENTED.finditer(clean) if cues.find("counts.count", each[1])]
    return Plan(
        tuple(step.as_step(text, task.temporal) for step in steps),
        reading=Reading(lines=tuple(DoubtfulLine("count", line) for line in counts)),
        stamps=tuple(stamps) if len(stamps) == len(steps) else (),
    )


def _steps_in(text: str, *, timed: bool) -> list[WrittenStep] | None:
    """The steps of a text that holds only PDDL steps, time stamps, durations and comments.

    It gives None for any other text, and for one that may hold several plans: where a comment between two steps
    announces another, or the numbering starts again. The steps of a `timed` plan may come in any order.
    """
    steps: list[WrittenStep] = []
    bare = _COMMENT.sub(lambda found: found[1] or " " * len(found[0]), text)
    place = len(bare) - len(bare.lstrip())
    while place < len(bare):
        entry = _ENTRY.match(bare, place)
        if entry is None or (entry.end() < len(bare) and PLAN_HEADING.search(text, entry.end("step"), entry.end())):
            return None
        time, duration = _number(entry["time"] or entry["bare"]), _number(entry["duration"])
        if not timed and time is not None and len(steps) > 2 and time == steps[0].time and time < (steps[-1].time or 0):
            return None
        action, *args = entry["names"].lower().split()
        steps.append(WrittenStep(action, tuple(args), entry.span("step"), time=time, duration=duration))
        check_limit(len(steps), MAX_STEPS, "steps")
        place = entry.end()
    return steps


def _number(text: str | None) -> float | None:
    return float(text.replace(",", ".")) if text else None
