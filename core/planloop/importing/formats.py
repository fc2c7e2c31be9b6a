"""Tells a log's format from its contents, whatever the file is called."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from planloop.errors import InputError
from planloop.importing.entries import BadRow, Entry, Log, LoggedAnswer
from planloop.importing.fields import ANSWER_FIELDS, Columns, FieldError, Record, flattened, is_within, named_for
from planloop.importing.library import Library
from planloop.importing.planbench import is_planbench, read_planbench
from planloop.importing.rows import read_rows
from planloop.importing.tables import read_table
from planloop.importing.values import as_name, as_text
from planloop.loop import FORMAT, Run, run_from_data, task_of
from planloop.reading import read_plan
from planloop.store.annotations import Annotation
from planloop.store.ids import stable_id
from planloop.validation import validate

_JSON_START = re.compile(r'(?:\s*(?:#|//).*\n)*\s*(?:\{|\[\s*[{\]"])')
_GAP = re.compile(r"(?:[\s,\ufeff\x1e]+|(?:#|//).*)*")
_NEXT_RECORD = re.compile(r"\n(?=\S)|\n[ \t]*(?=\{.*\}[ \t,]*$)|\Z", re.MULTILINE)
_ONE_LINE_RECORD = re.compile(r"^\{.*\}[ \t,]*$", re.MULTILINE)
_MAX_BROKEN_LINES = 1000
_ROWS_TRIED = 20


@dataclass(frozen=True)
class LogFile:
    """A log before its columns are chosen. `records` are its rows; `whole` has any PlanBench or exported runs."""

    whole: Log
    records: Sequence[tuple[str, Record]] = ()
    decimal_mark: str = "?"

    @property
    def name(self) -> str:
        return self.whole.name

    @property
    def fingerprint(self) -> str:
        return self.whole.fingerprint

    @cached_property
    def columns(self) -> Columns:
        return Columns(self.name, [record for _, record in self.records])

    def read(self, fields: Mapping[str, str] | None = None, library: Library | None = None) -> Log:
        """`fields` gives the column for any field. Raises `FieldError` where a person has to choose."""
        whole, given = self.whole, fields or {}
        if not self.records:
            return whole
        chosen = self.columns.choose(given)
        if not given.keys() & ANSWER_FIELDS and len(rivals := self._rivals(chosen, library or Library())) > 1:
            names = " or ".join(map(repr, rivals))
            question = f"In {self.name}, the model's answer could be {names}. Say which column it is."
            raise FieldError(question, "answer", rivals)
        rows = read_rows(self.name, self.records, chosen, self.decimal_mark)
        entries, bad_rows = whole.entries + rows.entries, whole.bad_rows + rows.bad_rows
        return Log(self.name, entries, bad_rows, whole.warnings + rows.warnings, rows.fields, whole.fingerprint)

    def _rivals(self, chosen: dict[str, list[str]], library: Library) -> list[str]:
        """The column that would be read as the answer, and each other one that could be the model's.

        Names cannot tell a reference plan from the model's, so every unused column of text is tried as the answer.
        Prose with no plan in it counts too if the answers are right as often as a reference would be.
        """
        named = [(field, column) for field in ANSWER_FIELDS for column in chosen.get(field, ())]
        used = [column for columns in chosen.values() for column in columns]
        unused = [each for each in self.columns.texts if not any(each == own or is_within(each, own) for own in used)]
        rest = {field: columns for field, columns in chosen.items() if field not in ANSWER_FIELDS}
        rivals = []
        for field, column in named + [("answer", each) for each in unused]:
            # A refusal that comes a thousand times is tried once.
            filled = list({str(row[1][column]): row for row in self.records if row[1].get(column)}.values())
            for row in filled[:: len(filled) // _ROWS_TRIED + 1]:
                usual, other = (self._entry(row, columns) for columns in (chosen, rest | {field: [column]}))
                differs = other and (not usual or _last_words(other) != _last_words(usual))
                if other and differs and (column not in unused or _is_plan(other, library)):
                    rivals.append(column)
                    break
        if prose := [column for column in unused if self.columns.holds_prose(column)]:
            entries = (self._entry(row, chosen) for row in self.records[:: len(self.records) // _ROWS_TRIED + 1])
            rivals += prose if _could_be_references(filter(None, entries), library) else []
        return list(dict.fromkeys([column for _, column in named[:1]] + rivals))

    def _entry(self, row: tuple[str, Record], columns: dict[str, list[str]]) -> Entry | None:
        """None if the row, read from these columns, has no answer."""
        entries = read_rows(self.name, [row], columns, self.decimal_mark).entries
        return next((each for each in entries if each.answers), None)


def _last_words(entry: Entry) -> list[str]:
    return entry.completions[-1].text.split()


def _is_plan(entry: Entry, library: Library) -> bool:
    """Whether the answer has a step with one of the domain's actions, or a list of commands, or says "no plan"."""
    try:
        task = task_of(library.task_of(entry)[0])
        plan = read_plan(task, entry.completions[-1].text)
    except InputError:
        return False
    return plan.kind == "impossible" or len(plan.unread) > 1 or any(step.action in task.domain.actions for step in plan)


def _could_be_references(entries: Iterable[Entry], library: Library) -> bool:
    """Whether four in five of the answers are valid or say "no plan". Even a reference may have a few faults."""
    right = []
    for entry in entries:
        with suppress(InputError):
            task = task_of(library.task_of(entry)[0])
            plan = read_plan(task, entry.completions[-1].text)
            right.append(plan.kind == "impossible" or validate(task, plan).valid)
    return any(right) and sum(right) >= 0.8 * len(right)


