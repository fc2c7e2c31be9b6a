"""What a picture is given: a trace or a goal, reduced to the facts and values that can change."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise, product, starmap
from typing import Literal, NamedTuple, TypeAlias

from planloop.pictures.svg import Size
from planloop.planning.expressions import FunctionTerm
from planloop.planning.formulas import (
    EQUALS,
    Atom,
    Forall,
    Formula,
    Imply,
    conjuncts,
    function_terms,
    is_variable,
    literals,
    substitute,
)
from planloop.planning.state import Change, State, Subject, Trace, ValueChange
from planloop.planning.task import Task

Tone: TypeAlias = Literal["plain", "static", "added", "deleted", "unmet"]

_FIRST_VIEW = Size(720, 368)
_GOAL_VIEW = Size(216, 318)
_MAX_INSTANCES = 200


class Value(NamedTuple):
    """A fluent's value, and what it was before the last step."""

    term: FunctionTerm
    before: float | None
    now: float


class Note(NamedTuple):
    """Something that a drawing leaves out, and that is said in words under it."""

    about: Formula | Value
    tone: Tone = "plain"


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
    values: tuple[Value, ...] = ()

    @cached_property
    def blamed(self) -> frozenset[str]:
        """The objects that an unmet condition is about."""
        return frozenset(name for _, args in self.unmet for name in args)

    def flagged(self, predicate: str) -> set[str]:
        """The objects of which a predicate of one argument holds."""
        return {fact.args[0] for fact in self.facts if fact.predicate == predicate}

    def tone(self, about: Formula | Value) -> Tone:
        if isinstance(about, Value):
            return "unmet" if about.term in self.unmet else "plain" if about.before == about.now else "added"
        if about in self.unmet:
            return "unmet"
        return "added" if about in self.added else "deleted" if about in self.deleted else "plain"

    def notes(self, subjects: Iterable[Formula | Value]) -> list[Note]:
        return [Note(about, self.tone(about)) for about in subjects]


@dataclass(frozen=True)
class History:
    """A trace without its static facts. Moments are replayed on demand, so a large state is never copied for each step.

    `unmet` is about the last moment. A `partial` history is a goal.
    """

    start: State
    changes: tuple[Change, ...] = ()
    unmet: frozenset[Subject] = frozenset()
    partial: bool = False

    @property
    def view(self) -> Size:
        """What the debugger can show of this picture at 1280×720, with letters of size 14 at 11 px."""
        return _GOAL_VIEW if self.partial else _FIRST_VIEW

    def moments(self, keep: Callable[[Subject], bool] = lambda _: True) -> Iterator[Moment]:
        """Each moment, with only the facts and values that are to be kept."""
        facts = frozenset(filter(keep, self.start.facts))
        values = {term: value for term, value in self.start.values.items() if keep(term)}
        for number, change in enumerate([Change(), *self.changes]):
            added, deleted = frozenset(filter(keep, change.added)), frozenset(filter(keep, change.deleted))
            facts = facts - deleted | added
            before = values
            values = values | {term: now for term, _, now, _ in change.updated if keep(term) and now is not None}
            readings = tuple(Value(term, before.get(term), now) for term, now in values.items())
            unmet = self.unmet if number == len(self.changes) else frozenset()
            yield Moment(facts, added, deleted, unmet, self.partial, readings)


def history_of(task: Task, states: Sequence[State], unmet: Sequence[Formula] = (), failed: bool = False) -> History:
    """A `Trace` brings its own changes, and other states are compared. A failed step changes nothing."""
    changes = states.changes if isinstance(states, Trace) else tuple(starmap(_difference, pairwise(states)))
    if failed:
        changes += (Change(),)
    first = states[0]
    start = State(frozenset(fact for fact in first.facts if fact.predicate not in task.static_predicates), first.values)
    return History(start, changes, frozenset(_to_blame(unmet, states[-1]) if unmet else ()))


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
