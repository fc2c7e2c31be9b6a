"""Short ways to write the tasks and plans of the recognizer's tests."""

from pathlib import Path

import pytest

from planloop.diagnosis import analyse
from planloop.parsing import load_task, parse_task
from planloop.planning.plan import Plan, Step
from planloop.planning.task import TaskSource
from planloop.search import TaskSearch, downward, grounded
from planloop.validation import validate

DOMAINS = Path(__file__).parents[2] / "domains"
AMPLE = 60
"""Seconds that no busy machine needs: a call returns as soon as all is settled."""

needs_fast_downward = pytest.mark.skipif(downward.find_program() is None, reason="Fast Downward is not installed")


def bundled(domain, problem):
    return load_task(DOMAINS / domain / "domain.pddl", next((DOMAINS / domain / "problems").glob(f"*{problem}.pddl")))


def written(domain, init, goal, objects="", metric=""):
    problem = f"(define (problem p) (:domain d) (:objects {objects}) (:init {init}) (:goal {goal}) {metric})"
    return parse_task(TaskSource(f"(define (domain d) {domain})", problem))


def blocks(towers, goal):
    """Each tower is a word, read from the top down: "ca b" has c on a, and b alone."""
    init = ["(handempty)"]
    for tower in towers.split():
        init += [f"(clear {tower[0]})", f"(ontable {tower[-1]})", *_stacked(tower)]
    wanted = goal if goal.startswith("(") else f"(and {' '.join(on for t in goal.split() for on in _stacked(t))})"
    template = bundled("blocksworld", "sussman")
    objects = f"{' '.join(sorted(towers.replace(' ', '')))} - {template.objects['a'][0]}"
    problem = f"(:domain {template.domain.name}) (:objects {objects}) (:init {' '.join(init)}) (:goal {wanted})"
    return parse_task(TaskSource(template.source.domain, f"(define (problem p) {problem})"))


def _stacked(tower):
    return [f"(on {tower[place]} {tower[place + 1]})" for place in range(len(tower) - 1)]


def plan(text):
    """Steps between commas: "pick-up a, stack a b"."""
    return Plan(tuple(Step(words[0], tuple(words[1:])) for part in text.split(",") if (words := part.split())))


def analysed(task, steps, **options):
    steps = plan(steps) if isinstance(steps, str) else steps
    return analyse(TaskSearch(task), validate(task, steps), **{"seconds": AMPLE, **options})


def use_method(monkeypatch, method):
    """Makes small tasks take the path of large ones."""
    if method != "table":
        monkeypatch.setattr(grounded, "TABLE_WORK", -1)
        monkeypatch.setattr(grounded, "TABLE_WORK_ALONE", -1)
    if method == "no-fast-downward":
        monkeypatch.setenv(downward.SETTING, "off")


METHODS = ["table", pytest.param("fast-downward", marks=needs_fast_downward), "no-fast-downward"]
