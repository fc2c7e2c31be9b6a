"""A task's reference, and the marking of a class's PDDL against the teacher's task."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import Literal

from planloop.diagnosis import solvability
from planloop.errors import InputError
from planloop.modelling.comparison import compare
from planloop.parsing import OnNote, decode, parse_task
from planloop.planning.task import TaskSource
from planloop.search import TaskSearch
from planloop.store import Mark, TaskDocument, in_natural_order, stable_id
from planloop.ui.service.hosting import NotAllowedError
from planloop.ui.service.marking import Marker, class_files
from planloop.ui.service.uploads import parts_of, sort_task_files
from planloop.ui.service.visitor import Visitor

_PARTS = ("domain", "problem")
_PART_WORD = re.compile(r"domain|problem|(?<![a-z])(dom|prob|d|p)(?![a-z])", re.IGNORECASE)
_YES_NO = {True: "yes", False: "no", None: "unknown"}
_VERDICTS: dict[str, tuple[str, Literal["good", "bad", "unsure"]]] = {
    "yes": ("same", "good"),
    "no": ("different", "bad"),
    "unknown": ("unknown", "unsure"),
    "": ("does not load", "bad"),
}
"""A submission's verdict and its tone, by its column "Same". That stays empty if the files do not load."""

_File = tuple[str, dict[str, str]]
"""A path and what was found there, such as ("ann/d.pddl", {"domain": "(define …"}).

The keys are "domain" and "problem"; "domain-note" and "problem-note", which name an encoding other than UTF-8; or else
"error", which says why the file holds neither. A class's table stores these dictionaries.
"""


def reference_of(visitor: Visitor, document: TaskDocument) -> TaskDocument | None:
    """The task that this one is compared with, if any. Raises `InputError` if that has been erased."""
    if not (reference_id := visitor.drafts.get(f"reference:{document.id}")):
        return None
    try:
        return visitor.tasks.open(reference_id)
    except InputError:
        raise InputError("This task's reference has been erased. Choose another.") from None


def set_reference(visitor: Visitor, document: TaskDocument, reference_id: str) -> None:
    visitor.drafts.save(f"reference:{document.id}", reference_id)


def upload_reference(
    visitor: Visitor, document: TaskDocument, uploads: Sequence[tuple[str, bytes]], on_note: OnNote
) -> None:
    """The files become a task of their own. A lone domain or problem takes the other part from the document."""
    texts, *others = sort_task_files(uploads, "", visitor.hosting.upload_bytes, on_note)
    if others or not texts.keys() & _PARTS:
        raise InputError("A reference is one domain and one problem. Nothing was changed.")
    texts = {part: texts.get(part, document.texts[part]) for part in _PARTS}
    name = f"Reference for {document.name}"
    set_reference(visitor, document, visitor.tasks.create(texts, "Uploaded as a reference", name=name).id)


def submissions(visitor: Visitor, uploads: Sequence[tuple[str, bytes]]) -> list[tuple[str, bytes]]:
    """One entry for each student: a name, and their texts as JSON. A student's own zip counts as a folder."""
    folders: dict[str, list[_File]] = {}
    for path, content in class_files(visitor, uploads):
        for file in _read(visitor, path, content):
            folders.setdefault(str(PurePosixPath(file[0]).parent), []).append(file)
    rows = (row for folder, files in folders.items() for row in _by_student(folder, files))
    return [
        (name, json.dumps(texts).encode()) for name, texts in sorted(rows, key=lambda row: in_natural_order(row[0]))
    ]


def open_submission(visitor: Visitor, document: TaskDocument, name: str, content: bytes) -> TaskDocument:
    """The submission as a task whose reference is the teacher's. Opening it again finds the same task."""
    texts = _completed(json.loads(content), document.source)
    task_id = stable_id(document.id, name, texts)[:12]
    opened = visitor.tasks.create(texts, f"Handed in for {document.name}", name=name, task_id=task_id)
    set_reference(visitor, opened, document.id)
    return opened


def _read(visitor: Visitor, path: str, content: bytes) -> list[_File]:
    if not path.lower().endswith(".zip"):
        return [_as_text(path, content)]
    try:
        members = class_files(visitor, [(path, content)])
    except InputError as error:
        return [(path, {"error": str(error)})]
    return [_as_text(f"{path[: -len('.zip')]}/{name}", data) for name, data in members]


