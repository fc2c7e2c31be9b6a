"""What the analysis of a plan found: distances, the goal ranking, landmarks, and a plan to offer in its place."""

from collections.abc import Sequence

from planloop.diagnosis import Analysis, Edit, aligned, edits_between, repair_by
from planloop.language import Wording
from planloop.language.feedback import Explanation
from planloop.language.findings import (
    describe_finding,
    describe_heading,
    describe_method,
    describe_reachability,
    describe_trend,
)
from planloop.pictures import draw_landmarks
from planloop.planning.plan import Plan
from planloop.recognition import GoalRanking
from planloop.search import Reachability
from planloop.validation import Validation, validate
from planloop.viewer.data import Data
from planloop.viewer.traces import view_trace

_WIDEST_RANGE = 3
"""Where the upper bound is more times the lower one than this, the lower one says nothing."""

_NAMES = {"repair": "repair", "separated": "separated plan", "cheaper": "better plan"}
_ORIGINS = {
    "true": "the real goal",
    "given": "your candidate",
    "part": "a part of the goal",
    "swapped": "arguments swapped",
    "achieved": "what the plan does",
}


def view_analysis(wording: Wording, validation: Validation, analysis: Analysis) -> Data:
    exact = all(entry.exact for entry in analysis.distances)
    return {
        "distances": [_distance(wording, entry) for entry in analysis.distances],
        "trend": describe_trend(wording.task, analysis.distances),
        "method": {"exact": exact, "label": "exact" if exact else "bounds", "text": describe_method(analysis.method)},
        "deepened": analysis.effort > 1,
        "ranking": analysis.ranking and _ranking(wording, analysis.ranking),
        "repair": _repair(wording, validation, analysis),
        "landmarks": draw_landmarks(wording.task, analysis.landmarks) if analysis.landmarks else None,
    }


def _distance(wording: Wording, entry: Reachability) -> Data:
    """A bound that says nothing is None. So are a dead end's, as JSON has no infinity."""
    telling = entry.exact or (entry.lower > 1 and (entry.upper or 0) <= _WIDEST_RANGE * entry.lower)
    return {
        "reachable": entry.reachable,
        "lower": entry.lower if telling and entry.reachable is not False else None,
        "upper": entry.upper,
        "text": describe_reachability(wording.task, entry),
    }


def _ranking(wording: Wording, ranking: GoalRanking) -> Data:
    candidates = [{"text": wording.formula(each.goal), "origin": _ORIGINS[each.origin]} for each in ranking.candidates]
    return {
        "candidates": candidates,
        "seen": list(ranking.seen),
        "chances": [[round(chance, 3) for chance in chances] for chances in ranking.chances],
        "heading": describe_heading(wording, ranking),
    }


def _repair(wording: Wording, validation: Validation, analysis: Analysis) -> Data | None:
    """The plan's repair, or a better plan than a valid one. Without a `trace`, there is only a sentence."""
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
        "trace": view_trace(wording, validation),
    }
