"""The stepper itself, in an exported file."""

import statistics
from dataclasses import replace
from xml.etree import ElementTree

import pytest

import planloop
from planloop.loop import Origin, make_settings, new_run
from planloop.loop.rounds import refuse_if_unsolvable
from planloop.planning.plan import Reading
from planloop.viewer import notebook_html
from tests.support import stepper_runs
from tests.support.browser import expect
from tests.support.runs import SUSSMAN_HALF_DONE, SUSSMAN_SOLUTION, bundled_task, replayed
from tests.support.stepper_page import TABS, click, open_export, position, press, smallest_text, text
from tests.support.stepper_runs import HOSTILE, sussman_run

pytestmark = pytest.mark.browser


@pytest.fixture
def show(tab, tmp_path):
    return lambda run, query="": open_export(tab, tmp_path, run, query)


def test_it_opens_on_the_first_failure_and_says_why(show):
    page = show(sussman_run())
    assert position(page) == (1, 5)
    assert "block B is not clear" in text(page, ".verdict h3")
    assert text(page, ".picture .shown") == "State before step 5"
    assert text(page, ".step li.bad") == "block B is clear"
    assert text(page, ".origin") == "written example"
    assert text(page, ".told h3 > :first-child") == "The model was told"
    assert text(page, ".told blockquote").split() == sussman_run().iterations[0].feedback.split()
    assert text(page, ".reveals") == "recognizer reveals the distance to the goal"
    assert press(page, "ArrowLeft") == (1, 4)
    assert text(page, ".step li.deleted.missed") == "block B is clear"
    click(page, "view-goal")
    assert text(page, ".goal li.good") == "block A is on block B"
    assert page.locator(".plot").get_attribute("title") == "The goal can be reached in 6 steps."


def test_a_move_shows_where_the_steps_are_and_where_they_go(show):
    page = show(sussman_run())
    assert text(page, ".verdict .repair") == "Smallest repair, 1 edit: do steps 3 and 4 last."
    assert page.locator(".row .number").all_inner_texts() == ["", "1", "2", "3", "4", "5", "6", "3", "4"]
    assert page.locator(".tag.moved").all_inner_texts() == ["move", "move"]
    page.locator(".row.ghost.moved").first.click()
    assert (position(page), text(page, ".step h3 b")) == ((1, 5), "pick up block A")
    assert page.locator(".tag.moved").all_inner_texts() == ["was 3", "was 4"]


def test_a_valid_plan_shows_its_needless_steps_and_the_better_plan(show):
    page = show(replayed([f"(pick-up b)\n(put-down b)\n{SUSSMAN_SOLUTION}"]))
    assert "a shortest plan takes 6 steps" in text(page, ".verdict")
    assert page.locator(".row:has-text('not needed') .number").all_inner_texts() == ["1", "2"]
    click(page, "repair")
    assert text(page, ".plan h3").startswith("PlanLoop's better plan")
    assert press(page, "End") == (1, 6)


def test_a_timed_failure_shows_when_a_supply_comes_and_the_line_of_a_duration(show):
    fires = ("16: (fire oven1) [25]", "10: (fire oven1) [50]")
    answers = [f"0: (knead rye ada)\n{fire}\n10.1: (bake rye oven1)" for fire in fires]
    page = show(replayed(answers, bundled_task("bakery", "01-one-loaf"), max_iterations=2))
    assert text(page, ".comes") == "comes at 16"
    press(page, "]")
    assert "at most 30 (the firewood), not 50" in text(page, ".verdict h3")
    page.locator(".step li.bad .source").click()
    assert text(page, "dialog mark") == "(<= ?duration (firewood))"


def test_the_repair_is_a_diff_and_one_click_steps_through_it(show):
    page = show(replayed([SUSSMAN_SOLUTION.replace("(stack b c)", "(stack b a)")], max_iterations=1))
    assert text(page, ".chip") == "1\nwrong object"
    assert text(page, ".row.removed .said") == "stack block B on block A"
    assert text(page, ".row.inserted .said") == "stack block B on block C"
    failure = position(page)
    assert click(page, "repair") == (1, 4)
    assert "PlanLoop's repair, not the answer" in text(page, ".verdict h3")
    assert text(page, ".step h3 b") == "stack block B on block C"
    assert press(page, "End") == (1, 6)
    assert text(page, "[data-id=view-goal]") == "Goal: 2 of 2"
    page.wait_for_url(lambda url: "plan=repaired" in url and "step=6" in url)
    page.reload()
    assert text(page, ".plan h3").startswith("PlanLoop's repair")
    assert click(page, "repair") == failure


