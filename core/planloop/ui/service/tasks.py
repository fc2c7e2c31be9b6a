"""My tasks: a visitor's task documents, and all that can be done to them. Nothing here overwrites a saved text."""

import re
import secrets
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import count

from planloop.bundled import FIRST_TASK, bundled_examples
from planloop.errors import InputError
from planloop.importing.library import domain_named_by
from planloop.loop import Run
from planloop.parsing import OnNote
from planloop.planning.task import TaskSource
from planloop.store import TASK_PARTS, DocumentSummary, StoreError, TaskDocument, Version, texts_of
from planloop.ui.service.drafts import Drafts
from planloop.ui.service.hosting import NotAllowedError
from planloop.ui.service.site import Site
from planloop.ui.service.uploads import (
    FILE_NAMES,
    belongs_beside,
    declared_name,
    name_of_uploads,
    replaces_parts,
    sort_task_files,
)

_RUN = "run/"
_ID = re.compile(r"[0-9a-f]{12}")
_NUMBER = re.compile(r" [0-9]+$")
_LONGEST_NAME = 80
_SMALL_DELETION = 20
_BLANK = dict.fromkeys(TASK_PARTS, "")


@dataclass(frozen=True)
class TaskChange:
    """A document `before` a change, and the `document` that came of it: a copy, if the first was not saved.

    With no `note`, nothing was overwritten, and there is nothing to undo.
    """

    before: TaskDocument
    document: TaskDocument
    note: str


@dataclass(frozen=True)
class Typing:
    """The whole text of one part, as an editor holds it after a pause.

    `id` is "SERIES.NUMBER", where a series is the edits typed on top of one another, starting from version `base` of
    the document `target`. A `base` of 0 means that `target` does not exist yet, and is to be a copy of `origin`.
    """

    id: str
    target: str
    origin: str
    base: int
    part: str
    text: str


def new_task_id() -> str:
    return secrets.token_hex(6)


