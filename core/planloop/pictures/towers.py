"""Piles on a table, drawn as towers of blocks under a hand that runs along a rail."""

from collections.abc import Sequence
from itertools import pairwise

from planloop.pictures import marks, svg
from planloop.pictures.figures import overflow
from planloop.pictures.history import History, Moment
from planloop.pictures.labels import DARK, in_task_order, short_labels
from planloop.pictures.piles import Arrangement, Piece, arrange, draw_pieces, piece
from planloop.pictures.roles import Piling, Roles
from planloop.pictures.scene import Drawings, MisfitError, replay, require, steady_slots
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


def draw_towers(task: Task, roles: Roles, history: History) -> Drawings:
    piling = roles.piling
    if piling is None:
        raise MisfitError
    table = "" if piling.on_table else _table_object(task, piling)
    # The blocks of `:init` count too, so that a goal's have the same labels and sizes as those of the states.
    start = arrange(piling, Moment(frozenset(task.problem.init)), table)
    moments, undrawn = replay(history, piling.predicates)
    states = [arrange(piling, moment, table) for moment in moments]
    require(history.partial or not any(now.loose for now in states))
    names = in_task_order(task, (name for now in (start, *states) for pile in (*now.piles, now.held) for name in pile))
    stage = _Tabletop(piling, _blocks(task, names), states)
    notes = [[*now.moment.notes(now.oddities), *own] for now, own in zip(states, undrawn, strict=True)]
    # Boxes can draw the facts that towers leave to words, and take less room.
    require(not any(notes) or overflow(stage.size, history.view) < 1.2)
    return Drawings("towers", stage.size, stage.draw, notes)


def _table_object(task: Task, piling: Piling) -> str:
    """Some domains have no predicate for the table, but one constant that is under every tower."""
    pairs = piling.on.pairs(task.problem.init)
    bases = {lower for _, lower in pairs} - {upper for upper, _ in pairs}
    require(piling.fits is None and len(bases) == 1 and bases <= set(task.domain.constants))
    return bases.pop()


def _blocks(task: Task, names: list[str]) -> dict[str, Piece]:
    labels = short_labels(task, names)
    font = 26 if all(len(label) <= 2 for label in labels.values()) else 18
    widest = max(svg.text_width(label, font, bold=True) for label in labels.values())
    size = Size(min(max(widest + 18, 62), 150), _BLOCK_HEIGHT)
    shade = svg.rect(1 - size.width / 2, 17, size.width - 2, 7, 4, fill=DARK, opacity="0.12")
    blocks = {name: piece(task, name, label, size, font, 7) for name, label in labels.items()}
    return {name: block._replace(face=block.face + shade) for name, block in blocks.items()}


class _Tabletop:
    """Every block's position in every frame. A tower keeps its column for as long as its bottom block stays."""

    def __init__(self, piling: Piling, blocks: dict[str, Piece], states: Sequence[Arrangement]) -> None:
        self._piling, self._blocks, self._states = piling, blocks, states
        first, is_goal = states[0], states[0].moment.partial
        self._block_width = max(block.size.width for block in blocks.values())
        mentions_hand = bool(first.held) or Atom(piling.hand_empty) in first.moment.facts
        self._has_hand = bool(piling.held) and (mentions_hand or not is_goal)
        columns = steady_slots([pile[0] for pile in now.piles] for now in states)
        # Room for any arrangement of a few blocks keeps their picture still while a trace grows.
        reserved = 1 if is_goal else min(len(blocks), 4)
        levels = max([reserved, *(len(pile) for now in states for pile in now.piles)])
        used = max([reserved, *(column + 1 for seats in columns for column in seats.values())])
        self._pitch = max(self._block_width, 72 if is_goal else 0) + _GAP
        self._floor = (_HAND + 50 if self._has_hand else _MARGIN) + levels * _LEVEL + (_LOOSE if first.loose else 0)
        self.size = Size(max(used, 2 if is_goal else 4) * self._pitch + 2 * _MARGIN + 20, self._floor + 32)
        self._left = (self.size.width - (used - 1) * self._pitch) / 2
        self._centres = [self._positions(now, seats) for now, seats in zip(states, columns, strict=True)]
        self._hand_x = self._follow_with_hand()

    def _positions(self, now: Arrangement, columns: dict[str, int]) -> dict[str, Point]:
        centres = {}
        for pile in now.piles:
            floor = self._floor - _LOOSE if pile[0] in now.loose else self._floor
            for level, name in enumerate(pile):
                centres[name] = Point(self._left + columns[pile[0]] * self._pitch, floor - (level + 0.5) * _LEVEL)
        return centres

    def _follow_with_hand(self) -> list[float]:
        """Where the hand is in each frame. It lifts a block straight up, and stays above the place where it lets go."""
        path = [self.size.width / 2]
        for number, (before, now) in enumerate(pairwise(self._states)):
            piled = self._centres[number] | self._centres[number + 1]
            path.append(next((piled[name].x for name in (*now.held, *before.held) if name in piled), path[-1]))
        return path

    def draw(self, number: int) -> str:
        now, x = self._states[number], self._hand_x[number]
        centres = self._centres[number] | dict.fromkeys(now.held, Point(x, _HAND))
        markup = svg.rect(_MARGIN, self._floor, self.size.width - 2 * _MARGIN, 14, 5, fill=svg.MUTED)
        for name in now.loose:
            markup += svg.text("anywhere", centres[name].x, self._floor - _LOOSE / 2, 18, svg.MUTED)
        if self._has_hand:
            markup += svg.stroke(f"M{_MARGIN + 3} {_RAIL}H{self.size.width - _MARGIN - 3:.0f}", svg.LINE, 6)
            markup += svg.movable("hand", Point(x, _HAND), self._hand(now))
        return markup + draw_pieces(self._piling, now.moment, self._blocks, centres, self._centres[number - 1])

    def _hand(self, now: Arrangement) -> str:
        reach = self._block_width / 2 + (9 if now.held else 14)
        palm, tip = -36, 6 if now.held else -10
        fingers = f"M{7 - reach:.0f} {tip}h-7V{palm}H{reach:.0f}V{tip}h-7"
        blamed = any(predicate in (self._piling.hand_empty, self._piling.held) for predicate, _ in now.moment.unmet)
        colour = svg.BAD if blamed else svg.MUTED
        return (
            svg.stroke(f"M0 {_RAIL - _HAND}V{palm}{fingers}", colour, 6)
            + svg.rect(-20, _RAIL - _HAND - 8, 40, 16, 6, fill=colour)
            + (marks.blame(Point(-reach, palm)) if blamed else "")
        )
