"""The folder of downloaded models. A model's folder appears in one step, complete, or not at all."""

import contextlib
import os
import shutil
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import filelock

from planloop.errors import ModelError
from planloop.models.helper import POLL_SECONDS, Helper, raise_if_cancelled
from planloop.models.messages import Progress
from planloop.paths import model_folder

_SIZING_SECONDS = 30
_HUB_SETTINGS = {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1"}


@dataclass(frozen=True)
class EmbeddedChoice:
    """A model that we offer. `record` says how it did in our measurements, as docs/figures.md describes them."""

    repository: str
    label: str
    download_bytes: int
    record: str

    @property
    def spec(self) -> str:
        return f"local:{self.repository}"


EMBEDDED_MODELS = (
    EmbeddedChoice(
        "HuggingFaceTB/SmolLM3-3B",
        "SmolLM3-3B",
        6_167_501_701,
        "solved 1 to 3 of 20 three-block problems in three rounds, depending on the feedback",
    ),
    EmbeddedChoice(
        "HuggingFaceTB/SmolLM2-1.7B-Instruct",
        "SmolLM2-1.7B",
        3_424_887_180,
        "solved none of 20 three-block problems in three rounds",
    ),
)
"""The better one first."""


@dataclass(frozen=True)
class HubModel:
    """A model on the Hugging Face hub. `variant` is a part of the name of one of its GGUF files, or empty."""

    repository: str
    variant: str = ""

    @property
    def folder(self) -> Path:
        """Where the model is kept. The hub allows no "--" in a name, so no two models share a folder."""
        return model_folder() / "--".join(filter(None, [*self.repository.split("/"), self.variant]))

    def cached(self) -> Path | None:
        """The model's GGUF file (the first, if it has shards), or None when it has not been downloaded."""
        return min(self.folder.glob("*.gguf"), default=None)

    def download_bytes(self) -> int:
        """The size of the download. For a model that is not among ours this asks the hub, and may raise ModelError."""
        for choice in EMBEDDED_MODELS:
            if self == HubModel(choice.repository):
                return choice.download_bytes
        helper = self._ask_hub()
        try:
            return int(helper.result(seconds=_SIZING_SECONDS))
        except TimeoutError:
            raise ModelError(f"The hub did not answer about {self.repository}: check the network.") from None
        finally:
            helper.end()

    def obtain(self, on_progress: Callable[[Progress], None], cancel: threading.Event | None) -> Path:
        """The model's GGUF file, downloaded and converted first unless it is cached."""
        try:
            while (path := self.cached()) is None:
                with self._locked(on_progress, cancel):
                    if self.cached() is None:
                        self._download(on_progress, cancel)
        except OSError as error:
            raise ModelError(
                f"The model cannot be saved in {model_folder()} ({error.strerror}): "
                "set PLANLOOP_MODELS to a writable folder with room."
            ) from None
        return path

    def _download(self, on_progress: Callable[[Progress], None], cancel: threading.Event | None) -> None:
        staging = self._beside("partial")
        scratch, target = staging / "scratch", staging / "model"
        shutil.rmtree(staging, ignore_errors=True)  # left by a process that was killed
        scratch.mkdir(parents=True)
        target.mkdir()
        helper = self._ask_hub(scratch=str(scratch), target=str(target))
        try:
            helper.result(on_progress, cancel)
            for path in target.iterdir():
                with path.open("r+b") as file:
                    os.fsync(file.fileno())
            shutil.rmtree(self.folder, ignore_errors=True)  # a folder whose model was deleted
            target.rename(self.folder)
        finally:
            helper.end()
            shutil.rmtree(staging, ignore_errors=True)

    @contextlib.contextmanager
    def _locked(self, on_progress: Callable[[Progress], None], cancel: threading.Event | None) -> Iterator[None]:
        model_folder().mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(self._beside("lock"))
        while True:
            raise_if_cancelled(cancel)
            try:
                lock.acquire(timeout=3 * POLL_SECONDS)
                break
            except filelock.Timeout:
                on_progress(Progress("Waiting for another download of this model", 0, None))
        try:
            yield
        finally:
            lock.release()

    def _beside(self, suffix: str) -> Path:
        return self.folder.with_name(f".{self.folder.name}.{suffix}")

    def _ask_hub(self, **folders: str) -> Helper:
        return Helper("hub", {"repository": self.repository, "variant": self.variant, **folders}, _HUB_SETTINGS)


def default_model() -> HubModel:
    """What `local` means: the best of our models that is on this computer, so that no second one is fetched unasked."""
    models = [HubModel(choice.repository) for choice in EMBEDDED_MODELS]
    return next((model for model in models if model.cached()), models[0])