class Tasks:
    """One visitor's tasks, the bundled ones, and those of the runs that the visitor may see."""

    def __init__(self, site: Site, owner: str, find_run: Callable[[str], Run]) -> None:
        self._site = site
        self._owner = owner
        self._find_run = find_run
        self._stored = site.store.documents
        self._lock = site.lock(owner)

    def find(self, task_id: str) -> TaskDocument | None:
        """One of the visitor's own, deleted or not."""
        return self._site.documents.find(self._owner, task_id, self._stored.load)

    def open(self, task_id: str) -> TaskDocument:
        """The task at an address: a bundled problem's id, "run/" and a run's, or that of one of the visitor's own."""
        if problem := bundled_examples().get(task_id):
            return TaskDocument(
                task_id, problem.title, texts_of(problem.source), task_id, description=problem.description
            )
        if task_id.startswith(_RUN):
            return self.of_run(self._find_run(task_id.removeprefix(_RUN)))
        if document := self.find(task_id):
            return document
        raise InputError("There is no such task among yours. A task's address opens it only for the one who made it.")

    def latest(self) -> TaskDocument:
        """The task that the visitor last worked on, or else the first example."""
        return self.open(next(iter(self.listing()), FIRST_TASK))

    def of_run(self, run: Run) -> TaskDocument:
        """An example or a task of the visitor's with exactly the run's files, or else the run's own."""
        prompt = {"template": run.settings.template or "", "example": run.settings.example}
        example = _example_with(run.task)
        # A task with a prompt of its own is not the example, though its files may be.
        if example and not any(prompt.values()):
            return self.open(example)
        with suppress(StoreError):
            if own := self._stored.with_source(self._owner, run.task):
                return own
        texts = texts_of(run.task) | prompt
        return TaskDocument(_RUN + run.id, run.problem_name, texts, example, description="The task as a run had it.")

    def listing(self, *, deleted: bool = False) -> dict[str, str]:
        """The names of the visitor's tasks, or of the `deleted` ones, by their ids. The latest to change is first."""
        unsaved = self._site.documents.of(self._owner)
        every: list[TaskDocument | DocumentSummary] = [each.item for each in reversed(unsaved.values())]
        with suppress(StoreError):
            every += [each for each in self._stored.listing(self._owner) if each.id not in unsaved]
        return {each.id: each.name for each in every if each.deleted == deleted}

    def versions(self, document: TaskDocument, after: int = 0) -> list[Version]:
        """The latest first, down to the one that follows version `after`."""
        with suppress(StoreError):
            return self._stored.versions(self._owner, document.id, after)
        return []

    def texts_at(self, document: TaskDocument, number: int) -> dict[str, str]:
        return self._stored.texts_at(self._owner, document.id, number)

    def create(
        self, texts: Mapping[str, str], note: str, *, name: str = "", example: str = "", task_id: str = ""
    ) -> TaskDocument:
        """Adds a task, named after its problem unless `name` is given. If `task_id` exists, that one is returned."""
        with self._lock:
            if task_id and (made := self.find(task_id)):
                return made
            hosting = self._site.hosting
            if hosting.public and len(self.listing() | self.listing(deleted=True)) >= hosting.max_tasks:
                raise NotAllowedError(
                    f"This demo keeps at most {hosting.max_tasks} tasks for a visitor. Delete one, and then erase it."
                )
            document = TaskDocument(task_id or new_task_id(), "", _BLANK | dict(texts), example)
            return self._save(replace(document, name=self._unused(name or _usual_name(document))), note)

    def duplicate(self, document: TaskDocument, task_id: str = "") -> TaskDocument:
        name = f"{_NUMBER.sub('', document.name).removesuffix(' (copy)')} (copy)" if document.saved else ""
        note = f"Copied from {document.name}"
        copy = self.create(document.texts, note, name=name, example=document.example, task_id=task_id)
        # What was typed or uploaded beside the task goes along with it.
        drafts = Drafts(self._site, self._owner)
        for kind in ("plan", "goals", "reference"):
            if drafts.find(f"{kind}:{copy.id}") is None:
                drafts.save(f"{kind}:{copy.id}", drafts.find(f"{kind}:{document.id}"))
        with suppress(StoreError):
            self._site.store.classes.copy(self._owner, document.id, copy.id)
        return copy

    def change(self, document: TaskDocument, note: str, *, copy_id: str = "", **texts: str) -> TaskChange:
        """Saves these texts as a version, merged with what another tab has changed since `document` was read.

        An example is never changed: it is copied first, to the task `copy_id`.
        """
        self._site.hosting.check_text(*texts.values())
        changed = replace(document, texts={**document.texts, **texts})
        example = _example_with(changed.source) if document.id == document.example else ""
        if example and self.open(example).texts == changed.texts:
            # The change makes one example into another, such as its Chinese version, so no copy is needed.
            return TaskChange(document, self.open(example), "")
        with self._lock:
            latest = self.open(document.id) if document.saved else self.duplicate(document, copy_id)
            joined = {part: _joined(document.texts[part], latest.texts[part], text) for part, text in texts.items()}
            texts |= {part: text for part, text in joined.items() if text is not None}
            return TaskChange(latest, self._save_texts(latest, texts, note), note)

    def undo(self, change: TaskChange) -> TaskDocument:
        """Takes the change back, as a version of its own. Later edits elsewhere in the text stay."""
        if change.document.deleted and not change.before.deleted:
            return self.set_deleted(change.document, False).document
        earlier = {part: text for part, text in change.before.texts.items() if text != change.document.texts[part]}
        return self.change(change.document, f"Undid: {change.note}", **earlier).document

    def go_back(self, document: TaskDocument, number: int) -> TaskChange:
        return self.change(self.open(document.id), f"Went back to version {number}", **self.texts_at(document, number))

    def receive(self, typing: Typing) -> TaskChange | None:
        """Saves what was typed. If another tab has changed the same text meanwhile, the two are joined.

        Where they cannot be, this one wins, and the change is returned, so that it can be undone.
        """
        if not _ID.fullmatch(typing.target) or typing.part not in FILE_NAMES:
            raise InputError("This edit belongs to no task.")
        self._site.hosting.check_text(typing.text)
        with self._lock:
            latest = self.find(typing.target) or self._begin(typing)
            later = self.versions(latest, after=max(typing.base, 1))
            if any(version.edit == typing.id for version in later):
                # The browser has delivered this edit twice.
                return None
            # The text was typed on top of version `own`: the last of its series, or else the series' base.
            series = typing.id.partition(".")[0]
            own = next((each.number for each in later if each.edit.partition(".")[0] == series), max(typing.base, 1))
            joined: str | None = typing.text
            if any(version.number > own and typing.part in version.parts for version in later):
                joined = _joined(self.texts_at(latest, own)[typing.part], latest.texts[typing.part], typing.text)
            note = "Typed over another tab's change to the same lines" if joined is None else ""
            typed = self._save_texts(latest, {typing.part: typing.text}, note, typing.id)
            if joined is None:
                return TaskChange(latest, typed, note)
            if joined != typing.text:
                self._save_texts(typed, {typing.part: joined}, "Joined with another tab's change")
            return None

    def upload(
        self,
        document: TaskDocument,
        files: Sequence[tuple[str, bytes]],
        into: str,
        copy_id: str = "",
        on_note: OnNote = lambda _: None,
    ) -> TaskChange:
        """Files of this task change it. Those of another become a new task.

        Of several problems each becomes a task, and the first is shown. `on_note` is told of odd encodings.
        """
        texts, *others = sort_task_files(files, into, self._site.hosting.upload_bytes, on_note)
        note = f"Uploaded {name_of_uploads(files)}"
        beside = document.texts if belongs_beside(document, texts) else {}
        if others or not (beside and replaces_parts(document, texts)):
            # The first is made last, so that it heads the list of tasks.
            for each in reversed(others):
                self.create({**beside, **each}, note)
            return TaskChange(document, self.create({**beside, **texts}, note), "")
        change = self.change(document, note, copy_id=copy_id, **texts)
        if "domain" in texts and not document.texts["domain"].strip():
            self._give_domain(texts["domain"], note)
        return change

    def _give_domain(self, domain: str, note: str) -> None:
        """Problems that were uploaded before their domain became a task each. This completes those tasks."""
        for task in map(self.open, self.listing()):
            wanted = domain_named_by(task.texts["problem"])
            if wanted and wanted == declared_name(domain, "domain") and not task.texts["domain"].strip():
                self.change(task, note, domain=domain)

    def rename(self, document: TaskDocument, name: str) -> TaskDocument:
        name = " ".join(name.split())
        if not 0 < len(name) <= _LONGEST_NAME:
            raise InputError(f"A task's name has 1 to {_LONGEST_NAME} characters.")
        with self._lock:
            return self._save(replace(self._own(document), name=self._unused(name, document.id)))

    def set_deleted(self, document: TaskDocument, deleted: bool) -> TaskChange:
        """A deleted task keeps its versions, and can be brought back until it is erased."""
        with self._lock:
            latest = self._own(document)
            name = latest.name if deleted else self._unused(latest.name, latest.id)
            return TaskChange(latest, self._save(replace(latest, name=name, deleted=deleted)), "Deleted")

    def erase(self, document: TaskDocument) -> None:
        self._stored.erase(self._owner, document.id)

    def _own(self, document: TaskDocument) -> TaskDocument:
        if latest := self.find(document.id):
            return latest
        raise InputError("Only a task of your own can be renamed or deleted.")

    def _begin(self, typing: Typing) -> TaskDocument:
        """The copy that the first edit of an example goes into. If its origin is gone, the text is still kept."""
        try:
            return self.duplicate(self.open(typing.origin), typing.target)
        except InputError:
            return self.create({}, "Typed into a task that is gone", task_id=typing.target)

    def _save_texts(self, latest: TaskDocument, texts: Mapping[str, str], note: str, edit: str = "") -> TaskDocument:
        """An edit brings back a deleted task. Unless its owner has named it, it is renamed along with its problem."""
        changed = replace(latest, texts={**latest.texts, **texts}, deleted=False)
        was, now = _usual_name(latest), _usual_name(changed)
        if was != now and was in (latest.name, _NUMBER.sub("", latest.name)):
            changed = replace(changed, name=self._unused(now, latest.id))
        return self._save(changed, note, edit)

    def _save(self, document: TaskDocument, note: str = "", edit: str = "") -> TaskDocument:
        self._site.hosting.check_text(*document.texts.values())
        if not document.deleted:
            self._site.check_room(self._owner, runs=0)
        # The store numbers the versions. This number stands only while the document is in the backlog.
        saved = replace(document, version=document.version + 1)
        self._site.documents.save(
            self._owner, saved.id, saved, lambda: self._stored.save(self._owner, saved, note, edit)
        )
        return self.find(saved.id) or saved

    def _unused(self, name: str, task_id: str = "") -> str:
        """The name, or "NAME 2" and so on if another task has it."""
        taken = {other for other_id, other in self.listing().items() if other_id != task_id}
        numbered = (name if number == 1 else f"{name} {number}" for number in count(1))
        return next(each for each in numbered if each not in taken)


