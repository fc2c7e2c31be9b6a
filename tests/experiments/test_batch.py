import threading

import pytest

from planloop.errors import InputError
from planloop.experiments import Batch, Workers, build_report, describe_coverage, forecast
from planloop.store import CallJournal, Store, StoreError
from tests.support.batches import experiment, guesser, question, results, stored_runs
from tests.support.mock_server import MockServer, Refusal, Reply

pytestmark = pytest.mark.slow
WRONG = "1. put down block A"


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store.sqlite")


def test_all_arms_share_one_first_answer_and_get_as_many_rounds(store):
    with MockServer([f"Attempt {number}:\n{WRONG}" for number in range(99)]) as server:
        trial = experiment(server.url)
        standing = Batch(trial, store).run()
    assert standing.complete
    assert len(server.requests) == standing.calls == forecast(trial).calls == 28
    for runs in stored_runs(trial, store):
        assert len({run.iterations[0].completion.text for run in runs.values()}) == 1
        assert {len(runs[arm].iterations) for arm in ("none", "first-error", "guided")} == {3}
        assert [arm for arm, run in runs.items() if run.assisted] == ["guided", "random", "follower, guided"]
        assert (runs["random"].origin.kind, runs["random"].fork.run_id) == ("random", runs["guided"].id)
        assert runs["random"].iterations[1].messages == runs["guided"].iterations[1].messages
        assert store.summary(runs["none"].id).collection == "trial"


def test_calls_run_at_once_up_to_the_limit(store):
    together = threading.Barrier(3)

    def wait_for_the_others(_):
        together.wait(60)
        return WRONG

    with MockServer(wait_for_the_others) as server:
        assert Batch(experiment(server.url, size=3, count=9, rounds=1, concurrency=3), store).run().complete
    assert server.most_at_once == 3


def test_the_cap_is_exact_under_concurrency_and_holds_over_all_starts(store):
    with MockServer(WRONG, latency=0.02) as server:
        trial = experiment(server.url, size=3, count=8, concurrency=8, max_calls=13)
        for _ in range(2):
            assert Batch(trial, store).run().capped
            assert len(server.requests) == 13
        assert Batch(trial.model_copy(update={"max_calls": 56}), store).run().complete
    assert len(server.requests) == 56


def test_a_config_that_grows_keeps_its_calls_and_one_that_shrinks_needs_none(store, tmp_path):
    fresh = Store(tmp_path / "fresh.sqlite")
    with MockServer(guesser) as server:
        small, large = experiment(server.url, count=2, rounds=2, strategies=["none"]), experiment(server.url)
        calls = Batch(large, fresh).run().calls
        Batch(small, store).run()
        before = build_report(small, store)
        Batch(large, store).run()
        Batch(small, store).run()
    assert len(server.requests) == 2 * calls
    assert results(large, store) == results(large, fresh)
    assert build_report(small, store) == before


def test_a_deleted_run_comes_back_without_a_call(store):
    with MockServer(guesser) as server:
        trial = experiment(server.url)
        calls, before = Batch(trial, store).run().calls, results(trial, store)
        store.delete(before[0][0])
        assert Batch(trial, store).run().complete
    assert (len(server.requests), results(trial, store)) == (calls, before)


def test_a_rate_limit_is_waited_out(store):
    with MockServer([Refusal(429, headers={"Retry-After": "0"}), WRONG]) as server:
        standing = Batch(experiment(server.url, count=1, rounds=1), store).run()
    assert (standing.complete, standing.calls, len(server.requests)) == (True, 1, 2)


def test_the_standing_counts_a_call_that_waits_and_says_why(store):
    cancel, heard = threading.Event(), []

    def on_standing(standing):
        heard.append(str(standing))
        if standing.wait_notice:
            cancel.set()

    with MockServer([Refusal(429, headers={"Retry-After": "59.5"})]) as server:
        last = Batch(experiment(server.url, concurrency=1), store).run(Workers(cancel), on_standing)
    waiting = "Calls made: 1. The server is limiting the rate of requests: trying again in 60 s."
    assert f"Jobs finished: 0 of 4. {waiting}" in heard
    assert str(last) == "Jobs finished: 0 of 4. Calls made: 1."


def test_the_report_names_a_setting_that_was_not_in_force(store):
    def without_seeds(received):
        return Refusal(400, "Unsupported parameter: seed") if "seed" in received.body else WRONG

    with MockServer(without_seeds) as server:
        trial = experiment(server.url, count=1, rounds=1)
        Batch(trial, store).run()
    assert "Not in force for mock, being refused or ignored: seed." in describe_coverage(build_report(trial, store))


def test_a_server_error_is_counted_apart_and_asked_again_on_resuming(store):
    with MockServer([WRONG, Refusal(401), WRONG]) as server:
        trial = experiment(server.url, concurrency=1)
        standing, report = Batch(trial, store).run(), build_report(trial, store)
        assert list(standing.errors) == ["mock"]
        assert (report.compared, report.server_errors, report.groups[0].arms[0].solved.runs) == (3, 1, 3)
        assert Batch(trial, store).run().complete
    assert len(server.requests) == 28 + 1


def test_a_model_that_keeps_failing_is_left_alone_and_other_jobs_go_first_next_time(store):
    with MockServer([Refusal(401)]) as server:
        trial = experiment(server.url, size=3, count=20, concurrency=1)
        for _ in range(2):
            assert Batch(trial, store).run().finished == 0
    assert len(server.requests) == len(set(map(question, server.requests))) == 10


def test_a_missing_key_is_found_before_any_call(store):
    with MockServer(WRONG) as server, pytest.raises(InputError, match="NO_SUCH_VARIABLE"):
        Batch(experiment(server.url, model='api_key_env = "NO_SUCH_VARIABLE"'), store).run()
    assert not server.requests


def test_stopping_ends_calls_in_flight_and_leaves_nothing_running(store):
    cancel = threading.Event()

    def stop_at_the_second_call(_):
        if len(server.requests) == 1:
            return WRONG
        cancel.set()
        return Reply(fault="silent")

    with MockServer(stop_at_the_second_call) as server:
        trial = experiment(server.url, concurrency=1)
        assert Batch(trial, store).run(Workers(cancel)).finished == 0
    run = stored_runs(trial, store)[0]["none"]
    assert (run.outcome, len(run.iterations), len(server.requests)) == ("cancelled", 1, 2)


def test_an_experiment_runs_only_once_at_a_time(store):
    store.check()
    with MockServer(WRONG) as server, CallJournal(store, "trial").claimed(), pytest.raises(StoreError, match="already"):
        Batch(experiment(server.url), store).run()
    assert not server.requests
