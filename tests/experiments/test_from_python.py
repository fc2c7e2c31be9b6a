"""Experiments started from Python, with functions as the model and the feedback."""

import re
import sys
from functools import partial
from pathlib import Path
from string import Template

import pytest

import planloop
from planloop.experiments import parse_experiment
from planloop.experiments.functions import digest_of
from tests.support.runs import SUSSMAN_SOLUTION, task_files

EIGHT = f"(pick-up b)\n(put-down b)\n{SUSSMAN_SOLUTION}"


@pytest.fixture
def config(tmp_path):
    (tmp_path / "sussman.pddl").write_bytes(task_files()[1].read_bytes())
    return {"name": "mine", "rounds": 2, "problems": [{"folder": str(tmp_path), "domain": str(task_files()[0])}]}


def test_functions_are_the_model_and_the_feedback_and_no_call_is_repeated(config):
    calls = []

    def model(messages):
        calls.append(messages)
        return SUSSMAN_SOLUTION if messages[-1]["content"] == "Think." else "(pick-up a)"

    def nudge(_):
        return "Think."

    config |= {"models": [{"model": model}], "strategies": ["none", nudge]}
    assert not planloop.experiment(config, max_calls=0).complete and not calls
    for _ in range(2):
        result = planloop.experiment(config)
        assert (result.complete, result.calls, len(calls), result.errors) == (True, 3, 3, {})
    arms = result.tables["arms"].set_index("arm")
    assert (arms.solved["none"], arms.solved["nudge"], set(arms.model)) == (0, 1, {"model"})
    assert str(result).startswith("# mine") and "nudge" in str(result)


def test_an_error_in_a_model_function_reaches_the_caller_and_is_no_servers_fault(config):
    config |= {"models": [{"model": lambda _: 1 / 0}], "strategies": ["none"]}
    with pytest.raises(ZeroDivisionError):
        planloop.experiment(config)
    assert planloop.experiment(config, max_calls=0).report.server_errors == 0


def test_an_arm_goes_on_to_the_cheapest_plan_also_when_rounds_are_added_later(config):
    def model(messages):
        return SUSSMAN_SOLUTION if len(messages) > 4 else EIGHT

    arms = [{"label": until, "feedback": "binary", "until": until} for until in ("valid", "optimal")]
    config |= {"models": [{"model": model}], "arms": arms}
    for rounds, calls, ratio in ((2, 2, 8 / 6), (5, 3, 1)):
        result = planloop.experiment(config | {"rounds": rounds})
        assert (result.calls, list(result.tables["arms"].cost_ratio)) == (calls, pytest.approx([8 / 6, ratio]))


def test_a_configs_file_names_its_model_as_a_function_which_the_app_refuses(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "silent_model.py").write_text("def answer(messages):\n    return 'No idea.'\n")
    text = """version = 1\nname = "filed"\nstrategies = ["none"]\nrounds = 1
        [[problems]]\ngenerator = "blocksworld"\nsize = 2\ncount = 2\n[[models]]\nmodel = "silent_model:answer"\n"""
    with pytest.raises(planloop.InputError, match="Only the command"):
        parse_experiment(text, base=tmp_path)
    assert "silent_model" not in sys.modules
    (tmp_path / "config.toml").write_text(text)
    assert planloop.experiment(tmp_path / "config.toml").calls == 2
    assert set(planloop.runs().model) == {"silent_model:answer"}


CELL = """
WORDS = {"open": "Wrong"}
calls, count = [], 0
def helper(mark="."):
    return WORDS["open"] + mark
def tell(why):
    global count
    count += 1
    calls.append(why)
    return helper()
"""


def defined(cell):
    exec(cell, names := {})
    return names["tell"]


@pytest.mark.parametrize(
    ("old", "new"), [("Wrong", "Bad"), ('"."', '"!"'), ("+ mark", "+ mark * 2"), ("helper()", "helper(mark='?')")]
)
def test_an_edit_to_a_function_or_to_what_it_uses_changes_its_digest(old, new):
    assert digest_of(defined(CELL.replace(old, new))) != digest_of(defined(CELL))


def test_comments_other_functions_and_being_called_do_not():
    tell = defined(CELL)
    before = digest_of(tell)
    tell("why")
    assert before == digest_of(tell) == digest_of(defined(f"# A comment.\n{CELL}\ndef other(why):\n    return 'No'"))


def test_closures_partials_and_objects_differ_by_what_they_hold():
    class Teller:
        def __init__(self, words):
            self.words = words

        def __call__(self, _):
            return self.words

    def closure(held):
        return lambda _: held

    makers = (closure, lambda words: partial(max, words), Teller)
    for make in (*makers, *(lambda words, kind=kind: closure(kind(words)) for kind in (re.compile, Template, Path))):
        assert digest_of(make("a")) == digest_of(make("a")) != digest_of(make("b"))
