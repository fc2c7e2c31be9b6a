"""An experiment's results, from its stored runs. Only finished jobs count, so every comparison is paired.

The report's records are what `--json` prints, so a field's name is kept for good.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from itertools import chain
from statistics import fmean
from typing import Literal

from pydantic import TypeAdapter

from planloop.budget import Budget
from planloop.experiments.arms import Arm
from planloop.experiments.config import Experiment
from planloop.experiments.jobs import PairedJob, is_finished, jobs_of
from planloop.experiments.problems import BenchmarkProblem
from planloop.experiments.statistics import Estimate, Outcomes, Rate, difference, holm, paired_p_value, rate
from planloop.language import reveals
from planloop.language.choices import Disclosure
from planloop.loop import Run, task_of
from planloop.parsing import read_text
from planloop.paths import app_folder
from planloop.planning.task import Task, TaskSource
from planloop.search import Reachability, measures_metric, search_of
from planloop.store import Store
from planloop.store.cases import fails_in_doubt
from planloop.validation import initial_cost


@dataclass(frozen=True)
class LengthResult:
    """`optimal` is the goal distance from the start, or None for the problems where that is unknown."""

    optimal: float | None
    solved: Rate


@dataclass(frozen=True)
class ArmResult:
    """One arm's figures. `strategy` is its label, which is its `feedback` unless the config gave it another.

    `cost_ratio` is the mean of cost over optimal cost, for the `rated_plans` solutions whose optimum is known.
    `best_known_plans` and `best_known_ratio` are the same against the best plan known for the problem, from search or
    from any arm, for every solution. `answers` counts rounds by how they ended.
    Tokens and seconds are means per run, the first answer included.
    """

    strategy: str
    assisted: bool
    feasible: Rate
    solved: Rate
    solved_by_round: tuple[Rate, ...]
    solved_by_length: tuple[LengthResult, ...]
    rated_plans: int
    optimal_plans: int
    cost_ratio: float | None
    answers: Mapping[str, int]
    prompt_tokens: float
    completion_tokens: float
    uncounted_calls: int
    seconds: float
    feedback: str
    reveals: Disclosure
    planner: Literal["model", "random", "follower"]
    changes: str
    timed_out_rounds: int
    settings_not_in_force: tuple[str, ...] = ()
    solved_with_doubt: int = 0
    best_known_plans: int = 0
    best_known_ratio: float | None = None

    @property
    def name(self) -> str:
        """Its label, with a warning where search does much of the work."""
        label = "random, guided" if (self.strategy, self.planner) == ("random", "random") else self.strategy
        return f"{label} (assisted)" if self.assisted else label


@dataclass(frozen=True)
class PairedComparison:
    """`wins` and `losses` count the jobs that only the strategy, and only its control, solved."""

    strategy: str
    control: str
    difference: Estimate
    wins: int
    losses: int
    p_value: float
    adjusted_p_value: float


@dataclass(frozen=True)
class ReportGroup:
    """One model and style on the problems of one domain."""

    domain: str
    model: str
    style: str
    problems: int
    first_feasible: Rate
    first_solved: Rate
    arms: tuple[ArmResult, ...]
    comparisons: tuple[PairedComparison, ...]

    @property
    def name(self) -> str:
        return f"{self.model} on {self.domain}, {self.style} style"


@dataclass(frozen=True)
class ExperimentReport:
    """Each job is `compared`, or is left out: `unsolvable`, ended by one of the `server_errors`, or `unfinished`."""

    name: str
    rounds: int
    compared: int
    unsolvable: int
    server_errors: int
    unfinished: int
    groups: tuple[ReportGroup, ...]

    def alike(self, group: ReportGroup) -> list[ReportGroup]:
        """The groups that differ from this one in their model alone, itself included."""
        return [other for other in self.groups if (other.domain, other.style) == (group.domain, group.style)]


class _Trial:
    """What the report keeps of one run, within the experiment's rounds. Whole runs would fill the memory."""

    def __init__(self, run: Run, job: PairedJob, arm: Arm) -> None:
        played = run.iterations[: job.experiment.rounds]
        self.categories = ["doubtful" if fails_in_doubt(each) else each.verdict.category for each in played]
        self.first_feasible = played[0].verdict.category in ("valid", "goal")
        self.seconds = sum(each.seconds for each in played)
        self.timed_out = sum(each.analysis.timed_out for each in played)

        # The costs mean nothing unless the run is solved.
        best = replace(run, iterations=played).best or played[-1]
        self.feasible = best.verdict.category in ("valid", "goal")
        self.solved_with_doubt = best.valid and best.plan.reading.doubtful
        self.cost = best.verdict.cost
        self.best_known = best.analysis.optimality.best if best.analysis.optimality else self.cost

        # The goal's distance from the start, where that is proved, and the cost of the best way that search found.
        starts = [each.analysis.distances[0] for each in run.iterations if each.analysis.effort]
        if not starts and job.problem.length is None:
            starts = [_start_of(job.problem.source, job.experiment.analysis_seconds)]
        self.distance = next((start.lower for start in starts if start.reachable and start.exact), job.problem.length)
        self.upper = min((start.upper for start in starts if start.upper is not None), default=None)

        # A control takes over only the model's first answer, and the follower calls no model at all.
        asked = played if arm.planner == "model" else played[:1]
        if job.model.model == "follower":
            asked = ()
        answers = (answer for each in asked if each.messages for answer in (each.completion, *each.samples))
        self.calls = [replace(answer, text="", reasoning="") for answer in answers]

    def solved(self, by_round: int | None = None) -> bool:
        return "valid" in self.categories[:by_round]


