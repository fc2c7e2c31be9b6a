"""The schema that JSONL and CSV share: a row is an answer, and rows may be the rounds of one run."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import Any, NamedTuple

from planloop.errors import InputError
from planloop.importing import values
from planloop.importing.entries import BadRow, Entry, Log, LoggedAnswer, answers_in, listed, read_messages
from planloop.importing.fields import Record
from planloop.loop import Logged
from planloop.models import Completion, Message
from planloop.planning import TaskSource
from planloop.store import Annotation

NO_RUNS = "import again with no column for the run"


class _Row(NamedTuple):
    """A row as a run of its own, with its position in the log, and the round and the id that it gives."""

    position: int
    entry: Entry
    round: int | None
    label: str


def read_rows(name: str, records: Sequence[tuple[str, Record]], fields: Mapping[str, list[str]], mark: str) -> Log:
    """The runs in these records, each given with its place. `mark` is the decimal one, unless a column shows it."""
    rows = [(place, _fields_of(record, fields)) for place, record in records]
    readers = dict(_OPTIONAL)
    for field in ("seconds", "temperature"):
        readers[field] = partial(values.as_amount, mark=values.decimal_mark(row.get(field) for _, row in rows) or mark)
    groups: dict[object, list[_Row]] = {}
    bad_rows = []
    unread: dict[str, list[BadRow]] = defaultdict(list)
    for position, (place, row) in enumerate(rows):
        cells: dict[str, Any] = {}
        for field, read in readers.items():
            try:
                if not values.is_missing(row.get(field)):
                    cells[field] = read(row[field], field)
            except InputError as error:
                unread[field].append(BadRow(place, str(error)))
        try:
            entry = _entry(place, row, cells)
        except InputError as error:
            bad_rows.append(BadRow(place, str(error)))
            continue
        if cells.get("error") and not entry.error:
            unread["error"].append(BadRow(place, "there is an answer, so the call did not fail."))
        stands_alone = not entry.run and cells.get("round") is None
        key = position if stands_alone else (entry.run, entry.task, entry.model, entry.strategy)
        groups.setdefault(key, []).append(_Row(position, entry, cells.get("round"), cells.get("id", "")))
    runs = sorted((run for group in groups.values() for run in _runs_in(group)), key=lambda run: run[0].position)
    read_from = {field: " or ".join(columns if field == "answer" else columns[:1]) for field, columns in fields.items()}
    return Log(name, tuple(map(_joined, runs)), tuple(bad_rows), tuple(_warnings(runs, unread, read_from)), read_from)


def _warnings(runs: list[list[_Row]], unread: Mapping[str, list[BadRow]], columns: Mapping[str, str]) -> Iterator[str]:
    for field, cells in sorted(unread.items()):
        places = listed([cell.place for cell in cells])
        yield f"The column {columns[field]!r} was left unread in {places}. In {cells[0].place}, {cells[0].cause}"
    if empty := [row.entry.place for run in runs for row in run if _lacks_text(row.entry)]:
        yield f"The answer is empty in {listed(empty)}. That counts as unreadable, not as a planning failure."
    if unsure := [run[0].entry.place for run in runs if run[1:] and not any(map(_shows_rounds, run))]:
        yield (
            f"Rows that share their {columns['run']!r}, problem and seed were taken for rounds of one run, starting in "
            f"{listed(unsure)}, though the log has no rounds or feedback. If they are separate tries, {NO_RUNS}."
        )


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


def _entry(place: str, row: Record, cells: Mapping[str, Any]) -> Entry:
    """The row as a run of its own. `cells` are its optional values, as far as they could be read."""
    problem = values.as_name(row.get("problem"), "problem")
    if not problem:
        raise InputError("It names no problem.")
    error, answers = cells.get("error", ""), _answers(row, cells)
    if error and answers and not answers[-1].completion.text.strip():
        answers.pop()
    elif len(answers) == 1 and "answer" in row:
        error = ""
    if not answers and not error:
        raise InputError("It has no answer.")
    return Entry(
        place,
        TaskSource(cells.get("domain", ""), problem, cells.get("phrases", "")),
        tuple(answers),
        run=cells.get("run", ""),
        model=cells.get("model", ""),
        # "none" is a strategy's name, and no missing value.
        strategy="none" if row.get("strategy") == "none" else cells.get("strategy", ""),
        temperature=cells.get("temperature"),
        seed=cells.get("seed"),
        error=error,
        prompt="\n".join(message.content for message in answers[0].messages) if answers else "",
        annotation=Annotation(cells.get("tags", ()), cells.get("note", "")),
    )


def _answers(row: Record, cells: Mapping[str, Any]) -> list[LoggedAnswer]:
    """The row's verdict, feedback and figures are those of its last answer."""
    asked = cells.get("messages") or cells.get("prompt", ())
    answers = answers_in(asked) if "messages" in row else []
    if isinstance(texts := row.get("answers"), list):
        answers += [LoggedAnswer(Completion(values.as_answer(text, "Each answer")), asked) for text in texts]
    elif not values.is_missing(texts):
        raise InputError("answers must be a JSON list of texts. For one text, use answer.")
    elif answers and asked[-1].role == "assistant":
        # The column of answers outranks the conversation's last message, which may be a reference.
        if text := values.as_answer(row.get("answer"), "answer"):
            answers[-1] = answers[-1]._replace(completion=Completion(text))
    elif "answer" in row:
        answers.append(LoggedAnswer(Completion(values.as_answer(row["answer"], "answer")), asked))
    if not answers:
        return []
    last = answers.pop()
    completion = Completion(
        last.completion.text,
        values.as_finish(row["finish"]),
        prompt_tokens=cells.get("prompt_tokens"),
        completion_tokens=cells.get("completion_tokens"),
        seconds=cells.get("seconds") or 0.0,
    )
    logged = Logged(cells.get("valid"), cells.get("feedback") or last.logged.feedback)
    return [*answers, LoggedAnswer(completion, last.messages, logged)]


def _as_prompt(value: object, name: str) -> tuple[Message, ...]:
    is_chat = isinstance(value, list) and all(isinstance(each, dict) and "role" in each for each in value)
    return read_messages(value) if is_chat else (Message("user", values.as_text(value, name)),)


_OPTIONAL: dict[str, Callable[[object, str], object]] = {
    **dict.fromkeys(("domain", "phrases", "model", "strategy", "run", "id"), values.as_name),
    **dict.fromkeys(("round", "seed", "prompt_tokens", "completion_tokens"), values.as_count),
    "valid": values.as_truth,
    "error": values.as_error,
    "feedback": values.as_text,
    "prompt": _as_prompt,
    "messages": lambda value, _: read_messages(value),
    "tags": lambda value, name: Annotation.of([values.as_name(value, name)]).tags,
    "note": lambda value, name: Annotation.of([], values.as_name(value, name)).note,
}
"""How each optional field is read. A cell that cannot be read draws a warning, and its row is kept."""


def _joined(run: list[_Row]) -> Entry:
    rounds = [row.entry for row in run]
    answers = tuple(answer for each in rounds for answer in each.answers)
    annotation = reduce(Annotation.joined, (each.annotation for each in rounds))
    return replace(rounds[0], answers=answers, error=rounds[-1].error, annotation=annotation)
