"""Which cases the lab is looking at, in a form that fits a URL."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, get_args

from planloop.errors import InputError
from planloop.store.cases import CaseCause, folded, kind_of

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
    "outcome": "CASE WHEN outcome = 'running' AND NOT is_alive(worker) THEN 'interrupted' ELSE outcome END",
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

MANY_VALUED = ("tag", "predicate", "rule")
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

Answers: TypeAlias = Literal["final", "first", "all"]

_ANSWERS: dict[str, Answers] = {"first": "first", "all": "all"}
_NUMERIC = ("edits", "position", "optimal")
_RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_TERM = re.compile(r'"([^"]+)"|([^\s"]+)')
_MAX_TERMS = 12


@dataclass(frozen=True)
class CaseFilter:
    """`answers` says which cases of a run count. `chosen` has a value by facet; for numbers also a range, as "5-9"."""

    answers: Answers = "final"
    search: str = ""
    chosen: Mapping[str, str] = field(default_factory=dict)
    sort: str = ""

    @classmethod
    def of_query(cls, query: Mapping[str, str]) -> "CaseFilter":
        """Ignores whatever else the query holds."""
        chosen = {facet: query[facet] for facet in FACETS if query.get(facet)}
        sort = query["sort"] if query.get("sort", "").removeprefix("-") in SORTS else ""
        return cls(_ANSWERS.get(query.get("answers", ""), "final"), query.get("search", ""), chosen, sort)

    @classmethod
    def of_choices(cls, choices: Mapping[str, str]) -> "CaseFilter":
        """As `of_query`, for what a person has typed: a name that is no filter raises `InputError`."""
        names = (*FACETS, "answers", "search")
        if unknown := [name for name in choices if name not in names]:
            raise InputError(f"There is no filter {unknown[0]!r}. The filters are: {', '.join(names)}.")
        if choices.get("answers", "final") not in get_args(Answers):
            raise InputError(f"answers must be final, first or all; {choices['answers']!r} is not.")
        return cls.of_query(choices)

    def query(self) -> dict[str, str]:
        values = {"answers": "" if self.answers == "final" else self.answers, "search": self.search, **self.chosen}
        return {name: value for name, value in (values | {"sort": self.sort}).items() if value}

    def terms(self) -> list[str]:
        """The words, and the phrases in quotes, that a case must all contain."""
        return [phrase or word for phrase, word in _TERM.findall(folded(self.search))][:_MAX_TERMS]

    def test(self, facet: str) -> Callable[[str], bool]:
        """Whether a case's value for a chosen facet passes."""
        wanted = self.chosen[facet]
        if wanted == BLANK:
            return lambda value: not value
        if facet in MANY_VALUED:
            return lambda value: wanted in value.split("\n")
        if facet in _NUMERIC and (bounds := _RANGE.fullmatch(wanted)):
            least, most = map(int, bounds.groups())
            return lambda value: bool(value) and least <= int(value) <= most
        return lambda value: value == wanted
