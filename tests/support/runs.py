"""Bundled tasks, and runs on them from given answers."""

import planloop
from planloop.loop import Driver, Origin, ReplayPlanner, make_settings, new_run
from planloop.models import Completion
from planloop.paths import app_folder

DOMAINS = app_folder() / "domains"

SUSSMAN_SOLUTION = "(unstack c a)\n(put-down c)\n(pick-up b)\n(stack b c)\n(pick-up a)\n(stack a b)"
SUSSMAN_BLOCKED = "(unstack c a)\n(put-down c)\n(pick-up a)\n(stack a b)\n(pick-up b)\n(stack b c)"
SUSSMAN_HALF_DONE = "(pick-up b)\n(stack b c)"


def task_files(domain="blocksworld", problem="03-sussman"):
    """The paths of a bundled domain, problem and phrasebook."""
    folder = DOMAINS / domain
    return folder / "domain.pddl", folder / "problems" / f"{problem}.pddl", folder / "phrases.toml"


def bundled_task(domain="blocksworld", problem="03-sussman"):
    return planloop.load_task(*task_files(domain, problem))


def play(planner, task=None, *, even_if_unsolvable=False, **choices):
    """The finished run of a planner, on the Sussman anomaly unless a task is given."""
    task = task or bundled_task()
    run = new_run(task, make_settings("manual", **choices), planner.origin)
    return Driver(lambda: planner).play(task, run, even_if_unsolvable=even_if_unsolvable)


def replayed(answers, task=None, **choices):
    """The finished run of written answers, each a text or a Completion."""
    completions = [Completion(answer) if isinstance(answer, str) else answer for answer in answers]
    return play(ReplayPlanner(completions, Origin("written")), task, **choices)
