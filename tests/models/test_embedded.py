"""The embedded model, on real llama.cpp with SmolLM2-135M."""

import subprocess
import sys
import threading
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from planloop.errors import CancelledError, InputError
from planloop.models import Message, ModelError, Request, local_model, open_model
from planloop.models.embedded import thread_count
from tests.models.children import has_ended
from tests.support.llama import tiny_model_spec

QUESTION = (Message("user", "What is the capital of France?"),)
ENDLESS = 'root ::= "(wait)\\n" root'


@pytest.fixture(scope="module")
def model():
    # A server that another test has used holds part of the prompt in its cache, which can change an answer.
    open_model(tiny_model_spec()).stop()
    model = open_model(tiny_model_spec())
    yield model
    model.stop()


def servers(parent=None):
    children = psutil.Process(parent).children()
    return [c for c in children if c.status() != psutil.STATUS_ZOMBIE and "llama_server" in " ".join(c.cmdline())]


def capital(model):
    return model.complete(Request(QUESTION, temperature=0, max_tokens=10))


@pytest.mark.llama
def test_the_converted_model_makes_sense(model):
    completion = capital(model)
    assert "Paris" in completion.text
    assert (completion.finish, completion.completion_tokens) == ("length", 10)
    assert (model.takes_grammar, model.context_tokens) == (True, 8192)


@pytest.mark.llama
def test_a_grammar_constrains_the_answer_and_a_cut_keeps_its_token_counts(model):
    completion = model.complete(Request(QUESTION, grammar=ENDLESS, cut=lambda text: text.count("\n") == 2))
    assert (completion.text, completion.finish) == ("(wait)\n(wait)\n", "cut")
    assert completion.prompt_tokens == capital(model).prompt_tokens
    assert completion.completion_tokens >= 4


@pytest.mark.llama
def test_a_context_overflow_and_a_bad_grammar_are_explained(model):
    with pytest.raises(ModelError, match=r"does not fit in the context.*8192"):
        model.complete(Request((Message("user", "a b " * 9000),)))
    with pytest.raises(ModelError, match="grammar"):
        model.complete(Request(QUESTION, grammar="root ::= ("))


@pytest.mark.llama
def test_concurrent_calls_share_one_server(model):
    def repeat(number):
        request = Request(QUESTION, grammar=f'root ::= "{number}"')
        return open_model(tiny_model_spec()).complete(request).text

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(repeat, range(16))) == [str(number) for number in range(16)]
    assert len(servers()) == 1


@pytest.mark.llama
def test_the_server_is_on_loopback_and_wants_its_key(model):
    (address,) = [c.laddr for c in servers()[0].net_connections() if c.status == psutil.CONN_LISTEN]
    assert address.ip == "127.0.0.1"
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="401"):
        opener.open(f"http://127.0.0.1:{address.port}/v1/chat/completions", b"{}")


@pytest.mark.llama
def test_a_running_call_and_a_waiting_one_can_be_cancelled(model):
    began, cancel_first, cancel_second = threading.Event(), threading.Event(), threading.Event()
    with ThreadPoolExecutor(2) as pool:
        request = Request(
            QUESTION, grammar=ENDLESS, max_tokens=8000, on_text=lambda _: began.set(), cancel=cancel_first
        )
        first = pool.submit(model.complete, request)
        assert began.wait(120)
        second = pool.submit(model.complete, Request(QUESTION, cancel=cancel_second))
        cancel_second.set()
        assert isinstance(second.exception(30), CancelledError)
        cancel_first.set()
        assert isinstance(first.exception(30), CancelledError)
    assert "Paris" in capital(model).text


@pytest.mark.llama
def test_a_death_in_a_call_is_explained_and_the_next_call_restarts_the_server(model):
    def kill(_):
        for server in servers():
            server.kill()

    with pytest.raises(ModelError, match="process ended in the middle of a call"):
        model.complete(Request(QUESTION, grammar=ENDLESS, on_text=kill))
    assert "Paris" in capital(model).text


@pytest.mark.llama
def test_the_server_ends_when_its_parent_is_killed():
    code = "import sys, planloop.models as m; m.open_model(sys.argv[1]); print(flush=True); input()"
    command = [sys.executable, "-c", code, tiny_model_spec()]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        (server,) = servers(parent.pid)
        parent.kill()
    assert has_ended(server)


@pytest.mark.llama
def test_a_truncated_file_is_explained(tmp_path):
    with Path(tiny_model_spec().removeprefix("local:")).open("rb") as whole:
        (tmp_path / "half.gguf").write_bytes(whole.read(3_000_000))
    with pytest.raises(ModelError, match=r"half\.gguf.*complete chat model"):
        open_model(f"local:{tmp_path / 'half.gguf'}")


@pytest.mark.parametrize(
    "spec", ["", "gpt-4o", "openai", "openai: ", "random", "local:name", "local:../x", "local:a/b/c", "local:a--b/c"]
)
def test_a_malformed_name_is_refused(spec):
    with pytest.raises(InputError, match="names no"):
        open_model(spec)


def test_a_file_that_is_no_model_is_refused(tmp_path):
    path = tmp_path / "page.gguf"
    with pytest.raises(InputError, match="cannot be read"):
        local_model(f"local:{path}")
    path.write_text("<html>")
    with pytest.raises(InputError, match="not a GGUF file"):
        open_model(f"local:{path}")


def test_the_thread_count_can_be_set(monkeypatch):
    monkeypatch.setenv("PLANLOOP_THREADS", "3")
    assert thread_count() == 3
    monkeypatch.setenv("PLANLOOP_THREADS", "many")
    with pytest.raises(InputError, match="PLANLOOP_THREADS"):
        thread_count()
