"""The stepper inside the app: links, reruns, live runs, actions, themes and fit."""

from dataclasses import replace

import pytest

from planloop.loop import Origin, run_from_json
from planloop.store import Store
from planloop.viewer import export_html
from tests.support import stepper_runs
from tests.support.browser import expect, open_tab
from tests.support.runs import SUSSMAN_SOLUTION
from tests.support.stepper_page import click, position, press, text, wait_for_position
from tests.support.stepper_runs import HOSTILE, sussman_run

pytestmark = pytest.mark.browser

_BOXES = "parts => parts.map(part => part.getBoundingClientRect().toJSON())"
_CLIPPED = """parts => parts
    .filter(part => part.scrollWidth > part.clientWidth + 1 || part.scrollHeight > part.clientHeight + 1)
    .map(part => part.className)"""


def saved(app, run, query=""):
    Store(app.home / "planloop.sqlite").save(run)
    return f"{app.url}/?run={run.id}&{query}"


def test_a_link_opens_on_a_fresh_server_and_follows_the_position(app, tab):
    page = tab.visit(saved(app, sussman_run(), "round=3&step=2"))
    wait_for_position(page, 3, 2)
    sent = []
    page.on("request", lambda request: sent.append(request.url))
    assert press(page, "ArrowRight") == (3, 3)
    page.wait_for_url(lambda url: all(part in url for part in (sussman_run().id, "round=3", "step=3")))
    assert [url for url in sent if "/static/" not in url] == []
    page.reload()
    wait_for_position(page, 3, 3)


def test_keys_are_left_alone_while_one_types_elsewhere(app, tab):
    page = tab.visit(saved(app, sussman_run()))
    wait_for_position(page, 1, 5)
    page.get_by_role("combobox", name="Run").click()
    assert [press(page, key) for key in ("ArrowLeft", "Home", "w")] == [(1, 5)] * 3


def test_an_action_reaches_the_page_and_the_position_survives_the_rerun(app, tab):
    page = tab.visit(saved(app, sussman_run()))
    click(page, "round-2")
    press(page, "ArrowLeft")
    click(page, "continue")
    page.get_by_role("dialog").get_by_text("round 2").first.wait_for()
    page.keyboard.press("Escape")
    tab.settle()
    assert position(page) == (2, 1)


def test_a_live_run_is_followed_until_the_user_moves(app, tab):
    def after(rounds):
        return replace(sussman_run(), id="live", outcome="running", iterations=sussman_run().iterations[:rounds])

    page = tab.visit(saved(app, after(0)))
    wait_for_position(page, 0, 0)
    saved(app, after(1))
    wait_for_position(page, 1, 5)
    saved(app, after(2))
    wait_for_position(page, 2, 2)
    press(page, "ArrowLeft")
    saved(app, replace(after(3), outcome="solved"))
    page.locator("[data-id=round-3]").wait_for()
    assert position(page) == (2, 1)


def test_another_run_opens_at_its_own_failure(app, tab):
    saved(app, replace(sussman_run(), id="other", title="The other run"))
    page = tab.visit(saved(app, sussman_run(), "round=3&step=1"))
    wait_for_position(page, 3, 1)
    page.get_by_role("combobox", name="Run").click()
    page.get_by_role("option", name="The other run").click()
    page.locator(".stepper h2", has_text="The other run").wait_for(state="attached")
    assert position(page) == (1, 5)


def test_a_full_screen_names_the_run_and_still_steps(app, tab):
    page = tab.visit(saved(app, sussman_run()))
    click(page, "full-screen")
    page.locator(".stepper:fullscreen h2").wait_for()
    assert press(page, "PageUp") == (1, 4)


def test_markup_stays_text(app, tab):
    page = tab.visit(saved(app, stepper_runs.hostile_run()))
    assert HOSTILE in text(page, ".steps")
    assert page.locator(".stepper img").count() == 0
    assert page.evaluate("window.hacked") is None


@pytest.mark.parametrize(("size", "theme"), [((1280, 720), "light"), ((1920, 1080), "dark"), ((820, 1180), "light")])
def test_it_fills_one_screen_and_nothing_jumps(app, chromium, size, theme):
    with open_tab(chromium, size=size, theme=theme) as tab:
        page = tab.visit(saved(app, sussman_run()))
        page.locator(f".stepper[data-theme={theme}]").wait_for()
        parts = page.locator(".stage > :not(.bottom), .tabs")
        layout = parts.evaluate_all(_BOXES)
        assert size[1] - 30 < layout[-1]["bottom"] <= size[1]
        assert all(box["right"] <= size[0] for box in layout)
        assert page.locator(".inset").is_visible()
        assert page.get_by_role("tab").count() == 4
        assert page.get_by_text("Export").count() == 1
        for _ in range(6):
            assert parts.evaluate_all(_BOXES) == layout
            assert page.locator(".panel, .stage .scroll, .stage button, .tabs, .chips").evaluate_all(_CLIPPED) == []
            press(page, "ArrowLeft")
        tab.assert_clean()


