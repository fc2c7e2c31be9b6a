"""Resumable batches of paired runs, and their statistics."""

from planloop.experiments.batch import Batch, Standing
from planloop.experiments.charts import lengths_chart, rounds_chart, solved_chart
from planloop.experiments.cluster import cluster_workers
from planloop.experiments.config import Experiment, load_experiment, parse_experiment
from planloop.experiments.exports import EXPORTS
from planloop.experiments.forecast import forecast, most_calls
from planloop.experiments.report import ExperimentReport, ReportGroup, build_report, example_report
from planloop.experiments.summary import TextTable, describe_coverage, describe_size, group_name, group_tables
from planloop.experiments.workers import Workers

__all__ = [
    "EXPORTS",
    "Batch",
    "Experiment",
    "ExperimentReport",
    "ReportGroup",
    "Standing",
    "TextTable",
    "Workers",
    "build_report",
    "cluster_workers",
    "describe_coverage",
    "describe_size",
    "example_report",
    "forecast",
    "group_name",
    "group_tables",
    "lengths_chart",
    "load_experiment",
    "most_calls",
    "parse_experiment",
    "rounds_chart",
    "solved_chart",
]
