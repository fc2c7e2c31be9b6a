"""Whole answers in many styles, from the files in answers/."""

import functools
import re
from pathlib import Path

import pytest

from planloop.reading import read_plan
from tests.support.answers import DOMAINS, bundled_task, depot, porters

USUAL = "(load crate1 van1 mill) (drive van1 mill port) (unload crate1 van1 port) (seal crate1)"
OTHER_USUAL = {
    "timed": "0:(load crate1 van1 mill)[2] 2.5:(drive van1 mill port)[10] 13:(seal crate1)",
    "porters": "(pick robot1 ball_1 room-a left) (move robot1 room-a room-b) (drop robot1 ball_1 room-b left)",
    "blocks": "(unstack c a) (put-down c) (pick-up b) (stack b c)",
}


def cases():
    for file in sorted((Path(__file__).parent / "answers").glob("*.txt")):
        for case in re.split(r"^=== ", file.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
            head, _, text = case.partition("\n")
            head, mark = re.fullmatch(r"(.*?)(?: \[([*?])\])?", head).groups("")
            name, _, steps = head.partition(" -> ")
            expected = steps or OTHER_USUAL.get(file.stem, USUAL)
            yield pytest.param(file.stem, text, expected, mark, id=f"{file.stem}: {name}")


@functools.cache
def task_for(kind):
    if kind == "blocks":
        return bundled_task(DOMAINS / "blocksworld", phrased=False)
    if kind == "porters":
        return porters()
    return depot(chinese=kind == "chinese", timed=kind == "timed")


def brief(step):
    start = "" if step.time is None else f"{step.time:g}:"
    return start + (str(step) if step.action else "?") + ("" if step.duration is None else f"[{step.duration:g}]")


@pytest.mark.parametrize(("kind", "text", "expected", "mark"), list(cases()))
def test_an_answer_is_read_as_its_author_means_it(kind, text, expected, mark):
    plan = read_plan(task_for(kind), text)
    read = " ".join(map(brief, plan)) or {"steps": "empty"}.get(plan.kind, plan.kind)
    assert read == expected or mark == "?"
    assert bool(plan.doubts) == bool(mark), plan.doubts