def test_back_leads_to_the_same_round_and_step(app, tab):
    saved(app, replace(sussman_run(), id="other", title="The other run"))
    page = tab.visit(saved(app, sussman_run()))
    click(page, "round-2")
    press(page, "ArrowLeft")
    click(page, "branch")
    page.locator(".board").wait_for()
    page.go_back()
    wait_for_position(page, 2, 1)
    page.get_by_role("combobox", name="Run").click()
    page.get_by_role("option", name="The other run").click()
    wait_for_position(page, 1, 5)
    page.go_back()
    wait_for_position(page, 2, 1)
    assert page.locator(".stepper h2").text_content() != "The other run"
    page.go_forward()
    wait_for_position(page, 1, 5)


def test_the_one_menu_exports_the_run(app, tab):
    page = tab.visit(saved(app, sussman_run()))
    files = {}
    for kind in ("json", "html", "json"):
        click(page, "export")
        with page.expect_download() as download:
            click(page, f"export-{kind}")
        files[kind] = download.value.path().read_text("utf-8")
    assert run_from_json(files["json"]) == sussman_run()
    assert files["html"] == export_html(sussman_run())


def test_the_forks_dialog_keeps_typed_feedback(app, tab):
    page = tab.visit(saved(app, replace(sussman_run(), id="forked")))
    field = page.get_by_role("textbox", name="What the planner is told")
    click(page, "continue")
    field.fill("Free B first.")
    page.get_by_role("dialog").get_by_text("binary", exact=True).click()
    tab.settle()
    page.keyboard.press("Escape")
    page.get_by_role("dialog").wait_for(state="detached")
    click(page, "continue")
    expect(field).to_have_value("Free B first.")
    page.get_by_role("button", name="Use the strategy's words instead").click()
    expect(field).not_to_have_value("Free B first.")
    tab.settle()
    field.fill("Closed at once.")
    page.keyboard.press("Escape")
    page.get_by_role("dialog").wait_for(state="detached")
    tab.settle()
    click(page, "continue")
    expect(field).to_have_value("Closed at once.")
    field.fill("Typed just before a refresh.")
    page.reload()
    wait_for_position(page, 1, 5)
    tab.settle()
    click(page, "continue")
    expect(field).to_have_value("Typed just before a refresh.")


def test_a_persons_answer_gets_its_verdict_wherever_they_had_stepped_to(app, tab):
    settings = replace(sussman_run().settings, model="manual")
    waiting = replace(sussman_run(), id="by-hand", origin=Origin("person"), settings=settings, outcome="waiting")
    page = tab.visit(saved(app, replace(waiting, iterations=waiting.iterations[:1])))
    wait_for_position(page, 1, 5)
    click(page, "back")
    page.locator("textarea").fill(SUSSMAN_SOLUTION)
    page.get_by_role("button", name="Check this answer").click()
    wait_for_position(page, 2, 6)
    assert "valid" in text(page, ".verdict h3")


def test_a_person_can_pick_another_plan_of_the_answer(app, tab):
    page = tab.visit(saved(app, stepper_runs.two_plans_run()))
    click(page, "pick-0")
    page.locator(".verdict.good").wait_for()
    assert "A person picked" in text(page, ".verdict")
    assert page.locator(".told").count() == 0
    wait_for_position(page, 1, 6)


def test_an_older_run_gets_its_repair(app, tab):
    page = tab.visit(saved(app, stepper_runs.older_run()))
    click(page, "repair")
    assert "PlanLoop's repair" in text(page, ".verdict h3")


@pytest.mark.parametrize("stored", [True, False])
def test_a_deeper_analysis_leaves_the_feedback_alone(app, tab, stored):
    page = tab.visit(saved(app, replace(sussman_run(), id="deep")) if stored else app.url)
    told = text(page, ".told")
    click(page, "tab-recognizer")
    click(page, "deeper")
    page.get_by_text("analysed deeper afterwards").wait_for()
    assert text(page, ".told") == told


def test_a_step_that_should_work_leads_to_fixes_of_the_pddl(app, tab):
    page = tab.visit(saved(app, sussman_run()))
    assert page.locator("[data-id=fails]").count() == 0
    click(page, "works")
    page.get_by_role("dialog").get_by_role("button", name="Apply").first.wait_for()
    page.keyboard.press("Escape")
    page.get_by_role("dialog").wait_for(state="detached")
    click(page, "back")
    assert text(page, "[data-id=fails]") == "This step should not be possible"