@pytest.mark.parametrize("strategy", ["binary", "cause"])
def test_the_banner_names_an_unmet_goal_whatever_the_model_is_told(show, strategy):
    page = show(replayed([SUSSMAN_HALF_DONE], max_iterations=1, feedback=strategy, style="words"))
    assert "block A is not on block B" in text(page, ".verdict h3")


def test_a_condition_and_an_effect_lead_to_their_lines(show):
    page = show(sussman_run())
    lines = sussman_run().task.domain.split("\n")
    for item, pddl in (("li.bad", "(clear ?x)"), ("li.added", "(on ?x ?y)")):
        page.locator(f".step {item} button").first.click()
        assert text(page, "dialog mark") == pddl
        assert text(page, "dialog .marked") == lines[int(text(page, "dialog h3").split()[-1]) - 1].strip()
        at = position(page)
        assert press(page, "Home") == at
        press(page, "Escape")
        page.locator("dialog").wait_for(state="detached")
        press(page, "ArrowLeft")


def test_a_picture_zooms_pans_and_keeps_its_zoom_from_step_to_step(show):
    page = show(sussman_run())
    picture = page.locator(".scene .frame-canvas > svg")
    whole = picture.bounding_box()
    for _ in range(3):
        click(page, "zoom-in")
    zoomed = picture.bounding_box()
    assert zoomed["width"] > 2.5 * whole["width"]
    middle = whole["x"] + whole["width"] / 2, whole["y"] + whole["height"] / 2
    page.mouse.move(*middle)
    page.mouse.down()
    page.mouse.move(middle[0] - 40, middle[1], steps=4)
    page.mouse.up()
    assert picture.bounding_box()["x"] == pytest.approx(zoomed["x"] - 40, abs=2)
    press(page, "ArrowLeft")
    assert picture.bounding_box()["width"] == zoomed["width"]
    click(page, "zoom-fit")
    assert picture.bounding_box() == whole
    click(page, "zoom-full")
    page.locator(".frame:fullscreen").wait_for()
    assert press(page, "ArrowLeft") == (1, 3)


@pytest.mark.parametrize("name", ["sussman", "dead_end", "out_of_fuel", "cold_oven", "tall_tower"])
def test_no_text_is_under_eleven_pixels_at_first_view(show, name):
    page = show(getattr(stepper_runs, f"{name}_run")())
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert smallest_text(page) > 10.95


def test_the_goal_goes_above_a_state_that_is_too_wide_to_have_it_alongside(show):
    page = show(replayed(["(fly)"], bundled_task("elevator", "04-rush-hour")))
    expect(page.locator(".scene")).to_have_attribute("data-goal", "above")
    goal, state = (page.locator(selector).bounding_box() for selector in (".inset > svg", ".scene .frame"))
    assert goal["y"] + goal["height"] <= state["y"]
    assert page.locator(".frame.zoomed").count() == 0
    assert smallest_text(page) > 10.95


def test_the_goal_is_a_line_of_words_where_its_picture_has_no_room(show):
    page = show(stepper_runs.tall_tower_run())
    expect(page.locator(".goal-line")).to_be_visible()
    assert text(page, ".goal-line") == "still needs: b1 is on the table"
    click(page, "goal-inset")
    expect(page.locator(".checklist")).to_be_visible()


def test_a_value_has_a_chart_with_the_threshold_that_it_missed(show):
    page = show(stepper_runs.out_of_fuel_run())
    assert text(page, ".missed .reading") == "25 needs 40"
    assert page.locator(".sparks .threshold").count() == 1
    page.locator(".missed .spark").click(position={"x": 2, "y": 5})
    assert (position(page), text(page, ".missed b")) == ((1, 0), "85")
    assert "the fuel in truck 1: 85" in text(page, ".step")


