"""A log's entries become stored runs. Each is saved as it is judged, so an import that stops can be repeated."""

import re
import threading
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import chain, repeat

from planloop.errors import CancelledError, InputError
from planloop.importing.collections import Likeness, clear_away, destination_of, pair_up, plain_name
from planloop.importing.entries import BadRow, Entry, Log
from planloop.importing.judging import judged_run, recorded_run, rewrite_run
from planloop.importing.library import Library, defined_name
from planloop.importing.report import ImportReport, report_on
from planloop.loop import QUICK, Run, to_data
from planloop.parsing import parse_task
from planloop.planning import Task, TaskSource
from planloop.store import LOCAL_OWNER, Annotation, Store
from planloop.store.annotations import read_annotation, write_annotation
from planloop.store.cases import storable
from planloop.store.ids import stable_id

ADD_REPLACE = "import it again in that one's place"

_OWN_ID = re.compile(r"[0-9a-f]{16}")


@dataclass(frozen=True)
class _Item:
    """An entry with its task. `mark` names its file and its place there, and is empty for an exported run."""

    entry: Entry
    source: TaskSource
    run_id: str
    title: str = ""
    mark: str = ""


class Import:
    """One log on its way into an owner's store. Go through `steps()`, then ask for the `report()`.

    The log takes the place of the collection that it `replaces`. An entry with an answer or a part of its task longer
    than `max_text` characters is a bad row.
    """

    def __init__(
        self,
        store: Store,
        log: Log,
        library: Library,
        owner: str = LOCAL_OWNER,
        max_text: int | None = None,
        replaces: str | None = None,
    ) -> None:
        self._store, self._log, self._library, self._owner = store, log, library, owner
        self._max_text, self._replaces = max_text, replaces
        self._destination = destination_of(store, owner, log, replaces)
        self._created = datetime.now(UTC).isoformat(timespec="seconds")
        self._bad_rows = list(log.bad_rows)
        self._warnings = list(log.warnings)
        self._stored: dict[str, str] = {}

    def steps(self, cancel: threading.Event | None = None) -> Iterator[int]:
        """Yields the number of entries done, after each. Raises `CancelledError` or `StoreError`."""
        self._store.check()
        # The answers to one task are judged together, since what the search learns for one serves the next.
        by_task: dict[TaskSource, list[_Item]] = {}
        for item in self._items():
            by_task.setdefault(item.source, []).append(item)
        done = len(self._log.entries) - sum(map(len, by_task.values()))
        for source, items in by_task.items():
            task, efforts = None, _efforts(cancel)
            for item in items:
                try:
                    self._check_size(item)
                    task = task or parse_task(source, ("domain", item.title or "problem", "phrasebook"))
                    self._annotate(item.run_id, item.entry.annotation, self._save(item, task, efforts))
                except InputError as error:
                    self._bad_rows.append(BadRow(item.entry.place, _first_fault(error)))
                done += 1
                yield done
        if self._stored:
            log = replace(self._log, bad_rows=tuple(self._bad_rows))
            self._warnings += clear_away(self._store, self._owner, log, self._destination, self._stored)

    def report(self) -> ImportReport:
        """On what has been done so far."""
        warnings, (name, earlier) = list(self._warnings), self._destination
        if name != plain_name(self._log) and not earlier and self._stored and self._log.fields:
            warnings.append(
                f"The collection {plain_name(self._log)!r} is another file's, and was left as it is. "
                f"If this file is meant to replace it, {ADD_REPLACE}."
            )
        log = replace(self._log, bad_rows=tuple(self._bad_rows), warnings=tuple(warnings))
        with self._store.database.reading() as connection:
            return report_on(connection, log, self._stored)

    def _items(self) -> list[_Item]:
        items, rows = [], {}
        for entry in self._log.entries:
            if entry.exported:
                items.append(_Item(entry, entry.task, self._id_of_exported(entry.exported)))
            elif _OWN_ID.fullmatch(entry.run) and self._store.owner_of(entry.run) == self._owner:
                # A row of our own CSV export, whose run is still here.
                self._annotate(entry.run, entry.annotation, "known")
            else:
                try:
                    source, title = self._library.task_of(entry)
                except InputError as error:
                    self._bad_rows.append(BadRow(entry.place, str(error)))
                    continue
                mark, answers = f"{self._log.fingerprint}/{entry.place}", (each.text for each in entry.completions)
                items.append(_Item(entry, source, uuid.uuid4().hex[:16], title, mark))
                rows[mark] = Likeness(title or source.problem, (entry.model, entry.seed), tuple(answers))
        # A row takes over the id of the run that it replaces, and so that run's address, tags and note.
        earlier = self._destination.earlier
        ids = {mark: run_id for run_id, mark in earlier.items() if mark in rows}
        if self._replaces is not None:
            others = (self._store.load(run_id, self._owner) for run_id, mark in earlier.items() if mark not in rows)
            ids |= pair_up({mark: row for mark, row in rows.items() if mark not in ids}, filter(None, others))
        return [replace(item, run_id=ids.get(item.mark, item.run_id)) for item in items]

    def _id_of_exported(self, run: Run) -> str:
        """It keeps its id where that is safe: a visitor of a public demo may not claim ids.

        A stored run with that id but another task or other answers, as after a log was replaced, is kept beside it.
        """
        holder = self._store.owner_of(run.id) if _OWN_ID.fullmatch(run.id) else ""
        keeps = holder == self._owner or (holder is None and self._owner == LOCAL_OWNER)
        run_id = run.id if keeps else stable_id(self._owner, run.id)
        stored = self._store.load(run_id, self._owner) or run
        rounds = zip(run.iterations, stored.iterations, strict=False)
        if run.task == stored.task and all(one.completion.text == other.completion.text for one, other in rounds):
            return run_id
        return stable_id(self._owner, run.id, *(each.completion.text for each in run.iterations))

    def _check_size(self, item: _Item) -> None:
        goals = item.entry.exported.settings.goals if item.entry.exported else ()
        source, answers = item.source, (answer.text for answer in item.entry.completions)
        texts = (source.domain, source.problem, source.phrases, " ".join(goals), *answers)
        if self._max_text is not None and max(map(len, texts)) > self._max_text:
            raise InputError(f"Its task or an answer is longer than the {self._max_text:,} characters allowed here.")

    def _save(self, item: _Item, task: Task, efforts: Iterator[float]) -> str:
        """Judges and stores the item. Returns "added", "updated", or "known" if the store had it as it is."""
        entry, before = item.entry, self._store.load(item.run_id, self._owner)
        if entry.exported is None:
            run = recorded_run(task, entry, item.title, before)
            run = replace(run, created=before.created if before else self._created)
        elif before and (len(entry.answers) <= len(before.iterations) or before.outcome == "running"):
            # An exported run replaces only an earlier stage of itself.
            return "known"
        else:
            run = entry.exported
        trusted = entry.exported is None or self._owner == LOCAL_OWNER
        run = judged_run(task, replace(run, id=item.run_id), efforts, trusted=trusted)
        change = "added" if before is None else "known" if to_data(run) == to_data(before) else "updated"
        collection = self._destination.name if entry.collection is None or self._replaces else entry.collection
        with self._store.database.writing() as connection:
            if change != "known":
                rewrite_run(connection, run, self._owner, collection, entry.experiment)
            query = "UPDATE runs SET collection = ?, strategy = ?, identity = ? WHERE id = ?"
            connection.execute(query, (collection, storable(entry.strategy), item.mark, item.run_id))
        return change

    def _annotate(self, run_id: str, given: Annotation, change: str) -> None:
        """Adds the log's tags and note to those that the run has, and records what became of the run."""
        if given != Annotation():
            with self._store.database.writing() as connection:
                stored = read_annotation(connection, run_id)
                if (both := stored.joined(given)) != stored:
                    write_annotation(connection, run_id, both)
                    change = "updated" if change == "known" else change
        self._stored.setdefault(run_id, change)


