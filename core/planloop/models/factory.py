"""From the text that names a model to the model itself."""

import re
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from planloop.errors import InputError
from planloop.models.cache import EMBEDDED_MODELS, HubModel, default_model
from planloop.models.messages import Model, Progress
from planloop.models.presets import key_for, server_url

_WORD = r"[A-Za-z0-9_](?:[A-Za-z0-9_]|[.-](?![.-])){0,95}"
_HUB_MODEL = re.compile(rf"({_WORD}/{_WORD})(?::({_WORD}))?")


@dataclass(frozen=True)
class LocalStatus:
    """Whether an embedded model is on this computer. `download_bytes` is None when it is."""

    ready: bool
    download_bytes: int | None
    name: str


def open_model(
    spec: str,
    *,
    base_url: str | None = None,
    api_key: str | None = None,
    api_key_env: str | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    cancel: threading.Event | None = None,
) -> Model:
    """Open `openai:NAME`, `local`, `local:HUB_REPO` or `local:FILE.gguf`.

    Opening a server's model makes no request. An embedded model is downloaded if need be, and loaded;
    it ignores the URL and the key. Raises InputError, ModelError or CancelledError.
    """
    kind, _, name = (part.strip() for part in spec.partition(":"))
    if kind == "local":
        return _open_embedded(_source(spec), on_progress or (lambda _: None), cancel)
    if kind != "openai" or not name:
        raise InputError(f"{spec!r} names no model: write openai:NAME, local, local:HUB_REPO or local:FILE.gguf.")
    url = server_url(base_url, api_key_env)
    key = key_for(url, api_key, api_key_env)

    from planloop.models.client import ServerModel

    return ServerModel(name, url, key)


def list_models(base_url: str | None = None, api_key: str | None = None, api_key_env: str | None = None) -> list[str]:
    """Asks a server which models it has. Raises InputError or ModelError."""
    url = server_url(base_url, api_key_env)
    key = key_for(url, api_key, api_key_env)

    from planloop.models.client import served_models

    return served_models(url, key)


def default_spec() -> str:
    """The model for a run that names none: the embedded one if it is on this computer. Otherwise raises InputError."""
    if default_model().cached():
        return "local"
    lines = [
        "Choose who answers, with --model on the command line or model= in Python:",
        "  openai:NAME\n      a model on a server, with --base-url or base_url=; `planloop models` lists them",
        "  manual\n      you, pasting from any chat",
    ]
    for choice in EMBEDDED_MODELS:
        size = f"{choice.download_bytes / 1e9:.1f} GB"
        lines.append(f"  {choice.spec}\n      on this computer, after a download of {size}; it {choice.record}")
    raise InputError("\n".join(lines))


def local_status(spec: str = "local") -> LocalStatus:
    """What opening an embedded model would download.

    The hub is asked only about a model that is neither cached nor one of ours. Raises InputError or ModelError.
    """
    source = _source(spec)
    if isinstance(source, Path) or source.cached() is not None:
        return LocalStatus(True, None, _name(source))
    return LocalStatus(False, source.download_bytes(), _name(source))


def _open_embedded(
    source: Path | HubModel, on_progress: Callable[[Progress], None], cancel: threading.Event | None
) -> Model:
    from planloop.models.embedded import EmbeddedModel, check_llama_cpp

    if isinstance(source, HubModel) and not source.cached():
        # Asked first, so that gigabytes are not downloaded for nothing.
        check_llama_cpp(cancel)
    path = source if isinstance(source, Path) else source.obtain(on_progress, cancel)
    on_progress(Progress("Loading", 0, None))
    model = EmbeddedModel(_name(source), path)
    model.start(cancel)
    return model


def _source(spec: str) -> Path | HubModel:
    """The file, or the repository on the hub, that an embedded model's spec names."""
    kind, _, name = (part.strip() for part in spec.partition(":"))
    if kind == "local" and name.lower().endswith(".gguf"):
        return _gguf_file(name)
    if kind == "local" and not name:
        return default_model()
    if kind == "local" and (match := _HUB_MODEL.fullmatch(name)):
        return HubModel(match[1], match[2] or "")
    raise InputError(f"{spec!r} names no embedded model: write local, local:OWNER/REPOSITORY or local:FILE.gguf.")


def _gguf_file(name: str) -> Path:
    try:
        path = Path(name).expanduser()
        with path.open("rb") as file:
            is_gguf = file.read(4) == b"GGUF"
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"{name} cannot be read ({getattr(error, 'strerror', error)}): check the path.") from None
    if not is_gguf:
        raise InputError(f"{name} is not a GGUF file: download it again, or choose another.")
    return path


def _name(source: Path | HubModel) -> str:
    """A file is named without its folder, which has no place in a run that may be shared."""
    if isinstance(source, Path):
        return source.name
    return f"{source.repository}:{source.variant}" if source.variant else source.repository
