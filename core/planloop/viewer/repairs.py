"""The plan that PlanLoop offers beside an answer: its repair, or a better plan than a valid one."""

from collections.abc import Sequence

from planloop.diagnosis import Analysis, Edit, aligned, edits_between, repair_by
from planloop.language import Wording
from planloop.language.feedback import Explanation
from planloop.language.findings import describe_finding
from planloop.planning import Plan
from planloop.validation import Validation, validate
from planloop.viewer.data import Data
from planloop.viewer.timeline import view_timeline
from planloop.viewer.traces import view_trace

_NAMES = {"repair": "repair", "separated": "separated plan", "cheaper": "better plan"}


def view_repair(wording: Wording, validation: Validation, analysis: Analysis) -> Data | None:
    """None where there is nothing to offer. Without a `trace`, there is only a sentence."""
    plan = validation.plan
    if (rating := analysis.optimality) and rating.cheaper is not None:
        steps = validation.schedule.steps
        edits = [Edit("remove", number) for number in rating.needless]
        if repair_by(steps, edits).steps != rating.cheaper.steps:
            edits = edits_between(steps, rating.cheaper.steps)
        other = _other_plan(wording, "cheaper", plan, rating.cheaper, edits)
        return other | {"text": describe_finding(wording, rating), "small": False}
    if validation.valid or plan.kind != "steps" or analysis.slip is None:
        return None
    why = Explanation(wording.task, plan, analysis=analysis)
    if why.repair is None:
        return {"text": why.repair_summary}
    other = _other_plan(wording, "separated" if analysis.slip == "no-gap" else "repair", plan, why.repair, why.edits)
    return other | {"text": why.repair_summary, "small": analysis.slip != "no-small-repair"}


def _other_plan(wording: Wording, kind: str, plan: Plan, other: Plan, edits: Sequence[Edit]) -> Data:
    """The diff is in the other plan's order. A line is `away` if a move has taken it from its place."""
    validation, diff = validate(wording.task, other), aligned(plan.steps, edits)
    away = {number for edit in edits if edit.kind == "move" for number in edit.changed}
    unchanged = next((place for place, line in enumerate(diff) if line.mark != "kept" or line.old != line.new), 0)
    return {
        "name": _NAMES[kind],
        "heading": wording.say(f"stepper.{kind}", steps=wording.say("words.steps", count=len(other))),
        "diff": [{"mark": line.mark, "old": line.old, "new": line.new, "away": line.old in away} for line in diff],
        "firstEdit": min(unchanged + 1, len(other)),
        "trace": view_trace(wording, validation) | {"timeline": view_timeline(wording, validation)},
    }
