"""A person's way through a task, step by step: its stored form, and how it comes from a run or becomes one."""

import json
from dataclasses import dataclass, replace
from functools import cached_property

from planloop.errors import InputError
from planloop.loop import Run, run_of_plan, task_of
from planloop.planning.plan import Plan, Step
from planloop.planning.state import State
from planloop.planning.task import Task
from planloop.planning.world import World
from planloop.validation import Validation, validate


@dataclass(frozen=True)
class Play:
    """Steps that can all run. The first `at` lead to the present state; the others were undone, and can be redone.

    The first `borrowed` steps were taken over from a run, which `lender` describes. `hinted` is whether a hint has
    named a step.
    """

    task: Task
    steps: tuple[Step, ...] = ()
    at: int = 0
    borrowed: int = 0
    lender: str = ""
    hinted: bool = False

    @classmethod
    def along(cls, task: Task, steps: tuple[Step, ...], at: int, lender: str = "") -> "Play":
        """Takes over as many of the steps as can run, and stands after `at` of them."""
        ran = len(validate(task, Plan(steps)).states) - 1
        kept = tuple(Step(step.action, step.args) for step in steps[:ran])
        return cls(task, kept, borrowed=ran if lender else 0, lender=lender).go(at)

    @property
    def taken(self) -> tuple[Step, ...]:
        return self.steps[: self.at]

    @cached_property
    def validation(self) -> Validation:
        """The verdict on the steps taken."""
        return validate(self.task, Plan(self.taken))

    @cached_property
    def state(self) -> State:
        return self.validation.states[-1]

    def world(self) -> World:
        return World(self.task, self.state)

    def go(self, at: int) -> "Play":
        """Undoes or redoes steps until `at` are taken, or as near to that as there are."""
        return replace(self, at=max(0, min(at, len(self.steps))))

    def take(self, step: Step) -> "Play":
        """One more step, which must be able to run. The undone steps are forgotten, unless it is the first of them."""
        if self.steps[self.at : self.at + 1] == (step,):
            return self.go(self.at + 1)
        steps = (*self.taken, Step(step.action, step.args))
        return replace(self, steps=steps, at=len(steps), borrowed=min(self.borrowed, self.at))


def play_to_text(play: Play, subject: str) -> str:
    """The stored form. `subject` names what is played, so that the steps are not taken for another task's."""
    steps = [[step.action, *step.args] for step in play.steps]
    credit = {"borrowed": play.borrowed, "lender": play.lender, "hinted": play.hinted}
    return json.dumps({"subject": subject, "steps": steps, "at": play.at, **credit})


def play_from_text(task: Task, text: str, subject: str) -> Play | None:
    """The stored play, or None if it is of another subject. After an edit, the steps that still run are kept."""
    try:
        stored = json.loads(text)
        if stored["subject"] != subject:
            return None
        play = Play.along(task, tuple(Step(action, tuple(args)) for action, *args in stored["steps"]), stored["at"])
        borrowed = min(stored["borrowed"], len(play.steps))
        return replace(play, borrowed=borrowed, lender=str(stored["lender"]), hinted=bool(stored["hinted"]))
    except (ValueError, KeyError, TypeError):
        return None


def branch_from(run: Run, round: int, step: int, task: Task | None = None) -> Play:
    """A play that stands after `step` steps of that round, or as many as run. Later ones can be redone.

    `task` is the run's own by default.
    """
    task = task or task_of(run.task)
    if not run.iterations or task.temporal:
        return Play(task)
    if not 1 <= round <= len(run.iterations):
        raise InputError(f"This run has no round {round}: its last is round {len(run.iterations)}.")
    return Play.along(task, run.iterations[round - 1].plan.steps, step, f"round {round} of a run ({run.origin})")


def run_of(play: Play) -> Run:
    """The steps taken, as a person's answer. Its message says what help the person had."""
    if not play.at:
        raise InputError("Take a step first: the plan is empty.")
    run = run_of_plan(play.task, Plan(play.taken))
    helps = []
    if borrowed := min(play.borrowed, play.at):
        which = "Step 1 comes" if borrowed == 1 else f"Steps 1 to {borrowed} come"
        helps.append(f"{which} from {play.lender}.")
    if play.hinted:
        helps.append("The player was shown a next step by a hint.")
    return replace(run, title=f"Playground: {run.problem_name}", message=" ".join(helps))
