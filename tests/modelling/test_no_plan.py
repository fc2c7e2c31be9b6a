"""Why a task has no plan, and the warnings that need search."""

import re
from itertools import product

import pytest

from planloop.bundled import bundled_problems
from planloop.modelling import deep_warnings, diagnose, explain_no_plan
from planloop.parsing import parse_task
from planloop.planning.formulas import And
from planloop.planning.task import TaskSource
from planloop.planning.world import World
from planloop.search import solve
from planloop.validation import validate
from tests.support.random_tasks import state_graph
from tests.support.slips import (
    BAKERY,
    FORGETS_CLEAR,
    GRIPPER,
    HAULAGE,
    STAYS_BEHIND,
    SUSSMAN,
    plan_of,
    slipped,
    written_random_task,
)

NEVER_ARRIVES = ("(and (robot-in ?to) (not", "(and (not")


def test_the_chain_leads_from_the_goal_to_what_is_missing_line_by_line():
    task = slipped(GRIPPER, NEVER_ARRIVES)
    why = explain_no_plan(task)
    assert why.summary == (
        "The goal needs (at ball1 hall), which takes a step such as (drop ball1 hall left), which needs "
        "(robot-in hall), which is not in :init and which no action adds."
    )
    lines = [getattr(task.source, link.file).splitlines()[link.line - 1] for link in why.links]
    assert [
        text in line for text, line in zip(["(at ball1 hall)", "(robot-in ?room)", ":init"], lines, strict=True)
    ] == [True] * 3


@pytest.mark.parametrize(
    ("name", "slips", "ending", "fix"),
    [
        (
            SUSSMAN,
            [FORGETS_CLEAR],
            "to hold already: a circle.",
            "Add (clear ?y) to the effect of unstack",
        ),
        (GRIPPER, [NEVER_ARRIVES], "no action adds.", "Add (robot-in ?to) to the effect of move"),
        (
            GRIPPER,
            [("(robot-in kitchen) ", "")],
            r"exactly one \(robot-in _\) fact holds, but :init has none.",
            "Add (robot-in ",
        ),
        (
            "blocksworld/09-unsolvable",
            [],
            r"exclude each other: \(on a b\) and \(on b a\).",
            "Remove (on a b) from the goal",
        ),
        ("fuel/05-unsolvable", [], r"never hold together: .*\(pump mill\), .* no action adds.", "Add (pump mill)"),
    ],
)
def test_the_reason_and_the_first_fix(name, slips, ending, fix):
    task = slipped(name, *slips)
    assert re.search(f"({ending})$", explain_no_plan(task).summary)
    fixes = diagnose(task)
    assert fix in fixes[0].summary
    assert all(solve(parse_task(each.source), seconds=60).solvable for each in fixes)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "slips", "reason", "fix"),
    [
        ("haulage/05-unsolvable", [], "if drive did not need (>= (fuel ?truck)", "to (= (fuel truck1) 75)"),
        (HAULAGE, [("(= (distance farm mill) 35)", "")], ":init gives (distance farm mill) no value", "mill) 35)"),
        (
            BAKERY,
            [("(at start (hot ?oven)) ", "")],
            "(hot oven1), but :init has no hot facts at all",
            "the at start effect of fire",
        ),
    ],
)
def test_numbers_and_time_are_explained_too(name, slips, reason, fix):
    pytest.importorskip("kairos")
    task = slipped(name, *slips)
    assert reason in explain_no_plan(task).summary
    assert fix in diagnose(task)[0].summary


def test_of_many_goals_only_those_that_conflict_are_named():
    task = slipped(SUSSMAN, ("(on b c)", "(on b c) (handempty) (on c a)"))
    assert list(map(str, explain_no_plan(task).goals)) == ["(on a b)", "(on b c)", "(on c a)"]


