"""Edits to a plan: the plan that they give, their diff, and the slip that they show."""

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Literal, NamedTuple

from planloop.diagnosis.records import Edit, Repair, Slip
from planloop.planning import Step, Task
from planloop.validation import UnknownAction, UnknownObject, UnreadableStep, Validation, WrongDuration, check_form

ALWAYS_SMALL, NEVER_SMALL = 3, 9
"""Between these numbers of edits, a repair is small if it keeps at least half of the plan's steps."""

_SLIPS: dict[str, Slip] = {
    "insert": "step-missing",
    "remove": "step-too-many",
    "shift": "wrong-time",
    "resize": "wrong-duration",
}


class DiffLine(NamedTuple):
    """A step with its number in the `old` plan and in the `new` one. An altered step is removed, then inserted."""

    mark: Literal["kept", "inserted", "removed", "moved"]
    step: Step
    old: int | None
    new: int | None
    edit: Edit | None = None


def aligned(plan: Sequence[Step], edits: Sequence[Edit]) -> list[DiffLine]:
    """The plan and its repair as one diff. The edits are in the order of the plan."""
    lines: list[DiffLine] = []
    read = 0
    for edit in edits:
        lines += (DiffLine("kept", plan[index], index + 1, None) for index in range(read, edit.step - 1))
        read = edit.step - 1 + len(edit.changed)
        mark: Literal["moved", "removed"] = "moved" if edit.kind == "swap" else "removed"
        lines += (DiffLine(mark, plan[number - 1], number, None, edit) for number in reversed(edit.changed))
        if edit.new is not None:
            lines.append(DiffLine("inserted", edit.new, None, None, edit))
    lines += (DiffLine("kept", plan[index], index + 1, None) for index in range(read, len(plan)))
    numbers = iter(range(1, len(lines) + 1))
    return [line if line.mark == "removed" else line._replace(new=next(numbers)) for line in lines]


def repair_by(plan: Sequence[Step], edits: Sequence[Edit], *, smallest: bool = False) -> Repair:
    """The plan with the edits made. Whether it is valid is for the caller to check."""
    lines = [line for line in aligned(plan, edits) if line.new]
    kept = sum(line.mark == "kept" for line in lines) + sum(edit.kind == "swap" for edit in edits)
    return Repair(tuple(line.step for line in lines), kept, tuple(edits), smallest)


def edits_between(plan: Sequence[Step], other: Sequence[Step], start: int = 0) -> list[Edit]:
    """Edits, if not the fewest, that turn the steps after the first `start` into the other steps."""
    edits = []
    for _, first, last, begin, end in SequenceMatcher(None, plan[start:], other).get_opcodes():
        numbers = range(start + first + 1, start + last + 1)
        for number, new in zip_longest(numbers, other[begin:end]):
            if number is None:
                edits.append(Edit("insert", numbers.stop, new))
            elif new is None:
                edits.append(Edit("remove", number))
            elif new != plan[number - 1]:
                edits.append(replacement(number, plan[number - 1], new))
    return edits


def replacement(number: int, old: Step, new: Step) -> Edit:
    """A shift or a resize, where only the time or the duration differs."""
    if (old.action, old.args) == (new.action, new.args):
        if old.time == new.time and old.duration != new.duration:
            return Edit("resize", number, new)
        if old.duration in (None, new.duration):
            return Edit("shift", number, new)
    return Edit("replace", number, new)


def name_slip(task: Task, validation: Validation, repair: Repair | None) -> Slip:
    """What kind of mistake an invalid plan makes: that of its repair's first edit, if the repair is small."""
    if repair is None:
        return "no-small-repair"
    count, slip = len(repair.edits), first_slip(task, validation, repair.edits)
    small = count <= ALWAYS_SMALL or (count < NEVER_SMALL and 2 * repair.kept >= len(validation.plan))
    return slip if small or slip == "stops-early" else "no-small-repair"


def first_slip(task: Task, validation: Validation, edits: Sequence[Edit]) -> Slip:
    """What the first edit mends. A step that is taken out here and put in elsewhere was in the wrong order."""
    plan, first = validation.schedule.steps, edits[0]
    if validation.failures and isinstance(validation.failures[0].fault, WrongDuration):
        return "wrong-duration"
    if first.step > len(plan):
        # Timed steps overlap, so the step that starts last may well be needed in the middle.
        return "step-missing" if task.temporal else "stops-early"
    old = plan[first.step - 1]
    if isinstance(check_form(task, old, suggest=False), UnreadableStep | UnknownAction | UnknownObject):
        return "name-unknown"
    taken = Counter(plan[edit.step - 1] for edit in edits if edit.kind == "remove")
    moved = taken & Counter(edit.new for edit in edits if edit.new and edit.kind == "insert")
    if first.kind == "swap" or (first.kind != "replace" and (first.new or old) in moved):
        return "wrong-order"
    if first.kind == "replace" and first.new is not None:
        if (first.new.action, first.new.args) == (old.action, old.args):
            return "wrong-time" if first.new.duration == old.duration else "wrong-duration"
        return "wrong-object" if first.new.action == old.action else "wrong-action"
    return _SLIPS[first.kind]
