"""The domain, problems and phrasebook that the user adds to a log, and how an entry finds its task among them."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import takewhile
from pathlib import Path, PurePosixPath, PureWindowsPath

from planloop.errors import InputError
from planloop.importing.logs import Entry
from planloop.loop import Run
from planloop.parsing import read_text
from planloop.planning.task import TaskSource

ADD_PROBLEMS = "Add the problem files"
ADD_DOMAIN = "Add the domain file"

_OF_DOMAIN = re.compile(r"\(\s*:domain\s+([^\s()]+)", re.IGNORECASE)
_START = re.compile(r"\(\s*define\s*\(\s*(domain|problem)\s+([^\s()]+)", re.IGNORECASE)
_COMMENT = re.compile(r";.*")
_BRACKET = re.compile(r";.*|[()]")
_SUFFIXES = (".pddl", ".pdl", ".toml", ".txt", "")
_NUMBER = re.compile(r"\D*?0*([0-9]+)(?:[.,]0+)?")
_MAX_NAME = 1000
_MAX_FILES = 500_000

_Path = str | os.PathLike[str]


def defined_name(text: str, kind: str) -> str | None:
    """The name of the first "domain" or "problem" that the text defines."""
    found = _START.finditer(_COMMENT.sub("", text))
    return next((match[2].lower() for match in found if match[1].lower() == kind), None)


def _is_text(value: str) -> bool:
    """Whether a log's domain, problem or phrases are given in full, and not by name."""
    return "\n" in value or "(define" in value.lower().replace(" ", "")


