"""The collection that a log's runs form, and what becomes of the runs that it held before.

Each imported run is marked with its file's fingerprint and its place in that file, so the same file finds its own runs
again. Any other file touches a stored run only where the user says that it replaces that run's collection.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from planloop.errors import InputError
from planloop.importing.entries import Log, listed
from planloop.store import Store
from planloop.store.cases import storable
from planloop.store.store import delete_runs


class Destination(NamedTuple):
    """The collection that a log goes into. `earlier` has the mark of each run that it may replace, by the run's id."""

    name: str
    earlier: Mapping[str, str]


def imported_collections(store: Store, owner: str) -> list[str]:
    """Those that a log can replace, newest first. An experiment's is not among them."""
    query = """SELECT collection FROM runs WHERE owner = ? AND collection != ''
               GROUP BY collection HAVING max(experiment) = '' ORDER BY max(created) DESC"""
    with store.database.reading() as connection:
        return [name for (name,) in connection.execute(query, (owner,))]


def plain_name(log: Log) -> str:
    """The collection's name, unless another file has taken it."""
    return storable(log.name.removesuffix(PurePosixPath(log.name).suffix)) or "import"


def destination_of(store: Store, owner: str, log: Log, replaces: str | None = None) -> Destination:
    """The collection that the log `replaces`; or else its own from an earlier import; or else a new one."""
    if replaces is not None and replaces not in (names := imported_collections(store, owner)):
        known = f"There are: {listed([repr(name) for name in names])}." if names else "There is none yet."
        raise InputError(f"There is no imported collection {replaces!r} to replace. {known}")
    with store.database.reading() as connection:
        query = "SELECT id, collection, identity FROM runs WHERE owner = ? AND collection != '' ORDER BY rowid"
        runs = connection.execute(query, (owner,)).fetchall()
    own = [run for run in runs if run["identity"].startswith(f"{log.fingerprint}/")]
    if replaces is not None:
        replaced = [run for run in runs if run["collection"] == replaces]
        # The file may have been imported beside the collection first. That copy gives way too.
        return Destination(replaces, {run["id"]: "" for run in own} | {run["id"]: run["identity"] for run in replaced})
    if own:
        return Destination(own[0]["collection"], {run["id"]: run["identity"] for run in own})
    taken, name, number = {run["collection"] for run in runs}, plain_name(log), 1
    while name in taken:
        number += 1
        name = f"{plain_name(log)} ({number})"
    return Destination(name, {})


class Likeness(NamedTuple):
    """What a row of a replacing log and a stored run are compared by. `planner` is the model and the seed."""

    problem: str
    planner: tuple[str, int | None]
    answers: tuple[str, ...]


_FROM_NEAREST: tuple[Callable[[Likeness], object], ...] = (
    lambda each: each,
    lambda each: (each.problem, each.planner),
    lambda each: (each.problem, each.answers),
    lambda each: each.problem,
)


def pair_up(rows: Mapping[str, Likeness], runs: Mapping[str, Likeness]) -> dict[str, str]:
    """For each row that has one, the run on the same problem that is most like it. No run is given twice."""
    pairs: dict[str, str] = {}
    for key in _FROM_NEAREST:
        paired, waiting = set(pairs.values()), defaultdict(list)
        for run_id in reversed(list(runs)):
            if run_id not in paired:
                waiting[key(runs[run_id])].append(run_id)
        for row, likeness in rows.items():
            if row not in pairs and waiting[key(likeness)]:
                pairs[row] = waiting[key(likeness)].pop()
    return pairs


def clear_away(store: Store, owner: str, run_ids: Collection[str], aside: str, *, keep_all: bool) -> int:
    """Deletes runs that a log no longer holds, but moves those with tags or a note to the collection `aside`.

    Returns how many were moved.
    """
    with store.database.writing() as connection:
        annotated = {run_id for (run_id,) in connection.execute("SELECT run_id FROM annotations")}
        kept = {run_id for run_id in run_ids if keep_all or run_id in annotated}
        query = "UPDATE runs SET collection = ?, identity = '' WHERE id = ?"
        connection.executemany(query, ((aside, run_id) for run_id in kept))
        delete_runs(connection, (run_id for run_id in run_ids if run_id not in kept), owner)
    return len(kept)
