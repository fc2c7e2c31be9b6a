"""What the validator finds, as data. Steps are numbered from 1 as written; state n is the one after happening n."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

from planloop.planning.expressions import Amount, FunctionTerm, NumericProblem
from planloop.planning.formulas import Atom, Comparison, Formula
from planloop.planning.plan import Happening, Plan, Step
from planloop.planning.state import Trace


@dataclass(frozen=True)
class Unmet:
    """One conjunct of a precondition or goal that is false, and the smallest `part` of it that is to blame.

    `witness` gives the objects for which a universal condition fails. For a plain fact, `part` is the condition.
    `values` are those that the part's comparisons read, where None is undefined.
    """

    condition: Formula
    part: Formula
    witness: tuple[tuple[str, str], ...] = ()
    values: tuple[tuple[FunctionTerm, float | None], ...] = ()


@dataclass(frozen=True)
class UnreadableStep:
    """An instruction that matches no action."""

    text: str


@dataclass(frozen=True)
class UnknownAction:
    name: str


@dataclass(frozen=True)
class WrongArity:
    expected: int
    given: int


@dataclass(frozen=True)
class UnknownObject:
    name: str
    expected: tuple[str, ...]


@dataclass(frozen=True)
class WrongType:
    """The argument at `position`, from 1, has none of the expected types."""

    name: str
    position: int
    expected: tuple[str, ...]


@dataclass(frozen=True)
class UnmetPrecondition:
    """A condition is false just before the step, or `when` a durative one starts or ends."""

    unmet: tuple[Unmet, ...]
    when: Literal["start", "end"] | None = None


@dataclass(frozen=True)
class NumericFault:
    """The step's numbers cannot be worked out. `amount` is the function term or the expression that has the problem."""

    amount: Amount
    problem: NumericProblem


@dataclass(frozen=True)
class BrokenInvariant:
    """An `over all` condition of the step from `start` to `end` is false. `by` broke it; with None it never held."""

    unmet: tuple[Unmet, ...]
    by: Happening | None
    start: float
    end: float


@dataclass(frozen=True)
class WrongDuration:
    """The duration breaks the constraint, whose right side is `bound`; with no constraint, it is negative.

    `given` is None where the plan gives no duration and the domain does not fix one.
    """

    given: float | None
    constraint: Comparison | None
    bound: float | None


@dataclass(frozen=True)
class Interference:
    """Two happenings at one instant, of which one changes a fact or fluent that the other needs or changes."""

    first: Happening
    second: Happening
    subject: Atom | FunctionTerm


@dataclass(frozen=True)
class MissingTime:
    """Other steps have a start time, and this one has none, or a negative one."""


MalformedStep: TypeAlias = UnreadableStep | UnknownAction | WrongArity | UnknownObject | WrongType
TimingFault: TypeAlias = BrokenInvariant | WrongDuration | Interference | MissingTime
Fault: TypeAlias = MalformedStep | UnmetPrecondition | NumericFault | TimingFault


@dataclass(frozen=True)
class Failure:
    """A step that cannot run, by its number. The fault shows in the state of index `state`, and at `time` if any."""

    number: int
    step: Step
    fault: Fault
    state: int
    time: float | None = None

    @property
    def conditions(self) -> list[Formula]:
        """The step's conditions that are false, which may be one on its duration."""
        match self.fault:
            case UnmetPrecondition(unmet) | BrokenInvariant(unmet):
                return list(dict.fromkeys(each.condition for each in unmet))
            case WrongDuration(given, constraint) if given is not None and constraint is not None:
                return [constraint]
        return []


@dataclass(frozen=True)
class Validation:
    """The verdict on a plan.

    `states` ends before the first failure, or just after the instant that broke an `over all` condition. `cost` is the
    metric there, and `unmet_goals` is about that state. If the validator was told to keep going, all three cover the
    whole plan, as if each step had run.

    In a task with time, `schedule` is the plan with every time and duration filled in, and `instants` are its
    happenings, grouped by time. It is `sequenced` if it gave no times, so that its steps were put one after another.
    In a task without time, `simultaneous` warns of steps that share a time stamp and interfere.
    """

    plan: Plan
    states: Trace
    failures: tuple[Failure, ...]
    unmet_goals: tuple[Unmet, ...]
    cost: float
    schedule: Plan
    instants: tuple[tuple[Happening, ...], ...] | None = None
    sequenced: bool = False
    simultaneous: tuple[Interference, ...] = ()

    @cached_property
    def happenings(self) -> tuple[Happening, ...]:
        """The plan's happenings in order, whether or not they ran. Each that ran has the change of the same index."""
        if self.instants is not None:
            return tuple(happening for instant in self.instants for happening in instant)
        return tuple(Happening(number, number) for number in range(1, len(self.plan) + 1))

    @property
    def ran(self) -> int:
        """How many happenings ran, which is the index of the last state."""
        return len(self.states) - 1

    def happenings_of(self, step: int) -> tuple[int, ...]:
        """The indexes of the step's happenings."""
        return tuple(index for index, happening in enumerate(self.happenings) if happening.step == step)

    @property
    def makespan(self) -> float | None:
        """When the last step ends; None in a task without time."""
        return None if self.instants is None else max((each.time for each in self.happenings if each.step), default=0)

    @property
    def feasible(self) -> bool:
        """There is a plan, and every happening of it runs."""
        return self.plan.kind == "steps" and not self.failures

    @property
    def valid(self) -> bool:
        """The plan is feasible, and the goal holds at its end."""
        return self.feasible and not self.unmet_goals

    @property
    def failed_step(self) -> int | None:
        return self.failures[0].number if self.failures else None

    @property
    def fails_unread(self) -> bool:
        """Whether the first step that fails is a line that could not be read, which is no fault of planning."""
        return bool(self.failures) and isinstance(self.failures[0].fault, UnreadableStep)

    @property
    def unmet_preconditions(self) -> tuple[Unmet, ...]:
        """The unmet conditions of the first failing step, be they at its start, over all or at its end."""
        fault = self.failures[0].fault if self.failures else None
        return fault.unmet if isinstance(fault, UnmetPrecondition | BrokenInvariant) else ()

    @property
    def unmet(self) -> tuple[Unmet, ...]:
        """The unmet conditions of the first failing step, or of the goal if every step ran."""
        return self.unmet_goals if self.feasible else self.unmet_preconditions
