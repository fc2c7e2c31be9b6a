"""Piles on a table, drawn as towers of blocks under a hand that runs along a rail."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from planloop.pictures import marks, svg
from planloop.pictures.history import Moment
from planloop.pictures.labels import DARK, in_task_order, paints, short_labels
from planloop.pictures.packing import overflow, steady_slots
from planloop.pictures.piles import Arrangement, arrange, draw_pieces
from planloop.pictures.roles import Piling, Roles
from planloop.pictures.scene import FIRST_VIEW, GOAL_VIEW, Drawings, MisfitError, require, undrawn_facts
from planloop.pictures.svg import Point, Size
from planloop.planning import Atom, Task

_BLOCK_HEIGHT = 50
_LEVEL = 53
_GAP = 30
_MARGIN = 18
_RAIL = 16
_HAND = 76
"""The height at which a held block's centre hangs."""
_LOOSE = 34
"""How far above the table a goal's tower floats, if the goal does not say what it stands on."""


def draw_towers(task: Task, roles: Roles, moments: Sequence[Moment]) -> Drawings:
    piling = roles.piling
    if piling is None:
        raise MisfitError
    table = "" if piling.on_table else _table_object(task, piling)
    undrawn = undrawn_facts(moments, piling.predicates)
    arrangements = [arrange(piling, moment, table) for moment in moments]
    require(moments[0].partial or not any(map(_loose, arrangements)))
    # The blocks of `:init` count too, so that a goal's have the same labels and sizes as those of the states.
    start = arrange(piling, Moment(frozenset(task.problem.init)), table)
    blocks = in_task_order(task, (x for now in (start, *arrangements) for pile in (*now.piles, now.held) for x in pile))
    stage = _Tabletop(task, piling, blocks, arrangements, moments[0])
    drawings = [stage.draw(number, moment) for number, moment in enumerate(moments)]
    left_out = [[*now.oddities, *own] for now, own in zip(arrangements, undrawn, strict=True)]
    # Boxes can draw the facts that towers leave to words, and take less room.
    require(not any(left_out) or overflow(stage.size, GOAL_VIEW if moments[0].partial else FIRST_VIEW) < 1.2)
    return Drawings("towers", stage.size, drawings, left_out)


def _table_object(task: Task, piling: Piling) -> str:
    """Some domains have no predicate for the table, but one constant that is under every tower."""
    pairs = piling.on.pairs(task.problem.init)
    bases = {lower for _, lower in pairs} - {upper for upper, _ in pairs}
    require(piling.fits is None and len(bases) == 1 and bases <= set(task.domain.constants))
    return bases.pop()


def _loose(now: Arrangement) -> list[str]:
    """The bottom blocks that are not said to stand on the table."""
    return [pile[0] for pile in now.piles if pile[0] not in now.on_table]


