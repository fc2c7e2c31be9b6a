"""Child processes that never outlive this one, on any platform and however this one ends.

A killed process runs no clean-up, so a small *keeper* process does it. The keeper is told of every
child through a pipe. The system closes that pipe when this process ends, and the keeper then kills
the children that are left. Run as a script, this file is the keeper.
"""

import os
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal

import psutil

Child = subprocess.Popen[bytes]
Limit = Literal["time", "memory", "cancel", "marker"]

_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Finished:
    """How a child ended. `stopped` names the limit for which it was killed; `output` is stdout and stderr."""

    code: int
    output: str
    stopped: Limit | None = None


@dataclass
class LimitError(Exception):
    """A child reached this limit before it ended."""

    limit: Limit


def start_child(
    command: Sequence[str | Path],
    *,
    stdin: int | IO[bytes] = subprocess.DEVNULL,
    output: int | IO[bytes] = subprocess.PIPE,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
) -> Child:
    """Starts a program that ends with this process at the latest. Pass it to `end_child` when it is done with."""
    # In a group of its own, the child gets no Ctrl+C from the terminal: its death would pass for a crash.
    child = subprocess.Popen(
        command,
        stdin=stdin,
        stdout=output,
        stderr=subprocess.STDOUT,
        cwd=cwd,
        env=env,
        process_group=None if sys.platform == "win32" else 0,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    _keeper.children.add(child.pid)
    _keeper.update()
    return child


def end_child(child: Child) -> None:
    """Kills the child and its descendants, if it still runs."""
    if child.poll() is None:
        with suppress(psutil.Error):
            _kill_tree(psutil.Process(child.pid))
    child.wait()
    _keeper.children.discard(child.pid)
    _keeper.update()


def output_lines(
    child: Child, seconds: float, cancel: threading.Event | None, memory_bytes: int | None = None
) -> Iterator[bytes]:
    """The lines that a child writes, until it ends. Raises `LimitError` if it reaches a limit first."""
    lines: deque[bytes] = deque()

    def read() -> None:
        with child:
            for line in child.stdout or ():
                lines.append(line)

    # Reading a pipe cannot be given a time limit on every platform, so a thread does it.
    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    began = time.monotonic()
    while True:
        # Most searches take milliseconds, so the first pauses are short.
        reader.join(min(_POLL_SECONDS, 0.002 + (time.monotonic() - began) / 20))
        has_ended = not reader.is_alive()
        while lines:
            yield lines.popleft()
        if has_ended:
            return
        if cancel is not None and cancel.is_set():
            raise LimitError("cancel")
        if time.monotonic() - began >= seconds:
            raise LimitError("time")
        if memory_bytes is not None and _memory_of(child) > memory_bytes:
            raise LimitError("memory")


def run_child(
    command: Sequence[str | Path],
    *,
    seconds: float,
    memory_bytes: int | None = None,
    cancel: threading.Event | None = None,
    stdin: int | IO[bytes] = subprocess.DEVNULL,
    cwd: Path | None = None,
    until: bytes | None = None,
) -> Finished:
    """Runs a program to its end, or kills it at the first limit. Raises OSError when it cannot be started.

    With `until`, the output ends before the line with that marker, and the program counts as stopped there.
    """
    child = start_child(command, stdin=stdin, cwd=cwd)
    output = ""
    try:
        for line in output_lines(child, seconds, cancel, memory_bytes):
            if until and until in line:
                return Finished(-1, output, "marker")
            output += line.decode(errors="replace")
        return Finished(child.returncode, output)
    except LimitError as error:
        return Finished(-1, output, error.limit)
    finally:
        end_child(child)


def _memory_of(child: Child) -> int:
    with suppress(psutil.Error):
        process = psutil.Process(child.pid)
        # On Windows a virtual environment's python.exe is a launcher: the work happens in its child.
        family = [process, *process.children()] if sys.platform == "win32" else [process]
        return sum(member.memory_info().rss for member in family)
    return 0


def _kill_tree(process: psutil.Process) -> None:
    for member in [process, *process.children(recursive=True)]:
        with suppress(psutil.Error):
            member.kill()


class _Keeper:
    """This process's end of the pipe to its keeper, which is started on first use and again if it died."""

    def __init__(self) -> None:
        self.children: set[int] = set()
        self._lock = threading.Lock()
        self._process: Child | None = None

    def update(self) -> None:
        """Sends the keeper one line, with the ids of all the children."""
        with self._lock, suppress(OSError):
            if self._process is None or self._process.poll() is not None:
                # Its own session or console keeps the keeper alive through a Ctrl+C meant for this process.
                self._process = subprocess.Popen(
                    [sys.executable, "-P", __file__],
                    bufsize=0,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
            assert self._process.stdin is not None
            self._process.stdin.write(" ".join(map(str, self.children.copy())).encode() + b"\n")

    def leave_to_parent(self) -> None:
        """Lets go of the pipe in a forked copy of this process, which would otherwise hold it open."""
        if self._process is not None and self._process.stdin is not None:
            self._process.stdin.close()
        self._lock, self._process, self.children = threading.Lock(), None, set()


def _keep() -> None:
    """The keeper's main function. Each line lists the children's ids; when the input ends, the last list is killed."""
    children: dict[str, psutil.Process] = {}
    for line in sys.stdin:
        known, children = children, {}
        for pid in line.split():
            # Each is looked up only once. It then knows when its process began, and never kills another with that id.
            with suppress(psutil.Error):
                children[pid] = known.get(pid) or psutil.Process(int(pid))
    for child in children.values():
        with suppress(psutil.Error):
            _kill_tree(child)


_keeper = _Keeper()
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_keeper.leave_to_parent)

if __name__ == "__main__":
    _keep()