def test_the_set_of_goals_that_conflict_is_the_smallest():
    domain = """(define (domain shop) (:predicates (coin ?c) (has ?x) (takes ?x ?c))
      (:action buy :parameters (?c ?x) :precondition (and (coin ?c) (takes ?x ?c))
        :effect (and (not (coin ?c)) (has ?x))))"""
    takes = [*product("abc", "uv"), *product("defg", "xyz")]
    init = [f"(coin {coin})" for coin in "uvxyz"] + [f"(takes {ware} {coin})" for ware, coin in takes]
    problem = f"""(define (problem p) (:domain shop) (:objects a b c d e f g u v x y z) (:init {" ".join(init)})
      (:goal (and (has a) (has b) (has c) (has d) (has e) (has f) (has g))))"""
    why = explain_no_plan(parse_task(TaskSource(domain, problem)))
    assert why.summary == "These goals cannot all be met together: (has a), (has b) and (has c)."


def test_a_task_with_a_plan_gets_no_fix():
    assert diagnose(slipped(SUSSMAN)) == []


@pytest.mark.parametrize("seed", range(40))
def test_in_a_random_task_what_is_called_impossible_is(seed):
    task = written_random_task(seed)
    worlds = [World(task, state) for state in state_graph(task)]
    running = {step.action for world in worlds for step in world.applicable_steps()}
    warned = [re.match(r"'(.*)' can never run", each.cause) for each in task.warnings + deep_warnings(task)]
    assert running.isdisjoint(match[1] for match in warned if match)
    if not any(world.holds(task.goal) for world in worlds):
        why = explain_no_plan(task)
        assert not any(world.holds(And(tuple(why.goals))) for world in worlds)


@pytest.mark.parametrize(
    ("name", "slip", "outcome", "missing"),
    [
        (GRIPPER, STAYS_BEHIND, "both (robot-in hall) and (robot-in kitchen) hold", "(not (robot-in ?from))"),
        (SUSSMAN, FORGETS_CLEAR, "none holds for a", "(clear ?y)"),
        (GRIPPER, (" (not (free ?gripper))", ""), "and (free ", "(not (free ?gripper))"),
    ],
)
def test_a_broken_invariant_comes_with_a_plan_that_shows_it(name, slip, outcome, missing):
    task = slipped(name, slip)
    (warning,) = (each for each in deep_warnings(task) if "invariant" in each.cause)
    assert outcome in warning.cause
    assert warning.cause.endswith(f"Is {missing} missing from its effect?")
    assert validate(task, plan_of(task, re.search(r"After (.*?\)),", warning.cause)[1])).feasible
    assert ":effect" in task.source.domain.splitlines()[warning.line - 1]


def test_an_action_that_needs_two_rival_facts_can_never_run():
    task = slipped(SUSSMAN, ("(and (holding ?x) (clear ?y))", "(and (holding ?x) (clear ?y) (handempty))"))
    causes = [each.cause for each in deep_warnings(task)]
    assert any(re.match(r"'stack' can never run.*\(handempty\) and .* never hold together", cause) for cause in causes)


@pytest.mark.parametrize("name", [name for name in bundled_problems() if "/02" in name])
def test_a_sound_task_draws_no_deep_warning(name):
    assert deep_warnings(parse_task(bundled_problems()[name].source)) == ()


def test_a_goal_out_of_reach_is_warned_of_on_its_line():
    task = slipped(GRIPPER, ("(at ball1 kitchen) ", ""))
    warning, _ = deep_warnings(task)
    assert warning.cause.startswith("The task has no plan. The goal needs (at ball1 hall)")
    assert warning.cause.endswith(":init has none for ball1.")
    assert "(at ball1 hall)" in task.source.problem.splitlines()[warning.line - 1]


def test_two_towers_are_not_taken_for_one_clear_top_too_many():
    problem = """(define (problem two-pegs) (:domain hanoi) (:objects d - disc left right - peg)
      (:init (on d left) (clear d) (clear right) (smaller d left) (smaller d right)) (:goal (on d right)))"""
    hanoi = next(each.source for name, each in bundled_problems().items() if name.startswith("hanoi/"))
    assert deep_warnings(parse_task(TaskSource(hanoi.domain, problem))) == ()
