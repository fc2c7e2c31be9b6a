"""The smallest repair, and the slip that it shows."""

from itertools import count
from math import inf
from random import Random
from types import SimpleNamespace

import pytest

from planloop.diagnosis import Edit, aligned, analyse
from planloop.diagnosis.alignment import EditSearch
from planloop.diagnosis.edits import edits_between, repair_by
from planloop.diagnosis.simulators import LiftedSimulator
from planloop.grounding import budget
from planloop.grounding.budget import Budget
from planloop.language import explain
from planloop.planning import Plan, Step
from planloop.search import TaskSearch
from planloop.validation import validate
from tests.diagnosis.brute_force import broken_plan, fewest_edits
from tests.support.random_tasks import random_task, random_walk
from tests.support.recognition import blocks
from tests.support.runs import bundled_task
from tests.support.wording import plan, sussman, task_of

SOLUTION = plan("unstack c a, put-down c, pick-up b, stack b c, pick-up a, stack a b").steps
SMALL_TASKS = [blocks("ca db", "abcd"), bundled_task("fuel", "02-fill-up-first"), sussman()]


def step(text):
    return plan(text)[0]


def changed(start, stop, text=""):
    return Plan((*SOLUTION[:start], *plan(text), *SOLUTION[stop:]))


@pytest.mark.parametrize(
    ("broken", "slip", "edits"),
    [
        (changed(1, 2), "step-missing", [Edit("insert", 2, step("put-down c"))]),
        (changed(2, 2, "put-down c"), "step-too-many", [Edit("remove", 3)]),
        (changed(3, 4, "stack b a"), "wrong-object", [Edit("replace", 4, step("stack b c"))]),
        (changed(0, 1, "pick-up c"), "wrong-action", [Edit("replace", 1, step("unstack c a"))]),
        (changed(1, 3, "pick-up b, put-down c"), "wrong-order", [Edit("swap", 2)]),
        (Plan((*SOLUTION[1:], SOLUTION[0])), "wrong-order", [Edit("insert", 1, SOLUTION[0]), Edit("remove", 6)]),
        (changed(2, 6), "stops-early", [Edit("insert", 3, new) for new in SOLUTION[2:]]),
        (changed(6, 6, "pick-up a, put-down a"), "step-too-many", [Edit("remove", 7), Edit("remove", 8)]),
        (changed(2, 3, "pickup b"), "name-unknown", [Edit("replace", 3, step("pick-up b"))]),
        (changed(2, 3, "pick-up bee"), "name-unknown", [Edit("replace", 3, step("pick-up b"))]),
        (Plan((*SOLUTION, Step("", text="Done!"))), "name-unknown", [Edit("remove", 7)]),
    ],
)
def test_each_slip_is_named_from_its_edits(broken, slip, edits):
    why = explain(sussman(), broken)
    assert (why.slip, list(why.edits), why.smallest, why.repair.steps) == (slip, edits, True, SOLUTION)


def test_a_step_too_many_is_removed_and_not_made_idle():
    domain = """(:predicates (at ?x))
        (:action go :parameters (?x ?y) :precondition (at ?x) :effect (and (not (at ?x)) (at ?y)))"""
    assert explain(task_of(domain, "a b c", "(at a)", "(at b)"), plan("go a b, go a b")).edits == (Edit("remove", 2),)


def test_a_valid_plan_is_its_own_repair():
    why = explain(sussman(), Plan(SOLUTION))
    assert (why.repair, why.edits, why.smallest, why.slip) == (Plan(SOLUTION), (), True, None)
    assert why.summary == "The plan is valid: it reaches the goal in 6 steps."


def test_the_summary_gives_the_failure_and_the_repair():
    assert explain(sussman(), changed(0, 1, "pick-up c")).summary == (
        'Step 1, "pick up C", cannot run: C is not on the table, because C is on A. '
        'Smallest repair, 1 edit: replace step 1 with "unstack C from A".'
    )


def test_a_plan_that_has_little_of_a_solution_has_no_small_repair():
    why = explain(sussman(), plan("stack a c, stack c b, stack b a"))
    assert (why.slip, why.smallest, len(why.edits)) == ("no-small-repair", True, 6)
    hopeless = explain(sussman(goal="(and (on a b) (on b a))"), plan("pick-up b"))
    assert (hopeless.slip, hopeless.repair, hopeless.edits, hopeless.smallest) == ("no-small-repair", None, (), False)
    assert hopeless.summary.endswith("There is no repair, as the task has no plan.")


