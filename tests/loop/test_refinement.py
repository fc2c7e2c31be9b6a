import gc
import threading
import weakref
from dataclasses import replace

import pytest

import planloop
from planloop import InputError
from planloop.loop import (
    Driver,
    FunctionPlanner,
    ManualPlanner,
    ModelPlanner,
    Origin,
    conversation_of,
    fork_run,
    make_settings,
    new_run,
)
from planloop.loop.registry import PLANNERS, PlannerKind
from planloop.models import Completion, open_model
from planloop.search import search_of
from planloop.ui.service import Hosting
from planloop.viewer import view_run
from tests.support.mock_server import MockServer, Refusal, Reply
from tests.support.runs import SUSSMAN_BLOCKED, SUSSMAN_HALF_DONE, SUSSMAN_SOLUTION, bundled_task, play, replayed

THREE_TRIES = [SUSSMAN_BLOCKED, SUSSMAN_HALF_DONE, SUSSMAN_SOLUTION]


def categories(run):
    return [iteration.verdict.category for iteration in run.iterations]


def served(server):
    return ModelPlanner(open_model("openai:mock", base_url=server.url))


def test_the_loop_stops_at_the_first_valid_plan():
    run = replayed([*THREE_TRIES, SUSSMAN_BLOCKED])
    assert run.outcome == "solved"
    assert categories(run) == ["precondition", "goal", "valid"]
    assert [iteration.verdict.failed_step for iteration in run.iterations] == [5, None, None]
    assert [iteration.verdict.feasible for iteration in run.iterations] == [False, True, True]
    assert run.iterations[0].verdict.predicates == ("clear",)
    assert run.iterations[-1].feedback is None


def test_the_loop_stops_at_its_limit():
    run = replayed(THREE_TRIES, max_iterations=2)
    assert (run.outcome, len(run.iterations)) == ("unsolved", 2)


@pytest.mark.parametrize("strategy", ["none", "binary", "first-error", "all-errors", "cause", "recognizer", "guided"])
def test_round_one_and_its_analysis_are_the_same_under_every_strategy(strategy):
    (first,) = replayed([SUSSMAN_BLOCKED], feedback=strategy).iterations
    (default,) = replayed([SUSSMAN_BLOCKED]).iterations
    assert first.messages == default.messages
    assert [entry.upper for entry in first.analysis.distances] == [6, 5, 4, 5, 6]


def test_each_conversation_extends_the_one_before():
    first, second, third = replayed(THREE_TRIES).iterations
    assert third.messages[:-2] == second.messages
    assert second.messages[:-2] == first.messages
    assert [message.content for message in third.messages[-2:]] == [SUSSMAN_HALF_DONE, second.feedback]


@pytest.mark.parametrize(("history", "answers"), [("all", THREE_TRIES[:2]), ("last", THREE_TRIES[1:2]), ("none", [])])
def test_history_chooses_the_attempts_that_are_sent(history, answers):
    _, second, third = replayed(THREE_TRIES, history=history).iterations
    assert [message.content for message in third.messages if message.role == "assistant"] == answers
    assert third.messages[-1].content.endswith(second.feedback)


def test_the_oldest_attempts_are_dropped_first_and_the_task_never():
    long_winded = "Let me think. " * 2000 + "\n" + SUSSMAN_BLOCKED
    run = replayed([long_winded, SUSSMAN_HALF_DONE])
    roomy, tight, tiny = (conversation_of(bundled_task(), run).messages(tokens) for tokens in (100_000, 6000, 10))
    assert [len(messages) for messages in (roomy, tight, tiny)] == [6, 4, 2]
    assert tight[2].content == SUSSMAN_HALF_DONE
    assert roomy[0] == tight[0] == tiny[0]


def test_without_feedback_the_same_question_is_asked_with_another_seed():
    with MockServer(THREE_TRIES) as server:
        run = play(served(server), feedback="none", seed=7)
    assert len({iteration.messages for iteration in run.iterations}) == 1
    assert len({request.body["seed"] for request in server.requests}) == 3


