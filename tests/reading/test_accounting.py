"""Nothing in a plan is dropped in silence: each name, number and line is used, or raises a doubt."""

import random
import re
from dataclasses import replace

import pytest

import planloop
from planloop.language import wording_of
from planloop.parsing import load_task, parse_task
from planloop.planning.plan import Plan, Step
from planloop.planning.task import Phrasebook, TaskSource
from planloop.reading import read_plan
from tests.support.answers import DOMAIN, PROBLEM, bundled_folders, depot, kitchen, steps_of

LAYOUTS = {
    "numbered": lambda lines: "\n".join(f"{n}. {line}" for n, line in enumerate(lines, 1)),
    "bare": "\n".join,
    "spaced": "\n\n".join,
    "bullets": lambda lines: "Plan:\n" + "\n".join(f"- {line}" for line in lines),
    "stages": lambda lines: "\n\n".join(f"**Step {n}:** {line}" for n, line in enumerate(lines, 1)),
    "marked": lambda lines: "[PLAN]\n" + "\n".join(lines) + "\n[PLAN END]",
    "table": lambda lines: "| Action |\n|---|\n" + "\n".join(f"| {line} |" for line in lines),
    "JSON": lambda lines: "[" + ", ".join(f'"{line}"' for line in lines) + "]",
}


def tasks():
    for folder in bundled_folders():
        problem = sorted((folder / "problems").glob("*.pddl"))[1]
        for phrases in ("phrases.toml", "phrases.zh.toml", None):
            yield pytest.param(
                (folder / "domain.pddl", problem, phrases and folder / phrases), id=f"{folder.name}-{phrases}"
            )


def random_steps(task, chance, count):
    actions = [each for each in task.domain.actions.values() if all(task.objects_of(p.types) for p in each.parameters)]
    steps = []
    while len(steps) < count:
        action = chance.choice(actions)
        step = Step(action.name, tuple(chance.choice([*task.objects_of(each.types)]) for each in action.parameters))
        steps += [step] if step not in steps[-1:] else []
    return steps


def is_noticed(task, text, steps):
    plan = read_plan(task, text)
    return bool(plan.doubts) or list(plan) != steps


@pytest.mark.parametrize("files", list(tasks()))
def test_a_plan_in_words_reads_back_with_no_doubt(files):
    task, chance = load_task(*files), random.Random(1)
    for count in (0, 1, 12):
        steps = random_steps(task, chance, count)
        if task.temporal:
            steps = [replace(step, time=chance.choice([0.0, 1.5, 1e-7, 30.0]), duration=0.1 + 0.2) for step in steps]
        texts = [
            planloop.in_words(task, steps),
            *(wording_of(task, style).answer(steps) for style in ("words", "pddl")),
        ]
        for text in texts:
            plan = read_plan(task, text)
            assert (plan, plan.doubts) == (Plan(tuple(steps)), ()), text


@pytest.mark.parametrize("files", list(tasks()))
def test_a_name_or_number_that_is_put_into_a_step_is_noticed(files):
    task, chance = load_task(*files), random.Random(2)
    for _ in range(40):
        wording, steps = wording_of(task, chance.choice(["words", "words", "pddl"])), random_steps(task, chance, 3)
        lines, layout = [wording.step(step) for step in steps], chance.choice(list(LAYOUTS.values()))
        assert not is_noticed(task, layout(lines), steps), repr(layout(lines))
        place = chance.randrange(3)
        others = [wording.object(name) for name in task.objects if name not in steps[place].args]
        extra = chance.choice([*chance.sample(others, min(3, len(others))), "73", "x73", "73 times"])
        extra = chance.choice([" {} ", " and {} ", ", {} ", " ({}) ", " with {} ", " - {} "]).format(extra)
        cut = chance.choice([*(found.start() for found in re.finditer(" ", lines[place])), len(lines[place])])
        lines[place] = lines[place][:cut] + extra + lines[place][cut:]
        assert is_noticed(task, layout(lines), steps), repr(layout(lines))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "line",
    [
        "polish the red dish",
        "Wait a while",
        "The robot polishes red.",
        "Red is given a polish.",
        "We then have to go and rinse c.",
        "After rinsing c, we go on.",
        "(polish z)",
        "Do that 3 times.",
        "Repeat for the blue dish",
        "Same for c",
        "c",
    ],
)
def test_no_line_in_the_middle_is_passed_over_in_silence(layout, line):
    steps = [Step("rinse", ("a",)), Step("pick-up", ("a",)), Step("stack", ("a", "b"))]
    assert is_noticed(kitchen(), LAYOUTS[layout](["rinse red", line, "pick up red", "stack red on blue"]), steps)


