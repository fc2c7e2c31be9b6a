"""Texts to a task, or to everything that is wrong with them."""

import os
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from planloop.errors import Diagnostic, InputError
from planloop.parsing.bodies import BodyReader
from planloop.parsing.definitions import Definition, read_definitions
from planloop.parsing.domains import DomainReading, read_domain
from planloop.parsing.files import normalized, read_text
from planloop.parsing.groups import Group, Word, read_groups
from planloop.parsing.lint import lint
from planloop.parsing.phrasebooks import read_phrasebook
from planloop.parsing.problems import read_problem
from planloop.parsing.report import Report, quoted
from planloop.parsing.symbols import OWN_OBJECT_TYPE, SymbolTable
from planloop.planning.domain import Domain, Problem
from planloop.planning.formulas import Formula
from planloop.planning.locations import Part, SourceMap, SourceText, Spans
from planloop.planning.task import TOLERANCE, Task, TaskSource

DEFAULT_NAMES = ("domain.pddl", "problem.pddl", "phrases.toml")

_Path = str | os.PathLike[str]


@dataclass(frozen=True)
class _Contents:
    """What one PDDL file holds. A problem cannot be read further until its domain is known."""

    domain: DomainReading | None
    problem: Definition | None
    diagnostics: tuple[Diagnostic, ...]


def parse_task(source: TaskSource, names: tuple[str, str, str] = DEFAULT_NAMES, *, stored: bool = False) -> Task:
    """The task, with its warnings. Raises `InputError` with every diagnostic if any is an error.

    The two PDDL texts may be swapped, or one may hold both definitions. `names` are the files' names in diagnostics.
    The task of a `stored` run may have a type of its own called `object`, which earlier releases let pass.
    """
    if not 1e-6 <= source.tolerance <= 1e6:
        raise InputError(f"The tolerance must be from 0.000001 to 1000000; {source.tolerance:g} is not.")
    task, diagnostics = _read(source, names, needs_problem=True)
    if task is None or _has_errors(each for each in diagnostics if not (stored and each.cause == OWN_OBJECT_TYPE)):
        raise InputError.of(diagnostics)
    return replace(task, warnings=diagnostics)


def load_task(
    domain_path: _Path, problem_path: _Path, phrases: _Path | None = None, tolerance: float = TOLERANCE
) -> Task:
    """The task in these files; `phrases` is the path of a phrasebook. Raises `InputError`."""
    source = TaskSource(
        read_text(domain_path), read_text(problem_path), read_text(phrases) if phrases else "", tolerance
    )
    return parse_task(source, (os.fspath(domain_path), os.fspath(problem_path), os.fspath(phrases or "")))


def check(
    source: TaskSource, names: tuple[str, str, str] = DEFAULT_NAMES, *, needs_problem: bool = False
) -> tuple[Diagnostic, ...]:
    """Every error and warning, by file and line. Unless it `needs_problem`, a domain may be checked alone."""
    return _read(source, names, needs_problem or bool(source.problem.strip()))[1]


def parse_domain(text: str) -> Domain | None:
    """The domain in this text, as far as it can be read; None if there is none."""
    reading = _remembered_contents(text, DEFAULT_NAMES[0]).domain
    return reading.domain if reading else None


def parse_goal(task: Task, text: str) -> Formula:
    """A closed formula over the task's names. Several, side by side or between commas, are their conjunction."""
    report = Report(SourceText("goal", normalized(text)))
    top = read_groups(report.file.text, report)
    if top is not None and not report.errors:
        items = [item for item in top.items if not (isinstance(item, Word) and item.text == ",")]
        if len(items) == 1 and isinstance(items[0], Group) and items[0].head == ":goal":
            items = items[0].items[1:]
        groups = [item for item in items if isinstance(item, Group)]
        if not groups or len(groups) < len(items):
            report.error(0, "A goal is a PDDL formula in brackets, such as (and (on a b) (on b c)).")
        else:
            whole = groups[0] if len(groups) == 1 else Group(0, [Word("and", 0), *groups], len(text))
            reader = BodyReader(SymbolTable(report, task.domain, task.objects))
            if written := reader.checked(whole, "condition"):
                goal = reader.condition(written, {})
                if not report.errors:
                    return goal
    raise InputError.of(report.diagnostics)