def test_a_repeated_plan_is_noticed_and_said():
    first, _, third = replayed([SUSSMAN_BLOCKED, SUSSMAN_HALF_DONE, f"Again:\n{SUSSMAN_BLOCKED}"]).iterations
    assert (first.repeats, third.repeats) == (None, 1)
    assert "same" in third.feedback
    assert "same" not in first.feedback


@pytest.mark.parametrize(
    ("answers", "outcome"),
    [
        ([""], "unreadable"),
        (["What a nice puzzle."], "unreadable"),
        ([Completion("(unstack c a)\n(put-d", finish="length")], "truncated"),
        ([SUSSMAN_BLOCKED, ""], "unsolved"),
        (["There is no plan."], "unsolved"),
        (["(teleport c)"], "unsolved"),
        ([Completion(SUSSMAN_SOLUTION, finish="length")], "solved"),
    ],
)
def test_outcomes_keep_planning_failures_apart(answers, outcome):
    assert replayed(answers, max_iterations=len(answers)).outcome == outcome


def test_an_unsolvable_task_is_reported_before_any_call_and_runs_on_request():
    task = bundled_task("blocksworld", "09-unsolvable")
    with MockServer(["(pick-up a)", "There is no plan."]) as server:
        refused = play(served(server), task)
        assert (refused.outcome, refused.iterations, len(server.requests)) == ("unsolvable", (), 0)
        assert refused.message
        assert play(served(server), task, even_if_unsolvable=True).outcome == "rightly-impossible"


def test_a_server_error_keeps_the_rounds_and_the_run_can_resume():
    with MockServer([SUSSMAN_BLOCKED, Refusal(401), SUSSMAN_SOLUTION]) as server:
        failed = play(served(server))
        assert (failed.outcome, len(failed.iterations)) == ("error", 1)
        assert "key" in failed.message
        resumed = Driver(lambda: served(server)).play(bundled_task(), failed)
    assert (resumed.outcome, resumed.message, categories(resumed)) == ("solved", "", ["precondition", "valid"])


def test_a_cancel_ends_a_stalled_call():
    task, cancel = bundled_task(), threading.Event()
    with MockServer([Reply("(unstack", fault="stall")]) as server:
        run = new_run(task, make_settings("openai:mock"), Origin("live"))
        stopped = Driver(lambda: served(server), cancel=cancel, on_text=lambda _: cancel.set()).play(task, run)
    assert (stopped.outcome, stopped.iterations) == ("cancelled", ())


def test_an_answer_that_arrives_with_a_cancel_is_kept():
    task, cancel = bundled_task(), threading.Event()
    planner = FunctionPlanner(lambda _: cancel.set() or SUSSMAN_BLOCKED)
    stopped = Driver(lambda: planner, cancel=cancel).play(task, new_run(task, make_settings("manual"), planner.origin))
    assert (stopped.outcome, categories(stopped)) == ("cancelled", ["precondition"])


def test_a_manual_run_waits_between_answers():
    waiting = play(ManualPlanner([SUSSMAN_BLOCKED]))
    assert (waiting.outcome, waiting.origin.kind) == ("waiting", "person")
    solved = Driver(lambda: ManualPlanner([SUSSMAN_SOLUTION])).play(bundled_task(), waiting)
    assert solved.solved


def test_a_fork_sends_the_new_strategys_feedback_or_the_edited_one():
    task, parent = bundled_task(), replayed(THREE_TRIES)
    settings = make_settings("manual", feedback="binary")
    plain = fork_run(task, parent, 1, settings, Origin("person"))
    edited = fork_run(task, parent, 1, settings, Origin("person"), feedback="Build from the bottom.")
    assert plain.iterations[0].feedback == replayed([SUSSMAN_BLOCKED], feedback="binary").iterations[0].feedback
    assert conversation_of(task, edited).messages()[-1].content == "Build from the bottom."
    assert (plain.iterations[0].feedback_edited, edited.iterations[0].feedback_edited) == (False, True)
    assert (edited.fork.run_id, edited.fork.rounds) == (parent.id, 1)
    assert edited.id != parent.id


