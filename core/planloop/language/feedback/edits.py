"""Edits in words: in full for a person, and for a model without the steps that they put in."""

from collections.abc import Sequence
from itertools import groupby

from planloop.diagnosis import Edit, Mend
from planloop.language.verdicts import quoted_step
from planloop.language.wording import Wording
from planloop.planning.plan import Plan
from planloop.validation import Validation

_MAX_EDITS = 3


def describe_edits(wording: Wording, plan: Plan, edits: Sequence[Edit]) -> str:
    """A clause such as "remove step 2; move steps 3 and 4 to the end"."""
    groups = [list(group) for _, group in groupby(edits, key=lambda edit: (edit.kind, edit.step))]
    moved = {number for edit in edits if edit.kind == "move" for number in edit.changed}
    shown = [_describe(wording, plan, group, moved) for group in groups[:_MAX_EDITS]]
    if rest := sum(map(len, groups[_MAX_EDITS:])):
        shown.append(wording.say("feedback.more-edits", count=rest))
    return wording.say("feedback.semicolon").join(shown)


def describe_mend(wording: Wording, validation: Validation, mend: Mend) -> str:
    key = "goal" if validation.feasible else "all-run" if mend.fails_at is None else "runs-until"
    edits = describe_edits(wording, validation.plan, mend.edits)
    return wording.say(f"feedback.mend-{key}", edits=edits, failed=validation.failed_step, step=mend.fails_at)


def hint_at_edit(wording: Wording, plan: Plan, edit: Edit) -> str:
    """Its kind and its place, such as "changing the objects of step 3"."""
    how: str = edit.kind
    if edit.kind == "insert":
        how = _kind_of_insertion(wording, plan, edit)
    elif edit.kind == "move" and edit.start < edit.step:
        how = "move-earlier"
    elif edit.kind == "replace" and edit.new:
        old = plan[edit.step - 1]
        how = "action" if edit.new.action != old.action else "object" if edit.new.args != old.args else "resize"
    return _say(wording, f"feedback.first-{how}", edit)


def _describe(wording: Wording, plan: Plan, edits: Sequence[Edit], moved: set[int]) -> str:
    """One edit, or several insertions at one place."""
    edit, language = edits[0], wording.language
    kind = _kind_of_insertion(wording, plan, edit) if edit.kind == "insert" else edit.kind
    if edit.kind == "move" and edit.to == len(plan) + 1:
        kind = "move-last"
    elif kind == "insert" and edit.step in moved:
        kind = "insert-moved"
    steps = [quoted_step(wording, each.new, timed=True) for each in edits if each.new]
    return _say(wording, f"feedback.edit-{kind}", edit, language.listing(language.capped(steps, _MAX_EDITS)))


def _kind_of_insertion(wording: Wording, plan: Plan, edit: Edit) -> str:
    """A timed step is placed by its time, and any other before a step or at the end."""
    return "add" if wording.task.temporal else "append" if edit.step > len(plan) else "insert"


def _say(wording: Wording, key: str, edit: Edit, new: str = "") -> str:
    return wording.say(
        key,
        step=edit.step,
        count=len(edit.changed),
        steps=wording.language.step_numbers(edit.changed),
        to=edit.to,
        new=new,
        time=edit.new and edit.new.time,
        duration=edit.new and edit.new.duration,
    )
