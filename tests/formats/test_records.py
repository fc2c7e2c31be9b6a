"""Every kind of stored record has a fixture, and every fixture opens whole. Fixtures are never edited."""

import dataclasses
import json
import shutil
import typing
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from sqlite3 import connect

import pytest

from planloop.diagnosis import Analysis
from planloop.errors import InputError
from planloop.formalizing import Formalization
from planloop.loop import Iteration, Reply, Run, export, from_data, lacks_analysis, run_from_json, run_to_json, to_data
from planloop.store import Store
from planloop.viewer import export_html
from tests.formats.test_first_release import assert_kept

HERE = Path(__file__).parent
EXPORTS = sorted(HERE.glob("v*/*.json"))
STORES = sorted(HERE.glob("v*/planloop.sqlite"))


def declared_in(hint, found):
    """The dataclasses that a value of this type can hold, but for the analysis, which is only a cache."""
    if dataclasses.is_dataclass(hint) and hint not in found and hint is not Analysis:
        found.add(hint)
        for field in typing.get_type_hints(hint).values():
            declared_in(field, found)
    for part in typing.get_args(hint):
        declared_in(part, found)
    return found


def held_in(value):
    if dataclasses.is_dataclass(value):
        yield type(value)
        value = tuple(getattr(value, field.name) for field in dataclasses.fields(value))
    for part in value if isinstance(value, tuple) else ():
        yield from held_in(part)


def opened(path, folder):
    folder.mkdir()
    store = Store(Path(shutil.copy(path, folder)))
    with closing(connect(store.database.path)) as connection:
        runs = [store.load(run_id) for (run_id,) in connection.execute("SELECT id FROM runs").fetchall()]
        calls = [from_data(json.loads(text), Reply, "") for (text,) in connection.execute("SELECT record FROM calls")]
        tasks = connection.execute("SELECT owner, task FROM formalizations").fetchall()
    return store, (*runs, *calls, *(store.formalizations.load(*key) for key in tasks))


def test_every_stored_record_has_a_fixture(tmp_path):
    records = [run_from_json(path.read_text("utf-8")) for path in EXPORTS]
    records += [opened(path, tmp_path / path.parent.name)[1] for path in STORES]
    missing = declared_in(Run | Reply | Formalization, set()) - set(held_in(tuple(records)))
    assert not missing, "Store these with the code that introduces them, in the folder of the current version."


@pytest.mark.parametrize("path", EXPORTS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_run_opens_whole_from_its_export_and_from_the_store(path, tmp_path):
    text = path.read_text("utf-8")
    run = run_from_json(text)
    # "lab" is what the store knew besides the run.
    assert_kept({key: value for key, value in json.loads(text).items() if key != "lab"}, to_data(run))
    assert run_from_json(run_to_json(run)) == run
    assert opened(path.with_name("planloop.sqlite"), tmp_path / "home")[0].load(run.id) == run
    assert "<script" in export_html(run)


@pytest.mark.parametrize("path", STORES, ids=lambda path: path.parent.name)
def test_the_analysis_of_other_code_is_made_again_and_no_record_changes(path, tmp_path, monkeypatch):
    monkeypatch.setattr(export, "analysis_version", lambda: "a later one")
    store, records = opened(path, tmp_path / "home")
    for run in (each for each in records if isinstance(each, Run)):
        assert not any(each.analysis.effort for each in run.iterations)
        analysed = store.analysed(run)
        assert store.load(run.id) == analysed and not lacks_analysis(analysed)
        for before, after in zip(run.iterations, analysed.iterations, strict=True):
            assert dataclasses.replace(after, analysis=before.analysis) == before
            failed = after.verdict.category in ("precondition", "goal", "bad-step") and not after.plan.doubts
            assert (after.analysis.slip is not None) == failed


def test_an_old_guided_run_goes_on_from_the_steps_that_it_had_said_to_keep(tmp_path):
    records = opened(HERE / "v1" / "planloop.sqlite", tmp_path / "home")[1]
    guided = [each for each in records if isinstance(each, Run) and each.settings.feedback == "guided"]
    pairs = [pair for run in guided for pair in pairwise(run.iterations)]
    assert pairs and all(earlier.to_keep == later.kept for earlier, later in pairs)


def test_older_data_passes_through_each_upgrade_once(monkeypatch, tmp_path):
    def mark(data):
        return data | {"feedback": f"{data['feedback']}!"}

    fixture = HERE / "v1-more" / "fork.json"
    monkeypatch.setitem(export.UPGRADES, (export.VERSION, Iteration), mark)
    monkeypatch.setattr(export, "VERSION", export.VERSION + 1)
    run = run_from_json(fixture.read_text("utf-8"))
    assert run.iterations[-1].feedback == "Try the study.!"
    assert run_from_json(run_to_json(run)) == run
    store, _ = opened(fixture.with_name("planloop.sqlite"), tmp_path / "home")
    store.save(store.load(run.id))
    assert store.load(run.id) == run


@pytest.mark.parametrize(("version", "complaint"), [(0, "damaged"), (export.VERSION + 1, "newer PlanLoop")])
def test_a_version_that_was_never_released_is_refused(version, complaint):
    with pytest.raises(InputError, match=complaint):
        run_from_json(json.dumps(json.loads(EXPORTS[0].read_text("utf-8")) | {"version": version}))
