"""What the lab calls things."""

from typing import Any

from planloop.language.feedback import SLIPS
from planloop.loop import Origin
from planloop.store import BLANK, UNANALYSED

KINDS = {
    "solved": ("Solved", "A valid plan, or a correct claim that there is none."),
    "failed": ("Planning failures", "The answer was read and is wrong. The charts count only these as failures."),
    "doubtful": ("In doubt", "The plan fails as it was read, but that reading is not sure. The fault may be ours."),
    "truncated": ("Truncated", "The answer ran out of tokens or was stopped by its server, so it is not judged."),
    "unreadable": ("Unreadable", "No plan was found in the answer, or a line of it could not be read."),
    "error": ("Server errors", "The call failed, and there is no answer."),
    "no-answer": ("Not answered", "The run has no round yet, or was stopped before one."),
}
"""Titles and explanations."""

FAILURES = {
    "never-held": ("Condition not yet met", "A condition of the step had not yet been made true."),
    "destroyed": ("Condition undone", "A condition of the step held, until an earlier step made it false."),
    "never-holds": ("Impossible step", "No plan can make a condition of the step true."),
    "shortfall": ("Number out of bounds", "A number that the step depends on is too high or too low."),
    "other-fault": ("Timing or arithmetic", "A wrong duration, steps that interfere, or a number that has no value."),
    "precondition": ("Condition unmet", "A condition of the step does not hold. The round is not analysed yet."),
    "goal": ("Goal not reached", "Every step runs, but the goal does not hold at the end."),
    "bad-step": ("Malformed step", "A step fits no action, or has the wrong objects."),
    "impossible": ("Says no plan exists", "The claim is wrong, or cannot be proved."),
}

_SLIP_MEANINGS = {
    "step-missing": "A step has to be put in.",
    "step-too-many": "A step has to be taken out.",
    "wrong-object": "A step has the right action and a wrong object.",
    "wrong-action": "A step has to be replaced by another action.",
    "wrong-order": "A step comes too early or too late.",
    "stops-early": "Every step is right, and more are needed.",
    "name-unknown": "A step names an action or object that does not exist, or cannot be read.",
    "wrong-time": "A step has to start at another time.",
    "wrong-duration": "A step has to last longer or shorter.",
    "no-gap": "Steps that depend on each other touch.",
    "no-small-repair": "No repair was found that keeps most of the plan.",
    "impossible": FAILURES["impossible"][1],
    UNANALYSED: "The run was stored without its repair.",
}

_FACET_TITLES = {"kind": "Result", "position": "Step", "optimal": "Optimal length"}
_NO_MODELS: tuple[Any, ...] = ("person", "written", "random", "follower", "search", "repair")
_VALUES: dict[str, dict[Any, str]] = {
    "collection": {BLANK: "Single runs"},
    "strategy": {BLANK: "not stated"},
    "experiment": {BLANK: "in no experiment"},
    "arm": {BLANK: "in no arm"},
    "style": {BLANK: "not stated"},
    "seed": {BLANK: "no seed"},
    "reading": {BLANK: "beyond doubt"},
    "slip": {
        **{slip: name.capitalize() for slip, name in SLIPS.items()},
        "impossible": FAILURES["impossible"][0],
        UNANALYSED: "Not analysed yet",
    },
    "rule": {UNANALYSED: "Not analysed yet"},
    "edits": {BLANK: "no repair"},
    "flag": {BLANK: "not flagged", "flagged": "log's verdict differs"},
    "tag": {BLANK: "no tag"},
    "optimal": {BLANK: "unknown"},
    "model": {"recording": "not stated", **{kind: str(Origin(kind)) for kind in _NO_MODELS}},
    "kind": {kind: title for kind, (title, _) in KINDS.items()},
    "cause": {
        "valid": "Valid",
        "rightly-impossible": "Rightly impossible",
        **{cause: title for cause, (title, _) in (KINDS | FAILURES).items()},
        "error": "Server error",
    },
}


def facet_title(facet: str) -> str:
    return _FACET_TITLES.get(facet, facet.capitalize())


def value_name(facet: str, value: str) -> str:
    return _VALUES.get(facet, {}).get(value or BLANK, value)


def meaning(facet: str, value: str) -> str:
    if facet == "cause" and value in FAILURES:
        return FAILURES[value][1]
    return _SLIP_MEANINGS.get(value, value) if facet == "slip" else value
