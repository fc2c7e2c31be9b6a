"""The sentences under a picture of boxes, which say what its positions and lines stand for, and what it leaves out."""

import re
from collections.abc import Sequence

from planloop.pictures import svg
from planloop.pictures.contents import Contents
from planloop.pictures.maps import FONT, MARGIN, ROAD_STYLES
from planloop.pictures.roles import Placement
from planloop.pictures.svg import Size

_LINE = 17
_LEAST_WIDTH = 386
_NO_BREAK = "\N{NO-BREAK SPACE}"
_PREPOSITION = re.compile(r"^(?:at|in)(?:[-_]|$)|[-_](?:at|in|on)$")


def nameless_title(predicate: str) -> str:
    """What to call the thing that a predicate places: "robot" for (at-robot ?x), and a dot for a bare (at ?x)."""
    return _PREPOSITION.sub("", predicate) or "●"


def sentences(contents: Contents, road_names: Sequence[str], omits_roads: bool) -> list[str]:
    shown = contents.shown
    if shown.history.partial:
        return _meanings(contents, [])
    # A truck on a road needs no explaining.
    said = [] if contents.transport and len(road_names) < 2 else _meanings(contents, road_names)
    if hidden := shown.hidden_objects:
        said.append(f"{hidden} more {'object is' if hidden == 1 else 'objects are'} not shown.")
    elif shown.omitted:
        said.append("Some facts are not shown.")
    return [*said, "The roads are not shown."] if omits_roads else said


def draw(said: Sequence[str], above: Size, view: Size) -> tuple[str, Size]:
    """The sentences under a drawing, as wide as the view has room for, and the size of both with their margins."""
    top = above.height + MARGIN + 3
    room = max(above.width, min(max(top * view.width / view.height, _LEAST_WIDTH), view.width - 2 * MARGIN))
    lines = [svg.shortened(line, room, FONT) for line in svg.wrapped(" ".join(said), room, FONT) if line]
    width = max([above.width, *(svg.text_width(line, FONT) for line in lines)])
    markup = "".join(
        svg.text(line, MARGIN, top + 9 + _LINE * row, FONT, svg.MUTED, anchor="start") for row, line in enumerate(lines)
    )
    return markup, Size(width + 2 * MARGIN, top + _LINE * len(lines) + 3)


def _meanings(contents: Contents, road_names: Sequence[str]) -> list[str]:
    """Such as "x in box y means (at x y) or (in x y)." """
    roles, used = contents.roles, {subject[0] for subject in contents.shown.kept}
    facts: dict[str, list[str]] = {}

    def explain(mark: str, predicate: str, letters: dict[int | None, str]) -> None:
        args = (letters.get(index, "…") for index in range(len(contents.task.domain.predicates[predicate])))
        facts.setdefault(mark, []).append(f"({_NO_BREAK.join([predicate, *args])})")

    for name, placement in roles.placements.items():
        if name in used:
            explain(
                _position(placement), name, {placement.mover: "x", **dict(zip(placement.hosts, "yzw", strict=False))}
            )
    for (style, _), name in zip(ROAD_STYLES, road_names, strict=False):
        facts.setdefault("A line" if len(road_names) == 1 else f"A {style} line", []).append(f"“{name}”")
    for name in sorted({name for frame in contents.frames for *_, name in frame.links}):
        explain("An arrow from x to y", name, {0: "x", 1: "y"})
    if name := contents.bare:
        explain("A label y on x", name, {roles.variables[name]: "y", 1 - roles.variables[name]: "x"})
    for name, opposite in roles.defaults.items():
        if opposite in used and not contents.shown.history.partial:
            facts[f"No “{opposite}”"] = [f"“{name}”"]
    return [f"{mark} means {' or '.join(own)}." for mark, own in facts.items()]


def _position(placement: Placement) -> str:
    mover = nameless_title(placement.predicate) if placement.mover is None else "x"
    if placement.kind == "on":
        return "x on top of y"
    return f"{mover} in box {' '.join('yzw'[: len(placement.hosts)])}"
