"""What every way of drawing returns, and how one that suits only some tasks declines the others."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from planloop.pictures.history import Moment
from planloop.pictures.roles import Roles
from planloop.pictures.svg import Size
from planloop.planning import Not, Subject, Task

FIRST_VIEW = Size(720, 368)
"""What the debugger can show of a state at 1280×720, with letters of size 14 at 11 px."""
GOAL_VIEW = Size(216, 318)

_MAX_LEFT_OUT = 8


@dataclass(frozen=True)
class Drawings:
    """Markup for each moment, all of one size. `left_out` has the literals and values that must be given in words."""

    kind: str
    size: Size
    markup: Sequence[str]
    left_out: Sequence[Sequence[Subject | Not]]


Scene: TypeAlias = Callable[[Task, Roles, Sequence[Moment]], Drawings]
"""A way of drawing that suits only some roles and states. For any others it raises `MisfitError`."""


class MisfitError(Exception):
    """This scene cannot show the task, or one of its states, truthfully."""


def require(condition: object) -> None:
    if not condition:
        raise MisfitError


def undrawn_facts(moments: Sequence[Moment], drawn: Collection[str]) -> list[list[Subject]]:
    """Each moment's values, and its facts of other predicates. A scene does not fit if they are many."""
    require(not any(term.args for term in moments[-1].values))
    left_out: list[list[Subject]] = [
        [*sorted(fact for fact in moment.facts if fact.predicate not in drawn), *moment.values] for moment in moments
    ]
    require(max(map(len, left_out)) <= _MAX_LEFT_OUT)
    require(sum(len(subject.args) > 1 for subject in left_out[0]) <= _MAX_LEFT_OUT / 2)
    return left_out
