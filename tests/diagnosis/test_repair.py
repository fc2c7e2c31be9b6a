"""The smallest repair, and the slip that it shows."""

from dataclasses import replace
from itertools import count
from math import inf
from random import Random
from types import SimpleNamespace

import pytest

from planloop import budget, explain
from planloop.budget import Budget
from planloop.diagnosis import Edit, aligned, analyse
from planloop.diagnosis.alignment import EditSearch
from planloop.diagnosis.edits import edits_between, repair_by
from planloop.diagnosis.mending import find_mend
from planloop.parsing import load_task
from planloop.paths import app_folder
from planloop.planning.plan import Plan, Reading, Step
from planloop.reading import read_plan
from planloop.search import TaskSearch, search_of
from planloop.search.simulators import LiftedSimulator
from planloop.validation import validate
from tests.diagnosis.brute_force import broken_plan, fewest_edits, fewest_in_place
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
        (Plan((*SOLUTION[1:], SOLUTION[0])), "wrong-order", [Edit("move", 6, to=1)]),
        (Plan((*SOLUTION[:2], *SOLUTION[4:], *SOLUTION[2:4])), "wrong-order", [Edit("move", 3, count=2, to=7)]),
        (changed(2, 6), "stops-early", [Edit("insert", 3, new) for new in SOLUTION[2:]]),
        (changed(6, 6, "stack a c, stack c b"), "step-too-many", [Edit("remove", 7), Edit("remove", 8)]),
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
    assert why.summary == "The plan is valid: it reaches the goal in 6 steps. The plan is optimal: no plan is shorter."


def test_the_summary_gives_the_failure_and_the_repair():
    assert explain(sussman(), changed(0, 1, "pick-up c")).summary == (
        'Step 1, "pick up C", cannot run: C is not on the table, because C is on A. '
        'Smallest repair, 1 edit: replace step 1 with "unstack C from A".'
    )


def test_a_plan_that_has_little_of_a_solution_has_no_small_repair():
    why = explain(sussman(), plan("stack a c, stack c b, stack b a"))
    assert (why.slip, why.smallest, len(why.edits)) == ("no-small-repair", False, 6)
    hopeless = explain(sussman(goal="(and (on a b) (on b a))"), plan("pick-up b"))
    assert (hopeless.slip, hopeless.repair, hopeless.edits, hopeless.smallest) == ("no-small-repair", None, (), False)
    assert hopeless.summary.endswith("There is no repair, as the task has no plan.")


@pytest.mark.parametrize("seed", range(90))
def test_the_repair_is_valid_and_no_edits_in_place_are_fewer(seed):
    task = random_task(seed) if seed < 60 else SMALL_TASKS[seed % 3]
    for broken in (broken_plan(task, seed), broken_plan(task, seed + 1000)):
        why, fewest = explain(task, broken), fewest_in_place(task, broken)
        if fewest == inf:
            assert why.repair is None
        else:
            assert validate(task, why.repair).valid and len(why.edits) <= fewest
            assert repair_by(broken.steps, why.edits).steps == why.repair.steps


@pytest.mark.parametrize("seed", range(60))
def test_smallest_is_true_of_any_edits_one_after_another_and_is_proved_of_a_few(seed):
    task, chance = random_task(seed) if seed < 20 else SMALL_TASKS[seed % 3], Random(seed)
    steps = broken_plan(task, seed, longest=5).steps[:6]
    i, j, k = sorted(chance.choices(range(len(steps) + 1), k=3))
    broken = Plan(steps[:i] + steps[j:k] + steps[i:j] + steps[k:])
    why = explain(task, broken)
    if why.repair is not None:
        fewest = fewest_edits(task, broken, len(why.edits) if why.smallest else 2)
        assert len(why.edits) == fewest if why.smallest else fewest > 2


def test_removing_a_step_and_swapping_its_neighbours_is_two_edits():
    idle = "pick-up b, put-down b, " * 8
    for start in (Plan(), plan(idle)):
        broken = Plan((*start, *plan("put-down c, stack c c, unstack c a"), *SOLUTION[2:]))
        why = explain(sussman(), broken)
        assert len(why.edits) == 2


@pytest.mark.parametrize(("first", "count", "to"), [(0, 4, 11), (12, 3, 1), (6, 2, 16), (14, 4, 0)])
def test_a_run_of_steps_in_the_wrong_place_is_one_move(first, count, to):
    task = blocks("a b c d e f g h i j", "abcdefghij")
    right = plan(", ".join(f"pick-up {x}, stack {x} {y}" for x, y in zip("ihgfedcba", "jihgfedcb", strict=True))).steps
    rest = right[:first] + right[first + count :]
    why = explain(task, Plan(rest[:to] + right[first : first + count] + rest[to:]))
    assert ([edit.kind for edit in why.edits], why.smallest, why.repair.steps) == (["move"], True, right)


def test_the_sussman_anomaly_is_mended_as_a_person_would_say():
    why = explain(sussman(), Plan((*SOLUTION[:2], *SOLUTION[4:], *SOLUTION[2:4])))
    assert why.repair_summary == "Smallest repair, 1 edit: do steps 3 and 4 last."


