"""Finds the domain and the problem in a file, and sorts their sections."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from planloop.parsing.fences import unfenced
from planloop.parsing.groups import Group, Word, defines_action, read_groups
from planloop.parsing.keywords import DOMAIN_SECTIONS, PROBLEM_SECTIONS, UNSUPPORTED_SECTIONS, not_supported
from planloop.parsing.limits import MAX_FILE_BYTES
from planloop.parsing.report import Report, quoted
from planloop.planning.locations import SourceText

_DEFINE = re.compile(r"\(\s*define\b", re.IGNORECASE)
_ACTION_FORM = (
    "An action has no 'define' of its own. Inside the domain, write "
    "(:action NAME :parameters (…) :precondition (…) :effect (…))."
)
_SECTIONS = {"domain": DOMAIN_SECTIONS, "problem": PROBLEM_SECTIONS}


@dataclass(frozen=True)
class Definition:
    """A `(define …)`, with its sections by keyword. It is `complete` if it has nothing but known sections."""

    file: SourceText
    offset: int
    name: str
    sections: Mapping[str, list[Group]]
    complete: bool


def read_definitions(report: Report) -> dict[str, Definition]:
    """The file's definitions, under "domain" and "problem"."""
    text = report.file.text
    if len(text) > MAX_FILE_BYTES:
        report.error(0, f"The file is too large: the size limit is {MAX_FILE_BYTES / 1e6:g} MB.")
        return {}
    top = read_groups(unfenced(text, _DEFINE), report)
    if top is None:
        return {}
    found: dict[str, Definition] = {}
    outside = []
    for item in top.items:
        if not isinstance(item, Group) or item.head not in ("define", "in-package"):
            outside.append(item)
        elif item.head == "define" and (kind := _kind(item, report)):
            if kind in found:
                first = report.file.line(found[kind].offset)
                report.error(item.offset, f"This is a second {kind}, after that of line {first}. Keep one in a file.")
            else:
                found[kind] = _definition(item, kind, report)
    if outside and not report.errors:
        if found:
            report.warn(outside[0].offset, "Text outside (define …) is ignored. Start a comment with ';'.")
        else:
            word = outside[0].head if isinstance(outside[0], Group) else None
            expected = "This is not PDDL: expected (define (domain …) …) or (define (problem …) …)."
            report.error(outside[0].offset, f"{expected} {report.did_you_mean(word or '', ['define'])}".strip())
    return found


def _kind(define: Group, report: Report) -> str | None:
    title = define.items[1] if len(define.items) > 1 else define
    if not isinstance(title, Group) or title.head not in _SECTIONS:
        usual = "Expected (domain NAME) or (problem NAME) after 'define'."
        report.error(title.offset, _ACTION_FORM if defines_action(define) else usual)
        return None
    if not title.damaged and (len(title.items) != 2 or not title.word(1)):
        report.error(title.offset, f"A {title.head} has one name, without spaces: write ({title.head} NAME).")
    return title.head


def _definition(define: Group, kind: str, report: Report) -> Definition:
    sections: dict[str, list[Group]] = {keyword: [] for keyword in _SECTIONS[kind]}
    complete = after_section = True
    for previous, item in zip(define.items[1:], define.items[2:], strict=False):
        if isinstance(item, Group) and item.head in sections:
            sections[item.head].append(item)
            after_section = True
            continue
        complete = False
        if isinstance(item, Group) and item.head in UNSUPPORTED_SECTIONS:
            report.error(item.offset, not_supported(UNSUPPORTED_SECTIONS[item.head]))
        elif isinstance(item, Group) and defines_action(item):
            report.error(item.offset, _ACTION_FORM)
        elif after_section or (isinstance(item, Group) and item.head.startswith(":")):
            _report_stray(item, previous, kind, report)
            after_section = False
    return Definition(report.file, define.offset, define.groups[0].word(1), sections, complete)


def _report_stray(item: Word | Group, previous: Word | Group, kind: str, report: Report) -> None:
    """Reports something in a `define` that is no section, with a guess at how it came there."""
    word = item.head if isinstance(item, Group) else item.text
    other = "problem" if kind == "domain" else "domain"
    if word in _SECTIONS[kind]:
        fix = "Put '(' before it."
    elif word in _SECTIONS[other]:
        fix = f"It belongs in the {other}."
    elif word.startswith(("#", "//", "%")):
        fix = "A comment starts with ';'."
    else:
        fix = report.did_you_mean(":" + word.lstrip(":"), _SECTIONS[kind])
    if not fix and word[:1] != ":" and isinstance(previous, Group) and previous.head[:1] == ":" and previous.end >= 0:
        previous.damaged = True
        fix = f"If it belongs to {previous.head}, the ')' on line {report.file.line(previous.end)} comes too early."
    fix = fix or f"The sections are {', '.join(_SECTIONS[kind])}."
    report.error(item.offset, f"{quoted(item if isinstance(item, Group) else word)} is no section of a {kind}. {fix}")
