"""Makes a patch in the user's own text, and keeps its layout, comments and spelling."""

import re
from collections import Counter
from itertools import pairwise

from planloop.modelling.patches import EFFECT_PARTS, INIT, TIMES, Leaf, Patch, PatchSite
from planloop.parsing.files import normalized
from planloop.parsing.groups import Group, read_groups
from planloop.parsing.report import Report
from planloop.parsing.symbols import type_text
from planloop.planning.formulas import Comparison, Parameter
from planloop.planning.locations import SourceText
from planloop.planning.task import Task

_WORD = re.compile(r"[^\s()]+")
_TOKEN = re.compile(r";[^\n]*|[()]|[^\s();]+")
_REST_OF_LINE = re.compile(r"[ \t]*(;[^\n]*)?(?=\n)")


def edited(task: Task, patch: Patch) -> str | None:
    """The text of the file that the patch is in, with the patch made. None if its place cannot be found."""
    site, owner = patch.site, task.locations.find(patch.site.owner)
    if owner is None:
        return None
    given = getattr(task.source, owner.file)
    editor = _Editor(task, site, normalized(given))
    if isinstance(patch.old, Parameter) and isinstance(patch.new, Parameter):
        text = editor.retype(patch.old, patch.new)
    elif patch.old is None:
        text = editor.insert(editor.spelt(patch.new))
    elif path := editor.find(patch.old):
        text = editor.replace(path[-1], editor.spelt(patch.new)) if patch.new else editor.remove(path)
    else:
        return None
    return text.replace("\n", "\r\n") if "\r\n" in given else text


class _Editor:
    """Each edit gives the whole new text. A *path* is a bracketed group with those around it, the outermost first."""

    def __init__(self, task: Task, site: PatchSite, text: str) -> None:
        self._task, self._site, self._text = task, site, text
        self._top = read_groups(text, Report(SourceText("", text))) or Group(0)
        self._keyword = ":effect" if site.part in EFFECT_PARTS else ":precondition" if site.part else None
        self._section = task.locations.find(site.owner, site.within or self._keyword)

    def spelt(self, pddl: object) -> str:
        """The PDDL with each name in the letter case that the file mostly uses for it."""
        spellings = {word.lower(): word for word, _ in reversed(Counter(_TOKEN.findall(self._text)).most_common())}
        return _WORD.sub(lambda word: spellings.get(word[0], word[0]), str(pddl))

    def find(self, leaf: Leaf) -> list[Group]:
        """The path to the leaf in the site's own list, rather than in a `when` inside it or at another time."""
        owner, section, time = self._site.owner, self._section, TIMES.get(self._site.part)
        places = self._task.locations.all(owner, leaf.left if owner == INIT and isinstance(leaf, Comparison) else leaf)
        paths = (self._path(each.start) for each in places if section and section.start <= each.start < section.end)
        return min(paths, key=lambda path: (all(group.time != time for group in path), len(path)), default=[])

    def replace(self, old: Group, new: str) -> str:
        """Replaces word by word if both have as many words, so that the spacing and comments between them stay."""
        words = _TOKEN.findall(new)
        tokens = [each for each in _TOKEN.finditer(self._text, *old.span) if not each[0].startswith(";")]
        if len(words) == len(tokens):
            gaps = [self._text[one.end() : other.start()] for one, other in pairwise(tokens)]
            kept = [was[0] if was[0].lower() == word.lower() else word for was, word in zip(tokens, words, strict=True)]
            new = "".join(word + gap for word, gap in zip(kept, [*gaps, ""], strict=True))
        return self._with(*old.span, new)

    def remove(self, path: list[Group]) -> str:
        """Takes the item out of its list, and its line too if that is then empty."""
        *_, outer, item = path[:-1] if path[-2].time else path
        (start, end), text = item.span, self._text
        if outer.head not in ("and", "or", INIT):
            return self._with(start, end, "(and)")
        before, after = text[:start].rstrip(" \t"), text[end:].lstrip(" \t")
        if not before.endswith("\n"):
            return before + text[end:]
        return before + after[1:] if after.startswith("\n") else text[:start] + after

    def insert(self, new: str) -> str:
        """Adds an item to the site's list, after the last of those that are most like it."""
        site, action = self._site, self._task.domain.actions.get(self._site.owner)
        path = self._path(self._section.start) if self._section else []
        if site.within and path:
            path.append(path[-1].groups[-1])
        if action and action.durative and not any(group.time for group in path[:-1]):
            new = f"({TIMES[site.part]} {new})"
        if not path:
            return self._add_section(new)
        whole = path[-1]
        if whole.head not in ("and", INIT):
            old = f"{self._text[slice(*whole.span)]} " if whole.items else ""
            return self._with(*whole.span, f"(and {old}{new})")
        if not whole.groups:
            return self._with(whole.words[0].span[1], whole.words[0].span[1], f" {new}")
        wanted = _WORD.findall(new.lower())

        def likeness(item: Group) -> list[bool]:
            words = _WORD.findall(self._text[slice(*item.span)].lower())
            return [(words[:1] == ["not"]) == (wanted[0] == "not"), *(words[:n] == wanted[:n] for n in (1, 2, 3))]

        return self._beside(max(reversed(whole.groups), key=likeness), new)

    def retype(self, old: Parameter, new: Parameter) -> str:
        """Gives one name of a typed list, such as "a b c - block", a new type. The others keep the old one."""
        place = self._task.locations.find(self._site.owner, old.name)
        assert place is not None
        names = self._path(place.start)[-1]
        index = [item.offset for item in names.items].index(place.start)
        is_first = index == 0 or names.word(index - 1).startswith(":") or (index > 1 and names.word(index - 2) == "-")
        closing = "" if is_first else f"- {self.spelt(type_text(old.types))} "
        last = names.items[index + 2 if names.word(index + 1) == "-" else index]
        return self._with(place.start, last.span[1], f"{closing}{place.text} - {self.spelt(type_text(new.types))}")

    def _beside(self, item: Group, new: str) -> str:
        """Adds an item after this one: on a line of its own, if this one has one."""
        start, end = item.span
        indent = self._text[self._text.rfind("\n", 0, start) + 1 : start]
        if indent.strip():
            return self._with(end, end, f" {new}")
        if rest := _REST_OF_LINE.match(self._text, end):
            return self._with(rest.end(), rest.end(), f"\n{indent}{new}")
        # Closing brackets follow, and perhaps a comment: going before the item leaves its line as it is.
        return self._with(start, start, f"{new}\n{indent}")

    def _add_section(self, new: str) -> str:
        """Gives an action the precondition or effect that it lacks."""
        place = self._task.locations.find(self._site.owner)
        assert place is not None
        action = self._path(place.start)[-1]
        keyword = ":condition" if action.head != ":action" and self._keyword != ":effect" else self._keyword
        end = action.items[-1].span[1]
        if action.word(-2) != ":effect":
            return self._with(end, end, f" {keyword} (and {new})")
        effect = action.items[-2].offset
        gap = self._text[len(self._text[:effect].rstrip()) : effect]
        return self._with(effect, effect, f"{keyword} (and {new}){gap}")

    def _path(self, offset: int) -> list[Group]:
        return [group for group in self._top.walk() if group.offset <= offset <= group.end]

    def _with(self, start: int, end: int, new: str) -> str:
        return self._text[:start] + new + self._text[end:]
