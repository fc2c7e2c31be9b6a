"""The collection that a log's runs form, and what becomes of the runs that it held before.

Each imported run is marked with its file's fingerprint and its place in that file, so the same file finds its own runs
again. Any other file touches a stored run only where the user says that it replaces that run's collection.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from planloop.errors import InputError
from planloop.importing.logs import Log, answers_of, counted, listed
from planloop.loop import Run
from planloop.store import Annotation, Lab, storable


class Destination(NamedTuple):
    """The collection that a log goes into. `earlier` has the mark of each run that it may replace, by the run's id."""

    name: str
    earlier: Mapping[str, str]


def imported_collections(lab: Lab) -> list[str]:
    """Those that a log can replace, newest first. An experiment's is not among them."""
    query = """SELECT collection FROM runs WHERE owner = ? AND collection != ''
               GROUP BY collection HAVING max(experiment) = '' ORDER BY max(created) DESC"""
    return [name for (name,) in lab.store.database.rows(query, lab.owner)]


def plain_name(log: Log) -> str:
    """The collection's name, unless another file has taken it."""
    return storable(log.name.removesuffix(PurePosixPath(log.name).suffix)) or "import"


def destination_of(lab: Lab, log: Log, replaces: str | None = None) -> Destination:
    """The collection that the log `replaces`; or else its own from an earlier import; or else a new one."""
    if replaces is not None and replaces not in (names := imported_collections(lab)):
        known = f"There are: {listed([repr(name) for name in names])}." if names else "There is none yet."
        raise InputError(f"There is no imported collection {replaces!r} to replace. {known}")
    query = "SELECT id, collection, identity FROM runs WHERE owner = ? AND collection != '' ORDER BY rowid"
    runs = lab.store.database.rows(query, lab.owner)
    own = [run for run in runs if run["identity"].startswith(log.mark(""))]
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


def pair_up(new: Sequence[Run], old: Iterable[Run]) -> dict[str, str]:
    """For each new run's id, that of the old run on its problem that is most like it, if any. None is given twice."""
    alike: dict[object, deque[str]] = defaultdict(deque)
    for run in old:
        for likeness in _likenesses(run):
            alike[likeness].append(run.id)
    pairs: dict[str, str] = {}
    taken: set[str] = set()
    # Every run gets its chance of the closest kind of match before any is given a looser one.
    for likenesses in zip(*map(_likenesses, new), strict=True):
        for run, likeness in zip(new, likenesses, strict=True):
            while alike[likeness] and run.id not in pairs:
                if (candidate := alike[likeness].popleft()) not in taken:
                    pairs[run.id] = candidate
                    taken.add(candidate)
    return pairs


def _likenesses(run: Run) -> list[object]:
    """What it may have in common with another run, the most telling first."""
    problem, answers = run.title or run.task.problem, tuple(answers_of(run))
    same_try = (problem, run.origin.name, run.settings.seed)
    return [(same_try, answers), same_try, (problem, answers), problem]


def clear_away(lab: Lab, log: Log, destination: Destination, stored: Collection[str]) -> list[str]:
    """Takes out of the collection the earlier runs that are not among those `stored` now, and says what it did.

    A run whose own row has become a bad row stays. Of the others, those with tags or a note are moved aside and the
    rest deleted; but if the log has bad rows, all are moved, as any of them may stand for such a row.
    """
    unread, aside = {log.mark(row.place) for row in log.bad_rows}, f"{destination.name} (replaced)"
    fates: Counter[str] = Counter()
    with lab.store.database.writing():
        for run_id in destination.earlier.keys() - stored:
            if destination.earlier[run_id] in unread:
                fates["Left as before, since their rows could not be read now"] += 1
            elif log.bad_rows or lab.annotation(run_id) != Annotation():
                lab.store.database.change("UPDATE runs SET collection = ?, identity = '' WHERE id = ?", aside, run_id)
                fates[f"Moved to the collection {aside!r}, since this log lacks them"] += 1
            elif lab.store.delete(run_id, lab.owner):
                fates["Deleted, since this log replaces them"] += 1
    return [f"{fate}: {counted(count, 'run')}." for fate, count in sorted(fates.items())]
