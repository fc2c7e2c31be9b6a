"""Lays out and draws what stays the same in each box: its outline, its title, and slots for its labels and tokens.

A box is as large as it ever needs to be, and a thing has the same slot whenever it is there. So nothing shifts between
steps but what a step moves.
"""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from functools import cache

from planloop.pictures import svg, vehicles
from planloop.pictures.captions import FONT, LINE_HEIGHT, chip, line
from planloop.pictures.cells import Cell
from planloop.pictures.contents import GENERAL, Contents, Pile
from planloop.pictures.figures import Figure, assembled, at_least, in_rows, largest, padded, sharing_slots, space
from planloop.pictures.labels import paint_of, short_labels
from planloop.pictures.roles import Node
from planloop.pictures.svg import Point, Size

_PAD = 4
_GAP = 4
_MAX_TITLE = 156
_CARRIED_LABELS = 150
"""The width of labels that a token may carry with it."""
_CARGO = Size(27, 26)
_LEAST_HOLD = 54
_ANY_PARCEL = Node("object", "")


class Interiors:
    """`of(box)` is a box's figure, with a spot for each of its labels and for the bottom token of each of its piles.

    A token's labels swell every place that it visits. So if they are wide, or the layout is `tight`, they go on a card:
    a box of its own beside the map. A vehicle has its labels under it, and its cargo and holds always have cards.
    `owners` maps each box with labels to the thing that they are about. The boxes of a grid share the view's width,
    less the `gap` between them. Boxes beside the map break their lines at `side_width` times the usual width.
    """

    def __init__(
        self, contents: Contents, grids: Iterable[Mapping[Node, Cell]], gap: float, *, tight: bool, side_width: float
    ) -> None:
        self._contents, self._task, self._view = contents, contents.task, contents.shown.history.view
        self._tight, self._side_width, transport = tight, side_width, contents.roles.transport
        self._carriers = {*contents.vehicles, *contents.holds}
        # What grippers carry is drawn as balls, even in a picture with no robot.
        self._are_balls = transport is not None and transport.has_grippers
        self._cargo = transport.cargo if transport and (contents.transport or self._are_balls) else frozenset()
        self._grid_gap = gap
        self._columns = {box: len({x for x, _ in grid.values()}) for grid in grids for box in grid}
        # Squares of a grid, cargo, holds and tightly packed blocks lose the words that they all share.
        blocks = contents.tokens if tight and contents.roles.piling else ()
        self._short: dict[str, str] = {}
        for kin in (self._columns, [Node("object", name) for name in self._cargo], contents.holds, blocks):
            self._short |= short_labels(self._task, (box.name for box in kin if box.kind == "object"))
        self.owners = {self._box_for_labels(owner): owner for owner in contents.labels}
        self.of, self._pile_size = cache(self._lay_out), cache(self._measure_pile)

    def _box_for_labels(self, owner: Node) -> Node:
        contents = self._contents
        width = max(sum(chip(label).size.width for label in own.values()) for own in contents.labels[owner])
        is_cramped = self._tight or contents.transport is not None or width > _CARRIED_LABELS
        needs_card = is_cramped and owner in contents.tokens and owner not in contents.vehicles
        return owner._replace(part="card") if needs_card else owner

    def radius(self, box: Node) -> float:
        return 13 if self._are_balls and box.name in self._cargo else 6

    def face(self, box: Node, size: Size) -> str:
        """The box at its final size, which on a grid or in a region is more than it needs."""
        fill, _, border = self._colours(box)
        dashes, radius = "4 3" if box.kind == "tray" else None, self.radius(box)
        body = svg.rect(0, 0, *size, radius, fill=fill, stroke=border, stroke_width=1.3, stroke_dasharray=dashes)
        return body + self.of(box).markup

    def _colours(self, box: Node) -> tuple[str, str, str]:
        """The fill, the ink of the title, and the border."""
        if box in self._carriers or box == GENERAL:
            return "none", "#ffffff", "none"
        if box.kind == "nameless":
            return svg.INK, svg.PAPER, svg.INK
        if box in self._contents.tokens and box in self._contents.piles:
            return svg.PAPER, svg.INK, svg.INK
        if box in self._contents.tokens:
            return *paint_of(self._task, box.name), svg.MUTED
        if box.kind == "tray" or box.part == "card":
            return svg.PAPER, svg.MUTED, svg.LINE
        return svg.PANEL, svg.INK, svg.LINE

    def _title(self, box: Node) -> list[Figure]:
        """One figure, or none. A title that is not the object's whole name has that as its tooltip."""
        whole = self._contents.title(box)
        short = self._short.get(box.name, whole) if box.kind == "object" and box.part != "card" else whole
        short = svg.shortened(short, _MAX_TITLE, FONT, bold=True)
        title = line(short, FONT, self._colours(box)[1], bold=True)
        if short != whole:
            title = replace(title, markup=svg.tooltip(whole) + title.markup)
        return [title] if whole else []

    def _measure_pile(self, pile: Pile) -> Size:
        sizes = [self.of(token).size for token in pile]
        return Size(max(size.width for size in sizes), sum(size.height for size in sizes))

    def _lay_out(self, box: Node) -> Figure:
        """A line-up has the sizes of the labels, or of the piles, that are in the box at one time."""
        contents, title = self._contents, self._title(box)
        label_lineups = contents.labels[self.owners[box]] if box in self.owners else ()
        labels = _slots([{key: chip(label).size for key, label in own.items()} for own in label_lineups])
        lineups = [{pile[0]: self._pile_size(pile) for pile in own} for own in contents.piles.get(box, ())]
        if contents.transport and not self._tight and box.name in contents.shown.places and box not in contents.tokens:
            # Room for a vehicle and a parcel everywhere makes the places alike, and keeps them still as a trace grows.
            lineups.append({_ANY_PARCEL: _CARGO})
            lineups += [{each: self.of(each).size} for each in sorted(contents.vehicles & contents.tokens)]
        # Vehicles have slots of their own, so that a parcel's stays small.
        parked = _slots([{key: size for key, size in own.items() if key in contents.vehicles} for own in lineups])
        piles = _slots([{key: size for key, size in own.items() if key not in contents.vehicles} for own in lineups])
        if box in self._carriers:
            return self._lay_out_hold(box, title, labels, piles)
        share = 1 if box in contents.tokens or box.name in contents.shown.places else self._side_width
        room = share * self._room(box, [*title, *labels, *piles])
        if parked:
            room = max(sum(each.size.width + _GAP for each in parked[:2]), room)
            rows = [title + labels + piles, parked] if self._tight else [title + labels, parked, piles]
            sections = [in_rows(parts, room, _GAP) for parts in rows]
        elif any(each.size.height > 2 * LINE_HEIGHT + 4 * _PAD for each in piles):
            ground = in_rows(piles, share * (self._view.width - 30), _GAP, standing=True)
            sections = [in_rows(title + labels, room, _GAP), ground]
        else:
            sections = [in_rows(title + labels + piles, room, _GAP)]
        inside = in_rows([section for section in sections if section.size.height], 0, _GAP)
        across = 2 * _PAD if parked and not self._tight else _PAD
        down = 1 if box in contents.tokens and not piles else _PAD - 1
        figure = padded(inside, across, down)
        return at_least(figure, _CARGO) if box.name in self._cargo else figure

    def _room(self, box: Node, parts: Iterable[Figure]) -> float:
        """The width at which lines break. A box is about four times as wide as it is tall, and a mere card nine."""
        if box in self._columns:
            return self._view.width / self._columns[box] - max(self._grid_gap + 2 * _PAD, 22)
        area = sum((part.size.width + _GAP) * (part.size.height + _GAP) for part in parts)
        if box in self._contents.tokens:
            room = max((area * 4.5) ** 0.5, 120)
        elif box.name in self._contents.shown.places or box in self._contents.piles:
            room = max((area * 4.5) ** 0.5, 150)
        else:
            room = max((area * 9) ** 0.5, 350)
        return min(room, self._view.width - 30)

    def _lay_out_hold(self, box: Node, title: list[Figure], labels: list[Figure], piles: list[Figure]) -> Figure:
        """A vehicle, or one of its holds: the cargo in a row, the title on the band under it, and labels below."""
        cargo, name = in_rows(piles, math.inf, _GAP), in_rows(title, math.inf, 0)
        transport, is_vehicle = self._contents.transport, box in self._contents.vehicles
        margin = 0 if is_vehicle and self._contents.holds else 2 * _PAD
        width = max(
            cargo.size.width + margin, name.size.width + _PAD, _LEAST_HOLD if is_vehicle else _CARGO.width + margin
        )
        band = vehicles.BAND_TOP - 3
        parts = [
            (Point((width - cargo.size.width) / 2, max(band - cargo.size.height, 0)), cargo),
            (Point((width - name.size.width) / 2, band), name),
        ]
        hold = assembled(Size(width, vehicles.BAND_TOP + LINE_HEIGHT - 2), parts)
        if not (transport and is_vehicle):
            return hold
        vehicle = vehicles.draw_vehicle(self._task, transport, box, hold)
        return in_rows([vehicle, *labels], vehicle.size.width, 1)


def _slots(lineups: list[dict[Hashable, Size]] | list[dict[Node, Size]]) -> list[Figure]:
    """Things that are never in one line-up may share a slot, which is then as large as the largest of them."""
    sizes: dict[Hashable, Size] = {}
    for lineup in lineups:
        for key, size in lineup.items():
            if sizes.setdefault(key, size) != size:
                sizes[key] = largest([size, sizes[key]])
    # The widest choose first, so that they share slots with each other. The slots are then in order of first use.
    slots = sharing_slots(sorted(sizes, key=lambda key: -sizes[key].width), lineups)
    arrival = {key: number for number, key in enumerate(sizes)}
    slots.sort(key=lambda keys: min(arrival[key] for key in keys))
    return [space(largest(sizes[key] for key in keys), *keys) for keys in slots]
