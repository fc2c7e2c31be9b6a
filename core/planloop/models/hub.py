"""The helper program that talks to the Hugging Face hub: it sizes or fetches one model (see `helper`)."""

import errno
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

import httpx2
import huggingface_hub
from huggingface_hub import errors
from huggingface_hub.utils.tqdm import tqdm

from planloop.errors import ModelError
from planloop.models import checkpoint
from planloop.models.helper import report, serve_order

_DESCRIPTIONS = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")
_CHECKPOINT_WEIGHTS = re.compile(r"model(-\d+-of-\d+)?\.safetensors")
_SHARD = re.compile(r"-\d{5}-of-(\d{5})(?=\.gguf$)")
_PREFERRED_QUANTIZATIONS = ("q4_k_m", "q4_0", "q4", "iq4", "q5", "q6", "q8_0", "f16", "bf16")
# Files that go with a model: for images, for quantizing, and the draft models of speculative decoding.
_DRAFT = r"(eagle\d?|mtp|draft|dflash|dspark|medusa)"
_COMPANION = re.compile(rf"mmproj|imatrix|(^|/){_DRAFT}[-_./]", re.I)
_TIMEOUT_SECONDS = 20


def choose_files(repository: str, names: Iterable[str], variant: str) -> list[str]:
    """The files to fetch: one GGUF model with all its shards, or else a checkpoint, with its small files first."""
    names = sorted(names)
    models = [name for name in names if name.endswith(".gguf") and not _COMPANION.search(name)]
    if variant:
        models = _with_word(models, re.escape(variant)) or _with_word(models, f"{re.escape(variant)}[a-z0-9]*")
    if variant and not models:
        raise ModelError(f"{repository} has no GGUF file with {variant} in its name: check its list of files.")
    if models:
        # A whole model may have "MTP" in its name too, but then all of its files have.
        models = sorted(set(models) - set(_with_word(models, _DRAFT))) or models
        models = next(filter(None, (_with_word(models, mark) for mark in _PREFERRED_QUANTIZATIONS)), models)
        # The shortest name wins, and a whole file beats shards such as "m-00001-of-00002.gguf".
        chosen = min(models, key=lambda name: (len(_SHARD.sub("", name)), len(name)))
        return [name for name in models if _SHARD.sub(r"-\1", name) == _SHARD.sub(r"-\1", chosen)]
    weights = [name for name in names if _CHECKPOINT_WEIGHTS.fullmatch(name)]
    if not weights or not {"config.json", "tokenizer.json"} <= set(names):
        raise ModelError(
            f"{repository} holds neither GGUF files nor a safetensors checkpoint with its tokenizer: "
            "choose a repository that holds GGUF files."
        )
    return [name for name in _DESCRIPTIONS if name in names] + weights


def _with_word(names: list[str], pattern: str) -> list[str]:
    """The names that hold the pattern as a whole word: "F16" is in "m-F16.gguf", but not in "m-BF16.gguf"."""
    return [name for name in names if re.search(rf"(?<![a-z0-9]){pattern}(?![a-z0-9])", name, re.I)]


class Download:
    """The chosen files of one revision of a repository."""

    def __init__(self, repository: str, variant: str) -> None:
        listing = huggingface_hub.model_info(repository, files_metadata=True, timeout=_TIMEOUT_SECONDS)
        self._repository, self._revision = repository, listing.sha
        listed = {file.rfilename: file.size for file in listing.siblings or []}
        self.sizes = {name: listed[name] or self._size(name) for name in choose_files(repository, listed, variant)}
        self.total = sum(self.sizes.values())
        self._done = 0

    def _size(self, name: str) -> int:
        url = huggingface_hub.hf_hub_url(self._repository, name, revision=self._revision)
        return huggingface_hub.get_hf_file_metadata(url, timeout=_TIMEOUT_SECONDS).size or 0

    def fetch(self, name: str, folder: Path) -> Path:
        def advance(count: int) -> None:
            self._done += count
            report(stage="Downloading", done=min(self._done, self.total), total=self.total)

        class Bar(tqdm):
            def update(self, n: float | None = 1) -> None:
                advance(int(n or 0))

            # The hub counts bytes twice, as received and as written. Without these two, both counts go to `update`.
            def update_transfer(self, n: int) -> None:
                pass

            def set_transfer_postfix_str(self, text: str, refresh: bool = True) -> None:
                pass

        advance(0)
        return Path(
            huggingface_hub.hf_hub_download(
                self._repository, name, revision=self._revision, local_dir=folder, tqdm_class=Bar
            )
        )


def _fetch(download: Download, scratch: Path, target: Path) -> None:
    """Downloads into `scratch`, and leaves the model's GGUF files in `target`."""
    is_checkpoint = "config.json" in download.sizes
    # A checkpoint needs room for its converted copy too.
    needed = download.total * 8 // 5 if is_checkpoint else download.total
    if shutil.disk_usage(scratch).free < needed:
        raise OSError(errno.ENOSPC, f"{needed / 1e9:.1f} GB of free space are needed")
    for name in download.sizes:
        if _CHECKPOINT_WEIGHTS.fullmatch(name):
            # The small files have come first, and may show that the weights would be of no use.
            checkpoint.check_convertible(scratch)
        path = download.fetch(name, scratch)
        if not is_checkpoint:
            path.rename(target / path.name)
    if is_checkpoint:
        for done, total in checkpoint.convert(scratch, target / "model.gguf"):
            report(stage="Converting", done=done, total=total)


def _carry_out(name: str, scratch: str = "", target: str = "") -> None:
    """Reports the model's size, after fetching it if there is a `target`."""
    repository, _, variant = name.partition(":")
    try:
        download = Download(repository, variant)
        if target:
            _fetch(download, Path(scratch), Path(target))
        report(result=download.total)
    except ModelError:
        raise
    except Exception as error:
        raise ModelError(_explain(error, repository)) from None


def _explain(error: Exception, repository: str) -> str:
    if isinstance(error, errors.GatedRepoError):
        return f"{repository} is gated: accept its terms on the hub, and set HF_TOKEN."
    if isinstance(error, errors.HfHubHTTPError):
        status = error.response.status_code
        if status in (401, 403, 404):
            return f"The hub does not serve {repository}: check the name, and set HF_TOKEN if it is private."
        return f"The hub answered with status {status} for {repository}: try again later."
    if isinstance(error, httpx2.HTTPError | ConnectionError | errors.LocalEntryNotFoundError):
        return f"The hub could not be reached for {repository}: check the network, or use a GGUF file on this computer."
    if isinstance(error, OSError) and error.strerror:
        return (
            f"{repository} could not be saved ({error.strerror}): make room, or set PLANLOOP_MODELS to another folder."
        )
    return f"The files of {repository} could not be read ({type(error).__name__}): try again, or choose another model."


if __name__ == "__main__":
    serve_order(_carry_out)
