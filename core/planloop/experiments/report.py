"""An experiment's results, from its stored runs. Only finished jobs count, so every comparison is paired.

The report's records are what `--json` prints, so a field's name is kept for good.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from statistics import fmean
from typing import Literal

from pydantic import TypeAdapter

from planloop.experiments.arms import Arm
from planloop.experiments.config import Experiment
from planloop.experiments.jobs import PairedJob, is_finished, jobs_of
from planloop.experiments.statistics import Estimate, Rate, difference, holm, paired_p_value, rate
from planloop.grounding.budget import Budget
from planloop.language import reveals
from planloop.language.choices import Disclosure
from planloop.loop import Category, Run, task_of
from planloop.parsing import read_text
from planloop.paths import app_folder
from planloop.planning import TaskSource
from planloop.search import Reachability, measures_metric, search_of
from planloop.store import CallJournal, Store
from planloop.store.cases import fails_in_doubt
from planloop.validation import initial_cost


@dataclass(frozen=True)
class Trial:
    """What the report needs of a run, within the experiment's rounds.

    A round whose plan fails, but was read with doubt, has the category "doubtful". `cost` is that of the best valid
    plan, and `best_known` the best that its analysis found; they mean nothing unless the run is solved.
    `distance` is the goal's from the start and `optimum` the cost of a cheapest plan, where those were proved.
    `uncounted` is the number of calls whose tokens the server did not count, or counted in part.
    `not_in_force` are the settings that the server refused, or is documented to ignore, in any call.
    """

    categories: tuple[Category | Literal["doubtful"], ...]
    is_feasible: tuple[bool, ...]
    solved_with_doubt: bool
    cost: float
    best_known: float
    maximizes: bool
    distance: float | None
    optimum: float | None
    prompt_tokens: int
    completion_tokens: int
    uncounted: int
    seconds: float
    timed_out: int
    not_in_force: frozenset[str]

    @classmethod
    def of(cls, run: Run, job: PairedJob, arm: Arm) -> "Trial":
        task, played = task_of(job.problem.source), run.iterations[: job.experiment.rounds]
        starts = [iteration.analysis.distances[0] for iteration in run.iterations if iteration.analysis.effort]
        if not starts and job.problem.length is None:
            starts = [_start_of(job.problem.source, job.experiment.analysis_seconds)]
        distance = next((start.lower for start in starts if start.reachable and start.exact), job.problem.length)
        # A control takes over only the model's first answer, and the follower calls no model at all.
        asked = played if arm.planner == "model" else played[:1]
        if job.model.model == "follower":
            asked = ()
        answers = [answer for each in asked if each.messages for answer in (each.completion, *each.samples)]
        maximizes = task.problem.metric is not None and task.problem.metric.direction == "maximize"
        valid = sorted((each for each in played if each.valid), key=lambda each: each.verdict.cost, reverse=maximizes)
        best = valid[0] if valid else played[-1]
        return cls(
            categories=tuple("doubtful" if fails_in_doubt(each) else each.verdict.category for each in played),
            is_feasible=tuple(each.verdict.category in ("valid", "goal") for each in played),
            solved_with_doubt=best.valid and best.plan.reading.doubtful,
            cost=best.verdict.cost,
            best_known=best.analysis.optimality.best if best.analysis.optimality else best.verdict.cost,
            maximizes=maximizes,
            distance=distance,
            optimum=initial_cost(task) + distance if distance is not None and measures_metric(task) else None,
            prompt_tokens=sum(answer.prompt_tokens or 0 for answer in answers),
            completion_tokens=sum(answer.completion_tokens or 0 for answer in answers),
            uncounted=sum(None in (answer.prompt_tokens, answer.completion_tokens) for answer in answers),
            seconds=sum(iteration.seconds for iteration in played),
            timed_out=sum(iteration.analysis.timed_out for iteration in played),
            not_in_force=frozenset(name for answer in answers for name in (*answer.dropped, *answer.ignored)),
        )

    @property
    def solved(self) -> bool:
        return "valid" in self.categories

    def solved_by(self, round_number: int) -> bool:
        return "valid" in self.categories[:round_number]

    def feasible_by(self, round_number: int) -> bool:
        """Whether it is solved by that round, or every step of its latest plan then runs."""
        return self.solved_by(round_number) or self.is_feasible[:round_number][-1]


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


_Jobs = list[dict[str, Trial]]
"""The finished jobs of one problem, one for each seed, with a trial for each arm's label."""


@lru_cache(maxsize=4096)
def _start_of(source: TaskSource, seconds: float) -> Reachability:
    """The distance from the initial state, for runs that have no analysis by this version."""
    task = task_of(source)
    return search_of(task).from_start(Budget.of_work(seconds))


def build_report(experiment: Experiment, store: Store) -> ExperimentReport:
    jobs, rounds, stored = jobs_of(experiment), experiment.rounds, CallJournal(store, experiment.name).progress()
    arms = experiment.arms
    finished: dict[tuple[str, str, str], dict[tuple[str, ...], _Jobs]] = defaultdict(lambda: defaultdict(list))
    fates: Counter[str] = Counter()
    for job in jobs:
        runs = {arm: run for arm in arms if job.run_id(arm) in stored and (run := store.load(job.run_id(arm)))}
        if any(run.outcome in ("unsolvable", "rightly-impossible") for run in runs.values()):
            fates["unsolvable"] += 1
        elif sum(is_finished(run, rounds) for run in runs.values()) == len(arms):
            fates["compared"] += 1
            trials = {arm.label: Trial.of(run, job, arm) for arm, run in runs.items()}
            finished[job.problem.family, job.model.label, job.style][job.problem.identity].append(trials)
        else:
            fates["error" if any(run.outcome == "error" for run in runs.values()) else "unfinished"] += 1
    groups = tuple(_group(names, list(problems.values()), arms, rounds) for names, problems in finished.items())
    return ExperimentReport(
        experiment.name, rounds, fates["compared"], fates["unsolvable"], fates["error"], fates["unfinished"], groups
    )


