import pytest

from planloop.planning.expressions import Arithmetic, compare
from planloop.planning.formulas import Comparison, Not
from planloop.planning.plan import Step
from planloop.planning.world import World
from planloop.validation import (
    NeverHolds,
    NumericFault,
    Shortfall,
    Use,
    find_causes,
    initial_cost,
    revisits,
    validate,
)
from tests.support.pddl import TANKS, TANKS_PROBLEM, fact, plan_of, task_of, term

BIG, SMALL = term("level big"), term("level small")


def run(*steps, goal="(= (level big) 2)"):
    task = task_of(TANKS, TANKS_PROBLEM.replace("(= (level big) 2)", goal))
    return task, validate(task, plan_of(*steps))


def tiny(actions, init="(= (x) 0)", goal="(and)", more=""):
    domain = f"(define (domain d) (:predicates (p)) (:functions (x) (y) (total-cost)) {actions})"
    return task_of(domain, f"(define (problem p) (:domain d) (:init {init}) (:goal {goal}) {more})")


def test_a_state_holds_the_values_that_change_and_the_metric_is_read_at_the_end():
    task, result = run("drain big", "fill small", "drain big")
    assert (task.numeric, task.classical, task.fluents, task.counters) == (True, False, {"level", "spilt"}, {"spilt"})
    assert result.valid and result.cost == 5 - 0.5 * (8 + 3)
    assert result.states[-1].values == {BIG: 2, SMALL: 5, term("spilt"): 8}
    assert list(reversed(result.states))[::-1] == list(result.states) == [result.states[n] for n in range(4)]
    assert len(set(result.states)) == 4


def test_action_costs_alone_leave_a_task_classical():
    assert task_of().classical and not validate(task_of(), plan_of("walk hall study")).states[-1].values
    task = tiny("(:action a :precondition (< (total-cost) 3) :effect (increase (total-cost) 2))")
    assert task.numeric and validate(task, plan_of("a", "a", "a")).failed_step == 3


def test_effects_read_the_state_before_the_step():
    assert run("swap big small")[1].states[-1].values == {BIG: 0, SMALL: 10, term("spilt"): 0}
    task = tiny("(:action a :effect (and (increase (x) 3) (decrease (x) 1) (when (> (x) 0) (p))))")
    assert [(state.values[term("x")], fact("p") in state) for state in validate(task, plan_of("a", "a")).states] == [
        (0, False),
        (2, False),
        (4, True),
    ]


def test_updates_under_forall_and_when():
    assert run("fill small", "double")[1].states[-1].values == {BIG: 20, SMALL: 10, term("spilt"): 0}


@pytest.mark.parametrize(
    ("step", "fault"),
    [
        ("fill old", NumericFault(term("level old"), "undefined-value")),
        ("swap big old", NumericFault(term("level old"), "undefined-value")),
        ("share old big", NumericFault(term("level old"), "undefined-value")),
        ("share big small", NumericFault(Arithmetic("/", (BIG, 0)), "division-by-zero")),
        ("swap big big", NumericFault(BIG, "conflicting-updates")),
    ],
)
def test_each_numeric_fault_has_its_own_record_and_changes_nothing(step, fault):
    task, result = run("drain big", step)
    assert (result.failed_step, result.failures[0].fault) == (2, fault)
    assert validate(task, result.plan, keep_going=True).states[-1] == result.states[-1]


@pytest.mark.parametrize("body", [":precondition (not (> (y) 0))", ":effect (when (> (y) 0) (p))"])
def test_an_undefined_value_is_not_false_either(body):
    task = tiny(f"(:action a {body})")
    assert validate(task, plan_of("a")).failures[0].fault == NumericFault(term("y"), "undefined-value")


@pytest.mark.parametrize(
    "effect",
    [
        "(when (and (metered o) (> (y) 0)) (done))",
        "(forall (?x) (when (and (metered ?x) (> (y) 0)) (done)))",
        "(forall (?x) (when (metered ?x) (when (> (y) 0) (done))))",
        "(when (exists (?x) (and (metered ?x) (> (y) 0))) (done))",
    ],
)
@pytest.mark.parametrize(("init", "valid"), [("", True), ("(metered o)", False)])
def test_a_false_condition_guards_the_comparison_after_it(effect, init, valid):
    names = "(:constants o) (:predicates (metered ?x) (done)) (:functions (y))"
    task = task_of(
        f"(define (domain d) {names} (:action a :effect {effect}))",
        f"(define (problem p) (:domain d) (:init {init}) (:goal (and)))",
    )
    assert validate(task, plan_of("a")).valid == valid


