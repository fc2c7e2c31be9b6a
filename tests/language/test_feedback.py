import re
from dataclasses import replace
from string import ascii_lowercase

import pytest

from planloop import explain
from planloop.diagnosis import analyse
from planloop.errors import InputError
from planloop.language import (
    MAX_LEGAL_STEPS,
    STRATEGIES,
    STYLES,
    Guidance,
    check_strategy,
    reveals,
    uses_search,
    wording_of,
    write_guidance,
)
from planloop.language.feedback import MAX_WORDS, write_feedback, write_retry
from planloop.planning.plan import Plan, Step
from planloop.planning.world import World
from planloop.search import TaskSearch
from planloop.validation import validate
from tests.support.random_tasks import random_walk
from tests.support.recognition import blocks
from tests.support.runs import bundled_task
from tests.support.wording import first_problem, plan, sussman, task_of

BURIES_B = "unstack c a, put-down c, pick-up a, stack a b, pick-up b, put-down a"
WRITTEN = [name for name in STRATEGIES if name not in ("none", "guided")]
ASK = "Write a complete corrected plan, from the initial state."


def analysed(task, steps):
    validation = validate(task, plan(steps) if isinstance(steps, str) else steps)
    return validation, analyse(TaskSearch(task), validation, seconds=2)


def feedback(strategy, steps=BURIES_B, task=None, **options):
    task = task or sussman()
    return write_feedback(wording_of(task), strategy, *analysed(task, steps), **options)


def test_each_strategy_adds_to_the_one_before():
    first = 'Step 5, "pick up B", cannot run: B is not clear.'
    state = 'Step 5, "pick up B", cannot run: B is not clear, because A is on B.'
    order = '"B is on C" cannot be made true while "A is on B" holds, so the latter has to be made true afterwards.'
    assert feedback("binary").splitlines() == ["The plan is invalid.", ASK]
    assert feedback("first-error").splitlines()[1:] == [first, ASK]
    assert feedback("state").splitlines()[1:] == [state, ASK]
    assert feedback("slip").splitlines()[1:] == [
        state,
        "The smallest repair starts by moving steps 3 and 4 to a later place.",
        ASK,
    ]
    assert feedback("cause").splitlines()[1:] == [state, order, 'Step 4 made "B is clear" false.', ASK]
    told = feedback("recognizer").splitlines()
    assert told[:4] == feedback("cause").splitlines()[:4]
    assert "Steps 3 and 4 are a detour: they add at least 4 steps." in told
    assert "Distance to the goal at the start and after each step: 6, 5, 4, 5, 6." in told


def test_any_parts_make_a_strategy():
    assert feedback("verdict+distance").splitlines()[1].startswith("Distance to the goal")
    assert feedback("first-error+instead") == feedback("state")
    assert feedback("landmarks", "unstack c a, put-down c").startswith("From the state after step 2, any plan must")


@pytest.mark.parametrize(
    ("strategy", "revealed", "searches"),
    [
        ("none", "nothing", False),
        ("binary", "verdict", False),
        ("all-errors", "failure", False),
        ("state", "state", False),
        ("slip", "solution", True),
        ("recognizer", "distance", True),
        ("binary+dead-end", "distance", True),
        ("guided", "solution", True),
        ("custom:mine", "unknown", True),
    ],
)
def test_a_strategy_declares_what_it_reveals(strategy, revealed, searches):
    check_strategy(strategy)
    assert (reveals(strategy), uses_search(strategy)) == (revealed, searches)


@pytest.mark.parametrize("strategy", ["", "guided+state", "state+", "Cause", None])
def test_anything_else_is_no_strategy(strategy):
    with pytest.raises(InputError, match="first-error"):
        check_strategy(strategy)


@pytest.mark.parametrize("strategy", [name for name in WRITTEN if not uses_search(name)])
def test_a_strategy_without_search_needs_no_analysis(strategy):
    assert write_feedback(wording_of(sussman()), strategy, validate(sussman(), plan(BURIES_B)), None) == feedback(
        strategy
    )


def test_a_wrong_action_is_not_met_with_advice_to_make_it_possible():
    told = feedback("recognizer", "pick-up c, put-down c, pick-up b, stack b c, pick-up a, stack a b")
    assert "C is not on the table, because C is on A" in told
    assert "put down" not in told


def test_a_step_with_too_few_objects_is_shown_the_actions_form():
    assert 'stack takes 2 objects, not 1, as in "stack some block on some block".' in feedback("state", "stack a")