class _Tabletop:
    """Every block's position in every frame. A tower keeps its column for as long as its bottom block stays."""

    def __init__(
        self, task: Task, piling: Piling, blocks: list[str], arrangements: Sequence[Arrangement], first: Moment
    ) -> None:
        self._piling, self._arrangements, is_goal = piling, arrangements, first.partial
        self._paints, self._labels = paints(task, blocks), short_labels(task, blocks)
        self._font = 26 if all(len(label) <= 2 for label in self._labels.values()) else 18
        widest = max(svg.text_width(label, self._font, bold=True) for label in self._labels.values())
        self._block = Size(min(max(widest + 18, 62), 150), _BLOCK_HEIGHT)
        self._sizes = dict.fromkeys(blocks, self._block)
        mentions_hand = bool(arrangements[0].held) or Atom(piling.hand_empty) in first.facts
        self._has_hand = bool(piling.held) and (mentions_hand or not is_goal)
        columns = steady_slots([pile[0] for pile in now.piles] for now in arrangements)
        levels = max((len(pile) for now in arrangements for pile in now.piles), default=1)
        # Room for any arrangement of a few blocks keeps their picture still while a trace grows.
        reserved = 1 if is_goal else min(len(blocks), 4)
        self._pitch = max(self._block.width, 72 if is_goal else 0) + _GAP
        self._floor = (_HAND + 50 if self._has_hand else _MARGIN) + max(levels, reserved) * _LEVEL
        self._floor += _LOOSE if _loose(arrangements[0]) else 0
        used = max([reserved, *(column + 1 for seats in columns for column in seats.values())])
        self.size = Size(max(used, 2 if is_goal else 4) * self._pitch + 2 * _MARGIN + 20, self._floor + 32)
        self._left = (self.size.width - (used - 1) * self._pitch) / 2
        self._places = [self._positions(now, seats) for now, seats in zip(arrangements, columns, strict=True)]
        self._hand_x = self._follow_with_hand()
        self._face = cache(self._draw_face)

    def _positions(self, now: Arrangement, columns: dict[str, int]) -> dict[str, Point]:
        centres = {}
        for pile in now.piles:
            floor = self._floor if pile[0] in now.on_table else self._floor - _LOOSE
            for level, name in enumerate(pile):
                centres[name] = Point(self._left + columns[pile[0]] * self._pitch, floor - (level + 0.5) * _LEVEL)
        return centres

    def _follow_with_hand(self) -> list[float]:
        """Where the hand is in each frame. It lifts a block straight up, and stays above the place where it lets go."""
        x, path = self.size.width / 2, [self.size.width / 2]
        for number, (before, now) in enumerate(pairwise(self._arrangements)):
            piled = self._places[number] | self._places[number + 1]
            x = next((piled[name].x for name in (*now.held, *before.held) if name in piled), x)
            path.append(x)
        return path

    def draw(self, number: int, moment: Moment) -> str:
        now, x = self._arrangements[number], self._hand_x[number]
        places = self._places[number] | dict.fromkeys(now.held, Point(x, _HAND))
        parts = [svg.rect(_MARGIN, self._floor, self.size.width - 2 * _MARGIN, 14, 5, fill=svg.MUTED)]
        parts += [svg.text("anywhere", places[name].x, self._floor - _LOOSE / 2, 18, svg.MUTED) for name in _loose(now)]
        if self._has_hand:
            parts.append(self._hand(x, bool(now.held), moment))
        parts.append(draw_pieces(self._piling, moment, places, self._places[number - 1], self._sizes, self._face, 7))
        return "".join(parts)

    def _draw_face(self, name: str) -> str:
        paint, label = self._paints[name], self._labels[name]
        fitted = svg.shortened(label, self._block.width - 12, self._font, bold=True)
        return (
            (svg.tooltip(label) if fitted != label else "")
            + svg.box(self._block, 7, fill=paint.fill, stroke=svg.INK, stroke_opacity="0.45", stroke_width=1.5)
            + svg.rect(1 - self._block.width / 2, 17, self._block.width - 2, 7, 4, fill=DARK, opacity="0.12")
            + svg.text(fitted, 0, -1, self._font, paint.ink, bold=True)
        )

    def _hand(self, x: float, closed: bool, moment: Moment) -> str:
        reach = self._block.width / 2 + (9 if closed else 14)
        palm, tip = -36, 6 if closed else -10
        fingers = f"M{7 - reach:.0f} {tip}h-7V{palm}H{reach:.0f}V{tip}h-7"
        blamed = any(predicate in (self._piling.hand_empty, self._piling.held) for predicate, _ in moment.unmet)
        colour = svg.BAD if blamed else svg.MUTED
        hand = (
            svg.stroke(f"M0 {_RAIL - _HAND}V{palm}{fingers}", colour, 6)
            + svg.rect(-20, _RAIL - _HAND - 8, 40, 16, 6, fill=colour)
            + (svg.element("g", marks.cross(Point(-reach, palm)), data_mark="unmet") if blamed else "")
        )
        rail = svg.stroke(f"M{_MARGIN + 3} {_RAIL}H{self.size.width - _MARGIN - 3:.0f}", svg.LINE, 6)
        return rail + svg.movable("hand", Point(x, _HAND), hand)
