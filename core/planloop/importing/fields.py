"""Which column of a log holds which field. A nested value's column is its path, such as `result.response`."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import combinations
from typing import TypeAlias

from planloop.errors import InputError
from planloop.importing.entries import listed, read_messages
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

ANSWER_FIELDS = ("answer", "answers", "messages")

Record: TypeAlias = Mapping[str, object]

_ANSWER_WORDS = re.compile(
    r"answer|response|completion|output|plan\b|predict|generat|reply|(?:message|choices) content|solution"
)
_OTHER_WORDS = re.compile(
    r"reference|\bref\b|gold|truth|\bgt\b|expected|target|optimal|\btrue\b|correct|example|prompt|reasoning|thinking"
    r"|\b(?:ids?|at|time|date|type|format|status|file|path|model|reason|config|tokens?|length|valid|error)$"
)
_REFERENCE = re.compile(
    r"(?:reference|ref|gold|golden|groundtruth|gt|expected|target|optimal)(?:plan|answer|solution|output)?|.*prompt"
)
_WORDED = re.compile(r"\S\s[^\W\d]|\([^\W\d]|[\u3400-\u9fff]")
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


def which_answer(name: str, rivals: Sequence[str]) -> FieldError:
    names = " or ".join(map(repr, rivals))
    return FieldError(f"In {name}, the model's answer could be {names}. Say which column it is.", "answer", rivals)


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


def _last_answer(messages: object) -> str | None:
    """What the assistant says, if a conversation ends with that."""
    try:
        last = read_messages(messages)[-1:]
    except InputError:
        return None
    return last[0].content if last and last[0].role == "assistant" else None


class Columns:
    """The columns of a log's records, and the fields that they hold."""

    def __init__(self, name: str, records: Sequence[Record]) -> None:
        self._name, self._records = name, records
        self.names = tuple({column: None for record in records for column in record})[:_MOST_COLUMNS]

    def sample(self, column: str) -> object:
        """The column's first value."""
        return next((each[column] for each in self._records if not is_missing(each.get(column))), None)

    @cached_property
    def answers(self) -> list[str]:
        """The columns that could hold the model's answer, by their names and what they hold."""

        def words(column: str) -> str:
            return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", column).casefold()

        named = named_for("answer", self.names)
        own = {
            each: re.sub(r"(?:\.\d)?\.(?:text|content)$", " content", each).rpartition(".")[2] for each in self.names
        }
        similar = [each for each in self.names if _ANSWER_WORDS.search(words(own[each])) and self._is_worded(each)]
        taken = {column for field in FIELDS if field != "answer" for column in named_for(field, self.names)}
        found = [
            column
            for column in dict.fromkeys([*named, *similar])
            if (column in named and "." not in column) or not (column in taken or _OTHER_WORDS.search(words(column)))
        ]
        # Of an object and the text within it, the text is meant. A structured answer has no such text.
        found = [each for each in found if not any(other.startswith(f"{each}.") for other in found)]
        worded = [each for each in found if self._is_worded(each) or isinstance(self.sample(each), dict)]
        # A column that is empty throughout may be that of calls which all failed.
        return [each for each in found if each in worded or (each in named and self.sample(each) is None)] or found[:1]

    def _is_worded(self, column: str) -> bool:
        """Whether some value is more than a number, a flag or a name."""
        values = (record.get(column) for record in self._records)
        return any(isinstance(each, list) or (isinstance(each, str) and _WORDED.search(each)) for each in values)

    @cached_property
    def rivals(self) -> list[str]:
        """Those that could be the answer, if some row has two of them that differ."""
        chats = named_for("messages", self.names)[:1]
        for record in self._records:
            given = [str(record[column] or "").split() for column in self.answers if column in record]
            if any(one != other for one, other in combinations(given, 2)):
                return self.answers
            said = _last_answer(record.get(chats[0])) if chats else None
            if given and given[0] and said is not None and said.split() != given[0]:
                return self.answers + chats
        return []

    def guess(self) -> dict[str, list[str]]:
        """For each field, the columns that may hold it. A row's is the first of them that it has."""
        found = {field: named_for(field, self.names) for field in FIELDS}
        for field in ("problem", "domain", "model"):
            # An object such as {"name": ...} is not the value, though it may hold it.
            inner = [each for each in self.names if each.rpartition(".")[0] in found[field]]
            inner = [each for each in inner if each.rpartition(".")[2] in ("pddl", "file", "path", "name", "id")]
            found[field] = [each for each in (*found[field], *inner) if not isinstance(self.sample(each), dict)]
        found["answer"] = [] if self.rivals else self.answers
        return {field: columns for field, columns in found.items() if columns}

    def choose(self, given: Mapping[str, str]) -> dict[str, list[str]]:
        """The guess, with a person's choices. An empty choice leaves a field unread. Raises `FieldError`."""
        for field, column in given.items():
            if field not in FIELDS:
                raise InputError(f"There is no field {field!r}. The fields are: {', '.join(FIELDS)}.")
            if column and column not in self.names:
                raise FieldError(f"{self._name} has no column {column!r}. It has: {self._listed()}.", field)
        found = self.guess()
        if given.get("answer") in found.get("messages", ()):
            given = {**given, "messages": given["answer"], "answer": ""}
        if any(given.get(field) for field in ANSWER_FIELDS):
            found = {field: columns for field, columns in found.items() if field not in ("answer", "answers")}
        elif self.rivals and "answer" not in given:
            raise which_answer(self._name, self.rivals)
        found = {field: [each for each in columns if each not in given.values()] for field, columns in found.items()}
        found |= {field: [column] if column else [] for field, column in given.items()}
        for field, present in (("problem", found.get("problem")), ("answer", any(map(found.get, ANSWER_FIELDS)))):
            if not present and not (field == "answer" and found.get("error")):
                raise FieldError(
                    f'{self._name} needs columns for "problem" and "answer", and none is known to hold the {field}. '
                    f"Its columns are: {self._listed()}. Say which column it is.",
                    field,
                )
        return {field: columns for field, columns in found.items() if columns}

    def unused_texts(self, chosen: Mapping[str, list[str]]) -> list[str]:
        """The columns of text that no field reads, but for those that call themselves a reference or a prompt."""
        used = [column for columns in chosen.values() for column in columns]
        found = [
            column
            for column in self.names
            if not any(f"{column}.".startswith(f"{each}.") for each in used)
            and not _REFERENCE.fullmatch(_plain(column.rpartition(".")[2]))
            and self._is_worded(column)
        ]
        return [column for column in found if not any(other.startswith(f"{column}.") for other in found + used)]

    def _listed(self) -> str:
        names = [repr(name[:60]) for name in self.names]
        return ", ".join(names) if len(names) <= 30 else listed(names)