def _contents(text: str, name: str) -> _Contents:
    report = Report(SourceText(name, normalized(text)))
    found = read_definitions(report)
    domain = read_domain(found["domain"], report) if "domain" in found else None
    return _Contents(domain, found.get("problem"), report.diagnostics)


_remembered_contents = lru_cache(maxsize=16)(_contents)
"""Experiments and imports read thousands of problems with one domain."""


def _read(
    source: TaskSource, names: tuple[str, str, str], needs_problem: bool
) -> tuple[Task | None, tuple[Diagnostic, ...]]:
    files = [_remembered_contents(source.domain, names[0])]
    if source.problem != source.domain:
        files.append(_contents(source.problem, names[1]))
    found = [diagnostic for file in files for diagnostic in file.diagnostics]
    reading = next((file.domain for file in files if file.domain), None)
    definition = next((file.problem for file in reversed(files) if file.problem), None)
    if not _has_errors(found):
        found += _missing(files, names, needs_problem)
    phrases, remarks = read_phrasebook(source.phrases, names[2], reading.domain if reading else None)
    found += remarks
    task = None
    if reading:
        in_domain, in_problem = Report(reading.file), Report(definition.file if definition else reading.file)
        owners = _owned(reading.spans, reading.file, files[0].domain is reading)
        problem = Problem("", "")
        if definition:
            problem, spans = read_problem(definition, reading, in_problem)
            owners |= _owned(spans, definition.file, len(files) > 1 and files[1].problem is not definition)
        whole = Task(reading.domain, problem, phrases, source, locations=SourceMap(owners))
        task = whole if definition else None
        _check_borrowed(reading, task.objects if task else None, in_domain)
        if not (_has_errors(found) or in_domain.errors or in_problem.errors):
            for place, cause in lint(whole, has_problem=task is not None):
                (in_domain if place.file == owners[":predicates"][0] else in_problem).warn(place.start, cause)
        found += (*in_problem.diagnostics, *in_domain.diagnostics)
    return task, tuple(sorted(found, key=lambda each: (names.index(each.file), each.line, each.column)))


def _owned(spans: Mapping[str, Spans], file: SourceText, in_first: bool) -> dict[str, tuple[Part, SourceText, Spans]]:
    """The entries of a `SourceMap` for one definition. `in_first` says that it was found in the domain's text."""
    return {owner: ("domain" if in_first else "problem", file, items) for owner, items in spans.items()}


def _missing(files: list[_Contents], names: tuple[str, str, str], needs_problem: bool) -> list[Diagnostic]:
    """An error for each definition that is in neither file."""
    missing = []
    has_problem = [file.problem is not None for file in files]
    if not any(file.domain for file in files):
        name = names[1] if has_problem == [True, False] and needs_problem else names[0]
        missing.append(Diagnostic(name, 1, 1, "error", "There is no domain. Expected (define (domain NAME) …)."))
    if needs_problem and not any(has_problem):
        name = names[0] if files[-1].domain and not files[0].domain else names[1]
        missing.append(Diagnostic(name, 1, 1, "error", "There is no problem. Expected (define (problem NAME) …)."))
    return missing


def _check_borrowed(reading: DomainReading, objects: Container[str] | None, report: Report) -> None:
    """Checks the objects that the domain names without declaring them, as some old domains do.

    One that the problem declares gets only a warning. With no problem to look in, so does one that is not close to the
    name of a constant.
    """
    for name, (offset, guess) in reading.borrowed.items():
        is_plausible = not guess if objects is None else name in objects
        if is_plausible:
            report.warn(
                offset, f"{quoted(name)} is no constant, so each problem must declare it. Add it to :constants."
            )
        else:
            report.error(offset, f"The constant {quoted(name)} is not declared. {guess or 'Add it to :constants.'}")


def _has_errors(diagnostics: Iterable[Diagnostic]) -> bool:
    return any(diagnostic.severity == "error" for diagnostic in diagnostics)
