"""Why a plan fails and how to repair it, and why a task has no plan."""

from planloop.diagnosis.analysis import ANALYSIS_SECONDS, analyse
from planloop.diagnosis.blame import blamed_causes, blamed_steps, holds_instead
from planloop.diagnosis.edits import aligned, first_slip
from planloop.diagnosis.history import truth_flips
from planloop.diagnosis.impossibility import solvability
from planloop.diagnosis.records import (
    Analysis,
    Detour,
    Edit,
    Finding,
    GoalLost,
    GoalUndone,
    Optimality,
    OutOfOrder,
    PointOfNoReturn,
    Repair,
    Revisit,
    Slip,
    Unsolvable,
)
from planloop.diagnosis.repair import find_repair

__all__ = [
    "ANALYSIS_SECONDS",
    "Analysis",
    "Detour",
    "Edit",
    "Finding",
    "GoalLost",
    "GoalUndone",
    "Optimality",
    "OutOfOrder",
    "PointOfNoReturn",
    "Repair",
    "Revisit",
    "Slip",
    "Unsolvable",
    "aligned",
    "analyse",
    "blamed_causes",
    "blamed_steps",
    "find_repair",
    "first_slip",
    "holds_instead",
    "solvability",
    "truth_flips",
]
