"""Formalizations. Each belongs to a task document, which gains a version with each round that changes a file."""

import json
import sqlite3
from dataclasses import replace

from planloop.formalizing import Formalization
from planloop.loop import from_data, versioned
from planloop.planning import TaskSource
from planloop.store.database import Database, StoreError
from planloop.store.documents import TaskDocument, read_document, texts_of, write_document
from planloop.store.workers import is_alive, is_another_live_worker, this_worker


class Formalizations:
    """Those in a store, by the id of their task. Each method sees only the owner's, and may raise `StoreError`."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, made: Formalization, owner: str) -> None:
        """Saves it along with its task, so that neither is ever ahead of the other."""
        with self._database.writing() as connection:
            saved = _row(connection, owner, made.task_id)
            rounds = saved["rounds"] if saved else 0
            if rounds > len(made.iterations) or (saved and is_another_live_worker(saved["worker"])):
                raise StoreError("Another PlanLoop is working on this description. Open it again.")
            _write_versions(connection, owner, made, rounds)
            worker = this_worker() if made.outcome == "running" else None
            values = (owner, made.task_id, len(made.iterations), worker, json.dumps(versioned(made)))
            connection.execute("INSERT OR REPLACE INTO formalizations VALUES (?, ?, ?, ?, ?)", values)

    def load(self, owner: str, task_id: str) -> Formalization | None:
        with self._database.reading() as connection:
            row = _row(connection, owner, task_id)
        if row is None:
            return None
        made = from_data(json.loads(row["record"]), Formalization, "The stored description")
        is_dead = made.outcome == "running" and not is_alive(row["worker"])
        return replace(made, outcome="interrupted") if is_dead else made


def first_document(made: Formalization) -> TaskDocument:
    """The task before any round: it holds at most the given domain. It is named after the description's start."""
    name = made.title or " ".join(made.description.split())
    name = name if len(name) <= 40 else f"{name[:39].rstrip()}…"
    return TaskDocument(made.task_id, name, texts_of(TaskSource(made.domain, "", made.phrases)))


def _row(connection: sqlite3.Connection, owner: str, task_id: str) -> sqlite3.Row | None:
    query = "SELECT * FROM formalizations WHERE owner = ? AND task = ?"
    row: sqlite3.Row | None = connection.execute(query, (owner, task_id)).fetchone()
    return row


def _write_versions(connection: sqlite3.Connection, owner: str, made: Formalization, saved_rounds: int) -> None:
    document = read_document(connection, owner, made.task_id)
    if document is None:
        document = first_document(made)
        write_document(connection, owner, document, "Described", "")
    for draft in made.iterations[saved_rounds:]:
        # A given domain is not the model's to write, also where the user has edited it meanwhile.
        files = {"problem": draft.problem_text} | ({} if made.domain else {"domain": draft.domain_text})
        written = replace(document, texts={**document.texts, **files})
        write_document(connection, owner, written, f"Round {draft.number} ({draft.origin})", "")
