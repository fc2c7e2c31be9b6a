"""The helper program that serves one GGUF file with llama.cpp on loopback (see `helper`)."""

import json
import sys
import urllib.request
from typing import Any

import xllamacpp

from planloop.errors import ModelError
from planloop.models.helper import report, serve_order

# A stopped call is noticed between batches of the prompt, so small ones free the model sooner.
_BATCH_TOKENS = 128
_PROMPT_CACHE_MIB = 1024
_LOG_ERRORS_ONLY = 1


def _parameters(order: dict[str, Any]) -> Any:
    parameters = xllamacpp.CommonParams()
    parameters.model.path = order["path"]
    parameters.hostnames = ["127.0.0.1"]
    parameters.port = 0
    parameters.api_keys = [order["key"]]
    parameters.ui = False
    parameters.endpoint_slots = False
    parameters.verbosity = _LOG_ERRORS_ONLY
    parameters.warmup = False
    parameters.n_ctx = order["context_tokens"]
    parameters.n_parallel = 1
    parameters.n_batch = parameters.n_ubatch = _BATCH_TOKENS
    parameters.cache_prompt = True
    parameters.cache_ram_mib = _PROMPT_CACHE_MIB
    for processor in (parameters.cpuparams, parameters.cpuparams_batch):
        processor.n_threads = order["threads"]
        processor.poll = 0
    return parameters


def _context_tokens(address: str, key: str) -> int:
    """The context that the server settled on: a model trained on a shorter one gets that."""
    request = urllib.request.Request(f"{address}/props", headers={"Authorization": f"Bearer {key}"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return int(json.load(response)["default_generation_settings"]["n_ctx"])


def _serve(order: dict[str, Any]) -> None:
    if not order:
        # The question was only whether llama.cpp's library can be imported here.
        report(result=None)
        return
    try:
        server = xllamacpp.Server(_parameters(order))
    except RuntimeError:
        raise ModelError(
            f"llama.cpp could not load {order['path']}: check that it is a complete chat model that fits in memory."
        ) from None
    address = server.listening_address
    report(result={"url": f"{address}/v1", "context_tokens": _context_tokens(address, order["key"])})
    sys.stdin.read()


if __name__ == "__main__":
    serve_order(_serve)
