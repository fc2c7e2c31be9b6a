"""What format version 3 added must open, whole, in every later release. The files in v3/ are never edited."""

import json
import shutil
from pathlib import Path

import pytest

import planloop
from planloop.experiments import Batch, load_experiment
from planloop.loop import run_from_json, to_data
from planloop.store import Annotation, Lab, Store
from planloop.tools import runs
from planloop.ui.service import Hosting, Site, Visitor
from planloop.ui.service.references import reference_of
from tests.formats.test_first_release import assert_kept
from tests.support.logs import imported, stored_runs
from tests.support.runs import SUSSMAN_SOLUTION

V3 = Path(__file__).parent / "v3"


@pytest.fixture
def store(private_home):
    private_home.mkdir()
    shutil.copy(V3 / "planloop.sqlite", private_home)
    return Store()


def exported(name):
    return run_from_json((V3 / f"{name}.json").read_text("utf-8"))


def test_a_run_that_went_on_until_optimal_keeps_its_result_and_replays():
    run = exported("optimal")
    replay = planloop.refine(planloop.parse_task(run.task.domain, run.task.problem), f"replay:{V3 / 'optimal.json'}")
    assert (run.settings.until, run.best.number, replay.best.number) == ("optimal", 3, 3)


def test_a_chat_apps_run_goes_on_with_its_aid(store):
    run_id = exported("tools").id
    assert runs.submit_plan(run_id, SUSSMAN_SOLUTION)["valid"]
    assert [each.aids for each in store.load(run_id).iterations] == [("tried-steps",)] * 2


def test_doubtful_readings_stay_doubtful():
    assert all(each.plan.doubts for each in exported("doubts").iterations)


def test_the_list_of_runs_imports_with_its_notes():
    imported((V3 / "runs.jsonl").read_text("utf-8"))
    (run,) = stored_runs()
    assert (run.iterations[0].disputed, Lab(Store()).annotation(run.id)) == (True, Annotation(("kept",), "A note."))


def test_the_experiment_finds_its_finished_runs(store):
    assert Batch(load_experiment(V3 / "experiment.toml"), store).standing().complete


def test_a_described_task_opens_with_its_rounds_its_reference_and_its_class(store):
    with store.database.reading() as connection:
        task_id, record = connection.execute("SELECT task, record FROM formalizations").fetchone()
    made = store.formalizations.load("local", task_id)
    assert_kept(json.loads(record), to_data(made))
    assert store.documents.load("local", task_id).texts["domain"] == made.reference.domain
    visitor = Visitor(Site(Hosting()), "local")
    assert reference_of(visitor, visitor.tasks.open(task_id)).source == made.reference
    table = store.classes.load("local", task_id, "week-1")
    assert (table.files, table.marks[0].record, table.marks[0].doubtful) == (
        ("ann.plan",),
        {"Steps": 6, "Cost": None},
        True,
    )
    assert store.classes.contents("local", task_id, "week-1") == [SUSSMAN_SOLUTION.encode()]
