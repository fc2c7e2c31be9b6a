"""The first stage of parsing: text to nested groups of words, with no grammar. It finds unbalanced brackets.

A keyword such as `:action` or `:effect` can stand at only one depth. So a missing or extra bracket shows at the next
such keyword. There it is reported and the nesting is corrected, so that the rest of the file can still be checked.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from sys import intern
from typing import NamedTuple

from planloop.parsing.keywords import (
    ACTION_PARTS,
    ACTION_SECTIONS,
    DOMAIN_SECTIONS,
    DURATIVE_PARTS,
    PROBLEM_SECTIONS,
    RELATIONS,
    UPDATES,
)
from planloop.parsing.limits import MAX_NESTING
from planloop.parsing.report import Report, quoted

# The range adds the vowel signs and other marks of scripts such as Devanagari and Thai, which \w leaves out.
NAME = re.compile(r"\w[\w\u0300-\u109f.@+/'-]*")
NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?")


class Word(NamedTuple):
    """A name, variable, number or keyword, in lower case."""

    text: str
    offset: int

    @property
    def span(self) -> tuple[int, int]:
        return self.offset, self.offset + len(self.text)


new_word = partial(tuple.__new__, Word)
"""Makes a word from a (text, offset) pair, at half the cost of its constructor."""


@dataclass(slots=True, eq=False)
class Group:
    """A pair of brackets and what is between them. `end` is -1 if the closing one is missing.

    A group is `damaged` if a bracket in it was missing or extra, which has been reported.
    """

    offset: int
    items: list[Word | Group] = field(default_factory=list)
    end: int = -1
    damaged: bool = False

    @property
    def head(self) -> str:
        """The first item if it is a word, or else ""."""
        return self.word(0)

    def word(self, index: int) -> str:
        item = self.items[index] if index < len(self.items) else None
        return item.text if isinstance(item, Word) else ""

    @property
    def time(self) -> str:
        """The group's "at start", "over all" or "at end", or else "". `(at start home)` is a fact like any other."""
        words = f"{self.head} {self.word(1)}"
        return words if words in ("at start", "over all", "at end") and self.groups else ""

    @property
    def timed_literal(self) -> bool:
        return self.head == "at" and bool(NUMBER.fullmatch(self.word(1)) and self.groups)

    @property
    def groups(self) -> list[Group]:
        return [item for item in self.items if isinstance(item, Group)]

    @property
    def words(self) -> list[Word]:
        return [item for item in self.items if isinstance(item, Word)]

    @property
    def span(self) -> tuple[int, int]:
        """The offset of the opening bracket, and the one just past the closing bracket."""
        return self.offset, self.end + 1

    def walk(self) -> Iterator[Group]:
        """This group and all those in it, in source order."""
        waiting = [self]
        while waiting:
            group = waiting.pop()
            yield group
            waiting += reversed(group.groups)

    def __str__(self) -> str:
        return f"({self.head} …)" if self.items else "()"


_BLANK = r"\s\ufeff\u200b-\u200f\u2060\x1a"
_TOKEN = re.compile(rf"[()]|;[^\n]*|-(?=[^\W\d])|\??[^{_BLANK}();?]+|\?")
_DASHES = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"))
_PARTS = frozenset((*ACTION_PARTS, *DURATIVE_PARTS))
_FIXED_DEPTH_WORDS = _PARTS | {*DOMAIN_SECTIONS, *PROBLEM_SECTIONS, "define"}
_ACTION_FOLLOWS = re.compile(r"\s*\(\s*:?(durative-)?action\b", re.IGNORECASE)
_MOST_GROUPS = {"not": 1, ":goal": 1} | dict.fromkeys(("imply", "exists", "forall", "when", *RELATIONS, *UPDATES), 2)
_LISTS = frozenset(("and", "or", "define", "oneof", "preference"))
_TOO_DEEP = (
    f"Brackets are nested more than {MAX_NESTING} deep, which is the limit. Look for brackets that were left open, "
    "or flatten the formula: (and a (and b c)) is (and a b c)."
)


