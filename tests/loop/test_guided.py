import math
from dataclasses import replace
from itertools import repeat

import pytest

import planloop
from planloop.importing.judging import judged_run
from planloop.loop import RandomPlanner, task_of
from planloop.loop.guidance import guide, nearest_state
from planloop.planning.plan import Plan
from planloop.search import Reachability
from tests.support.llama import tiny_model_spec
from tests.support.runs import SUSSMAN_BLOCKED, SUSSMAN_SOLUTION, bundled_task, play, replayed


def names(steps):
    return [str(step) for step in steps]


def test_the_prefix_nearest_the_goal_is_kept_and_the_answer_continues_it():
    rest = "(pick-up b)\n(stack b c)\n(pick-up a)\n(stack a b)"
    run = replayed([SUSSMAN_BLOCKED, rest], feedback="guided")
    assert run.solved
    assert run.assisted
    assert str(run.iterations[1].plan) == SUSSMAN_SOLUTION
    assert (run.iterations[1].kept, run.iterations[1].aids) == (2, ("kept-prefix",))
    assert [step.span is None for step in run.iterations[1].plan] == [True] * 2 + [False] * 4


def test_steps_tried_in_vain_are_no_longer_offered():
    run = replayed([SUSSMAN_BLOCKED, "(pick-up c)"], feedback="guided")
    guidance = guide(bundled_task(), run.iterations)
    assert names(guidance.tried) == ["(pick-up a)", "(pick-up c)"]
    assert names(guidance.offered) == ["(pick-up b)"]


def test_an_unreadable_answer_does_not_lose_the_kept_steps():
    run = replayed([SUSSMAN_BLOCKED, "Hmm, tricky."], feedback="guided")
    assert names(guide(bundled_task(), run.iterations).kept) == ["(unstack c a)", "(put-down c)"]


def test_an_empty_answer_is_unreadable_even_after_kept_steps():
    assert replayed([SUSSMAN_BLOCKED, ""], feedback="guided").iterations[1].verdict.category == "unreadable"


def test_a_plan_that_passed_through_the_goal_needs_no_further_call():
    run = replayed([SUSSMAN_SOLUTION + "\n(unstack a b)"], feedback="guided")
    assert run.solved
    assert (run.iterations[1].messages, run.iterations[1].kept) == ((), 6)


def test_a_dead_end_is_never_kept_and_unknown_states_are():
    dead, unknown = Reachability(False, math.inf), Reachability()
    assert nearest_state([unknown, unknown, dead]) == 1
    assert nearest_state([Reachability(True, 2, 2, Plan())] * 3) == 0
    assert nearest_state([dead, dead]) == 0


@pytest.mark.parametrize(
    "problem", [("blocksworld", "03-sussman"), ("fuel", "01-just-enough"), ("courier", "01-short-cut")]
)
def test_search_alone_solves_small_tasks_under_guided(problem):
    run = play(RandomPlanner(), bundled_task(*problem), feedback="guided", seed=1, max_iterations=60)
    assert run.solved
    assert run.origin.kind == "random"


def test_the_random_planner_follows_its_seed():
    plans = [[it.plan for it in play(RandomPlanner(), seed=seed, max_iterations=2).iterations] for seed in (1, 1, 2)]
    assert plans[0] == plans[1] != plans[2]


@pytest.mark.llama
def test_the_loop_on_a_real_model():
    run = planloop.refine(bundled_task("blocksworld", "02-tower"), tiny_model_spec(), seed=1, max_iterations=30)
    first, *later = run.iterations
    assert run.solved
    assert (run.origin.kind, first.aids) == ("live", ("well-formed",))
    assert first.completion.completion_tokens > 0
    for iteration in later:
        assert iteration.verdict.category in ("valid", "goal", "precondition")
        assert iteration.verdict.failed_step in (None, len(iteration.plan)), "the stream is cut at the failure"
        assert iteration.verdict.failed_step != iteration.kept + 1, "the first new step is legal"


def test_a_goal_that_holds_from_the_start_is_solved_by_keeping_no_step():
    source = bundled_task().source
    task = task_of(replace(source, problem=source.problem.partition("(:goal")[0] + "(:goal (on c a)))"))
    run = replayed(["(unstack c a)"], task, feedback="guided")
    assert (run.outcome, len(run.iterations), run.iterations[1].plan) == ("solved", 2, Plan())
    assert judged_run(task, run, repeat(1), trusted=False).outcome == "solved"
