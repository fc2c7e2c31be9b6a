"""`planloop solve`."""

import signal
import threading
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from planloop.cli.output import Status, diagnostics_data, remark, remark_on, say, say_json, write_file
from planloop.language import wording_of
from planloop.modelling import explain_no_plan
from planloop.parsing import load_task
from planloop.search import Solution, solve


def main(options: Namespace) -> Status:
    """The plan alone goes to standard output, so that it can be piped into `validate`."""
    task = load_task(options.domain, options.problem, options.phrases, tolerance=options.tolerance)
    if not options.json:
        remark_on(task.warnings)
    with _stopped_by_interrupt() as cancel:
        on_progress = None if options.json else _show_progress
        found = solve(task, optimal=options.optimal, seconds=options.seconds, cancel=cancel, on_progress=on_progress)
    lines = None if found.plan is None else [step.line for step in found.plan]
    why = explain_no_plan(task).summary if found.solvable is False else None
    if options.json:
        shown = ("solvable", "optimal", "cost", "lower", "proof", "method", "seconds", "stopped")
        facts = {name: getattr(found, name) for name in shown}
        diagnostics = diagnostics_data(task.warnings)
        say_json({**facts, "plan": lines, "message": found.summary, "why": why, "diagnostics": diagnostics})
    else:
        for step in found.plan or ():
            say(f"{step.line} ; {wording_of(task, 'words').step(step)}" if options.phrases else step.line)
        remark(found.summary)
        if why:
            remark(f"{why}\nFor changes that would give it a plan, run `planloop diagnose` on the same files.")
    if options.output and lines is not None:
        write_file(Path(options.output), (f"{line}\n".encode() for line in lines))
    if found.solvable:
        return Status.DONE
    return Status.INTERRUPTED if found.stopped else Status.UNSOLVED


def _show_progress(best: Solution) -> None:
    if best.plan is not None and not best.optimal:
        remark(f"{best.summary} {best.stage}; Ctrl+C keeps the best so far.")


@contextmanager
def _stopped_by_interrupt() -> Iterator[threading.Event]:
    """An event that Ctrl+C sets, in place of raising KeyboardInterrupt. Only the main thread can arrange that."""
    cancel = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield cancel
        return
    before = signal.signal(signal.SIGINT, lambda *_: cancel.set())
    try:
        yield cancel
    finally:
        signal.signal(signal.SIGINT, before)
