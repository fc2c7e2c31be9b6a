"""Words in pictures: the strip of notes under one, and the boxes of wrapped words that graphs are made of."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from planloop.pictures import svg
from planloop.pictures.history import Tone
from planloop.pictures.marks import COLOURS, SIGNS
from planloop.pictures.svg import Point, Size

_SIZE = 17
_PADDING = 11
_GAP = 8
_LINE_HEIGHT = 33
_MARGIN = 12
_MAX_LINES = 3
MAX_NOTES = 6 * _MAX_LINES


class Note(NamedTuple):
    words: str
    tone: Tone = "plain"


class Strip:
    """Notes in centred lines. Those that do not fit are counted, but a remark at the end is always kept."""

    def __init__(self, notes: Sequence[Note], width: float, total: int = 0) -> None:
        """`total` is the number of notes, where only the first are given."""
        self._width = width
        self._room = width - 2 * _MARGIN
        remarks = [note for note in notes if note.tone == "remark"]
        others = [note for note in notes if note.tone != "remark"]
        shown, total = others[:MAX_NOTES], max(total, len(others))
        while True:
            more = [Note(f"and {total - len(shown)} more", "remark")] if len(shown) < total else []
            self._lines = self._flow([*shown, *more, *remarks])
            if len(self._lines) <= _MAX_LINES or not shown:
                break
            shown.pop()

    @property
    def height(self) -> float:
        return len(self._lines) * _LINE_HEIGHT + _GAP if self._lines else 0

    def draw(self, top: float) -> str:
        markup = []
        for row, line in enumerate(self._lines):
            x = (self._width - _line_width(line)) / 2
            for note in line:
                markup.append(_chip(note, x, top + (row + 0.5) * _LINE_HEIGHT))
                x += _chip_width(note) + _GAP
        return "".join(markup)

    def _flow(self, notes: Sequence[Note]) -> list[list[Note]]:
        lines: list[list[Note]] = []
        for words, tone in notes:
            fitted = svg.shortened(SIGNS[tone] + words, self._room - 2 * _PADDING, _SIZE, bold=tone == "unmet")
            note = Note(fitted, tone)
            if lines and _line_width([*lines[-1], note]) <= self._room:
                lines[-1].append(note)
            else:
                lines.append([note])
        return lines


def _chip_width(note: Note) -> float:
    return svg.text_width(note.words, _SIZE, bold=note.tone == "unmet") + 2 * _PADDING


def _line_width(line: Sequence[Note]) -> float:
    return sum(_chip_width(note) + _GAP for note in line) - _GAP


def _chip(note: Note, x: float, y: float) -> str:
    width, colour = _chip_width(note), COLOURS[note.tone]
    words = svg.text(
        note.words, x + width / 2, y, _SIZE, colour, bold=note.tone == "unmet", struck=note.tone == "deleted"
    )
    if note.tone == "remark":
        return words
    border = colour if note.tone in ("added", "unmet") else svg.LINE
    return svg.rect(x, y - 13.5, width, 27, 13.5, fill=svg.PANEL, stroke=border, stroke_width=1.5) + words


LEAST_WIDTH = 720
"""A page stretches a graph to its column, so a narrower one is padded. A page with a narrow column asks for less."""
_LEAST_HEIGHT = 90
_MAX_WRAPPED = 3


class Words:
    """Words in centred lines around the origin."""

    def __init__(self, words: str, room: float = 170, font: float = 15) -> None:
        lines = svg.wrapped(words, room, font)
        if len(lines) > _MAX_WRAPPED:
            lines[_MAX_WRAPPED - 1 :] = [" ".join(lines[_MAX_WRAPPED - 1 :])]
        self._font = font
        self._lines = [svg.shortened(line, room * 1.3, font) for line in lines]
        self._tooltip = svg.tooltip(words) if self._lines != lines else ""
        self.size = Size(max(svg.text_width(line, font) for line in self._lines), len(lines) * (font + 4))

    def padded(self, across: float = 26, down: float = 16) -> Size:
        return Size(self.size.width + across, self.size.height + down)

    def draw(self, colour: str = svg.INK) -> str:
        pitch = self._font + 4
        return self._tooltip + "".join(
            svg.text(line, 0, (row + 0.5) * pitch - self.size.height / 2, self._font, colour)
            for row, line in enumerate(self._lines)
        )


def graph_document(
    size: Size, label: str, content: str, remarks: Sequence[str], least_width: float = LEAST_WIDTH
) -> str:
    stage = Size(max(size.width, least_width), max(size.height, _LEAST_HEIGHT))
    if stage.width < LEAST_WIDTH:
        # A whole remark would be cut short, so its sentences flow separately.
        remarks = [sentence for words in remarks for sentence in re.split(r"(?<=\.) ", words)]
    strip = Strip([Note(words, "remark") for words in remarks if words], stage.width)
    corner = Point((stage.width - size.width) / 2, (stage.height - size.height) / 2)
    drawing = svg.placed(corner, content) + strip.draw(stage.height)
    return svg.document(Size(stage.width, stage.height + strip.height), label, drawing)
