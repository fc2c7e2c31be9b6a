"""A run's settings, from a caller's choices and from the preset of its kind of planner."""

import json
from collections.abc import Mapping
from dataclasses import fields, replace
from numbers import Real
from typing import Any

from planloop.errors import InputError
from planloop.language import CUSTOM, unsuited
from planloop.loop.registry import PLANNERS
from planloop.loop.replay import ReplayPlanner
from planloop.loop.settings import Settings, check_settings
from planloop.models import default_spec
from planloop.planning import Task


def make_settings(model: str | None = None, task: Task | None = None, **choices: Any) -> Settings:
    """Checked settings. A choice that is None is left to the planner's preset, as far as that suits the task."""
    if not isinstance(model, str | None):
        raise InputError(f"The model must be a name or a function; a {type(model).__name__} is neither.")
    # A number from numpy or pandas is no int, and could not be stored.
    given = {
        name: value.item() if isinstance(value, Real) and hasattr(value, "item") else value
        for name, value in choices.items()
        if value is not None
    }
    if unknown := given.keys() - {field.name for field in fields(Settings)}:
        raise InputError(f"There is no setting called {min(unknown)!r}.")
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
        # Under `guided` an answer continues the kept steps, so it means the same only under the same settings.
        settings = replace(recorded.settings, model=model, base_url=None, arm="")
        # A caller's own strategy is not in the file.
        return replace(settings, feedback="cause") if settings.feedback.startswith(CUSTOM) else settings
    settings = Settings(model, **PLANNERS[kind].preset if kind in PLANNERS else {})
    if task and unsuited(task, settings.feedback):
        settings = replace(settings, feedback="cause")
    # Guidance restates the whole situation, and earlier answers began from other states.
    return replace(settings, history="none") if (feedback or settings.feedback) == "guided" else settings
