"""Reads the body of a chat reply, taking nothing about its shape on trust, and assembles the answer."""

import json
import re
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from planloop.models.failures import FailedTry
from planloop.models.messages import Completion, Request

# Far more than any model writes. They bound the memory that a runaway server can take.
_MOST_EVENT_BYTES = 8_000_000
_MOST_CHARACTERS = 2_000_000
_KEEP_ALIVE_PATIENCE = 6
"""A server that sends keep-alives and nothing else is given this many times the silence allowed."""
_KEEP_ALIVES = re.compile(rb"(?:\s|:[^\n]*+)*+")
_DONE = b"[DONE]"
# How a finish reason begins when a filter ended the answer: the first is OpenAI's, and the others are Gemini's.
_FILTERED = ("content_filter", "safety", "recitation", "blocklist", "prohibited_content", "spii")
_CALLED_TOOLS = re.compile(r"tool_call|tool_use|function_call")
_OPENING_TAG = re.compile(r"\s*<(think|thought)>")
_CLOSING_TAG = re.compile(r"</(?:think|thought)>")


class PartialAnswer:
    """The answer to a request so far. `finish` is the server's own word for why it ended, or "cut"."""

    def __init__(self, request: Request, *, may_think: bool = True) -> None:
        self.finish = ""
        self.prompt_tokens: int | None = None
        self.completion_tokens: int | None = None
        self.calls_tools = False
        self._request = request
        self._may_think = may_think
        self._content = ""
        self._reasoning = ""

    @property
    def size(self) -> int:
        return len(self._content) + len(self._reasoning)

    @property
    def text(self) -> str:
        """The answer proper. It is empty during inline reasoning, and while "<thi" may yet become an opening tag."""
        if not self.finish and any(tag.startswith(self._content.lstrip()) for tag in ("<think>", "<thought>")):
            return ""
        return _without_thought(self._content, self._may_think)[0]

    @property
    def reasoning(self) -> str:
        """Reasoning sent in a field of its own, then that sent inline."""
        return (self._reasoning + _without_thought(self._content, self._may_think)[1]).strip()

    def read(self, body: Iterable[bytes]) -> Iterator[None]:
        """Takes in a reply, and yields whenever the answer grows. Raises FailedTry unless it comes to its end."""
        grown, has_events = time.monotonic(), False
        for data in _events(body):
            size = self.size
            if data == _DONE:
                # Some servers end a whole answer without ever giving a reason.
                self.finish = self.finish or ("stop" if size or self.calls_tools else "")
                break
            if data:
                has_events = True
                self._add(_parsed(data))
            if self.size > size:
                grown = time.monotonic()
                yield
            if self.finish == "cut":
                break
            if self.size > _MOST_CHARACTERS:
                raise FailedTry("endless")
            if time.monotonic() - grown > _KEEP_ALIVE_PATIENCE * self._request.silence_seconds:
                raise FailedTry("broken" if size else "busy")
        if not self.finish:
            raise FailedTry("broken" if has_events else "junk")

    def _add(self, event: dict[str, Any]) -> None:
        choice = _table(_first(event.get("choices")))
        if error := event.get("error") or choice.get("error"):
            raise FailedTry.reported(None, error)
        delta, finish = _table(choice.get("delta") or choice.get("message")), _finish(choice.get("finish_reason"))
        text = _text(delta.get("content") or delta.get("refusal"))
        self._reasoning += _text(delta.get("reasoning_content") or delta.get("reasoning") or _thinking(delta))
        self.finish = finish or self.finish
        self.calls_tools |= bool(delta.get("tool_calls") or delta.get("function_call") or _CALLED_TOOLS.search(finish))
        self._count_tokens(_table(event.get("usage")), _table(event.get("timings")))
        self._content += text
        if self._request.cut and "\n" in text:
            self._offer_cuts(self._request.cut, len(text))

    def _count_tokens(self, usage: dict[str, Any], timings: dict[str, Any]) -> None:
        # llama.cpp's running counts are the only ones that an answer gets when it is cut.
        if (read := _count(timings.get("prompt_n"))) is not None:
            self.prompt_tokens = read + (_count(timings.get("cache_n")) or 0)
        self.prompt_tokens = _count(usage.get("prompt_tokens"), self.prompt_tokens)
        written = usage.get("completion_tokens", timings.get("predicted_n"))
        self.completion_tokens = _count(written, self.completion_tokens)

    def _offer_cuts(self, cut: Callable[[str], bool], added: int) -> None:
        """Asks `cut` at each line break among the answer's last `added` characters, and ends it at the first yes."""
        text = self.text
        for line_break in re.compile("\n").finditer(text, max(len(text) - added, 0)):
            if cut(text[: line_break.end()]):
                self._content, self.finish = self._content.removesuffix(text[line_break.end() :]), "cut"
                return


