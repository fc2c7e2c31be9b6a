"""The embedded model: one llama.cpp server for each GGUF file, shared by the whole process."""

import contextlib
import dataclasses
import os
import secrets
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

import psutil

from planloop.errors import InputError, ModelError
from planloop.models.client import ServerModel
from planloop.models.helper import POLL_SECONDS, Helper, HelperEndedError
from planloop.models.messages import Completion, Request
from planloop.models.parameters import thinks
from planloop.queues import Queue

_CONTEXT_TOKENS = 8192
# Without a limit, a small model that repeats itself goes on for minutes.
_DEFAULT_MAX_TOKENS = 2048
_THINKING_MAX_TOKENS = 4096
_START_SECONDS = 600
# Idle threads sleep after a short spin: a long one starves everything else on a busy computer.
_THREAD_SETTINGS = {"OMP_WAIT_POLICY": "PASSIVE", "GOMP_SPINCOUNT": "3000"}
_SYSTEM_NEEDS = {
    "darwin": "it needs macOS 13.3 or later",
    "win32": "it needs Microsoft's Visual C++ runtime (the Visual C++ Redistributable), so install that",
}


def thread_count() -> int:
    """PLANLOOP_THREADS, or else the physical cores that this process may use."""
    if chosen := os.environ.get("PLANLOOP_THREADS", "").strip():
        if not (chosen.isdecimal() and 0 < int(chosen) <= 512):
            raise InputError(f"PLANLOOP_THREADS is {chosen!r}: set it to a whole number from 1 to 512.")
        return int(chosen)
    cores = psutil.cpu_count(logical=False) or os.cpu_count() or 1
    allowed = getattr(os, "sched_getaffinity", None)
    return min(cores, len(allowed(0))) if allowed else cores


def check_llama_cpp(cancel: threading.Event | None) -> None:
    """Raise ModelError, saying what this system lacks, unless llama.cpp's library can be loaded."""
    helper = Helper("llama_server", {})
    try:
        helper.result(cancel=cancel)
    except HelperEndedError:
        advice = _SYSTEM_NEEDS.get(sys.platform, "install the package xllamacpp again")
        raise ModelError(
            f"The embedded model cannot run on this computer{helper.last_words}: {advice}. "
            "A model on a server works without it."
        ) from None
    finally:
        helper.end()


class _Server:
    """One llama.cpp process. It answers one call at a time, in the order of their arrival."""

    def __init__(self, path: Path) -> None:
        self.url = ""
        self.key = ""
        self.context_tokens: int | None = None
        self._path = path
        self._helper: Helper | None = None
        self._queue = Queue()

    @contextlib.contextmanager
    def turn(self, cancel: threading.Event | None) -> Iterator[None]:
        """Wait for the sole use of the server, and start it unless it runs."""
        with self._queue.turn(cancel=cancel):
            if not self.is_running():
                self._start(cancel)
            yield

    def is_running(self, for_seconds: float = 0.0) -> bool:
        """Whether the process runs, and still does after the given time."""
        helper = self._helper
        return helper is not None and not helper.has_ended(for_seconds)

    def stop(self) -> None:
        """End the process. The next turn starts another."""
        helper, self._helper = self._helper, None
        if helper is not None:
            helper.end()

    def _start(self, cancel: threading.Event | None) -> None:
        self.stop()
        key = secrets.token_urlsafe(24)
        order = {"path": str(self._path), "key": key, "context_tokens": _CONTEXT_TOKENS, "threads": thread_count()}
        with contextlib.ExitStack() as on_failure:
            helper = Helper("llama_server", order, _THREAD_SETTINGS)
            on_failure.callback(helper.end)
            try:
                started = helper.result(cancel=cancel, seconds=_START_SECONDS)
            except (HelperEndedError, TimeoutError):
                check_llama_cpp(cancel)
                raise ModelError(
                    f"llama.cpp could not start with {self._path}{helper.last_words}: "
                    "check that it is a complete chat model that fits in memory."
                ) from None
            on_failure.pop_all()
        self.url, self.key, self.context_tokens, self._helper = started["url"], key, started["context_tokens"], helper


_servers: dict[Path, _Server] = {}


def stop_servers() -> None:
    """End every embedded server of this process, which frees its memory."""
    for server in list(_servers.values()):
        server.stop()


class EmbeddedModel:
    """A `Model` in a GGUF file. A call's `seconds` count from its turn, not from its arrival."""

    takes_grammar = True

    def __init__(self, name: str, path: Path) -> None:
        self.name = name
        self._server = _servers.setdefault(path.resolve(), _Server(path.resolve()))

    def __repr__(self) -> str:
        return f"EmbeddedModel({self.name!r})"

    @property
    def context_tokens(self) -> int | None:
        """How many tokens the prompt and the answer may have together; known once the server has started."""
        return self._server.context_tokens

    def start(self, cancel: threading.Event | None) -> None:
        """Load the model unless it is loaded, so that a bad file is reported before the first call."""
        if not self._server.is_running():
            with self._server.turn(cancel):
                pass

    def complete(self, request: Request) -> Completion:
        """Answer the request, after those that came before it. It thinks only if asked to: that takes minutes."""
        limit = request.max_tokens or (_THINKING_MAX_TOKENS if thinks(request) else _DEFAULT_MAX_TOKENS)
        request = dataclasses.replace(request, max_tokens=limit, reasoning_effort=request.reasoning_effort or "none")
        server = self._server
        with server.turn(request.cancel):
            client = ServerModel(self.name, server.url, server.key, is_llama_cpp=True, label="The local model")
            try:
                return client.complete(request)
            except ModelError:
                if server.is_running(for_seconds=3 * POLL_SECONDS):
                    raise
                raise ModelError(
                    "The local model's process ended in the middle of a call, perhaps for lack of memory: "
                    "try again, which restarts it."
                ) from None
