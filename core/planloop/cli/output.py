"""What all commands print and write alike, and their exit statuses."""

import errno
import json
import os
import re
import shutil
import sys
import uuid
from collections.abc import Iterable
from dataclasses import asdict
from enum import IntEnum
from pathlib import Path
from typing import Any

from planloop.errors import Diagnostic, InputError

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Status(IntEnum):
    DONE = 0
    UNSOLVED = 1
    BAD_INPUT = 2
    MODEL_FAILED = 3
    INTERRUPTED = 130


def say(text: object = "") -> None:
    """Prints a result."""
    print(_printable(text), flush=True)


def remark(text: object) -> None:
    """Prints progress or trouble, apart from the results."""
    print(_printable(text), file=sys.stderr, flush=True)


def say_json(data: dict[str, Any]) -> None:
    print(json.dumps(data, indent=1))


def remark_on(diagnostics: Iterable[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        remark(diagnostic)


def diagnostics_data(diagnostics: Iterable[Diagnostic]) -> list[dict[str, Any]]:
    return [{**asdict(diagnostic), "text": str(diagnostic)} for diagnostic in diagnostics]


def write_file(path: Path, pieces: Iterable[bytes]) -> None:
    """Writes beside the file and then renames, so that a failure leaves an earlier file of that name as it was."""
    try:
        if path.exists() and not path.is_file():
            # A pipe or a device, such as /dev/stdout, cannot be replaced.
            with path.open("wb") as stream:
                stream.writelines(pieces)
        else:
            _replace(Path(os.path.realpath(path)), pieces)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None


def _replace(path: Path, pieces: Iterable[bytes]) -> None:
    if path.exists() and not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    partial = path.with_name(f".planloop-{uuid.uuid4().hex}.partial")
    try:
        with partial.open("xb") as file:
            if path.exists():
                shutil.copymode(path, partial)
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _printable(text: object) -> str:
    """The text without control characters, so that a file or an answer cannot send escape codes to the terminal."""
    return _CONTROL.sub("\ufffd", str(text))
