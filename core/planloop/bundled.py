"""The domains and problems that come with the app."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from planloop.paths import app_folder
from planloop.planning.task import TaskSource

FIRST_TASK = "blocksworld/03-sussman"


@dataclass(frozen=True)
class BundledProblem:
    """A problem that comes with the app. `id` is "DOMAIN/PROBLEM", after the folder and the file."""

    id: str
    title: str
    description: str
    source: TaskSource


@dataclass(frozen=True)
class BundledDomain:
    """A domain that comes with the app. `text` is its PDDL, and `phrasebooks` go by their language's code."""

    name: str
    title: str
    description: str
    text: str
    phrasebooks: Mapping[str, str]
    problems: Mapping[str, BundledProblem]


@cache
def bundled_domains() -> Mapping[str, BundledDomain]:
    """By the name of the folder."""
    folders = sorted(path.parent for path in (app_folder() / "domains").glob("*/domain.pddl"))
    return {folder.name: _read_domain(folder) for folder in folders}


@cache
def bundled_problems() -> Mapping[str, BundledProblem]:
    """Those of all domains, by id."""
    return {name: problem for domain in bundled_domains().values() for name, problem in domain.problems.items()}


@cache
def bundled_examples() -> Mapping[str, BundledProblem]:
    """Each problem in each of its domain's languages. A translated one's id ends in the code, as in ".zh"."""
    translated = (
        replace(problem, id=f"{problem.id}.{code}", source=replace(problem.source, phrases=phrases))
        for domain in bundled_domains().values()
        for code, phrases in domain.phrasebooks.items()
        if code != "en"
        for problem in domain.problems.values()
    )
    return {**bundled_problems(), **{problem.id: problem for problem in translated}}


def bundled_source(problem_id: str) -> TaskSource:
    return bundled_problems()[problem_id].source


def _read_domain(folder: Path) -> BundledDomain:
    domain = (folder / "domain.pddl").read_text("utf-8")
    english = folder / "phrases.toml"
    phrases = english.read_text("utf-8") if english.is_file() else ""
    problems = {}
    for path in sorted((folder / "problems").glob("*.pddl")):
        problem_id, text = f"{folder.name}/{path.stem}", path.read_text("utf-8")
        problems[problem_id] = BundledProblem(problem_id, *_heading(text, path.stem), TaskSource(domain, text, phrases))
    translations = {path.suffixes[0][1:]: path.read_text("utf-8") for path in sorted(folder.glob("phrases.*.toml"))}
    return BundledDomain(folder.name, *_heading(domain, folder.name), domain, {"en": phrases, **translations}, problems)


def _heading(text: str, fallback: str) -> tuple[str, str]:
    """The title and the description in a first line of the form `; Title: description`."""
    line = text.partition("\n")[0]
    if not line.startswith(";"):
        return fallback, ""
    title, _, description = line.lstrip("; ").partition(": ")
    return title or fallback, description
