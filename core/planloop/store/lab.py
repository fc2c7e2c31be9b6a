"""One owner's runs, as cases to filter, count, annotate and delete."""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, cached_property
from operator import itemgetter
from typing import Any, NamedTuple

from planloop.store.annotations import Annotation
from planloop.store.cases import CaseCause
from planloop.store.filters import ANSWERS, CHART_FACETS, FACETS, SORTS, UNANALYSED, CaseFilter, values_in
from planloop.store.store import LOCAL_OWNER, RunSummary, Store
from planloop.store.texts import folded

_CASES = "runs JOIN cases ON cases.run_id = runs.id"
_HAS_TERM = """ AND instr((SELECT searched FROM case_texts WHERE id = cases.id)
                          || char(10) || coalesce(annotations.searched, ''), ?)"""


class CaseKey(NamedTuple):
    run_id: str
    number: int

    @property
    def name(self) -> str:
        return f"{self.run_id}.{self.number}"


class CaseRow:
    """What a list shows of a case. `position` is the failing step; a `dearer` plan is valid, but not the best known."""

    def __init__(self, row: sqlite3.Row) -> None:
        self.run = RunSummary(row)
        self.annotation = Annotation(tuple((row["tags"] or "").splitlines()), row["note"] or "")
        self.model: str = row["planner"]
        self.arm: str = row["arm"]
        self.number: int = row["number"]
        self.cause: CaseCause = row["cause"]
        self.message: str = row["message"]
        self.predicates: tuple[str, ...] = tuple(row["predicates"].splitlines())
        self.action: str = row["action"]
        self.position: int | None = row["position"]
        self.length: int | None = row["length"]
        self.optimal: int | None = row["optimal"]
        self.slip: str = row["any_slip"]
        self.edits: int | None = row["edits"]
        self.flagged = bool(row["flagged"])
        self.doubtful = bool(row["doubtful"])
        self.dearer = bool(row["dearer"])


class Survey:
    """The cases that pass a filter, as `keys`, and how many there are of each sort.

    Each of the `cases` comes as its values for all facets, in one JSON list, and its key. Thousands of cases agree in
    every facet, so each such group is tested and counted once.
    """

    def __init__(self, wanted: CaseFilter, cases: Sequence[tuple[str, str, int]]) -> None:
        self._sizes = Counter(group for group, _, _ in cases)
        self._values = {group: dict(zip(FACETS, json.loads(group), strict=True)) for group in self._sizes}
        passes = cache(wanted.passes)
        self._failed = {
            group: {facet for facet in wanted.chosen if not passes(facet, values[facet])}
            for group, values in self._values.items()
        }
        self.keys = [CaseKey(run_id, number) for group, run_id, number in cases if not self._failed[group]]
        self.run_ids = list(dict.fromkeys(key.run_id for key in self.keys))

    def tally(self, *facets: str, ignoring: Collection[str]) -> Counter[Any]:
        """Counts, by their values for the `facets`, the cases that pass the filter if some of it is ignored."""
        counts: Counter[Any] = Counter()
        values_of, ignored = itemgetter(*facets), set(ignoring)
        for group, size in self._sizes.items():
            if self._failed[group] <= ignored:
                counts[values_of(self._values[group])] += size
        return counts

    def varies(self, facet: str) -> bool:
        """Whether the cases differ in it, whatever is chosen."""
        return len({values[facet] for values in self._values.values()}) > 1

    @cached_property
    def counts(self) -> dict[str, Counter[str]]:
        """With model=alpha, `counts["model"]["beta"]` is the length that the list would have with model=beta."""
        counts: dict[str, Counter[str]] = {facet: Counter() for facet in FACETS}
        for facet in FACETS:
            for value, count in self.tally(facet, ignoring=[facet]).items():
                counts[facet].update(dict.fromkeys(values_in(facet, value), count))
        return counts

    @cached_property
    def kinds(self) -> Counter[str]:
        """How many cases are solved, failed and so on, whatever is chosen in the charts."""
        return self.tally("kind", ignoring=CHART_FACETS)


