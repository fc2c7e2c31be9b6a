"""The landmark graph: the facts that every solution passes through, in their order."""

from collections.abc import Sequence

from planloop.language import wording_of
from planloop.pictures import marks, svg
from planloop.pictures.captions import LEAST_WIDTH, graph_document, paragraph
from planloop.pictures.figures import Figure, padded
from planloop.pictures.graphs import Edge, Pen, draw_graph
from planloop.pictures.svg import Point
from planloop.planning.task import Task
from planloop.search import Landmark

_MAX_LANDMARKS = 30


def draw_landmarks(task: Task, landmarks: Sequence[Landmark], *, least_width: float = LEAST_WIDTH) -> str:
    """Each node has `data-reached`: the first state in which it holds, or "". Its tick has `data-tick`."""
    by_urgency = sorted(range(len(landmarks)), key=lambda i: (not landmarks[i].outstanding, landmarks[i].reached == 0))
    shown = sorted(by_urgency[:_MAX_LANDMARKS])
    pens = [Pen(svg.MUTED, 1.8)]
    edges = [Edge(first, index, pens) for index in shown for first in landmarks[index].after if first in shown]
    graph = draw_graph({index: _node(task, landmarks[index]) for index in shown}, edges)
    reached = sum(landmark.reached is not None for landmark in landmarks)
    hidden = len(landmarks) - len(shown)
    remarks = [
        "An arrow means “comes first”." if shown else "No landmarks were found.",
        "Ticked: reached. Dashed: still needed." if shown else "",
        f"{hidden} of {len(landmarks)} landmarks not shown." if hidden else "",
    ]
    return graph_document(graph, f"Landmarks: {reached} of {len(landmarks)} reached", remarks, least_width)


def _node(task: Task, landmark: Landmark) -> Figure:
    words = padded(paragraph(wording_of(task).formula(landmark.fact), 185, 15), 17, 8)
    colour, width, dashes = Pen(svg.WARN, 2.5, "6 5") if landmark.outstanding else Pen(svg.MUTED, 1.5)
    body = svg.rect(0, 0, *words.size, 10, fill=svg.PANEL, stroke=colour, stroke_width=width, stroke_dasharray=dashes)
    if landmark.reached is None:
        return Figure(words.size, svg.element("g", body + words.markup, data_reached=""))
    tick = svg.element("g", marks.tick(Point(words.size.width - 4, 2), 10), data_tick="")
    return Figure(words.size, svg.element("g", body + words.markup + tick, data_reached=str(landmark.reached)))
