"""Reads the body of a chat reply, taking nothing about its shape on trust, and assembles the answer."""

import json
import re
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import Any

from planloop.models.failures import FailedTry
from planloop.models.messages import Completion

# Far more than any model writes. They bound the memory that a runaway server can take.
_MOST_EVENT_BYTES = 8_000_000
_MOST_CHARACTERS = 2_000_000
_DONE = b"[DONE]"
# How a finish reason begins when a filter ended the answer: the first is OpenAI's, and the others are Gemini's.
_FILTERED = ("content_filter", "safety", "recitation", "blocklist", "prohibited_content", "spii")
_CALLED_TOOLS = re.compile(r"tool_call|tool_use|function_call")
_OPENING_TAGS = ("<think>", "<thought>")
_CLOSING_TAGS = ("</think>", "</thought>")
_LONGEST_TAG = max(map(len, _CLOSING_TAGS))


@dataclass(frozen=True)
class Piece:
    """What one event of a stream adds. `finish` is the server's own word for why the answer ended."""

    text: str = ""
    reasoning: str = ""
    finish: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    calls_tools: bool = False


class PartialAnswer:
    """The answer so far, with its reasoning kept apart, and ended where `cut` says.

    `may_think` is False under a grammar with no room for a thought. An opening tag then comes from the chat template,
    and what follows it is the answer.
    """

    def __init__(self, cut: Callable[[str], bool] | None = None, *, may_think: bool = True) -> None:
        self._may_think = may_think
        self.finish: str | None = None
        self.is_cut = False
        self.calls_tools = False
        self.prompt_tokens: int | None = None
        self.completion_tokens: int | None = None
        self._cut = cut
        self._content = ""
        self._reasoning = ""
        self._closing_tag: re.Match[str] | None = None  # the end of the inline reasoning, once it has come
        self._judged = 0  # how much of the text `cut` has seen

    @property
    def text(self) -> str:
        """The answer proper: empty for as long as inline reasoning goes on."""
        if self._closing_tag:
            return self._content[self._closing_tag.end() :].lstrip()
        start = self._content.lstrip()
        if tag := self._opening_tag:
            return "" if self._may_think else start.removeprefix(tag).lstrip()
        may_open = self.finish is None and not self.is_cut and any(tag.startswith(start) for tag in _OPENING_TAGS)
        return "" if may_open else self._content

    @property
    def reasoning(self) -> str:
        """Reasoning sent in a field of its own, then that sent inline."""
        if self._closing_tag:
            # Some chat templates put the opening tag in the prompt, so that only the closing one arrives.
            inline = self._content[: self._closing_tag.start()]
        else:
            inline = self._content if self._opening_tag and self._may_think else ""
        return (self._reasoning + inline.lstrip().removeprefix(self._opening_tag)).strip()

    @property
    def _opening_tag(self) -> str:
        """The tag with which the content opens its reasoning, or ""."""
        start = self._content.lstrip()
        return next((tag for tag in _OPENING_TAGS if start.startswith(tag)), "")

    def add(self, piece: Piece) -> None:
        """Take in the next piece. Check `is_cut` afterwards."""
        self.finish = piece.finish or self.finish
        self.calls_tools = self.calls_tools or piece.calls_tools
        if piece.prompt_tokens is not None:
            self.prompt_tokens = piece.prompt_tokens
        if piece.completion_tokens is not None:
            self.completion_tokens = piece.completion_tokens
        self._reasoning += piece.reasoning
        searched = max(len(self._content) - _LONGEST_TAG, 0)
        self._content += piece.text
        if self._closing_tag is None:
            closing = self._opening_tag.replace("<", "</") or "|".join(_CLOSING_TAGS)
            if found := re.compile(closing).search(self._content, searched):
                self._closing_tag, self._judged = found, 0
        if self._cut is not None and "\n" in piece.text:
            self._judge_new_lines(self._cut)

    def _judge_new_lines(self, cut: Callable[[str], bool]) -> None:
        text = self.text
        while end := text.find("\n", self._judged) + 1:
            self._judged = end
            if cut(text[:end]):
                self._content = self._content[: len(self._content) - len(text) + end]
                self.is_cut = True
                return