@cache
def example_report() -> ExperimentReport:
    """What `planloop experiment experiments/what-feedback-reveals.toml --json` printed."""
    return TypeAdapter(ExperimentReport).validate_json(
        read_text(app_folder() / "assets" / "experiments" / "example.json")
    )


def _group(names: tuple[str, str, str], problems: Sequence[_Jobs], arms: Sequence[Arm], rounds: int) -> ReportGroup:
    labels = [arm.label for arm in arms]
    comparisons = [
        _compare(problems, arm.label, control) for arm in arms for control in arm.controls if control in labels
    ]
    adjusted = holm([comparison.p_value for comparison in comparisons])
    return ReportGroup(
        *names,
        problems=len(problems),
        first_feasible=rate(_outcomes(problems, labels[0], lambda trial: trial.feasible_by(1))),
        first_solved=rate(_outcomes(problems, labels[0], lambda trial: trial.solved_by(1))),
        arms=tuple(_arm_result(problems, arm, rounds) for arm in arms),
        comparisons=tuple(replace(each, adjusted_p_value=p) for each, p in zip(comparisons, adjusted, strict=True)),
    )


def _arm_result(problems: Sequence[_Jobs], arm: Arm, rounds: int) -> ArmResult:
    label = arm.label
    trials = [job[label] for jobs in problems for job in jobs]
    by_length: dict[float | None, list[_Jobs]] = defaultdict(list)
    ratios: list[float] = []
    for jobs in problems:
        measured = max((trial for job in jobs for trial in job.values()), key=lambda trial: trial.distance is not None)
        by_length[measured.distance].append(jobs)
        if measured.optimum and measured.optimum > 0:
            ratios += (job[label].cost / measured.optimum for job in jobs if job[label].solved)
    costs = [pair for jobs in problems for pair in _costs_and_best(jobs, label)]
    worse = [max(pair) / min(pair) for pair in costs if min(pair) > 0]
    lengths = sorted(by_length, key=lambda length: (length is None, length))
    return ArmResult(
        strategy=label,
        assisted=arm.feedback == "guided",
        feasible=rate(_outcomes(problems, label, lambda trial: trial.feasible_by(rounds))),
        solved=rate(_outcomes(problems, label)),
        solved_by_round=tuple(
            rate(_outcomes(problems, label, partial(Trial.solved_by, round_number=number)))
            for number in range(1, rounds + 1)
        ),
        solved_by_length=tuple(LengthResult(length, rate(_outcomes(by_length[length], label))) for length in lengths),
        rated_plans=len(ratios),
        optimal_plans=sum(ratio < 1 + 1e-9 for ratio in ratios),
        cost_ratio=fmean(ratios) if ratios else None,
        answers=dict(Counter(category for trial in trials for category in trial.categories)),
        prompt_tokens=fmean(trial.prompt_tokens for trial in trials),
        completion_tokens=fmean(trial.completion_tokens for trial in trials),
        uncounted_calls=sum(trial.uncounted for trial in trials),
        seconds=fmean(trial.seconds for trial in trials),
        feedback=arm.feedback,
        reveals=reveals(arm.feedback),
        planner=arm.planner,
        changes=", ".join(
            f"own {name}" if name in ("template", "example") else f"{name} {value}" for name, value in arm.changes
        ).replace(" True", ""),
        settings_not_in_force=tuple(sorted({name for trial in trials for name in trial.not_in_force})),
        solved_with_doubt=sum(trial.solved_with_doubt for trial in trials),
        best_known_plans=sum(math.isclose(cost, best) for cost, best in costs),
        best_known_ratio=fmean(worse) if worse else None,
        timed_out_rounds=sum(trial.timed_out for trial in trials),
    )


def _costs_and_best(jobs: _Jobs, arm: str) -> list[tuple[float, float]]:
    """The cost of each of the arm's solutions to one problem, beside the best cost that is known for that problem."""
    solved = [trial for job in jobs for trial in job.values() if trial.solved]
    if not solved:
        return []
    known = [cost for trial in solved for cost in (trial.best_known, trial.optimum) if cost is not None]
    best = max(known) if solved[0].maximizes else min(known)
    return [(job[arm].cost, best) for job in jobs if job[arm].solved]


def _compare(problems: Sequence[_Jobs], arm: str, control: str) -> PairedComparison:
    ours, theirs = _outcomes(problems, arm), _outcomes(problems, control)
    pairs = Counter((job[arm].solved, job[control].solved) for jobs in problems for job in jobs)
    p_value = paired_p_value(ours, theirs)
    return PairedComparison(
        arm, control, difference(ours, theirs), pairs[True, False], pairs[False, True], p_value, p_value
    )


def _outcomes(
    problems: Sequence[_Jobs], arm: str, succeeded: Callable[[Trial], bool] = lambda trial: trial.solved
) -> list[list[bool]]:
    return [[succeeded(job[arm]) for job in jobs] for jobs in problems]
