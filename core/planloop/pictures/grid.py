"""Pushing, drawn as a walled grid with a player and crates, as in Sokoban."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import TypeAlias

from planloop.pictures import marks, svg
from planloop.pictures.history import Moment
from planloop.pictures.labels import DARK, short_labels
from planloop.pictures.packing import Cell, from_corner
from planloop.pictures.roles import Pairs, Placement, Pushing, Roles
from planloop.pictures.scene import Drawings, MisfitError, require, undrawn_facts
from planloop.pictures.svg import Point, Size
from planloop.planning import Atom, Task, conjuncts

_Pieces: TypeAlias = dict[tuple[str, str], str]
"""The square of each piece. A piece is "player" or "crate", with its name."""

_MAX_SQUARES = 900
_COMPASS = {"north|up": (0, -1), "south|down": (0, 1), "west|left": (-1, 0), "east|right": (1, 0)}
_SQUARE = 72
_BORDER = 26
_PIECE = Size(42, 42)
_DROP = 7
"""Pieces sit below the centre of their square, which leaves room for its name."""
_MAX_NAMED_SQUARES = 100


def draw_grid(task: Task, roles: Roles, moments: Sequence[Moment]) -> Drawings:
    pushing = roles.pushing
    if pushing is None:
        raise MisfitError
    left_out = undrawn_facts(moments, {pushing.player_at.predicate, pushing.crate_at.predicate, pushing.clear})
    board = _Floor(task, pushing)
    drawings = []
    before: _Pieces = {}
    for moment in moments:
        pieces = _pieces(pushing, moment, before)
        drawings.append(board.draw(moment, pieces, before or pieces))
        before = pieces
    return Drawings("grid", board.size, drawings, left_out)


def _offsets(links: Mapping[str, Pairs]) -> dict[str, Cell]:
    """The step across and down for each direction. Opposite ones share an axis; names only decide which way is up."""
    offsets = {
        direction: offset
        for direction in links
        for words, offset in _COMPASS.items()
        if re.search(rf"(?<![a-z])({words})(?![a-z])", direction)
    }
    if len(set(offsets.values())) == len(links):
        return offsets
    offsets, axes = {}, [(0, 1), (1, 0)]
    for direction, pairs in sorted(links.items()):
        opposite = next((other for other in offsets if any((b, a) in links[other] for a, b in pairs)), None)
        require(opposite or axes)
        offsets[direction] = (-offsets[opposite][0], -offsets[opposite][1]) if opposite else axes.pop()
    return offsets


def _cells(links: Mapping[str, Pairs], first: str) -> dict[str, Cell]:
    """The column and row of each square that is connected to the first. Links that no flat grid has do not fit."""
    require(1 <= len(links) <= 4)
    neighbours: defaultdict[str, list[tuple[str, Cell]]] = defaultdict(list)
    for direction, (dx, dy) in _offsets(links).items():
        for origin, target in links[direction]:
            neighbours[origin].append((target, (dx, dy)))
            neighbours[target].append((origin, (-dx, -dy)))
    cells, waiting = {first: (0, 0)}, [first]
    while waiting:
        square = waiting.pop()
        for other, (dx, dy) in neighbours[square]:
            cell = (cells[square][0] + dx, cells[square][1] + dy)
            if other not in cells:
                waiting.append(other)
            require(cells.setdefault(other, cell) == cell)
    require(len(set(cells.values())) == len(cells) <= _MAX_SQUARES)
    return from_corner(dict(sorted(cells.items())))


def _pieces(pushing: Pushing, moment: Moment, before: _Pieces) -> _Pieces:
    """Each piece must have a square of its own, which is not said to be clear if the piece is a crate."""
    players = _named("player", pushing.player_at, moment.facts, before)
    crates = _named("crate", pushing.crate_at, moment.facts, before)
    found = [(("player", name), at) for name, at in players if not pushing.players or name in pushing.players]
    found += [(("crate", name), at) for name, at in crates if name not in pushing.players]
    pieces, clear = dict(found), moment.flagged(pushing.clear)
    require(0 < len(found) == len(pieces) == len(set(pieces.values())))
    require(not (moment.partial and clear) and not any(pieces[key] in clear for key in pieces if key[0] == "crate"))
    return pieces


def _named(kind: str, placement: Placement, facts: Iterable[Atom], before: _Pieces) -> list[tuple[str, str]]:
    """Each piece's name and square. Nameless pieces are numbered: those that stay put keep their numbers."""
    found = placement.pairs(facts)
    if placement.mover is not None:
        return found
    squares = [square for _, square in found]
    stayed = {name: square for (sort, name), square in before.items() if sort == kind and square in squares}
    free = (f"#{number}" for number in range(len(squares) + len(before)) if f"#{number}" not in stayed)
    return [*stayed.items(), *((next(free), square) for square in squares if square not in stayed.values())]


