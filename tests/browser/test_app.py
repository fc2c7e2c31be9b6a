import json
import re
import threading

import pytest

from tests.support.browser import expect, running_app
from tests.support.clicks import choose_server, click, enter, expect_outcome, go_to, open_view, pick
from tests.support.mock_server import MockServer, Refusal, Reply
from tests.support.sussman import RIGHT, SHORT, WRONG

pytestmark = [pytest.mark.browser, pytest.mark.usefixtures("first_task")]


def download(page, name):
    page.locator("[data-id=export]").click()
    with page.expect_download() as arrival:
        page.locator(f"[data-id=export-{name}]").click()
    return arrival.value.path().read_text("utf-8")


def test_the_whole_path_from_the_example_to_an_export(app, tab):
    page = tab.visit(app.url)
    expect(page.locator(".st-key-stepper svg[role=img]").first).to_be_visible()
    go_to(page, "Workbench")
    pick(page, "Example problem", "Two blocks")
    expect(page.get_by_text("The goal can be reached in 2 steps")).to_be_visible()
    pick(page, "Example problem", "The Sussman anomaly")
    expect(page.get_by_text("The goal can be reached in 6 steps")).to_be_visible()
    open_view(page, "Prompt")
    expect(page.locator(".st-key-prompt")).to_contain_text("my hand is empty")
    open_view(page, "Ask a model")
    with MockServer([WRONG, Reply("<b>Let me think</b>", fault="stall"), RIGHT]) as server:
        choose_server(tab, server.url, key="sk-typed-key")
        page.get_by_role("radio", name="first-error").click()
        tab.settle()
        click(page, "Start the run")
        expect(page.locator(".pl-stream")).to_have_text("<b>Let me think</b>")
        expect(page.locator(".st-key-stepper")).to_contain_text("block A is clear")
        go_to(page, "Workbench")
        expect(page.get_by_text("Initial state", exact=True)).to_be_visible()
        go_to(page, "Debugger")
        expect(page.locator(".pl-activity")).to_contain_text("Round 2")
        page.reload()
        expect(page.locator(".pl-activity")).to_contain_text("Round 2")
        assert len(server.requests) == 2
        click(page, "Stop")
        click(page, "Resume")
        expect_outcome(page, "solved")
    assert [request.headers["authorization"] for request in server.requests] == ["Bearer sk-typed-key"] * 3
    exported, web_page = download(page, "json"), download(page, "html")
    assert (len(json.loads(exported)["iterations"]), json.loads(exported)["settings"]["feedback"]) == (2, "first-error")
    assert "<script" in web_page
    assert "sk-typed-key" not in exported + web_page + app.log()


def test_a_replay_is_forked_with_edited_feedback(app, tab):
    page = tab.visit(f"{app.url}/workbench?view=ask")
    page.get_by_role("radio", name="Replay").click()
    expect(page.get_by_role("button", name="Start the run")).to_be_disabled()
    file = {"name": "answers.json", "mimeType": "application/json", "buffer": json.dumps([WRONG]).encode()}
    page.locator(".st-key-replay-file input").set_input_files(file)
    click(page, "Start the run")
    expect_outcome(page, "unsolved")
    click(page, "Continue from")
    with MockServer([RIGHT]) as server:
        choose_server(tab, server.url)
        page.get_by_label("What the planner is told").fill("Move C first.")
        click(page, "Start the new run")
        expect_outcome(page, "solved")
    assert server.requests[0].messages[-1]["content"] == "Move C first."


def test_a_forks_feedback_outlasts_a_live_round_may_be_empty_and_is_used_once(app, tab):
    page, may_answer = tab.visit(f"{app.url}/workbench?view=ask&task=blocksworld/03-sussman"), threading.Event()
    field = page.get_by_role("textbox", name="What the planner is told")

    def answer(request):
        if len(request.messages) == 2:
            return WRONG
        may_answer.wait()
        return RIGHT

    with MockServer(answer) as server:
        choose_server(tab, server.url)
        click(page, "Start the run")
        click(page, "Continue from")
        expect(field).to_have_value(re.compile("cannot run"))
        original, proposed = page.url, field.input_value()
        field.fill("Move")
        may_answer.set()
        page.keyboard.type(" C first, and only then B.", delay=100)
        expect(page.get_by_text("Rounds appear as they end")).to_be_attached()
        tab.settle()
        expect(field).to_have_value("Move C first, and only then B.")
        field.fill("")
        click(page, "Start the new run")
        expect(page.get_by_role("dialog")).to_have_count(0)
        expect_outcome(page, "solved")
        assert server.requests[2].messages == server.requests[0].messages
    tab.visit(original)
    click(page, "Continue from")
    expect(field).to_have_value(proposed)


