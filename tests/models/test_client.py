"""The client against a loopback mock of the protocol: answers, parameters and concurrency."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from planloop.models import Message, ModelError, Request, open_model
from planloop.models.client import ServerModel
from tests.support.mock_server import MockServer, Raw, Refusal, Reply, event

TURNS = (Message("system", "the task"), Message("user", "a plan, please"))


def ask(server, **options):
    return open_model("openai:mock", base_url=server.url).complete(Request(TURNS, **options))


def test_importing_the_package_loads_no_model_library():
    heavy = {"openai", "httpx2", "numpy", "huggingface_hub", "xllamacpp"}
    code = f"import sys, planloop.models; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_an_answer_streams_in_and_records_what_was_sent():
    seen = []
    with MockServer("(pick-up a)\n(stack a b)") as server:
        completion = ask(server, temperature=0.0, seed=0, max_tokens=50, on_text=seen.append)
    assert (completion.text, completion.finish) == ("(pick-up a)\n(stack a b)", "stop")
    assert (completion.prompt_tokens, completion.completion_tokens) == (5, 5)
    assert seen[0] == "(pick-up"
    assert seen[-1] == completion.text
    (received,) = server.requests
    assert received.path == "/v1/chat/completions"
    assert received.messages == [{"role": turn.role, "content": turn.content} for turn in TURNS]
    assert received.body == {"messages": received.messages, **completion.sent}
    assert completion.sent.items() >= {"temperature": 0.0, "seed": 0, "max_tokens": 50}.items()


def test_unset_parameters_and_a_grammar_are_left_out():
    with MockServer("x") as server:
        ask(server, grammar='root ::= "x"')
    assert set(server.requests[0].body) == {"model", "messages", "stream", "stream_options"}


def test_a_grammar_goes_to_llama_cpp_and_its_text_is_not_recorded():
    with MockServer("x") as server:
        model = ServerModel("mock", server.url, None, is_llama_cpp=True)
        completion = model.complete(Request(TURNS, grammar='root ::= "x"'))
    assert server.requests[0].body["grammar"] == 'root ::= "x"'
    assert completion.sent["grammar"] is True


def test_a_server_that_refused_a_grammar_is_no_longer_said_to_take_one():
    with MockServer([Refusal(400, "Unknown parameter: grammar"), Reply("x")]) as server:
        model = ServerModel("mock", server.url, None, is_llama_cpp=True)
        assert model.takes_grammar
        model.complete(Request(TURNS, grammar='root ::= "x"'))
    assert not model.takes_grammar


def test_an_empty_answer_without_usage_is_a_completion():
    with MockServer([Reply("", usage=False)]) as server:
        completion = ask(server)
    assert (completion.text, completion.finish, completion.prompt_tokens) == ("", "stop", None)


def test_a_truncated_answer_says_so():
    with MockServer([Reply("(pick", finish="length")]) as server:
        assert ask(server).finish == "length"


def test_cut_ends_the_answer_after_its_line_and_hangs_up():
    with MockServer([Reply("one\ntwo\nthree\nfour", fault="stall")]) as server:
        completion = ask(server, cut=lambda text: text.endswith("two\n"))
        assert server.requests[0].hung_up.wait(30)
    assert (completion.text, completion.finish) == ("one\ntwo\n", "cut")


@pytest.mark.parametrize(
    "deltas",
    [
        [{"reasoning_content": "hmm"}, {"content": "plan"}],
        [{"reasoning": "hmm", "content": None}, {"content": "plan"}],
        [{"content": "<th"}, {"content": "ink>hmm</thi"}, {"content": "nk>\n\nplan"}],
        [{"content": "hmm</think>plan"}],
        [{"content": "<thou"}, {"content": "ght>hmm</thought"}, {"content": ">plan"}],
        [{"reasoning": "hmm"}, {"content": [{"type": "text", "text": "plan"}]}],
    ],
)
def test_reasoning_is_kept_apart_in_every_form(deltas):
    with MockServer([Raw(b"".join(map(event, deltas)) + event({}, "stop"))]) as server:
        completion = ask(server)
    assert (completion.text, completion.reasoning) == ("plan", "hmm")


@pytest.mark.parametrize(
    "body",
    [
        b": keep-alive\n\n" + b'data: {"choices": null}\n\n' + event({"content": "é😀"}, "stop"),
        event({"content": "é😀"}, "stop").replace(b"\n", b"\r\n").replace(b"data: ", b"data:"),
        event({"content": "é😀"}, "stop").rstrip(),
        event({"content": "é\ud83d"}) + event({"content": "\ude00"}, "stop"),
        event({"content": "é😀"}, "stop") + b"data: {broken\n\n",
        json.dumps({"choices": [{"message": {"content": "é😀"}, "finish_reason": "stop"}]}, indent=1).encode(),
    ],
    ids=["comments", "crlf", "no last newline", "split surrogates", "junk after the end", "not streamed"],
)
def test_dialects_of_the_protocol_are_read(body):
    with MockServer([Raw(body)]) as server:
        assert ask(server).text == "é😀"


def reasoning_model(received):
    if "max_tokens" in received.body:
        message = "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."
        return Refusal(400, message, param="max_tokens")
    if "temperature" in received.body:
        return Refusal(400, "Unsupported value: 'temperature' does not support 0.2 with this model.")
    return "fine"


def test_refused_parameters_are_adjusted_recorded_and_remembered():
    request = Request(TURNS, temperature=0.2, max_tokens=9)
    with MockServer(reasoning_model) as server:
        model = open_model("openai:mock", base_url=server.url)
        first, second = model.complete(request), model.complete(request)
    assert first.sent == second.sent
    assert first.sent["max_completion_tokens"] == 9
    assert not {"temperature", "max_tokens"} & set(first.sent)
    assert len(server.requests) == 4


def test_a_parameter_is_adjusted_only_once():
    refusal = Refusal(400, "max_tokens and max_completion_tokens are not supported")
    with MockServer([refusal]) as server, pytest.raises(ModelError, match="are not supported"):
        ask(server, max_tokens=9)
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    "words",
    [
        "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]",
        "max_tokens is too large. This model does not support more than 8192.",
        "max_tokens of 50000 is not supported",
    ],
)
def test_a_length_limit_that_is_too_large_is_reported_and_never_renamed(words):
    with MockServer([Refusal(400, words), "fine"]) as server:
        model = open_model("openai:mock", base_url=server.url)
        with pytest.raises(ModelError, match=r"refused the request .*max_tokens"):
            model.complete(Request(TURNS, max_tokens=50000))
        assert model.complete(Request(TURNS, max_tokens=100)).sent["max_tokens"] == 100
    assert not any("max_completion_tokens" in received.body for received in server.requests)


def refusing_low_effort(words):
    return lambda received: Refusal(400, words) if received.body.get("reasoning_effort") == "low" else "fine"


@pytest.mark.parametrize(
    "words",
    [
        "reasoning_effort is not supported for this model. Must be one of (none, high)",
        "reasoning_effort 'low' is not supported",
        "reasoning_effort: Input should be 'none' or 'high'",
    ],
)
def test_a_refused_effort_is_an_error_and_other_efforts_are_still_sent(words):
    with MockServer(refusing_low_effort(words)) as server:
        model = open_model("openai:mock", base_url=server.url)
        with pytest.raises(ModelError, match="reasoning_effort"):
            model.complete(Request(TURNS, reasoning_effort="low"))
        assert model.complete(Request(TURNS, reasoning_effort="high")).sent["reasoning_effort"] == "high"


def test_however_a_refusal_is_worded_it_speaks_for_one_effort_only():
    with MockServer(refusing_low_effort("Unsupported parameter: reasoning_effort")) as server:
        model = open_model("openai:mock", base_url=server.url)
        answers = [model.complete(Request(TURNS, reasoning_effort=effort)) for effort in ("low", "high", "low")]
    assert [answer.dropped for answer in answers] == [("reasoning_effort",), (), ("reasoning_effort",)]
    assert [received.body.get("reasoning_effort") for received in server.requests] == ["low", None, "high", None]


TOOL_CALL = {"tool_calls": [{"index": 0, "function": {"name": "pick_up", "arguments": "{}"}}]}


@pytest.mark.parametrize(
    "body",
    [
        event(TOOL_CALL) + event({}, "tool_calls"),
        event({"reasoning": "hmm"}) + event(TOOL_CALL, "stop"),
        event({"content": "\n"}, "MALFORMED_FUNCTION_CALL"),
        json.dumps({"choices": [{"message": {"content": None, **TOOL_CALL}}]}).encode(),
    ],
)
def test_a_reply_of_tool_calls_is_called_that(body):
    with MockServer([Raw(body)]) as server, pytest.raises(ModelError, match="replied with tool calls"):
        ask(server)
    assert len(server.requests) == 1


def test_text_beside_tool_calls_is_kept():
    with MockServer([Raw(event({"content": "plan"}) + event(TOOL_CALL, "tool_calls"))]) as server:
        assert ask(server).text == "plan"


def test_a_bad_value_does_not_disable_its_parameter():
    with MockServer([Refusal(400, "temperature must be at most 2"), "fine"]) as server:
        model = open_model("openai:mock", base_url=server.url)
        assert "temperature" not in model.complete(Request(TURNS, temperature=3)).sent
        assert model.complete(Request(TURNS, temperature=1)).sent["temperature"] == 1


def test_one_model_serves_thirty_calls_at_once_without_mixing_them():
    everyone = threading.Barrier(30, timeout=60)

    def echo(received):
        everyone.wait()
        return received.messages[0]["content"]

    questions = [f"call number {number}" for number in range(30)]
    with MockServer(echo) as server, ThreadPoolExecutor(30) as pool:
        model = open_model("openai:mock", base_url=server.url)
        answers = pool.map(lambda text: model.complete(Request((Message("user", text),))).text, questions)
        assert list(answers) == questions
