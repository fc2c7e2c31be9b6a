"""Nothing calls a task unsolvable that has a valid plan, and the proofs that are sound are still found."""

import re
from dataclasses import replace
from itertools import accumulate
from random import Random

import pytest

from planloop.budget import Budget
from planloop.diagnosis import Unsolvable
from planloop.parsing import parse_task
from planloop.planning.plan import Plan
from planloop.planning.world import World
from planloop.reading import read_plan
from planloop.search import kairos, solve
from planloop.search.abstractions import without_numbers, without_time
from planloop.search.proofs import classical_search_fails, misses_a_deadline, no_state_is_a_goal
from planloop.structure import invariants_of
from planloop.validation import NeverHolds, validate
from tests.support.planted import Planted
from tests.support.recognition import AMPLE, analysed, bundled, written

needs_kairos = pytest.mark.skipif(kairos.find_kairos() is None, reason="Kairos is not installed")

TIMED = "(:requirements :adl :durative-actions :timed-initial-literals :numeric-fluents)"
PUMPS = f"""{TIMED} (:predicates (done)) (:functions (pressure) (pumps))
    (:durative-action pump :duration (= ?duration 5) :condition (at start (>= (pumps) 1))
      :effect (and (at start (decrease (pumps) 1)) (at start (increase (pressure) 1))
                   (at end (increase (pumps) 1)) (at end (decrease (pressure) 1))))
    (:durative-action flush :duration (= ?duration 1) :condition (over all (>= (pressure) 2))
      :effect (at end (done)))"""
WARD = f"""{TIMED} (:predicates (day) (night) (done))
    (:durative-action treat :duration (= ?duration 5) :condition (over all (or (day) (night)))
      :effect (at end (done)))"""
SAVING = """(:requirements :numeric-fluents) (:functions (sum) (days))
    (:action save :precondition (< (days) 3) :effect (and (increase (days) 1) (increase (sum) 0.1)))"""
COUNTING = SAVING.replace("0.1", "1")
ERRANDS = f"""{TIMED} (:predicates (free) (coin) (bread) (milk)) (:functions (fuel) (trips))
    (:durative-action buy-bread :duration (= ?duration 1) :condition (at start (coin))
      :effect (and (at start (not (coin))) (at end (bread))))
    (:durative-action buy-milk :duration (= ?duration 1) :condition (at start (coin))
      :effect (and (at start (not (coin))) (at end (milk))))
    (:durative-action drive :duration (= ?duration 3) :condition (and (at start (free)) (at start (>= (fuel) 2)))
      :effect (and (at start (not (free))) (at start (decrease (fuel) 2))
                   (at end (free)) (at end (increase (trips) 1))))"""


@needs_kairos
@pytest.mark.parametrize(
    ("domain", "init", "goal", "steps"),
    [
        (PUMPS, "(= (pressure) 0) (= (pumps) 2)", "(done)", "0: (pump) [5]\n1: (pump) [5]\n2: (flush) [1]"),
        (WARD, "(day) (at 2 (night)) (at 3 (not (day))) (at 6 (not (night)))", "(done)", "0: (treat) [5]"),
        (WARD, "(day) (at 4.9995 (not (day)))", "(done)", "0: (treat) [4.9992]"),
        (SAVING, "(= (days) 0) (= (sum) 100000000.1)", "(= (sum) 100000000.4)", "(save)\n" * 3),
        (COUNTING, f"(= (days) 0) (= (sum) {2**53})", f"(> (sum) {2**53 + 2})", "(save)\n" * 3),
    ],
    ids=["a step overlaps itself", "a disjunction over all", "within the tolerance", "large sums", "large counts"],
)
def test_a_plan_that_kairos_cannot_see_is_not_ruled_out(domain, init, goal, steps):
    task = written(domain, init, goal)
    assert validate(task, read_plan(task, steps)).valid
    found = solve(task, seconds=AMPLE)
    assert found.solvable or found.summary.startswith("It is unknown whether there is a plan: the planner Kairos ")