@pytest.mark.parametrize("seed", range(90))
def test_the_repair_is_valid_and_has_the_fewest_edits(seed):
    task = random_task(seed) if seed < 60 else SMALL_TASKS[seed % 3]
    for broken in (broken_plan(task, seed), broken_plan(task, seed + 1000)):
        why, fewest = explain(task, broken), fewest_edits(task, broken)
        if fewest == inf:
            assert why.repair is None
        else:
            assert validate(task, why.repair).valid and (len(why.edits), why.smallest) == (fewest, True)
            assert repair_by(broken.steps, why.edits).steps == why.repair.steps


@pytest.mark.parametrize("seed", range(0, 90, 3))
def test_without_grounding_the_edits_are_as_few(seed):
    task = random_task(seed + seed // 3 % 3) if seed < 60 else SMALL_TASKS[seed // 3 % 3]
    broken, ample = broken_plan(task, seed), Budget.of_work(60)
    search = EditSearch(LiftedSimulator(task, broken.steps, ample), broken.steps)
    search.run(ample)
    assert (inf if search.best is None else len(search.best)) == fewest_edits(task, broken)


@pytest.mark.parametrize("seed", range(20))
def test_a_search_that_is_cut_short_claims_no_more_than_it_proved(seed):
    task = SMALL_TASKS[0]
    broken = broken_plan(task, seed)
    repair = analyse(TaskSearch(task), validate(task, broken), seconds=0.01 + seed / 500).repair
    assert repair is None or not repair.smallest or len(repair.edits) == fewest_edits(task, broken)
    assert repair is None or validate(task, Plan(repair.steps)).valid


def test_edits_between_two_plans_turn_one_into_the_other():
    chance = Random(1)
    for _ in range(200):
        old, new = (tuple(chance.choices(SOLUTION, k=chance.randint(0, 7))) for _ in range(2))
        lines = aligned(old, edits_between(old, new))
        assert tuple(line.step for line in lines if line.new) == new
        assert [line.old for line in lines if line.old] == list(range(1, len(old) + 1))


def test_slips_far_apart_in_a_long_plan_are_all_mended():
    steps = [*plan("pick-up b, put-down b, " * 1000), *SOLUTION]
    del steps[1500], steps[700]
    why = explain(sussman(), Plan(tuple(steps)))
    assert (len(why.edits), why.smallest) == (2, True)


@pytest.mark.slow
def test_a_planner_finishes_a_plan_that_is_far_from_the_goal():
    task = bundled_task("blocksworld", "08-fifteen-blocks")
    analysis = analyse(TaskSearch(task), validate(task, random_walk(task, 10, seed=1)), seconds=0.6)
    assert validate(task, Plan(analysis.repair.steps)).valid and not analysis.repair.smallest


def test_the_analysis_is_the_same_on_a_slow_machine_until_the_backstop_says_otherwise(monkeypatch):
    task = SMALL_TASKS[0]
    validation = validate(task, broken_plan(task, 1))
    idle = analyse(TaskSearch(task), validation)
    for tick, timed_out in ((1e-4, False), (5, True)):
        clock = count(0, tick)
        monkeypatch.setattr(budget, "time", SimpleNamespace(monotonic=clock.__next__, thread_time=lambda: 0))
        loaded = analyse(TaskSearch(task), validation)
        assert (loaded.timed_out, loaded == idle) == (timed_out, not timed_out)


def test_a_repair_sees_numbers():
    task = bundled_task("haulage", "02-fill-up")
    why = explain(
        task,
        plan(
            "load crate1 truck1 depot, drive truck1 depot farm, load crate2 truck1 farm, drive truck1 farm mill, "
            "drive truck1 mill harbour, unload crate1 truck1 harbour, unload crate2 truck1 harbour"
        ),
    )
    assert (why.edits, why.slip, why.smallest) == (
        (Edit("insert", 4, step("refuel truck1 farm")),),
        "step-missing",
        True,
    )
