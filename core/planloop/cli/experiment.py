"""`planloop experiment`."""

from argparse import Namespace
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path

from planloop import experiments
from planloop.cli.output import Status, remark, say, say_json, write_file
from planloop.cli.run import ProgressLines
from planloop.errors import InputError
from planloop.experiments import Batch, ExperimentReport, Standing, Workers
from planloop.store import Store


def main(options: Namespace) -> Status:
    experiment, store = experiments.load_experiment(options.config, options.max_calls), Store()
    batch = Batch(experiment, store)
    standing = batch.standing()
    tell = say if options.dry_run and not options.json else remark
    tell(experiments.describe_size(experiment))
    # With no call to make there is no need to claim the experiment, so it can be reported on while it runs.
    if options.dry_run or experiment.max_calls == 0 or standing.complete:
        tell(standing)
    else:
        standing = _play(batch, options.scheduler)
    report = None if options.dry_run else experiments.build_report(experiment, store)
    if options.json:
        cost = experiments.forecast(experiment)
        tokens = {"prompt": cost.prompt_tokens, "completion": cost.completion_tokens}
        size = {"name": experiment.name, "most_calls": cost.calls, "estimated_tokens": tokens}
        progress = asdict(standing) | {"complete": standing.complete}
        del progress["wait_notice"]
        say_json(size | progress | (asdict(report) if report else {}))
    elif report:
        say(experiments.report_markdown(report))
    if report and options.export:
        _export(report, Path(options.export))
    return Status.MODEL_FAILED if standing.errors else Status.DONE


def _play(batch: Batch, scheduler: str | None) -> Standing:
    told: tuple[int, str] | None = None

    def tell(standing: Standing) -> None:
        """A line for each finished job and each wait, and not for each call."""
        nonlocal told
        if (standing.finished, standing.wait_notice) != told:
            told = standing.finished, standing.wait_notice
            remark(standing)

    local = nullcontext(Workers(on_progress=ProgressLines()))
    with experiments.cluster_workers(scheduler) if scheduler else local as workers:
        standing = batch.run(workers, tell)
    for failure in standing.failures:
        remark(failure)
    if standing.capped:
        remark(f"Stopped at the cap of {standing.cap:,} calls. To go on, raise it with --max-calls.")
    elif not standing.complete:
        remark("Run the same command again to go on. No finished call will be repeated.")
    return standing


def _export(report: ExperimentReport, folder: Path) -> None:
    if not report.groups:
        remark("No job is finished, so there is nothing to export.")
        return
    files = experiments.csv_files(report) | experiments.svg_files(report)
    files["tables.tex"] = experiments.latex_text(report).encode()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The report cannot be written to {folder}: {error.strerror}.") from None
    for name, data in files.items():
        write_file(folder / name, [data])
    remark(f"Wrote {len(files)} files to {folder}.")
