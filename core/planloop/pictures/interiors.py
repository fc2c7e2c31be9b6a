"""Lays out what is inside each box: its title, its labels and its piles of tokens.

A box is as large as it ever needs to be, and whatever stays in it keeps its slot, so nothing shifts between steps.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple, TypeAlias

from planloop.pictures import svg, vehicles
from planloop.pictures.contents import Contents, Label
from planloop.pictures.labels import natural_key
from planloop.pictures.maps import FONT
from planloop.pictures.packing import in_rows, steady_slots
from planloop.pictures.roles import Node, Transport
from planloop.pictures.svg import Point, Size

Spot: TypeAlias = tuple[Point, Size]
"""A rectangle, by its top left corner."""
_Seat: TypeAlias = tuple[str, int]
"""A section of a box, and the number of a slot in it. The sections are "labels", "vehicles" and "piles"."""

LINE = 20
MAX_TEXT = 260
_PAD = 4
_GAP = 4
_CARGO = Size(27, 26)
_LEAST_HOLD = 54


class Interior(NamedTuple):
    """A box's size, and where its title and each of its slots are, from its top left corner."""

    size: Size
    title: Spot
    slots: Mapping[_Seat, Spot]
    hold_width: float = 0


class Occupants:
    """The `labels` and the `piles` of each box, in each frame. A pile is a token, followed by those that lie on it.

    Labels travel with their token, unless they are wider than `carried`. Those would swell every place that the token
    visits, so they get a card: a box of their own beside the map.
    """

    def __init__(self, contents: Contents, carried: float) -> None:
        frames, transport = contents.frames, contents.transport
        self.tokens = {token for frame in frames for token in (*frame.inside, *frame.upon)}
        self.labels: dict[Node, list[list[Label]]] = {}
        for owner in dict.fromkeys(owner for frame in frames for owner in frame.labels):
            own = [frame.labels.get(owner, []) for frame in frames]
            width = max(sum(fitted(label)[1].width for label in labels) for labels in own)
            needs_card = owner in transport.holds if transport else width > carried and owner in self.tokens
            self.labels[owner._replace(part="card") if needs_card else owner] = own
        self.piles: dict[Node, list[list[list[Node]]]] = {}
        for number, frame in enumerate(frames):
            above = {lower: upper for upper, lower in frame.upon.items()}
            for token, box in sorted(frame.inside.items(), key=lambda pair: natural_key(pair[0].name)):
                pile = [token]
                while pile[-1] in above:
                    pile.append(above[pile[-1]])
                if box not in self.piles:
                    self.piles[box] = [[] for _ in frames]
                self.piles[box][number].append(pile)


