"""The real app process, killed, on a bad store, or losing a child: a clear message, and nothing saved is lost."""

import signal
import sqlite3
import sys
import time
from contextlib import closing, suppress
from dataclasses import replace
from urllib.parse import parse_qs

import psutil
import pytest

from planloop.loop import list_examples
from planloop.store import Store
from tests.models.children import has_ended
from tests.support.browser import PATIENCE_SECONDS, running_app
from tests.support.llama import tiny_model_spec
from tests.support.mock_server import MockServer, Reply
from tests.support.protocol import Client
from tests.support.recognition import needs_fast_downward
from tests.support.runs import replayed, task_files
from tests.support.sussman import RIGHT, SHORT, WRONG

pytestmark = pytest.mark.slow

LLAMA, FAST_DOWNWARD = "planloop.models.llama_server", "--internal-plan-file"
"""Each is on the command line of one kind of child."""


def start_run(client):
    client.click("Start the run")
    return parse_qs(client.query)["run"][0]


def shown(client):
    assert client.errors == []
    return client.data("stepper")["run"]


def ended(client):
    client.wait_until(lambda: not shown(client)["live"])
    return shown(client)


def with_tiny_model():
    return {"PLANLOOP_LOCAL_MODEL": tiny_model_spec(), "PLANLOOP_THREADS": "1"}


def start_tiny_model(client):
    """Returns once llama.cpp is working on the first answer."""
    client.load("workbench", "view=ask")
    client.choose("Planner", "Embedded model")
    client.choose("Rounds at most", 1)
    run_id = start_run(client)
    client.wait_until(lambda: "The planner is answering" in client.text)
    return run_id


def start_long_search(client):
    """No search proves the shortest plans of fifteen blocks within a round's analysis."""
    client.load("workbench", "view=ask")
    client.edit("problem", task_files(problem="08-fifteen-blocks")[1].read_text("utf-8"))
    client.choose("Planner", "Control")
    return start_run(client)


