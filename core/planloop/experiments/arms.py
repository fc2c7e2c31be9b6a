"""An experiment's arms. As in a clinical trial, an arm is one of the treatments compared: here, a way of asking."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from planloop.experiments.functions import OwnFunction
from planloop.experiments.problems import path_in
from planloop.experiments.sections import Feedback, JsonTable, Number, Text, TomlSection
from planloop.language import CUSTOM, Strategy, Style, check_strategy, uses_search
from planloop.loop import History, Until
from planloop.loop.settings import MAX_SAMPLES
from planloop.parsing import read_text
from planloop.store import stable_id

_AFTER_THE_FIRST_ANSWER = ("history", "samples", "until")


@dataclass(frozen=True)
class Arm:
    """A strategy, with `changes` to the experiment's settings. `controls` are the labels of arms to compare it with.

    An arm whose `planner` is not the model is a control that cannot plan. It takes over the model's first answer in
    the arm that it `shadows`, and gets the same feedback from there on. `function` is a custom strategy's.
    """

    label: str
    feedback: Strategy
    changes: tuple[tuple[str, Any], ...] = ()
    controls: tuple[str, ...] = ()
    planner: Literal["model", "random", "follower"] = "model"
    shadows: "Arm | None" = None
    function: OwnFunction | None = None

    @property
    def key(self) -> str:
        """Its name in the ids of runs and calls: all that shapes its answers, and not its label."""
        own = stable_id(self.feedback, self.changes) if self.changes else self.feedback
        if self.function:
            own = stable_id(own, self.function.digest)
        if self.planner == "model":
            return own
        return "random" if (self.planner, own) == ("random", "guided") else f"{self.planner}/{own}"

    @property
    def first_question(self) -> str:
        """A name for the arm's first question. Arms with the same one share the model's first answer."""
        changes = [(name, value) for name, value in self.changes if name not in _AFTER_THE_FIRST_ANSWER]
        return f"first-{stable_id(changes)}" if changes else "first"

    @property
    def samples(self) -> int:
        return int(self.get("samples", 1))

    def get(self, name: str, default: Any = None) -> Any:
        return dict(self.changes).get(name, default)


class ArmTable(TomlSection):
    """One `[[arms]]` table. Its faults are raised as `ValueError` or `InputError`."""

    label: Text
    feedback: Feedback
    control: Text | None = None
    style: Style | None = None
    history: History | None = None
    until: Until = "valid"
    template: Text | None = None
    example: Text | None = None
    examples: int = Field(0, ge=0, le=20)
    renamed: bool = False
    samples: int = Field(1, ge=1, le=MAX_SAMPLES)
    temperature: Number | None = None
    reasoning_effort: Text | None = None
    structured: bool | None = None
    extra: JsonTable = ""

    def arm(self, base: Path, inherited: Mapping[str, object], modules: Path | None) -> Arm:
        """The arm that the table describes. A setting that repeats an `inherited` one does not count as a change."""
        given = self.model_dump(exclude={"label", "feedback", "control"}, exclude_defaults=True)
        changes = {name: value for name, value in given.items() if value != inherited.get(name)}
        for name in {"template", "example"} & changes.keys():
            file = path_in(base, changes[name])
            if not file.is_file():
                raise ValueError(f"{name} names a text file, and there is no file {file}.")
            changes[name] = read_text(file)
        arm = arm_of(self.feedback, modules)
        controls = (self.control,) if self.control else ()
        return replace(arm, label=self.label, changes=tuple(sorted(changes.items())), controls=controls)


def arm_of(strategy: str | Callable[[Any], str], modules: Path | None) -> Arm:
    """The arm for a strategy's name, for `module:function`, or for a function. `modules` is as for `OwnFunction.of`."""
    if isinstance(strategy, str) and ":" not in strategy:
        check_strategy(strategy)
        return Arm(strategy, strategy)
    given = strategy.removeprefix(CUSTOM) if isinstance(strategy, str) else strategy
    function = OwnFunction.of(given, modules)
    return Arm(function.name, CUSTOM + function.name, function=function)


def with_controls(arms: Sequence[Arm], *, follow: bool) -> tuple[Arm, ...]:
    """The arms, the baseline first and the assisted last, each followed by the controls that it brings.

    Only with `follow` is the follower among those. Raises `ValueError` for arms that cannot be compared.
    """
    arms = sorted(arms, key=lambda arm: (arm.feedback == "guided", arm.feedback != "none"))
    found: list[Arm] = []
    for arm in arms:
        for control in arm.controls:
            if control == arm.label or all(other.label != control for other in arms):
                raise ValueError(f"the control of {arm.label!r} must be the label of another arm; {control!r} is not.")
        shadows = []
        if arm.feedback == "guided":
            label = "random" if arm.label == "guided" else f"random, {arm.label}"
            shadows.append(replace(arm, label=label, controls=(), planner="random", shadows=arm))
        if follow and uses_search(arm.feedback):
            shadows.append(replace(arm, label=f"follower, {arm.label}", controls=(), planner="follower", shadows=arm))
        baseline = () if arm is arms[0] or arm.feedback == "guided" else (arms[0].label,)
        found += [replace(arm, controls=(*(arm.controls or baseline), *(each.label for each in shadows))), *shadows]
    if len({arm.label for arm in found}) < len(found):
        raise ValueError("two arms have the same label.")
    if len({arm.key for arm in found}) < len(found):
        raise ValueError("two arms are the same in all but their labels. To repeat one, add seeds.")
    return tuple(found)
