"""Proofs that a condition can never hold, and so the short reasons why a task has no plan."""

import threading
from contextlib import suppress
from itertools import combinations

from planloop.budget import GRACE, Budget, OutOfTimeError, TooLargeError
from planloop.diagnosis.records import Unsolvable
from planloop.planning.formulas import And, Formula, Imply, conjuncts, subformulas
from planloop.search import Reachability, TaskSearch
from planloop.search.grounded import Grounded
from planloop.validation import Cause, NeverHeld, NeverHolds, Validation, find_causes


def solvability(
    search: TaskSearch, seconds: float = 2, cancel: threading.Event | None = None, *, repeatable: bool = False
) -> tuple[Reachability, Unsolvable | None]:
    """The initial state's entry, as soon as it is known whether there is a plan; and if there is none, why."""
    budget = (Budget.of_work if repeatable else Budget.of)(seconds, cancel)
    start = search.from_start(budget, exact=False)
    return start, why_unsolvable(search, budget) if start.reachable is False else None


def never_holds(grounded: Grounded, condition: Formula, budget: Budget) -> bool:
    """True is a proof that no sequence of steps makes the condition true."""
    terms, table = grounded.vocabulary.alternatives(condition, budget), grounded.table(budget)
    if table and not any((term.needs | term.forbids) & ~grounded.relevant.facts for term in terms):
        return not any(term.holds(state) for term in budget.paced(terms, 1, len(table) / 5) for state in table)
    budget.check(grounded.relaxation(budget).work)
    if not grounded.relaxation(budget).can_reach(grounded.whole.initial, terms):
        return True
    return not any(grounded.mutexes(budget).allow(term.needs) for term in terms)


def proved_causes(search: TaskSearch, validation: Validation, budget: Budget) -> tuple[Cause, ...]:
    """The validator's causes, with "has not held so far" turned into "can never hold" where that is proved in time."""
    causes, grounded = list(find_causes(search.task, validation)), search.grounded(budget)
    with suppress(OutOfTimeError, TooLargeError):
        for place, cause in budget.paced(enumerate(causes), 1):
            if grounded and isinstance(cause, NeverHeld) and never_holds(grounded, cause.condition, budget):
                causes[place] = NeverHolds(cause.condition)
    # That the conclusion of an implication can never hold is no cause, as its premise may be made false instead.
    avoidable = {
        each.part
        for each in validation.unmet
        if each.part != each.condition and any(isinstance(part, Imply) for part in subformulas(each.condition))
    }
    return tuple(cause for cause in causes if not (isinstance(cause, NeverHolds) and cause.condition in avoidable))


def why_unsolvable(search: TaskSearch, budget: Budget) -> Unsolvable:
    """For a task that is known to have no plan: one goal part that never holds, or two that never hold together."""
    parts, budget = list(dict.fromkeys(conjuncts(search.task.goal))), budget.extended(GRACE)
    if grounded := search.grounded(budget):
        with suppress(OutOfTimeError, TooLargeError):
            for size in (1, 2):
                for conflict in budget.paced(combinations(parts, size), 1):
                    if size == len(parts) or never_holds(grounded, And(conflict), budget):
                        return Unsolvable(conflict)
    return Unsolvable()
