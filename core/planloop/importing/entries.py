"""What a log holds, whatever its format. A `place` reads like "row 7" or "line 3"."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import PureWindowsPath
from typing import Literal, NamedTuple

from planloop.errors import InputError
from planloop.importing.values import as_text
from planloop.loop import Logged, Run
from planloop.models import Completion, Message
from planloop.planning import TaskSource
from planloop.store.annotations import Annotation


class LoggedAnswer(NamedTuple):
    """An answer, the messages that the log shows before it, and what the log says of it."""

    completion: Completion
    messages: tuple[Message, ...] = ()
    logged: Logged = Logged()


@dataclass(frozen=True)
class Entry:
    """One run. What the log does not state is empty or None.

    Each part of `task` is a text or the name of a file. `run` is the log's name for the run. `error` says why the
    call after the last answer gave none. `prompt` may spell out the task. The last three fields are set only
    for a run that PlanLoop itself exported.
    """

    place: str
    task: TaskSource
    answers: tuple[LoggedAnswer, ...]
    run: str = ""
    model: str = ""
    strategy: str = ""
    temperature: float | None = None
    seed: int | None = None
    error: str = ""
    prompt: str = ""
    annotation: Annotation = field(default_factory=Annotation)
    exported: Run | None = None
    collection: str | None = None
    experiment: str = ""

    @property
    def completions(self) -> list[Completion]:
        return [answer.completion for answer in self.answers]

    @property
    def title(self) -> str:
        """The problem's name in the log, without folders and suffix. Empty if the log gives the problem in full."""
        name = "" if is_text(self.task.problem) else PureWindowsPath(self.task.problem).name
        return name[: -len(".pddl")] if name.lower().endswith(".pddl") else name


@dataclass(frozen=True)
class BadRow:
    place: str
    cause: str

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


@dataclass(frozen=True)
class Log:
    """`fields` gives the column from which each field was read. `fingerprint` stands for the file's name and text."""

    name: str
    entries: tuple[Entry, ...]
    bad_rows: tuple[BadRow, ...] = ()
    warnings: tuple[str, ...] = ()
    fields: Mapping[str, str] = field(default_factory=dict)
    fingerprint: str = ""


def listed(names: list[str], most: int = 5, between: str = ", ") -> str:
    """Such as "a, b and 7 more"."""
    more = len(names) - most
    return between.join(names[:most]) + (f" and {more:,} more" if more > 0 else "")


def is_text(value: str) -> bool:
    """Whether a log's domain, problem or phrases are given in full, and not by name."""
    return "\n" in value or "(define" in value.lower().replace(" ", "")


MAX_MESSAGES = 2001
"""Each round keeps the messages before it, so a conversation's size grows with the square of its length."""

_ROLES: dict[str, Literal["system", "user", "assistant"]] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "human": "user",
    "tool": "user",
    "assistant": "assistant",
    "model": "assistant",
}


def read_messages(value: object) -> tuple[Message, ...]:
    if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
        raise InputError("messages must be a list of objects, each with a role and a content.")
    if len(value) > MAX_MESSAGES:
        raise InputError(f"The conversation has more than {MAX_MESSAGES:,} messages.")
    messages = []
    for number, each in enumerate(value, start=1):
        role = _ROLES.get(str(each.get("role")).lower())
        if role is None:
            raise InputError(f"The role of message {number} must be system, user or assistant.")
        messages.append(Message(role, as_text(each.get("content", each.get("parts")), f"Message {number}")))
    return tuple(messages)


def answers_in(messages: tuple[Message, ...]) -> list[LoggedAnswer]:
    answers = []
    for index, message in enumerate(messages):
        if message.role == "assistant":
            replies = takewhile(lambda later: later.role != "assistant", messages[index + 1 :])
            feedback = "\n\n".join(reply.content for reply in replies)
            answers.append(LoggedAnswer(Completion(message.content), messages[:index], Logged(None, feedback or None)))
    return answers
