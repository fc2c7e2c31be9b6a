"""A chat app's attempts arrive in an open debugger, and a run goes on until its plan is optimal."""

import pytest

from tests.support.browser import expect
from tests.support.clicks import choose_server, click
from tests.support.mcp_client import running_tools
from tests.support.mock_server import MockServer
from tests.support.runs import SUSSMAN_BLOCKED, SUSSMAN_SOLUTION, task_files

pytestmark = pytest.mark.browser
ROUNDABOUT = f"(pick-up b)\n(put-down b)\n{SUSSMAN_SOLUTION}"


def test_attempts_through_the_tools_arrive_live_at_the_address_that_they_give(app, tab):
    domain, problem, _ = (file.read_text("utf-8") for file in task_files())
    with running_tools(app.home) as tools:
        started = tools.call("start_run", domain=domain, problem=problem, model="<b>Some</b> model")
        page, run = tab.visit(started["address"]), started["run"]
        stepper = page.locator(".st-key-stepper")
        expect(page.get_by_text("the chat app's answers appear here")).to_be_visible()
        expect(page.get_by_role("button", name="Check this answer")).to_have_count(0)
        tools.call("try_steps", run=run, steps="(unstack c a)")
        feedback = tools.call("submit_plan", run=run, plan=SUSSMAN_BLOCKED)["feedback"]
        expect(stepper).to_contain_text(feedback.splitlines()[1])
        tools.call("submit_plan", run=run, plan=SUSSMAN_SOLUTION)
    expect(stepper).to_contain_text("Solved in round 2")
    expect(stepper).to_contain_text("<b>Some</b> model (MCP)")


def test_a_run_goes_on_until_optimal(app, tab):
    page = tab.visit(f"{app.url}/workbench?view=ask")
    with MockServer([ROUNDABOUT, SUSSMAN_BLOCKED, SUSSMAN_SOLUTION]) as server:
        choose_server(tab, server.url)
        page.get_by_text("Until optimal").click()
        tab.settle()
        click(page, "Start the run")
        expect(page.locator(".st-key-stepper")).to_contain_text("Best plan in round 3")
    expect(page.locator(".st-key-stepper")).to_contain_text("is proved optimal")
    tab.visit(f"{page.url.partition('&')[0]}&round=1")
    expect(page.locator(".st-key-stepper")).to_contain_text(server.requests[1].messages[-1]["content"].splitlines()[1])
