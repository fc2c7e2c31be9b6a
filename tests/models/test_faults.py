"""Servers that refuse, stall, drip, hang up or talk nonsense."""

import email.utils
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from planloop.errors import CancelledError
from planloop.models import Message, ModelError, Request, open_model
from planloop.models.failures import FailedTry
from tests.support.mock_server import MockServer, Raw, Refusal, Reply, event

TURNS = (Message("user", "a plan, please"),)
AT_ONCE = {"Retry-After": "0"}


def ask(server, **options):
    return open_model("openai:mock", base_url=server.url).complete(Request(TURNS, **options))


@pytest.mark.parametrize(
    ("response", "words"),
    [
        (Refusal(401), "did not accept the API key"),
        (Refusal(402), "quota or credit"),
        (Refusal(429, "no more", code="insufficient_quota"), "quota or credit"),
        (Refusal(429, headers={"Retry-After": "86400"}), "limiting the rate"),
        (Refusal(403, "wrong region"), "wrong region"),
        (Refusal(404, "no such model"), r"does not serve mock \(no such model\)"),
        (Refusal(400, "max_tokens: the maximum context length is 8 tokens"), "does not fit in the context"),
        (Refusal(400, "odd\nrequest {x}. " * 500), "refused the request"),
        (Raw(b"<html>Not here</html>", "text/html", 404), r"\(status 404\)"),
        (Raw(b"<html>Sign in to the wifi</html>", "text/html"), "not a chat completion"),
        (Raw(b""), "not a chat completion"),
        (Raw(bytes(range(256))), "not a chat completion"),
        (Raw(b"x" * 9_000_000), "not a chat completion"),
        (Raw(b"data: {nonsense\n\n"), "not a chat completion"),
        (Raw(b"data: [1]\n\n"), "not a chat completion"),
        (Raw(event({"content": 7}, "stop")), "not a chat completion"),
        (Raw(event({"content": "x" * 1_100_000}) * 2), "no end"),
        (Raw(b'{"choices": null}', "application/json"), "before the answer was complete"),
        (Reply("half a pl", fault="close"), "before the answer was complete"),
        (Raw(event({"content": ""}) + b"data: [DONE]\n\n"), "before the answer was complete"),
        (Raw(event({"content": "half"}) + b'data: {"error": {"message": "overheated"}}\n\n'), "overheated"),
        (Reply("half", finish="content_filter"), "content filter"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_becomes_one_short_sentence_and_is_not_retried(response, words):
    with MockServer([response]) as server, pytest.raises(ModelError, match=words) as caught:
        ask(server, max_tokens=5)
    assert len(server.requests) == 1
    assert str(caught.value).isprintable()
    assert len(str(caught.value)) < 400


def test_a_dead_server_is_named():
    with MockServer() as server:
        pass
    with pytest.raises(ModelError, match=f"Nothing answers at {server.url}"):
        ask(server)


def test_https_to_a_plain_server_is_explained():
    with MockServer() as server, pytest.raises(ModelError, match="No secure connection"):
        open_model("openai:mock", base_url=server.url.replace("http", "https")).complete(Request(TURNS))


@pytest.mark.parametrize("fault", ["silent", "stall", "drip"])
def test_a_cancel_ends_the_call_and_its_connection(fault):
    cancel = threading.Event()
    with MockServer([Reply("start", fault=fault)]) as server, ThreadPoolExecutor(1) as pool:
        call = pool.submit(ask, server, cancel=cancel)
        server.wait_for_requests(1)
        cancel.set()
        assert isinstance(call.exception(30), CancelledError)
        assert server.requests[0].hung_up.wait(30)


def test_a_cancel_ends_the_wait_before_a_retry():
    cancel = threading.Event()
    with MockServer([Refusal(429, headers={"Retry-After": "100"})]) as server, ThreadPoolExecutor(1) as pool:
        call = pool.submit(ask, server, cancel=cancel)
        server.wait_for_requests(1)
        threading.Timer(0.3, cancel.set).start()
        assert isinstance(call.exception(30), CancelledError)
    assert len(server.requests) == 1


def test_a_rate_limit_is_waited_out_for_as_long_as_the_server_asks():
    with MockServer([Refusal(429, headers={"Retry-After": "1"}), "fine"]) as server:
        assert ask(server).text == "fine"
    assert server.requests[1].time - server.requests[0].time >= 1


@pytest.mark.parametrize(("status", "tries", "words"), [(429, 7, "limiting the rate"), (503, 3, "try again later")])
def test_retries_are_bounded(status, tries, words):
    with MockServer([Refusal(status, headers=AT_ONCE)]) as server, pytest.raises(ModelError, match=words):
        ask(server)
    assert len(server.requests) == tries


def test_pauses_grow():
    assert FailedTry("rate").pause_after(1) < FailedTry("rate").pause_after(2) < FailedTry("rate").pause_after(3)


def test_a_pause_may_be_given_as_a_date():
    date = email.utils.formatdate(time.time() + 100, usegmt=True)
    assert 50 < FailedTry.reported(429, "", date).retry_after <= 100
    assert FailedTry.reported(429, "", "Wed, 21 Oct 2015 07:28:00 GMT").retry_after == 0


@pytest.mark.parametrize("stated", ["soon", "nan", "-5", "Wed, 21 Oct 99999999999 07:28:00 GMT"])
def test_a_pause_that_cannot_be_read_gives_way_to_our_own(stated):
    assert 1 <= FailedTry.reported(429, "", stated).pause_after(1) <= 1.5