def _last_definition(text: str, kind: str) -> str:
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
        self._read = cache(lambda path: self._files[path]() if path else "")
        self._domain_paths = cache(self._domains_called)

    @classmethod
    def of_paths(cls, domain: _Path | None, problems: _Path | None, phrases: _Path | None) -> "Library":
        files = _files_in(Path(problems)) if problems else {}
        return cls(read_text(domain) if domain else "", read_text(phrases) if phrases else "", files)

    def with_task(self, entry: Entry) -> Run:
        """The entry's run with its task in full. Each part is the log's own text, else a file, else the prompt's."""
        if entry.exported:
            return entry.run
        named = entry.run.task
        domain_name = "" if _is_text(named.domain) else named.domain
        problem, path, title = named.problem, None, ""
        if not _is_text(problem):
            path = self._find(named.problem, domain_name)
            problem = self._read(path) or _last_definition(entry.prompt, "problem")
            title = self._title(path) if path else re.sub(r"(?i)\.pddl$", "", PureWindowsPath(named.problem).name)
        if not problem and self._files:
            of_domain = f" of the domain {domain_name[:100]!r}" if self._domain_paths(domain_name) else ""
            name = title if named.problem.startswith("generated") else named.problem
            raise InputError(f"There is no problem {name[:100]!r}{of_domain} among the problem files.")
        if not problem:
            raise InputError(f"The log holds no PDDL problem. {ADD_PROBLEMS}.")
        domain = named.domain if _is_text(named.domain) else self.domain
        found = None if domain else self._domain_path(domain_name, path, problem)
        domain = domain or self._read(found) or _last_definition(f"{problem}\n{entry.prompt}", "domain")
        if not domain:
            which = f"the domain {domain_name[:100]!r}" if domain_name else "a PDDL domain"
            raise InputError(f"Neither the log nor the files hold {which}. {ADD_DOMAIN}.")
        phrases = named.phrases
        if not _is_text(phrases):
            phrases = self.phrases or self._read(self._phrasebook(named, found))
        return replace(entry.run, task=TaskSource(domain, problem, phrases), title=title)

    def _title(self, path: str) -> str:
        """The file's name. Where other files have it too, the nearest folder that tells them apart goes before it."""
        file = PurePosixPath(path)
        shared = [_shared_folders(path, other) for other in self._by_name[file.name.casefold()] if other != path]
        return "/".join([*file.parent.parts[-1 - max(shared) :][:1], file.stem]) if shared else file.stem

    def _find(self, name: str, domain: str = "") -> str | None:
        """The file that "p07", "7" or "sussman" means: by its name, by the number in it, or by what it defines.

        Of several, it takes those of the `domain`, and then the one whose folders agree best with the name's.
        """
        parts = _parts(name)
        if not parts or len(name) > _MAX_NAME:
            return None
        last = parts[-1]
        paths = self._by_name.get(last)
        if not paths and (number := _NUMBER.fullmatch(last.removeprefix("instance-"))) and number[0][0].isdigit():
            paths = self._by_name.get(f"instance-{number[1]}") or self._by_name.get(f"/{number[1]}")
        paths = paths or self._defining["problem"].get(last, [])
        if domains := self._domain_paths(domain):
            names = {defined_name(self._read(each), "domain") for each in domains}
            own = [each for each in paths if domain.casefold() in _parts(each)[:-1]]
            own = own or [each for each in paths if domain_named_by(self._read(each)) in names]
            # With one domain among the files, a problem that calls it otherwise is still its problem.
            paths = own or (paths if len(self._defining["domain"]) == 1 else [])
        ranked = sorted((-_shared_folders(name, path), path.count("/"), path) for path in paths)
        if len(ranked) > 1 and ranked[0][:2] == ranked[1][:2]:
            raise InputError(f"{name[:100]!r} could be {ranked[0][2]} or {ranked[1][2]}. Give only one of them.")
        return ranked[0][2] if ranked else None

    def _domains_called(self, name: str) -> list[str]:
        """The domain files that go by this name: their own, their folder's or the one that they define."""
        parts = _parts(name)
        if not parts or len(name) > _MAX_NAME or self.domain:
            return []
        every = [path for paths in self._defining["domain"].values() for path in paths]
        files = [path for path in every if path in self._by_name.get(parts[-1], ())]
        most = max((_shared_folders(name, path) for path in files), default=0)
        files = [path for path in files if _shared_folders(name, path) == most]
        in_folder = [path for path in every if _parts(path)[-2:-1] == parts[-1:]]
        return files or in_folder or self._defining["domain"].get(parts[-1], [])

    def _domain_path(self, name: str, problem: str | None, text: str) -> str | None:
        """The one that the log names, else the domain.pddl above the problem, else the one that the problem names."""
        folders = list(PurePosixPath(problem).parents) if problem else []
        above = [path for folder in folders if (path := str(folder / "domain.pddl")) in self._files]
        paths = self._domain_paths(name) or above[:1] or self._defining["domain"].get(domain_named_by(text), [])
        nearest = (path for folder in folders for path in paths if PurePosixPath(path).parent == folder)
        return next(nearest, None) or (paths[0] if len({*map(self._read, paths)}) == 1 else None)

    def _phrasebook(self, named: TaskSource, domain: str | None) -> str | None:
        """The one that the log names. Where it names its domain, NAME.toml or the phrases.toml beside that."""
        if named.phrases or not (named.domain and domain):
            return self._find(named.phrases)
        beside = str(PurePosixPath(domain).with_name("phrases.toml"))
        return self._find(f"{named.domain}.toml") or (beside if beside in self._files else None)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """The paths by what they may be called: p07.pddl is found under "p07.pddl", "p07" and "/7", its number."""
        index = defaultdict(list)
        for path in self._files:
            file = PurePosixPath(path.casefold())
            for name in {file.name, file.stem}:
                index[name].append(path)
            if file.suffix == ".pddl" and (number := _NUMBER.fullmatch(file.stem)):
                index[f"/{number[1]}"].append(path)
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


def domain_named_by(problem: str) -> str:
    """The name of the domain that the problem says it is for. Empty if it names none."""
    found = _OF_DOMAIN.search(_COMMENT.sub("", problem))
    return found[1].lower() if found else ""


def _parts(name: str) -> list[str]:
    return [part for part in re.split(r"[/\\]", name.casefold()) if part not in ("", ".", "..")]


def _shared_folders(one: str, other: str) -> int:
    """How many folders two paths have in common, counted back from the file: a/b/p1 and x/b/p1 have one."""
    pairs = zip(_parts(one)[-2::-1], _parts(other)[-2::-1], strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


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
