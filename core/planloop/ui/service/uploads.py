"""Uploaded files, each put where its contents belong, whatever its name or order."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from planloop.errors import InputError
from planloop.importing import unpacked
from planloop.parsing import OnNote, decode

FILE_NAMES = {
    "domain": "domain.pddl",
    "problem": "problem.pddl",
    "phrases": "phrases.toml",
    "template": "template.txt",
    "example": "example.txt",
}
"""What each text of a task is called in diagnostics and downloads."""

_COMMENT = re.compile(r";.*")
_DEFINITION = re.compile(r"\(\s*define\s*\(\s*(domain|problem)\b\s*([^\s()]*)", re.IGNORECASE)
_PHRASE_TABLE = re.compile(r"^[ \t]*\[[ \t]*(objects|types|predicates|functions|actions)\b", re.IGNORECASE | re.M)
_PDDL_WORD = re.compile(r"\(\s*(define\b|:[a-z])", re.IGNORECASE)
_PLAN_NAME = re.compile(r"(?<![a-z])(plan|solution)(?![a-z]).*\.pddl$", re.IGNORECASE)
_MOST_PROBLEMS = 50
_SUFFIXES = (".pddl", ".pdl", ".toml")
_NOUNS = {"phrases": "phrasebook", "example": "worked example"}


def sort_task_files(
    uploads: Sequence[tuple[str, bytes]], into: str, max_bytes: int, on_note: OnNote
) -> list[dict[str, str]]:
    """The texts of these files and zip archives, by their part of a task: one task for each problem among them.

    A lone file that is not recognized goes `into` a part, to be diagnosed. In an archive, it is passed over.
    """
    shared: dict[str, str] = {}
    problems: list[str] = []
    loose = {name for name, _ in uploads}
    for name, data in sorted(unpacked(uploads, max_bytes)):
        named = next((part for part, file in FILE_NAMES.items() if file == PurePosixPath(name).name), None)
        if name not in loose and not (named or name.lower().endswith(_SUFFIXES)):
            continue
        text = _text_of(name, data, on_note)
        fallback = named or (into if len(uploads) == 1 and name in loose else None)
        found = {named: text} if named in ("template", "example") else _parts_of(name, text)
        if not (found := found or ({fallback: text} if fallback else {})) and name in loose:
            raise InputError(f"{name} is not a PDDL domain, a PDDL problem or a phrasebook. Nothing was changed.")
        if "problem" in found:
            problems.append(found.pop("problem"))
        for part, content in found.items():
            if shared.setdefault(part, content) != content:
                noun = _NOUNS.get(part, part)
                raise InputError(f"{name} is a second {noun}: upload one at a time. Nothing was changed.")
    if not (shared or problems):
        raise InputError(f"{uploads[0][0]} holds no part of a task. If it holds plans, upload it under Check a plan.")
    if len(problems) > _MOST_PROBLEMS:
        raise InputError(f"These are {len(problems)} problems: upload at most {_MOST_PROBLEMS}. Nothing was changed.")
    return [shared | {"problem": problem} for problem in problems] or [shared]


def is_task_file(name: str, data: bytes) -> bool:
    """Whether the file is meant as a part of a task, even a broken one, and not as a plan."""
    text = data.replace(b"\0", b"").decode(errors="replace")
    by_name = name.lower().endswith((".zip", *_SUFFIXES)) and not _PLAN_NAME.search(name)
    return by_name or name in FILE_NAMES.values() or bool(_PDDL_WORD.search(text) or _PHRASE_TABLE.search(text))


def declared_name(text: str, kind: str) -> str:
    """The name that the text gives its "domain" or its "problem", even if it has errors. Empty if it has none."""
    return next((match[2].lower() for match in _definitions(text) if match[1].lower() == kind), "")


def _text_of(name: str, data: bytes, on_note: OnNote) -> str:
    text = decode(data, name, on_note)
    if not text.strip():
        raise InputError(f"{name} is empty. Nothing was changed.")
    return text


def _parts_of(name: str, text: str) -> dict[str, str]:
    definitions = _definitions(text)
    if not definitions:
        return {"phrases": text} if name.lower().endswith(".toml") or _PHRASE_TABLE.search(text) else {}
    first = definitions[0][1].lower()
    second = next((match for match in definitions if match[1].lower() != first), None)
    if second is None:
        return {first: text}
    return {first: text[: second.start()], second[1].lower(): text[second.start() :]}


def _definitions(text: str) -> list[re.Match[str]]:
    return list(_DEFINITION.finditer(_COMMENT.sub(lambda comment: " " * len(comment[0]), text)))
