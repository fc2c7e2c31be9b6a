"""Edits to a plan: the plan that they give, their diff, and the slip that they show."""

from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Literal, NamedTuple

from planloop.diagnosis.records import Edit, Repair, Slip
from planloop.planning.plan import Plan, Step
from planloop.planning.task import Task
from planloop.validation import UnknownAction, UnknownObject, UnreadableStep, Validation, WrongDuration, check_form

ALWAYS_SMALL, NEVER_SMALL = 3, 9
"""Between these numbers of edits, a repair is small if it keeps at least half of the plan's steps."""

_SLIPS: dict[str, Slip] = {
    "insert": "step-missing",
    "remove": "step-too-many",
    "swap": "wrong-order",
    "move": "wrong-order",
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
    """The plan and its repair as one diff, in the repair's order."""
    order = list(range(1, len(plan) + 2))
    inserted: dict[int, list[Edit]] = defaultdict(list)
    changed: dict[int, Edit] = {}
    for edit in edits:
        if edit.kind == "move":
            order = _moved(order, edit)
        if edit.kind == "insert":
            inserted[edit.step].append(edit)
        for number in edit.changed:
            # A step that is both moved and replaced shows as replaced.
            if edit.kind != "move" or number not in changed:
                changed[number] = edit
    lines: list[DiffLine] = []
    for number in order:
        lines += (DiffLine("inserted", each.new, None, None, each) for each in inserted[number] if each.new)
        if number <= len(plan):
            lines += _lines_of(plan, number, changed.get(number))
    numbers = iter(range(1, len(lines) + 1))
    return [line if line.mark == "removed" else line._replace(new=next(numbers)) for line in lines]


def _moved(order: list[int], move: Edit) -> list[int]:
    staying = [number for number in order if number not in move.changed]
    place = staying.index(move.to) if move.to in staying else 0
    return [*staying[:place], *(number for number in order if number in move.changed), *staying[place:]]


def _lines_of(plan: Sequence[Step], number: int, edit: Edit | None) -> list[DiffLine]:
    """What stands in the place of the given plan's step."""
    if edit is None:
        return [DiffLine("kept", plan[number - 1], number, None)]
    if edit.kind == "swap":
        number = edit.step + 1 if number == edit.step else edit.step
    if edit.kind in ("swap", "move"):
        return [DiffLine("moved", plan[number - 1], number, None, edit)]
    removed = DiffLine("removed", plan[number - 1], number, None, edit)
    return [removed] if edit.new is None else [removed, DiffLine("inserted", edit.new, None, None, edit)]


def edited(plan: Sequence[Step], edits: Sequence[Edit]) -> Plan:
    return Plan(tuple(line.step for line in aligned(plan, edits) if line.new))


def repair_by(plan: Sequence[Step], edits: Sequence[Edit], *, smallest: bool = False) -> Repair:
    """The plan with the edits made. Whether it is valid is for the caller to check."""
    altered = sum(edit.kind in ("remove", "replace", "shift", "resize") for edit in edits)
    return Repair(edited(plan, edits).steps, len(plan) - altered, tuple(edits), smallest or len(edits) == 1)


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
    count, slip = len(repair.edits), _first_slip(task, validation, repair.edits[0])
    if task.temporal:
        # However many steps get new times, they are the right steps.
        small = all(edit.kind in ("shift", "resize") for edit in repair.edits)
    else:
        small = slip == "stops-early" or (count < NEVER_SMALL and 2 * repair.kept >= len(validation.plan))
    return slip if small or count <= ALWAYS_SMALL else "no-small-repair"


def _first_slip(task: Task, validation: Validation, first: Edit) -> Slip:
    plan = validation.schedule.steps
    if validation.failures and isinstance(validation.failures[0].fault, WrongDuration):
        return "wrong-duration"
    if first.step > len(plan):
        # Timed steps overlap, so the step that starts last may well be needed in the middle.
        return "step-missing" if task.temporal else "stops-early"
    old = plan[first.step - 1]
    if isinstance(check_form(task, old), UnreadableStep | UnknownAction | UnknownObject):
        return "name-unknown"
    if first.kind == "replace" and first.new is not None:
        if (first.new.action, first.new.args) == (old.action, old.args):
            return "wrong-time" if first.new.duration == old.duration else "wrong-duration"
        return "wrong-object" if first.new.action == old.action else "wrong-action"
    return _SLIPS[first.kind]
