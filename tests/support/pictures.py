"""Bundled tasks and their traces, and ways to look inside a picture."""

import random
import re
from pathlib import Path
from xml.etree import ElementTree

from planloop.parsing import parse_task
from planloop.pictures import draw_trace
from planloop.planning.plan import Plan, Step
from planloop.planning.task import TaskSource
from planloop.planning.world import World
from planloop.validation import validate

DOMAINS = Path(__file__).parents[2] / "domains"
KINDS = {
    "blocksworld": "towers",
    "obfuscated-blocksworld": "towers",
    "hanoi": "pegs",
    "sokoban": "grid",
    "logistics": "vehicles",
    "gripper": "vehicles",
    "fuel": "vehicles",
    "courier": "vehicles",
    "elevator": "boxes",
    "haulage": "vehicles",
    "market": "boxes",
}


def texts(domain, number="03"):
    folder = DOMAINS / domain
    paths = folder / "domain.pddl", next(folder.glob(f"problems/{number}-*")), folder / "phrases.toml"
    return [path.read_text(encoding="utf-8") for path in paths]


def task_from(*sources):
    return parse_task(TaskSource(*sources))


def bundled(domain, number="03"):
    return task_from(*texts(domain, number))


def run(task, steps):
    """Validates steps written as "pick-up a, stack a b"."""
    return validate(task, Plan(tuple(Step(name, tuple(args)) for name, *args in map(str.split, steps.split(",")))))


def walk(task, length):
    world, chooser, steps = World(task), random.Random(1), []
    while len(steps) < length and (options := world.applicable_steps()):
        steps.append(chooser.choice(options))
        world.apply(steps[-1])
    return validate(task, Plan(tuple(steps)))


def film_of(task, result):
    unmet = result.failures[0].fault.unmet if result.failures else result.unmet_goals
    return draw_trace(task, result.states, unmet=[each.part for each in unmet])


def having(picture, attribute):
    """The elements with this attribute, by its value."""
    elements = [each for each in ElementTree.fromstring(picture).iter() if attribute in each.attrib]
    found = {each.get(attribute): each for each in elements}
    assert len(found) == len(elements)
    return found


def positions(picture):
    return {
        key: tuple(map(float, re.fullmatch(r"translate\((\S+) (\S+)\)", group.get("transform")).groups()))
        for key, group in having(picture, "data-key").items()
    }


def marked(picture, mark):
    groups = having(picture, "data-key")
    return {key for key, group in groups.items() if any(each.get("data-mark") == mark for each in group.iter())}


def words(picture):
    root = ElementTree.fromstring(picture) if isinstance(picture, str) else picture
    return [each.text.replace("\N{NO-BREAK SPACE}", " ") for each in root.iter("{http://www.w3.org/2000/svg}text")]
