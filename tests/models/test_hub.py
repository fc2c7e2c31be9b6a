"""Downloads from a loopback hub: size first, once only, and never half a model."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import psutil
import pytest
from huggingface_hub.utils._xet_progress_reporting import XetDownloadProgressReporter

import planloop
from planloop.errors import CancelledError, InputError
from planloop.models import EMBEDDED_MODELS, ModelError, Progress, default_spec, local_model, open_model
from planloop.models.cache import LocalModel
from planloop.models.hub import Download, choose_files
from tests.models.children import has_ended
from tests.models.mock_hub import REPOSITORY, MockHub

SPEC = f"local:{REPOSITORY}"
WEIGHTS = b"GGUF" + bytes(range(256)) * 1000


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PLANLOOP_MODELS", str(tmp_path / "models"))
    return tmp_path / "models"


@pytest.fixture
def hub(folder, tmp_path, monkeypatch):
    with MockHub() as hub:
        threading.Thread(target=hub.serve_forever, args=(0.02,), daemon=True).start()
        hub.files = {"q8/m-Q8_0.gguf": WEIGHTS * 2, "q4/m-Q4_0.gguf": WEIGHTS}
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
        monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        yield hub
        hub.flowing.set()
        hub.shutdown()


def obtain(on_progress=lambda _: None, cancel=None):
    return LocalModel(REPOSITORY).obtain(on_progress, cancel)


def leftovers(folder):
    return [path.name for path in folder.iterdir() if path.suffix != ".lock"]


def test_the_default_models_size_needs_no_request(hub):
    assert round(local_model("local").download_bytes() / 1e9, 1) == 6.2
    assert hub.paths == []


def test_naming_no_model_downloads_nothing_and_says_how_to_choose(hub, folder):
    domain = "(define (domain d) (:predicates (on)) (:action switch :parameters () :effect (on)))"
    task = planloop.parse_task(domain, "(define (problem p) (:domain d) (:init) (:goal (on)))")
    with pytest.raises(InputError, match=r"(?s)Choose who answers.*download of 6\.2 GB"):
        planloop.refine(task)
    assert hub.paths == []
    kept = LocalModel(EMBEDDED_MODELS[-1].repository).folder
    kept.mkdir(parents=True)
    (kept / "model.gguf").write_bytes(WEIGHTS)
    assert default_spec() == "local"


@pytest.mark.parametrize(("system", "need"), [("darwin", r"macOS 13\.3"), ("win32", r"Visual C\+\+ runtime")])
def test_nothing_is_downloaded_where_llama_cpp_cannot_run(system, need, hub, tmp_path, monkeypatch):
    (tmp_path / "xllamacpp.py").write_text("raise ImportError('the library failed to load')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr("planloop.models.embedded.sys", SimpleNamespace(platform=system))
    with pytest.raises(ModelError, match=f"failed to load.*{need}"):
        open_model(SPEC)
    assert hub.paths == []


def test_bytes_that_the_hub_reports_as_received_and_as_written_count_once(tmp_path, monkeypatch):
    def download_a_quarter(*_, tqdm_class, **__):
        counts = {"total_bytes_completed": 25, "total_transfer_bytes_completed": 25, "total_bytes": 100}
        rates = {"total_bytes_completion_rate": 1, "total_transfer_bytes_completion_rate": 1}
        with XetDownloadProgressReporter(reconstruction_desc="", total=100, log_level=0, tqdm_class=tqdm_class) as bars:
            bars.update_progress(SimpleNamespace(**counts, **rates, total_transfer_bytes=100))
        return tmp_path

    reports, listing = [], SimpleNamespace(sha="a", siblings=[SimpleNamespace(rfilename="m.gguf", size=100)])
    monkeypatch.setattr("huggingface_hub.model_info", lambda *_, **__: listing)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download_a_quarter)
    monkeypatch.setattr("planloop.models.hub.report", lambda done, **_: reports.append(done))
    Download(REPOSITORY, "").fetch("m.gguf", tmp_path)
    assert reports == [0, 25]


def test_size_then_progress_then_no_more_requests(hub, folder):
    assert local_model(SPEC).download_bytes() == len(WEIGHTS)
    assert hub.downloads == []
    seen = []
    assert obtain(seen.append).read_bytes() == WEIGHTS
    assert seen[-1] == Progress("Downloading", len(WEIGHTS), len(WEIGHTS))
    hub.paths.clear()
    assert local_model(SPEC).download_bytes() is None
    obtain()
    assert hub.paths == []
    assert leftovers(folder) == ["test--model"]


def test_a_cancel_in_a_stalled_download_leaves_nothing(hub, folder):
    hub.flowing.clear()
    cancel = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        opening = pool.submit(open_model, SPEC, cancel=cancel)
        assert hub.stalled.wait(120)
        cancel.set()
        assert isinstance(opening.exception(30), CancelledError)
    assert leftovers(folder) == []


def test_a_download_waits_for_another_process_and_takes_over_when_that_is_killed(hub, folder):
    hub.flowing.clear()
    waiting = threading.Event()
    command = [sys.executable, "-c", f"import planloop.models as m; m.open_model({SPEC!r})"]
    with subprocess.Popen(command) as other, ThreadPoolExecutor(1) as pool:
        try:
            assert hub.stalled.wait(120)
            ours = pool.submit(obtain, lambda progress: progress.stage.startswith("Waiting") and waiting.set())
            assert waiting.wait(60)
            assert LocalModel(REPOSITORY).file() is None
            assert len(hub.downloads) == 1
            family = psutil.Process(other.pid).children(recursive=True)
            other.kill()
            assert all(map(has_ended, family))
        finally:
            other.kill()
            hub.flowing.set()
        assert ours.result(120).read_bytes() == WEIGHTS
    assert leftovers(folder) == ["test--model"]


def test_another_architecture_is_refused_before_its_weights_are_fetched(hub, folder):
    config = json.dumps({"model_type": "bert"}).encode()
    hub.files = {"config.json": config, "tokenizer.json": b"{}", "model.safetensors": WEIGHTS}
    with pytest.raises(ModelError, match="this is bert: choose a repository that holds GGUF files"):
        open_model(SPEC)
    assert "model.safetensors" not in hub.downloads
    assert leftovers(folder) == []


def test_an_unknown_repository_and_a_dead_hub_are_explained(hub):
    with pytest.raises(ModelError, match="does not serve test/other"):
        local_model("local:test/other").download_bytes()
    hub.shutdown()
    hub.server_close()
    with pytest.raises(ModelError, match="could not be reached"):
        open_model(SPEC)


def test_an_unusable_model_folder_is_explained(hub, folder):
    folder.write_text("a file is in the way")
    with pytest.raises(ModelError, match="set PLANLOOP_MODELS"):
        open_model(SPEC)


def test_the_choice_of_files():
    shards = ["m-Q8_0-00001-of-00002.gguf", "m-Q8_0-00002-of-00002.gguf"]
    names = ["README.md", "a-mmproj-Q4_K_M.gguf", "m-F16.gguf", "m-Q4_K_M.gguf", *shards]
    assert choose_files("r", names, "") == ["m-Q4_K_M.gguf"]
    assert choose_files("r", names, "q8_0") == shards
    with pytest.raises(ModelError, match="no GGUF file with Q2"):
        choose_files("r", names, "Q2")
    with pytest.raises(ModelError, match="neither GGUF files nor a safetensors checkpoint"):
        choose_files("r", ["config.json", "pytorch_model.bin"], "")
