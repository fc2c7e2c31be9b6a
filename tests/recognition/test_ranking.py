"""Goal ranking, and the guard on saying that a plan is heading somewhere else."""

from random import Random

import pytest

from planloop.diagnosis import analyse, solvability
from planloop.grounding import grounding
from planloop.parsing import parse_goal
from planloop.planning.formulas import conjuncts
from planloop.planning.plan import Plan, Step
from planloop.recognition import recognize
from planloop.search import TaskSearch
from planloop.validation import validate
from tests.support.random_tasks import random_task, random_walk
from tests.support.recognition import AMPLE, analysed, blocks, bundled, plan, written

BUNDLED = [
    ("blocksworld", "sussman"),
    ("blocksworld", "reverse"),
    ("blocksworld", "swap-bases"),
    ("logistics", "by-air"),
    ("gripper", "four-balls"),
    ("hanoi", "three-discs"),
    ("fuel", "fill-up-first"),
    ("sokoban", "round-the-corner"),
]


def solution(task):
    return solvability(TaskSearch(task), AMPLE)[0].witness


def chances(task, goals, steps):
    return recognize(task, [parse_goal(task, goal) for goal in goals], plan(steps))


def slips(task, steps, random):
    """The plan with one step dropped, moved, doubled or given a wrong object, or cut short."""
    place = random.randrange(len(steps) - 1)
    step, before, after = steps[place], steps[:place], steps[place + 1 :]
    position = random.randrange(len(step.args))
    other = random.choice(list(task.objects_of(task.domain.actions[step.action].parameters[position].types)))
    wrong = Step(step.action, (*step.args[:position], other, *step.args[position + 1 :]))
    yield from (before + after, (*before, after[0], step, *after[1:]), (*before, step, step, *after))
    yield from ((*before, wrong, *after), (*before, step))


def test_observations_with_gaps_point_to_their_goal():
    task = blocks("ab cd", "ac")
    found = chances(task, ["(on b d)", "(on d b)", "(and (on a c) (on c d))"], "stack d b")
    assert found[1] > 0.9 and sum(found) == pytest.approx(1)


def test_of_two_goals_that_fit_the_nearer_is_likelier():
    near, far = chances(blocks("a b c d", "ab"), ["(on c d)", "(and (on a b) (on b c) (on c d))"], "stack c d")
    assert near > far > 0.05


def test_malformed_steps_count_for_nothing_and_no_steps_leave_even_odds():
    task, goals = blocks("a b c", "ab"), ["(on a b)", "(on b c)"]
    assert chances(task, goals, "fly a, stack b, pick-up z, pick-up b") == chances(task, goals, "pick-up b")
    assert chances(task, goals, "") == [0.5, 0.5]
    assert chances(task, [], "pick-up b") == []


def test_a_step_that_can_never_run_still_shows_intent():
    task = bundled("fuel", "just-enough")
    assert chances(task, ["(van-at mill)", "(loaded parcel1)"], "drive depot mill level2 level1")[0] > 0.8


def test_goals_may_be_any_formula_and_one_out_of_reach_has_no_chance():
    task = bundled("fuel", "unsolvable")
    goals = ["(not (at parcel1 depot))", "(exists (?p - place) (and (van-at ?p) (not (pump ?p))))", "(pump mill)"]
    found = chances(task, goals, "load parcel1 depot")
    assert found[0] > found[1] > found[2] == 0
    assert chances(task, ["(pump farm)", "(pump mill)"], "load parcel1 depot") == [0.5, 0.5]


def test_a_task_too_large_to_ground_is_ranked_by_the_goal_parts_achieved(monkeypatch):
    monkeypatch.setattr(grounding, "MAX_ROWS", 3)
    assert chances(blocks("a b c", "ab"), ["(on a b)", "(on b c)"], "stack b c")[1] > 0.8


def test_the_ranking_moves_step_by_step_among_the_given_goals():
    task = blocks("a b c", "abc")
    given = parse_goal(task, "(and (on c b) (on b a))")
    ranking = analysed(task, "pick-up b, stack b a, pick-up c, stack c b", goals=[task.goal, given]).ranking
    assert [(each.goal, each.origin) for each in ranking.candidates] == [(task.goal, "true"), (given, "given")]
    assert ranking.seen == (0, 1, 2, 3, 4) and ranking.heading_for == 1
    rival = [row[1] for row in ranking.chances]
    assert rival == sorted(rival) and rival[0] == 0.5 and rival[-1] > 0.99


