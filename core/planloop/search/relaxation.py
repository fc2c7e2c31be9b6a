"""Delete-relaxation heuristics: h-max, h-add, the relaxed plan of FF, and LM-cut."""

from collections.abc import Iterable, Sequence
from heapq import heappop, heappush
from math import inf
from typing import NamedTuple

from planloop.budget import Budget
from planloop.grounding.ground_task import ConditionalEffect, GroundTask, Term, bits, union


class Costs(NamedTuple):
    """For each literal, its cost and the effect that achieves it most cheaply (-1 if it needs none).

    `last_condition` has, for each effect, the condition that costs most (-1 if one is out of reach).
    """

    of: list[float]
    supporter: list[int]
    last_condition: list[int]


class Relaxation:
    """The task with no fact ever lost, as numbered effects that each need `conditions` and give `results`.

    These are literals: number n is fact n, `size + n` is its absence, and `true` always holds. An absence is tracked
    only if some condition asks for it, or it is among the `absences`; that of a derived fact is taken for granted.
    An effect's owner is its operator's number. Rules belong to one more owner, which costs nothing.
    For each literal, `users` has the effects that need it and `achievers` those that give it. `work` is what one
    exploration takes, for callers to charge.
    """

    def __init__(self, task: GroundTask, budget: Budget, absences: int = 0) -> None:
        self.task = task
        self.true = 2 * task.size
        effects = [
            (owner, operator.needs | effect.needs, operator.forbids | effect.forbids, effect.adds, effect.deletes)
            for owner, operator in budget.paced(enumerate(task.operators))
            for effect in (ConditionalEffect(0, 0, operator.adds, operator.deletes, 0), *operator.conditional)
        ]
        effects += [(len(task.operators), *rule, 0) for layer in task.layers for rule in layer]
        self._absences = (union(effect[2] for effect in effects) | task.goal.forbids | absences) & ~task.derived
        self.owners: list[int] = []
        self.conditions: list[list[int]] = []
        self.results: list[list[int]] = []
        self.users: list[list[int]] = [[] for _ in range(self.true + 1)]
        self.achievers: list[list[int]] = [[] for _ in range(self.true + 1)]
        for owner, needs, forbids, adds, deletes in budget.paced(effects, each=6):
            if results := bits(self.literal_set(adds & ~needs, deletes & ~adds & ~forbids)):
                self.owners.append(owner)
                self.conditions.append(bits(self.literal_set(needs, forbids)) or [self.true])
                self.results.append(results)
                for literal in self.conditions[-1]:
                    self.users[literal].append(len(self.owners) - 1)
                for literal in results:
                    self.achievers[literal].append(len(self.owners) - 1)
        self._counts = [len(conditions) for conditions in self.conditions]
        self.work = 10 + task.size / 2 + sum(len(literals) for literals in self.conditions + self.results) / 5
        self.real_costs = [*(operator.cost for operator in task.operators), 0]
        self.unit_costs = [*(1.0 for _ in task.operators), 0]

    def literal_set(self, present: int, absent: int) -> int:
        """The literals that say that some facts hold and others do not, as bits."""
        return present | (absent & self._absences) << self.task.size

    def literals(self, term: Term) -> list[int]:
        return bits(self.literal_set(*term))

    def holding(self, state: int, absent: int | None = None) -> list[int]:
        """The literals of a state. Where it is uncertain, `absent` gives the facts that may be false."""
        return [*bits(self.literal_set(state, ~state if absent is None else absent)), self.true]

    def explore(self, holding: Iterable[int], costs: Sequence[float], *, additive: bool) -> Costs:
        """An effect's conditions cost their sum (h-add, an estimate) or the highest of them (h-max, a lower bound)."""
        cost_of, supporter = [inf] * (self.true + 1), [-1] * (self.true + 1)
        missing, sums = self._counts.copy(), [0.0] * len(self.owners)
        last_condition = [-1] * len(self.owners)
        users, owners, results = self.users, self.owners, self.results
        queue = [(0.0, literal) for literal in sorted(holding)]
        for _, literal in queue:
            cost_of[literal] = 0
        while queue:
            cost, literal = heappop(queue)
            if cost > cost_of[literal]:
                continue
            for effect in users[literal]:
                missing[effect] -= 1
                sums[effect] += cost
                if not missing[effect]:
                    last_condition[effect] = literal
                    total = (sums[effect] if additive else cost) + costs[owners[effect]]
                    for result in results[effect]:
                        if total < cost_of[result]:
                            cost_of[result], supporter[result] = total, effect
                            heappush(queue, (total, result))
        return Costs(cost_of, supporter, last_condition)

    def plan(self, costs: Costs, goal: Iterable[int]) -> list[int] | None:
        """The operators of a relaxed plan, by number and roughly in order; None if the goal is out of reach."""
        waiting = list(goal)
        if any(costs.of[literal] == inf for literal in waiting):
            return None
        chosen: dict[int, float] = {}
        while waiting:
            literal = waiting.pop()
            effect = costs.supporter[literal]
            if effect >= 0 and effect not in chosen:
                chosen[effect] = costs.of[literal]
                waiting += self.conditions[effect]
        owners = dict.fromkeys(self.owners[effect] for effect in sorted(chosen, key=chosen.__getitem__))
        return [owner for owner in owners if owner < len(self.task.operators)]

    def plan_from(self, state: int, budget: Budget) -> list[int] | None:
        """A relaxed plan from the state to the task's goal. Its length is the FF heuristic."""
        budget.charge(self.work)
        costs = self.explore(self.holding(state), self.unit_costs, additive=True)
        return self.plan(costs, self.literals(self.task.goal))

    def can_reach(self, state: int, terms: Iterable[Term]) -> bool:
        """False proves that none of the terms can be made true."""
        cost_of = self.explore(self.holding(state), self.unit_costs, additive=False).of
        return any(all(cost_of[literal] < inf for literal in self.literals(term)) for term in terms)


def landmark_cut(relaxation: Relaxation, state: int, budget: Budget) -> float:
    """The LM-cut lower bound on the goal distance. If the budget runs out it is weaker, but still holds.

    It finds a *cut*, a set of operators of which every plan needs one. The cost of the cheapest is added to the bound
    and taken off them all. This is repeated until the goal costs nothing.
    """
    goal = relaxation.literals(relaxation.task.goal) or [relaxation.true]
    holding, prices = relaxation.holding(state), list(relaxation.real_costs)
    paid = bound = 0.0
    while True:
        budget.charge(1.5 * relaxation.work)
        costs = relaxation.explore(holding, prices, additive=False)
        dearest = max(goal, key=costs.of.__getitem__)
        bound = max(bound, paid + costs.of[dearest])
        if costs.of[dearest] in (0, inf) or budget.spent():
            return bound
        cut = _cut(relaxation, costs, prices, dearest)
        price = min(prices[owner] for owner in cut)
        paid += price
        for owner in cut:
            prices[owner] -= price


def _cut(relaxation: Relaxation, costs: Costs, prices: list[float], goal: int) -> set[int]:
    """The operators that lead into the *goal zone*: the literals from which the goal is reached at no cost."""
    zone, waiting, entries = {goal}, [goal], []
    while waiting:
        for effect in relaxation.achievers[waiting.pop()]:
            condition, owner = costs.last_condition[effect], relaxation.owners[effect]
            if condition < 0 or condition in zone:
                continue
            if prices[owner] > 0:
                entries.append((condition, owner))
            else:
                zone.add(condition)
                waiting.append(condition)
    return {owner for condition, owner in entries if condition not in zone}
