"""The mistakes that people make: several at once, in types and in time. And nothing is offered rather than nonsense."""

from dataclasses import replace

import pytest

from planloop.modelling import deep_warnings, diagnose, explain_no_plan, review
from planloop.parsing import parse_task
from planloop.planning.formulas import conjuncts
from planloop.planning.task import TaskSource
from planloop.reading import read_plan
from tests.support.mistakes import HALLS, KITCHEN, LAUNDRY, LIBRARY, WITH_NO_PLAN, WITH_PLANS
from tests.support.slips import GRIPPER, SUSSMAN, plan_of, slipped


def source_of(case, *slips):
    domain, problem, _ = case
    for right, wrong in slips:
        assert (domain + problem).count(right) == 1, right
        domain, problem = domain.replace(right, wrong), problem.replace(right, wrong)
    return TaskSource(domain, problem)


def task_of(case, *slips):
    return parse_task(source_of(case, *slips))


def steps(task, text):
    return read_plan(task, text) if task.temporal else plan_of(task, text)


def meaning(source):
    task = parse_task(source)
    actions = [
        (
            each.parameters,
            {*conjuncts(each.precondition)},
            {*conjuncts(each.invariant)},
            {*each.effects},
            {*each.end_effects},
        )
        for each in task.domain.actions.values()
    ]
    return actions, dict(task.objects), {*task.problem.init}, {*conjuncts(task.goal)}


@pytest.mark.parametrize("name", WITH_NO_PLAN)
def test_with_no_plan_the_reason_names_the_fault_and_the_first_fix_undoes_it(name):
    case, slips, words = WITH_NO_PLAN[name]
    if case is LAUNDRY:
        pytest.importorskip("kairos")
    found = review(source_of(case, *slips))
    assert found.solvable is False
    assert words in found.why.summary
    assert meaning(found.fixes[0].source) == meaning(source_of(case))


@pytest.mark.parametrize("name", WITH_PLANS)
def test_with_plans_the_first_fix_undoes_the_fault(name):
    case, slips, fails = WITH_PLANS[name]
    task = task_of(case, *slips)
    first = diagnose(task, [steps(task, case[2])], [steps(task, fails)] if fails else [])[0]
    assert meaning(first.source) == meaning(source_of(case))


@pytest.mark.parametrize(
    ("slip", "words"),
    [
        ((HALLS, ""), "(hall _ attic), but :init has no hall facts at all"),
        ((" (hall stacks attic) (hall attic stacks)", ""), "a fact of the form (hall _ attic), but :init has none"),
        (("(hall lobby stacks) (hall stacks lobby) ", ""), "a circle. One more hall fact in :init might lead"),
    ],
)
def test_where_any_of_several_facts_would_do_none_is_blamed_or_offered(slip, words):
    task = task_of(LIBRARY, slip)
    assert words in explain_no_plan(task).summary
    assert diagnose(task) == []


def test_a_goal_that_is_merely_out_of_reach_is_not_changed():
    assert diagnose(task_of(LIBRARY, ("(reopened) (forall", "(reopened) (has-glue lobby) (forall"))) == []


def test_an_order_is_not_bent_into_a_circle():
    domain = """(define (domain stairs) (:predicates (on ?s) (next ?a ?b))
      (:action up :parameters (?a ?b) :precondition (and (on ?a) (next ?a ?b)) :effect (and (on ?b) (not (on ?a)))))"""
    problem = """(define (problem down) (:domain stairs) (:objects s0 s1 s2 s3)
      (:init (on s3) (next s0 s1) (next s1 s2) (next s2 s3)) (:goal (on s0)))"""
    assert diagnose(parse_task(TaskSource(domain, problem))) == []


@pytest.mark.parametrize(
    ("task", "words", "line"),
    [
        (slipped(SUSSMAN, ("(on c a)", "(on c a) (on c b)")), ":init has (on c a) and (on c b), but", "(on c b)"),
        (
            slipped(GRIPPER, ("(robot-in kitchen)", "(robot-in kitchen) (robot-in hall)")),
            "exactly one (robot-in _) fact holds",
            "(robot-in hall)",
        ),
        (task_of(KITCHEN, ("(bare basin) ", "")), ":init has none for basin", ":init"),
        (task_of(LIBRARY, (" (hall bindery stacks)", "")), "Is (hall bindery stacks) missing?", "stacks bindery"),
    ],
)
def test_an_odd_initial_state_is_warned_of_on_its_line(task, words, line):
    warning = next(each for each in deep_warnings(task, reason=False) if words in each.cause)
    assert line in task.source.problem.splitlines()[warning.line - 1]


@pytest.mark.parametrize("case", [LIBRARY, KITCHEN, LAUNDRY])
def test_the_correct_tasks_draw_no_deep_warning(case):
    assert deep_warnings(task_of(case)) == ()


def test_exchanged_variables_and_a_self_defeating_action_are_warned_of_without_search():
    assert "Are ?from and ?to exchanged?" in str(task_of(LIBRARY, *WITH_PLANS["exchanged"][1]).warnings)
    assert "but deletes it at its start" in str(task_of(LAUNDRY, *WITH_NO_PLAN["needed-throughout"][1]).warnings)


def test_a_new_type_leaves_the_rest_of_its_list_as_it_was():
    task = task_of(LIBRARY, ("ann - clerk\n            bob - porter", "cy ann dee - helper bob - porter"))
    assert "cy - helper ann - clerk dee - helper bob" in diagnose(task, [steps(task, LIBRARY[2])])[0].problem_text


def test_a_review_tells_errors_or_the_reason_with_fixes_or_a_plan():
    broken = review(source_of(KITCHEN, ("(bare basin)", "(empty basin)")))
    assert (broken.task, broken.solvable) == (None, None)
    assert (broken.diagnostics[0].line, "(bare ?s)" in broken.diagnostics[0].cause) == (5, True)
    stuck = review(source_of(KITCHEN, ("(bare basin) ", "")))
    assert stuck.why.summary.startswith("The goal needs (dry red)")
    assert stuck.fixes[0].summary.startswith("Add (bare basin) to :init")
    sound = review(source_of(KITCHEN))
    assert (sound.solvable, sound.fixes, len(sound.plan) > 0) == (True, [], True)


def test_the_words_are_in_the_language_of_the_phrasebook():
    found = review(replace(source_of(KITCHEN, ("(bare basin) ", "")), phrases='language = "zh"'))
    assert "目标需要(dry red)" in found.why.summary and "在:init中添加(bare basin)" in found.fixes[0].summary


def test_two_gaps_in_the_start_are_not_filled_with_a_goal():
    task = slipped(SUSSMAN, ("(ontable a)", ""), ("(clear b)", ""))
    assert meaning(diagnose(task)[0].source) == meaning(slipped(SUSSMAN).source)
