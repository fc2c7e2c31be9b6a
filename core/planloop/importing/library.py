"""The domain, problems and phrasebook that the user adds to a log, and how an entry finds its task among them."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path, PurePosixPath

from planloop.errors import InputError
from planloop.importing.entries import Entry, is_text
from planloop.parsing import read_text
from planloop.planning import TaskSource

ADD_PROBLEMS = "Add the problem files"
ADD_DOMAIN = "Add the domain file"

_OF_DOMAIN = re.compile(r"\(\s*:domain\s+([^\s()]+)", re.IGNORECASE)
_START = re.compile(r"\(\s*define\s*\(\s*(domain|problem)\s+([^\s()]+)", re.IGNORECASE)
_COMMENT = re.compile(r";.*")
_BRACKET = re.compile(r";.*|[()]")


def defined_name(text: str, kind: str) -> str | None:
    """The name of the first "domain" or "problem" that the text defines."""
    found = _START.finditer(_COMMENT.sub("", text))
    return next((match[2].lower() for match in found if match[1].lower() == kind), None)


def last_definition(text: str, kind: str) -> str:
    """The last "domain" or "problem" in a prompt, as worked examples come before the question. Empty if none."""
    starts = [match.start() for match in _START.finditer(text) if match[1].lower() == kind]
    if not starts:
        return ""
    depth = 0
    for token in _BRACKET.finditer(text, starts[-1]):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth == 0:
            return text[starts[-1] : token.end()]
    return ""


_SUFFIXES = (".pddl", ".pdl", ".toml", ".txt", "")
_NUMBER = re.compile(r"\D*?0*([0-9]+)(?:[.,]0+)?")
_MAX_NAME = 1000
_MAX_FILES = 500_000

_Path = str | os.PathLike[str]


class Library:
    """`files` gives a way to read each file, by its relative path with forward slashes.

    A name in a log is only ever compared with those paths, never opened, so it cannot reach another file.
    """

    def __init__(
        self, domain: str = "", phrases: str = "", files: Mapping[str, Callable[[], str]] | None = None
    ) -> None:
        self.domain = domain
        self.phrases = phrases
        self._files = files or {}
        self._texts: dict[str, str] = {}
        self._named_domains: dict[str, list[str]] = {}

    @classmethod
    def of_paths(cls, domain: _Path | None, problems: _Path | None, phrases: _Path | None) -> "Library":
        files = _files_in(Path(problems)) if problems else {}
        return cls(read_text(domain) if domain else "", read_text(phrases) if phrases else "", files)

    def task_of(self, entry: Entry) -> tuple[TaskSource, str]:
        """The entry's task and its title. Each part is the log's own text, else a file, else what the prompt has."""
        if entry.exported:
            return entry.task, entry.exported.title
        named = entry.task
        domain_name = "" if is_text(named.domain) else named.domain
        path = None if is_text(named.problem) else self._find(named.problem, domain_name)
        problem = named.problem if is_text(named.problem) else self._read(path)
        problem = problem or last_definition(entry.prompt, "problem")
        if not problem and self._files:
            of_domain = f" of the domain {domain_name[:100]!r}" if self._domain_paths(domain_name) else ""
            name = entry.title if named.problem.startswith("generated") else named.problem
            raise InputError(f"There is no problem {name[:100]!r}{of_domain} among the problem files.")
        if not problem:
            raise InputError(f"The log holds no PDDL problem. {ADD_PROBLEMS}.")
        found = None if self.domain or is_text(named.domain) else self._domain_path(domain_name, path, problem)
        domain = named.domain if is_text(named.domain) else self.domain or self._read(found)
        domain = domain or last_definition(entry.prompt, "domain") or last_definition(problem, "domain")
        if not domain:
            which = f"the domain {domain_name[:100]!r}" if domain_name else "a PDDL domain"
            raise InputError(f"Neither the log nor the files hold {which}. {ADD_DOMAIN}.")
        phrases = named.phrases if is_text(named.phrases) else self.phrases or self._phrasebook(named, found)
        return TaskSource(domain, problem, phrases), self._title(path) if path else entry.title

    def _title(self, path: str) -> str:
        """The file's name. Where other files have it too, the nearest folder that tells them apart goes before it."""
        file = PurePosixPath(path)
        twins = [_parts(other) for other in self._index["name", file.name.casefold()] if other != path]
        if not twins:
            return file.stem
        shared = max(_shared_folders(_parts(path), twin) for twin in twins)
        return "/".join([*file.parent.parts[-1 - shared :][:1], file.stem])

    def _read(self, path: str | None) -> str:
        if path is not None and path not in self._texts:
            self._texts[path] = self._files[path]()
        return "" if path is None else self._texts[path]

    def _find(self, name: str, domain: str = "") -> str | None:
        """The file that "p07", "7" or "sussman" means: by its name, by the number in it, or by what it defines.

        Of several, it takes those of the `domain`, and then the one whose folders agree best with the name's.
        """
        parts = _parts(name)
        if not parts or len(name) > _MAX_NAME:
            return None
        last = parts[-1]
        paths = self._index.get(("name", last))
        if not paths and (number := _NUMBER.fullmatch(last.removeprefix("instance-"))) and number[0][0].isdigit():
            paths = self._index.get(("name", f"instance-{number[1]}")) or self._index.get(("number", number[1]))
        paths = paths or self._defining["problem"].get(last, [])
        if domains := self._domain_paths(domain):
            names = {defined_name(self._read(each), "domain") for each in domains}
            own = [each for each in paths if domain.casefold() in _parts(each)[:-1]]
            own = own or [each for each in paths if _domain_of(self._read(each)) in names]
            # With one domain among the files, a problem that calls it otherwise is still its problem.
            paths = own or (paths if len(self._defining["domain"]) == 1 else [])
        ranked = sorted((-_shared_folders(parts, _parts(path)), path.count("/"), path) for path in paths)
        if len(ranked) > 1 and ranked[0][:2] == ranked[1][:2]:
            raise InputError(f"{name[:100]!r} could be {ranked[0][2]} or {ranked[1][2]}. Give only one of them.")
        return ranked[0][2] if ranked else None

    def _domain_paths(self, name: str) -> list[str]:
        """The domain files that go by this name: their own, their folder's or the one that they define."""
        parts = _parts(name) if len(name) <= _MAX_NAME else []
        if not parts or self.domain:
            return []
        if name not in self._named_domains:
            every = [path for paths in self._defining["domain"].values() for path in paths]
            files = [path for path in every if path in self._index.get(("name", parts[-1]), ())]
            most = max((_shared_folders(parts, _parts(path)) for path in files), default=0)
            self._named_domains[name] = (
                [path for path in files if _shared_folders(parts, _parts(path)) == most]
                or [path for path in every if _parts(path)[-2:-1] == parts[-1:]]
                or self._defining["domain"].get(parts[-1], [])
            )
        return self._named_domains[name]

    def _domain_path(self, name: str, problem: str | None, text: str) -> str | None:
        """The one that the log names, else the domain.pddl above the problem, else the one that the problem names."""
        folders = list(PurePosixPath(problem).parents) if problem else []
        above = [path for folder in folders if (path := str(folder / "domain.pddl")) in self._files]
        paths = self._domain_paths(name) or above[:1] or self._defining["domain"].get(_domain_of(text), [])
        nearest = (path for folder in folders for path in paths if PurePosixPath(path).parent == folder)
        return next(nearest, None) or (paths[0] if len({*map(self._read, paths)}) == 1 else None)

    def _phrasebook(self, named: TaskSource, domain: str | None) -> str:
        """The one that the log names. Where it names its domain, NAME.toml or the phrases.toml beside that."""
        if named.phrases or not (named.domain and domain):
            return self._read(self._find(named.phrases))
        beside = str(PurePosixPath(domain).with_name("phrases.toml"))
        return self._read(self._find(f"{named.domain}.toml") or (beside if beside in self._files else None))

    @cached_property
    def _index(self) -> dict[tuple[str, str], list[str]]:
        """The paths by ("name", a file's name with or without its suffix) and by ("number", the one in its name)."""
        index = defaultdict(list)
        for path in self._files:
            file = PurePosixPath(path.casefold())
            for name in {file.name, file.stem}:
                index["name", name].append(path)
            if file.suffix == ".pddl" and (number := _NUMBER.fullmatch(file.stem)):
                index["number", number[1]].append(path)
        return index

    @cached_property
    def _defining(self) -> dict[str, dict[str, list[str]]]:
        """For "domain" and for "problem", the paths by the name that they define. This reads every file."""
        index: dict[str, dict[str, list[str]]] = {"domain": {}, "problem": {}}
        for path in (path for path in self._files if path.lower().endswith(".pddl")):
            with suppress(InputError):
                text = self._files[path]()
                for kind, paths in index.items():
                    if name := defined_name(text, kind):
                        paths.setdefault(name, []).append(path)
        return index


