"""Task documents: a person's named tasks, with every version that was ever saved.

A document's row holds its latest texts. Each version holds only the splices that lead back to the one before, so
saving after every pause in typing costs a few bytes.
"""

import json
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import NamedTuple

from planloop.errors import Diagnostic, InputError
from planloop.loop import task_of
from planloop.planning.task import Task, TaskSource
from planloop.store.database import Database
from planloop.store.texts import stable_id

TASK_PARTS = ("domain", "problem", "phrases", "template", "example", "tolerance")
"""The texts of a document. "example" is the prompt's worked example. Each of the last three is empty by default."""


@dataclass(frozen=True)
class TaskDocument:
    """A named task. `example` is the id of the bundled problem that it began as, if any.

    One with no `version` is not in the store: it is a bundled problem or a run's task, and editing it makes a copy.
    """

    id: str
    name: str
    texts: Mapping[str, str]
    example: str = ""
    version: int = 0
    deleted: bool = False
    description: str = field(default="", compare=False)

    @property
    def saved(self) -> bool:
        return self.version > 0

    @property
    def source(self) -> TaskSource:
        source = TaskSource(self.texts["domain"], self.texts["problem"], self.texts["phrases"])
        return replace(source, tolerance=float(self.texts["tolerance"])) if self.texts["tolerance"] else source

    @property
    def template(self) -> str | None:
        """The prompt's template, or None for the built-in one."""
        template = self.texts["template"]
        return template if template.strip() else None

    def task(self) -> Task:
        """Raises InputError if the files have errors."""
        return task_of(self.source)

    def diagnose(self) -> tuple[Task | None, tuple[Diagnostic, ...]]:
        """The task unless it has errors, and all that the parser says about its files."""
        try:
            task = self.task()
        except InputError as error:
            return None, error.diagnostics
        return task, task.warnings


def texts_of(source: TaskSource) -> dict[str, str]:
    """The texts of a document that holds this source."""
    tolerance = "" if source.tolerance == TaskSource.tolerance else repr(source.tolerance)
    files = {"domain": source.domain, "problem": source.problem, "phrases": source.phrases}
    return dict.fromkeys(TASK_PARTS, "") | files | {"tolerance": tolerance}


class DocumentSummary(NamedTuple):
    """What a list shows of a document."""

    id: str
    name: str
    deleted: bool


class Splice(NamedTuple):
    """The replacement of the characters from `start` to `end` by `text`."""

    start: int
    end: int
    text: str

    @classmethod
    def between(cls, old: str, new: str) -> "Splice":
        """The shortest that turns `old` into `new`."""
        start = _shared_length(old, new)
        kept = _shared_length(old[start:][::-1], new[start:][::-1])
        return cls(start, len(old) - kept, new[start : len(new) - kept])

    def applied_to(self, text: str) -> str:
        return text[: self.start] + self.text + text[self.end :]


@dataclass(frozen=True)
class Version:
    """One save of a document. A typed one has no `note`; `edit` is then the id that the editor gave it.

    `undo` leads back to the version before, with a splice for each text that changed.
    """

    number: int
    created: str
    note: str
    edit: str
    undo: Mapping[str, Splice]

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(self.undo)

    @property
    def removed(self) -> int:
        """How many characters it took out."""
        return sum(len(splice.text) for splice in self.undo.values())


class Documents:
    """The documents in a store. Each method sees only the owner's, and may raise `StoreError`."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def listing(self, owner: str) -> list[DocumentSummary]:
        """The most recently changed first, deleted ones too."""
        query = "SELECT id, name, deleted FROM documents WHERE owner = ? ORDER BY changed DESC, rowid DESC"
        rows = self._database.rows(query, owner)
        return [DocumentSummary(row["id"], row["name"], bool(row["deleted"])) for row in rows]

    def load(self, owner: str, document_id: str) -> TaskDocument | None:
        row = self._database.row("SELECT * FROM documents WHERE owner = ? AND id = ?", owner, document_id)
        if row is None:
            return None
        texts = json.loads(row["texts"])
        return TaskDocument(row["id"], row["name"], texts, row["example"], row["version"], bool(row["deleted"]))

    def with_source(self, owner: str, source: TaskSource) -> TaskDocument | None:
        """The most recently changed document that holds exactly these files."""
        query = "SELECT id FROM documents WHERE owner = ? AND NOT deleted AND digest = ? ORDER BY changed DESC"
        row = self._database.row(query, owner, _digest(texts_of(source)))
        return self.load(owner, row["id"]) if row else None

    def save(self, owner: str, document: TaskDocument, note: str = "", edit: str = "") -> None:
        """Adds or replaces the document. If its texts have changed, they are its next version."""
        with self._database.writing():
            before, texts = self.load(owner, document.id), dict(document.texts)
            earlier = before.texts if before else dict.fromkeys(texts, "")
            undo = {part: Splice.between(text, earlier[part]) for part, text in texts.items() if text != earlier[part]}
            number = before.version + bool(undo) if before else 1
            now = datetime.now(UTC).isoformat(timespec="microseconds")
            about = {"name": document.name, "example": document.example, "deleted": document.deleted}
            latest = {"version": number, "changed": now, "digest": _digest(texts), "texts": json.dumps(texts)}
            self._database.put("documents", {"owner": owner, "id": document.id}, **about, **latest)
            if undo or not before:
                version = (owner, document.id, number, now, note, edit, json.dumps(undo))
                self._database.change("INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?)", *version)

    def versions(self, owner: str, document_id: str, after: int = 0) -> list[Version]:
        """The latest first, down to the one that follows version `after`."""
        query = "SELECT * FROM versions WHERE owner = ? AND document = ? AND number > ? ORDER BY number DESC"
        versions = []
        for row in self._database.rows(query, owner, document_id, after):
            undo = {part: Splice(*splice) for part, splice in json.loads(row["undo"]).items()}
            versions.append(Version(row["number"], row["created"], row["note"], row["edit"], undo))
        return versions

    def texts_at(self, owner: str, document_id: str, number: int) -> dict[str, str]:
        """The texts as they were in that version. Empty if there is no such document."""
        with self._database.reading():
            latest = self.load(owner, document_id)
            texts = dict(latest.texts) if latest else {}
            for version in self.versions(owner, document_id, after=number):
                texts |= {part: splice.applied_to(texts[part]) for part, splice in version.undo.items()}
            return texts

    def erase(self, owner: str, document_id: str) -> None:
        """Removes a deleted document for good, with its versions and its classes' tables."""
        key = (owner, document_id)
        with self._database.writing():
            if self._database.change("DELETE FROM documents WHERE owner = ? AND id = ? AND deleted", *key):
                self._database.change("DELETE FROM classes WHERE owner = ? AND task = ?", *key)


def _shared_length(one: str, other: str) -> int:
    """The length of the start that two texts have in common."""
    return bisect_left(range(min(len(one), len(other))), True, key=lambda last: one[: last + 1] != other[: last + 1])


def _digest(texts: Mapping[str, str]) -> str:
    return stable_id(texts["domain"], texts["problem"], texts["phrases"], texts["tolerance"])
