"""Cases as CSV for a spreadsheet, and whole runs as JSONL."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from planloop.importing.records import FORMULA_STARTS
from planloop.loop import FORMAT, QUICK, Logged, Run, to_data, versioned
from planloop.store import CaseKey, CaseRow, Lab, kind_of, storable

CSV_COLUMNS = (
    *("run", "collection", "domain", "problem", "model", "origin", "strategy", "outcome", "round", "rounds"),
    *("kind", "cause", "failed_step", "action", "predicates", "plan_length", "optimal_length"),
    *("logged_valid", "flagged", "tags", "note", "verdict_text", "answer", "finish", "error", "feedback"),
    *("slip", "edits", "doubtful"),
)

_MAX_CELL = 32_000
"""Excel spills a cell of over 32,767 characters into the next row, where its rest could start a formula."""


def export_csv(lab: Lab, keys: Sequence[CaseKey]) -> bytes:
    """A row for each case."""
    load = lru_cache(maxsize=1)(lab.store.load)
    return csv_bytes(CSV_COLUMNS, (_values(row, load(row.run.id, lab.owner)) for row in lab.rows(keys)))


def csv_bytes(header: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    """A table in which no text can act as a formula. The byte-order mark tells Excel that it is UTF-8."""
    output = io.StringIO()
    writer = csv.writer(output, quoting=csv.QUOTE_ALL)
    writer.writerow(header)
    writer.writerows((_as_text(value) if isinstance(value, str) else value for value in row) for row in rows)
    return output.getvalue().encode("utf-8-sig")


def export_jsonl(lab: Lab, run_ids: Iterable[str]) -> Iterator[str]:
    """A line for each of the owner's runs, as `export_json` has it."""
    for run_id in run_ids:
        if lab.owns(run_id) and (run := lab.store.load(run_id, lab.owner)):
            yield export_json(lab, run, indent=None) + "\n"


def export_json(lab: Lab, run: Run, indent: int | None = 1) -> str:
    """A run's JSON export. For the owner's own, "lab" holds what the store knows besides, such as tags and the note."""
    run = lab.store.analysed(run, QUICK)
    query = "SELECT collection, strategy, experiment FROM runs WHERE id = ? AND owner = ?"
    row = lab.store.database.row(query, run.id, lab.owner)
    known = {"lab": {**row, **to_data(lab.annotation(run.id))}} if row else {}
    return json.dumps({"format": FORMAT, **known, **versioned(run)}, indent=indent)


def _values(row: CaseRow, whole: Run | None) -> tuple[object, ...]:
    """The case's cells, in the order of `CSV_COLUMNS`."""
    run = row.run
    iteration = whole.iterations[row.number - 1] if whole and row.number <= len(whole.iterations) else None
    logged = (iteration.logged or Logged(None, iteration.feedback)) if iteration else Logged()
    answer = (iteration.completion.text, iteration.completion.finish) if iteration else ("", "")
    error = row.message if row.cause == "error" else ""
    return (
        *(run.id, run.collection, run.domain_name, run.title or run.problem_name, row.model, run.origin.kind),
        *(run.strategy, run.outcome, row.number, run.rounds, kind_of(row.cause), row.cause, row.position, row.action),
        *(" ".join(row.predicates), row.length, row.optimal, logged.valid, row.flagged),
        *(", ".join(row.annotation.tags), row.annotation.note, row.message, *answer, error, logged.feedback),
        *(row.slip, row.edits, row.doubtful),
    )


def _as_text(text: str) -> str:
    """A spreadsheet takes a cell that starts with an apostrophe for text."""
    text = storable(text if len(text) <= _MAX_CELL else f"{text[:_MAX_CELL]}… [cut: the JSONL export has all]")
    return f"'{text}" if text.lstrip().lstrip("'").startswith(FORMULA_STARTS) else text
