"""What a batch may cost before it starts: its calls exactly, and its tokens roughly, if no round solves anything."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from statistics import fmean

from planloop.errors import InputError
from planloop.experiments.config import Experiment
from planloop.experiments.jobs import PairedJob
from planloop.language import build_prompt, unsuited

BYTES_PER_TOKEN = 3.3
TOKENS_PER_STEP = 12
FEEDBACK_TOKENS = 160
_PROBLEMS_MEASURED = 12


@dataclass(frozen=True)
class Forecast:
    """The tokens are for the whole batch, or as far as its cap goes. `bounded` says that all answers have a limit."""

    calls: int
    prompt_tokens: int
    completion_tokens: int
    bounded: bool


def most_calls(experiment: Experiment) -> int:
    asked = [arm for arm in experiment.arms if arm.planner == "model"]
    first = {(arm.opening, sample) for arm in asked for sample in range(arm.samples)}
    return experiment.job_count * (len(first) + sum(arm.samples for arm in asked) * (experiment.rounds - 1))


@lru_cache(maxsize=4)
def forecast(experiment: Experiment) -> Forecast:
    """From the real prompts of a spread of the problems. Raises `InputError` for an arm that cannot run."""
    problems = experiment.problems[:: math.ceil(len(experiment.problems) / _PROBLEMS_MEASURED)]
    jobs = product(problems, experiment.models, experiment.styles)
    sizes = [size for job in jobs for size in _call_sizes(PairedJob(experiment, *job, seed=0, id=""))]
    calls = most_calls(experiment)
    made = min(calls, experiment.max_calls or calls)
    prompt, answer = (round(made * fmean(tokens)) for tokens in zip(*sizes, strict=True))
    return Forecast(calls, prompt, answer, all(model.max_tokens for model in experiment.models))


def _call_sizes(job: PairedJob) -> Iterator[tuple[float, float]]:
    """The tokens of the prompt and of the answer, for each call of the job."""
    counted: set[str] = set()
    for arm in (arm for arm in job.experiment.arms if arm.planner == "model"):
        try:
            task, settings = job.task(arm), job.settings(arm)
            if reason := unsuited(task, arm.feedback):
                raise InputError(reason)
            prompt = build_prompt(task, settings.style, settings.template, settings.example)
        except InputError as error:
            raise InputError(f"The arm {arm.label!r} cannot run with {job.model.label}. {error}") from None
        plan = TOKENS_PER_STEP * (job.problem.length or 3 * len(task.objects))
        told = 0 if arm.feedback == "none" else FEEDBACK_TOKENS
        for past, sample in product(range(job.experiment.rounds), range(arm.samples)):
            if (call := job.call(arm, past + 1, sample)) not in counted:
                counted.add(call)
                # The prompt grows by each earlier plan that is kept, and by the feedback on it.
                kept = {"none": 0, "last": min(past, 1), "all": past}[settings.history] if told else 0
                history = kept * min(plan, settings.max_tokens or plan) + max(kept, min(past, 1)) * told
                yield len(prompt.text.encode()) / BYTES_PER_TOKEN + history, settings.max_tokens or plan
