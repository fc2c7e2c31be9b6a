"""An experiment's TOML file, read and checked. docs/experiments.md describes the format, which is kept for good."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import Field, InstanceOf, ValidationError, model_validator

from planloop.errors import InputError
from planloop.experiments.arms import Arm, ArmTable, arm_of, with_controls
from planloop.experiments.functions import OwnFunction
from planloop.experiments.problems import BenchmarkProblem, ProblemSet
from planloop.experiments.sections import (
    Distinct,
    Flag,
    JsonTable,
    Number,
    Tables,
    Text,
    TextOrFunction,
    TomlSection,
    between,
    first_fault,
    one_of,
)
from planloop.language import STYLES, Style
from planloop.loop import HISTORIES, History, names_function
from planloop.models import OPENAI, implied_url, public_url
from planloop.parsing import clean_toml, read_text

VERSION = 1
PLACEHOLDER = "openai:YOUR-MODEL"
"""What a bundled config has for a model's name, as those go out of date. It can be sized, but not started."""
_MOST_JOBS = 200_000


class ModelChoice(TomlSection):
    """One `[[models]]` table. `label` is its name in reports. A value of None is left to the model's preset."""

    model: Text
    label: Text = ""
    base_url: Text | None = None
    api_key_env: Text | None = None
    temperature: Number | None = None
    max_tokens: Annotated[int, between(1)] | None = None
    constrain: Flag = True
    reasoning_effort: Text | None = None
    structured: Flag = False
    extra: JsonTable = ""
    silence_seconds: Number | None = None
    function: InstanceOf[OwnFunction] | None = Field(None, exclude=True)
    """Set by `_with_function`, where the model is a function of the user's."""

    @property
    def sampling(self) -> tuple[object, ...]:
        """All that shapes its answers. Stored ids are made of it, so settings that came later count only if set."""
        first = (self.model, self.base_url, self.temperature, self.max_tokens, self.constrain)
        later = (self.reasoning_effort, self.structured, self.extra)
        if self.function:
            return self.model, self.function.digest
        return (*first, *later) if any(later) else first

    @model_validator(mode="after")
    def _check(self) -> Self:
        kind, _, name = self.model.partition(":")
        if self.model == "random":
            raise ValueError("random needs no entry: it runs by itself, as a control, wherever guided does.")
        is_on_server = kind == "openai" and name.strip()
        if not (is_on_server or kind == "local" or self.model == "follower" or self.function):
            raise ValueError(
                "model must be openai:NAME, local, local:HUB_REPO, local:FILE.gguf, follower or module:function."
            )
        if self.api_key_env and not re.fullmatch("[A-Z_][A-Z0-9_]*", self.api_key_env):
            raise ValueError("api_key_env must be the name of an environment variable, in capitals, and never a key.")
        if self.base_url and not _is_plain_url(self.base_url):
            raise ValueError("base_url must be an http or https address with no password and no query.")
        if kind != "openai" and (self.base_url or self.api_key_env):
            raise ValueError("an embedded model takes no base_url or api_key_env, nor does a function.")
        return self

    def resolved(self, base: Path) -> Self:
        """With a label, the whole path of a model's file, and the server that the environment implies."""
        kind, _, name = self.model.partition(":")
        is_file = kind == "local" and name.lower().endswith(".gguf")
        model = f"local:{(base / name).absolute()}" if is_file and not name.startswith("~") else self.model
        label = self.label or (Path(name).name if is_file else name or model)
        base_url = self.base_url
        # OpenAI's own address stays unsaid, as the ids of stored runs were made without it.
        if kind == "openai" and not base_url:
            implied = public_url(implied_url(self.api_key_env) or "")
            base_url = implied if implied not in ("", OPENAI.base_url) else None
        return self.model_copy(update={"model": model, "label": label, "base_url": base_url})


class _ConfigFile(TomlSection):
    version: Annotated[int, between(1)]
    name: Text
    description: Text = ""
    strategies: Distinct[TextOrFunction] = ()
    styles: Distinct[Annotated[Style, one_of(STYLES)]] = ("both",)
    seeds: Distinct[Annotated[int, between(0)]] = (1,)
    rounds: Annotated[int, between(1, 1000)] = 15
    history: Annotated[History, one_of(HISTORIES)] = "all"
    analysis_seconds: Number = 2.0
    concurrency: Annotated[int, between(1, 256)] = 4
    max_calls: Annotated[int, between(0)] | None = None
    problems: Tables[ProblemSet]
    models: Tables[ModelChoice]
    arms: Tables[ArmTable] = ()


