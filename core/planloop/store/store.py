"""Saved runs and drafts, each with an owner."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from planloop.loop import Iteration, Origin, Run, from_data, versioned, with_analyses
from planloop.paths import data_folder
from planloop.store.cases import write_cases
from planloop.store.classes import Classes
from planloop.store.database import Database, StoreError
from planloop.store.documents import Documents
from planloop.store.formalizations import Formalizations
from planloop.store.texts import storable
from planloop.store.workers import is_another_live_worker, present_outcome, this_worker

LOCAL_OWNER = "local"
"""The owner of everything that the command line and the private app save."""

_FILES = ("domain", "problem", "phrases")
_FILING = ("collection", "experiment", "strategy", "arm")
"""What the lab files a run under. Imports and experiments change these, and saving the run again does not."""
_VISIBLE_RUN = "SELECT * FROM runs WHERE id = ? AND (owner = ? OR shared)"


class RunSummary:
    """What a list shows of a run. An imported run's `strategy` is the one that its log states, or empty."""

    def __init__(self, row: sqlite3.Row) -> None:
        self.id: str = row["id"]
        self.created: str = row["created"]
        self.title: str = row["title"]
        self.domain_name: str = row["domain_name"]
        self.problem_name: str = row["problem_name"]
        self.origin = Origin(row["origin"], row["model"])
        self.strategy: str = row["strategy"]
        self.outcome = present_outcome(row["outcome"], row["worker"])
        self.rounds: int = row["rounds"]
        self.shared = bool(row["shared"])
        self.collection: str = row["collection"]
        self.experiment: str = row["experiment"]


@dataclass(frozen=True)
class StoreUsage:
    """How many runs an owner has, the bytes of all their work, and the bytes of the whole store."""

    runs: int
    size: int
    total_size: int


