"""The store, with a place in memory for whatever it fails to save."""

import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from weakref import WeakValueDictionary

from planloop.errors import PlanLoopError
from planloop.formalizing import Formalization
from planloop.loop import Run
from planloop.planning import TaskSource
from planloop.store import DocumentSummary, Store, TaskDocument, Version
from planloop.ui.service.hosting import Hosting, NotAllowedError

_MOST_UNSAVED = 200


@dataclass(frozen=True)
class Unsaved:
    """A run that the store failed to take, and why."""

    run: Run
    owner: str
    reason: str


class Storage:
    """The app's way to the store. With a full disk or a damaged store, work goes on and says what is not saved."""

    def __init__(self, hosting: Hosting) -> None:
        self.hosting = hosting
        self.store = Store()
        self._lock = threading.Lock()
        self._runs: dict[str, Unsaved] = {}
        self._formalizations: dict[tuple[str, str], Formalization] = {}
        self._drafts: dict[str, dict[str, str | None]] = {}
        self._documents: dict[str, list[tuple[TaskDocument, str, str]]] = {}
        self._faults: dict[str, str] = {}
        self._editors: WeakValueDictionary[str, threading.RLock] = WeakValueDictionary()

    def save(self, run: Run, owner: str) -> None:
        try:
            self.store.save(run, owner)
        except PlanLoopError as error:
            with self._lock:
                self._runs[run.id] = Unsaved(run, owner, str(error))
                if len(self._runs) > _MOST_UNSAVED:
                    del self._runs[next(iter(self._runs))]
        else:
            with self._lock:
                self._runs.pop(run.id, None)

    def load(self, run_id: str, viewer: str) -> Run | None:
        """The viewer's own run, or one that is shared."""
        unsaved = self._runs.get(run_id)
        return unsaved.run if unsaved and unsaved.owner == viewer else self.store.load(run_id, viewer)

    def owner_of(self, run_id: str) -> str | None:
        if unsaved := self._runs.get(run_id):
            return unsaved.owner
        with suppress(PlanLoopError):
            return self.store.owner_of(run_id)
        return None

    def unsaved_runs(self, owner: str) -> dict[str, Unsaved]:
        with self._lock:
            return {run_id: unsaved for run_id, unsaved in self._runs.items() if unsaved.owner == owner}

    def save_formalization(self, made: Formalization, owner: str) -> None:
        """Saves the record. If the store fails, it is kept in memory, with a message that says so."""
        try:
            self.store.formalizations.save(made, owner)
        except PlanLoopError as error:
            with self._lock:
                unsaved = replace(made, message=f"Not saved, so this ends with the app: copy the files. {error}")
                self._formalizations[owner, made.task_id] = unsaved
                if len(self._formalizations) > _MOST_UNSAVED:
                    del self._formalizations[next(iter(self._formalizations))]
        else:
            with self._lock:
                self._formalizations.pop((owner, made.task_id), None)

    def formalization(self, owner: str, task_id: str) -> Formalization | None:
        return self._formalizations.get((owner, task_id)) or self.store.formalizations.load(owner, task_id)

    def check_room(self, owner: str, runs: int = 1) -> None:
        """Raises NotAllowedError if a visitor of a public demo may not store that many more runs, or anything more."""
        hosting = self.hosting
        if not hosting.public:
            return
        try:
            usage = self.store.usage(owner)
        except PlanLoopError:
            # What a broken store cannot take is kept in memory, which has a limit of its own.
            return
        elsewhere = "Run PlanLoop on your own computer for more."
        if runs and usage.runs + runs > hosting.max_runs:
            raise NotAllowedError(
                f"This demo keeps at most {hosting.max_runs:,} runs for a visitor: delete some. {elsewhere}"
            )
        if usage.size > hosting.visitor_megabytes * 1e6:
            raise NotAllowedError(
                f"This demo keeps at most {hosting.visitor_megabytes} MB for a visitor: delete some runs. {elsewhere}"
            )
        if usage.total_size > hosting.store_megabytes * 1e6:
            raise NotAllowedError(f"This demo's store is full. {elsewhere}")

    def editing(self, owner: str) -> threading.RLock:
        """The lock under which one owner's tabs take turns at reading and saving texts."""
        with self._lock:
            return self._editors.setdefault(owner, threading.RLock())

    def save_drafts(self, owner: str, texts: Mapping[str, str | None]) -> None:
        """Saves these, and whatever failed before. A draft whose text is None is removed."""
        with self.editing(owner):
            self._drafts[owner] = {**self._drafts.get(owner, {}), **texts}
            self._write_pending(owner)

    def drafts(self, owner: str) -> dict[str, str]:
        pending = self._drafts.get(owner, {})
        with suppress(PlanLoopError):
            pending = self.store.drafts(owner) | pending
        return {name: text for name, text in pending.items() if text is not None}

    def save_document(self, owner: str, document: TaskDocument, note: str, edit: str) -> TaskDocument:
        """Saves the document, and returns it with its new version number."""
        with self.editing(owner):
            waiting = (replace(document, version=document.version + 1), note, edit)
            self._documents[owner] = [*self._documents.get(owner, [])[-_MOST_UNSAVED:], waiting]
            self._write_pending(owner)
            return self.document(owner, document.id) or waiting[0]

    def document(self, owner: str, document_id: str) -> TaskDocument | None:
        if unsaved := self._unsaved_documents(owner).get(document_id):
            return unsaved
        with suppress(PlanLoopError):
            return self.store.documents.load(owner, document_id)
        return None

    def document_with(self, owner: str, source: TaskSource) -> TaskDocument | None:
        with suppress(PlanLoopError):
            return self.store.documents.with_source(owner, source)
        return None

    def documents(self, owner: str) -> list[DocumentSummary]:
        unsaved = self._unsaved_documents(owner)
        found = [DocumentSummary(each.id, each.name, each.deleted) for each in reversed(unsaved.values())]
        with suppress(PlanLoopError):
            found += [each for each in self.store.documents.listing(owner) if each.id not in unsaved]
        return found

    def versions(self, owner: str, document_id: str, after: int = 0) -> list[Version]:
        with suppress(PlanLoopError):
            return self.store.documents.versions(owner, document_id, after)
        return []

    def fault(self, owner: str) -> str | None:
        """Why the store cannot be opened, or why the owner's texts are not in it. Tries again to save them."""
        try:
            self.store.recent(owner, 0)
        except PlanLoopError as error:
            return str(error)
        if owner in self._faults:
            with self.editing(owner):
                self._write_pending(owner)
        return self._faults.get(owner)

    def _unsaved_documents(self, owner: str) -> dict[str, TaskDocument]:
        return {document.id: document for document, _, _ in self._documents.get(owner, [])}

    def _write_pending(self, owner: str) -> None:
        """Writes in order whatever waits, so that what failed before is tried again."""
        try:
            while waiting := self._documents.get(owner):
                self.store.documents.save(owner, *waiting[0])
                self._documents[owner] = waiting[1:]
            for name, text in self._drafts.get(owner, {}).items():
                self.store.save_draft(owner, name, text)
        except PlanLoopError as error:
            self._faults[owner] = str(error)
        else:
            for pending in (self._documents, self._drafts, self._faults):
                pending.pop(owner, None)
