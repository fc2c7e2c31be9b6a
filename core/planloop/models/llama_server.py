"""The helper program that serves one GGUF file with llama.cpp on loopback (see `helper`)."""

import sys

import httpx2
import xllamacpp

from planloop.models.helper import report, serve_order

_CONTEXT_TOKENS = 8192


def _serve(path: str = "", key: str = "", threads: int = 1) -> None:
    if not path:
        # The question was only whether llama.cpp's library can be imported here.
        report(result=None)
        return
    parameters = xllamacpp.CommonParams()
    parameters.model.path = path
    parameters.hostnames = ["127.0.0.1"]
    parameters.port = 0
    parameters.api_keys = [key]
    parameters.ui = False
    parameters.endpoint_slots = False
    parameters.verbosity = 1  # errors only
    parameters.warmup = False
    parameters.n_ctx = _CONTEXT_TOKENS
    parameters.n_parallel = 1
    # A stopped call is noticed between batches of the prompt, so small ones free the model sooner.
    parameters.n_batch = parameters.n_ubatch = 128
    parameters.cache_prompt = True
    parameters.cache_ram_mib = 1024
    for processor in (parameters.cpuparams, parameters.cpuparams_batch):
        processor.n_threads = threads
        processor.poll = 0
    server = xllamacpp.Server(parameters)
    address = server.listening_address
    # A model that was trained on a shorter context gets that, so the server is asked what it settled on.
    properties = httpx2.get(f"{address}/props", headers={"Authorization": f"Bearer {key}"}, trust_env=False, timeout=60)
    report(result={"url": f"{address}/v1", "context_tokens": properties.json()["default_generation_settings"]["n_ctx"]})
    sys.stdin.read()


if __name__ == "__main__":
    serve_order(_serve)
