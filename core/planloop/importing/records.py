"""A log's text as records, from JSON or from CSV as spreadsheets save it. What is broken becomes a bad row."""

import csv
import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from planloop.errors import InputError
from planloop.importing.fields import ANSWER_FIELDS, FIELDS, Record, named_for
from planloop.importing.logs import BadRow, Log

FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")

_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 50
_LINES_ABOVE_UNKNOWN_HEADER = 5
_HEADING = re.compile(r"(?:[^\W\d][^()]{0,60}(?:\(\w{1,9}\))?)?")
_MAX_REREADINGS = 20
_AS_TEXT = re.compile(r'="([^"]*)"')

_BETWEEN_VALUES = re.compile(r"(?:[\s,\ufeff\x1e]+|(?:#|//).*)*")
_NEXT_RECORD = re.compile(r"\n(?=\S)|\n[ \t]*(?=\{.*\}[ \t,]*$)|\Z", re.MULTILINE)
_ONE_LINE_RECORD = re.compile(r"^\{.*\}[ \t,]*$", re.MULTILINE)
_JSON_START = re.compile(r'(?:\s*(?:#|//).*\n)*\s*(?:\{|\[\s*[{\]"])')
_MAX_BROKEN_LINES = 1000
_DEEPEST = 6


def is_json(text: str, name: str) -> bool:
    """The name counts only where a JSONL file's first line is broken."""
    return bool(
        _JSON_START.match(text) or (name.lower().endswith((".jsonl", ".ndjson")) and _ONE_LINE_RECORD.search(text))
    )


def read_json(text: str, log: Log) -> list[tuple[str, Any]]:
    """Each JSON value in the text, with its place."""
    values: dict[str, Any] = {}
    decoder, position, line = json.JSONDecoder(strict=False), 0, 1
    while (start := _end_of(_BETWEEN_VALUES, text, position)) < len(text):
        line += text.count("\n", position, start)
        try:
            value, position = decoder.raw_decode(text, start)
            # A place must name one value only, since an import finds a row's run by it.
            values[f"value {len(values) + 1}" if f"line {line}" in values else f"line {line}"] = value
        except (ValueError, RecursionError) as error:
            log.bad_rows.append(BadRow(f"line {line}", _explain(error, line)))
            first = log.bad_rows[0]
            if len(log.bad_rows) == 1 and not _ONE_LINE_RECORD.search(text):
                # One document over many lines: after its first fault, the rest cannot be trusted.
                raise InputError(f"{log.name}: {first.cause}") from None
            if len(log.bad_rows) > _MAX_BROKEN_LINES:
                raise InputError(
                    f"{log.name} has over {_MAX_BROKEN_LINES:,} broken lines. The first is {first}"
                ) from None
            position = _end_of(_NEXT_RECORD, text, start)
        line += text.count("\n", start, position)
    return list(values.items())


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.search(text, start)
    return match.end() if match else len(text)


def _explain(error: Exception, line: int) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return "It is not JSON that can be read: it is nested too deeply, or holds an enormous number."
    where = f"column {error.colno}" if error.lineno == line else f"line {error.lineno}, column {error.colno}"
    return f"It is not JSON: {error.msg.removesuffix(' at').lower()} at {where}."


def flattened(record: Record, prefix: str = "") -> Iterator[tuple[str, object]]:
    """Each value by its path. A list is entered only if it holds one object, as a server's `choices` do."""
    for key, value in record.items():
        yield f"{prefix}{key}", value
        inner = {"0": value[0]} if isinstance(value, list) and len(value) == 1 and isinstance(value[0], dict) else value
        if isinstance(inner, dict) and prefix.count(".") < _DEEPEST:
            yield from flattened(inner, f"{prefix}{key}.")


