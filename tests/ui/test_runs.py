import json
import subprocess
import sys
from dataclasses import replace

import pytest

from planloop.errors import InputError
from planloop.loop import Origin, Settings, new_run, run_to_json
from planloop.paths import data_folder
from planloop.store import StoreError
from planloop.ui.service import Choice, Hosting, NotAllowedError, Site, Visitor
from planloop.ui.workbench.prompt import start_drafting
from tests.support.mock_server import MockServer, Refusal, Reply
from tests.support.sussman import RIGHT, SHORT, WRONG


def start(visitor, choice, task="blocksworld/03-sussman", **options):
    return visitor.start(visitor.tasks.open(task).task(), choice.settings(**options), choice.replay)


@pytest.mark.slow
def test_the_service_imports_no_streamlit():
    code = "import sys, planloop.ui.service; sys.exit('streamlit' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_each_round_is_stored_as_it_ends_and_stop_keeps_them(visitor, eventually, finished):
    with MockServer([WRONG, Reply(SHORT, fault="stall"), RIGHT]) as server:
        run_id = start(visitor, Choice("openai:mock", server.url))
        eventually(lambda: len(server.requests) == 2 and visitor.job(run_id).answer)
        assert len(visitor.store.load(run_id).iterations) == 1
        visitor.resume(run_id)
        visitor.job(run_id).cancel.set()
        assert finished(visitor, run_id).outcome == "cancelled"
        visitor.resume(run_id)
        visitor.resume(run_id)
        run = finished(visitor, run_id)
    assert (run.outcome, len(run.iterations), len(server.requests)) == ("solved", 2, 3)


def test_a_key_goes_only_to_its_own_server_and_is_not_stored(visitor, finished):
    with MockServer([RIGHT]) as own, MockServer([RIGHT]) as other:
        visitor.site.access.log_in(own.url, "sk-typed-key")
        runs = [finished(visitor, start(visitor, Choice("openai:mock", server.url))) for server in (own, other)]
    assert "sk-typed-key" in str(own.requests[0].headers)
    assert "sk-typed-key" not in str(other.requests[0].headers)
    assert "sk-typed-key" not in run_to_json(runs[0])
    assert all(b"sk-typed-key" not in path.read_bytes() for path in data_folder().glob("planloop.sqlite*"))


def test_a_failed_run_resumes_with_a_new_key(visitor, finished):
    with MockServer([Refusal(401), RIGHT]) as server:
        run_id = start(visitor, Choice("openai:mock", server.url))
        assert finished(visitor, run_id).outcome == "error"
        visitor.site.access.log_in(server.url, "sk-second")
        visitor.resume(run_id)
        assert finished(visitor, run_id).solved
    assert "sk-second" in str(server.requests[1].headers)


def test_a_model_that_cannot_be_opened_is_an_outcome(visitor, finished, tmp_path):
    run = finished(visitor, start(visitor, Choice(f"local:{tmp_path / 'missing.gguf'}")))
    assert run.outcome == "error"
    assert "cannot be read" in run.message


def test_an_unsolvable_task_is_reported_before_any_call_and_runs_on_request(visitor, finished):
    with MockServer(["There is no plan."]) as server:
        run_id = start(visitor, Choice("openai:mock", server.url), "blocksworld/09-unsolvable")
        assert (finished(visitor, run_id).outcome, len(server.requests)) == ("unsolvable", 0)
        visitor.resume(run_id)
        assert finished(visitor, run_id).outcome == "rightly-impossible"


def test_a_manual_run_takes_each_answer_once(visitor, finished):
    run_id = start(visitor, Choice("manual"))
    assert finished(visitor, run_id).outcome == "waiting"
    with pytest.raises(InputError, match="empty"):
        visitor.answer(run_id, 1, " ")
    visitor.answer(run_id, 1, WRONG)
    finished(visitor, run_id)
    with pytest.raises(InputError, match="no longer waiting"):
        visitor.answer(run_id, 1, WRONG)
    visitor.answer(run_id, 2, RIGHT)
    assert [past.valid for past in finished(visitor, run_id).iterations] == [False, True]


