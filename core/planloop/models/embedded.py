"""The embedded model: llama.cpp's server in a child process, which all runs that name the model share."""

import os
import secrets
import subprocess
import sys
import threading
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import psutil

from planloop.errors import InputError, ModelError
from planloop.models.cache import LocalModel
from planloop.models.client import ServerModel
from planloop.models.helper import Helper
from planloop.models.messages import Completion, OnProgress, Progress, Request
from planloop.models.parameters import thinks
from planloop.queues import Queue

# Without a limit, a small model that repeats itself goes on for minutes.
_DEFAULT_MAX_TOKENS = 2048
_THINKING_MAX_TOKENS = 4096
_START_SECONDS = 600
_SYSTEM_NEEDS = {
    "darwin": "it needs macOS 13.3 or later",
    "win32": "it needs Microsoft's Visual C++ runtime (the Visual C++ Redistributable), so install that",
}


class EmbeddedModel:
    """A `Model` in a GGUF file. Its process answers one call at a time, in the order of their arrival."""

    takes_grammar = True

    def __init__(self, name: str, path: Path) -> None:
        self.name = name
        self.context_tokens: int | None = None
        self._path = path
        self._queue = Queue()
        self._helper: Helper | None = None
        self._client: ServerModel | None = None

    def complete(self, request: Request) -> Completion:
        """It thinks only if asked to, as that takes minutes. The call's `seconds` leave out its wait in the queue."""
        limit = request.max_tokens or (_THINKING_MAX_TOKENS if thinks(request) else _DEFAULT_MAX_TOKENS)
        request = replace(request, max_tokens=limit, reasoning_effort=request.reasoning_effort or "none")
        with self._queue.turn(cancel=request.cancel):
            client = self._started(request.cancel)
            try:
                return client.complete(request)
            except ModelError:
                if self._is_running(after_seconds=0.3):
                    raise
                raise ModelError(
                    "The local model's process ended in the middle of a call, perhaps for lack of memory: "
                    "try again, which restarts it."
                ) from None

    def load(self, cancel: threading.Event | None) -> None:
        """Starts the process unless it runs, so that a bad file is reported before the first call."""
        if not self._is_running():
            with self._queue.turn(cancel=cancel):
                self._started(cancel)

    def stop(self) -> None:
        """Ends the process, which frees its memory. The next call starts another."""
        self._client = None
        if self._helper is not None:
            self._helper.close()

    def _is_running(self, after_seconds: float = 0) -> bool:
        """Whether the process has started, and is still there after that long: one that is dying takes a moment."""
        if self._helper is None or self._client is None:
            return False
        with suppress(subprocess.TimeoutExpired):
            self._helper.child.wait(after_seconds)
        return self._helper.child.returncode is None

    def _started(self, cancel: threading.Event | None) -> ServerModel:
        if self._client is not None and self._is_running():
            return self._client
        self.stop()
        key = secrets.token_urlsafe(24)
        self._helper = Helper(
            "llama_server",
            {"path": str(self._path), "key": key, "threads": thread_count()},
            fault=f"llama.cpp could not start with {self._path}",
            advice="check that it is a complete chat model that fits in memory",
        )
        try:
            server = self._helper.result(cancel, seconds=_START_SECONDS)
        except BaseException as error:
            self.stop()
            if isinstance(error, ModelError):
                _check_llama_cpp(cancel)
            raise
        self.context_tokens = server["context_tokens"]
        self._client = ServerModel(self.name, server["url"], key, is_llama_cpp=True, label="The local model")
        return self._client


_opened: dict[tuple[str, Path], EmbeddedModel] = {}


def open_embedded(source: LocalModel, on_progress: OnProgress, cancel: threading.Event | None) -> EmbeddedModel:
    """The model, downloaded if need be, and loaded."""
    if source.file() is None:
        # Asked first, so that gigabytes are not downloaded for nothing.
        _check_llama_cpp(cancel)
    path = source.obtain(on_progress, cancel).resolve()
    on_progress(Progress("Loading", 0, None))
    model = _opened.setdefault((source.name, path), EmbeddedModel(source.name, path))
    model.load(cancel)
    return model


def thread_count() -> int:
    """PLANLOOP_THREADS, or else the physical cores that this process may use."""
    if chosen := os.environ.get("PLANLOOP_THREADS", "").strip():
        if not (chosen.isdecimal() and 0 < int(chosen) <= 512):
            raise InputError(f"PLANLOOP_THREADS is {chosen!r}: set it to a whole number from 1 to 512.")
        return int(chosen)
    cores = psutil.cpu_count(logical=False) or os.cpu_count() or 1
    allowed = getattr(os, "sched_getaffinity", None)
    return min(cores, len(allowed(0))) if allowed else cores


def _check_llama_cpp(cancel: threading.Event | None) -> None:
    """Raises ModelError, saying what this system lacks, unless llama.cpp's library can be loaded."""
    need = _SYSTEM_NEEDS.get(sys.platform, "install the package xllamacpp again")
    fault, advice = "The embedded model cannot run on this computer", f"{need}. A model on a server works without it"
    with closing(Helper("llama_server", {}, fault, advice)) as helper:
        helper.result(cancel)
