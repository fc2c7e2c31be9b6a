"""Short labels and paints for objects, taken from the words that the prompt uses for them."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from planloop.language import wording_of
from planloop.pictures.history import Value
from planloop.planning.formulas import Atom
from planloop.planning.task import Task

DARK = "#1b2430"
_LIGHT = "#ffffff"
_WORD = re.compile(r"[^\W\d_]{3,}(?=\d)|[^\s_-]+")


class Paint(NamedTuple):
    """An object's own colour, the same in every theme, and one that can be read on it."""

    fill: str
    ink: str = DARK


_PALETTE = (
    *("#7db7f5", "#f8c05c", "#7fd3a8", "#f59e9b", "#b9a3f2", "#6fd3df"),
    *("#f4a8d4", "#bfd96f", "#f7a76c", "#a3b4cf", "#d9bd9a"),
)
_NAMED = {
    "red": Paint("#d93a3a", _LIGHT),
    "blue": Paint("#2f6bdb", _LIGHT),
    "green": Paint("#23854a", _LIGHT),
    "yellow": Paint("#fadf4b"),
    "orange": Paint("#fa9a38"),
    "purple": Paint("#7e3fb8", _LIGHT),
    "violet": Paint("#7c55e0", _LIGHT),
    "magenta": Paint("#c92aa5", _LIGHT),
    "pink": Paint("#f9a8cf"),
    "cyan": Paint("#4fdcec"),
    "teal": Paint("#0f7f7a", _LIGHT),
    "brown": Paint("#8a5a36", _LIGHT),
    "black": Paint("#15181d", _LIGHT),
    "white": Paint("#fbfbf8"),
    "grey": Paint("#9aa1ab"),
    "gray": Paint("#9aa1ab"),
    "silver": Paint("#cdd2d9"),
    "gold": Paint("#dcb233"),
}


@lru_cache(maxsize=4096)
def natural_key(name: str) -> list[tuple[str, int]]:
    """Sorts "p2" before "p10"."""
    return [(letters, int(digits or -1)) for letters, digits in re.findall(r"(\D*)(\d{0,18})", name)]


def in_task_order(task: Task, names: Iterable[str]) -> list[str]:
    wanted = set(names)
    return [name for name in task.objects if name in wanted]


def label_of(task: Task, name: str) -> str:
    """The object's wording without its article."""
    return re.sub(r"^the\s+(?=\S)", "", wording_of(task).object(name), flags=re.IGNORECASE)


def said_of_subject(task: Task, fact: Atom) -> str:
    """The fact's wording without its first object, if it starts with that: "has a pump"."""
    wording = wording_of(task)
    whole = wording.fact(fact)
    rest = whole.removeprefix(wording.object(fact.args[0]) if fact.args else "")
    # Chinese puts no space after the subject. In English, "the cook's key" must stay whole.
    return rest.lstrip() if rest[:1] == " " or not rest[:1].isascii() else whole


def short_labels(task: Task, names: Iterable[str]) -> dict[str, str]:
    """Labels without the words that all of them share, as long as they stay distinct: "block A" becomes "A"."""
    full = {name: label_of(task, name) for name in names}
    words = {name: _WORD.findall(label) for name, label in full.items()}
    shared = {word for first in list(words.values())[:1] for word in first if len(word) > 2 and not word.isdigit()}
    shared = shared.intersection(*words.values())
    short = {name: _without(shared, label) for name, label in full.items()}
    return short if shared and all(short.values()) and len(set(short.values())) == len(short) else full


def _without(words: set[str], label: str) -> str:
    return _WORD.sub(lambda word: "" if word[0] in words else word[0], label).strip(" _-")


def paint_of(task: Task, name: str) -> Paint:
    """The colour that an object's wording names, or else one that depends on its place among the task's objects."""
    for word in _WORD.findall(label_of(task, name).lower()):
        if word in _NAMED:
            return _NAMED[word]
    place = list(task.objects).index(name) if name in task.objects else 0
    return Paint(_PALETTE[place % len(_PALETTE)])


def value_words(value: Value) -> str:
    """A value as it is written on its first object: "fuel 25", or just after a change, "fuel 40 → 25"."""
    term, before, now = value
    change = "" if before is None or before == now else f"{number_text(before)} → "
    return f"{' '.join([term.function, *term.args[1:]])} {change}{number_text(now)}"


def number_text(value: float) -> str:
    return str(value) if isinstance(value, int) and abs(value) < 10**9 else f"{value:.6g}"
