"""What the analysis of a plan finds, as data. Steps are numbered from 1; state n is the one after step n."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from planloop.planning.formulas import Formula
from planloop.planning.plan import Plan, Step
from planloop.recognition import GoalRanking
from planloop.search import Landmark, Method, Reachability
from planloop.validation import Cause


@dataclass(frozen=True)
class PointOfNoReturn:
    """The first step after which the goal is provably out of reach. Unless `certain`, it may have been lost earlier."""

    step: int
    certain: bool


@dataclass(frozen=True)
class Detour:
    """Steps `first` to `last` provably add at least `wasted` to the cost of reaching the goal."""

    first: int
    last: int
    wasted: float


@dataclass(frozen=True)
class Revisit:
    """After `step` the state is the same as state `earlier`."""

    step: int
    earlier: int


@dataclass(frozen=True)
class GoalUndone:
    """`step` made a part of the goal false, which had held since state `since`."""

    step: int
    condition: Formula
    since: int


@dataclass(frozen=True)
class OutOfOrder:
    """`step` reached a part of the goal too soon: the part `first` cannot be made true while it holds.

    Step 0 stands for the initial state.
    """

    step: int
    condition: Formula
    first: Formula


@dataclass(frozen=True)
class GoalLost:
    """The whole goal held in state `reached`, and `step` made it false."""

    reached: int
    step: int


@dataclass(frozen=True)
class Optimality:
    """A valid plan's `cost`, which is the value of the task's metric, beside the `best` that is known.

    No plan can beat the `bound`, where there is one. `cheaper` is a valid plan that has the best value, if this one has
    not. The `needless` steps can be left out, all together.
    """

    cost: float
    bound: float | None
    best: float
    cheaper: Plan | None = None
    needless: tuple[int, ...] = ()

    @property
    def proved(self) -> bool:
        """Whether the best value known is the optimum."""
        return self.bound == self.best


@dataclass(frozen=True)
class Unsolvable:
    """The task has no plan. `conflict` is a goal part that nothing achieves, two that exclude each other, or empty."""

    conflict: tuple[Formula, ...] = ()


Finding: TypeAlias = PointOfNoReturn | Detour | Revisit | GoalUndone | OutOfOrder | GoalLost | Optimality | Unsolvable


EditKind: TypeAlias = Literal["insert", "remove", "replace", "swap", "move", "shift", "resize"]

Slip: TypeAlias = Literal[
    "step-missing",
    "step-too-many",
    "wrong-object",
    "wrong-action",
    "wrong-order",
    "stops-early",
    "name-unknown",
    "wrong-time",
    "wrong-duration",
    "no-gap",
    "no-small-repair",
]
"""The kind of mistake that a repair mends. "no-gap" is of timed steps that depend on each other and touch."""


@dataclass(frozen=True)
class Edit:
    """One change to a plan, at its `step` as given. `new` is the step that is put in, if any is.

    An insertion goes before that step, and a swap exchanges it with the next. A move takes `count` steps from there
    on, and puts them before step `to`. The plan's end is its length plus one. Only timed steps shift and resize.
    """

    kind: EditKind
    step: int
    new: Step | None = None
    count: int = 1
    to: int | None = None

    @property
    def start(self) -> int:
        """The first place at which the plan changes."""
        return min(self.step, self.to or self.step)

    @property
    def changed(self) -> range:
        """The given plan's steps that it alters, moves or removes."""
        return range(self.step, self.step + {"insert": 0, "swap": 2}.get(self.kind, self.count))


@dataclass(frozen=True)
class Repair:
    """A valid plan that `edits` make of the failed one, and that keeps `kept` of its steps. Feedback never quotes it.

    `smallest` is a proof that no fewer edits would do.
    """

    steps: tuple[Step, ...]
    kept: int
    edits: tuple[Edit, ...] = ()
    smallest: bool = False


@dataclass(frozen=True)
class Mend:
    """A few edits that get a plan past its first failure, though they do not make it valid.

    It then fails at the step that is number `fails_at` in the given plan, or with None it runs to its end.
    """

    edits: tuple[Edit, ...]
    fails_at: int | None


@dataclass(frozen=True)
class Analysis:
    """Everything that is found about one plan. `distances` has an entry for each state of the trace."""

    distances: tuple[Reachability, ...]
    method: Method
    causes: tuple[Cause, ...] = ()
    findings: tuple[Finding, ...] = ()
    landmarks: tuple[Landmark, ...] = ()
    ranking: GoalRanking | None = None
    repair: Repair | None = None
    mend: Mend | None = None
    """Only where there is no small repair."""
    slip: Slip | None = None
    """None for a valid plan, for an answer without steps, and for a doubtful reading."""
    effort: float = 1
    """The work that was allowed, as a multiple of what the feedback had."""
    timed_out: bool = False
    """The clock ended some part before its limit on work did, so another machine might have found more."""

    @property
    def optimality(self) -> Optimality | None:
        """Only a valid plan has it."""
        return next((each for each in self.findings if isinstance(each, Optimality)), None)
