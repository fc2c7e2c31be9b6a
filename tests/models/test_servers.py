"""The habits of today's services, each played by a stand-in on loopback."""

import json
import socket

import pytest

from planloop.models import (
    PRESETS,
    Message,
    ModelError,
    Request,
    TooLongError,
    completion_notes,
    list_models,
    open_model,
    preset_for,
)
from planloop.models.client import ServerModel
from planloop.models.failures import FailedTry
from planloop.models.hub import choose_files
from tests.models.stand_ins import standing_in
from tests.support.mock_server import MockServer, Raw, Refusal, Reply, Slow, event

TURNS = (Message("user", "a plan, please"),)
DONE = b"data: [DONE]\n\n"
KEEP_ALIVE = b": keep-alive\n\n"
OVER_QUOTA = "You exceeded your current quota."


def ask(server, **options):
    return open_model("openai:mock", base_url=server.url).complete(Request(TURNS, **options))


def error(status, body):
    return Raw(json.dumps(body).encode(), "application/json", status)


def gemini(status, message, name="RESOURCE_EXHAUSTED", **detail):
    return error(status, [{"error": {"code": status, "message": message, "status": name, "details": [detail]}}])


def openrouter(status, raw):
    return error(status, {"error": {"code": status, "message": "Provider returned error", "metadata": {"raw": raw}}})


@pytest.mark.parametrize(
    ("response", "words"),
    [
        (gemini(429, OVER_QUOTA, violations=[{"quotaId": "RequestsPerDayPerModel"}]), "Today's quota"),
        (gemini(429, f"{OVER_QUOTA} limit: 0, model: m. Please retry in 5s."), "quota or credit"),
        (gemini(400, "API key not valid.", "INVALID_ARGUMENT"), "did not accept the API key"),
        (gemini(404, "models/mock is not found", "NOT_FOUND"), r"does not serve mock \(models/mock is not found\)"),
        (Reply("half", finish="content_filter: RECITATION"), "content filter"),
        (Reply("half", finish="SAFETY"), "content filter"),
        (Refusal(429, OVER_QUOTA, code="insufficient_quota"), "quota or credit"),
        (Refusal(429, "Request too large for m on tokens per min (TPM): Limit 9"), "waiting will not help"),
        (Refusal(404, "This model is only supported in v1/responses."), "not for chat completions"),
        (Refusal(402, "Needs more credits, or fewer max_tokens. You can only afford 300."), "lower limit on tokens"),
        (openrouter(400, json.dumps({"error": {"message": "roles must alternate"}})), r"\(roles must alternate\)"),
        (openrouter(400, "the maximum context length is 9 tokens"), "does not fit in the context"),
        (error(400, {"error": "Bad Request", "message": "no such tier"}), "no such tier"),
        (Refusal(400, "Unsupported value for reasoning_effort. Supported values are: low"), "Supported values"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_error_that_waiting_cannot_mend_is_named_at_once(response, words):
    with MockServer([response]) as server, pytest.raises(ModelError, match=words):
        ask(server, reasoning_effort="most")
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "refusal",
    [
        gemini(429, OVER_QUOTA, violations=[{"quotaId": "RequestsPerMinute"}], retryDelay="0.2s"),
        gemini(429, f"{OVER_QUOTA} Please retry in 200.5ms."),
        Refusal(429, f"{OVER_QUOTA} See help.aliyun.com", code="insufficient_quota", headers={"Retry-After": "0.2"}),
        openrouter(429, "m is rate-limited upstream. Please try again in 0.2s"),
    ],
    ids=["Gemini's details", "Gemini's message", "DashScope", "OpenRouter"],
)
def test_a_limit_for_the_minute_is_waited_out_and_the_wait_is_shown(refusal):
    notices = []
    with MockServer([refusal, "fine"]) as server:
        completion = ask(server, on_wait=notices.append)
    assert (completion.text, notices) == ("fine", ["The server is limiting the rate of requests: trying again in 1 s."])
    assert 0.2 <= completion.waited < 0.4


def test_pauses_that_the_server_does_not_state_outlast_a_minute():
    assert sum(FailedTry("rate").pause_after(tries) for tries in range(1, 7)) > 60


@pytest.mark.parametrize("idle", [KEEP_ALIVE * 3, b"\n\n\n"])
def test_a_server_that_closes_after_keep_alives_is_called_overloaded_and_asked_again(idle):
    with MockServer([Raw(idle)]) as server, pytest.raises(ModelError, match="overloaded"):
        ask(server)
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    "body",
    [
        event({"content": "plan"}) + DONE,
        event({"content": "plan"}) + DONE.strip(),
        b"\n\n" + json.dumps({"choices": [{"message": {"content": "plan"}}]}).encode(),
    ],
)
def test_a_whole_answer_needs_no_finish_reason(body):
    with MockServer([Raw(body)]) as server:
        completion = ask(server)
    assert (completion.text, completion.finish) == ("plan", "stop")


def test_thinking_parts_are_reasoning():
    thought = {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "hmm"}]}]}
    with MockServer([Raw(event(thought) + event({"content": "plan"}, "stop"))]) as server:
        completion = ask(server)
    assert (completion.text, completion.reasoning) == ("plan", "hmm")


