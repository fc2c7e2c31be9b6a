"""Uploaded files and zip archives, sorted into logs and a library by what they hold. Nothing is unpacked to disk."""

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath

from planloop.errors import InputError
from planloop.importing.fields import ANSWER_FIELDS
from planloop.importing.formats import LogFile
from planloop.importing.library import Library, defined_name
from planloop.parsing import decode, decode_names

MAX_ZIPPED_FILES = 20_000

_LOG_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv")
_TASK_SUFFIXES = (".pddl", ".pdl", ".toml")
_WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers")
_WINDOWS_FILES = ("thumbs.db", "desktop.ini")
_UTF8_NAME = 0x800
_PDDL_START = re.compile(r"\s*[;(]")
_PHRASEBOOK = re.compile(r"(?im)^[^\S\n]*+(?:[\[［][^\w\n]*+)?(?:objects|predicates|actions|types|functions)\b")
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, RuntimeError, NotImplementedError, EOFError, OSError, ValueError)


@dataclass(frozen=True)
class Uploads:
    """`skipped` says why each file that is of no use was left out. `notes` name unusual encodings."""

    logs: tuple[LogFile, ...]
    library: Library
    skipped: tuple[str, ...]
    notes: tuple[str, ...]


def sort_uploads(uploads: Iterable[tuple[str, bytes]], max_bytes: int) -> Uploads:
    """`max_bytes` is for all files together, once unpacked. Raises `InputError` if no file is a log."""
    logs: dict[str, LogFile] = {}
    skipped: list[str] = []
    notes: list[str] = []
    files: dict[str, str] = {}
    given = list(unpacked(uploads, max_bytes, _LOG_SUFFIXES + _TASK_SUFFIXES))
    names = Counter(PurePosixPath(path).name for path, _ in given)
    for path, data in given:
        name, suffix = PurePosixPath(path).name, PurePosixPath(path).suffix.lower()
        try:
            if suffix in _WORKBOOK_SUFFIXES:
                raise InputError(f"{path} is a workbook. Save its sheet as CSV, and add that.")
            text = decode(data, path, notes.append)
            if suffix in _LOG_SUFFIXES or not (suffix in _TASK_SUFFIXES or _PDDL_START.match(text)):
                # Folders tell llama/results.csv from qwen/results.csv.
                log = LogFile(text, name if names[name] == 1 else path)
                logs[log.whole.fingerprint] = log
                continue
        except InputError as error:
            skipped.append(str(error))
            continue
        if suffix == ".toml" and not _PHRASEBOOK.search(text):
            skipped.append(f"{path} is no phrasebook.")
        elif files.setdefault(path, text) != text:
            raise InputError(f"Two different files are called {path}. Add their folders as one zip.")
    if likely := [log for log in logs.values() if _holds_answers(log)]:
        skipped += [f"{log.name} holds no problems with answers." for log in logs.values() if not _holds_answers(log)]
    if not logs:
        raise InputError(
            "\n".join(["There is no log among these files: add a PlanBench result file, JSONL or CSV.", *skipped[:20]])
        )
    # Where there are several, the log or the folders have to show which is meant.
    domains = {text for text in files.values() if defined_name(text, "domain")}
    phrasebooks = {text for path, text in files.items() if path.lower().endswith(".toml")}
    domain = min(domains) if len(domains) == 1 else ""
    phrases = min(phrasebooks) if len(phrasebooks) == 1 and len(domains) < 2 else ""
    library = Library(domain, phrases, {path: partial(str, text) for path, text in files.items()})
    return Uploads(tuple(likely or logs.values()), library, tuple(skipped), tuple(notes))


def _holds_answers(log: LogFile) -> bool:
    """Whether it has anything like answers, as a package's manifest or a table of totals has not."""
    return bool(log.whole.entries or log.columns.guess().keys() & ANSWER_FIELDS)


def unpacked(
    uploads: Iterable[tuple[str, bytes]], max_bytes: int, suffixes: tuple[str, ...] = ("",)
) -> Iterator[tuple[str, bytes]]:
    """Each file with its path. A zip gives its members that are not hidden, and whose names end in a suffix."""
    left = max_bytes
    for name, data in uploads:
        if name.lower() in _WINDOWS_FILES:
            continue
        for path, content in _members(name, data, left, suffixes) if name.lower().endswith(".zip") else [(name, data)]:
            left -= len(content)
            if left < 0:
                raise InputError(f"These files hold more than {max_bytes / 1e6:.0f} MB, which is the limit here.")
            yield path, content


def _members(name: str, data: bytes, max_bytes: int, suffixes: tuple[str, ...]) -> Iterator[tuple[str, bytes]]:
    """A member is read no further than the limit, whatever size it claims."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if len(archive.infolist()) > MAX_ZIPPED_FILES:
                raise InputError(f"{name} holds more than {MAX_ZIPPED_FILES:,} files.")
            for member, path in _paths(archive.infolist()).items():
                wanted = path.name.lower().endswith(suffixes) and not member.is_dir()
                if not wanted or _is_hidden(path):
                    continue
                # Python unpacks the other methods without a bound.
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise InputError(f"{name} uses an unusual compression. Zip it again with the default, Deflate.")
                with archive.open(member) as file:
                    yield str(path), file.read(max_bytes + 1)
    except _ZIP_FAULTS:
        raise InputError(f"{name} cannot be unpacked: it is damaged, has a password, or is no zip archive.") from None


def _paths(members: Sequence[zipfile.ZipInfo]) -> dict[zipfile.ZipInfo, PurePosixPath]:
    """Windows writes names in its own encoding, such as GBK, unmarked. Python takes them for code page 437."""
    names = {member: member.filename for member in members}
    unmarked = [each for each in members if not each.flag_bits & _UTF8_NAME and not each.orig_filename.isascii()]
    raw = [member.orig_filename.encode("cp437") for member in unmarked]
    names.update(zip(unmarked, decode_names(raw), strict=True))
    return {member: PurePosixPath(name.replace("\\", "/")) for member, name in names.items()}


def _is_hidden(path: PurePosixPath) -> bool:
    """Whether it is a file that macOS, Windows or Office leaves in a folder unseen."""
    return path.name.startswith((".", "~$")) or path.name.lower() in _WINDOWS_FILES or "__MACOSX" in path.parts
