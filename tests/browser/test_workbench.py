import csv
import io
import re
import zipfile
from dataclasses import replace

import pytest

from planloop.bundled import bundled_source
from planloop.loop import Settings, example_run, run_to_json
from planloop.store import Store
from tests.support.browser import Tab, expect, running_app
from tests.support.clicks import choose_server, click, enter, expect_outcome, file, go_to, open_view, pick, sheet
from tests.support.mock_server import MockServer, Refusal
from tests.support.sussman import RIGHT, SHORT, WRONG

pytestmark = [pytest.mark.browser, pytest.mark.usefixtures("first_task")]

BLOCKS = bundled_source("blocksworld/03-sussman")
HANOI = bundled_source("hanoi/01-two-discs")


def task_list(page):
    return page.get_by_role("combobox", name="Task", exact=True)


def from_menu(page, item):
    click(page, "My tasks")
    page.get_by_role("button", name=re.compile(f"{item}$")).click()


def type_problem(page, text, name):
    sheet(page, "Problem").fill(text)
    expect(task_list(page)).to_have_value(name)


def test_two_files_become_a_stepped_plan_in_three_clicks_and_back_returns(app, tab):
    page = tab.visit(app.url)
    go_to(page, "Workbench")
    with page.expect_file_chooser() as chooser:
        click(page, "Upload")
    chooser.value.set_files([file("p.pddl", HANOI.problem), file("d.pddl", HANOI.domain)])
    expect(page.get_by_text("in the domain hanoi")).to_be_visible()
    page.get_by_role("button", name="Solve").dblclick()
    expect(page.locator(".st-key-stepper")).to_contain_text("found by search")
    page.go_back()
    expect(page.get_by_text("Found a plan of 3 steps")).to_be_visible()
    expect(sheet(page, "Problem")).to_have_value(HANOI.problem)
    page.go_back()
    expect(sheet(page, "Problem")).to_have_value(BLOCKS.problem)
    page.go_back()
    expect(page.locator(".st-key-stepper")).to_be_visible()


def test_a_typed_task_outlasts_two_examples_a_deletion_and_its_own_overwriting(app, tab):
    page = tab.visit(f"{app.url}/workbench")
    mine = BLOCKS.problem.replace("sussman", "mine")
    type_problem(page, mine, "mine")
    for title in ("Example: Gripper", "Example: Blocksworld"):
        task_list(page).click()
        page.get_by_role("option", name=title).click()
        expect(task_list(page)).to_have_value(title)
        tab.settle()
    task_list(page).click()
    page.get_by_role("option", name="mine").click()
    expect(sheet(page, "Problem")).to_have_value(mine)
    type_problem(page, "; oops", "blocksworld")
    from_menu(page, "Earlier versions")
    click(page, "Go back to version 2")
    expect(sheet(page, "Problem")).to_have_value(mine)
    from_menu(page, "Delete")
    expect(task_list(page)).to_have_value("Example: Blocksworld")
    click(page, "Undo")
    expect(task_list(page)).to_have_value("mine")
    click(page, "My tasks")
    enter(page, "Name", "*Week* 1")
    expect(task_list(page)).to_have_value("*Week* 1")
    with page.expect_download() as download:
        from_menu(page, "Download as a zip")
    assert download.value.suggested_filename == "Week-1.zip"
    assert zipfile.ZipFile(download.value.path()).read("problem.pddl").decode() == mine


def test_two_tabs_never_cross_and_on_one_task_keep_both_texts(app, tab):
    first, other = tab.visit(f"{app.url}/workbench"), Tab(tab.page.context.new_page())
    mine = BLOCKS.problem.replace("sussman", "mine")
    type_problem(first, mine, "mine")
    second = other.visit(first.url)
    problems = sheet(first, "Problem"), sheet(second, "Problem")
    problems[0].fill(f"; first\n{mine}")
    tab.settle()
    problems[1].fill(f"{mine}; second")
    expect(problems[1]).to_have_value(f"; first\n{mine}; second")
    other.visit(f"{app.url}/workbench?task=hanoi/01-two-discs")
    type_problem(second, re.sub(r"\(problem [^)]+", "(problem theirs", HANOI.problem), "theirs")
    open_view(first, "Ask a model")
    open_view(first, "Any chat")
    tab.settle()
    click(first, "Start the run")
    expect(first.get_by_role("combobox", name="Run")).to_have_value(re.compile(r"^mine"))


