"""`planloop diagnose`, and the deeper warnings of `planloop check`."""

import json
from dataclasses import replace

import pytest

from planloop.cli import main
from planloop.planning.task import TaskSource
from tests.support.slips import FORGETS_CLEAR, GRIPPER, STAYS_BEHIND, SUSSMAN, slipped_source

SOLUTION = "(unstack c a)\n(put-down c)\n(pick-up b)\n(stack b c)\n(pick-up a)\n(stack a b)\n"


@pytest.fixture
def planloop(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def call(command, source, *flags, plan=SOLUTION):
        for name, text in {"d.pddl": source.domain, "p.pddl": source.problem, "plan.txt": plan}.items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        return main([command, "d.pddl", "p.pddl", *flags]), capsys.readouterr().out

    return call


def test_a_plan_that_should_work_gives_fixes_as_text_json_and_a_patch(planloop):
    source = slipped_source(SUSSMAN, FORGETS_CLEAR)
    status, text = planloop("diagnose", source, "--works", "plan.txt")
    assert status == 0
    assert text.startswith("Step 5, (pick-up a), should work, but it cannot run: it needs (clear a).")
    assert "1. Add (clear ?y) to the effect of unstack (domain, line 44)." in text
    data = json.loads(planloop("diagnose", source, "--works", "plan.txt", "--json")[1])
    assert (data["sound"], data["fixes"][0]["domain_text"]) == (False, slipped_source(SUSSMAN).domain)
    patch = planloop("diagnose", source, "--works", "plan.txt", "--diff")[1]
    assert patch == data["fixes"][0]["diff"]
    assert patch.startswith("--- d.pddl\n+++ d.pddl\n@@ ")


def test_steps_that_should_fail_give_fixes(planloop):
    plan = "(move kitchen hall)\n(pick ball1 kitchen left)"
    text = planloop("diagnose", slipped_source(GRIPPER, STAYS_BEHIND), "--fails", "plan.txt", plan=plan)[1]
    assert "1. Add (not (robot-in ?from)) to the effect of move" in text


def test_with_no_evidence_it_says_why_there_is_no_plan(planloop):
    text = planloop("diagnose", slipped_source(SUSSMAN, FORGETS_CLEAR))[1]
    assert text.startswith("The task has no plan.\n  The goal needs (on a b),  [p.pddl:")
    assert "1. Add (clear ?y) to the effect of unstack" in text


@pytest.mark.parametrize(
    ("flags", "status", "said"),
    [
        ((), 0, "The task has a plan."),
        (("--works", "plan.txt"), 0, "already fits"),
        (("--works", "plan.txt", "--fails", "plan.txt"), 1, "No likely change to the PDDL was found"),
        (("--works", "missing.txt"), 2, ""),
    ],
)
def test_the_status_says_whether_there_is_an_answer(planloop, flags, status, said):
    found, text = planloop("diagnose", slipped_source(SUSSMAN), *flags)
    assert (found, said in text) == (status, True)


def test_check_shows_a_broken_invariant_in_the_users_file(planloop):
    status, text = planloop("check", slipped_source(GRIPPER, STAYS_BEHIND))
    assert status == 0
    assert text.startswith("d.pddl:")
    assert "'move' breaks the invariant that exactly one (robot-in _) fact holds. After (move kitchen hall)" in text


def test_check_refuses_an_empty_problem_file(planloop):
    status, text = planloop("check", replace(slipped_source(SUSSMAN), problem=""))
    assert (status, "There is no problem." in text) == (2, True)


def test_an_action_that_has_no_steps_is_not_said_to_be_missing(planloop):
    source = TaskSource(
        """(define (domain pots) (:types pot kiln) (:predicates (fired ?p - pot))
             (:action fire :parameters (?p - pot ?k - kiln) :effect (fired ?p)))""",
        "(define (problem one) (:domain pots) (:objects vase - pot) (:init) (:goal (fired vase)))",
    )
    text = planloop("diagnose", source)[1]
    assert "kiln" in text and "no action adds" not in text and "right as written" not in text
