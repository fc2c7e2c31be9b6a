"""A report's results as charts. An arm has one colour in all, and controls that cannot plan are dashed."""

from collections.abc import Collection, Sequence
from dataclasses import asdict
from itertools import cycle, pairwise
from typing import Any

import altair as alt

from planloop.experiments.report import ArmResult, ReportGroup

_BASELINE = "#8a93a6"
_COLOURS = "#5c74e6 #e69f00 #009e73 #cc79a7 #56b4e9 #d55e00 #a98a5b #8e5bd0 #b5b000 #008b9c"
_DASHES = {"model": [1, 0], "follower": [5, 4], "random": [2, 3]}
_SHARE: dict[str, Any] = {"scale": {"domain": [0, 1]}, "axis": {"format": ".0%", "tickCount": 5}, "title": None}
_LEGEND = alt.Legend(orient="right", title=None, labelLimit=220, symbolType="stroke", symbolSize=400, symbolOpacity=1)
_HEIGHT, _WIDTH, _PANELS_IN_A_ROW = 280, 840, 3


def solved_chart(group: ReportGroup) -> alt.LayerChart:
    base = _chart([{"arm": arm.name, **asdict(arm.solved)} for arm in group.arms])
    base = base.encode(alt.Y("arm:N", sort=None, title=None).axis(labelLimit=220), _looks(group.arms)[0].legend(None))
    intervals = base.mark_rule(strokeWidth=2).encode(alt.X("low:Q", **_SHARE), x2="high:Q")
    dots = base.mark_circle(size=70, opacity=1).encode(alt.X("value:Q", **_SHARE))
    return alt.LayerChart(layer=[intervals, dots], title="Correct, with 95% intervals", width=320)


def rounds_chart(group: ReportGroup) -> alt.LayerChart:
    rates = ((arm, number, rate) for arm in group.arms for number, rate in enumerate(arm.solved_by_round, 1))
    base = _chart([{"arm": arm.name, "round": number, **asdict(rate)} for arm, number, rate in rates], "round:O")
    x = alt.X("round:O", title="Round").axis(labelAngle=0, labelOverlap=True)
    lines = base.mark_line(strokeWidth=2.5).encode(x, alt.Y("value:Q", **_SHARE), *_looks(group.arms))
    return alt.LayerChart(layer=[lines], title="Solved by round", width=420)


def lengths_chart(groups: Sequence[ReportGroup], shown: Collection[str] = ()) -> alt.LayerChart | alt.FacetChart | None:
    """A panel for each model, with the arms `shown`, or all. None if no problem's optimal length is known."""
    arms = list({arm.name: arm for group in groups for arm in group.arms}.values())
    names = [arm.name for arm in arms if not shown or arm.name in shown]
    rows = [
        {"model": group.model, "arm": arm.name, "length": result.optimal, **asdict(result.solved)}
        for group in groups
        for arm in group.arms
        for result in arm.solved_by_length
        if result.optimal is not None and arm.name in names
    ]
    if not (lengths := sorted({row["length"] for row in rows})):
        return None
    # The arms stand side by side around their length, so that no interval hides another.
    gap = min((after - before for before, after in pairwise(lengths)), default=1)
    for row in rows:
        row["x"] = row["length"] + 0.6 * gap * ((names.index(row["arm"]) + 0.5) / len(names) - 0.5)
    axis = alt.Axis(values=lengths, format=".12~g", labelOverlap=True, grid=False)
    scale = alt.Scale(domain=[lengths[0] - gap / 2, lengths[-1] + gap / 2], nice=False, zero=False)
    x = alt.X("x:Q", title="Length of the shortest plan", axis=axis, scale=scale)
    colour, dashes = _looks(arms, names)
    base = _chart(rows, "model:N", "length:Q").encode(x, colour)
    lines = base.mark_line(strokeWidth=2).encode(alt.Y("value:Q", **_SHARE), dashes)
    intervals = base.mark_rule(strokeWidth=2, opacity=0.45).encode(alt.Y("low:Q", **_SHARE), y2="high:Q")
    dots = base.mark_circle(size=70, opacity=1).encode(alt.Y("value:Q", **_SHARE))
    title, columns = "Solved by plan length, with 95% intervals", min(len(groups), _PANELS_IN_A_ROW)
    panel = alt.LayerChart(layer=[lines, intervals, dots], width=_WIDTH // columns)
    if len(groups) == 1:
        return panel.properties(title=f"{title}: {groups[0].model}")
    by_model = alt.Facet("model:N", sort=None, title=None).header(labelFontSize=13)
    return panel.facet(by_model, columns=columns, title=title)


def _chart(rows: list[dict[str, Any]], *details: str) -> alt.Chart:
    """Each row has an arm and the fields of a `Rate`. A tooltip shows those, and the `details`."""
    titles = {"value": "solved", "low": "low", "high": "high"}
    shares = [alt.Tooltip(f"{field}:Q", title=title, format=".0%") for field, title in titles.items()]
    return alt.Chart({"values": rows}, height=_HEIGHT).encode(tooltip=["arm:N", *details, "runs:Q", *shares])


def _looks(arms: Sequence[ArmResult], names: Sequence[str] = ()) -> tuple[alt.Color, alt.StrokeDash]:
    """The colour and dashes of each arm's line. A control that cannot plan takes the colour of the arm before it."""
    palette, colour, colours, dashes = cycle(_COLOURS.split()), _BASELINE, {}, {}
    for place, arm in enumerate(arms):
        if arm.planner == "model" and (place or arm.feedback != "none"):
            colour = next(palette)
        if not names or arm.name in names:
            colours[arm.name], dashes[arm.name] = colour, _DASHES[arm.planner]
    return (
        alt.Color("arm:N", legend=_LEGEND).scale(domain=list(colours), range=list(colours.values())),
        alt.StrokeDash("arm:N", legend=_LEGEND).scale(domain=list(dashes), range=list(dashes.values())),
    )
