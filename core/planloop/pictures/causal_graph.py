"""A plan's causal links: its steps from top to bottom, and an arc from each supplier of a fact to its user.

The order of the steps fixes the layout, so this graph needs no Graphviz.
"""

from dataclasses import replace

from planloop.language import wording_of
from planloop.pictures import marks, svg
from planloop.pictures.captions import graph_document, paragraph
from planloop.pictures.figures import Figure, assembled, at_least, in_rows, sharing_slots, space
from planloop.pictures.graphs import Edge, Pen
from planloop.pictures.svg import Point, Rect, Size
from planloop.planning.task import Task
from planloop.validation import CausalLink, Validation, causal_links

_WINDOW = 7
_MAX_NEEDS = 5
_LANE = 15
_FONT = 15
_LINE = 21


def draw_causal_links(task: Task, validation: Validation) -> str:
    """Shows the last steps up to the failure or the goal, and any earlier step that made or broke a broken link.

    Each step's row has `data-step`: its number, 0 for the initial state, or "goal".
    """
    links = causal_links(task, validation)
    broken = [link for link in links if link.producer is None or link.broken_by is not None]
    goal = len(validation.plan) + 1
    last = validation.failed_step or goal
    culprits = [step for link in broken for step in (link.broken_by, link.producer) if step]
    steps = sorted({0, *culprits[:6], *range(max(last - _WINDOW, 0), last + 1)})
    needs: dict[int, list[CausalLink]] = {step: [] for step in steps}
    for link in dict.fromkeys([*broken, *links]):
        if (link.consumer or goal) in needs:
            needs[link.consumer or goal].append(link)
    supplied = {link: step for step in steps for link in needs[step][:_MAX_NEEDS] if link.producer in range(step)}
    arcs = {link: step for link, step in supplied.items() if link.producer in needs}
    lists = {step: _list_needs(task, needs[step], arcs) for step in steps}
    titles = {step: paragraph(_title(task, validation, step), 250, 16) for step in steps}
    divide = max(90, *(each.size.width for each in lists.values())) + 22
    width = divide + max(each.size.width for each in titles.values()) + 30
    rows = []
    for step in steps:
        if step > 0 and step - 1 not in needs:
            rows.append(space(Size(0, 0)))  # A wider gap stands for the steps that are left out.
        rows.append(_row(validation, step, lists[step], titles[step], divide, width))
    hidden = last + 1 - len(steps)
    remarks = [
        "Each arrow leads from a step to a later need that it supplies.",
        f"Earlier steps not shown: {hidden}." if hidden else "",
    ]
    chart = _with_arcs(in_rows(rows, 0, 18), arcs, steps)
    return graph_document(chart, f"Causal links: {len(broken)} of {len(links)} broken", remarks)


def _title(task: Task, validation: Validation, step: int) -> str:
    if 0 < step <= len(validation.plan):
        return f"{step}. {wording_of(task).step(validation.plan[step - 1])}"
    return "The goal" if step else "The initial state"


def _list_needs(task: Task, links: list[CausalLink], arcs: dict[CausalLink, int]) -> Figure:
    """A line for each need, which is the spot of its link. A supplier that no arc leads from is given in words."""
    lines = []
    for link in links[:_MAX_NEEDS]:
        words = svg.shortened(wording_of(task).formula(link.literal), 340, _FONT)
        if link.producer is None:
            words = f"✗ {words}: never held"
        elif link.broken_by is not None:
            words = f"✗ {words}: undone " + (f"by step {link.broken_by}" if link.broken_by else "at a set time")
        elif link not in arcs:
            words = f"{words} (from step {link.producer})"
        lines.append(words)
    if len(links) > _MAX_NEEDS:
        lines.append(f"and {len(links) - _MAX_NEEDS} more")
    markup, spots = "", {}
    for row, (link, words) in enumerate(zip(links, lines, strict=False)):
        colour = svg.BAD if words.startswith("✗") else svg.MUTED
        markup += svg.text(words, 0, (row + 0.5) * _LINE, _FONT, colour, bold=colour == svg.BAD, anchor="start")
        spots[link] = Rect(0, row * _LINE, 0, _LINE)
    width = max((svg.text_width(words, _FONT, bold=True) for words in lines), default=0)
    return Figure(Size(width, len(lines) * _LINE), markup, spots)


def _row(validation: Validation, step: int, needs: Figure, title: Figure, divide: float, width: float) -> Figure:
    """The facts that a step needs, and to the right of the `divide` the step itself."""
    size = Size(width, max(needs.size.height, title.size.height) + 12)
    is_goal = step > len(validation.plan)
    failed = step == validation.failed_step or (is_goal and not validation.valid)
    border = svg.BAD if failed else svg.GOOD if is_goal else svg.LINE
    box = svg.rect(0, 0, *size, 9, fill=svg.PANEL, stroke=border, stroke_width=2)
    box += svg.stroke(f"M{divide:.0f} 7v{size.height - 14:.0f}", svg.LINE, 1.5)
    if failed or is_goal:
        box += (marks.cross if failed else marks.tick)(Point(width - 2, 2))
    title = at_least(title, Size(width - divide, size.height))
    row = assembled(size, [(Point(0, 0), space(size, step)), (Point(8, 6), needs), (Point(divide, 0), title)], box)
    return replace(row, markup=svg.element("g", row.markup, data_step="goal" if is_goal else str(step)))


def _with_arcs(rows: Figure, arcs: dict[CausalLink, int], steps: list[int]) -> Figure:
    """Arcs run down lanes to the left of the rows. Those from one step share a lane, and short ones lie nearest."""
    ends = {link.producer or 0: user for link, user in arcs.items()}
    shortest_first = sorted(ends, key=lambda first: ends[first] - first)
    lanes = sharing_slots(shortest_first, [[first for first in ends if first < step <= ends[first]] for step in steps])
    markup = ""
    for link in sorted(arcs, key=lambda link: link.broken_by is not None):
        x = -16 - _LANE * next(number + 0.5 for number, lane in enumerate(lanes) if link.producer in lane)
        supplier = rows.spots[link.producer]
        top, y = supplier.y + supplier.height, rows.spots[link].centre.y
        pen, end = Pen(svg.BAD, 3, "6 6") if link.broken_by else Pen(svg.MUTED, 1.6), Point(x + 8, y)
        markup += svg.stroke(f"M16 {top:.0f}q0 6-6 6H{x + 8:.0f}q-8 0-8 8V{y - 8:.0f}q0 8 8 8", *pen)
        markup += Edge(link.producer, link, [pen]).along([end, end, end, Point(0, y)])
        if link.broken_by and link.broken_by in rows.spots:
            markup += marks.cross(Point(x, rows.spots[link.broken_by].centre.y))
    left = 16 + max(len(lanes), 1) * _LANE
    chart = replace(rows, markup=rows.markup + markup)
    return assembled(Size(left + rows.size.width, rows.size.height), [(Point(left, 0), chart)])
