"""The tools, as a chat app calls them: through the SDK's client, with the server in a process of its own."""

import pytest

from planloop.store import Store
from planloop.viewer import view_run
from tests.support.mcp_client import running_tools
from tests.support.runs import SUSSMAN_BLOCKED, SUSSMAN_SOLUTION, replayed, task_files

pytestmark = pytest.mark.slow


def texts(*names):
    domain, problem, _ = task_files(*names)
    return {"domain": domain.read_text("utf-8"), "problem": problem.read_text("utf-8")}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("tools")


@pytest.fixture(scope="module")
def tools(home):
    with running_tools(home) as started:
        yield started


@pytest.fixture
def store(home):
    return Store(home / "planloop.sqlite")


def test_there_are_four_tools_with_short_descriptions(tools):
    listed = {tool.name: tool for tool in tools.listed()}
    assert list(listed) == ["start_run", "submit_plan", "try_steps", "check_pddl"]
    assert all(len(tool.description.split()) <= 50 and tool.output_schema for tool in listed.values())


def test_a_run_through_the_tools_is_an_ordinary_stored_run(tools, store):
    started = tools.call("start_run", **texts(), strategy="first-error", model="Some  Model")
    assert started["address"] == f"http://localhost:8501/?run={started['run']}"
    failed = tools.call("submit_plan", run=started["run"], plan=SUSSMAN_BLOCKED)
    assert (failed["valid"], failed["over"], failed["rounds_left"]) == (False, False, 14)
    solved = tools.call("submit_plan", run=started["run"], plan=SUSSMAN_SOLUTION.splitlines())
    assert (solved["valid"], solved["over"]) == (True, True)
    run = store.load(started["run"])
    first, second = run.iterations
    assert (run.outcome, str(run.origin), second.aids) == ("solved", "live model: Some Model (MCP)", ())
    assert (first.feedback, started["prompt"]) == (failed["feedback"], "\n\n".join(m.content for m in first.messages))
    assert "is over" in tools.error("submit_plan", run=run.id, plan=SUSSMAN_SOLUTION)


def test_steps_that_were_tried_label_the_next_round_alone_also_after_a_restart(tools, store, home):
    run = tools.call("start_run", **texts())["run"]
    assert tools.call("try_steps", run=run)["possible_steps"] == ["(pick-up b)", "(unstack c a)"]
    tried = tools.call("try_steps", run=run, steps="(unstack c a)\n(pick-up b)")
    assert (tried["steps_run"], "(holding c)" in tried["state"], "Step 2" in tried["verdict"]) == (1, True, True)
    with running_tools(home) as restarted:
        for plan in (SUSSMAN_BLOCKED, SUSSMAN_SOLUTION):
            restarted.call("submit_plan", run=run, plan=plan)
    assert [each.aids for each in store.load(run).iterations] == [("tried-steps",), ()]
    assert "tried" in view_run(store.load(run))["rounds"][0]["aids"][0]


def test_a_run_ends_when_its_rounds_run_out(tools):
    run = tools.call("start_run", **texts(), strategy="binary")["run"]
    results = [tools.call("submit_plan", run=run, plan="(pick-up a)") for _ in range(15)]
    assert [each["over"] for each in results] == [False] * 14 + [True]


def test_a_model_can_be_held_to_the_cheapest_plan(tools):
    run = tools.call("start_run", **texts(), until="optimal")["run"]
    dear = tools.call("submit_plan", run=run, plan=f"(pick-up b)\n(put-down b)\n{SUSSMAN_SOLUTION}")
    best = tools.call("submit_plan", run=run, plan=SUSSMAN_SOLUTION)
    assert [(each["valid"], each["over"]) for each in (dear, best)] == [(True, False), (True, True)]


def test_pddl_is_checked_and_no_plan_is_given_away(tools):
    good, broken = texts(), texts()["domain"].replace("(holding ?x)", "(holdin ?x)", 2)
    assert tools.call("check_pddl", **good)["has_plan"] and "unstack" not in str(tools.call("check_pddl", **good))
    checked = tools.call("check_pddl", domain=broken)
    assert checked["has_plan"] is None and checked["diagnostics"][0].startswith("domain:")
    slipped = tools.call("check_pddl", domain=good["domain"], problem=good["problem"].replace("(clear b)", ""))
    assert slipped["has_plan"] is False and "(clear b)" in slipped["fixes"][0]


@pytest.mark.parametrize(
    ("name", "arguments", "advice"),
    [
        ("start_run", {"domain": str(task_files()[0]), "problem": str(task_files()[1])}, "PDDL text itself"),
        ("start_run", texts() | {"problem": "(define (problem p)"}, "problem:1:"),
        ("start_run", texts() | {"strategy": "gentle"}, "must be one of"),
        ("start_run", texts() | {"strategy": "custom:mine:tell"}, "cannot be a function"),
        ("start_run", texts("blocksworld", "09-unsolvable"), "check_pddl"),
        ("submit_plan", {"run": "nothing", "plan": "(pick-up b)"}, "start_run"),
        ("submit_plan", {"run": "nothing", "plan": " "}, "empty"),
        ("try_steps", {"steps": "(pick-up b)"}, "run"),
    ],
)
def test_bad_input_is_an_error_that_says_what_to_do(tools, name, arguments, advice):
    assert advice in tools.error(name, **arguments)


def test_the_users_other_runs_are_out_of_reach(tools, store):
    store.save(theirs := replayed([SUSSMAN_BLOCKED]))
    assert "no such run" in tools.error("try_steps", run=theirs.id)
