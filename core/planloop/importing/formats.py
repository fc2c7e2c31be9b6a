"""Tells a log's format from its contents, whatever the file is called, and asks where its answers are in doubt."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

from planloop.errors import InputError
from planloop.importing.fields import ANSWER_FIELDS, Columns, FieldError, Record, named_for
from planloop.importing.library import Library
from planloop.importing.logs import Entry, Log, answers_of
from planloop.importing.planbench import is_planbench, read_planbench
from planloop.importing.records import flattened, is_json, read_json, read_table
from planloop.importing.rows import read_rows
from planloop.importing.values import as_name, as_text
from planloop.loop import FORMAT, Run, run_from_data, task_of
from planloop.planning.plan import Plan
from planloop.planning.task import Task
from planloop.reading import read_plan
from planloop.store import Annotation, stable_id
from planloop.validation import validate

_ROWS_TRIED = 20


class LogFile:
    """A log before its columns are chosen. `records` are its rows; `whole` has any PlanBench or exported runs.

    Making one raises `InputError` if the file as a whole is of no use.
    """

    def __init__(self, text: str, name: str) -> None:
        if not text.strip():
            raise InputError(f"{name} is empty.")
        text = _unfenced(text)
        self.name, self.whole = name, Log(name, stable_id(name, text))
        if is_json(text, name):
            self.records, separator = _records_among(read_json(text, self.whole), self.whole), ","
        else:
            self.records, separator = read_table(text, self.whole)
        if not (self.records or self.whole.entries or self.whole.bad_rows):
            raise InputError(f"{name} holds no answers.")
        # Where a spreadsheet separates by semicolons, a point may group thousands. A comma may do so anywhere.
        self._decimal_mark = "" if separator == ";" else "?"
        self.columns = Columns(name, [record for _, record in self.records])

    def read(self, fields: Mapping[str, str], library: Library) -> Log:
        """`fields` gives the column for any field. Raises `FieldError` where a person has to choose."""
        if not self.records:
            return self.whole
        chosen = self.columns.choose(fields)
        if not fields.keys() & ANSWER_FIELDS and len(rivals := self._rivals(chosen, library)) > 1:
            names = " or ".join(map(repr, rivals))
            question = f"In {self.name}, the model's answer could be {names}. Say which column it is."
            raise FieldError(question, "answer", rivals)
        return read_rows(self.whole.copy(), self.records, chosen, self._decimal_mark)

    def _rivals(self, chosen: dict[str, list[str]], library: Library) -> list[str]:
        """The column that would be read as the answer, and each other one that could be the model's.

        Names cannot tell a reference plan from the model's, so every unused column of text is tried as the answer.
        Prose, or an empty column for answers, counts too if the answers are right as often as a reference would be.
        """
        named = {column: field for field in ANSWER_FIELDS for column in chosen.get(field, ())}
        unused = self.columns.texts(besides=chain(*chosen.values()))
        rivals = list(named)[:1]
        rivals += [column for column, field in named.items() if any(self._other_answers(column, field, chosen))]
        for column in unused:
            plans = _plans(self._other_answers(column, "answer", chosen), library)
            if any(_is_plan(task, plan) for task, plan in plans):
                rivals.append(column)
        suspects = [column for column in unused if self.columns.holds_prose(column)]
        suspects += [column for column in chosen.get("answer", ()) if self.columns.sample(column) is None]
        if suspects and _could_be_references(self._entries(_spread(self.records), chosen), library):
            rivals += suspects
        return list(dict.fromkeys(rivals))

    def _other_answers(self, column: str, field: str, chosen: dict[str, list[str]]) -> Iterator[Entry]:
        """Reads some rows with their answers from this column, and yields those whose answer is then another."""
        instead = {name: columns for name, columns in chosen.items() if name not in ANSWER_FIELDS} | {field: [column]}
        # A refusal that comes a thousand times is tried once.
        distinct = {str(record[column]): (place, record) for place, record in self.records if record.get(column)}
        for row in _spread(list(distinct.values())):
            entries = self._entries([row], instead)
            if _last_words(entries) != _last_words(self._entries([row], chosen)):
                yield from entries

    def _entries(self, rows: Sequence[tuple[str, Record]], columns: dict[str, list[str]]) -> list[Entry]:
        """Those that have an answer, when the rows are read from these columns."""
        return [each for each in read_rows(Log(""), rows, columns, "?").entries if each.run.iterations]


def read_log(text: str, name: str, fields: Mapping[str, str] | None = None, library: Library | None = None) -> Log:
    return LogFile(text, name).read(fields or {}, library or Library())


def _spread(rows: list[tuple[str, Record]]) -> list[tuple[str, Record]]:
    """About 20 of the rows, from all through the log."""
    return rows[:: len(rows) // _ROWS_TRIED + 1]


def _last_words(entries: list[Entry]) -> list[list[str]]:
    return [answers_of(entry.run)[-1].split() for entry in entries]


def _plans(entries: Iterable[Entry], library: Library) -> Iterator[tuple[Task, Plan]]:
    """The task and the last plan of each entry whose task is found."""
    for entry in entries:
        with suppress(InputError):
            task = task_of(library.with_task(entry).task)
            yield task, read_plan(task, answers_of(entry.run)[-1])


def _is_plan(task: Task, plan: Plan) -> bool:
    """Whether the answer has a step with one of the domain's actions, or a list of commands, or says "no plan"."""
    return plan.kind == "impossible" or len(plan.unread) > 1 or any(step.action in task.domain.actions for step in plan)


