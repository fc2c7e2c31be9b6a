"""Probabilistic goal recognition: Bayes' rule, with progress towards a goal as the evidence for it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import exp, inf, lgamma, log

from planloop.budget import Budget, OutOfTimeError, TooLargeError
from planloop.planning.formulas import And, Formula, comparisons, conjuncts
from planloop.planning.plan import Plan, Step
from planloop.planning.task import Task
from planloop.planning.world import World
from planloop.recognition.candidates import Candidate, derive_candidates
from planloop.recognition.progress import GoalProgress, numeric_progress
from planloop.search import search_of
from planloop.search.abstractions import classical_approximation
from planloop.search.grounded import Grounded
from planloop.validation import Validation, is_well_formed, truth_flips, validate

WEIGHT = 2.0
"""Each step of progress multiplies a goal's odds by e to this power."""
MARGIN_STEPS = 2.5
MARGIN_ODDS = 10
"""A plan is said to head for another goal only if that gains `MARGIN_STEPS` more than the true goal does, and is
`MARGIN_ODDS` times as likely. One wrong step costs the true goal about two: the step, and undoing it."""
ACHIEVED_PRIOR = 0.1
"""What the plan achieves is read off the plan, so it fits by construction. It starts this much less likely."""
MAX_ROWS = 13
"""The points along a plan at which the chances are worked out."""


@dataclass(frozen=True)
class GoalRanking:
    """`chances[i]` gives each candidate's probability once `seen[i]` steps are observed; the last is the whole plan.

    `heading_for` indexes a candidate that beats the true goal by the stated margin, if there is one.
    """

    candidates: tuple[Candidate, ...]
    seen: tuple[int, ...]
    chances: tuple[tuple[float, ...], ...]
    heading_for: int | None = None


def recognize(task: Task, goals: Sequence[Formula], observations: Plan, seconds: float = 10) -> list[float]:
    """The probability of each goal, given steps that may have gaps or faults. The task's own goal plays no part."""
    budget = Budget.of(seconds)
    in_order = sorted(observations, key=lambda step: step.time or 0)
    steps = [Step(step.action, step.args) for step in in_order if is_well_formed(task, step)]
    with suppress(OutOfTimeError, TooLargeError):
        if grounded := search_of(classical_approximation(task)).grounded(budget):
            on_facts = [And(tuple(part for part in conjuncts(goal) if not any(comparisons(part)))) for goal in goals]
            progress = GoalProgress(grounded, on_facts, steps, budget)
            gains = progress.gains(len(steps))
            if not task.classical:
                start, end = _ends(task, observations)
                gains = [gain + numeric_progress(goal, start, end) for gain, goal in zip(gains, goals, strict=True)]
            pairs = zip(gains, progress.lengths, strict=True)
            return _normalized(_score(gain, length, len(steps), gaps=True) for gain, length in pairs)
    # The task is too large to ground, so progress is the number of a goal's parts that the steps make true.
    start, end = _ends(task, observations)
    return _normalized(WEIGHT * sum(end.holds(part) - start.holds(part) for part in conjuncts(goal)) for goal in goals)


def _ends(task: Task, steps: Plan) -> tuple[World, World]:
    """The initial state, and the last one had every step run."""
    return World(task), World(task, validate(task, steps, keep_going=True).states[-1])


def rank_goals(
    grounded: Grounded, validation: Validation, given: Sequence[Formula], budget: Budget
) -> GoalRanking | None:
    """The chances, along a plan, of the true goal and then its rivals. None if no step is well formed."""
    task, true_parts = grounded.task, set(conjuncts(grounded.task.goal))
    steps = [step if is_well_formed(task, step) else None for step in validation.plan]
    if not any(steps):
        return None
    as_if = validation.states if validation.feasible else validate(task, validation.plan, keep_going=True).states
    candidates = [Candidate(task.goal, "true")]
    candidates += (Candidate(goal, "given") for goal in dict.fromkeys(given) if set(conjuncts(goal)) != true_parts)
    if not given:
        with suppress(TooLargeError):
            candidates += derive_candidates(grounded, as_if, budget)
    progress = GoalProgress(grounded, [candidate.goal for candidate in candidates], steps, budget)

    def scores_after(seen: int) -> list[float]:
        return [
            _score(gain, length, seen, gaps=False) + log(ACHIEVED_PRIOR if candidate.origin == "achieved" else 1)
            for candidate, gain, length in zip(candidates, progress.gains(seen), progress.lengths, strict=True)
        ]

    # The whole plan is scored first, in case time runs out.
    scores, gains = scores_after(len(steps)), progress.gains(len(steps))
    rivals = [
        place
        for place, candidate in enumerate(candidates)
        if not true_parts.issuperset(conjuncts(candidate.goal))
        and gains[place] >= max(gains[0] + MARGIN_STEPS, 1)
        and scores[place] > scores[0] + log(MARGIN_ODDS)
    ]
    # If the true goal holds at any point, the plan is heading for no other.
    heading_for = None
    if rivals and truth_flips(task, as_if, [task.goal]) == [[]]:
        heading_for = max(rivals, key=scores.__getitem__)
    rows = {len(steps): scores}
    with suppress(OutOfTimeError):
        for row in range(MAX_ROWS - 1):
            seen = row * len(steps) // (MAX_ROWS - 1)
            rows[seen] = scores_after(seen)
    chances = tuple(tuple(_normalized(rows[seen])) for seen in sorted(rows))
    return GoalRanking(tuple(candidates), tuple(sorted(rows)), chances, heading_for)


def _score(gain: float, length: float, seen: int, *, gaps: bool) -> float:
    """The log likelihood of the `seen` steps, if they are part of a plan of `length` steps for a goal.

    Progress speaks for the goal, and a long plan against it: any number of its steps might have been seen and, where
    there are gaps, any choice of that many.
    """
    if length == inf:
        return -inf
    if not seen:
        return 0
    length = max(length, seen)
    choices = lgamma(length + 1) - lgamma(length - seen + 1) - lgamma(seen + 1) if gaps else 0
    return WEIGHT * gain - log(length + 1) - choices


def _normalized(scores: Iterable[float]) -> list[float]:
    """Log likelihoods as probabilities. If all are impossible, all are equal."""
    logs = list(scores)
    best = max(logs, default=0)
    weights = [exp(score - best) if best > -inf else 1.0 for score in logs]
    return [weight / sum(weights) for weight in weights]
