"""Reads plans out of plan files and models' answers, and says what a well-formed answer is.

An answer loses its markup (`document`) and is cut into lines (`outline`), and each line into `clauses`. A clause may be
a step: as `code`, by `templates` or in loose `phrases`. Runs of `lines` with steps (`listings`) are joined and scored
(`choice`), and every line among the winner's steps is then accounted for (`audit`).
"""

from planloop.reading.constraints import plan_schema, step_grammar
from planloop.reading.phrase_checks import check_phrasebook
from planloop.reading.plan_files import MAX_CHARACTERS, MAX_LINES, MAX_STEPS
from planloop.reading.reader import STANDINGS, read_plan, reading_notes
