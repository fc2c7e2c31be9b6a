import random
from dataclasses import replace

import pytest

from planloop.parsing import parse_task
from planloop.planning.expressions import DURATION
from planloop.planning.formulas import Comparison
from planloop.planning.plan import Happening, Plan, Step
from planloop.planning.task import TaskSource
from planloop.validation import (
    BrokenInvariant,
    CausalLink,
    Destroyed,
    Interference,
    MissingTime,
    NeverHeld,
    NumericFault,
    UnknownAction,
    UnmetPrecondition,
    WrongDuration,
    causal_links,
    find_causes,
    separated,
    validate,
)
from tests.support.pddl import DARKROOM, DARKROOM_PROBLEM, fact, plan_of, task_of, term

GOOD = ("0: dim [3]", "0: expose cat [3]", "3.001: fix cat [2]")
TASK = task_of(DARKROOM, DARKROOM_PROBLEM)


def run(*steps, task=TASK):
    return validate(task, plan_of(*steps))


def failure(*steps):
    (found,) = run(*steps).failures
    return found.number, found.time, found.fault


def test_a_timed_plan_is_a_sequence_of_happenings():
    result = run(*GOOD[::-1])
    assert result.valid and (result.makespan, result.cost) == (5.001, 11.001)
    assert [tuple(each[:3]) for each in result.happenings] == [
        *[(0, 2, "start"), (0, 3, "start"), (3, 2, "end"), (3, 3, "end")],
        *[(3.001, 1, "start"), (5.001, 1, "end")],
    ]
    assert (result.ran, result.happenings_of(3), result.happenings[4].step) == (6, (1, 3), 1)
    assert [fact("dark") in state for state in result.states] == [False, False, True, True, False, False, False]


def test_a_plan_without_time_has_a_happening_for_each_step():
    result = validate(task_of(), plan_of("walk hall study", "sleep"))
    assert result.happenings == (Happening(1, 1), Happening(2, 2))
    assert (result.ran, result.makespan, result.schedule, result.sequenced) == (1, None, result.plan, False)


def test_a_start_and_an_end_condition():
    number, time, fault = failure("1: fix cat [2]")
    assert (number, time, fault.when, fault.unmet[0].part) == (1, 1, "start", fact("exposed cat"))
    late = ("28: dim [5]", "28: expose cat [3]")
    number, time, fault = failure(*late)
    assert (number, time, type(fault), fault.when) == (2, 31, UnmetPrecondition, "end")
    assert find_causes(TASK, run(*late)) == (Destroyed(fact("power"), 0),)


def test_an_over_all_condition_names_the_step_that_broke_it():
    result = run("0: dim [9]", "1: expose cat [3]", "2: peek")
    (found,) = result.failures
    assert (found.number, found.time) == (2, 2) and fact("dark") not in result.states[-1]
    assert found.fault == BrokenInvariant(result.unmet_preconditions, Happening(2, 3), 1, 4)
    assert find_causes(TASK, result) == (Destroyed(fact("dark"), 3),)
    assert causal_links(TASK, result)[-1] == CausalLink(1, fact("dark"), 2, broken_by=3)
    assert failure("0: dim [2]", "0: expose cat [3]")[2].by == Happening(2, 1, "end")
    assert failure("0: expose cat [3]")[2].by is None


@pytest.mark.parametrize(
    ("step", "fault"),
    [
        ("0: expose cat [3.002]", WrongDuration(3.002, Comparison("=", DURATION, term("exposure cat")), 3)),
        ("0: dim [21]", WrongDuration(21, Comparison("<=", DURATION, 20), 20)),
        ("0: dim", WrongDuration(None, Comparison(">=", DURATION, 1), 1)),
        ("0: expose owl [1]", NumericFault(term("exposure owl"), "undefined-value")),
        ("0: wash [1]", UnknownAction("wash")),
        ("dim [1]", MissingTime()),
        ("-1: dim [1]", MissingTime()),
    ],
)
def test_a_faulty_step(step, fault):
    result = run(step, "9: peek")
    assert (result.failed_step, result.failures[0].fault, result.ran) == (1, fault, 0)
    assert result.happenings[-1].step in (1, 2) and all(each.time is not None for each in result.schedule)


