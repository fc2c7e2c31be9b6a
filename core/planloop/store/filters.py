"""Which cases the lab is looking at, in a form that fits a URL."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import get_args

from planloop.errors import InputError
from planloop.store.cases import CaseCause, kind_of
from planloop.store.texts import folded

BLANK = "(none)"
"""Chooses the cases that have no value for a facet, as a URL drops an empty one."""

UNANALYSED = "unanalysed"
"""The slip, or the rule, of a failed plan that was stored without it."""

_KIND = "CASE cause {} END".format(" ".join(f"WHEN '{each}' THEN '{kind_of(each)}'" for each in get_args(CaseCause)))

RUN_FACETS = {
    "collection": "collection",
    "experiment": "experiment",
    "arm": "arm",
    "domain": "domain_name",
    # A planner that is no model goes by its kind, and so does a recording that names none.
    "model": "CASE WHEN model != '' AND origin IN ('live', 'recording') THEN model ELSE origin END",
    "strategy": "strategy",
    "style": "CASE origin WHEN 'recording' THEN '' ELSE style END",
    "seed": "coalesce(CAST(seed AS TEXT), '')",
    "outcome": "CASE outcome WHEN 'running' THEN present_outcome(outcome, worker) ELSE outcome END",
    "reading": "CASE WHEN doubtful THEN 'doubtful' ELSE '' END",
    "flag": "CASE WHEN flagged THEN 'flagged' ELSE '' END",
    "tag": "coalesce(tags, '')",
}
CHART_FACETS = {
    "kind": _KIND,
    "rule": f"CASE WHEN position IS NULL THEN '' ELSE coalesce(rules, '{UNANALYSED}') END",
    # Every planning failure has a slip, so that one chart accounts for them all.
    "slip": f"""CASE WHEN slip != '' THEN slip WHEN cause = 'impossible' THEN cause
                     WHEN {_KIND} = 'failed' THEN '{UNANALYSED}' ELSE '' END""",
    "edits": "coalesce(CAST(edits AS TEXT), '')",
    "cause": "cause",
    "predicate": "predicates",
    "action": "action",
    "position": "coalesce(CAST(position AS TEXT), '')",
    "optimal": "coalesce(CAST(optimal AS TEXT), '')",
}
FACETS = RUN_FACETS | CHART_FACETS
"""What cases are filtered and counted by, each with the SQL that gives its value as a text."""

_MANY_VALUED = ("tag", "predicate", "rule")
"""A case has any number of these, one to a line."""

SORTS = {
    "problem": "in_natural_order(coalesce(nullif(title, ''), problem_name))",
    "model": f"in_natural_order({FACETS['model']})",
    "strategy": "coalesce(nullif(arm, ''), nullif(strategy, ''))",
    "result": f"{_KIND} || {FACETS['slip']}",
    "edits": "edits",
    "round": "number",
    "step": "coalesce(position, length)",
    "optimal": "optimal",
    "message": "in_natural_order((SELECT message FROM case_texts WHERE id = cases.id))",
    "notes": "annotations.searched",
}
"""What a list can be sorted by, each with its SQL. A minus sign before a name reverses the order."""

ANSWERS = {"final": "final", "first": "number = 1", "all": "1"}
"""Which of a run's cases count, each with its SQL."""

_NUMERIC = ("edits", "position", "optimal")
_RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_TERM = re.compile(r'"([^"]+)"|([^\s"]+)')
_MAX_TERMS = 12


@dataclass(frozen=True)
class CaseFilter:
    """`answers` says which cases of a run count. `chosen` has a value by facet; for numbers also a range, as "5-9"."""

    answers: str = "final"
    search: str = ""
    chosen: Mapping[str, str] = field(default_factory=dict)
    sort: str = ""

    @classmethod
    def of_query(cls, query: Mapping[str, str]) -> "CaseFilter":
        """Ignores whatever else the query holds."""
        chosen = {facet: query[facet] for facet in FACETS if query.get(facet)}
        sort = query["sort"] if query.get("sort", "").removeprefix("-") in SORTS else ""
        answers = query["answers"] if query.get("answers") in ANSWERS else "final"
        return cls(answers, query.get("search", ""), chosen, sort)

    @classmethod
    def of_choices(cls, choices: Mapping[str, str]) -> "CaseFilter":
        """As `of_query`, for what a person has typed: a name that is no filter raises `InputError`."""
        names = (*FACETS, "answers", "search")
        if unknown := [name for name in choices if name not in names]:
            raise InputError(f"There is no filter {unknown[0]!r}. The filters are: {', '.join(names)}.")
        if choices.get("answers", "final") not in ANSWERS:
            raise InputError(f"answers must be final, first or all; {choices['answers']!r} is not.")
        return cls.of_query(choices)

    def query(self) -> dict[str, str]:
        values = {"answers": "" if self.answers == "final" else self.answers, "search": self.search, **self.chosen}
        return {name: value for name, value in (values | {"sort": self.sort}).items() if value}

    def terms(self) -> list[str]:
        """The words, and the phrases in quotes, that a case must all contain."""
        return [phrase or word for phrase, word in _TERM.findall(folded(self.search))][:_MAX_TERMS]

    def passes(self, facet: str, value: str) -> bool:
        """Whether a case's value is the one that is chosen for this facet."""
        wanted = self.chosen[facet]
        if facet in _NUMERIC and (bounds := _RANGE.fullmatch(wanted)):
            return bool(value) and int(bounds[1]) <= int(value) <= int(bounds[2])
        return wanted in values_in(facet, value)


def values_in(facet: str, value: str) -> list[str]:
    """The choices for a facet that select a case with this value."""
    return [each or BLANK for each in (value.split("\n") if facet in _MANY_VALUED else [value])]
