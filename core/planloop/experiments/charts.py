"""A report's results as Vega-Lite charts. An arm has one colour in all, and controls that cannot plan are dashed."""

from collections.abc import Collection, Sequence
from itertools import cycle, pairwise
from typing import Any

from planloop.experiments.report import ArmResult, ReportGroup
from planloop.experiments.statistics import Rate

Chart = dict[str, Any]

_BASELINE = "#8a93a6"
_COLOURS = "#5c74e6 #e69f00 #009e73 #cc79a7 #56b4e9 #d55e00 #a98a5b #8e5bd0 #b5b000 #008b9c"
_SHARE = {"type": "quantitative", "scale": {"domain": [0, 1]}, "axis": {"format": ".0%", "tickCount": 5}, "title": None}
_PERCENTAGES = [{"field": name, "type": "quantitative", "format": ".0%"} for name in ("solved", "low", "high")]
_HEIGHT, _WIDTH, _PANELS_IN_A_ROW = 280, 840, 3
_LEGEND = {
    "orient": "right",
    "title": None,
    "labelLimit": 220,
    "symbolType": "stroke",
    "symbolSize": 400,
    "symbolOpacity": 1,
}


def solved_chart(group: ReportGroup) -> Chart:
    rows = [_row(arm, arm.solved) for arm in group.arms]
    arm = {"field": "arm", "type": "nominal", "sort": None, "title": None, "axis": {"labelLimit": 220}}
    encoding = {"y": arm, "color": {**_look(group.arms)["color"], "legend": None}, "tooltip": _tooltip()}
    return _chart("Correct, with 95% intervals", rows, height=_HEIGHT, encoding=encoding, layer=_intervals("x"))


def rounds_chart(group: ReportGroup) -> Chart:
    rows = [
        _row(arm, rate) | {"round": number} for arm in group.arms for number, rate in enumerate(arm.solved_by_round, 1)
    ]
    encoding = {
        "x": {"field": "round", "type": "ordinal", "title": "Round", "axis": {"labelAngle": 0, "labelOverlap": True}},
        "y": {"field": "solved", **_SHARE},
        **_look(group.arms),
        "tooltip": _tooltip("round"),
    }
    return _chart("Solved by round", rows, height=_HEIGHT, mark={"type": "line", "strokeWidth": 2.5}, encoding=encoding)


def lengths_chart(groups: Sequence[ReportGroup], shown: Collection[str] | None = None) -> Chart | None:
    """A panel for each model, with the arms `shown`, or all. None if no problem's optimal length is known."""
    arms = list({arm.name: arm for group in groups for arm in group.arms}.values())
    names = [arm.name for arm in arms if shown is None or arm.name in shown]
    points = [
        (group.model, arm, result.optimal, result.solved)
        for group in groups
        for arm in group.arms
        for result in arm.solved_by_length
        if result.optimal is not None and arm.name in names
    ]
    lengths = sorted({length for _, _, length, _ in points})
    if not lengths:
        return None
    # The arms stand side by side around their length, so that no interval hides another.
    gap = min((after - before for before, after in pairwise(lengths)), default=1)
    offsets = {name: 0.6 * gap * ((place + 0.5) / len(names) - 0.5) for place, name in enumerate(names)}
    rows = [
        _row(arm, rate) | {"model": model, "length": length, "x": length + offsets[arm.name]}
        for model, arm, length, rate in points
    ]
    axis = {"values": lengths, "format": ".12~g", "labelOverlap": True, "grid": False}
    scale = {"domain": [lengths[0] - gap / 2, lengths[-1] + gap / 2], "nice": False, "zero": False}
    x = {"field": "x", "type": "quantitative", "title": "Length of the shortest plan", "axis": axis, "scale": scale}
    look = _look(arms, names)
    line = {"mark": {"type": "line", "strokeWidth": 2}, "encoding": {"y": {"field": "solved", **_SHARE}, **look}}
    dots = [layer | {"encoding": layer["encoding"] | {"color": look["color"]}} for layer in _intervals("y", 0.45)]
    panel = {"height": _HEIGHT, "layer": [line, *dots], "encoding": {"x": x, "tooltip": _tooltip("model", "length")}}
    title, columns = "Solved by plan length, with 95% intervals", min(len(groups), _PANELS_IN_A_ROW)
    panel["width"] = _WIDTH // columns
    if len(groups) == 1:
        return _chart(f"{title}: {groups[0].model}", rows, **panel)
    facet = {"field": "model", "type": "nominal", "sort": None, "title": None, "header": {"labelFontSize": 13}}
    return _chart(title, rows, facet=facet, columns=columns, spec=panel)


def _chart(title: str, rows: list[dict[str, Any]], **parts: object) -> Chart:
    return {"title": title, "data": {"values": rows}, **parts}


def _row(arm: ArmResult, rate: Rate) -> dict[str, Any]:
    return {"arm": arm.name, "runs": rate.runs, "solved": rate.value, "low": rate.low, "high": rate.high}


def _intervals(axis: str, opacity: float = 1) -> list[Chart]:
    line = {axis: {"field": "low", **_SHARE}, f"{axis}2": {"field": "high"}}
    return [
        {"mark": {"type": "rule", "strokeWidth": 2, "opacity": opacity}, "encoding": line},
        {"mark": {"type": "circle", "size": 70, "opacity": 1}, "encoding": {axis: {"field": "solved", **_SHARE}}},
    ]


def _look(arms: Sequence[ArmResult], names: Sequence[str] | None = None) -> dict[str, Chart]:
    """The colour and dashes of each arm's line. A control that cannot plan takes the colour of the arm before it."""
    palette, colour, looks = cycle(_COLOURS.split()), _BASELINE, {}
    for place, arm in enumerate(arms):
        if arm.planner == "model" and (place or arm.feedback != "none"):
            colour = next(palette)
        looks[arm.name] = colour, {"model": [1, 0], "follower": [5, 4], "random": [2, 3]}[arm.planner]
    names = list(looks if names is None else names)
    return {
        channel: {"field": "arm", "type": "nominal", "legend": _LEGEND}
        | {"scale": {"domain": names, "range": [looks[name][place] for name in names]}}
        for place, channel in enumerate(("color", "strokeDash"))
    }


def _tooltip(*fields: str) -> list[Chart]:
    return [*({"field": name, "type": "nominal"} for name in ("arm", *fields, "runs")), *_PERCENTAGES]
