"""What the first release wrote must open, whole, in every later one. The files in v1/ are never edited."""

import json
import shutil
from pathlib import Path

import pytest

import planloop
from planloop.experiments import Batch, load_experiment
from planloop.language import build_prompt
from planloop.loop import run_from_json, to_data
from planloop.store import Annotation, CaseFilter, Lab, Store
from planloop.viewer import export_html
from tests.support.logs import imported

V1 = Path(__file__).parent / "v1"
EXPORT = (V1 / "run.json").read_text("utf-8")
RUN_ID = json.loads(EXPORT)["id"]


@pytest.fixture
def store(private_home):
    private_home.mkdir()
    shutil.copy(V1 / "planloop.sqlite", private_home)
    return Store()


@pytest.fixture
def task():
    return planloop.load_task(V1 / "domain.pddl", V1 / "problem.pddl", V1 / "phrases.toml")


def assert_kept(old, new):
    """A later release may add keys, but loses none. An analysis is no record: it is made again."""
    if isinstance(old, dict):
        for key in old.keys() - {"format", "version", "analysis"}:
            assert_kept(old[key], new[key])
    elif isinstance(old, list):
        for pair in zip(old, new, strict=True):
            assert_kept(*pair)
    else:
        assert old == new


def test_the_export_opens_whole():
    assert_kept(json.loads(EXPORT), to_data(run_from_json(EXPORT)))


def test_the_export_replays(task):
    run = planloop.refine(task, f"replay:{V1 / 'run.json'}")
    assert (run.outcome, len(run.iterations), run.iterations[-1].verdict.cost) == ("solved", 6, 3.5)


def test_the_list_of_runs_imports():
    assert imported((V1 / "runs.jsonl").read_text("utf-8")).solved == 1
    assert Lab(Store()).annotation(RUN_ID) == Annotation(("kept",), "A note.")


def test_the_store_opens_whole(store):
    lab = Lab(store)
    assert_kept(json.loads(EXPORT), to_data(store.load(RUN_ID)))
    assert store.drafts("local") == {"example": "A draft that must outlast upgrades."}
    assert lab.annotation(RUN_ID) == Annotation(("kept",), "A note.")
    (flagged,) = lab.survey(CaseFilter.of_query({"flag": "flagged"})).run_ids
    assert store.load(flagged).iterations[0].logged.feedback == "Well done."
    run_ids = lab.survey(CaseFilter()).run_ids
    assert len(run_ids) == 10
    assert all("<script" in export_html(store.load(run_id)) for run_id in run_ids)


def test_the_experiment_finds_its_finished_calls(store):
    standing = Batch(load_experiment(V1 / "experiment.toml"), store).standing()
    assert (standing.complete, standing.jobs, standing.calls) == (True, 2, 8)


def test_each_table_of_the_phrasebook_is_used(task):
    prompt = build_prompt(task, "words").text
    for phrase in ("the desk lamp", "The lights are", "is shining", "the trouble of reaching", "switch on"):
        assert phrase.lower() in prompt.lower()
