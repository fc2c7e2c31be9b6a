"""The teacher's table: a class's files are stored, marked in the background, and marked again if the task changes."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from itertools import count, zip_longest
from threading import Event
from typing import ClassVar

from planloop.errors import InputError
from planloop.importing import csv_bytes, unpacked
from planloop.loop import analysis_version
from planloop.planning.task import Task
from planloop.store import ClassTable, Mark, StoreError, TaskDocument, in_natural_order, stable_id
from planloop.ui.service.hosting import Hosting
from planloop.ui.service.jobs import Job, JobKind
from planloop.ui.service.visitor import Visitor

_MARKING = JobKind[ClassTable]("check")
_MOST_FILES = 2000
_MOST_PUBLIC_FILES = 200


class Marker(ABC):
    """Marks the files of one table. Making it does the work that they all share, unless that is cancelled.

    `kind` and `good` make the table's summary, as in "2 of 6 plans are valid". `remark` is about the whole table.
    """

    kind: ClassVar[str]
    good: ClassVar[str]
    remark = ""

    def __init__(self, hosting: Hosting, task: Task, cancel: Event) -> None:
        self.hosting = hosting
        self.task = task

    @abstractmethod
    def mark(self, content: bytes) -> Mark:
        """The row for one file. A file that cannot be read gets one too, which says why."""


class Marking:
    """A task's tables of one kind of file. The store keeps them, and a job marks one at a time."""

    def __init__(self, visitor: Visitor, document: TaskDocument, marker: type[Marker]) -> None:
        self._visitor = visitor
        self._document = document
        self._marker = marker
        self._stored = visitor.store.classes
        self._task_key = visitor.owner, document.id
        self._job_key = visitor.owner, f"{marker.kind}:{document.id}"

    @property
    def job(self) -> Job[ClassTable] | None:
        return self._visitor.site.jobs.find(_MARKING, *self._job_key)

    def names(self) -> dict[str, str]:
        """The tables' names by their ids, the latest first. One that the store failed to take is with its job."""
        names = {self.job.state.id: self.job.state.name} if self.job and self.job.error else {}
        with suppress(StoreError):
            names |= self._stored.names(*self._task_key, self._marker.kind)
        return names

    def load(self, table_id: str) -> ClassTable | None:
        if self.job and self.job.error and self.job.state.id == table_id:
            return self.job.state
        return self._stored.load(*self._task_key, table_id)

    def contents(self, table: ClassTable) -> list[bytes]:
        if contents := self._stored.contents(*self._task_key, table.id):
            return contents
        raise InputError("This table's files are not in the store. Upload them again.")

    def add(self, name: str, files: Sequence[tuple[str, bytes]]) -> Job[ClassTable]:
        """Stores the files as a table, and starts to mark them. Only the very same files replace an earlier table."""
        self._visitor.check_room(runs=0)
        table_id = stable_id(self._marker.kind, [(file, sha256(content).hexdigest()) for file, content in files])
        earlier = self.names()
        numbered = (name if number == 1 else f"{name} ({number})" for number in count(1))
        name = earlier.get(table_id) or next(each for each in numbered if each not in earlier.values())
        table = ClassTable(table_id, name, self._marker.kind, tuple(file for file, _ in files))
        return self.mark(table, [content for _, content in files], is_new=True)

    def mark(self, table: ClassTable, contents: Sequence[bytes], *, is_new: bool = False) -> Job[ClassTable]:
        """Marks the files for the task as it is now. The job queues again for each, so it holds nobody up."""
        site, task = self._visitor.site, self._document.task()
        if self.job and not self.job.finished:
            raise InputError("Other files are still being checked: wait for them, or stop that.")
        if is_new:
            # A store that is full or damaged must not prevent the marking. The job's last save reports it.
            with suppress(StoreError):
                self._stored.add(*self._task_key, table, contents)

        def work(job: Job[ClassTable]) -> None:
            job.on_status("Preparing")
            with job.turn(site.searches):
                marker = self._marker(site.hosting, task, job.cancel)
            for number, content in enumerate(contents, 1):
                if job.cancel.is_set():
                    break
                job.on_status(f"File {number} of {len(contents)}")
                with job.turn(site.searches, admitted=True):
                    job.state = replace(job.state, marks=(*job.state.marks, marker.mark(content)), remark=marker.remark)
            self._stored.save_marks(*self._task_key, job.state)

        owner, key = self._job_key
        return site.jobs.start(_MARKING, owner, work, replace(table, basis=self._basis(), marks=(), remark=""), key)

    def remove(self, table: ClassTable) -> None:
        self._stored.delete(*self._task_key, table.id)
        self._visitor.site.jobs.dismiss(_MARKING, *self._job_key)

    def is_stale(self, table: ClassTable) -> bool:
        """Whether the marks were given for another version of the task, or by another version of PlanLoop."""
        return bool(table.marks) and table.basis != self._basis()

    def summary(self, table: ClassTable) -> str:
        good, doubtful = sum(mark.tone == "good" for mark in table.marks), sum(mark.doubtful for mark in table.marks)
        marked, verb = len(table.marks), "is" if good == 1 else "are"
        sentences = [f"{good} of {marked} {table.kind} {verb} {self._marker.good}."] if marked else []
        if doubtful:
            sentences.append(f"Of the others, {doubtful} {'was' if doubtful == 1 else 'were'} read with doubt.")
        if unmarked := len(table.files) - marked:
            sentences.append(f"{unmarked} {'is' if unmarked == 1 else 'are'} not checked yet.")
        return " ".join([*sentences, table.remark]).strip()

    def _basis(self) -> str:
        """An id for all that a mark depends on. Comments and layout in the PDDL do not count."""
        source = self._document.source
        tokens = [re.findall(r"[()]|[^\s()]+", re.sub(r";.*", "", text)) for text in (source.domain, source.problem)]
        return stable_id(tokens, source.phrases, source.tolerance, analysis_version())


def class_files(visitor: Visitor, uploads: Sequence[tuple[str, bytes]]) -> list[tuple[str, bytes]]:
    """The files among these uploads and inside their zip archives, with student2 before student10."""
    files = sorted(unpacked(uploads, visitor.hosting.plan_bytes), key=lambda file: in_natural_order(file[0]))
    most = _MOST_PUBLIC_FILES if visitor.hosting.public else _MOST_FILES
    if not 0 < len(files) <= most:
        raise InputError(f"There are {len(files):,} files here. From 1 to {most:,} can be checked at a time.")
    return files


def table_csv(table: ClassTable) -> bytes:
    """A file that is not checked yet has a row with its name alone."""
    columns = list(dict.fromkeys(column for mark in table.marks for column in mark.record))
    records = zip_longest(table.files, (mark.record for mark in table.marks))
    rows = [(file, *map((record or {}).get, columns)) for file, record in records]
    return csv_bytes(("File", *columns), rows)
