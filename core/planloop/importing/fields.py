"""Which column of a log holds which field. A nested value's column is its path, such as `result.response`."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import TypeAlias

from planloop.errors import InputError
from planloop.importing.entries import listed
from planloop.importing.values import is_missing

FIELDS = {
    "problem": (
        *("problem_pddl", "problem_file", "problem_path", "problem_id", "problem_name"),
        *("instance", "instance_id", "instance_name"),
    ),
    "answer": ("response", "llm_raw_response", "raw_response", "completion", "output", "plan"),
    "answers": (),
    "messages": ("conversation",),
    "domain": ("domain_pddl", "domain_file", "domain_path", "domain_name"),
    "phrases": ("phrasebook",),
    "model": ("model_name", "engine"),
    "strategy": (),
    "run": ("run_id",),
    "round": ("iteration", "attempt"),
    "id": ("trial", "sample", "repeat"),
    "valid": ("logged_valid", "correct", "llm_correct", "is_valid", "is_correct"),
    "feedback": (),
    "prompt": ("query",),
    "finish": ("finish_reason", "stop_reason", "done_reason", "incomplete_details", "incomplete_reason"),
    "error": (),
    "prompt_tokens": ("input_tokens",),
    "completion_tokens": ("output_tokens",),
    "seconds": (),
    "temperature": (),
    "seed": ("random_seed",),
    "tags": ("tag",),
    "note": ("notes",),
}
"""Each field, with the other names that its column may have, best first."""

ANSWER_FIELDS = ("answers", "answer", "messages")
"""Of those that a row has, the first gives its last answer."""

Record: TypeAlias = Mapping[str, object]

_ANSWER_WORDS = re.compile(r"answer|response|completion|output|plan(?!n)|predict|generat|reply|solution|content")
_OTHER_WORDS = re.compile(r"reference|gold|truth|expected|target|optimal|correct|example|prompt|reasoning|thinking")
_NEVER_THE_ANSWER = re.compile(
    r"(?:reference|ref|gold|golden|groundtruth|gt|true|expected|target|optimal)(?:plan|answer|solution|output)?|.*prompt"
)
_WORDED = re.compile(r"[^\W\d]{2}\s+\w|\([^\W\d]|[\u3400-\u9fff]|[^\W\d][.!?]\s*$")
_SENTENCE = re.compile(r"[^\W\d],? [^\W\d][\w',’]* [^\W\d]|[^\W\d][.!?](?!\w)|[\u3400-\u9fff]{4}")
_BRACKETED = re.compile(r"\([^()]*\)")
_BESIDE_THE_ANSWER = re.compile(r"question|instruction|input|system|description|comment|reasoning(?:content)?|thinking")
_NOT_NESTED = ("id", "run", "round", "tags", "note", "answers")
"""A nested `id`, such as a server's for its response, is not the row's."""

_DEEPEST = 6
_MOST_COLUMNS = 500


class FieldError(InputError):
    """It takes a person to say which column holds a `field`. `rivals` are the columns that could."""

    def __init__(self, message: str, field: str, rivals: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.field = field
        self.rivals = rivals


def flattened(record: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    """Each value by its path. A list is entered only if it holds one object, as a server's `choices` do."""
    for key, value in record.items():
        yield f"{prefix}{key}", value
        inner = {"0": value[0]} if isinstance(value, list) and len(value) == 1 and isinstance(value[0], dict) else value
        if isinstance(inner, dict) and prefix.count(".") < _DEEPEST:
            yield from flattened(inner, f"{prefix}{key}.")


@lru_cache(maxsize=1024)
def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def named_for(field: str, columns: Iterable[str]) -> list[str]:
    """The columns that have one of the field's names, best first. Case, spaces and punctuation do not count."""
    names = [_plain(name) for name in (field, *FIELDS[field])]
    ranked = []
    for column in columns:
        key = _plain(column)
        if key not in names and "." in column and field not in _NOT_NESTED:
            key = _plain(column.rpartition(".")[2])
        if key in names:
            ranked.append((key != _plain(column), names.index(key), column))
    return [column for *_, column in sorted(ranked, key=lambda each: each[:2])]


