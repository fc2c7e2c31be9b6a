"""Reasonable goal orderings (Koehler and Hoffmann): goal facts that cannot be reached while another one holds."""

from contextlib import suppress

from planloop.budget import Budget, OutOfTimeError
from planloop.planning.formulas import Atom, Formula, conjuncts, is_variable
from planloop.planning.task import Task
from planloop.structure import Achiever, invariants_of, structure_of


def goal_orderings(task: Task, budget: Budget) -> dict[Formula, list[Atom]]:
    """For a goal fact, those that must come before it. Only proved orderings, as many as the budget allows."""
    parts = dict.fromkeys(conjuncts(task.goal))
    facts = [part for part in parts if isinstance(part, Atom) and part.predicate not in task.derived_predicates]
    goal = frozenset(facts)
    earlier: dict[Formula, list[Atom]] = {}
    with suppress(OutOfTimeError):
        for first in budget.paced(facts, 1, 100 + 3 * len(task.domain.actions)):
            obstacles = [_obstacles(task, each, goal, budget) for each in structure_of(task).achievers(first)]
            if obstacles:
                for later in sorted(set.intersection(*obstacles) - {first}):
                    earlier.setdefault(later, []).append(first)
    return earlier


def _obstacles(task: Task, achiever: Achiever, goal: frozenset[Atom], budget: Budget) -> set[Atom]:
    """The goal facts under which the achiever cannot run, and which it leaves false."""
    structure, invariants, binding = structure_of(task), invariants_of(task), achiever.arguments
    action = structure.schemas[achiever.schema.name]
    found = {atom.bound(binding) for atom in action.forbids} & goal
    for needed in (atom.bound(binding) for atom in budget.paced(action.needs, 8, 10)):
        if not any(map(is_variable, needed.args)):
            budget.check(len(goal) * len(invariants.groups_of(needed)))
            found.update(invariants.excluding(needed, goal))

    def may_add(fact: Atom) -> bool:
        # Stacking B on A needs B in the hand, and so not clear. But it makes B clear again: neither goal comes later.
        effects = (each.arguments for each in structure.achievers(fact) if each.schema.name == action.name)
        return any(all(binding.get(name, value) == value for name, value in each.items()) for each in effects)

    return {fact for fact in found if not may_add(fact)}
