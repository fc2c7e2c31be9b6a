"""A plan as it was given, which may name actions and objects that do not exist."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from planloop.planning.domain import TimedLiteral
from planloop.planning.expressions import amount_text, bracketed

Span: TypeAlias = tuple[int, int]
"""The start and end of a slice of the text that was read."""

PlanKind: TypeAlias = Literal["steps", "impossible", "missing"]
"""An answer gives steps (perhaps none), or claims that no plan exists, or holds nothing that reads as a plan."""


@dataclass(frozen=True)
class Step:
    """An action applied to objects, and in a timed plan its start and duration, as far as they were given.

    A step whose `action` is empty is an instruction that matched no action: `text` says what it was.
    """

    action: str
    args: tuple[str, ...] = ()
    text: str = field(default="", compare=False)
    span: Span | None = field(default=None, compare=False)
    time: float | None = None
    duration: float | None = None

    @property
    def line(self) -> str:
        """The step as planners print it, such as "0.000: (drive t a b) [5.000]"."""
        start = "" if self.time is None else f"{_time_text(self.time)}: "
        return f"{start}{self}" + ("" if self.duration is None else f" [{_time_text(self.duration)}]")

    def __str__(self) -> str:
        return bracketed(self.action, *self.args) if self.action else self.text


def _time_text(time: float) -> str:
    whole, _, fraction = amount_text(time).partition(".")
    return f"{whole}.{fraction:0<3}"


class Happening(NamedTuple):
    """One change of state: an instantaneous step, the start or end of a durative one, or a timed literal.

    `step` counts from 1 in the plan as it was written. Without durations, a step's time is its number.
    """

    time: float
    step: int | None
    part: Literal["instant", "start", "end", "timed"] = "instant"
    literal: TimedLiteral | None = None


@dataclass(frozen=True)
class Ignored:
    """A part of an answer that might be taken for the plan, and why it was not."""

    span: Span
    reason: Literal["reasoning", "draft", "repeat", "after-end", "remark"]


Standing: TypeAlias = Literal[
    "chosen", "draft", "repeat", "counterexample", "supposition", "alternative", "commentary", "after-end"
]
"""What an answer's own words and layout make of a list of steps."""

Reason: TypeAlias = Literal["only", "marked", "final", "last", "kept", "preferred", "picked"]
"""Why one list of steps was taken as the plan."""

Doubt: TypeAlias = Literal["rival", "reordered", "joined", "contradicted", "prose"]
"""What is not sure about the plan as a whole. Only runs that were stored before format 3 have "reordered"."""

LineDoubt: TypeAlias = Literal["unread", "unused", "count", "guessed", "passed-over"]
"""What is not sure about one line."""

_DOUBTS: dict[Doubt | LineDoubt, str] = {
    "rival": "The answer has several lists of steps, and does not say which it means.",
    "reordered": "Only the objects' types showed the order of some arguments.",
    "joined": "Separate lists were joined into one plan.",
    "contradicted": "The answer gives steps, but does not stand by them as its plan.",
    "prose": "The steps were picked out of running text.",
    "unread": 'The line "{text}" could not be read as a step.',
    "unused": 'The line "{text}" names {word}, which no step on it uses.',
    "count": 'The line "{text}" speaks of repeating, but no step was repeated.',
    "guessed": 'The line "{text}" could also mean another step.',
    "passed-over": 'The line "{text}" may give a step that is not in the plan as it was read.',
}


@dataclass(frozen=True)
class DoubtfulLine:
    """A line as it was written, and the `word` on it that is in question, if there is one."""

    kind: LineDoubt
    text: str
    word: str = ""


@dataclass(frozen=True)
class CandidatePlan:
    """A list of steps in an answer, with the words that introduce it."""

    span: Span
    introduction: str
    length: int
    standing: Standing


@dataclass(frozen=True)
class Reading:
    """How a plan was read out of an answer. `candidates` is empty where there was nothing to choose between.

    `reason` is why the chosen one was taken. `reordered` are the steps, from 1, whose arguments were put in order.
    """

    candidates: tuple[CandidatePlan, ...] = ()
    reason: Reason = "only"
    reordered: tuple[int, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    lines: tuple[DoubtfulLine, ...] = ()

    @property
    def doubtful(self) -> bool:
        return bool(self.doubts or self.lines)

    @property
    def pick(self) -> Span | None:
        """The span of the candidate that a person picked."""
        chosen = (each.span for each in self.candidates if each.standing == "chosen")
        return next(chosen, None) if self.reason == "picked" else None


@dataclass(frozen=True)
class Plan:
    """Steps in the order in which they were written. `stamps` are their time stamps where the task has no time."""

    steps: tuple[Step, ...] = ()
    kind: PlanKind = "steps"
    ignored: tuple[Ignored, ...] = field(default=(), compare=False)
    reading: Reading = field(default=Reading(), compare=False)
    stamps: tuple[float, ...] = field(default=(), compare=False)

    @property
    def timed(self) -> bool:
        return any(step.time is not None for step in self.steps)

    @property
    def doubts(self) -> tuple[str, ...]:
        """A sentence for each choice that was not sure, and for each line that was not read or not wholly."""
        lines = (_DOUBTS[each.kind].format(text=each.text, word=each.word) for each in self.reading.lines)
        return (*(_DOUBTS[kind] for kind in self.reading.doubts), *lines)

    @property
    def unread(self) -> tuple[Step, ...]:
        """The steps that could not be read."""
        return tuple(step for step in self.steps if not step.action)

    def __iter__(self) -> Iterator[Step]:
        return iter(self.steps)

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, index: int) -> Step:
        return self.steps[index]

    def __str__(self) -> str:
        return "\n".join(step.line for step in self.steps)
