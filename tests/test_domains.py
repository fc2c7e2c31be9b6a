"""The bundled domains load cleanly, and are what their titles say."""

import re
from itertools import permutations
from pathlib import Path

import pytest

from planloop.diagnosis import solvability
from planloop.language import wording_of
from planloop.parsing import load_task
from planloop.planning.plan import Plan, Step
from planloop.reading import read_plan
from planloop.search import TaskSearch, solve
from planloop.validation import validate

DOMAINS = Path(__file__).parent.parent / "domains"
PROBLEMS = sorted(DOMAINS.glob("*/problems/*.pddl"))
every_problem = pytest.mark.parametrize("path", PROBLEMS, ids=lambda path: f"{path.parent.parent.name}/{path.stem}")


def load(path, phrasebook="phrases.toml"):
    folder = path.parent.parent
    return load_task(folder / "domain.pddl", path, folder / phrasebook)


@every_problem
@pytest.mark.parametrize("phrasebook", ["phrases.toml", "phrases.zh.toml"])
def test_loads_without_warnings_and_has_a_phrase_for_every_name(path, phrasebook):
    task = load(path, phrasebook)
    assert task.warnings == ()
    assert set(task.problem.objects) <= set(task.phrases.objects)
    assert wording_of(task).guessed == frozenset()
    arities = [(task.phrases.predicates[name], len(slots)) for name, slots in task.domain.predicates.items()]
    arities += [(task.phrases.actions[name], len(action.parameters)) for name, action in task.domain.actions.items()]
    for phrase, arity in arities:
        assert sorted(map(int, re.findall(r"\{(\d)\}", phrase))) == list(range(arity)), phrase


@pytest.mark.slow
@every_problem
def test_is_solvable_unless_its_name_says_otherwise_and_its_plan_reads_back(path):
    task = load(path)
    found = solve(task, seconds=60)
    assert found.solvable is ("unsolvable" not in path.stem)
    if found.solvable:
        assert len(found.plan) > 0
        for each in (task, load(path, "phrases.zh.toml")):
            lines = map(wording_of(each).timed_step, found.plan)
            assert validate(each, read_plan(each, "\n".join(lines))).valid


def test_the_bakery_needs_steps_to_overlap():
    task = load(DOMAINS / "bakery/problems/01-one-loaf.pddl")
    for order in permutations(["(knead rye ada) [10]", "(fire oven1) [30]", "(bake rye oven1) [20]"]):
        apart = "\n".join(f"{40 * index}: {step}" for index, step in enumerate(order))
        assert not validate(task, read_plan(task, apart)).valid


def test_every_file_starts_with_a_title_and_a_sentence():
    for path in DOMAINS.rglob("*.pddl"):
        assert re.fullmatch(r"; [^:]+: .+\.", path.read_text(encoding="utf-8").splitlines()[0]), path


@pytest.mark.parametrize(
    ("problem", "cost"),
    [
        ("blocksworld/problems/03-sussman", 6),
        ("obfuscated-blocksworld/problems/03-sussman", 6),
        ("hanoi/problems/04-four-discs", 15),
        ("courier/problems/01-short-cut", 7),
    ],
)
def test_cheapest_plans_cost_what_the_comments_say(problem, cost):
    start, _ = solvability(TaskSearch(load(DOMAINS / f"{problem}.pddl")), seconds=30)
    assert (start.lower, start.upper) == (cost, cost)


@pytest.mark.parametrize(
    ("problem", "steps"),
    [
        ("sokoban/problems/02-round-the-corner", "push crate1 b1 b2 b3 south"),
        ("fuel/problems/01-just-enough", "drive depot farm level2 level1, drive farm mill level1 level0"),
        ("fuel/problems/02-fill-up-first", "drive depot farm level1 level0"),
        (
            "elevator/problems/02-the-key",
            "move floor1 floor2, move floor2 floor3, open-doors floor3, move floor3 floor2, open-doors floor2",
        ),
    ],
)
def test_the_dead_ends_in_the_comments_are_real(problem, steps):
    task = load(DOMAINS / f"{problem}.pddl")
    result = validate(task, Plan(tuple(Step(name, tuple(args)) for name, *args in map(str.split, steps.split(",")))))
    assert result.feasible
    *_, before, after = TaskSearch(task).reachability(result.states, seconds=30)
    assert (before.reachable, after.reachable) == (True, False)
