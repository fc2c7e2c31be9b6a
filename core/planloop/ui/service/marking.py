"""The teacher's table: a class's files are stored, marked in the background, and marked again if the task changes."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import count, zip_longest
from threading import Event

from planloop.errors import InputError
from planloop.importing import csv_bytes, unpacked
from planloop.loop import analysis_version
from planloop.pictures.labels import natural_key
from planloop.store import ClassTable, Mark, StoreError, TaskDocument, stable_id
from planloop.ui.service.jobs import Job, JobKind
from planloop.ui.service.visitor import Visitor

MARKING = JobKind[ClassTable]("check")

_MOST_FILES = 2000
_MOST_PUBLIC_FILES = 200


@dataclass(frozen=True)
class Marker:
    """Marks one file's contents at a time. Its `remark` is about the whole table."""

    mark: Callable[[bytes], Mark]
    remark: str = ""


@dataclass(frozen=True)
class Scheme:
    """How one kind of file is marked. `prepare` does the work that all files share, and stops when it is told to.

    `kind` and `good` make the table's summary: "2 of 6 plans are valid".
    """

    kind: str
    good: str
    prepare: Callable[[Visitor, TaskDocument, Event], Marker]


def class_files(visitor: Visitor, uploads: Sequence[tuple[str, bytes]]) -> list[tuple[str, bytes]]:
    """The files among these uploads and inside their zip archives, with student2 before student10."""
    files = sorted(unpacked(uploads, visitor.hosting.plan_bytes), key=lambda file: natural_key(file[0].casefold()))
    most = _MOST_PUBLIC_FILES if visitor.hosting.public else _MOST_FILES
    if not 0 < len(files) <= most:
        raise InputError(f"There are {len(files):,} files here. From 1 to {most:,} can be checked at a time.")
    return files


def add_class(
    visitor: Visitor, document: TaskDocument, scheme: Scheme, name: str, files: Sequence[tuple[str, bytes]]
) -> Job[ClassTable]:
    """Stores the files as a table, and starts to mark them. Only the very same files replace an earlier table."""
    _check_idle(visitor, document)
    visitor.check_room(runs=0)
    table_id = stable_id(scheme.kind, [(file, sha256(content).hexdigest()) for file, content in files])
    earlier = table_names(visitor, document)
    numbered = (name if number == 1 else f"{name} ({number})" for number in count(1))
    name = earlier.get(table_id) or next(each for each in numbered if each not in earlier.values())
    table = ClassTable(table_id, name, scheme.kind, tuple(file for file, _ in files))
    contents = [content for _, content in files]
    # A store that is full or damaged must not prevent the marking. The job's last save reports it.
    with suppress(StoreError):
        visitor.store.classes.add(visitor.owner, document.id, table, contents)
    return _start(visitor, document, scheme, table, contents)


def mark_again(visitor: Visitor, document: TaskDocument, scheme: Scheme, table: ClassTable) -> Job[ClassTable]:
    """Marks the table's stored files for the task as it is now."""
    _check_idle(visitor, document)
    return _start(visitor, document, scheme, table, contents_of(visitor, document, table))


def table_names(visitor: Visitor, document: TaskDocument, kind: str = "") -> dict[str, str]:
    """The names of the task's tables by their ids, the latest first. The frame reports a store that does not open."""
    with suppress(StoreError):
        return visitor.store.classes.names(visitor.owner, document.id, kind)
    return {}


def contents_of(visitor: Visitor, document: TaskDocument, table: ClassTable) -> list[bytes]:
    if contents := visitor.store.classes.contents(visitor.owner, document.id, table.id):
        return contents
    raise InputError("This table's files are not in the store. Upload them again.")


def is_stale(table: ClassTable, document: TaskDocument) -> bool:
    """Whether the marks were given for another version of the task, or by another version of PlanLoop."""
    return bool(table.marks) and table.basis != _basis(document)


def summary(table: ClassTable, scheme: Scheme) -> str:
    good, doubtful = sum(mark.tone == "good" for mark in table.marks), sum(mark.doubtful for mark in table.marks)
    marked = len(table.marks)
    sentences = [f"{good} of {marked} {scheme.kind} {'is' if good == 1 else 'are'} {scheme.good}."] if marked else []
    if doubtful:
        sentences.append(f"Of the others, {doubtful} {'was' if doubtful == 1 else 'were'} read with doubt.")
    if unmarked := len(table.files) - marked:
        sentences.append(f"{unmarked} {'is' if unmarked == 1 else 'are'} not checked yet.")
    return " ".join([*sentences, table.remark]).strip()


def table_csv(table: ClassTable) -> bytes:
    """A file that is not checked yet has a row with its name alone."""
    columns = list(dict.fromkeys(column for mark in table.marks for column in mark.record))
    records = zip_longest(table.files, (mark.record for mark in table.marks))
    rows = [(file, *map((record or {}).get, columns)) for file, record in records]
    return csv_bytes(("File", *columns), rows)


def _start(
    visitor: Visitor, document: TaskDocument, scheme: Scheme, table: ClassTable, contents: Sequence[bytes]
) -> Job[ClassTable]:
    """The job queues again for each file, so that a large class holds nobody up. Its key is the task's id."""
    blank = replace(table, basis=_basis(document), marks=(), remark="")

    def work(job: Job[ClassTable]) -> None:
        job.on_status("Preparing")
        with job.turn(visitor.site.searches):
            marker = scheme.prepare(visitor, document, job.cancel)
        for number, content in enumerate(contents, 1):
            if job.cancel.is_set():
                break
            job.on_status(f"File {number} of {len(contents)}")
            with job.turn(visitor.site.searches, admitted=True):
                job.state = replace(job.state, marks=(*job.state.marks, marker.mark(content)), remark=marker.remark)
        visitor.store.classes.save_marks(visitor.owner, document.id, job.state)

    return visitor.site.jobs.start(MARKING, visitor.owner, work, blank, document.id)


def _check_idle(visitor: Visitor, document: TaskDocument) -> None:
    if visitor.site.jobs.running(MARKING, visitor.owner, document.id):
        raise InputError("Other files are still being checked: wait for them, or stop that.")


def _basis(document: TaskDocument) -> str:
    """An id for all that a mark depends on. Comments and layout in the PDDL do not count."""
    source = document.source
    tokens = [re.findall(r"[()]|[^\s()]+", re.sub(r";.*", "", text)) for text in (source.domain, source.problem)]
    return stable_id(tokens, source.phrases, source.tolerance, analysis_version())
