"""The registry of planners, with the settings that suit each. The commands, the library and the app all read it."""

import json
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from numbers import Real
from typing import Any, cast

from planloop.errors import InputError
from planloop.language import CUSTOM, unsuited
from planloop.loop.controls import FollowerPlanner, RandomPlanner
from planloop.loop.planners import ConsolePlanner, ModelPlanner, Planner, name_of
from planloop.loop.records import Origin
from planloop.loop.replay import ReplayPlanner, replay_settings
from planloop.loop.settings import Settings, check_settings
from planloop.models import Model, default_spec, open_model
from planloop.planning.task import Task


@dataclass(frozen=True)
class PlannerKind:
    """One kind of planner. `usage` is how a command names it, and `preset` holds the settings that suit it.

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
        lambda _: ConsolePlanner(),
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


def make_settings(model: str | Callable[..., str] | None = None, task: Task | None = None, **choices: Any) -> Settings:
    """Checked settings. A choice that is None is left to the planner's preset, as far as that suits the task.

    A model or a feedback strategy that is a function is recorded by its name.
    """
    if callable(model):
        model = f"function:{name_of(model)}"
    if callable(choices.get("feedback")):
        choices["feedback"] = CUSTOM + name_of(choices["feedback"])
    if not isinstance(model, str | None):
        raise InputError(f"The model must be a name or a function; a {type(model).__name__} is neither.")
    # A number from numpy or pandas is no int, and could not be stored.
    given = {
        name: value.item() if isinstance(value, Real) and hasattr(value, "item") else value
        for name, value in choices.items()
        if value is not None
    }
    if isinstance(given.get("goals"), str):
        raise InputError("goals must be a list of PDDL formulas, not one string.")
    if isinstance(given.get("extra"), Mapping):
        try:
            given["extra"] = json.dumps(dict(given["extra"]), sort_keys=True) if given["extra"] else ""
        except (TypeError, ValueError) as error:
            raise InputError(f"The extra parameters must be JSON values: {error}.") from None
    settings = replace(_preset(model or default_spec(), given.get("feedback"), task), **given)
    check_settings(settings)
    return replace(settings, goals=tuple(settings.goals))


def _preset(model: str, feedback: str | None, task: Task | None) -> Settings:
    kind, _, name = model.partition(":")
    if kind == "replay" and name and (recorded := ReplayPlanner.of_file(name).recorded):
        return replay_settings(recorded, model)
    settings = Settings(model, **PLANNERS[kind].preset if kind in PLANNERS else {})
    if task and unsuited(task, settings.feedback):
        settings = replace(settings, feedback="cause")
    # Guidance restates the whole situation, and earlier answers began from other states.
    return replace(settings, history="none") if (feedback or settings.feedback) == "guided" else settings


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
