"""Broken plans for small tasks, and their fewest edits by exhaustive search on the validator's semantics alone."""

from collections import deque
from itertools import combinations
from math import inf
from random import Random

from planloop.planning.plan import Plan, Step
from planloop.planning.world import World
from tests.support.random_tasks import state_graph, true_distances


def fewest_edits(task, plan, most):
    """Of any kind, one after another, or `most` + 1 if that many are too few. Moves can always be made first."""
    fewest, orders, seen = most + 1, {plan.steps}, {plan.steps}
    for moves in range(most + 1):
        if moves < fewest:
            fewest = min([fewest, *(moves + fewest_in_place(task, Plan(order)) for order in orders)])
        if moves + 1 < fewest:
            cuts = list(combinations(range(len(plan) + 1), 3))
            orders = {old[:i] + old[j:k] + old[i:j] + old[k:] for old in orders for i, j, k in cuts} - seen
            seen |= orders
    return fewest


def fewest_in_place(task, plan):
    """Steps inserted, removed, replaced, or swapped with the next."""
    graph, distances = state_graph(task), true_distances(task)
    moves = {state: {step: after for step, after, _ in graph[state]} for state in graph}
    waiting, seen = deque([(0, 0, World(task).state())]), set()
    while waiting:
        edits, read, state = waiting.popleft()
        if (read, state) in seen or distances[state] == inf:
            continue
        seen.add((read, state))
        rest = plan.steps[read:]
        if not rest and World(task, state).holds(task.goal):
            return edits
        waiting += ((edits + 1, read, after) for after in moves[state].values())
        if rest:
            waiting += ((edits + 1, read + 1, after) for after in (state, *moves[state].values()))
            if rest[0] in moves[state]:
                waiting.appendleft((edits, read + 1, moves[state][rest[0]]))
        if rest[1:] and rest[1] in moves[state] and rest[0] in moves[moves[state][rest[1]]]:
            waiting.append((edits + 1, read + 2, moves[moves[state][rest[1]]][rest[0]]))
    return inf


def broken_plan(task, seed, longest=12):
    """A walk that mostly heads for the goal, with up to four slips."""
    chance, graph, distances = Random(seed), state_graph(task), true_distances(task)
    state, steps = World(task).state(), []
    while len(steps) < longest and graph[state] and (distances[state] or chance.random() < 0.3):
        best = min(graph[state], key=lambda move: distances[move[1]])
        step, state, _ = best if chance.random() < 0.8 else chance.choice(graph[state])
        steps.append(step)
    others = [*(step for moves in graph.values() for step, _, _ in moves[:3]), Step("dance"), Step("", text="Hmm")]
    for _ in range(chance.randint(0, 4)):
        at = chance.randint(0, len(steps))
        pair = steps[at : at + 2]
        other = chance.choice(others)
        steps[at : at + 2] = chance.choice([pair[1:], pair[::-1], [other, *pair], [other, *pair[1:]]])
    return Plan(tuple(steps))
