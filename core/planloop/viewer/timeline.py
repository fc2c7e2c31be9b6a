"""What a timed plan's Gantt chart needs besides its steps: their objects, and the condition that broke."""

from itertools import zip_longest

from planloop.language import Wording
from planloop.language.english import number
from planloop.language.verdicts import describe_happening
from planloop.planning.formulas import Atom
from planloop.planning.plan import Happening
from planloop.validation import BrokenInvariant, Failure, Interference, Validation, late_supplies, truth_flips
from planloop.viewer.data import Data, Numbering


def view_timeline(wording: Wording, validation: Validation) -> Data | None:
    """None unless the task is temporal. `uses` has each step's arguments, as indexes into `objects`."""
    task, schedule = wording.task, validation.schedule
    if not task.temporal or not schedule.steps:
        return None
    objects: Numbering[str] = Numbering()
    uses = [[objects[name] for name in step.args if name in task.objects] for step in schedule]
    ends = max(max(step.time or 0, 0) + max(step.duration or 0, 0) for step in schedule)
    broken = _broken(wording, validation, validation.failures[0], ends) if validation.failures else None
    return {
        "span": max(ends, (broken and broken["comes"]) or 0),
        "uses": uses,
        "objects": [{"text": wording.object(name), "type": task.objects[name][0]} for name in objects],
        "untimed": validation.sequenced,
        "note": f"The plan ends at {number(ends)}.",
        "broken": broken,
    }


def _broken(wording: Wording, validation: Validation, failure: Failure, span: float) -> Data | None:
    """When the broken condition was `needed`, when it `held` while the plan ran, and when it `comes`, if too late.

    `by` is the happening that made it false.
    """
    fault, time = failure.fault, failure.time or 0
    needed, held = (time, time), []
    by: Happening | None = None
    supply: Happening | None = None
    if isinstance(fault, Interference):
        subject = fault.subject
        text = wording.fact(subject) if isinstance(subject, Atom) else wording.expression(subject)
        by = fault.first if fault.second.step == failure.number else fault.second
        note = f'At {number(time)}, step {failure.number} and {describe_happening(wording, by)} clash over "{text}".'
    elif validation.unmet_preconditions:
        condition = validation.unmet_preconditions[0].part
        (flips,) = truth_flips(wording.task, validation.states, [condition])
        times = [validation.happenings[state - 1].time if state else 0 for state in flips]
        held = list(zip_longest(times[::2], times[1::2], fillvalue=time))
        text, when = wording.formula(condition), f"at {number(time)}"
        if flips and flips[-1]:
            by = validation.happenings[flips[-1] - 1]
        if isinstance(fault, BrokenInvariant):
            needed, by = (fault.start, min(fault.end, span)), fault.by or by
            when = f"from {number(fault.start)} to {number(fault.end)}"
        ending = (
            f"{describe_happening(wording, by)} made it false at {number(by.time)}" if by else "it has not held so far"
        )
        supply = next(
            (each.supply for each in late_supplies(wording.task, validation) if each.condition == condition), None
        )
        if supply:
            ending = f"it comes only at {number(supply.time)}, with {describe_happening(wording, supply)}"
        note = f"Step {failure.number} needs it {when}; {ending}."
    else:
        return None
    return {
        "text": text,
        "note": note,
        "time": time,
        "needed": needed,
        "held": held,
        "by": by and {"step": by.step, "time": by.time},
        "comes": supply and supply.time,
    }
