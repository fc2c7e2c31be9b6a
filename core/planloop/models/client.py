"""A model behind OpenAI's chat protocol, with bounded retries."""

import threading
import time
from contextlib import closing

from planloop.errors import ModelError, raise_if_cancelled
from planloop.models.connection import Connection
from planloop.models.failures import FailedTry
from planloop.models.messages import Completion, Finish, Request
from planloop.models.parameters import Dialect, Parameters, dropped_from, ignored_by, thinks
from planloop.models.presets import DASHSCOPE, LLAMA_CPP, OPENAI, preset_for
from planloop.models.stream import PartialAnswer, well_formed

_FINISHES: dict[str, Finish] = {"cut": "cut", "length": "length", "max_tokens": "length", "model_length": "length"}


class ServerModel:
    """A `Model` on any OpenAI-compatible server. `label` replaces the server's URL in messages."""

    context_tokens: int | None = None

    def __init__(self, name: str, url: str, key: str | None, *, is_llama_cpp: bool = False, label: str = "") -> None:
        self.name = name
        self._connection = Connection(url, key)
        self._label = label or self._connection.url
        self._preset = preset_for(url)
        length_parameter = "max_completion_tokens" if self._preset == OPENAI else "max_tokens"
        self._dialect = Dialect(length_parameter, is_llama_cpp or self._preset == LLAMA_CPP)

    @property
    def takes_grammar(self) -> bool:
        return self._dialect.is_llama_cpp and "grammar" not in self._dialect.unsupported

    def complete(self, request: Request) -> Completion:
        """The request is never sent again once its answer has begun, since that answer is paid for."""
        started = time.monotonic()
        tries, waited = 0, 0.0
        while True:
            parameters = self._dialect.parameters(request)
            answer = PartialAnswer(request, may_think="grammar" not in parameters or thinks(request))
            failure = self._try(request, parameters, answer)
            if failure is None:
                break
            has_begun = bool(answer.text or answer.reasoning)
            if failure.kind == "refused" and not has_begun:
                # If we can do without what was refused, we ask again at once, and that is not counted as a try.
                self._dialect.learn(parameters, failure)
                if self._dialect.parameters(request) != parameters:
                    continue
            tries += 1
            pause = failure.pause_after(tries)
            if has_begun or pause is None:
                raise failure.error(self._label, self.name, self._connection.redact)
            if request.on_wait is not None:
                request.on_wait(failure.wait_notice(pause))
            (request.cancel or threading.Event()).wait(pause)
            waited += pause
        too_long_to_record: Parameters = {name: True for name in ("grammar", "response_format") if name in parameters}
        return Completion(
            text=self._clean(answer.text),
            finish=_FINISHES.get(answer.finish, "stop"),
            reasoning=self._clean(answer.reasoning),
            prompt_tokens=answer.prompt_tokens,
            completion_tokens=answer.completion_tokens,
            seconds=time.monotonic() - started,
            sent={"model": self.name, **parameters, **too_long_to_record},
            dropped=dropped_from(request, parameters),
            waited=waited,
            ignored=ignored_by(self._preset, parameters, thought=bool(answer.reasoning)),
        )

    def _try(self, request: Request, parameters: Parameters, answer: PartialAnswer) -> FailedTry | None:
        """Sends the request once, and fills in `answer`. Returns what went wrong, if anything did."""
        raise_if_cancelled(request.cancel)
        messages = [{"role": message.role, "content": well_formed(message.content)} for message in request.messages]
        body = {"model": self.name, "messages": messages, **parameters}
        try:
            with closing(self._connection.chat(body, request.silence_seconds, request.cancel)) as reply:
                for _ in answer.read(reply):
                    raise_if_cancelled(request.cancel)
                    if request.on_text is not None and answer.text:
                        request.on_text(self._clean(answer.text))
        except FailedTry as failure:
            # DashScope words its limit for the minute just as OpenAI words an empty account.
            if failure.kind == "quota" and self._preset == DASHSCOPE and "current quota" in failure.detail:
                failure.kind = "rate"
            # After the server has declared the answer over, only the token counts can still be lost.
            if not answer.finish:
                return failure
        return FailedTry("tools") if answer.calls_tools and not answer.text.strip() else None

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
