"""Carries out a command, and turns any failure into a message and an exit status."""

import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from planloop.cli.arguments import build_parser
from planloop.cli.output import Status, diagnostics_data, remark, say_json
from planloop.errors import InputError, ModelError, PlanLoopError


def main(argv: Sequence[str] | None = None) -> int:
    _set_up_streams()
    options = build_parser().parse_args(argv)
    try:
        # Loaded by name, so that `validate` never pays for what `run` or `app` imports.
        return int(import_module(f"planloop.cli.{options.module}").main(options))
    except PlanLoopError as error:
        _report(error, options.json)
        return Status.MODEL_FAILED if isinstance(error, ModelError) else Status.BAD_INPUT
    except KeyboardInterrupt:
        remark("Stopped.")
        return Status.INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Status.INTERRUPTED


def _report(error: PlanLoopError, as_json: bool) -> None:
    diagnostics = error.diagnostics if isinstance(error, InputError) else ()
    if as_json:
        say_json({"error": str(error), "diagnostics": diagnostics_data(diagnostics)})
    else:
        remark(error if diagnostics else f"planloop: error: {error}")


def _set_up_streams() -> None:
    """Files and pipes carry UTF-8, even on Windows. A terminal keeps its encoding, which may lack some letters."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            keeps_encoding = stream.isatty() or "PYTHONIOENCODING" in os.environ
            # A stream that has been read from can no longer be changed.
            with suppress(io.UnsupportedOperation):
                stream.reconfigure(encoding=None if keeps_encoding else "utf-8", errors="replace")