def _without_thought(content: str, may_think: bool = True) -> tuple[str, str]:
    """Parts the answer from inline reasoning: "<think>Hmm.</think>Go." gives ("Go.", "Hmm.").

    `may_think` is False under a grammar with no room for a thought. An opening tag then comes from the chat template,
    and what follows it is the answer.
    """
    if opening := _OPENING_TAG.match(content):
        thought, closed, text = content[opening.end() :].partition(f"</{opening[1]}>")
        return (text.lstrip(), thought) if closed or may_think else (thought.lstrip(), "")
    # Some chat templates put the opening tag in the prompt, so that only the closing one arrives.
    if closing := _CLOSING_TAG.search(content):
        return content[closing.end() :].lstrip(), content[: closing.start()].lstrip()
    return content, ""


def completion_of(text: str, seconds: float) -> Completion:
    """A whole answer that came from elsewhere, with any inline reasoning kept apart."""
    answer, thought = _without_thought(well_formed(text))
    return Completion(answer, reasoning=thought.strip(), seconds=seconds)


def well_formed(text: str) -> str:
    """The text with its surrogate halves joined or replaced, so that it can be sent and stored."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _events(body: Iterable[bytes]) -> Iterator[bytes]:
    """The data of each server-sent event, and b"" whenever any bytes arrive. A reply that is no stream is one event."""
    pending = b""
    for chunk in _unless_overloaded(body):
        pending += chunk
        if not pending.lstrip().startswith((b"{", b"[")):
            *lines, pending = pending.split(b"\n")
            yield from (line.removeprefix(b"data:").strip() for line in lines if line.startswith(b"data:"))
        if len(pending) > _MOST_EVENT_BYTES:
            raise FailedTry("junk")
        yield b""
    if pending.lstrip().startswith((b"{", b"[")):
        yield from (pending, _DONE)
    elif pending.startswith(b"data:") and pending.rstrip().endswith((b"}", _DONE)):
        yield pending.removeprefix(b"data:").strip()


def _unless_overloaded(body: Iterable[bytes]) -> Iterator[bytes]:
    """The body's chunks. An overloaded server sends only keep-alives, and then closes or breaks the connection."""
    only_keep_alives: bool | None = None  # None until a chunk has come
    try:
        for chunk in body:
            only_keep_alives = only_keep_alives is not False and _KEEP_ALIVES.fullmatch(chunk) is not None
            yield chunk
    except FailedTry as failure:
        if not only_keep_alives or failure.kind != "broken":
            raise
    if only_keep_alives:
        raise FailedTry("busy")


def _parsed(data: bytes) -> dict[str, Any]:
    try:
        event = json.loads(data.decode(errors="replace"))
    except (ValueError, RecursionError):
        raise FailedTry("junk") from None
    if "error" in _table(_first(event)):
        # Gemini wraps an error in a list.
        event = event[0]
    if not isinstance(event, dict):
        raise FailedTry("junk")
    return event


def _finish(reason: object) -> str:
    word = reason.lower() if isinstance(reason, str) else ""
    if word.startswith(_FILTERED):
        raise FailedTry("filtered")
    if word in ("error", "abort", "insufficient_system_resource"):
        raise FailedTry("broken")
    return word


def _thinking(delta: dict[str, Any]) -> str:
    """Mistral sends reasoning as parts of the content."""
    parts = delta.get("content")
    return "".join(_text(_table(part).get("thinking")) for part in parts) if isinstance(parts, list) else ""


def _text(value: object) -> str:
    if isinstance(value, list):
        return "".join(_text(_table(part).get("text")) for part in value)
    if value is not None and not isinstance(value, str):
        raise FailedTry("junk")
    return value or ""


def _first(value: object) -> object:
    return value[0] if isinstance(value, list) and value else None


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _count(value: object, otherwise: int | None = None) -> int | None:
    return value if type(value) is int and 0 <= value < 2**31 else otherwise
