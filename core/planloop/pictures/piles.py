"""What towers, pegs and their thumbnails share: a state read as piles, and the drawing of the piled things."""

from collections.abc import Mapping
from typing import NamedTuple

from planloop.pictures import marks, svg
from planloop.pictures.history import Moment
from planloop.pictures.labels import paint_of
from planloop.pictures.roles import Piling
from planloop.pictures.scene import require
from planloop.pictures.svg import Point, Size
from planloop.planning import Atom, Not, Task

_MAX_PILED = 60


class Arrangement(NamedTuple):
    """One state's piles, each from the bottom up, and the thing in the hand.

    `loose` has the bottoms that are not said to stand on the table, which a goal may leave open. `oddities` are the
    literals that a drawing would mislead about, such as a top block that a faulty domain has left not clear.
    """

    moment: Moment
    piles: list[list[str]]
    held: list[str]
    loose: list[str]
    oddities: list[Atom | Not]


def arrange(piling: Piling, moment: Moment, table: str = "") -> Arrangement:
    """Raises `MisfitError` unless the facts make plain piles. `table` is the object that is the table, if one is."""
    pairs = piling.on.pairs(moment.facts)
    on_table = moment.flagged(piling.on_table) | {upper for upper, lower in pairs if lower == table}
    held, clear = moment.flagged(piling.held), moment.flagged(piling.clear) - {table}
    pairs = [(upper, lower) for upper, lower in pairs if lower != table]
    above = {lower: upper for upper, lower in pairs}
    require(len(set(above.values())) == len(pairs))
    things = {*on_table, *(clear - held), *above, *above.values()}
    piles = [[bottom] for bottom in sorted(things.difference(above.values()))]
    for pile in piles:
        while pile[-1] in above:
            pile.append(above[pile[-1]])
    require(sum(map(len, piles)) == len(things) <= _MAX_PILED and on_table.isdisjoint(above.values()))
    require(len(held) <= 1 and held.isdisjoint(things) and (piles or held))
    tops, hand_empty = {pile[-1] for pile in piles}, Atom(piling.hand_empty)
    oddities: list[Atom | Not] = [Atom(piling.clear, (name,)) for name in sorted(clear - held - tops)]
    if held and hand_empty in moment.facts:
        oddities.append(hand_empty)
    if not moment.partial:
        oddities += [Not(Atom(piling.clear, (name,))) for name in sorted(tops - clear)]
        if piling.hand_empty and not held and hand_empty not in moment.facts:
            oddities.append(Not(hand_empty))
    loose = [pile[0] for pile in piles if pile[0] not in on_table]
    return Arrangement(moment, piles, list(held), loose, oddities)


class Piece(NamedTuple):
    """A block or a disc. Its `face` is drawn around the origin."""

    size: Size
    radius: float
    face: str


def piece(task: Task, name: str, label: str, size: Size, font: float, radius: float) -> Piece:
    paint, fitted = paint_of(task, name), svg.shortened(label, size.width - font / 6, font, bold=True)
    face = svg.box(size, radius, fill=paint.fill, stroke=svg.INK, stroke_opacity="0.45", stroke_width=1.5)
    face += svg.text(fitted, 0, 0, font, paint.ink, bold=True)
    return Piece(size, radius, face if fitted == label else svg.tooltip(label) + face)


def draw_pieces(
    piling: Piling,
    moment: Moment,
    pieces: Mapping[str, Piece],
    centres: Mapping[str, Point],
    before: Mapping[str, Point],
) -> str:
    """Each thing at its centre, with its marks, and an outline where one that has just moved was `before`."""
    moved = {upper for upper, _ in piling.on.pairs(moment.added)}
    moved.update(fact.args[0] for fact in moment.added if fact.predicate in (piling.on_table, piling.held))
    parts = [
        marks.ghost(before[name], pieces[name].size, pieces[name].radius) for name in sorted(moved) if name in before
    ]
    # Marked things come last, so that their rings lie over their neighbours.
    for name in sorted(centres, key=lambda name: (name in moment.blamed, name in moved, name)):
        size, radius, face = pieces[name]
        halo = marks.halo(size, moved=name in moved, blamed=name in moment.blamed, radius=radius + 3)
        parts.append(svg.movable(f"object:{name}", centres[name], face + halo))
    return "".join(parts)
