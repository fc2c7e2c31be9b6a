"""An experiment as jobs. A job is one problem, model, style and seed, with a run for each arm.

The ids are made of all that shapes an answer, and of nothing else. So a config may gain problems, models, arms,
seeds or rounds and keep its finished calls. The way that they are made is part of the stored format.
"""

import json
from dataclasses import dataclass, replace
from itertools import product

from planloop.experiments.arms import Arm
from planloop.experiments.config import Experiment, ModelChoice
from planloop.experiments.problems import BenchmarkProblem, worked_example
from planloop.experiments.renaming import renamed_twin
from planloop.language import Style
from planloop.loop import Fork, Origin, Outcome, Run, Settings, make_settings, new_run, origin_of, task_of
from planloop.planning.task import Task
from planloop.store import stable_id


@dataclass(frozen=True)
class PairedJob:
    """The runs that are compared with each other, one for each arm."""

    experiment: Experiment
    problem: BenchmarkProblem
    model: ModelChoice
    style: Style
    seed: int
    id: str

    def run_id(self, arm: Arm) -> str:
        return stable_id(self.id, arm.key)

    def call(self, arm: Arm, number: int, sample: int = 0) -> str:
        """The journal's name for a call of that round."""
        name = f"{self.id}/{arm.first_question}" if number == 1 else f"{self.id}/{arm.key}/{number}"
        return f"{name}#{sample}" if sample else name

    def task(self, arm: Arm, problem: BenchmarkProblem | None = None) -> Task:
        source = (problem or self.problem).source
        return task_of(renamed_twin(source) if arm.get("renamed") else source)

    def settings(self, arm: Arm) -> Settings:
        """Raises `InputError` where the arm's and the model's do not go together."""
        choices = self.model.model_dump(exclude={"label", "api_key_env"})
        choices |= {"style": self.style, "history": self.experiment.history, **dict(arm.changes)}
        choices["extra"] = json.loads(self.model.extra or "{}") | json.loads(arm.get("extra", "{}"))
        choices["history"] = arm.get("history", "none") if arm.feedback == "guided" else choices["history"]
        choices.pop("renamed", None)
        examples = self.experiment.examples_for(self.problem, choices.pop("examples", 0))
        worked = (worked_example(self.task(arm, example), choices["style"]) for example in examples)
        choices["example"] = "\n\n".join(filter(None, [choices.get("example"), *worked]))
        settings = make_settings(
            **choices,
            feedback=arm.feedback,
            arm=arm.label,
            max_iterations=self.experiment.rounds,
            seed=self.seed,
            analysis_seconds=self.experiment.analysis_seconds,
        )
        return settings if arm.planner == "model" else replace(settings, model=arm.planner, base_url=None)

    def new_run(self, arm: Arm) -> Run:
        """The run of a control that cannot plan is a fork, after round 1, of the model's."""
        settings = self.settings(arm)
        origin = origin_of(settings) if arm.planner == "model" else Origin(arm.planner)
        fork = Fork(self.run_id(arm.shadows), 1) if arm.shadows else None
        run = new_run(self.task(arm), settings, origin)
        return replace(run, id=self.run_id(arm), fork=fork, title=self.problem.title)


def jobs_of(experiment: Experiment) -> list[PairedJob]:
    """Problem by problem, so that a server can cache the prompt, and a part of the batch covers every model."""
    jobs = []
    for problem, model, style, seed in product(
        experiment.problems, experiment.models, experiment.styles, experiment.seeds
    ):
        loop = (style, seed, experiment.history, experiment.analysis_seconds)
        identity = stable_id(experiment.name, problem.identity, model.sampling, loop)
        jobs.append(PairedJob(experiment, problem, model, style, seed, identity))
    return jobs


def is_finished(run: Run, rounds: int) -> bool:
    """As `is_played_out`. A solved run that was still being asked for a cheaper plan can use further rounds."""
    goes_on = run.solved and run.iterations[-1].feedback is not None
    return is_played_out("waiting" if goes_on else run.outcome, len(run.iterations), rounds)


def is_played_out(outcome: Outcome, played: int, rounds: int) -> bool:
    """Whether a run with this outcome, after `played` rounds, needs no more."""
    if outcome in ("solved", "rightly-impossible", "unsolvable"):
        return True
    return played >= rounds and outcome != "interrupted"
