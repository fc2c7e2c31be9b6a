"""Rectangular figures, and the ways to put them together: in rows, in a column, or packed into a frame."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from planloop.pictures import svg
from planloop.pictures.svg import Point, Rect, Size


@dataclass(frozen=True)
class Figure:
    """`markup` is drawn from the top left corner. `spots` are kept free for things that are drawn later."""

    size: Size
    markup: str = ""
    spots: Mapping[Any, Rect] = field(default_factory=dict)


def space(size: Size, *keys: Hashable) -> Figure:
    """An empty figure, which is the spot of each of these things."""
    return Figure(size, spots=dict.fromkeys(keys, Rect(0, 0, *size)))


def assembled(size: Size, parts: Iterable[tuple[Point, Figure]], backdrop: str = "") -> Figure:
    """One figure of several parts, each given with its top left corner."""
    markup, spots = backdrop, {}
    for corner, part in parts:
        if part.markup:
            markup += svg.placed(corner, part.markup)
        spots.update({key: spot.shifted(corner) for key, spot in part.spots.items()})
    return Figure(size, markup, spots)


def padded(figure: Figure, across: float, down: float) -> Figure:
    size = Size(figure.size.width + 2 * across, figure.size.height + 2 * down)
    return assembled(size, [(Point(across, down), figure)])


def at_least(figure: Figure, least: Size) -> Figure:
    """The figure, centred in that much room if it is smaller."""
    return padded(figure, max(least.width - figure.size.width, 0) / 2, max(least.height - figure.size.height, 0) / 2)


def in_rows(parts: Iterable[Figure], room: float, gap: float, *, standing: bool = False) -> Figure:
    """Like words in lines that are `room` wide. They hang from the top of their line, unless they are `standing`.

    Lines of standing parts are further apart, so that one does not seem to stand on the next.
    """
    rows: list[list[Figure]] = []
    for part in parts:
        if not rows or sum(each.size.width + gap for each in rows[-1]) + part.size.width > room:
            rows.append([])
        rows[-1].append(part)
    placed: list[tuple[Point, Figure]] = []
    width, y = 0.0, 0.0
    for row in rows:
        if placed:
            y += 3 * gap if standing else gap
        x, height = 0.0, max(part.size.height for part in row)
        for part in row:
            placed.append((Point(x, y + height - part.size.height if standing else y), part))
            x += part.size.width + gap
        width, y = max(width, x - gap), y + height
    return assembled(Size(width, y), placed)


def in_column(parts: Sequence[Figure], gap: float = 0) -> Figure:
    """Centred, one below the other."""
    widest = Size(max(part.size.width for part in parts), 0)
    return in_rows((at_least(part, widest) for part in parts), 0, gap)


def largest(sizes: Iterable[Size]) -> Size:
    """The least size that has room for any one of these."""
    widths, heights = zip(*sizes, strict=True)
    return Size(max(widths), max(heights))


def overflow(size: Size, frame: Size) -> float:
    """By what factor a picture must shrink to fit the frame."""
    return max(size.width / frame.width, size.height / frame.height)


def packed(parts: Sequence[Figure], frame: Size, gap: float) -> Figure:
    """Close together, in their order from the top left, in a shape like the frame's."""
    area = sum((part.size.width + gap) * (part.size.height + gap) for part in parts)
    ideal = (area * frame.width / frame.height) ** 0.5
    widths = [*(ideal * factor for factor in (0.8, 0.9, 1, 1.1, 1.2, 1.35, 1.5, 1.8)), frame.width]
    options = (_skyline(parts, width, gap) for width in widths)
    return min(options, key=lambda option: overflow(option.size, frame))


def _skyline(parts: Sequence[Figure], room: float, gap: float) -> Figure:
    """Puts each part as high up as it can go within the width `room`, and then as far left."""
    room = max([room, *(part.size.width for part in parts)])
    taken: list[tuple[float, float, float, float]] = []
    placed, whole = [], Size(0, 0)
    for part in parts:
        width, height = part.size
        options = [
            (max((bottom for left, _, right, bottom in taken if left < x + width + gap and x < right), default=0), x)
            for x in {0, *(right for _, _, right, _ in taken)}
            if x + width <= room
        ]
        y, x = min(options)
        taken.append((x, y, x + width + gap, y + height + gap))
        placed.append((Point(x, y), part))
        whole = Size(max(whole.width, x + width), max(whole.height, y + height))
    return assembled(whole, placed)


def sharing_slots(things: Iterable[Hashable], lineups: Iterable[Iterable[Hashable]]) -> list[list[Hashable]]:
    """Groups things that can share one slot, because no line-up has two of them. Each takes the first slot that it can.

    The line-ups "ab" and "bc" need two slots: one for a and c, and one for b.
    """
    rivals: dict[Hashable, set[Hashable]] = {thing: set() for thing in things}
    for lineup in map(list, lineups):
        for thing in lineup:
            rivals[thing].update(lineup)
    slots: list[list[Hashable]] = []
    for thing in rivals:
        free = [slot for slot in slots if rivals[thing].isdisjoint(slot)]
        if free:
            free[0].append(thing)
        else:
            slots.append([thing])
    return slots
