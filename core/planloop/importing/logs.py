"""What a log holds, whatever its format: runs that are not judged yet. A `place` reads like "row 7" or "line 3"."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import takewhile

from planloop.errors import InputError
from planloop.loop import Iteration, Logged, Origin, Run, Settings
from planloop.loop.records import Verdict
from planloop.models import Completion, Message
from planloop.planning.plan import Plan
from planloop.planning.task import TaskSource
from planloop.store import Annotation

UNJUDGED = Iteration(
    0, (), Completion(""), Plan(kind="missing"), Verdict("unreadable", False, None, 0, ""), logged=Logged()
)
"""A logged round, before its answer is put in."""


@dataclass(frozen=True)
class Entry:
    """One run of a log. Each part of its task is a text or the name of a file, and the `prompt` may spell it out.

    `name` and `strategy` are the log's own words for it. Only an `exported` run has a collection and an experiment.
    """

    place: str
    run: Run
    name: str = ""
    strategy: str = ""
    prompt: str = ""
    annotation: Annotation = field(default_factory=Annotation)
    exported: bool = False
    collection: str | None = None
    experiment: str = ""


@dataclass(frozen=True)
class BadRow:
    place: str
    cause: str

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


@dataclass(frozen=True)
class Log:
    """`fields` gives the column from which each field was read. `fingerprint` stands for the file's name and text."""

    name: str
    fingerprint: str = ""
    entries: list[Entry] = field(default_factory=list)
    bad_rows: list[BadRow] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)

    def copy(self) -> "Log":
        return Log(self.name, self.fingerprint, [*self.entries], [*self.bad_rows], [*self.warnings], {**self.fields})

    def mark(self, place: str) -> str:
        """What the store knows a row by, so that the same file finds its own runs again."""
        return f"{self.fingerprint}/{place}"

    @contextmanager
    def row(self, place: str) -> Iterator[None]:
        """Surrounds the work on one row. An `InputError` makes it a bad row, and the others go on."""
        try:
            yield
        except InputError as error:
            faults = (each for each in error.diagnostics if each.severity == "error")
            self.bad_rows.append(BadRow(place, str(next(faults, error))))


def logged_run(
    task: TaskSource, rounds: Sequence[Iteration], model: str, error: str, temperature: float | None, seed: int | None
) -> Run:
    """`error` says why the call after the last round gave no answer. The strategy is what PlanLoop would have used."""
    settings = Settings("replay", temperature=temperature, seed=seed, max_iterations=max(1, len(rounds)))
    run = Run(task=task, domain_name="", problem_name="", settings=settings, origin=Origin("recording", model))
    timed = tuple(replace(each, seconds=each.completion.seconds) for each in rounds)
    return replace(run, iterations=timed, outcome="error" if error else "unsolved", message=error)


def rounds_in(messages: tuple[Message, ...]) -> list[Iteration]:
    """Each assistant message is a round, and what follows it is its feedback."""
    rounds = []
    for index, message in enumerate(messages):
        if message.role == "assistant":
            replies = takewhile(lambda later: later.role != "assistant", messages[index + 1 :])
            feedback = "\n\n".join(reply.content for reply in replies)
            answered = replace(UNJUDGED, completion=Completion(message.content), messages=messages[:index])
            rounds.append(replace(answered, logged=Logged(None, feedback or None)))
    return rounds


def feedback_in(logged_round: Iteration) -> str | None:
    return logged_round.logged.feedback if logged_round.logged else None


def answers_of(run: Run) -> list[str]:
    return [each.completion.text for each in run.iterations]


def listed(names: Sequence[str], most: int = 5, between: str = ", ") -> str:
    """Such as "a, b and 7 more"."""
    more = len(names) - most
    return between.join(names[:most]) + (f" and {more:,} more" if more > 0 else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
