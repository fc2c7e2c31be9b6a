"""Figures joined by edges. Graphviz places them. It sees only numbers and sizes, so no user's text ever reaches DOT."""

import math
import threading
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from planloop.pictures import svg
from planloop.pictures.figures import Figure, assembled, overflow, packed
from planloop.pictures.svg import Point, Rect, Size

Flow: TypeAlias = Literal["LR", "TB", "free"]
"""Ranks from left to right or downwards; or no ranks, with distances that follow the graph's."""

_POINTS_PER_INCH = 72
_ARROW_LENGTH = 9
_SCREEN = Size(16, 10)
# Graphviz keeps global state, and Streamlit draws from one thread for each visitor.
_GRAPHVIZ = threading.Lock()


class Pen(NamedTuple):
    colour: str
    width: float
    dashes: str | None = None


class Edge(NamedTuple):
    """A line between two nodes, which is drawn once with each of its pens."""

    tail: Hashable
    head: Hashable
    pens: Sequence[Pen]
    arrow: bool = True
    label: Figure | None = None

    def along(self, spline: Sequence[Point]) -> str:
        """The edge along a cubic Bézier spline: a start, and then three points for each curve."""
        *points, end = spline
        arrowhead = ""
        if self.arrow:
            tip, end = end, end.towards(points[-1], _ARROW_LENGTH)
            across = Point((end.y - tip.y) * 0.55, (tip.x - end.x) * 0.55)
            corners = (*tip, end.x + across.x, end.y + across.y, end.x - across.x, end.y - across.y)
            arrowhead = svg.element("polygon", points=" ".join(map(svg.number, corners)), fill=self.pens[0].colour)
        start, *rest = (f"{svg.number(x)} {svg.number(y)}" for x, y in (*points, end))
        return "".join(svg.stroke(f"M{start}C{' '.join(rest)}", *pen) for pen in self.pens) + arrowhead

    def straight(self, spots: Mapping[Any, Rect], inset: float = 0) -> str:
        """The edge from the border of its tail's spot to that of its head's, or from `inset` within them."""
        tail, head = spots[self.tail], spots[self.head]
        dx, dy = abs(tail.centre.x - head.centre.x), abs(tail.centre.y - head.centre.y)
        start, end = (
            one.centre.towards(other.centre, math.hypot(dx, dy) / max(2 * dx / one.width, 2 * dy / one.height) - inset)
            for one, other in ((tail, head), (head, tail))
        )
        markup = self.along([start, start, start, end])
        if self.label:
            width, height = self.label.size
            plate = svg.rect(0, 2, width, height - 4, 4, fill=svg.PAPER) + self.label.markup
            # Beside an upright edge, the label needs no more room between two rows than its own height.
            left = (start.x + end.x) / 2 + (_ARROW_LENGTH if dx < dy else -width / 2)
            markup += svg.placed(Point(left, (start.y + end.y - height) / 2), plate)
        return markup


def draw_graph(
    nodes: Mapping[Any, Figure], edges: Sequence[Edge], flows: Sequence[Flow] = ("LR", "TB"), gap: float = 22
) -> Figure:
    """Of the layouts in the given flows, the one that can be shown largest on the screen."""
    layouts = []
    for flow in flows:
        # Graphviz would pack the unconnected parts loosely, and misplace their labels.
        parts = [_lay_out(own, [e for e in edges if e.tail in own], flow, gap) for own in _components(nodes, edges)]
        layouts.append(packed(sorted(parts, key=lambda part: -part.size.height), _SCREEN, gap))
    return min(layouts, key=lambda layout: overflow(layout.size, _SCREEN))


def _components(nodes: Mapping[Any, Figure], edges: Sequence[Edge]) -> list[dict[Any, Figure]]:
    linked = {key: frozenset([key]) for key in nodes}
    for edge in edges:
        merged = linked[edge.tail] | linked[edge.head]
        linked.update(dict.fromkeys(merged, merged))
    return [{key: nodes[key] for key in nodes if key in part} for part in dict.fromkeys(linked.values())]


def _lay_out(nodes: Mapping[Any, Figure], edges: Sequence[Edge], flow: Flow, gap: float) -> Figure:
    import pygraphviz

    with _GRAPHVIZ, pygraphviz.AGraph(string=_dot_source(nodes, edges, flow, gap)) as graph:
        graph.layout(prog="neato" if flow == "free" else "dot")
        left, bottom, right, top = map(float, graph.graph_attr["bb"].split(","))
        centres = [graph.get_node(number).attr["pos"] for number in range(len(nodes))]
        routes = {int(edge.attr["id"]): (edge.attr["pos"], edge.attr["lp"]) for edge in graph.edges()}

    def point(written: str) -> Point:
        x, y = map(float, written.split(","))
        return Point(x - left, top - y)

    parts, lines = list(zip(map(point, centres), nodes.values(), strict=True)), ""
    for number, edge in enumerate(edges):
        spline, label_centre = routes[number]
        lines += edge.along([point(each) for each in spline.split(";")[0].split()]) if spline else ""
        if edge.label and label_centre:
            parts.append((point(label_centre), edge.label))
    placed = ((Point(x - part.size.width / 2, y - part.size.height / 2), part) for (x, y), part in parts)
    return assembled(Size(right - left, top - bottom), placed, lines)


def _dot_source(nodes: Mapping[Any, Figure], edges: Sequence[Edge], flow: Flow, gap: float) -> str:
    import graphviz

    graph = graphviz.Digraph(node_attr={"shape": "box", "fixedsize": "true", "label": ""}, edge_attr={"dir": "none"})
    if flow == "free":
        graph.attr(overlap="vpsc", sep=f"+{gap / 2}", splines="line", start="1")
        graph.edge_attr["len"] = _inches(max(max(node.size) for node in nodes.values()) + gap * 1.5)
    else:
        graph.attr(rankdir=flow, nodesep=_inches(gap), ranksep=_inches(gap * 1.5), nslimit="4", mclimit="0.5")
    names = {key: str(number) for number, key in enumerate(nodes)}
    for key, node in nodes.items():
        graph.node(names[key], width=_inches(node.size.width), height=_inches(node.size.height))
    for number, edge in enumerate(edges):
        graph.edge(names[edge.tail], names[edge.head], edge.label and _spacer(edge.label.size), id=str(number))
    return str(graph.source)


def _inches(points: float) -> str:
    return f"{points / _POINTS_PER_INCH:.3f}"


def _spacer(size: Size) -> str:
    """An empty label of an exact size, which does not depend on the fonts that Graphviz can find."""
    cell = f'<td width="{math.ceil(size.width)}" height="{math.ceil(size.height)}"></td>'
    return f'<<table border="0" cellpadding="0" cellspacing="0"><tr>{cell}</tr></table>>'