@pytest.mark.parametrize(
    "item",
    [
        "rinse red x3",
        "(rinse a) ×3",
        "3x (rinse a)",
        "rinse red (three times)",
        "Repeat 3 times: rinse red",
        "(rinse a)，三次",
    ],
)
def test_a_count_repeats_its_step(item):
    plan = read_plan(kitchen(), f"1. {item}\n2. rinse blue")
    assert (str(plan).split("\n"), plan.doubts) == (["(rinse a)"] * 3 + ["(rinse b)"], ())


@pytest.mark.parametrize(
    "text",
    [
        "1. rinse red, then rinse blue, twice",
        "1. rinse red (it gets wet twice)",
        "1. rinse red and repeat until it is clean",
        "1. rinse red\n   - do this 3 times",
        "Do the following twice:\n1. rinse red\n2. rinse blue",
        "1. rinse red\n2. rinse blue\n\nRepeat these steps.",
        "(rinse a) [3 times]\n(rinse b) x5000",
        '[{"action": "rinse", "args": ["a"], "times": 3}]',
    ],
)
def test_a_count_that_is_not_plain_is_a_doubt(text):
    assert read_plan(kitchen(), text).doubts


def test_a_timed_step_is_not_repeated_at_one_time():
    plan = read_plan(depot(timed=True), "0: (load crate1 van1 mill) [2] (3 times)")
    assert len(plan) == 1
    assert plan.doubts


def test_a_number_in_place_of_the_template_s_article_is_a_count_but_one_of_its_own_words_is_not():
    task = replace(kitchen(), phrases=Phrasebook(actions={"rinse": "pour a jug over {0}", "rest": "yawn twice"}))
    plan = read_plan(task, "1. Pour 2 jugs over a\n2. yawn twice")
    assert (str(plan), plan.doubts) == ("(rinse a)\n(rinse a)\n(rest)", ())
    assert read_plan(task, "1. Pour a jug over a for 2 days").doubts


@pytest.mark.parametrize(
    "text",
    [
        "Plan: 1. polish red\n2. rinse red\n3. take a rest",
        "1. rinse red and blue\n2. take a rest",
        "1. rinse red and pick it up\n2. pick up red",
        "1. (rinse a)\n2. (rinse b)\n\nI did not choose this one:\n1. (rest)\n2. (rinse c)",
    ],
)
def test_what_could_be_read_in_two_ways_is_a_doubt(text):
    assert read_plan(kitchen(), text).doubts


@pytest.mark.parametrize(
    ("missing", "is_doubtful"),
    [("", False), ("; 3. rinse c\n", True), ("   - Now let it dry.\n", True), ("3 The rest is easy\n", True)],
)
def test_a_gap_in_the_numbers_is_a_doubt_where_the_missing_step_may_have_been_passed_over(missing, is_doubtful):
    plan = read_plan(kitchen(), f"1. rinse red\n2. rinse blue\n{missing}4. take a rest")
    assert (len(plan), bool(plan.doubts)) == (3, is_doubtful)


def test_a_named_object_is_never_replaced_by_one_that_fits():
    assert steps_of("1. wheel cart_1 from the hall to the den on upper") == "(wheel k1 hall den upper)"
    assert steps_of("1. wheel cart_1 from the hall to the den, on upper") == "(wheel k1 hall den upper)"


@pytest.mark.parametrize(
    ("line", "step"),
    [
        ("wheel (cart k1, room hall, room den, floor lower)", "(wheel k1 hall den lower)"),
        ("wheel (k1, hall, den, lower)", "(wheel k1 hall den lower)"),
        ("Wheel the cart k1, the room hall, the room den and the floor lower.", "(wheel k1 hall den lower)"),
        ("load cart (dish a, cart t1)", "(load-cart a t1)"),
        ("load cart (cart k1, dish a)", "(load-cart a k1)"),
    ],
)
def test_a_neutral_template_is_read_with_or_without_its_nouns(line, step):
    assert str(read_plan(parse_task(TaskSource(DOMAIN, PROBLEM)), f"1. {line}")) == step


@pytest.mark.parametrize("line", ["wheel cart_1 from hall to den", "wheel cart_1 from hall to den (floor lower)"])
def test_a_phrase_that_lacks_a_slot_is_completed_and_read_both_ways(line):
    phrases = replace(kitchen().phrases, actions={"wheel": "wheel {0} from {1} to {2}"})
    task = replace(kitchen(), phrases=phrases)
    plan = read_plan(task, line)
    assert (str(plan), plan.doubts) == ("(wheel k1 hall den lower)", ())
    assert planloop.in_words(task, plan) == "1. wheel cart_1 from hall to den (floor lower)"


DRAFT = "1. rinse red\n2. rinse blue\n\n"


