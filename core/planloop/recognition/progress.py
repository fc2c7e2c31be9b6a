"""How much nearer some observed steps have brought each of several goals, by relaxed plans and by numbers."""

from collections.abc import Sequence
from contextlib import suppress
from math import inf
from statistics import fmean
from typing import NamedTuple

from planloop.budget import Budget
from planloop.grounding.ground_task import Operator
from planloop.planning.expressions import NumericError
from planloop.planning.formulas import Comparison, Formula, comparisons, conjuncts
from planloop.planning.plan import Step
from planloop.planning.world import World
from planloop.search.grounded import Grounded
from planloop.structure import schema_of


class Belief(NamedTuple):
    """The facts that may be true, and those that may be false. After a gap in the steps, a fact can be in both."""

    present: int
    absent: int


class GoalProgress:
    """Follows steps towards several goals. `lengths` has each one's relaxed plan length at the start, or infinity.

    It keeps two beliefs. In the strict one, what a step deleted is gone. In the lenient one, an unseen step may have
    brought it back.
    """

    def __init__(
        self, grounded: Grounded, goals: Sequence[Formula], steps: Sequence[Step | None], budget: Budget
    ) -> None:
        """A step is well formed, or None."""
        self._grounded, self._task, self._budget = grounded, grounded.whole, budget
        self._relaxation = grounded.relaxation(budget)
        self._goals = [
            [self._relaxation.literals(term) for term in budget.paced(grounded.vocabulary.alternatives(goal, budget))]
            for goal in goals
        ]
        self._known_lengths: dict[Belief, list[float]] = {}
        strict = lenient = Belief(self._task.initial, ~self._task.initial)
        self.lengths = self._lengths_from(strict)
        self._beliefs = [(strict, lenient)]
        for step in budget.paced(steps, 1, 10 * self._task.move_work):
            if step is not None:
                strict, later = self._after(strict, step), self._after(lenient, step)
                lenient = Belief(lenient.present | later.present, lenient.absent | later.absent)
            self._beliefs.append((strict, lenient))

    def gains(self, seen: int) -> list[float]:
        """The steps saved towards each goal by the first `seen`, as a mean of both beliefs.

        If they put the goal out of reach, all of them count as lost.
        """
        return [
            fmean(length - left if left < inf else -seen for left in remaining)
            for length, *remaining in zip(self.lengths, *map(self._lengths_from, self._beliefs[seen]), strict=True)
        ]

    def _lengths_from(self, belief: Belief) -> list[float]:
        if belief not in self._known_lengths:
            relaxation, lengths = self._relaxation, []
            self._budget.check(relaxation.work)
            costs = relaxation.explore(relaxation.holding(*belief), relaxation.unit_costs, additive=True)
            for alternatives in self._goals:
                self._budget.check(sum(5 * len(literals) for literals in alternatives))
                plans = (relaxation.plan(costs, literals) for literals in alternatives)
                lengths.append(min((len(plan) for plan in plans if plan is not None), default=inf))
            self._known_lengths[belief] = lengths
        return self._known_lengths[belief]

    def _after(self, belief: Belief, step: Step) -> Belief:
        """The step was seen, so its precondition must have held, if only through steps that were not seen."""
        present, absent = belief
        operators = self._task.by_step.get(step) or [self._plain_effects(step)]
        operator = min(operators, key=lambda each: (each.needs & ~present | each.forbids & ~absent).bit_count())
        after = self._task.apply(operator, present | operator.needs).state
        return Belief(after, (absent | operator.forbids) & ~operator.adds | ~after)

    def _plain_effects(self, step: Step) -> Operator:
        """A step that can never run has no operator, but its effects still show what was meant."""
        action = self._grounded.task.domain.actions[step.action]
        schema, binding, set_of = schema_of(action), action.bind(step.args), self._grounded.vocabulary.set_of
        adds, deletes = (set_of(atom.bound(binding) for atom in atoms) for atoms in (schema.adds, schema.deletes))
        return Operator(step, 0, 0, adds, deletes, 1)


def numeric_progress(goal: Formula, start: World, end: World) -> float:
    """Each of the goal's comparisons counts from -1 to 1: with x going from 0 to 2, (>= (x) 8) counts a quarter."""
    progress = 0.0
    for part in conjuncts(goal):
        met = end.holds(part) - start.holds(part)
        if isinstance(part, Comparison) and not (met or end.holds(part)):
            with suppress(NumericError, ZeroDivisionError):
                before, after = (abs(world.value(part.left) - world.value(part.right)) for world in (start, end))
                progress += max(1 - after / before, -1)
        elif any(comparisons(part)):
            progress += met
    return progress
