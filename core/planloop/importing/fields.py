"""Which column of a log holds which field. A nested value's column is its path, such as `result.response`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import TypeAlias

from planloop.errors import InputError
from planloop.importing.logs import listed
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
_OTHER_WORDS = re.compile(
    r"reference|gold|truth|expected|target|optimal|correct|example|prompt|reasoning|thinking"
    r"|^(?:ref|gt|true)(?:plan|answer|solution|output)"
)
"""A column with such a word in its path, as `gold_plan` or `reference.plan`, is the answer only if a person says so."""
_NEVER_THE_ANSWER = re.compile(
    r"(?:reference|ref|gold|golden|groundtruth|gt|true|expected|target|optimal)"
    r"(?:plan|answer|solution|output|response)?s?(?:pddl|text)?|.*prompt"
)
"""A column with just such a name is not even asked about. One called `target_model_output` is."""
_WORDED = re.compile(r"[^\W\d]{2}\s+\w|\([^\W\d]|[\u3400-\u9fff]|[^\W\d][.!?]\s*$")
_SENTENCE = re.compile(r"[^\W\d],? [^\W\d][\w',’]* [^\W\d]|[^\W\d][.!?](?!\w)|[\u3400-\u9fff]{4}")
_BRACKETED = re.compile(r"\([^()]*\)")
_BESIDE_THE_ANSWER = re.compile(r"question|instruction|input|system|description|comment|reasoning(?:content)?|thinking")
_NOT_NESTED = ("id", "run", "round", "tags", "note", "answers")
"""A nested `id`, such as a server's for its response, is not the row's."""

_MOST_COLUMNS = 500


class FieldError(InputError):
    """It takes a person to say which column holds a `field`. `rivals` are the columns that could."""

    def __init__(self, message: str, field: str, rivals: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.field = field
        self.rivals = rivals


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


def _own_name(column: str) -> str:
    """The last part of its path that says something: "content" for `response.content.0.text`."""
    return _plain(re.sub(r"(?:\.0)?\.text$", "", column).rpartition(".")[2])


class Columns:
    """The columns of a log's records, and the fields that they hold."""

    def __init__(self, name: str, records: Sequence[Record]) -> None:
        self._name, self._records = name, records
        self.names = tuple({column: None for record in records for column in record})[:_MOST_COLUMNS]

    def sample(self, column: str) -> object:
        """The column's first value."""
        return next((each[column] for each in self._records if not is_missing(each.get(column))), None)

    def texts(self, besides: Iterable[str]) -> list[str]:
        """The columns that hold words and could be a model's answer, apart from those in or within `besides`."""
        outer = tuple(f"{column}." for column in besides)
        return [column for column in self._texts if not f"{column}.".startswith(outer)]

    @cached_property
    def _texts(self) -> list[str]:
        others = (column for column in self.names if not _is_never_the_answer(column))
        worded = [column for column in others if any(_is_worded(record.get(column)) for record in self._records)]
        return _without_outer(worded, [column for column in worded if isinstance(self.sample(column), str)])

    def holds_prose(self, column: str) -> bool:
        """Whether it has a sentence, such as a refusal, that could be a model's answer. No export of ours has one."""
        if "verdict_text" in self.names or _BESIDE_THE_ANSWER.fullmatch(_own_name(column)):
            return False
        return any(_SENTENCE.search(_BRACKETED.sub("", str(record.get(column)))) for record in self._records)

    def guess(self) -> dict[str, list[str]]:
        """For each field, the columns that may hold it. A row's is the first of them that it has."""
        found = {field: named_for(field, self.names) for field in FIELDS}
        for field in ("problem", "domain", "model"):
            # An object such as {"name": ...} is not the value, though it may hold it.
            inner = [each for each in self.names if each.rpartition(".")[0] in found[field]]
            inner = [each for each in inner if _own_name(each) in ("pddl", "file", "path", "name", "id")]
            found[field] = [each for each in (*found[field], *inner) if not isinstance(self.sample(each), dict)]
        named = [each for each in found.pop("answer") if not _OTHER_WORDS.search(_plain(each))]
        free = self.texts(besides=chain(*found.values()))
        # A name such as `model_output` will do too, after the usual ones.
        alike = [
            each for each in free if _ANSWER_WORDS.search(_own_name(each)) and not _OTHER_WORDS.search(_plain(each))
        ]
        named = _without_outer(named, alike)
        # A column with no text may hold structured plans, or be that of calls which all failed.
        answers = [each for each in named if each in free or not isinstance(self.sample(each), str | int | float)]
        found["answer"] = list(dict.fromkeys(answers + alike)) or named[:1]
        return {field: found[field] for field in FIELDS if found[field]}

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


def _is_never_the_answer(column: str) -> bool:
    return any(_NEVER_THE_ANSWER.fullmatch(name) for name in (_plain(column), _own_name(column)))


def _without_outer(columns: list[str], inner: list[str]) -> list[str]:
    """Leaves out `response` where `response.text` is among the `inner` columns."""
    return [column for column in columns if not any(each.startswith(f"{column}.") for each in inner)]


def _is_worded(value: object) -> bool:
    """Whether it is more than a number, a flag or a name."""
    return isinstance(value, list) or (isinstance(value, str) and bool(_WORDED.search(value)))
