"""The schema that JSONL and CSV share: a row is an answer, and rows may be the rounds of one run."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from planloop.errors import InputError
from planloop.importing import values
from planloop.importing.fields import Record
from planloop.importing.logs import UNJUDGED, BadRow, Entry, Log, feedback_in, listed, logged_run, rounds_in
from planloop.loop import Iteration, Logged
from planloop.models import Completion
from planloop.planning.task import TaskSource
from planloop.store import Annotation

NO_RUNS = "import again with no column for the run"

_OPTIONAL: dict[str, Callable[[object, str], object]] = {
    **dict.fromkeys(("domain", "phrases", "model", "strategy", "run", "id"), values.as_name),
    **dict.fromkeys(("round", "seed", "prompt_tokens", "completion_tokens"), values.as_count),
    "valid": values.as_truth,
    "error": values.as_error,
    "feedback": values.as_text,
    "prompt": values.as_prompt,
    "messages": values.as_messages,
    "tags": lambda value, name: Annotation.of([values.as_name(value, name)]).tags,
    "note": lambda value, name: Annotation.of([], values.as_name(value, name)).note,
}
"""How each optional field is read. A cell that cannot be read draws a warning, and its row is kept."""
_SAME_RUN = ("run", "domain", "problem", "phrases", "model", "strategy")


class _Row(NamedTuple):
    """A row with its position in the log, the `cells` that could be read, by field, and its answers as `rounds`."""

    position: int
    place: str
    cells: Mapping[str, Any]
    rounds: list[Iteration]

    @property
    def shows_rounds(self) -> bool:
        return "round" in self.cells or any(map(feedback_in, self.rounds))


def read_rows(log: Log, records: Sequence[tuple[str, Record]], fields: Mapping[str, list[str]], mark: str) -> Log:
    """Returns the log with these records' runs added. `mark` is the decimal one, unless a column shows it."""
    for field, columns in fields.items():
        log.fields[field] = " or ".join(columns) if field == "answer" else columns[0]
    raw = [(place, _by_field(record, fields)) for place, record in records]
    readers = dict(_OPTIONAL)
    for field in ("seconds", "temperature"):
        readers[field] = partial(values.as_amount, mark=values.decimal_mark(row.get(field) for _, row in raw) or mark)
    groups: dict[object, list[_Row]] = defaultdict(list)
    unread: dict[str, list[BadRow]] = defaultdict(list)
    for position, (place, row) in enumerate(raw):
        # "none" is a strategy's name, and no missing value.
        cells: dict[str, Any] = {"strategy": "none"} if row.get("strategy") == "none" else {}
        for field, read in readers.items():
            try:
                if not values.is_missing(row.get(field)):
                    cells[field] = read(row[field], field)
            except InputError as error:
                unread[field].append(BadRow(place, str(error)))
        with log.row(place):
            cells["problem"] = values.as_name(row.get("problem"), "problem")
            if not cells["problem"]:
                raise InputError("It names no problem.")
            rounds = _rounds(row, cells)
            if cells.get("error") and rounds and not rounds[-1].completion.text.strip():
                rounds.pop()
            elif cells.get("error") and len(rounds) == 1 and "answer" in row:
                del cells["error"]
                unread["error"].append(BadRow(place, "there is an answer, so the call did not fail."))
            elif not rounds and not cells.get("error"):
                raise InputError("It has no answer.")
            stands_alone = not cells.get("run") and "round" not in cells
            key = position if stands_alone else tuple(cells.get(field, "") for field in _SAME_RUN)
            groups[key].append(_Row(position, place, cells, rounds))
    runs = sorted((run for group in groups.values() for run in _runs_in(group)), key=lambda run: run[0].position)
    log.entries.extend(map(_entry, runs))
    _warn(log, runs, unread)
    return log


def _by_field(record: Record, fields: Mapping[str, list[str]]) -> Record:
    found = {field: next((each for each in columns if each in record), None) for field, columns in fields.items()}
    # Servers say in several places why an answer ended, and any of them may tell that it was cut off.
    reasons = [record.get(column) for column in fields.get("finish", ())]
    return {field: record[column] for field, column in found.items() if column is not None} | {"finish": reasons}


