"""Where an embedded model's file comes from: the user's disk, or a download from the Hugging Face hub."""

import os
import re
import shutil
import threading
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import filelock

from planloop.errors import InputError, ModelError, raise_if_cancelled
from planloop.models.helper import Helper
from planloop.models.messages import OnProgress, Progress
from planloop.paths import model_folder

_WORD = r"[A-Za-z0-9_](?:[A-Za-z0-9_]|[.-](?![.-])){0,95}"
_HUB_MODEL = re.compile(rf"{_WORD}/{_WORD}(:{_WORD})?")
_SIZING_SECONDS = 30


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
class LocalModel:
    """A GGUF file at `path`, or else the model on the hub whose `name` is "OWNER/REPOSITORY" or "…:Q8_0".

    A file's name leaves out its folder, which has no place in a run that may be shared.
    """

    name: str
    path: Path | None = None

    @property
    def folder(self) -> Path:
        """Where a download is kept. The hub allows no "--" in a name, so no two models share a folder."""
        return model_folder() / re.sub("[/:]", "--", self.name)

    def file(self) -> Path | None:
        """The GGUF file (the first, if it has shards), or None when it has not been downloaded."""
        return self.path or min(self.folder.glob("*.gguf"), default=None)

    def download_bytes(self) -> int | None:
        """None if there is nothing to download. Unless the model is one of ours, this asks the hub."""
        if self.file():
            return None
        for choice in EMBEDDED_MODELS:
            if self.name == choice.repository:
                return choice.download_bytes
        fault = f"The hub did not answer about {self.name}"
        with closing(Helper("hub", {"name": self.name}, fault, "check the network")) as helper:
            return int(helper.result(None, seconds=_SIZING_SECONDS))

    def obtain(self, on_progress: OnProgress, cancel: threading.Event | None) -> Path:
        """The GGUF file, downloaded first if need be. Two programs that want the same model share one download."""
        lock = filelock.FileLock(model_folder() / f".{self.folder.name}.lock", timeout=0.3)
        while (path := self.file()) is None:
            raise_if_cancelled(cancel)
            try:
                model_folder().mkdir(parents=True, exist_ok=True)
                with lock:
                    if self.file() is None:
                        self._download(on_progress, cancel)
            except filelock.Timeout:
                on_progress(Progress("Waiting for another download of this model", 0, None))
            except OSError as error:
                raise ModelError(
                    f"The model cannot be saved in {model_folder()} ({error.strerror}): "
                    "set PLANLOOP_MODELS to a writable folder with room."
                ) from None
        return path

    def _download(self, on_progress: OnProgress, cancel: threading.Event | None) -> None:
        """The model's folder appears in one step, complete, or not at all."""
        staging = model_folder() / f".{self.folder.name}.partial"
        scratch, target = staging / "scratch", staging / "model"
        shutil.rmtree(staging, ignore_errors=True)  # left by a process that was killed
        scratch.mkdir(parents=True)
        target.mkdir()
        order = {"name": self.name, "scratch": str(scratch), "target": str(target)}
        fault, advice = "Preparing the model ended early", "free some memory and try again"
        try:
            with closing(Helper("hub", order, fault, advice)) as helper:
                helper.result(cancel, on_progress)
            for path in target.iterdir():
                with path.open("r+b") as file:
                    os.fsync(file.fileno())
            shutil.rmtree(self.folder, ignore_errors=True)  # a folder whose model was deleted
            target.rename(self.folder)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def local_model(spec: str) -> LocalModel:
    """The model that `local`, `local:OWNER/REPOSITORY` or `local:FILE.gguf` names. Raises InputError."""
    kind, _, name = (part.strip() for part in spec.partition(":"))
    if kind == "local" and not name:
        # The best of our models that is on this computer, so that no second one is fetched unasked.
        ours = [LocalModel(choice.repository) for choice in EMBEDDED_MODELS]
        return next((model for model in ours if model.file()), ours[0])
    if kind == "local" and name.lower().endswith(".gguf"):
        return _in_file(name)
    if kind == "local" and _HUB_MODEL.fullmatch(name):
        return LocalModel(name)
    raise InputError(f"{spec!r} names no embedded model: write local, local:OWNER/REPOSITORY or local:FILE.gguf.")


def _in_file(name: str) -> LocalModel:
    try:
        path = Path(name).expanduser()
        with path.open("rb") as file:
            is_gguf = file.read(4) == b"GGUF"
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"{name} cannot be read ({getattr(error, 'strerror', error)}): check the path.") from None
    if not is_gguf:
        raise InputError(f"{name} is not a GGUF file: download it again, or choose another.")
    return LocalModel(path.name, path)
