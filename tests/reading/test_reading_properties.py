"""What holds for every step and every answer."""

import gc
import random
import weakref
from dataclasses import replace
from itertools import pairwise, product

import pytest

from planloop.language import STYLES, wording_of
from planloop.planning.formulas import And
from planloop.planning.plan import Plan, Step
from planloop.planning.task import Phrasebook, Task
from planloop.reading import read_plan
from planloop.reading.lexicon import lexicon_of
from planloop.validation import validate
from tests.reading.test_styles import cases, task_for
from tests.support.answers import bundled_folders, bundled_task, depot, kitchen

SEEDS = [
    "<think>rinse b</think>\nIdea:\n1. (rinse b)\n\nWait. **Final plan:**\n"
    "1. **Rinse red** and pick it up\n   - Effect: (clean a)\n2. stack(a, b)",
    "[PLAN]\nwheel cart_1 from the hall to the den\nload red into t1 ; so\n[PLAN END]\n[STATEMENT] There is no plan.",
    "```json\n"
    '{"plan": [{"action": "stack", "args": ["a", "b"]}, ["rinse", "a"], '
    '"take a rest\\n2. rinse c", {"rinse": "a"}]}\n```',
    "| # | Action |\n|---|---|\n| 1 | stack | a, b |\n### Step 2: ~~rinse~~\n<li>(rest)</li> 1. rinse a 2. rinse b",
    "0.0: (rinse a) [1]\n1.0: (stack a b) ; done\n",
]
SCRAPS = [
    *"()[]{}\"'`*|:;,.\n\r\t -#\\\0İ²٣_",
    "\n1. ",
    "\n  - ",
    "</think>",
    "[PLAN]",
    "Step 2:",
    " and ",
    " it ",
    "a",
]


def ground_steps(task):
    for action in task.domain.actions.values():
        for args in product(*(task.objects_of(each.types) for each in action.parameters)):
            yield Step(action.name, args)


def mutants(seed, count):
    chance = random.Random(seed)
    for _ in range(count):
        text = chance.choice(SEEDS)
        for _ in range(chance.randint(1, 6)):
            start = chance.randrange(len(text) + 1)
            other = chance.choice(SEEDS)
            inserted = chance.choice(["", chance.choice(SCRAPS), other[chance.randrange(len(other)) :][:40]])
            text = text[:start] + inserted + text[start + chance.choice([0, 1, 5, 30]) :]
        yield text


@pytest.mark.parametrize("phrased", [True, False], ids=["phrasebook", "derived"])
@pytest.mark.parametrize("folder", bundled_folders(), ids=lambda folder: folder.name)
@pytest.mark.slow
def test_every_ground_action_reads_back_as_itself(folder, phrased):
    task = bundled_task(folder, phrased=phrased, problem=1)
    steps = list(ground_steps(task))
    steps = random.Random(0).sample(steps, min(len(steps), 1500))
    for style in STYLES:
        said = [wording_of(task, style).step(step) for step in steps]
        assert list(read_plan(task, "\n".join(f"{n}. {each}" for n, each in enumerate(said, start=1)))) == steps
        assert list(read_plan(task, "\n".join(said[:200]))) == steps[:200]


def random_plan(task, chance):
    """Few different steps, so that many are repeated, at times that come in any order and often coincide."""
    steps = chance.choices(chance.sample(list(ground_steps(task)), 3), k=chance.randint(0, 8))
    if not task.temporal:
        return Plan(tuple(steps))
    times = [0.0, 1.0, 3.04, 5.0, 0.1 + 0.2, 1e-7, 2.5e14]
    return Plan(tuple(replace(s, time=chance.choice(times), duration=chance.choice([None, *times])) for s in steps))


@pytest.mark.parametrize("timed", [False, True])
def test_a_printed_plan_reads_back_as_itself(timed):
    task, chance = depot(timed=timed), random.Random(4)
    for _ in range(300):
        plan = random_plan(task, chance)
        for text in (str(plan), f"; a repair\n{plan}\n; cost = 3\n", f"```\n{plan}\n```"):
            assert read_plan(task, text) == plan, text
        if timed:
            assert read_plan(task, str(plan).replace("\n", "\n\n")) == plan


@pytest.mark.slow
def test_a_mutated_answer_gives_a_plan_whose_spans_lie_in_it():
    for text in mutants(1, 3000):
        plan = read_plan(kitchen(), text)
        validate(kitchen(), plan)
        assert all(step.text == text[slice(*step.span)] for step in plan), text
        spans = sorted({step.span for step in plan} | {each.span for each in plan.ignored})
        assert all(0 <= start < end <= len(text) for start, end in spans), text
        assert all(left[1] <= right[0] for left, right in pairwise(sorted({step.span for step in plan}))), text


@pytest.mark.slow
def test_no_mixture_of_styles_breaks_the_reader():
    chance, answers = random.Random(3), [case.values[:2] for case in cases()]
    for _ in range(1500):
        (kind, text), (_, other) = chance.choice(answers), chance.choice(answers)
        text = text[: chance.randrange(len(text))] + chance.choice(SCRAPS) + other[chance.randrange(len(other)) :]
        plan = read_plan(task_for(kind), text)
        assert all(0 <= step.span[0] < step.span[1] <= len(text) for step in plan), text
        for candidate in plan.reading.candidates[:2]:
            assert read_plan(task_for(kind), text, pick=candidate.span).reading.pick == (
                None if candidate.standing == "chosen" else candidate.span
            ), text


@pytest.mark.parametrize("folder", bundled_folders(), ids=lambda folder: folder.name)
def test_neither_the_state_nor_the_goal_sways_the_reader(folder):
    task = bundled_task(folder, problem=1)
    unchanging = tuple(fact for fact in task.problem.init if fact.predicate in task.static_predicates)
    emptied = Task(task.domain, replace(task.problem, init=unchanging, goal=And()), task.phrases)
    chance = random.Random(2)
    said = [wording_of(task).step(step).split() for step in ground_steps(task)]
    for _ in range(60):
        lines = [" ".join(word for word in chance.choice(said) if chance.random() > 0.15) for _ in range(6)]
        text = "1. {}\n2. {}\n3. {}\n\n1. {}\n2. {}\n3. {}".format(*lines)
        assert read_plan(task, text) == read_plan(emptied, text), text


def test_the_tables_of_a_task_are_built_once_and_go_with_it():
    task = replace(kitchen(), phrases=Phrasebook(objects={"a": "the tureen"}))
    tables = weakref.ref(lexicon_of(task))
    assert lexicon_of(task) is tables()
    del task
    for _ in range(100):
        wording_of(replace(kitchen()))
    gc.collect()
    assert tables() is None
