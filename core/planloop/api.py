"""The library's public functions, and the types that go with them. `planloop` hands these out by name."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Real
from os import PathLike
from typing import TYPE_CHECKING, Any, cast

from planloop import formalizing, modelling, parsing, reading, recognition, search, validation
from planloop.diagnosis import Edit as Edit
from planloop.errors import InputError
from planloop.errors import PlanLoopError as PlanLoopError
from planloop.formalizing import Formalization
from planloop.language import STYLES, Style, build_prompt, wording_of
from planloop.language.feedback import Explanation
from planloop.loop import FunctionPlanner, Run, make_settings, play_new_run, run_of_plan
from planloop.loop import Iteration as Iteration
from planloop.loop.settings import check_choice
from planloop.modelling import Fix, comparison
from planloop.modelling.comparison import Comparison
from planloop.planning.plan import Plan, Step
from planloop.planning.task import TOLERANCE, Task, TaskSource
from planloop.search import Reachability, Solution
from planloop.store import LOCAL_OWNER, Store
from planloop.validation import Validation

# These take long to import, so that is left to the functions that need them.
if TYPE_CHECKING:
    from pandas import DataFrame

    from planloop.experiments import ExperimentResult


def load_task(
    domain_path: str | PathLike[str],
    problem_path: str | PathLike[str],
    phrases: str | PathLike[str] | None = None,
    *,
    tolerance: float | None = None,
) -> Task:
    """Reads a PDDL domain and problem, and a phrasebook file if one is named. Raises `InputError`."""
    return parsing.load_task(domain_path, problem_path, phrases, _tolerance(tolerance))


def parse_task(
    domain_text: str, problem_text: str, phrases_text: str | None = None, *, tolerance: float | None = None
) -> Task:
    """As `load_task`, from the texts themselves."""
    texts = domain_text, problem_text, phrases_text or ""
    if not all(isinstance(text, str) for text in texts):
        raise InputError("parse_task takes the texts as strings. For files, use load_task.")
    return parsing.parse_task(TaskSource(*texts, _tolerance(tolerance)))


def prompt(task: Task, style: str = "both") -> str:
    """The text that a model is sent in the first round."""
    return build_prompt(_as_task(task), _style(style)).text


def read_plan(task: Task, text: str) -> Plan:
    """The final plan in the text of a plan file or a model's answer. `str(step)` is PDDL, such as "(stack a b)"."""
    if not isinstance(text, str):
        raise InputError(f"read_plan takes the plan's text as a string, not a {type(text).__name__}.")
    return reading.read_plan(_as_task(task), text)


def in_words(task: Task, plan: Iterable[Step]) -> str:
    """The plan's lines as the `words` prompt asks for them, without the markers. `read_plan` gives the plan back."""
    return wording_of(_as_task(task), "words").plan(_as_plan(plan))


def validate(task: Task, plan: Iterable[Step]) -> Validation:
    """Runs the plan. The result has `.valid`, `.feasible`, `.failed_step` (from 1, or None), `.cost` and `.states`."""
    return validation.validate(_as_task(task), _as_plan(plan))


def reachability(task: Task, plan: Iterable[Step], seconds: float = 2) -> list[Reachability]:
    """For each state of the plan's trace, whether the goal can be reached, and bounds on the remaining cost.

    `seconds` covers the whole trace. `.reachable` is None where the time did not settle it.
    """
    states = validate(task, plan).states
    return list(search.search_of(task).reachability(states, _amount("seconds", seconds)))


def solve(task: Task, optimal: bool = False, seconds: float = 10) -> Solution:
    """Searches for a plan. `.solvable` is True with a `.plan`, False by proof, and None if the time ran out."""
    return search.solve(_as_task(task), optimal=optimal, seconds=_amount("seconds", seconds))


def explain(task: Task, plan: Iterable[Step], style: str = "words") -> Explanation:
    """Why a plan fails: its smallest `.repair`, the `.edits` that make it, the kind of `.slip`, and a `.summary`."""
    return Explanation(_as_task(task), _as_plan(plan), style=_style(style))


