import csv
import io
import json
from dataclasses import replace
from urllib.parse import urlsplit

import pytest

from planloop.loop import Origin, RandomPlanner
from planloop.store import Annotation, Lab, Store
from tests.store.test_cases import without_slips
from tests.support.browser import PATIENCE_SECONDS, expect, open_tab, running_app
from tests.support.clicks import click
from tests.support.logs import BLOCKS, ROWS, annotate, imported, jsonl, listed, table
from tests.support.runs import SUSSMAN_BLOCKED, SUSSMAN_HALF_DONE, SUSSMAN_SOLUTION, play, replayed

pytestmark = pytest.mark.browser

MARKUP = '<img src="x" onerror="alert(1)"> **bold**'


@pytest.fixture
def lab(app):
    """The app's store, holding just the small log."""
    lab = Lab(Store(app.home / "planloop.sqlite"))
    lab.delete(row.run.id for row in listed(lab))
    imported(jsonl(ROWS), store=lab.store)
    return lab


def control(page, name):
    return page.locator(f'.board [data-id="{name}"]')


def expect_total(page, words):
    expect(page.locator(".board .list h3")).to_have_text(words)


def upload(page, log, name="answers.csv"):
    click(page, "Import")
    files = {path.name: path.read_bytes() for path in (BLOCKS / "domain.pddl", *(BLOCKS / "problems").glob("0[23]*"))}
    files[name] = log.encode("utf-8-sig")
    payloads = [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
    page.get_by_role("dialog").locator("input[type=file]").set_input_files(payloads)
    expect(page.get_by_role("dialog")).to_contain_text(f"{len(files)} files added")
    click(page, "Import and analyse")


def test_from_a_chart_to_the_failing_step_and_on_through_the_cases(app, tab, lab):
    page = tab.visit(f"{app.url}/runs")
    expect_total(page, "7 runs")
    expect(control(page, "kind-error")).to_contain_text("1Server errors")
    control(page, "position-5-failed").click()
    expect_total(page, "1 run")
    control(page, "kind-failed").click()
    expect_total(page, "3 runs")
    page.locator(".board tbody tr", has_text="flagged").click()
    expect(page.locator(".stepper")).to_have_attribute("data-step", "5")
    for place, step in ((2, "2"), (3, "1")):
        click(page, "Next case")
        expect(page.get_by_role("button", name=f"Case {place} of 3")).to_be_visible()
        expect(page.locator(".stepper")).to_have_attribute("data-step", step)
    expect(page.get_by_role("button", name="Next case")).to_be_disabled()
    click(page, "Previous case")
    click(page, "Case 2 of 3")
    expect_total(page, "3 runs")
    page.get_by_label("Model", exact=True).select_option("beta")
    page.get_by_label("Search").fill('"stack a b"')
    expect_total(page, "1 run")
    page.reload()
    expect_total(page, "1 run")
    expect(page.get_by_label("Search")).to_have_value('"stack a b"')


def test_the_list_sorts_and_keeps_its_place_while_cases_are_walked_round_by_round(app, tab, lab):
    lab.store.save(replayed([SUSSMAN_BLOCKED, SUSSMAN_HALF_DONE, SUSSMAN_SOLUTION]))
    imported(
        jsonl({"problem": "03-sussman", "id": n, "answer": f"(pick-up b) ; {n}"} for n in range(60)), store=lab.store
    )
    page = tab.visit(f"{app.url}/runs?answers=all")
    control(page, "sort-model").click()
    expect(page.locator(".board th[aria-sort]")).to_contain_text("Model")
    control(page, "page-on").click()
    page.locator(".board tbody tr", has_text="1 of 3").click()
    for number in "123":
        expect(page.locator(".stepper")).to_have_attribute("data-round", number)
        if number != "3":
            click(page, "Next case")
    click(page, "Case 70 of 70")
    expect(page.locator(".board tr[aria-current]")).to_contain_text("3 of 3")
    page.locator(".board tbody tr", has_text="2 of 3").click()
    expect(page.locator(".stepper")).to_have_attribute("data-round", "2")
    page.go_back()
    expect(page.locator(".board tr[aria-current]")).to_contain_text("2 of 3")
    expect(page.locator(".board tr[aria-current]")).to_be_in_viewport()


def test_a_note_that_is_left_at_once_is_saved(app, tab, lab):
    page = tab.visit(f"{app.url}/runs?cause=destroyed")
    page.locator(".board tbody tr").click()
    click(page, "Notes")
    page.get_by_role("textbox", name="Note").press_sequentially("look again")
    page.reload()
    expect(page.get_by_role("button", name="Notes (1)")).to_be_visible()
    assert listed(lab, cause="destroyed")[0].annotation.note == "look again"


def test_two_tabs_and_a_restart_lose_no_tag_and_no_note(chromium, tmp_path):
    lab = Lab(Store(tmp_path / "planloop.sqlite"))
    imported(jsonl(ROWS[:1]), store=lab.store)
    (run_id,) = (row.run.id for row in listed(lab))

    def write(page, name, words):
        page.get_by_role("textbox", name=name).fill(words)
        expect(page.get_by_role("dialog").get_by_role("status")).to_have_text("Saved.")

    with open_tab(chromium) as one, open_tab(chromium) as other:
        with running_app(tmp_path) as app:
            for tab in (one, other):
                tab.visit(f"{app.url}/runs").locator(".board .notes").click()
            write(one.page, "Note", "Look again")
            write(other.page, "Tags", "odd, wrong")
            assert lab.annotation(run_id) == Annotation(("odd", "wrong"), "Look again")
        annotate(lab, run_id, Annotation(("odd", "later"), "Looked"))
        with running_app(tmp_path, port=urlsplit(app.url).port):
            for tab in (one, other):
                # With its first click, a tab sends the new server all that it last sent the old one.
                tab.page.locator('[data-test-connection-state="CONNECTED"]').wait_for()
                control(tab.page, "notes-done").click()
                control(tab.page, "sort-model").click()
                expect(tab.page.locator(".board .tag")).to_have_text(["odd", "later"])
            assert lab.annotation(run_id) == Annotation(("odd", "later"), "Looked")


@pytest.mark.parametrize("sort", ["", "notes"])
def test_next_case_skips_none_when_tagging_takes_cases_out_of_the_list(app, tab, lab, sort):
    for title in ("first", "second", "third"):
        run = replayed([SUSSMAN_BLOCKED, SUSSMAN_SOLUTION])
        lab.store.save(replace(run, title=title, created="2020-01-01T00:00:00+00:00"))
    page = tab.visit(f"{app.url}/runs?answers=all&model=written&tag=(none)&sort={sort}")
    page.locator(".board tbody tr").nth(3).click()
    click(page, "Notes")
    page.get_by_role("textbox", name="Tags").fill("seen")
    expect(page.get_by_role("button", name="Notes (1)")).to_be_visible()
    page.keyboard.press("Escape")
    click(page, "Next case")
    expect(page.get_by_role("button", name="Case 5 of 6")).to_be_visible()
    expect(page.locator(".stepper")).to_have_attribute("data-round", "1")


def test_slips_are_found_on_demand_for_runs_stored_without_them(app, tab, lab):
    lab.store.save(without_slips(replayed([SUSSMAN_HALF_DONE], max_iterations=1)))
    page = tab.visit(f"{app.url}/runs?model=written")
    expect(control(page, "slip-unanalysed")).to_be_visible()
    click(page, "Find their slips")
    control(page, "slip-step-missing").click()
    expect(page.locator(".board .chip")).to_contain_text("Slip: Step missing")
    expect(page.get_by_role("button", name="Find their slips")).to_have_count(0)


def test_tags_notes_export_and_delete(app, tab, lab):
    page = tab.visit(f"{app.url}/runs?model=alpha")
    page.locator(".board .notes").first.click()
    page.get_by_role("textbox", name="Tags").fill(f"keep, {MARKUP}")
    page.get_by_role("textbox", name="Note").fill("=1+1")
    expect(page.get_by_role("dialog").get_by_role("status")).to_have_text("Saved.")
    expect(page.get_by_role("textbox", name="Note")).to_be_focused()
    control(page, "notes-done").click()
    expect(page.locator(".board .tag")).to_have_text(["keep", MARKUP])
    click(page, "Export")
    files = []
    for name in ("CSV: 2 rows", "JSONL: 2 whole runs"):
        with page.expect_download() as download:
            click(page, name)
        files.append(download.value.path().read_text("utf-8-sig"))
    assert [row["note"] for row in csv.DictReader(io.StringIO(files[0]))] == ["'=1+1", ""]
    assert [json.loads(line)["lab"]["tags"] for line in files[1].splitlines()] == [["keep", MARKUP], []]
    page.keyboard.press("Escape")
    click(page, "Delete")
    click(page, "Cancel")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert lab.size() == 7
    click(page, "Delete")
    click(page, "Delete 2 runs")
    expect_total(page, "0 runs")
    assert {row.model for row in listed(lab)} == {"beta"}


def test_an_imported_run_is_continued_from_one_of_its_rounds(app, tab, lab):
    page = tab.visit(f"{app.url}/runs?cause=destroyed")
    page.locator(".board tbody tr").click()
    page.locator('.stepper [data-id="continue"]').click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("block B is not clear")
    dialog.get_by_role("radio", name="Control").click()
    tab.settle()
    click(page, "Start the new run")
    expect(page.locator('.stepper [data-id="round-2"]')).to_be_visible()
    (fork,) = lab.store.recent()
    assert lab.store.load(fork.id).iterations[0].completion.text == ROWS[1]["answer"]


def test_on_a_public_demo_uploads_are_bounded_and_private(chromium, tmp_path):
    with running_app(tmp_path / "public", public=True) as app, open_tab(chromium) as tab:
        page = tab.visit(f"{app.url}/runs")
        upload(page, table(ROWS * 80))
        expect(page.get_by_role("dialog")).to_contain_text("at most 500 answers")
        page.keyboard.press("Escape")
        expect(page.get_by_role("dialog")).to_have_count(0)
        upload(page, table([*ROWS, {"problem": "lost", "answer": "x"}]))
        expect(page.get_by_text("7 runs (7 new)")).to_be_visible()
        expect(page.get_by_text("row 9: There is no problem 'lost'")).to_be_visible()
        expect_total(page, "7 runs")
        tab.assert_clean()
        with open_tab(chromium) as other:
            other.visit(f"{app.url}/runs")
            expect(other.page.get_by_text("There are none yet")).to_be_visible()


def test_a_long_model_name_does_not_hide_that_a_run_was_assisted(app, tab, lab):
    run = play(RandomPlanner(), feedback="guided", max_iterations=2)
    lab.store.save(replace(run, origin=Origin("live", "publisher/" + "a-very-long-name-" * 5)))
    label = tab.visit(f"{app.url}/runs").get_by_role("cell", name="guided, assisted", exact=True)
    assert label.evaluate("cell => cell.scrollWidth <= cell.clientWidth")


def test_the_empty_page_offers_a_sample_whose_first_chart_names_the_broken_rules(app, tab, lab):
    lab.delete(row.run.id for row in listed(lab))
    page = tab.visit(f"{app.url}/runs")
    expect(page.get_by_text("The sample is a recording")).to_be_visible()
    click(page, "Load a sample")
    page.get_by_text("Collection: sample.").wait_for(timeout=10 * PATIENCE_SECONDS * 1000)
    commonest = page.locator(".board .chart").first.locator(".bar").first
    expect(commonest).to_contain_text("only if")
    count = commonest.locator("b").inner_text()
    commonest.click()
    expect_total(page, f"{count} runs")
