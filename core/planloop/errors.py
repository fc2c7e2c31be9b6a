"""The one exception root, and the diagnostics that explain bad input."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal


class PlanLoopError(Exception):
    """A failure whose message is written for the user: it names the cause and needs no traceback."""


class CancelledError(PlanLoopError):
    """The user stopped the work."""

    def __init__(self, message: str = "Stopped.") -> None:
        super().__init__(message)


def raise_if_cancelled(cancel: threading.Event | None) -> None:
    if cancel is not None and cancel.is_set():
        raise CancelledError


class BusyError(PlanLoopError):
    """There is no room for more work at the moment."""

    def __init__(self, message: str = "The server is busy and its queue is full: try again in a minute.") -> None:
        super().__init__(message)


class ModelError(PlanLoopError):
    """The model or its server failed. The message is one sentence that says what to do, and holds no key."""


@dataclass(frozen=True)
class Diagnostic:
    """One remark on an input file. Lines and columns count from 1."""

    file: str
    line: int
    column: int
    severity: Literal["error", "warning"]
    cause: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}: {self.severity}: {self.cause}"


class InputError(PlanLoopError):
    """Input that is wrong or not supported. `diagnostics` is empty when the fault has no place in a file."""

    def __init__(self, message: str, diagnostics: Iterable[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = tuple(diagnostics)

    @classmethod
    def of(cls, diagnostics: Iterable[Diagnostic]) -> "InputError":
        """An error whose message is its diagnostics, one to a line."""
        found = tuple(diagnostics)
        return cls("\n".join(map(str, found)), found)
