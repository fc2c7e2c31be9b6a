"""What a picture is given: a trace or a goal, reduced to the facts and values that can change."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, pairwise, product, starmap
from typing import Literal, TypeAlias

from planloop.planning import (
    EQUALS,
    Atom,
    Change,
    Forall,
    Formula,
    FunctionTerm,
    Imply,
    State,
    Step,
    Subject,
    Task,
    Trace,
    ValueChange,
    conjuncts,
    function_terms,
    is_variable,
    literals,
    substitute,
)

Tone: TypeAlias = Literal["plain", "added", "deleted", "unmet", "remark"]

_MAX_INSTANCES = 200


@dataclass(frozen=True)
class Moment:
    """One state without its static facts, how the last step changed it, and what its unmet conditions are about.

    A `partial` moment is a goal: it says nothing about the facts that it lacks.
    """

    facts: frozenset[Atom]
    added: frozenset[Atom] = frozenset()
    deleted: frozenset[Atom] = frozenset()
    unmet: frozenset[Subject] = frozenset()
    partial: bool = False
    values: Mapping[FunctionTerm, float] = field(default_factory=dict)
    updated: Mapping[FunctionTerm, ValueChange] = field(default_factory=dict)

    @cached_property
    def blamed(self) -> frozenset[str]:
        """The objects that an unmet condition is about."""
        return frozenset(name for _, args in self.unmet for name in args)

    def flagged(self, predicate: str) -> set[str]:
        """The objects of which a predicate of one argument holds."""
        return {fact.args[0] for fact in self.facts if fact.predicate == predicate}

    def tone(self, subject: Subject) -> Tone:
        if subject in self.unmet:
            return "unmet"
        if subject in self.added or subject in self.updated:
            return "added"
        return "deleted" if subject in self.deleted else "plain"


@dataclass(frozen=True)
class History:
    """A trace without its static facts. Moments are replayed on demand, so a large state is never copied for each step.

    `unmet` is about the last moment. A `partial` history is a goal.
    """

    start: State
    changes: Sequence[Change] = ()
    steps: Sequence[Step] = ()
    unmet: frozenset[Subject] = frozenset()
    partial: bool = False

    def moments(self, keep: Callable[[Subject], bool] = lambda _: True) -> Iterator[Moment]:
        """Each moment, with only the facts and values that are to be kept."""
        facts = frozenset(filter(keep, self.start.facts))
        values = {term: value for term, value in self.start.values.items() if keep(term)}
        for number, change in enumerate([Change(), *self.changes]):
            added, deleted = frozenset(filter(keep, change.added)), frozenset(filter(keep, change.deleted))
            updated = {each.term: each for each in change.updated if keep(each.term)}
            if added or deleted or updated:
                facts = facts - deleted | added
                values = values | {term: each.after for term, each in updated.items() if each.after is not None}
            unmet = self.unmet if number == len(self.changes) else frozenset()
            yield Moment(facts, added, deleted, unmet, self.partial, values, updated)


def history_of(
    task: Task,
    states: Sequence[State],
    changes: Sequence[Change] = (),
    steps: Sequence[Step] = (),
    unmet: Sequence[Formula] = (),
) -> History:
    """Where `changes` ends, changes are found by comparing states. A `Trace` brings its own."""
    if isinstance(states, Trace):
        changes = states.changes
    else:
        changes = [*changes[: len(states) - 1], *starmap(_difference, pairwise(states[len(changes) :]))]
    first = states[0]
    start = State(frozenset(fact for fact in first.facts if fact.predicate not in task.static_predicates), first.values)
    return History(start, changes, steps, frozenset(_to_blame(unmet, states[-1]) if unmet else ()))


def _difference(before: State, after: State) -> Change:
    updated = (ValueChange(term, before.values.get(term), value) for term, value in after.values.items())
    changed = tuple(each for each in updated if each.before != each.after)
    return Change(tuple(after.facts - before.facts), tuple(before.facts - after.facts), updated=changed)


def _to_blame(unmet: Sequence[Formula], state: State) -> Iterator[Subject]:
    """The facts in the conditions that have the wrong truth value, and the numeric values that they read."""
    for condition in unmet:
        for atom, wanted in literals(condition):
            if atom.predicate != EQUALS and not any(map(is_variable, atom.args)) and (atom in state) != wanted:
                yield atom
        yield from (term for term in function_terms(condition) if term in state.values)


def goal_history(task: Task) -> tuple[History, list[Formula]]:
    """The changing facts that the goal asks for outright, and its other conditions."""
    facts, others = set(), []
    for part in _goal_parts(task, task.goal, frozenset(task.problem.init)):
        if isinstance(part, Atom) and part.predicate not in task.static_predicates | {EQUALS}:
            facts.add(part)
        else:
            others.append(part)
    return History(State(frozenset(facts)), partial=True), others


def _goal_parts(task: Task, goal: Formula, init: frozenset[Atom], budget: int = _MAX_INSTANCES) -> Iterator[Formula]:
    """Spells out small universal conditions, and settles implications whose premise is a static fact.

    `budget` is the number of instances that a universal condition may become.
    """
    for part in conjuncts(goal):
        if isinstance(part, Forall):
            names = [variable.name for variable in part.variables]
            choices = list(islice(product(*(task.objects_of(v.types) for v in part.variables)), budget + 1))
            if len(choices) > budget:
                yield part
                continue
            for choice in choices:
                instance = substitute(part.body, dict(zip(names, choice, strict=True)))
                yield from _goal_parts(task, instance, init, budget // len(choices))
        elif isinstance(part, Imply) and isinstance(part.premise, Atom) and part.premise[0] in task.static_predicates:
            if part.premise in init:
                yield from _goal_parts(task, part.conclusion, init, budget)
        else:
            yield part
