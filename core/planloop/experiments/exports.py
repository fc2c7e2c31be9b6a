"""A report as files: numbers as CSV, the tables as LaTeX, and the charts as SVG."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from planloop.experiments.report import ExperimentReport, ReportGroup
from planloop.experiments.statistics import Rate
from planloop.experiments.summary import TextTable, group_tables
from planloop.importing import csv_bytes

_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": "$<$", ">": "$>$", "≥": r"$\geq$", "×": r"$\times$", "–": "--", "\n": " "}
)
_ARM_COLUMNS = (
    *("feedback", "planner", "reveals", "changes", "assisted", "rated_plans", "optimal_plans", "cost_ratio"),
    *("prompt_tokens", "completion_tokens", "seconds", "best_known_plans", "best_known_ratio", "solved_with_doubt"),
)


def csv_files(report: ExperimentReport) -> dict[str, bytes]:
    """A table for each kind of result, with every domain, model and style in it, and nothing rounded."""
    tables = defaultdict(list)
    for group in report.groups:
        for name, row in _csv_rows(group):
            tables[f"{name}.csv"].append({"domain": group.domain, "model": group.model, "style": group.style, **row})
    return {name: csv_bytes(list(rows[0]), (row.values() for row in rows)) for name, rows in tables.items()}


def latex_text(report: ExperimentReport) -> str:
    tables = (_latex(group, table) for group in report.groups for table in group_tables(group))
    return "\n\n".join(["% Needs \\usepackage{booktabs,adjustbox}", *tables, ""])


def svg_files(report: ExperimentReport) -> dict[str, bytes]:
    # These take a while to load, and only this needs them.
    import vl_convert

    from planloop.experiments.charts import lengths_chart, rounds_chart, solved_chart

    charts: dict[str, Any] = {}
    for number, group in enumerate(report.groups, 1):
        name = f"{number}-{_slug(group.name)}"
        charts[f"{name}-correct"] = solved_chart(group)
        charts[f"{name}-by-round"] = rounds_chart(group)
        alike = report.alike(group)
        if group is alike[0] and (chart := lengths_chart(alike)):
            charts[f"{number}-{_slug(f'{group.domain} {group.style}')}-by-length"] = chart
    return {f"{name}.svg": vl_convert.vegalite_to_svg(chart.to_dict()).encode() for name, chart in charts.items()}


def _csv_rows(group: ReportGroup) -> Iterator[tuple[str, dict[str, object]]]:
    """Each row, after the name of its table."""
    for arm in group.arms:
        figures = {name: getattr(arm, name) for name in _ARM_COLUMNS}
        yield "arms", {"arm": arm.strategy, **_rate(arm.solved), "feasible": arm.feasible.value, **figures}
        for number, rate in enumerate(arm.solved_by_round, 1):
            yield "by-round", {"arm": arm.strategy, "round": number, **_rate(rate)}
        for result in arm.solved_by_length:
            yield "by-length", {"arm": arm.strategy, "length": result.optimal, **_rate(result.solved)}
    for each in group.comparisons:
        gain = {"gain": each.difference.value, "low": each.difference.low, "high": each.difference.high}
        test = {name: getattr(each, name) for name in ("wins", "losses", "p_value", "adjusted_p_value")}
        yield "comparisons", {"arm": each.strategy, "control": each.control, **gain, **test}


def _rate(rate: Rate) -> dict[str, object]:
    return {"runs": rate.runs, "successes": rate.successes, "solved": rate.value, "low": rate.low, "high": rate.high}


def _latex(group: ReportGroup, table: TextTable) -> str:
    header, *rows = (" & ".join(cell.translate(_LATEX) for cell in row) + r" \\" for row in table.rows)
    caption = f"{table.title}: {group.name}. {table.note}".strip().translate(_LATEX)
    columns = "l" * table.text_columns + "r" * (len(table.rows[0]) - table.text_columns)
    opening = [r"\begin{table}", r"\centering", rf"\caption{{{caption}}}", r"\begin{adjustbox}{max width=\linewidth}"]
    tabular = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header, r"\midrule", *rows, r"\bottomrule"]
    return "\n".join([*opening, *tabular, r"\end{tabular}", r"\end{adjustbox}", r"\end{table}"])


def _slug(text: str) -> str:
    return re.sub(r"\W+", "-", text.lower()).strip("-")[:80]