@pytest.mark.parametrize("fault", ["silent", "stall"])
def test_silence_ends_a_call(fault):
    with MockServer([Reply("start", fault=fault)]) as server, pytest.raises(ModelError, match=r"nothing for 0\.3 s"):
        ask(server, silence_seconds=0.3)


@pytest.mark.slow
@pytest.mark.parametrize("sign", [event({"reasoning_content": "hmm "}), KEEP_ALIVE], ids=["thought", "keep-alive"])
def test_a_call_may_last_longer_than_the_silence_allowed(sign):
    with MockServer([Slow([sign] * 30 + [event({"content": "plan"}, "stop")], 0.1)]) as server:
        completion = ask(server, silence_seconds=2)
    assert completion.text == "plan"
    assert completion.seconds > 2


def test_effort_schema_and_extra_parameters_are_sent():
    schema = {"type": "object"}
    with MockServer("x") as server:
        completion = ask(server, reasoning_effort="high", schema=schema, extra={"top_p": 0.5})
    body = server.requests[0].body
    assert (body["reasoning_effort"], body["top_p"]) == ("high", 0.5)
    assert body["response_format"]["json_schema"] == {"name": "plan", "strict": True, "schema": schema}
    assert (completion.sent["response_format"], completion_notes(completion)) == (True, [])


def test_each_answer_says_which_of_the_users_parameters_were_dropped():
    def picky(received):
        refused = [name for name in ("temperature", "seed", "stream_options") if name in received.body]
        return Refusal(400, f"Unsupported parameter: {refused[0]}") if refused else "fine"

    with MockServer(picky) as server:
        model = open_model("openai:mock", base_url=server.url)
        first, second = (model.complete(Request(TURNS, temperature=0, seed=0)) for _ in range(2))
    assert first.dropped == second.dropped == ("temperature", "seed")
    assert completion_notes(second)[0] == "The server refused temperature, so the answer was made without it."


@pytest.mark.parametrize(
    ("provider", "reasoning", "ignored"),
    [
        ("Anthropic", "", ("seed", "reasoning_effort", "the part of the temperature above 1")),
        ("DeepSeek", "hmm", ("temperature",)),
        ("DeepSeek", "", ()),
        ("Mistral", "hmm", ()),
    ],
)
def test_an_answer_notes_the_settings_that_its_provider_ignores(provider, reasoning, ignored, monkeypatch):
    with standing_in(provider, monkeypatch, [Reply("plan", reasoning=reasoning)]) as server:
        model = open_model("openai:mock", base_url=server.url, api_key="key")
        completion = model.complete(Request(TURNS, temperature=1.5, seed=1, reasoning_effort="high"))
    assert completion.ignored == ignored
    assert completion_notes(completion) == [
        f"This provider is documented to ignore {name}, so it had no effect." for name in ignored
    ]


def test_an_overflow_can_be_told_from_other_errors():
    with MockServer([Refusal(400, "context length exceeded")]) as server, pytest.raises(TooLongError):
        ask(server)


