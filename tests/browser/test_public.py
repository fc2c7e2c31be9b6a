import pytest

from tests.support.browser import Tab, expect, open_tab, running_app
from tests.support.clicks import click, expect_outcome, open_view, sheet
from tests.support.mock_server import MockServer
from tests.support.sussman import WRONG

pytestmark = pytest.mark.browser


def test_visitors_are_kept_apart_and_within_the_hosts_budget(chromium, tmp_path):
    (tmp_path / ".streamlit").mkdir()
    secrets = 'PLANLOOP_MODEL = "openai:hosted"\nPLANLOOP_API_KEY = "sk-host-key"\nPLANLOOP_CALL_BUDGET = 2\n'
    (tmp_path / ".streamlit" / "secrets.toml").write_text(secrets)
    with (
        MockServer([WRONG]) as server,
        running_app(tmp_path, public=True, env={"PLANLOOP_BASE_URL": server.url}) as app,
        open_tab(chromium) as ann,
        open_tab(chromium) as bob,
    ):
        page = ann.visit(f"{app.url}/workbench")
        domain = page.get_by_role("textbox", name="Domain")
        edited = "; Ann's\n" + domain.input_value()
        domain.fill(edited)
        open_view(page, "Ask a model")
        expect(page.get_by_text("Calls left for you: 2.")).to_be_visible()
        expect(page.locator("input[type=password]")).to_have_count(0)
        click(page, "Start the run")
        expect_outcome(page, "error")
        expect(page.locator(".st-key-stepper")).to_contain_text("used up the calls")
        assert [request.headers["authorization"] for request in server.requests] == ["Bearer sk-host-key"] * 2
        link = page.url
        (token,) = (cookie["value"] for cookie in page.context.cookies() if cookie["name"] == "planloop_visitor")
        assert token not in link
        assert "sk-host-key" not in page.content() + app.log()

        expect(bob.visit(link).get_by_role("alert")).to_contain_text("has not shared it")
        page.reload()
        click(page, "Share")
        click(page, "Let anyone with the link")
        expect(page.get_by_role("button", name="Shared")).to_be_visible()
        expect(bob.visit(link).locator(".st-key-stepper")).to_contain_text("block A is clear")
        expect(bob.page.get_by_role("button", name="Resume")).to_have_count(0)

        assert "Ann's" not in bob.visit(f"{app.url}/workbench").get_by_role("textbox", name="Domain").input_value()
        ann.visit(f"{app.url}/workbench")
        expect(domain).to_have_value(edited)
        ann.assert_clean()
        bob.assert_clean()


HOLD_COOKIES = """
const real = Object.getOwnPropertyDescriptor(Document.prototype, "cookie");
const held = [];
const set = (text) => held.push(text);
Object.defineProperty(document, "cookie", { get: () => real.get.call(document), set, configurable: true });
window.releaseCookies = () => { delete document.cookie; held.forEach((text) => (document.cookie = text)); };
"""


def test_two_first_tabs_are_one_visitor(chromium, tmp_path):
    with running_app(tmp_path, public=True) as app, open_tab(chromium) as first:
        second = Tab(first.page.context.new_page())
        # As if both had connected in the same instant: the first tab's cookie is written only once the second is up.
        first.page.add_init_script(HOLD_COOKIES)
        pages = [tab.visit(f"{app.url}/workbench") for tab in (first, second)]
        first.page.evaluate("releaseCookies()")
        for page, name in zip(pages, ("one", "two"), strict=True):
            problem = sheet(page, "Problem")
            problem.fill(problem.input_value().replace("sussman", name))
            expect(page.get_by_role("combobox", name="Task", exact=True)).to_have_value(name)
        for page, other in zip(pages, reversed(pages), strict=True):
            expect(Tab(page.context.new_page()).visit(other.url).get_by_role("alert")).to_have_count(0)


def test_a_second_tab_never_shares_a_run_again(chromium, tmp_path):
    with running_app(tmp_path, public=True) as app, open_tab(chromium) as first, open_tab(chromium) as stranger:
        page = first.visit(f"{app.url}/workbench")
        click(page, "Solve")
        click(page, "Share")
        click(page, "Let anyone with the link")
        expect(page.get_by_role("button", name="Shared")).to_be_visible()
        stale = Tab(page.context.new_page()).visit(page.url)
        click(page, "Stop sharing")
        expect(page.get_by_text("Only you can open this run.")).to_be_visible()
        click(stale, "Edit this task")
        expect(stale.get_by_role("textbox", name="Domain")).to_be_visible()
        expect(stranger.visit(page.url).get_by_role("alert")).to_contain_text("has not shared it")