def _could_be_references(entries: list[Entry], library: Library) -> bool:
    """Whether four in five of the answers are valid or say "no plan". Even a reference may have a few faults."""
    right = [plan.kind == "impossible" or validate(task, plan).valid for task, plan in _plans(entries, library)]
    return any(right) and sum(right) >= 0.8 * len(right)


def _unfenced(text: str) -> str:
    """Without a Markdown code fence around the whole. Its first line stays, empty, so that lines keep their numbers."""
    whole = text.rstrip()
    if not (whole.startswith("```") and whole.endswith("\n```")):
        return text
    return whole[whole.index("\n") : -len("```")]


def _records_among(values: list[tuple[str, Any]], log: Log) -> list[tuple[str, Record]]:
    """The JSON values that are plain rows. PlanBench's results and exported runs go straight into the log."""
    if len(values) == 1 and (rows := _rows_of(values[0][1])) is not None:
        values = [(f"entry {number}", value) for number, value in enumerate(rows, start=1)]
    records: list[tuple[str, Record]] = []
    for place, value in values:
        if is_planbench(value):
            read_planbench(log, value, f"{place}, " if len(values) > 1 else "")
            continue
        with log.row(place):
            if not isinstance(value, dict):
                raise InputError('It must be a JSON object, with at least "problem" and "answer".')
            if value.get("format") == FORMAT:
                log.entries.append(_exported(place, value))
            else:
                records.append((place, dict(flattened(value))))
    return records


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


def _exported(place: str, data: dict[str, Any]) -> Entry:
    run = run_from_data(data, "This entry")
    known = data["lab"] if isinstance(data.get("lab"), dict) else {}
    return Entry(
        place,
        run,
        strategy=as_name(known.get("strategy", "" if is_imported(run) else run.settings.feedback), "strategy"),
        annotation=Annotation.of([as_text(known.get("tags"), "tags")], as_text(known.get("note"), "note")),
        exported=True,
        collection=as_name(known["collection"], "collection") if "collection" in known else None,
        experiment=as_name(known.get("experiment"), "experiment"),
    )


def is_imported(run: Run) -> bool:
    """Whether the answers come from another program's log, so that the run's settings say nothing about them."""
    if not run.iterations:
        return run.origin.kind == "recording" and run.outcome == "error"
    return run.fork is None and any(iteration.logged for iteration in run.iterations)
