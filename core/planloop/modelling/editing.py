"""Makes a patch in the user's own text, and keeps its layout, comments and spelling."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Literal

from planloop.modelling.patches import EFFECT_PARTS, GOAL, INIT, TIMES, Leaf, Patch, PatchSite
from planloop.parsing.files import normalized
from planloop.parsing.symbols import type_text
from planloop.planning import Comparison, Location, Parameter, Task, TaskSource

_WIDTH = 80
_WORD = re.compile(r"[^\s()]+")
_TOKEN = re.compile(r"[()]|[^\s()]+")
_COMMENT = re.compile(r";[^\n]*")
_TIME_BEFORE = re.compile(r"\(\s*(at\s+start|at\s+end|over\s+all)\s*\Z", re.IGNORECASE)
_TYPE_AFTER = re.compile(r"\s*-\s*(\([^()]*\)|[^\s()]+)")
_REST_OF_LINE = re.compile(r"[ \t]*(?=\n)")


@dataclass(frozen=True)
class TextEdit:
    """Puts `text` in the place of a slice of one of the two texts. The offsets are those of a `Location`."""

    file: Literal["domain", "problem"]
    start: int
    end: int
    text: str

    def applied(self, source: TaskSource) -> TaskSource:
        given = getattr(source, self.file)
        before = normalized(given)
        after = before[: self.start] + self.text + before[self.end :]
        return replace(source, **{self.file: after.replace("\n", "\r\n") if "\r\n" in given else after})  # type: ignore[arg-type]

    def line(self, source: TaskSource) -> int:
        """The first line that differs, in the edited text."""
        return normalized(getattr(source, self.file)).count("\n", 0, self.start) + 1 + self.text.startswith("\n")


def edit_for(task: Task, patch: Patch) -> TextEdit | None:
    """None if the place cannot be found in the task's source."""
    site = patch.site
    if isinstance(patch.old, Parameter) and isinstance(patch.new, Parameter):
        place = task.locations.find(site.owner, patch.old.name)
        old, new = type_text(patch.old.types), type_text(patch.new.types)
        return _text_at(task, place).retyping(place, old, new) if place else None
    section = _section(task, site)
    region = section or task.locations.find(site.owner)
    if region is None:
        return None
    text = _text_at(task, region)
    new = text.spelt(str(patch.new))
    if patch.old is not None:
        place = _place(task, site, patch.old, region, text)
        if place is None:
            return None
        return text.replacing(place, new) if patch.new else text.removing(place)
    assert patch.new is not None
    durative = site.owner not in (INIT, GOAL) and task.domain.actions[site.owner].durative and site.within is None
    if durative:
        new = f"({TIMES[site.part]} {new})"
    if section is None:
        keyword = ":effect" if site.part in EFFECT_PARTS else ":condition" if durative else ":precondition"
        return text.adding_section(region, keyword, new)
    sibling = None if durative else _sibling(task, site, patch.new)
    if sibling and (place := _place(task, site, sibling, region, text)):
        return text.beside(place.start, place.end, new)
    return None if site.within else text.appending(section.start, section.end, new)


def retiming(task: Task, patch: Patch, part: str) -> TextEdit | None:
    """Moves the patch's old leaf to another time, by rewriting its `at start` or the like. None if that is shared."""
    region = _section(task, patch.site)
    if region is None or patch.old is None:
        return None
    text = _text_at(task, region)
    place = _place(task, patch.site, patch.old, region, text)
    time = _TIME_BEFORE.search(text.plain, region.start, place.start) if place else None
    return TextEdit(region.file, time.start(1), time.end(1), TIMES[part]) if time else None


def _text_at(task: Task, place: Location) -> "_Text":
    return _Text(place.file, normalized(getattr(task.source, place.file)))


def _section(task: Task, site: PatchSite) -> Location | None:
    if site.owner in (INIT, GOAL):
        return task.locations.find(site.owner)
    return task.locations.find(site.owner, site.within or (":effect" if site.part in EFFECT_PARTS else ":precondition"))


def _place(task: Task, site: PatchSite, leaf: Leaf, region: Location, text: "_Text") -> Location | None:
    """Where the leaf stands in the list itself, rather than in a conditional effect inside it or at another time."""
    item = leaf.left if site.owner == INIT and isinstance(leaf, Comparison) else leaf
    places = [each for each in task.locations.all(site.owner, item) if region.start <= each.start < region.end]
    time = TIMES.get(site.part, "")

    def distance(place: Location) -> tuple[bool, int]:
        around = text.around(place.start, region.start)
        return all(not text.plain[start + 1 :].lower().lstrip().startswith(time) for start in around), len(around)

    place = min(places, key=distance, default=None)
    if place and item is not leaf and text.head(place.start) != "=":
        start = text.around(place.start, region.start)[-1]
        return replace(place, start=start, end=text.closing(start))
    return place


def _sibling(task: Task, site: PatchSite, new: Leaf) -> Leaf | None:
    """The item of the list after which the new one reads best: the last of those that are most like it."""
    items: Iterable[Any]
    if site.owner == INIT:
        items = (*task.problem.init, *(Comparison("=", term, value) for term, value in task.problem.values.items()))
    elif site.part in EFFECT_PARTS:
        items = site.within.effects if site.within else getattr(task.domain.actions[site.owner], site.part)
    else:
        return None
    wanted = _WORD.findall(str(new))

    def likeness(item: Leaf) -> tuple[bool, ...]:
        words = _WORD.findall(str(item)) if site.owner == INIT else []
        return type(item) is type(new), words[:1] == wanted[:1], words[:2] == wanted[:2], words[:3] == wanted[:3]

    return max(reversed(list(items)), key=likeness, default=None)