class _Floor:
    def __init__(self, task: Task, pushing: Pushing) -> None:
        self._pushing = pushing
        initial = Moment(frozenset(task.problem.init))
        start = _pieces(pushing, initial, {})
        self._centres = {
            square: Point(_BORDER + (x + 0.5) * _SQUARE, _BORDER + (y + 0.5) * _SQUARE)
            for square, (x, y) in _cells(pushing.links, min(start.values())).items()
        }
        self.size = Size(*(max(at[axis] for at in self._centres.values()) + _SQUARE / 2 + _BORDER for axis in (0, 1)))
        self._names = short_labels(task, self._centres) if len(self._centres) <= _MAX_NAMED_SQUARES else {}
        self._walls_at_start = self._walls(initial, start)
        crates = [name for kind, name in start if kind == "crate" and name in task.objects]
        self._labels = short_labels(task, crates) if len(crates) > 1 else {}
        wanted = pushing.crate_at.pairs(part for part in conjuncts(task.goal) if isinstance(part, Atom))
        self._targets = dict.fromkeys(sorted(pushing.targets), "") | {
            square: self._labels.get(crate, "") for crate, square in wanted if crate not in pushing.players
        }
        self._floor = cache(self._draw_floor)

    def _walls(self, moment: Moment, pieces: _Pieces) -> frozenset[str]:
        """A square that is not clear, though nothing is on it, is as good as a wall."""
        if not self._pushing.clear:
            return frozenset()
        return frozenset(self._centres) - moment.flagged(self._pushing.clear) - set(pieces.values())

    def draw(self, moment: Moment, pieces: _Pieces, before: _Pieces) -> str:
        require(set(pieces.values()) <= self._centres.keys())
        parts = [self._floor(self._walls_at_start if moment.partial else self._walls(moment, pieces))]
        moved = {key for key, square in pieces.items() if before.get(key) != square}
        vacated = {before[key] for key in moved if key in before} - set(pieces.values())
        parts += [marks.ghost(self._spot(square), _PIECE, 21) for square in sorted(vacated)]
        for (kind, name), square in sorted(pieces.items()):
            face = _PLAYER if kind == "player" else self._crate(name, square)
            radius = 25 if kind == "player" else 9
            halo = marks.halo(_PIECE, moved=(kind, name) in moved, blamed=name in moment.blamed, radius=radius)
            parts.append(svg.movable(f"{kind}:{name}", self._spot(square), face + halo))
        ring = marks.halo(Size(_SQUARE - 9, _SQUARE - 9), blamed=True)
        parts += [svg.placed(self._centres[name], ring) for name in sorted(moment.blamed) if name in self._centres]
        return "".join(parts)

    def _spot(self, square: str) -> Point:
        x, y = self._centres[square]
        return Point(x, y + _DROP if self._names else y)

    def _draw_floor(self, walls: frozenset[str]) -> str:
        floor = {square: at for square, at in self._centres.items() if square not in walls}
        tiles = "".join(f"M{x - 36:.0f} {y - 36:.0f}h72v72h-72z" for x, y in floor.values())
        inset = _BORDER - 14
        frame = Size(self.size.width - 2 * inset, self.size.height - 2 * inset)
        names = (
            svg.text(
                svg.shortened(self._names[square], _SQUARE - 10, 15), x - 32, y - 26, 15, svg.MUTED, anchor="start"
            )
            for square, (x, y) in floor.items()
            if self._names
        )
        return (
            svg.rect(inset, inset, *frame, 12, fill=svg.MUTED, opacity="0.6")
            + svg.element("path", d=tiles, fill=svg.PANEL, stroke=svg.LINE, stroke_width=1.5)
            + "".join(names)
            + "".join(self._target(square) for square in self._targets if square in floor)
        )

    def _target(self, square: str) -> str:
        label = svg.shortened(self._targets[square], 28, 17, bold=True)
        centre = svg.text(label, 0, 0, 17, svg.GOOD, bold=True) if label else svg.circle(0, 0, 6, fill=svg.GOOD)
        return svg.placed(
            self._spot(square), svg.circle(0, 0, 16, fill="none", stroke=svg.GOOD, stroke_width=3) + centre
        )

    def _crate(self, name: str, square: str) -> str:
        label = self._labels.get(name, "")
        home = square in self._targets and self._targets[square] in ("", label)
        fitted = svg.shortened(label, 32, 19, bold=True)
        return (
            svg.box(_PIECE, 6, fill="#e9b266", stroke="#8a5a22", stroke_width=2)
            + (svg.text(fitted, 0, 0, 19, DARK, bold=True) if label else _BRACES)
            + (marks.tick(Point(19, 17), 10) if home else "")
        )


_BRACES = svg.stroke("M-14-14h28v28h-28zl28 28m0-28l-28 28", "#8a5a22", 2)
_PLAYER = (
    svg.circle(0, 0, 20, fill="#7db7f5", stroke="#2c5f9e", stroke_width=2)
    + svg.stroke("M-7-6v2M7-6v2", DARK, 4.5)
    + svg.stroke("M-8 6q8 7 16 0", DARK, 2.5)
)