def test_a_pasted_answer_is_kept_and_opens_in_the_debugger(app, tab):
    page = tab.visit(f"{app.url}/workbench?view=check")
    plan = page.get_by_role("textbox", name="Plan")
    plan.fill(f"Here is my plan:\n{WRONG}")
    click(page, "Check this plan")
    expect(page.locator(".st-key-stepper")).to_contain_text("cannot run")
    page.go_back()
    page.reload()
    expect(plan).to_have_value(f"Here is my plan:\n{WRONG}")
    page.locator(".st-key-task-editor input").set_input_files(file("sas_plan", RIGHT))
    expect_outcome(page, "solved")


def test_a_zip_of_plans_gives_a_table_whose_rows_open(app, tab):
    page = tab.visit(f"{app.url}/workbench?view=check")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, plan in {"a/plan": RIGHT, "b/plan": WRONG, "<b>.txt": SHORT}.items():
            archive.writestr(name, plan)
    page.locator(".st-key-plan-editor input").set_input_files(file("class.zip", packed.getvalue()))
    expect(page.get_by_text("1 of 3 plans is valid. The optimum is 6.")).to_be_visible()
    with page.expect_download() as download:
        click(page, "Download the table")
    rows = csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig")))
    assert {row["File"]: row["Valid"] for row in rows} == {"<b>.txt": "no", "a/plan": "yes", "b/plan": "no"}
    click(page, "b/plan")
    expect(page.locator(".st-key-stepper")).to_contain_text("cannot run")
    page.go_back()
    expect(page.get_by_role("button", name="<b>.txt")).to_be_visible()


def test_a_table_outlasts_a_restart_and_an_edit_and_shows_when_it_is_stale(tab, tmp_path):
    counted = "1 of 2 plans is valid. The optimum is 6."
    with running_app(tmp_path) as app:
        page = tab.visit(f"{app.url}/workbench?view=check")
        page.locator(".st-key-plan-editor input").set_input_files([file("ann", RIGHT), file("bob", WRONG)])
        expect(page.get_by_text(counted)).to_be_visible()
        page.goto("about:blank")
    with running_app(tmp_path) as app:
        tab.visit(f"{app.url}/workbench?view=check")
        sheet(page, "Domain").fill(f"; week 1\n{BLOCKS.domain}")
        expect(task_list(page)).to_have_value(re.compile("copy"))
        expect(page.get_by_text(counted)).to_be_visible()
        sheet(page, "Problem").fill(BLOCKS.problem.replace("(on a b)", "(on c a)"))
        expect(page.get_by_role("cell", name="was valid")).to_be_visible()
        expect(page.get_by_role("button", name="Download the table")).to_be_disabled()
        second = Tab(page.context.new_page()).visit(page.url)
        click(second, "Check them again")
        expect(second.get_by_text("0 of 2 plans are valid.")).to_be_visible()
        second.close()
        page.goto("about:blank")