class _Problem:
    """The finished jobs on one problem, as the `trials` of each arm, one for each seed.

    `optimum` is the proved cost of a cheapest plan, and `best` that of the best plan known from search or any arm.
    """

    def __init__(self, task: Task, trials: Mapping[str, Sequence[_Trial]]) -> None:
        self.trials = trials
        every = [trial for seeds in trials.values() for trial in seeds]
        self.distance = next((trial.distance for trial in every if trial.distance is not None), None)
        self.optimum: float | None = None
        known = [trial.best_known for trial in every if trial.solved()]
        if measures_metric(task):
            bounds = (self.distance, *(trial.upper for trial in every))
            known += (initial_cost(task) + bound for bound in bounds if bound is not None)
            self.optimum = None if self.distance is None else initial_cost(task) + self.distance
        maximizes = task.problem.metric is not None and task.problem.metric.direction == "maximize"
        self.best = max(known, default=0.0) if maximizes else min(known, default=0.0)


@lru_cache(maxsize=4096)
def _start_of(source: TaskSource, seconds: float) -> Reachability:
    """The distance from the initial state, for runs that have no analysis by this version."""
    return search_of(task_of(source)).from_start(Budget.of_work(seconds))


def build_report(experiment: Experiment, store: Store) -> ExperimentReport:
    finished: dict[tuple[str, str, str], dict[BenchmarkProblem, dict[str, list[_Trial]]]] = defaultdict(dict)
    fates = dict.fromkeys(("compared", "unsolvable", "server_errors", "unfinished"), 0)
    for job in jobs_of(experiment):
        runs = {arm: run for arm in experiment.arms if (run := store.load(job.run_id(arm)))}
        if any(run.outcome in ("unsolvable", "rightly-impossible") for run in runs.values()):
            fates["unsolvable"] += 1
        elif sum(is_finished(run, experiment.rounds) for run in runs.values()) == len(experiment.arms):
            fates["compared"] += 1
            trials = finished[job.problem.family, job.model.label, job.style].setdefault(job.problem, defaultdict(list))
            for arm, run in runs.items():
                trials[arm.label].append(_Trial(run, job, arm))
        else:
            fates["server_errors" if any(run.outcome == "error" for run in runs.values()) else "unfinished"] += 1
    groups = tuple(
        _group(names, [_Problem(task_of(each.source), trials) for each, trials in problems.items()], experiment)
        for names, problems in finished.items()
    )
    return ExperimentReport(experiment.name, experiment.rounds, **fates, groups=groups)


