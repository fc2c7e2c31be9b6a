"""Vehicles in side view, each around a hold for its cargo."""

import re

from planloop.language import wording_of
from planloop.pictures import svg
from planloop.pictures.figures import Figure, assembled
from planloop.pictures.roles import Node, Transport
from planloop.pictures.svg import Point, Size
from planloop.planning.task import Task

# The shapes below are drawn from the top left corner of the hold, and then scaled. These four are as they are shown.
_SCALE = 0.78
_HEIGHT = 76 * _SCALE
_TAIL = 16 * _SCALE
_NOSE = 35 * _SCALE
BAND_TOP = 42 * _SCALE
"""Where the hold ends, and the dark band with the name begins."""

_BAND = "#44546c"
_GLASS = "#cfe6ff"


def draw_vehicle(task: Task, transport: Transport, vehicle: Node, hold: Figure) -> Figure:
    """Its role picks the shape where it can. Words only choose among otherwise equal vehicles."""
    if vehicle.name in transport.flying:
        shape = _plane
    elif transport.has_grippers:
        shape = _robot
    else:
        is_named = vehicle.kind == "object"
        about = task.objects[vehicle.name] if is_named else [wording_of(task).predicate_phrase(vehicle.name)]
        words = " ".join([vehicle.name, *about]).lower()
        shape = next((shape for shape, pattern in _SHAPE_WORDS.items() if re.search(pattern, words)), _truck)
    body = shape(round(hold.size.width / _SCALE))
    body = svg.element("g", body, transform=f"translate({svg.number(_TAIL)} 0) scale({_SCALE})")
    return assembled(Size(_TAIL + hold.size.width + _NOSE, _HEIGHT), [(Point(_TAIL, 0), hold)], body)


def _solid(path: str, fill: str = _BAND) -> str:
    return svg.element("path", d=path, fill=fill, stroke=svg.MUTED, stroke_width=1.5)


def _hold(width: int) -> str:
    return _solid(f"M0 43V6q0-6 6-6H{width - 6}q6 0 6 6V43z", svg.PAPER) + _solid(f"M0 42H{width}v20H0z")


def _wheel(x: float, radius: float = 7) -> str:
    return svg.circle(x, 75 - radius, radius - 2, fill=svg.PAPER, stroke=svg.INK, stroke_width=4)


def _truck(width: int) -> str:
    cab = _solid(f"M{width} 16h17q4 0 6 4l9 18v20q0 4-4 4h-28z") + _solid(f"M{width + 6} 22h11l7 15h-18z", _GLASS)
    return _hold(width) + cab + _wheel(12) + _wheel(width + 15)


def _plane(width: int) -> str:
    fin = _solid("M8 22L-4-1h-11l5 43z")
    body = _solid(f"M-12 38Q-4 2 14 1H{width - 8}q32 2 42 41z", svg.PAPER)
    belly = _solid(f"M-12 38l2 4H{width + 34}q0 20-30 20H12Q-8 60-10 42z")
    cockpit = _solid(f"M{width + 6} 18h14q6 7 9 16h-23z", _GLASS)
    wing = _solid(f"M{width // 2 + 20} 62l-30 13h-18l12-13z")
    return fin + wing + body + belly + cockpit


def _boat(width: int) -> str:
    cabin = _solid(f"M{width + 2} 42V18h20l4 24zM{width + 7} 18V6h9v12z", svg.PAPER)
    hull = _solid(f"M-14 42H{width + 34}l-18 24H-4z")
    waves = svg.stroke("M-14 71" + "q5 5 10 0q5-5 10 0" * ((width + 48) // 20), "#5aa9e6", 2.5)
    return cabin + svg.circle(width + 13, 29, 4, fill=_GLASS, stroke=svg.MUTED) + hull + waves


def _bicycle(width: int) -> str:
    frame = svg.stroke(f"M{width} 58h8l12-24l2 30m-2-30l-2-12h-7M{width} 44l17-4", svg.MUTED, 3)
    return (
        _hold(width) + _wheel(12) + frame + svg.circle(width + 21, 63, 11, fill="none", stroke=svg.INK, stroke_width=3)
    )


def _robot(width: int) -> str:
    head = _solid(f"M{width + 18} 14V6M{width + 3} 14h30v24h-30zM{width + 13} 38h10v4h-10z")
    face = svg.stroke(f"M{width + 12} 24v2M{width + 24} 24v2", _GLASS, 5) + svg.circle(width + 18, 4, 3, fill=svg.MUTED)
    return _solid(f"M0 42H{width + 30}v20H0z") + head + face + _wheel(12) + _wheel(width + 16)


_SHAPE_WORDS = {
    _plane: r"plane|aircraft|\bfly|\bjet",
    _boat: r"ferry|boat|\bship|\bsail",
    _bicycle: r"bike|cycle|courier",
    _robot: r"robot|robby",
    _hold: r"\blift|elevator",
}
