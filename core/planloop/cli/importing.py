"""`planloop import`."""

import time
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from planloop.cli.output import Status, remark, say, say_json
from planloop.errors import InputError
from planloop.importing import FieldError, Import, ImportReport, Library, Log, preview, read_log
from planloop.importing.importer import ADD_REPLACE
from planloop.importing.library import ADD_DOMAIN, ADD_PROBLEMS
from planloop.importing.report import ADD_PHRASES
from planloop.importing.rows import NO_RUNS
from planloop.loop import MAX_EXPORT_BYTES
from planloop.parsing import read_text
from planloop.store import Lab, Store

_MAX_LOG_BYTES = 5 * MAX_EXPORT_BYTES
_PROGRESS_SECONDS = 2
_FLAGS = {
    ADD_PROBLEMS: "--problems FOLDER",
    ADD_DOMAIN: "--domain FILE",
    ADD_PHRASES: "--phrases FILE",
    ADD_REPLACE: "--replace COLLECTION",
    NO_RUNS: "--field run=",
}


def main(options: Namespace) -> Status:
    text = read_text(options.log, max_bytes=_MAX_LOG_BYTES)
    library = Library.of_paths(options.domain, options.problems, options.phrases)
    try:
        log = read_log(text, Path(options.log).name, pairs_of(options.fields, "--field NAME=COLUMN"), library)
    except FieldError as error:
        raise InputError(f"{str(error).removesuffix('.')} (--field {error.field}=COLUMN).") from None
    if options.preview:
        return _preview(log, library, as_json=options.json)
    work = Import(Lab(Store()), log, library, options.replace)
    shown = time.monotonic()
    try:
        for done in work.steps():
            if time.monotonic() - shown >= _PROGRESS_SECONDS:
                shown = time.monotonic()
                remark(f"Analysed {done:,} of {len(log.entries):,} runs…")
    except KeyboardInterrupt:
        remark("The runs analysed so far are stored. The same command goes on with the rest.")
        raise
    report = work.report()
    for fault in report.faults():
        remark(f"{report.name}, {_with_flags(fault)}")
    for warning in report.warnings:
        remark(f"warning: {_with_flags(warning)}")
    if options.json:
        lists = {"flagged": list(map(asdict, report.flagged)), "bad_rows": list(map(asdict, report.bad_rows))}
        say_json(vars(report) | lists)
    else:
        _summarise(report)
    return Status.DONE if report.runs else Status.BAD_INPUT


def pairs_of(arguments: list[str], usage: str) -> dict[str, str]:
    for argument in arguments:
        if "=" not in argument:
            raise InputError(f"{argument!r} has no '='. Write it as {usage}.")
    return dict(argument.split("=", 1) for argument in arguments)


def _with_flags(advice: str) -> str:
    for words, flag in _FLAGS.items():
        advice = advice.replace(words, f"{words} ({flag})")
    return advice


def _preview(log: Log, library: Library, *, as_json: bool) -> Status:
    rows = preview(log, library)
    for fault in (*map(str, log.bad_rows[:10]), *log.warnings):
        remark(f"{log.name}, {fault}")
    if as_json:
        say_json({"runs": len(log.entries), "fields": log.fields, "preview": rows})
        return Status.DONE
    say(f"{log.name}: runs: {len(log.entries):,}; bad rows: {len(log.bad_rows):,}. Nothing was stored.")
    for field, column in log.fields.items():
        say(f"  {field} is read from {column}")
    for row in rows:
        say(_with_flags("{where}: {problem}; model: {model}; rounds: {rounds}\n  {answer}".format_map(row)))
    return Status.DONE


def _summarise(report: ImportReport) -> None:
    say(report.summary())
    for note in report.details():
        say(note)
    if report.bad_rows:
        say(f"Rows left out: {len(report.bad_rows):,}.")
    if report.runs:
        say(f"Outcomes: {', '.join(f'{outcome} {count:,}' for outcome, count in report.outcomes.items())}.")
    for run in report.flagged:
        say(f"Flagged, as the log's verdict differs from PlanLoop's: {run.title} (run {run.run_id})")
    if report.runs:
        say("To see why they fail, start `planloop app` and open Runs.")
