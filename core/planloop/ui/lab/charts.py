"""A survey as the board's charts. Each mark carries the choice that leads to exactly the cases that it counts."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from planloop.store import BLANK, Survey
from planloop.ui.lab.words import FAILURES, KINDS, SLIP_MEANINGS, value_name

Data = dict[str, Any]

_MAX_BARS = 60
_MAX_COLUMNS = 12
_USUAL_SHARE = 0.9


def tiles(survey: Survey) -> list[Data]:
    shown = []
    for kind, (title, meaning) in KINDS.items():
        count = survey.kinds[kind]
        if kind == "solved" and survey.solved_with_doubt:
            title += f", {survey.solved_with_doubt:,} in doubt"
        if count or kind != "no-answer":
            share = _share(count, survey.kinds.total())
            shown.append({"kind": kind, "title": title, "help": meaning, "count": count, "share": share})
    return shown


def charts(survey: Survey, kind: str | None, rule_sentences: Mapping[str, str]) -> list[Data]:
    """`kind` is the result that the filter chooses, if any. Charts that name the same "panel" take turns in it."""
    counts = survey.counts
    lengths = list(_lengths(survey.kinds_by_optimal)) if kind in (None, "failed", "solved") else []
    causes = [
        {"label": FAILURES[cause][0], "help": FAILURES[cause][1], "count": count, "value": cause}
        for cause, count in counts["cause"].most_common()
        if cause in FAILURES
    ]
    slips = [
        {"label": value_name("slip", slip), "help": SLIP_MEANINGS[slip], "count": count, "value": slip}
        for slip, count in counts["slip"].most_common()
        if slip in SLIP_MEANINGS
    ]
    rules = _bars(counts["rule"])
    for bar in rules:
        bar["label"] = rule_sentences.get(bar["value"], value_name("rule", bar["value"]))
        bar["help"] = f"{bar['label']} ({bar['value']}; answers: {bar['count']:,})"
    return [
        {"facet": "rule", "title": "Rules broken", "bars": rules},
        {"facet": "slip", "title": "Kind of slip", "bars": slips},
        {"facet": "cause", "title": "Cause", "bars": causes, "panel": "why"},
        {"facet": "predicate", "title": "Predicate", "bars": _bars(counts["predicate"]), "panel": "why"},
        {"facet": "action", "title": "Action", "bars": _bars(counts["action"]), "panel": "why"},
        {
            "facet": "position",
            "title": "Failing step",
            "columns": _histogram(counts["position"], "Step"),
            "panel": "where",
        },
        {
            "facet": "edits",
            "title": "Edits to repair",
            "columns": _histogram(counts["edits"], "Edits"),
            "panel": "where",
        },
        {"facet": "optimal", "title": "Optimal plan length", "columns": lengths},
    ]


def _share(count: int, total: int) -> str:
    """One case in a thousand is "<1%", and not "0%"."""
    if count in (0, total):
        return "100%" if count else ""
    return "<1%" if count / total < 0.01 else ">99%" if count / total > 0.99 else f"{count / total:.0%}"


def _bars(counts: Counter[str]) -> list[Data]:
    named = [(value, count) for value, count in counts.most_common(_MAX_BARS) if value != BLANK]
    return [{"label": value, "help": value, "count": count, "value": value} for value, count in named]


def _histogram(counts: Counter[str], noun: str) -> list[Data]:
    numbers = Counter({int(each): count for each, count in counts.items() if each != BLANK})
    columns = []
    for value, members in _bins(numbers, start=1):
        count = sum(counts[member] for member in members)
        part = {"kind": "failed", "count": count, "help": f"{noun} {value}: {count:,} failed", "also": {}}
        columns.append({"label": _label(value), "value": value, "parts": [part]})
    return columns


def _lengths(pairs: Counter[tuple[str, str]]) -> Iterator[Data]:
    totals = {length: total for length, _ in pairs if (total := pairs[length, "failed"] + pairs[length, "solved"])}
    known = Counter({int(length): total for length, total in totals.items() if length})
    unknown = [(BLANK, [""])] if "" in totals else []
    for value, members in [*_bins(known, start=min(known, default=0)), *unknown]:
        counts = {kind: sum(pairs[member, kind] for member in members) for kind in ("failed", "solved")}
        about = "Optimal length not proved in the time given" if value == BLANK else f"Optimal length {value}"
        total = sum(counts.values())
        parts = [
            {"kind": kind, "count": count, "help": f"{about}: {count:,} of {total:,} {kind}", "also": {"kind": kind}}
            for kind, count in counts.items()
        ]
        yield {"label": _label(value), "value": value, "parts": parts}


def _bins(numbers: Counter[int], start: int) -> Iterator[tuple[str, list[str]]]:
    """A histogram's columns, each as its value in a filter and the numbers in it: ("5-8", ["5", "7"]).

    They are equally wide, but the last also takes the few outliers that would squeeze all others together.
    """
    if not numbers:
        return
    ordered = sorted(numbers.elements())
    usual = ordered[int(_USUAL_SHARE * (len(ordered) - 1))]
    width = math.ceil((usual - start + 1) / _MAX_COLUMNS)
    firsts = range(start, ordered[-1] + 1, width)[:_MAX_COLUMNS]
    for first in firsts:
        last = ordered[-1] if first == firsts[-1] else first + width - 1
        members = [str(number) for number in numbers if first <= number <= last]
        yield str(first) if first == last else f"{first}-{last}", members


def _label(value: str) -> str:
    return "?" if value == BLANK else value.replace("-", "–\n")