class _Text:
    """One file. `plain` has its comments blanked, so that brackets can be counted."""

    def __init__(self, file: Literal["domain", "problem"], text: str) -> None:
        self._file, self._text = file, text
        self.plain = _COMMENT.sub(lambda comment: " " * len(comment[0]), text)

    def spelt(self, pddl: str) -> str:
        """The PDDL with each name in the letter case that the file mostly uses for it."""
        spellings = {word.lower(): word for word, _ in reversed(Counter(_WORD.findall(self.plain)).most_common())}
        return _WORD.sub(lambda word: spellings.get(word[0], word[0]), pddl)

    def head(self, start: int) -> str:
        word = _TOKEN.search(self.plain, start + 1)
        return word[0].lower() if word else ""

    def around(self, offset: int, since: int = 0) -> list[int]:
        """Where each bracket that is open at the offset begins, the outermost first."""
        opened = []
        for bracket in re.compile("[()]").finditer(self.plain, since, offset):
            if bracket[0] == "(":
                opened.append(bracket.start())
            elif opened:
                opened.pop()
        return opened

    def closing(self, start: int) -> int:
        """The offset just past the bracket that closes the one at `start`."""
        depth = 0
        for bracket in re.compile("[()]").finditer(self.plain, start):
            depth += 1 if bracket[0] == "(" else -1
            if not depth:
                return bracket.end()
        return len(self.plain)

    def replacing(self, place: Location, new: str) -> TextEdit:
        """Replaces word by word if both have as many words, so that the spacing and comments between them stay."""
        words, old = _TOKEN.findall(new), list(_TOKEN.finditer(self.plain, place.start, place.end))
        if len(words) == len(old):
            gaps = [self._text[one.end() : other.start()] for one, other in pairwise(old)]
            kept = [was[0] if was[0].lower() == word.lower() else word for was, word in zip(old, words, strict=True)]
            new = "".join(word + gap for word, gap in zip(kept, [*gaps, ""], strict=True))
        return TextEdit(self._file, place.start, place.end, new)

    def retyping(self, name: Location, old: str, new: str) -> TextEdit:
        """Gives one name of a typed list a new type. Those before it on the list keep the old one."""
        before = _TOKEN.findall(self.plain, self.around(name.start)[-1], name.start)
        is_first = before[-1][0] in "():-" or before[-2] == "-"
        own_type = _TYPE_AFTER.match(self.plain, name.end)
        if is_first and own_type:
            return TextEdit(self._file, *own_type.span(1), self.spelt(new))
        text = f"{'' if is_first else f'- {self.spelt(old)} '}{name.text} - {self.spelt(new)}"
        return TextEdit(self._file, name.start, own_type.end() if own_type else name.end, text)

    def removing(self, place: Location) -> TextEdit:
        start, end = place.start, place.end
        around = self.around(start)
        if self.head(around[-1]) in ("at", "over"):
            start, end = around[-1], self.closing(around.pop())
        if self.head(around[-1]) not in ("and", "or", INIT):
            return TextEdit(self._file, start, end, "(and)")
        line = self._text.rfind("\n", 0, start) + 1
        if self._text[line:start].strip():
            return TextEdit(self._file, len(self._text[:start].rstrip(" \t")), end, "")
        if rest := re.compile(r"[ \t]*\n").match(self._text, end):
            return TextEdit(self._file, line, rest.end(), "")
        return TextEdit(self._file, start, len(self._text) - len(self._text[end:].lstrip(" \t")), "")

    def appending(self, start: int, end: int, new: str) -> TextEdit:
        """Adds an item to the formula or list in the slice."""
        if self.head(start) not in ("and", INIT, ")"):
            return self.beside(start, end, new)
        last = len(self.plain[: end - 1].rstrip())
        if self.head(start) == ")":
            return TextEdit(self._file, start, end, f"(and {new})")
        if self.plain[last - 1] != ")":
            return TextEdit(self._file, last, last, f" {new}")
        return self.beside(self.around(last - 1, start)[-1], last, new)

    def beside(self, start: int, end: int, new: str) -> TextEdit:
        """Adds an item after the one in the slice: on a line of its own, if that one has one."""
        if self.head(self.around(start)[-1]) not in ("and", INIT):
            return TextEdit(self._file, start, end, f"(and {self._text[start:end]} {new})")
        indent = self._text[self._text.rfind("\n", 0, start) + 1 : start]
        rest = _REST_OF_LINE.match(self.plain, end)
        if indent.strip() and (not rest or len(indent) + end - start + len(new) < _WIDTH):
            return TextEdit(self._file, end, end, f" {new}")
        if indent.strip():
            # The line is full, so the item goes under the first of the list's items on it.
            line = start - len(indent)
            first = max(self.around(start)[-1] + 1, line)
            indent = re.sub(r"\S", " ", self._text[line : self.plain.index("(", first)])
        if rest:
            return TextEdit(self._file, rest.end(), rest.end(), f"\n{indent}{new}")
        # Closing brackets follow, and perhaps a comment: going before the item leaves its line as it is.
        return TextEdit(self._file, start, start, f"{new}\n{indent}")

    def adding_section(self, action: Location, keyword: str, new: str) -> TextEdit:
        """Gives an action the precondition or effect that it lacks."""
        if effect := re.compile(":effect", re.IGNORECASE).search(self.plain, action.start, action.end):
            indent = self._text[self._text.rfind("\n", 0, effect.start()) + 1 : effect.start()]
            gap = " " if indent.strip() else "\n" + indent
            return TextEdit(self._file, effect.start(), effect.start(), f"{keyword} (and {new}){gap}")
        last = len(self.plain[: action.end - 1].rstrip())
        return TextEdit(self._file, last, last, f" {keyword} (and {new})")
