"""Pushing, drawn as a walled grid with a player and crates, as in Sokoban."""

from collections.abc import Sequence
from functools import cache
from typing import TypeAlias

from planloop.pictures import marks, svg
from planloop.pictures.cells import cells_by_direction
from planloop.pictures.history import History, Moment
from planloop.pictures.labels import DARK, short_labels
from planloop.pictures.roles import Placement, Pushing, Roles
from planloop.pictures.scene import Drawings, MisfitError, replay, require, steady_slots
from planloop.pictures.svg import Point, Size
from planloop.planning.formulas import Atom, conjuncts
from planloop.planning.task import Task

_Pieces: TypeAlias = dict[tuple[str, str], str]
"""The square of each piece. A piece is "player" or "crate", with its name."""

_MAX_SQUARES = 900
_SQUARE = 72
_BORDER = 26
_PIECE = Size(42, 42)
_DROP = 7
"""Pieces sit below the centre of their square, which leaves room for its name."""
_MAX_NAMED_SQUARES = 100


def draw_grid(task: Task, roles: Roles, history: History) -> Drawings:
    pushing = roles.pushing
    if pushing is None:
        raise MisfitError
    floor = _Floor(task, pushing)
    moments, notes = replay(history, {pushing.player_at.predicate, pushing.crate_at.predicate, pushing.clear})
    pieces = _pieces(pushing, moments)
    require(all(square in floor.centres for own in pieces for square in own.values()))
    return Drawings("grid", floor.size, lambda n: floor.draw(moments[n], pieces[n], pieces[max(n - 1, 0)]), notes)


def _pieces(pushing: Pushing, moments: Sequence[Moment]) -> list[_Pieces]:
    """Each piece must have a square of its own, which is not said to be clear if the piece is a crate."""
    players, crates, found = _named(pushing.player_at, moments), _named(pushing.crate_at, moments), []
    for number, moment in enumerate(moments):
        own = [(("player", name), at) for name, at in players[number] if not pushing.players or name in pushing.players]
        own += [(("crate", name), at) for name, at in crates[number] if name not in pushing.players]
        pieces, clear = dict(own), moment.flagged(pushing.clear)
        require(0 < len(own) == len(pieces) == len(set(pieces.values())))
        require(not (moment.partial and clear) and not any(pieces[key] in clear for key in pieces if key[0] == "crate"))
        found.append(pieces)
    return found


def _named(placement: Placement, moments: Sequence[Moment]) -> list[list[tuple[str, str]]]:
    """Each piece's name and square, at each moment. Nameless pieces are numbered, and keep their numbers."""
    found = [placement.pairs(moment.facts) for moment in moments]
    numbers = steady_slots([square for _, square in pairs] for pairs in found)
    return [[(name or f"#{own[at]}", at) for name, at in pairs] for pairs, own in zip(found, numbers, strict=True)]


class _Floor:
    def __init__(self, task: Task, pushing: Pushing) -> None:
        self._pushing = pushing
        initial = Moment(frozenset(task.problem.init))
        (start,) = _pieces(pushing, [initial])
        cells = cells_by_direction(pushing.links, min(start.values()))
        require(len(cells) <= _MAX_SQUARES)
        self.centres = {
            square: Point(_BORDER + (x + 0.5) * _SQUARE, _BORDER + (y + 0.5) * _SQUARE)
            for square, (x, y) in cells.items()
        }
        self.size = Size(*(max(at[axis] for at in self.centres.values()) + _SQUARE / 2 + _BORDER for axis in (0, 1)))
        self._names = short_labels(task, self.centres) if len(self.centres) <= _MAX_NAMED_SQUARES else {}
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
        return frozenset(self.centres) - moment.flagged(self._pushing.clear) - set(pieces.values())

    def draw(self, moment: Moment, pieces: _Pieces, before: _Pieces) -> str:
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
        parts += [svg.placed(self.centres[name], ring) for name in sorted(moment.blamed) if name in self.centres]
        return "".join(parts)

    def _spot(self, square: str) -> Point:
        x, y = self.centres[square]
        return Point(x, y + _DROP if self._names else y)

    def _draw_floor(self, walls: frozenset[str]) -> str:
        floor = {square: at for square, at in self.centres.items() if square not in walls}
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
