"""What a newcomer runs into: files in any order, small screens, the keyboard, the dark theme, and the way back."""

import io
import re
import zipfile

import pytest

from planloop.bundled import bundled_source
from tests.support.board import at_step, headline, play, press, type_step
from tests.support.browser import expect, open_tab
from tests.support.clicks import choose_server, click, expect_outcome, file, open_view, pick, sheet
from tests.support.mock_server import MockServer, Refusal
from tests.support.sussman import RIGHT, WRONG

pytestmark = [pytest.mark.browser, pytest.mark.usefixtures("first_task")]

BLOCKS = bundled_source("blocksworld/03-sussman")
HANOI = bundled_source("hanoi/01-two-discs")
SLIPPED = BLOCKS.domain.replace(":effect (and (holding ?x) (clear ?y)", ":effect (and (holding ?x)")
CONTRAST = """button => {
  const pen = document.createElement("canvas").getContext("2d");
  const luminance = (colour) => {
    pen.fillStyle = colour;
    pen.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((level) => ((level / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const ink = luminance(getComputedStyle(button.querySelector("p")).color);
  const ratio = ink / luminance(getComputedStyle(button).backgroundColor);
  return Math.max(ratio, 1 / ratio);
}"""


def button(page, name):
    return page.get_by_role("button", name=name)


def upload(page, *files):
    page.locator(".st-key-task-editor input").set_input_files(list(files))


def task_list(page):
    return page.get_by_role("combobox", name="Task", exact=True)


def test_a_problem_waits_for_its_domain_which_may_be_broken(app, tab):
    page = tab.visit(f"{app.url}/workbench")
    upload(page, file("p.pddl", HANOI.problem))
    expect(page.get_by_text("This problem is for the domain hanoi.")).to_be_visible()
    expect(page.locator(".remark")).to_have_count(0)
    address = page.url
    upload(page, file("d.pddl", HANOI.domain.replace("(define", "(defne")))
    expect(page.locator(".remark.error")).to_contain_text("Did you mean 'define'?")
    sheet(page, "Domain").fill(HANOI.domain)
    expect(page.get_by_text("Solvable.")).to_be_visible()
    assert page.url == address


def test_undo_takes_the_focus_after_apply_names_its_task_covers_nothing_and_stays_behind(app, tab):
    page = tab.visit(f"{app.url}/workbench")
    sheet(page, "Domain").fill(SLIPPED.replace("(:predicates", "(:predicates (unused)"))
    expect(page.get_by_text("Unsolvable.")).to_be_visible()
    click(page, "Solve")
    button(page, "Apply").first.wait_for()
    tab.settle()
    button(page, "Apply").first.press("Enter")
    offer = page.locator(".st-key-undo")
    expect(offer).to_contain_text(re.compile(r"The Sussman anomaly \(copy\) · .*\(clear \?y\)"))
    expect(button(page, "Undo")).to_be_focused()
    warning = page.locator(".remark.warning").first.bounding_box()
    assert warning["x"] + warning["width"] <= offer.bounding_box()["x"]
    pick(page, "Task", "Example: Gripper")
    expect(offer).to_have_count(0)


