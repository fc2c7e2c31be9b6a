"""The schema that JSONL and CSV share: a row is an answer, and rows may be the rounds of one run."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple, TypeVar

from planloop.errors import InputError
from planloop.importing.entries import (
    BadRow,
    Entry,
    Log,
    LoggedAnswer,
    answers_in,
    combined,
    listed,
    read_messages,
    with_verdict,
)
from planloop.importing.fields import Record
from planloop.importing.values import (
    as_amount,
    as_answer,
    as_count,
    as_error,
    as_finish,
    as_name,
    as_text,
    as_truth,
    decimal_mark,
    is_missing,
)
from planloop.loop import Logged
from planloop.models import Completion, Message
from planloop.planning import TaskSource
from planloop.store import Annotation

NO_RUNS = "import again with no column for the run"

_Value = TypeVar("_Value")


class _Row(NamedTuple):
    """A row as a run of its own, with its position in the log, and the round and the id that it gives."""

    position: int
    entry: Entry
    round: int | None
    label: str


def read_rows(name: str, records: Sequence[tuple[str, Record]], fields: Mapping[str, list[str]], mark: str) -> Log:
    """The runs in these records, each given with its place. `mark` is the decimal one, unless a column shows it."""
    rows = [(place, _fields_of(record, fields)) for place, record in records]
    marks = {field: decimal_mark(row.get(field) for _, row in rows) or mark for field in ("seconds", "temperature")}
    groups: dict[object, list[_Row]] = {}
    bad_rows = []
    unread: dict[str, list[BadRow]] = defaultdict(list)
    for index, (place, values) in enumerate(rows):
        try:
            entry, number = _RowReader(place, values, marks, unread).read()
        except InputError as error:
            bad_rows.append(BadRow(place, str(error)))
            continue
        stands_alone = not entry.run and number is None
        key = index if stands_alone else (entry.run, entry.task, entry.model, entry.strategy)
        groups.setdefault(key, []).append(_Row(index, entry, number, str(values.get("id"))))
    runs = sorted((run for group in groups.values() for run in _runs_in(group)), key=lambda run: run[0].position)
    entries = tuple(_joined([row.entry for row in run]) for run in runs)
    warnings = [
        f"The column {fields[field][0]!r} was left unread in {listed([cell.place for cell in cells])}. "
        f"In {cells[0].place}, {cells[0].cause}"
        for field, cells in unread.items()
    ]
    if empty := [row.entry.place for run in runs for row in run if _lacks_text(row.entry)]:
        warnings.append(
            f"The answer is empty in {listed(empty)}. That counts as unreadable, not as a planning failure."
        )
    if unsure := [run[0].entry.place for run in runs if run[1:] and not any(map(_shows_rounds, run))]:
        warnings.append(
            f"Rows that share their {fields['run'][0]!r}, problem and seed were taken for rounds of one run, "
            f"starting in {listed(unsure)}, though the log numbers no rounds and has no feedback. "
            f"If they are separate tries, {NO_RUNS}."
        )
    used = {
        field: [each for each in columns if any(each in row for _, row in records)] for field, columns in fields.items()
    }
    read_from = {field: " or ".join(columns if field == "answer" else columns[:1]) for field, columns in used.items()}
    return Log(name, entries, tuple(bad_rows), tuple(warnings), read_from)


def _runs_in(group: list[_Row]) -> list[list[_Row]]:
    """Splits rows that agree in run, problem, model and strategy into runs, each in the order of its rounds.

    Another seed is another try, unless the rows are numbered as rounds and no number comes twice. Where no row shows
    that there are rounds, so is another temperature or id. Within a try, a number that comes again starts another run.
    """
    numbers = {row.round for row in group}
    is_one_run = bool(group[0].entry.run) and None not in numbers and len(numbers) == len(group)
    has_rounds = any(map(_shows_rounds, group))
    runs: list[dict[int, _Row]] = []
    latest: dict[object, dict[int, _Row]] = {}
    for row in group:
        key = (None if is_one_run else row.entry.seed, None if has_rounds else (row.entry.temperature, row.label))
        rounds = latest.get(key, {})
        number = next(reversed(rounds), 0) + 1 if row.round is None else row.round
        if not rounds or number in rounds:
            rounds = latest[key] = {}
            runs.append(rounds)
        rounds[number] = row
    return [[rounds[number] for number in sorted(rounds)] for rounds in runs]


def _shows_rounds(row: _Row) -> bool:
    return row.round is not None or any(answer.logged.feedback for answer in row.entry.answers)


def _lacks_text(entry: Entry) -> bool:
    return any(not each.text.strip() and each.finish == "stop" for each in entry.completions)


def _fields_of(record: Record, fields: Mapping[str, list[str]]) -> Record:
    found = {field: next((each for each in columns if each in record), None) for field, columns in fields.items()}
    # Servers say in several places why an answer ended, and any of them may tell that it was cut off.
    reasons = [record.get(column) for column in fields.get("finish", ())]
    return {field: record[column] for field, column in found.items() if column is not None} | {"finish": reasons}


class _RowReader:
    """An optional cell that cannot be read is noted under its field in `unread`, and the row is kept."""

    def __init__(self, place: str, row: Record, marks: Mapping[str, str], unread: dict[str, list[BadRow]]) -> None:
        self._place, self._row, self._marks, self._unread = place, row, marks, unread

    def read(self) -> tuple[Entry, int | None]:
        """The row as a run of its own, and its round if it gives one."""
        problem = as_name(self._row.get("problem"), "problem")
        if not problem:
            raise InputError("It names no problem.")
        error, answers = self._optional("error", as_error) or "", self._answers()
        if error and answers and not answers[-1].completion.text.strip():
            answers.pop()
        elif error and len(answers) == 1 and "answer" in self._row:
            self._unread["error"].append(BadRow(self._place, "there is an answer, so the call did not fail."))
            error = ""
        if not answers and not error:
            raise InputError("It has no answer.")
        tags = self._optional("tags", lambda value, name: Annotation.of([as_name(value, name)]).tags)
        note = self._optional("note", lambda value, name: Annotation.of([], as_name(value, name)).note)
        entry = Entry(
            self._place,
            TaskSource(self._name("domain"), problem, self._name("phrases")),
            tuple(answers),
            run=self._name("run"),
            model=self._name("model"),
            # "none" is a strategy's name, and no missing value.
            strategy="none" if self._row.get("strategy") == "none" else self._name("strategy"),
            temperature=self._amount("temperature"),
            seed=self._optional("seed", as_count),
            error=error,
            prompt="\n".join(message.content for message in answers[0].messages) if answers else "",
            annotation=Annotation(tags or (), note or ""),
        )
        return entry, self._optional("round", as_count)

    def _optional(self, field: str, read: Callable[[object, str], _Value]) -> _Value | None:
        try:
            return None if is_missing(self._row.get(field)) else read(self._row[field], field)
        except InputError as error:
            self._unread[field].append(BadRow(self._place, str(error)))
            return None

    def _name(self, field: str) -> str:
        return "" if self._row.get(field) is False else self._optional(field, as_name) or ""

    def _amount(self, field: str) -> float | None:
        return self._optional(field, partial(as_amount, mark=self._marks[field]))

    def _answers(self) -> list[LoggedAnswer]:
        """The row's verdict, feedback and figures are those of its last answer."""
        row = self._row
        asked = self._optional("prompt", _as_prompt) or ()
        if not is_missing(row.get("messages")):
            has_answer = not is_missing(row.get("answer"))
            read = partial(self._optional, "messages", lambda value, _: read_messages(value))
            asked = (read() or asked) if has_answer else read_messages(row["messages"])
        answers = answers_in(asked) if "messages" in row else []
        if isinstance(texts := row.get("answers"), list):
            answers += [LoggedAnswer(Completion(as_answer(text, "Each answer")), asked) for text in texts]
        elif not is_missing(texts):
            raise InputError("answers must be a JSON list of texts. For one text, use answer.")
        elif answers and asked[-1].role == "assistant":
            # The column of answers outranks the conversation's last message, which may be a reference.
            if text := as_answer(row.get("answer"), "answer"):
                answers[-1] = replace(answers[-1], completion=Completion(text))
        elif "answer" in row:
            answers.append(LoggedAnswer(Completion(as_answer(row["answer"], "answer")), asked))
        if not answers:
            return []
        last = answers.pop()
        completion = Completion(
            last.completion.text,
            as_finish(row["finish"]),
            prompt_tokens=self._optional("prompt_tokens", as_count),
            completion_tokens=self._optional("completion_tokens", as_count),
            seconds=self._amount("seconds") or 0.0,
        )
        feedback = self._optional("feedback", as_text) or last.logged.feedback
        last = LoggedAnswer(completion, last.messages, Logged(feedback=feedback))
        return [*answers, with_verdict(last, self._optional("valid", as_truth))]


def _as_prompt(value: object, name: str) -> tuple[Message, ...]:
    is_chat = isinstance(value, list) and all(isinstance(each, dict) and "role" in each for each in value)
    return read_messages(value) if is_chat else (Message("user", as_text(value, name)),)


def _joined(rounds: list[Entry]) -> Entry:
    return replace(
        rounds[0],
        answers=tuple(answer for each in rounds for answer in each.answers),
        error=rounds[-1].error,
        annotation=reduce(combined, (each.annotation for each in rounds)),
    )