def feedback(
    task: Task, plan: Iterable[Step], strategy: str | Callable[[Explanation], str] = "cause", style: str = "words"
) -> str:
    """What a model that answered with this plan would be told."""
    why = explain(task, plan, style)
    return strategy(why) if callable(strategy) else why.feedback(strategy)


def diagnose(task: Task, works: Iterable[Iterable[Step]] = (), fails: Iterable[Iterable[Step]] = ()) -> list[Fix]:
    """Small changes to the PDDL, best first, after which `works` are valid and each of `fails` ends in a step that
    cannot run. With neither, the changes that give an unsolvable task a plan.
    """
    return modelling.diagnose(_as_task(task), _as_plans("works", works), _as_plans("fails", fails))


def compare(task: Task, reference: Task, seconds: float = 10) -> Comparison:
    """Whether the task means the `.same` as the reference: True if proved, False with a `.witness`, or else None."""
    return comparison.compare(_as_task(task), _as_task(reference), _amount("seconds", seconds))


def recognize(task: Task, goals: Sequence[str], observations: Iterable[Step]) -> list[float]:
    """The probability of each goal, a PDDL formula, given steps that may have gaps or be unable to run."""
    if isinstance(goals, str):
        raise InputError("goals must be a list of PDDL formulas, not one string.")
    formulas = [parsing.parse_goal(_as_task(task), goal) for goal in goals]
    return recognition.recognize(_as_task(task), formulas, _as_plan(observations))


def formalize(
    description: str,
    model: str | Callable[[list[dict[str, str]]], str] | None = None,
    domain: str | PathLike[str] | Task | None = None,
    reference: Task | None = None,
    max_iterations: int | None = None,
    *,
    base_url: str | None = None,
    api_key_env: str | None = None,
    temperature: float | None = None,
    seed: int | None = None,
    max_tokens: int | None = None,
    reasoning_effort: str | None = None,
    save: bool = True,
) -> Formalization:
    """Has a model write PDDL for the description, and revise it until it has a plan. That does not make it right.

    With a `domain` (its text, its `Path`, or a task that has it), the model writes only the problem. The result is
    compared with any `reference`, of which the model is told nothing.
    """
    if not isinstance(description, str):
        raise InputError(f"formalize takes the description as a string, not a {type(description).__name__}.")
    given = None
    if isinstance(domain, PathLike):
        given = TaskSource(parsing.read_text(domain))
    elif isinstance(domain, str):
        given = TaskSource(domain)
    elif domain is not None:
        given = _as_task(domain).source
    settings = formalizing.settings_for(
        model,
        max_iterations,
        base_url=base_url,
        temperature=temperature,
        seed=seed,
        max_tokens=max_tokens,
        reasoning_effort=reasoning_effort,
    )
    store = Store()
    return formalizing.formalize(
        description,
        settings,
        lambda made: store.formalizations.save(made, LOCAL_OWNER) if save else None,
        given=given,
        reference=None if reference is None else _as_task(reference).source,
        planner=FunctionPlanner(model) if callable(model) else None,
        api_key_env=api_key_env,
    )


