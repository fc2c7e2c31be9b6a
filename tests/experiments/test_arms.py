"""Arms that vary the prompt, the request and the feedback, and the controls that they bring."""

import csv
import io
import json
import sys
from xml.etree import ElementTree

import pytest

from planloop.cli import main
from planloop.errors import InputError
from planloop.experiments import (
    Batch,
    build_report,
    csv_files,
    forecast,
    group_tables,
    latex_text,
    load_experiment,
    parse_experiment,
    svg_files,
)
from planloop.experiments.charts import lengths_chart
from planloop.experiments.jobs import jobs_of
from planloop.experiments.report import example_report
from planloop.paths import app_folder
from planloop.store import Store
from tests.support.batches import config, experiment, guesser, stored_runs
from tests.support.mock_server import MockServer

URL = "http://127.0.0.1:9/v1"
WRONG = "1. put down block A"


def arm(label, feedback="first-error", **keys):
    return "\n".join(
        f"{key} = {value}" for key, value in {"label": f'"{label}"', "feedback": f'"{feedback}"', **keys}.items()
    )


def played(arms, script=WRONG, **keys):
    with MockServer(script) as server:
        trial = experiment(server.url, arms=arms, **{"count": 1, "rounds": 2, "strategies": ["none"], **keys})
        assert Batch(trial, Store()).run().complete
    return trial, stored_runs(trial, Store())[0], server.requests


def test_arms_share_a_first_answer_only_where_they_ask_the_same_question():
    arms = [arm("short", history='"last"'), arm("pddl", style='"pddl"'), arm("cool", extra="{ top_p = 0.5 }")]
    trial, runs, requests = played(arms, [f"Try {number}:\n{WRONG}" for number in range(9)])
    first = {label: run.iterations[0].completion.text for label, run in runs.items()}
    assert first["none"] == first["short"] and len(set(first.values())) == 3
    assert len(requests) == forecast(trial).calls == 3 + 4
    assert [request.body.get("top_p") for request in requests] == [None] * 5 + [0.5] * 2
    assert [run.settings.arm for run in runs.values()] == ["none", "short", "pddl", "cool"]
    assert "(:action" in runs["pddl"].iterations[0].messages[0].content


def test_each_sample_is_a_call_with_a_seed_of_its_own_and_its_tokens_count():
    trial, runs, requests = played([arm("three", "none", samples=3)])
    assert len(requests) == forecast(trial).calls == 3 + 1 + 3
    assert len({request.body["seed"] for request in requests}) == 6
    one, three = build_report(trial, Store()).groups[0].arms
    assert three.completion_tokens == 3 * one.completion_tokens and len(runs["three"].iterations[1].samples) == 2


def test_a_template_and_worked_examples_reach_the_prompt_and_no_problem_is_its_own_example(tmp_path):
    (tmp_path / "mine.txt").write_text("Think hard.\n{domain}\n{initial_state}\n{goal}\n{example}")
    trial, runs, _ = played([arm("mine", template=json.dumps(str(tmp_path / "mine.txt")), examples=1)], count=2)
    plain, mine = (runs[label].iterations[0].messages[0].content for label in ("none", "mine"))
    assert mine.startswith("Think hard.") and "\n1. " in mine and "\n1. " not in plain
    assert trial.examples_for(trial.problems[0], 1) == [trial.problems[1]]


def test_search_brings_the_follower_which_costs_no_call_and_starts_from_the_models_answer():
    trial, runs, requests = played([arm("far", "first-error+distance"), arm("near", "state")])
    assert list(runs) == ["none", "far", "follower, far", "near"] and len(requests) == 4
    follower = runs["follower, far"]
    assert follower.origin.kind == "follower" and follower.iterations[0].feedback == runs["far"].iterations[0].feedback
    (group,) = build_report(trial, Store()).groups
    pairs = [(each.strategy, each.control) for each in group.comparisons]
    assert pairs == [("far", "none"), ("far", "follower, far"), ("near", "none")]
    assert [row[1] for row in group_tables(group)[0].rows[2:]] == [
        "nothing",
        *["the distance to the goal"] * 2,
        "the state",
    ]


