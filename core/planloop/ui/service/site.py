"""What all visitors of one running app share: the store, the jobs, the models and the queue for searches."""

import os
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

from planloop.errors import PlanLoopError
from planloop.formalizing import Formalization
from planloop.loop import Run
from planloop.queues import Queue
from planloop.store import Store, StoreError, TaskDocument
from planloop.ui.service.access import ModelAccess
from planloop.ui.service.hosting import Hosting, NotAllowedError
from planloop.ui.service.jobs import Jobs

_Item = TypeVar("_Item")
_MOST_UNSAVED = 1000


@dataclass(frozen=True)
class Unsaved(Generic[_Item]):
    """Something that the store failed to take: its latest form, why, and the writes that are still to be done."""

    item: _Item
    reason: str
    writes: deque[Callable[[], None]]


class Backlog(Generic[_Item]):
    """Keeps in memory what the store fails to take, so that work goes on with a full disk or a damaged store.

    Items go by their owner and a key, and none is ever dropped. Of each, the last few `versions` wait to be written.
    """

    def __init__(self, versions: int = 1) -> None:
        self._versions = versions
        self._unsaved: dict[tuple[str, str], Unsaved[_Item]] = {}
        self._lock = threading.Lock()

    def of(self, owner: str) -> dict[str, Unsaved[_Item]]:
        return {key: unsaved for (whose, key), unsaved in list(self._unsaved.items()) if whose == owner}

    def find(self, owner: str, key: str, load: Callable[[str, str], _Item | None]) -> _Item | None:
        """The item that waits here, or else the one that `load` finds in the store. A store that fails has none."""
        if unsaved := self._unsaved.get((owner, key)):
            return unsaved.item
        with suppress(StoreError):
            return load(owner, key)
        return None

    def save(self, owner: str, key: str, item: _Item, write: Callable[[], None]) -> None:
        """Calls `write`, which puts the item in the store, after any of its earlier writes that still wait."""
        with self._lock:
            waiting = self._unsaved[owner, key].writes if (owner, key) in self._unsaved else ()
            self._write(owner, key, item, deque([*waiting, write], self._versions))

    def retry(self, owner: str | None = None) -> str:
        """Tries again to write the owner's items, or everyone's. Returns the reason if that fails."""
        for whose, key in list(self._unsaved):
            if owner in (None, whose):
                with self._lock:
                    unsaved = self._unsaved.get((whose, key))
                    if unsaved and (reason := self._write(whose, key, unsaved.item, unsaved.writes)):
                        return reason
        return ""

    def is_full(self) -> bool:
        """Whether a great many items wait, and the store still does not take them."""
        return len(self._unsaved) >= _MOST_UNSAVED and bool(self.retry())

    def _write(self, owner: str, key: str, item: _Item, writes: deque[Callable[[], None]]) -> str:
        try:
            while writes:
                writes[0]()
                writes.popleft()
        except PlanLoopError as error:
            self._unsaved[owner, key] = Unsaved(item, str(error), writes)
            return str(error)
        self._unsaved.pop((owner, key), None)
        return ""


class Site:
    """One running app. Whatever is written to its store goes through the backlog of its kind."""

    def __init__(self, hosting: Hosting) -> None:
        self.hosting = hosting
        self.store = Store()
        self.runs = Backlog[Run]()
        self.formalizations = Backlog[Formalization]()
        self.documents = Backlog[TaskDocument](versions=200)
        self.drafts = Backlog[str | None]()
        self.access = ModelAccess(hosting, self.store)
        self.jobs = Jobs(hosting.queue_length if hosting.public else None)
        at_once = hosting.searches if hosting.public else max(4, os.cpu_count() or 1)
        self.searches = Queue(at_once, hosting.queue_length)
        self._locks: WeakValueDictionary[str, threading.RLock] = WeakValueDictionary()
        self._making_lock = threading.Lock()

    def lock(self, owner: str) -> threading.RLock:
        """Held by whoever reads something of this owner's in order to change it, so that two tabs take turns."""
        with self._making_lock:
            return self._locks.setdefault(owner, threading.RLock())

    def fault(self, owner: str) -> str:
        """Why the store cannot be opened, or why the owner's texts are not in it. Tries again to save them."""
        try:
            self.store.recent(owner, 0)
        except PlanLoopError as error:
            return str(error)
        return self.documents.retry(owner) or self.formalizations.retry(owner) or self.drafts.retry(owner)

    def check_room(self, owner: str, runs: int) -> None:
        """Raises NotAllowedError if a visitor of a public demo may not store that many more runs, or anything more."""
        hosting = self.hosting
        if not hosting.public:
            return
        if any(backlog.is_full() for backlog in (self.runs, self.formalizations, self.documents, self.drafts)):
            raise NotAllowedError("This demo's store has failed, and no more can be kept: download your work.")
        with suppress(StoreError):
            usage = self.store.usage(owner)
            if runs and usage.runs + runs > hosting.max_runs:
                refusal = f"This demo keeps at most {hosting.max_runs:,} runs for a visitor: delete some."
            elif usage.size > hosting.visitor_megabytes * 1e6:
                refusal = f"This demo keeps at most {hosting.visitor_megabytes} MB for a visitor: delete some runs."
            elif usage.total_size > hosting.store_megabytes * 1e6:
                refusal = "This demo's store is full."
            else:
                return
            raise NotAllowedError(f"{refusal} Run PlanLoop on your own computer for more.")