def test_the_timeline_draws_the_broken_condition_and_the_step_that_broke_it(show):
    page = show(stepper_runs.cold_oven_run())
    assert (position(page), text(page, ".picture .shown")) == ((1, 5), "State at time 40")
    fire, bake, held, wanted, cursor = (
        page.locator(f".gantt {part}").bounding_box()
        for part in (".culprit", ".bar.failed", ".held", ".wanted", ".cursor")
    )
    assert page.locator(".culprit").get_attribute("data-step") == "3"
    assert (wanted["x"], wanted["width"]) == pytest.approx((bake["x"], bake["width"]), abs=1)
    assert [box["x"] + box["width"] for box in (fire, held)] == pytest.approx([cursor["x"] + 1] * 2, abs=1)


def test_the_timeline_works_from_the_keyboard(show):
    page = show(stepper_runs.cold_oven_run(), "step=0")
    page.locator("[data-id=timeline]").focus()
    seen = [(press(page, "ArrowRight")[1], text(page, ".picture .shown").split()[-1]) for _ in range(4)]
    assert seen == [(1, "0"), (3, "0"), (1, "10"), (2, "10.1")]
    assert [press(page, key)[1] for key in ("ArrowUp", "ArrowUp", "ArrowDown")] == [3, 1, 3]
    width = page.locator(".gantt").bounding_box()["width"]
    press(page, "+")
    assert page.locator(".gantt").bounding_box()["width"] > 1.3 * width


def test_a_timeline_of_200_steps_opens_readable_at_its_failure(show):
    page = show(stepper_runs.busy_bakery_run())
    assert page.locator(".gantt .bar").count() == 200
    for part in (".bar.failed", ".bar.culprit", ".breach .icon"):
        expect(page.locator(f".gantt {part}")).to_be_in_viewport()
    widths = page.locator(".gantt .bar:not(.instant)").evaluate_all("bars => bars.map(bar => bar.offsetWidth)")
    assert statistics.median(widths) > 28


def test_a_separated_plan_is_offered_and_an_untimed_answer_is_labelled(show):
    page = show(stepper_runs.cold_oven_run(), "round=2")
    assert text(page, "[data-id=repair]") == "Step through the separated plan"
    click(page, "repair")
    assert page.locator(".gantt .bar.ran").count() == 5
    click(page, "round-3")
    assert text(page, ".verdict").count("gives no times") == 1
    assert text(page, ".timeline .tag") == "no times given"


def test_the_other_plans_of_an_answer_are_shown(show):
    page = show(stepper_runs.two_plans_run())
    assert "Doubtful reading" in text(page, ".verdict")
    assert page.locator(".candidates li").count() == 2
    click(page, "show-0")
    assert "".join(page.locator(".pointed").all_inner_texts()).strip() == SUSSMAN_SOLUTION


def test_a_reordered_step_a_struck_clock_and_a_best_sample_are_marked(show):
    run = replayed([SUSSMAN_HALF_DONE], max_iterations=1)
    (only,) = run.iterations
    plan = replace(only.plan, reading=Reading(reordered=(2,), doubts=("reordered",)))
    only = replace(only, plan=plan, analysis=replace(only.analysis, timed_out=True), samples=(only.completion,) * 2)
    page = show(replace(run, iterations=(only,)))
    assert page.locator("[data-reordered]").get_attribute("data-reordered") == "reordered: (stack b c)"
    assert page.locator("[data-id=tab-answer] .icon").count() == 1
    assert "The clock stopped" in text(page, ".told")
    click(page, "aids")
    assert "best of 3" in text(page, ".aids")


def test_a_notebook_shows_the_stepper(tab):
    tab.page.set_content(notebook_html(sussman_run()))
    cell = tab.page.frame_locator("iframe")
    cell.locator("[data-id=back]").click()
    assert cell.locator(".picture .shown").inner_text() == "State after step 4"


def test_keys_and_a_clicker(show):
    page = show(sussman_run())
    within_a_round = ("ArrowRight", "Home", "ArrowLeft", "ArrowRight", "End", "w", "f")
    assert [press(page, key) for key in within_a_round] == [(1, step) for step in (5, 0, 0, 1, 5, 4, 5)]
    across_rounds = ("PageDown", "PageDown", "]", "[", "Home", "PageUp")
    assert [press(page, key) for key in across_rounds] == [(2, 0), (2, 1), (3, 6), (2, 2), (2, 0), (1, 5)]


