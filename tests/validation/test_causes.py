from planloop.planning.formulas import Not
from planloop.planning.plan import Plan, Step
from planloop.validation import CausalLink, Destroyed, NeverHeld, NeverHolds, causal_links, find_causes, validate
from tests.support.pddl import PROBLEM, fact, plan_of, task_of


def causes(*steps, goal="(asleep)"):
    task = task_of(problem=PROBLEM.replace("(and (asleep) (at hall))", goal))
    return find_causes(task, validate(task, plan_of(*steps)))


def test_the_last_step_that_destroyed_a_fact_is_blamed():
    steps = ("walk hall study", "walk study hall", "walk hall study", "darken study", "sleep")
    assert causes(*steps) == (Destroyed(fact("at hall"), 3),)


def test_a_derived_fact_or_a_compound_condition_can_be_destroyed():
    assert causes("walk hall study", "darken study", "darken study") == (Destroyed(fact("bright study"), 2),)
    (cause,) = causes("walk hall study", "darken study", "walk study hall", goal="(exists (?l - lamp) (lit ?l))")
    assert cause.step == 2


def test_providers_are_narrowed_by_static_facts():
    lighting = (Step("light", ("bulb", "vault")),)
    assert causes(goal="(lit bulb)") == (NeverHeld(fact("lit bulb"), lighting),)
    assert causes(goal="(not (lit desk))") == (NeverHeld(Not(fact("lit desk")), (Step("darken", ("?r",)),)),)
    (cause,) = causes(goal="(bright vault)")
    assert [step.action for step in cause.providers] == ["light"]


def test_a_static_fact_never_holds():
    assert causes("walk hall hall") == (NeverHolds(fact("door hall hall")),)


def test_a_valid_or_malformed_plan_has_no_causes():
    assert causes(goal="(at hall)") == causes("fly") == ()


def test_causal_links_end_at_the_failure():
    task = task_of()
    assert causal_links(task, validate(task, plan_of("walk hall study", "darken study", "sleep", "sleep"))) == (
        CausalLink(0, fact("at hall"), 1),
        CausalLink(1, fact("at study"), 2),
        CausalLink(0, fact("bright study"), 2),
        CausalLink(0, fact("at hall"), 3, broken_by=1),
    )


def test_causal_links_reach_the_goal_of_a_feasible_plan():
    task = task_of()
    assert causal_links(task, validate(task, Plan())) == (
        CausalLink(None, fact("asleep"), None),
        CausalLink(0, fact("at hall"), None),
    )
