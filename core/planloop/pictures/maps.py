"""Lays out the places of a picture of boxes: on a grid where they form one, along their roads, or by region."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from planloop.pictures import svg
from planloop.pictures.labels import number_text
from planloop.pictures.layout import Arc, Route, lay_out
from planloop.pictures.packing import Cell, as_grid, as_winding_line, packed
from planloop.pictures.roles import Node
from planloop.pictures.selection import Selection
from planloop.pictures.svg import Point, Size
from planloop.planning import FunctionTerm, Task

FONT = 14
MARGIN = 7
ROAD_STYLES: Sequence[tuple[str, str | None]] = (("solid", None), ("dashed", "7 5"), ("dotted", "1 5"))

_MAX_STRAIGHT = 4
_GRID_GAP = 9
_ARROW_GAP = 16
_REGION_CORNER = Point(7, 26)


@dataclass(frozen=True)
class Territory:
    """The top left corner and the size of each place, which on a grid may have grown, and the roads behind them."""

    size: Size
    boxes: Mapping[Node, tuple[Point, Size]]
    backdrop: str = ""


@dataclass(frozen=True)
class Road:
    ends: tuple[Node, Node]
    one_way: bool
    style: int
    length: str

    def draw(self, route: Route, paved: bool) -> str:
        """A paved road is wide, with a centre line. Only one kind can be, and only if it needs no arrow."""
        if paved and not self.one_way and self.style == 0:
            line = route.draw(svg.LINE, 9) + route.draw(svg.PAPER, 1.3, "5 7")
        else:
            line = route.draw(svg.MUTED, 2.2, ROAD_STYLES[self.style][1])
        return line + (svg.text(self.length, *route.label, FONT, bold=paved) if self.length else "")


def roads_of(selection: Selection) -> tuple[list[Road], list[str]]:
    """The roads among the places shown, and the predicate of each style."""
    shown, roads, names = set(selection.places), list[Road](), list[str]()
    for name, everywhere in selection.roles.roads.items():
        pairs = {pair for pair in everywhere if shown.issuperset(pair)}
        lengths = _lengths(selection.task, pairs)
        ends = len({place for pair in everywhere for place in pair})
        # Roads from every place to every other say nothing, and only a few leave room to read their lengths.
        most = 4 if lengths else 2 if ends == len(selection.roles.places) else 3
        is_clutter = ends > most and len(everywhere) == ends * (ends - 1)
        if pairs and not is_clutter and len(names) < len(ROAD_STYLES):
            for pair in sorted(pairs):
                two_way = pair[::-1] in pairs and lengths.get(pair) == lengths.get(pair[::-1])
                if not two_way or pair[0] < pair[1]:
                    nodes = Node("object", pair[0]), Node("object", pair[1])
                    roads.append(Road(nodes, not two_way, len(names), lengths.get(pair, "")))
            names.append(name)
    return roads, names


def _lengths(task: Task, roads: Collection[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """The values of the static function that every road has, if there is just one."""
    values, static = task.problem.values, (name for name in task.domain.functions if name not in task.fluents)
    fitting = [name for name in static if all(FunctionTerm(name, road) in values for road in roads)]
    return {road: number_text(values[FunctionTerm(fitting[0], road)]) for road in roads} if len(fitting) == 1 else {}


def grid_of(places: Sequence[Node], roads: Sequence[Road]) -> dict[Node, Cell] | None:
    """Cells for places whose roads make squares or one long line, and have no lengths to show."""
    edges = list({frozenset(road.ends): road.ends for road in roads}.values())
    if len(edges) < len(roads) or any(road.length for road in roads):
        return None
    if len(edges) >= len(places):
        return as_grid(places, edges)
    return as_winding_line(places, edges) if len(places) > _MAX_STRAIGHT else None


def on_grid(cells: Mapping[Node, Cell], sizes: Mapping[Node, Size], roads: Sequence[Road], paved: bool) -> Territory:
    """Each column is as wide, and each row as tall, as its largest place. A wall is a gap with no road across."""
    gap = _ARROW_GAP if paved or any(road.one_way for road in roads) else _GRID_GAP
    extents = [
        [
            max((sizes[node][axis] for node, cell in cells.items() if cell[axis] == line), default=12)
            for line in range(max(cell[axis] for cell in cells.values()) + 1)
        ]
        for axis in (0, 1)
    ]
    starts = [list(accumulate((extent + gap for extent in own), initial=0.0)) for own in extents]
    boxes = {
        node: (Point(starts[0][x], starts[1][y]), Size(extents[0][x], extents[1][y])) for node, (x, y) in cells.items()
    }
    backdrop = "".join(
        road.draw(straight(boxes[road.ends[0]], boxes[road.ends[1]], arrow=road.one_way), paved) for road in roads
    )
    return Territory(Size(starts[0][-1] - gap, starts[1][-1] - gap), boxes, backdrop)


def along_roads(sizes: Mapping[Node, Size], roads: Sequence[Road], frame: Size, paved: bool) -> Territory:
    index = {place: number for number, place in enumerate(sizes)}
    rooms = [
        Size(svg.text_width(road.length, FONT) + 6, FONT + (12 if paved else 2)) if road.length else None
        for road in roads
    ]
    arcs = [
        Arc(index[road.ends[0]], index[road.ends[1]], room, road.one_way)
        for road, room in zip(roads, rooms, strict=True)
    ]
    if paved:
        # Graphviz ranks places along the arcs. The few of a map with vehicles read best in the problem's own order.
        arcs = [arc if arc.arrow else arc._replace(tail=min(arc[:2]), head=max(arc[:2])) for arc in arcs]
    layout = lay_out(list(sizes.values()), arcs, ("LR", "TB"), gap=14, screen=frame, margin=2)
    backdrop = "".join(road.draw(route, paved) for road, route in zip(roads, layout.routes, strict=True))
    boxes = {
        place: (Point(x - size.width / 2, y - size.height / 2), size)
        for (place, size), (x, y) in zip(sizes.items(), layout.centres, strict=True)
    }
    return Territory(layout.size, boxes, backdrop)


def in_region(title: str, sizes: Mapping[Node, Size], frame: Size) -> Territory:
    """The places of one region, equally wide, within a border that has its name."""
    width = max(size.width for size in sizes.values())
    widened = [Size(width, size.height) for size in sizes.values()]
    inner, corners = packed(widened, frame, 6)
    size = Size(inner.width + 2 * _REGION_CORNER.x, inner.height + sum(_REGION_CORNER))
    border = svg.rect(0, 0, *size, 10, fill="none", stroke=svg.LINE, stroke_width=2)
    name = svg.text(svg.shortened(title, inner.width, FONT, bold=True), size.width / 2, 14, FONT, svg.MUTED, bold=True)
    spots = zip((corner.shifted(_REGION_CORNER) for corner in corners), widened, strict=True)
    return Territory(size, dict(zip(sizes, spots, strict=True)), border + name)


def straight(origin: tuple[Point, Size], target: tuple[Point, Size], *, arrow: bool, inset: float = 0) -> Route:
    """A line between two boxes, from border to border, or from `inset` within them."""
    first, second = (Point(x + width / 2, y + height / 2) for (x, y), (width, height) in (origin, target))
    dx, dy = second.x - first.x, second.y - first.y
    length = math.hypot(dx, dy)

    def along(distance: float) -> Point:
        return Point(first.x + dx * distance / length, first.y + dy * distance / length)

    def reach(size: Size) -> float:
        return length / max(2 * abs(dx) / size.width, 2 * abs(dy) / size.height) - inset

    start, end = along(reach(origin[1])), along(length - reach(target[1]) - 9 * arrow)
    return Route((start, start, end, end), along(length - reach(target[1])) if arrow else None, start)