def open_log(text: str, name: str) -> LogFile:
    """Raises `InputError` if the file as a whole is of no use. A fault in one row is in the result."""
    if not text.strip():
        raise InputError(f"{name} is empty.")
    text = _unfenced(text)
    if _JSON_START.match(text) or (name.lower().endswith((".jsonl", ".ndjson")) and _ONE_LINE_RECORD.search(text)):
        file = _read_json(text, name)
    else:
        records, broken, separator = read_table(text, name)
        # Where a spreadsheet separates by semicolons, a point may group thousands. A comma may do so anywhere.
        file = LogFile(Log(name, (), tuple(broken)), records, "" if separator == ";" else "?")
    if not (file.records or file.whole.entries or file.whole.bad_rows):
        raise InputError(f"{name} holds no answers.")
    return replace(file, whole=replace(file.whole, fingerprint=stable_id(name, text)))


def read_log(text: str, name: str, fields: Mapping[str, str] | None = None, library: Library | None = None) -> Log:
    return open_log(text, name).read(fields, library)


def _unfenced(text: str) -> str:
    """Without a Markdown code fence around the whole. Its first line stays, empty, so that lines keep their numbers."""
    whole = text.rstrip()
    if not (whole.startswith("```") and whole.endswith("\n```")):
        return text
    return whole[whole.index("\n") : -len("```")]


def _read_json(text: str, name: str) -> LogFile:
    values, faults = _values(text, name)
    if len(values) == 1 and (rows := _rows_of(values[0][1])) is not None:
        values = [(f"entry {number}", value) for number, value in enumerate(rows, start=1)]
    fields: dict[str, str] = {}
    entries: list[Entry] = []
    records: list[tuple[str, Record]] = []
    warnings: list[str] = []
    for place, value in values:
        if is_planbench(value):
            log = read_planbench(value, name, f"{place}, " if values[1:] else "")
            entries += log.entries
            faults += log.bad_rows
            warnings += log.warnings
            fields |= log.fields
        elif isinstance(value, dict) and value.get("format") == FORMAT:
            try:
                entries.append(_exported(place, value))
            except InputError as error:
                faults.append(BadRow(place, str(error)))
        elif isinstance(value, dict):
            records.append((place, dict(flattened(value))))
        else:
            faults.append(BadRow(place, 'It must be a JSON object, with at least "problem" and "answer".'))
    return LogFile(Log(name, tuple(entries), tuple(faults), tuple(dict.fromkeys(warnings)), fields), records)


def _rows_of(value: object) -> list[Any] | None:
    """A list, or the one list of rows within an object such as {"model": ..., "results": [...]}.

    Each row then inherits the object's other values.
    """
    if not isinstance(value, dict) or is_planbench(value) or "format" in value or named_for("problem", value):
        return value if isinstance(value, list) else None
    lists = [key for key, rows in value.items() if isinstance(rows, list) and rows and isinstance(rows[0], dict)]
    if len(lists) != 1 or named_for("messages", lists):
        return None
    shared = {key: each for key, each in value.items() if key != lists[0]}
    return [shared | row if isinstance(row, dict) else row for row in value[lists[0]]]


def _values(text: str, name: str) -> tuple[list[tuple[str, Any]], list[BadRow]]:
    """Each JSON value in the text with its line, and the lines that are broken."""
    decoder = json.JSONDecoder(strict=False)
    values: list[tuple[str, Any]] = []
    faults = []
    position, line, last_line = 0, 1, 0
    while (start := _end_of(_GAP, text, position)) < len(text):
        line += text.count("\n", position, start)
        try:
            # A place must name one value only, since an import finds a row's run by it.
            place = f"line {line}" if line > last_line else f"value {len(values) + 1}"
            value, position = decoder.raw_decode(text, start)
            values.append((place, value))
            last_line = line
        except (ValueError, RecursionError) as error:
            faults.append(BadRow(f"line {line}", _explain(error, line)))
            if len(faults) == 1 and not _ONE_LINE_RECORD.search(text):
                # One document over many lines: after its first fault, the rest cannot be trusted.
                raise InputError(f"{name}: {faults[0].cause}") from None
            if len(faults) > _MAX_BROKEN_LINES:
                raise InputError(
                    f"{name} has over {_MAX_BROKEN_LINES:,} broken lines. The first is {faults[0]}"
                ) from None
            position = _end_of(_NEXT_RECORD, text, start)
        line += text.count("\n", start, position)
    return values, faults


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.search(text, start)
    return match.end() if match else len(text)


def _explain(error: Exception, line: int) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return "It is not JSON that can be read: it is nested too deeply, or holds an enormous number."
    where = f"column {error.colno}" if error.lineno == line else f"line {error.lineno}, column {error.colno}"
    return f"It is not JSON: {error.msg.removesuffix(' at').lower()} at {where}."


def _exported(place: str, data: dict[str, Any]) -> Entry:
    run = run_from_data(data, "This entry")
    known = data["lab"] if isinstance(data.get("lab"), dict) else {}
    return Entry(
        place,
        run.task,
        tuple(LoggedAnswer(iteration.completion) for iteration in run.iterations),
        model=run.origin.name,
        strategy=as_name(known.get("strategy", "" if is_imported(run) else run.settings.feedback), "strategy"),
        annotation=Annotation.of([as_text(known.get("tags"), "tags")], as_text(known.get("note"), "note")),
        exported=run,
        collection=as_name(known["collection"], "collection") if "collection" in known else None,
        experiment=as_name(known.get("experiment"), "experiment"),
    )


def is_imported(run: Run) -> bool:
    """Whether the answers come from another program's log, so that the run's settings say nothing about them."""
    if not run.iterations:
        return run.origin.kind == "recording" and run.outcome == "error"
    return run.fork is None and any(iteration.logged for iteration in run.iterations)
