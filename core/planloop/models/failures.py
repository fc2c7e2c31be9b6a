"""The ways in which a call fails: which are worth another try, and what to tell the user."""

import json
import math
import random
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Literal

from planloop.errors import ModelError

Kind = Literal[
    "unreachable", "proxy", "certificate", "silent", "busy", "broken", "junk", "endless", "filtered", "tools",
    "redirect", "key", "forbidden", "quota", "daily", "unaffordable", "rate", "missing", "not-chat", "overflow",
    "too-large", "refused", "server",
]  # fmt: skip

_SENTENCES: dict[Kind, str] = {
    "unreachable": "Nothing answers at {url}: check the URL and the network, and that the server is running.",
    "proxy": "{url} could not be reached through the proxy in {proxy}: check that it runs, or unset the variable.",
    "certificate": "No secure connection to {url} could be made: check its certificate, or whether it wants http://.",
    "silent": "{url} sent nothing for {seconds:g} seconds: if the model thinks for longer, allow a longer silence.",
    "busy": "{url} kept the request waiting and never began to answer, as it does when overloaded: try again later.",
    "broken": "{url} stopped before the answer was complete: try again.",
    "junk": "{url} sent something that is not a chat completion: check the URL, which usually ends in /v1.",
    "endless": "{url} sent an answer with no end: limit the answer's length, or choose another model.",
    "filtered": "The content filter of {url} stopped the answer: reword the prompt, or choose another model.",
    "tools": "{model} replied with tool calls and no text, and PlanLoop runs no tools: take any tools out of the "
    "request and the server's set-up, or choose another model.",
    "redirect": "{url} redirects to another address, where no key is sent: give that address as the URL.",
    "key": "{url} did not accept the API key, or got none: give a key that is valid for this server.",
    "forbidden": "{url} does not allow this request{detail}: check that your API key may use {model}.",
    "quota": "The quota or credit for {url} is used up{detail}: add credit, or choose another model.",
    "daily": "Today's quota for {model} at {url} is used up: wait until it is reset, or choose another model.",
    "unaffordable": "The credit at {url} does not cover so long an answer{detail}: set a lower limit on tokens, or add "
    "credit.",
    "rate": "{url} is limiting the rate of requests{detail}: wait a while, or run fewer calls at once.",
    "missing": "{url} does not serve {model}{detail}: check the model's name, and the URL, which usually ends in /v1.",
    "not-chat": "{url} has {model}, but not for chat completions, which PlanLoop uses{detail}: choose another model.",
    "too-large": "This one request is more than your account may send to {model} in a minute, so waiting will not "
    "help{detail}: set a lower limit on tokens, or use a smaller task.",
    "overflow": "The prompt does not fit in the context of {model}, even with no earlier rounds{detail}: change to a "
    "model with a larger context, or start a run with a shorter prompt.",
    "refused": "{url} refused the request{detail}: check the model's name and settings.",
    "server": "{url} failed{detail}: try again later.",
}
_TRIES: dict[Kind, int] = {"rate": 7, "server": 3, "unreachable": 2, "proxy": 2, "busy": 2}
_WAITS: dict[Kind, str] = {"rate": "is limiting the rate of requests", "server": "failed", "busy": "is overloaded"}
_BY_STATUS: dict[int, Kind] = {
    402: "quota", 403: "forbidden", 404: "missing", 405: "junk",
    408: "server", 409: "server", 413: "overflow", 429: "rate",
}  # fmt: skip
# The words of an error say more than its status. The first row that fits decides; None fits any status.
_BY_WORDS: tuple[tuple[int | None, str, Kind], ...] = (
    (402, r"fewer max_tokens|can only afford [1-9]", "unaffordable"),
    (None, r"request too large for.*per min", "too-large"),
    (429, r"limit: 0\b|free allocated quota", "quota"),
    (429, r"per.?day", "daily"),
    # Gemini and DashScope word a limit for the minute just as OpenAI words an empty account.
    (429, r"resource_exhausted|per.?minute|retrydelay|aliyun|alibabacloud|allocated quota|throttling", "rate"),
    (None, r"insufficient.(quota|balance|credit)|billing.hard.limit|exceeded your current quota", "quota"),
    (None, r"credit balance|arrearage", "quota"),
    (429, r"", "rate"),
    (None, r"api.key.(not.valid|invalid|expired)|valid api key", "key"),
    (None, r"v1/responses|responses api|not a chat model", "not-chat"),
    (None, r"context.(length|size|window)|maximum context|(prompt|input) is too long", "overflow"),
    (None, r"input token count.*exceeds|range of input length", "overflow"),
    (None, r"content.filter|data.?inspection.?failed", "filtered"),
)
_STATED_PAUSE = re.compile(r"(?:retrydelay\W+|(?:retry|try again) in )(\d+(?:\.\d+)?)(ms|s)\b")
# Six pauses that double from one second outlast a limit for the minute.
_FIRST_PAUSE_SECONDS = 1.0
_LONGEST_PAUSE_SECONDS = 120
_DETAIL_CHARACTERS = 200
_MOST_WORD_CHARACTERS = 8000
_MOST_WRAPPERS = 6