def test_an_unmet_fact_is_named_before_an_undefined_value():
    assert [each.part for each in run("drain old")[1].unmet_preconditions] == [Not(fact("sealed old"))]


def test_an_assignment_defines_a_value_and_can_be_undone():
    world = World(tiny("(:action a :effect (assign (y) 1))"))
    before, change = world.state(), world.apply(Step("a"))
    assert world.state().values == {term("y"): 1}
    world.undo(change)
    assert world.state() == before


def test_a_number_cannot_grow_for_ever():
    result = validate(tiny("(:action a :effect (scale-up (x) (x)))", "(= (x) 10)"), plan_of(*["a"] * 20))
    assert result.failed_step == 9 and result.failures[0].fault.problem == "overflow"


def test_decimal_fractions_add_up_as_on_paper():
    task = tiny("(:action a :effect (increase (x) 0.1))", goal="(= (x) (* 1000 (+ 0.1 0.2)))")
    result = validate(task, plan_of(*["a"] * 3000))
    assert result.valid and result.states[3].values[term("x")] == 0.3


def test_how_numbers_are_compared():
    assert compare("=", 0.1 + 0.2, 0.3) and compare("<=", 0.1 + 0.2, 0.3) and not compare(">", 0.1 + 0.2, 0.3)
    assert compare("<", 10**17, 10**17 + 1) and not compare(">", 4, 4) and compare("<", 0.3, 0.300001)


def test_derived_facts_follow_the_values():
    task = tiny("(:derived (p) (> (x) 1)) (:action a :effect (increase (x) 1))", goal="(p)")
    assert [fact("p") in state for state in validate(task, plan_of("a", "a")).states] == [False, False, True]


def test_applicable_steps_see_numbers():
    steps = World(run()[0]).applicable_steps()
    assert [str(step) for step in steps if step.action in ("drain", "fill")] == [
        "(drain big)",
        "(fill big)",
        "(fill small)",
    ]


def test_a_shortfall_names_the_value_the_need_and_the_steps_that_used_it():
    task, result = run("drain big", "fill small", "drain big", "drain big")
    (cause,) = find_causes(task, result)
    assert result.unmet_preconditions[0].values == ((BIG, 2),)
    assert cause == Shortfall(Comparison(">=", BIG, 4), BIG, 2, 4, 10, (Use(1, -4), Use(3, -4)), cause.providers)
    assert Step("fill", ("big",)) in cause.providers and "drain" not in [step.action for step in cause.providers]


def test_uses_are_counted_from_the_last_assignment():
    (cause,) = find_causes(*run("drain big", "fill big", "drain big", goal="(> (* 2 (level big)) 17)"))
    assert (cause.value, cause.needed, cause.uses) == (8, 8.5, (Use(3, -4),))


def test_a_value_can_be_too_high_or_have_no_one_threshold():
    (cause,) = find_causes(*run("fill big", goal="(not (> (level big) 11))"))
    assert (cause.needed, cause.uses) == (11, (Use(1, 2),))
    assert "fill" not in [step.action for step in cause.providers]
    (cause,) = find_causes(*run(goal="(> (* (level big) (level big)) 200)"))
    assert cause.needed is None


def test_a_comparison_of_constants_never_holds():
    assert find_causes(*run(goal="(> (size small) 5)")) == (NeverHolds(Comparison(">", term("size small"), 5)),)


def test_a_state_is_revisited_only_with_the_same_values_counters_aside():
    assert revisits(*run("fill big", "drain big", "fill big", "swap big small", "swap big small")) == {3: 1, 5: 1}


def test_the_initial_cost_is_the_metric_of_the_empty_plan():
    assert initial_cost(tiny("(:action a :effect (increase (x) 1))", "(= (x) 7)", more="(:metric minimize x)")) == 7
