"""What every way of drawing returns, and how one that suits only some tasks declines the others."""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import TypeVar

from planloop.pictures.history import History, Moment, Note
from planloop.pictures.svg import Size

_Key = TypeVar("_Key", bound=Hashable)
_MAX_NOTES = 8


@dataclass(frozen=True)
class Drawings:
    """`draw` gives the markup of a moment, by its number. `notes` has what each one leaves to be said in words."""

    kind: str
    size: Size
    draw: Callable[[int], str]
    notes: Sequence[Sequence[Note]]


class MisfitError(Exception):
    """This scene cannot show the task, or one of its states, truthfully."""


def require(condition: object) -> None:
    if not condition:
        raise MisfitError


def replay(history: History, drawn: Collection[str]) -> tuple[list[Moment], list[list[Note]]]:
    """The moments, and notes on their values and on their facts of predicates that are not `drawn`.

    A scene does not fit if those are many, if objects have values, or if it would start with many relations in words.
    """
    moments: list[Moment] = []
    notes = []
    for moment in history.moments():
        facts = sorted(fact for fact in moment.facts if fact.predicate not in drawn)
        require(len(facts) + len(moment.values) <= _MAX_NOTES and not any(each.term.args for each in moment.values))
        if not moments:
            require(sum(len(fact.args) > 1 for fact in facts) <= _MAX_NOTES / 2)
        moments.append(moment)
        notes.append(moment.notes([*facts, *moment.values]))
    return moments, notes


def steady_slots(occupants: Iterable[Iterable[_Key]]) -> list[dict[_Key, int]]:
    """Numbers each moment's occupants. One that stays keeps its slot; one that returns has it back if it is free."""
    seatings: list[dict[_Key, int]] = []
    current: dict[_Key, int] = {}
    last_seat: dict[_Key, int] = {}
    for present in map(list, occupants):
        current = {key: current[key] for key in present if key in current}
        for key in present:
            if key not in current:
                if key not in last_seat or last_seat[key] in current.values():
                    last_seat[key] = next(slot for slot in count() if slot not in current.values())
                current[key] = last_seat[key]
        seatings.append(current)
    return seatings
