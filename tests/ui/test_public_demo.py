import json
from dataclasses import replace

import pytest

from planloop.errors import BusyError, InputError, PlanLoopError
from planloop.loop import Origin, Settings, new_run, run_to_json
from planloop.store import StoreError
from planloop.ui.service import Choice, Hosting, NotAllowedError, Site, Visitor
from tests.support.llama import tiny_model_spec
from tests.support.mock_server import MockServer, Refusal, Reply
from tests.support.sussman import RIGHT, WRONG

HOSTED = Choice("openai:hosted")


def visitors(**settings):
    site = Site(Hosting(public=True, **settings))
    return Visitor(site, "ann"), Visitor(site, "bob")


def hosting(server, **settings):
    return visitors(model=HOSTED.model, base_url=server.url, api_key="sk-host-key", **{"call_budget": 99, **settings})


def start(visitor, choice, **options):
    return visitor.start(visitor.tasks.latest().task(), choice.settings(**options))


def test_visitors_see_only_their_own_work_until_it_is_shared(finished):
    ann, bob = visitors()
    ann.drafts.save("example", "Ann's")
    run = finished(ann, start(ann, Choice("manual")))
    assert bob.drafts.get("example") == ""
    with pytest.raises(InputError, match="not shared"):
        bob.run(run.id)
    ann.store.share(run.id, ann.owner)
    assert bob.run(run.id) == run
    for act in (lambda: bob.answer(run.id, 1, RIGHT), lambda: bob.resume(run.id)):
        with pytest.raises(NotAllowedError, match="Only its owner"):
            act()


def test_no_way_in_lets_a_visitor_name_a_server_a_file_or_a_repository(tmp_path):
    answers = tmp_path / "answers.json"
    answers.write_text('["(pick-up b)"]')
    with MockServer([RIGHT]) as host, MockServer([RIGHT]) as elsewhere:
        ann, _ = hosting(host)
        task = ann.tasks.latest().task()
        for settings in (
            Settings(HOSTED.model, elsewhere.url),
            Settings("openai:dearer"),
            Settings("local:owner/repository"),
            Settings(f"local:{tmp_path / 'model.gguf'}"),
            Settings(f"replay:{answers}"),
            Settings("random", max_iterations=16),
            Settings("random", analysis_seconds=600),
        ):
            uploaded = replace(new_run(task, settings, Origin("live")), outcome="interrupted")
            ann.store.save(uploaded, ann.owner)
            for way_in, arguments in (
                (ann.start, (task, settings)),
                (ann.fork, (uploaded, 0, settings)),
                (ann.resume, (uploaded.id,)),
            ):
                with pytest.raises(PlanLoopError, match=r"demo|needs its file"):
                    way_in(*arguments)
        with pytest.raises(NotAllowedError):
            ann.site.access.log_in(elsewhere.url, "key")
    assert len(host.requests) + len(elsewhere.requests) == 0


def test_the_hosts_key_is_used_only_within_the_budgets(finished):
    with MockServer([WRONG]) as server:
        ann, bob = hosting(server, call_budget=3, visitor_budget=2, max_tokens=500)
        first = finished(ann, start(ann, HOSTED, max_tokens=10**6))
        second = finished(bob, start(bob, HOSTED))
    assert [len(first.iterations), len(second.iterations), len(server.requests)] == [2, 1, 3]
    assert first.message.startswith("You have used up")
    assert second.message.startswith("This demo has used up")
    assert "sk-host-key" in str(server.requests[0].headers)
    assert server.requests[0].body["max_tokens"] == 500


def test_a_refusal_that_quotes_the_hosts_key_does_not_show_it(finished):
    with MockServer([Refusal(400, "Bad key sk-host-key")]) as server:
        ann, _ = hosting(server)
        run = finished(ann, start(ann, HOSTED))
    assert run.outcome == "error"
    assert "sk-host-key" not in run_to_json(run)


def test_runs_are_bounded_for_each_visitor_and_in_all_and_only_their_owner_stops_them(finished):
    with MockServer([Reply("", fault="silent")]) as server:
        ann, bob = hosting(server, queue_length=3)
        running = [(ann, start(ann, HOSTED)), (ann, start(ann, HOSTED))]
        with pytest.raises(BusyError, match="You have 2 runs"):
            start(ann, HOSTED)
        running.append((bob, start(bob, HOSTED)))
        with pytest.raises(BusyError, match="queue is full"):
            start(bob, HOSTED)
        server.wait_for_requests(3)
        assert bob.job(running[0][1]) is None
        assert "answering" in ann.job(running[0][1]).status
        for owner, run_id in running:
            owner.job(run_id).cancel.set()
            assert finished(owner, run_id).outcome == "cancelled"


def test_a_run_shows_its_place_while_it_waits_to_search(eventually, finished):
    ann, _ = visitors(searches=1)
    with ann.site.searches.turn(print):
        run_id = start(ann, Choice("manual"))
        eventually(lambda: "number 1 in the queue" in ann.job(run_id).status)
    assert finished(ann, run_id).outcome == "waiting"


@pytest.mark.llama
def test_the_hosts_embedded_model_answers_without_its_path_being_recorded(finished):
    spec = tiny_model_spec()
    ann, _ = visitors(local_model=spec)
    run = finished(ann, start(ann, Choice("local"), max_iterations=1, max_tokens=24, seed=1))
    assert (len(run.iterations), run.settings.model) == (1, "local")
    assert spec.removeprefix("local:") not in run_to_json(run)


