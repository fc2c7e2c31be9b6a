"""Why a plan fails and how to repair it, and why a task has no plan."""

from planloop.diagnosis.analysis import ANALYSIS_SECONDS, analyse
from planloop.diagnosis.blame import Blame, blamed_causes, blamed_steps, holds_instead, likely_edits
from planloop.diagnosis.edits import aligned, edits_between, repair_by
from planloop.diagnosis.findings import point_of_no_return
from planloop.diagnosis.impossibility import solvability
from planloop.diagnosis.quality import rate
from planloop.diagnosis.records import (
    Analysis,
    Detour,
    Edit,
    Finding,
    GoalLost,
    GoalUndone,
    Mend,
    Optimality,
    OutOfOrder,
    PointOfNoReturn,
    Repair,
    Revisit,
    Slip,
    Unsolvable,
)
from planloop.diagnosis.repair import find_repair
from planloop.diagnosis.rules import BrokenRule, broken_rules, repeatedly_broken_rules
