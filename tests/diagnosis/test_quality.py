"""How good a valid plan is, and what a model is told of that."""

from itertools import compress

import pytest

from planloop import explain
from planloop.language import wording_of
from planloop.language.feedback import write_improvement
from planloop.planning.plan import Plan
from planloop.reading import read_plan
from planloop.search import is_better
from planloop.validation import validate
from tests.diagnosis.brute_force import broken_plan
from tests.support.random_tasks import random_task, true_distances
from tests.support.runs import bundled_task
from tests.support.wording import plan, sussman, task_of

WANDERING = plan("pick-up b, put-down b, unstack c a, put-down c, pick-up b, stack b c, pick-up a, stack a b")
ROUNDABOUT = plan("unstack c a, stack c b, unstack c b, put-down c, pick-up b, stack b c, pick-up a, stack a b")


def told(strategy, steps=WANDERING):
    why = explain(sussman(), steps)
    return write_improvement(wording_of(why.task), strategy, why.validation, why.analysis).splitlines()[1:-1]


@pytest.mark.parametrize("seed", range(40))
def test_the_rating_is_true_of_a_random_task(seed):
    task = random_task(seed)
    if (valid := explain(task, broken_plan(task, seed)).repair) is not None:
        why = explain(task, valid)
        rating = why.analysis.optimality
        assert rating.proved and rating.best == pytest.approx(true_distances(task)[why.validation.states[0]])
        assert validate(task, rating.cheaper if rating.best < rating.cost else valid).cost == rating.best
        kept = (number not in rating.needless for number in range(1, len(valid) + 1))
        assert validate(task, Plan(tuple(compress(valid, kept)))).valid


def test_the_summary_gives_the_optimum_and_the_needless_steps():
    ending = "it takes 8 steps, and a shortest plan takes 6 steps. Steps 1 and 2 can be left out."
    assert explain(sussman(), WANDERING).summary.endswith(ending)


def test_a_strategy_tells_no_more_of_a_better_plan_than_it_reveals():
    assert told("none") == []
    assert told("binary") == told("state") == told("cause") == ["A shorter plan exists."]
    assert told("recognizer")[1:] == ["The shortest one known has 6 steps.", "Steps 1 and 2 can be left out."]
    assert "2" in told("recognizer", ROUNDABOUT)[2]
    assert told("recognizer", Plan(WANDERING.steps[2:])) == []


def test_a_metric_may_be_maximized():
    domain = """(:requirements :numeric-fluents) (:predicates (done)) (:functions (cash))
        (:action finish :effect (done)) (:action waste :effect (decrease (cash) 3))
        (:action earn :precondition (not (done)) :effect (increase (cash) 1))"""
    task = task_of(domain, "", "(= (cash) 5)", "(done)", metric="(:metric maximize (cash))")
    rating = explain(task, plan("earn, waste, finish")).analysis.optimality
    assert (rating.cost, rating.best, rating.needless, rating.proved) == (3, 6, (2,), False)
    assert is_better(task, rating.best, rating.cost)


def test_a_timed_plan_is_beaten_by_an_earlier_end_but_not_by_narrower_gaps():
    task = bundled_task("bakery", "01-one-loaf")
    tight = "0: (knead rye ada)\n10: (fire oven1) [20.1]\n10.05: (bake rye oven1)"
    assert explain(task, read_plan(task, tight)).analysis.optimality.cheaper is None
    late = explain(task, read_plan(task, "0: (knead rye ada)\n50: (fire oven1) [25]\n51: (bake rye oven1)"))
    assert validate(task, late.analysis.optimality.cheaper).makespan < 50
