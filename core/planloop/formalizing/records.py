"""What a formalization leaves behind. It is stored, so a field's name is part of the stored format."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from planloop.errors import Diagnostic
from planloop.language import language_of
from planloop.loop import Origin, Playable, task_of
from planloop.models import Completion
from planloop.planning.plan import Step
from planloop.planning.task import LanguageCode, Task, TaskSource

Status: TypeAlias = Literal["unchecked", "incomplete", "errors", "no-plan", "unknown", "has-plan"]
"""How a round ended. An "incomplete" reply was cut off, lacked a file, or held two versions of one."""

Outcome: TypeAlias = Literal[
    "running",
    "waiting",
    "solvable",
    "same-as-reference",
    "differs-from-reference",
    "undecided",
    "unsolvable",
    "unfinished",
    "error",
    "cancelled",
    "interrupted",
]
"""How a formalization stands. "solvable" says that the task has a plan, and not that it is what was described. The
next two are solvable too. An "undecided" task loads, but search did not settle it; an "unfinished" one does not load.
"""


@dataclass(frozen=True)
class Draft:
    """One round: a reply, the two files as they stand after it, and what was found in them.

    `verdict` and `warnings` are for the user. `doubts` are the warnings about a task with a plan that the model is
    told as well. `feedback` is what it is told, and None if nothing is left to ask. If the user objected, `objection`
    has their words, and `forbidden` the steps whose last should not be possible.
    """

    number: int
    completion: Completion
    origin: Origin
    domain_text: str
    problem_text: str
    status: Status = "unchecked"
    verdict: str = ""
    diagnostics: tuple[Diagnostic, ...] = ()
    plan: tuple[Step, ...] = ()
    warnings: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    feedback: str | None = None
    objection: str = ""
    forbidden: tuple[Step, ...] = ()

    @property
    def loads(self) -> bool:
        return self.status in ("no-plan", "unknown", "has-plan")


@dataclass(frozen=True, kw_only=True)
class Formalization(Playable):
    """A description, how it was put to a planner, and each round so far.

    `domain` is the given one, or empty if the model writes it. `phrases` only word the result for the user.
    `same` and `comparison` say how the result compares with the `reference`. They never reach the model.
    """

    description: str
    language: LanguageCode = "en"
    domain: str = ""
    phrases: str = ""
    reference: TaskSource | None = None
    iterations: tuple[Draft, ...] = ()
    outcome: Outcome = "running"  # type: ignore[assignment]
    same: bool | None = None
    comparison: str = ""
    accepted: bool = False

    @property
    def task_id(self) -> str:
        """The id of the task, under My tasks, that holds the files."""
        return self.id[:12]

    @property
    def result(self) -> Draft | None:
        """The last round that was checked, or None if a later reply has changed a file since."""
        for draft in reversed(self.iterations):
            if draft.status not in ("unchecked", "incomplete"):
                return draft if self.source_of(draft) == self.source_of(self.iterations[-1]) else None
        return None

    @property
    def task(self) -> Task | None:
        """The task as it stands, or None if its files do not load."""
        return task_of(self.source_of(self.result)) if self.result and self.result.loads else None

    def source_of(self, draft: Draft) -> TaskSource:
        return TaskSource(draft.domain_text, draft.problem_text, self.phrases)

    def say(self, key: str, /, **values: object) -> str:
        """A sentence of the catalogue, in the description's language."""
        return language_of(self.language).say(f"formalizing.{key}", **values)
