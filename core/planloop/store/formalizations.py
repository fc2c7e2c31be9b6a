"""Formalizations. Each belongs to a task document, which gains a version with each round that changes a file."""

import json
from dataclasses import replace

from planloop.formalizing import Formalization
from planloop.loop import from_data, versioned
from planloop.planning.task import TaskSource
from planloop.store.database import Database, StoreError
from planloop.store.documents import Documents, TaskDocument, texts_of
from planloop.store.workers import is_alive, is_another_live_worker, this_worker

_OF_TASK = "SELECT * FROM formalizations WHERE owner = ? AND task = ?"


class Formalizations:
    """The formalizations in a store, by their task's id. Each method sees only the owner's."""

    def __init__(self, database: Database) -> None:
        self._database, self._documents = database, Documents(database)

    def save(self, record: Formalization, owner: str) -> None:
        """Saves the record and its task in one transaction, so that they always agree."""
        with self._database.writing():
            saved = self._database.row(_OF_TASK, owner, record.task_id)
            rounds = saved["rounds"] if saved else 0
            if rounds > len(record.iterations) or (saved and is_another_live_worker(saved["worker"])):
                raise StoreError("Another PlanLoop is working on this description. Open it again.")
            document = self._documents.load(owner, record.task_id)
            if document is None:
                document = first_document(record)
                self._documents.save(owner, document, "Described")
            for draft in record.iterations[rounds:]:
                # A given domain is not the model's to write, also where the user has edited it meanwhile.
                files = {"problem": draft.problem_text} | ({} if record.domain else {"domain": draft.domain_text})
                written = replace(document, texts={**document.texts, **files})
                self._documents.save(owner, written, f"Round {draft.number} ({draft.origin})")
            worker = this_worker() if record.outcome == "running" else None
            values = (owner, record.task_id, len(record.iterations), worker, json.dumps(versioned(record)))
            self._database.change("INSERT OR REPLACE INTO formalizations VALUES (?, ?, ?, ?, ?)", *values)

    def load(self, owner: str, task_id: str) -> Formalization | None:
        row = self._database.row(_OF_TASK, owner, task_id)
        if row is None:
            return None
        record = from_data(json.loads(row["record"]), Formalization, "The stored description")
        is_dead = record.outcome == "running" and not is_alive(row["worker"])
        return replace(record, outcome="interrupted") if is_dead else record


def first_document(record: Formalization) -> TaskDocument:
    """The task before any round: it holds at most the given domain. It is named after the description's start."""
    name = record.title or " ".join(record.description.split())
    name = name if len(name) <= 40 else f"{name[:39].rstrip()}…"
    return TaskDocument(record.task_id, name, texts_of(TaskSource(record.domain, "", record.phrases)))
