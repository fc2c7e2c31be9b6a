"""Things that are piled up: blocks in towers under a hand, discs on pegs, and thumbnails of either."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from planloop.pictures import marks, svg
from planloop.pictures.figures import overflow
from planloop.pictures.history import History, Moment
from planloop.pictures.labels import DARK, in_task_order, label_of, paint_of, short_labels
from planloop.pictures.roles import Piling, Roles
from planloop.pictures.scene import Drawings, MisfitError, replay, require, steady_slots
from planloop.pictures.svg import Point, Size
from planloop.planning.formulas import Atom, Not
from planloop.planning.task import Task

_MAX_PILED = 60
_MARGIN = 18
_FONT = 18
# The height that each piece adds to its pile.
_BLOCK_LEVEL, _DISC_LEVEL, _TILE_LEVEL = 53, 33, 20
_HAND = 76
"""The height at which a held block's centre hangs."""
_LOOSE = 34
"""How far above the table a goal's tower floats, if the goal does not say what it stands on."""


class _Arrangement(NamedTuple):
    """One state's piles, each from the bottom up, and the thing in the hand.

    `loose` has the bottoms that are not said to stand on the table, which a goal may leave open. `oddities` are the
    literals that a drawing would mislead about, such as a top block that a faulty domain has left not clear.
    """

    moment: Moment
    piles: list[list[str]]
    held: list[str]
    loose: list[str]
    oddities: list[Atom | Not]


def _arrange(piling: Piling, moment: Moment, table: str = "") -> _Arrangement:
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
    return _Arrangement(moment, piles, list(held), loose, oddities)


def _stacked(pile: Sequence[str], x: float, floor: float, level: float) -> dict[str, Point]:
    return {name: Point(x, floor - (height + 0.5) * level) for height, name in enumerate(pile)}


class _Piece(NamedTuple):
    """A block, a disc or a tile. Its `face` is drawn around the origin."""

    size: Size
    radius: float
    face: str


def _piece(task: Task, name: str, label: str, size: Size, font: float, radius: float, shade: str = "") -> _Piece:
    paint, fitted = paint_of(task, name), svg.shortened(label, size.width - font / 6, font, bold=True)
    face = svg.box(size, radius, fill=paint.fill, stroke=svg.INK, stroke_opacity="0.45", stroke_width=1.5) + shade
    face += svg.text(fitted, 0, 0, font, paint.ink, bold=True)
    return _Piece(size, radius, face if fitted == label else svg.tooltip(label) + face)


def _draw_pieces(
    piling: Piling, moment: Moment, pieces: Mapping[str, _Piece], centres: dict[str, Point], before: dict[str, Point]
) -> str:
    """Each thing at its centre, with its marks, and an outline where one that has just moved was `before`."""
    moved = {upper for upper, _ in piling.on.pairs(moment.added)}
    moved.update(fact.args[0] for fact in moment.added if fact.predicate in (piling.on_table, piling.held))
    markup = ""
    # Marked things come last, so that their rings lie over their neighbours.
    for name in sorted(centres, key=lambda name: (name in moment.blamed, name in moved, name)):
        size, radius, face = pieces[name]
        if name in moved and name in before:
            markup = marks.ghost(before[name], size, radius) + markup
        halo = marks.halo(size, moved=name in moved, blamed=name in moment.blamed, radius=radius + 3)
        markup += svg.movable(f"object:{name}", centres[name], face + halo)
    return markup


def draw_towers(task: Task, roles: Roles, history: History) -> Drawings:
    """Piles on a table, as in Blocksworld."""
    piling = roles.piling
    if piling is None:
        raise MisfitError
    table = "" if piling.on_table else _table_object(task, piling)
    # The blocks of `:init` count too, so that a goal's have the same labels and sizes as those of the states.
    start = _arrange(piling, Moment(frozenset(task.problem.init)), table)
    moments, undrawn = replay(history, piling.predicates)
    states = [_arrange(piling, moment, table) for moment in moments]
    require(history.partial or not any(now.loose for now in states))
    names = in_task_order(task, (name for now in (start, *states) for pile in (*now.piles, now.held) for name in pile))
    stage = _Tabletop(task, piling, names, states)
    notes = [[*now.moment.notes(now.oddities), *own] for now, own in zip(states, undrawn, strict=True)]
    # Boxes can draw the facts that towers leave to words, and take less room.
    require(not any(notes) or overflow(stage.size, history.view) < 1.2)
    return Drawings("towers", stage.size, stage.draw, notes)