class Columns:
    """The columns of a log's records, and the fields that they hold."""

    def __init__(self, name: str, records: Sequence[Record]) -> None:
        self._name, self._records = name, records
        self.names = tuple({column: None for record in records for column in record})[:_MOST_COLUMNS]

    def sample(self, column: str) -> object:
        """The column's first value."""
        return next((each[column] for each in self._records if not is_missing(each.get(column))), None)

    @cached_property
    def texts(self) -> list[str]:
        """The columns that hold words, and do not call themselves a reference or a prompt, as `gold_plan` does."""
        worded = [
            column
            for column in self.names
            if not _NEVER_THE_ANSWER.fullmatch(_plain(column.rpartition(".")[2]))
            and any(_is_worded(record.get(column)) for record in self._records)
        ]
        # Of a list and the text within it, the text is meant.
        inner = [column for column in worded if isinstance(self.sample(column), str)]
        return [column for column in worded if not any(is_within(other, column) for other in inner)]

    def holds_prose(self, column: str) -> bool:
        """Whether it has a sentence, such as a refusal, that could be a model's answer. No export of ours has one."""
        if "verdict_text" in self.names or _BESIDE_THE_ANSWER.fullmatch(_plain(column.rpartition(".")[2])):
            return False
        cells = (record.get(column) for record in self._records)
        return any(_SENTENCE.search(_BRACKETED.sub("", str(cell))) for cell in cells)

    def guess(self) -> dict[str, list[str]]:
        """For each field, the columns that may hold it. A row's is the first of them that it has."""
        found = {field: named_for(field, self.names) for field in FIELDS}
        for field in ("problem", "domain", "model"):
            # An object such as {"name": ...} is not the value, though it may hold it.
            inner = [each for each in self.names if each.rpartition(".")[0] in found[field]]
            inner = [each for each in inner if each.rpartition(".")[2] in ("pddl", "file", "path", "name", "id")]
            found[field] = [each for each in (*found[field], *inner) if not isinstance(self.sample(each), dict)]
        taken = [column for field, columns in found.items() if field != "answer" for column in columns]
        found["answer"] = self._answers(found["answer"], taken)
        return {field: columns for field, columns in found.items() if columns}

    def _answers(self, named: list[str], taken: list[str]) -> list[str]:
        """The columns of text that are `named` as the answer, and then those with such a word, as `model_output`."""
        free = [each for each in self.texts if not any(each == other or is_within(each, other) for other in taken)]
        # The last part of a path such as response.content.0.text says nothing.
        own_names = {each: re.sub(r"(?:\.0)?\.text$", "", each).rpartition(".")[2] for each in free}
        similar = [each for each in free if _ANSWER_WORDS.search(_plain(own_names[each]))]
        similar = [each for each in similar if not _OTHER_WORDS.search(_plain(each))]
        # A column with no text may hold structured plans, or be that of calls which all failed.
        named = [each for each in named if not any(is_within(other, each) for other in similar)]
        found = [each for each in named if each in self.texts or not isinstance(self.sample(each), str | int | float)]
        return list(dict.fromkeys(found + similar)) or named[:1]

    def choose(self, given: Mapping[str, str]) -> dict[str, list[str]]:
        """The guess, with a person's choices. An empty choice leaves a field unread. Raises `FieldError`."""
        known = listed([repr(name[:60]) for name in self.names], most=30)
        for field, column in given.items():
            if field not in FIELDS:
                raise InputError(f"There is no field {field!r}. The fields are: {', '.join(FIELDS)}.")
            if column and column not in self.names:
                raise FieldError(f"{self._name} has no column {column!r}. It has: {known}.", field)
        found = self.guess()
        if given.get("answer") in found.get("messages", ()):
            given = {**given, "messages": given["answer"], "answer": ""}
        if any(given.get(field) for field in ANSWER_FIELDS):
            found |= {"answer": [], "answers": []}
        found = {field: [each for each in columns if each not in given.values()] for field, columns in found.items()}
        found |= {field: [column] if column else [] for field, column in given.items()}
        found = {field: columns for field, columns in found.items() if columns}
        for field, sources in {"problem": {"problem"}, "answer": {*ANSWER_FIELDS, "error"}}.items():
            if not sources & found.keys():
                raise FieldError(
                    f'{self._name} needs columns for "problem" and "answer", and none is known to hold the {field}. '
                    f"Its columns are: {known}. Say which column it is.",
                    field,
                )
        return found


def is_within(column: str, outer: str) -> bool:
    return column.startswith(f"{outer}.")


def _is_worded(value: object) -> bool:
    """Whether it is more than a number, a flag or a name."""
    return isinstance(value, list) or (isinstance(value, str) and bool(_WORDED.search(value)))
