"""What search is asked, and what it finds out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from planloop.planning.formulas import Formula
from planloop.planning.plan import Plan, Step

SearchQuery: TypeAlias = Literal["lower-bound", "any-plan", "good-plan", "best-plan", "blind-plan"]
"""What a planner is asked about one state. The last two both ask for a cheapest plan: with a heuristic, and without."""


class SearchResult(NamedTuple):
    """A planner's answer, which may be empty. `lower` is a bound on any plan's cost, and infinite at a dead end."""

    lower: float = 0
    plan: Sequence[Step] | None = None


Proof: TypeAlias = Literal["relaxation", "exclusion", "search", "earlier-dead-end"]
"""The goal is out of reach even if nothing is ever deleted; or two goal facts exclude each other; or a complete
search found no plan; or an earlier state of the trace is a dead end."""


@dataclass(frozen=True)
class Reachability:
    """Whether the goal can be reached from a state: True with a `witness`, False with a `proof`, None for unknown.

    The cheapest plan from here costs between `lower` (infinite at a dead end) and `upper` (None with no witness).
    In the middle of a long stored trace, only the witness's number of `steps` is kept.
    """

    reachable: bool | None = None
    lower: float = 0
    upper: float | None = None
    witness: Plan | None = None
    proof: Proof | None = None
    steps: int | None = None

    @property
    def length(self) -> int | None:
        """The number of steps in the witness, kept or not."""
        return self.steps if self.witness is None else len(self.witness)

    @property
    def exact(self) -> bool:
        return self.reachable is False or self.lower == self.upper


Method: TypeAlias = Literal["table", "fast-downward", "no-fast-downward", "too-large", "kairos", "no-kairos", "none"]
"""How distances were found: the whole state space; Fast Downward; our own bounds, as Fast Downward is missing or
failed; or not at all, as the task could not be grounded in time. With numbers or time: by Kairos; or not at all, as
it is missing. "none" is for a plan that has not been analysed."""


@dataclass(frozen=True)
class Landmark:
    """A fact that holds at some point of every solution.

    `after` indexes the landmarks that must have held before it first does. `reached` is the first state of the trace
    in which it holds. It is `outstanding` if every way on from the end of the trace must still make it true.
    """

    fact: Formula
    after: tuple[int, ...]
    reached: int | None
    outstanding: bool