class Store:
    """The SQLite store of runs, task documents and drafts. Any method may raise `StoreError`."""

    def __init__(self, path: Path | None = None) -> None:
        self.database = Database(path or data_folder() / "planloop.sqlite")
        self.documents = Documents(self.database)
        self.classes = Classes(self.database)
        self.formalizations = Formalizations(self.database)

    def check(self) -> None:
        """Finds out before any work is done that the store is damaged, locked or not PlanLoop's."""
        with self.database.writing():
            pass

    def save(self, run: Run, owner: str = LOCAL_OWNER, collection: str = "", experiment: str = "") -> None:
        """Adds the run, or its new rounds and outcome. Of the saved rounds, only the last can still gain its feedback.

        `collection` names the import or experiment that a new run belongs to. A run's JSON is kept in parts: its files
        in the table `texts`, its rounds in `rounds`, and the rest as its `header`.
        """
        with self.database.writing():
            saved = self.database.row("SELECT * FROM runs WHERE id = ?", run.id)
            if saved and saved["owner"] != owner:
                raise StoreError("This run belongs to someone else.")
            if saved and (is_another_live_worker(saved["worker"]) or saved["rounds"] > len(run.iterations)):
                raise StoreError("Another PlanLoop is playing this run, or has added rounds to it. Open the run again.")
            header, settings = versioned(replace(run, iterations=())), run.settings
            files = {f"{name}_text": self._save_text(header["task"].pop(name)) for name in _FILES}
            new = {
                "collection": collection,
                "experiment": experiment,
                "strategy": settings.feedback,
                "arm": settings.arm,
            }
            self.database.put(
                "runs",
                {"id": run.id},
                **{name: (saved or new)[name] for name in _FILING},
                **{name: header[name] for name in ("created", "title", "domain_name", "problem_name", "outcome")},
                **files,
                owner=owner,
                origin=run.origin.kind,
                model=run.origin.name,
                style=settings.style,
                # As text, which SQLite turns into a number however large.
                seed=None if settings.seed is None else str(settings.seed),
                rounds=len(run.iterations),
                worker=this_worker() if run.outcome == "running" else None,
                header=json.dumps(header),
            )
            self._save_rounds(run, run.iterations[max(saved["rounds"] - 1, 0) if saved else 0 :])

    def rewrite(self, run: Run, owner: str) -> None:
        """Saves a run that was judged again, in place of all that is saved of it. Its sharing, tags and note stay."""
        with self.database.writing():
            texts = self._texts_of(run.id)
            self.database.change("UPDATE runs SET rounds = 0 WHERE id = ?", run.id)
            self.database.change("DELETE FROM rounds WHERE run_id = ?", run.id)
            self.save(run, owner)
            self._drop_unused(texts)

    def load(self, run_id: str, viewer: str = LOCAL_OWNER) -> Run | None:
        """The run, if it exists and is the viewer's own or shared."""
        with self.database.reading():
            if (row := self.database.row(_VISIBLE_RUN, run_id, viewer)) is None:
                return None
            files = {
                name: self.database.row("SELECT text FROM texts WHERE digest = ?", row[f"{name}_text"])
                for name in _FILES
            }
            records = self.database.rows("SELECT record FROM rounds WHERE run_id = ? ORDER BY number", run_id)
        try:
            data = json.loads(row["header"])
            data["task"] = data.get("task", {}) | {name: file and file["text"] for name, file in files.items()}
            # A run that was resumed has a newer header than its first rounds.
            data["iterations"] = [{"version": 1} | json.loads(record) for (record,) in records]
            data["outcome"] = present_outcome(row["outcome"], row["worker"])
        except (ValueError, TypeError, AttributeError):
            raise StoreError(f"The stored run {run_id} is damaged. Other runs are not affected.") from None
        return from_data(data, Run, f"The stored run {run_id}")

    def analysed(
        self, run: Run, effort: float | None = None, cancel: threading.Event | None = None, *, only: int | None = None
    ) -> Run:
        """As `with_analyses`. If the run is stored, so are its new analyses, unless the store cannot be written."""
        analysed = with_analyses(run, effort, cancel, only=only)
        if analysed == run:
            return run
        with suppress(StoreError), self.database.writing():
            if stored := self.load(run.id, self.owner_of(run.id) or ""):
                rounds = list(stored.iterations)
                for old, new in zip(stored.iterations, analysed.iterations, strict=False):
                    # The stored run may have changed meanwhile.
                    if new.plan == old.plan and new.analysis.effort > old.analysis.effort:
                        rounds[old.number - 1] = replace(old, analysis=new.analysis)
                self._save_rounds(replace(stored, iterations=tuple(rounds)), rounds)
        return analysed

    def summary(self, run_id: str, viewer: str = LOCAL_OWNER) -> RunSummary | None:
        row = self.database.row(_VISIBLE_RUN, run_id, viewer)
        return RunSummary(row) if row else None

    def owner_of(self, run_id: str) -> str | None:
        row = self.database.row("SELECT owner FROM runs WHERE id = ?", run_id)
        return str(row["owner"]) if row else None

    def recent(self, owner: str = LOCAL_OWNER, limit: int = 20) -> list[RunSummary]:
        """The owner's own runs, newest first, without those of imports and experiments."""
        query = "SELECT * FROM runs WHERE owner = ? AND collection = '' ORDER BY created DESC, rowid DESC LIMIT ?"
        return [RunSummary(row) for row in self.database.rows(query, owner, limit)]

    def share(self, run_id: str, owner: str, shared: bool = True) -> None:
        self.database.change("UPDATE runs SET shared = ? WHERE id = ? AND owner = ?", shared, run_id, owner)

    def delete(self, run_id: str, owner: str = LOCAL_OWNER) -> bool:
        """Deletes the run if it is the owner's, with what their editors hold of its note. Returns whether it did."""
        with self.database.writing():
            texts = self._texts_of(run_id)
            deleted = self.database.change("DELETE FROM runs WHERE id = ? AND owner = ?", run_id, owner)
            self.database.change("DELETE FROM drafts WHERE owner = ? AND name GLOB ?", owner, f"note:{run_id}/*")
            self._drop_unused(texts)
        return bool(deleted)

    def usage(self, owner: str) -> StoreUsage:
        query = """SELECT (SELECT count(*) FROM runs WHERE owner = :owner),
            (SELECT total(length(record)) FROM runs JOIN rounds ON run_id = id WHERE owner = :owner)
            + (SELECT total(length(text)) FROM texts WHERE digest IN (
                   SELECT value FROM runs, json_each(json_array(domain_text, problem_text, phrases_text))
                   WHERE owner = :owner))
            + (SELECT total(length(header)) FROM runs WHERE owner = :owner)
            + (SELECT total(length(texts)) FROM documents WHERE owner = :owner)
            + (SELECT total(length(undo) + 150) FROM versions WHERE owner = :owner)
            + (SELECT total(length(marks) + length(contents)) FROM classes WHERE owner = :owner)
            + (SELECT total(length(record)) FROM formalizations WHERE owner = :owner)
            + (SELECT total(length(name) + length(text)) FROM drafts WHERE owner = :owner),
            (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
        with self.database.reading() as connection:
            return StoreUsage(*map(int, connection.execute(query, {"owner": owner}).fetchone()))

    def spending(self, budget: str) -> dict[str, int]:
        """The calls that each owner has made out of this budget."""
        query = "SELECT owner, calls FROM spending WHERE budget = ?"
        return {row["owner"]: row["calls"] for row in self.database.rows(query, budget)}

    def spend(self, budget: str, owner: str) -> None:
        query = "INSERT INTO spending VALUES (?, ?, 1) ON CONFLICT (budget, owner) DO UPDATE SET calls = calls + 1"
        self.database.change(query, budget, owner)

    def save_draft(self, owner: str, name: str, text: str | None) -> None:
        """With None for its text, the draft is removed."""
        if text is None:
            self.database.change("DELETE FROM drafts WHERE owner = ? AND name = ?", owner, name)
        else:
            self.database.change("INSERT OR REPLACE INTO drafts VALUES (?, ?, ?)", owner, name, text)

    def draft(self, owner: str, name: str) -> str | None:
        row = self.database.row("SELECT text FROM drafts WHERE owner = ? AND name = ?", owner, name)
        return None if row is None else str(row["text"])

    def drafts(self, owner: str) -> dict[str, str]:
        return {row["name"]: row["text"] for row in self.database.rows("SELECT * FROM drafts WHERE owner = ?", owner)}

    def _save_rounds(self, run: Run, rounds: Iterable[Iteration]) -> None:
        for each in rounds:
            self.database.put("rounds", {"run_id": run.id, "number": each.number}, record=json.dumps(versioned(each)))
        write_cases(self.database, run)

    def _save_text(self, text: str) -> str:
        digest = hashlib.sha256(storable(text).encode()).hexdigest()
        self.database.change("INSERT OR IGNORE INTO texts VALUES (?, ?)", digest, text)
        return digest

    def _texts_of(self, run_id: str) -> Iterable[str]:
        return self.database.row("SELECT domain_text, problem_text, phrases_text FROM runs WHERE id = ?", run_id) or ()

    def _drop_unused(self, digests: Iterable[str]) -> None:
        users = "SELECT 1 FROM runs WHERE domain_text = digest OR problem_text = digest OR phrases_text = digest"
        for digest in digests:
            self.database.change(f"DELETE FROM texts WHERE digest = ? AND NOT EXISTS ({users})", digest)
