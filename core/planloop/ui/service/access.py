"""The only way from the app to a model: it keeps keys with their servers, and calls within the host's limits."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from planloop.errors import PlanLoopError
from planloop.loop import Settings
from planloop.models import Completion, Model, Request, implied_url, list_models, open_model, public_url
from planloop.queues import Queue
from planloop.store import Store
from planloop.ui.service.hosting import Hosting, NotAllowedError
from planloop.ui.service.jobs import Job

_LIST_SECONDS = 600


@dataclass(frozen=True)
class Login:
    """A server's URL as it was typed, which may hold a password, and the key that was typed for it."""

    url: str = field(repr=False)
    key: str | None = field(repr=False)


class ModelAccess:
    """Opens models for visitors. Keys live here alone, so they end with the process; calls are counted in the store."""

    def __init__(self, hosting: Hosting, store: Store) -> None:
        self._hosting = hosting
        self._store = store
        self._logins: dict[str, Login] = {}
        self._models: dict[Login, tuple[list[str], str, float]] = {}
        self._lock = threading.Lock()
        self._local_queue = Queue(1, hosting.queue_length)
        if hosting.model and not hosting.public:
            self.log_in(hosting.base_url or implied_url() or "", hosting.api_key)

    def log_in(self, url: str, key: str | None) -> None:
        """Remembers the key for exactly this URL. With no key, the one that it was given earlier stays."""
        if self._hosting.public:
            raise NotAllowedError("Visitors of this demo cannot name a server or enter a key.")
        if address := public_url(url):
            earlier = self._logins.get(address)
            self._logins[address] = Login(url, key or (earlier.key if earlier else None))

    def has_key(self, url: str) -> bool:
        login = self._logins.get(public_url(url))
        return bool(login and login.key)

    def calls_left(self, owner: str) -> int:
        """How many more calls of the host's model this visitor can make."""
        return min(self._left(owner))

    def models_of(self, url: str) -> tuple[list[str], str]:
        """The models of the server at this URL, or else why it names none. A new key has it asked again."""
        if self._hosting.public:
            raise NotAllowedError("Visitors of this demo cannot name a server.")
        login = self._logins.get(public_url(url)) or Login(url, None)
        names, fault, until = self._models.get(login, ([], "", -math.inf))
        if time.monotonic() > until:
            try:
                names, fault = list_models(login.url, login.key), ""
            except PlanLoopError as error:
                names, fault = [], str(error)
            self._models[login] = names, fault, time.monotonic() + _LIST_SECONDS
        return names, fault

    def forget_models(self) -> None:
        self._models.clear()

    def open(self, settings: Settings, job: Job[Any]) -> Model:
        """The model that the settings name, for the job's owner. The job shows a download, or a place in the queue."""
        hosting = self._hosting
        hosting.check(settings)
        if settings.planner == "local":
            spec = (hosting.local_model or "local") if settings.model == "local" else settings.model
            local = open_model(spec, on_progress=job.on_progress, cancel=job.cancel)

            def in_turn(request: Request) -> Completion:
                with job.turn(self._local_queue):
                    job.on_text("")
                    return local.complete(self._capped(request))

            return _Metered(local, in_turn)
        if not hosting.public:
            login = self._logins.get(public_url(settings.base_url or ""))
            url, key = (login.url, login.key) if login else (settings.base_url, None)
            return open_model(settings.model, base_url=url, api_key=key)
        hosted = open_model(settings.model, base_url=hosting.base_url, api_key=hosting.api_key)

        def within_budget(request: Request) -> Completion:
            self._spend(job.owner)
            return hosted.complete(self._capped(request))

        return _Metered(hosted, within_budget)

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

    def _capped(self, request: Request) -> Request:
        if not self._hosting.public:
            return request
        limit = self._hosting.max_tokens
        return replace(request, max_tokens=min(request.max_tokens or limit, limit))


class _Metered:
    """A model whose calls all go through `call`."""

    def __init__(self, model: Model, call: Callable[[Request], Completion]) -> None:
        self.name = model.name
        self.takes_grammar = model.takes_grammar
        self.context_tokens = model.context_tokens
        self._call = call

    def complete(self, request: Request) -> Completion:
        return self._call(request)