@dataclass(frozen=True)
class Experiment:
    """A checked config, with its problems read or generated, and with the controls that its arms bring."""

    name: str
    description: str
    problems: tuple[BenchmarkProblem, ...]
    models: tuple[ModelChoice, ...]
    arms: tuple[Arm, ...]
    styles: tuple[Style, ...]
    seeds: tuple[int, ...]
    rounds: int
    history: History
    analysis_seconds: float
    concurrency: int
    max_calls: int | None

    @property
    def job_count(self) -> int:
        return len(self.problems) * len(self.models) * len(self.styles) * len(self.seeds)

    def examples_for(self, problem: BenchmarkProblem, count: int) -> list[BenchmarkProblem]:
        """The first other problems of its domain. Raises `InputError` if there are too few."""
        others = (other for other in self.problems if other.family == problem.family and other != problem)
        if len(found := list(islice(others, count))) < count:
            raise InputError(
                f"Worked examples are other problems of {problem.family}, and there are only {len(found)}."
            )
        return found


def load_experiment(path: str | Path, *, may_import: bool = False) -> Experiment:
    return parse_experiment(read_text(path), str(path), Path(path).parent, may_import=may_import)


def parse_experiment(
    text: str | Mapping[str, Any], name: str = "The config", base: Path = Path(), *, may_import: bool = False
) -> Experiment:
    """From TOML, or from a dict with the same keys. Raises `InputError` for the first fault.

    Paths are relative to `base`. Only with `may_import` may the config name a Python function, which is then imported.
    """
    config = _read(text, name, base if may_import else None)
    problems: dict[tuple[str, ...], BenchmarkProblem] = {}
    for number, table in enumerate(config.problems, 1):
        with _located(f"{name}, [[problems]] number {number}"):
            problems |= {problem.identity: problem for problem in table.problems(base)}
    with _located(name):
        arms = [arm_of(each, base, may_import=may_import) for each in config.strategies]
    inherited = {"history": config.history, "style": config.styles[0] if len(config.styles) == 1 else None}
    for number, entry in enumerate(config.arms, 1):
        with _located(f"{name}, [[arms]] number {number}"):
            arms.append(entry.arm(base, inherited, may_import=may_import))
    models = tuple(model.resolved(base) for model in config.models)
    with _located(name):
        experiment = Experiment(
            **config.model_dump(exclude={"version", "name", "problems", "models", "strategies", "arms"}),
            name=" ".join(config.name.split()),
            problems=tuple(problems.values()),
            models=models,
            arms=with_controls(arms, follow=any(model.model != "follower" for model in models)),
        )
        if fault := _design_fault(config, experiment):
            raise ValueError(fault)
    return experiment


@contextmanager
def _located(place: str) -> Iterator[None]:
    """A fault in a PDDL file has a place of its own."""
    try:
        yield
    except (ValueError, InputError) as error:
        if isinstance(error, InputError) and error.diagnostics:
            raise
        raise InputError(f"{place}: {error}") from None


def _read(text: str | Mapping[str, Any], name: str, modules: Path | None) -> _ConfigFile:
    try:
        values = tomllib.loads(clean_toml(text)) if isinstance(text, str) else {"version": VERSION, **text}
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid TOML: {error}.") from None
    if isinstance(version := values.get("version"), int) and version > VERSION:
        raise InputError(f"{name}: version {version} is for a newer PlanLoop. Upgrade to run it.")
    if isinstance(values.get("models"), list | tuple):
        with _located(name):
            values["models"] = [_with_function(table, modules) for table in values["models"]]
    try:
        return _ConfigFile.model_validate(values)
    except ValidationError as error:
        raise first_fault(error, name, ("problems", "models", "arms")) from None


def _with_function(table: object, modules: Path | None) -> object:
    """A `[[models]]` table whose model is a function gets it apart from its name."""
    model = table.get("model") if isinstance(table, dict) else None
    if isinstance(table, dict) and (callable(model) or (isinstance(model, str) and names_function(model))):
        function = OwnFunction.of(model, modules)
        return table | {"model": f"function:{function.name}", "function": function}
    return table


def _is_plain_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname) and "@" not in parts.netloc and not parts.query


def _design_fault(config: _ConfigFile, experiment: Experiment) -> str | None:
    models, strategies = experiment.models, set(config.strategies)
    if not experiment.arms:
        return "strategies is missing. List some, or add tables headed [[arms]]."
    if len(config.styles) > 1 and any(arm.style for arm in config.arms):
        return "an arm sets its own style, so styles must hold only one."
    if len(strategies - {"guided"}) > 1 and "none" not in strategies and not config.arms:
        return 'strategies must include "none", the control that the others are compared with.'
    if "none" in strategies and any(model.temperature == 0 for model in models):
        return '"none" needs a temperature above zero, or every round gives the same answer.'
    if len({model.sampling for model in models}) < len(models):
        return "two [[models]] are the same. To repeat a model, add seeds."
    if len({model.label for model in models}) < len(models):
        return "two [[models]] have the same name. Give each a label of its own."
    if (jobs := experiment.job_count) > _MOST_JOBS:
        return f"problems × models × styles × seeds makes {jobs:,} jobs. The limit is {_MOST_JOBS:,}."
    return None