def test_a_batch_without_followers_gains_them_without_a_call_when_it_is_opened():
    trial, runs, _ = played([], strategies=["none", "cause"])
    Store().delete(runs["follower, cause"].id)
    batch = Batch(trial, Store())
    assert batch.standing().complete and build_report(trial, Store()).compared == 1
    assert len(build_report(trial, Store()).groups[0].arms) == 3


def test_a_function_is_a_strategy_on_the_command_line_alone(tmp_path, capsys):
    (tmp_path / "terse_words.py").write_text("def tell(why):\n    return f'Slip: {why.slip}'\n")
    with MockServer(WRONG) as server:
        text = config(server.url, count=1, rounds=2, strategies=["none", "terse_words:tell"])
        with pytest.raises(InputError, match="Only the command"):
            parse_experiment(text)
        (tmp_path / "config.toml").write_text(text.replace(":tell", ":missing"))
        assert main(["experiment", str(tmp_path / "config.toml")]) == 2 and not server.requests
        (tmp_path / "config.toml").write_text(text)
        assert main(["experiment", str(tmp_path / "config.toml")]) == 0
    assert server.requests[-1].messages[-1]["content"].startswith("Slip: ")
    assert "not declared" in capsys.readouterr().out


TELLING = """from wording import ENDING
OPENING = "Wrong"
def helper():
    return OPENING + ENDING
def tell(why):
    return helper()
"""


@pytest.mark.parametrize(
    ("telling", "ending", "is_same"),
    [
        (f"# A comment.\n{TELLING}\nOTHER = 'No'\ndef other(why):\n    return OTHER\n", "'.'", True),
        (TELLING.replace("return helper()", "return helper() * 2"), "'.'", False),
        (TELLING.replace("+ ENDING", "+ ENDING * 2"), "'.'", False),
        (TELLING.replace("Wrong", "Bad"), "'.'", False),
        (TELLING, "'!'", False),
    ],
)
def test_an_edit_to_a_feedback_function_makes_another_arm(tmp_path, monkeypatch, telling, ending, is_same):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run_ids(telling, ending):
        for module in ("telling", "wording"):
            sys.modules.pop(module, None)
        (tmp_path / "telling.py").write_text(telling)
        (tmp_path / "wording.py").write_text(f"ENDING = {ending}")
        (tmp_path / "config.toml").write_text(config(URL, strategies=["none", "telling:tell"]))
        trial = load_experiment(tmp_path / "config.toml")
        return [jobs_of(trial)[0].run_id(arm) for arm in trial.arms]

    before, after = run_ids(TELLING, "'.'"), run_ids(telling, ending)
    assert [old == new for old, new in zip(before, after, strict=True)] == [True, is_same, is_same]


def test_each_problem_has_seeds_of_its_own():
    _, _, requests = played([], count=4, seeds=[1, 2])
    assert len({request.body["seed"] for request in requests}) == len(requests) == 16


@pytest.mark.parametrize(
    ("arms", "cause"),
    [
        ([arm("none", "binary")], "same label"),
        ([arm("again", "none", history='"all"')], "same in all but their labels"),
        ([arm("a", control='"b"')], "must be the label of another arm"),
        ([arm("a", "failure+magic")], r"\[\[arms\]\] number 1: feedback must be one of"),
        ([arm("a", template='"nowhere.txt"')], "there is no file"),
        ([arm("a", extra='"top_p"')], "extra must be a table"),
        ([arm("a", extra='{ api_key = "x" }')], "no key or password"),
        ([arm("a", samples=2, temperature=0)], "The arm 'a' cannot run with mock. Several samples"),
        ([arm("a", examples=9)], "there are only 3"),
    ],
)
def test_a_fault_in_an_arm_is_named_before_any_call(arms, cause):
    with pytest.raises(InputError, match=cause):
        Batch(experiment(URL, arms=arms, strategies=["none"]), Store())


