"""The choices that shape a run. They are stored with it, so no key is among them."""

import json
import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, get_args

from planloop.errors import InputError
from planloop.language import STYLES, Strategy, Style, check_strategy
from planloop.models import DEFAULT_SILENCE_SECONDS

History: TypeAlias = Literal["none", "last", "all"]
HISTORIES: tuple[History, ...] = get_args(History)
Until: TypeAlias = Literal["valid", "optimal"]
MAX_SAMPLES = 100
BY_TOOLS = "manual:mcp"
"""The `model` of a run whose answers come through `planloop mcp`."""

_OUR_PARAMETERS = ("model", "messages", "stream", "n")
_SECRET = re.compile(r"api.?key|authorization|password|secret|(^|access.|auth.)token$", re.I)


@dataclass(frozen=True)
class Settings:
    model: str = "local"
    base_url: str | None = None
    feedback: Strategy = "recognizer"
    max_iterations: int = 15
    style: Style = "both"
    history: History = "all"
    temperature: float | None = None
    seed: int | None = None
    max_tokens: int | None = None
    template: str | None = None
    """The prompt's template, where it is not the built-in one."""
    example: str = ""
    """A worked example for the prompt."""
    goals: tuple[str, ...] = ()
    """Candidate goals for the recognizer, as PDDL formulas. With none it derives its own."""
    analysis_seconds: float = 2.0
    constrain: bool = True
    """Hold the answer to well-formed steps, where the planner can be held."""
    structured: bool = False
    """Ask the server for JSON that fits a schema made from the task."""
    reasoning_effort: str | None = None
    extra: str = ""
    """Further parameters for the server, as the text of a JSON object."""
    silence_seconds: float = DEFAULT_SILENCE_SECONDS
    samples: int = 1
    """Answers asked for in each round, of which the validator picks one."""
    until: Until = "valid"
    """With "optimal", the run goes on after a valid plan for as long as a cheaper one is known."""
    arm: str = ""
    """The label of the experiment's arm that the run belongs to."""

    @property
    def extra_parameters(self) -> dict[str, Any]:
        return json.loads(self.extra) if self.extra.strip() else {}

    @property
    def planner(self) -> str:
        """The kind of planner: the part of `model` before its colon."""
        return self.model.partition(":")[0]


def check_settings(settings: Settings) -> None:
    """Raises `InputError` for the first value that makes no sense."""
    check_strategy(settings.feedback)
    check_choice("style", settings.style, STYLES)
    check_choice("history", settings.history, HISTORIES)
    check_choice("until", settings.until, get_args(Until))
    _check_number("max_iterations", settings.max_iterations, least=1, whole=True)
    _check_number("max_tokens", settings.max_tokens, least=1, whole=True)
    _check_number("seed", settings.seed, least=0, whole=True)
    _check_number("temperature", settings.temperature, least=0)
    _check_number("analysis_seconds", settings.analysis_seconds, least=0)
    _check_number("samples", settings.samples, least=1, whole=True)
    _check_number("silence_seconds", settings.silence_seconds, least=0)
    _check_extra(settings)
    if not settings.silence_seconds:
        raise InputError("silence_seconds must be more than 0.")
    if settings.samples > MAX_SAMPLES:
        raise InputError(f"samples must be at most {MAX_SAMPLES}; {settings.samples} is not.")
    if settings.samples > 1 and settings.temperature == 0:
        raise InputError("Several samples need a temperature above zero, or they are all the same.")
    if settings.reasoning_effort is not None and not re.fullmatch(r"[\w-]{1,20}", str(settings.reasoning_effort)):
        raise InputError("reasoning_effort must be one word that the server knows, such as none, low or high.")
    if settings.feedback == "none" and settings.temperature == 0:
        raise InputError('Feedback "none" needs a temperature above zero, or every round gives the same answer.')


def _check_extra(settings: Settings) -> None:
    """Checks the extra parameters. No message quotes a value, since that might be an API key."""
    example = '{"top_p": 0.9}'
    try:
        parameters = settings.extra_parameters
        json.dumps(parameters, allow_nan=False)
    except (ValueError, RecursionError, AttributeError) as error:
        raise InputError(f"The extra parameters are not JSON ({error}): write them like {example}.") from None
    if not isinstance(parameters, dict):
        raise InputError(f"The extra parameters must be a JSON object, like {example}.")
    if taken := [name for name in parameters if name in _OUR_PARAMETERS]:
        raise InputError(f"PlanLoop sets {taken[0]} itself, so it cannot be an extra parameter.")
    if any(map(_SECRET.search, re.findall(r'"([^"]*)":', json.dumps(parameters)))):
        raise InputError("Extra parameters are stored with the run, so they must hold no key or password.")


def check_choice(name: str, value: object, allowed: Collection[str]) -> None:
    if not isinstance(value, str) or value not in allowed:
        raise InputError(f"{name} must be one of {', '.join(allowed)}; {value!r} is not.")


def _check_number(name: str, value: object, *, least: int, whole: bool = False) -> None:
    if value is None:
        return
    if not isinstance(value, int | float) or not least <= value < math.inf or (whole and not isinstance(value, int)):
        raise InputError(f"{name} must be a {'whole ' if whole else ''}number of at least {least}; {value!r} is not.")
