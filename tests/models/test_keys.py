"""A key goes only to the server that it was given for, and shows up nowhere else."""

import base64
import dataclasses
import json
import logging
import traceback

import pytest

import planloop
from planloop.errors import InputError
from planloop.experiments import parse_experiment
from planloop.models import PRESETS, Message, ModelError, Request, list_models, open_model, public_url, server_url
from planloop.models.presets import key_for
from tests.models.stand_ins import standing_in
from tests.support import batches
from tests.support.mock_server import MockServer, Refusal

KEY = "sk-test-0123456789"
REQUEST = Request((Message("user", "hello"),))


@pytest.fixture(autouse=True)
def _keys_of_other_servers(monkeypatch):
    for name in ("OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", *(p.key_variable for p in PRESETS)):
        if name:
            monkeypatch.setenv(name, f"ambient-{name}")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: ambient-team\nAuthorization: Bearer ambient-header")


@pytest.mark.parametrize("key", [None, KEY])
def test_nothing_from_the_environment_goes_to_another_server(key):
    with MockServer("hi") as server:
        open_model("openai:mock", base_url=server.url, api_key=key).complete(REQUEST)
    headers = server.requests[0].headers
    assert "ambient" not in str(headers)
    assert headers.get("authorization") == (key and f"Bearer {key}")


def test_a_named_variable_supplies_the_key(monkeypatch):
    monkeypatch.setenv("MY_KEY", f" {KEY}\n")
    with MockServer("hi") as server:
        open_model("openai:mock", base_url=server.url, api_key_env="MY_KEY").complete(REQUEST)
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("https://api.openai.com/v1", "ambient-OPENAI_API_KEY"),
        ("https://API.deepseek.com:443", "ambient-DEEPSEEK_API_KEY"),
        ("http://api.openai.com/v1", None),
        ("https://api.openai.com:8443/v1", None),
        ("https://api.openai.com.example/v1", None),
        ("https://api.openai.com@other.example/v1", None),
    ],
)
def test_a_presets_variable_is_for_its_own_server_only(url, key):
    assert key_for(url) == key