@cache
def example_report() -> ExperimentReport:
    """What `planloop experiment experiments/what-feedback-reveals.toml --json` printed."""
    text = read_text(app_folder() / "assets" / "experiments" / "example.json")
    return TypeAdapter(ExperimentReport).validate_json(text)


def _group(names: tuple[str, str, str], problems: Sequence[_Problem], experiment: Experiment) -> ReportGroup:
    arms = experiment.arms
    comparisons = [_compare(problems, arm.label, control) for arm in arms for control in arm.controls]
    adjusted = holm([comparison.p_value for comparison in comparisons])
    results = tuple(_arm_result(problems, arm, experiment.rounds) for arm in arms)
    return ReportGroup(
        *names,
        problems=len(problems),
        first_feasible=rate(_outcomes(problems, arms[0].label, lambda trial: trial.first_feasible)),
        first_solved=results[0].solved_by_round[0],
        arms=results,
        comparisons=tuple(replace(each, adjusted_p_value=p) for each, p in zip(comparisons, adjusted, strict=True)),
    )


def _arm_result(problems: Sequence[_Problem], arm: Arm, rounds: int) -> ArmResult:
    label = arm.label
    trials = [trial for problem in problems for trial in problem.trials[label]]
    calls = [call for trial in trials for call in trial.calls]
    by_round = [rate(_outcomes(problems, label, partial(_Trial.solved, by_round=n))) for n in range(1, rounds + 1)]
    by_length = []
    for length in sorted({problem.distance for problem in problems}, key=lambda length: (length is None, length)):
        alike = [problem for problem in problems if problem.distance == length]
        by_length.append(LengthResult(length, rate(_outcomes(alike, label))))
    solutions = [(trial.cost, problem) for problem in problems for trial in problem.trials[label] if trial.solved()]
    ratios = [cost / problem.optimum for cost, problem in solutions if problem.optimum and problem.optimum > 0]
    worse = [max(cost, each.best) / min(cost, each.best) for cost, each in solutions if min(cost, each.best) > 0]
    changes = (f"own {name}" if name in ("template", "example") else f"{name} {value}" for name, value in arm.changes)
    return ArmResult(
        strategy=label,
        assisted=arm.feedback == "guided",
        feasible=rate(_outcomes(problems, label, lambda trial: trial.feasible)),
        solved=by_round[-1],
        solved_by_round=tuple(by_round),
        solved_by_length=tuple(by_length),
        rated_plans=len(ratios),
        optimal_plans=sum(ratio < 1 + 1e-9 for ratio in ratios),
        cost_ratio=fmean(ratios) if ratios else None,
        answers=dict(Counter(category for trial in trials for category in trial.categories)),
        prompt_tokens=sum(call.prompt_tokens or 0 for call in calls) / len(trials),
        completion_tokens=sum(call.completion_tokens or 0 for call in calls) / len(trials),
        uncounted_calls=sum(None in (call.prompt_tokens, call.completion_tokens) for call in calls),
        seconds=fmean(trial.seconds for trial in trials),
        feedback=arm.feedback,
        reveals=reveals(arm.feedback),
        planner=arm.planner,
        changes=", ".join(changes).replace(" True", ""),
        timed_out_rounds=sum(trial.timed_out for trial in trials),
        settings_not_in_force=tuple(sorted({name for call in calls for name in (*call.dropped, *call.ignored)})),
        solved_with_doubt=sum(trial.solved_with_doubt for trial in trials),
        best_known_plans=sum(math.isclose(cost, problem.best) for cost, problem in solutions),
        best_known_ratio=fmean(worse) if worse else None,
    )


def _compare(problems: Sequence[_Problem], arm: str, control: str) -> PairedComparison:
    ours, theirs = _outcomes(problems, arm), _outcomes(problems, control)
    pairs = Counter(zip(chain(*ours), chain(*theirs), strict=True))
    p = paired_p_value(ours, theirs)
    return PairedComparison(arm, control, difference(ours, theirs), pairs[True, False], pairs[False, True], p, p)


def _outcomes(problems: Sequence[_Problem], arm: str, succeeded: Callable[[_Trial], bool] = _Trial.solved) -> Outcomes:
    return [[succeeded(trial) for trial in problem.trials[arm]] for problem in problems]
