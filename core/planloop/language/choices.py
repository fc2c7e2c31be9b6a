"""The ways to put a task to a model, and the strategies for telling it what went wrong."""

from collections.abc import Mapping
from typing import Literal, TypeAlias

from planloop.errors import InputError
from planloop.planning.task import Task

Style: TypeAlias = Literal["words", "pddl", "both"]

STYLES: Mapping[Style, str] = {
    "words": "Sentences only. The shortest prompt; the model answers in words.",
    "pddl": "PDDL only. The model answers in PDDL steps.",
    "both": "Each part in PDDL and in sentences. The model answers in PDDL steps.",
}

Strategy: TypeAlias = str
"""A strategy's name; or names of strategies and parts, joined by "+"; or "custom:" and the name of a function."""

CUSTOM = "custom:"

Disclosure: TypeAlias = Literal["nothing", "verdict", "failure", "state", "cause", "distance", "solution", "unknown"]

DISCLOSURES: Mapping[Disclosure, str] = {
    "nothing": "nothing",
    "verdict": "the verdict",
    "failure": "the failure",
    "state": "the state",
    "cause": "the cause",
    "distance": "the distance to the goal",
    "solution": "part of a solution",
    "unknown": "what is not declared",
}
"""What feedback can give away, from the least to the most."""


_PLAIN_PARTS: Mapping[str, Disclosure] = {
    "verdict": "verdict",  # That the plan is invalid.
    "failure": "failure",  # The first step that fails and what it lacks, or the unmet goals.
    "instead": "state",  # The failure, with what holds in place of each condition.
    "rules": "failure",  # A rule that several steps break, as if each step had run.
    "later-failures": "failure",  # Later failures, as if each step had run.
}
_SEARCHED_PARTS: Mapping[str, Disclosure] = {
    "dead-end": "distance",  # The point of no return.
    "goal-order": "cause",  # Goals that are reached too soon, or undone and never restored.
    "blame": "cause",  # Why each condition is unmet, where a small repair bears that out.
    "first-edit": "solution",  # Where a small repair's first edit lies, and its kind.
    "distance": "distance",  # The distance to the goal after each step.
    "detours": "distance",  # Detours that the smallest repair removes, and a state met twice.
    "heading": "cause",  # Another goal that the plan seems to pursue.
    "landmarks": "distance",  # Facts that any way on must make true.
}
PARTS = {**_PLAIN_PARTS, **_SEARCHED_PARTS}
"""The parts of feedback in the order of telling, and what each reveals. Any searched part tells if there is no plan."""

_STATE = ("verdict", "failure", "instead", "rules")
_CAUSE = (*_STATE, "goal-order", "blame")
_NAMED: Mapping[str, tuple[str, ...]] = {
    "none": (),
    "binary": ("verdict",),
    "first-error": ("verdict", "failure"),
    "all-errors": ("verdict", "failure", "later-failures"),
    "state": _STATE,
    "slip": (*_STATE, "first-edit"),
    "cause": _CAUSE,
    "recognizer": (*_CAUSE, "dead-end", "distance", "detours", "heading", "landmarks"),
}

STRATEGIES: Mapping[Strategy, str] = {
    "none": "No feedback: the model is just asked again. The control; it needs a temperature above zero.",
    "binary": "Says only that the plan is invalid.",
    "first-error": "Names the first step that fails and what it lacks, or the goals that are not met.",
    "all-errors": "Names the later failures too, going on as if each step had run.",
    "state": "The first error, what holds instead, and a rule that several steps break. No search is behind it.",
    "slip": "The state, plus where the smallest repair's first edit lies and of what kind, never the step itself.",
    "cause": "The state, plus the step at fault where a smallest repair changes it, and the order that goals need.",
    "recognizer": "The cause, plus dead ends, detours, the distance to the goal and the goal that the plan pursues.",
    "guided": "Assisted: keeps the best start of the plan, and shows the state after it and the legal actions.",
}

_IDLE_WITH_NUMBERS = ("heading", "landmarks")
_IDLE_WITH_TIME = ("goal-order", "distance", "detours", *_IDLE_WITH_NUMBERS)


def check_strategy(strategy: object) -> None:
    """Raises `InputError` for anything but a `Strategy`."""
    if not isinstance(strategy, str) or not (strategy.startswith(CUSTOM) or reveals(strategy) != "unknown"):
        raise InputError(
            f"feedback must be one of {', '.join(STRATEGIES)}; {strategy!r} is not. "
            f'All but guided can be joined by "+" with any of these parts: {", ".join(PARTS)}.'
        )


def parts_of(strategy: Strategy) -> tuple[str, ...]:
    """In the order in which they are told. `guided` and a custom strategy have none."""
    chosen = {part for name in strategy.split("+") for part in _NAMED.get(name, (name,))}
    return tuple(part for part in PARTS if part in chosen)


def reveals(strategy: Strategy) -> Disclosure:
    """The most that any of its parts gives away. That of a custom strategy, or of an imported log's, is unknown."""
    if strategy == "guided":
        return "solution"
    if not all(name in _NAMED or name in PARTS for name in strategy.split("+")):
        return "unknown"
    return max((PARTS[part] for part in parts_of(strategy)), key=list(DISCLOSURES).index, default="nothing")


def describe_reveals(strategy: Strategy) -> str:
    """Words to follow "reveals"."""
    return DISCLOSURES[reveals(strategy)]


def uses_search(strategy: Strategy) -> bool:
    """Whether search is, or may be, behind its words. A gain then counts only over the goal-blind follower's."""
    return reveals(strategy) in ("solution", "unknown") or any(part in _SEARCHED_PARTS for part in parts_of(strategy))


def unsuited(task: Task, strategy: Strategy) -> str | None:
    """Why the strategy cannot run on the task, or None if it can."""
    if task.temporal and strategy == "guided":
        return 'Feedback "guided" keeps the first steps of a plan, and timed steps overlap. Use "cause" or "slip".'
    return None


def caveat(task: Task, strategy: Strategy) -> str | None:
    """Which of the strategy's parts have nothing to say about a task with numbers or time."""
    idle = _IDLE_WITH_TIME if task.temporal else _IDLE_WITH_NUMBERS if task.numeric else ()
    if silent := [part for part in parts_of(strategy) if part in idle]:
        return f"On a task with {'time' if task.temporal else 'numbers'}, these parts say nothing: {', '.join(silent)}."
    return unsuited(task, strategy)
