"""Repairs of timed plans, and the feedback that rests on them."""

from dataclasses import replace
from itertools import pairwise

import pytest

from planloop import explain, parse_task
from planloop.planning.plan import Plan, Step
from planloop.reading import read_plan
from planloop.validation import validate
from tests.support.runs import bundled_task

SCHEDULE = "0: (knead rye ada) [10]\n10.1: (knead spelt ada) [10]\n10.1: (bake rye oven1) [20]\n"


@pytest.mark.parametrize(
    ("fire", "spelt", "slip", "kind", "number"),
    [
        ("0: (fire oven1) [40]", "30.2: (bake spelt oven1) [15]", "wrong-time", "shift", 4),
        ("9: (fire oven1) [40]", "", "step-missing", "insert", 5),
        ("9: (fire oven1) [40]", "29: (bake spelt oven1) [15]", "wrong-time", "shift", 5),
        ("9: (fire oven1) [40]", "30.1: (bake spelt oven1) [15]", "no-gap", "shift", 5),
        ("9: (fire oven1) [40]", "30.2: (bake spelt oven1) [9]", "wrong-duration", "resize", 5),
        ("9: (fire oven1) [40]", "30.2: (bake spelt oven1) [15]\n31: (bake rye oven1)", "step-too-many", "remove", 6),
    ],
)
def test_one_step_of_a_schedule_is_shifted_resized_added_or_removed(fire, spelt, slip, kind, number):
    task = bundled_task("bakery", "02-two-loaves")
    why = explain(task, read_plan(task, f"{SCHEDULE}{fire}\n{spelt}"))
    assert (why.slip, [(edit.kind, edit.step) for edit in why.edits]) == (slip, [(kind, number)])
    assert validate(task, why.repair).valid and why.smallest
    assert ("touch" in why.summary) == (slip == "no-gap")


OPENING_TIME = """0: (knead rye ada) [10]\n9: (fire oven1) [40]\n10.1: (bake rye oven1) [20]
    10.2: (knead spelt ada) [10]\n30.2: (bake spelt oven1) [15]\n41: (sell rye)\n46: (sell spelt)"""


@pytest.mark.parametrize("index", [0, 2, 3, 4, 5, 6])
def test_a_step_that_is_left_out_of_a_schedule_is_called_missing(index):
    task = bundled_task("bakery", "03-opening-time")
    steps = read_plan(task, OPENING_TIME).steps
    why = explain(task, Plan(steps[:index] + steps[index + 1 :]))
    assert why.slip == "step-missing"
    assert "early" not in why.feedback("slip") and "the end" not in why.repair_summary


@pytest.mark.parametrize("factor", [0.5, 0.9, 2])
@pytest.mark.parametrize("index", range(5))
def test_a_wrong_duration_is_called_one(index, factor):
    task = bundled_task("bakery", "03-opening-time")
    steps = list(read_plan(task, OPENING_TIME))
    steps[index] = replace(steps[index], duration=steps[index].duration * factor)
    assert explain(task, Plan(tuple(steps))).slip == "wrong-duration"


def test_a_wrong_duration_is_called_one_though_other_steps_must_then_move():
    task = bundled_task("bakery", "01-one-loaf")
    why = explain(task, read_plan(task, "4.1: (bake rye oven1) [20]\n4: (fire oven1) [30]\n0: (knead rye ada) [4]"))
    assert (why.slip, len(why.edits)) == ("wrong-duration", 2)


RELAY = """(define (domain relay) (:requirements :durative-actions :numeric-fluents)
  (:predicates (at ?x) (next ?x ?y) (seen ?x)) (:functions (pace))
  (:durative-action go :parameters (?x ?y) :duration (= ?duration (/ 11 (pace)))
    :condition (and (at start (at ?x)) (at start (next ?x ?y))) :effect (and (at start (not (at ?x))) (at end (at ?y))))
  (:durative-action look :parameters (?x) :duration (= ?duration (/ 11 (pace)))
    :condition (over all (at ?x)) :effect (at end (seen ?x))))"""