def import_log(
    store: Store, log: Log, library: Library | None = None, owner: str = LOCAL_OWNER, replaces: str | None = None
) -> ImportReport:
    """The whole import, without progress."""
    work = Import(store, log, library or Library(), owner, replaces=replaces)
    for _ in work.steps():
        pass
    return work.report()


def _efforts(cancel: threading.Event | None) -> Iterator[float]:
    """The effort for each answer to one task. The first gets more, as it also pays for finding the optimal length."""
    for effort in chain([1], repeat(QUICK)):
        if cancel is not None and cancel.is_set():
            raise CancelledError
        yield effort


def preview(log: Log, library: Library, rows: int = 5) -> list[dict[str, str]]:
    """How the log's first runs would be read, with the file found for each problem or why there is none."""
    shown = []
    for entry in log.entries[:rows]:
        try:
            source, title = library.task_of(entry)
            problem = f"{title or defined_name(source.problem, 'problem')} ({defined_name(source.domain, 'domain')})"
        except InputError as error:
            problem = str(error)
        answer = " ⏎ ".join(entry.completions[0].text[:400].strip().splitlines()) if entry.completions else "(none)"
        row = {"where": entry.place, "problem": problem, "model": entry.model, "rounds": str(len(entry.completions))}
        shown.append({name: storable(text) for name, text in (row | {"answer": answer[:120]}).items()})
    return shown


def _first_fault(error: InputError) -> str:
    return next((str(each) for each in error.diagnostics if each.severity == "error"), str(error))