def _table_object(task: Task, piling: Piling) -> str:
    """Some domains have no predicate for the table, but one constant that is under every tower."""
    pairs = piling.on.pairs(task.problem.init)
    bases = {lower for _, lower in pairs} - {upper for upper, _ in pairs}
    require(piling.fits is None and len(bases) == 1 and bases <= set(task.domain.constants))
    return bases.pop()


class _Tabletop:
    """Every block's position in every frame. A tower keeps its column for as long as its bottom block stays."""

    def __init__(self, task: Task, piling: Piling, names: list[str], states: Sequence[_Arrangement]) -> None:
        self._piling, self._states = piling, states
        labels = short_labels(task, names)
        font = 26 if all(len(label) <= 2 for label in labels.values()) else _FONT
        widest = max(svg.text_width(label, font, bold=True) for label in labels.values())
        width = self._block_width = min(max(widest + 18, 62), 150)
        shade = svg.rect(1 - width / 2, 17, width - 2, 7, 4, fill=DARK, opacity="0.12")
        self._blocks = {name: _piece(task, name, labels[name], Size(width, 50), font, 7, shade) for name in names}

        first, is_goal = states[0], states[0].moment.partial
        mentions_hand = bool(first.held) or Atom(piling.hand_empty) in first.moment.facts
        self._has_hand = bool(piling.held) and (mentions_hand or not is_goal)
        columns = steady_slots([pile[0] for pile in now.piles] for now in states)
        # Room for any arrangement of a few blocks keeps their picture still while a trace grows.
        reserved = 1 if is_goal else min(len(names), 4)
        levels = max([reserved, *(len(pile) for now in states for pile in now.piles)])
        used = max([reserved, *(column + 1 for seats in columns for column in seats.values())])
        pitch = max(width, 72 if is_goal else 0) + 30
        top = _HAND + 50 if self._has_hand else _MARGIN
        self._floor = top + levels * _BLOCK_LEVEL + (_LOOSE if first.loose else 0)
        self.size = Size(max(used, 2 if is_goal else 4) * pitch + 2 * _MARGIN + 20, self._floor + 32)

        left = (self.size.width - (used - 1) * pitch) / 2
        self._centres: list[dict[str, Point]] = [{} for _ in states]
        for centres, now, seats in zip(self._centres, states, columns, strict=True):
            for pile in now.piles:
                floor = self._floor - _LOOSE if pile[0] in now.loose else self._floor
                centres |= _stacked(pile, left + seats[pile[0]] * pitch, floor, _BLOCK_LEVEL)
        # The hand lifts a block straight up, and stays above the place where it lets go.
        self._hand_x = [self.size.width / 2]
        for number, (before, now) in enumerate(pairwise(states)):
            piled = self._centres[number] | self._centres[number + 1]
            handled = [piled[name].x for name in (*now.held, *before.held) if name in piled]
            self._hand_x.append(handled[0] if handled else self._hand_x[-1])

    def draw(self, number: int) -> str:
        now, hand = self._states[number], Point(self._hand_x[number], _HAND)
        centres = self._centres[number] | dict.fromkeys(now.held, hand)
        markup = svg.rect(_MARGIN, self._floor, self.size.width - 2 * _MARGIN, 14, 5, fill=svg.MUTED)
        for name in now.loose:
            markup += svg.text("anywhere", centres[name].x, self._floor - _LOOSE / 2, _FONT, svg.MUTED)
        if self._has_hand:
            rail = svg.stroke(f"M{_MARGIN + 3} 16H{self.size.width - _MARGIN - 3:.0f}", svg.LINE, 6)
            markup += rail + svg.movable("hand", hand, self._hand(now))
        return markup + _draw_pieces(self._piling, now.moment, self._blocks, centres, self._centres[number - 1])

    def _hand(self, now: _Arrangement) -> str:
        reach = self._block_width / 2 + (9 if now.held else 14)
        rail, palm, tip = 16 - _HAND, -36, 6 if now.held else -10
        blamed = any(predicate in (self._piling.hand_empty, self._piling.held) for predicate, _ in now.moment.unmet)
        colour = svg.BAD if blamed else svg.MUTED
        fingers = svg.stroke(f"M0 {rail}V{palm}M{7 - reach:.0f} {tip}h-7V{palm}H{reach:.0f}V{tip}h-7", colour, 6)
        trolley = svg.rect(-20, rail - 8, 40, 16, 6, fill=colour)
        return fingers + trolley + (marks.blame(Point(-reach, palm)) if blamed else "")


