import pytest

from planloop.ui.service import Hosting, NotAllowedError, Site, Visitor
from planloop.ui.service.uploads import is_task_file
from planloop.ui.workbench.solving import start_solving


def test_a_plan_that_solve_finds_is_a_run_labelled_as_searchs(visitor, sussman, ended):
    run = visitor.run(ended(start_solving(visitor, sussman, optimal=True, seconds=10)).run_id)
    assert (run.origin.kind, run.outcome, len(run.iterations[0].plan)) == ("search", "solved", 6)


def test_a_goal_that_holds_at_the_start_gives_the_empty_plan(visitor, sussman, ended):
    problem = "(define (problem p) (:domain blocksworld) (:objects a - block) (:init (clear a)) (:goal (clear a)))"
    document = visitor.tasks.create({"domain": sussman.source.domain, "problem": problem}, "")
    run = visitor.run(ended(start_solving(visitor, document, optimal=False, seconds=10)).run_id)
    assert (run.outcome, len(run.iterations[0].plan)) == ("solved", 0)


def test_a_task_with_no_plan_makes_no_run(visitor, ended):
    found = ended(start_solving(visitor, visitor.tasks.open("blocksworld/09-unsolvable"), optimal=False, seconds=10))
    assert (found.solution.solvable, found.run_id, visitor.store.recent()) == (False, "", [])


@pytest.mark.slow
@pytest.mark.parametrize("task_id", ["haulage/02-fill-up", "bakery/02-two-loaves"])
def test_numbers_and_time_are_solved_and_checked_at_the_tasks_tolerance(visitor, ended, task_id):
    document = visitor.tasks.change(visitor.tasks.open(task_id), "Set", tolerance="0.5").document
    run = visitor.run(ended(start_solving(visitor, document, optimal=False, seconds=30)).run_id)
    assert (run.outcome, run.task.tolerance, visitor.tasks.of_run(run)) == ("solved", 0.5, document)


def test_a_public_search_is_bounded(sussman):
    with pytest.raises(NotAllowedError, match="at most 30 s"):
        start_solving(Visitor(Site(Hosting(public=True)), "ann"), sussman, optimal=True, seconds=31)


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("sas_plan", b"(pick-up a)", False),
        ("my-plan.pddl", b"(pick-up a)", False),
        ("planes.pddl", b"(defnie", True),
        ("plan.pddl", "(define (domain d))".encode("utf-16"), True),
        ("hw.txt", b"(:action a)", True),
    ],
)
def test_a_plan_is_told_from_a_tasks_file(name, data, expected):
    assert is_task_file(name, data) is expected