def _as_text(path: str, content: bytes) -> _File:
    name = PurePosixPath(path).name
    notes: list[str] = []
    try:
        text = decode(content, name, notes.append)
    except InputError as error:
        return path, {"error": str(error)}
    texts = {part: found for part, found in parts_of(name, text).items() if part in _PARTS}
    # A file that is empty or badly broken must not be replaced by the teacher's, so its name decides.
    if not texts and name.lower().endswith(".pddl") and not re.search("plan|solution", name.lower()):
        texts = {"problem" if re.search(r"prob|(?<![a-z])p\d*(?![a-z])", name[:-5].lower()) else "domain": text}
    texts |= {f"{part}-note": note for part in texts for note in notes}
    return path, texts or {"error": f"{name} is not a PDDL domain or problem."}


def _by_student(folder: str, files: list[_File]) -> list[_File]:
    """Groups a folder's files into one submission for each student.

    Several ways are tried, and the one that gives the fewest submissions wins: the whole folder as one, files whose
    names match (ann-domain.pddl and ann-problem.pddl), and files whose names start alike.
    """
    keys: list[Callable[[str], str]] = [
        lambda stem: _PART_WORD.sub("", stem).strip("-_. ").lower(),
        # Course platforms put the student's name first, and then numbers that differ from file to file.
        lambda stem: stem.partition("_")[0].lower(),
    ]
    if folder != "." or (len(files) == 2 and not any("error" in texts for _, texts in files)):
        keys.insert(0, lambda _: "")
    return min((list(_rows(folder, files, key)) for key in keys), key=len)


def _rows(folder: str, files: list[_File], key: Callable[[str], str]) -> Iterator[_File]:
    """One submission for each group of files whose names have the same `key`.

    A group with several problems gives one for each, with the group's domain if it has just one.
    """
    groups: dict[str, list[_File]] = {}
    for file in files:
        groups.setdefault(key(PurePosixPath(file[0]).stem), []).append(file)
    for name, group in groups.items():
        domains, problems = ([file for file in group if part in file[1]] for part in _PARTS)
        if len(domains) <= 1 and len(problems) <= 1:
            label = str(PurePosixPath(folder, name))
            if label == "." or (name and len(group) == 1):
                label = group[0][0]
            texts = {part: text for _, some in domains + problems for part, text in some.items()}
            yield label, texts or group[0][1]
        elif len(domains) == 1:
            yield from ((path, domains[0][1] | texts) for path, texts in problems)
        else:
            yield from group


class PddlMarker(Marker):
    """Compares each submission with the teacher's task. Search counts work, so a busy machine gives the same mark."""

    kind, good = "submissions", "the same as this task"

    def mark(self, content: bytes) -> Mark:
        handed_in = json.loads(content)
        given = " and ".join(part for part in _PARTS if part in handed_in)
        row = {"Handed in": given, "Loads": "no", "Has a plan": "", "Same": "", "First difference": "", "Witness": ""}
        try:
            texts = _completed(handed_in, self.task.source)
            self.hosting.check_text(*texts.values())
            task = parse_task(TaskSource(texts["domain"], texts["problem"], tolerance=self.task.tolerance))
            row |= {"Loads": "yes", "Has a plan": "unknown", "Same": "unknown"}
            row["Has a plan"] = _YES_NO[solvability(TaskSearch(task), repeatable=True)[0].reachable]
            found = compare(task, self.task, repeatable=True)
            row |= {"Same": _YES_NO[found.same], "Witness": " ".join(step.line for step in found.witness or ())}
            row["First difference"] = next((each.summary for each in found.differences), "")
        except (InputError, NotAllowedError) as error:
            row["First difference"] = str(error).partition("\n")[0]
        lone = f"Only a {given} was handed in." if given in _PARTS else ""
        encodings = dict.fromkeys(handed_in.get(f"{part}-note") for part in _PARTS)
        remarks = " ".join(filter(None, [row["First difference"], lone, *encodings]))
        verdict, tone = _VERDICTS[row["Same"]] if given else ("unreadable", "unsure")
        return Mark(verdict, tone, {"Has a plan": row["Has a plan"], "First difference": remarks}, row)


def _completed(handed_in: dict[str, str], teachers: TaskSource) -> dict[str, str]:
    """The submission's domain and problem. One that it lacks is the teacher's. Raises InputError if it has neither."""
    if "error" in handed_in:
        raise InputError(handed_in["error"])
    return {part: handed_in.get(part, getattr(teachers, part)) for part in _PARTS}
