"""Going on after a valid plan, while a cheaper one is known."""

import json
from dataclasses import replace

import pytest

import planloop
from planloop.cli import main
from planloop.loop import Driver, FollowerPlanner, ManualPlanner, analyses, run_from_json, run_to_json
from planloop.store import Store
from planloop.viewer import view_run
from tests.support.runs import SUSSMAN_BLOCKED, SUSSMAN_SOLUTION, bundled_task, play, replayed, task_files

DETOUR = "(pick-up b)\n(put-down b)\n"
EIGHT, TEN = DETOUR + SUSSMAN_SOLUTION, 2 * DETOUR + SUSSMAN_SOLUTION


def test_by_default_any_valid_plan_ends_the_run():
    run = replayed([EIGHT, SUSSMAN_SOLUTION])
    assert (len(run.iterations), run.best.number, run.best.feedback) == (1, 1, None)


@pytest.mark.parametrize("strategy", ["none", "binary", "recognizer", "guided"])
def test_the_run_goes_on_until_no_cheaper_plan_is_known_and_says_that_it_is_proved(strategy):
    run = replayed([EIGHT, TEN, SUSSMAN_SOLUTION, EIGHT], until="optimal", feedback=strategy)
    assert (run.outcome, [each.verdict.cost for each in run.iterations], run.best.number) == ("solved", [8, 10, 6], 3)
    assert bool(run.iterations[0].feedback) == (strategy != "none") and run.best.feedback is None
    assert run.message == "The best plan, that of round 3, is proved optimal."
    assert run_from_json(run_to_json(run)) == run


def test_only_a_strategy_that_reveals_as_much_tells_the_best_cost():
    told = {name: replayed([EIGHT], until="optimal", feedback=name).best.feedback for name in ("binary", "recognizer")}
    assert "8" in told["binary"] and "6" not in told["binary"] and "6" in told["recognizer"]


def test_the_result_is_the_best_valid_round_and_never_a_worse_later_one():
    run = replayed([TEN, EIGHT, TEN, SUSSMAN_BLOCKED], until="optimal", max_iterations=4)
    assert (run.outcome, run.best.number) == ("solved", 2)
    assert run.message.endswith("it comes to 8, and the proved optimum is 6.")
    Store().save(run)
    assert list(planloop.runs().cost) == [8]
    view = view_run(run)
    assert "round 2" in view["outcome"]["text"]
    assert view["rounds"][1]["feedback"]["passages"][0]["text"] == run.best.feedback


def test_where_search_finds_nothing_an_earlier_round_is_the_cheaper_plan_and_nothing_is_proved(monkeypatch):
    task, first = bundled_task(), play(ManualPlanner([EIGHT]), until="optimal")
    monkeypatch.setattr(analyses, "analyse", lambda *_, **__: 1 / 0)
    (only,) = first.iterations
    blind = replace(first, iterations=(replace(only, analysis=replace(only.analysis, findings=())),))
    run = Driver(lambda: ManualPlanner([TEN, EIGHT])).play(task, blind)
    assert (run.outcome, [each.feedback is None for each in run.iterations]) == ("solved", [False, False, True])
    assert "not proved" in run.message


@pytest.mark.parametrize(("strategy", "follows"), [("recognizer", True), ("binary", False)])
def test_the_follower_leaves_out_needless_steps_only_if_it_was_told_of_them(strategy, follows):
    first = play(ManualPlanner([EIGHT]), until="optimal", feedback=strategy, max_iterations=2)
    assert (Driver(FollowerPlanner).play(bundled_task(), first).best.number == 2) == follows


def test_more_is_better_where_the_metric_is_maximized():
    task = planloop.parse_task(
        """(define (domain d) (:requirements :fluents :negative-preconditions) (:predicates (sold)) (:functions (money))
        (:action cheap :precondition (not (sold)) :effect (and (sold) (increase (money) 1)))
        (:action dear :precondition (not (sold)) :effect (and (sold) (increase (money) 5))))""",
        "(define (problem p) (:domain d) (:init (= (money) 0)) (:goal (sold)) (:metric maximize (money)))",
    )
    answers = iter(["(cheap)", "(dear)"])
    run = planloop.refine(task, lambda _: next(answers), until="optimal", samples=2, save=False)
    assert run.best.verdict.cost == 5


def test_the_command_prints_the_best_plan(tmp_path, capsys):
    (tmp_path / "answers.json").write_text(json.dumps([EIGHT, TEN]))
    files = map(str, task_files()[:2])
    assert main(["run", *files, "--model", f"replay:{tmp_path / 'answers.json'}", "--until", "optimal"]) == 0
    assert len(planloop.read_plan(bundled_task(), capsys.readouterr().out)) == 8
