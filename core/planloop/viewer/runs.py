"""A run and its rounds as the stepper's data."""

import re
from functools import lru_cache

from planloop.diagnosis import Analysis
from planloop.language import wording_of
from planloop.loop import Aid, Iteration, Outcome, Run, task_of
from planloop.loop.improving import with_rating
from planloop.planning.plan import Plan
from planloop.planning.task import Task
from planloop.validation import Shortfall, Validation, validate
from planloop.viewer.analyses import view_analysis
from planloop.viewer.comparisons import compare
from planloop.viewer.data import Data, Numbering, Tone
from planloop.viewer.exchanges import view_answer, view_call, view_feedback
from planloop.viewer.traces import view_trace
from planloop.viewer.verdicts import view_reasons, view_verdict

_MAX_UNCHANGING_FACTS = 300

_OUTCOMES: dict[Outcome, tuple[Tone, str]] = {
    "running": ("neutral", "Running"),
    "waiting": ("neutral", "Waiting for an answer"),
    "solved": ("good", "Solved in round {rounds}"),
    "rightly-impossible": ("good", "Rightly called impossible"),
    "unsolved": ("bad", "Not solved"),
    "unsolvable": ("warn", "The task has no plan"),
    "unreadable": ("warn", "No fully readable answer"),
    "truncated": ("warn", "No complete answer"),
    "error": ("warn", "Stopped by an error"),
    "cancelled": ("neutral", "Stopped"),
    "interrupted": ("warn", "Interrupted"),
}
_ASSISTED = (
    "A search picks the steps to keep and lists the legal ones, so it does much of the work. "
    "The result says little about the planner."
)
_AIDS: dict[Aid, str] = {
    "well-formed": "The answer could hold only well-formed steps.",
    "legal-first-step": "Its first step could only be a legal one.",
    "cut": "It was cut off at the first step that could not run, or once the goal held.",
    "kept-prefix": "The steps marked as kept come from earlier rounds.",
    "tried-steps": "Before this answer the model tried steps out, and saw their states and the legal steps.",
}


def view_run(run: Run) -> Data:
    """Plans are validated again for their traces; the analysis is the stored one. Parts are cached: do not change them.

    `start` is the task as a round with no steps. Messages repeat from round to round, so they index `texts`.
    """
    task = task_of(run.task)
    texts: Numbering[str] = Numbering()
    rounds = _view_rounds(task, run, texts)
    tone, outcome = _OUTCOMES[run.outcome]
    if run.solved and run.settings.until == "optimal":
        outcome = "Best plan in round {rounds}"
    live, by_hand = run.outcome in ("running", "waiting"), run.origin.kind == "person"
    name = f"{run.domain_name} · {run.problem_name}"
    return {
        "id": run.id,
        "title": run.title or name,
        "task": name,
        "fileName": file_name(run),
        "origin": f"{run.origin}, after round {run.fork.rounds} of another run" if run.fork else str(run.origin),
        "assisted": _ASSISTED if run.assisted else None,
        "outcome": {"tone": tone, "text": outcome.format(rounds=run.best and run.best.number)},
        "single": len(rounds) == run.settings.max_iterations == 1,
        "message": run.message,
        "live": live,
        "running": run.outcome == "running",
        "byHand": by_hand,
        "opensAt": len(rounds) if live or by_hand else run.fork.rounds + 1 if run.fork else 1,
        "pending": f"{len(rounds) + 1} …" if live else None,
        "sources": {"domain": run.task.domain, "problem": run.task.problem},
        "unchanging": _unchanging_facts(task),
        "start": _view_start(task),
        "rounds": rounds,
        "texts": list(texts),
    }


def file_name(run: Run) -> str:
    """The start of the name of whatever is saved from a run."""
    return re.sub(r"[^\w-]+", "-", run.problem_name[:60], flags=re.ASCII).strip("-") or "plan"


def _view_rounds(task: Task, run: Run, texts: Numbering[str]) -> list[Data]:
    rounds: list[Data] = []
    earlier: list[tuple[Iteration, Validation]] = []
    for iteration in run.iterations:
        # Another round may hold a cheaper plan than the search for this one found.
        rated = with_rating(task, iteration, run.iterations) if iteration.analysis.optimality else iteration
        plan, validation = _view_plan(task, iteration.plan, str(iteration.plan), rated.analysis)
        comparisons = [compare(then, iteration, old, validation) for then, old in earlier]
        record = _view_record(run, iteration, texts)
        rounds.append(plan | view_verdict(iteration, plan) | record | {"comparisons": comparisons})
        earlier.append((iteration, validation))
    return rounds


def _view_record(run: Run, iteration: Iteration, texts: Numbering[str]) -> Data:
    aids = [_AIDS[aid] for aid in iteration.aids]
    if iteration.samples:
        aids.append(f"The validator picked this answer as the best of {len(iteration.samples) + 1}.")
    return {
        "number": iteration.number,
        "kept": iteration.kept,
        "aids": aids,
        "answer": view_answer(iteration),
        "feedback": view_feedback(run, iteration),
        "messages": [{"role": turn.role, "text": texts[turn.content]} for turn in iteration.messages],
        "call": view_call(run, iteration),
    }


@lru_cache(maxsize=16)
def _unchanging_facts(task: Task) -> Data:
    wording, problem = wording_of(task, "words"), task.problem
    facts = [fact for fact in problem.init if fact.predicate in task.static_predicates]
    values = [(term, value) for term, value in problem.values.items() if term.function not in task.fluents]
    shown = [wording.value(*each) for each in values[:_MAX_UNCHANGING_FACTS]]
    shown += [wording.fact(fact) for fact in facts[: _MAX_UNCHANGING_FACTS - len(shown)]]
    return {"facts": shown, "count": len(facts) + len(values)}


@lru_cache(maxsize=16)
def _view_start(task: Task) -> Data:
    """What there is to show before any answer, and before a class has guessed."""
    trace = view_trace(wording_of(task, "words"), validate(task, Plan(kind="missing")))
    return {**trace, "number": 0, "hasPlan": False, "aids": [], "causeStep": None}


@lru_cache(maxsize=128)
def _view_plan(task: Task, plan: Plan, _text: str, analysis: Analysis) -> tuple[Data, Validation]:
    """The costly part of a round. The plan's text is in the cache's key, as unread steps all compare equal."""
    wording, validation = wording_of(task, "words"), validate(task, plan)
    data = view_trace(wording, validation, [cause for cause in analysis.causes if isinstance(cause, Shortfall)])
    return data | view_analysis(wording, validation, analysis) | view_reasons(wording, validation, analysis), validation
