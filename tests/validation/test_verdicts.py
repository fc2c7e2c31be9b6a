"""The verdict against the definitions, on random tasks with every connective, numbers and time."""

import pytest

from planloop.planning.world import World
from planloop.reading import read_plan
from planloop.validation import validate
from tests.support.planted import Planted, is_true, text
from tests.support.recognition import plan, written


def test_a_true_implication_with_a_static_conclusion_is_no_unmet_goal():
    door = "(:predicates (inside) (has-badge)) (:action enter :effect (inside))"
    goal = "(and (inside) (imply (inside) (has-badge)))"
    assert validate(written(door, "(has-badge)", goal), plan("enter")).valid
    (unmet,) = validate(written(door, "", goal), plan("enter")).unmet_goals
    assert str(unmet.part) == "(not (inside))"


@pytest.mark.parametrize("seed", range(120))
def test_a_plan_is_valid_exactly_if_its_conditions_and_its_goal_are_true(seed):
    planted = Planted(seed)
    goals = [planted.formula([], 3, [planted.end]) for _ in range(12)]
    task = planted.task(("and", *goals))
    validation = validate(task, read_plan(task, planted.plan))
    assert validation.feasible
    assert not any(World(task, validation.states[-1]).holds(unmet.part) for unmet in validation.unmet_goals)
    true = [goal for goal in goals if is_true(goal, planted.end, {})]
    assert validate(planted.task(("and", *true)), validation.plan).valid
    for goal in [goal for goal in goals if goal not in true][:3]:
        assert not validate(planted.task(goal), validation.plan).valid, text(goal)


@pytest.mark.parametrize("seed", range(120))
def test_a_step_fails_exactly_if_one_more_condition_is_false_where_it_is_needed(seed):
    planted = Planted(seed)
    schema = next(schema for schema in planted.schemas if schema.needed["at start"])
    when = planted.random.choice(list(schema.needed)) if planted.timed else "at start"
    extra = planted.formula(schema.variables, 3, planted.states)
    before, name, rest = planted.actions.partition(schema.name)
    planted.actions = before + name + rest.replace("(and", f"(and {text((when, extra) if planted.timed else extra)}", 1)
    task = planted.task(("and",))
    holds = all(is_true(extra, state, binding) for state, binding in schema.needed[when])
    assert validate(task, read_plan(task, planted.plan)).valid == holds
