import shutil

import pytest

from planloop.experiments import Batch, build_report, describe_coverage, group_tables, load_experiment
from planloop.paths import app_folder
from planloop.search import Reachability
from planloop.store import Store
from tests.support.batches import config, experiment
from tests.support.mock_server import MockServer, Reply

SOLUTION = "(pick-up a)\n(stack a b)"
DETOUR = f"(pick-up b)\n(put-down b)\n{SOLUTION}"


def report_on(tmp_path, problems, script, **keys):
    bundled, folder = app_folder() / "domains" / "blocksworld", tmp_path / "tasks"
    folder.mkdir()
    for file in (bundled / "domain.pddl", *(bundled / "problems" / f"{name}.pddl" for name in problems)):
        shutil.copy(file, folder)
    with MockServer(script) as server:
        text = config(server.url, concurrency=1, styles=["pddl"], analysis_seconds=30, **keys)
        text = text.replace('generator = "blocksworld"\nsize = 2\ncount = 4', 'folder = "tasks"')
        (tmp_path / "config.toml").write_text(text)
        trial = load_experiment(tmp_path / "config.toml")
        assert Batch(trial, Store()).run().complete
    return build_report(trial, Store()), server.requests


def test_each_figure_follows_from_the_answers(tmp_path):
    first_seed = ["(pick-up a)", Reply("(pick-up", finish="length"), "Nice weather.", "(stack a b)", DETOUR]
    keys = {"strategies": ["first-error", "none"], "seeds": [1, 2]}
    report, requests = report_on(tmp_path, ["01-two-blocks"], [*first_seed, SOLUTION], **keys)
    (group,) = report.groups
    control, told = group.arms
    assert len(requests) == 6
    assert (group.problems, group.first_feasible.successes, group.first_solved.successes) == (1, 2, 1)
    assert control.answers == {"goal": 1, "truncated": 1, "unreadable": 1, "valid": 1}
    assert (control.feasible.successes, control.solved.successes, told.solved.successes) == (1, 1, 2)
    assert [rate.value for rate in told.solved_by_round] == [0.5, 0.5, 1]
    assert [(each.optimal, each.solved.runs) for each in told.solved_by_length] == [(2, 2)]
    assert (told.optimal_plans, told.rated_plans, told.cost_ratio) == (1, 2, 1.5)
    assert told.completion_tokens == pytest.approx((2 + 3 + 9 + 5) / 2)
    (comparison,) = group.comparisons
    assert (comparison.control, comparison.wins, comparison.losses, comparison.difference.value) == ("none", 1, 0, 0.5)


def test_a_problem_with_no_plan_costs_no_call_and_is_left_out(tmp_path):
    report, requests = report_on(tmp_path, ["01-two-blocks", "09-unsolvable"], SOLUTION)
    assert len(requests) == 1
    assert describe_coverage(report) == "Jobs compared: 1 of 2. Left out: 1 on a problem with no plan."


def test_guided_meets_only_controls_that_cannot_plan_and_is_always_labelled():
    with MockServer([Reply("1. put down block A", usage=False)]) as server:
        trial = experiment(server.url, count=2)
        Batch(trial, Store()).run()
    (group,) = build_report(trial, Store()).groups
    assert [(each.strategy, each.control) for each in group.comparisons] == [
        ("first-error", "none"),
        ("guided", "random"),
        ("guided", "follower, guided"),
    ]
    cells = [cell for table in group_tables(group) for row in table.rows for cell in row]
    labels = {cell for cell in cells if "guided" in cell or "random" in cell}
    assert labels == {"guided (assisted)", "random, guided (assisted)", "follower, guided (assisted)"}
    assert "≥ 0" in cells


def test_doubtful_readings_are_counted_apart_and_costs_set_against_the_best_known(tmp_path):
    wrong = "Option A:\n(stack a b)\n(pick-up a)\n\nOption B:\n(stack b a)\n(pick-up b)"
    right = f"Option A:\n{DETOUR}\n\nOption B:\n(pick-up a)\n(put-down a)\n{SOLUTION}"
    report, _ = report_on(tmp_path, ["01-two-blocks"], [wrong, right, SOLUTION], strategies=["binary"], seeds=[1, 2])
    (arm,) = report.groups[0].arms
    assert (arm.answers, arm.solved_with_doubt) == ({"doubtful": 1, "valid": 2}, 1)
    assert (arm.best_known_plans, arm.best_known_ratio) == (1, 1.5)
    assert "Correct, but read with doubt: 1 in binary." in group_tables(report.groups[0])[0].note


def test_after_an_upgrade_a_plan_from_search_still_counts_as_the_best_known(tmp_path, monkeypatch):
    report_on(tmp_path, ["01-two-blocks"], DETOUR, strategies=["binary"])
    Store().database.change("UPDATE rounds SET record = json_set(record, '$.analysis.version', 'earlier')")
    monkeypatch.setattr("planloop.experiments.report._start_of", lambda *_: Reachability(True, 1, 2))
    (arm,) = build_report(load_experiment(tmp_path / "config.toml"), Store()).groups[0].arms
    assert (arm.rated_plans, arm.best_known_plans, arm.best_known_ratio) == (0, 0, 2)
