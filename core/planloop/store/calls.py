"""The journal of an experiment's finished calls, which lets a killed batch go on without repeating one."""

import hashlib
import json
import threading
from collections.abc import Mapping
from contextlib import AbstractContextManager

from filelock import FileLock, Timeout

from planloop.loop import Outcome, Reply, Run, from_data, versioned
from planloop.store.database import StoreError
from planloop.store.store import LOCAL_OWNER, Store


class CallJournal:
    """One experiment's finished calls. Any method may raise `StoreError`."""

    def __init__(self, store: Store, experiment: str) -> None:
        self.store, self._database, self._experiment = store, store.database, experiment
        # SQLite makes a second writer sleep and try again. A lock wakes it as soon as its turn comes.
        self._turn = threading.Lock()

    def calls(self) -> set[str]:
        query = "SELECT call FROM calls WHERE experiment = ?"
        return {row["call"] for row in self._database.rows(query, self._experiment)}

    def find(self, call: str) -> Reply | None:
        row = self._database.row("SELECT record FROM calls WHERE experiment = ? AND call = ?", self._experiment, call)
        try:
            return from_data(json.loads(row["record"]), Reply, f"The stored call {call}") if row else None
        except ValueError:
            raise StoreError(f"The stored call {call} is damaged.") from None

    def add(self, call: str, answer: Reply) -> None:
        record = json.dumps(versioned(answer))
        with self._turn:
            self._database.change("INSERT INTO calls VALUES (?, ?, ?)", self._experiment, call, record)

    def save_run(self, run: Run) -> None:
        with self._turn:
            self.store.save(run, collection=self._experiment, experiment=self._experiment)

    def progress(self) -> dict[str, tuple[Outcome, int]]:
        """The outcome and the number of rounds of each run in the store, by id.

        A solved run whose last round asks for a cheaper plan counts as waiting.
        """
        query = """SELECT id, CASE WHEN outcome = 'solved' AND experiment != '' AND (
                       SELECT json_extract(record, '$.feedback') FROM rounds WHERE run_id = id AND number = runs.rounds
                   ) IS NOT NULL THEN 'waiting' ELSE outcome END, rounds FROM runs WHERE owner = ?"""
        return {run_id: (outcome, rounds) for run_id, outcome, rounds in self._database.rows(query, LOCAL_OWNER)}

    def mark_runs(self, arms: Mapping[str, str]) -> None:
        """Makes these runs, given with their arms' labels, the only ones that bear the experiment's name."""
        name, change = self._experiment, self._database.change
        with self._database.writing():
            change("UPDATE runs SET experiment = ? WHERE experiment = ?", f"{name} (earlier config)", name)
            for run_id, arm in arms.items():
                change("UPDATE runs SET experiment = ?, arm = ? WHERE id = ?", name, arm, run_id)

    def claimed(self) -> AbstractContextManager[object]:
        """One batch at a time may add to a journal. The claim ends with its process, however that ends."""
        name, digest = self._experiment, hashlib.sha256(self._experiment.encode()).hexdigest()[:16]
        try:
            return FileLock(f"{self._database.path}.{digest}.lock").acquire(timeout=0)
        except Timeout:
            raise StoreError(f"The experiment {name!r} is already running. Wait for it, or stop it.") from None
