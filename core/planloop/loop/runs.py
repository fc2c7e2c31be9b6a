"""The ways in which a run comes about: new, made of one plan, forked from another, or played from a command."""

from collections.abc import Callable
from dataclasses import replace

from planloop.errors import InputError
from planloop.language import build_prompt, unsuited
from planloop.loop.analyses import QUICK, with_analyses
from planloop.loop.driver import Driver
from planloop.loop.judging import OwnStrategy, with_feedback
from planloop.loop.planners import Planner
from planloop.loop.records import PERSON, Fork, Origin, Reply, Run
from planloop.loop.registry import open_planner, origin_of
from planloop.loop.replay import ReplayPlanner
from planloop.loop.rounds import concluded, finish_round, judge_round
from planloop.loop.settings import Settings
from planloop.models import Completion, OnProgress, server_url
from planloop.parsing import parse_goal
from planloop.planning.plan import Plan
from planloop.planning.task import Task


def new_run(task: Task, settings: Settings, origin: Origin) -> Run:
    """A run with no rounds yet. A bad template or candidate goal is refused here, before anything is asked."""
    build_prompt(task, settings.style, settings.template, settings.example)
    if reason := unsuited(task, settings.feedback):
        raise InputError(reason)
    for goal in settings.goals:
        parse_goal(task, goal)
    return Run.of(task, settings, origin)


def run_of_plan(task: Task, plan: Plan | str, origin: Origin = PERSON) -> Run:
    """A plan, or the text of an answer, as a run of one round. That is how the stepper shows anything."""
    if isinstance(plan, Plan):
        plan = {"steps": str(plan) or "[]", "impossible": "There is no plan.", "missing": ""}[plan.kind]
    run = new_run(task, Settings("manual", max_iterations=1), origin)
    run = judge_round(task, run, [Reply(Completion(plan), origin, constrained=False, context_tokens=None)])
    return concluded(task, finish_round(task, run))


def fork_run(task: Task, run: Run, rounds: int, settings: Settings, origin: Origin, feedback: str | None = None) -> Run:
    """A new run that takes over the first `rounds` rounds. The last is told `feedback`, or the new strategy's."""
    fork = replace(new_run(task, settings, origin), fork=Fork(run.id, rounds))
    taken = [
        replace(past, feedback=past.logged.feedback) if past.logged and past.logged.feedback else past
        for past in with_analyses(run, QUICK, only=rounds).iterations[:rounds]
    ]
    if taken:
        last = with_feedback(task, replace(fork, iterations=tuple(taken[:-1])), taken[-1])
        edited = feedback is not None and feedback != last.feedback
        taken[-1] = replace(last, feedback=feedback if edited else last.feedback, feedback_edited=edited)
    return replace(fork, iterations=tuple(taken))


def play_new_run(
    task: Task,
    settings: Settings,
    save: Callable[[Run], None] = lambda _: None,
    *,
    planner: Planner | None = None,
    strategy: OwnStrategy | None = None,
    api_key_env: str | None = None,
    even_if_unsolvable: bool = False,
    on_progress: OnProgress | None = None,
    on_wait: Callable[[str], None] | None = None,
) -> Run:
    """Plays a new run to its end. Any key comes from the environment.

    Without a `planner`, the one that the settings name is opened.
    """
    if settings.planner == "openai":
        # The run records the server that is really called, also where the environment chose it.
        settings = replace(settings, base_url=server_url(settings.base_url, api_key_env))

    def open_it() -> Planner:
        opened = planner or open_planner(settings, api_key_env=api_key_env, on_progress=on_progress)
        return opened.applied_to(task, settings) if isinstance(opened, ReplayPlanner) else opened

    run = new_run(task, settings, planner.origin if planner else origin_of(settings))
    driver = Driver(open_it, save, strategy=strategy, on_wait=on_wait)
    return driver.play(task, run, even_if_unsolvable=even_if_unsolvable)
