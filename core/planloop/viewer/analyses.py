"""The recognizer's figures and graphs: distances, the goal ranking and landmarks."""

from planloop.diagnosis import Analysis
from planloop.language import Wording
from planloop.language.findings import describe_heading, describe_method, describe_reachability, describe_trend
from planloop.pictures import draw_landmarks
from planloop.recognition import GoalRanking
from planloop.search import Reachability, distance_unit
from planloop.viewer.data import Data

_WIDEST_RANGE = 3
"""Where the upper bound is more times the lower one than this, the lower one says nothing."""

_ORIGINS = {
    "true": "the real goal",
    "given": "your candidate",
    "part": "a part of the goal",
    "swapped": "arguments swapped",
    "achieved": "what the plan does",
}


def view_analysis(wording: Wording, analysis: Analysis) -> Data:
    exact = all(entry.exact for entry in analysis.distances)
    return {
        "distances": [_distance(wording, entry) for entry in analysis.distances],
        "trend": describe_trend(analysis.distances),
        "method": {"exact": exact, "label": "exact" if exact else "bounds", "text": describe_method(analysis.method)},
        "deepened": analysis.effort > 1,
        "ranking": analysis.ranking and _ranking(wording, analysis.ranking),
        "landmarks": draw_landmarks(wording.task, analysis.landmarks) if analysis.landmarks else None,
    }


def _distance(wording: Wording, entry: Reachability) -> Data:
    """A bound that says nothing is None. So are a dead end's, as JSON has no infinity."""
    telling = entry.exact or (entry.lower > 1 and (entry.upper or 0) <= _WIDEST_RANGE * entry.lower)
    return {
        "reachable": entry.reachable,
        "lower": entry.lower if telling and entry.reachable is not False else None,
        "upper": entry.upper,
        "text": describe_reachability(entry, distance_unit(wording.task)),
    }


def _ranking(wording: Wording, ranking: GoalRanking) -> Data:
    candidates = [{"text": wording.formula(each.goal), "origin": _ORIGINS[each.origin]} for each in ranking.candidates]
    return {
        "candidates": candidates,
        "seen": list(ranking.seen),
        "chances": [[round(chance, 3) for chance in chances] for chances in ranking.chances],
        "heading": describe_heading(wording, ranking),
    }
