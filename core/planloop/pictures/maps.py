"""Lays out the places of a picture of boxes: on a grid where they form one, along their roads, or by region."""

from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate

from planloop.pictures import svg
from planloop.pictures.captions import FONT, line
from planloop.pictures.cells import Cell, cells_by_search
from planloop.pictures.figures import Figure, assembled, largest, packed, space
from planloop.pictures.graphs import Edge, Pen
from planloop.pictures.labels import number_text
from planloop.pictures.roles import Node, Roles
from planloop.pictures.svg import Point, Size
from planloop.planning.expressions import FunctionTerm
from planloop.planning.task import Task

ROAD_STYLES = {"solid": None, "dashed": "7 5", "dotted": "1 5"}
_PAVED = [Pen(svg.LINE, 9), Pen(svg.PAPER, 1.3, "5 7")]


class Map:
    """The places that are shown, and the `roads` among them. `names` has the predicate of each of the `ROAD_STYLES`.

    If the roads form a grid, `cells` has each place's. A road for vehicles is `paved`: wide, with a centre line.
    """

    def __init__(self, task: Task, roles: Roles, places: Sequence[str], *, paved: bool) -> None:
        self.roads: list[Edge] = []
        self.names: list[str] = []
        links: list[tuple[str, str]] = []
        # Graphviz ranks places along their roads. The few of a map with vehicles read best in the problem's own order.
        order = places if paved else sorted(places)
        for name, everywhere in roles.roads.items():
            pairs = {pair for pair in everywhere if pair[0] in places and pair[1] in places}
            lengths = _lengths(task, pairs)
            ends = {place for pair in everywhere for place in pair}
            # Roads from every place to every other say nothing, and only a few leave room to read their lengths.
            most = 4 if lengths else 2 if paved and ends == roles.places else 3
            is_clutter = len(ends) > most and len(everywhere) == len(ends) * (len(ends) - 1)
            if not pairs or is_clutter or len(self.names) == len(ROAD_STYLES):
                continue
            pens = [Pen(svg.MUTED, 2.2, list(ROAD_STYLES.values())[len(self.names)])]
            for origin, target in sorted(pairs):
                length = lengths.get((origin, target))
                two_way = (target, origin) in pairs and length == lengths.get((target, origin))
                if not two_way or order.index(origin) < order.index(target):
                    own_pens = _PAVED if paved and two_way and not self.names else pens
                    label = line(length, bold=paved) if length else None
                    links.append((origin, target))
                    self.roads.append(
                        Edge(Node("object", origin), Node("object", target), own_pens, not two_way, label)
                    )
            self.names.append(name)
        # A grid has no room for two roads side by side.
        cells = cells_by_search(places, links) if len(set(map(frozenset, links))) == len(links) else {}
        self.cells = {Node("object", place): cell for place, cell in cells.items()}


def _lengths(task: Task, roads: Collection[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """The values of the static function that every road has, if there is just one."""
    values, static = task.problem.values, (name for name in task.domain.functions if name not in task.fluents)
    fitting = [name for name in static if all(FunctionTerm(name, road) in values for road in roads)]
    return {road: number_text(values[FunctionTerm(fitting[0], road)]) for road in roads} if len(fitting) == 1 else {}


def grid_gap(roads: Sequence[Edge]) -> Size:
    """The room that these roads and their labels need between a grid's columns, and between its rows."""
    gap: float = 16 if any(road.arrow or road.pens is _PAVED for road in roads) else 9
    labels = (Size(road.label.size.width + 16, road.label.size.height) for road in roads if road.label)
    return largest([Size(gap, gap), *labels])


def on_grid(cells: Mapping[Node, Cell], sizes: Mapping[Node, Size], roads: Sequence[Edge]) -> Figure:
    """Each column is as wide, and each row as tall, as its largest place. A wall is a gap with no road across."""
    across, down = grid_gap(roads)
    widths, heights = ([12.0] * (max(axis) + 1) for axis in zip(*cells.values(), strict=True))
    for box, (x, y) in cells.items():
        widths[x], heights[y] = max(widths[x], sizes[box].width), max(heights[y], sizes[box].height)
    lefts = [0.0, *accumulate(width + across for width in widths)]
    tops = [0.0, *accumulate(height + down for height in heights)]
    parts = [(Point(lefts[x], tops[y]), space(Size(widths[x], heights[y]), box)) for box, (x, y) in cells.items()]
    grid = assembled(Size(lefts[-1] - across, tops[-1] - down), parts)
    return Figure(grid.size, "".join(road.straight(grid.spots) for road in roads), grid.spots)


def in_region(title: str, sizes: Mapping[Node, Size], frame: Size) -> Figure:
    """The places of one region, equally wide, within a border that has its name."""
    width = max(size.width for size in sizes.values())
    inner = packed([space(Size(width, size.height), place) for place, size in sizes.items()], frame, 5)
    size = Size(inner.size.width + 10, inner.size.height + 27)
    border = svg.rect(0, 0, *size, 10, fill="none", stroke=svg.LINE, stroke_width=2)
    name = svg.text(svg.shortened(title, width, FONT, bold=True), size.width / 2, 12, FONT, svg.MUTED, bold=True)
    return assembled(size, [(Point(5, 22), inner)], border + name)
