"""The one place where the bytes of a user's file become text."""

import logging
import os
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import chardet

from planloop.errors import InputError
from planloop.parsing.limits import MAX_FILE_BYTES

OnNote: TypeAlias = Callable[[str], object]

_COLOUR_CODE = r"\x1b\[[0-9;]{0,20}m"
_FORMATS = {"application/pdf": "a PDF document", "application/zip": "a zip archive"}
_log = logging.getLogger(__name__)


def decode(data: bytes, name: str = "This file", on_note: OnNote = _log.warning) -> str:
    """The text of a file in any common encoding, tidied by `normalized`. Raises `InputError` if it is not text.

    Unless the file is in UTF-8, `on_note` gets a sentence that names the encoding. By default that is logged, and
    so appears on standard error.
    """
    # A planner's output, saved from a terminal, has colour codes. They are no part of the text.
    data = re.sub(_COLOUR_CODE.encode(), b"", data)
    found = chardet.detect(data, max_bytes=len(data) or 1, encoding_era=chardet.EncodingEra.MODERN_WEB)
    encoding = found["encoding"]
    text = data.decode(encoding, errors="replace").rstrip("\x00\x1a") if encoding else ""
    if not encoding or "\x00" in text or text.startswith("{\\rtf"):
        kind = _FORMATS.get(found["mime_type"] or "", "not a text file")
        raise InputError(f"{name} is {kind}. Save it as plain text.")
    if not data.removeprefix("\ufeff".encode()).startswith(text.encode()):
        on_note(f"{name} is not in UTF-8, and was read as {encoding}. If a letter looks wrong, save it as UTF-8.")
    return normalized(text)


def decode_names(names: list[bytes]) -> list[str]:
    """File names from one computer. They are judged together, as one alone is too short to show its encoding."""
    encoding = chardet.detect(b"\n".join(names))["encoding"] or "cp437"
    return [name.decode(encoding, errors="replace") for name in names]


def normalized(text: str) -> str:
    """The text with "\\n" for each line end, accents composed, and no terminal colours. Pasted text needs this too."""
    text = text.lstrip("\ufeff").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", re.sub(_COLOUR_CODE, "", text))


def read_text(path: str | os.PathLike[str], *, max_bytes: int = MAX_FILE_BYTES, on_note: OnNote = _log.warning) -> str:
    """The decoded file. Raises `InputError`, naming the file, if it is missing, unreadable, too large or not text."""
    name = os.fspath(path)
    try:
        if Path(name).is_dir():
            raise InputError(f"{name} is a folder, not a file.")
        with Path(name).open("rb") as file:
            too_large = os.fstat(file.fileno()).st_size > max_bytes
            data = b"" if too_large else file.read(max_bytes + 1)
    except FileNotFoundError:
        raise InputError(f"{name}: there is no such file.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{name} cannot be read: {getattr(error, 'strerror', None) or error}.") from None
    if too_large or len(data) > max_bytes:
        raise InputError(f"{name} is too large: the size limit is {max_bytes / 1e6:g} MB.")
    return decode(data, name, on_note)
