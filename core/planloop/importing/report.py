"""What an import did, and what the user should know about it."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from planloop.importing.logs import Log, counted, listed
from planloop.store import Store, in_natural_order, kind_of

ADD_PHRASES = "add a phrasebook with those words"

_CASES = """SELECT runs.id, collection, outcome, coalesce(nullif(title, ''), problem_name) AS title,
                   final, flagged, cause, position, doubtful, dearer
            FROM json_each(?) JOIN runs ON runs.id = value JOIN cases ON run_id = runs.id ORDER BY key"""


@dataclass(frozen=True)
class Flagged:
    run_id: str
    title: str


class ImportReport:
    """Counts are over the log's runs that are now in the store: `added` of them are new, and `updated` changed.

    Of the `answers`, the `failed` ones are failures of planning. The `truncated`, the `unreadable` and those that fail
    under a reading that is `in_doubt` are not. `doubtful` counts every unsure reading, and `solved_with_doubt` the
    solved runs that rest on one. `dearer` plans are valid, but cost more than the best known. `fields` gives the column
    from which each field was read. The attributes are what `--json` prints, so their names are kept for good.
    """

    def __init__(self, store: Store, log: Log, changes: Mapping[str, str]) -> None:
        """`changes` says of each stored run whether it was "added", "updated" or "known"."""
        cases = store.database.rows(_CASES, json.dumps(list(changes)))
        runs = [case for case in cases if case["final"]]
        causes = Counter(case["cause"] for case in cases)
        outcomes = Counter(run["outcome"] for run in runs)
        collections = {run["collection"] for run in runs}
        self.name = log.name
        self.collection: str = collections.pop() if len(collections) == 1 else ""
        self.runs = len(runs)
        self.solved = outcomes["solved"]
        self.added = sum(change == "added" for change in changes.values())
        self.updated = sum(change == "updated" for change in changes.values())
        self.answers = len(cases) - causes["error"] - causes["no-answer"]
        self.unreadable = causes["unreadable"]
        self.outcomes: dict[str, int] = dict(outcomes.most_common())
        self.flagged = tuple(Flagged(run["id"], run["title"]) for run in runs if run["flagged"])
        self.bad_rows = tuple(sorted(log.bad_rows, key=lambda row: in_natural_order(row.place)))
        self.warnings = tuple(log.warnings)
        self.fields = log.fields
        self.doubtful: int = sum(case["doubtful"] for case in cases)
        self.truncated = causes["truncated"]
        self.failed = sum(count for cause, count in causes.items() if kind_of(cause) == "failed")
        self.in_doubt = causes["doubtful"]
        self.solved_with_doubt: int = sum(run["doubtful"] for run in runs if run["outcome"] == "solved")
        self.dearer: int = sum(case["dearer"] for case in cases)

        # A malformed step late in a plan is the model's slip, and one at its start suggests unknown words.
        foreign = self.unreadable + sum(case["cause"] == "bad-step" and case["position"] <= 2 for case in cases)
        if 2 * foreign > self.answers:
            self.warnings += (
                f"{foreign:,} of {counted(self.answers, 'answer')} cannot be read as a plan for the task. "
                f"If they put steps into words, {ADD_PHRASES} and import again: "
                "the stored runs are then read anew. Check too that the domain and the problems are the right ones.",
            )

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