def frozen_child(app, mark):
    """A child at work, suspended so that it is still there when the test acts."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        for child in psutil.Process(app.process.pid).children():
            with suppress(psutil.Error):
                if mark in child.cmdline():
                    child.suspend()
                    if child.status() != psutil.STATUS_ZOMBIE:
                        return child
        time.sleep(0.02)
    pytest.fail(f"The app started no child with {mark}")


def end_app(app, ending):
    """Only the app is signalled: unlike `end_child`, this leaves its children to it."""
    family = psutil.Process(app.process.pid).children(recursive=True)
    if ending == "kill":
        app.process.kill()
    else:
        app.process.send_signal(signal.SIGINT)
        assert app.process.wait(PATIENCE_SECONDS) == 0
    assert [has_ended(member) for member in family] == [True] * len(family)
    assert "Traceback" not in app.log()


no_windows_signal = pytest.mark.skipif(sys.platform == "win32", reason="Windows sends Ctrl+C only to whole consoles")
endings = pytest.mark.parametrize("ending", ["kill", pytest.param("ctrl-c", marks=no_windows_signal)])


@endings
def test_a_visitor_resumes_a_run_that_the_end_of_the_app_interrupted(tmp_path, ending):
    with MockServer([SHORT, Reply("(unstack", fault="stall"), WRONG, RIGHT]) as server:
        host = {"MODEL": "openai:mock", "BASE_URL": server.url, "CALL_BUDGET": "9"}
        env = {f"PLANLOOP_{name}": value for name, value in host.items()}
        with running_app(tmp_path, public=True, env=env) as app, Client(app.url) as before:
            before.load("workbench", "view=ask")
            run_id = start_run(before)
            server.wait_for_requests(2)
            end_app(app, ending)
        with running_app(tmp_path, public=True, env=env) as app, Client(app.url) as after:
            after.cookie = before.cookie
            after.load(query=f"run={run_id}")
            assert (shown(after)["outcome"]["text"], len(shown(after)["rounds"])) == ("Interrupted", 1)
            after.click("Resume")
            assert ended(after)["outcome"]["text"] == "Solved in round 3"
    assert len(server.requests) == 4
    assert server.requests[2].messages == server.requests[1].messages


def damage_pages(path):
    path.write_bytes(path.read_bytes()[:100].ljust(path.stat().st_size, b"\xff"))


def make_newer(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 1000")


@pytest.mark.parametrize(("spoil", "cause"), [(damage_pages, "damaged"), (make_newer, "newer")])
def test_a_bad_store_is_named_and_left_alone_while_the_examples_open(tmp_path, spoil, cause):
    path = tmp_path / "planloop.sqlite"
    Store(path).save(replayed([RIGHT]))
    spoil(path)
    spoiled = path.read_bytes()
    with running_app(tmp_path) as app, Client(app.url) as client:
        client.load()
        for example in list_examples():
            client.choose("Run", f"Example: {example.title}")
            assert shown(client)["id"] == example.id
        for title in list(client.pages):
            client.go_to(title)
            assert cause in client.text
            assert [error for error in client.errors if cause not in error] == []
    assert "Traceback" not in app.log()
    assert path.read_bytes() == spoiled


@needs_fast_downward
@pytest.mark.llama
@endings
def test_no_child_outlives_the_app(tmp_path, ending):
    with running_app(tmp_path, env=with_tiny_model()) as app, Client(app.url) as client:
        start_tiny_model(client)
        children = [frozen_child(app, LLAMA)]
        start_long_search(client)
        children.append(frozen_child(app, FAST_DOWNWARD))
        end_app(app, ending)
        assert all(map(has_ended, children))
    outcomes = {summary.outcome for summary in Store(tmp_path / "planloop.sqlite").recent()}
    assert outcomes <= {"interrupted", "cancelled"}


@pytest.mark.llama
def test_a_run_whose_local_model_dies_says_so_and_resumes(tmp_path):
    with running_app(tmp_path, env=with_tiny_model()) as app, Client(app.url) as client:
        start_tiny_model(client)
        frozen_child(app, LLAMA).kill()
        run = ended(client)
        assert run["outcome"]["text"] == "Stopped by an error"
        assert "process ended" in run["message"]
        client.click("Resume")
        assert len(ended(client)["rounds"]) == 1
    assert "Traceback" not in app.log()


@needs_fast_downward
def test_a_run_goes_on_when_fast_downward_dies(tmp_path):
    with running_app(tmp_path) as app, Client(app.url) as client:
        start_long_search(client)
        rounds = len(shown(client)["rounds"])
        frozen_child(app, FAST_DOWNWARD).kill()
        client.wait_until(lambda: len(shown(client)["rounds"]) >= rounds + 2)
    assert "Traceback" not in app.log()


def test_a_task_whose_grounding_explodes_is_called_unknown_and_still_runs(tmp_path):
    slots = "?a ?b ?c ?d ?e ?f"
    domain = f"""(define (domain vast) (:predicates (joined {slots}))
                   (:action join :parameters ({slots}) :precondition (and) :effect (joined {slots})))"""
    objects = " ".join(f"o{number}" for number in range(60))
    problem = f"(define (problem p) (:domain vast) (:objects {objects}) (:init) (:goal (joined o1 o2 o3 o4 o5 o6)))"
    with running_app(tmp_path) as app, Client(app.url) as client:
        client.load("workbench")
        client.edit("domain", domain)
        client.edit("problem", problem)
        assert "Unknown after a search" in client.text
        client.choose("View", "Ask a model")
        client.choose("Planner", "Any chat")
        start_run(client)
        client.wait_until(lambda: "your answer" in client.text)
        client.edit("answer", "(join o1 o2 o3 o4 o5 o6)")
        client.click("Check this answer")
        assert ended(client)["outcome"]["text"] == "Solved in round 1"
    assert "Traceback" not in app.log()


def test_a_typed_answer_is_kept_until_its_round_is_saved(tmp_path):
    with running_app(tmp_path) as app, Client(app.url) as client:
        client.load("workbench", "view=ask")
        client.choose("Planner", "Any chat")
        run_id = start_run(client)
        client.wait_until(lambda: "Round 1: your answer" in client.text)
        client.edit("answer", WRONG)
        client.click("Check this answer")
        client.wait_until(lambda: "Round 2: your answer" in client.text)
        assert client.sheets["answer"]["text"] == ""
        store = Store(tmp_path / "planloop.sqlite")
        waiting = store.load(run_id)
        client.edit("answer", RIGHT)
        client.click("Check this answer")
        ended(client)

        # The run as a stop or a kill leaves it between the click and the verdict.
        store.delete(run_id)
        store.save(replace(waiting, outcome="cancelled"))
        client.load("", f"run={run_id}")
        client.click("Resume")
        client.wait_until(lambda: "Round 2: your answer" in client.text)
        assert client.sheets["answer"]["text"] == RIGHT


def test_an_edit_that_is_too_long_holds_up_no_other(tmp_path):
    with running_app(tmp_path, public=True, env={"PLANLOOP_MAX_TEXT": "5000"}) as app, Client(app.url) as client:
        client.load("workbench")
        client.edit_together(domain=";" * 5001, problem="; mine")
        assert "at most 5,000 characters" in client.text
        assert client.sheets["problem"]["text"] == "; mine"
