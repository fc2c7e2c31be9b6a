"""The parameters of a call, fitted to what the server has shown that it accepts."""

import re
from dataclasses import dataclass, field
from typing import Any

from planloop.models.failures import FailedTry
from planloop.models.messages import Request
from planloop.models.presets import Preset

Parameters = dict[str, Any]

_OTHER_NAME = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_ESSENTIAL = (*_OTHER_NAME, "grammar", "response_format", "reasoning_effort")
"""If the server refuses the value of one of these, the call fails: going on without it would hide the mistake."""
_REFUSED_BY_VALUE = ("temperature", "reasoning_effort")
"""A model may take some values of these and not others, so a refusal is remembered for that value alone."""
_LLAMA_CPP_ONLY = ("timings_per_token", "chat_template_kwargs", "reasoning_format")
_ADJUSTABLE = (*_ESSENTIAL, "temperature", "seed", *_LLAMA_CPP_ONLY, "stream_options", "stream")
# The opening tag may be part of the prompt. The thought may not be empty, or a small model skips it.
_THOUGHT_FIRST = r'root ::= "<think>"? "\n"? [^<\n] ([^<] | "<" [^/])* "</think>" "\n"{0,2} after-thought'
_UNSUPPORTED = re.compile(
    r"unsupported|not support|unknown|unrecogni|unexpected|extra|not (permitted|allowed)|unavailable", re.I
)
_NO_SUCH_FIELD = re.compile(r"extra.(inputs|fields|forbidden)", re.I)
_ABOUT_THE_VALUE = re.compile(r"\bvalues?\b|one of|range|too (large|high|big)|at most|maximum", re.I)


@dataclass
class Dialect:
    """The parameters that one server takes. It remembers what was refused, so that later calls leave that out."""

    length_parameter: str
    is_llama_cpp: bool
    unsupported: set[str] = field(default_factory=set)
    refused_values: list[tuple[str, object]] = field(default_factory=list)

    def parameters(self, request: Request) -> Parameters:
        """What to send for this request, apart from the model's name and the messages."""
        schema = request.schema and {"name": "plan", "strict": True, "schema": request.schema}
        wanted: Parameters = {
            "stream": True,
            "stream_options": {"include_usage": True},
            "temperature": request.temperature,
            "seed": request.seed,
            self.length_parameter: request.max_tokens,
            "response_format": schema and {"type": "json_schema", "json_schema": schema},
            **(_for_llama_cpp(request) if self.is_llama_cpp else {"reasoning_effort": request.reasoning_effort}),
            **request.extra,
        }
        parameters = {name: value for name, value in wanted.items() if value is not None}
        for name, value in list(parameters.items()):
            if name in self.unsupported or (name, value) in self.refused_values:
                parameters.pop(name, None)
                # A limit on the length is never dropped, but sent under its other name.
                if name in _OTHER_NAME:
                    parameters[_OTHER_NAME[name]] = value
                if name == "stream":
                    parameters.pop("stream_options", None)
        return parameters

    def learn(self, sent: Parameters, refusal: FailedTry) -> None:
        """Remembers the parameter that a refusal names, if calls can do without it."""
        name = _parameter_in(refusal.parameter, sent) or _parameter_in(refusal.detail, sent)
        if name is None:
            return
        is_lacking = _lacks_parameter(refusal.detail, sent[name])
        if is_lacking and name not in _REFUSED_BY_VALUE:
            self.unsupported.add(name)
        elif is_lacking or name not in _ESSENTIAL:
            self.refused_values.append((name, sent[name]))


def _parameter_in(words: str, sent: Parameters) -> str | None:
    return next((name for name in _ADJUSTABLE if name in sent and re.search(rf"\b{name}\b", words)), None)


def _lacks_parameter(refusal: str, value: object) -> bool:
    """Whether the server says that it has no such parameter at all, as against refusing this value of it."""
    if _NO_SUCH_FIELD.search(refusal):
        return True
    repeats_value = isinstance(value, str | int | float) and str(value) in re.findall(r"[\w-]+(?:\.\d+)?", refusal)
    return bool(_UNSUPPORTED.search(refusal)) and not repeats_value and not _ABOUT_THE_VALUE.search(refusal)


def dropped_from(request: Request, sent: Parameters) -> tuple[str, ...]:
    """The parameters that the user chose and the server would not take."""
    chosen: Parameters = {"temperature": request.temperature, "seed": request.seed, "response_format": request.schema}
    if "chat_template_kwargs" not in sent:
        chosen["reasoning_effort"] = request.reasoning_effort
    sent = sent | {_OTHER_NAME[name]: sent[name] for name in _OTHER_NAME if name in sent}
    return tuple(
        name for name, value in (chosen | dict(request.extra)).items() if value is not None and name not in sent
    )


def ignored_by(preset: Preset | None, sent: Parameters, *, thought: bool) -> tuple[str, ...]:
    """What was sent and accepted, but has no effect according to the provider's documentation."""
    if preset is None:
        return ()
    names = (*preset.ignores, *preset.ignores_while_thinking) if thought else preset.ignores
    ignored = [name for name in sent if name in names]
    temperature = sent.get("temperature")
    if isinstance(temperature, int | float) and temperature > preset.highest_temperature:
        ignored.append(f"the part of the temperature above {preset.highest_temperature:g}")
    return tuple(ignored)


def thinks(request: Request) -> bool:
    """Whether llama.cpp is asked to let the model think before it answers."""
    template = request.extra.get("chat_template_kwargs")
    switch = template.get("enable_thinking") if isinstance(template, dict) else None
    return request.reasoning_effort not in (None, "none") if switch is None else bool(switch)


def _for_llama_cpp(request: Request) -> Parameters:
    """llama.cpp turns thinking on in the chat template. Its grammar binds the thought too, so must allow for one."""
    wanted: Parameters = {"grammar": request.grammar, "timings_per_token": True}
    if thinks(request):
        effort = {"reasoning_effort": request.reasoning_effort} if request.reasoning_effort else {}
        wanted["chat_template_kwargs"] = {"enable_thinking": True, **effort}
        if request.grammar:
            wanted["grammar"] = "\n".join([_THOUGHT_FIRST, re.sub(r"(?m)^root\b", "after-thought", request.grammar)])
    elif request.grammar or request.reasoning_effort:
        wanted["chat_template_kwargs"] = {"enable_thinking": False}
        if request.grammar:
            # A template that opens <think> whatever it is told would have the whole answer taken for reasoning.
            wanted["reasoning_format"] = "none"
    return wanted
