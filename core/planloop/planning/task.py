"""A task: a domain, a problem and their phrases, with what follows from them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeAlias

from planloop.errors import Diagnostic
from planloop.planning.domain import LEAST_COST, Domain, Metric, Problem
from planloop.planning.effects import Add, Delete, IncreaseCost, SimpleEffect, Update, When, by_context, simple_effects
from planloop.planning.expressions import DURATION, TOTAL_COST, TOTAL_TIME, Amount
from planloop.planning.formulas import EQUALS, ROOT_TYPE, Formula, comparisons, function_terms, literals
from planloop.planning.locations import SourceMap
from planloop.planning.state import State

LanguageCode: TypeAlias = Literal["en", "zh"]

TOLERANCE = 0.001
"""How far a duration may be from its constraint, and the gap that is sure to keep two happenings apart."""

_CLASSICAL_METRICS = (None, LEAST_COST, Metric("minimize", TOTAL_TIME))


@dataclass(frozen=True)
class Phrasebook:
    """Phrases by PDDL name. In a phrase, `{0}`, `{1}`, … stand for the arguments; any other text is literal.

    A phrasebook only supplies wording: a name that it lacks gets derived wording, and the rules come from the PDDL.
    `language` is that of the prompt and the feedback around the phrases.
    """

    objects: Mapping[str, str] = field(default_factory=dict)
    predicates: Mapping[str, str] = field(default_factory=dict)
    actions: Mapping[str, str] = field(default_factory=dict)
    types: Mapping[str, str] = field(default_factory=dict)
    functions: Mapping[str, str] = field(default_factory=dict)
    language: LanguageCode = "en"


@dataclass(frozen=True)
class TaskSource:
    """The texts that a task was read from. They are what a stored run keeps of it, with the tolerance of times."""

    domain: str = ""
    problem: str = ""
    phrases: str = ""
    tolerance: float = TOLERANCE


@dataclass(frozen=True, eq=False)
class Task:
    """A planning task. Tasks compare and hash by identity, so that one can key a cache cheaply."""

    domain: Domain
    problem: Problem
    phrases: Phrasebook = field(default_factory=Phrasebook)
    source: TaskSource = field(default_factory=TaskSource, repr=False)
    warnings: tuple[Diagnostic, ...] = ()
    locations: SourceMap = field(default_factory=SourceMap, repr=False)
    _members: dict[tuple[str, ...], dict[str, None]] = field(default_factory=dict, init=False, repr=False)

    @property
    def goal(self) -> Formula:
        return self.problem.goal

    @property
    def tolerance(self) -> float:
        return self.source.tolerance

    @cached_property
    def objects(self) -> Mapping[str, tuple[str, ...]]:
        """The domain's constants, then the problem's objects, each with its declared types."""
        merged = dict(self.domain.constants)
        for name, types in self.problem.objects.items():
            merged[name] = tuple(dict.fromkeys((*merged.get(name, ()), *types)))
        return merged

    @cached_property
    def derived_predicates(self) -> frozenset[str]:
        return frozenset(axiom.predicate for axiom in self.domain.axioms)

    @cached_property
    def static_predicates(self) -> frozenset[str]:
        """The predicates that nothing changes and no axiom derives."""
        changed = {effect.atom.predicate for effect in self.effects() if isinstance(effect, Add | Delete)}
        return frozenset(self.domain.predicates) - changed - self.derived_predicates

    @cached_property
    def temporal(self) -> bool:
        """There are durative actions or timed initial literals."""
        return bool(self.problem.timed) or any(action.durative for action in self.domain.actions.values())

    @cached_property
    def numeric(self) -> bool:
        """Numbers play a part beyond action costs and durations."""
        return (
            self.problem.metric not in _CLASSICAL_METRICS
            or any(isinstance(effect, Update) for effect in self.effects())
            or any(any(comparisons(condition)) for condition in self.conditions())
            or TOTAL_COST in self.functions_read
        )

    @cached_property
    def classical(self) -> bool:
        """A state is only a set of facts, and a plan only a sequence. There may be action costs."""
        return not (self.temporal or self.numeric)

    @cached_property
    def fluents(self) -> frozenset[str]:
        """The functions whose values are part of a state: those that change. A classical task has none."""
        effects = () if self.classical else self.effects()
        return frozenset(effect.target.function for effect in effects if isinstance(effect, Update | IncreaseCost))

    @cached_property
    def counters(self) -> frozenset[str]:
        """The fluents that nothing but the metric reads, such as the total of fuel used."""
        return self.fluents - self.functions_read

    def without_counters(self, state: State) -> State:
        """Two states that differ only in their counters allow the same plans."""
        if not self.counters:
            return state
        return State(state.facts, {term: n for term, n in state.values.items() if term.function not in self.counters})

    @cached_property
    def functions_read(self) -> frozenset[str]:
        """The functions that are read by a condition, an effect or a duration. The metric does not count."""
        amounts: list[Amount | Formula] = [e.amount for e in self.effects() if isinstance(e, Update | IncreaseCost)]
        amounts += [bound for action in self.domain.actions.values() for bound in action.duration or ()]
        return frozenset(term.function for item in (*amounts, *self.conditions()) for term in function_terms(item))

    @cached_property
    def predicates_read(self) -> frozenset[str]:
        """The predicates that are read by some condition, a rule or the goal."""
        return frozenset(atom.predicate for condition in self.conditions() for atom, _ in literals(condition))

    def can_change(self, condition: Formula) -> bool:
        """False if the condition reads only what is the same in every state and for every step."""
        if any(term.function in self.fluents or term == DURATION for term in function_terms(condition)):
            return True
        predicates = (atom.predicate for atom, _ in literals(condition))
        return any(name != EQUALS and name not in self.static_predicates for name in predicates)

    def effects(self) -> Iterator[SimpleEffect]:
        """Every effect of an action or a timed literal, without the `when` and `forall` around it."""
        yield from (literal.effect for literal in self.problem.timed)
        for action in self.domain.actions.values():
            yield from (effect for effect, _ in simple_effects(action.all_effects))

    def conditions(self) -> Iterator[Formula]:
        """The goal, and the conditions of every rule, action and conditional effect."""
        yield self.goal
        yield from (axiom.body for axiom in self.domain.axioms)
        for action in self.domain.actions.values():
            yield action.all_conditions
            for context, _ in by_context(action.all_effects):
                for outer in context:
                    if isinstance(outer, When):
                        yield from (outer.condition, outer.at_start, outer.over_all)

    @cached_property
    def argument_choices(self) -> Mapping[str, list[Mapping[str, None]]]:
        """For each action, the objects that fit each of its parameters."""
        actions = self.domain.actions.items()
        return {name: [self.objects_of(each.types) for each in action.parameters] for name, action in actions}

    def objects_of(self, types: tuple[str, ...]) -> Mapping[str, None]:
        """The objects of any of these types or their subtypes, as an ordered set."""
        if types not in self._members:
            fitting = {
                declared
                for declared in set(self.objects.values())
                if not supertypes(self.domain, declared).isdisjoint(types)
            }
            self._members[types] = {name: None for name, declared in self.objects.items() if declared in fitting}
        return self._members[types]


def supertypes(domain: Domain, types: Iterable[str]) -> set[str]:
    """These types and all their ancestors. A cycle among types does no harm."""
    found = {ROOT_TYPE}
    waiting = list(types)
    while waiting:
        kind = waiting.pop()
        if kind not in found:
            found.add(kind)
            waiting.extend(domain.types.get(kind, ()))
    return found