def test_buttons_and_clicks(show):
    page = show(sussman_run())
    moves = [click(page, name) for name in ("first", "next", "last", "back", "round-2")]
    assert moves == [(1, 0), (1, 1), (1, 5), (1, 4), (2, 2)]
    assert text(page, ".criteria") == "feasible, not correct"
    click(page, "view-goal")
    assert text(page, ".goal li.bad") == "block A is on block B"
    page.locator(".row.ran", has_text="pick up").click()
    assert position(page) == (2, 1)


def test_play_runs_from_the_start_and_stops_at_the_failure(tab, show):
    tab.page.clock.install()
    page = show(sussman_run())
    assert click(page, "play")[1] < 5
    page.clock.run_for(20_000)
    assert position(page) == (1, 5)
    assert page.locator("[data-id=play]").get_attribute("title") == "Play"


@pytest.mark.parametrize(
    ("query", "expected"), [("round=3&step=2", (3, 2)), ("round=9&step=99", (3, 6)), ("step=x", (1, 5))]
)
def test_a_link_opens_at_its_position(show, query, expected):
    page = show(sussman_run(), query)
    assert position(page) == expected
    round_, step = press(page, "ArrowLeft")
    page.wait_for_url(lambda url: f"round={round_}" in url and f"step={step}" in url)


@pytest.mark.parametrize(("motion", "moves"), [("no-preference", True), ("reduce", False)])
def test_things_glide_unless_motion_is_unwanted(tab, show, motion, moves):
    tab.page.emulate_media(reduced_motion=motion)
    page = show(sussman_run(), "step=0")
    step_and_count = (
        "root => (root.querySelector('[data-id=next]').click(), root.getAnimations({subtree: true}).length)"
    )
    assert (page.locator(".stepper").evaluate(step_and_count) > 0) == moves


def test_the_raw_answer_is_linked_to_the_steps(show):
    page = show(sussman_run())
    click(page, "tab-answer")
    assert page.locator("pre.answer").text_content() == stepper_runs.CHATTY_ANSWER
    assert text(page, ".read.current") == "pick up block B"
    page.locator(".read", has_text="put down").click()
    assert position(page) == (1, 2)
    assert page.locator(".ignored").last.get_attribute("data-reason") == "ignored: a remark"


def test_any_earlier_round_can_be_compared(show):
    page = show(sussman_run(), "round=3")
    click(page, "tab-changes")
    assert text(page, ".progress .label") == "mended"
    assert [page.locator(f".diff td.{change}").count() for change in ("deleted", "added")] == [0, 4]
    page.locator("select").select_option("1")
    assert [page.locator(f".diff td.{change}").count() for change in ("deleted", "added")] == [2, 2]


def test_the_tabs_follow_the_step(show):
    page = show(sussman_run())
    click(page, "tab-recognizer")
    at_failure = (text(page, ".ranking"), page.locator(".ahead").count())
    press(page, "Home")
    assert text(page, ".ranking") != at_failure[0]
    assert page.locator(".ahead").count() > at_failure[1]
    click(page, "view-words")
    press(page, "ArrowRight")
    assert "I am holding block C" in text(page, ".in-words")
    assert "my hand is empty" not in text(page, ".in-words")
    click(page, "tab-changes")
    assert text(page, ".name.bad") == "block B is clear"
    page.locator(".head", has_text="3").click()
    assert position(page) == (1, 3)
    page.locator('.graph [data-step="2"]').click()
    assert position(page) == (1, 2)
    click(page, "tab-messages")
    assert text(page, ".figures").split()[-2:] == ["seed", "7"]
    assert "1,234" in text(page, ".figures")


def test_spot_the_mistake_gives_nothing_away_before_the_guess(show):
    page = show(sussman_run())
    assert click(page, "quiz") == (1, 0)
    picture = page.locator(".picture").inner_html()
    assert [press(page, key) for key in ("f", "w", "r", "]", "End", "PageDown")] == [(1, 0)] * 4 + [(1, 6)] * 2
    assert page.locator(".picture").inner_html() == picture
    assert (
        page.locator(".bad, .failed, .tag, .plot, .outcome, .ghost, .removed, [data-id=round-2], blockquote").count()
        == 0
    )
    press(page, "ArrowLeft")
    assert page.locator(".bad").count() == 0
    assert click(page, "guess-step") == (1, 5)
    assert text(page, ".guess") == "Right: you said step 5 fails"
    assert "goal unmet" not in text(page, ".rounds")
    assert page.locator(".outcome, [data-id=round-3]").count() == 0
    click(page, "round-2")
    click(page, "guess-valid")
    assert text(page, ".guess") == "Not quite: you said the plan is valid"


