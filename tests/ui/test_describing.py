from dataclasses import replace

import pytest

from planloop.errors import InputError
from planloop.paths import data_folder
from planloop.planning.task import TaskSource
from planloop.store import StoreError
from planloop.ui.service import Choice, Hosting, NotAllowedError, Site, Visitor
from planloop.ui.service.describing import Describing
from tests.support.ferry import DESCRIPTION, DOMAIN, NO_FERRY, PROBLEM, fenced
from tests.support.mock_server import MockServer

ANY_CHAT, HOSTED = Choice("manual"), Choice("openai:hosted")
ID, OTHER_ID = "a" * 16, "b" * 16


@pytest.fixture
def settled(eventually):
    def wait(visitor, made_id=ID):
        eventually(lambda: visitor.job(made_id) is None)
        return Describing(visitor).find(made_id[:12])

    return wait


def test_a_restart_a_second_tab_and_an_edit_lose_nothing(visitor, settled):
    Describing(visitor).start(DESCRIPTION, ANY_CHAT, 5, ID, TaskSource(DOMAIN))
    stale = settled(visitor)
    Describing(visitor).answer(stale, fenced(NO_FERRY))
    waiting = settled(visitor)
    restarted = Visitor(Site(Hosting()), "local")
    assert settled(restarted) == waiting and waiting.outcome == "waiting"
    with pytest.raises(InputError, match="another tab"):
        Describing(restarted).answer(stale, fenced(PROBLEM))
    edited = restarted.tasks.change(restarted.tasks.open(ID[:12]), "", problem="; mine", domain=f"{DOMAIN}; mine")
    Describing(restarted).answer(waiting, fenced(PROBLEM))
    Describing(restarted).accept(settled(restarted))
    document = restarted.tasks.open(ID[:12])
    assert (document.texts["problem"], document.texts["domain"]) == (PROBLEM, f"{DOMAIN}; mine")
    assert restarted.tasks.texts_at(document, edited.document.version)["problem"] == "; mine"
    assert settled(restarted).accepted


def test_a_later_result_is_not_taken_for_accepted(visitor, settled):
    Describing(visitor).start(DESCRIPTION, ANY_CHAT, 1, ID, TaskSource(DOMAIN))
    Describing(visitor).answer(settled(visitor), fenced(NO_FERRY))
    Describing(visitor).accept(settled(visitor))
    Describing(visitor).resume(settled(visitor))
    Describing(visitor).answer(settled(visitor), fenced(PROBLEM))
    assert (settled(visitor).outcome, settled(visitor).accepted) == ("solvable", False)


def test_one_whose_process_died_is_interrupted_and_resumes(visitor, settled):
    Describing(visitor).start(DESCRIPTION, ANY_CHAT, 5, ID)
    visitor.store.formalizations.save(replace(settled(visitor), outcome="running"), "local")
    with visitor.store.database.writing() as connection:
        connection.execute("UPDATE formalizations SET worker = '1@0'")
    assert settled(visitor).outcome == "interrupted"
    Describing(visitor).resume(settled(visitor))
    assert settled(visitor).outcome == "waiting"


def test_a_full_disk_is_told_and_the_reply_stays_in_memory(visitor, settled, monkeypatch):
    def fail(*_):
        raise StoreError("The disk is full.")

    Describing(visitor).start(DESCRIPTION, ANY_CHAT, 5, ID)
    waiting = settled(visitor)
    monkeypatch.setattr(visitor.store.formalizations, "save", fail)
    Describing(visitor).answer(waiting, fenced(DOMAIN, PROBLEM))
    assert settled(visitor).outcome == "solvable" and "disk is full" in visitor.site.fault("local")


def test_the_limits_of_a_public_demo_hold(settled):
    with MockServer([fenced(DOMAIN, PROBLEM)]) as server:
        limits = {"max_rounds": 3, "max_text": 2000, "max_tasks": 2, "call_budget": 99, "visitor_budget": 3}
        site = Site(Hosting(public=True, model=HOSTED.model, base_url=server.url, **limits))
        ann, bob = Visitor(site, "ann"), Visitor(site, "bob")
        describing = Describing(ann)
        for description, choice, rounds in (
            (DESCRIPTION, Choice("openai:dearer"), 3),
            (DESCRIPTION, HOSTED, 4),
            ("long " * 500, HOSTED, 3),
        ):
            with pytest.raises(NotAllowedError):
                describing.start(description, choice, rounds, ID)
        assert ann.tasks.listing() == {}
        describing.start(DESCRIPTION, HOSTED, 3, ID)
        for _ in range(2):
            describing.object(settled(ann), "Wrong.")
        with pytest.raises(NotAllowedError, match="at most 3 rounds"):
            describing.object(settled(ann), "Wrong.")
        describing.start(DESCRIPTION, HOSTED, 3, OTHER_ID)
        assert "used up" in settled(ann, OTHER_ID).message and len(server.requests) == 3
        describing.resume(settled(ann, OTHER_ID), ANY_CHAT)
        assert settled(ann, OTHER_ID).outcome == "waiting"
        with pytest.raises(NotAllowedError, match="at most 2 tasks"):
            describing.open_example("c" * 16)
    assert settled(bob) is None


def test_any_chat_takes_over_from_the_example_and_erasing_its_task_erases_it(visitor, settled):
    document = Describing(visitor).open_example(ID)
    Describing(visitor).object(settled(visitor), "The ferry must come back.")
    assert settled(visitor).outcome == "waiting"
    visitor.tasks.erase(visitor.tasks.set_deleted(document, True).document)
    assert settled(visitor) is None


def test_a_task_is_described_with_a_damaged_store_and_saved_once_that_is_moved_away(settled):
    store = data_folder() / "planloop.sqlite"
    store.parent.mkdir(parents=True, exist_ok=True)
    store.write_bytes(b"not a database" * 100)
    visitor = Visitor(Site(Hosting()), "local")
    Describing(visitor).start(DESCRIPTION, ANY_CHAT, 5, ID, TaskSource(DOMAIN))
    Describing(visitor).answer(settled(visitor), fenced(PROBLEM))
    assert settled(visitor).outcome == "solvable"
    store.unlink()
    assert visitor.site.fault("local") == ""
    restarted = Visitor(Site(Hosting()), "local")
    assert (settled(restarted).outcome, restarted.tasks.open(ID[:12]).texts["problem"]) == ("solvable", PROBLEM)
