"""A planning domain and a problem in it. Names are in lower case, and mappings keep source order."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from planloop.planning.effects import TRUE, Add, Delete, Effect, IncreaseCost, Update
from planloop.planning.expressions import Amount, FunctionTerm, amount_text, bracketed
from planloop.planning.formulas import And, Atom, Comparison, Formula, Parameter, conjuncts


@dataclass(frozen=True)
class Action:
    """An action schema. All conditions are read before the step; deletes are applied first, then adds.

    A durative action has `duration`: its constraints, each with `?duration` on the left. Its `precondition` and
    `effects` are those at its start, and `invariant` must hold between its start and its end.
    """

    name: str
    parameters: tuple[Parameter, ...] = ()
    precondition: Formula = TRUE
    effects: tuple[Effect, ...] = ()
    duration: tuple[Comparison, ...] | None = None
    invariant: Formula = TRUE
    end_condition: Formula = TRUE
    end_effects: tuple[Effect, ...] = ()

    @property
    def durative(self) -> bool:
        return self.duration is not None

    @property
    def all_conditions(self) -> Formula:
        if not self.durative:
            return self.precondition
        return And(tuple(conjuncts(And((self.precondition, self.invariant, self.end_condition)))))

    @property
    def all_effects(self) -> tuple[Effect, ...]:
        return self.effects + self.end_effects

    def bind(self, args: tuple[str, ...]) -> dict[str, str]:
        return {parameter.name: arg for parameter, arg in zip(self.parameters, args, strict=True)}


@dataclass(frozen=True)
class Axiom:
    """One rule of a derived predicate, which holds exactly where the body of one of its rules does."""

    predicate: str
    parameters: tuple[Parameter, ...]
    body: Formula

    @property
    def head(self) -> Atom:
        return Atom(self.predicate, tuple(parameter.name for parameter in self.parameters))


@dataclass(frozen=True)
class Domain:
    """A planning domain. `types` maps each type but "object" to its parents, and `constants` each to its types."""

    name: str
    requirements: tuple[str, ...] = ()
    types: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    constants: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    predicates: Mapping[str, tuple[Parameter, ...]] = field(default_factory=dict)
    functions: Mapping[str, tuple[Parameter, ...]] = field(default_factory=dict)
    actions: Mapping[str, Action] = field(default_factory=dict)
    axioms: tuple[Axiom, ...] = ()

    @property
    def declares_time(self) -> bool:
        """Without one of these flags, `total-time` is a plan's number of steps."""
        return not {":durative-actions", ":timed-initial-literals", ":time"}.isdisjoint(self.requirements)


@dataclass(frozen=True)
class Metric:
    """What a plan is measured by: an expression's value at its end."""

    direction: Literal["minimize", "maximize"]
    amount: Amount

    def __str__(self) -> str:
        return bracketed(":metric", self.direction, amount_text(self.amount))


LEAST_COST = Metric("minimize", IncreaseCost.target)


@dataclass(frozen=True)
class TimedLiteral:
    """A timed initial literal: something that happens at a set time, whatever the plan does."""

    time: float
    effect: Add | Delete | Update

    def __str__(self) -> str:
        effect = self.effect
        text = bracketed("=", effect.target, amount_text(effect.amount)) if isinstance(effect, Update) else effect
        return bracketed("at", amount_text(self.time), text)


@dataclass(frozen=True)
class Problem:
    """A planning problem. Without a metric, a plan costs its number of steps."""

    name: str
    domain_name: str
    objects: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    init: tuple[Atom, ...] = ()
    goal: Formula = TRUE
    values: Mapping[FunctionTerm, float] = field(default_factory=dict)
    metric: Metric | None = None
    timed: tuple[TimedLiteral, ...] = ()

    @property
    def minimizes_cost(self) -> bool:
        return self.metric == LEAST_COST

    @property
    def timed_facts(self) -> tuple[Atom, ...]:
        """The facts that timed initial literals make true."""
        return tuple(literal.effect.atom for literal in self.timed if isinstance(literal.effect, Add))
