"""An experiment's TOML file, read and checked. docs/experiments.md describes the format, which is kept for good."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from os import PathLike, fspath
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, InstanceOf, NonNegativeInt, PositiveInt, ValidationError, ValidationInfo, model_validator

from planloop.errors import InputError
from planloop.experiments.arms import Arm, ArmTable, arm_of, with_controls
from planloop.experiments.functions import OwnFunction
from planloop.experiments.problems import BenchmarkProblem, ProblemSet
from planloop.experiments.sections import Distinct, Feedback, JsonTable, Number, Tables, Text, TomlSection, first_fault
from planloop.language import Style
from planloop.loop import History, names_function
from planloop.models import OPENAI, implied_url, public_url
from planloop.parsing import clean_toml, read_text

VERSION = 1
PLACEHOLDER = "openai:YOUR-MODEL"
"""What a bundled config has for a model's name, as those go out of date. It can be sized, but not started."""
_MOST_JOBS = 200_000
_LARGEST_SEED = 2**31 - 1
"""A server is sent 31 bits, so a larger seed would only repeat a smaller one."""
_PLAIN_URL = re.compile(r"https?://([^/?@:\[\]]+|\[[0-9a-f:.]+\])(:[0-9]*)?(/[^?]*)?", re.IGNORECASE)


class ModelChoice(TomlSection):
    """One `[[models]]` table. `label` is its name in reports. A value of None is left to the model's preset."""

    model: Text
    label: Text = ""
    base_url: Text | None = None
    api_key_env: Text | None = None
    temperature: Number | None = None
    max_tokens: PositiveInt | None = None
    constrain: bool = True
    reasoning_effort: Text | None = None
    structured: bool = False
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

    @model_validator(mode="before")
    @classmethod
    def _with_function(cls, table: Any, about: ValidationInfo) -> Any:
        model = table.get("model") if isinstance(table, dict) else None
        if callable(model) or (isinstance(model, str) and names_function(model)):
            function = OwnFunction.of(model, about.context)
            return table | {"model": f"function:{function.name}", "function": function}
        return table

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
        if self.base_url and not _PLAIN_URL.fullmatch(self.base_url):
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


class _Design(TomlSection):
    """The keys of a config that are used as they stand."""

    name: Text
    description: Text = ""
    styles: Distinct[Style] = ("both",)
    seeds: Distinct[Annotated[int, Field(ge=0, le=_LARGEST_SEED)]] = (1,)
    rounds: int = Field(15, ge=1, le=1000)
    history: History = "all"
    analysis_seconds: Number = 2.0
    concurrency: int = Field(4, ge=1, le=256)
    max_calls: NonNegativeInt | None = None
    models: Tables[ModelChoice]


class _ConfigFile(_Design):
    strategies: Distinct[Feedback] = ()
    problems: Tables[ProblemSet]
    arms: Tables[ArmTable] = ()


class Experiment(_Design):
    """A checked config, with its problems read or generated, and with the controls that its arms bring."""

    problems: tuple[InstanceOf[BenchmarkProblem], ...]
    arms: tuple[InstanceOf[Arm], ...]

    @property
    def job_count(self) -> int:
        return len(self.problems) * len(self.models) * len(self.styles) * len(self.seeds)

    def examples_for(self, problem: BenchmarkProblem, count: int) -> list[BenchmarkProblem]:
        """The first other problems of its domain. Raises `InputError` if there are too few."""
        others = (other for other in self.problems if other.family == problem.family and other != problem)
        if len(found := list(islice(others, count))) < count:
            raise InputError(f"Worked examples are other problems of {problem.family}; there are only {len(found)}.")
        return found


