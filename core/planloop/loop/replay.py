"""Stored answers, given again in order. Everything else about the run is computed afresh."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from planloop.errors import InputError
from planloop.loop.export import MAX_EXPORT_BYTES, run_from_json
from planloop.loop.planners import NoAnswerError, Turn
from planloop.loop.records import Origin, Run
from planloop.loop.settings import Settings
from planloop.models import Completion
from planloop.parsing import domain_text, parse_task, problem_text, read_text
from planloop.planning import Task


class ReplayPlanner:
    """`constrained` says how the answers were made, so that the record names the same aids.

    `recorded` is the run that they were given in, if they come from one.
    """

    context_tokens = None

    def __init__(
        self, answers: Sequence[Completion], origin: Origin, *, constrained: bool = False, recorded: Run | None = None
    ) -> None:
        self.answers = answers
        self.origin = origin
        self.constrained = constrained
        self.recorded = recorded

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
        return cls([Completion(answer) for answer in _answer_list(text, name)], Origin("recording", name))

    @classmethod
    def of_file(cls, name: str) -> "ReplayPlanner":
        if not name:
            raise InputError("A replay needs its file: write replay:FILE.")
        path = Path(name).expanduser()
        return cls.of_text(read_text(path, max_bytes=MAX_EXPORT_BYTES), path.name)

    def applied_to(self, task: Task, settings: Settings) -> "ReplayPlanner":
        """The planner for this run. Its origin says so if the answers were given to another question."""
        if self.recorded is None or not (remark := _mismatch(self.recorded, task, settings)):
            return self
        return ReplayPlanner(self.answers, _with_remark(self.origin, remark), constrained=self.constrained)

    def answer(self, turn: Turn) -> Completion:
        if turn.number > len(self.answers):
            raise NoAnswerError(f"The recording has no answer for round {turn.number}.")
        return self.answers[turn.number - 1]


def _with_remark(origin: Origin, remark: str) -> Origin:
    return replace(origin, name=f"{origin.name}, {remark}" if origin.name else remark)


def _mismatch(recorded: Run, task: Task, settings: Settings) -> str | None:
    if not _is_about(recorded, task):
        return "answers to another task"
    # Under `guided` an answer continues the kept steps; under any other strategy it is a whole plan.
    if (recorded.settings.feedback == "guided") != (settings.feedback == "guided"):
        return "answers to other prompts"
    return None


def _is_about(run: Run, task: Task) -> bool:
    """Whether the run was on this task, apart from comments, layout and phrases."""
    try:
        theirs = parse_task(replace(run.task, phrases=""), stored=True)
    except InputError:
        return False
    same_domain = domain_text(theirs.domain) == domain_text(task.domain)
    return same_domain and problem_text(theirs.problem) == problem_text(task.problem)


def _answer_list(text: str, name: str) -> list[str]:
    expected = "a JSON list of answers, each a string, or an exported run"
    try:
        answers = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not JSON ({error}). A replay file is {expected}.") from None
    if not answers or not isinstance(answers, list) or not all(isinstance(answer, str) for answer in answers):
        raise InputError(f"{name} must hold {expected}.")
    return answers
