"""Graph layout by Graphviz. It sees only numbers and sizes, so no user's text ever reaches DOT."""

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from planloop.pictures import svg
from planloop.pictures.packing import overflow, packed
from planloop.pictures.svg import Point, Size

Flow: TypeAlias = Literal["LR", "TB", "free"]
"""Ranks from left to right or downwards; or no ranks, with distances that follow the graph's."""

_POINTS_PER_INCH = 72
_SCREEN = Size(16, 10)
# Graphviz keeps global state, and Streamlit draws from one thread for each visitor.
_GRAPHVIZ = threading.Lock()


class Arc(NamedTuple):
    """Between two nodes, by their indices."""

    tail: int
    head: int
    label: Size | None = None
    arrow: bool = True


class Route(NamedTuple):
    """A cubic spline, the tip of its arrow, and the centre of its label."""

    points: tuple[Point, ...]
    tip: Point | None
    label: Point

    def shifted(self, by: Point) -> "Route":
        points = tuple(point.shifted(by) for point in self.points)
        return Route(points, self.tip and self.tip.shifted(by), self.label.shifted(by))

    def draw(self, colour: str, width: float = 2, dashes: str | None = None) -> str:
        start, *rest = (f"{svg.number(x)} {svg.number(y)}" for x, y in self.points)
        line = svg.stroke(f"M{start}C{' '.join(rest)}", colour, width, dashes)
        return line + (arrowhead(self.points[-1], self.tip, colour) if self.tip else "")


@dataclass(frozen=True)
class Layout:
    size: Size
    centres: tuple[Point, ...]
    routes: tuple[Route, ...]


def arrowhead(base: Point, tip: Point, colour: str) -> str:
    length = math.dist(base, tip) or 1
    across = Point((base.y - tip.y) / length * 5, (tip.x - base.x) / length * 5)
    corners = (tip, (base.x + across.x, base.y + across.y), (base.x - across.x, base.y - across.y))
    return svg.element("polygon", points=" ".join(svg.number(v) for corner in corners for v in corner), fill=colour)


def lay_out(
    nodes: Sequence[Size],
    edges: Sequence[Arc],
    flows: Sequence[Flow] = ("LR", "TB"),
    gap: float = 22,
    screen: Size = _SCREEN,
    margin: float = 18,
) -> Layout:
    """Of the layouts in the given flows, the one that can be shown largest on the screen."""
    parts = _components(len(nodes), edges)
    layouts = (
        _packed([_lay_out_part(part, nodes, edges, flow, gap) for part in parts], parts, edges, screen, margin)
        for flow in flows
    )
    return min(layouts, key=lambda layout: overflow(layout.size, screen))


def _components(node_count: int, edges: Sequence[Arc]) -> list[list[int]]:
    """The connected components. They are laid out one by one, as Graphviz misplaces labels when it packs them."""
    part_of = list(range(node_count))
    for edge in edges:
        kept, merged = sorted((part_of[edge.tail], part_of[edge.head]))
        part_of = [kept if part == merged else part for part in part_of]
    return [[node for node in range(node_count) if part_of[node] == part] for part in sorted(set(part_of))]


def _lay_out_part(part: list[int], nodes: Sequence[Size], edges: Sequence[Arc], flow: Flow, gap: float) -> Layout:
    inner = [
        edge._replace(tail=part.index(edge.tail), head=part.index(edge.head)) for edge in edges if edge.tail in part
    ]
    if not inner:
        size = nodes[part[0]]
        return Layout(size, (Point(size.width / 2, size.height / 2),), ())
    return _run(_dot_source([nodes[node] for node in part], inner, flow, gap), flow, len(part), inner)


def _packed(
    layouts: Sequence[Layout], parts: Sequence[list[int]], edges: Sequence[Arc], screen: Size, margin: float
) -> Layout:
    tallest_first = sorted(range(len(layouts)), key=lambda index: -layouts[index].size.height)
    inner, spots = packed([layouts[index].size for index in tallest_first], screen, max(margin, 8))
    corners = {index: spot.shifted(Point(margin, margin)) for index, spot in zip(tallest_first, spots, strict=True)}
    size = Size(inner.width + 2 * margin, inner.height + 2 * margin)
    centres: dict[int, Point] = {}
    routes: dict[int, Route] = {}
    for index, (layout, part) in enumerate(zip(layouts, parts, strict=True)):
        own_edges = (number for number, edge in enumerate(edges) if edge.tail in part)
        centres.update(zip(part, (centre.shifted(corners[index]) for centre in layout.centres), strict=True))
        routes.update(zip(own_edges, (route.shifted(corners[index]) for route in layout.routes), strict=True))
    return Layout(size, tuple(centres[n] for n in sorted(centres)), tuple(routes[n] for n in sorted(routes)))


def _dot_source(nodes: Sequence[Size], edges: Sequence[Arc], flow: Flow, gap: float) -> str:
    import graphviz

    graph = graphviz.Digraph(node_attr={"shape": "box", "fixedsize": "true", "label": ""})
    if flow == "free":
        graph.attr(overlap="vpsc", sep=f"+{gap / 2}", splines="line", start="1")
        graph.edge_attr["len"] = _inches(max(map(max, nodes)) + gap * 1.5)
    else:
        graph.attr(rankdir=flow, nodesep=_inches(gap), ranksep=_inches(gap * 1.5), nslimit="4", mclimit="0.5")
    for index, size in enumerate(nodes):
        graph.node(f"n{index}", width=_inches(size.width), height=_inches(size.height))
    for index, edge in enumerate(edges):
        room = {"label": _spacer(edge.label)} if edge.label else {}
        direction = "forward" if edge.arrow else "none"
        graph.edge(f"n{edge.tail}", f"n{edge.head}", id=str(index), dir=direction, **room)
    return str(graph.source)


def _inches(points: float) -> str:
    return f"{points / _POINTS_PER_INCH:.3f}"


def _spacer(size: Size) -> str:
    """An empty label of an exact size, which does not depend on the fonts that Graphviz can find."""
    cell = f'<td width="{math.ceil(size.width)}" height="{math.ceil(size.height)}"></td>'
    return f'<<table border="0" cellpadding="0" cellspacing="0"><tr>{cell}</tr></table>>'


def _run(source: str, flow: Flow, node_count: int, edges: Sequence[Arc]) -> Layout:
    import pygraphviz

    with _GRAPHVIZ:
        graph = pygraphviz.AGraph(string=source)
        try:
            graph.layout(prog="neato" if flow == "free" else "dot")
            left, bottom, right, top = map(float, graph.graph_attr["bb"].split(","))
            positions = [graph.get_node(f"n{index}").attr["pos"] for index in range(node_count)]
            splines = {int(edge.attr["id"]): (edge.attr["pos"], edge.attr["lp"]) for edge in graph.edges()}
        finally:
            graph.close()

    def point(written: str) -> Point:
        x, y = map(float, written.removeprefix("e,").split(","))
        return Point(x - left, top - y)

    centres = tuple(map(point, positions))

    def route(edge: Arc, spline: str | None, label: str | None) -> Route:
        parts = spline.split(";")[0].split() if spline else []
        tip = point(parts.pop(0)) if parts and parts[0].startswith("e,") else None
        points = tuple(map(point, parts)) or (centres[edge.tail],) * 2 + (centres[edge.head],) * 2
        return Route(points, tip, point(label) if label else points[len(points) // 2])

    routes = tuple(route(edge, *splines[index]) for index, edge in enumerate(edges))
    return Layout(Size(right - left, top - bottom), centres, routes)
