"""Proofs that a numeric or timed task has no plan.

Kairos's "no plan" is not enough in general, as its search leaves out plans that our validator accepts. It never lets a
step overlap itself, needs one part of a disjunction to hold `over all`, has no tolerance on durations, and rounds
numbers in another way.
"""

from contextlib import suppress
from math import inf, prod

from planloop.budget import Budget, OutOfTimeError, TooLargeError
from planloop.errors import InputError
from planloop.grounding.ground_task import bits
from planloop.planning.effects import IncreaseCost, Update
from planloop.planning.expressions import Amount, Arithmetic, FunctionTerm, NumericError, calculate
from planloop.planning.formulas import comparisons, function_terms
from planloop.planning.plan import Step
from planloop.planning.state import Trace
from planloop.planning.task import Task
from planloop.planning.world import World
from planloop.search.abstractions import TIMED, WAIT, without_numbers, without_time
from planloop.search.distances import Distances
from planloop.search.grounded import Grounded
from planloop.search.simulators import LiftedSimulator

MAX_STATES = 200_000
_LARGEST_STEP = 10**6
_LARGEST_FLUENT = 10**14
"""To pass this in steps of `_LARGEST_STEP` takes more states than fit in Kairos's memory."""
_LARGEST_EXACT = 2**53


def kairos_is_complete(task: Task) -> bool:
    """Whether Kairos's search covers every valid plan: there is no time, and floating point gets every number right."""

    def size(amount: Amount, of_fluent: float) -> float:
        """How large the amount can be if no fluent grows by more than `of_fluent`; infinite unless it is whole."""
        if isinstance(amount, Arithmetic):
            sizes = [max(size(operand, of_fluent), 1) for operand in amount.operands]
            return {"*": prod(sizes), "/": inf}.get(amount.operator, sum(sizes))
        if isinstance(amount, FunctionTerm):
            start = largest.get(amount.function, 0)
            return start + of_fluent if amount.function in task.fluents else start
        return abs(amount) if amount == int(amount) else inf

    largest: dict[str, float] = {}
    for term, value in task.problem.values.items():
        largest[term.function] = max(largest.get(term.function, 0), size(value, 0))
    for effect in task.effects():
        if not isinstance(effect, Update | IncreaseCost) or effect.target.function not in task.functions_read:
            continue
        if effect.operator.startswith("scale") or size(effect.amount, inf) > _LARGEST_STEP:
            return False
    sides = (side for each in task.conditions() for test in comparisons(each) for side in (test.left, test.right))
    return not task.temporal and all(size(side, _LARGEST_FLUENT) < _LARGEST_EXACT for side in sides)


def classical_search_fails(task: Task, budget: Budget) -> bool:
    """True proves that a classical task has no plan."""
    with suppress(OutOfTimeError, TooLargeError):
        (start,) = Distances(Grounded(task, budget)).along(Trace(World(task).state()), budget, exact=False)
        return start.reachable is False
    return False


def misses_a_deadline(task: Task, budget: Budget) -> bool:
    """True proves that a timed task has no plan: even in the delete relaxation, a time window closes too soon."""
    with suppress(OutOfTimeError, TooLargeError):
        grounded = Grounded(without_numbers(without_time(task)), budget)
        ground, relaxation = grounded.whole, grounded.relaxation(budget)
        delays = [_least_delay(task, operator.step) for operator in ground.operators]
        last_added: dict[int, float] = {}
        last_deleted: dict[int, float] = {}
        for operator, delay in zip(ground.operators, delays, strict=True):
            is_timed = operator.step.action.startswith(TIMED)
            for fact in bits(operator.adds):
                last_added[fact] = max(last_added.get(fact, 0), delay if is_timed else inf)
            for fact in bits(operator.deletes if is_timed else 0):
                last_deleted[fact] = max(last_deleted.get(fact, 0), delay)
        # A fact is gone for good once a timed literal deletes it after the last chance of its being added.
        gone_at = {fact: at for fact, at in last_deleted.items() if at > last_added.get(fact, -inf) + task.tolerance}
        while gone_at:
            budget.check(2 * relaxation.work)
            # With delays as costs, h-max is the earliest time at which each fact can hold.
            earliest = relaxation.explore(relaxation.holding(ground.initial), [*delays, 0], additive=False).of
            before = list(delays)
            for number, needs in enumerate(bits(operator.needs) for operator in ground.operators):
                ready = max((earliest[fact] for fact in needs), default=0)
                if any(ready > gone_at.get(fact, inf) + task.tolerance for fact in needs):
                    delays[number] = inf
            if delays == before:
                return any(earliest[literal] == inf for literal in relaxation.literals(ground.goal))
    return False


def _least_delay(task: Task, step: Step) -> float:
    """For a step of the task without time: a timed literal's time, or a little less than a step's shortest duration."""
    if step.action.startswith(TIMED):
        return task.problem.timed[int(step.action.removeprefix(TIMED))].time
    least = 0.0
    if step.action.startswith(WAIT):
        action = task.domain.actions[step.action.removeprefix(WAIT)]
        for constraint in action.duration or ():
            varies = any(term.function in task.fluents for term in function_terms(constraint))
            if "<" not in constraint.operator and not varies:
                with suppress(NumericError):
                    bound = calculate(constraint.right, action.bind(step.args), task.problem.values)
                    least = max(least, bound - 2 * task.tolerance)
    return least


def no_state_is_a_goal(task: Task, budget: Budget) -> bool:
    """True proves that a task without time has no plan: a depth-first search, by the validator's own arithmetic."""
    with suppress(OutOfTimeError, TooLargeError, InputError):
        simulator = LiftedSimulator(task, (), budget)
        seen, waiting = {simulator.initial}, [simulator.initial]
        while waiting and simulator.unmet_goals(waiting[-1]) and len(seen) < MAX_STATES:
            new = {after for _, after in simulator.successors(waiting.pop())} - seen
            seen |= new
            waiting += sorted(new)
        return not waiting
    return False
