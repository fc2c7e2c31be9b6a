"""Solve, and reachability with numbers and time."""

import json
import sys
import threading
from random import Random
from types import SimpleNamespace

import pytest

from planloop.budget import Budget
from planloop.cli import main
from planloop.planning.expressions import NumericError
from planloop.planning.world import World
from planloop.reading import read_plan
from planloop.search import TaskSearch, distance_unit, kairos, measures_metric, solve
from planloop.validation import validate
from tests.support.recognition import AMPLE, DOMAINS, METHODS, blocks, bundled, plan, use_method, written

needs_kairos = pytest.mark.skipif(kairos.find_kairos() is None, reason="Kairos is not installed")

TANK = """(:requirements :numeric-fluents) (:functions (fuel) (far) (used))
    (:action go :precondition (>= (fuel) 3) :effect (and (decrease (fuel) 3) (increase (far) 1) (increase (used) 3)))
    (:action spill :precondition (>= (fuel) 2) :effect (and (decrease (fuel) 2) (increase (used) 2)))"""
MATCH = """(:requirements :durative-actions) (:predicates (fresh) (light) (mended))
    (:durative-action strike :duration (= ?duration 5) :condition (at start (fresh))
      :effect (and (at start (not (fresh))) (at start (light)) (at end (not (light)))))
    (:durative-action mend :duration (= ?duration 2) :condition (over all (light)) :effect (at end (mended)))"""
TOLL = """(:requirements :action-costs) (:predicates (there)) (:functions (total-cost))
    (:action bus :effect (and (there) (increase (total-cost) 2)))
    (:action cab :effect (and (there) (increase (total-cost) 9)))"""


def tank(fuel, metric=""):
    return written(TANK, f"(= (fuel) {fuel}) (= (far) 0) (= (used) 10)", "(>= (far) 2)", metric=metric)


@pytest.mark.parametrize("method", METHODS)
def test_an_optimal_plan_is_proved_so_and_no_plan_is_proved(method, monkeypatch):
    use_method(monkeypatch, method)
    task = blocks("ca b", "abc")
    found = solve(task, optimal=True, seconds=AMPLE)
    assert validate(task, found.plan).valid and (found.cost, found.lower, found.optimal) == (6, 6, True)
    assert found.summary == "Found a plan of 6 steps. None is shorter."
    none = solve(blocks("a b", "(and (on a b) (on b a))"), seconds=AMPLE)
    assert (none.plan, none.solvable, none.proof) == (None, False, "exclusion")


def test_without_fast_downward_a_larger_table_proves_a_plan_optimal(monkeypatch):
    monkeypatch.setenv("PLANLOOP_FAST_DOWNWARD", "off")
    found = solve(blocks("a b c d e f g", "abcdefg"), optimal=True, seconds=AMPLE)
    assert (found.method, found.cost, found.optimal) == ("table", 12, True)


def test_the_cost_and_its_bound_include_the_initial_cost():
    found = solve(
        written(TOLL, "(= (total-cost) 40)", "(there)", metric="(:metric minimize (total-cost))"), seconds=AMPLE
    )
    assert (found.cost, found.lower, found.optimal) == (42, 42, True)


def test_no_time_proves_nothing():
    found = solve(blocks("ca b", "abc"), seconds=0)
    assert (found.solvable, found.stopped) == (None, False) and found.summary.endswith("There may be one.")


def test_stopping_keeps_the_best_plan_so_far():
    task, cancel = bundled("blocksworld", "fifteen-blocks"), threading.Event()
    found = solve(task, optimal=True, seconds=3600, cancel=cancel, on_progress=lambda best: best.plan and cancel.set())
    assert validate(task, found.plan).valid and (found.stopped, found.optimal, found.stage) == (True, False, "")


