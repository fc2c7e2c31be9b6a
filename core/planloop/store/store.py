"""Saved runs and drafts, each with an owner."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from planloop.loop import Iteration, Origin, Outcome, Run, from_data, versioned, with_analyses
from planloop.paths import data_folder
from planloop.store.cases import storable, write_cases
from planloop.store.classes import Classes
from planloop.store.database import Database, StoreError
from planloop.store.documents import Documents
from planloop.store.formalizations import Formalizations
from planloop.store.workers import is_another_live_worker, present_outcome, this_worker

LOCAL_OWNER = "local"
"""The owner of everything that the command line and the private app save."""

_FILES = ("domain", "problem", "phrases")
_VISIBLE_RUN = "SELECT * FROM runs WHERE id = ? AND (owner = ? OR shared)"


@dataclass(frozen=True)
class RunSummary:
    """What a list shows of a run. An imported run's `strategy` is the one that its log states, or empty."""

    id: str
    created: str
    title: str
    domain_name: str
    problem_name: str
    origin: Origin
    strategy: str
    outcome: Outcome
    rounds: int
    shared: bool
    collection: str
    experiment: str = ""

    @classmethod
    def of_row(cls, row: sqlite3.Row) -> "RunSummary":
        return cls(
            id=row["id"],
            created=row["created"],
            title=row["title"],
            domain_name=row["domain_name"],
            problem_name=row["problem_name"],
            origin=Origin(row["origin"], row["model"]),
            strategy=row["strategy"],
            outcome=present_outcome(row["outcome"], row["worker"]),
            rounds=row["rounds"],
            shared=bool(row["shared"]),
            collection=row["collection"],
            experiment=row["experiment"],
        )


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

    def save(self, run: Run, owner: str = LOCAL_OWNER, collection: str = "") -> None:
        """Adds the run, or its new rounds and outcome. Of the saved rounds, only the last can still gain its feedback.

        `collection` names the import or experiment that a new run belongs to.
        """
        with self.database.writing() as connection:
            write_run(connection, run, owner, collection)

    def load(self, run_id: str, viewer: str = LOCAL_OWNER) -> Run | None:
        """The run, if it exists and is the viewer's own or shared."""
        with self.database.reading() as connection:
            row = connection.execute(_VISIBLE_RUN, (run_id, viewer)).fetchone()
            return None if row is None else _read_run(connection, row)

    def analysed(
        self, run: Run, effort: float | None = None, cancel: threading.Event | None = None, *, only: int | None = None
    ) -> Run:
        """As `with_analyses`. If the run is stored, so are its new analyses, unless the store cannot be written."""
        analysed = with_analyses(run, effort, cancel, only=only)
        if analysed != run:
            with suppress(StoreError), self.database.writing() as connection:
                _write_analyses(connection, analysed)
        return analysed

    def summary(self, run_id: str, viewer: str = LOCAL_OWNER) -> RunSummary | None:
        with self.database.reading() as connection:
            row = connection.execute(_VISIBLE_RUN, (run_id, viewer)).fetchone()
        return None if row is None else RunSummary.of_row(row)

    def owner_of(self, run_id: str) -> str | None:
        with self.database.reading() as connection:
            row = connection.execute("SELECT owner FROM runs WHERE id = ?", (run_id,)).fetchone()
        return None if row is None else str(row["owner"])

    def recent(self, owner: str = LOCAL_OWNER, limit: int = 20) -> list[RunSummary]:
        """The owner's own runs, newest first, without those of imports and experiments."""
        with self.database.reading() as connection:
            query = "SELECT * FROM runs WHERE owner = ? AND collection = '' ORDER BY created DESC, rowid DESC LIMIT ?"
            return [RunSummary.of_row(row) for row in connection.execute(query, (owner, limit))]

    def share(self, run_id: str, owner: str, shared: bool = True) -> None:
        with self.database.writing() as connection:
            connection.execute("UPDATE runs SET shared = ? WHERE id = ? AND owner = ?", (shared, run_id, owner))

    def delete(self, run_id: str, owner: str = LOCAL_OWNER) -> None:
        with self.database.writing() as connection:
            delete_runs(connection, [run_id], owner)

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
        with self.database.reading() as connection:
            return dict(connection.execute("SELECT owner, calls FROM spending WHERE budget = ?", (budget,)).fetchall())

    def spend(self, budget: str, owner: str) -> None:
        query = "INSERT INTO spending VALUES (?, ?, 1) ON CONFLICT (budget, owner) DO UPDATE SET calls = calls + 1"
        with self.database.writing() as connection:
            connection.execute(query, (budget, owner))

    def save_draft(self, owner: str, name: str, text: str | None) -> None:
        """With None for its text, the draft is removed."""
        with self.database.writing() as connection:
            connection.execute("DELETE FROM drafts WHERE owner = ? AND name = ?", (owner, name))
            if text is not None:
                connection.execute("INSERT INTO drafts VALUES (?, ?, ?)", (owner, name, storable(text)))

    def draft(self, owner: str, name: str) -> str | None:
        with self.database.reading() as connection:
            row = connection.execute("SELECT text FROM drafts WHERE owner = ? AND name = ?", (owner, name)).fetchone()
        return None if row is None else str(row["text"])

    def drafts(self, owner: str) -> dict[str, str]:
        with self.database.reading() as connection:
            return dict(connection.execute("SELECT name, text FROM drafts WHERE owner = ?", (owner,)).fetchall())


