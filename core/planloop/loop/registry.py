"""The registry of planners. The commands, the library, experiments and the app's form all read it."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, cast

from planloop.errors import InputError
from planloop.loop.follower import FollowerPlanner
from planloop.loop.planners import ManualPlanner, ModelPlanner, Planner, ask_at_console
from planloop.loop.random_planner import RandomPlanner
from planloop.loop.records import Origin
from planloop.loop.replay import ReplayPlanner
from planloop.loop.settings import Settings
from planloop.models import Model, open_model


@dataclass(frozen=True)
class PlannerKind:
    """`usage` is how a command names one, and `preset` holds the settings that suit it.

    `make` is given the name after the colon, if any. A language model has no `make`: it is opened with its key.
    A control cannot plan, and writes nothing but steps.
    """

    label: str
    about: str
    usage: str
    make: Callable[[str], Planner] | None = None
    preset: Mapping[str, Any] = field(default_factory=dict)
    is_control: bool = False


PLANNERS: dict[str, PlannerKind] = {
    "openai": PlannerKind(
        "Model server",
        "Any server that speaks OpenAI's protocol, hosted or on your own computer. The strongest planners.",
        "openai:NAME",
    ),
    "manual": PlannerKind(
        "Any chat",
        "Copy the prompt into any chat window and paste its reply, or plan it yourself. No key, and no download.",
        "manual",
        lambda _: ManualPlanner(ask=ask_at_console),
    ),
    "local": PlannerKind(
        "Embedded model",
        "A small model that runs on this app's computer.",
        "local, local:HUB_REPO, local:FILE.gguf",
        preset={"feedback": "guided", "style": "words", "temperature": 0.7},
    ),
    "replay": PlannerKind(
        "Replay",
        "Stored answers are given in order to this task, and all analysis is computed afresh.",
        "replay:FILE",
        ReplayPlanner.of_file,
    ),
    "random": PlannerKind(
        "Random",
        "Seeded random choice among the actions on offer. It is the control for guided feedback.",
        "random",
        lambda _: RandomPlanner(),
        preset={"feedback": "guided"},
        is_control=True,
    ),
    "follower": PlannerKind(
        "Goal-blind follower",
        "It never sees the goal, and follows only the feedback's hints.",
        "follower",
        lambda _: FollowerPlanner(),
        is_control=True,
    ),
}
"""By the part of a planner's name that comes before its colon."""


def is_model(settings: Settings) -> bool:
    """Whether the settings name a language model, on a server or embedded."""
    return settings.planner in PLANNERS and PLANNERS[settings.planner].make is None


def open_planner(settings: Settings, model: Callable[[], Model] | None = None, **access: Any) -> Planner:
    """The planner that the settings name. A language model is opened by `model`, or by `open_model` with `access`."""
    kind, _, name = settings.model.partition(":")
    if kind not in PLANNERS or (name and ":" not in PLANNERS[kind].usage):
        names = ", ".join(each.usage for each in PLANNERS.values())
        raise InputError(f"There is no planner called {settings.model!r}. Use one of {names}.")
    if make := PLANNERS[kind].make:
        return make(name)
    opened = model() if model else open_model(settings.model, base_url=settings.base_url, **access)
    return ModelPlanner(opened, constrain=settings.constrain and not settings.structured)


def origin_of(settings: Settings) -> Origin:
    """Where the answers will come from, known before a model is ready. The first round puts in its own name."""
    if settings.planner == "function":
        return Origin("live", settings.model.removeprefix("function:"))
    if is_model(settings):
        return Origin("live", settings.model.removeprefix("openai:"))
    return open_planner(settings).origin


def names_function(model: str) -> bool:
    """Whether a planner's name is `module:function`."""
    kind, _, name = model.partition(":")
    return kind not in PLANNERS and name.isidentifier()


def load_function(name: str) -> Callable[[Any], str]:
    """The function that `module:function` names. Importing runs code, so the app must never call this."""
    module, _, attribute = name.partition(":")
    if not all(part.isidentifier() for part in (*module.split("."), attribute)):
        raise InputError(f"{name!r} names no function: write it as module:function.")
    # A script's folder is on the path, and a command's is not; people expect the module beside them to be found.
    if "" not in sys.path:
        sys.path.append("")
    try:
        function = getattr(import_module(module), attribute, None)
    except Exception as error:
        raise InputError(f"The module {module} cannot be imported ({type(error).__name__}: {error}).") from None
    if not callable(function):
        raise InputError(f"The module {module} has no function called {attribute}.")
    return cast("Callable[[Any], str]", function)
