"""What format version 2 added must open, whole, in every later release. The files in v2/ are never edited."""

import shutil
from pathlib import Path

import planloop
from planloop.experiments import load_experiment
from planloop.ui.service import Hosting, Site, Visitor

V2 = Path(__file__).parent / "v2"


def test_a_task_opens_with_its_earlier_version(private_home):
    private_home.mkdir()
    shutil.copy(V2 / "planloop.sqlite", private_home)
    tasks = Visitor(Site(Hosting()), "local").tasks
    document = tasks.open("garden")
    assert (document.name, document.texts["phrases"]) == ("My garden", (V2 / "phrases.toml").read_text("utf-8"))
    assert tasks.texts_at(document, 1)["problem"] == (V2 / "problem.pddl").read_text("utf-8")


def test_a_phrasebook_keeps_its_language_and_its_functions():
    task = planloop.load_task(V2 / "domain.pddl", V2 / "problem.pddl", V2 / "phrases.toml")
    assert all(words in planloop.prompt(task, "words") for words in ("水量", "打水", "目标"))
    assert planloop.validate(task, planloop.read_plan(task, "1、浇水\n2、打水\n3、浇水")).valid


def test_an_experiment_keeps_its_arms():
    labels = [arm.label for arm in load_experiment(V2 / "experiment.toml").arms]
    assert {"no verifier", "no recognizer", "everything", "no words", "renamed"} <= set(labels)
