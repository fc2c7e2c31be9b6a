"""The search for a witness: steps that run, or reach the goal, in only one of two tasks. The validator checks each."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from planloop.errors import InputError
from planloop.grounding import Budget, OutOfTimeError
from planloop.modelling.comparison.product import Product
from planloop.planning import Plan, Step, Task, tidy
from planloop.search import TaskSearch
from planloop.validation import validate

_FIRST_TRY_SECONDS = 1.5
_SHORTENING_SECONDS = 0.7


class WitnessSearch:
    """After `run`, there may be a `witness`. If the product is proved to have no plan, it is `exhausted`."""

    def __init__(self, tasks: Sequence[Task], product: Product) -> None:
        self._tasks, self._product = tasks, product
        self._search = TaskSearch(product.task)
        self.witness: Plan | None = None
        self.exhausted = self._shortest = False

    def run(self, budget: Budget) -> None:
        """Most differences show within a few steps. One that lies deep often shows in a plan for one of the tasks."""
        stages: list[Callable[[], None]] = [
            lambda: self._try_first_steps(budget.share(0.1)),
            lambda: self._try_product(budget.share(0.5).within(_FIRST_TRY_SECONDS), exact=False),
            lambda: self._try_via_differing_effect(budget.share(0.3)),
            lambda: self._try_plans(budget.share(0.5)),
            lambda: self._try_product(budget, exact=False),
        ]
        for stage in stages:
            if self.witness is None and not self.exhausted:
                with suppress(OutOfTimeError, InputError):
                    stage()
        if self.witness and not self._shortest:
            with suppress(OutOfTimeError, InputError):
                self._drop_steps(self.witness, budget.within(_SHORTENING_SECONDS / 2))
            if self._product.conclusive and self._product.task.classical:
                self._try_product(budget.within(_SHORTENING_SECONDS), exact=True)

    def _try_first_steps(self, budget: Budget) -> None:
        if (plan := self._product.first_disagreement(budget)) is not None:
            self._shortest = self._offer(plan.steps, budget.extended(1))

    def _try_product(self, budget: Budget, *, exact: bool) -> None:
        start = self._search.from_start(budget, exact=exact)
        self.exhausted = start.reachable is False and self._product.conclusive
        if start.witness is not None:
            is_witness = self._offer(self._product.steps_of(start.witness).steps, budget.extended(1))
            self._shortest = is_witness and start.exact

    def _try_via_differing_effect(self, budget: Budget) -> None:
        """Searches for a step whose effects differ, and then on from there. In one search, heuristics miss the way."""
        way = TaskSearch(self._product.until_effects_differ).from_start(budget.share(0.6), exact=False).witness
        if way is not None:
            (onward,) = self._search.distances([validate(self._product.task, way).states[-1]], budget, exact=False)
            if onward.witness is not None:
                self._offer(self._product.steps_of([*way, *onward.witness]).steps, budget.extended(1))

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