def test_a_missing_duration_comes_from_the_domain():
    result = run("0: dim [9]", "0: expose dog", "5: expose cat", "8.5: fix cat")
    assert result.valid and [step.duration for step in result.schedule] == [9, 4.5, 3, 2]


def test_a_plan_with_no_times_runs_one_step_after_another():
    task = task_of(DARKROOM, DARKROOM_PROBLEM.replace("(idle)", "(idle) (dark)"))
    result = run("expose cat", "peek", "fix cat", task=task)
    assert result.valid and result.sequenced and not run(*GOOD).sequenced
    assert str(result.schedule) == "0.000: (expose cat) [3.000]\n3.001: (peek)\n3.002: (fix cat) [2.000]"
    assert validate(task, result.schedule).states == result.states


def test_steps_that_touch_interfere_and_can_be_separated():
    result = run("0: dim [7.5]", "0: expose dog", "4.5: expose cat", "7.5: fix cat")
    assert result.failures[0].fault == Interference(Happening(4.5, 2, "end"), Happening(4.5, 3, "start"), fact("idle"))
    # The light must stay dim for all of both exposures and the gap, which no shift can give.
    assert separated(TASK, result) is None
    plan = separated(TASK, run("0: dim [8]", "0: expose dog", "4.5: expose cat", "7.5: fix cat", "20: fix dog"))
    assert [step.time for step in plan] == [0, 0, 4.501, 7.502, 20]


def test_separation_keeps_a_step_inside_the_one_that_it_needs():
    plan = separated(TASK, run("0: dim [4.5]", "0: expose dog", "4.5: expose cat", "4.5: dim [3]", "7.5: fix cat"))
    assert [step.time for step in plan] == [0, 0, 4.501, 4.501, 7.502]


def test_a_real_conflict_is_not_called_a_missing_gap():
    result = run("0: dim [9]", "0: expose cat", "0: expose dog", "6: fix cat")
    assert isinstance(result.failures[0].fault, Interference) and separated(TASK, result) is None


def test_a_step_can_interfere_with_a_timed_literal():
    number, _, fault = failure("37: dim [3]", "37: expose cat")
    assert (number, fault.first.part, fault.subject) == (2, "timed", fact("power"))


def test_the_tolerance_is_a_setting():
    wide = parse_task(TaskSource(DARKROOM, DARKROOM_PROBLEM, tolerance=0.1))
    assert isinstance(run(*GOOD, task=wide).failures[0].fault, Interference)
    assert separated(wide, run(*GOOD, task=wide))[2].time == 3.1
    assert run("0: dim [4]", "0: expose cat [3.05]", "4: fix cat", task=wide).valid


@pytest.mark.parametrize(
    ("more", "sharp"), [((), True), (("5: peek",), False), (("3.5: expose dog",), False), (("4.5: expose dog",), True)]
)
def test_an_effect_at_the_end_can_depend_on_the_start_and_the_whole_interval(more, sharp):
    result = run("0: dim [12]", "0: expose cat", "4: fix cat", *more)
    assert result.valid and (fact("sharp cat") in result.states[-1]) == sharp


def test_the_goal_is_judged_after_later_timed_literals_but_the_metric_is_not():
    task = task_of(
        DARKROOM, DARKROOM_PROBLEM.replace("(at 40 (power))", "(at 40 (not (fixed cat))) (at 41 (= (used) 99))")
    )
    result = run(*GOOD, task=task)
    assert (result.feasible, result.valid, result.cost, result.happenings[-1].time) == (True, False, 11.001, 40)


