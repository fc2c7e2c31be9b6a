"""Being the planner, in a real browser."""

from dataclasses import replace

import pytest

from planloop.bundled import bundled_source
from planloop.planning.task import TaskSource
from planloop.store import LOCAL_OWNER, Store, TaskDocument, texts_of
from tests.support.board import at_step, fits_the_window, headline, play, press, type_step
from tests.support.browser import expect, open_tab
from tests.support.clicks import pick
from tests.support.stepper_runs import HOSTILE, hostile_run, sussman_run

pytestmark = pytest.mark.browser

SUSSMAN = "blocksworld/03-sussman"
CROWD = TaskSource(
    """(define (domain party) (:predicates (met ?x ?y))
       (:action introduce :parameters (?x ?y) :precondition (not (met ?x ?y)) :effect (met ?x ?y)))""",
    f"""(define (problem crowd) (:domain party) (:objects {" ".join(f"guest{n}" for n in range(60))})
        (:init) (:goal (met guest59 guest58)))""",
)


@pytest.fixture
def store(app):
    return Store(app.home / "planloop.sqlite")


@pytest.fixture
def playground(app, tab, store, first_task):
    """Opens the Playground on a task, with no step taken."""

    def open_on(source):
        page = tab.visit(f"{app.url}/playground?task={source if isinstance(source, str) else saved(store, source)}")
        at_step(page, 0)
        return page

    return open_on


def saved(store, source):
    document = TaskDocument("0123456789ab", "Mine", texts_of(source))
    store.documents.save(LOCAL_OWNER, document, "Typed")
    return document.id


def slipped(name, right, wrong):
    source = bundled_source(name)
    assert right in source.domain
    return replace(source, domain=source.domain.replace(right, wrong))


def boxes(page):
    return [part.bounding_box() for part in page.locator(".table > *").all()]


def test_a_play_with_a_refusal_hints_and_a_refresh_ends_in_the_debugger(playground):
    page = playground(SUSSMAN)
    layout = boxes(page)
    play(page, "(pick-up b)")
    type_step(page, "unstack C from A")
    expect(headline(page)).to_contain_text('Step 1 made "my hand is empty" false.')
    expect(page.locator(".step li.bad")).to_contain_text("my hand is empty")
    assert boxes(page) == layout
    press(page, "undo")
    at_step(page, 0)
    press(page, "(pick-up a)")
    expect(headline(page)).to_contain_text("block A is not clear")
    press(page, "hint")
    expect(headline(page)).to_contain_text("The goal can be reached in 6 steps.")
    expect(headline(page)).not_to_contain_text("unstack")
    press(page, "hint")
    expect(page.locator(".options .marked")).to_contain_text("unstack block C from block A")
    at_step(page, 0)
    play(page, "(unstack c a)", "(put-down c)", "(pick-up b)")
    page.reload()
    at_step(page, 3)
    play(page, "(stack b c)", "(pick-up a)", "(stack a b)")
    expect(headline(page)).to_contain_text("Goal reached.")
    expect(headline(page)).to_contain_text("The plan is optimal")
    assert boxes(page) == layout
    assert fits_the_window(page)
    press(page, "debug")
    expect(page.locator(".stepper .origin")).to_have_text("a person")
    expect(page.locator(".stepper .verdict")).to_contain_text("valid")
    expect(page.locator(".stepper .message")).to_contain_text("hint")


