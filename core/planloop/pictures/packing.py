"""Rectangles on the page: in steady slots, in rows, packed into a frame, or on the grid that a graph forms."""

import math
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from itertools import count
from typing import TypeAlias, TypeVar

from planloop.pictures.svg import Point, Size

Cell: TypeAlias = tuple[int, int]
Vertex = TypeVar("Vertex", bound=Hashable)

Key = TypeVar("Key", bound=Hashable)

_MAX_TRIES = 20_000
_DIRECTIONS = ((1, 0), (0, 1), (-1, 0), (0, -1))


def steady_slots(occupants: Iterable[Iterable[Key]]) -> list[dict[Key, int]]:
    """Numbers each moment's occupants. One that stays keeps its slot; one that returns has it back if it is free."""
    seatings: list[dict[Key, int]] = []
    current: dict[Key, int] = {}
    last_seat: dict[Key, int] = {}
    for present in map(list, occupants):
        current = {key: current[key] for key in present if key in current}
        taken = set(current.values())
        for key in present:
            if key not in current:
                if key not in last_seat or last_seat[key] in taken:
                    last_seat[key] = next(slot for slot in count() if slot not in taken)
                current[key] = last_seat[key]
                taken.add(current[key])
        seatings.append(current)
    return seatings


def in_rows(sizes: Sequence[Size], room: float, gap: float, standing: bool = False) -> tuple[Size, list[Point]]:
    """The top left corners of the rectangles, set like words in lines, from their top or `standing` on their floor."""
    rows: list[list[Size]] = [[]]
    for size in sizes:
        if rows[-1] and sum(each.width + gap for each in rows[-1]) + size.width > room:
            rows.append([])
        rows[-1].append(size)
    corners, width, y = [], 0.0, 0.0
    for row in rows:
        x, height = 0.0, max((size.height for size in row), default=0)
        for size in row:
            corners.append(Point(x, y + (height - size.height) * standing))
            x += size.width + gap
        width, y = max(width, x - gap), y + height + gap
    return Size(width, y - gap), corners


def overflow(size: Size, frame: Size) -> float:
    """How many times larger than the frame a picture is, in the direction in which it is most so."""
    return max(size.width / frame.width, size.height / frame.height)


def packed(sizes: Sequence[Size], frame: Size, gap: float) -> tuple[Size, list[Point]]:
    """The top left corners of the rectangles, in their order from the top left, in a shape like the frame's."""
    if not sizes:
        return Size(0, 0), []
    widest = max(size.width for size in sizes)
    area = sum((size.width + gap) * (size.height + gap) for size in sizes)
    ideal = (area * frame.width / frame.height) ** 0.5
    rooms = sorted({max(widest, ideal * factor) for factor in (0.8, 0.9, 1, 1.1, 1.2, 1.35, 1.5, 1.8)})
    return min((_top_left_first(sizes, room, gap) for room in rooms), key=lambda found: overflow(found[0], frame))


def _top_left_first(sizes: Sequence[Size], room: float, gap: float) -> tuple[Size, list[Point]]:
    """Puts each rectangle as high up as it can go within the width `room`, and then as far left."""
    placed: list[tuple[float, float, float, float]] = []
    for width, height in sizes:
        spots = [
            (max((bottom for left, _, right, bottom in placed if left < x + width + gap and x < right), default=0), x)
            for x in {0, *(right for _, _, right, _ in placed)}
            if x + width <= room + 0.1
        ]
        y, x = min(spots)
        placed.append((x, y, x + width + gap, y + height + gap))
    size = Size(max(each[2] for each in placed) - gap, max(each[3] for each in placed) - gap)
    return size, [Point(left, top) for left, top, _, _ in placed]


