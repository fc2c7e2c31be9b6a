"""`planloop experiment`."""

import threading
from argparse import Namespace
from contextlib import nullcontext
from dataclasses import asdict, replace
from pathlib import Path

from planloop.cli.output import Status, remark, say, say_json, write_file
from planloop.cli.run import ProgressLines
from planloop.errors import InputError
from planloop.experiments import (
    EXPORTS,
    Batch,
    ExperimentReport,
    Standing,
    Workers,
    build_report,
    cluster_workers,
    describe_size,
    forecast,
    load_experiment,
    report_markdown,
)
from planloop.store import Store


def main(options: Namespace) -> Status:
    experiment = load_experiment(options.config, may_import=True)
    if options.max_calls is not None:
        if options.max_calls < 0:
            raise InputError("--max-calls must be 0 or more.")
        experiment = replace(experiment, max_calls=options.max_calls)
    store = Store()
    batch = Batch(experiment, store)
    standing = batch.standing()
    tell = say if options.dry_run and not options.json else remark
    tell(describe_size(experiment))
    # With no call to make there is no need to claim the experiment, so it can be reported on while it runs.
    if options.dry_run or experiment.max_calls == 0 or standing.complete:
        tell(standing)
    else:
        standing = _play(batch, options.scheduler)
    report = None if options.dry_run else build_report(experiment, store)
    if options.json:
        cost = forecast(experiment)
        tokens = {"prompt": cost.prompt_tokens, "completion": cost.completion_tokens}
        progress = {
            "most_calls": cost.calls,
            "estimated_tokens": tokens,
            **{name: value for name, value in asdict(standing).items() if name != "wait_notice"},
            "complete": standing.complete,
        }
        say_json({"name": experiment.name, **progress, **(asdict(report) if report else {})})
    elif report:
        say(report_markdown(report))
    if report and options.export:
        _export(report, Path(options.export))
    return Status.MODEL_FAILED if standing.errors else Status.DONE


def _play(batch: Batch, scheduler: str | None) -> Standing:
    cancel = threading.Event()
    local = nullcontext(Workers(cancel, ProgressLines()))
    told: tuple[int, str] | None = None

    def tell(standing: Standing) -> None:
        """A line for each finished job and each wait, and not for each call."""
        nonlocal told
        if (standing.finished, standing.wait_notice) != told:
            told = standing.finished, standing.wait_notice
            remark(standing)

    with cluster_workers(scheduler, cancel) if scheduler else local as workers:
        standing = batch.run(workers, cancel=cancel, on_standing=tell)
    for model, error in standing.errors.items():
        remark(f"{model} failed: {error}")
    if standing.capped:
        remark(f"Stopped at the cap of {standing.cap:,} calls. To go on, raise it with --max-calls.")
    elif not standing.complete:
        remark("Run the same command again to go on. No finished call will be repeated.")
    return standing


def _export(report: ExperimentReport, folder: Path) -> None:
    if not report.groups:
        remark("No job is finished, so there is nothing to export.")
        return
    files = {name: data for make in EXPORTS.values() for name, data in make(report).items()}
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The report cannot be written to {folder}: {error.strerror}.") from None
    for name, data in files.items():
        write_file(folder / name, [data])
    remark(f"Wrote {len(files)} files to {folder}.")
