"""What goes into a model and what comes out of it."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, TypeAlias

DEFAULT_SILENCE_SECONDS = 600.0
REASONING_EFFORTS = ("none", "low", "medium", "high")
"""The usual words. Servers differ, so any other is passed on too."""
Finish: TypeAlias = Literal["stop", "length", "cut"]


@dataclass(frozen=True)
class Message:
    """One turn of a conversation."""

    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Completion:
    """A model's answer, without its reasoning, which is kept apart.

    `finish` is "length" when the answer ran out of tokens, and "cut" when `Request.cut` ended it.
    A token count is None when the server gave none. `sent` holds the parameters that the server
    accepted, as JSON values, without the messages, the key or a grammar's or schema's text. `dropped` names those
    that it refused, and `ignored` those that its provider is documented to ignore. `waited` is the seconds between
    tries, and `forgotten` counts the earlier rounds left out because the server found the conversation too long.
    """

    text: str
    finish: Finish = "stop"
    reasoning: str = ""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    seconds: float = 0.0
    sent: dict[str, Any] = field(default_factory=dict)
    dropped: tuple[str, ...] = ()
    waited: float = 0.0
    forgotten: int = 0
    ignored: tuple[str, ...] = ()


def completion_notes(completion: Completion) -> list[str]:
    """A sentence for each way in which the call was not made as asked."""
    notes = [f"The server refused {name}, so the answer was made without it." for name in completion.dropped]
    notes += [f"This provider is documented to ignore {name}, so it had no effect." for name in completion.ignored]
    if completion.waited >= 1:
        notes.append(f"The call waited {completion.waited:.0f} s for the server before it was answered.")
    if completion.forgotten:
        rounds = "round was" if completion.forgotten == 1 else f"{completion.forgotten} rounds were"
        notes.append(f"The conversation was too long for the server, so the oldest {rounds} left out.")
    return notes


@dataclass(frozen=True)
class Request:
    """One call of a model. A parameter that is None is left to the server.

    `grammar` is GBNF, and goes only to servers that take it. `cut` is called with the answer so far
    whenever a line is completed; True ends the answer after that line. `on_text` is called with the
    answer so far whenever it grows. Both run in the caller's thread. Setting `cancel` ends the call.
    `on_wait` is told of each pause before another try. `schema` is a JSON schema for the answer, and `extra`
    holds further parameters, which go as they are.
    """

    messages: tuple[Message, ...]
    temperature: float | None = None
    seed: int | None = None
    max_tokens: int | None = None
    grammar: str | None = None
    cut: Callable[[str], bool] | None = None
    on_text: Callable[[str], None] | None = None
    cancel: threading.Event | None = None
    on_wait: Callable[[str], None] | None = None
    reasoning_effort: str | None = None
    schema: Mapping[str, Any] | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)
    silence_seconds: float = DEFAULT_SILENCE_SECONDS


@dataclass(frozen=True)
class Progress:
    """How far the preparation of a model has come. `done` and `total` count bytes; `total` is None when unknown."""

    stage: str
    done: int
    total: int | None


OnProgress: TypeAlias = Callable[[Progress], None]


class Model(Protocol):
    """Messages in, completion out. One model serves many threads at once."""

    name: str
    context_tokens: int | None
    """How many tokens the prompt and the answer may have together; None when unknown."""

    @property
    def takes_grammar(self) -> bool:
        """Whether `Request.grammar` constrains the answer. It turns False once the server has refused a grammar."""

    def complete(self, request: Request) -> Completion:
        """Raises ModelError, or CancelledError within a second of a cancel."""
