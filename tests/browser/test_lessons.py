"""The lessons, in a real browser."""

import pytest

from planloop.teaching.lessons import all_lessons
from tests.support.board import at_step, fits_the_window, headline, play, press
from tests.support.browser import expect
from tests.support.clicks import click

pytestmark = pytest.mark.browser

SHOWN = {
    "board": ".board",
    "stepper": ".st-key-live-example .verdict",
    "search": ".search",
    "feedback": ".strategies",
    "figures": ".published",
}


def test_every_part_is_reached_by_keyboard_fits_and_can_be_answered(app, tab):
    page = tab.visit(f"{app.url}/lessons")
    for lesson in all_lessons().values():
        for number, part in enumerate(lesson.parts, start=1):
            expect(page.locator(".card h2")).to_have_text(part.title)
            tab.settle()
            expect(page.locator(SHOWN[part.example.kind])).to_be_visible()
            assert part.example.kind == "stepper" or fits_the_window(page)
            assert page.url.endswith(("/lessons", f"?lesson={lesson.id}&part={number}"))
            for place, choice in enumerate(part.choices, start=1):
                page.locator(f"[data-id=choice-{place}]").press("Enter")
                expect(page.locator(".reply b")).to_have_text("Right." if choice.get("right") else "Not quite.")
                assert page.locator(".card .body").evaluate("body => body.scrollHeight <= body.clientHeight")
            page.locator("[data-id=next-part]").press("Enter")
    expect(page.locator("[data-id=next-part]")).to_be_disabled()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_linked_lesson_is_played_and_keeps_its_own_play(app, tab):
    page = tab.visit(f"{app.url}/lessons?lesson=interfering-goals")
    play(page, "(pick-up b)", "(stack b c)")
    press(page, "hint")
    expect(headline(page)).to_contain_text("8 steps")
    press(page, "choice-3")
    expect(page.locator(".reply")).to_contain_text("It is 8 steps away, up from 6.")
    click(page, "Preconditions")
    at_step(page, 0)
    click(page, "Goals")
    at_step(page, 2)


def test_spot_the_mistake_hides_the_verdict_of_a_written_plan(app, tab):
    page = tab.visit(f"{app.url}/lessons?lesson=interfering-goals&part=2")
    expect(page.locator(".origin")).to_have_text("written example")
    expect(page.locator(".verdict")).not_to_contain_text("not clear")
    page.locator(".steps").get_by_text("pick up block B").click()
    press(page, "guess-step")
    expect(page.locator(".verdict")).to_contain_text("Right")
    expect(page.locator(".verdict")).to_contain_text("block B is not clear")


def test_the_recognizer_follows_the_play(app, tab):
    page = tab.visit(f"{app.url}/lessons?lesson=landmarks-and-recognition&part=2")
    play(page, "(pick-up b)")
    first, second, _ = page.locator(".chances b").all_inner_texts()
    assert first == second
    play(page, "(stack b a)")
    expect(page.locator(".chances li")).to_have_count(3)
    chances = [int(text.rstrip("%")) for text in page.locator(".chances b").all_inner_texts()]
    assert chances[1] > 50


def test_a_search_is_followed_state_by_state(app, tab):
    page = tab.visit(f"{app.url}/lessons?lesson=search&part=2")
    expect(page.locator(".frontier li")).to_have_count(5)
    press(page, "search-end")
    expect(page.locator(".search-status")).to_contain_text("its plan has 7 steps")
    press(page, "a-star")
    press(page, "search-end")
    expect(page.locator(".path li")).to_have_count(5)


def test_the_planted_slip_is_found_and_the_board_goes_on_with_the_fix(app, tab):
    page = tab.visit(f"{app.url}/lessons?lesson=slips&part=2")
    play(page, "(move kitchen hall)", "(pick ball1 kitchen left)")
    press(page, "should-fail")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("exactly one (robot-in _) fact holds")
    dialog.get_by_role("button", name="Apply").first.click()
    dialog.get_by_role("button", name="Done").click()
    at_step(page, 1)
    expect(page.locator(".options .open", has_text="kitchen to the hall")).to_have_count(0)


def test_a_link_to_no_lesson_opens_the_first(app, tab):
    page = tab.visit(f"{app.url}/lessons?lesson=<img src=x>&part=99")
    expect(page.locator(".pl-notice")).to_contain_text("no such lesson")
    expect(page.locator(".card footer")).to_contain_text("Part 2 of 2")
