import pytest

from tests.support.browser import expect
from tests.support.clicks import click, open_view
from tests.support.ferry import DESCRIPTION, DOMAIN, MISSPELT, PROBLEM, ROOMY, fenced

pytestmark = pytest.mark.browser


def paste(page, number, reply):
    expect(page.get_by_text(f"Round {number}: your answer")).to_be_visible()
    page.get_by_role("textbox", name="The reply").fill(reply)
    click(page, "Check this answer")


def test_a_description_becomes_a_task_through_any_chat_and_an_objection(app, tab):
    page = tab.visit(f"{app.url}/workbench")
    click(page, "Describe a task")
    page.get_by_role("textbox", name="Description").fill(DESCRIPTION)
    page.get_by_role("radio", name="Any chat").click()
    tab.settle()
    click(page, "Write the PDDL")
    paste(page, 1, fenced(ROOMY, MISSPELT))
    expect(page.locator(".pl-on-error")).to_contain_text("parked")
    paste(page, 2, fenced(PROBLEM))
    expect(page.get_by_text("does not make it the task that you meant")).to_be_visible()
    for _ in range(2):
        click(page, "Next step")
    click(page, "This step should not be possible")
    expect(page.locator(".st-key-round-exchange")).to_contain_text("Step 2, (board")
    page.reload()
    paste(page, 3, fenced(DOMAIN))
    click(page, "Accept")
    expect(page.get_by_text("You have accepted this task")).to_be_visible()
    open_view(page, "Ask a model")
    expect(page.get_by_role("button", name="Start the run")).to_be_enabled()
