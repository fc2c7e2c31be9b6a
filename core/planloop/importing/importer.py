"""A log's entries become stored runs. Each is saved as it is judged, so an import that stops can be repeated."""

import re
import threading
import uuid
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain, repeat

from planloop.errors import CancelledError, InputError
from planloop.importing.collections import clear_away, destination_of, pair_up, plain_name
from planloop.importing.judging import judged_run, with_past
from planloop.importing.library import Library, defined_name
from planloop.importing.logs import Entry, Log, answers_of
from planloop.importing.report import ImportReport
from planloop.loop import QUICK, Run, to_data
from planloop.parsing import parse_task
from planloop.planning.task import Task, TaskSource
from planloop.store import LOCAL_OWNER, Lab, stable_id, storable

ADD_REPLACE = "import it again in that one's place"

_OWN_ID = re.compile(r"[0-9a-f]{16}")


class Import:
    """One log on its way into an owner's lab. Go through `steps()`, then ask for the `report()`.

    The log takes the place of the collection that it `replaces`. An entry with an answer or a part of its task longer
    than `max_text` characters is a bad row.
    """

    def __init__(
        self, lab: Lab, log: Log, library: Library, replaces: str | None = None, max_text: int | None = None
    ) -> None:
        self._lab, self._store, self._owner = lab, lab.store, lab.owner
        self._log, self._library, self._replaces, self._max_text = log.copy(), library, replaces, max_text
        self._destination = destination_of(lab, log, replaces)
        self._changes: dict[str, str] = {}

    def steps(self, cancel: threading.Event | None = None) -> Iterator[int]:
        """Yields the number of entries done, after each. Raises `CancelledError` or `StoreError`."""
        self._store.check()
        # The answers to one task are judged together, since what the search learns for one serves the next.
        by_task: dict[TaskSource, list[Entry]] = defaultdict(list)
        for entry in self._entries():
            by_task[entry.run.task].append(entry)
        done = len(self._log.entries) - sum(map(len, by_task.values()))
        for source, entries in by_task.items():
            task, efforts = None, _efforts(cancel)
            for entry in entries:
                with self._log.row(entry.place):
                    self._check_size(entry.run)
                    task = task or parse_task(source, ("domain", entry.run.title or "problem", "phrasebook"))
                    self._annotate(entry.run.id, entry, self._save(entry, task, efforts))
                done += 1
                yield done
        if self._changes:
            self._log.warnings.extend(clear_away(self._lab, self._log, self._destination, self._changes))

    def report(self) -> ImportReport:
        """On what has been done so far."""
        log, name = self._log.copy(), plain_name(self._log)
        if self._changes and log.fields and self._destination.name != name and not self._destination.earlier:
            log.warnings.append(
                f"The collection {name!r} is another file's, and was left as it is. "
                f"If this file is meant to replace it, {ADD_REPLACE}."
            )
        return ImportReport(self._store, log, self._changes)

    def _entries(self) -> list[Entry]:
        """The entries to be judged, each with its task and with the id that it will have in the store."""
        entries, now = [], datetime.now(UTC).isoformat(timespec="seconds")
        for entry in self._log.entries:
            with self._log.row(entry.place):
                if entry.exported:
                    entries.append(replace(entry, run=replace(entry.run, id=self._id_of_exported(entry.run))))
                elif _OWN_ID.fullmatch(entry.name) and self._lab.owns(entry.name):
                    # A row of our own CSV export, whose run is still here.
                    self._annotate(entry.name, entry, "known")
                else:
                    run = replace(self._library.with_task(entry), id=uuid.uuid4().hex[:16], created=now)
                    entries.append(replace(entry, run=run))
        # A row takes over the id of the run that it replaces, and so that run's address, tags and note.
        rows = {self._log.mark(entry.place): entry.run for entry in entries if not entry.exported}
        earlier = self._destination.earlier
        ids = {rows[mark].id: run_id for run_id, mark in earlier.items() if mark in rows}
        if self._replaces is not None:
            others = (self._store.load(run_id, self._owner) for run_id, mark in earlier.items() if mark not in rows)
            ids |= pair_up([run for run in rows.values() if run.id not in ids], filter(None, others))
        return [replace(each, run=replace(each.run, id=ids.get(each.run.id, each.run.id))) for each in entries]

    def _id_of_exported(self, run: Run) -> str:
        """It keeps its id where that is safe: a visitor of a public demo may not claim ids.

        A stored run with that id but another task or other answers, as after a log was replaced, is kept beside it.
        """
        holder = self._store.owner_of(run.id) if _OWN_ID.fullmatch(run.id) else ""
        keeps = holder == self._owner or (holder is None and self._owner == LOCAL_OWNER)
        run_id = run.id if keeps else stable_id(self._owner, run.id)
        stored = self._store.load(run_id, self._owner) or run
        answers = zip(answers_of(run), answers_of(stored), strict=False)
        if run.task == stored.task and all(ours == theirs for ours, theirs in answers):
            return run_id
        return stable_id(self._owner, run.id, *answers_of(run))

    def _check_size(self, run: Run) -> None:
        texts = (run.task.domain, run.task.problem, run.task.phrases, " ".join(run.settings.goals), *answers_of(run))
        if self._max_text is not None and max(map(len, texts)) > self._max_text:
            raise InputError(f"Its task or an answer is longer than the {self._max_text:,} characters allowed here.")

    def _save(self, entry: Entry, task: Task, efforts: Iterator[float]) -> str:
        """Judges and stores the entry. Returns "added", "updated", or "known" if the store had it as it is."""
        run, before = entry.run, self._store.load(entry.run.id, self._owner)
        if before and not entry.exported:
            run = with_past(run, before)
        elif before and (len(run.iterations) <= len(before.iterations) or before.outcome == "running"):
            # An exported run replaces only an earlier stage of itself.
            return "known"
        run = judged_run(task, run, efforts, trusted=not entry.exported or self._owner == LOCAL_OWNER)
        change = "added" if before is None else "known" if to_data(run) == to_data(before) else "updated"
        collection = self._destination.name if entry.collection is None or self._replaces else entry.collection
        mark = "" if entry.exported else self._log.mark(entry.place)
        with self._store.database.writing():
            if change == "added":
                self._store.save(run, self._owner, experiment=entry.experiment)
            elif change == "updated":
                self._store.rewrite(run, self._owner)
            query = "UPDATE runs SET collection = ?, strategy = ?, identity = ? WHERE id = ?"
            self._store.database.change(query, collection, entry.strategy, mark, run.id)
        return change

    def _annotate(self, run_id: str, entry: Entry, change: str) -> None:
        """Adds the log's tags and note to those that the run has, and records what became of the run."""
        gained = self._lab.annotate(run_id, lambda stored: stored.joined(entry.annotation))
        self._changes.setdefault(run_id, "updated" if gained and change == "known" else change)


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
            run = library.with_task(entry)
            title = run.title or defined_name(run.task.problem, "problem")
            problem = f"{title} ({defined_name(run.task.domain, 'domain')})"
        except InputError as error:
            problem = str(error)
        answers = answers_of(entry.run)
        answer = " ⏎ ".join(answers[0][:400].strip().splitlines()) if answers else "(none)"
        row = {"where": entry.place, "problem": problem, "model": entry.run.origin.name, "rounds": str(len(answers))}
        shown.append({name: storable(text) for name, text in (row | {"answer": answer[:120]}).items()})
    return shown