def run_title(document: TaskDocument, file: str = "") -> str:
    """A title such as "Week 2: ann.plan". An example's run has none, and is listed under its problem's name."""
    if file:
        return f"{document.name}: {file}"
    return document.name if document.saved else ""


def milestones(versions: Sequence[Version]) -> list[Version]:
    """The versions worth listing, the latest first: not every pause in typing, but the last of each stretch.

    A stretch ends with a change that was not typed, a move to another file, a large deletion, or every ten minutes.
    """
    return [
        version
        for following, version in zip([None, *versions], versions, strict=False)
        if following is None
        or version.note
        or following.note
        or following.parts != version.parts
        or following.removed > _SMALL_DELETION
        # "2026-03-01T14:2" is the time to ten minutes.
        or following.created[:15] != version.created[:15]
    ]


def _example_with(source: TaskSource) -> str:
    """The id of the bundled problem that has exactly these files, if any."""
    return next((each.id for each in bundled_examples().values() if each.source == source), "")


def _usual_name(document: TaskDocument) -> str:
    """What a task is called until its owner names it."""
    problem = declared_name(document.texts["problem"], "problem")
    example = bundled_examples().get(document.example)
    if example and problem == declared_name(example.source.problem, "problem"):
        return f"{example.title} (copy)"
    return (problem or declared_name(document.texts["domain"], "domain") or "New task")[:_LONGEST_NAME]


def _joined(base: str, theirs: str, ours: str) -> str | None:
    """A three-way merge: the text with both changes to `base`, or None if they touch the same line."""
    if theirs in (base, ours):
        return ours
    lines = base.splitlines(keepends=True)
    hunks = {
        (start, end, "".join(other[first:last]))
        for other in (theirs.splitlines(keepends=True), ours.splitlines(keepends=True))
        for tag, start, end, first, last in SequenceMatcher(None, lines, other).get_opcodes()
        if tag != "equal"
    }
    joined, reached = "", 0
    for start, end, text in sorted(hunks):
        if start < reached:
            return None
        joined += "".join(lines[reached:start])
        joined += text if joined.endswith("\n") or not joined else f"\n{text}"
        reached = end
    return joined + "".join(lines[reached:])