def test_a_valid_plan_never_heads_elsewhere():
    tasks = [bundled(*names) for names in BUNDLED] + [random_task(seed) for seed in range(60)]
    ranked = 0
    for number, task in enumerate(tasks):
        search = TaskSearch(task)
        for length in (0, 3, 12):
            wandering = validate(task, random_walk(task, length, number))
            ending = search.reachability(wandering.states, AMPLE)[-1].witness
            if ending is not None and (steps := wandering.plan.steps + ending.steps):
                assert analyse(search, validate(task, Plan(steps)), seconds=AMPLE).ranking.heading_for is None
                ranked += 1
    assert ranked >= 80


def test_a_plan_with_one_slip_rarely_heads_elsewhere():
    alarms = []
    for names in BUNDLED:
        task, random = bundled(*names), Random(0)
        search, steps = TaskSearch(task), solution(task).steps
        for slipped in {each for _ in range(4) for each in slips(task, steps, random)}:
            validation = validate(task, Plan(slipped))
            if not validation.valid:
                alarms.append(analyse(search, validation, seconds=AMPLE).ranking.heading_for is not None)
    assert len(alarms) >= 80 and sum(alarms) <= 0.05 * len(alarms)


@pytest.mark.parametrize(
    ("towers", "wanted", "built", "origin"),
    [
        ("a b", "ab", "ba", "swapped"),
        ("ca b", "abc", "cba", "swapped"),
        ("ab cd", "dacb", "bcad", "swapped"),
        ("a b c d e", "abcde", "ca ebd", "achieved"),
    ],
)
def test_a_plan_for_another_goal_is_said_to_head_for_it(towers, wanted, built, origin):
    other = blocks(towers, built)
    ranking = analysed(blocks(towers, wanted), solution(other)).ranking
    chosen = ranking.candidates[ranking.heading_for]
    assert (set(conjuncts(chosen.goal)), chosen.origin) == (set(conjuncts(other.goal)), origin)


def test_a_plan_that_only_stops_early_is_on_its_way():
    task = bundled("logistics", "by-air")
    ranking = analysed(task, Plan(solution(task).steps[:3])).ranking
    assert ranking.heading_for is None


@pytest.mark.parametrize("steps", ["pick-up b", "pick-up b, put-down b", "put-down b"])
def test_goals_that_the_steps_support_equally_come_out_equal(steps):
    task, mirrored = blocks("a b c", "abc"), "(and (on c b) (on b a))"
    one, other = chances(task, ["(and (on a b) (on b c))", mirrored], steps)
    assert one == pytest.approx(other)
    for one, other in analysed(task, steps, goals=[parse_goal(task, mirrored)]).ranking.chances:
        assert one == pytest.approx(other)


def test_the_order_of_the_objects_only_breaks_ties_between_relaxed_plans():
    swap = str.maketrans("abcde", "edcba")
    towers, goals, steps = "ab cd e", ["dab", "bde", "ceb"], [("unstack", "cd"), ("stack", "de"), ("pick-up", "b")]

    def ranked(rename):
        task = blocks(rename(towers), "ab")
        observed = Plan(tuple(Step(action, tuple(rename(args))) for action, args in steps))
        return recognize(task, [blocks(rename(towers), rename(goal)).goal for goal in goals], observed)

    assert ranked(str) == pytest.approx(ranked(lambda text: text.translate(swap)), abs=0.01)


def test_timed_steps_point_to_the_goal_that_they_prepare():
    kitchen = """(:requirements :durative-actions) (:predicates (chopped ?x) (cooked ?x) (hot))
        (:durative-action heat :duration (= ?duration 9) :effect (and (at start (hot)) (at end (not (hot)))))
        (:durative-action chop :parameters (?x) :duration (= ?duration 1) :effect (at end (chopped ?x)))
        (:durative-action cook :parameters (?x) :duration (= ?duration 5)
          :condition (and (at start (chopped ?x)) (over all (hot))) :effect (at end (cooked ?x)))"""
    task = written(kitchen, "", "(cooked soup)", "soup rice")
    assert chances(task, ["(cooked soup)", "(cooked rice)"], "chop rice")[1] == pytest.approx(0.88, abs=0.01)


def test_steps_that_move_a_number_point_to_the_goal_that_wants_it():
    counter = """(:requirements :numeric-fluents) (:functions (x))
        (:action up :effect (increase (x) 1)) (:action down :effect (decrease (x) 1))"""
    task = written(counter, "(= (x) 0)", "(> (x) 0)")
    near, far, away = chances(task, ["(= (x) 2)", "(>= (x) 8)", "(< (x) -3)"], "up, up")
    assert near > far > away
