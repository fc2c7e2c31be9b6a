"""Finds the grid that some places form: a column and a row for each, so that linked places are side by side."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import TypeAlias, TypeVar

from planloop.pictures.roles import Pairs
from planloop.pictures.scene import require

Cell: TypeAlias = tuple[int, int]
_Place = TypeVar("_Place")

_COMPASS = {"north|up": (0, -1), "south|down": (0, 1), "west|left": (-1, 0), "east|right": (1, 0)}
_MAX_TRIES = 20_000
_MAX_UNFOLDED = 4


def cells_by_direction(links: Mapping[str, Pairs], first: str) -> dict[str, Cell]:
    """For links that each have a direction. Raises `MisfitError` if no flat grid has them.

    Places that are not connected to the first are left out.
    """
    require(1 <= len(links) <= 4)
    neighbours: dict[str, list[tuple[str, Cell]]] = {}
    for direction, (dx, dy) in _offsets(links).items():
        for origin, target in links[direction]:
            neighbours.setdefault(origin, []).append((target, (dx, dy)))
            neighbours.setdefault(target, []).append((origin, (-dx, -dy)))
    cells, waiting = {first: (0, 0)}, [first]
    for place in waiting:
        for other, (dx, dy) in neighbours.get(place, ()):
            cell = (cells[place][0] + dx, cells[place][1] + dy)
            if other not in cells:
                waiting.append(other)
            require(cells.setdefault(other, cell) == cell)
    require(len(set(cells.values())) == len(cells))
    return from_corner(dict(sorted(cells.items())))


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


def cells_by_search(places: Sequence[str], links: Iterable[tuple[str, str]]) -> dict[str, Cell]:
    """For links with no direction. The result is empty unless they make squares, or one long line, which is folded."""
    neighbours: dict[str, set[str]] = {place: set() for place in places}
    for one, other in links:
        neighbours[one].add(other)
        neighbours[other].add(one)
    degrees = [len(near) for near in neighbours.values()]
    if len(places) < _MAX_UNFOLDED or max(degrees) > 4:
        return {}
    if sum(degrees) >= 2 * len(places):
        return _squares(neighbours)
    line = _by_connection(neighbours, places[degrees.index(min(degrees))])
    if max(degrees) > 2 or len(line) <= _MAX_UNFOLDED:
        return {}
    width = math.ceil(math.sqrt(len(line)))
    spots = (divmod(index, width) for index in range(len(line)))
    return {place: (width - 1 - x if y % 2 else x, y) for place, (y, x) in zip(line, spots, strict=True)}


def _squares(neighbours: Mapping[str, set[str]]) -> dict[str, Cell]:
    """Gives each place in turn the free cell beside all its placed neighbours that adds least area, and backtracks."""
    order = _by_connection(neighbours, max(neighbours, key=lambda place: len(neighbours[place])))
    tries = count()

    def complete(cells: dict[str, Cell]) -> dict[str, Cell]:
        if len(cells) == len(order):
            return cells
        place = order[len(cells)]
        near = [cells[other] for other in neighbours[place] if other in cells]
        beside = set.intersection(*({(x + dx, y + dy) for dx, dy in _COMPASS.values()} for x, y in near))
        for cell in sorted(beside - set(cells.values()), key=lambda cell: (_area([cell, *cells.values()]), cell)):
            if next(tries) < _MAX_TRIES and (found := complete(cells | {place: cell})):
                return found
        return {}

    if not order or not (cells := complete({order[0]: (0, 0)})):
        return {}
    # Of the grid's eight turns and mirror images, take a flat one with its first places towards the top left.
    turns = [
        from_corner({place: (across * cells[place][axis], down * cells[place][1 - axis]) for place in neighbours})
        for axis in (0, 1)
        for across in (1, -1)
        for down in (1, -1)
    ]
    return min(turns, key=lambda turn: (max(y for _, y in turn.values()), [(y, x) for x, y in turn.values()]))


def _area(cells: Sequence[Cell]) -> int:
    return math.prod(max(axis) - min(axis) + 1 for axis in zip(*cells, strict=True))


def _by_connection(neighbours: Mapping[str, set[str]], first: str) -> list[str]:
    """The places, each next one being that with the most neighbours so far. Empty if they are not all connected."""
    order = [first]
    while len(order) < len(neighbours):
        links = [other for place in order for other in sorted(neighbours[place].difference(order))]
        if not links:
            return []
        order.append(max(links, key=links.count))
    return order


def from_corner(cells: Mapping[_Place, Cell]) -> dict[_Place, Cell]:
    """The same cells, counted from the leftmost column and the top row."""
    left, top = (min(cell[axis] for cell in cells.values()) for axis in (0, 1))
    return {place: (x - left, y - top) for place, (x, y) in cells.items()}
