"""Conditions as conjunctive queries: their disjuncts, and the order of the joins that match them against facts."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from operator import itemgetter
from typing import NamedTuple

from planloop.planning.formulas import (
    EQUALS,
    And,
    Atom,
    Exists,
    Forall,
    Formula,
    Imply,
    Or,
    Parameter,
    conjuncts,
    free_variables,
    literals,
    negate,
    substitute,
)

_MAX_DISJUNCTS = 64
"""Splitting every disjunction can take exponential space. Those that are left whole are checked as they stand."""


def items_at(places: Sequence[int]) -> Callable[[tuple[str, ...]], tuple[str, ...]]:
    """A fast function that picks these places from a row. Unlike `itemgetter`, it always gives a tuple."""
    if len(places) > 1:
        return itemgetter(*places)
    return itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


class Disjunct(NamedTuple):
    """An existential conjunction: true if some choice of objects for the variables makes every part true."""

    variables: tuple[Parameter, ...]
    parts: tuple[Formula, ...]

    @property
    def condition(self) -> Formula:
        return And(self.parts)


def disjuncts(variables: tuple[Parameter, ...], condition: Formula, exposed: Container[str] = ()) -> list[Disjunct]:
    """Splits a condition into conjunctions, of which one is true exactly if the condition is.

    A join can only find objects through plain atoms. So an `or` or an `exists` is split up if it has one of the
    `variables` that no plain atom binds, or a predicate that the caller wants `exposed`.
    """
    done: list[Disjunct] = []
    waiting = [Disjunct(variables, tuple(conjuncts(condition)))]
    taken = free_variables(condition)
    # No variable of a user's has a space in its name, but one from an outer call may.
    fresh_names = (name for serial in count() if (name := f"? {serial}") not in taken)
    while waiting:
        disjunct = waiting.pop()
        index = _part_to_open(disjunct, exposed, room=_MAX_DISJUNCTS - len(done) - len(waiting))
        if index is None:
            done.append(disjunct)
            continue
        others = disjunct.parts[:index] + disjunct.parts[index + 1 :]
        for lifted, body in reversed(_opened(disjunct.parts[index], fresh_names)):
            waiting.append(Disjunct(disjunct.variables + lifted, (*others, *conjuncts(body))))
    return done


def _part_to_open(disjunct: Disjunct, exposed: Container[str], room: int) -> int | None:
    joined = {
        arg for part in disjunct.parts if isinstance(part, Atom) and part.predicate != EQUALS for arg in part.args
    }
    loose = {variable.name for variable in disjunct.variables} - joined
    for index, part in enumerate(disjunct.parts):
        if not isinstance(part, Or | Imply | Exists):
            continue
        branches = len(part.parts) if isinstance(part, Or) else 2
        affordable = isinstance(part, Exists) or len(disjunct.parts) == 1 or branches <= room
        if affordable and (
            free_variables(part) & loose or any(atom.predicate in exposed for atom, _ in literals(part))
        ):
            return index
    return None


def _opened(part: Formula, fresh_names: Iterator[str]) -> list[tuple[tuple[Parameter, ...], Formula]]:
    match part:
        case Exists(variables, body):
            renamed = {variable.name: next(fresh_names) for variable in variables}
            return [(tuple(Parameter(renamed[v.name], v.types) for v in variables), substitute(body, renamed))]
        case Imply(premise, conclusion):
            return [((), negate(premise)), ((), conclusion)]
        case Or(alternatives):
            return [((), alternative) for alternative in alternatives]
        case _:
            return [((), part)]


@dataclass(frozen=True)
class Stage:
    """Binds `variables` from the facts that fit `atom`, or from their type where there is no atom.

    `known` are the atom's positions that already have a value, and `places` those of the variables.
    If these are not all its positions, as when a variable repeats, the stage is not `exact`: a fact may yet not fit.
    `checks` are fully bound after this stage.
    """

    variables: tuple[Parameter, ...]
    atom: Atom | None
    known: tuple[int, ...]
    places: tuple[int, ...]
    exact: bool
    checks: tuple[Formula, ...]


@dataclass(frozen=True)
class Query:
    """A join plan. `checks` mention none of the variables, so they come before the first stage."""

    checks: tuple[Formula, ...]
    stages: tuple[Stage, ...]


@lru_cache(maxsize=4096)
def plan_query(variables: tuple[Parameter, ...], condition: Formula, first: Atom | None = None) -> Query:
    """Joins on the atom that leaves the fewest variables open, and checks each conjunct as early as possible.

    If `first` is given, the first stage joins on that atom, and takes none of its positions as known.
    """
    unbound = {variable.name: variable for variable in variables}
    waiting = [(part, free_variables(part)) for part in conjuncts(condition)]

    def take_bound(settled: Atom | None) -> tuple[Formula, ...]:
        ready = tuple(part for part, names in waiting if names.isdisjoint(unbound) and part != settled)
        waiting[:] = [(part, names) for part, names in waiting if not names.isdisjoint(unbound)]
        return ready

    def openness(atom: Atom) -> tuple[bool, int]:
        still_open = sum(arg in unbound for arg in atom.args)
        return still_open == len(atom.args), 0 if atom.predicate == EQUALS else still_open

    def join(atom: Atom, indexed: bool) -> Stage:
        known = tuple(place for place, arg in enumerate(atom.args) if indexed and arg not in unbound)
        bound = tuple(unbound.pop(arg) for arg in dict.fromkeys(atom.args) if arg in unbound)
        places = tuple(atom.args.index(variable.name) for variable in bound)
        exact = len(known) + len(places) == len(atom.args)
        return Stage(bound, atom, known, places, exact, take_bound(atom))

    first_checks = take_bound(None)
    stages = [] if first is None else [join(first, indexed=False)]
    while unbound:
        atoms = [part for part, _ in waiting if isinstance(part, Atom)]
        if joinable := [atom for atom in atoms if atom.predicate != EQUALS or not openness(atom)[0]]:
            stages.append(join(min(joinable, key=openness), indexed=True))
        else:
            stages.append(Stage((unbound.pop(next(iter(unbound))),), None, (), (0,), True, take_bound(None)))
    return Query(first_checks, tuple(stages))


@lru_cache(maxsize=4096)
def witness_queries(quantified: Exists | Forall) -> tuple[Query, ...]:
    """Queries of which one has a match exactly if an existential is true, or a universal is false."""
    body = quantified.body if isinstance(quantified, Exists) else negate(quantified.body)
    return tuple(
        plan_query(disjunct.variables, disjunct.condition) for disjunct in disjuncts(quantified.variables, body)
    )
