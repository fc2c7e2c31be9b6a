"""The only way from the app to a model: it keeps keys with their servers, and calls within the host's limits."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from planloop.loop import Settings
from planloop.models import Completion, Model, Request, implied_url, list_models, open_model, public_url
from planloop.queues import Queue
from planloop.store import Store
from planloop.ui.service.hosting import Hosting, NotAllowedError
from planloop.ui.service.jobs import Job


@dataclass(frozen=True)
class Login:
    """A server's URL as it was typed, which may hold a password, and the key that was typed for it."""

    url: str | None = field(repr=False)
    key: str | None = field(repr=False)


@dataclass
class _LimitedModel:
    """A model whose `complete` first applies the host's limits."""

    name: str
    takes_grammar: bool
    context_tokens: int | None
    complete: Callable[[Request], Completion]


class ModelAccess:
    """Opens models for visitors. Keys live here alone, so they end with the process; calls are counted in the store."""

    def __init__(self, hosting: Hosting, store: Store) -> None:
        self._hosting = hosting
        self._store = store
        self._logins: dict[str, Login] = {}
        self._lock = threading.Lock()
        self._local_queue = Queue(1, hosting.queue_length)
        if hosting.model and not hosting.public:
            self.log_in(hosting.base_url or implied_url() or "", hosting.api_key)

    def log_in(self, url: str, key: str | None) -> None:
        """Remembers the key for exactly this URL. With no key, the one that it was given earlier stays."""
        if self._hosting.public:
            raise NotAllowedError("Visitors of this demo cannot name a server or enter a key.")
        if address := public_url(url):
            self._logins[address] = Login(url, key or self._login(url).key)

    def has_key(self, url: str) -> bool:
        return bool(self._login(url).key)

    def calls_left(self, owner: str) -> int:
        """How many more calls of the host's model this visitor can make."""
        return min(self._left(owner))

    def models_of(self, url: str) -> list[str]:
        """Asks the server at this URL for its models."""
        if self._hosting.public:
            raise NotAllowedError("Visitors of this demo cannot name a server.")
        login = self._login(url)
        return list_models(login.url, login.key)

    def open(self, settings: Settings, job: Job[Any]) -> Model:
        """The model that the settings name, for the job's owner. The job shows a download, or a place in the queue."""
        hosting = self._hosting
        hosting.check(settings)
        if settings.planner == "local":
            spec = hosting.local_model if settings.model == "local" and hosting.local_model != "off" else settings.model
            model = open_model(spec, on_progress=job.on_progress, cancel=job.cancel)
        else:
            login = Login(hosting.base_url, hosting.api_key) if hosting.public else self._login(settings.base_url)
            model = open_model(settings.model, base_url=login.url, api_key=login.key)

        def complete(request: Request) -> Completion:
            job.on_text("")
            if hosting.public:
                request = replace(request, max_tokens=min(request.max_tokens or hosting.max_tokens, hosting.max_tokens))
            if settings.planner == "local":
                with job.turn(self._local_queue):
                    return model.complete(request)
            if hosting.public:
                self._spend(job.owner)
            return model.complete(request)

        return _LimitedModel(model.name, model.takes_grammar, model.context_tokens, complete)

    def _login(self, url: str | None) -> Login:
        return self._logins.get(public_url(url or "")) or Login(url, None)

    def _left(self, owner: str) -> tuple[int, int]:
        """The calls that are left for the whole demo, and for this visitor."""
        calls = self._store.spending(self._hosting.budget_name)
        return self._hosting.call_budget - sum(calls.values()), self._hosting.visitor_budget - calls.get(owner, 0)

    def _spend(self, owner: str) -> None:
        """A call that the store cannot count is not made."""
        with self._lock:
            in_all, own = self._left(owner)
            if min(in_all, own) <= 0:
                whose = "This demo has" if in_all <= 0 else "You have"
                raise NotAllowedError(f"{whose} used up the calls that the host allows: choose another planner.")
            self._store.spend(self._hosting.budget_name, owner)
