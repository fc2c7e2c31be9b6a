"""What an import did, and what the user should know about it."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from planloop.importing.logs import BadRow, Log, counted, listed
from planloop.store import Store, in_natural_order, kind_of

ADD_PHRASES = "add a phrasebook with those words"


@dataclass(frozen=True)
class Flagged:
    run_id: str
    title: str


@dataclass(frozen=True)
class ImportReport:
    """Counts are over the log's runs that are now in the store: `added` of them are new, and `updated` changed.

    Of the `answers`, the `failed` ones are failures of planning. The `truncated`, the `unreadable` and those that fail
    under a reading that is `in_doubt` are not. `doubtful` counts every unsure reading, and `solved_with_doubt` the
    solved runs that rest on one. `dearer` plans are valid, but cost more than the best known. `fields` gives the column
    from which each field was read.
    """

    name: str
    collection: str
    runs: int
    solved: int
    added: int
    updated: int
    answers: int
    unreadable: int
    outcomes: Mapping[str, int]
    flagged: tuple[Flagged, ...]
    bad_rows: tuple[BadRow, ...]
    warnings: tuple[str, ...]
    fields: Mapping[str, str]
    doubtful: int
    truncated: int
    failed: int
    in_doubt: int
    solved_with_doubt: int
    dearer: int

    def summary(self) -> str:
        known = self.runs - self.added - self.updated
        changes = {"new": self.added, "updated": self.updated, "already stored": known}
        change = ", ".join(f"{count:,} {words}" for words, count in changes.items() if count)
        if not self.runs:
            return f"{self.name}: nothing was imported."
        return (
            f"{self.name}: {counted(self.runs, 'run')} ({change}) "
            f"with {counted(self.answers, 'answer')}. Solved: {self.solved:,}."
        )

    def details(self) -> list[str]:
        """Sentences to follow the summary: where the answers were found, and how they are counted."""
        columns = [self.fields[field] for field in ("messages", "answers", "answer") if field in self.fields]
        notes = [f"Answers were read from: {', '.join(columns)}."] if columns and self.runs else []
        if self.collection:
            notes.append(f"Collection: {self.collection}.")
        remarks = {
            "Rightly said to have no plan": self.outcomes.get("rightly-impossible"),
            "Solved, but read with doubt": self.solved_with_doubt,
            "Valid, but dearer than the best plan known": self.dearer,
        }
        notes += [f"{words}: {count:,}." for words, count in remarks.items() if count]
        if self.answers:
            notes.append(f"Planning failures: {self.failed:,}.")
        apart = {"cut off": self.truncated, "unreadable": self.unreadable, "read with doubt": self.in_doubt}
        if counts := [f"{count:,} {words}" for words, count in apart.items() if count]:
            notes.append(f"Counted apart: {', '.join(counts)}.")
        return notes

    def faults(self) -> list[str]:
        """The bad rows, with those that have the same cause on one line."""
        places: dict[str, list[str]] = {}
        for row in self.bad_rows:
            places.setdefault(row.cause, []).append(row.place)
        return [f"{listed(found)}: {cause}" for cause, found in places.items()]


def report_on(store: Store, log: Log, changes: Mapping[str, str]) -> ImportReport:
    """`changes` says of each stored run whether it was "added", "updated" or "known"."""
    query = """SELECT runs.id, collection, outcome, coalesce(nullif(title, ''), problem_name) AS title,
                      final, flagged, cause, position, doubtful, dearer
               FROM json_each(?) JOIN runs ON runs.id = value JOIN cases ON run_id = runs.id ORDER BY key"""
    cases = store.database.rows(query, json.dumps(list(changes)))
    runs, causes = [case for case in cases if case["final"]], Counter(case["cause"] for case in cases)
    outcomes, tally = Counter(run["outcome"] for run in runs), Counter(changes.values())
    collections, warnings = {run["collection"] for run in runs}, list(log.warnings)
    answers = len(cases) - causes["error"] - causes["no-answer"]
    # A malformed step late in a plan is the model's slip, and one at its start suggests unknown words.
    foreign = causes["unreadable"] + sum(case["cause"] == "bad-step" and case["position"] <= 2 for case in cases)
    if 2 * foreign > answers:
        warnings.append(
            f"{foreign:,} of {counted(answers, 'answer')} cannot be read as a plan for the task. "
            f"If they put steps into words, {ADD_PHRASES} and import again: "
            "the stored runs are then read anew. Check too that the domain and the problems are the right ones."
        )
    return ImportReport(
        name=log.name,
        collection=collections.pop() if len(collections) == 1 else "",
        runs=len(runs),
        solved=outcomes["solved"],
        added=tally["added"],
        updated=tally["updated"],
        answers=answers,
        unreadable=causes["unreadable"],
        outcomes=dict(outcomes.most_common()),
        flagged=tuple(Flagged(run["id"], run["title"]) for run in runs if run["flagged"]),
        bad_rows=tuple(sorted(log.bad_rows, key=lambda row: in_natural_order(row.place))),
        warnings=tuple(warnings),
        fields=log.fields,
        doubtful=sum(case["doubtful"] for case in cases),
        truncated=causes["truncated"],
        failed=sum(count for cause, count in causes.items() if kind_of(cause) == "failed"),
        in_doubt=causes["doubtful"],
        solved_with_doubt=sum(run["doubtful"] for run in runs if run["outcome"] == "solved"),
        dearer=sum(case["dearer"] for case in cases),
    )