def test_where_an_object_is_comes_before_what_else_rules_a_fact_out():
    assert "I am not holding B, because B is on the table." in feedback("state", "stack b c")


def test_a_step_that_is_replaced_is_not_said_to_move():
    told = feedback("slip", "pick-up c, put-down c, pick-up c", sussman(goal="(and (holding c) (clear a))"))
    assert "moving" not in told and "step 1" in told.splitlines()[-2]


def test_once_the_goal_holds_no_earlier_step_is_blamed():
    told = feedback("cause", "pick-up b, stack b c, stack b c", sussman(goal="(on b c)"))
    assert told.splitlines()[2:] == ["The whole goal already held after step 2.", ASK]


def test_a_step_that_was_right_is_not_blamed():
    told = feedback("cause", "unstack c a, pick-up b, stack b c, pick-up a, stack a b")
    assert told.splitlines()[1:-1] == ['Step 2, "pick up B", cannot run: my hand is not empty, because I am holding C.']


def test_what_holds_instead_is_told_as_a_contrast_where_the_words_allow():
    task = first_problem("fuel")
    assert "the van is at the depot, not the farm;" in feedback("state", "load parcel1 farm", task)


def test_an_unchanging_relation_with_one_value_says_what_holds_instead():
    domain = """(:predicates (in ?x ?y) (seen ?x))
        (:action see :parameters (?x ?y) :precondition (in ?x ?y) :effect (seen ?x))"""
    told = [
        feedback("state", "see a d", task_of(domain, "a b c d", init, "(seen a)", '[predicates]\nin = "{0} is in {1}"'))
        for init in ("(in a c) (in b c)", "(in a c) (in a b)")
    ]
    assert ("A is in C, not D." in told[0], "A is not in D." in told[1]) == (True, True)


def test_a_goal_that_is_undone_is_named_only_if_it_is_never_restored():
    task = sussman(goal="(and (on c a) (holding b))")
    assert "undo" not in feedback("cause", "unstack c a, pick-up b, stack c a, pick-up b", task)
    assert "no later step restores it" in feedback("cause", "unstack c a, pick-up b", task)


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("strategy", WRITTEN)
def test_feedback_is_short_however_long_the_plan(strategy, style, large_failures):
    task, failures = large_failures
    for validation, analysis in failures:
        told = write_feedback(wording_of(task, style), strategy, validation, analysis, repeats=1)
        assert len(told.split()) <= MAX_WORDS
        assert "unknown" not in told and "at least 1," not in told and "1 to " not in told


@pytest.fixture(scope="module")
def large_failures():
    task = blocks(" ".join(ascii_lowercase[:20]), ascii_lowercase[:20])
    walk = random_walk(task, 60, seed=3).steps
    validations = [validate(task, Plan(steps)) for steps in (walk, walk[:30] + walk[:30:-1])]
    return task, [(each, analyse(TaskSearch(task), each, seconds=0.1)) for each in validations]


def test_numbers_come_with_their_values_and_with_what_used_them_up():
    steps = "load crate1 truck1 depot, drive truck1 depot farm, drive truck1 farm mill, drive truck1 mill harbour"
    assert feedback("cause", steps, bundled_task("haulage", "02-fill-up")).splitlines()[1:3] == [
        'Step 4, "drive truck 1 from the mill to the harbour", cannot run: '
        "the fuel in truck 1 must be at least 40 (the distance from the mill to the harbour), but is 25.",
        "Steps 2 and 3 used 60 of the fuel in truck 1.",
    ]


@pytest.mark.parametrize("strategy", [*WRITTEN, "guided"])
def test_feedback_in_chinese_has_no_english(strategy):
    task = first_problem("blocksworld", language="zh")
    steps = "pick-up a, pick-up b, stack b a"
    told = guidance(task, steps, 1) if strategy == "guided" else feedback(strategy, steps, task, repeats=1)
    assert re.search("[\u4e00-\u9fff]", told) and not re.search("[a-z]", told)


def test_all_errors_goes_on_as_if_each_step_had_run():
    assert feedback("all-errors").splitlines()[1:-1] == [
        'Step 5, "pick up B", cannot run: B is not clear.',
        'Step 6, "put down A", cannot run: I am not holding A.',
        "Even if every step ran, the goal would not be reached: B is not on C.",
    ]


def test_none_says_nothing_even_of_a_repeat():
    assert feedback("none", repeats=1) == ""


