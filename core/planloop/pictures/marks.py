"""How changes and unmet conditions are marked. Each mark has a shape or a sign of its own, as well as a colour."""

from planloop.pictures import svg
from planloop.pictures.svg import Point, Size


def cross(at: Point, radius: float = 11) -> str:
    return _badge(at, radius, svg.BAD, "M-4-4l8 8m0-8l-8 8")


def tick(at: Point, radius: float = 11) -> str:
    return _badge(at, radius, svg.GOOD, "M-4.5 .5l3 3l6-7")


def blame(at: Point) -> str:
    """The cross on something that an unmet condition is about."""
    return svg.element("g", cross(at), data_mark="unmet", data_focus="")


def _badge(at: Point, radius: float, colour: str, sign: str) -> str:
    disc = svg.circle(0, 0, radius, fill=colour, stroke=svg.PAPER, stroke_width=2)
    return svg.placed(at, disc + svg.stroke(sign, svg.PAPER, 2.4))


def halo(size: Size, *, moved: bool = False, blamed: bool = False, radius: float = 9) -> str:
    """A ring for a thing drawn around the origin: dashed, with a cross, if it is blamed; solid if it has just moved."""
    around = Size(size.width + 7, size.height + 7)
    if blamed:
        ring = svg.box(around, radius, fill="none", stroke=svg.BAD, stroke_width=3, stroke_dasharray="7 6")
        return ring + blame(Point(around.width / 2, -around.height / 2))
    if moved:
        return svg.box(
            around, radius, fill="none", stroke=svg.ACCENT, stroke_width=3, data_mark="changed", data_focus=""
        )
    return ""


def ghost(at: Point, size: Size, radius: float = 7) -> str:
    """The outline of where a thing was before the last step."""
    outline = svg.box(size, radius, fill="none", stroke=svg.MUTED, stroke_width=1.5, stroke_dasharray="2 5")
    return svg.placed(at, outline)
