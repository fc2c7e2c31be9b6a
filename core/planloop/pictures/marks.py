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


def cross_within(corner: Point, picture: Size) -> str:
    """The cross at a thing's top right corner, moved inwards if the picture's edge would cut it off."""
    return blame(Point(min(corner.x + 2, picture.width - 12), max(corner.y - 2, 12)))


def _badge(at: Point, radius: float, colour: str, sign: str) -> str:
    disc = svg.circle(0, 0, radius, fill=colour, stroke=svg.PAPER, stroke_width=2)
    return svg.placed(at, disc + svg.stroke(sign, svg.PAPER, 2.4))


def ring(size: Size, radius: float, *, blamed: bool = False) -> str:
    """Around the origin: dashed for a thing that is blamed, and solid for one that has just moved."""
    colour, dashes, mark = (svg.BAD, "7 6", "unmet") if blamed else (svg.ACCENT, None, "changed")
    outline = svg.box(size, radius, fill="none", stroke=colour, stroke_width=3, stroke_dasharray=dashes)
    return svg.element("g", outline, data_mark=mark, data_focus="")


def halo(size: Size, *, moved: bool = False, blamed: bool = False, radius: float = 9) -> str:
    """The marks, if any, of a thing of this size that is drawn around the origin."""
    around = Size(size.width + 7, size.height + 7)
    if blamed:
        return ring(around, radius, blamed=True) + blame(Point(around.width / 2, -around.height / 2))
    return ring(around, radius) if moved else ""


def ghost(at: Point, size: Size, radius: float = 7) -> str:
    """The outline of where a thing was before the last step."""
    outline = svg.box(size, radius, fill="none", stroke=svg.MUTED, stroke_width=1.5, stroke_dasharray="2 5")
    return svg.placed(at, outline)
