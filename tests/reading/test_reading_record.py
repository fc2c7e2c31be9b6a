"""What the reader records of its choices, picking another candidate, and structured answers."""

import json

import pytest
from jsonschema import Draft202012Validator

from planloop.planning.plan import Reading, Step
from planloop.reading import plan_schema, read_plan, reading_notes
from tests.support.answers import depot, kitchen

FIRST, SECOND = "1. rinse red\n2. rinse blue", "1. pick up red\n2. stack red on blue"


def test_one_plan_leaves_nothing_to_say():
    plan = read_plan(kitchen(), f"Plan:\n{FIRST}\n\nIn PDDL:\n(rinse a)\n(rinse b)")
    assert (plan.reading, reading_notes(plan)) == (Reading(), [])


@pytest.mark.parametrize(
    ("between", "standings", "reason", "doubts"),
    [
        ("**Final plan:**", ["draft", "chosen"], "final", ()),
        ("Oops. Again:", ["draft", "chosen"], "last", ()),
        ("A wrong order would be:", ["chosen", "counterexample"], "kept", ()),
        ("Alternatively:", ["chosen", "alternative"], "kept", ("rival",)),
        ("Hello.", ["draft", "chosen"], "last", ("rival",)),
    ],
)
def test_each_candidate_is_recorded_with_its_place_and_introduction(between, standings, reason, doubts):
    text = f"<think>Hm.</think>\nHere\\-we go:\n{FIRST}\n\n{between}\n{SECOND}"
    reading = read_plan(kitchen(), text).reading
    assert [text[slice(*each.span)] for each in reading.candidates] == [FIRST, SECOND]
    assert [each.standing for each in reading.candidates] == standings
    assert between.strip("*").endswith(reading.candidates[1].introduction)
    assert (reading.reason, reading.doubts) == (reason, doubts)


@pytest.mark.parametrize(
    "text",
    [
        f"{FIRST}\n\nFinal plan:\n{SECOND}",
        f"{FIRST}\n\nSo there is no plan.",
        "; solution 1\n(rinse a)\n(rinse b)\n; solution 2\n(rest)\n",
    ],
)
def test_a_person_may_pick_a_candidate_that_was_passed_over(text):
    own = read_plan(kitchen(), text)
    span = own.reading.candidates[0].span
    picked = read_plan(kitchen(), text, pick=span)
    assert (str(picked), picked.kind) == ("(rinse a)\n(rinse b)", "steps")
    assert (picked.reading.pick, picked.reading.doubtful) == (span, False)
    assert [each.span for each in picked.reading.candidates] == [each.span for each in own.reading.candidates]
    assert "person picked" in " ".join(reading_notes(picked))
    assert read_plan(kitchen(), text, pick=(1, 2)) == own


def test_of_a_planner_s_two_plans_the_last_is_said_to_be_taken():
    plan = read_plan(kitchen(), "0: (rinse a)\n1: (rinse b)\n; a better plan\n0: (rinse b)\n")
    assert reading_notes(plan) == ["The text holds 2 lists of steps; the last was taken."]


@pytest.mark.parametrize(
    ("item", "reordered"), [("load red into cart 1", ()), ("wheel cart_1 to the den from the hall", (2,))]
)
def test_reordered_arguments_are_recorded(item, reordered):
    plan = read_plan(kitchen(), f"1. rinse red\n2. {item}")
    assert (plan.reading.reordered, plan.doubts) == (reordered, ())


def test_an_escaped_step_keeps_its_place():
    plan = read_plan(kitchen(), "1\\. pick\\-up a, now")
    assert [step.text for step in plan] == ["pick\\-up a"]


def test_time_stamps_are_no_part_of_an_untimed_task_s_steps():
    plan = read_plan(kitchen(), "0: (rinse a) [1]\n0: (rinse b) [1]")
    assert (plan.steps, plan.stamps) == ((Step("rinse", ("a",)), Step("rinse", ("b",))), (0, 0))


@pytest.mark.parametrize("timed", [False, True])
def test_what_the_schema_allows_is_read_and_ill_typed_steps_are_not_allowed(timed):
    schema = plan_schema(depot(timed=timed))
    Draft202012Validator.check_schema(schema)
    times = {"start": 1.5, "duration": 10} if timed else {}

    def answer(van):
        step = {"action": "drive", "arguments": {"to": "port", "from": "mill", "v": van}}
        return {"possible": True, "plan": [step | times]}

    assert [Draft202012Validator(schema).is_valid(answer(van)) for van in ("van1", "crate1")] == [True, False]
    (step,) = read_plan(depot(timed=timed), json.dumps(answer("van1")))
    assert step == Step("drive", ("van1", "mill", "port"), time=times.get("start"), duration=times.get("duration"))