def load_experiment(config: str | PathLike[str] | Mapping[str, Any], max_calls: int | None = None) -> Experiment:
    """For the command and the library: from a file, or a dict with the same keys. Functions that it names are imported.

    `max_calls` takes the place of the config's own. Raises `InputError` for the first fault.
    """
    cap = {} if max_calls is None else {"max_calls": max_calls}
    if isinstance(config, Mapping):
        return _experiment_of({"version": VERSION, **config, **cap}, "The config", Path(), may_import=True)
    if not isinstance(config, str | PathLike):
        raise InputError(f"An experiment is a config's path or a dict; a {type(config).__name__} is neither.")
    name = fspath(config)
    return _experiment_of(_toml(read_text(name), name) | cap, name, Path(name).parent, may_import=True)


def parse_experiment(text: str, name: str = "The config", base: Path = Path()) -> Experiment:
    """For the app, which never runs a function that a config names. Paths are relative to `base`."""
    return _experiment_of(_toml(text, name), name, base, may_import=False)


def _toml(text: str, name: str) -> dict[str, Any]:
    try:
        return tomllib.loads(clean_toml(text))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid TOML: {error}.") from None


def _experiment_of(values: dict[str, Any], name: str, base: Path, *, may_import: bool) -> Experiment:
    modules = base if may_import else None
    with _located(name):
        version = values.pop("version", None)
        if isinstance(version, int) and version > VERSION:
            raise ValueError(f"version {version} is for a newer PlanLoop. Upgrade to run it.")
        if version != VERSION:
            raise ValueError(f"version is missing, or is not {VERSION}.")
        config = _ConfigFile.model_validate(values, context=modules)
        arms = [arm_of(each, modules) for each in config.strategies]
    problems: dict[tuple[str, ...], BenchmarkProblem] = {}
    for number, table in enumerate(config.problems, 1):
        with _located(f"{name}, [[problems]] number {number}"):
            problems |= {problem.identity: problem for problem in table.problems(base)}
    inherited = {"history": config.history, "style": config.styles[0] if len(config.styles) == 1 else None}
    for number, entry in enumerate(config.arms, 1):
        with _located(f"{name}, [[arms]] number {number}"):
            arms.append(entry.arm(base, inherited, modules))
    models = tuple(model.resolved(base) for model in config.models)
    with _located(name):
        all_arms = with_controls(arms, follow=any(model.model != "follower" for model in models))
        resolved = {"problems": tuple(problems.values()), "models": models, "arms": all_arms}
        # Every value has been checked by now.
        experiment = Experiment.model_construct(None, **dict(config, name=" ".join(config.name.split())) | resolved)
        _check_design(config, experiment)
    return experiment


@contextmanager
def _located(place: str) -> Iterator[None]:
    """Puts the place before a fault's message. A fault in a PDDL file has a place of its own."""
    try:
        yield
    except ValidationError as error:
        raise first_fault(error, place) from None
    except (ValueError, InputError) as error:
        if isinstance(error, InputError) and error.diagnostics:
            raise
        raise InputError(f"{place}: {error}") from None


def _check_design(config: _ConfigFile, experiment: Experiment) -> None:
    models, strategies = experiment.models, set(config.strategies)
    if not experiment.arms:
        raise ValueError("strategies is missing. List some, or add tables headed [[arms]].")
    if len(config.styles) > 1 and any(arm.style for arm in config.arms):
        raise ValueError("an arm sets its own style, so styles must hold only one.")
    if len(strategies - {"guided"}) > 1 and "none" not in strategies and not config.arms:
        raise ValueError('strategies must include "none", the control that the others are compared with.')
    if "none" in strategies and any(model.temperature == 0 for model in models):
        raise ValueError('"none" needs a temperature above zero, or every round gives the same answer.')
    if len({model.sampling for model in models}) < len(models):
        raise ValueError("two [[models]] are the same. To repeat a model, add seeds.")
    if len({model.label for model in models}) < len(models):
        raise ValueError("two [[models]] have the same name. Give each a label of its own.")
    if (jobs := experiment.job_count) > _MOST_JOBS:
        raise ValueError(f"problems × models × styles × seeds makes {jobs:,} jobs. The limit is {_MOST_JOBS:,}.")
