"""Fact landmarks, which every solution passes through, found by label propagation (Zhu and Givan).

Sets of literals are integers here, with a bit for each literal of the relaxation.
"""

from collections import deque

from planloop.budget import Budget
from planloop.grounding.ground_task import bits, union
from planloop.planning.formulas import Not
from planloop.planning.state import Trace
from planloop.search.grounded import Grounded
from planloop.search.records import Landmark
from planloop.search.relaxation import Relaxation


def find_landmarks(grounded: Grounded, trace: Trace, budget: Budget) -> tuple[Landmark, ...]:
    """The landmarks, earliest first. One that holds at the start is listed only if it is a goal or needed again."""
    relaxation = grounded.relevant_relaxation(budget)
    atoms, named = grounded.vocabulary.atoms, grounded.vocabulary.named
    size, goals = relaxation.task.size, relaxation.literal_set(*relaxation.task.goal)
    held = [relaxation.literal_set(state, ~state) for state in grounded.relevant_states(trace, budget)]
    labels = _labels(relaxation, held[0], budget)
    landmarks = _of_goals(goals, labels) & (named | named << size)
    reached: dict[int, int] = {}
    unreached = landmarks
    for number, literals in enumerate(held):
        reached |= dict.fromkeys(bits(literals & unreached), number)
        unreached &= ~literals
    # At a dead end the goal has no labels, so all that has not been reached counts as still ahead.
    ahead = _of_goals(goals, _labels(relaxation, held[-1], budget)) or goals | unreached
    outstanding = ahead & ~held[-1]
    shown = bits(landmarks & (~held[0] | goals | outstanding))
    shown.sort(key=lambda literal: (labels[literal].bit_count(), literal))
    place_of = {literal: place for place, literal in enumerate(shown)}
    return tuple(
        Landmark(
            atoms[literal] if literal < size else Not(atoms[literal - size]),
            tuple(sorted(place_of[before] for before in _just_before(literal, labels, landmarks & ~held[0]))),
            reached.get(literal),
            bool(outstanding >> literal & 1),
        )
        for literal in budget.paced(shown, 8)
    )


def _labels(relaxation: Relaxation, holding: int, budget: Budget) -> dict[int, int]:
    """For each literal that can be reached, those that all ways to it pass through, itself included."""
    labels = {literal: 1 << literal for literal in (*bits(holding), relaxation.true)}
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


def _of_goals(goals: int, labels: dict[int, int]) -> int:
    """The goals' landmarks; none if a goal is out of reach."""
    return union(labels[goal] for goal in bits(goals)) if labels.keys() >= set(bits(goals)) else 0


def _just_before(literal: int, labels: dict[int, int], among: int) -> list[int]:
    """The landmarks directly before this one: if a comes before b, and b before c, then c lists only b."""
    before = labels[literal] & among & ~(1 << literal)
    return bits(before & ~union(labels[other] & ~(1 << other) for other in bits(before)))
