"""The sentences under a picture of boxes, which say what its positions and lines stand for, and what it leaves out."""

from collections.abc import Sequence

from planloop.pictures import svg
from planloop.pictures.captions import FONT, paragraph
from planloop.pictures.contents import Contents
from planloop.pictures.figures import Figure, in_column, overflow, padded
from planloop.pictures.maps import ROAD_STYLES
from planloop.pictures.roles import Node

MARGIN = 7
_LEAST_SHARE = 0.54
"""A small picture is shown as if it filled this share of the view."""
_NO_BREAK = "\N{NO-BREAK SPACE}"


def with_legend(figure: Figure, contents: Contents, road_names: Sequence[str], *, omits_roads: bool) -> Figure:
    """The legend's lines are as wide as they can be without making the picture any smaller on the screen."""
    shown, view = contents.shown, contents.shown.history.view
    said = _meanings(contents, road_names)
    if not shown.history.partial:
        if hidden := shown.hidden_objects:
            said.append(f"{hidden} more {'object is' if hidden == 1 else 'objects are'} not shown.")
        elif shown.omitted:
            said.append("Some facts are not shown.")
        if omits_roads:
            said.append("The roads are not shown.")
    if not (said or figure.spots):
        said.append("No changing fact is true.")
    if not said:
        return padded(figure, MARGIN, MARGIN)
    share = max(overflow(padded(figure, MARGIN, 2 * MARGIN).size, view), 1 if shown.history.partial else _LEAST_SHARE)
    legend = paragraph(" ".join(said), share * view.width - 2 * MARGIN, FONT, svg.MUTED, most_lines=12)
    return padded(in_column([figure, legend], 2), MARGIN, MARGIN)


def _meanings(contents: Contents, road_names: Sequence[str]) -> list[str]:
    """Such as "x in box y means (at x y) or (in x y)." """
    roles, used = contents.roles, {subject[0] for subject in contents.shown.kept}
    facts: dict[str, list[str]] = {}

    def explain(mark: str, predicate: str, letters: dict[int | None, str]) -> None:
        args = (letters.get(index, "…") for index in range(len(contents.task.domain.predicates[predicate])))
        facts.setdefault(mark, []).append(f"({_NO_BREAK.join([predicate, *args])})")

    for name, placement in roles.placements.items():
        mover = "x" if placement.mover is not None else contents.title(Node("nameless", name))
        # A truck on a road needs no explaining. Nor does a tray or a token that is called by its predicate.
        if name in used and placement.hosts and mover != name and not contents.transport:
            hosts: dict[int | None, str] = dict(zip(placement.hosts, "yzw", strict=False))
            mark = "x on top of y" if placement.kind == "on" else f"{mover} in box {' '.join(hosts.values())}"
            explain(mark, name, {placement.mover: "x", **hosts})
    if len(road_names) > 1:
        facts.update({f"A {style} line": [f"“{name}”"] for style, name in zip(ROAD_STYLES, road_names, strict=False)})
    elif road_names and not contents.transport:
        facts["A line"] = [f"“{road_names[0]}”"]
    for name in sorted({link.predicate for frame in contents.frames for link in frame.links}):
        explain("An arrow from x to y", name, {0: "x", 1: "y"})
    if name := contents.bare:
        explain("A label y on x", name, {roles.variables[name]: "y", 1 - roles.variables[name]: "x"})
    for name, opposite in roles.defaults.items():
        if opposite in used and not contents.shown.history.partial:
            facts[f"No “{opposite}”"] = [f"“{name}”"]
    return [f"{mark} means {' or '.join(own)}." for mark, own in facts.items()]
