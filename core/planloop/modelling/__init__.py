"""Why a task, rather than a plan, is at fault: deeper warnings, the reason for no plan, and fixes to its PDDL.

A fix begins as one of the `candidates`, which is a few `patches`. `ranking` judges it by its `cues`; `fitting` tests it
against the `evidence`, or `solvable` by search; and `fixes` makes it in the user's text. For a task with no plan,
`reach` proves what never holds, `obstacles` picks the likeliest reason, and `no_plan` puts that into words.
"""

from planloop.modelling.evidence import Evidence, discrepancy
from planloop.modelling.fitting import find_fixes
from planloop.modelling.fixes import Fix, caution
from planloop.modelling.no_plan import NoPlan, explain_no_plan
from planloop.modelling.reviewing import Review, diagnose, review
from planloop.modelling.solvable import solvable_fixes
from planloop.modelling.warnings import deep_warnings