def write_run(connection: sqlite3.Connection, run: Run, owner: str, collection: str, experiment: str = "") -> None:
    """A run's JSON is kept in parts: its files in `texts`, its rounds in `rounds`, and the rest in `header`."""
    saved = connection.execute("SELECT owner, rounds, outcome, worker FROM runs WHERE id = ?", (run.id,)).fetchone()
    if saved is not None:
        _check_writable(saved, run, owner)
    header = versioned(replace(run, iterations=()))
    columns = {f"{name}_text": _write_text(connection, header["task"].pop(name)) for name in _FILES}
    columns |= {
        "id": run.id,
        "owner": owner,
        "collection": collection,
        "experiment": experiment,
        "created": run.created,
        "domain_name": run.domain_name,
        "problem_name": run.problem_name,
        "strategy": run.settings.feedback,
        "style": run.settings.style,
        "arm": run.settings.arm,
    }
    changing = {
        "title": run.title,
        "origin": run.origin.kind,
        "model": run.origin.name,
        "outcome": run.outcome,
        "rounds": len(run.iterations),
        "worker": this_worker() if run.outcome == "running" else None,
        "header": json.dumps(header),
        # As text, which SQLite turns into a number however large.
        "seed": None if run.settings.seed is None else str(run.settings.seed),
    }
    row = {name: storable(value) if isinstance(value, str) else value for name, value in (columns | changing).items()}
    connection.execute(
        f"""INSERT INTO runs ({", ".join(row)}) VALUES ({", ".join(f":{name}" for name in row)})
            ON CONFLICT (id) DO UPDATE SET {", ".join(f"{name} = :{name}" for name in changing)}""",
        row,
    )
    _write_rounds(connection, run, run.iterations[max(saved["rounds"] - 1, 0) if saved else 0 :])


def _write_analyses(connection: sqlite3.Connection, analysed: Run) -> None:
    """Stores new analyses. The run may have changed meanwhile, so a round takes one only if its plan is the same."""
    if row := connection.execute("SELECT * FROM runs WHERE id = ?", (analysed.id,)).fetchone():
        stored = _read_run(connection, row)
        rounds = list(stored.iterations)
        for old, new in zip(stored.iterations, analysed.iterations, strict=False):
            if new.plan == old.plan and new.analysis.effort > old.analysis.effort:
                rounds[old.number - 1] = replace(old, analysis=new.analysis)
        _write_rounds(connection, replace(stored, iterations=tuple(rounds)), rounds)


def _write_rounds(connection: sqlite3.Connection, run: Run, rounds: Iterable[Iteration]) -> None:
    for iteration in rounds:
        record = json.dumps(versioned(iteration))
        connection.execute("INSERT OR REPLACE INTO rounds VALUES (?, ?, ?)", (run.id, iteration.number, record))
    write_cases(connection, run)


def delete_runs(connection: sqlite3.Connection, run_ids: Iterable[str], owner: str) -> int:
    """Deletes those that are the owner's, with the texts that no other run uses. Returns how many."""
    deleted, digests = 0, set()
    for run_id in run_ids:
        query = "SELECT domain_text, problem_text, phrases_text FROM runs WHERE id = ? AND owner = ?"
        if row := connection.execute(query, (run_id, owner)).fetchone():
            digests.update(row)
            deleted += connection.execute("DELETE FROM runs WHERE id = ?", (run_id,)).rowcount
    connection.executemany(
        """DELETE FROM texts WHERE digest = :digest AND NOT EXISTS (
               SELECT 1 FROM runs WHERE domain_text = :digest OR problem_text = :digest OR phrases_text = :digest)""",
        ({"digest": digest} for digest in digests),
    )
    return deleted


def _check_writable(saved: sqlite3.Row, run: Run, owner: str) -> None:
    if saved["owner"] != owner:
        raise StoreError("This run belongs to someone else.")
    if is_another_live_worker(saved["worker"]) or saved["rounds"] > len(run.iterations):
        raise StoreError("Another PlanLoop is playing this run, or has added rounds to it. Open the run again.")


def _write_text(connection: sqlite3.Connection, text: str) -> str:
    text = storable(text)
    digest = hashlib.sha256(text.encode()).hexdigest()
    connection.execute("INSERT OR IGNORE INTO texts VALUES (?, ?)", (digest, text))
    return digest


def _read_run(connection: sqlite3.Connection, row: sqlite3.Row) -> Run:
    def text(name: str) -> str:
        return str(connection.execute("SELECT text FROM texts WHERE digest = ?", (row[f"{name}_text"],)).fetchone()[0])

    records = connection.execute("SELECT record FROM rounds WHERE run_id = ? ORDER BY number", (row["id"],))
    try:
        header = json.loads(row["header"])
        data = header | {
            "task": header.get("task", {}) | {name: text(name) for name in _FILES},
            # A run that was resumed has a newer header than its first rounds.
            "iterations": [{"version": 1} | json.loads(record) for (record,) in records],
            "outcome": present_outcome(row["outcome"], row["worker"]),
        }
    except (ValueError, TypeError, AttributeError):
        raise StoreError(f"The stored run {row['id']} is damaged. Other runs are not affected.") from None
    return from_data(data, Run, f"The stored run {row['id']}")
