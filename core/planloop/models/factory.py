"""From the text that names a model to the model itself. The slow `openai` package is imported only when needed."""

import threading

from planloop.errors import InputError
from planloop.models.cache import EMBEDDED_MODELS, local_model
from planloop.models.messages import Model, OnProgress
from planloop.models.presets import key_for, server_url


def open_model(
    spec: str,
    *,
    base_url: str | None = None,
    api_key: str | None = None,
    api_key_env: str | None = None,
    on_progress: OnProgress | None = None,
    cancel: threading.Event | None = None,
) -> Model:
    """Opens `openai:NAME`, `local`, `local:HUB_REPO` or `local:FILE.gguf`.

    Opening a server's model makes no request. An embedded model is downloaded if need be, and loaded;
    it ignores the URL and the key. Raises InputError, ModelError or CancelledError.
    """
    kind, _, name = (part.strip() for part in spec.partition(":"))
    if kind == "local":
        from planloop.models.embedded import open_embedded

        return open_embedded(local_model(spec), on_progress or (lambda _: None), cancel)
    if kind != "openai" or not name:
        raise InputError(f"{spec!r} names no model: write openai:NAME, local, local:HUB_REPO or local:FILE.gguf.")
    from planloop.models.client import ServerModel

    url = server_url(base_url, api_key_env)
    return ServerModel(name, url, key_for(url, api_key, api_key_env))


def list_models(base_url: str | None = None, api_key: str | None = None, api_key_env: str | None = None) -> list[str]:
    """Asks a server which models it has. Raises InputError or ModelError."""
    from planloop.models.client import served_models

    url = server_url(base_url, api_key_env)
    return served_models(url, key_for(url, api_key, api_key_env))


def default_spec() -> str:
    """The model for a run that names none: the embedded one if it is on this computer. Otherwise raises InputError."""
    if local_model("local").file():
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