def test_a_secret_in_the_url_is_not_recorded():
    settings = replace(make_settings("openai:mock"), base_url="http://me:hunter2@127.0.0.1:9/v1?key=hunter2")
    assert "hunter2" not in repr(new_run(bundled_task(), settings, Origin("live")))


@pytest.mark.parametrize(
    "choices",
    [
        {"feedback": "gentle"},
        {"max_iterations": 0},
        {"max_iterations": 2.5},
        {"temperature": float("nan")},
        {"feedback": "none", "temperature": 0},
        {"goals": "(on a b)"},
    ],
)
def test_senseless_settings_are_refused(choices):
    with pytest.raises(InputError):
        make_settings("manual", **choices)


def test_presets():
    local, server = make_settings("local"), make_settings("openai:any")
    assert (local.model, local.feedback, local.style) == ("local", "guided", "words")
    assert (server.feedback, server.style, server.history, server.max_iterations) == ("recognizer", "both", "all", 15)


def test_plans_that_differ_in_a_step_that_cannot_be_read_are_no_repeats():
    answers = [f"1. Unstack C from A\n2. {words}" for words in ("Throw C away", "Paint B green", "Throw C away")]
    run = replayed(answers)
    assert categories(run) == ["unreadable"] * 3
    assert [iteration.repeats for iteration in run.iterations] == [None, None, 1]


def test_a_run_keeps_what_was_learnt_about_its_task_while_many_others_are_analysed():
    task, planner, searches = bundled_task(), ManualPlanner(THREE_TRIES), []

    def analyse_others(_):
        searches.append(weakref.ref(search_of(task)))
        for _ in range(30):
            search_of(bundled_task())
        assert searches[0]() is not None

    Driver(lambda: planner, analyse_others).play(task, new_run(task, make_settings("manual"), planner.origin))
    gc.collect()
    assert len(searches) > 3 and searches[0]() is None


def test_a_new_planner_is_one_entry_of_the_registry(monkeypatch):
    def make(_):
        return ManualPlanner([SUSSMAN_SOLUTION], origin=Origin("search", "oracle"))

    monkeypatch.setitem(PLANNERS, "oracle", PlannerKind("Oracle", "It knows.", "oracle", make, {"style": "pddl"}))
    run = planloop.refine(bundled_task(), "oracle")
    assert (run.outcome, run.origin.name, run.settings.style) == ("solved", "oracle", "pddl")
    Hosting(public=True).check(run.settings)


def test_a_malformed_step_is_quoted_back_in_the_models_own_words():
    (iteration,) = replayed(["1. Pick up block C from block A"], style="words").iterations
    assert iteration.verdict.category == "unreadable"
    assert '"Pick up block C from block A"' in iteration.feedback


def test_an_answer_is_saved_with_its_verdict_before_it_is_analysed():
    task, planner = bundled_task(), ManualPlanner([SUSSMAN_BLOCKED])
    saved = []
    Driver(lambda: planner, saved.append).play(task, new_run(task, make_settings("manual"), planner.origin))
    judged = next(run for run in saved if run.iterations)
    assert (categories(judged), judged.iterations[0].feedback) == (["precondition"], None)
    # A run that was cut short just there gets the feedback that it would have had.
    resumed = Driver(lambda: ManualPlanner([SUSSMAN_SOLUTION])).play(task, judged)
    assert resumed.solved and resumed.iterations[0].feedback == replayed([SUSSMAN_BLOCKED]).iterations[0].feedback


@pytest.mark.parametrize("strategy", ["recognizer", "slip", "guided"])
@pytest.mark.parametrize("fault", [MemoryError(), RecursionError(), InputError("Too large.")])
def test_an_analysis_that_fails_costs_no_answer_and_is_not_the_models_fault(monkeypatch, strategy, fault):
    def fail(*_, **__):
        raise fault

    monkeypatch.setattr("planloop.loop.analyses.analyse", fail)
    run = replayed([SUSSMAN_BLOCKED, SUSSMAN_SOLUTION], feedback=strategy)
    assert (run.outcome, categories(run)) == ("solved", ["precondition", "valid"])
    assert run.iterations[0].feedback and len(view_run(run)["rounds"]) == 2