def test_a_person_answers_an_unsolvable_task_on_request(app, tab):
    page = tab.visit(f"{app.url}/workbench?view=ask&task=blocksworld/09-unsolvable")
    open_view(page, "Any chat")
    tab.settle()
    click(page, "Start the run")
    click(page, "Run anyway")
    answer = page.get_by_role("textbox", name="Your answer")
    answer.fill("(fly away)")
    page.reload()
    expect(answer).to_have_value("(fly away)")
    first = page.url
    tab.visit(f"{app.url}/workbench?view=ask&task=blocksworld/03-sussman")
    click(page, "Start the run")
    expect(answer).to_have_value("")
    tab.visit(first)
    click(page, "Check this answer")
    expect(page.get_by_role("button", name="Feedback, for the same chat")).to_be_visible()
    expect(answer).to_have_value("")
    answer.fill("There is no plan.")
    click(page, "Check this answer")
    expect_outcome(page, "rightly-impossible")


def test_a_drafted_phrasebook_is_checked_and_can_be_mended(app, tab):
    page = tab.visit(f"{app.url}/workbench?view=prompt&task=gripper/01-one-ball")
    click(page, "Draft with a model")
    with MockServer(['Gladly!\n[actions]\nmove = "roll somewhere"']) as server:
        choose_server(tab, server.url)
        click(page, "Ask the model")
        expect(page.locator(".pl-warning")).to_contain_text("move")
    page.get_by_role("textbox", name="Drafted phrasebook").fill('[actions]\nmove = "roll from {0} over to {1}"')
    expect(page.get_by_text("The draft passes the checks")).to_be_visible()
    click(page, "Use this phrasebook")
    expect(page.locator(".st-key-prompt")).to_contain_text("roll from")


def test_bad_input_gets_a_sentence_and_keeps_the_text(app, tab):
    page = tab.visit(f"{app.url}/?run=nothing")
    expect(page.get_by_role("alert")).to_contain_text("There is no such run")
    go_to(page, "Workbench")
    open_view(page, "Ask a model")
    with MockServer([Refusal(401)]) as server:
        choose_server(tab, server.url, key="sk-wrong")
        page.get_by_text("Rounds, sampling and prompt").click()
        goals = page.get_by_role("textbox", name="Candidate goals")
        goals.fill("(no-such-fact)")
        click(page, "Start the run")
        expect(page.get_by_role("alert")).to_contain_text("no-such-fact")
        expect(goals).to_have_value("(no-such-fact)")
        goals.fill("")
        click(page, "Start the run")
        expect_outcome(page, "error")
    expect(page.locator(".st-key-stepper")).to_contain_text("key")


def test_a_run_killed_in_a_round_shows_as_interrupted_and_resumes(tab, tmp_path):
    with MockServer([SHORT, Reply("…", fault="stall"), RIGHT]) as server:
        with running_app(tmp_path) as first:
            page = tab.visit(f"{first.url}/workbench?view=ask")
            choose_server(tab, server.url)
            page.get_by_text("Rounds, sampling and prompt").click()
            enter(page, "Rounds at most", "2")
            click(page, "Start the run")
            expect(page.locator(".pl-stream")).to_have_text("…")
            query = page.url.partition("?")[2]
            page.goto("about:blank")
        with running_app(tmp_path) as second:
            tab.visit(f"{second.url}/?{query}")
            expect_outcome(page, "interrupted")
            click(page, "Resume")
            expect_outcome(page, "solved")
            page.goto("about:blank")
    assert len(server.requests) == 3


PLAIN_STREAMLIT = """
import os, sys
source_root = os.environ["PYTHONPATH"]
sys.path[:] = [folder for folder in sys.path if folder != source_root]
from streamlit.web.cli import main
main(["run", os.path.join(os.path.dirname(source_root), "app.py"), "--server.port", sys.argv[1]])
"""


def test_a_direct_link_works_on_a_fresh_streamlit_with_the_package_not_installed(tab, tmp_path):
    with running_app(tmp_path, code=PLAIN_STREAMLIT) as fresh:
        page = tab.visit(f"{fresh.url}/workbench")
        expect(page.get_by_text("Solvable.")).to_be_visible()
        expect(page.get_by_role("link", name="Workbench")).to_be_visible()
        page.goto("about:blank")
    assert "External URL" not in fresh.log()
