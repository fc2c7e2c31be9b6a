import json
import threading
import zipfile

import pytest

from tests.support.batches import config, guesser
from tests.support.browser import expect, running_app
from tests.support.clicks import click
from tests.support.mock_server import MockServer, Reply

pytestmark = pytest.mark.browser


def upload(page, text):
    file = {"name": "mine.toml", "mimeType": "text/plain", "buffer": text.encode()}
    page.locator('input[type="file"]').set_input_files(file)


def test_a_batch_is_sized_started_stopped_resumed_and_reported(app, tab):
    stalling = threading.Event()
    stalling.set()

    def stall_after_a_while(received):
        return Reply(fault="silent") if stalling.is_set() and len(server.requests) > 7 else guesser(received)

    with MockServer(stall_after_a_while) as server:
        page = tab.visit(f"{app.url}/experiments")
        expect(page.get_by_role("heading", name="Example:")).to_be_visible()
        expect(page.get_by_test_id("stVegaLiteChart")).to_have_count(3)
        page.get_by_text("Your experiment").click()
        expect(page.get_by_text("The follower takes no tokens")).to_be_visible()
        upload(page, config(server.url, name="<b>mine</b>", concurrency=1, model='label = "*a* <i>b</i>"'))
        expect(page.get_by_text("At most 28 calls")).to_be_visible()
        expect(page.get_by_role("heading", name="<b>mine</b>")).to_be_visible()
        tab.settle()
        assert not server.requests
        click(page, "Start")
        server.wait_for_requests(8)
        page = tab.visit(f"{app.url}/experiments")
        expect(page.get_by_role("progressbar")).to_have_attribute("aria-valuenow", "25")
        click(page, "Stop")
        expect(page.get_by_role("button", name="Resume")).to_be_visible()
        stalling.clear()
        tab.settle()
        click(page, "Resume")
        expect(page.get_by_text("Jobs compared: 4 of 4.")).to_be_visible()
    expect(page.get_by_text(f"Calls made: {len(server.requests) - 1}.")).to_be_visible()
    expect(page.get_by_role("table", name="Against the control")).to_contain_text("random, guided (assisted)")
    expect(page.get_by_test_id("stVegaLiteChart")).to_have_count(3)
    click(page, "Export")
    with page.expect_download() as arrival:
        click(page, "Charts as SVG")
    assert len(zipfile.ZipFile(arrival.value.path()).namelist()) == 3
    with page.expect_download() as arrival:
        click(page, "Everything as JSON")
    assert len(json.loads(arrival.value.path().read_text("utf-8"))["groups"]) == 1
    page.keyboard.press("Escape")
    click(page, "Inspect the runs")
    page.wait_for_url("**/runs?*experiment=*")


def test_a_fault_in_the_config_is_named_and_the_config_is_not_lost(app, tab):
    page = tab.visit(f"{app.url}/experiments?view=Your+experiment")
    upload(page, config("http://127.0.0.1:9/v1", round=3))
    expect(page.get_by_role("alert")).to_contain_text("Did you mean 'rounds'?")
    tab.settle()
    click(page, "Open paper-setting")
    expect(page.get_by_text("100 problems × 3 models")).to_be_visible()
    tab.settle()
    click(page, "Open my earlier config")
    expect(page.get_by_role("alert")).to_contain_text("Did you mean 'rounds'?")


def test_visitors_of_a_public_app_cannot_run_one(tmp_path, tab):
    with running_app(tmp_path, public=True) as public:
        page = tab.visit(f"{public.url}/experiments")
        expect(page.get_by_role("heading", name="Example:")).to_be_visible()
        page.get_by_text("Your experiment").click()
        expect(page.get_by_text("Visitors of this demo cannot run experiments")).to_be_visible()
        expect(page.get_by_role("button", name="Start")).to_have_count(0)
        expect(page.locator('textarea, input[type="file"]')).to_have_count(0)
        page.goto("about:blank")