def test_nothing_is_preselected_options_are_remembered_and_a_double_click_starts_one_run(app, tab):
    page = tab.visit(f"{app.url}/workbench?view=ask")
    expect(page.get_by_text(re.compile(r"after a download of \d"))).to_be_visible()
    expect(page.get_by_role("button", name="Start the run")).to_be_disabled()
    store = Store(app.home / "planloop.sqlite")
    before = len(store.recent(limit=99))
    with MockServer([Refusal(404), RIGHT], models=["small", "large"]) as server:
        choose_server(tab, server.url)
        name = page.get_by_role("combobox", name="Model name")
        name.fill("lrage")
        page.get_by_role("option", name="lrage").click()
        expect(page.get_by_text("Did you mean large?")).to_be_visible()
        open_view(page, "binary")
        page.get_by_text("Reasoning and request").click()
        enter(page, "Extra parameters, as JSON", '{"top_p": 0.5}')
        page.get_by_text("Rounds, sampling and prompt").click()
        enter(page, "Seed", "7")
        tab.settle()
        tab.visit(page.url)
        page.get_by_role("button", name="Start the run").dblclick()
        expect_outcome(page, "error")
        click(page, "Change model")
        pick(page, "Model name", "large")
        expect(page.get_by_text("Did you mean large?")).to_have_count(0)
        click(page, "Go on with this model")
        expect_outcome(page, "solved")
    (run, *earlier) = store.recent(limit=99)
    sent = [(each.body["model"], each.body["seed"], each.body["top_p"]) for each in server.requests]
    assert (sent, run.strategy, len(earlier)) == ([("lrage", 7, 0.5), ("large", 7, 0.5)], "binary", before)


@pytest.mark.parametrize(
    ("address", "shown"),
    [("workbench", "Initial state"), ("workbench?view=prompt", "As sent"), ("debugger", "Round")],
)
def test_each_address_opens(app, tab, address, shown):
    page = tab.visit(f"{app.url}/{address}")
    expect(page.get_by_text(shown).first).to_be_visible()
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_timed_tasks_tolerance_is_a_version_and_reaches_its_checks(app, tab):
    page = tab.visit(f"{app.url}/workbench?task=bakery/01-one-loaf")
    enter(page, "Tolerance", "0.5")
    expect(page.get_by_text("Set the tolerance to 0.5.")).to_be_visible()
    click(page, "Solve")
    expect_outcome(page, "solved")
    store = Store(app.home / "planloop.sqlite")
    assert store.load(store.recent()[0].id).task.tolerance == 0.5


def test_an_edited_domain_takes_another_problem_and_a_replay_leads_to_its_task(app, tab):
    page = tab.visit(f"{app.url}/workbench?view=ask&task=blocksworld/01-two-blocks")
    sheet(page, "Domain").fill(f"{BLOCKS.domain}; mine")
    expect(task_list(page)).to_have_value(re.compile("copy"))
    click(page, "My tasks")
    pick(page, "Take the problem of an example", "Sussman")
    expect(sheet(page, "Problem")).to_have_value(BLOCKS.problem)
    expect(sheet(page, "Domain")).to_have_value(f"{BLOCKS.domain}; mine")
    open_view(page, "Replay")
    export = file("run.json", run_to_json(example_run("example-sussman")))
    page.locator(".st-key-replay-file input").set_input_files(export)
    click(page, "Use that task")
    expect(sheet(page, "Domain")).to_have_value(BLOCKS.domain)


def test_a_servers_new_model_is_listed_on_request_and_on_coming_back(app, tab):
    page = tab.visit(f"{app.url}/workbench?view=ask")
    with MockServer(models=["old"]) as server:
        choose_server(tab, server.url)
        server.models = ["old", "new"]
        page.get_by_role("combobox", name="Model name").fill("new")
        page.get_by_role("option", name="new").click()
        click(page, "Ask again")
        expect(page.get_by_text("does not list")).to_have_count(0)
        server.models = ["old", "new", "newest"]
        open_view(page, "Picture")
        expect(page.get_by_text("Initial state")).to_be_visible()
        open_view(page, "Ask a model")
        pick(page, "Model name", "newest")


def test_change_model_starts_from_the_runs_embedded_model(app, tab):
    run = replace(example_run("example-sussman"), id="f" * 16, outcome="error", settings=Settings("local:gone.gguf"))
    Store(app.home / "planloop.sqlite").save(run)
    page = tab.visit(f"{app.url}/?run={run.id}")
    click(page, "Change model")
    expect(page.get_by_label("Repository or file")).to_have_value("gone.gguf")