def _rounds(row: Record, cells: Mapping[str, Any]) -> list[Iteration]:
    """The row's answers. Its verdict, feedback and figures are those of the last."""
    asked, given = cells.get("messages") or cells.get("prompt", ()), row.get("answers")
    rounds, texts = rounds_in(asked) if "messages" in row else [], []
    if isinstance(given, list):
        texts = [values.as_answer(text, "Each answer") for text in given]
    elif not values.is_missing(given):
        raise InputError("answers must be a JSON list of texts. For one text, use answer.")
    elif rounds and asked[-1].role == "assistant":
        # The column of answers outranks the conversation's last message, which may be a reference.
        if text := values.as_answer(row.get("answer"), "answer"):
            rounds[-1] = replace(rounds[-1], completion=Completion(text))
    elif "answer" in row:
        texts = [values.as_answer(row["answer"], "answer")]
    rounds += [replace(UNJUDGED, completion=Completion(text), messages=asked) for text in texts]
    if not rounds:
        return []
    figures = {field: cells[field] for field in ("prompt_tokens", "completion_tokens", "seconds") if field in cells}
    completion = Completion(rounds[-1].completion.text, values.as_finish(row["finish"]), **figures)
    logged = Logged(cells.get("valid"), cells.get("feedback") or feedback_in(rounds[-1]))
    return [*rounds[:-1], replace(rounds[-1], completion=completion, logged=logged)]


def _runs_in(group: list[_Row]) -> list[list[_Row]]:
    """Splits rows that agree in run, problem, model and strategy into runs, each in the order of its rounds.

    Another seed is another try, unless the rows are numbered as rounds and no number comes twice. Where no row shows
    that there are rounds, so is another temperature or id. Within a try, a number that comes again starts another run.
    """
    numbers = {row.cells.get("round") for row in group}
    is_one_run = group[0].cells.get("run") and None not in numbers and len(numbers) == len(group)
    telling_apart = [] if is_one_run else ["seed"]
    if not any(row.shows_rounds for row in group):
        telling_apart += ["temperature", "id"]
    runs: list[dict[int, _Row]] = []
    latest: dict[object, dict[int, _Row]] = {}
    for row in group:
        key = tuple(map(row.cells.get, telling_apart))
        rounds = latest.get(key, {})
        number = row.cells.get("round", next(reversed(rounds), 0) + 1)
        if not rounds or number in rounds:
            rounds = latest[key] = {}
            runs.append(rounds)
        rounds[number] = row
    return [[rounds[number] for number in sorted(rounds)] for rounds in runs]


def _entry(rows: list[_Row]) -> Entry:
    first, error = rows[0].cells, rows[-1].cells.get("error", "")
    task = TaskSource(first.get("domain", ""), first["problem"], first.get("phrases", ""))
    rounds = [each for row in rows for each in row.rounds]
    run = logged_run(task, rounds, first.get("model", ""), error, first.get("temperature"), first.get("seed"))
    prompt = "\n".join(message.content for message in rounds[0].messages) if rounds else ""
    annotation = Annotation()
    for row in rows:
        annotation = annotation.joined(Annotation(row.cells.get("tags", ()), row.cells.get("note", "")))
    return Entry(rows[0].place, run, first.get("run", ""), first.get("strategy", ""), prompt, annotation)


def _warn(log: Log, runs: list[list[_Row]], unread: Mapping[str, list[BadRow]]) -> None:
    warn, columns = log.warnings.append, log.fields
    for field, cells in sorted(unread.items()):
        places = listed([cell.place for cell in cells])
        warn(f"The column {columns[field]!r} was left unread in {places}. In {cells[0].place}, {cells[0].cause}")
    if empty := [row.place for run in runs for row in run if any(map(_is_empty, row.rounds))]:
        warn(f"The answer is empty in {listed(empty)}. That counts as unreadable, not as a planning failure.")
    if unsure := [run[0].place for run in runs if len(run) > 1 and not any(row.shows_rounds for row in run)]:
        warn(
            f"Rows that share their {columns['run']!r}, problem and seed were taken for rounds of one run, starting in "
            f"{listed(unsure)}, though the log has no rounds or feedback. If they are separate tries, {NO_RUNS}."
        )


def _is_empty(answer: Iteration) -> bool:
    return not answer.completion.text.strip() and answer.completion.finish == "stop"
