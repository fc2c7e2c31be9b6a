"""Words as figures: a line, a paragraph, and the chip that shows one fact."""

from functools import lru_cache
from typing import NamedTuple

from planloop.pictures import svg
from planloop.pictures.figures import Figure, at_least, in_column, in_rows, padded
from planloop.pictures.history import Tone
from planloop.pictures.svg import Size

FONT = 14
LINE_HEIGHT = FONT + 6
LEAST_WIDTH = 720
"""A page stretches a graph to its column, so a narrower one is padded. A page with a narrow column asks for less."""

_CHIP_COLOURS = {
    "plain": (svg.PAPER, svg.INK, svg.LINE),
    "static": (svg.PAPER, svg.MUTED, None),
    "added": (svg.ACCENT, svg.PAPER, svg.LINE),
    "deleted": (svg.PAPER, svg.MUTED, svg.ACCENT),
    "unmet": (svg.BAD, svg.PAPER, svg.LINE),
}


class Label(NamedTuple):
    """A fact or value in words. `level` is from 0 to 1, and is drawn as a bar along the words."""

    words: str
    tone: Tone
    level: float | None = None


def line(words: str, font: float = FONT, colour: str = svg.INK, *, bold: bool = False) -> Figure:
    size = Size(svg.text_width(words, font, bold=bold) + 4, font + 6)
    return Figure(size, svg.text(words, size.width / 2, size.height / 2, font, colour, bold=bold))


def paragraph(words: str, room: float, font: float, colour: str = svg.INK, most_lines: int = 3) -> Figure:
    """Centred lines. What does not fit into them is cut out, and left to a tooltip."""
    lines = svg.wrapped(words, room, font)
    fitted = [svg.shortened(each, room * 1.3, font) for each in lines]
    if len(lines) > most_lines:
        fitted[most_lines - 1 :] = [svg.shortened(" ".join(lines[most_lines - 1 :]), room, font)]
    size = Size(max(svg.text_width(each, font) for each in fitted), len(fitted) * (font + 3))
    texts = (svg.text(each, size.width / 2, (row + 0.5) * (font + 3), font, colour) for row, each in enumerate(fitted))
    return Figure(size, (svg.tooltip(words) if fitted != lines else "") + "".join(texts))


@lru_cache(maxsize=4096)
def chip(label: Label, font: float = FONT, room: float = 260) -> Figure:
    """A label that is new is filled in, one that has gone is struck out, and one that is unmet has a cross."""
    whole = f"✗ {label.words}" if label.tone == "unmet" else label.words
    words, (fill, ink, border) = svg.shortened(whole, room, font), _CHIP_COLOURS[label.tone]
    width, height = svg.text_width(words, font) + 9, font + 6
    markup = svg.tooltip(label.words) if words != whole else ""
    markup += svg.rect(0, 1, width, height - 2, 4, fill=fill, stroke=border)
    markup += svg.text(words, width / 2, height / 2, font, ink, struck=label.tone == "deleted")
    if label.level is not None:
        markup += svg.rect(0, height - 2, max(width * label.level, 2), 3, 1, fill=svg.WARN)
    if label.tone not in ("plain", "static"):
        markup = svg.element("g", markup, data_mark="unmet" if label.tone == "unmet" else "changed", data_focus="")
    return Figure(Size(width, height), markup)


def graph_document(graph: Figure, title: str, remarks: list[str], least_width: float = LEAST_WIDTH) -> str:
    """The graph with its remarks, each a short sentence, under it. The `title` is what a screen reader says."""
    stage = at_least(padded(graph, 18, 18), Size(least_width, 90))
    below = in_rows((line(words, 17, svg.MUTED) for words in remarks if words), stage.size.width - 24, 4)
    whole = padded(in_column([stage, below]), 0, 6)
    return svg.document(whole.size, title, whole.markup)
