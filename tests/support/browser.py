"""The real app on a free loopback port, and real Chromium to look at it. Tests and benchmarks share these."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal
from urllib.parse import urlsplit

import pytest

from planloop.paths import app_folder
from planloop.processes import end_child, start_child

if TYPE_CHECKING:
    from playwright.sync_api import Browser, ConsoleMessage, Locator, Page, Request
    from playwright.sync_api._generated import LocatorAssertions

PATIENCE_SECONDS = 60
"""How long anything may take. It is generous, as no test is about speed."""

_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_SERVE = "import sys; from planloop.ui.server import serve; sys.exit(serve(int(sys.argv[1]), sys.argv[2] == 'True'))"
_IDLE = '[data-testid="stApp"][data-test-script-state="notRunning"]'


@dataclass(frozen=True)
class App:
    url: str
    home: Path
    process: "subprocess.Popen[bytes]"

    def log(self) -> str:
        return (self.home / "server.log").read_text("utf-8", errors="replace")


@dataclass
class Tab:
    """A page in a browser profile of its own. It notes console errors, and requests for anything beyond loopback."""

    page: "Page"
    errors: list[str] = field(default_factory=list)
    outside_requests: list[str] = field(default_factory=list)

    def visit(self, url: str) -> "Page":
        """Opens a page of the app, and waits until it is drawn."""
        self.page.goto(url)
        self.page.locator('[data-testid="stMain"] [data-testid="stElementContainer"]:visible').first.wait_for()
        self.settle()
        return self.page

    def settle(self) -> None:
        """Waits until the server has drawn the page. After a click, it is surer to wait for what the click brings."""
        self.page.wait_for_timeout(300)
        self.page.locator(_IDLE).wait_for()

    def assert_clean(self) -> None:
        assert (self.errors, self.outside_requests) == ([], []), (self.errors, self.outside_requests)

    def note_console(self, message: "ConsoleMessage") -> None:
        # On a direct link to /page, Streamlit first looks for its server under /page/_stcore/.
        if message.type == "error" and "/_stcore/h" not in message.location["url"]:
            self.errors.append(message.text)

    def note_request(self, request: "Request") -> None:
        parts = urlsplit(request.url)
        if parts.scheme in ("http", "https") and parts.hostname not in ("127.0.0.1", "localhost"):
            self.outside_requests.append(request.url)


@contextmanager
def running_app(
    home: Path, *, public: bool = False, env: Mapping[str, str] | None = None, code: str = _SERVE, port: int = 0
) -> Iterator[App]:
    """Serves the app on loopback, a public one too, with its data in `home`. `code` is given the port and `public`."""
    home.mkdir(parents=True, exist_ok=True)
    with socket.create_server(("127.0.0.1", port)) as probe:
        port = probe.getsockname()[1]
    variables = {
        **{name: value for name, value in os.environ.items() if not name.endswith("_API_KEY")},
        "PYTHONPATH": str(app_folder() / "core"),
        "PLANLOOP_HOME": str(home),
        "PLANLOOP_ADDRESS": "127.0.0.1",
        "STREAMLIT_SERVER_HEADLESS": "true",
        **(env or {}),
    }
    with (home / "server.log").open("ab") as log:
        process = start_child([sys.executable, "-c", code, str(port), str(public)], output=log, cwd=home, env=variables)
    app = App(f"http://127.0.0.1:{port}", home, process)
    try:
        _wait_until_listening(app, port)
        yield app
    finally:
        end_child(process)


@contextmanager
def running_chromium() -> Iterator["Browser"]:
    """Skips the test if playwright or Chromium is missing."""
    pytest.importorskip("playwright", reason="playwright is not installed: pip install -r requirements-dev.txt")
    from playwright.sync_api import expect as assertions
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, _BROWSERS)), None)
    if program is None:
        pytest.skip(f"no browser on PATH: looked for {', '.join(_BROWSERS)}")
    assertions.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        yield browser


@contextmanager
def open_tab(
    browser: "Browser", *, size: tuple[int, int] = (1280, 720), theme: Literal["light", "dark"] = "light"
) -> Iterator[Tab]:
    """Each tab has its own cookies, so a public app takes each for another visitor."""
    with browser.new_context(viewport={"width": size[0], "height": size[1]}, color_scheme=theme) as context:
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        tab = Tab(context.new_page())
        tab.page.on("console", lambda message: tab.note_console(message))
        tab.page.on("pageerror", lambda error: tab.errors.append(str(error)))
        tab.page.on("request", lambda request: tab.note_request(request))
        yield tab


def expect(locator: "Locator") -> "LocatorAssertions":
    """Playwright's own, imported late, so that without playwright a test is skipped and not broken."""
    from playwright import sync_api

    return sync_api.expect(locator)


def _wait_until_listening(app: App, port: int) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while app.process.poll() is None and time.monotonic() < deadline:
        try:
            socket.create_connection(("127.0.0.1", port), timeout=1).close()
        except OSError:
            time.sleep(0.1)
        else:
            return
    raise RuntimeError(f"The app did not start:\n{app.log()}")
