"""One list item at a time."""

import pytest

from planloop.parsing import parse_task
from planloop.planning.plan import Step
from planloop.planning.task import TaskSource
from planloop.reading import read_plan
from tests.support.answers import DOMAIN, PROBLEM, kitchen, steps_of


@pytest.mark.parametrize(
    "item",
    [
        "(stack a b)",
        "`(STACK A B)`",
        "**(stack a b)** - now (on a b) holds",
        "(stack a, b)",
        "(stack red blue)",
        "(stack a on b)",
        "[stack a b]",
        "stack a b",
        "stack a b (1)",
        "Stack(a, b)",
        "stack(red_dish, blue_dish)",
        "stack(d='a', e='b')",
        "stack (a, b)",
        "stack: a, b",
        r"$\text{Stack}(a, b)$",
        "stack the red dish on top of the blue dish",
        "stack the red dish on top of the blue dish (stack a b)",
        "put that one there: (stack a b)",
        "(stack a b) ; stack the red dish on top of the blue dish",
        "(stack a b): stack the red dish on top of the blue dish",
        "Stack red on blue.",
        "Stack dish A onto dish B",
        "Stack a red dish on the blue one",
        "**Stack** the **red** dish on the **blue** dish",
        "Stack on the blue dish the red dish",
        "Stack red (which is wet) on blue",
        "Stack red on blue (so that we can then rinse the pale blue dish)",
        "Stack red on blue to make room for the pale blue dish",
        "Stack red on blue, since the pale blue dish is wet",
        "Stack red on blue, leaving the pale blue dish alone",
        "**Stack red on blue**: Stack the red dish on the blue dish.",
        "Then I will stack red on blue",
        "The robot stacks red on blue",
        "Action: stack red on blue",
        "Perform the stack action with a and b",
        "To save room, stack red on blue",
        "Place the red dish on the blue dish",
        "Put the red dish on the blue dish",
    ],
)
def test_one_step_in_many_wordings(item):
    assert steps_of(f"1. {item}") == "(stack a b)"


@pytest.mark.parametrize(
    ("item", "steps"),
    [
        ("PickUp(c)", "(pick-up c)"),
        ("pick_up c", "(pick-up c)"),
        ("Pick the pale blue dish up", "(pick-up c)"),
        ("Grab the red dish from the shelf", "(pick-up a)"),
        ("Put the red dish down on the counter", "(put-down a)"),
        ("rinse a", "(rinse a)"),
        ("Take a rest.", "(rest)"),
        ("rest()", "(rest)"),
        ("Pick up red and stack it on blue", "(pick-up a) (stack a b)"),
        ("Rinse red, then rinse blue. Then rinse red", "(rinse a) (rinse b) (rinse a)"),
        ("(rinse a) (rinse a) -> (rest)", "(rinse a) (rinse a) (rest)"),
        ("Rinse red is not possible, so rinse blue", "(rinse b)"),
        ("load red into cart 1", "(load-cart a k1)"),
        (r"load red into cart\_10", "(load-cart a k10)"),
        ("load the red dish into t1", "(load-tray a t1)"),
        ("load red into the tray", "(load-tray a t1)"),
        ("From the hall, wheel cart_1 to the den", "(wheel k1 hall den lower)"),
        ("wheel cart_1 from hall to den to fetch the red dish", "(wheel k1 hall den lower)"),
        ("load cart 1 with the red dish", "(load-cart a k1)"),
        ("wheel cart_1 to the den from the hall on lower", "(wheel k1 hall den lower)"),
        ("wheel cart_1 from the hall to the den", "(wheel k1 hall den lower)"),
        ("wheel cart_1 from the hall to the attic", "(wheel k1 hall attic lower)"),
    ],
)
def test_types_prepositions_and_unchanging_facts_settle_a_step(item, steps):
    assert steps_of(f"1. {item}") == steps