class Interiors:
    """With a `transport`, its vehicles are laid out in side view. `rooms` limits the width of some boxes."""

    def __init__(
        self,
        occupants: Occupants,
        titles: Mapping[Node, str],
        rooms: Mapping[Node, float],
        places: Sequence[Node],
        view: Size,
        transport: Transport | None,
    ) -> None:
        self._occupants, self._titles, self._rooms, self._places, self._view = occupants, titles, rooms, places, view
        self._transport = transport
        self._vehicles = transport.vehicles & occupants.tokens if transport else frozenset()
        self._seats: dict[tuple[Node, str], list[dict[object, int]]] = {}
        for box, labels in occupants.labels.items():
            self._seats[box, "labels"] = steady_slots([label.key for label in own] for own in labels)
        for box, piles in occupants.piles.items():
            for section in ("vehicles", "piles"):
                bottoms = ([pile[0] for pile in own if self._section(pile[0]) == section] for own in piles)
                self._seats[box, section] = steady_slots(bottoms)
        self.of = cache(self._lay_out)

    def labels(self, box: Node, number: int) -> list[tuple[Label, _Seat]]:
        """The box's labels in one frame, each with its seat."""
        own = self._occupants.labels[box][number] if box in self._occupants.labels else []
        return [(label, ("labels", self._seats[box, "labels"][number][label.key])) for label in own]

    def piles(self, box: Node, number: int) -> list[tuple[list[Node], _Seat]]:
        own = self._occupants.piles[box][number] if box in self._occupants.piles else []
        sections = [(pile, self._section(pile[0])) for pile in own]
        return [(pile, (section, self._seats[box, section][number][pile[0]])) for pile, section in sections]

    def _section(self, token: Node) -> str:
        return "vehicles" if token in self._vehicles else "piles"

    def _slot_sizes(self, box: Node) -> dict[_Seat, Size]:
        """Each slot is as large as the largest thing that ever has it."""
        needs: set[tuple[_Seat, Size]] = set()
        for number in range(len(self._occupants.labels.get(box) or self._occupants.piles.get(box, ()))):
            needs.update((seat, fitted(label)[1]) for label, seat in self.labels(box, number))
            for pile, seat in self.piles(box, number):
                sizes = [self.of(token).size for token in pile]
                needs.add((seat, Size(max(size.width for size in sizes), sum(size.height for size in sizes))))
        if self._transport and box in self._places:
            # Room for a vehicle and a parcel everywhere makes the places alike, and keeps them still as a trace grows.
            needs.update([(("piles", 0), _CARGO), *((("vehicles", 0), self.of(each).size) for each in self._vehicles)])
        slots: dict[_Seat, Size] = {}
        for seat, size in sorted(needs):
            slots[seat] = Size(*map(max, slots.get(seat, size), size))
        return slots

    def _lay_out(self, box: Node) -> Interior:
        sizes = self._slot_sizes(box)
        labels, bays, piles = ({s: sizes[s] for s in sizes if s[0] == each} for each in ("labels", "vehicles", "piles"))
        title = Size(svg.text_width(self._titles[box], FONT, bold=True) + 4, LINE)
        if self._transport and (box in self._vehicles or box in self._transport.holds):
            return self._lay_out_hold(box, title, labels, piles)
        is_token = box in self._occupants.tokens
        pad = Point(_PAD, 1 if is_token and not piles else _PAD - 1)
        head = {_TITLE: title, **labels} if self._titles[box] else labels
        room = self._room(box, [*head.values(), *piles.values()])
        if self._transport and is_token:
            head[_TITLE], pad = Size(max(title.width, _CARGO.width - 2 * _PAD), LINE), Point(_PAD, 3)
            sections = [_flowed(head, math.inf)]
        elif bays:
            parked = _flowed(bays, 2 * max(size.width for size in bays.values()) + _GAP)
            room, pad = max(parked[0].width, 170), Point(2 * _PAD, pad.y)
            sections = [_flowed(head, room), parked, _flowed(piles, room)]
        elif any(size.height > 2 * LINE + 4 * _PAD for size in piles.values()):
            sections = [_flowed(head, room), _flowed(piles, max(room, 0.6 * self._view.width), standing=True)]
        else:
            sections = [_flowed(head | piles, room)]
        slots, width, y = {}, 0.0, pad.y
        for size, own in (section for section in sections if section[1]):
            slots.update(_shifted(own, Point(pad.x, y)))
            width, y = max(width, size.width), y + size.height + _GAP
        return Interior(Size(width + 2 * pad.x, max(y - _GAP, 0) + pad.y), slots.pop(_TITLE, (pad, title)), slots)

    def _room(self, box: Node, sizes: Iterable[Size]) -> float:
        """The width at which lines break. A box is about four times as wide as it is tall, and a mere card nine."""
        if box in self._rooms:
            return self._rooms[box]
        area = sum((size.width + _GAP) * (size.height + _GAP) for size in sizes)
        if box in self._occupants.tokens:
            room = max((area * 4.5) ** 0.5, 120)
        elif box in self._places or box in self._occupants.piles:
            room = max((area * 4.5) ** 0.5, 150)
        else:
            room = max((area * 9) ** 0.5, 350)
        return min(room, self._view.width - 30)

    def _lay_out_hold(self, box: Node, title: Size, labels: dict[_Seat, Size], piles: dict[_Seat, Size]) -> Interior:
        """A vehicle, or one of its holders: the cargo in a row, the title on the band under it, and labels below."""
        is_vehicle = box in self._vehicles
        row, slots = _flowed(piles, math.inf)
        hold = max(
            row.width + (2 * _PAD if row.height < vehicles.BAND_TOP else 0),
            title.width + _PAD,
            _LEAST_HOLD if is_vehicle else _CARGO.width + 2 * _PAD,
        )
        left = vehicles.TAIL if is_vehicle else 0
        slots = _shifted(slots, Point(left + (hold - row.width) / 2, max(vehicles.BAND_TOP - 3 - row.height, 0)))
        band = Point(left, vehicles.BAND_TOP - 3), Size(hold, LINE)
        if not is_vehicle:
            return Interior(Size(hold, vehicles.BAND_TOP + LINE - 2), band, slots)
        width = left + hold + vehicles.NOSE
        below, written = _flowed(labels, width, gap=0)
        slots.update(_shifted(written, Point(0, vehicles.HEIGHT + 2)))
        return Interior(Size(max(width, below.width), vehicles.HEIGHT + below.height + 2), band, slots, hold)


_TITLE: _Seat = ("title", 0)


def _flowed(
    sizes: Mapping[_Seat, Size], room: float, standing: bool = False, gap: float = _GAP
) -> tuple[Size, dict[_Seat, Spot]]:
    size, corners = in_rows(list(sizes.values()), room, gap, standing)
    return size, dict(zip(sizes, zip(corners, sizes.values(), strict=True), strict=True))


def _shifted(slots: Mapping[_Seat, Spot], by: Point) -> dict[_Seat, Spot]:
    return {seat: (corner.shifted(by), size) for seat, (corner, size) in slots.items()}


@lru_cache(maxsize=4096)
def fitted(label: Label) -> tuple[str, Size]:
    """A label's text and size. Only an unmet one has a sign: room for one on every label would cost too much."""
    text = svg.shortened(f"✗ {label.words}" if label.tone == "unmet" else label.words, MAX_TEXT, FONT)
    return text, Size(svg.text_width(text, FONT) + 9, LINE)