def read_groups(text: str, report: Report) -> Group | None:
    """All the text as one group, or None if it nests past the limit."""
    top = Group(0)
    stack = [top]
    items = top.items
    for match in _TOKEN.finditer(text if text.isascii() else text.translate(_DASHES)):
        token = match[0]
        if token == "(":
            if len(stack) > MAX_NESTING:
                report.error(match.start(), _TOO_DEEP)
                return None
            group = Group(match.start())
            items.append(group)
            stack.append(group)
            items = group.items
        elif token == ")":
            if len(stack) > 1:
                stack.pop().end = match.start()
                items = stack[-1].items
            else:
                _report_extra_bracket(top, match.start(), report)
        elif token[0] != ";":
            token = intern(token.lower())
            if token in _FIXED_DEPTH_WORDS and not (token == "define" and _ACTION_FOLLOWS.match(text, match.end())):
                _realign(stack, token, report)
                items = stack[-1].items
            items.append(new_word((token, match.start())))
    _close_down_to(stack, 0, "the file ends", report)
    return top


def defines_action(group: Group) -> bool:
    """Whether it is (define (action NAME) …), which is not PDDL."""
    return group.head == "define" and any(
        each.head.endswith("action") for each in group.items[1:2] if isinstance(each, Group)
    )


def _realign(stack: list[Group], keyword: str, report: Report) -> None:
    """Closes or reopens brackets until the keyword stands at its proper depth.

    The `stack` has the open groups: the whole file at depth 0, `define` at 1, and a section or an action at 2.
    """
    if keyword in _PARTS:
        if len(stack) > 1 and stack[1].head == "define" and not defines_action(stack[1]) and stack[-1].items:
            _move_to_depth(stack, 2, keyword, report)
    elif len(stack) > 1 and not stack[-1].items and (keyword != "define" or len(stack) == 3):
        opened = stack.pop()
        stack[-1].items.pop()
        if len(stack) == 1 or stack[1].head == "define":
            _move_to_depth(stack, 0 if keyword == "define" else 1, keyword, report)
        stack[-1].items.append(opened)
        stack.append(opened)


def _move_to_depth(stack: list[Group], depth: int, keyword: str, report: Report) -> None:
    """Closes the groups that are open below this depth; or, if one was closed too early, reopens it."""
    _close_down_to(stack, depth, f"{keyword} begins", report)
    if len(stack) - 1 == depth:
        return
    items = stack[-1].items
    owners = ("define",) if depth == 1 else ACTION_SECTIONS
    for index in range(len(items) - 1, max(len(items) - 50, -1), -1):
        closed = items[index]
        if isinstance(closed, Group) and closed.head in owners:
            last = closed.items[-1]
            if closed.end >= 0 and not (isinstance(last, Group) and last.damaged):
                report.error(
                    closed.end,
                    f"This bracket closes the ({closed.head} of line {report.file.line(closed.offset)}, but {keyword} "
                    "follows and belongs inside it. Remove one ')' here or earlier.",
                )
            closed.items += items[index + 1 :]
            del items[index + 1 :]
            closed.damaged = True
            stack.append(closed)
            return


def _close_down_to(stack: list[Group], depth: int, event: str, report: Report) -> None:
    """Reports and closes the groups that are still open below this depth. `event` is like ":effect begins"."""
    if len(stack) - 1 <= depth:
        return
    missing = len(stack) - 1 - depth
    suspects = [stack[-1]] if stack[-1].head != "define" else stack[-1].groups[-1:]
    culprit = next((found for suspect in suspects for found in _with_too_many_parts(suspect)), stack[-1])
    fix = "Add the missing ')'." if missing == 1 else f"Add the {missing} missing ')'."
    report.error(culprit.offset, f"The bracket of {quoted('(' + culprit.head)} is not closed when {event}. {fix}")
    damaged = stack[1:] if culprit is stack[-1] else stack[1:] + suspects
    for group in damaged:
        group.damaged = True
    del stack[depth + 1 :]


def _with_too_many_parts(suspect: Group) -> Iterator[Group]:
    """The groups with too much in them, such as a `not` with two parts. One of them is likely to lack its ")"."""
    for group in suspect.walk():
        inner = [each for each in group.groups if each.head != "either"]
        if most := 1 if group.time or group.timed_literal else _MOST_GROUPS.get(group.head):
            if len(inner) > most:
                yield group
        elif inner and group.head not in _LISTS and NAME.fullmatch(group.head.removeprefix("?")):
            yield group


def _report_extra_bracket(top: Group, offset: int, report: Report) -> None:
    """Reports a ")" that closes nothing, unless it is in prose, as in "1) The domain:"."""
    last = top.items[-1] if top.items else None
    if isinstance(last, Group):
        report.error(offset, "This ')' has no '(' to close. Remove it, or look for a missing '(' before it.")