def _domain_of(problem: str) -> str:
    found = _OF_DOMAIN.search(_COMMENT.sub("", problem))
    return found[1].lower() if found else ""


def _parts(name: str) -> list[str]:
    return [part for part in re.split(r"[/\\]", name.casefold()) if part not in ("", ".", "..")]


def _shared_folders(one: list[str], other: list[str]) -> int:
    """How many folders two paths have in common, counted back from the file: a/b/p1 and x/b/p1 have one."""
    pairs = list(zip(reversed(one[:-1]), reversed(other[:-1]), strict=False))
    return next((count for count, (ours, theirs) in enumerate(pairs) if ours != theirs), len(pairs))


def _files_in(folder: Path) -> dict[str, Callable[[], str]]:
    """Hidden files are left out, and so are links that lead outside."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    root = folder.resolve()
    files: dict[str, Callable[[], str]] = {}
    for parent, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for path in (Path(parent, name) for name in names if not name.startswith(".")):
            if path.suffix.lower() in _SUFFIXES and path.is_file() and path.resolve().is_relative_to(root):
                files[path.relative_to(root).as_posix()] = partial(read_text, path)
        if len(files) > _MAX_FILES:
            raise InputError(f"{folder} holds over {_MAX_FILES:,} files. Name the folder of the problems itself.")
    return files
