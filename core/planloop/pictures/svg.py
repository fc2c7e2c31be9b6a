"""SVG elements as text. Everything that a user wrote passes through `escape` here."""

import html
import math
import re
import unicodedata
from typing import Literal, NamedTuple

INK = "var(--pl-ink, #1b2430)"
PAPER = "var(--pl-paper, #ffffff)"
PANEL = "var(--pl-panel, #f1f4f8)"
LINE = "var(--pl-line, #cbd3de)"
MUTED = "var(--pl-muted, #5b6779)"
ACCENT = "var(--pl-accent, #2563eb)"
GOOD = "var(--pl-good, #15803d)"
BAD = "var(--pl-bad, #c62828)"
WARN = "var(--pl-warn, #b45309)"

PICTURE_STYLE = "font-size-adjust: ch-width 0.556"
"""A computer without our fonts may use a far wider one, which this scales until its digits are as wide as theirs."""

# These share their letter widths, which lets us size a box without measuring its text.
_FONT = "Helvetica, Arial, 'Liberation Sans', sans-serif"
_WIDTHS = {
    letter: width
    for letters, width in (("ijl'|", 0.25), (" \xa0.,:;!ftI/[]", 0.3), ("r-()", 0.35), ("w", 0.75), ("mM%", 0.87))
    for letter in letters
} | {"W": 0.96, "@": 1.02, "&": 0.7}
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


class Point(NamedTuple):
    x: float
    y: float

    def towards(self, other: "Point", distance: float) -> "Point":
        share = distance / (math.dist(self, other) or 1)
        return Point(self.x + (other.x - self.x) * share, self.y + (other.y - self.y) * share)


class Size(NamedTuple):
    width: float
    height: float


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def corner(self) -> Point:
        return Point(self.x, self.y)

    @property
    def centre(self) -> Point:
        return Point(self.x + self.width / 2, self.y + self.height / 2)

    @property
    def size(self) -> Size:
        return Size(self.width, self.height)

    def shifted(self, by: Point) -> "Rect":
        return Rect(self.x + by.x, self.y + by.y, self.width, self.height)


def escape(words: str) -> str:
    return html.escape(_NOT_XML.sub(" ", words))


def number(value: float) -> str:
    return f"{value:.1f}".removesuffix(".0")


def element(name: str, content: str = "", /, **attributes: str | float | None) -> str:
    """`content` is markup. An underscore in an attribute's name is a hyphen, and None leaves the attribute out."""
    written = "".join(
        f' {key.replace("_", "-")}="{escape(value) if isinstance(value, str) else number(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{written}>{content}</{name}>" if content else f"<{name}{written}/>"


def rect(x: float, y: float, width: float, height: float, radius: float = 0, **style: str | float | None) -> str:
    return element("rect", x=x, y=y, width=width, height=height, rx=radius or None, **style)


def box(size: Size, radius: float = 0, **style: str | float | None) -> str:
    """A rectangle around the origin."""
    return rect(-size.width / 2, -size.height / 2, size.width, size.height, radius, **style)


def circle(x: float, y: float, radius: float, **style: str | float | None) -> str:
    return element("circle", cx=x, cy=y, r=radius, **style)


def stroke(path: str, colour: str, width: float = 2, dashes: str | None = None) -> str:
    return element("path", d=path, fill="none", stroke=colour, stroke_width=width, stroke_dasharray=dashes)


def text(
    words: str,
    x: float,
    y: float,
    size: float = 16,
    fill: str = INK,
    *,
    bold: bool = False,
    anchor: Literal["start", "end"] | None = None,
    struck: bool = False,
) -> str:
    """One line, centred on the point unless it has an anchor."""
    return element(
        "text",
        escape(words),
        x=x,
        y=y + size * 0.35,
        font_size=size,
        fill=fill,
        font_weight="bold" if bold else None,
        text_anchor=anchor,
        text_decoration="line-through" if struck else None,
    )


def tooltip(words: str) -> str:
    return element("title", escape(words))


def placed(at: Point, content: str, **attributes: str | float | None) -> str:
    return element("g", content, **attributes, transform=f"translate({number(at.x)} {number(at.y)})")


def movable(key: str, at: Point, content: str) -> str:
    """A group that a viewer may slide from where the previous frame had the same key."""
    return placed(at, content, data_key=key)


def document(size: Size, label: str, content: str) -> str:
    """The paper comes first and then one group with all the rest, by which a viewer can crop the picture."""
    return element(
        "svg",
        rect(0, 0, *size, fill=PAPER) + element("g", content),
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {number(size.width)} {number(size.height)}",
        role="img",
        aria_label=label,
        font_family=_FONT,
        style=PICTURE_STYLE,
        text_anchor="middle",
        stroke_linecap="round",
        stroke_linejoin="round",
    )


def text_width(words: str, size: float, *, bold: bool = False) -> float:
    """An estimate that errs on the wide side."""
    return sum(map(_letter_width, words)) * size * (1.1 if bold else 1)


def wrapped(words: str, room: float, size: float) -> list[str]:
    """The words in lines that are no wider than `room`, unless a single word is."""
    lines = [""]
    for word in words.split(" "):
        longer = f"{lines[-1]} {word}".strip(" ")
        if lines[-1] and text_width(longer, size) > room:
            lines.append(word)
        else:
            lines[-1] = longer
    return lines


def shortened(words: str, room: float, size: float, *, bold: bool = False) -> str:
    """The words, without their middle if they are too wide: names tend to differ at their ends."""
    kept = min(len(words), int(room / size * 4))
    fitted = words
    while kept > 1 and text_width(fitted, size, bold=bold) > room:
        kept -= 1
        tail = kept // 3
        fitted = f"{words[: kept - tail]}…{words[len(words) - tail :]}"
    return fitted


def _letter_width(letter: str) -> float:
    if letter in _WIDTHS:
        return _WIDTHS[letter]
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.25
    if not letter.isascii():
        return 0.7 if letter.islower() else 1
    return 0.74 if letter.isupper() else 0.57
