"""A plan's causal links: its steps from top to bottom, and an arc from each supplier of a fact to its user.

The order of the steps fixes the layout, so this graph needs no Graphviz.
"""

import math
from collections.abc import Sequence
from itertools import count

from planloop.language import wording_of
from planloop.pictures import marks, svg
from planloop.pictures.captions import Words, graph_document
from planloop.pictures.layout import arrowhead
from planloop.pictures.svg import Point, Size
from planloop.planning import Task
from planloop.validation import CausalLink, Validation, causal_links

_WINDOW = 7
_MAX_NEEDS = 5
_NEED_HEIGHT = 21
_LANE = 15
_FONT = 15
_MARGIN = 18


def draw_causal_links(task: Task, validation: Validation) -> str:
    """Shows the last steps up to the failure or the goal, and any earlier step that made or broke a broken link.

    Each step's node has `data-step`: its number, 0 for the initial state, or "goal".
    """
    links = causal_links(task, validation)
    goal = len(validation.plan) + 1
    last = validation.failed_step or goal
    culprits = [step for link in links if _is_broken(link) for step in (link.broken_by, link.producer) if step]
    rows = sorted({0, *culprits[:6], *range(max(last - _WINDOW, 0), last + 1)})
    needs: dict[int, list[CausalLink]] = {row: [] for row in rows}
    for link in dict.fromkeys(sorted(links, key=lambda link: not _is_broken(link))):
        if (link.consumer or goal) in needs:
            needs[link.consumer or goal].append(link)
    chart = _Chart(task, validation, needs)
    broken = sum(map(_is_broken, links))
    hidden = last + 1 - len(rows)
    remarks = [
        "Each arrow leads from a step to a later need that it supplies.",
        f"Earlier steps not shown: {hidden}." if hidden else "",
    ]
    return graph_document(chart.size, f"Causal links: {broken} of {len(links)} broken", chart.draw(), remarks)


def _is_broken(link: CausalLink) -> bool:
    return link.producer is None or link.broken_by is not None


class _Chart:
    """A row for each step: the facts that it needs, and then the step itself. Arcs run down lanes on the left."""

    def __init__(self, task: Task, validation: Validation, needs: dict[int, list[CausalLink]]) -> None:
        self._wording, self._validation = wording_of(task), validation
        self._surplus = {row: max(len(links) - _MAX_NEEDS, 0) for row, links in needs.items()}
        self._needs = {row: links[:_MAX_NEEDS] for row, links in needs.items()}
        self._titles = {row: Words(self._title(row), 250, 16) for row in needs}
        self._tops, self._heights, y = {}, {}, float(_MARGIN)
        for row, links in self._needs.items():
            lines = len(links) + bool(self._surplus[row])
            if row > 0 and row - 1 not in needs:
                y += 18  # A wider gap stands for the steps that are left out.
            self._tops[row] = y
            self._heights[row] = max(lines * _NEED_HEIGHT, self._titles[row].size.height) + 12
            y += self._heights[row] + 18
        self._lanes = self._assign_lanes()
        self._left = _MARGIN + 16 + (max(self._lanes.values(), default=0) + 1) * _LANE
        self._title_width = max(title.size.width for title in self._titles.values()) + 30
        widths = (svg.text_width(self._need(link), _FONT, bold=True) for own in self._needs.values() for link in own)
        self._need_width = max([90, *widths]) + 26
        self.size = Size(self._left + self._need_width + self._title_width + _MARGIN + 8, y)

    def _title(self, row: int) -> str:
        if 0 < row <= len(self._validation.plan):
            return f"{row}. {self._wording.step(self._validation.plan[row - 1])}"
        return "The goal" if row else "The initial state"

    def _need(self, link: CausalLink) -> str:
        words = svg.shortened(self._wording.formula(link.literal), 340, _FONT)
        if link.producer is None:
            return f"✗ {words}: never held"
        if link.broken_by is not None:
            return f"✗ {words}: undone " + (f"by step {link.broken_by}" if link.broken_by else "at a set time")
        return (
            words
            if link.producer in self._needs and link.producer < (link.consumer or math.inf)
            else f"{words} (from step {link.producer})"
        )

    def _assign_lanes(self) -> dict[int, int]:
        """Arcs from one step share a lane, and short ones lie nearest."""
        ends = {link.producer: row for row, links in self._needs.items() for link in links}
        spans = {first: ends[first] for first in self._needs if first in ends}
        lanes: dict[int, int] = {}
        for first in sorted(spans, key=lambda first: spans[first] - first):
            taken = {lane for other, lane in lanes.items() if other < spans[first] and first < spans[other]}
            lanes[first] = next(lane for lane in count() if lane not in taken)
        return lanes

    def draw(self) -> str:
        arcs = [
            (_is_broken(link), self._arc(link.producer, self._need_y(row, line), link))
            for row, links in self._needs.items()
            for line, link in enumerate(links)
            if link.producer is not None and link.producer in self._lanes and link.producer < row
        ]
        rows = (self._row(row, links) for row, links in self._needs.items())
        return "".join(rows) + "".join(arc for _, arc in sorted(arcs))

    def _need_y(self, row: int, line: int) -> float:
        return self._tops[row] + 6 + (line + 0.5) * _NEED_HEIGHT

    def _arc(self, producer: int, y: float, link: CausalLink) -> str:
        lane = self._left - 16 - (self._lanes[producer] + 0.5) * _LANE
        start, end = self._tops[producer] + self._heights[producer], self._left - 9
        path = f"M{self._left + 16:.0f} {start:.0f}q0 6-6 6H{lane + 8:.0f}q-8 0-8 8V{y - 8:.0f}q0 8 8 8H{end:.0f}"
        colour, width, dashes = (svg.BAD, 3, "6 6") if link.broken_by else (svg.MUTED, 1.6, None)
        arc = svg.stroke(path, colour, width, dashes) + arrowhead(Point(end, y), Point(self._left, y), colour)
        if link.broken_by in self._tops:
            arc += marks.cross(Point(lane, self._tops[link.broken_by] + self._heights[link.broken_by] / 2))
        return arc

    def _row(self, row: int, links: Sequence[CausalLink]) -> str:
        validation, top, height = self._validation, self._tops[row], self._heights[row]
        is_goal = row > len(validation.plan)
        failed = row == validation.failed_step or (is_goal and not validation.valid)
        border = svg.BAD if failed else svg.GOOD if is_goal else svg.LINE
        width, divide = self._need_width + self._title_width, self._left + self._need_width
        parts = [svg.rect(self._left, top, width, height, 9, fill=svg.PANEL, stroke=border, stroke_width=2)]
        for line, link in enumerate(links):
            broken, y = _is_broken(link), self._need_y(row, line)
            colour = svg.BAD if broken else svg.MUTED
            parts.append(svg.text(self._need(link), self._left + 10, y, _FONT, colour, bold=broken, anchor="start"))
        if self._surplus[row]:
            more, y = f"and {self._surplus[row]} more", self._need_y(row, len(links))
            parts.append(svg.text(more, self._left + 10, y, _FONT, svg.MUTED, anchor="start"))
        parts.append(svg.stroke(f"M{divide:.0f} {top + 7:.0f}v{height - 14:.0f}", svg.LINE, 1.5))
        parts.append(svg.placed(Point(divide + self._title_width / 2, top + height / 2), self._titles[row].draw()))
        if failed or is_goal:
            parts.append((marks.cross if failed else marks.tick)(Point(self._left + width - 2, top + 2)))
        return svg.element("g", "".join(parts), data_step="goal" if is_goal else str(row))
