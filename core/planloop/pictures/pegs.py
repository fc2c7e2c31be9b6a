"""Piles on fixed bases, drawn as discs on pegs, as in the Tower of Hanoi."""

from collections import Counter

from planloop.pictures import marks, svg
from planloop.pictures.history import History, Moment
from planloop.pictures.labels import in_task_order, label_of, short_labels
from planloop.pictures.piles import Piece, arrange, draw_pieces, piece
from planloop.pictures.roles import Piling, Roles
from planloop.pictures.scene import Drawings, MisfitError, replay, require
from planloop.pictures.svg import Point, Size
from planloop.planning import Task

_DISC_HEIGHT = 30
_LEVEL = 33
_MARGIN = 18
_FONT = 18


def draw_pegs(task: Task, roles: Roles, history: History) -> Drawings:
    piling = roles.piling
    if piling is None or piling.on_table:
        raise MisfitError
    start = arrange(piling, Moment(frozenset(task.problem.init))).piles
    require(len(start) > 1 and any(pile[1:] for pile in start))
    discs = _discs(task, piling, in_task_order(task, (disc for pile in start for disc in pile[1:])))
    pitch = max(130, *(disc.size.width for disc in discs.values())) + 24
    bases = in_task_order(task, (pile[0] for pile in start))
    pegs = {peg: _MARGIN + (index + 0.5) * pitch for index, peg in enumerate(bases)}
    floor = _MARGIN + (max(len(discs), 3) + 1) * _LEVEL
    moments, notes = replay(history, piling.predicates)
    centres = []
    for now in (arrange(piling, moment) for moment in moments):
        require(all(peg in pegs and discs.keys() >= set(pile) for peg, *pile in now.piles))
        require(not now.oddities and (history.partial or len(now.piles) == len(pegs)))
        levels = ((disc, peg, level) for peg, *pile in now.piles for level, disc in enumerate(pile))
        centres.append({disc: Point(pegs[peg], floor - (level + 0.5) * _LEVEL) for disc, peg, level in levels})

    def draw(number: int) -> str:
        moment, markup = moments[number], ""
        for peg, x in pegs.items():
            name, blamed = svg.shortened(label_of(task, peg), pitch - 12, _FONT), peg in moment.blamed
            markup += svg.rect(x - 5, _MARGIN, 10, floor - _MARGIN + 6, 5, fill=svg.LINE)
            markup += svg.text(name, x, floor + 34, _FONT, svg.BAD if blamed else svg.INK)
            markup += marks.blame(Point(x, _MARGIN + 4)) if blamed else ""
        markup += svg.rect(_MARGIN, floor, len(pegs) * pitch, 14, 5, fill=svg.MUTED)
        return markup + draw_pieces(piling, moment, discs, centres[number], centres[number - 1])

    return Drawings("pegs", Size(len(pegs) * pitch + 2 * _MARGIN, floor + 56), draw, notes)


def _discs(task: Task, piling: Piling, names: list[str]) -> dict[str, Piece]:
    """The more things a disc fits on, the smaller it is."""
    options = Counter(upper for upper, _ in piling.fits.pairs(task.problem.init)) if piling.fits else Counter()
    ranks = sorted({options[name] for name in names}, reverse=True)
    labels = {name: svg.shortened(label, 110, _FONT, bold=True) for name, label in short_labels(task, names).items()}
    least = max(56, *(svg.text_width(label, _FONT, bold=True) + 24 for label in labels.values()))
    growth = min(32, 130 / len(ranks))
    sizes = {name: Size(least + ranks.index(options[name]) * growth, _DISC_HEIGHT) for name in names}
    return {name: piece(task, name, labels[name], sizes[name], _FONT, 15) for name in names}
