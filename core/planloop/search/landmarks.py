"""Fact landmarks, which every solution passes through, found by label propagation (Zhu and Givan)."""

from collections import deque
from collections.abc import Sequence

from planloop.grounding.budget import Budget
from planloop.grounding.ground_task import bits, union
from planloop.planning import Formula, Not
from planloop.search.grounded import Grounded
from planloop.search.records import Landmark
from planloop.search.relaxation import Relaxation


def find_landmarks(grounded: Grounded, trace: Sequence[int], budget: Budget) -> tuple[Landmark, ...]:
    """The landmarks, earliest first. One that holds at the start is listed only if it is a goal or needed again."""
    relaxation = grounded.distances.relaxation(budget)
    task, atoms = relaxation.task, grounded.vocabulary.atoms
    first_seen: dict[int, int] = {}
    for number, state in budget.paced(enumerate(trace), 1):
        first_seen.setdefault(task.derive(state & task.facts), number)
    end = task.derive(trace[-1] & task.facts)
    at_start, at_end, goals = _set(relaxation.holding(task.initial)), _set(relaxation.holding(end)), _goals(relaxation)
    labels = _labels(relaxation, task.initial, budget)
    every = _of_goal(relaxation, labels)
    if every is None:
        return ()

    def first_held(literal: int) -> int | None:
        absent, fact = divmod(literal, task.size)
        return next((number for state, number in first_seen.items() if state >> fact & 1 != absent), None)

    def formula(literal: int) -> Formula:
        return atoms[literal] if literal < task.size else Not(atoms[literal - task.size])

    every &= grounded.vocabulary.named | grounded.vocabulary.named << task.size
    reached = {literal: first_held(literal) for literal in budget.paced(bits(every), 8)}
    ahead = _of_goal(relaxation, _labels(relaxation, end, budget))
    if ahead is None:
        ahead = goals | _set([literal for literal, number in reached.items() if number is None])
    outstanding = ahead & ~at_end
    shown = sorted(bits(every & (~at_start | goals | outstanding)), key=lambda lit: (labels[lit].bit_count(), lit))
    place_of = {literal: place for place, literal in enumerate(shown)}
    return tuple(
        Landmark(
            formula(literal),
            tuple(sorted(place_of[before] for before in _just_before(literal, labels, every & ~at_start))),
            reached[literal],
            bool(outstanding >> literal & 1),
        )
        for literal in budget.paced(shown, 8)
    )


def _labels(relaxation: Relaxation, state: int, budget: Budget) -> dict[int, int]:
    """For each literal that can be reached, those that all ways to it pass through, itself included."""
    labels = {literal: 1 << literal for literal in relaxation.holding(state)}
    waiting = deque(dict.fromkeys(effect for literal in labels for effect in relaxation.users[literal]))
    queued = set(waiting)
    while waiting:
        budget.check(4)
        effect = waiting.popleft()
        queued.remove(effect)
        if all(literal in labels for literal in relaxation.conditions[effect]):
            passed = union(labels[literal] for literal in relaxation.conditions[effect])
            for literal in relaxation.results[effect]:
                common = (passed | 1 << literal) & labels.get(literal, -1)
                if common != labels.get(literal):
                    labels[literal] = common
                    waiting += (user for user in relaxation.users[literal] if user not in queued)
                    queued.update(relaxation.users[literal])
    return labels


def _of_goal(relaxation: Relaxation, labels: dict[int, int]) -> int | None:
    """The goal's landmarks, or None if it is out of reach."""
    goals = bits(_goals(relaxation))
    return union(labels[goal] for goal in goals) if all(goal in labels for goal in goals) else None


def _just_before(literal: int, labels: dict[int, int], among: int) -> list[int]:
    """The landmarks directly before this one: if a comes before b, and b before c, then c lists only b."""
    before = labels[literal] & among & ~(1 << literal)
    return bits(before & ~union(labels[other] & ~(1 << other) for other in bits(before)))


def _goals(relaxation: Relaxation) -> int:
    return _set(relaxation.literals(relaxation.task.goal))


def _set(literals: list[int]) -> int:
    return union(1 << literal for literal in literals)