def as_grid(vertices: Sequence[Vertex], edges: Collection[tuple[Vertex, Vertex]]) -> dict[Vertex, Cell] | None:
    """A column and a row for each vertex such that every edge joins neighbouring cells; None if none is found.

    The grid is no taller than it is wide, and has its first vertices towards the top left.
    """
    neighbours = _neighbours(vertices, edges)
    if any(len(each) > 4 for each in neighbours.values()):
        return None
    order = _by_connection(neighbours)
    cells = order and _embedded(order, neighbours)
    if not cells:
        return None
    turns = [
        {vertex: (across * cell[axis], down * cell[1 - axis]) for vertex, cell in cells.items()}
        for axis in (0, 1)
        for across in (1, -1)
        for down in (1, -1)
    ]
    options = [from_corner({vertex: turned[vertex] for vertex in vertices}) for turned in turns]
    return min(options, key=lambda each: (max(y for _, y in each.values()), [(y, x) for x, y in each.values()]))


def from_corner(cells: Mapping[Vertex, Cell]) -> dict[Vertex, Cell]:
    """The same cells, counted from the leftmost column and the top row."""
    left, top = (min(cell[axis] for cell in cells.values()) for axis in (0, 1))
    return {vertex: (x - left, y - top) for vertex, (x, y) in cells.items()}


def as_winding_line(vertices: Sequence[Vertex], edges: Collection[tuple[Vertex, Vertex]]) -> dict[Vertex, Cell] | None:
    """Cells that fold a path to and fro into rows; None if the graph is no path."""
    neighbours = _neighbours(vertices, edges)
    line = [vertex for vertex in vertices if len(neighbours[vertex]) == 1][:1]
    while line and len(onward := neighbours[line[-1]] - set(line[-2:])) == 1 and len(line) <= len(vertices):
        line += onward
    if len(line) != len(vertices):
        return None
    width = math.ceil(math.sqrt(len(line)))
    spots = (divmod(index, width) for index in range(len(line)))
    return {vertex: (width - 1 - x if y % 2 else x, y) for vertex, (y, x) in zip(line, spots, strict=True)}


def _neighbours(vertices: Sequence[Vertex], edges: Collection[tuple[Vertex, Vertex]]) -> dict[Vertex, set[Vertex]]:
    neighbours: dict[Vertex, set[Vertex]] = {vertex: set() for vertex in vertices}
    for first, second in edges:
        neighbours[first].add(second)
        neighbours[second].add(first)
    return neighbours


def _by_connection(neighbours: Mapping[Vertex, set[Vertex]]) -> list[Vertex]:
    """The vertices, each next one being that with the most neighbours so far. Empty if the graph is disconnected."""
    order = [max(neighbours, key=lambda vertex: len(neighbours[vertex]))]
    rank = {order[0]: 0}
    while len(order) < len(neighbours):
        known = {v: [rank[n] for n in near if n in rank] for v, near in neighbours.items() if v not in rank}
        vertex = max(known, key=lambda each: (len(known[each]), -min(known[each], default=0)))
        if not known[vertex]:
            return []
        rank[vertex] = len(order)
        order.append(vertex)
    return order


def _embedded(order: Sequence[Vertex], neighbours: Mapping[Vertex, set[Vertex]]) -> dict[Vertex, Cell] | None:
    """Gives each vertex in turn a free cell beside all its placed neighbours, and backtracks when there is none."""
    cells: dict[Vertex, Cell] = {}
    choices: list[list[Cell]] = [[(0, 0)]]
    for _ in range(_MAX_TRIES):
        vertex = order[len(choices) - 1]
        cells.pop(vertex, None)
        if not choices[-1]:
            choices.pop()
            if not choices:
                return None
            continue
        cells[vertex] = choices[-1].pop()
        if len(cells) == len(order):
            return cells
        near = [cells[each] for each in neighbours[order[len(choices)]] if each in cells]
        free = set.intersection(*({(x + dx, y + dy) for dx, dy in _DIRECTIONS} for x, y in near)) - set(cells.values())
        choices.append(sorted(free, key=lambda cell: (-abs(cell[1]), cell)))
    return None
