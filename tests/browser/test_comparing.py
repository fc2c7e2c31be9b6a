"""The workbench's Compare, as a student and a teacher use it."""

import pytest

from tests.support.browser import expect
from tests.support.clicks import click, file, sheet
from tests.ui.test_references import DOMAIN, PROBLEM, zipped

pytestmark = [pytest.mark.browser, pytest.mark.usefixtures("first_task")]
START = "workbench?task=blocksworld/03-sussman&view=compare"
FORGETFUL = DOMAIN[: DOMAIN.index("(:action unstack")] + DOMAIN[DOMAIN.index("(:action unstack") :].replace(
    "(clear ?y)", ""
)


def give(page, title, files):
    click(page, title)
    page.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(files)
    expect(page.get_by_test_id("stPopoverBody").get_by_text(files[-1]["name"])).to_be_visible()
    page.wait_for_timeout(500)
    click(page, "Use these files")


def test_a_reference_follows_the_edits_and_its_witness_opens_in_the_debugger(app, tab):
    page = tab.visit(f"{app.url}/{START}")
    give(page, "Upload one", [file("d.pddl", DOMAIN), file("p.pddl", PROBLEM)])
    expect(page.get_by_text("Yours is the same as the reference.")).to_be_visible()
    sheet(page, "Domain").fill(FORGETFUL)
    # While the view is drawn again, Streamlit shows the old element beside the new one.
    verdict = page.get_by_text("So these steps run in the reference, and fail in yours at step 2.")
    expect(verdict.first).to_be_visible()
    expect(verdict).to_have_count(1)
    page.reload()
    expect(page.get_by_label("Where the texts differ")).to_contain_text("does not make (clear ?y) true")
    page.get_by_label("Where the texts differ").get_by_role("button").click()
    click(page, "Open the witness in the debugger")
    expect(page.locator(".st-key-stepper")).to_contain_text("cannot run")


def test_a_zip_of_submissions_gives_a_table_whose_rows_open(app, tab):
    page = tab.visit(f"{app.url}/{START}")
    handed_in = {
        "ann/d.pddl": DOMAIN,
        "ann/p.pddl": PROBLEM,
        "<b>/d.pddl": FORGETFUL,
        "cy/d.pddl": DOMAIN.replace(":effect", ":efect", 1),
    }
    give(page, "Mark a class", [file("class.zip", zipped(handed_in))])
    expect(page.get_by_text("1 of 3 submissions is the same as this task.")).to_be_visible()
    click(page, "<b>")
    expect(page.get_by_role("button", name="Open the witness in the debugger")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("cell", name="does not load")).to_be_visible()
