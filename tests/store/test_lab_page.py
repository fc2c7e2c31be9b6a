"""What the Runs page does without a browser: imports in the background, and the data of its charts."""

import time

import pytest

from planloop.bundled import bundled_problems
from planloop.importing import Library, read_log
from planloop.paths import app_folder
from planloop.store import CaseFilter, Lab, Store
from planloop.ui.lab.board import board_data
from planloop.ui.lab.imports import start_import
from planloop.ui.service import Hosting, NotAllowedError, Site, Visitor
from tests.support.logs import ROWS, blocks_library, imported, jsonl, listed
from tests.support.runs import bundled_task


def uploads(rows):
    return [(read_log(jsonl(rows), "log.jsonl"), None)], blocks_library()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)


@pytest.fixture
def guest():
    return Visitor(Site(Hosting(public=True, searches=1, max_text=5000)), "guest")


def test_a_public_import_waits_for_its_turn_and_keeps_to_the_limits(guest):
    lab = Lab(guest.store, guest.owner)
    with guest.site.searches.turn(lambda _: None):
        job = start_import(guest, *uploads([*ROWS, ROWS[0] | {"answer": "x" * 5001}]))
        wait_until(lambda: "number 1 in the queue" in job.status)
        assert lab.size() == 0
        with pytest.raises(NotAllowedError, match="still going on"):
            start_import(guest, *uploads(ROWS))
    wait_until(lambda: job.finished)
    assert (job.error, job.state.done, lab.size(), Lab(guest.store).size()) == ("", 8, 7, 0)
    assert "5,000 characters" in job.state.reports[0].faults()[0]
    with pytest.raises(NotAllowedError, match="at most 10 runs"):
        start_import(Visitor(Site(Hosting(public=True, max_runs=10)), guest.owner), *uploads(ROWS))


def test_a_host_who_allows_more_runs_allows_them_to_be_imported():
    guest = Visitor(Site(Hosting(public=True, max_runs=3000)), "guest")
    guest.check_plan(bundled_task("blocksworld", "03-sussman"), "(unstack c a)")
    with guest.store.database.writing() as connection:
        connection.execute("CREATE TEMP TABLE one AS SELECT * FROM runs")
        for number in range(Hosting.max_runs):
            connection.execute("UPDATE one SET id = ?", (f"copy-{number}",))
            connection.execute("INSERT INTO runs SELECT * FROM one")
    job = start_import(guest, *uploads(ROWS[:1]))
    wait_until(lambda: job.finished)
    assert (job.error, Lab(guest.store, guest.owner).size()) == ("", Hosting.max_runs + 2)


def test_an_import_can_be_stopped_while_it_waits(guest):
    with guest.site.searches.turn(lambda _: None):
        job = start_import(guest, *uploads(ROWS))
        job.cancel.set()
        wait_until(lambda: job.finished)
    assert (job.error.startswith("Stopped"), job.state.done) == (True, 0)


def test_every_column_leads_to_the_cases_that_it_counts():
    dawdling = "(pick-up b)\n(put-down b)\n"
    rows = [{"problem": "03-sussman", "answer": dawdling * turns + "(stack a b)"} for turns in (*range(12), 100)]
    imported(jsonl([*ROWS, *rows]))
    lab, wanted = Lab(Store()), CaseFilter()
    charts = {chart["facet"]: chart for chart in board_data(lab, wanted, lab.survey(wanted), page=1)["charts"]}
    positions, lengths = charts["position"], charts["optimal"]
    assert [column["value"] for column in positions["columns"]][::11] == ["1-2", "23-201"]
    for chart, failures in ((positions, 15), (lengths, 16)):
        assert sum(column["parts"][0]["count"] for column in chart["columns"]) == failures
        for column in chart["columns"]:
            for part in column["parts"]:
                assert len(listed(lab, **{chart["facet"]: column["value"]}, **part["also"])) == part["count"]


def test_every_answer_in_the_sample_has_its_model_its_prompt_and_a_bundled_task():
    library = Library.of_paths(None, app_folder() / "domains", None)
    log = read_log((app_folder() / "assets" / "lab" / "sample.jsonl").read_text("utf-8"), "sample.jsonl", None, library)
    bundled = {problem.source for problem in bundled_problems().values()}
    assert (log.bad_rows, log.warnings) == ([], [])
    assert all(
        entry.run.origin.name and entry.prompt and library.with_task(entry).task in bundled for entry in log.entries
    )