def test_a_menu_takes_the_focus_and_gives_it_back(app, tab):
    page = tab.visit(f"{app.url}/workbench")
    button(page, "My tasks").press("Enter")
    expect(button(page, "New task")).to_be_focused()
    page.keyboard.press("Shift+Tab")
    expect(button(page, "Deleted tasks")).to_be_focused()
    page.keyboard.press("Escape")
    expect(button(page, "My tasks")).to_be_focused()
    page.keyboard.press("Enter")
    expect(button(page, "New task")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(task_list(page)).to_have_value("The Sussman anomaly (copy)")
    expect(button(page, "My tasks")).to_be_focused()


@pytest.mark.parametrize(("size", "theme"), [((1024, 768), "dark"), ((768, 1024), "light")])
def test_on_a_tablet_no_control_is_cut_off_or_faint(app, chromium, size, theme):
    with open_tab(chromium, size=size, theme=theme) as tab:
        page = tab.visit(f"{app.url}/workbench?view=prompt")
        for name in ("My tasks", "Describe a task", "Upload", "Download", "Worked example"):
            expect(button(page, name)).to_be_in_viewport(ratio=0.99)
        solve = button(page, "Solve")
        views = page.locator(".st-key-view").bounding_box()
        assert solve.bounding_box()["y"] < views["y"] + views["height"]
        assert solve.evaluate(CONTRAST) >= 4.5
        solve.hover()
        assert solve.evaluate(CONTRAST) >= 4.5
        tab.visit(f"{app.url}/lessons?lesson=numbers")
        for control in (button(page, "Next part"), page.locator(".options .open").first):
            expect(control).to_be_in_viewport(ratio=0.99)
        for label in page.locator(".st-key-lesson-list button p").all():
            expect(label).to_be_in_viewport(ratio=0.99)
            assert label.evaluate("label => label.scrollWidth <= label.clientWidth")


def test_enter_takes_the_only_matching_step_that_can_run_but_never_another_than_was_named(app, tab):
    page = tab.visit(f"{app.url}/playground?task=haulage/02-fill-up")
    type_step(page, "drive truck 1 from the farm to the depot")
    expect(headline(page)).to_contain_text("cannot run")
    type_step(page, "drive to the farm")
    at_step(page, 1)
    expect(page.locator(".taken")).to_contain_text("drive truck 1 from the depot to the farm")


def test_a_lessons_fix_makes_a_copy_and_start_again_brings_the_slip_back(app, tab):
    page = tab.visit(f"{app.url}/lessons?lesson=slips")
    for copy in ("(copy)", "(copy) 2"):
        play(page, "(unstack c a)", "(put-down c)")
        type_step(page, "(pick-up a)")
        press(page, "should-work")
        button(page, "Apply").first.wait_for()
        tab.settle()
        button(page, "Apply").first.press("Enter")
        expect(page.get_by_role("dialog")).to_contain_text(f"Applied to “The Sussman anomaly {copy}”")
        expect(button(page, "Done")).to_be_focused()
        page.keyboard.press("Enter")
        expect(page.locator('.option.open[data-id="(pick-up a)"]')).to_be_visible()
        press(page, "restart")
        at_step(page, 0)


def test_chinese_after_a_changed_phrase_translates_the_rest_and_names_that_one(app, tab):
    page = tab.visit(f"{app.url}/workbench?view=prompt")
    sheet(page, "Phrasebook").fill(BLOCKS.phrases.replace("my hand is empty", "the claw is open"))
    expect(page.locator(".prompt")).to_contain_text("the claw is open")
    click(page, "中文")
    expect(page.locator(".prompt")).to_contain_text("积木C在积木A上")
    expect(page.get_by_text("Your wording of handempty is not in")).to_be_visible()


def test_a_prompt_that_is_too_long_goes_on_with_a_larger_model_in_a_fork_that_links_back(app, tab):
    def answer(request):
        if request.body["model"] == "large":
            return RIGHT
        return WRONG if len(server.requests) == 1 else Refusal(413)

    page = tab.visit(f"{app.url}/workbench?view=ask")
    with MockServer(answer, models=["small", "large"]) as server:
        choose_server(tab, server.url)
        pick(page, "Model name", "small")
        tab.settle()
        click(page, "Start the run")
        expect(page.locator(".st-key-stepper")).to_contain_text("change to a model with a larger context")
        click(page, "Change model")
        pick(page, "Model name", "large")
        tab.settle()
        click(page, "Go on with this model")
        expect_outcome(page, "solved")
        page.get_by_role("link", name="The run it came from").click()
        expect_outcome(page, "error")
        click(page, "Continue from")
        open_view(page, "None")
        tab.settle()
        click(page, "Start the new run")
        expect_outcome(page, "solved")
    assert [message["role"] for message in server.requests[-1].messages] == ["system", "user"]


def test_another_reading_can_be_picked_while_a_run_waits_for_a_chat(app, tab):
    page = tab.visit(f"{app.url}/workbench?view=ask")
    open_view(page, "Any chat")
    tab.settle()
    click(page, "Start the run")
    options = {"A": RIGHT, "B": RIGHT.replace("b c", "b a"), "C": RIGHT.replace("a b", "a c")}
    reply = "\n\n".join(f"Option {name}:\n{plan}" for name, plan in options.items())
    page.get_by_role("textbox", name="Your answer").fill(reply)
    click(page, "Check this answer")
    expect(page.get_by_text("Round 2: your answer")).to_be_visible()
    tab.settle()
    press(page, "pick-1")
    expect(page.locator(".verdict")).to_contain_text("A person picked")
    expect_outcome(page, "waiting")
    press(page, "pick-0")
    expect_outcome(page, "solved")


def test_back_from_a_students_plan_returns_to_their_row(app, tab):
    page, packed = tab.visit(f"{app.url}/workbench?view=check"), io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for number in range(60):
            archive.writestr(f"student{number}.txt", RIGHT)
    page.locator(".st-key-plan-editor input").set_input_files(file("class.zip", packed.getvalue()))
    click(page, "student40.txt")
    expect_outcome(page, "solved")
    page.go_back()
    expect(button(page, "student40.txt")).to_be_focused()
    tab.settle()
    expect(button(page, "student40.txt")).to_be_in_viewport()