class Lab:
    """Sees and changes only the owner's own runs, not those shared with them. Any method may raise `StoreError`."""

    def __init__(self, store: Store, owner: str = LOCAL_OWNER) -> None:
        self.store, self.owner, self._database = store, owner, store.database

    def size(self) -> int:
        """The number of runs."""
        return int(self._database.rows("SELECT count(*) FROM runs WHERE owner = ?", self.owner)[0][0])

    def owns(self, run_id: str) -> bool:
        return self.store.owner_of(run_id) == self.owner

    def survey(self, wanted: CaseFilter) -> Survey:
        """Its cases are in the filter's order, then newest first, then in the order of their log."""
        terms, order = wanted.terms(), ""
        if wanted.sort:
            order = f"{SORTS[wanted.sort.removeprefix('-')]} {'DESC' if wanted.sort[0] == '-' else ''} NULLS LAST,"
        query = f"""SELECT json_array({", ".join(FACETS.values())}), runs.id, number
                    FROM {_CASES} LEFT JOIN annotations ON annotations.run_id = runs.id
                    WHERE owner = ? AND {ANSWERS[wanted.answers]} {_HAS_TERM * len(terms)}
                    ORDER BY {order} created DESC, runs.rowid, number"""
        with self._database.reading() as connection:
            cursor = connection.cursor()
            # Plain tuples are quicker to fetch and to unpack than named rows.
            cursor.row_factory = None
            cases = cursor.execute(query, (self.owner, *terms)).fetchall()
        return Survey(wanted, cases)

    def rows(self, keys: Iterable[CaseKey]) -> list[CaseRow]:
        """Leaves out the cases that are gone."""
        query = f"""SELECT runs.*, cases.*, message, tags, note,
                           {FACETS["model"]} AS planner, {FACETS["slip"]} AS any_slip
                    FROM {_CASES} JOIN case_texts ON case_texts.id = cases.id LEFT JOIN annotations USING (run_id)
                    WHERE owner = ? AND runs.id = ? AND number = ?"""
        with self._database.reading():
            return [CaseRow(row) for key in keys for row in self._database.rows(query, self.owner, *key)]

    def unanalysed(self, run_ids: Iterable[str]) -> list[str]:
        """Those of the runs that have a failed plan whose slip or broken rules are not known."""
        query = f"SELECT run_id FROM {_CASES} WHERE owner = ? AND ? IN ({FACETS['slip']}, {FACETS['rule']})"
        lacking = {run_id for (run_id,) in self._database.rows(query, self.owner, UNANALYSED)}
        return [run_id for run_id in run_ids if run_id in lacking]

    def rule_sentences(self) -> dict[str, str]:
        """Each rule that some case breaks, in the words of one such case's phrasebook, by its key."""
        query = f"SELECT DISTINCT rules, rule_sentences FROM {_CASES} WHERE owner = ? AND rules != ''"
        rows = self._database.rows(query, self.owner)
        return dict(pair for keys, said in rows for pair in zip(keys.split("\n"), said.split("\n"), strict=True))

    def annotation(self, run_id: str) -> Annotation:
        query = "SELECT tags, note FROM annotations JOIN runs ON runs.id = run_id WHERE run_id = ? AND owner = ?"
        row = self._database.row(query, run_id, self.owner)
        return Annotation(tuple(row["tags"].splitlines()), row["note"]) if row else Annotation()

    def annotate(self, run_id: str, change: Callable[[Annotation], Annotation]) -> bool:
        """Applies the change to the run's tags and note. Returns whether it made a difference."""
        with self._database.writing():
            before = self.annotation(run_id)
            after = change(before)
            if after == before or not self.owns(run_id):
                return False
            self._database.change("DELETE FROM annotations WHERE run_id = ?", run_id)
            if after != Annotation():
                tags = "\n".join(after.tags)
                values = (run_id, tags, after.note, folded(f"{tags}\n{after.note}"))
                self._database.change("INSERT INTO annotations VALUES (?, ?, ?, ?)", *values)
            return True

    def edit(self, run_id: str, editor: str, opened: Annotation, typed: Annotation) -> None:
        """Saves what an editor in a browser has changed. It was `opened` with one annotation, and now holds `typed`.

        What each editor last held is kept among the drafts, so an edit that a tab sends again changes nothing.
        """
        name = f"note:{run_id}/{editor}"
        with self._database.writing():
            if self.owns(run_id):
                last = self.store.draft(self.owner, name)
                before = Annotation.of(*json.loads(last)) if last else opened
                self.annotate(run_id, lambda saved: saved.changed(before, typed))
                self.store.save_draft(self.owner, name, json.dumps([typed.tags, typed.note]))

    def retag(self, run_ids: Iterable[str], add: Sequence[str] = (), remove: Sequence[str] = ()) -> None:
        before, after = Annotation(tuple(remove)), Annotation(tuple(add))
        with self._database.writing():
            for run_id in run_ids:
                self.annotate(run_id, lambda saved: saved.changed(before, after))

    def tags(self) -> list[str]:
        query = "SELECT DISTINCT tags FROM annotations CROSS JOIN runs ON runs.id = run_id WHERE owner = ?"
        return sorted({tag for (tags,) in self._database.rows(query, self.owner) for tag in tags.splitlines()})

    def delete(self, run_ids: Iterable[str]) -> int:
        """Returns how many were deleted. A run that is being played is kept, as its next round would bring it back."""
        with self._database.writing():
            found = filter(None, (self.store.summary(run_id, self.owner) for run_id in run_ids))
            return sum(self.store.delete(run.id, self.owner) for run in found if run.outcome != "running")