@pytest.mark.parametrize(
    ("item", "step"),
    [
        ("polish the red dish", "?"),
        ("Repeat steps 1 to 3", "?"),
        ("Put red down on the shelf next to blue", "?"),
        ("wheel cart_1 with the red dish from hall to den", "?"),
        ("(polish a)", "(polish a)"),
        ("polish(a)", "(polish a)"),
        ("(polish the spoon)", "?"),
        ("(rinse z)", "(rinse z)"),
        ("rinse the green dish", "?"),
        ("rinse", "?"),
        ("stack red", "?"),
        ("rinse a b", "?"),
        ("(stack a b c)", "(stack a b c)"),
        ("rinse cart_1", "(rinse k1)"),
        ("(wheel k1 hall den)", "(wheel k1 hall den)"),
        ("(load-cart k1 a)", "(load-cart k1 a)"),
        ("wheel cart_1 to the den", "?"),
        ("wheel from the hall to the den", "?"),
        ("load red into the cart", "?"),
        ("load red", "?"),
        ("Since red is clean, stack red", "?"),
        ("load red into t2", "(load-cart a t2)"),
        ("stack red under blue", "?"),
        ("stack red on the shelf next to blue", "?"),
    ],
)
def test_faulty_code_is_kept_as_it_is_and_faulty_words_are_not_guessed_at(item, step):
    assert steps_of(f"1. rinse blue\n2. {item}\n3. rinse blue") == f"(rinse b) {step} (rinse b)"


@pytest.mark.parametrize(
    "item",
    [
        "The goal is now reached.",
        "Done!",
        "Stack 2: red on blue",
        "Goal achieved",
        "Now the red dish is clean",
        "Red is clean",
        "(clean a)",
        "(no action needed)",
        "Note: stacking needs two dishes",
        "Verify that all is clean",
        "Rinse is not needed here",
        "Stack red on blue is not possible",
        "...",
    ],
)
def test_a_remark_is_no_step(item):
    text = f"1. rinse red\n2. {item}"
    plan = read_plan(kitchen(), text)
    assert plan.steps == (Step("rinse", ("a",)),)
    assert [(text[slice(*each.span)], each.reason) for each in plan.ignored] == [(f"2. {item}", "remark")]


@pytest.mark.parametrize("item", ["stack red with blue", "load cart_1 red", "if it is dirty, rinse red"])
def test_a_step_whose_words_leave_the_roles_open_is_a_doubt(item):
    assert [line.kind for line in read_plan(kitchen(), f"1. {item}").reading.lines] == ["guessed"]


def test_a_phrase_that_two_actions_fit_equally_is_not_guessed():
    task = parse_task(TaskSource(DOMAIN, PROBLEM, '[actions]\npick-up = "handle {0}"\nput-down = "handle {0}"'))
    assert [step.action for step in read_plan(task, "1. handle a\n2. Handle dish a")] == ["", ""]


def test_a_number_in_a_name_does_not_begin_the_next_item():
    task = parse_task(TaskSource(DOMAIN, PROBLEM, '[objects]\na = "dish 1"\nb = "dish 2"'))
    assert str(read_plan(task, "1. Rinse dish 2. It is dirty.\n2. Rinse dish 1")) == "(rinse b)\n(rinse a)"
    assert str(read_plan(task, "1. Rinse dish 1; 2. Rinse dish 2")) == "(rinse a)\n(rinse b)"


def test_names_that_differ_only_in_separators_stay_apart():
    task = parse_task(TaskSource(DOMAIN, PROBLEM.replace("a b c -", "a b c ab a_b a-b d1-0 d10 -")))
    text = "1. Stack a b\n2. Stack ab on a_b\n3. stack(a-b, ab)\n4. Stack dish d1_0 onto d10"
    assert [step.args for step in read_plan(task, text)] == [("a", "b"), ("ab", "a_b"), ("a-b", "ab"), ("d1-0", "d10")]
