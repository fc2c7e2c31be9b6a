"""A real model for tests: SmolLM2-135M in llama.cpp. Mark a test that uses it `llama`."""

import functools
import os
from pathlib import Path
from unittest import mock

import platformdirs
import pytest

from planloop.models import ModelError
from planloop.models.cache import LocalModel

TINY_REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"

# Read on import, before a fixture can point the variable at a folder that is thrown away.
_FOLDER = os.environ.get("PLANLOOP_MODELS") or str(platformdirs.user_cache_path("planloop", appauthor=False) / "models")


def tiny_model_spec() -> str:
    """`local:FILE.gguf` for the model, which is downloaded once for all test runs. Skips the test without the hub."""
    found = _obtain()
    if isinstance(found, ModelError):
        pytest.skip(f"SmolLM2-135M is not available: {found}")
    return f"local:{found}"


@functools.cache
def _obtain() -> Path | ModelError:
    with mock.patch.dict(os.environ, PLANLOOP_MODELS=_FOLDER):
        try:
            return LocalModel(TINY_REPOSITORY).obtain(lambda _: None, None)
        except ModelError as error:
            return error