def test_a_guess_at_the_cause_is_close(show):
    page = show(sussman_run())
    click(page, "quiz")
    page.locator(".row", has_text="stack block A on block B").click()
    click(page, "guess-step")
    assert text(page, ".guess") == "Close: step 4 runs, but it is the cause"


def test_the_plan_and_the_picture_can_be_saved(show):
    page = show(sussman_run())
    saved = {}
    for kind in ("plan", "picture"):
        click(page, "export")
        with page.expect_download() as download:
            click(page, f"export-{kind}")
        saved[download.value.suggested_filename] = download.value.path().read_text("utf-8")
    task = bundled_task()
    assert planloop.validate(task, planloop.read_plan(task, saved["sussman-round-1.plan"])).failed_step == 5
    picture = saved["sussman-round-1-state-4.svg"]
    assert ElementTree.fromstring(picture).tag == "{http://www.w3.org/2000/svg}svg"
    assert "var(" not in picture


def test_dead_ends_aids_and_flags_are_shown(show):
    page = show(stepper_runs.dead_end_run())
    page.locator(".plot .dead").wait_for()
    page.locator(".verdict").get_by_text("go to step").click()
    assert "can no longer be reached" in page.locator(".plot").get_attribute("title")
    page = show(stepper_runs.guided_run(), "round=2")
    assert page.locator(".tag.kept").count() == stepper_runs.guided_run().iterations[1].kept > 0
    page.get_by_text("assisted").click()
    assert "marked as kept" in text(page, ".aids")
    page = show(stepper_runs.imported_run(), "round=2")
    assert "the log calls this answer valid" in text(page, ".verdict")
    assert text(page, ".told h3 > :first-child") == "PlanLoop would have said"


@pytest.mark.parametrize("name", ["odd_answers", "hostile", "long", "out_of_fuel"])
def test_every_tab_of_every_round_draws(show, name):
    run = getattr(stepper_runs, f"{name}_run")()
    page = show(run)
    page.emulate_media(reduced_motion="reduce")
    for iteration in run.iterations:
        click(page, f"round-{iteration.number}")
        assert text(page, ".verdict h3")[:12] == iteration.verdict.message[:12]
        for name in TABS:
            page.locator(f"[data-id=tab-{name}]").dispatch_event("click")
            assert text(page, ".details")
            assert page.locator("img, a, strong, parsererror").count() == 0
            assert press(page, "Home")[1] == 0
            assert press(page, "End")[1] == (iteration.verdict.failed_step or len(iteration.plan))


def test_markup_stays_text(show):
    page = show(stepper_runs.hostile_run())
    assert page.title() == f"{HOSTILE} · PlanLoop"
    click(page, "view-goal")
    for selector in ("h2", ".origin", ".steps", ".verdict", ".goal .facts", ".step", ".told", ".details"):
        assert HOSTILE in page.locator(selector).text_content()


def test_a_run_with_no_rounds_shows_the_task_and_the_reason(show):
    task = bundled_task(problem="09-unsolvable")
    page = show(refuse_if_unsolvable(task, new_run(task, make_settings("manual"), Origin("person"))))
    assert "This task has no plan" in text(page, ".verdict")
    assert page.locator(".scene .frame-canvas > svg").is_visible()
    assert [press(page, key) for key in ("ArrowRight", "PageDown", "]", "p", "w", "f")] == [(0, 0)] * 6


def test_every_control_is_reached_by_the_tab_key(show):
    page = show(sussman_run())
    wanted = set(
        page.eval_on_selector_all(
            "[data-id]", "all => all.filter(n => n.checkVisibility() && n.tabIndex >= 0).map(n => n.dataset.id)"
        )
    )
    for _ in range(60):
        page.keyboard.press("Tab")
        wanted.discard(page.evaluate("document.activeElement.dataset.id"))
    assert wanted == set()
    page.locator("[data-id=round-2]").press("Enter")
    assert page.evaluate("document.activeElement.dataset.id") == "round-2"
