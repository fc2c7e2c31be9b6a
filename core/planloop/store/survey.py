"""The cases that pass a filter, and how many there are of each sort."""

import json
import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from operator import itemgetter
from typing import NamedTuple, TypeVar

from planloop.store.filters import BLANK, CHART_FACETS, FACETS, MANY_VALUED, RUN_FACETS, SORTS, CaseFilter
from planloop.store.workers import is_alive

_Key = TypeVar("_Key")
_ANSWERS_SQL = {"final": "final", "first": "number = 1", "all": "1"}
_TERM_SQL = """ AND (instr((SELECT searched FROM case_texts WHERE id = cases.id), ?)
                     OR instr(coalesce(annotations.searched, ''), ?))"""


class CaseKey(NamedTuple):
    run_id: str
    number: int


@dataclass(frozen=True)
class Survey:
    """The cases that pass a filter, as `keys`: in its order, then newest first, then in the order of their log.

    A count ignores what the filter chooses for its own facet. With model=alpha, `counts["model"]["beta"]` is the
    length that the list would have with model=beta. `kinds` ignores every chart's choice. `varied` are the facets of
    runs that have more than one value.
    """

    keys: Sequence[CaseKey]
    counts: Mapping[str, Counter[str]]
    kinds: Counter[str]
    solved_with_doubt: int
    kinds_by_optimal: Counter[tuple[str, str]]
    varied: frozenset[str]

    @property
    def run_ids(self) -> list[str]:
        return list(dict.fromkeys(key.run_id for key in self.keys))


def survey_cases(connection: sqlite3.Connection, owner: str, wanted: CaseFilter) -> Survey:
    cases = _fetch(connection, owner, wanted)
    # Thousands of cases agree in every facet, so each such group is tested and counted once.
    sizes = Counter(group for group, _, _ in cases)
    values = {group: dict(zip(FACETS, json.loads(group), strict=True)) for group in sizes}
    tests = {facet: cache(wanted.test(facet)) for facet in wanted.chosen}
    failed = {group: {facet for facet, test in tests.items() if not test(values[group][facet])} for group in sizes}

    def tally(key: Callable[[dict[str, str]], _Key], ignoring: set[str]) -> Counter[_Key]:
        """Counts, by `key`, the cases that pass the filter once some facets are taken out of it."""
        counts: Counter[_Key] = Counter()
        for group, size in sizes.items():
            if failed[group] <= ignoring:
                counts[key(values[group])] += size
        return counts

    counts: dict[str, Counter[str]] = {facet: Counter() for facet in FACETS}
    for facet in FACETS:
        for lines, count in tally(itemgetter(facet), {facet}).items():
            own_values = lines.split("\n") if facet in MANY_VALUED else [lines]
            for value in own_values:
                counts[facet][value or BLANK] += count
    return Survey(
        keys=[CaseKey(run_id, number) for group, run_id, number in cases if not failed[group]],
        counts=counts,
        kinds=tally(itemgetter("kind"), set(CHART_FACETS)),
        solved_with_doubt=tally(itemgetter("kind", "reading"), set(CHART_FACETS))["solved", "doubtful"],
        kinds_by_optimal=tally(itemgetter("optimal", "kind"), {"optimal", "kind"}),
        varied=frozenset(facet for facet in RUN_FACETS if len({each[facet] for each in values.values()}) > 1),
    )


def _fetch(connection: sqlite3.Connection, owner: str, wanted: CaseFilter) -> list[tuple[str, str, int]]:
    """Each case's values, as one JSON list, and its key. One text is far cheaper to fetch and count than many."""
    connection.create_function("is_alive", 1, cache(is_alive))
    connection.create_function("in_natural_order", 1, cache(in_natural_order))
    terms, order = wanted.terms(), ""
    if wanted.sort:
        order = f"{SORTS[wanted.sort.removeprefix('-')]} {'DESC' if wanted.sort[0] == '-' else ''} NULLS LAST,"
    cursor = connection.cursor()
    cursor.row_factory = None
    cursor.execute(
        f"""SELECT json_array({", ".join(FACETS.values())}), runs.id, number
            FROM runs JOIN cases ON cases.run_id = runs.id LEFT JOIN annotations ON annotations.run_id = runs.id
            WHERE owner = ? AND {_ANSWERS_SQL[wanted.answers]} {_TERM_SQL * len(terms)}
            ORDER BY {order} created DESC, runs.rowid, number""",
        (owner, *(term for term in terms for _ in range(2))),
    )
    return cursor.fetchall()


def in_natural_order(text: str) -> str:
    """A key that puts "problem 9" before "Problem 10"."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(12), text[:200].casefold())
