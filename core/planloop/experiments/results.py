"""An experiment as the library runs it."""

import io
import sys
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any

from planloop.experiments.batch import Batch
from planloop.experiments.config import load_experiment
from planloop.experiments.exports import csv_files
from planloop.experiments.forecast import describe_size
from planloop.experiments.player import Standing
from planloop.experiments.report import ExperimentReport, build_report
from planloop.experiments.summary import report_markdown
from planloop.store import Store

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, repr=False, kw_only=True)
class ExperimentResult(Standing):
    """How far an experiment has come, and what its finished jobs show. As text, it is the report in Markdown."""

    report: ExperimentReport

    @property
    def tables(self) -> dict[str, "DataFrame"]:
        """The report's figures, named as the exported CSV files are, such as "arms" and "comparisons"."""
        import pandas as pd

        files = csv_files(self.report)
        return {name.removesuffix(".csv"): pd.read_csv(io.BytesIO(data)) for name, data in files.items()}

    def __repr__(self) -> str:
        return "\n\n".join([report_markdown(self.report), super().__str__(), *self.failures])

    __str__ = _repr_markdown_ = __repr__


def run_experiment(config: str | PathLike[str] | Mapping[str, Any], max_calls: int | None = None) -> ExperimentResult:
    """Runs or resumes the batch in the store. Its size goes to standard error first."""
    experiment, store = load_experiment(config, max_calls), Store()
    batch = Batch(experiment, store)
    standing = batch.standing()
    if not standing.complete and experiment.max_calls != 0:
        print(describe_size(experiment), file=sys.stderr)
        standing = batch.run()
    return ExperimentResult(**asdict(standing), report=build_report(experiment, store))
