"""Helper programs: modules of this package that run as child processes, so that they can be stopped at once.

A helper reads one order, a line of JSON, from its input. It reports back in marked lines of JSON:
any number of progress reports, then a result or an error. Its other output is its log.
"""

import contextlib
import json
import os
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from planloop.errors import CancelledError, ModelError
from planloop.models.messages import Progress
from planloop.processes import end_child, start_child

POLL_SECONDS = 0.1
_MARK = "planloop-report:"


def raise_if_cancelled(cancel: threading.Event | None) -> None:
    """Raise CancelledError when the event is set."""
    if cancel is not None and cancel.is_set():
        raise CancelledError


class HelperEndedError(ModelError):
    """A helper ended without a result or an error of its own."""


class Helper:
    """The parent's side of a helper program."""

    def __init__(self, module: str, order: Mapping[str, Any], env: Mapping[str, str] | None = None) -> None:
        # The package may be on this process's path without being installed.
        search_path = [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH", "")]
        self._child = start_child(
            [sys.executable, "-P", "-m", f"{__package__}.{module}"],
            stdin=subprocess.PIPE,
            output=subprocess.PIPE,
            env={**(env or {}), **os.environ, "PYTHONPATH": os.pathsep.join(filter(None, search_path))},
        )
        self.last_words = ""
        """The last line that it logged, in brackets, ready for an error message."""
        self._reports: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()
        self._reader = threading.Thread(target=self._read, name=f"planloop-{module}", daemon=True)
        self._reader.start()
        assert self._child.stdin is not None
        with contextlib.suppress(OSError):
            self._child.stdin.write(json.dumps(order).encode() + b"\n")
            self._child.stdin.flush()

    def result(
        self,
        on_progress: Callable[[Progress], None] | None = None,
        cancel: threading.Event | None = None,
        seconds: float = float("inf"),
    ) -> Any:
        """Wait for the result. Raises the helper's ModelError, CancelledError, or TimeoutError after `seconds`."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            raise_if_cancelled(cancel)
            try:
                message = self._reports.get(timeout=POLL_SECONDS)
            except queue.Empty:
                continue
            if message is None:
                raise HelperEndedError(
                    f"Preparing the model ended early{self.last_words}: free some memory and try again."
                )
            if "error" in message:
                raise ModelError(message["error"])
            if "result" in message:
                return message["result"]
            if on_progress is not None:
                on_progress(Progress(**message))
        raise TimeoutError

    def has_ended(self, within_seconds: float = 0.0) -> bool:
        """Whether the program has ended, or does so within the given time."""
        self._reader.join(within_seconds)
        return not self._reader.is_alive() or self._child.poll() is not None

    def end(self) -> None:
        """Stop the program if it still runs."""
        end_child(self._child)

    def _read(self) -> None:
        assert self._child.stdout is not None
        with contextlib.suppress(OSError, ValueError):
            for raw in self._child.stdout:
                logged, _, message = raw.decode(errors="replace").strip().partition(_MARK)
                if message:
                    self._reports.put(json.loads(message))
                elif logged:
                    self.last_words = f" ({logged[:200]})"
        self._reports.put(None)


def serve_order(carry_out: Callable[[dict[str, Any]], None]) -> None:
    """The main function of a helper program."""
    try:
        carry_out(json.loads(sys.stdin.readline()))
    except ModelError as error:
        report(error=str(error))


def report(**message: Any) -> None:
    """Tell the parent the fields of a `Progress`, or `result=...`."""
    # One write, so that a library's log cannot land inside the line.
    os.write(sys.stdout.fileno(), f"{_MARK}{json.dumps(message)}\n".encode())
