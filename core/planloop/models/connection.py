"""The connection to one server, through the `openai` package, and the secrets that go with it.

Requests run on an event loop in a thread of their own. A blocked socket cannot be interrupted portably,
but a task can be: cancelling it closes the connection at once, which also makes the server stop working.
"""

import asyncio
import base64
import functools
import ipaddress
import os
import queue
import re
import ssl
import threading
import time
import urllib.request
from collections.abc import Coroutine, Generator, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.parse import parse_qsl, quote, unquote, urlsplit

import httpx2
import openai

from planloop.errors import ModelError, raise_if_cancelled
from planloop.models.failures import FailedTry
from planloop.models.presets import ANTHROPIC, owns_openai_variables, preset_for, public_url

_CONNECT_SECONDS = 10
_LISTING_SECONDS = 10
_POLL_SECONDS = 0.1
_MOST_UNREAD_CHUNKS = 500
_SHORTEST_SECRET = 8
# The last of these is the package's note to itself that the reply is to be read raw.
_PLAIN_HEADERS = ("host", "content-length", "x-stainless-raw-response")
_certificates = functools.cache(httpx2.create_ssl_context)
_loops: dict[int, asyncio.AbstractEventLoop] = {}
_loops_lock = threading.Lock()

_Result = TypeVar("_Result")


class Connection:
    """Sends requests to one server. Nothing else holds its key."""

    def __init__(self, url: str, key: str | None) -> None:
        self.url = public_url(url)
        parts = urlsplit(url)
        query = dict(parse_qsl(parts.query))
        password = unquote(parts.password or "")
        # A key is sent if there is one, and otherwise any name and password in the URL.
        login = base64.b64encode(f"{unquote(parts.username)}:{password}".encode()).decode() if parts.username else ""
        self._authorization = f"Bearer {key}" if key else login and f"Basic {login}"
        self._secrets = [secret for secret in (key, password, login, *query.values()) if secret]
        self._owns_openai_variables = owns_openai_variables(url)
        self._anthropic_key = key if preset_for(url) == ANTHROPIC else None
        self._proxy_variable, proxy = _proxy_for(url)
        try:
            http_client = httpx2.AsyncClient(
                verify=_certificates(),
                follow_redirects=False,
                trust_env=False,
                proxy=proxy,
                # With no idle connections there is nothing to close when a model is dropped.
                limits=httpx2.Limits(max_connections=None, max_keepalive_connections=0),
                event_hooks={"request": [self._set_headers]},
            )
        except (ValueError, httpx2.InvalidURL):
            raise ModelError(
                f"The proxy in {self._proxy_variable} cannot be used: write it as http://HOST:PORT or "
                "socks5://HOST:PORT, or unset the variable."
            ) from None
        self._client = openai.AsyncOpenAI(
            api_key="set-by-the-hook",
            base_url=self.url,
            default_query=query,
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=http_client,
        )

    def chat(self, body: dict[str, Any], silence_seconds: float, cancel: threading.Event | None) -> Generator[bytes]:
        """The reply's bytes, as they come. Closing the generator ends the request."""
        chunks: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        with self._running(self._receive(body, chunks)) as task:
            task.add_done_callback(lambda _: chunks.put(None))
            heard = time.monotonic()
            while True:
                raise_if_cancelled(cancel)
                try:
                    chunk = chunks.get(timeout=_POLL_SECONDS)
                except queue.Empty:
                    if time.monotonic() - heard > silence_seconds:
                        raise FailedTry("silent", seconds=silence_seconds) from None
                    continue
                if chunk is None:
                    return task.result()
                yield chunk
                heard = time.monotonic()

    def models(self) -> object:
        """The server's list of models, as the JSON that it sends."""
        # Anthropic lists twenty models unless it is asked for more.
        query = {"limit": 1000} if self._anthropic_key else {}
        with self._running(self._client.get("/models", cast_to=object, options={"params": query})) as task:
            if not wait([task], _LISTING_SECONDS).done:
                raise FailedTry("unreachable")
            return task.result()

    def without_secrets(self, text: str) -> str:
        """An answer with any echo of the key masked. A short key, such as "ollama", is a placeholder and stays."""
        for secret in self._secrets:
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, "***").replace(quote(secret, safe=""), "***")
        return text

    def redact(self, text: str) -> str:
        """A server's error text with every key masked, however short."""
        text = self.without_secrets(text)
        for secret in self._secrets:
            text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", text)
        return text

    async def _receive(self, body: dict[str, Any], chunks: queue.SimpleQueue[bytes | None]) -> None:
        completions = self._client.chat.completions.with_streaming_response
        # The body goes as it is: the package's own conversion of every message is slow.
        async with completions.create(model=body["model"], messages=[], extra_body=body) as response:
            async for chunk in response.iter_bytes():
                chunks.put(chunk)
                # A runaway server must not fill our memory faster than the reader can find it out.
                while chunks.qsize() > _MOST_UNREAD_CHUNKS:
                    await asyncio.sleep(_POLL_SECONDS)

    @contextmanager
    def _running(self, call: Coroutine[Any, Any, _Result]) -> Iterator[Future[_Result]]:
        """Runs the call on the event loop until the block is left, and turns its errors into a `FailedTry`."""
        task = asyncio.run_coroutine_threadsafe(call, _loop())
        try:
            yield task
        except openai.APIStatusError as error:
            body = None if error.body is None else error.response.text
            raise FailedTry.reported(error.status_code, body, error.response.headers.get("retry-after", "")) from None
        except openai.APIConnectionError as error:
            if _is_caused_by(error, ssl.SSLError):
                raise FailedTry("certificate") from None
            raise FailedTry("proxy" if self._proxy_variable else "unreachable", "", self._proxy_variable) from None
        except (httpx2.HTTPError, OSError):
            raise FailedTry("broken") from None
        except ValueError:
            raise FailedTry("junk") from None
        finally:
            task.cancel()

    async def _set_headers(self, request: httpx2.Request) -> None:
        """The package adds credentials from the environment for any server. Only their own may see them."""
        if not self._owns_openai_variables:
            kept = {name: request.headers[name] for name in _PLAIN_HEADERS if name in request.headers}
            request.headers = httpx2.Headers({**kept, "content-type": "application/json", "user-agent": "planloop"})
        if self._anthropic_key and request.method == "GET":
            # Its list of models is no part of its OpenAI-compatible endpoint, and wants Anthropic's own headers.
            request.headers.pop("authorization", None)
            request.headers.update({"x-api-key": self._anthropic_key, "anthropic-version": "2023-06-01"})
        elif self._authorization:
            request.headers["authorization"] = self._authorization


