"""Where PlanLoop keeps the user's data, and where its own files lie."""

import os
from pathlib import Path

import platformdirs

ADDRESS_FILE = "app-address.txt"
"""In the data folder while the app is running, so that `planloop mcp` can link to a run."""


def data_folder() -> Path:
    """The folder of the store and the drafts. It may not exist yet."""
    return _chosen("PLANLOOP_HOME") or platformdirs.user_data_path("planloop", appauthor=False)


def model_folder() -> Path:
    """The folder of downloaded models, which several data folders can share. It may not exist yet."""
    return _chosen("PLANLOOP_MODELS") or data_folder() / "models"


def app_folder() -> Path:
    """The folder that holds app.py, pages/, assets/ and domains/: inside the package in a wheel, else the clone."""
    package = Path(__file__).resolve().parent
    bundled = package / "_app"
    return bundled if bundled.is_dir() else package.parent.parent


def app_address() -> str:
    """Where the app on this data folder is served, or else where it usually will be."""
    try:
        return (data_folder() / ADDRESS_FILE).read_text("utf-8")
    except (OSError, ValueError):
        return "http://localhost:8501/"


def _chosen(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(value).expanduser() if value else None
