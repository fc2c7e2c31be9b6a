import pytest

from planloop.bundled import bundled_source
from tests.support.browser import expect
from tests.support.clicks import click, sheet

pytestmark = pytest.mark.browser

BLOCKS = bundled_source("blocksworld/03-sussman")
HANOI = bundled_source("hanoi/01-two-discs")
MARKUP = "<img src=x onerror=alert(1)> **bold** [a](b) :smile:"

DROP = """(editor, files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    editor.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


@pytest.fixture
def page(app, first_task, tab):
    return tab.visit(f"{app.url}/workbench")


def test_no_keystroke_is_lost_while_the_page_redraws_or_on_a_refresh(page):
    domain = sheet(page, "Domain")
    domain.press("Control+Home")
    bursts = ["; r and c are", " no shortcuts", " in here", "\n"]
    for burst in bursts:
        domain.press_sequentially(burst, delay=15)
        page.wait_for_timeout(420)
    page.keyboard.type("; unsent ")
    page.reload()
    typed = "".join(bursts) + "; unsent " + BLOCKS.domain
    expect(domain).to_have_value(typed)
    expect(page.get_by_text("in the domain blocksworld")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download", exact=True).click()
    assert (download.value.suggested_filename, download.value.path().read_text()) == ("domain.pddl", typed)


@pytest.mark.parametrize("way", [("link", "Playground"), ("radio", "Prompt")])
def test_the_click_after_typing_counts_and_takes_the_edit_along(page, way):
    sheet(page, "Phrasebook").fill(f'[objects]\na = "{MARKUP}"')
    page.get_by_role(way[0], name=way[1], exact=True).click()
    expect(page.get_by_text(MARKUP).first).to_be_attached()
    expect(page.get_by_role("combobox", name="Task", exact=True)).to_have_value("The Sussman anomaly (copy)")
    expect(page.locator("img[src=x]")).to_have_count(0)


def test_a_diagnostic_is_marked_on_its_line(page):
    broken = "(define (problem p) (:domain blocksworld)\n(:objects a - block)\n(:init (claer a))\n(:goal (clear a)))"
    problem = sheet(page, "Problem")
    problem.fill(broken)
    sheet(page, "Domain")
    page.locator(".remark.error", has_text="claer").click()
    expect(problem).to_be_focused()
    expect(page.locator(".gutter .error")).to_have_text("3")
    expect(page.locator(".line.error .at-fault")).to_have_count(1)


def test_an_address_and_a_clause_of_the_prompt_lead_to_their_lines(app, tab):
    page = tab.visit(f"{app.url}/workbench?task=hanoi/01-two-discs&view=prompt&file=problem&line=4")
    expect(page.locator(".sheet:visible .marked")).to_have_text(HANOI.problem.splitlines()[3])
    page.locator(".st-key-prompt [data-file=domain]").last.click()
    expect(page.get_by_role("textbox", name="Domain")).to_be_visible()
    expect(page.locator(".sheet:visible .marked").first).to_contain_text("(")


def test_brackets_are_matched_past_comments(page):
    problem = sheet(page, "Problem")
    problem.fill("(define ; a smile :)\n  (problem ?p))")
    expect(page.locator(".matched")).to_have_text(["(", ")"])
    expect(page.locator(".sheet:visible .line").first.locator(".matched")).to_have_text("(")
    expect(page.locator(".sheet:visible .variable")).to_have_text("?p")
    problem.press(")")
    expect(page.locator(".unmatched")).to_have_count(1)


def test_dropped_files_find_their_tabs_and_a_bad_one_changes_nothing(page):
    files = [["domain.pddl", list(HANOI.problem.encode("utf-16"))], ["problem.pddl", list(HANOI.domain.encode())]]
    page.locator(".editor").evaluate(DROP, files)
    expect(page.get_by_text("in the domain hanoi")).to_be_visible()
    expect(page.get_by_text("Solvable.")).to_be_visible()
    page.locator(".editor input").set_input_files({"name": "**a**.pdf", "mimeType": "text/plain", "buffer": b"%PDF-1"})
    expect(page.get_by_role("alert")).to_contain_text("**a**.pdf is a PDF")
    expect(sheet(page, "Problem")).to_have_value(HANOI.problem)


def test_the_template_and_a_worked_example_reach_the_prompt_and_a_reset_can_be_undone(app, first_task, tab):
    page = tab.visit(f"{app.url}/workbench?view=prompt")
    sheet(page, "Worked example").fill(MARKUP)
    template = sheet(page, "Template")
    template.fill("Think. {domain} {initial_state} {gaol}")
    expect(page.get_by_role("alert")).to_contain_text("Did you mean {goal}?")
    template.fill("Think. {domain} {initial_state} {goal}")
    click(page, "As sent")
    whole = page.locator(".st-key-prompt")
    expect(whole).to_contain_text("Think. Rules:")
    expect(whole).to_contain_text(MARKUP)
    page.get_by_role("radio", name="Words").click()
    expect(whole).not_to_contain_text("(:action")
    page.get_by_role("button", name="Reset template").click()
    expect(whole).not_to_contain_text("Think.")
    click(page, "Undo")
    expect(template).to_have_value("Think. {domain} {initial_state} {goal}")
