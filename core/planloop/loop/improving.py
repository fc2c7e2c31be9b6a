"""Going on after a valid plan, under `until="optimal"`: what the run as a whole knows of cheaper plans."""

from collections.abc import Iterable
from dataclasses import replace

from planloop.diagnosis import Optimality
from planloop.loop.records import Iteration
from planloop.planning.expressions import amount_text
from planloop.planning.task import Task
from planloop.search import is_better


def rating_of(task: Task, valid: Iteration, rounds: Iterable[Iteration]) -> Optimality:
    """A valid round's cost, beside the best that any of the rounds gave or that search found for one of them.

    The search for one round may miss a cheaper plan that an earlier round already had.
    """
    rating = _own_rating(valid)
    for other in rounds:
        if not other.valid:
            continue
        known = _own_rating(other)
        if is_better(task, known.best, rating.best):
            rating = replace(rating, best=known.best, cheaper=other.plan if known.cheaper is None else known.cheaper)
        if known.proved:
            rating = replace(rating, bound=known.bound)
    return rating


def with_rating(task: Task, valid: Iteration, rounds: Iterable[Iteration]) -> Iteration:
    """The valid round, with the rating from `rating_of` in place of the one that its own analysis gave."""
    others = [finding for finding in valid.analysis.findings if not isinstance(finding, Optimality)]
    return replace(valid, analysis=replace(valid.analysis, findings=(*others, rating_of(task, valid, rounds))))


def describe_best(task: Task, best: Iteration, rounds: Iterable[Iteration]) -> str:
    """How good a run's best round is, and whether that is proved."""
    rating, subject = rating_of(task, best, rounds), f"The best plan, that of round {best.number},"
    if rating.cheaper is not None:
        known = "the proved optimum" if rating.proved else "the best known"
        cost, other = amount_text(rating.cost), amount_text(rating.best)
        return f"{subject} is not optimal: it comes to {cost}, and {known} is {other}."
    if rating.proved:
        return f"{subject} is proved optimal."
    return f"{subject} is as good as any that is known, but it is not proved optimal."


def _own_rating(valid: Iteration) -> Optimality:
    return valid.analysis.optimality or Optimality(valid.verdict.cost, None, valid.verdict.cost)
