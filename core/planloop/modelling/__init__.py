"""Why a task, rather than a plan, is at fault: deeper warnings, the reason for no plan, and fixes to its PDDL."""

from planloop.modelling.evidence import Evidence, discrepancy
from planloop.modelling.fitting import find_fixes
from planloop.modelling.fixes import Fix, caution
from planloop.modelling.no_plan import NoPlan, explain_no_plan, explain_unreachable_goal
from planloop.modelling.reviewing import Review, diagnose, review
from planloop.modelling.solvable import solvable_fixes
from planloop.modelling.warnings import deep_warnings