@pytest.mark.parametrize(
    ("text", "kind", "steps", "doubtful"),
    [
        (f"{DRAFT}[PLAN]\n1. take a rest\n[PLAN END]\n\nCheck:\n1. rinse c", "steps", "(rest)", False),
        (f"Final plan:\n{DRAFT}For example:\n[PLAN]\ntake a rest\n[PLAN END]", "steps", "(rest)", True),
        (f"[PLAN]\ntake a rest\n[PLAN END]\nWait, a corrected plan:\n{DRAFT}", "steps", "(rest)", True),
        ("[PLAN]\nrinse c\n[PLAN END]\nOops, that is wrong.\n[PLAN]\nrest\n[PLAN END]", "steps", "(rest)", False),
        ("[PLAN]\nrinse c\n[PLAN END]\n\n[PLAN]\nrest\n[PLAN END]", "steps", "(rest)", True),
        (f"{DRAFT}[PLAN]\n[PLAN END]", "missing", "", False),
        (f"{DRAFT}[PLAN]\nThere is no plan.\n[PLAN END]", "impossible", "", False),
        (f"{DRAFT}[PLAN]\nI am unable to finish this.\n[PLAN END]", "missing", "", False),
        (f"{DRAFT}[PLAN]\n(no valid plan found)\n[PLAN END]", "impossible", "", False),
        (f"{DRAFT}[PLAN]\nNo steps are needed.\n[PLAN END]", "steps", "", False),
        (f"Option A:\n{DRAFT}Option B:\n1. rinse c\n2. rinse red", "steps", "(rinse c) (rinse a)", True),
    ],
)
def test_only_the_block_between_the_markers_counts(text, kind, steps, doubtful):
    plan = read_plan(kitchen(), text)
    assert (plan.kind, steps_of(text), bool(plan.doubts)) == (kind, steps, doubtful)


def test_a_doubt_quotes_its_line_as_it_was_written():
    plan = read_plan(kitchen(), "1. Rinse red (with c)\n2. *Polish* the\u00a0blue dish!")
    assert plan.doubts == (
        'The line "Rinse red (with c)" names the pale blue dish, which no step on it uses.',
        'The line "*Polish* the\u00a0blue dish!" could not be read as a step.',
    )
    assert [step.text for step in plan.unread] == ["*Polish* the\u00a0blue dish!"]


@pytest.mark.parametrize("middle", ["polish", "let it dry", "dip it in soap"])
@pytest.mark.parametrize("mark", [", ", "; ", ". "])
def test_words_between_two_steps_of_one_line_are_noticed(middle, mark):
    assert is_noticed(
        kitchen(), mark.join(["1. Rinse red", middle, "take a rest"]), [Step("rinse", ("a",)), Step("rest")]
    )


@pytest.mark.parametrize("order", [1, -1])
def test_two_options_are_a_doubt_even_if_one_begins_the_other(order):
    first, second = ["(rinse a)\n(rinse b)\n(rinse c)\n(rest)", "(rinse a)\n(rinse b)"][::order]
    assert read_plan(kitchen(), f"Option A:\n{first}\n\nOption B:\n{second}").reading.doubts == ("rival",)


@pytest.mark.parametrize(
    "text", [f"{DRAFT}I give up.", f"[PLAN]\n{DRAFT}I cannot go on.\n[PLAN END]", f"{DRAFT}[PLAN]\n"]
)
def test_an_answer_that_gives_up_has_no_plan(text):
    assert read_plan(kitchen(), text).kind == "missing"


@pytest.mark.parametrize("comment", ["now the better part", "my solution goes on", "a new idea", "the plan for b"])
def test_a_comment_of_one_s_own_does_not_part_a_plan_file(comment):
    assert steps_of(f"(rinse a)\n; {comment}\n(rinse b)") == "(rinse a) (rinse b)"


SUSSMAN_STEPS = ["unstack c from a", "put down c", "pick up b", "stack b on c", "pick up a", "stack a on b"]


@pytest.mark.parametrize(
    ("second_step", "afterword", "is_doubtful"),
    [
        ("put down c", "Step 4 builds the base of the tower.", False),
        ("put down c", "Actually, swap steps 3 and 5.", True),
        ("put down c", "Wait, step 2 should be: stack c on b.", True),
        ("put down c", "等等，第2步要改为别的。", True),
        ("put down c (optional)", "", True),
        ("put down c if there is room", "", True),
    ],
)
def test_a_step_that_is_hedged_or_corrected_in_words_is_a_doubt(second_step, afterword, is_doubtful):
    folder = next(each for each in bundled_folders() if each.name == "blocksworld")
    task = load_task(folder / "domain.pddl", folder / "problems" / "03-sussman.pddl", folder / "phrases.toml")
    steps = [SUSSMAN_STEPS[0], second_step, *SUSSMAN_STEPS[2:]]
    assert bool(read_plan(task, f"{LAYOUTS['numbered'](steps)}\n\n{afterword}").doubts) == is_doubtful