def test_replay_of_a_list_and_of_an_export(visitor, finished):
    listed = Choice.of_replay("answers.json", json.dumps([WRONG, RIGHT]).encode("utf-16"))
    first = finished(visitor, start(visitor, listed, feedback="binary"))
    again = finished(visitor, start(visitor, Choice.of_replay("run.json", run_to_json(first).encode())))
    assert (again.solved, again.settings.feedback, again.origin.kind) == (True, "binary", "recording")


def test_a_replay_is_not_filed_under_the_arm_of_its_recording(visitor, finished):
    first = finished(visitor, start(visitor, Choice.of_replay("answers.json", json.dumps([WRONG, RIGHT]).encode())))
    exported = run_to_json(replace(first, settings=replace(first.settings, arm="with hints")))
    again = finished(visitor, start(visitor, Choice.of_replay("run.json", exported.encode()), feedback="binary"))
    assert (again.settings.arm, again.settings.feedback) == ("", "binary")


def test_a_fork_sends_the_edited_feedback_and_leaves_the_original(visitor, finished):
    answers = Choice.of_replay("answers.json", json.dumps([WRONG, SHORT]).encode())
    original = finished(visitor, start(visitor, answers))
    with MockServer([RIGHT]) as server:
        settings = Choice("openai:mock", server.url).settings()
        fork = finished(visitor, visitor.fork(original, 1, settings, "Move C first."))
        with pytest.raises(InputError, match="allow more"):
            visitor.fork(original, 2, replace(settings, max_iterations=2))
    assert server.requests[0].messages[-1]["content"] == "Move C first."
    assert (fork.solved, fork.fork.run_id, visitor.run(original.id)) == (True, original.id, original)


def test_a_run_that_cannot_be_saved_stays_exportable(visitor, finished, monkeypatch):
    def full(*_):
        raise StoreError("The disk is full.")

    with monkeypatch.context() as patch, MockServer([WRONG, RIGHT]) as server:
        patch.setattr(visitor.store, "save", full)
        run = finished(visitor, start(visitor, Choice("openai:mock", server.url)))
    assert visitor.site.runs.of(visitor.owner)[run.id].reason == "The disk is full."
    assert len(json.loads(run_to_json(run))["iterations"]) == 2
    visitor.save_run(run)
    assert (visitor.site.runs.of(visitor.owner), visitor.store.load(run.id).solved) == ({}, True)


def test_a_damaged_store_is_left_alone_while_work_goes_on(finished):
    store = data_folder() / "planloop.sqlite"
    store.parent.mkdir(parents=True, exist_ok=True)
    store.write_bytes(b"not a database" * 100)
    site = Site(Hosting())
    tasks = Visitor(site, "local").tasks
    own = tasks.duplicate(tasks.open("blocksworld/01-two-blocks"))
    visitor = Visitor(site, "local")
    run = finished(visitor, start(visitor, Choice("random"), own.id, seed=1))
    assert (run.task, visitor.tasks.latest()) == (own.source, own)
    assert "damaged" in site.fault("local")
    assert store.read_bytes() == b"not a database" * 100


@pytest.mark.parametrize(
    ("answer", "expected"), [('Here:\n[predicates]\non = "{0} rests on {1}"', "rests on"), (Refusal(401), "key")]
)
def test_drafting_leaves_a_draft_or_a_reason(visitor, sussman, eventually, answer, expected):
    with MockServer([answer]) as server:
        job = start_drafting(visitor, sussman, Choice("openai:mock", server.url).preset())
        eventually(lambda: job.finished)
    assert expected in (job.error if isinstance(answer, Refusal) else visitor.drafts.get(f"drafted:{sussman.id}"))
    assert visitor.tasks.listing() == {}


def test_a_double_click_starts_one_run(visitor, sussman, finished):
    with MockServer([RIGHT]) as server:
        settings = Choice("openai:mock", server.url).settings()
        for _ in range(2):
            finished(visitor, visitor.start(sussman.task(), settings, run_id="one-click"))
    assert ([summary.id for summary in visitor.store.recent()], len(server.requests)) == (["one-click"], 1)


