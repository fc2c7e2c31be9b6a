import random
import re
from contextlib import suppress

import pytest

from planloop.errors import InputError
from planloop.parsing import MAX_FILE_BYTES, MAX_NESTING, check, decode, domain_text, parse_task, problem_text
from planloop.planning.task import TaskSource
from planloop.validation import causal_links, find_causes, separated, validate
from tests.support.pddl import (
    DARKROOM,
    DARKROOM_PROBLEM,
    DOMAIN,
    PROBLEM,
    TANKS,
    TANKS_PROBLEM,
    plan_of,
    random_task,
    task_of,
)

PHRASES = '[objects]\ndesk = "the desk lamp"\n[actions]\nwalk = "walk from {0} to {1}"\n'
NOISE = [
    *("(", ")", "()", "-", "?", "=", ";", '"', "[", "]", "\x00", "```", "1e999", "-3", "é", "“", "\n", "(either)"),
    *("either", "not", "when", "forall", "define", "(define", ":vars", "object", "total-cost", "(/ 1 0)", "(= ?l ?r)"),
    *("?duration", "#t", "at", "start", "(at 5)", "(and)", "0", "used", "total-time", ":duration", "(> 1 2)"),
]


def mutated(text, chance):
    tokens = re.findall(r"[()]|[^\s()]+|\n", text)
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(tokens))
        replacement = chance.choice([[], [chance.choice(NOISE)], [chance.choice(tokens)]])
        tokens[start : start + chance.choice([0, 1, 1, 1, 4])] = replacement
    return " ".join(tokens)


def assert_reads_back(task):
    again = task_of(domain_text(task.domain), problem_text(task.problem))
    assert (again.domain, again.problem) == (task.domain, task.problem)


def exercise(task):
    result = validate(task, plan_of("walk hall study", "darken study", "walk study hall", "sleep"))
    find_causes(task, result)
    causal_links(task, result)
    return result


@pytest.mark.parametrize("seed", range(60))
def test_printed_tasks_read_back(seed):
    assert_reads_back(random_task(random.Random(seed)))


@pytest.mark.parametrize("seed", range(110, 130))
def test_mutated_files_give_a_task_or_placed_diagnostics(seed):
    chance = random.Random(seed)
    for _ in range(60):
        texts = {"domain.pddl": DOMAIN, "problem.pddl": PROBLEM, "phrases.toml": PHRASES}
        name = chance.choice(list(texts))
        texts[name] = mutated(texts[name], chance)
        source = TaskSource(*texts.values())
        found = check(source)
        for diagnostic in found:
            assert 1 <= diagnostic.column <= len(texts[diagnostic.file].split("\n")[diagnostic.line - 1]) + 1
        if all(diagnostic.severity == "warning" for diagnostic in found):
            task = parse_task(source)
            assert_reads_back(task)
            exercise(task)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("texts", "steps"),
    [
        ((TANKS, TANKS_PROBLEM), ("drain big", "fill small", "double", "swap big small", "share big small")),
        ((DARKROOM, DARKROOM_PROBLEM), ("0: dim [9]", "0: expose cat", "3: expose dog", "8: fix cat", "9: peek")),
    ],
    ids=["numbers", "time"],
)
def test_mutated_numbers_and_time_give_a_verdict_or_diagnostics(texts, steps, seed):
    chance = random.Random(seed)
    for _ in range(40):
        changed = chance.choice([0, 0, 1])
        source = TaskSource(*(mutated(text, chance) if n == changed else text for n, text in enumerate(texts)))
        if all(diagnostic.severity == "warning" for diagnostic in check(source)):
            task = parse_task(source)
            assert_reads_back(task)
            result = validate(task, plan_of(*steps), keep_going=chance.random() < 0.3)
            assert len(find_causes(task, result)) <= len(result.unmet_goals + result.unmet_preconditions)
            causal_links(task, result)
            separated(task, result)


def test_any_bytes_give_text_or_a_refusal():
    chance = random.Random(0)
    for _ in range(2000):
        data = bytes(chance.choices(b"\x00\x00\xff\xfe\xd8\x81(a \n", k=chance.randrange(12)))
        with suppress(InputError):
            assert b"\x00" not in decode(data).encode("utf-8")


@pytest.mark.parametrize(
    "opening",
    ["(not ", "(and (at hall) ", "(or (asleep) ", "(imply (at hall) ", "(forall (?c - cellar) ", "(exists (?r) "],
)
def test_the_deepest_nesting_works_throughout(opening):
    def problem(depth):
        return PROBLEM.replace("(and (asleep) (at hall))", opening * depth + "(lit bulb)" + ")" * depth)

    task = task_of(problem=problem(MAX_NESTING - 3))
    assert exercise(task).valid == (opening in ("(not ", "(or (asleep) "))
    assert problem_text(task.problem).count("(") == problem(MAX_NESTING - 3).count("(")
    with pytest.raises(InputError, match="nested more than"):
        task_of(problem=problem(MAX_NESTING - 2))


def test_past_the_limits():
    for source, cause in [
        (TaskSource(" " * (MAX_FILE_BYTES + 1)), "size limit"),
        (TaskSource("(" * 1_000_000), "nested"),
        (TaskSource(DOMAIN, "", "a = " + "[\n" * 100_000), "not valid TOML"),
        (TaskSource(DOMAIN, "", "a." * 100_000), "too long"),
    ]:
        (diagnostic,) = check(source)
        assert cause in diagnostic.cause
