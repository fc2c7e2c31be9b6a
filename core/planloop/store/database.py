"""Connections to the store's file: transactions, migrations, and failures put into words."""

import os
import sqlite3
import threading
import weakref
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager
from itertools import chain
from pathlib import Path

from filelock import FileLock

from planloop.errors import PlanLoopError
from planloop.store.schema import APPLICATION_ID, MIGRATIONS
from planloop.store.texts import in_natural_order, storable
from planloop.store.workers import present_outcome

_BUSY_SECONDS = 30


class StoreError(PlanLoopError):
    """The store cannot be read or written. What it already holds is left as it was."""


class Database:
    """The store's file, which is opened or created on first use. Threads and processes can share it.

    A statement is a transaction of its own, unless its thread is within `reading()` or `writing()`.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._idle: list[sqlite3.Connection] = []
        self._in_use: dict[int, sqlite3.Connection] = {}
        weakref.finalize(self, _close_all, self._idle)

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        with self.reading() as connection:
            return connection.execute(query, _storable(values)).fetchall()

    def row(self, query: str, *values: object) -> sqlite3.Row | None:
        return next(iter(self.rows(query, *values)), None)

    def change(self, statement: str, *values: object) -> int:
        """Returns how many rows it changed."""
        with self.writing() as connection:
            return connection.execute(statement, _storable(values)).rowcount

    def put(self, table: str, key: Mapping[str, object], **columns: object) -> None:
        """Sets these columns in the row with this key, which is added if it is new."""
        row, updates = {**key, **columns}, ", ".join(f"{name} = excluded.{name}" for name in columns)
        insert = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        self.change(f"{insert} ON CONFLICT ({', '.join(key)}) DO UPDATE SET {updates}", *row.values())

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        """A transaction that sees the store as it was at one moment."""
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[sqlite3.Connection]:
        """A transaction that is saved whole or not at all."""
        return self._transaction("BEGIN IMMEDIATE")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        thread = threading.get_ident()
        if thread in self._in_use:
            yield self._in_use[thread]
            return
        try:
            connection = self._in_use[thread] = self._take_connection()
            try:
                with connection:
                    connection.execute(begin)
                    yield connection
            finally:
                self._idle.append(self._in_use.pop(thread))
        except (sqlite3.Error, OSError) as error:
            raise StoreError(self._explain(error)) from error

    def _take_connection(self) -> sqlite3.Connection:
        try:
            return self._idle.pop()
        except IndexError:
            return self._connect()

    def _connect(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(
            self._address(), _BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True
        )
        try:
            connection.row_factory = sqlite3.Row
            if self._version(connection) < len(MIGRATIONS):
                connection = self._migrated(connection)
            connection.execute("PRAGMA foreign_keys = ON")
            connection.create_function("present_outcome", 2, present_outcome)
            connection.create_function("in_natural_order", 1, in_natural_order)
        except BaseException:
            connection.close()
            raise
        return connection

    def _address(self) -> str:
        """The path to open; or on a read-only disk, a URI that tells SQLite not to make its log file beside the store.

        It is not always a URI, since SQLite refuses the URI of a Windows network share.
        """
        path = self.path.absolute()
        is_frozen = not os.access(self.path.parent, os.W_OK) and not Path(f"{self.path}-wal").exists()
        return f"{path.as_uri()}?immutable=1" if is_frozen else str(path)

    def _version(self, connection: sqlite3.Connection) -> int:
        """How many migrations the store has had. Raises `StoreError` for a file that is not ours to change."""
        version, application, tables = connection.execute(
            "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_user_version, pragma_application_id"
        ).fetchone()
        if tables and application != APPLICATION_ID:
            raise StoreError(
                f"{self.path} is not a PlanLoop store. Move it away, or set PLANLOOP_HOME to another folder."
            )
        if version > len(MIGRATIONS):
            raise StoreError(f"{self.path} was written by a newer PlanLoop, and is left as it is. Upgrade to open it.")
        return int(version)

    def _migrated(self, connection: sqlite3.Connection) -> sqlite3.Connection:
        """A store on a read-only disk is migrated in a temporary copy, which can only be read too."""
        if os.access(self.path.parent, os.W_OK):
            # SQLite does not wait for a lock when it changes the journal mode, so processes take turns here.
            with FileLock(f"{self.path}.lock", timeout=_BUSY_SECONDS):
                connection.execute("PRAGMA journal_mode = WAL")
                self._migrate(connection)
            return connection
        copy = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        copy.row_factory = sqlite3.Row
        with closing(connection):
            connection.backup(copy)
        self._migrate(copy)
        copy.execute("PRAGMA query_only = ON")
        return copy

    def _migrate(self, connection: sqlite3.Connection) -> None:
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            for step in chain.from_iterable(MIGRATIONS[self._version(connection) :]):
                if callable(step):
                    step(connection)
                else:
                    connection.execute(step)
            connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _explain(self, error: sqlite3.Error | OSError) -> str:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return f"The store {self.path} is damaged, and is left as it is. Restore it, or move it away to start anew."
        if code == sqlite3.SQLITE_FULL:
            return f"The disk that holds {self.path} is full. Free some space: what was saved before is safe."
        if code == sqlite3.SQLITE_BUSY:
            return f"Another program has kept the store {self.path} locked. Close it, or try again later."
        return (
            f"The store {self.path} cannot be used ({error}). Check that its disk has space and is not read-only, "
            "or set PLANLOOP_HOME to another folder."
        )


def _storable(values: tuple[object, ...]) -> list[object]:
    return [storable(value) if isinstance(value, str) else value for value in values]


def _close_all(connections: list[sqlite3.Connection]) -> None:
    while connections:
        connections.pop().close()
