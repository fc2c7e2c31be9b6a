"""An experiment as the library runs it, and its report as text and as pandas tables."""

import io
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

from planloop.errors import InputError
from planloop.experiments.batch import Batch, Standing
from planloop.experiments.config import load_experiment, parse_experiment
from planloop.experiments.exports import csv_files
from planloop.experiments.report import ExperimentReport, build_report
from planloop.experiments.summary import TextTable, describe_coverage, describe_size, group_name, group_tables
from planloop.store import Store

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, repr=False)
class ExperimentResult:
    """How far an experiment has come, and what its finished jobs show. As text, it is the report in Markdown."""

    standing: Standing
    report: ExperimentReport

    @property
    def complete(self) -> bool:
        return self.standing.complete

    @property
    def calls(self) -> int:
        return self.standing.calls

    @property
    def errors(self) -> Mapping[str, str]:
        """The last failure of each model that failed, by its label."""
        return self.standing.errors

    @property
    def tables(self) -> dict[str, "DataFrame"]:
        """The report's figures, named as the exported CSV files are, such as "arms" and "comparisons"."""
        import pandas as pd

        files = csv_files(self.report)
        return {name.removesuffix(".csv"): pd.read_csv(io.BytesIO(data)) for name, data in files.items()}

    def __repr__(self) -> str:
        failures = (f"{model} failed: {error}" for model, error in self.errors.items())
        return "\n\n".join([report_markdown(self.report), str(self.standing), *failures])

    _repr_markdown_ = __repr__


def run_experiment(config: str | PathLike[str] | Mapping[str, Any], max_calls: int | None = None) -> ExperimentResult:
    """Runs or resumes the batch in the store. Its size goes to standard error first."""
    if isinstance(config, Mapping):
        experiment = parse_experiment(config, may_import=True)
    elif isinstance(config, str | PathLike):
        experiment = load_experiment(fspath(config), may_import=True)
    else:
        raise InputError(f"An experiment is a config's path or a dict; a {type(config).__name__} is neither.")
    if max_calls is not None:
        if not isinstance(max_calls, int) or max_calls < 0:
            raise InputError(f"max_calls must be a whole number of at least 0; {max_calls!r} is not.")
        experiment = replace(experiment, max_calls=max_calls)
    store = Store()
    batch = Batch(experiment, store)
    standing = batch.standing()
    if not standing.complete and experiment.max_calls != 0:
        print(describe_size(experiment), file=sys.stderr)
        standing = batch.run()
    return ExperimentResult(standing, build_report(experiment, store))


def report_markdown(report: ExperimentReport) -> str:
    """Markdown reads well in a terminal too."""
    parts = [f"# {report.name}", describe_coverage(report)]
    for group in report.groups:
        parts.append(f"## {group_name(group)}")
        for table in group_tables(group):
            parts += [f"### {table.title}", _markdown(table), table.note]
    return "\n\n".join(filter(None, parts))


def _markdown(table: TextTable) -> str:
    widths = [max(map(len, column)) for column in zip(table.header, *table.rows, strict=True)]
    rows = [table.header, tuple("-" * width for width in widths), *table.rows]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)
