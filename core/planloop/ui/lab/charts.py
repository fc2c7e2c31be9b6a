"""A survey as the board's charts. Each mark carries the choice that leads to exactly the cases that it counts."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any

from planloop.store import BLANK, CHART_FACETS, Survey
from planloop.ui.lab.words import FAILURES, KINDS, facet_title, meaning, value_name

Data = dict[str, Any]

_MAX_BARS = 60
_MAX_COLUMNS = 12
_USUAL_SHARE = 0.9


def tiles(survey: Survey) -> list[Data]:
    shown, in_doubt = [], survey.tally("kind", "reading", ignoring=CHART_FACETS)["solved", "doubtful"]
    for kind, (title, about) in KINDS.items():
        count = survey.kinds[kind]
        if kind == "solved" and in_doubt:
            title += f", {in_doubt:,} in doubt"
        if count or kind != "no-answer":
            share = _share(count, survey.kinds.total())
            shown.append({"kind": kind, "title": title, "help": about, "count": count, "share": share})
    return shown


def charts(survey: Survey, kind: str | None, rule_sentences: Mapping[str, str]) -> list[Data]:
    """`kind` is the result that the filter chooses, if any. Charts that name the same "panel" take turns in it."""
    rules = _bars(survey, "rule")
    for bar in rules:
        bar["label"] = rule_sentences.get(bar["value"], bar["label"])
        bar["help"] = f"{bar['label']} ({bar['value']}; answers: {bar['count']:,})"
    causes = [bar for bar in _bars(survey, "cause") if bar["value"] in FAILURES]
    lengths = _by_optimal_length(survey) if kind in (None, "failed", "solved") else []
    return [
        {"facet": "rule", "title": "Rules broken", "bars": rules},
        {"facet": "slip", "title": "Kind of slip", "bars": _bars(survey, "slip")},
        {"facet": "cause", "title": "Cause", "bars": causes, "panel": "why"},
        {"facet": "predicate", "title": "Predicate", "bars": _bars(survey, "predicate"), "panel": "why"},
        {"facet": "action", "title": "Action", "bars": _bars(survey, "action"), "panel": "why"},
        {"facet": "position", "title": "Failing step", "columns": _failures_by(survey, "position"), "panel": "where"},
        {"facet": "edits", "title": "Edits to repair", "columns": _failures_by(survey, "edits"), "panel": "where"},
        {"facet": "optimal", "title": "Optimal plan length", "columns": lengths},
    ]


def _share(count: int, total: int) -> str:
    """One case in a thousand is "<1%", and not "0%"."""
    if count in (0, total):
        return "100%" if count else ""
    return "<1%" if count / total < 0.01 else ">99%" if count / total > 0.99 else f"{count / total:.0%}"


def _bars(survey: Survey, facet: str) -> list[Data]:
    return [
        {"label": value_name(facet, value), "help": meaning(facet, value), "count": count, "value": value}
        for value, count in survey.counts[facet].most_common(_MAX_BARS)
        if value != BLANK
    ]


def _failures_by(survey: Survey, facet: str) -> list[Data]:
    """A histogram of a number that only failures have."""
    counts, columns = survey.counts[facet], []
    for value, members in _bins(counts, start=1).items():
        count = sum(counts[member] for member in members)
        part = {"kind": "failed", "count": count, "help": f"{facet_title(facet)} {value}: {count:,} failed", "also": {}}
        columns.append({"label": value.replace("-", "–\n"), "value": value, "parts": [part]})
    return columns


def _by_optimal_length(survey: Survey) -> list[Data]:
    """A histogram of the failed and the solved cases, with a last column for those of unknown length."""
    counts = survey.tally("optimal", "kind", ignoring=["optimal", "kind"])
    totals = Counter({length: counts[length, "failed"] + counts[length, "solved"] for length, _ in counts})
    columns = []
    for value, members in (_bins(totals) | ({BLANK: [""]} if totals[""] else {})).items():
        about = f"Optimal length {'not proved in the time given' if value == BLANK else value}"
        total, parts = sum(totals[member] for member in members), []
        for kind in ("failed", "solved"):
            count = sum(counts[member, kind] for member in members)
            words = f"{about}: {count:,} of {total:,} {kind}"
            parts.append({"kind": kind, "count": count, "help": words, "also": {"kind": kind}})
        columns.append({"label": "?" if value == BLANK else value.replace("-", "–\n"), "value": value, "parts": parts})
    return columns


def _bins(counts: Counter[str], start: int | None = None) -> dict[str, list[str]]:
    """A histogram's columns, each as its value in a filter and the numbers in it: {"5-8": ["5", "7"]}.

    They are equally wide, but the last also takes the few outliers that would squeeze all others together.
    """
    numbers = Counter({int(value): count for value, count in counts.items() if count and value.isdigit()})
    if not (ordered := sorted(numbers.elements())):
        return {}
    start = start or ordered[0]
    usual = ordered[int(_USUAL_SHARE * (len(ordered) - 1))]
    width = math.ceil((usual - start + 1) / _MAX_COLUMNS)
    firsts, bins = range(start, ordered[-1] + 1, width)[:_MAX_COLUMNS], {}
    for first in firsts:
        last = ordered[-1] if first == firsts[-1] else first + width - 1
        bins[str(first) if first == last else f"{first}-{last}"] = [str(n) for n in numbers if first <= n <= last]
    return bins
