import hashlib
import re

import pytest

from planloop.diagnosis import solvability
from planloop.experiments import parse_experiment
from planloop.experiments.generators import GENERATORS, generate, generate_by_length
from planloop.experiments.renaming import renamed_twin
from planloop.language import build_prompt, wording_of
from planloop.loop import task_of
from planloop.parsing import load_task
from planloop.planning.plan import Plan, Step
from planloop.reading import read_plan
from planloop.search import search_of, solve
from planloop.validation import validate
from tests.support.batches import config
from tests.support.random_tasks import random_walk
from tests.support.recognition import DOMAINS


def tasks(generator, size, count):
    text = config("http://127.0.0.1:9/v1", size=size, count=count).replace("blocksworld", generator)
    return [task_of(problem.source) for problem in parse_experiment(text).problems]


@pytest.mark.parametrize(("generator", "size"), [("blocksworld", 4), ("obfuscated-blocksworld", 3), ("logistics", 2)])
def test_problems_are_distinct_solvable_and_not_solved_already(generator, size):
    made = tasks(generator, size, 10)
    assert len({(frozenset(task.problem.init), task.problem.goal) for task in made}) == 10
    for task in made:
        start, _ = solvability(search_of(task), 60)
        assert validate(task, start.witness).valid
        assert not validate(task, Plan()).valid


@pytest.mark.parametrize("generator", GENERATORS)
def test_the_smallest_and_largest_sizes_parse_and_have_a_phrase_for_each_object(generator):
    for size in (GENERATORS[generator].sizes[0], GENERATORS[generator].sizes[-1]):
        (task,) = tasks(generator, size, 1)
        assert not task.warnings
        assert all(f"\n{name} = " in task.source.phrases for name in task.objects)


def test_a_larger_count_only_adds_problems_and_another_seed_changes_them():
    few, many, other = (generate("logistics", 2, *each) for each in ((3, 1), (6, 1), (3, 2)))
    assert many[:3] == few
    assert [text.partition("(:init")[2] for text in other] != [text.partition("(:init")[2] for text in few]


def test_what_a_seed_gives_never_changes():
    text = "".join(text for name in GENERATORS for text in generate(name, 5, 5, 7))
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "562fe221869f6857"


def by_length(lengths, count, more=""):
    text = config("http://127.0.0.1:9/v1", count=count).replace("size = 2", f"lengths = {lengths}\n{more}")
    return parse_experiment(text).problems


@pytest.mark.slow
def test_a_problem_for_a_wanted_length_has_no_shorter_plan():
    problems = by_length([2, 6, 10], 6) + by_length([12, 16], 5, "size = 6")
    assert len({problem.source for problem in problems}) == 28
    for problem in problems:
        found = solve(task_of(problem.source), optimal=True, seconds=120)
        assert (found.optimal, found.cost) == (True, problem.length)


@pytest.mark.parametrize(("language", "word"), [("en", "block T"), ("zh", "积木T")])
def test_long_problems_have_a_phrase_for_each_block(language, word):
    (problem,) = by_length([60], 1, f'language = "{language}"')
    task = task_of(problem.source)
    assert not task.warnings and word in build_prompt(task, "words").text


def test_what_a_seed_gives_for_a_length_never_changes():
    text = "".join(text for length in (4, 20, 40) for text in generate_by_length(length, None, 3, 7))
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "a9b744d058984485"


@pytest.mark.parametrize("folder", sorted(DOMAINS.iterdir()), ids=lambda folder: folder.name)
@pytest.mark.parametrize("phrases", ["phrases.toml", "phrases.zh.toml"])
def test_a_renamed_twin_keeps_the_rules_and_none_of_the_names(folder, phrases):
    task = load_task(folder / "domain.pddl", min((folder / "problems").iterdir()), folder / phrases)
    twin = task_of(renamed_twin(task.source))
    names = [
        dict(zip(*pair, strict=True))
        for pair in ((task.domain.actions, twin.domain.actions), (task.objects, twin.objects))
    ]
    steps = random_walk(task, 6, 0)
    renamed = Plan(tuple(Step(names[0][step.action], tuple(map(names[1].get, step.args))) for step in steps))
    ours, theirs = validate(task, steps), validate(twin, renamed)
    assert (ours.failed_step, ours.cost, list(map(len, ours.states))) == (
        theirs.failed_step,
        theirs.cost,
        list(map(len, theirs.states)),
    )
    words = set(re.findall(r"[\w-]+", twin.source.domain + twin.source.problem))
    assert words.isdisjoint({*task.objects, *task.domain.actions, *task.domain.predicates} - {"at", "start", "end"})
    said = "\n".join(f"{number}. {wording_of(twin, 'words').step(step)}" for number, step in enumerate(renamed, 1))
    assert read_plan(twin, said).steps == renamed.steps and twin.phrases.language == task.phrases.language