@pytest.mark.parametrize(("effort", "thinking"), [(None, False), ("none", False), ("high", True)])
def test_llama_cpp_thinks_only_where_the_grammar_has_room_for_it(effort, thinking):
    with MockServer("x") as server:
        model = ServerModel("mock", server.url, None, is_llama_cpp=True)
        assert model.complete(Request(TURNS, grammar='root ::= "x"', reasoning_effort=effort)).dropped == ()
    body = server.requests[0].body
    assert body["chat_template_kwargs"]["enable_thinking"] is thinking
    assert ("</think>" in body["grammar"]) is thinking


@pytest.fixture
def no_proxies(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


@pytest.mark.parametrize("scheme", ["socks", "socks5", "socks5h", "http"])
def test_a_dead_proxy_is_blamed_and_not_the_server(scheme, no_proxies, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(ModelError, match="through the proxy in ALL_PROXY"):
            list_models("http://model.invalid/v1")


def test_a_proxy_of_an_unknown_kind_is_named_and_loopback_needs_none(no_proxies, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks4://user:secret@127.0.0.1:1")
    with pytest.raises(ModelError, match="The proxy in ALL_PROXY cannot be used") as caught:
        open_model("openai:mock", base_url="http://model.invalid/v1")
    assert "secret" not in str(caught.value)
    with MockServer("fine") as server:
        assert ask(server).text == "fine"


def test_a_server_lists_its_chat_models():
    entries = [{"id": "models/b"}, {"id": "a"}, {"id": "embed", "capabilities": {"completion_chat": False}}, 7]
    with MockServer(models=error(200, {"data": entries})) as server:
        assert list_models(server.url, "a-long-secret") == ["a", "b"]


@pytest.mark.parametrize(
    ("listing", "words"),
    [
        (error(404, {}), "gives no list of models"),
        (Raw(b"<html>", "text/html"), "gives no list of models"),
        (Raw(b"{", "application/json"), "gives no list of models"),
        (error(401, {}), "did not accept the API key"),
    ],
)
def test_a_missing_list_of_models_is_explained(listing, words):
    with MockServer(models=listing) as server, pytest.raises(ModelError, match=words):
        list_models(server.url)


def test_llama_cpp_is_known_on_its_old_port_too():
    assert preset_for("http://localhost:8080/v1") == preset_for("http://localhost:9931") == PRESETS[-1]


WHOLE = "m-Q4_K_M.gguf"
SPLIT = ["m-Q4_K_M-00001-of-00002.gguf", "m-Q4_K_M-00002-of-00002.gguf"]


@pytest.mark.parametrize(
    ("names", "variant", "chosen"),
    [
        (["eagle3-m-Q4_K_M.gguf", "mtp-m-Q4_K_M.gguf", "MTP/m-Q4_0.gguf", "m-Q8_0.gguf"], "", ["m-Q8_0.gguf"]),
        (["m-draft-Q4_K_M.gguf", "m-Q8_0.gguf"], "", ["m-Q8_0.gguf"]),
        (["m-MTP-Q8_0.gguf", "m-MTP-Q4_0.gguf"], "", ["m-MTP-Q4_0.gguf"]),
        (["m-BF16.gguf", "m-F16.gguf"], "f16", ["m-F16.gguf"]),
        (["m-BF16.gguf", "m-F16.gguf"], "BF16", ["m-BF16.gguf"]),
        (["m-IQ4_XS.gguf", "m-Q4_1.gguf"], "Q4", ["m-Q4_1.gguf"]),
        (["m-Q6_K_L.gguf", "m-Q6_K.gguf"], "Q6_K", ["m-Q6_K.gguf"]),
        ([*SPLIT, WHOLE], "", [WHOLE]),
        ([*SPLIT, "m-Q8_0.gguf"], "", SPLIT),
    ],
)
def test_one_whole_model_is_chosen_from_a_repository(names, variant, chosen):
    assert choose_files("r", names, variant) == chosen


def test_bf16_is_not_passed_off_as_f16():
    with pytest.raises(ModelError, match="no GGUF file with F16"):
        choose_files("r", ["m-BF16.gguf"], "F16")
