"""Resumable batches of paired runs, and their statistics."""

from planloop.experiments.batch import Batch, Standing
from planloop.experiments.cluster import cluster_workers
from planloop.experiments.config import Experiment, load_experiment, parse_experiment
from planloop.experiments.exports import EXPORTS
from planloop.experiments.forecast import forecast, most_calls
from planloop.experiments.report import ExperimentReport, build_report
from planloop.experiments.results import ExperimentResult, report_markdown, run_experiment
from planloop.experiments.summary import describe_coverage, describe_size, group_tables
from planloop.experiments.workers import Workers