@needs_kairos
def test_a_numeric_trace_has_witnesses_and_then_dead_ends():
    task = tank(8)
    found = TaskSearch(task).reachability(validate(task, plan("spill, spill, go")).states, AMPLE)
    assert [(entry.reachable, entry.proof) for entry in found] == [
        *[(True, None)] * 2,
        *[(False, "search"), (False, "earlier-dead-end")],
    ]
    assert (found[1].lower, found[1].upper, str(found[1].witness)) == (1, 2, "(go)\n(go)")
    assert solve(tank(5), seconds=AMPLE).solvable is False


@needs_kairos
@pytest.mark.parametrize(
    ("metric", "unit", "upper"),
    [("minimize (* 2 (used))", "cost", 12), ("minimize (fuel)", "steps", 2), ("maximize (far)", "steps", 2)],
)
def test_a_distance_is_in_the_metric_only_where_no_step_can_lower_that(metric, unit, upper):
    task = tank(6, f"(:metric {metric})")
    start = TaskSearch(task).from_start(Budget.of(AMPLE))
    assert (distance_unit(task), measures_metric(task), start.upper) == (unit, unit == "cost", upper)
    assert not solve(task, optimal=True, seconds=AMPLE).optimal


@needs_kairos
def test_tenths_that_add_up_only_within_our_slack_are_no_dead_end():
    tenths = """(:requirements :numeric-fluents) (:functions (x))
        (:action add :precondition (< (x) 1) :effect (increase (x) 0.1))"""
    assert len(solve(written(tenths, "(= (x) 0)", "(= (x) 0.3)"), seconds=AMPLE).plan) == 3
    assert solve(written(tenths, "(= (x) 0)", "(> (x) 1)"), seconds=AMPLE).solvable is False


@needs_kairos
def test_a_timed_task_gets_a_schedule_and_no_claim_about_later_states():
    task = written(MATCH, "(fresh)", "(mended)", metric="(:metric minimize (total-time))")
    found = solve(task, seconds=AMPLE)
    assert found.plan.timed and found.summary.startswith("Found a plan of 2 steps, with a total time of 5.")
    start, *later = TaskSearch(task).reachability(validate(task, found.plan).states, AMPLE)
    assert start.reachable and {entry.reachable for entry in later} == {None}
    assert solve(written(MATCH, "", "(mended)"), seconds=AMPLE).solvable is False


@needs_kairos
def test_a_task_that_needs_a_step_to_overlap_itself_is_not_called_unsolvable():
    fill = """(:requirements :durative-actions :timed-initial-literals :numeric-fluents) (:predicates (open))
        (:functions (x)) (:durative-action fill :duration (= ?duration 5) :condition (over all (open))
        :effect (at end (increase (x) 1)))"""
    task = written(fill, "(open) (= (x) 0) (at 6 (not (open)))", "(>= (x) 2)")
    assert validate(task, read_plan(task, "0: (fill) [5]\n0.5: (fill) [5]")).valid
    assert solve(task, seconds=0.5).solvable is not False


@pytest.mark.skipif(sys.platform == "win32", reason="a script is no program on Windows")
@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("sys.exit(14)", "gave up without finding a plan or ruling one out"),
        ("sys.exit(12)", "ran out of memory"),
        ("print('domain.pddl:3:1: error: too deep'); sys.exit(2)", "refused the task (too deep)"),
        ("sys.exit(1)", "failed"),
        ("open('plan', 'w').write('{')", "returned a plan that the validator rejects"),
        (
            """open('plan', 'w').write('{"steps": [{"action": "(go)"}]}')""",
            "returned a plan that the validator rejects",
        ),
    ],
)
def test_a_planner_that_gives_up_or_lies_proves_nothing(code, said, tmp_path, monkeypatch):
    (program := tmp_path / "kairos").write_text(f"#!{sys.executable}\nimport sys\n{code}\n")
    program.chmod(0o755)
    monkeypatch.setenv(kairos.SETTING, str(program))
    found = solve(tank(6), seconds=AMPLE)
    assert (found.solvable, found.summary) == (
        None,
        f"It is unknown whether there is a plan: the planner Kairos {said}.",
    )