def read_table(text: str, log: Log) -> tuple[list[tuple[str, Record]], str]:
    """The records and the separator. Rows are numbered as a spreadsheet shows them, titles and empty ones included."""
    # The limit is the whole process's, and by default too low for a long answer.
    csv.field_size_limit(2**31 - 1)
    lines = io.StringIO(text).readlines()
    separator, header = _header(lines, log.name)
    for column in (column for field in FIELDS for column in named_for(field, header)):
        if header.count(column) > 1:
            raise InputError(f"{log.name} has two columns called {column!r}. Rename or remove one.")
    lists, answers = named_for("answers", header) + named_for("messages", header), named_for("answer", header)
    records, is_below_header = [], False
    for number, cells in enumerate(_rows(lines, separator, log.name), start=1):
        is_header = [cell.strip() for cell in cells or ()] == header
        with log.row(f"row {number}"):
            if not is_below_header or is_header:
                is_below_header = is_header
            elif cells is None:
                raise InputError('A quote is not closed, or stands within a cell without being doubled ("").')
            elif any(cell.strip() for cell in cells[len(header) :]):
                cause = f"It has {len(cells)} cells, but the header has {len(header)}."
                raise InputError(f"{cause} Put quotes around a cell that holds {separator!r}.")
            elif any(cell.strip() for cell in cells):
                records.append((f"row {number}", _record(header, cells, lists, answers)))
    return records, separator


def _header(lines: list[str], name: str) -> tuple[str, list[str]]:
    """The separator and the header: the first line that names the two main fields, or else the first wide one."""
    tried = [
        (separator, [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])])
        for line in lines[:_LINES_ABOVE_HEADER]
        for separator in _SEPARATORS
    ]
    for separator, cells in tried:
        if named_for("problem", cells) and any(named_for(field, cells) for field in ANSWER_FIELDS):
            return separator, cells

    def width(cells: list[str]) -> int:
        """How many columns the line names. It names none if a cell cannot be a heading, as a plan cannot."""
        return sum(map(bool, cells)) if all(_HEADING.fullmatch(cell) for cell in cells) else 0

    separator, cells = max(tried[: _LINES_ABOVE_UNKNOWN_HEADER * len(_SEPARATORS)], key=lambda each: width(each[1]))
    if width(cells) > 1:
        return separator, cells
    start = next((line.strip()[:80] for line in lines if line.strip()), "")
    raise InputError(
        f'{name} is neither JSON nor a table with a header, such as "problem" and "answer". It starts: {start}'
    )


def _rows(lines: list[str], separator: str, name: str) -> Iterator[list[str] | None]:
    """None for a row with broken quotes. Reading goes on with its next line, so that it swallows no other row."""
    read = partial(csv.reader, delimiter=separator, skipinitialspace=True, strict=True)
    start, read_in_vain = 0, 0
    while start < len(lines):
        reader, cells = read(lines[index] for index in range(start, len(lines))), None
        try:
            cells = next(reader)
            start += reader.line_num
        except csv.Error:
            with suppress(csv.Error):
                # The only fault may be spaces after a closing quote.
                cells = next(read([re.sub(rf'" +(?={re.escape(separator)}|$)', '"', lines[start])]))
            start, read_in_vain = start + 1, read_in_vain + reader.line_num
        if read_in_vain > _MAX_REREADINGS * len(lines):
            raise InputError(f"{name} has too many quotes that are not closed. Save it as CSV again.")
        yield cells


def _record(header: list[str], cells: list[str], lists: list[str], answers: list[str]) -> Record:
    """The `lists` columns hold JSON. The values of a JSON object get columns of their own, unless it is an answer."""
    texts = {name: _cell(cell) for name, cell in zip(header, cells, strict=False) if name}
    record: dict[str, object] = dict(texts)
    for name, text in texts.items():
        with suppress(ValueError, RecursionError):
            if name in lists:
                record[name] = json.loads(text)
            elif text.startswith('{"') and name not in answers:
                record.update(flattened(json.loads(text), f"{name}."))
    return record


def _cell(text: str) -> str:
    """Without the marks by which a spreadsheet keeps a cell as text, or writes a carriage return."""
    if wrapped := _AS_TEXT.fullmatch(text):
        return wrapped[1]
    guarded = text.startswith("'") and text[1:].lstrip().lstrip("'").startswith(FORMULA_STARTS)
    return text[guarded:].replace("_x000D_", "")
