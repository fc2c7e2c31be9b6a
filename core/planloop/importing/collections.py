"""The collection that a log's runs form, and what becomes of the runs that it held before.

Each imported run is marked with its file's fingerprint and its place in that file, so the same file finds its own runs
again. Any other file touches a stored run only where the user says that it replaces that run's collection.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from operator import attrgetter
from pathlib import PurePosixPath
from typing import NamedTuple

from planloop.errors import InputError
from planloop.importing.entries import Log, listed
from planloop.importing.report import counted
from planloop.loop import Run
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
        replaced = {run["id"]: run["identity"] for run in runs if run["collection"] == replaces}
        # The file may have been imported beside the collection first. That copy gives way too.
        return Destination(replaces, replaced | {run["id"]: "" for run in own if run["id"] not in replaced})
    if own:
        return Destination(own[0]["collection"], {run["id"]: run["identity"] for run in own})
    taken, name, number = {run["collection"] for run in runs}, plain_name(log), 1
    while name in taken:
        number += 1
        name = f"{plain_name(log)} ({number})"
    return Destination(name, {})


class Likeness(NamedTuple):
    """What a row of a replacing log and a stored run are compared by."""

    problem: str
    model_and_seed: tuple[str, int | None]
    answers: tuple[str, ...]


def pair_up(rows: Mapping[str, Likeness], runs: Iterable[Run]) -> dict[str, str]:
    """For each row that has one, the id of the run on its problem that is most like it. No run is given twice."""
    left = {}
    for run in runs:
        answers = tuple(iteration.completion.text for iteration in run.iterations)
        left[run.id] = Likeness(run.title or run.task.problem, (run.origin.name, run.settings.seed), answers)
    pairs: dict[str, str] = {}
    for agreeing in (("model_and_seed", "answers"), ("model_and_seed",), ("answers",), ()):
        key, waiting = attrgetter("problem", *agreeing), defaultdict(list)
        for run_id, likeness in reversed(left.items()):
            waiting[key(likeness)].append(run_id)
        for row, likeness in rows.items():
            if row not in pairs and waiting[key(likeness)]:
                pairs[row] = waiting[key(likeness)].pop()
                del left[pairs[row]]
    return pairs


def clear_away(store: Store, owner: str, log: Log, destination: Destination, stored: Collection[str]) -> list[str]:
    """Takes out of the collection the earlier runs that are not among those `stored` now, and says what it did.

    A run whose own row has become a bad row stays. Of the others, those with tags or a note are moved aside and the
    rest deleted; but if the log has bad rows, all are moved, as any of them may stand for such a row.
    """
    unread = {f"{log.fingerprint}/{row.place}" for row in log.bad_rows}
    left = {run_id for run_id in destination.earlier if run_id not in stored}
    stayed, aside = (
        {run_id for run_id in left if destination.earlier[run_id] in unread},
        f"{destination.name} (replaced)",
    )
    with store.database.writing() as connection:
        annotated = {run_id for (run_id,) in connection.execute("SELECT run_id FROM annotations")}
        moved = {run_id for run_id in left - stayed if log.bad_rows or run_id in annotated}
        query = "UPDATE runs SET collection = ?, identity = '' WHERE id = ?"
        connection.executemany(query, ((aside, run_id) for run_id in moved))
        deleted = delete_runs(connection, left - stayed - moved, owner)
    fates = {
        "Left as before, since their rows could not be read now": len(stayed),
        f"Moved to the collection {aside!r}, since this log lacks them": len(moved),
        "Deleted, since this log replaces them": deleted,
    }
    return [f"{fate}: {counted(count, 'run')}." for fate, count in fates.items() if count]