def test_what_only_a_timed_literal_supplies_is_not_called_impossible():
    task = task_of(DARKROOM, DARKROOM_PROBLEM.replace("(idle) (power)", "(idle)"))
    assert find_causes(task, run(*GOOD, task=task)) == (NeverHeld(fact("power"), ()),)


@pytest.mark.parametrize(
    ("first", "second", "interfere"),
    [
        ("(increase (x) 1)", "(decrease (x) 2)", False),
        ("(p a)", "(p a)", False),
        ("(p a)", "(not (p a))", True),
        ("(assign (x) 1)", "(assign (x) 1)", True),
        ("(increase (x) 1)", "(increase (y) (x))", True),
        ("(p a)", "(when (forall (?t - t) (not (p ?t))) (q))", True),
        ("(p b)", "(when (forall (?t - t) (not (p ?t))) (q))", False),
        ("(p a)", "(when (not (some)) (q))", True),
    ],
)
def test_which_effects_interfere(first, second, interfere):
    domain = f"""(define (domain d) (:types t u) (:constants a - t b - u) (:predicates (p ?o) (q) (some))
      (:functions (x) (y)) (:derived (some) (p a))
      (:durative-action one :duration (= ?duration 1) :effect (at end {first})) (:action two :effect {second}))"""
    task = task_of(domain, "(define (problem p) (:init (= (x) 0) (= (y) 0)) (:goal (and)))")
    assert run("0: one", "1: two", task=task).valid != interfere
    assert run("0: one", "1.001: two", task=task).valid


def test_the_verdict_does_not_depend_on_the_order_in_which_steps_are_written():
    chance, verdicts = random.Random(1), set()
    choices = ["dim [3]", "dim [8]", "expose cat", "expose dog", "fix cat", "peek"]
    for _ in range(300):
        steps = [
            *GOOD[: chance.randint(1, 3)],
            *(f"{chance.choice([0, 3, 5])}: {s}" for s in chance.sample(choices, 2)),
        ]
        one, other = run(*steps), run(*chance.sample(steps, len(steps)))
        verdicts.add((one.feasible, one.valid))
        assert (one.feasible, one.valid) == (other.feasible, other.valid)
        assert not one.feasible or (one.states[-1], one.cost) == (other.states[-1], other.cost)
        assert one.feasible or len(validate(TASK, one.plan, keep_going=True).states) == len(one.happenings) + 1
    assert len(verdicts) == 3


def test_classical_steps_with_one_time_stamp_run_in_order_with_a_warning():
    plan = plan_of("walk hall study", "darken study", "walk study hall", "sleep")
    result = validate(task_of(), replace(plan, stamps=(0, 1, 1, 2)))
    assert result.valid
    assert result.simultaneous == (Interference(Happening(1, 2), Happening(1, 3), fact("at study")),)
    assert validate(task_of(), replace(plan, stamps=(0, 1, 2, 3))).simultaneous == ()


def test_the_empty_plan():
    result = validate(TASK, Plan())
    assert (result.feasible, result.valid, result.makespan, result.sequenced) == (True, False, 0, False)


@pytest.mark.parametrize(
    "effect",
    [
        "(at end (when (p) (forall (?x) (when (q) (r)))))",
        "(and (at end (when (p) (when (q) (r)))) (when (at start (q)) (at end (r))))",
        "(when (and (at start (not (q))) (at end (p))) (at end (when (q) (r))))",
    ],
)
def test_a_when_that_holds_is_read_even_if_nothing_inside_it_happens(effect):
    domain = f"""(define (domain d) (:predicates (p) (q) (r))
      (:durative-action peek :parameters () :duration (= ?duration 1) :effect {effect})
      (:action drop :effect (not (p))))"""
    task = task_of(domain, "(define (problem p) (:domain d) (:objects a) (:init (p)) (:goal (and)))")
    (failure,) = validate(task, Plan((Step("peek", time=0), Step("drop", time=1)))).failures
    assert failure.fault.subject == fact("p")