@pytest.mark.parametrize("strategy", WRITTEN)
def test_a_repeat_is_pointed_out(strategy):
    assert "attempt 2" in feedback(strategy, repeats=2)
    assert "attempt" not in feedback(strategy)


def test_the_recognizer_names_the_point_of_no_return():
    told = feedback(
        "recognizer", "drive depot farm level2 level1, drive farm mill level1 level0", first_problem("fuel")
    )
    assert "is the point of no return" in told
    assert "dead end" in told
    assert "must at some point" not in told


def test_the_recognizer_says_when_the_task_has_no_plan():
    told = feedback("recognizer", "pick-up b", sussman(goal="(and (on a b) (on b a))"))
    assert "This task has no plan" in told and ASK not in told


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("name", ["blocksworld", "fuel", "gripper", "hanoi", "logistics", "sokoban"])
def test_the_recognizer_never_quotes_a_witness_or_the_repair(name, style):
    """The feedback is the same whichever plans the analysis holds, so nothing of them can be in it."""
    task = first_problem(name)
    walk = random_walk(task, 3, seed=1)
    validation, analysis = analysed(task, Plan((*walk, *walk[-1:])) if len(walk) else walk)
    assert analysis.repair or validation.valid
    marked = (Step("secret", ("secret",)),)
    distances = tuple(replace(entry, witness=entry.witness and Plan(marked)) for entry in analysis.distances)
    swapped = replace(analysis, distances=distances, repair=analysis.repair and replace(analysis.repair, steps=marked))
    told = [
        write_feedback(wording_of(task, style), "recognizer+slip", validation, each) for each in (analysis, swapped)
    ]
    assert told[0] == told[1]


def test_answers_without_a_plan():
    assert feedback("first-error", Plan(kind="impossible")).startswith("That is wrong: a plan exists.")
    hopeless = explain(sussman(goal="(and (on a b) (on b a))"), Plan(kind="impossible"))
    assert hopeless.summary.endswith(hopeless.feedback("binary")) and "is right" in hopeless.summary
    assert feedback("binary", Plan(kind="impossible")).startswith("That answer is not accepted.")
    assert feedback("cause", Plan(kind="missing")) == write_retry(wording_of(sussman()), "unreadable")
    unchecked = write_feedback(wording_of(sussman()), "cause", validate(sussman(), Plan(kind="impossible")), None)
    assert unchecked.startswith("I could not confirm")
    assert "cut off" in write_retry(wording_of(sussman(), "pddl"), "truncated")


@pytest.mark.parametrize("strategy", ["guided", "first_error"])
def test_other_strategies_are_refused(strategy):
    with pytest.raises(InputError, match="first-error"):
        feedback(strategy)


def guidance(task, steps, keep, style="words", **options):
    validation = validate(task, plan(steps))
    state = validation.states[keep]
    options = {"legal": World(task, state).applicable_steps(), "tried": (), **options}
    found = Guidance(validation.plan.steps[:keep], state, options["legal"], options["tried"], reaches_goal=False)
    return write_guidance(task, style, validation, found, options.get("repeats"))


def test_guidance_shows_the_state_and_asks_for_the_rest():
    assert guidance(sussman(), "unstack c a, pick-up a", 1, tried=plan("stack c c").steps, repeats=1).splitlines() == [
        'The step "pick up A" cannot run: my hand is not empty.',
        "You gave the same plan in attempt 1.",
        "Done so far: unstack C from A.",
        "Now: A is clear; B is clear; I am holding C; A is on the table; B is on the table.",
        "Goal: A is on B; B is on C.",
        "Possible now:",
        "- put down C",
        "- stack C on A",
        "- stack C on B",
        'Already tried from here, in vain: "stack C on C".',
        "Write only the remaining steps, from here to the goal, as a numbered list.",
    ]


def test_guidance_gives_no_reason_that_is_about_another_state():
    assert guidance(sussman(), BURIES_B, 2).startswith("That did not work.\n")


def test_guidance_leaves_out_unchanging_facts_and_caps_its_list():
    many = [Step("load", ("parcel1", f"place{number}")) for number in range(MAX_LEGAL_STEPS + 5)]
    text = guidance(first_problem("fuel"), "", 0, "both", legal=many)
    assert "(van-at depot)" in text
    assert "road" not in text
    assert text.count("- (load") == MAX_LEGAL_STEPS
    assert "- 5 more" in text