def test_the_forecast_is_near_what_is_sent_and_follows_the_cap():
    trial, _, requests = played([arm("told")], rounds=4)
    sent = sum(len(message["content"]) for request in requests for message in request.messages) / 3.3
    assert sent <= forecast(trial).prompt_tokens <= 2 * sent
    capped = forecast(experiment(URL, max_calls=7, model="max_tokens = 100"))
    assert (capped.calls, capped.completion_tokens) == (28, 700)


def test_only_the_latest_configs_runs_bear_the_experiments_name():
    with MockServer(guesser) as server:
        for seed in (1, 2):
            Batch(experiment(server.url, count=1, strategies=["none"], seeds=[seed]), Store()).run()
    with Store().database.reading() as connection:
        rows = connection.execute("SELECT seed, experiment, arm FROM runs ORDER BY seed")
        assert list(map(tuple, rows)) == [(1, "trial (earlier config)", "none"), (2, "trial", "none")]


def test_exports_keep_labels_as_text_and_lengths_in_numeric_order():
    trial, _, _ = played([arm("=50% & <b>_x")])
    report = build_report(trial, Store())
    files = csv_files(report) | svg_files(report)
    rows = list(csv.DictReader(io.StringIO(files["arms.csv"].decode("utf-8-sig"))))
    assert [(row["arm"], float(row["solved"])) for row in rows] == [("none", 0), ("'=50% & <b>_x", 0)]
    assert r"=50\% \& $<$b$>$\_x & the failure" in latex_text(report)
    charts = [ElementTree.fromstring(data) for name, data in files.items() if name.endswith(".svg")]
    assert len(charts) == 3 and all("=50% & <b>_x" in "".join(chart.itertext()) for chart in charts)
    lengths = lengths_chart(example_report().groups).to_dict()["layer"][0]["encoding"]["x"]["axis"]["values"]
    assert lengths == sorted(lengths) and len(lengths) > 2


def test_the_example_solves_some_problems_by_luck_as_its_page_says():
    solved = {arm.feedback: arm.solved.successes for arm in example_report().groups[0].arms}
    assert 0 < solved["none"] < max(solved.values())


def test_the_cost_ratio_includes_the_initial_cost(tmp_path):
    (tmp_path / "domain.pddl").write_text(
        """(define (domain d) (:requirements :action-costs) (:predicates (there)) (:functions (total-cost))
        (:action bus :effect (and (there) (increase (total-cost) 2)))
        (:action cab :effect (and (there) (increase (total-cost) 8))))"""
    )
    (tmp_path / "p.pddl").write_text(
        "(define (problem p) (:domain d) (:init (= (total-cost) 10)) (:goal (there)) (:metric minimize (total-cost)))"
    )
    with MockServer(["(bus)", "(cab)"]) as server:
        text = config(server.url, strategies=["none"], seeds=[1, 2], concurrency=1)
        trial = parse_experiment(
            text.replace('generator = "blocksworld"\nsize = 2\ncount = 4', 'folder = "."'), base=tmp_path
        )
        Batch(trial, Store()).run()
    (result,) = build_report(trial, Store()).groups[0].arms
    assert (result.optimal_plans, result.cost_ratio) == (1, pytest.approx((1 + 18 / 12) / 2))


@pytest.mark.slow
def test_the_example_is_what_its_config_gives():
    whole = load_experiment(app_folder() / "experiments" / "what-feedback-reveals.toml")
    shortest = whole.model_copy(update={"problems": tuple(each for each in whole.problems if each.length == 2)})
    assert Batch(shortest, Store()).run().complete
    ours, shipped = (report.groups[0].arms for report in (build_report(shortest, Store()), example_report()))
    assert [arm.solved_by_length[0] for arm in ours] == [arm.solved_by_length[0] for arm in shipped]
