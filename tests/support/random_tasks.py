"""Small random tasks that use all of ADL, derived predicates and costs, and their distances by brute force."""

import itertools
from collections import deque
from dataclasses import replace
from functools import cache
from math import inf
from random import Random

from planloop.planning.domain import LEAST_COST, Action, Axiom, Domain, Problem
from planloop.planning.effects import Add, Delete, ForEach, IncreaseCost, When
from planloop.planning.expressions import FunctionTerm, NumericError
from planloop.planning.formulas import And, Atom, Exists, Forall, Imply, Not, Or, Parameter
from planloop.planning.plan import Plan
from planloop.planning.task import Task
from planloop.planning.world import World

OBJECTS = {"a": ("small",), "b": ("small",), "c": ("object",)}
CHANGING = {"p": 0, "q": 0, "r": 1, "s": 1}
STATIC = {"link": 2}
DERIVED = {"near": 1, "lone": 1}


class _Maker:
    def __init__(self, seed):
        self.random = Random(seed)
        self.adl = seed % 3 != 0
        self.derived = DERIVED if seed % 3 == 2 else {}
        self.costs = self.random.choice([None, None, (0, 1, 2, 5), (0.5, 1.25, 2)])

    def atom(self, predicates, variables):
        name = self.random.choice(list(predicates))
        terms = [*variables, *variables, *variables, *OBJECTS]
        return Atom(name, tuple(self.random.choice(terms) for _ in range(predicates[name])))

    def variable(self):
        """Names repeat, so that one quantifier often hides another."""
        return Parameter(self.random.choice(["?x", "?y"]), (self.random.choice(["small", "object"]),))

    def condition(self, variables, depth, predicates=None):
        kind = self.random.choice(["atom", "atom", "not", "or", "and", "imply", "exists", "forall"])
        if not self.adl or depth == 0 or kind == "atom":
            atom = self.atom(predicates or self.readable, variables)
            return Not(atom) if self.random.random() < 0.25 else atom
        if kind in ("exists", "forall"):
            variable = self.variable()
            body = self.condition([*variables, variable.name], depth - 1, predicates)
            return (Exists if kind == "exists" else Forall)((variable,), body)
        one, other = (self.condition(variables, depth - 1, predicates) for _ in range(2))
        return {"not": Not(one), "or": Or((one, other)), "and": And((one, other)), "imply": Imply(one, other)}[kind]

    @property
    def readable(self):
        return CHANGING | STATIC | self.derived | {"=": 2}

    def effect(self, variables, depth):
        kind = self.random.random() if self.adl and depth else 1
        if kind < 0.2:
            inner = [self.effect(variables, depth - 1)]
            if self.costs and self.random.random() < 0.15:
                inner.append(IncreaseCost(1))
            return When(self.condition(variables, 1), tuple(inner))
        if kind < 0.35:
            variable = self.variable()
            return ForEach((variable,), (self.effect([*variables, variable.name], depth - 1),))
        return (Add if self.random.random() < 0.55 else Delete)(self.atom(CHANGING, variables))

    def action(self, name):
        parameters = tuple(Parameter(n, self.variable().types) for n in ["?x", "?y"][: self.random.randint(0, 2)])
        names = [parameter.name for parameter in parameters]
        precondition = And(tuple(self.condition(names, 2) for _ in range(self.random.randint(1, 2))))
        effects = [self.effect(names, 2) for _ in range(self.random.randint(2, 4))]
        if self.costs:
            priced = names and self.random.random() < 0.3
            effects.append(IncreaseCost(FunctionTerm("price", ("?x",)) if priced else self.random.choice(self.costs)))
        return Action(name, parameters, precondition, tuple(effects))

    def axioms(self):
        if not self.derived:
            return ()
        x, y = Parameter("?x"), Parameter("?y")
        onward = Exists((y,), And((Atom("link", ("?x", "?y")), Atom("near", ("?y",)))))
        return (
            Axiom("near", (x,), Or((And((Atom("r", ("?x",)), self.condition(["?x"], 1, CHANGING))), onward))),
            Axiom("lone", (x,), And((Not(Atom("near", ("?x",))), self.condition(["?x"], 2, CHANGING)))),
        )

    def task(self):
        arities = CHANGING | STATIC | self.derived
        predicates = {name: tuple(Parameter(f"?v{n}") for n in range(arity)) for name, arity in arities.items()}
        actions = {name: self.action(name) for name in ("one", "two", "three", "four", "five")}
        domain = Domain("random", (), {"small": ("object",)}, OBJECTS, predicates, {}, actions, self.axioms())
        facts = [Atom(n, a) for n, k in (CHANGING | STATIC).items() for a in itertools.product(OBJECTS, repeat=k)]
        init = tuple(fact for fact in facts if self.random.random() < 0.4)
        goal = And(tuple(self.condition([], 1, CHANGING | self.derived) for _ in range(self.random.randint(2, 4))))
        prices = {FunctionTerm("price", (name,)): self.random.choice(self.costs or (1,)) for name in ("a", "c")}
        task = Task(
            domain, Problem("random", "random", {}, init, goal, prices, None if self.costs is None else LEAST_COST)
        )
        return task if self.random.random() < 0.3 else self.with_distant_goal(task)

    def with_distant_goal(self, task):
        """A random goal is mostly trivial or impossible. This one describes the state that is met last."""
        *_, last = state_graph(task)
        start, end = World(task), World(task, last)
        conditions = [self.condition([], 1, CHANGING | self.derived) for _ in range(40)]
        true_at_end = [condition if end.holds(condition) else Not(condition) for condition in conditions]
        true_at_end.sort(key=start.holds)
        return Task(task.domain, replace(task.problem, goal=And((*true_at_end[:5], true_at_end[-1]))))


@cache
def random_task(seed):
    """A third are STRIPS with negation, a third ADL, and a third have derived predicates too."""
    return _Maker(seed).task()


@cache
def state_graph(task):
    """Each reachable state's moves as (step, state, cost), by the validator's semantics alone."""
    graph, waiting = {}, deque([World(task).state()])
    while waiting:
        state = waiting.popleft()
        if state not in graph:
            graph[state], world = [], World(task, state)
            for step in world.applicable_steps():
                try:
                    change = world.apply(step)
                except NumericError:
                    continue
                graph[state].append((step, world.state(), change.cost))
                waiting.append(world.state())
                world.undo(change)
    return graph


@cache
def true_distances(task):
    graph = state_graph(task)
    distances = {state: 0 if World(task, state).holds(task.goal) else inf for state in graph}
    changed = True
    while changed:
        changed = False
        for state, moves in graph.items():
            best = min((cost + distances[after] for _, after, cost in moves), default=inf)
            if best < distances[state]:
                distances[state], changed = best, True
    return distances


def random_walk(task, length, seed):
    random, world, steps = Random(seed), World(task), []
    while len(steps) < length and (options := world.applicable_steps()):
        step = random.choice(options)
        try:
            world.apply(step)
        except NumericError:
            break
        steps.append(step)
    return Plan(tuple(steps))
