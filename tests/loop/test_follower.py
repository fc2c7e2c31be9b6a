"""The goal-blind follower: how far hints alone carry a planner that cannot plan."""

import pytest

from planloop.language import STRATEGIES
from planloop.loop.controls import FollowerPlanner
from tests.support.recognition import blocks
from tests.support.runs import bundled_task, play


def solved(strategy):
    return sum(play(FollowerPlanner(), feedback=strategy, seed=seed, max_iterations=10).solved for seed in range(8))


@pytest.mark.slow
def test_the_distance_is_an_oracle_and_the_state_is_none():
    assert solved("recognizer") >= 6 and solved("state") <= 1


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("style", ["words", "both"])
def test_it_plays_under_every_strategy_and_repeats_itself_from_a_seed(strategy, style):
    first, second = (
        play(FollowerPlanner(), feedback=strategy, style=style, seed=3, max_iterations=3) for _ in range(2)
    )
    assert [each.plan for each in first.iterations] == [each.plan for each in second.iterations]
    assert first.iterations[0].verdict.feasible and first.origin.kind == "follower"
    assert strategy == "slip" or all(each.verdict.feasible for each in first.iterations)


@pytest.mark.slow
def test_without_search_behind_the_feedback_its_plans_owe_nothing_to_the_goal():
    runs = [
        play(FollowerPlanner(), blocks("ca db e", goal), feedback="state", seed=1, max_iterations=3)
        for goal in ("abcde", "edcba")
    ]
    assert [each.plan for each in runs[0].iterations] == [each.plan for each in runs[1].iterations]


@pytest.mark.slow
@pytest.mark.parametrize(("domain", "problem"), [("haulage", "01-one-crate"), ("bakery", "01-one-loaf")])
def test_its_steps_are_legal_with_numbers_and_time(domain, problem):
    run = play(FollowerPlanner(), bundled_task(domain, problem), feedback="cause", seed=1, max_iterations=2)
    assert all(each.verdict.feasible for each in run.iterations)
