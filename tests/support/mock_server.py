"""A loopback server that speaks OpenAI's streaming chat protocol, and fails on request.

    with MockServer(["(pick-up a)", Refusal(429), Reply("(stack a b)", fault="close")]) as server:
        model = open_model("openai:mock", base_url=server.url)

The script is a list, whose last entry repeats, or a function of the `Received` request.
"""

import contextlib
import json
import re
import select
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Literal, Self


@dataclass(frozen=True)
class Reply:
    """An answer, streamed word by word.

    Faults: "silent" never sends a byte; "stall" sends the text and then nothing; "drip" sends the text and
    then a dot every 50 ms for ever; "close" ends the stream without a finish reason.
    """

    text: str = ""
    finish: str = "stop"
    reasoning: str = ""
    usage: bool = True
    fault: Literal["silent", "stall", "drip", "close"] | None = None


@dataclass(frozen=True)
class Refusal:
    """An HTTP error with a body in OpenAI's form."""

    status: int
    message: str = "refused"
    code: str | None = None
    param: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Raw:
    """Exactly these bytes: junk, or a dialect of the protocol."""

    body: bytes
    content_type: str = "text/event-stream"
    status: int = 200


@dataclass(frozen=True)
class Slow:
    """These chunks of a stream, with a pause before each."""

    chunks: Sequence[bytes]
    pause: float


@dataclass(frozen=True)
class Received:
    """A request as it arrived. Header names are in lower case; `hung_up` is set when its client leaves a fault."""

    path: str
    headers: dict[str, str]
    body: dict[str, Any]
    time: float
    hung_up: threading.Event = field(default_factory=threading.Event)

    @property
    def messages(self) -> list[dict[str, str]]:
        return list(self.body["messages"])


Response = str | Reply | Refusal | Raw | Slow
Script = str | Sequence[Response] | Callable[[Received], Response]


class MockServer:
    """Serves inside a `with` block. `latency` is the seconds before each response begins.

    `models` are the names that it lists, or its whole answer to that question.
    """

    def __init__(self, script: Script = "", *, latency: float = 0.0, models: Sequence[str] | Raw = ("mock",)) -> None:
        self.models = models
        self.script = script
        self.latency = latency
        self.requests: list[Received] = []
        self.listings: list[Received] = []
        self.most_at_once = 0
        self.closing = threading.Event()
        self._at_once = 0
        self._arrived = threading.Condition()
        self._listener = _Listener(self)
        self.url = f"http://127.0.0.1:{self._listener.server_port}/v1"

    def __enter__(self) -> Self:
        threading.Thread(target=self._listener.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closing.set()
        self._listener.shutdown()
        self._listener.server_close()

    def wait_for_requests(self, count: int, seconds: float = 60) -> None:
        """Return once this many requests have arrived."""
        with self._arrived:
            if not self._arrived.wait_for(lambda: len(self.requests) >= count, seconds):
                raise TimeoutError(f"{len(self.requests)} of {count} requests arrived")

    def response_to(self, received: Received) -> Response:
        """Record the request, wait out the latency, and consult the script."""
        with self._arrived:
            number = len(self.requests)
            self.requests.append(received)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
            self._arrived.notify_all()
        try:
            self.closing.wait(self.latency)
            if callable(self.script):
                return self.script(received)
            return self.script if isinstance(self.script, str) else self.script[min(number, len(self.script) - 1)]
        finally:
            with self._arrived:
                self._at_once -= 1


class _Listener(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, mock: MockServer) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.mock = mock


class _Handler(BaseHTTPRequestHandler):
    server: _Listener
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.mock.listings.append(Received(self.path, headers, {}, time.monotonic()))
        listing = self.server.mock.models
        if not isinstance(listing, Raw):
            listing = Raw(json.dumps({"data": [{"id": name} for name in listing]}).encode(), "application/json")
        self._begin(listing.status, listing.content_type, {})
        self.wfile.write(listing.body)

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        received = Received(self.path, headers, body, time.monotonic())
        response = self.server.mock.response_to(received)
        with contextlib.suppress(OSError):
            if isinstance(response, Refusal):
                error = {"message": response.message, "code": response.code, "param": response.param}
                self._begin(response.status, "application/json", response.headers)
                self.wfile.write(json.dumps({"error": error}).encode())
            elif isinstance(response, Raw):
                self._begin(response.status, response.content_type, {})
                self.wfile.write(response.body)
            elif isinstance(response, Slow):
                self._begin(200, "text/event-stream", {})
                for chunk in response.chunks:
                    time.sleep(response.pause)
                    self.wfile.write(chunk)
            else:
                self._stream(Reply(response) if isinstance(response, str) else response, received)

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _begin(self, status: int, content_type: str, headers: Mapping[str, str]) -> None:
        self.send_response(status)
        for name, value in {"Content-Type": content_type, **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def _stream(self, reply: Reply, received: Received) -> None:
        words = re.findall(r"\s*\S+|\s+", reply.text)
        if reply.fault != "silent":
            self._begin(200, "text/event-stream", {})
            opening = event({"role": "assistant", "content": None, "reasoning_content": reply.reasoning})
            self.wfile.write(opening + b"".join(event({"content": word}) for word in words))
        if reply.fault is None:
            prompt = sum(len(message["content"].split()) for message in received.messages)
            usage = {"prompt_tokens": prompt, "completion_tokens": len(words)} if reply.usage else None
            counts = f"data: {json.dumps({'choices': [], 'usage': usage})}\n\n".encode()
            self.wfile.write(event({}, reply.finish) + counts + b"data: [DONE]\n\n")
        elif reply.fault != "close":
            self._hold(received, event({"content": "."}) if reply.fault == "drip" else b"")

    def _hold(self, received: Received, drop: bytes) -> None:
        # The request has been read to its end, so the socket turns readable only when the client closes it.
        with contextlib.suppress(OSError):
            while not select.select([self.connection], [], [], 0.05)[0]:
                if self.server.mock.closing.is_set():
                    return
                self.wfile.write(drop)
        received.hung_up.set()


def event(delta: Mapping[str, object], finish: str | None = None) -> bytes:
    """One server-sent event of a chat stream."""
    chunk = {"object": "chat.completion.chunk", "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}
    return f"data: {json.dumps(chunk)}\n\n".encode()
