"""What a run leaves behind. These are stored and exported, so a field's name is part of the stored format."""

import uuid
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import lru_cache
from typing import Literal, Protocol, TypeAlias

from planloop.diagnosis import Analysis
from planloop.loop.settings import Settings
from planloop.models import Completion, Message, public_url
from planloop.parsing import parse_task
from planloop.planning.plan import Plan
from planloop.planning.task import Task, TaskSource
from planloop.search import Reachability, is_better

Category: TypeAlias = Literal[
    "valid", "rightly-impossible", "precondition", "goal", "bad-step", "impossible", "unreadable", "truncated"
]
"""How a round ended. "impossible" is a claim that no plan exists which is wrong or unproved. The last two say
nothing about the model's planning."""

Outcome: TypeAlias = Literal[
    "running",
    "waiting",
    "solved",
    "rightly-impossible",
    "unsolved",
    "unsolvable",
    "unreadable",
    "truncated",
    "error",
    "cancelled",
    "interrupted",
]
"""How a run stands. "waiting" is for a person's answer. "unsolvable" was proved before any call. "unreadable" and
"truncated" mean that no round gave a whole plan to judge. "error" is the model's or its server's."""

Aid: TypeAlias = Literal["well-formed", "legal-first-step", "cut", "kept-prefix", "tried-steps"]
"""Help beyond words: output held to well-formed steps; the first step held to the legal ones; the stream cut at the
first step that cannot run; steps kept from earlier rounds; steps tried out in a simulator before answering."""

NOT_ANALYSED = Analysis((Reachability(),), "none", effort=0)
"""What a round holds until its plan has been analysed."""


@dataclass(frozen=True)
class Origin:
    """Where a run's answers came from. `name` is the model's, where there is one."""

    kind: Literal["live", "recording", "person", "written", "random", "follower", "search", "repair"]
    name: str = ""

    def __str__(self) -> str:
        label = _ORIGIN_LABELS[self.kind]
        return f"{label}: {self.name}" if self.name else label


_ORIGIN_LABELS = {
    "live": "live model",
    "recording": "recorded",
    "person": "a person",
    "written": "written example",
    "random": "random choice",
    "follower": "goal-blind follower",
    "search": "found by search",
    "repair": "PlanLoop's repair",
}
PERSON = Origin("person")


@dataclass(frozen=True)
class Reply:
    """A planner's answer, with all that is needed to judge it later or elsewhere. Experiments journal these."""

    completion: Completion
    origin: Origin
    constrained: bool
    context_tokens: int | None


@dataclass(frozen=True)
class Verdict:
    """The validator's verdict in brief. Validating the stored plan again gives the trace."""

    category: Category
    feasible: bool
    failed_step: int | None
    cost: float
    message: str
    predicates: tuple[str, ...] = ()
    """The predicates of the unmet conditions."""


@dataclass(frozen=True)
class Logged:
    """What an imported log itself says of a round: its verdict, and the feedback that its model really received."""

    valid: bool | None = None
    feedback: str | None = None


class Exchange(Protocol):
    """What a conversation needs of a round."""

    @property
    def completion(self) -> Completion: ...

    @property
    def feedback(self) -> str | None: ...


@dataclass(frozen=True)
class Iteration:
    """One round. `feedback` is what the next round is told: None if nothing is left to ask, or until it is written.

    Under `guided`, the plan's first `kept` steps come from earlier rounds and have no span in this answer, and the
    next round keeps its first `to_keep`. `repeats` is the earliest round that gave the same plan. `samples` are the
    round's other answers, where several were asked for. `analysis` is only a cache: see `analyses.py`.
    """

    number: int
    messages: tuple[Message, ...]
    completion: Completion
    plan: Plan
    verdict: Verdict
    analysis: Analysis = NOT_ANALYSED
    feedback: str | None = None
    feedback_edited: bool = False
    kept: int = 0
    to_keep: int = 0
    repeats: int | None = None
    aids: tuple[Aid, ...] = ()
    seconds: float = 0.0
    logged: Logged | None = None
    samples: tuple[Completion, ...] = ()

    @property
    def valid(self) -> bool:
        return self.verdict.category == "valid"

    @property
    def settles_task(self) -> bool:
        return self.verdict.category in ("valid", "rightly-impossible")

    @property
    def disputed(self) -> bool:
        """Whether the round was imported from a log whose own verdict differs from ours."""
        return self.logged is not None and self.logged.valid not in (None, self.settles_task)


@dataclass(frozen=True)
class Fork:
    """The run whose first `rounds` rounds this one took over."""

    run_id: str
    rounds: int


@dataclass(frozen=True, kw_only=True)
class Playable:
    """What a `Run` and a `Formalization` have in common. `message` explains an outcome, such as an error."""

    id: str = field(default_factory=lambda: uuid.uuid4().hex[:16])
    created: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    title: str = ""
    settings: Settings
    origin: Origin
    outcome: Outcome = "running"
    message: str = ""


@dataclass(frozen=True, kw_only=True)
class Run(Playable):
    """A task, how it was put to a planner, and each round so far.

    `tried_steps` says that the planner has tried steps out since its last answer, which the next round will record.
    """

    task: TaskSource
    domain_name: str
    problem_name: str
    fork: Fork | None = None
    iterations: tuple[Iteration, ...] = ()
    tried_steps: bool = False

    @classmethod
    def of(cls, task: Task, settings: Settings, origin: Origin) -> "Run":
        """A run with no rounds. It does not record a password or key that the server's URL may hold."""
        if settings.base_url:
            settings = replace(settings, base_url=public_url(settings.base_url))
        domain, problem = task.domain.name, task.problem.name
        return cls(task=task.source, domain_name=domain, problem_name=problem, settings=settings, origin=origin)

    @property
    def solved(self) -> bool:
        return self.outcome == "solved"

    @property
    def best(self) -> Iteration | None:
        """The run's result: the first round that settled the task, or under `until="optimal"` the cheapest."""
        best = next((each for each in self.iterations if each.settles_task), None)
        if best and self.settings.until == "optimal":
            for each in self.iterations:
                if each.valid and is_better(task_of(self.task), each.verdict.cost, best.verdict.cost):
                    best = each
        return best

    @property
    def assisted(self) -> bool:
        """Search did much of the work, so the result says little about the planner."""
        return self.settings.feedback == "guided" or any(iteration.kept for iteration in self.iterations)


@lru_cache(maxsize=64)
def task_of(source: TaskSource) -> Task:
    """The task that a stored run was about."""
    return parse_task(source, stored=True)
