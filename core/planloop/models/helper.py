"""Helper programs: modules of this package that run as child processes, so that they can be stopped at once.

A helper finds its order, as JSON, in an environment variable. It reports back in marked lines of JSON:
any number of progress reports, then a result or an error. Its other output is its log.
"""

import json
import math
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from planloop.errors import ModelError, raise_if_cancelled
from planloop.models.messages import OnProgress, Progress
from planloop.processes import LimitError, end_child, output_lines, start_child

_ORDER = "PLANLOOP_HELPER_ORDER"
_MARK = "planloop-report:"
_USUAL_SETTINGS = {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    # llama.cpp's idle threads sleep after a short spin: a long one starves everything else on a busy computer.
    "OMP_WAIT_POLICY": "PASSIVE",
    "GOMP_SPINCOUNT": "3000",
}


class Helper:
    """The parent's side of a helper program. `fault` and `advice` are what to say if it ends without a report."""

    def __init__(self, module: str, order: Mapping[str, Any], fault: str, advice: str) -> None:
        self._fault, self._advice = fault, advice
        # The package may be on this process's path without being installed.
        search_path = os.pathsep.join(filter(None, [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")]))
        env = {**_USUAL_SETTINGS, **os.environ, "PYTHONPATH": search_path, _ORDER: json.dumps(order)}
        command = [sys.executable, "-P", "-m", f"{__package__}.{module}"]
        self.child = start_child(command, stdin=subprocess.PIPE, env=env)

    def result(
        self, cancel: threading.Event | None, on_progress: OnProgress = lambda _: None, seconds: float = math.inf
    ) -> Any:
        """Waits for the result. Raises ModelError or CancelledError."""
        last_words = ""
        with suppress(LimitError):
            for line in output_lines(self.child, seconds, cancel):
                logged, _, reported = line.decode(errors="replace").strip().partition(_MARK)
                message = json.loads(reported) if reported else {}
                if "result" in message:
                    return message["result"]
                if "error" in message:
                    raise ModelError(message["error"])
                if message:
                    on_progress(Progress(**message))
                elif logged:
                    last_words = f" ({logged[:200]})"
        raise_if_cancelled(cancel)
        raise ModelError(f"{self._fault}{last_words}: {self._advice}.")

    def close(self) -> None:
        end_child(self.child)


def serve_order(carry_out: Callable[..., None]) -> None:
    """The main function of a helper program. `carry_out` gets the order as keyword arguments."""
    try:
        carry_out(**json.loads(os.environ[_ORDER]))
    except ModelError as error:
        report(error=str(error))


def report(**message: Any) -> None:
    """Tells the parent the fields of a `Progress`, or `result=...`."""
    # One write, so that a library's log cannot land inside the line.
    os.write(sys.stdout.fileno(), f"{_MARK}{json.dumps(message)}\n".encode())
