"""Stored answers, given again in order. Everything else about the run is computed afresh."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from planloop.errors import InputError
from planloop.language import CUSTOM
from planloop.loop.export import MAX_EXPORT_BYTES, run_from_json
from planloop.loop.planners import NoAnswerError, Planner, Turn
from planloop.loop.records import Origin, Run
from planloop.loop.settings import Settings
from planloop.models import Completion
from planloop.parsing import parse_task, read_text
from planloop.planning.task import Task


@dataclass
class ReplayPlanner(Planner):
    """Gives stored answers in order. `recorded` is the run that they come from, if any.

    `constrained` says that a grammar was in force when they were written, so that the replay names the same aids.
    """

    answers: Sequence[Completion]
    origin: Origin
    constrained: bool = False
    recorded: Run | None = None

    @classmethod
    def of_run(cls, run: Run) -> "ReplayPlanner":
        origin = Origin("recording", run.origin.name) if run.origin.kind == "live" else run.origin
        if run.fork and run.fork.rounds:
            origin = _with_remark(origin, f"after round {run.fork.rounds} of another run")
        constrained = any("well-formed" in iteration.aids for iteration in run.iterations)
        answers = [iteration.completion for iteration in run.iterations]
        return cls(answers, origin, constrained=constrained, recorded=run)

    @classmethod
    def of_text(cls, text: str, name: str) -> "ReplayPlanner":
        """From a JSON list of strings, or an exported run. `name` is the file's."""
        if text.lstrip().startswith("{"):
            return cls.of_run(run_from_json(text, name))
        expected = "a JSON list of answers, each a string, or an exported run"
        try:
            answers = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{name} is not JSON ({error}). A replay file is {expected}.") from None
        if not answers or not isinstance(answers, list) or not all(isinstance(answer, str) for answer in answers):
            raise InputError(f"{name} must hold {expected}.")
        return cls([Completion(answer) for answer in answers], Origin("recording", name))

    @classmethod
    def of_file(cls, name: str) -> "ReplayPlanner":
        if not name:
            raise InputError("A replay needs its file: write replay:FILE.")
        path = Path(name).expanduser()
        return cls.of_text(read_text(path, max_bytes=MAX_EXPORT_BYTES), path.name)

    def applied_to(self, task: Task, settings: Settings) -> "ReplayPlanner":
        """The planner for this run. Its origin says so if the answers were given to another question."""
        if self.recorded and not _is_about(self.recorded, task):
            return replace(self, origin=_with_remark(self.origin, "answers to another task"))
        # Under `guided` an answer continues the kept steps; under any other strategy it is a whole plan.
        if self.recorded and (self.recorded.settings.feedback == "guided") != (settings.feedback == "guided"):
            return replace(self, origin=_with_remark(self.origin, "answers to other prompts"))
        return self

    def answer(self, turn: Turn) -> Completion:
        if turn.number > len(self.answers):
            raise NoAnswerError(f"The recording has no answer for round {turn.number}.")
        return self.answers[turn.number - 1]


def replay_settings(recorded: Run, model: str) -> Settings:
    """The run's own settings, since an answer under `guided` continues the kept steps and means nothing without them.

    A replay belongs to no experiment, and a caller's own strategy is not in the file.
    """
    feedback = "cause" if recorded.settings.feedback.startswith(CUSTOM) else recorded.settings.feedback
    return replace(recorded.settings, model=model, base_url=None, feedback=feedback, arm="")


def _with_remark(origin: Origin, remark: str) -> Origin:
    return replace(origin, name=f"{origin.name}, {remark}" if origin.name else remark)


def _is_about(run: Run, task: Task) -> bool:
    """Whether the run was on this task, apart from comments, layout and phrases."""
    try:
        theirs = parse_task(replace(run.task, phrases=""), stored=True)
    except InputError:
        return False
    return (theirs.domain, theirs.problem) == (task.domain, task.problem)
