"""The search for a witness: steps that run, or reach the goal, in only one of two tasks. The validator checks each."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from planloop.budget import Budget, OutOfTimeError
from planloop.errors import InputError
from planloop.modelling.comparison.parts import SideBySide
from planloop.modelling.comparison.product import DISAGREE, EFFECTS_DIFFERED, has_product, product_of, steps_of
from planloop.planning.effects import Add
from planloop.planning.expressions import tidy
from planloop.planning.plan import Plan, Step
from planloop.planning.world import World
from planloop.search import TaskSearch
from planloop.search.abstractions import classical_approximation
from planloop.validation import validate

_FIRST_TRY_SECONDS = 1.5
_SHORTENING_SECONDS = 0.7


class WitnessSearch:
    """After `run`, there may be a `witness`. If the product is proved to have no plan, it is `exhausted`.

    Tasks that have no exact product are approximated. That product can suggest a witness, but proves nothing.
    """

    def __init__(self, both: SideBySide) -> None:
        self._tasks, self._is_exact = both.tasks, all(map(has_product, both.tasks))
        self._product = product_of(both if self._is_exact else SideBySide(*map(classical_approximation, both.tasks)))
        self._search = TaskSearch(self._product)
        self.witness: Plan | None = None
        self.exhausted = self._shortest = False

    def run(self, budget: Budget) -> None:
        """Most differences show within a few steps. One that lies deep often shows in a plan for one of the tasks."""
        for stage, share in (
            (self._try_first_steps, 0.1),
            (self._try_product, min(0.5, _FIRST_TRY_SECONDS / max(budget.left, 1))),
            (self._try_via_differing_effect, 0.3),
            (self._try_plans, 0.5),
            (self._try_product, 1),
        ):
            if self.witness is None and not self.exhausted:
                with suppress(OutOfTimeError, InputError):
                    stage(budget.share(share))
        if self.witness and not self._shortest:
            with suppress(OutOfTimeError, InputError):
                self._drop_steps(self.witness, budget.within(_SHORTENING_SECONDS / 2))
            if self._is_exact and self._product.classical:
                self._try_product(budget.within(_SHORTENING_SECONDS), exact=True)

    def _try_first_steps(self, budget: Budget) -> None:
        """A disagreement in the initial state is found without grounding, so also in a huge task."""
        world = World(self._product)
        for action in self._product.domain.actions.values():
            if Add(DISAGREE) in action.effects:
                world.renew_budget()
                for match in world.matches(action.parameters, action.precondition, spend=budget.check):
                    step = Step(action.name, tuple(match[each.name] for each in action.parameters))
                    self._shortest = self._offer(steps_of([step]), budget.extended(1))
                    return

    def _try_product(self, budget: Budget, *, exact: bool = False) -> None:
        start = self._search.from_start(budget, exact=exact)
        self.exhausted = start.reachable is False and self._is_exact
        if start.witness is not None:
            self._shortest = self._offer(steps_of(start.witness), budget.extended(1)) and start.exact

    def _try_via_differing_effect(self, budget: Budget) -> None:
        """Searches for a step whose effects differ, and then on from there. In one search, heuristics miss the way."""
        easier = replace(self._product, problem=replace(self._product.problem, goal=EFFECTS_DIFFERED))
        if (way := TaskSearch(easier).from_start(budget.share(0.6), exact=False).witness) is not None:
            onward = self._search.from_state(validate(self._product, way).states[-1], budget, exact=False)
            if onward.witness is not None:
                self._offer(steps_of([*way, *onward.witness]), budget.extended(1))

    def _try_plans(self, budget: Budget) -> None:
        """Solves each task alone, and tries its plan and small variants of it in the other."""
        plans = []
        for task in reversed(self._tasks):
            if (plan := TaskSearch(task).from_start(budget.share(0.4), exact=False).witness) is not None:
                plans.append(plan.steps)
                if self._offer(plan.steps, budget):
                    return
        for steps in plans:
            if any(self._offer(variant, budget) for variant in _variants(steps)):
                return

    def _drop_steps(self, witness: Plan, budget: Budget) -> None:
        """Leaves out each step that the witness can do without, the last first."""
        steps = witness.steps
        for place in reversed(range(len(steps))):
            if self._offer(fewer := steps[:place] + steps[place + 1 :], budget):
                steps = fewer

    def _offer(self, steps: tuple[Step, ...], budget: Budget) -> bool:
        """Whether the steps are a witness. They are kept if they are the shortest so far."""
        budget.check(sum(len(task.problem.init) + (150 if task.temporal else 15) * len(steps) for task in self._tasks))
        ours, theirs = (validate(task, Plan(steps)) for task in self._tasks)
        if (ours.feasible, ours.valid) == (theirs.feasible, theirs.valid):
            return False
        if self.witness is None or len(steps) < len(self.witness):
            self.witness = Plan(steps)
        return True


def _variants(steps: tuple[Step, ...]) -> Iterator[tuple[Step, ...]]:
    """The plan with one step left out, taken first, or taken twice, which shows a missing condition or delete."""
    for place, step in enumerate(steps):
        before, after = steps[:place], steps[place + 1 :]
        yield before + after
        if step.time is None:
            yield from ((step, *before, *after), (*before, step, step, *after))
            continue
        yield replace(step, time=0), *before, *after
        for delay in (0.5, 1.1):
            again = replace(step, time=tidy(step.time + delay * (step.duration or 1)))
            yield from ((*before, step, again), (*before, again, *after))