def draw_pegs(task: Task, roles: Roles, history: History) -> Drawings:
    """Piles on fixed bases, as in the Tower of Hanoi."""
    piling = roles.piling
    if piling is None or piling.on_table:
        raise MisfitError
    start = _arrange(piling, Moment(frozenset(task.problem.init))).piles
    require(len(start) > 1 and any(pile[1:] for pile in start))
    discs = _discs(task, piling, in_task_order(task, (disc for pile in start for disc in pile[1:])))
    pitch = max(130, *(disc.size.width for disc in discs.values())) + 24
    bases = in_task_order(task, (pile[0] for pile in start))
    pegs = {peg: _MARGIN + (index + 0.5) * pitch for index, peg in enumerate(bases)}
    floor = _MARGIN + (max(len(discs), 3) + 1) * _DISC_LEVEL
    moments, notes = replay(history, piling.predicates)
    centres: list[dict[str, Point]] = [{} for _ in moments]
    for own, moment in zip(centres, moments, strict=True):
        now = _arrange(piling, moment)
        require(not now.oddities and (history.partial or len(now.piles) == len(pegs)))
        for peg, *pile in now.piles:
            require(peg in pegs and discs.keys() >= set(pile))
            own |= _stacked(pile, pegs[peg], floor, _DISC_LEVEL)

    def draw(number: int) -> str:
        moment, markup = moments[number], ""
        for peg, x in pegs.items():
            name, blamed = svg.shortened(label_of(task, peg), pitch - 12, _FONT), peg in moment.blamed
            markup += svg.rect(x - 5, _MARGIN, 10, floor - _MARGIN + 6, 5, fill=svg.LINE)
            markup += svg.text(name, x, floor + 34, _FONT, svg.BAD if blamed else svg.INK)
            markup += marks.blame(Point(x, _MARGIN + 4)) if blamed else ""
        markup += svg.rect(_MARGIN, floor, len(pegs) * pitch, 14, 5, fill=svg.MUTED)
        return markup + _draw_pieces(piling, moment, discs, centres[number], centres[number - 1])

    return Drawings("pegs", Size(len(pegs) * pitch + 2 * _MARGIN, floor + 56), draw, notes)


def _discs(task: Task, piling: Piling, names: list[str]) -> dict[str, _Piece]:
    """The more things a disc fits on, the smaller it is."""
    options = Counter(upper for upper, _ in piling.fits.pairs(task.problem.init)) if piling.fits else Counter()
    ranks = sorted({options[name] for name in names}, reverse=True)
    labels = {name: svg.shortened(label, 110, _FONT, bold=True) for name, label in short_labels(task, names).items()}
    least = max(56, *(svg.text_width(label, _FONT, bold=True) + 24 for label in labels.values()))
    growth = min(32, 130 / len(ranks))
    sizes = {name: Size(least + ranks.index(options[name]) * growth, 30) for name in names}
    return {name: _piece(task, name, labels[name], sizes[name], _FONT, 15) for name in names}


def draw_thumbnails(task: Task, piling: Piling | None, history: History) -> tuple[Size, list[str]]:
    """One size, and a small drawing around the origin for each moment. Only towers and pegs with short labels fit."""
    if piling is None or not (piling.on_table or piling.fits):
        raise MisfitError
    moments, notes = replay(history, piling.predicates)
    states = [_arrange(piling, moment) for moment in moments]
    pegs = set() if piling.on_table else {pile[0] for pile in states[0].piles}
    labels = short_labels(task, {name for now in states for pile in (*now.piles, now.held) for name in pile} - pegs)
    if any(len(label) > 2 for label in labels.values()):
        labels = {name: label[:1].upper() for name, label in labels.items()}
    require(labels and len(set(labels.values())) == len(labels) and not any(notes))
    tiles = {name: _piece(task, name, label, Size(24, 19), 14, 3).face for name, label in labels.items()}
    size = Size(max(2, *(len(now.piles) for now in states)) * 28 + 12, len(tiles) * _TILE_LEVEL + 26)
    floor, hand = size.height / 2 - 8, Point(0, 16 - size.height / 2)
    thumbnails = []
    for now in states:
        markup = svg.stroke(f"M{8 - size.width / 2:.0f} {floor + 1:.0f}h{size.width - 16:.0f}", svg.MUTED, 2)
        piles = {pile[0]: [name for name in pile if name not in pegs] for pile in now.piles}
        for column, bottom in enumerate(in_task_order(task, piles)):
            x = (column - (len(piles) - 1) / 2) * 28
            markup += svg.stroke(f"M{x:.0f} {floor:.0f}V{hand.y - 4:.0f}", svg.LINE, 3) if pegs else ""
            for name, centre in _stacked(piles[bottom], x, floor, _TILE_LEVEL).items():
                markup += svg.placed(centre, tiles[name])
        for name in now.held:
            markup += svg.placed(hand, svg.stroke("M-15 0v-12h30v12", svg.MUTED, 2.5) + tiles[name])
        thumbnails.append(markup)
    return size, thumbnails
