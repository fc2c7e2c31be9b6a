"""The bundled example runs. Only their answers are stored: the real loop computes the rest."""

import tomllib
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from planloop.errors import InputError
from planloop.loop.records import Origin, Run
from planloop.loop.registry import make_settings
from planloop.loop.replay import ReplayPlanner
from planloop.loop.runs import play_new_run
from planloop.models import Completion
from planloop.parsing import load_task
from planloop.paths import app_folder


@dataclass(frozen=True)
class Example:
    """An example run, as it is listed."""

    id: str
    title: str
    description: str


def list_examples() -> tuple[Example, ...]:
    """In the order of their files. The first is the app's first screen."""
    return tuple(Example(name, entry["title"], entry["description"]) for name, entry in _entries().items())


def is_example(run_id: str) -> bool:
    return run_id in _entries()


@cache
def example_run(example_id: str) -> Run:
    if not is_example(example_id):
        raise InputError(f"There is no example called {example_id!r}.")
    entry = _entries()[example_id]
    folder = app_folder() / "domains" / entry["domain"]
    phrases = folder / entry.get("phrases", "phrases.toml")
    task = load_task(folder / "domain.pddl", folder / "problems" / entry["problem"], phrases)
    answers = [Completion(**answer) for answer in entry["answers"]]
    planner = ReplayPlanner(answers, Origin(**entry["origin"]), constrained=entry.get("constrained", False))
    run = play_new_run(task, make_settings(**entry["settings"]), planner=planner, even_if_unsolvable=True)
    return replace(run, id=example_id, title=entry["title"])


@cache
def _entries() -> dict[str, dict[str, Any]]:
    """By id. The file 1-dead-end.toml has the id "example-dead-end", so that links outlast a new order."""
    paths = sorted((app_folder() / "assets" / "examples").glob("*.toml"))
    return {f"example-{path.stem.partition('-')[2]}": tomllib.loads(path.read_text("utf-8")) for path in paths}
