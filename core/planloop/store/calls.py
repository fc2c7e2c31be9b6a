"""The journal of an experiment's finished calls, which lets a killed batch go on without repeating one."""

import hashlib
import json
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from filelock import FileLock, Timeout

from planloop.loop import Outcome, Reply, Run, from_data, versioned
from planloop.store.database import StoreError
from planloop.store.store import LOCAL_OWNER, Store, write_run


class CallJournal:
    """One experiment's finished calls. Any method may raise `StoreError`."""

    def __init__(self, store: Store, experiment: str) -> None:
        self._database = store.database
        self._experiment = experiment
        # SQLite makes a second writer sleep and try again. A lock wakes it as soon as its turn comes.
        self._turn = threading.Lock()

    def calls(self) -> set[str]:
        with self._database.reading() as connection:
            rows = connection.execute("SELECT call FROM calls WHERE experiment = ?", (self._experiment,))
            return {call for (call,) in rows}

    def find(self, call: str) -> Reply | None:
        with self._database.reading() as connection:
            query = "SELECT record FROM calls WHERE experiment = ? AND call = ?"
            row = connection.execute(query, (self._experiment, call)).fetchone()
        if row is None:
            return None
        try:
            return from_data(json.loads(row["record"]), Reply, f"The stored call {call}")
        except ValueError:
            raise StoreError(f"The stored call {call} is damaged.") from None

    def add(self, call: str, answer: Reply) -> None:
        record = json.dumps(versioned(answer))
        with self._turn, self._database.writing() as connection:
            connection.execute("INSERT INTO calls VALUES (?, ?, ?)", (self._experiment, call, record))

    def save_run(self, run: Run) -> None:
        """Saves it in the experiment's collection."""
        with self._turn, self._database.writing() as connection:
            write_run(connection, run, LOCAL_OWNER, self._experiment, self._experiment)

    def progress(self) -> dict[str, tuple[Outcome, int]]:
        """The outcome and the number of rounds of each run in the store, by id.

        A solved run whose last round asks for a cheaper plan counts as waiting.
        """
        query = """SELECT id, CASE WHEN outcome = 'solved' AND experiment != '' AND (
                       SELECT json_extract(record, '$.feedback') FROM rounds WHERE run_id = id AND number = runs.rounds
                   ) IS NOT NULL THEN 'waiting' ELSE outcome END, rounds FROM runs WHERE owner = ?"""
        with self._database.reading() as connection:
            rows = connection.execute(query, (LOCAL_OWNER,))
            return {run_id: (outcome, rounds) for run_id, outcome, rounds in rows}

    def mark_runs(self, arms: Mapping[str, str]) -> None:
        """Makes these runs, given with their arms' labels, the only ones that bear the experiment's name."""
        name = self._experiment
        with self._turn, self._database.writing() as connection:
            connection.execute(
                "UPDATE runs SET experiment = ? WHERE experiment = ?", (f"{name} (earlier config)", name)
            )
            rows = ((name, arm, run_id) for run_id, arm in arms.items())
            connection.executemany("UPDATE runs SET experiment = ?, arm = ? WHERE id = ?", rows)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """One batch at a time may add to a journal. The claim ends with its process, however that ends."""
        digest = hashlib.sha256(self._experiment.encode()).hexdigest()[:16]
        lock = FileLock(f"{self._database.path}.{digest}.lock", timeout=0)
        try:
            lock.acquire()
        except Timeout:
            raise StoreError(
                f"The experiment {self._experiment!r} is already running. Wait for it, or stop it."
            ) from None
        try:
            yield
        finally:
            lock.release()