def _proxy_for(url: str) -> tuple[str, str | None]:
    """The variable that sets a proxy for this URL, and the proxy; or "" and None. Loopback never has one."""
    parts, proxies = urlsplit(url), urllib.request.getproxies()
    scheme = next((scheme for scheme in (parts.scheme, "all") if proxies.get(scheme)), None)
    host_and_port = parts.netloc.rpartition("@")[2]
    if scheme is None or _is_loopback(parts.hostname or "") or urllib.request.proxy_bypass(host_and_port):
        return "", None
    proxy = proxies[scheme] if "://" in proxies[scheme] else f"http://{proxies[scheme]}"
    # Desktops write socks:// for SOCKS 5.
    return f"{scheme.upper()}_PROXY", re.sub("^socks://", "socks5://", proxy)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _is_caused_by(error: BaseException | None, kind: type[BaseException]) -> bool:
    return error is not None and (isinstance(error, kind) or _is_caused_by(error.__cause__ or error.__context__, kind))


def _loop() -> asyncio.AbstractEventLoop:
    """This process's event loop. A forked process needs its own, as it does not inherit the thread."""
    with _loops_lock:
        if os.getpid() not in _loops:
            loop = _loops[os.getpid()] = asyncio.new_event_loop()
            threading.Thread(target=loop.run_forever, name="planloop-requests", daemon=True).start()
        return _loops[os.getpid()]