def test_without_kairos_only_the_goal_itself_is_known(monkeypatch):
    monkeypatch.setenv(kairos.SETTING, "off")
    task = tank(6)
    found = TaskSearch(task).reachability(validate(task, plan("go, go")).states, AMPLE)
    assert [entry.reachable for entry in found] == [None, None, True]
    for system, can_install in (("linux", True), ("darwin", False), ("win32", False)):
        monkeypatch.setattr("planloop.search.solving.sys", SimpleNamespace(platform=system))
        assert ("pip install kairos-planner" in solve(task).summary) is can_install
    assert solve(blocks("ca b", "abc"), seconds=AMPLE).solvable


@needs_kairos
def test_an_endless_numeric_search_is_ended_by_work_and_not_by_the_clock():
    parity = """(:requirements :numeric-fluents) (:functions (x))
        (:action up :effect (increase (x) 2)) (:action down :effect (decrease (x) 4))"""
    task, budget = written(parity, "(= (x) 0)", "(= (x) 7)"), Budget.of_work(0.5)
    start = TaskSearch(task).from_start(budget)
    assert (start.reachable, budget.left, budget.timed_out) == (None, 0, False)


def random_numeric_task(seed):
    """Its states are few, as every action uses up some `time`. One fluent may start with no value."""
    chance = Random(seed)

    def amount():
        return chance.choice(["1", "2", "0.1", "0.3", "(x)", "(y)", "(z)", "(/ (x) 3)", "(+ (y) 0.2)"])

    def condition():
        test = f"({chance.choice(['<', '<=', '=', '>=', '>'])} ({chance.choice('xyz')}) {amount()})"
        return chance.choice([test, test, test, f"(not {test})", f"(or (p) {test})"])

    def update(name):
        effect = f"({chance.choice(['increase', 'decrease', 'assign', 'scale-up'])} ({name}) {amount()})"
        return chance.choice([effect, effect, f"(when {condition()} {effect})"])

    actions = "".join(
        f"(:action a{number} :precondition (and (> (time) 0) {chance.choice(['', condition()])}) :effect (and"
        f" (decrease (time) 1) {chance.choice(['', '(p)'])}"
        f" {' '.join(map(update, chance.sample('xyz', chance.randint(1, 2))))}))"
        for number in range(3)
    )
    head = "(:requirements :adl :numeric-fluents) (:predicates (p)) (:functions (x) (y) (z) (time))"
    init = f"(= (time) 3) (= (x) 0) (= (y) 1) {chance.choice(['', '(= (z) 2)'])}"
    return written(head + actions, init, f"(and {condition()} {condition()})")


def has_plan(world):
    if world.satisfies(world.task.goal):
        return True
    for step in world.applicable_steps():
        try:
            change = world.apply(step)
        except NumericError:
            continue
        found = has_plan(world)
        world.undo(change)
        if found:
            return True
    return False


@pytest.mark.slow
@needs_kairos
def test_no_claim_about_a_random_numeric_task_is_unsound():
    claims = []
    for seed in range(150):
        task = random_numeric_task(seed)
        claim = solve(task, seconds=AMPLE).solvable
        assert claim in (None, has_plan(World(task))), seed
        claims.append(claim)
    assert min(claims.count(True), claims.count(False)) >= 25


def test_the_command_prints_a_plan_that_validate_accepts(tmp_path, capsys):
    files = [str(DOMAINS / "blocksworld" / name) for name in ("domain.pddl", "problems/03-sussman.pddl")]
    assert main(["solve", *files, "--optimal", "--output", str(tmp_path / "plan")]) == 0
    printed = capsys.readouterr()
    assert printed.out == (tmp_path / "plan").read_text() and "None is shorter" in printed.err
    assert main(["validate", *files, str(tmp_path / "plan")]) == 0
    capsys.readouterr()
    assert main(["solve", files[0], files[1].replace("03-sussman", "09-unsolvable"), "--json"]) == 1
    data = json.loads(capsys.readouterr().out)
    assert (data["solvable"], data["plan"]) == (False, None) and "(on " in data["why"]