def test_a_step_that_is_put_in_before_a_moved_one_is_said_to_go_with_it():
    steps = plan("pick-up a, stack a d, unstack c d, put-down c, pick-up b, stack b c")
    why = explain(blocks("a cdb", "(and (on a d) (on b c))"), steps)
    assert why.repair_summary.endswith("just before step 1 in its new place.")


def test_of_equal_repairs_none_is_chosen_that_undoes_a_step_at_once():
    task = blocks("a b c", "(and (on a b) (handempty))")
    # Putting C down again would be the likelier slip, by its objects alone.
    why = explain(task, plan("pick-up a, stack a b, pick-up c, stack c c"))
    assert why.edits == (Edit("replace", 4, step("stack c a")),)
    why = explain(task, plan("pick-up a, stack a b, pick-up c"))
    assert why.edits == (Edit("remove", 3),)
    why = explain(blocks("a b c d", "(and (on a b) (on d c))"), plan("pick-up a, pick-up d, stack d c, stack a b"))
    assert [edit.kind for edit in why.edits] == ["move"]


def test_without_a_small_repair_the_first_failure_is_still_mended():
    task = blocks("a b c d e f g h i j", "abcdefghij")
    steps = "pick-up i, stack i j, stack h i, pick-up h, pick-up g, stack g h, pick-up j, stack j a, pick-up i"
    why = explain(task, plan(steps))
    assert why.slip == "no-small-repair"
    assert why.summary.endswith("To get past step 3, swap steps 3 and 4. The plan then runs until step 7.")
    assert "To get further, start by swapping steps 3 and 4." in why.feedback("slip")


def test_a_mend_keeps_what_the_failing_step_was_for():
    task = blocks("a b c d e f g hi j", "abcdefghij")

    def mended(steps):
        mend = find_mend(TaskSearch(task), validate(task, plan(steps)), Budget.of_work(2))
        return mend and [str(step) for step in repair_by(plan(steps).steps, mend.edits).steps]

    assert mended("pick-up h, stack h j") == ["(unstack h i)", "(stack h j)"]
    # Putting A down, or dropping both steps, would get further with fewer edits.
    steps = mended("pick-up a, stack a i, pick-up f, stack f g")
    assert steps is None or "(stack a i)" in steps
    assert mended("pick-up f, stack f f, pick-up a") is None


def test_a_mend_removes_a_step_that_is_only_in_the_way():
    task = blocks("a b c d e f g h i j", "abcdefghij")
    verdict = validate(task, plan("pick-up j, pick-up i, stack i j"))
    mend = find_mend(TaskSearch(task), verdict, Budget.of_work(2))
    assert (mend.edits, mend.fails_at) == ((Edit("remove", 1),), None)


def test_taking_out_the_failing_step_is_no_mend_if_the_next_step_fails():
    task = blocks("a b c d e f g hi j", "abcdefghij")
    verdict = validate(task, plan("put-down b, stack a a, pick-up b"))
    mend = find_mend(TaskSearch(task), verdict, Budget.of_work(2))
    assert mend is None or Edit("remove", 1) not in mend.edits


def test_no_advice_rests_on_a_doubtful_reading():
    why = explain(sussman(), replace(changed(1, 2), reading=Reading(doubts=("rival",))))
    assert (why.repair, why.slip, why.analysis.causes, why.analysis.findings) == (None, None, (), ())
    assert why.summary.endswith("The answer may have been misread, so no repair is offered.")


@pytest.mark.parametrize("seed", range(0, 90, 3))
def test_without_grounding_the_edits_are_as_few(seed):
    task = random_task(seed + seed // 3 % 3) if seed < 60 else SMALL_TASKS[seed // 3 % 3]
    broken, ample = broken_plan(task, seed), Budget.of_work(60)
    search = EditSearch(LiftedSimulator(task, broken.steps, ample))
    search.run(ample)
    assert (inf if search.best is None else len(search.best)) == fewest_in_place(task, broken)


@pytest.mark.parametrize("seed", range(20))
def test_a_search_that_is_cut_short_claims_no_more_than_it_proved(seed):
    task = SMALL_TASKS[0]
    broken = broken_plan(task, seed, longest=6)
    repair = analyse(TaskSearch(task), validate(task, broken), seconds=0.01 + seed / 500).repair
    assert repair is None or not repair.smallest or len(repair.edits) == fewest_edits(task, broken, len(repair.edits))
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
    assert len(why.edits) == 2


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


def test_a_mend_never_removes_the_whole_plan():
    folder = app_folder() / "domains" / "blocksworld"
    task = load_task(folder / "domain.pddl", folder / "problems" / "07-ten-blocks.pddl")
    plan = read_plan(task, "(stack a a)")
    mend = find_mend(search_of(task), validate(task, plan), Budget.of_work(2))
    assert mend is None or repair_by(plan.steps, mend.edits).steps
