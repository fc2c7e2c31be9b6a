"""Reasonable goal orderings (Koehler and Hoffmann): goal facts that cannot be reached while another one holds."""

from contextlib import suppress

from planloop.grounding import invariants_of
from planloop.grounding.budget import Budget, OutOfTimeError
from planloop.planning import (
    Add,
    Atom,
    Binding,
    Formula,
    Not,
    Step,
    Task,
    World,
    conjuncts,
    is_variable,
    simple_effects,
)
from planloop.validation import precondition_of
from planloop.validation.providers import Providers


def goal_orderings(task: Task, budget: Budget) -> dict[Formula, list[Atom]]:
    """For a goal fact, those that must come before it. Only proved orderings, as many as the budget allows."""
    parts = dict.fromkeys(conjuncts(task.goal))
    facts = [part for part in parts if isinstance(part, Atom) and part.predicate not in task.derived_predicates]
    providers, goal = Providers(World(task)), frozenset(facts)
    earlier: dict[Formula, list[Atom]] = {}
    with suppress(OutOfTimeError):
        for first in budget.paced(facts, 1, 100 + 3 * len(task.domain.actions)):
            obstacles = [_obstacles(task, step, goal, budget) for step in providers.of(first)]
            for later in sorted(set.intersection(*obstacles) - {first}) if obstacles else ():
                earlier.setdefault(later, []).append(first)
    return earlier


def _obstacles(task: Task, pattern: Step, goal: frozenset[Atom], budget: Budget) -> set[Atom]:
    """The goal facts under which no step of the pattern can run, and which that step leaves false."""
    found: set[Atom] = set()
    for part in conjuncts(precondition_of(task, pattern)):
        budget.check(10)
        if isinstance(part, Atom) and not any(map(is_variable, part.args)):
            budget.check(len(goal) * len(invariants_of(task).groups_of(part)))
            found.update(invariants_of(task).excluding(part, goal))
        elif isinstance(part, Not) and isinstance(part.part, Atom) and part.part in goal:
            found.add(part.part)
    # Stacking B on A needs B in the hand, and so not clear. But it makes B clear again: neither goal comes later.
    action = task.domain.actions[pattern.action]
    binding = action.bind(pattern.args)
    effects = [effect.atom for effect, _ in simple_effects(action.all_effects) if isinstance(effect, Add)]
    return {fact for fact in found if not any(_may_be(atom, binding, fact) for atom in effects)}


def _may_be(atom: Atom, binding: Binding, fact: Atom) -> bool:
    args = (binding.get(arg, arg) for arg in atom.args)
    return atom.predicate == fact.predicate and all(
        is_variable(arg) or arg == name for arg, name in zip(args, fact.args, strict=True)
    )
