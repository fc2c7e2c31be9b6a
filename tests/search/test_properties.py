"""The recognizer against brute force, on seeded random tasks."""

from collections import Counter
from math import inf
from random import Random

import pytest

from planloop.budget import Budget
from planloop.diagnosis import Detour, Unsolvable, analyse
from planloop.planning.formulas import And
from planloop.planning.plan import Plan
from planloop.planning.world import World
from planloop.search import TaskSearch
from planloop.search.grounded import Grounded
from planloop.search.relaxation import landmark_cut
from planloop.validation import NeverHolds, validate
from tests.support.random_tasks import random_task, random_walk, state_graph, true_distances
from tests.support.recognition import AMPLE, METHODS, analysed, use_method

pytestmark = pytest.mark.slow
SEEDS = range(150)


def tasks():
    return [(seed, random_task(seed)) for seed in SEEDS]


def cost_of_witness(task, state, witness):
    world, cost = World(task, state), 0
    for step in witness:
        assert world.allows(step)
        cost += world.apply(step).cost
    assert world.holds(task.goal)
    return cost


def reachable_without(task, condition):
    """The states that can be reached while the condition has never held."""
    graph, seen, waiting = state_graph(task), set(), [World(task).state()]
    while waiting:
        state = waiting.pop()
        if state not in seen and not World(task, state).holds(condition):
            seen.add(state)
            waiting += [after for _, after, _ in graph[state]]
    return seen


def test_the_random_tasks_are_varied():
    starts = [true_distances(task)[World(task).state()] for _, task in tasks()]
    assert sum(0 < distance < inf for distance in starts) >= 60
    assert starts.count(inf) >= 15
    assert sum(len(state_graph(task)) >= 10 for _, task in tasks()) >= 30


def test_the_state_space_is_that_of_the_validator():
    for seed, task in tasks():
        space, graph = TaskSearch(task).state_space(1000, AMPLE), state_graph(task)
        edges = {(space.states[edge.source], edge.step, space.states[edge.target]) for edge in space.edges}
        assert edges == {(state, step, after) for state in graph for step, after, _ in graph[state]}, seed
        assert dict(zip(space.states, space.distances, strict=True)) == pytest.approx(true_distances(task)), seed


@pytest.mark.parametrize("method", METHODS)
def test_every_method_finds_the_true_distance_and_a_witness(method, monkeypatch):
    use_method(monkeypatch, method)
    exact = total = 0
    for seed, task in tasks():
        validation = validate(task, random_walk(task, 5, seed))
        analysis = analyse(TaskSearch(task), validation, seconds=AMPLE)
        assert analysis.method == method, seed
        for state, found in zip(validation.states, analysis.distances, strict=True):
            distance = true_distances(task)[state]
            assert found.reachable is (distance < inf), seed
            assert found.lower <= distance + 1e-9, seed
            if found.reachable:
                assert cost_of_witness(task, state, found.witness) == pytest.approx(found.upper), seed
            else:
                assert found.proof is not None and found.upper is None, seed
            exact, total = exact + found.exact, total + 1
    # Search leaves a gap only where a cost depends on the state.
    assert exact == total if method == "table" else exact >= 0.95 * total


def test_cheap_bounds_and_mutexes_hold_in_every_state():
    budget = Budget.of(inf)
    for seed, task in tasks():
        grounded, distances = Grounded(task, budget), true_distances(task)
        for state in distances:
            facts = grounded.vocabulary.set_of(state.facts)
            assert grounded.mutexes(budget).allow(facts), seed
            bound = landmark_cut(grounded.relaxation(budget), grounded.whole.derive(facts), budget)
            assert bound <= distances[state] + 1e-9, seed


def test_landmarks_and_their_order_hold_in_every_solution():
    checked = orders = 0
    for seed, task in tasks():
        landmarks = analysed(task, Plan()).landmarks
        for landmark in landmarks:
            assert not any(World(task, s).holds(task.goal) for s in reachable_without(task, landmark.fact)), seed
            for place in landmark.after:
                early = reachable_without(task, landmarks[place].fact)
                assert not any(World(task, state).holds(landmark.fact) for state in early), seed
            checked, orders = checked + 1, orders + len(landmark.after)
    assert checked >= 50 and orders >= 5


def test_what_is_called_impossible_never_happens():
    claims = 0
    for seed, task in tasks():
        analysis = analysed(task, random_walk(task, 3, seed))
        impossible = [cause.condition for cause in analysis.causes if isinstance(cause, NeverHolds)]
        impossible += [And(f.conflict) for f in analysis.findings if isinstance(f, Unsolvable) and f.conflict]
        for condition in impossible:
            assert not any(World(task, state).holds(condition) for state in state_graph(task)), seed
        claims += len(impossible)
    assert claims >= 15


def test_detours_add_up_to_the_cost_that_was_wasted():
    for seed, task in tasks():
        validation = validate(task, random_walk(task, 6, seed))
        start, end = (true_distances(task)[validation.states[place]] for place in (0, -1))
        if end < inf:
            findings = analysed(task, validation.plan).findings
            wasted = sum(finding.wasted for finding in findings if isinstance(finding, Detour))
            assert wasted == pytest.approx(validation.cost + end - start), seed


def test_a_repair_is_valid_and_keeps_the_steps_that_it_claims():
    repaired = 0
    for seed, task in tasks():
        steps = list(random_walk(task, 5, seed))
        Random(seed).shuffle(steps)
        validation = validate(task, Plan(tuple(steps)))
        repair = analysed(task, validation.plan).repair
        assert (repair is None) == (validation.valid or true_distances(task)[validation.states[0]] == inf), seed
        if repair is not None:
            repaired += 1
            assert validate(task, Plan(repair.steps)).valid, seed
            assert (Counter(steps) & Counter(repair.steps)).total() >= repair.kept, seed
    assert repaired >= 30
