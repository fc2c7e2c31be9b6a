"""The files that a class handed in for a task, and the teacher's table of their marks."""

import base64
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Literal

from planloop.store.database import Database

_ONE_TABLE = "owner = ? AND task = ? AND id = ?"


@dataclass(frozen=True)
class Mark:
    """One row of a table: a `verdict` in words, whose `tone` gives its colour.

    The page shows the `cells`, and the download holds the `record`. Both go by the titles of their columns.
    A `doubtful` mark rests on an unsure reading of the file, and is counted apart.
    """

    verdict: str
    tone: Literal["good", "bad", "unsure"]
    cells: Mapping[str, str]
    record: Mapping[str, str | float | None]
    doubtful: bool = False


@dataclass(frozen=True)
class ClassTable:
    """One upload of a class's files, which are all of one `kind`, such as "plans".

    `marks` are those of the first files, as far as the marking came. They hold only for the task that `basis`
    identifies. `remark` is said of the whole table, such as "The optimum is 6."
    """

    id: str
    name: str
    kind: str
    files: tuple[str, ...]
    basis: str = ""
    marks: tuple[Mark, ...] = ()
    remark: str = ""


class Classes:
    """The tables in a store, by the task that they belong to. Each method sees only the owner's."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, owner: str, task_id: str, table: ClassTable, contents: Sequence[bytes]) -> None:
        """Keeps the table with what its files hold."""
        encoded = json.dumps([base64.b64encode(content).decode() for content in contents])
        values = (owner, task_id, table.id, table.name, json.dumps(asdict(table)), encoded)
        self._database.change("INSERT OR REPLACE INTO classes VALUES (?, ?, ?, ?, ?, ?)", *values)

    def save_marks(self, owner: str, task_id: str, table: ClassTable) -> None:
        marks = json.dumps(asdict(table))
        self._database.change(f"UPDATE classes SET marks = ? WHERE {_ONE_TABLE}", marks, owner, task_id, table.id)

    def names(self, owner: str, task_id: str, kind: str = "") -> dict[str, str]:
        """The names of a task's tables of this kind, or of any, by their ids. The latest comes first."""
        query = """SELECT id, name FROM classes WHERE owner = ? AND task = ?
                   AND ? IN ('', json_extract(marks, '$.kind')) ORDER BY rowid DESC"""
        return {row["id"]: row["name"] for row in self._database.rows(query, owner, task_id, kind)}

    def load(self, owner: str, task_id: str, table_id: str) -> ClassTable | None:
        row = self._database.row(f"SELECT marks FROM classes WHERE {_ONE_TABLE}", owner, task_id, table_id)
        if row is None:
            return None
        data = json.loads(row["marks"])
        marks = tuple(Mark(**mark) for mark in data["marks"])
        return ClassTable(**data | {"files": tuple(data["files"]), "marks": marks})

    def contents(self, owner: str, task_id: str, table_id: str) -> list[bytes]:
        """What the table's files hold, in their order. Empty if the table is gone."""
        row = self._database.row(f"SELECT contents FROM classes WHERE {_ONE_TABLE}", owner, task_id, table_id)
        return [base64.b64decode(content) for content in json.loads(row["contents"])] if row else []

    def copy(self, owner: str, task_id: str, copy_id: str) -> None:
        """Gives a task's copy the same tables."""
        query = """INSERT OR IGNORE INTO classes SELECT owner, ?, id, name, marks, contents
                   FROM classes WHERE owner = ? AND task = ? ORDER BY rowid"""
        self._database.change(query, copy_id, owner, task_id)

    def delete(self, owner: str, task_id: str, table_id: str) -> None:
        self._database.change(f"DELETE FROM classes WHERE {_ONE_TABLE}", owner, task_id, table_id)
