"""Proofs that a condition can never hold, and so the short reasons why a task has no plan."""

import threading
from contextlib import suppress
from itertools import combinations

from planloop.diagnosis.records import Unsolvable
from planloop.grounding.budget import GRACE, Budget, OutOfTimeError, TooLargeError
from planloop.planning import And, Formula, conjuncts
from planloop.search import Reachability, TaskSearch
from planloop.search.grounded import Grounded
from planloop.validation import Cause, NeverHeld, NeverHolds


def solvability(
    search: TaskSearch, seconds: float = 2, cancel: threading.Event | None = None, *, repeatable: bool = False
) -> tuple[Reachability, Unsolvable | None]:
    """The initial state's entry, as soon as it is known whether there is a plan; and if there is none, why."""
    budget = (Budget.of_work if repeatable else Budget.of)(seconds, cancel)
    if not search.task.classical:
        start = search.from_start(budget, exact=False)
        return start, Unsolvable() if start.reachable is False else None
    with search.turn(budget) as grounded:
        if grounded is None:
            return Reachability(), None
        (start,) = grounded.distances.along([grounded.whole.initial], budget, exact=False)
        return start, why_unsolvable(grounded, budget.extended(GRACE)) if start.reachable is False else None


def never_holds(grounded: Grounded, condition: Formula, budget: Budget) -> bool:
    """True is a proof that no sequence of steps makes the condition true."""
    terms = grounded.vocabulary.alternatives(condition, budget)
    table = grounded.distances.table
    if table.complete and not any((term.needs | term.forbids) & ~table.task.facts for term in terms):
        return not any(map(table.ever_holds, budget.paced(terms, 1, len(table.states) / 5)))
    budget.check(grounded.relaxation(budget).work)
    if not terms or not grounded.relaxation(budget).can_reach(grounded.whole.initial, terms):
        return True
    return not any(grounded.mutexes(budget).allow(term.needs) for term in terms)


def with_proofs_of_never(grounded: Grounded, causes: tuple[Cause, ...], budget: Budget) -> tuple[Cause, ...]:
    """Turns "has not held so far" into "can never hold" where that can be proved in time."""
    found = list(causes)
    with suppress(OutOfTimeError, TooLargeError):
        for place, cause in budget.paced(enumerate(causes), 1):
            if isinstance(cause, NeverHeld) and never_holds(grounded, cause.condition, budget):
                found[place] = NeverHolds(cause.condition)
    return tuple(found)


def why_unsolvable(grounded: Grounded, budget: Budget) -> Unsolvable:
    """For a task that is known to have no plan: one goal part that never holds, or two that never hold together."""
    parts = list(dict.fromkeys(conjuncts(grounded.task.goal)))
    with suppress(OutOfTimeError, TooLargeError):
        for size in (1, 2):
            for conflict in budget.paced(combinations(parts, size), 1):
                if size == len(parts) or never_holds(grounded, And(conflict), budget):
                    return Unsolvable(conflict)
    return Unsolvable()
