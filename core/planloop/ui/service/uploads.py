"""Uploaded files, each put where its contents belong, whatever its name or order."""

import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from planloop.errors import InputError
from planloop.importing import unpacked
from planloop.importing.library import domain_named_by
from planloop.parsing import OnNote, decode
from planloop.store import TaskDocument

FILE_NAMES = {
    "domain": "domain.pddl",
    "problem": "problem.pddl",
    "phrases": "phrases.toml",
    "template": "template.txt",
    "example": "example.txt",
}
"""What each text of a task is called in diagnostics and downloads."""

_COMMENT = re.compile(r";.*")
# A misspelt "define" still shows what the file is meant to be, and failing that its sections do.
_DEFINITION = re.compile(r"\(\s*def\w*\s*\(\s*(domain|problem)\b\s*([^\s()]*)", re.IGNORECASE)
_SECTIONS = {"domain": r"\(\s*:(predicates|action|durative-action)\b", "problem": r"\(\s*:(init|goal)\b"}
_PHRASE_TABLE = re.compile(r"^[ \t]*\[[ \t]*(objects|types|predicates|functions|actions)\b", re.IGNORECASE | re.M)
_PDDL_WORD = re.compile(r"\(\s*(define\b|:[a-z])", re.IGNORECASE)
_PLAN_NAME = re.compile(r"(?<![a-z])(plan|solution)(?![a-z]).*\.pddl$", re.IGNORECASE)
_MOST_PROBLEMS = 50
_SUFFIXES = (".pddl", ".pdl", ".toml")
PART_NOUNS = {"phrases": "phrasebook", "example": "worked example"}


def sort_task_files(
    uploads: Sequence[tuple[str, bytes]], into: str, max_bytes: int, on_note: OnNote
) -> list[dict[str, str]]:
    """The texts of these files and zip archives, by their part of a task: one task for each problem among them.

    A file is known by its contents, or else by its name. A lone file that is neither goes `into` the part that is open
    in the editor, where its errors are shown. In an archive, such a file is passed over.
    """
    shared: dict[str, str] = {}
    problems: list[str] = []
    loose = {name for name, _ in uploads}
    for name, data in sorted(unpacked(uploads, max_bytes)):
        named = next((part for part, file in FILE_NAMES.items() if file == PurePosixPath(name).name), None)
        if name not in loose and not (named or name.lower().endswith(_SUFFIXES)):
            continue
        text = decode(data, name, on_note)
        if not text.strip():
            raise InputError(f"{name} is empty. Nothing was changed.")
        found = {} if named in ("template", "example") else parts_of(name, text)
        if not found and named:
            found = {named: text}
        elif not found and name in loose and len(uploads) == 1:
            found = {into: text}
        elif not found and name in loose:
            raise InputError(f"{name} is not a PDDL domain, a PDDL problem or a phrasebook. Nothing was changed.")
        if "problem" in found:
            problems.append(found.pop("problem"))
        for part, content in found.items():
            if shared.setdefault(part, content) != content:
                noun = PART_NOUNS.get(part, part)
                raise InputError(f"{name} is a second {noun}: upload one at a time. Nothing was changed.")
    if not (shared or problems):
        raise InputError(f"{uploads[0][0]} holds no part of a task. If it holds plans, upload it under Check a plan.")
    if len(problems) > _MOST_PROBLEMS:
        raise InputError(f"These are {len(problems)} problems: upload at most {_MOST_PROBLEMS}. Nothing was changed.")
    return [shared | {"problem": problem} for problem in problems] or [shared]


def name_of_uploads(uploads: Sequence[tuple[str, bytes]]) -> str:
    """The name of the only file, or else words such as "3 files"."""
    return uploads[0][0] if len(uploads) == 1 else f"{len(uploads)} files"


def zipped(files: Mapping[str, str | bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def task_zip(document: TaskDocument) -> bytes:
    """The task's files, which can be dropped on the editor as they are."""
    return zipped({FILE_NAMES[part]: text for part, text in document.texts.items() if text and part in FILE_NAMES})


def is_task_file(name: str, data: bytes) -> bool:
    """Whether the file is meant as a part of a task, even a broken one, and not as a plan."""
    text = data.replace(b"\0", b"").decode(errors="replace")
    by_name = name.lower().endswith((".zip", *_SUFFIXES)) and not _PLAN_NAME.search(name)
    return by_name or name in FILE_NAMES.values() or bool(_PDDL_WORD.search(text) or _PHRASE_TABLE.search(text))


def declared_name(text: str, kind: str) -> str:
    """The name that the text gives its "domain" or its "problem", even if it has errors. Empty if it has none."""
    return next((match[2].lower() for match in _definitions(text) if match[1].lower() == kind), "")


def belongs_beside(document: TaskDocument, uploaded: Mapping[str, str]) -> bool:
    """Whether an upload is for the open task's domain, so that it can take the parts that it lacks from that task."""
    domain = document.texts["domain"]
    # A file so broken that it names no domain is taken for an edit of the open one.
    names = ("", declared_name(domain, "domain"), domain_named_by(document.texts["problem"]))
    if "domain" in uploaded and "problem" in uploaded:
        # A whole task of one's own takes nothing from an example, whose phrases may not fit it.
        same = declared_name(uploaded["domain"], "domain") == declared_name(domain, "domain")
        return document.saved and (same or not domain.strip())
    if "domain" in uploaded:
        return declared_name(uploaded["domain"], "domain") in names or not domain.strip()
    if "problem" in uploaded and domain.strip():
        # Problems often misname their domain, so one that loads with it belongs too.
        together = replace(document, texts={**document.texts, **uploaded})
        return domain_named_by(uploaded["problem"]) in names or together.diagnose()[0] is not None
    return True


def replaces_parts(document: TaskDocument, uploaded: Mapping[str, str]) -> bool:
    """Whether uploaded texts are the open task's next version. A problem with another name is another task."""
    problem = document.texts["problem"]
    name = declared_name(uploaded.get("problem", ""), "problem")
    return name in ("", declared_name(problem, "problem")) or not problem.strip()


def missing_part(document: TaskDocument) -> str:
    """What to add next, if the task lacks its domain or its problem."""
    domain, problem = document.texts["domain"].strip(), document.texts["problem"].strip()
    if domain and problem:
        return ""
    if domain:
        return "Now type or paste a problem, or drop its file on the editor."
    if name := domain_named_by(problem):
        return f"This problem is for the domain {name}. Type or paste that next, or drop its file on the editor."
    return "Type or paste a domain and a problem, or drop their files on the editor."


def parts_of(name: str, text: str) -> dict[str, str]:
    """The parts of a task that a file holds, told by its contents."""
    definitions = _definitions(text)
    if not definitions:
        if name.lower().endswith(".toml") or _PHRASE_TABLE.search(text):
            return {"phrases": text}
        code = _COMMENT.sub("", text).lower()
        return next(({part: text} for part, section in _SECTIONS.items() if re.search(section, code)), {})
    first = definitions[0][1].lower()
    second = next((match for match in definitions if match[1].lower() != first), None)
    if second is None:
        return {first: text}
    return {first: text[: second.start()], second[1].lower(): text[second.start() :]}


def _definitions(text: str) -> list[re.Match[str]]:
    return list(_DEFINITION.finditer(_COMMENT.sub(lambda comment: " " * len(comment[0]), text)))