def test_a_mistyped_model_is_corrected_in_the_same_run_but_rounds_never_change_hands(visitor, finished):
    with MockServer([Refusal(404), WRONG, Refusal(401), RIGHT]) as server:
        run_id = finished(visitor, start(visitor, Choice("openai:mokc", server.url), seed=5)).id
        visitor.resume(run_id, Choice("openai:mock", server.url))
        run = finished(visitor, run_id)
        fork = finished(visitor, visitor.resume(run_id, Choice("openai:other", server.url)))
    assert [request.body["model"] for request in server.requests] == ["mokc", "mock", "mock", "other"]
    assert (fork.solved, fork.fork.run_id, fork.fork.rounds, visitor.run(run_id)) == (True, run_id, 1, run)
    assert (run.origin.name, run.settings.seed, len(run.iterations)) == ("mock", 5, 1)


def test_any_chat_takes_over_from_a_model_that_failed(visitor, finished):
    with MockServer([WRONG, Refusal(401)]) as server:
        run = finished(visitor, start(visitor, Choice("openai:mock", server.url)))
    fork = finished(visitor, visitor.resume(run.id, Choice("manual")))
    visitor.answer(fork.id, 2, RIGHT)
    assert (finished(visitor, fork.id).solved, fork.settings.base_url, visitor.run(run.id)) == (True, None, run)


def test_a_fault_of_our_own_ends_the_run_and_is_logged_but_not_shown(visitor, finished, monkeypatch, caplog):
    def broken(*_):
        raise KeyError("sk-secret")

    monkeypatch.setattr(visitor.site.access, "open", broken)
    run_id = start(visitor, Choice("openai:mock"))
    run = finished(visitor, run_id)
    assert (run.outcome, "KeyError" in run.message, "sk-secret" in run.message) == ("error", True, False)
    assert "Your work is kept" in run.message and caplog.text.count("Unexpected failure") == 1


def test_a_fork_keeps_the_runs_temperature_seed_and_history(visitor, finished):
    with MockServer([WRONG, RIGHT]) as server:
        choice = Choice("openai:mock", server.url)
        run = finished(visitor, start(visitor, choice, temperature=0.3, seed=7, history="last", max_iterations=1))
        settings = visitor.fork_settings(run, 1, choice, "binary", 4)
        assert finished(visitor, visitor.fork(run, 1, settings)).solved
    assert settings == replace(run.settings, feedback="binary", max_iterations=5)
    assert server.requests[1].body["temperature"] == 0.3


@pytest.mark.parametrize("answers", [[SHORT, RIGHT], [WRONG, SHORT, RIGHT]])
def test_a_replay_in_a_fork_skips_only_the_answers_that_were_taken_over(visitor, finished, answers):
    run = finished(visitor, start(visitor, Choice.of_replay("first.json", json.dumps([WRONG]).encode())))
    choice = Choice.of_replay("more.json", json.dumps(answers).encode())
    fork = visitor.fork(run, 1, visitor.fork_settings(run, 1, choice, "cause", 5), replay=choice.replay)
    assert [past.completion.text for past in finished(visitor, fork).iterations] == [WRONG, SHORT, RIGHT]


def test_a_run_of_an_experiment_is_not_resumed_alone(visitor, sussman):
    run = replace(new_run(sussman.task(), Settings("random"), Origin("random")), outcome="cancelled")
    visitor.store.save(run, visitor.owner, "study", "study 3fa2c1")
    with pytest.raises(NotAllowedError, match="experiment 'study'"):
        visitor.resume(run.id)
    assert visitor.run(run.id).outcome == "cancelled"


def test_a_checked_plan_is_one_labelled_run_however_often_it_is_asked_for(visitor, sussman):
    ids = {visitor.check_plan(sussman.task(), text, title="Mine") for text in (WRONG, WRONG, RIGHT)}
    runs = [visitor.run(run_id) for run_id in ids]
    assert {(run.outcome, run.origin.kind, run.title) for run in runs} == {
        ("solved", "person", "Mine"),
        ("unsolved", "person", "Mine"),
    }
    assert len(visitor.store.recent()) == 2


def test_a_wait_for_the_server_is_shown_and_can_be_stopped(visitor, eventually, finished):
    with MockServer([Refusal(429, "Rate limit reached", headers={"retry-after": "50"})]) as server:
        run_id = start(visitor, Choice("openai:mock", server.url))
        eventually(lambda: "trying again in 5" in visitor.job(run_id).status)
        visitor.job(run_id).cancel.set()
        assert finished(visitor, run_id).outcome == "cancelled"
