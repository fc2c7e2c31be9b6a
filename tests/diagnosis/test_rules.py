"""Rules that a plan breaks again and again."""

from planloop import explain
from planloop.diagnosis import broken_rules
from planloop.language import reveals, uses_search
from planloop.reading import read_plan
from tests.support.recognition import blocks
from tests.support.runs import bundled_task
from tests.support.wording import plan, sussman

TOWER = blocks("abcde", "edcba")
UNSTACKS = plan("unstack a b, unstack b c, unstack c d, unstack d e")


def rules(task, steps):
    return [(rule.key, rule.steps) for rule in broken_rules(task, plan(steps) if isinstance(steps, str) else steps)]


def test_the_rule_is_stated_once_with_its_steps_and_takes_no_search():
    assert rules(TOWER, UNSTACKS) == [("unstack needs (handempty)", (2, 3, 4))]
    why = explain(TOWER, UNSTACKS)
    told = "only if my hand is empty. Steps 2 to 4 would each break this rule"
    assert told in why.feedback("state") and told in why.summary and told not in why.feedback("first-error")
    assert (reveals("state"), uses_search("state")) == ("state", False)


def test_one_slip_is_not_taken_for_a_habit():
    task = bundled_task("gripper", "02-both-hands")
    steps = "move kitchen hall, pick ball1 kitchen left, pick ball2 kitchen right"
    assert [numbers for _, numbers in rules(task, steps)] == [(2,)]
    assert "this rule" not in explain(task, plan(steps)).feedback("state")


def test_a_static_condition_is_broken_each_time():
    steps = "drive depot mill level2 level1, drive mill depot level1 level0"
    assert rules(bundled_task("fuel", "01-just-enough"), steps) == [("drive needs (road ?from ?to)", (1, 2))]


def test_arguments_that_are_reversed_throughout_are_one_mistake():
    steps = "unstack b a, put-down a, unstack c b, stack a b, unstack d c, stack b c"
    assert rules(TOWER, steps) == [("unstack swaps ?x and ?y", (1, 3, 5)), ("stack swaps ?x and ?y", (4, 6))]
    assert "Steps 1, 3 and 5 have them the wrong way round." in explain(TOWER, plan(steps)).feedback("state")
    assert "swaps" not in str(rules(TOWER, "unstack a b, put-down a, unstack c b"))


def test_nothing_is_counted_after_a_step_that_is_no_action():
    assert rules(sussman(), "lift c a, put-down c, pick-up a, pick-up b") == []


def test_a_duration_can_be_the_rule():
    task = bundled_task("bakery", "02-two-loaves")
    why = explain(task, read_plan(task, "0: (knead rye ada) [5]\n11: (knead spelt ada) [5]"))
    assert "only if its duration is exactly 10. Steps 1 and 2 would each break this rule" in why.feedback("state")


def test_an_empty_tank_is_named_and_not_the_missing_level_below_it():
    steps = "drive depot farm level2 level1, drive farm mill level1 level0, drive mill farm level0 level0"
    told = explain(bundled_task("fuel", "01-just-enough"), plan(steps)).feedback("cause")
    assert "The trouble is that " in told and "No action can ever" not in told
