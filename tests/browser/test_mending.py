"""Mending a task in the workbench: the warning, the reason, and a fix of several facts."""

import pytest

from tests.support.browser import expect
from tests.support.clicks import click, file, sheet
from tests.support.mistakes import KITCHEN

pytestmark = [pytest.mark.browser, pytest.mark.usefixtures("first_task")]


def test_two_missing_facts_are_warned_of_explained_and_added_at_once(app, tab):
    domain, problem, _ = KITCHEN
    page = tab.visit(f"{app.url}/workbench")
    with page.expect_file_chooser() as chooser:
        click(page, "Upload")
    chooser.value.set_files([file("d.pddl", domain), file("p.pddl", problem.replace(" (bare basin) (bare board)", ""))])
    expect(page.get_by_text("but :init has none for basin and board").first).to_be_visible()
    page.get_by_role("button", name="Solve").click()
    expect(page.get_by_role("list", name="Why there is no plan")).to_contain_text("The goal needs (dry red)")
    expect(page.locator(".pl-fix b")).to_have_text(["Add (bare basin) and (bare board) to :init"])
    click(page, "Apply")
    expect(page.get_by_text("Applied: Add (bare basin) and (bare board) to :init. Checked again")).to_be_visible()
    assert "(bare basin)" in sheet(page, "Problem").input_value()
