"""The state space of a small task, with a plan's path, the goal states and the dead ends."""

import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

from planloop.language import wording_of
from planloop.pictures import marks, svg
from planloop.pictures.captions import LEAST_WIDTH, graph_document
from planloop.pictures.figures import Figure
from planloop.pictures.graphs import Edge, Pen, draw_graph
from planloop.pictures.history import history_of
from planloop.pictures.inference import roles_of
from planloop.pictures.piles import draw_thumbnails
from planloop.pictures.scene import MisfitError
from planloop.pictures.svg import Point, Size
from planloop.planning.expressions import amount_text
from planloop.planning.state import State
from planloop.planning.task import Task
from planloop.search import StateSpace

_MAX_STATES = 90
_MAX_EDGES = 250
_MAX_THUMBNAILS = 40
_DOT = Size(40, 40)
_START = svg.box(Size(42, 18), 9, fill=svg.INK) + svg.text("start", 0, 0, 13, svg.PAPER, bold=True)


def draw_state_space(task: Task, space: StateSpace, path: Sequence[State], *, least_width: float = LEAST_WIDTH) -> str:
    """A large space is cut to the states nearest the path. A state on the path has `data-state`: its first visit."""
    numbers = {state: number for number, state in enumerate(space.states)}
    walk = [numbers.get(state) for state in path]
    visits = {number: visit for visit, number in reversed(list(enumerate(walk))) if number is not None}
    moves = dict.fromkeys((edge.source, edge.target) for edge in space.edges if edge.source != edge.target)
    shown = _nearest(sorted(visits, key=lambda number: -visits[number]) or [0], list(moves))
    taken = set(pairwise(walk))
    edges = []
    for move in sorted(moves, key=lambda move: move in taken):
        back = move[::-1]
        if move in taken and shown.issuperset(move):
            edges.append(Edge(*move, [Pen(svg.ACCENT, 4.5)]))
        # Two moves that undo each other share one line, unless the plan takes both.
        elif shown.issuperset(move) and (back not in moves or (move < back and back not in taken)):
            edges.append(Edge(*move, [Pen(svg.MUTED, 1.3)], arrow=back not in moves))
    size, faces = _faces(task, space, sorted(shown))
    nodes = {}
    for number, face in zip(sorted(shown), faces, strict=True):
        visit = str(visits[number]) if number in visits else None
        body = _node(task, space, number, size, number in visits, walk[-1:] == [number]) + face
        nodes[number] = Figure(size, svg.placed(Point(size.width / 2, size.height / 2), body, data_state=visit))
    graph = draw_graph(nodes, edges, ("free", "LR", "TB") if len(edges) < 150 else ("free",), gap=20)
    remarks = [
        "Thick arrows: the plan. Double ring: its last state.",
        "Ticked: a goal. Crossed: a dead end.",
        "A number is the cost still to go." if size == _DOT else "",
        f"The {len(shown)} states nearest the plan, of {len(space.states)}." if len(shown) < len(space.states) else "",
    ]
    label = f"State space. States: {len(space.states)}; goals: {len(space.goals)}; dead ends: {len(space.dead_ends)}"
    return graph_document(graph, label, remarks, least_width)


def _nearest(seeds: list[int], moves: list[tuple[int, int]]) -> set[int]:
    """The seeds and then their successors, breadth first, while there is room."""
    successors: dict[int, list[int]] = {}
    for source, target in moves:
        successors.setdefault(source, []).append(target)
    found, edges = seeds[:_MAX_STATES], 0
    for state in found:
        for successor in successors.get(state, ()):
            if successor not in found and len(found) < _MAX_STATES and edges < 2 * _MAX_EDGES:
                found.append(successor)
                edges += len(successors.get(successor, ()))
    return set(found)


def _faces(task: Task, space: StateSpace, shown: list[int]) -> tuple[Size, list[str]]:
    """A thumbnail of each state where they are few and can be drawn; else its distance to the goal."""
    if len(shown) <= _MAX_THUMBNAILS:
        with suppress(MisfitError):
            return draw_thumbnails(task, roles_of(task).piling, history_of(task, [space.states[n] for n in shown]))
    distances = ["∞" if math.isinf(space.distances[n]) else amount_text(space.distances[n]) for n in shown]
    return _DOT, [svg.text(words, 0, 0, min(19, 54 / len(words)), bold=True) for words in distances]


def _node(task: Task, space: StateSpace, number: int, size: Size, on_path: bool, is_last: bool) -> str:
    dead, goal = math.isinf(space.distances[number]), number in space.goals
    border = svg.ACCENT if on_path else svg.BAD if dead else svg.GOOD if goal else svg.MUTED
    radius = 20 if size == _DOT else 10
    facts = [fact for fact in space.states[number] if fact.predicate not in task.static_predicates]
    corner = Point(size.width / 2 - 2, 2 - size.height / 2)
    return (
        svg.tooltip("; ".join(map(wording_of(task).fact, facts[:20])))
        + svg.box(size, radius, fill=svg.PANEL, stroke=border, stroke_width=3.5 if on_path else 1.5)
        + marks.halo(Size(size.width + 5, size.height + 5), moved=is_last, radius=radius + 6)
        + (marks.cross(corner, 9) if dead else marks.tick(corner) if goal else "")
        + (svg.placed(Point(0, size.height / 2 + 4), _START) if number == 0 else "")
    )