def test_texts_are_bounded():
    ann, _ = visitors(max_text=5000)
    with pytest.raises(NotAllowedError, match="5,000 characters"):
        ann.tasks.change(ann.tasks.latest(), "Typed", domain="x" * 5001)
    assert ann.tasks.listing() == {}


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"PUBLIC": "maybe"}, "PLANLOOP_PUBLIC"),
        ({"PUBLIC": "1", "MODEL": "openai:m"}, "Set PLANLOOP_CALL_BUDGET"),
        ({"MODEL": "gpt-4o"}, "PLANLOOP_MODEL"),
        ({"CALL_BUDGET": "lots"}, "whole number"),
        ({"SEARCHES": "0"}, "1 or more"),
        ({"LOCAL_MODEL": "none"}, "PLANLOOP_LOCAL_MODEL"),
    ],
)
def test_a_bad_setting_is_named(variables, cause):
    with pytest.raises(InputError, match=cause):
        Hosting.of({f"PLANLOOP_{name}": value for name, value in variables.items()})


def test_settings_are_read_by_their_kind_and_the_embedded_model_can_be_withheld():
    given = {"PUBLIC": "Yes", "MAX_RUNS": " 7 ", "VISITOR_BUDGET": "0", "LOCAL_MODEL": "off", "MAX_TASKS": ""}
    host = Hosting.of({f"PLANLOOP_{name}": value for name, value in given.items()})
    assert host == Hosting(public=True, max_runs=7, visitor_budget=0, local_model="off")
    with pytest.raises(NotAllowedError, match="only its own planners"):
        host.check(Settings("local"))


def test_replayed_answers_are_held_to_the_limit_on_texts():
    ann, _ = visitors(max_text=5000)
    choice = Choice.of_replay("answers.json", json.dumps([WRONG, "(pick-up b)\n" * 500]).encode())
    with pytest.raises(NotAllowedError, match="5,000 characters"):
        ann.start(ann.tasks.latest().task(), choice.settings(), choice.replay)


@pytest.mark.parametrize("setting", [{"temperature": -1}, {"max_iterations": 0}])
def test_an_upload_with_senseless_settings_is_refused_before_it_fills_the_form(setting):
    run = new_run(visitors()[0].tasks.latest().task(), Settings(**setting), Origin("written"))
    with pytest.raises(InputError, match=rf"run\.json: {next(iter(setting))}"):
        Choice.of_replay("run.json", run_to_json(run).encode())


def test_budgets_outlast_a_restart_until_the_host_names_another(finished):
    with MockServer([RIGHT]) as server:
        ann, _ = hosting(server, call_budget=3, visitor_budget=2)
        finished(ann, start(ann, HOSTED))
        for name, left in (("", [1, 2]), ("spring", [2, 2])):
            later = hosting(server, call_budget=3, visitor_budget=2, budget_name=name)
            assert [each.site.access.calls_left(each.owner) for each in later] == left


def test_every_way_to_store_a_run_stops_at_the_limit_and_a_waiting_run_goes_on(finished):
    ann, bob = visitors(max_runs=1)
    task = ann.tasks.latest().task()
    run = finished(ann, start(ann, Choice("manual")))
    for way_in in (
        lambda: start(ann, Choice("manual")),
        lambda: ann.fork(run, 0, Settings("manual")),
        lambda: ann.check_plan(task, RIGHT),
        lambda: ann.save_run(replace(run, id="another")),
    ):
        with pytest.raises(NotAllowedError, match="at most 1 runs"):
            way_in()
    ann.answer(run.id, 1, RIGHT)
    assert finished(ann, run.id).solved
    assert bob.run(bob.check_plan(task, RIGHT)).solved


@pytest.mark.parametrize(
    ("limit", "cause"),
    [({"max_tasks": 3}, "3 tasks"), ({"visitor_megabytes": 1}, "1 MB"), ({"store_megabytes": 1}, "store is full")],
)
def test_what_a_visitor_stores_is_bounded_and_deleting_makes_room(limit, cause):
    ann, _ = visitors(**limit)
    with pytest.raises(NotAllowedError, match=cause):
        [ann.tasks.create({"domain": "x" * 100_000}, "Typed") for _ in range(20)]
    for _ in range(2):
        ann.tasks.erase(ann.tasks.set_deleted(ann.tasks.latest(), True).document)
    assert ann.tasks.create({}, "Typed").saved


def test_a_failed_store_refuses_more_work_and_drops_none(monkeypatch):
    def full(*_):
        raise StoreError("The disk is full.")

    ann, bob = visitors()
    with monkeypatch.context() as patch:
        patch.setattr(ann.store, "save_draft", full)
        ann.drafts.save("plan", "Ann's")
        with pytest.raises(NotAllowedError, match="download your work"):
            for number in range(5000):
                bob.drafts.save(f"plan:{number}", "Bob's")
        assert ann.drafts.get("plan") == "Ann's"
    bob.drafts.save("plan", "Bob's")
    assert (ann.store.draft("ann", "plan"), ann.store.draft("bob", "plan")) == ("Ann's", "Bob's")


def test_a_change_of_model_stays_within_the_hosts_limits(finished):
    with MockServer(WRONG) as server, MockServer(RIGHT) as other:
        ann, _ = hosting(server, visitor_budget=1, local_model="off")
        run = finished(ann, start(ann, HOSTED))
        for choice in (Choice("openai:dearer"), Choice(HOSTED.model, other.url), Choice("local")):
            with pytest.raises(NotAllowedError):
                ann.resume(run.id, choice)
        assert "used up" in finished(ann, ann.resume(run.id, HOSTED)).message
        assert finished(ann, ann.resume(run.id, Choice("manual"))).outcome == "waiting"
    assert (len(server.requests), other.requests) == (1, [])
