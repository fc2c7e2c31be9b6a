"""An experiment's report, as charts and tables."""

import html
import json
from collections.abc import Callable
from dataclasses import asdict

import streamlit as st

from planloop.experiments import Batch, Experiment, Standing, csv_files, latex_text, svg_files
from planloop.experiments.charts import lengths_chart, rounds_chart, solved_chart
from planloop.experiments.report import ExperimentReport, ReportGroup, build_report, example_report
from planloop.experiments.summary import TextTable, describe_coverage, group_tables
from planloop.store import Store
from planloop.ui import text
from planloop.ui.navigation import open_page
from planloop.ui.service.uploads import zipped
from planloop.viewer import asset

_ANSWERED_BY = (
    "No language model answered in this example. The goal-blind follower did: it never sees the goal, picks legal "
    "steps at random, and does what the feedback says. So what it solved beyond luck, the feedback solved. Its config "
    "comes with PlanLoop, and needs no key."
)
_ARMS_AT_FIRST = 6


def show_example() -> None:
    report = example_report()
    text.heading(f"Example: {report.name}", describe_coverage(report))
    text.notice("info", _ANSWERED_BY)
    _show_results(report)


def show_report(experiment: Experiment, standing: Standing, store: Store) -> None:
    def inspect() -> None:
        Batch(experiment, store).mark_runs()
        open_page("runs", experiment=experiment.name)

    report = _report(experiment, standing, store)
    if report.groups:
        text.heading("Report", describe_coverage(report))
        _show_results(report, inspect)
    else:
        text.heading("Report", "It appears when the first job is finished.")
        if report.unfinished < standing.jobs:
            text.caption(describe_coverage(report))


def _report(experiment: Experiment, standing: Standing, store: Store) -> ExperimentReport:
    """Reading every run takes a while, so the report is kept until the batch has moved on."""
    key = (experiment, standing)
    kept: tuple[object, ExperimentReport] | None = st.session_state.get("experiment-report")
    if kept is None or kept[0] != key:
        kept = st.session_state["experiment-report"] = (key, build_report(experiment, store))
    return kept[1]


def _show_results(report: ExperimentReport, inspect: Callable[[], None] | None = None) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        groups = {group.name: group for group in report.groups}
        group = groups[st.selectbox("Model, domain and style", list(groups), label_visibility="collapsed")]
        if inspect and st.button("Inspect the runs"):
            inspect()
        _offer_exports(report)
    _show_by_length(report, group)
    for column, chart in zip(st.columns([2, 3], gap="large"), (solved_chart, rounds_chart), strict=True):
        column.vega_lite_chart(spec=chart(group).to_dict(), width="stretch")
    st.html(f"<style>{asset('app/experiments.css')}</style>")
    st.html(f'<div class="pl-report">{"".join(map(_table_html, group_tables(group)))}</div>')


def _show_by_length(report: ExperimentReport, group: ReportGroup) -> None:
    names = [arm.name for arm in group.arms]
    first = [arm.name for arm in group.arms if arm.planner == "model" or len(names) <= _ARMS_AT_FIRST]
    picked = st.pills(
        "Arms in the chart by length", names, selection_mode="multi", default=first, format_func=text.label
    )
    if chart := lengths_chart(report.alike(group), picked):
        spec = chart.to_dict()
        st.container(key="by-length").vega_lite_chart(spec=spec, width="content" if "facet" in spec else "stretch")


def _offer_exports(report: ExperimentReport) -> None:
    """A file is made on its click. One made now is dropped at the next rerun, when the browser may still want it."""
    offers: dict[str, tuple[str, Callable[[], str | bytes]]] = {
        "Figures as CSV": ("figures.zip", lambda: zipped(csv_files(report))),
        "Tables as LaTeX": ("tables.tex", lambda: latex_text(report)),
        "Charts as SVG": ("charts.zip", lambda: zipped(svg_files(report))),
        "Everything as JSON": ("report.json", lambda: json.dumps(asdict(report), indent=1)),
    }
    with st.popover("Export"):
        for label, (name, make) in offers.items():
            st.download_button(label, make, name, on_click="ignore", type="tertiary")


def _table_html(table: TextTable) -> str:
    def cell(tag: str, place: int, words: str, scope: str = "") -> str:
        kind = "words" if place < table.text_columns else "figure"
        return f'<{tag} class="{kind}" {scope}>{html.escape(words)}</{tag}>'

    header = "".join(cell("th", place, words, 'scope="col"') for place, words in enumerate(table.rows[0]))
    body = ""
    for first, *others in table.rows[1:]:
        figures = "".join(cell("td", place, words) for place, words in enumerate(others, start=1))
        body += "<tr>" + cell("th", 0, first, 'scope="row"') + figures + "</tr>"
    return (
        f"<section><table><caption>{html.escape(table.title)}</caption><thead><tr>{header}</tr></thead>"
        f"<tbody>{body}</tbody></table><p>{html.escape(table.note)}</p></section>"
    )
