"""The import dialog, and picking another reading of an imported answer."""

import pytest

from planloop.store import Lab, Store
from tests.importing.test_log_formats import zipped
from tests.support.browser import expect
from tests.support.clicks import click, file, pick
from tests.support.logs import BLOCKS, imported, jsonl, listed
from tests.support.runs import SUSSMAN_BLOCKED, SUSSMAN_SOLUTION

pytestmark = pytest.mark.browser

TASK = {path.name: path.read_text() for path in (BLOCKS / "domain.pddl", BLOCKS / "problems" / "03-sussman.pddl")}


@pytest.fixture
def lab(app):
    lab = Lab(Store(app.home / "planloop.sqlite"))
    lab.delete(row.run.id for row in listed(lab))
    return lab


def test_the_dialog_asks_for_the_answer_s_column_and_says_what_it_read(app, tab, lab):
    rows = [{"task": "03-sussman", "answer": SUSSMAN_SOLUTION, "result": {"response": SUSSMAN_BLOCKED}}]
    page = tab.visit(f"{app.url}/runs")
    click(page, "Import")
    dialog = page.get_by_role("dialog")
    archive = zipped({"log.jsonl": jsonl(rows), "package.json": '{"name": "x"}', **TASK})
    dialog.locator("input[type=file]").set_input_files(file("all.zip", archive))
    expect(dialog).to_contain_text("none is known to hold the problem")
    expect(dialog).to_contain_text("1 file left out: package.json")
    expect(dialog.get_by_role("button", name="Import and analyse")).to_be_disabled()
    pick(page, "Problem", "task")
    expect(dialog).to_contain_text("could be 'answer' or 'result.response'")
    tab.settle()
    pick(page, "Answer", "result.response")
    expect(dialog).to_contain_text("log.jsonl holds 1 run")
    expect(dialog.get_by_role("button", name="Import and analyse")).to_be_enabled()
    click(page, "Import and analyse")
    expect(page.get_by_text("Solved: 0. Answers were read from: result.response.")).to_be_visible()
    assert [(row.cause, row.run.title) for row in listed(lab)] == [("destroyed", "03-sussman")]


def test_a_doubtful_reading_is_found_in_the_lab_and_another_is_picked(app, tab, lab):
    answer = f"Plan:\n{SUSSMAN_BLOCKED}\n\nAlternatively:\n{SUSSMAN_SOLUTION}"
    imported(jsonl([{"problem": "03-sussman", "answer": answer}]), store=lab.store)
    page = tab.visit(f"{app.url}/runs")
    page.locator(".board tbody tr", has_text="? reading").click()
    page.get_by_role("tab", name="Raw answer").click()
    expect(page.locator(".stepper")).to_contain_text("several lists of steps, and does not say which it means")
    click(page, "Read this one")
    expect(page.locator(".stepper")).to_contain_text("a person picked this one")
    assert [(row.cause, row.doubtful) for row in listed(lab)] == [("valid", False)]


def test_the_dialog_asks_which_plan_is_the_model_s_and_whether_the_log_replaces_one(app, tab, lab):
    imported(jsonl([{"problem": "03-sussman", "answer": SUSSMAN_SOLUTION}]), "first.jsonl", store=lab.store)
    lab.retag([listed(lab)[0].run.id], add=["kept"])
    page = tab.visit(f"{app.url}/runs")
    click(page, "Import")
    dialog = page.get_by_role("dialog")
    log = jsonl([{"problem": "03-sussman", "answer": SUSSMAN_SOLUTION, "pred": SUSSMAN_BLOCKED}])
    dialog.locator("input[type=file]").set_input_files(file("all.zip", zipped({"second.jsonl": log, **TASK})))
    expect(dialog).to_contain_text("could be 'answer' or 'pred'")
    expect(dialog.get_by_role("button", name="Import and analyse")).to_be_disabled()
    pick(page, "Answer", "pred")
    expect(dialog).to_contain_text("second.jsonl holds 1 run")
    tab.settle()
    pick(page, "replace a collection", "Replace “first”")
    tab.settle()
    click(page, "Import and analyse")
    expect(page.get_by_text("1 run (1 updated)")).to_be_visible()
    assert [(row.cause, row.run.collection, row.annotation.tags) for row in listed(lab)] == [
        ("destroyed", "first", ("kept",))
    ]