def completion_of(text: str, seconds: float) -> Completion:
    """A whole answer that came from elsewhere, with any inline reasoning kept apart."""
    answer = PartialAnswer()
    answer.add(Piece(well_formed(text), finish="stop"))
    return Completion(answer.text, reasoning=answer.reasoning, seconds=seconds)


def well_formed(text: str) -> str:
    """The text with its surrogate halves joined or replaced, so that it can be sent and stored."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


async def read_pieces(body: AsyncIterator[bytes]) -> AsyncIterator[Piece]:
    """The pieces of a streamed or a whole reply. Raises FailedTry unless the server says that the answer is over."""
    characters, started, finished = 0, False, False
    async for payload in _payloads(body):
        if payload == _DONE and (finished or not characters):
            break
        # Some servers end a whole answer without ever giving a reason.
        piece = Piece(finish="stop") if payload == _DONE else _piece(payload)
        characters += len(piece.text) + len(piece.reasoning) + piece.calls_tools
        if characters > _MOST_CHARACTERS:
            raise FailedTry("endless")
        started, finished = True, finished or piece.finish is not None
        yield piece
    if not finished:
        raise FailedTry("broken" if started else "junk")


async def _payloads(body: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """The data of each server-sent event; or the whole body and an end mark, from a server that does not stream."""
    pending, is_whole = b"", False
    async for chunk in body:
        pending += chunk
        is_whole = is_whole or pending.lstrip().startswith((b"{", b"["))
        if not is_whole:
            *lines, pending = pending.split(b"\n")
            for data in (line[len(b"data:") :].strip() for line in lines if line.startswith(b"data:")):
                if data:
                    yield data
                if data == _DONE:
                    return
        if len(pending) > _MOST_EVENT_BYTES:
            raise FailedTry("junk")
    if is_whole:
        yield pending
        yield _DONE
    elif pending.startswith(b"data:") and pending.rstrip().endswith((b"}", _DONE)):
        yield pending[len(b"data:") :].strip()


def _piece(payload: bytes) -> Piece:
    try:
        event = json.loads(payload.decode(errors="replace"))
    except (ValueError, RecursionError):
        raise FailedTry("junk") from None
    if isinstance(event, list) and event and "error" in _table(event[0]):
        event = event[0]
    if not isinstance(event, dict):
        raise FailedTry("junk")
    choices = event.get("choices")
    choice = _table(choices[0] if isinstance(choices, list) and choices else None)
    if error := event.get("error") or choice.get("error"):
        raise FailedTry.reported(None, error)
    delta = _table(choice.get("delta") or choice.get("message"))
    usage, timings = _table(event.get("usage")), _table(event.get("timings"))
    # llama.cpp's running counts are the only ones that an answer gets when it is cut.
    read, cached = _count(timings.get("prompt_n")), _count(timings.get("cache_n")) or 0
    finish = _finish(choice.get("finish_reason"))
    return Piece(
        text=_text(delta.get("content") or delta.get("refusal")),
        reasoning=_text(delta.get("reasoning_content") or delta.get("reasoning") or _thinking(delta.get("content"))),
        finish=finish,
        prompt_tokens=_count(usage.get("prompt_tokens", None if read is None else read + cached)),
        completion_tokens=_count(usage.get("completion_tokens", timings.get("predicted_n"))),
        calls_tools=bool(delta.get("tool_calls") or delta.get("function_call") or _CALLED_TOOLS.search(finish or "")),
    )


def _finish(reason: object) -> str | None:
    word = reason.lower() if isinstance(reason, str) else ""
    if word.startswith(_FILTERED):
        raise FailedTry("filtered")
    if word in ("error", "abort", "insufficient_system_resource"):
        raise FailedTry("broken")
    return word or None


def _thinking(content: object) -> str:
    """Mistral sends reasoning as parts of the content."""
    return "".join(_text(_table(part).get("thinking")) for part in content) if isinstance(content, list) else ""


def _text(value: object) -> str:
    if isinstance(value, list):
        return "".join(_text(_table(part).get("text")) for part in value)
    if value is not None and not isinstance(value, str):
        raise FailedTry("junk")
    return value or ""


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _count(value: object) -> int | None:
    return value if type(value) is int and 0 <= value < 2**31 else None
