"""One owner's runs, as cases to filter, count, annotate and delete."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from planloop.store.annotations import Annotation, read_annotation, write_annotation
from planloop.store.cases import CaseCause
from planloop.store.filters import FACETS, UNANALYSED, CaseFilter
from planloop.store.store import LOCAL_OWNER, RunSummary, Store, delete_runs
from planloop.store.survey import CaseKey, Survey, survey_cases


@dataclass(frozen=True)
class CaseRow:
    """What a list shows of a case. `position` is the failing step; a `dearer` plan is valid, but not the best known."""

    run: RunSummary
    model: str
    number: int
    cause: CaseCause
    message: str
    predicates: tuple[str, ...]
    action: str
    position: int | None
    length: int | None
    optimal: int | None
    flagged: bool
    annotation: Annotation
    slip: str = ""
    edits: int | None = None
    doubtful: bool = False
    arm: str = ""
    dearer: bool = False


class Lab:
    """Sees and changes only the owner's own runs, not those shared with them. Any method may raise `StoreError`."""

    def __init__(self, store: Store, owner: str = LOCAL_OWNER) -> None:
        self.store = store
        self.owner = owner

    def size(self) -> int:
        """The number of runs."""
        with self.store.database.reading() as connection:
            return int(connection.execute("SELECT count(*) FROM runs WHERE owner = ?", (self.owner,)).fetchone()[0])

    def survey(self, wanted: CaseFilter) -> Survey:
        with self.store.database.reading() as connection:
            return survey_cases(connection, self.owner, wanted)

    def rows(self, keys: Iterable[CaseKey]) -> list[CaseRow]:
        """Leaves out the cases that are gone."""
        query = f"""SELECT runs.*, {FACETS["model"]} AS planner, number, cause, message, predicates, action, position,
                           length, optimal, flagged, {FACETS["slip"]} AS slip, edits, doubtful, dearer
                    FROM runs JOIN cases ON run_id = runs.id JOIN case_texts ON case_texts.id = cases.id
                    WHERE owner = ? AND runs.id = ? AND number = ?"""
        with self.store.database.reading() as connection:
            found = (connection.execute(query, (self.owner, *key)).fetchone() for key in keys)
            return [_case_row(row, read_annotation(connection, row["id"])) for row in found if row]

    def unanalysed(self, run_ids: Iterable[str]) -> list[str]:
        """Those of the runs that have a failed plan whose slip or broken rules are not known."""
        query = f"""SELECT run_id FROM runs JOIN cases ON run_id = runs.id
                    WHERE owner = ? AND ? IN ({FACETS["slip"]}, {FACETS["rule"]})"""
        with self.store.database.reading() as connection:
            lacking = {run_id for (run_id,) in connection.execute(query, (self.owner, UNANALYSED))}
        return [run_id for run_id in run_ids if run_id in lacking]

    def rule_sentences(self) -> dict[str, str]:
        """Each rule that some case breaks, in the words of one such case's phrasebook, by its key."""
        query = """SELECT DISTINCT rules, rule_sentences FROM runs JOIN cases ON run_id = runs.id
                   WHERE owner = ? AND rules != ''"""
        with self.store.database.reading() as connection:
            rows = connection.execute(query, (self.owner,)).fetchall()
        return dict(pair for keys, said in rows for pair in zip(keys.split("\n"), said.split("\n"), strict=True))

    def annotation(self, run_id: str) -> Annotation:
        with self.store.database.reading() as connection:
            return read_annotation(connection, run_id) if self._owns(connection, run_id) else Annotation()

    def edit(self, run_id: str, editor: str, opened: Annotation, typed: Annotation) -> None:
        """Saves what an editor in a browser has changed. It was `opened` with one annotation, and now holds `typed`.

        What each editor last held is kept among the drafts, so an edit that a tab sends again changes nothing.
        """
        name = f"note:{run_id}/{editor}"
        with self.store.database.writing() as connection:
            if not self._owns(connection, run_id):
                return
            query = "SELECT text FROM drafts WHERE owner = ? AND name = ?"
            last = connection.execute(query, (self.owner, name)).fetchone()
            before = Annotation.of(*json.loads(last["text"])) if last else opened
            write_annotation(connection, run_id, read_annotation(connection, run_id).changed(before, typed))
            held = json.dumps([typed.tags, typed.note])
            connection.execute("INSERT OR REPLACE INTO drafts VALUES (?, ?, ?)", (self.owner, name, held))

    def retag(self, run_ids: Iterable[str], add: Sequence[str] = (), remove: Sequence[str] = ()) -> None:
        with self.store.database.writing() as connection:
            for run_id in run_ids:
                if self._owns(connection, run_id):
                    before = read_annotation(connection, run_id)
                    tags = (tag for tag in (*before.tags, *add) if tag not in remove)
                    write_annotation(connection, run_id, Annotation.of(tags, before.note))

    def tags(self) -> list[str]:
        query = "SELECT DISTINCT tags FROM annotations CROSS JOIN runs ON runs.id = run_id WHERE owner = ?"
        with self.store.database.reading() as connection:
            return sorted({tag for (tags,) in connection.execute(query, (self.owner,)) for tag in tags.splitlines()})

    def delete(self, run_ids: Iterable[str]) -> int:
        """Returns how many were deleted. A run that is being played is kept, as its next round would bring it back."""
        with self.store.database.writing() as connection:
            running = connection.execute("SELECT * FROM runs WHERE owner = ? AND outcome = 'running'", (self.owner,))
            playing = {row["id"] for row in running if RunSummary.of_row(row).outcome == "running"}
            doomed = [run_id for run_id in run_ids if run_id not in playing]
            query = "DELETE FROM drafts WHERE owner = ? AND name GLOB ?"
            connection.executemany(query, ((self.owner, f"note:{run_id}/*") for run_id in doomed))
            return delete_runs(connection, doomed, self.owner)

    def _owns(self, connection: sqlite3.Connection, run_id: str) -> bool:
        query = "SELECT 1 FROM runs WHERE id = ? AND owner = ?"
        return connection.execute(query, (run_id, self.owner)).fetchone() is not None


def _case_row(row: sqlite3.Row, annotation: Annotation) -> CaseRow:
    plain = ("number", "cause", "message", "action", "position", "length", "optimal", "slip", "edits", "arm")
    return CaseRow(
        run=RunSummary.of_row(row),
        model=row["planner"],
        predicates=tuple(row["predicates"].splitlines()),
        flagged=bool(row["flagged"]),
        doubtful=bool(row["doubtful"]),
        dearer=bool(row["dearer"]),
        annotation=annotation,
        **{name: row[name] for name in plain},
    )
