import pytest

from planloop.planning.expressions import FunctionTerm
from planloop.planning.formulas import Not
from planloop.planning.plan import Plan, Step
from planloop.validation import (
    NumericFault,
    UnknownAction,
    UnknownObject,
    UnreadableStep,
    WrongArity,
    WrongType,
    validate,
)
from tests.support.pddl import PROBLEM, fact, plan_of, task_of

SOLUTION = plan_of("walk hall study", "darken study", "light desk study", "darken study", "walk study hall", "sleep")


def test_a_valid_plan():
    result = validate(task_of(), SOLUTION)
    assert (result.valid, result.failed_step, result.cost, len(result.states)) == (True, None, 5.5, 7)
    assert [fact("bright study") in state for state in result.states] == [True, True, False, True, False, False, False]


def test_cost_counts_steps_without_a_metric_and_starts_at_the_initial_value():
    assert validate(task_of(problem=PROBLEM.replace("(:metric minimize (total-cost))", "")), SOLUTION).cost == 6
    assert validate(task_of(problem=PROBLEM.replace("(total-cost) 0", "(total-cost) 10")), SOLUTION).cost == 15.5


def test_a_feasible_plan_names_the_unmet_goals():
    result = validate(task_of(), plan_of("walk hall study"))
    assert (result.feasible, result.valid, result.failed_step) == (True, False, None)
    assert [unmet.part for unmet in result.unmet_goals] == [fact("asleep"), fact("at hall")]


def test_a_false_universal_gives_its_witnesses():
    (failure,) = validate(task_of(), plan_of("sleep")).failures
    assert [(unmet.part, unmet.witness) for unmet in failure.fault.unmet] == [
        (Not(fact("lit desk")), (("?l", "desk"),)),
        (Not(fact("lit floor")), (("?l", "floor"),)),
    ]


@pytest.mark.parametrize(
    ("goal", "blamed"),
    [
        ("(imply (at hall) (and (lit desk) (lit bulb)))", "(lit bulb)"),
        ("(or (asleep) (lit bulb))", "(or (asleep) (lit bulb))"),
        ("(not (or (asleep) (lit desk)))", "(not (lit desk))"),
        ("(forall (?r - room) (imply (door hall ?r) (bright ?r)))", "(bright vault)"),
        ("(not (exists (?l - lamp) (in ?l vault)))", "(not (in bulb vault))"),
    ],
)
def test_the_false_part_of_a_compound_condition_is_blamed(goal, blamed):
    task = task_of(problem=PROBLEM.replace("(and (asleep) (at hall))", goal))
    assert [str(unmet.part) for unmet in validate(task, Plan()).unmet_goals] == [blamed]


@pytest.mark.parametrize(
    ("step", "fault"),
    [
        (Step("wallk", ("hall", "study")), UnknownAction("wallk")),
        (Step("walk", ("hall",)), WrongArity(2, 1)),
        (Step("walk", ("hall", "studdy")), UnknownObject("studdy", ("room",))),
        (Step("walk", ("hall", "desk")), WrongType("desk", 2, ("room",))),
        (Step("", text="dance"), UnreadableStep("dance")),
        (Step("walk", ("hall", "vault")), NumericFault(FunctionTerm("length", ("hall", "vault")), "undefined-value")),
    ],
)
def test_faults(step, fault):
    result = validate(task_of(), Plan((step, *SOLUTION)))
    assert ([failure.fault for failure in result.failures], result.failed_step, len(result.states)) == ([fault], 1, 1)


def test_keep_going_applies_unmet_steps_and_skips_malformed_ones():
    result = validate(task_of(), plan_of("darken study", "fly", "sleep"), keep_going=True)
    assert [failure.number for failure in result.failures] == [1, 2]
    assert (len(result.states), result.unmet_goals, result.valid) == (4, (), False)


@pytest.mark.parametrize(("kind", "valid"), [("steps", True), ("missing", False), ("impossible", False)])
def test_only_the_empty_plan_solves_a_solved_task(kind, valid):
    assert validate(task_of(problem=PROBLEM.replace("(asleep)", "")), Plan(kind=kind)).valid is valid


def test_total_time_counts_steps_whatever_they_cost():
    domain = """(define (domain d) (:predicates (done)) (:functions (total-cost))
                  (:action work :effect (and (done) (increase (total-cost) 7))))"""
    problem = "(define (problem p) (:domain d) (:init) (:goal (done)) (:metric minimize (total-time)))"
    assert validate(task_of(domain, problem), Plan((Step("work"),) * 2)).cost == 2
