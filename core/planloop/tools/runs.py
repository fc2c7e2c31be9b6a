"""A run whose planner calls PlanLoop. It is an ordinary run that waits for each answer, as one by Any chat does."""

from dataclasses import replace

from typing_extensions import TypedDict

from planloop.errors import InputError
from planloop.language import CUSTOM, describe_verdict, wording_of
from planloop.loop import (
    BY_TOOLS,
    Driver,
    ManualPlanner,
    Origin,
    Run,
    Settings,
    Until,
    conversation_of,
    make_settings,
    play_new_run,
    task_of,
)
from planloop.loop.guidance import legal_steps
from planloop.parsing import parse_task
from planloop.paths import app_address
from planloop.planning.expressions import amount_text
from planloop.planning.plan import Plan
from planloop.planning.task import TaskSource
from planloop.reading import read_plan
from planloop.store import Store
from planloop.tools.checking import NAMES, capped, require_texts
from planloop.validation import validate

_MOST_LISTED = 200
_LONGEST_NAME = 80
_LONGEST_ANSWER = 1_000_000


class Started(TypedDict):
    run: str
    prompt: str
    address: str
    note: str


class Judged(TypedDict):
    valid: bool
    feedback: str
    over: bool
    rounds_left: int


class Tried(TypedDict):
    steps_run: int
    verdict: str
    state: list[str]
    possible_steps: list[str]


def start_run(
    domain: str, problem: str, strategy: str = Settings.feedback, model: str = "", until: Until = "valid"
) -> Started:
    """Start solving a task, given the texts of its PDDL files. `model` is your name. Leave `strategy`, the kind of
    feedback, alone unless the user names one. With until="optimal", the run goes on while a cheaper plan is known.
    """
    require_texts(domain=domain, problem=problem)
    task = parse_task(TaskSource(domain, problem), NAMES)
    if CUSTOM in strategy:
        raise InputError("A strategy cannot be a function here. Leave it out, or name a built-in one.")
    settings = make_settings(BY_TOOLS, task, feedback=strategy, until=until)
    # The name is only what the caller says, so the label keeps it apart from a model that PlanLoop called.
    name = " ".join(model.split())[:_LONGEST_NAME] or "a chat app"
    run = play_new_run(task, settings, Store().save, planner=ManualPlanner(origin=Origin("live", f"{name} (MCP)")))
    if run.outcome == "unsolvable":
        raise InputError(f"No run was started. {run.message} Call check_pddl for the reason and for fixes.")
    return {
        "run": run.id,
        "prompt": "\n\n".join(message.content for message in conversation_of(task, run).messages()),
        "address": f"{app_address()}?run={run.id}",
        "note": "The user can watch at this address while `planloop app` is running. Answer with submit_plan.",
    }


def submit_plan(run: str, plan: str | list[str]) -> Judged:
    """Give your answer to the run's prompt or latest feedback, one step to a line. It uses up a round."""
    answer = plan if isinstance(plan, str) else "\n".join(plan)
    if not answer.strip():
        raise InputError("The plan is empty. Give its steps, one to a line, or say that there is no plan.")
    if len(answer) > _LONGEST_ANSWER:
        raise InputError(f"An answer has at most {_LONGEST_ANSWER:,} characters. Give only the plan's steps.")
    before = _open_run(run)
    driver = Driver(lambda: ManualPlanner([answer], before.origin), Store().save)
    after = driver.play(task_of(before.task), before, even_if_unsolvable=True)
    if len(after.iterations) == len(before.iterations) or after.outcome == "error":
        raise InputError(f"The answer got no feedback. {after.message}")
    last, is_over = after.iterations[-1], after.outcome != "waiting"
    sentences = [last.verdict.message if last.feedback is None else last.feedback]
    if is_over:
        sentences += [after.message, "The run is over: submit no more to it."]
    return {
        "valid": last.valid,
        "feedback": "\n".join(filter(None, sentences)),
        "over": is_over,
        "rounds_left": 0 if is_over else after.settings.max_iterations - last.number,
    }


def try_steps(run: str, steps: str | list[str] = "") -> Tried:
    """Run steps from the initial state, and see the state after them and the steps that can run there.
    It uses no round, but your next answer is labelled as aided.
    """
    record, text = _open_run(run), steps if isinstance(steps, str) else "\n".join(steps)
    task = task_of(record.task)
    plan = read_plan(task, text) if text.strip() else Plan()
    if plan.kind != "steps":
        raise InputError("No steps were found. Write one to a line, as the prompt asks, or none for the initial state.")
    validation = validate(task, plan)
    state = validation.states[-1]
    facts = sorted(str(fact) for fact in state if fact.predicate not in task.static_predicates)
    values = sorted(f"(= {term} {amount_text(value)})" for term, value in state.values.items())
    possible = [str(step) for step in legal_steps(task, state)]
    Store().save(replace(record, tried_steps=True))
    return {
        "steps_run": validation.ran,
        "verdict": " ".join([describe_verdict(wording_of(task, "pddl"), validation), *plan.doubts]),
        "state": capped([*values, *facts], _MOST_LISTED),
        "possible_steps": capped(possible, _MOST_LISTED),
    }


def _open_run(run_id: str) -> Run:
    """The tools reach only the runs that they started, and not the rest of the user's store."""
    run = Store().load(run_id.strip())
    if run is None or run.settings.model != BY_TOOLS:
        raise InputError("There is no such run. Pass the `run` that start_run gave, or start another.")
    if run.outcome == "running":
        raise InputError("The run's last answer is still being judged. Try again in a moment.")
    if run.outcome not in ("waiting", "interrupted", "cancelled", "error"):
        raise InputError(f"This run is over ({run.outcome}). Call start_run for another.")
    return run
