"""Resumable batches of paired runs, and their statistics."""

from planloop.experiments.batch import Batch
from planloop.experiments.cluster import cluster_workers
from planloop.experiments.config import Experiment, load_experiment, parse_experiment
from planloop.experiments.exports import csv_files, latex_text, svg_files
from planloop.experiments.forecast import describe_size, forecast
from planloop.experiments.player import Standing
from planloop.experiments.report import ExperimentReport, build_report
from planloop.experiments.results import ExperimentResult, run_experiment
from planloop.experiments.summary import describe_coverage, group_tables, report_markdown
from planloop.experiments.workers import Workers
