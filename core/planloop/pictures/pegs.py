"""Piles on fixed bases, drawn as discs on pegs, as in the Tower of Hanoi."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from planloop.pictures import marks, svg
from planloop.pictures.history import Moment
from planloop.pictures.labels import in_task_order, label_of, paints, short_labels
from planloop.pictures.piles import arrange, draw_pieces
from planloop.pictures.roles import Piling, Roles
from planloop.pictures.scene import Drawings, MisfitError, require, undrawn_facts
from planloop.pictures.svg import Point, Size
from planloop.planning import Task

_DISC_HEIGHT = 30
_LEVEL = 33
_MARGIN = 18
_FONT = 18


def draw_pegs(task: Task, roles: Roles, moments: Sequence[Moment]) -> Drawings:
    piling = roles.piling
    if piling is None or piling.on_table:
        raise MisfitError
    left_out = undrawn_facts(moments, piling.predicates)
    start = arrange(piling, Moment(frozenset(task.problem.init))).piles
    pegs = in_task_order(task, (pile[0] for pile in start))
    discs = in_task_order(task, (disc for pile in start for disc in pile[1:]))
    require(discs and len(pegs) > 1)
    board = _PegBoard(task, piling, pegs, discs)
    places = [board.positions(moment) for moment in moments]
    drawings = [board.draw(moment, places[number], places[number - 1]) for number, moment in enumerate(moments)]
    return Drawings("pegs", board.size, drawings, left_out)


class _PegBoard:
    def __init__(self, task: Task, piling: Piling, pegs: list[str], discs: list[str]) -> None:
        self._piling = piling
        self._paints = paints(task, discs)
        self._labels = {
            disc: svg.shortened(label, 110, _FONT, bold=True) for disc, label in short_labels(task, discs).items()
        }
        # The more things a disc fits on, the smaller it is.
        options = Counter(upper for upper, _ in piling.fits.pairs(task.problem.init)) if piling.fits else Counter()
        ranks = sorted({options[disc] for disc in discs}, reverse=True)
        least = max(56, *(svg.text_width(label, _FONT, bold=True) + 24 for label in self._labels.values()))
        growth = min(32, 130 / len(ranks))
        self._sizes = {disc: Size(least + ranks.index(options[disc]) * growth, _DISC_HEIGHT) for disc in discs}
        pitch = max(130, *(size.width for size in self._sizes.values())) + 24
        self._x = {peg: _MARGIN + (index + 0.5) * pitch for index, peg in enumerate(pegs)}
        self._names = {peg: svg.shortened(label_of(task, peg), pitch - 12, _FONT) for peg in pegs}
        self._floor = _MARGIN + (max(len(discs), 3) + 1) * _LEVEL
        self.size = Size(len(pegs) * pitch + 2 * _MARGIN, self._floor + 56)
        self._face = cache(self._draw_face)

    def positions(self, moment: Moment) -> dict[str, Point]:
        now = arrange(self._piling, moment)
        require(all(pile[0] in self._x and self._sizes.keys() >= set(pile[1:]) for pile in now.piles))
        require(not now.oddities and (moment.partial or len(now.piles) == len(self._x)))
        return {
            disc: Point(self._x[peg], self._floor - (level + 0.5) * _LEVEL)
            for peg, *pile in now.piles
            for level, disc in enumerate(pile)
        }

    def draw(self, moment: Moment, places: dict[str, Point], before: dict[str, Point]) -> str:
        pegs = "".join(self._peg(peg, peg in moment.blamed) for peg in self._x)
        base = svg.rect(_MARGIN, self._floor, self.size.width - 2 * _MARGIN, 14, 5, fill=svg.MUTED)
        return pegs + base + draw_pieces(self._piling, moment, places, before, self._sizes, self._face, 15)

    def _peg(self, peg: str, blamed: bool) -> str:
        x = self._x[peg]
        return (
            svg.rect(x - 5, _MARGIN, 10, self._floor - _MARGIN + 6, 5, fill=svg.LINE)
            + svg.text(self._names[peg], x, self._floor + 34, _FONT, svg.BAD if blamed else svg.INK)
            + (svg.element("g", marks.cross(Point(x, _MARGIN + 4)), data_mark="unmet") if blamed else "")
        )

    def _draw_face(self, disc: str) -> str:
        paint = self._paints[disc]
        body = svg.box(self._sizes[disc], 15, fill=paint.fill, stroke=svg.INK, stroke_opacity="0.45", stroke_width=1.5)
        return body + svg.text(self._labels[disc], 0, 0, _FONT, paint.ink, bold=True)