class TooLongError(ModelError):
    """The server refused the conversation for its length, so a shorter one may pass."""


@dataclass
class FailedTry(Exception):  # noqa: N818 - data, which becomes a ModelError once its secrets are removed
    """One failed try. `detail` is the server's own text, and may hold a key.

    `parameter` is the request's parameter or the environment's variable at fault; `seconds` is the silence allowed.
    """

    kind: Kind
    detail: str = ""
    parameter: str = ""
    retry_after: float | None = None
    seconds: float = 0.0

    @classmethod
    def reported(cls, status: int | None, error: object, retry_after: str = "") -> "FailedTry":
        """The failure that a server reported, with an HTTP status or (if None) inside a reply that began well."""
        fields = _innermost(error)
        detail = str(fields.get("message") or fields.get("detail") or "")
        if status is None:
            status = code if type(code := fields.get("code")) is int else 500
        words = " ".join(str(fields.get(key, "")) for key in ("code", "type", "status", "details", "message", "detail"))
        words = words[:_MOST_WORD_CHARACTERS].lower()
        if not detail or detail.lstrip().startswith("<"):
            detail = f"status {status}"
        pause = _stated_pause(retry_after, words)
        return cls(_kind(status, words), detail, str(fields.get("param") or ""), pause)

    def pause_after(self, tries: int) -> float | None:
        """The seconds to wait after this many failed tries; None when another try is not worth making."""
        if tries >= _TRIES.get(self.kind, 1) or (self.retry_after or 0) > _LONGEST_PAUSE_SECONDS:
            return None
        # The random part keeps calls that failed together from returning together.
        if self.retry_after is not None:
            return self.retry_after + random.uniform(0, tries / 8)
        first = _FIRST_PAUSE_SECONDS if self.kind == "rate" else _FIRST_PAUSE_SECONDS / 2
        return first * 2.0 ** (tries - 1) * random.uniform(1, 1.5)

    def wait_notice(self, seconds: float) -> str:
        return f"The server {_WAITS.get(self.kind, 'cannot be reached')}: trying again in {math.ceil(seconds)} s."

    def error(self, url: str, model: str, redact: Callable[[str], str]) -> ModelError:
        """One sentence that names the cause and what to do."""
        detail = " ".join("".join(c if c.isprintable() else " " for c in redact(self.detail)[:2000]).split())
        detail = detail.rstrip(".") if len(detail) <= _DETAIL_CHARACTERS else detail[:_DETAIL_CHARACTERS] + "…"
        sentence = _SENTENCES[self.kind].format(
            url=url, model=model, seconds=self.seconds, proxy=self.parameter, detail=detail and f" ({detail})"
        )
        return TooLongError(sentence) if self.kind in ("overflow", "too-large") else ModelError(sentence)


def _innermost(error: object) -> dict[str, Any]:
    """Gemini wraps its error in a list, and OpenRouter passes on its provider's as text in `metadata.raw`."""
    fields: dict[str, Any] = {}
    for _ in range(_MOST_WRAPPERS):
        if isinstance(error, list) and error:
            error = error[0]
        elif isinstance(error, dict):
            fields |= {key: value for key, value in error.items() if value}
            metadata = error.get("metadata")
            # Some servers put only the status's name under "error", beside the message.
            inner = error.get("error") if isinstance(error.get("error"), dict) or "message" not in error else None
            error = inner or (metadata.get("raw") if isinstance(metadata, dict) else None)
        elif isinstance(error, str) and error:
            try:
                error = json.loads(error)
            except (ValueError, RecursionError):
                return fields | {"message": error}
    return fields


def _stated_pause(retry_after: str, words: str) -> float | None:
    """The seconds that a server asks us to wait: in its Retry-After header, as a number or a date, or in words."""
    if re.fullmatch(r"\d+(\.\d+)?", retry_after):
        return float(retry_after)
    try:
        return max(parsedate_to_datetime(retry_after).timestamp() - time.time(), 0.0)
    except (ValueError, OverflowError):
        stated = _STATED_PAUSE.search(words)
        return float(stated[1]) / (1000 if stated[2] == "ms" else 1) if stated else None


def _kind(status: int, words: str) -> Kind:
    if status == 401:
        return "key"
    for wanted, pattern, kind in _BY_WORDS:
        if wanted in (None, status) and re.search(pattern, words):
            return kind
    if status in _BY_STATUS:
        return _BY_STATUS[status]
    if 300 <= status < 400:
        return "redirect"
    return "refused" if 400 <= status < 500 else "server"
