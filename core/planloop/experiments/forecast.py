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
from planloop.importing import counted
from planloop.language import build_prompt, unsuited

BYTES_PER_TOKEN = 3.3
TOKENS_PER_STEP = 12
FEEDBACK_TOKENS = 160
_PROBLEMS_MEASURED = 12


@dataclass(frozen=True)
class Forecast:
    """The most calls that the whole batch can make, and its tokens as far as its cap goes."""

    calls: int
    prompt_tokens: int
    completion_tokens: int


@lru_cache(maxsize=4)
def forecast(experiment: Experiment) -> Forecast:
    """From the real prompts of a spread of the problems. Raises `InputError` for an arm that cannot run."""
    problems = experiment.problems[:: math.ceil(len(experiment.problems) / _PROBLEMS_MEASURED)]
    jobs = list(product(problems, experiment.models, experiment.styles))
    sizes = [size for job in jobs for size in _call_sizes(PairedJob(experiment, *job, seed=0, id=""))]
    # Every job has the same calls.
    calls = len(sizes) // len(jobs) * experiment.job_count
    made = min(calls, experiment.max_calls or calls)
    return Forecast(calls, *(round(made * fmean(tokens)) for tokens in zip(*sizes, strict=True)))


def _call_sizes(job: PairedJob) -> Iterator[tuple[float, float]]:
    """The tokens of the prompt and of the answer, for each call of the job."""
    seen: set[str] = set()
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
            if (call := job.call(arm, past + 1, sample)) not in seen:
                seen.add(call)
                # The prompt grows by each earlier plan that is kept, and by the feedback on it.
                kept = {"none": 0, "last": min(past, 1), "all": past}[settings.history] if told else 0
                history = kept * min(plan, settings.max_tokens or plan) + max(kept, min(past, 1)) * told
                yield len(prompt.text.encode()) / BYTES_PER_TOKEN + history, settings.max_tokens or plan


def describe_size(experiment: Experiment) -> str:
    sizes = map(len, (experiment.problems, experiment.models, experiment.styles, experiment.seeds))
    jobs = " × ".join(map(counted, sizes, ("problem", "model", "style", "seed")))
    cap = f", capped at {experiment.max_calls:,}" if experiment.max_calls else ""
    cost, arms = forecast(experiment), ", ".join(arm.label for arm in experiment.arms if arm.planner == "model")
    size = f"At most {counted(cost.calls, 'call')}{cap}: {jobs}, with up to {counted(experiment.rounds, 'round')}"
    if all(model.model == "follower" for model in experiment.models):
        return f"{size} of {arms}. The follower takes no tokens."
    is_bounded = all(model.max_tokens for model in experiment.models)
    caveat = "" if is_bounded else " A model that reasons can write many times that, unless max_tokens is set."
    return (
        f"{size} of {arms}. If nothing is solved, that is about {_roughly(cost.prompt_tokens)} prompt tokens and "
        f"{_roughly(cost.completion_tokens)} answer tokens{' up to the cap' if cap else ''}.{caveat}"
    )


def _roughly(count: int) -> str:
    return f"{round(count, 2 - len(str(count))):,}"
