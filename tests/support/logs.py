"""Small logs of our own, about the bundled Blocksworld problems."""

import csv
import io
import json
import uuid

from planloop.importing import Import, Library, read_log
from planloop.store import CaseFilter, Lab, Store
from tests.support.runs import DOMAINS, SUSSMAN_BLOCKED, SUSSMAN_HALF_DONE, SUSSMAN_SOLUTION

BLOCKS = DOMAINS / "blocksworld"

ROWS = [
    {"problem": "03-sussman", "model": "alpha", "answer": SUSSMAN_SOLUTION, "valid": True},
    {"problem": "03-sussman", "model": "alpha", "answer": SUSSMAN_BLOCKED, "valid": True},
    {"problem": "03-sussman", "model": "beta", "answer": SUSSMAN_HALF_DONE, "valid": False, "strategy": "self-check"},
    {"problem": "03-sussman", "model": "beta", "answer": "(pick-up a)\n(stack a b)"},
    {"problem": "02-tower", "model": "beta", "answer": "(pick-up b)\n(stack b", "finish": "length"},
    {"problem": "02-tower", "model": "beta", "answer": "Désolé, I would rather talk about ÉCLAIRS."},
    {"problem": "02-tower", "model": "beta", "answer": "", "error": "HTTP 503"},
]
"""Solved; a condition undone at step 5, which the log calls valid; goal not reached; step 1 too early; truncated;
unreadable; a server error."""


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def table(rows, **dialect):
    output = io.StringIO()
    writer = csv.DictWriter(output, list({name: None for row in rows for name in row}), lineterminator="\n", **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return output.getvalue()


def blocks_library(phrases=BLOCKS / "phrases.toml"):
    return Library.of_paths(BLOCKS / "domain.pddl", BLOCKS / "problems", phrases)


def imported(text, name="log.jsonl", library=None, owner="local", store=None, fields=None, replaces=None):
    library = library or blocks_library()
    return import_log(Lab(store or Store(), owner), read_log(text, name, fields, library), library, replaces)


def import_log(lab, log, library, replaces=None):
    work = Import(lab, log, library, replaces)
    list(work.steps())
    return work.report()


def listed(lab=None, **query):
    """The rows of the cases that pass a filter."""
    lab = lab or Lab(Store())
    return lab.rows(lab.survey(CaseFilter.of_query(query)).keys)


def stored_runs(store=None, owner="local"):
    store = store or Store()
    return [store.load(row.run.id, owner) for row in listed(Lab(store, owner))]


def annotate(lab, run_id, annotation):
    """As a person would, in an editor that was opened just now."""
    lab.edit(run_id, uuid.uuid4().hex, lab.annotation(run_id), annotation)