def test_the_keyboard_alone_plays_and_quick_keys_are_all_counted(playground):
    page = playground(SUSSMAN)
    for key in ("/", "Tab", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    at_step(page, 1)
    expect(page.locator(".taken .marked")).to_contain_text("unstack block C from block A")
    for number in (2, 3):
        page.keyboard.press("Enter")
        at_step(page, number)
    for key in ("ArrowLeft", "ArrowLeft", "ArrowLeft", "ArrowRight", "h"):
        page.keyboard.press(key)
    expect(headline(page)).to_contain_text("The goal can be reached in 5 steps.")
    at_step(page, 1)
    page.keyboard.press("Home")
    at_step(page, 0)
    page.keyboard.press("/")
    reached = set()
    for _ in range(20):
        page.keyboard.press("Tab")
        reached.add(page.evaluate("document.activeElement.shadowRoot?.activeElement?.dataset.id"))
    assert {"view-space", "undo", "redo", "restart", "debug"} <= reached


def test_a_dead_end_is_said_shown_in_the_state_space_and_left(playground, tab):
    page = playground(SUSSMAN)
    play(page, "(pick-up b)")
    pick(page, "Task", "Example: Limited fuel")
    at_step(page, 0)
    play(page, "(drive depot farm level2 level1)", "(drive farm mill level1 level0)")
    expect(headline(page)).to_contain_text("Dead end")
    press(page, "view-space")
    expect(page.locator(".view [data-state]")).to_have_count(3)
    expect(page.locator(".view")).to_contain_text("Dead ends: 2")
    assert fits_the_window(page)
    press(page, "way-back")
    at_step(page, 1)
    expect(headline(page)).to_contain_text("Your move.")


def test_thousands_of_actions_are_filtered_and_their_states_not_drawn(playground):
    page = playground(CROWD)
    expect(page.locator(".offers h3")).to_contain_text("3,600 can run")
    expect(page.locator(".options .open")).to_have_count(100)
    press(page, "more")
    expect(page.locator(".options .open")).to_have_count(200)
    press(page, "view-space")
    expect(page.locator(".view")).to_contain_text("too large to draw")
    page.get_by_label("Filter, or type an action").fill("intro guest58 guest59")
    expect(page.locator(".options .open")).to_have_count(2)
    at_step(page, 0)
    play(page, "(introduce guest59 guest58)")
    expect(headline(page)).to_contain_text("Goal reached.")


def test_a_branch_starts_at_the_steppers_step_and_survives_a_refresh(app, tab, store):
    store.save(sussman_run())
    debugger = f"{app.url}/?run={sussman_run().id}&round=1&step=2"
    page = tab.visit(debugger)
    press(page, "branch")
    at_step(page, 2)
    expect(page.locator(".taken .undone")).to_have_count(2)
    play(page, "(pick-up b)")
    page.reload()
    at_step(page, 3)
    expect(page.locator(".taken .marked")).to_contain_text("pick up block B")
    tab.visit(f"{app.url}/playground?run={sussman_run().id}&round=1&step=99")
    at_step(page, 4)


@pytest.mark.parametrize(
    ("query", "message"), [("run=nothing&step=x", "no such run"), ("run=example-sussman&round=99", "no round 99")]
)
def test_a_bad_link_is_explained(app, tab, query, message):
    page = tab.visit(f"{app.url}/playground?{query}")
    expect(page.get_by_role("alert")).to_contain_text(message)


def test_a_task_with_errors_is_explained(app, tab, store, first_task):
    broken = saved(store, replace(CROWD, problem="(define"))
    expect(tab.visit(f"{app.url}/playground?task={broken}").get_by_role("alert")).to_contain_text(
        "This task has errors"
    )


def test_a_step_that_should_work_is_fixed_checked_again_and_undone(playground):
    page = playground(slipped(SUSSMAN, ":effect (and (holding ?x) (clear ?y)", ":effect (and (holding ?x)"))
    play(page, "(unstack c a)", "(put-down c)")
    press(page, "(pick-up a)")
    press(page, "should-work")
    dialog = page.get_by_role("dialog")
    expect(dialog.locator(".pl-fix b").first).to_have_text("Add (clear ?y) to the effect of unstack")
    expect(dialog.locator(".pl-in mark").first).to_have_text("(clear ?y)")
    dialog.get_by_role("button", name="Apply").first.click()
    expect(dialog).to_contain_text("Checked again: step 3 runs")
    expect(page.locator(".options .open", has_text="pick up block A")).to_have_count(1)
    dialog.get_by_role("button", name="Undo").click()
    expect(page.locator(".options .blocked", has_text="pick up block A")).to_have_count(1)
    dialog.get_by_role("button", name="Apply").first.dblclick()
    dialog.get_by_role("button", name="Done").click()
    expect(dialog).to_have_count(0)
    page.reload()
    at_step(page, 2)
    play(page, "(pick-up a)")


def test_a_fix_to_an_example_goes_into_a_copy_and_its_undoing_brings_the_step_back(playground):
    page = playground("gripper/02-both-hands")
    play(page, "(pick ball1 kitchen left)", "(pick ball2 kitchen right)")
    press(page, "should-fail")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("makes a copy in My tasks")
    dialog.get_by_role("button", name="Apply").first.click()
    expect(dialog).to_contain_text("Checked again: step 2 cannot run")
    at_step(page, 1)
    assert "gripper" not in page.url
    dialog.get_by_role("button", name="Undo").click()
    at_step(page, 2)


def test_a_second_fix_does_not_undo_the_first(playground):
    page = playground(slipped(SUSSMAN, ":effect (and (holding ?x) (clear ?y)", ":effect (and (holding ?x)"))
    play(page, "(unstack c a)", "(put-down c)")
    press(page, "(pick-up a)")
    press(page, "should-work")
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("button", name="Apply").first.click()
    dialog.get_by_role("button", name="Done").click()
    expect(dialog).to_have_count(0)
    play(page, "(pick-up a)", "(stack a b)")
    press(page, "should-fail")
    expect(dialog).to_contain_text("and keep what you had fixed before")


def test_a_task_with_no_plan_says_why(playground):
    page = playground(slipped("gripper/01-one-ball", "(and (robot-in ?to) (not", "(and (not"))
    press(page, "why-no-plan")
    dialog = page.get_by_role("dialog")
    expect(dialog.locator(".pl-chain")).to_contain_text("(robot-in hall), domain")
    dialog.get_by_role("button", name="Apply").first.click()
    expect(dialog).to_contain_text("Found a plan of 3 steps")
    expect(headline(page)).to_contain_text("Your move.")


def test_a_condition_and_a_changed_value_lead_to_their_lines(playground):
    page = playground("haulage/02-fill-up")
    play(page, "(drive truck1 depot farm)")
    page.locator(".step .sourced", has_text="85 → 60").click()
    expect(page.locator(".source .marked")).to_contain_text("(decrease (fuel ?truck)")
    expect(page.locator(".source .marked")).to_be_in_viewport()
    page.locator(".goal .sourced").first.click()
    expect(page.locator(".source .marked")).to_contain_text("(:goal")
    assert fits_the_window(page)
    press(page, "edit-line")
    page.wait_for_url("**/workbench?*")


def test_a_timed_task_is_sent_to_the_timeline(app, tab):
    page = tab.visit(f"{app.url}/playground?task=bakery/01-one-loaf")
    expect(page.locator(".pl-notice")).to_contain_text("This task has time")
    page.get_by_role("button", name="Write and check a schedule").click()
    page.wait_for_url("**/workbench?*view=check*")


def test_hostile_words_stay_text_in_every_view(app, tab, store):
    run = replace(hostile_run(), id="hostile")
    store.save(run)
    page = tab.visit(f"{app.url}/playground?run=hostile&round=1&step=3")
    at_step(page, 3)
    expect(page.locator(".pl-caption")).to_contain_text(HOSTILE)
    expect(page.locator(".options")).to_contain_text(HOSTILE)
    type_step(page, "(pick-up a)")
    expect(headline(page)).to_contain_text(HOSTILE)
    type_step(page, HOSTILE)
    expect(headline(page)).not_to_contain_text("pick up")
    for view in ("facts", "space", "landmarks", "recognizer", "pddl"):
        press(page, f"view-{view}")
        expect(page.locator(f".board[data-view={view}] .view :is(svg[viewBox], li)").first).to_be_visible()
        assert page.get_by_test_id("stMain").locator("img, a, strong, parsererror").count() == 0
    assert page.evaluate("window.hacked") is None


def test_a_long_refusal_is_not_clipped_on_a_tablet(app, chromium, first_task):
    with open_tab(chromium, size=(768, 1024)) as tablet:
        page = tablet.visit(f"{app.url}/playground?task=haulage/03-too-heavy")
        play(page, "(load crate1 truck1 depot)")
        press(page, "(load crate2 truck1 depot)")
        expect(page.locator("[data-id=should-work]")).to_be_visible()
        assert headline(page).evaluate("words => words.scrollHeight <= words.clientHeight + 1")
        assert page.locator(".board .tabs").evaluate("tabs => tabs.scrollWidth <= tabs.clientWidth")