def test_a_missing_or_mangled_key_is_explained_without_repeating_it(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(InputError, match="set OPENAI_API_KEY"):
        key_for("https://api.openai.com/v1")
    for options in ({"api_key_env": KEY}, {"api_key": f"{KEY}\nx"}, {"api_key": f"{KEY}…"}, {"base_url": KEY}):
        with pytest.raises(InputError) as caught:
            open_model("openai:mock", **{"base_url": "http://127.0.0.1:1/v1", **options})
        assert KEY not in str(caught.value)


def test_a_redirect_is_not_followed():
    with MockServer("hi") as elsewhere:
        redirect = Refusal(307, headers={"Location": f"{elsewhere.url}/chat/completions"})
        with MockServer([redirect]) as server, pytest.raises(ModelError, match="redirects"):
            open_model("openai:mock", base_url=server.url, api_key=KEY).complete(REQUEST)
    assert elsewhere.requests == []


def test_a_loopback_server_is_not_reached_through_a_proxy(monkeypatch):
    with MockServer("proxied") as proxy, MockServer("direct") as server:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        assert open_model("openai:mock", base_url=server.url, api_key=KEY).complete(REQUEST).text == "direct"


@pytest.mark.parametrize("status", [400, 401, 404])
@pytest.mark.parametrize("padding", [0, 225])
def test_an_echoed_key_is_in_no_error_and_no_log(status, padding, caplog):
    caplog.set_level(logging.DEBUG)
    with MockServer([Refusal(status, f"{'x' * padding} {KEY} is odd")]) as server:
        model = open_model("openai:mock", base_url=server.url, api_key=KEY)
        with pytest.raises(ModelError) as caught:
            model.complete(REQUEST)
    assert KEY[:9] not in "".join(traceback.format_exception(caught.value)) + caplog.text + repr(model)


def test_an_echoed_key_is_in_no_completion():
    with MockServer(f"your key is {KEY}") as server:
        completion = open_model("openai:mock", base_url=server.url, api_key=KEY).complete(REQUEST)
    assert completion.text == "your key is ***"
    assert KEY not in repr(completion)


def test_credentials_in_the_url_are_sent_but_never_shown():
    with MockServer([Refusal(400, "hunter2 and tok123 are odd")]) as server:
        url = server.url.replace("//", "//me:hunter2@") + "/?token=tok123"
        with pytest.raises(ModelError) as caught:
            open_model("openai:mock", base_url=url).complete(REQUEST)
    (received,) = server.requests
    assert received.path == "/v1/chat/completions?token=tok123"
    assert received.headers["authorization"] == "Basic " + base64.b64encode(b"me:hunter2").decode()
    assert f"{server.url} refused the request (*** and *** are odd)" in str(caught.value)
    assert public_url(url) == server.url


@pytest.mark.parametrize(
    "url", ["localhost:8080", "ftp://host/v1", "http://", "http://[", "http://host:port", "http://a b"]
)
def test_a_malformed_url_is_refused(url):
    assert public_url(url) == ""
    with pytest.raises(InputError, match="not a web address"):
        open_model("openai:mock", base_url=url)


def test_openais_own_server_gets_its_key_organisation_and_length_parameter(monkeypatch):
    with standing_in("OpenAI", monkeypatch, "hi") as server:
        open_model("openai:mock", base_url=server.url).complete(dataclasses.replace(REQUEST, max_tokens=5))
    (received,) = server.requests
    assert received.headers["authorization"] == "Bearer ambient-OPENAI_API_KEY"
    assert received.headers["openai-organization"] == "ambient-OPENAI_ORG_ID"
    assert received.body["max_completion_tokens"] == 5


@pytest.fixture
def task():
    domain = "(define (domain d) (:predicates (on)) (:action switch :parameters () :effect (on)))"
    return planloop.parse_task(domain, "(define (problem p) (:domain d) (:init) (:goal (on)))")


@pytest.mark.parametrize("variable", ["OPENAI_BASE_URL", "OPENAI_API_BASE"])
def test_the_key_goes_with_the_url_in_the_environment_and_the_run_records_it(variable, task, monkeypatch):
    with standing_in("OpenAI", monkeypatch, "no") as openai, MockServer("(switch)") as other:
        monkeypatch.setenv(variable, f"{other.url}?token={KEY}")
        run = planloop.refine(task, "openai:mock", save=False)
        assert list_models() == ["mock"]
        with pytest.raises(InputError, match="for the other server"):
            open_model("openai:mock", base_url=openai.url)
        open_model("openai:mock", base_url=run.settings.base_url).complete(REQUEST)
    assert (run.solved, run.settings.base_url, openai.requests, openai.listings) == (True, other.url, [], [])
    sent = {(each.path.partition("?")[2], each.headers["authorization"]) for each in other.requests + other.listings}
    assert sent == {(f"token={KEY}", "Bearer ambient-OPENAI_API_KEY")}


def test_a_malformed_url_in_the_environment_does_not_mean_openai(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "localhost:8000")
    with pytest.raises(InputError, match="OPENAI_BASE_URL is not a web address"):
        server_url()
    assert server_url("http://localhost:8000/v1") == "http://localhost:8000/v1"


def test_a_keys_variable_names_its_server_only_if_it_is_a_presets(monkeypatch):
    for preset in (preset for preset in PRESETS if preset.key_variable):
        assert server_url(None, preset.key_variable) == preset.base_url
    monkeypatch.setenv("MY_KEY", KEY)
    with pytest.raises(InputError, match="not the server that the key is for"):
        open_model("openai:mock", api_key_env="MY_KEY")


def test_an_experiment_names_the_server_that_the_environment_implies(monkeypatch):
    def server(model=""):
        config = batches.config("", model=model).replace(f"base_url = {json.dumps('')}", "")
        return parse_experiment(config).models[0].base_url

    assert server() is None
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1/")
    assert server() == "http://127.0.0.1:1/v1"
    assert server('api_key_env = "MISTRAL_API_KEY"') == "https://api.mistral.ai/v1"


def test_anthropic_lists_its_models_with_its_own_headers(monkeypatch):
    with standing_in("Anthropic", monkeypatch, "hi") as server:
        assert list_models(api_key_env="ANTHROPIC_API_KEY") == ["mock"]
        open_model("openai:mock", base_url=server.url).complete(REQUEST)
    (listing,), (call,) = server.listings, server.requests
    assert (listing.path, listing.headers["x-api-key"]) == ("/v1/models?limit=1000", "ambient-ANTHROPIC_API_KEY")
    assert "anthropic-version" in listing.headers
    assert "authorization" not in listing.headers
    assert call.headers["authorization"] == "Bearer ambient-ANTHROPIC_API_KEY"
