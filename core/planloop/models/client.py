"""A model behind OpenAI's chat protocol, with bounded retries."""

import contextlib
import threading
import time

from planloop.errors import ModelError
from planloop.models.connection import Connection
from planloop.models.failures import FailedTry
from planloop.models.helper import raise_if_cancelled
from planloop.models.messages import Completion, Request
from planloop.models.parameters import Dialect, Parameters, dropped_from, ignored_by, recordable, thinks
from planloop.models.presets import DASHSCOPE, LLAMA_CPP, OPENAI, preset_for
from planloop.models.stream import PartialAnswer, well_formed


class ServerModel:
    """A `Model` on any OpenAI-compatible server. `label` replaces the server's URL in messages."""

    context_tokens: int | None = None

    def __init__(self, name: str, url: str, key: str | None, *, is_llama_cpp: bool = False, label: str = "") -> None:
        self.name = name
        self._connection = Connection(url, key)
        self._label = label or self._connection.url
        self._preset = preset_for(url)
        self._dialect = Dialect(
            length_parameter="max_completion_tokens" if self._preset == OPENAI else "max_tokens",
            is_llama_cpp=is_llama_cpp or self._preset == LLAMA_CPP,
        )

    def __repr__(self) -> str:
        return f"ServerModel({self.name!r}, {self._connection.url!r})"

    @property
    def takes_grammar(self) -> bool:
        """Whether `Request.grammar` constrains the answer."""
        return self._dialect.takes_grammar

    def complete(self, request: Request) -> Completion:
        """Answer the request. It is never sent again once its answer has begun, since that answer is paid for."""
        started = time.monotonic()
        parameters = self._dialect.parameters(request)
        adjusted_names: set[str] = set()
        tries, waited = 0, 0.0
        while True:
            answer = PartialAnswer(request.cut, may_think="grammar" not in parameters or thinks(request))
            if (failure := self._receive(request, parameters, answer)) is None:
                return self._completion(request, parameters, answer, time.monotonic() - started, waited)
            if answer.text or answer.reasoning:
                break
            if (adjusted := self._dialect.adjusted(parameters, failure, adjusted_names)) is not None:
                parameters = adjusted
                continue
            tries += 1
            pause = failure.pause_after(tries)
            if pause is None:
                break
            if request.on_wait is not None:
                request.on_wait(failure.wait_notice(pause))
            (request.cancel or threading.Event()).wait(pause)
            waited += pause
        raise failure.error(self._label, self.name, self._connection.redact)

    def _receive(self, request: Request, parameters: Parameters, answer: PartialAnswer) -> FailedTry | None:
        """Make one try, filling in `answer`. Returns what went wrong, if anything did."""
        raise_if_cancelled(request.cancel)
        pieces = self._connection.exchange(self.name, request, parameters)
        try:
            with contextlib.closing(pieces):
                for piece in pieces:
                    answer.add(piece)
                    if piece.text and request.on_text is not None and (text := answer.text):
                        request.on_text(self._clean(text))
                    if answer.is_cut:
                        break
        except FailedTry as failure:
            # DashScope words its limit for the minute just as OpenAI words an empty account.
            if failure.kind == "quota" and self._preset == DASHSCOPE and "current quota" in failure.detail:
                failure.kind = "rate"
            # After the server has declared the answer over, only the token counts can still be lost.
            if answer.finish is None:
                return failure
        if answer.calls_tools and not answer.text.strip():
            return FailedTry("tools")
        return None

    def _completion(
        self, request: Request, parameters: Parameters, answer: PartialAnswer, seconds: float, waited: float
    ) -> Completion:
        ran_out = answer.finish in ("length", "max_tokens", "model_length")
        return Completion(
            text=self._clean(answer.text),
            finish="cut" if answer.is_cut else "length" if ran_out else "stop",
            reasoning=self._clean(answer.reasoning),
            prompt_tokens=answer.prompt_tokens,
            completion_tokens=answer.completion_tokens,
            seconds=seconds,
            sent={"model": self.name, **recordable(parameters)},
            dropped=dropped_from(request, parameters),
            waited=waited,
            ignored=ignored_by(self._preset, parameters, thought=bool(answer.reasoning)),
        )

    def _clean(self, text: str) -> str:
        return self._connection.without_secrets(well_formed(text))


def served_models(url: str, key: str | None) -> list[str]:
    """The names that a server lists, without those that it marks as no chat models."""
    connection = Connection(url, key)
    try:
        listing = connection.models()
    except FailedTry as failure:
        if failure.kind not in ("missing", "junk"):
            raise failure.error(connection.url, "its list of models", connection.redact) from None
        listing = None
    entries = listing.get("data") if isinstance(listing, dict) else listing
    if not isinstance(entries, list):
        raise ModelError(f"{connection.url} gives no list of models: check the URL, or type the model's name.")
    # Gemini lists a name with a prefix that a call does not need.
    names = {entry["id"].removeprefix("models/") for entry in entries if _is_chat_model(entry)}
    return sorted(well_formed(connection.without_secrets(name)) for name in names)


def _is_chat_model(entry: object) -> bool:
    if not isinstance(entry, dict) or not isinstance(entry.get("id"), str):
        return False
    abilities = entry.get("capabilities")
    return not isinstance(abilities, dict) or abilities.get("completion_chat") is not False