def refine(
    task: Task,
    model: str | Callable[[list[dict[str, str]]], str] | None = None,
    feedback: str | Callable[[Explanation], str] | None = None,
    max_iterations: int | None = None,
    *,
    base_url: str | None = None,
    api_key_env: str | None = None,
    style: str | None = None,
    history: str | None = None,
    temperature: float | None = None,
    seed: int | None = None,
    max_tokens: int | None = None,
    goals: Sequence[str] | None = None,
    constrain: bool = True,
    even_if_unsolvable: bool = False,
    reasoning_effort: str | None = None,
    extra: Mapping[str, Any] | None = None,
    silence_seconds: float | None = None,
    structured: bool | None = None,
    samples: int | None = None,
    until: str | None = None,
    template: str | None = None,
    example: str | None = None,
    save: bool = True,
) -> Run:
    """Runs the loop to its end, saving each round in the store unless `save` is False.

    `model` may be a function from messages to text, and `feedback` one from an `Explanation` to text. An option left
    as None takes the model's preset. A failure of a server in mid-run is the outcome "error". With `until="optimal"`
    the loop goes on while a cheaper plan is known; the run's `.best` is its cheapest valid round.
    """
    settings = make_settings(
        model,
        _as_task(task),
        feedback=feedback,
        max_iterations=max_iterations,
        base_url=base_url,
        style=style,
        history=history,
        temperature=temperature,
        seed=seed,
        max_tokens=max_tokens,
        goals=goals,
        constrain=constrain,
        reasoning_effort=reasoning_effort,
        extra=extra,
        silence_seconds=silence_seconds,
        structured=structured,
        samples=samples,
        until=until,
        template=template,
        example=example,
    )
    store = Store()
    if save:
        store.check()
    return play_new_run(
        task,
        settings,
        store.save if save else lambda _: None,
        planner=FunctionPlanner(model) if callable(model) else None,
        strategy=feedback if callable(feedback) else None,
        api_key_env=api_key_env,
        even_if_unsolvable=even_if_unsolvable,
    )


def experiment(config: str | PathLike[str] | Mapping[str, Any], *, max_calls: int | None = None) -> ExperimentResult:
    """Runs or resumes an experiment, from a config's file or a dict with the same keys, and reports on it.

    In a dict, a model or a feedback strategy may be a function. `max_calls` replaces the config's cap; 0 only reports.
    """
    from planloop.experiments import run_experiment

    return run_experiment(config, max_calls)


def runs(per: str = "run", **filters: str | int) -> DataFrame:
    """The store as a pandas table, oldest first, with a row for each "run" or for each "round".

    `filters` are those in the address of the Runs page: `runs(model="gpt-4", slip="wrong-order", position="1-5")`.
    """
    from planloop.store.frames import frame_of

    return frame_of(Store(), per, {name: str(value) for name, value in filters.items()})


def load_run(run_id: str) -> Run:
    """A stored run, by the id that `runs` or the app's address shows."""
    if not isinstance(run_id, str) or (run := Store().load(run_id)) is None:
        raise InputError(f"The store has no run {run_id!r}.")
    return run


def _stepper_html(result: Run | Explanation) -> str:
    from planloop.viewer import notebook_html

    return notebook_html(result if isinstance(result, Run) else run_of_plan(result.task, result.plan))


# Jupyter asks a result to draw itself. These classes lie below the viewer, so they are given that method here.
Run._repr_html_ = Explanation._repr_html_ = _stepper_html  # type: ignore[attr-defined]


def _amount(name: str, value: float) -> float:
    if not isinstance(value, Real | float) or not 0 <= value < math.inf:
        raise InputError(f"{name} must be a finite number of at least 0; {value!r} is not.")
    return float(value)


def _tolerance(value: float | None) -> float:
    return TOLERANCE if value is None else _amount("tolerance", value)


def _style(style: str) -> Style:
    check_choice("style", style, STYLES)
    return cast("Style", style)


def _as_task(task: object) -> Task:
    if not isinstance(task, Task):
        raise InputError(f"A task must come from load_task or parse_task; this {type(task).__name__} does not.")
    return task


def _as_plans(name: str, plans: object) -> list[Plan]:
    if isinstance(plans, Plan | str) or not isinstance(plans, Iterable):
        raise InputError(f"{name} takes a list of plans, as in {name}=[plan].")
    return [_as_plan(plan) for plan in plans]


def _as_plan(plan: object) -> Plan:
    """A plan that was read, or any selection of its steps, such as a slice."""
    if isinstance(plan, Plan):
        return plan
    if isinstance(plan, Iterable) and not isinstance(plan, str | bytes):
        steps = tuple(plan)
        if all(isinstance(step, Step) for step in steps):
            return Plan(steps)
    raise InputError(f"A plan and its steps must come from read_plan(task, text); this {type(plan).__name__} does not.")