def relay(places, pace):
    """A task, and its plan as a planner prints it: each look exactly fills a stay, and times have three decimals."""
    names, length = [f"p{n}" for n in range(places)], round(11 / pace, 3)
    roads = " ".join(f"(next {x} {y})" for x, y in pairwise(names))
    goal = " ".join(f"(seen {name})" for name in names[1:])
    problem = f"""(define (problem p) (:domain relay) (:objects {" ".join(names)})
      (:init (at p0) {roads} (= (pace) {pace})) (:goal (and {goal})))"""
    steps = [step for x, y in pairwise(names) for step in (("go", (x, y)), ("look", (y,)))]
    timed = [Step(*each, time=round(n * length, 3), duration=length) for n, each in enumerate(steps)]
    return parse_task(RELAY, problem), timed


@pytest.mark.parametrize("pace", [1, 9])
@pytest.mark.parametrize("index", [4, 61, 90])
@pytest.mark.parametrize("slip", ["late", "early", "short", "missing"])
def test_one_slip_anywhere_in_a_long_tight_schedule_is_mended(pace, index, slip):
    task, steps = relay(50, pace)
    assert validate(task, Plan(tuple(steps))).valid
    right = steps[index]
    steps[index : index + 1] = {
        "late": [replace(right, time=right.time + 3.6 * right.duration)],
        "early": [replace(right, time=right.time - 0.4 * right.duration)],
        "short": [replace(right, duration=1)],
        "missing": [],
    }[slip]
    why = explain(task, Plan(tuple(steps)))
    assert [(edit.new, edit.new.time) for edit in why.edits] == [(right, right.time)]
    assert validate(task, why.repair).valid


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("10.1: (bake rye", "9.5: (bake rye", "the end of step 1 makes it true only at time 10."),
        ("41: (sell rye)", "35: (sell rye)", "a timed event of the problem makes it true only at time 40."),
        ("9: (fire oven1) [40]", "12: (fire oven1) [40]", "the start of step 2 makes it true only at time 12."),
    ],
)
def test_feedback_names_the_supply_that_comes_too_late(old, new, told):
    task = bundled_task("bakery", "03-opening-time")
    right = """0: (knead rye ada)\n9: (fire oven1) [40]\n10.1: (bake rye oven1)\n10.2: (knead spelt ada)
        30.2: (bake spelt oven1)\n41: (sell rye)\n46: (sell spelt)"""
    assert validate(task, read_plan(task, right)).valid
    words = explain(task, read_plan(task, right.replace(old, new))).feedback("cause")
    assert f"comes too late: {told}" in words
    assert "Nothing so far" not in words


def test_a_later_supply_is_not_blamed_where_a_step_is_missing():
    task = bundled_task("bakery", "02-two-loaves")
    answer = """0: (knead rye ada)\n10.1: (bake rye oven1)\n10.2: (knead spelt ada)
        40: (fire oven1) [16]\n40.5: (bake spelt oven1)"""
    why = explain(task, read_plan(task, answer))
    assert why.slip == "step-missing"
    assert "too late" not in why.feedback("cause")


def test_a_delay_is_passed_down_a_schedule_that_is_too_tight():
    task, steps = relay(6, pace=1)
    why = explain(task, Plan(tuple(replace(step, time=step.time / 2) for step in steps)))
    assert [(edit.kind, edit.step) for edit in why.edits] == [("shift", number) for number in range(2, 11)]
    assert (why.slip, why.smallest) == ("wrong-time", False)
    assert validate(task, why.repair).valid
    assert "the end of step 1 makes it true only at time 11." in why.feedback("cause")


@pytest.mark.parametrize(
    ("old", "new", "summary"),
    [
        ("0: (knead rye", "(knead rye", "Smallest repair, 1 edit: start step 1 at time 0."),
        ("(bake spelt", "(roast spelt", 'replace step 5 with "30.2: bake the spelt loaf in oven 1 [15]".'),
        ("ada) [10]", "ada) [4]", "perhaps not the fewest: let step 1 last 10; let step 4 last 10."),
    ],
)
def test_a_timed_repair_says_what_it_changes(old, new, summary):
    task = bundled_task("bakery", "02-two-loaves")
    right = """0: (knead rye ada) [10]\n9: (fire oven1) [40]\n10.1: (bake rye oven1)
        10.2: (knead spelt ada) [10]\n30.2: (bake spelt oven1)"""
    assert explain(task, read_plan(task, right.replace(old, new))).summary.endswith(summary)