@needs_kairos
@pytest.mark.parametrize(
    ("domain", "init", "goal"),
    [
        (WARD, "(at 2 (not (day)))", "(done)"),
        (ERRANDS, "(coin)", "(and (bread) (milk))"),
        (ERRANDS, "(free) (= (fuel) 5) (= (trips) 0)", "(>= (trips) 3)"),
        (ERRANDS, "(free) (= (fuel) 5.5) (= (trips) 0)", "(>= (trips) 3)"),
        (SAVING, "(= (days) 0) (= (sum) 100000000.1)", "(= (sum) 100000000.5)"),
    ],
    ids=["a missing fact", "one coin for two things", "too little fuel", "in fractions", "large sums"],
)
def test_a_task_that_has_no_plan_at_any_timing_is_proved_so(domain, init, goal):
    assert solve(written(domain, init, goal), seconds=AMPLE).solvable is False


RELAY = f"""{TIMED} (:predicates (open) (at ?p) (road ?p ?q)) (:functions (far ?p ?q))
    (:durative-action go :parameters (?p ?q) :duration (>= ?duration (far ?p ?q))
      :condition (and (at start (at ?p)) (at start (road ?p ?q)) (WHEN (open)))
      :effect (and (at start (not (at ?p))) (at end (at ?q))))"""


@pytest.mark.parametrize("seed", range(30))
def test_a_deadline_is_proved_missed_only_if_no_hurry_meets_it(seed):
    """The plan is as quick as the tolerance allows, and the window closes just after the plan last needs it."""
    random, when = Random(seed), ("at start", "over all", "at end")[seed % 3]
    lengths, opens = [random.randint(2, 9) for _ in range(random.randint(2, 4))], random.randint(1, 3)
    roads = " ".join(f"(road p{n} p{n + 1}) (= (far p{n} p{n + 1}) {far})" for n, far in enumerate(lengths))
    starts = list(accumulate((far - 0.0007 for far in lengths), initial=opens + 0.0002))
    steps = "\n".join(f"{starts[n]:.4f}: (go p{n} p{n + 1}) [{far - 0.0009:.4f}]" for n, far in enumerate(lengths))
    needed = starts[-2] + 0.0002 if when == "at start" else starts[-1]

    def closing_at(time):
        init = f"(at p0) {roads} (at {opens} (open)) (at {time:.4f} (not (open)))"
        return written(RELAY.replace("WHEN", when), init, f"(at p{len(lengths)})", "p0 p1 p2 p3 p4")

    task = closing_at(needed)
    assert validate(task, read_plan(task, steps)).valid and not misses_a_deadline(task, Budget.of_work(1))
    assert misses_a_deadline(closing_at(needed - 0.5 if when == "at start" else sum(lengths) - 0.5), Budget.of_work(1))


@needs_kairos
def test_a_shop_that_closes_before_the_loaf_is_baked_is_proved_to():
    source = bundled("bakery", "opening-time").source
    early = re.sub(
        r"\(at [\d.]+ (\(not )?\(shop-open\)",
        lambda at: f"(at {12 if at[1] else 2} {at[1] or ''}(shop-open)",
        source.problem,
    )
    assert (
        early != source.problem and solve(parse_task(replace(source, problem=early)), seconds=AMPLE).solvable is False
    )


@needs_kairos
def test_the_truck_that_runs_out_of_fuel_is_proved_to():
    assert solve(bundled("haulage", "unsolvable"), seconds=AMPLE).solvable is False


@pytest.mark.parametrize("seed", range(60))
def test_no_abstraction_or_invariant_rules_out_a_planted_plan(seed):
    planted = Planted(seed)
    task = planted.task(planted.reached_goal())
    validation = validate(task, read_plan(task, planted.plan))
    assert validation.valid
    untimed = without_time(task) if task.temporal else task
    assert not classical_search_fails(without_numbers(untimed), Budget.of_work(0.2))
    assert not no_state_is_a_goal(untimed, Budget.of_work(0.05))
    assert not misses_a_deadline(task, Budget.of_work(0.2))
    for group in invariants_of(task).groups:
        assert all(sum(fact in group for fact in state) <= 1 for state in validation.states)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(60))
def test_no_analysis_rules_out_a_planted_plan(seed):
    planted = Planted(seed)
    task = planted.task(planted.reached_goal())
    whole = validate(task, read_plan(task, planted.plan))
    analysis = analysed(task, Plan(whole.plan.steps[:2]), seconds=0.1)
    on_the_way = analysis.distances[: 1 if task.temporal else 3]
    assert all(entry.reachable is not False for entry in on_the_way)
    assert not any(isinstance(finding, Unsolvable) for finding in analysis.findings)
    for cause in analysis.causes:
        if isinstance(cause, NeverHolds):
            assert not any(World(task, state).holds(cause.condition) for state in whole.states)
