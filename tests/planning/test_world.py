import pytest

from planloop.errors import InputError
from planloop.planning import facts
from planloop.planning.expressions import Arithmetic, NumericError, calculate
from planloop.planning.plan import Step
from planloop.planning.state import Trace
from planloop.planning.world import World
from tests.support.pddl import fact, plan_of, task_of


def test_a_fact_that_is_added_and_deleted_stays_true():
    domain = "(define (domain d) (:predicates (p)) (:action a :effect (and (p) (not (p)))))"
    world = World(task_of(domain, "(define (problem p) (:domain d) (:init (p)) (:goal (p)))"))
    change = world.apply(Step("a"))
    assert (change.added, change.deleted, fact("p") in world) == ((), (), True)


def test_conditions_are_read_before_any_effect():
    domain = (
        "(define (domain d) (:predicates (p)) (:action flip :effect (and (when (p) (not (p))) (when (not (p)) (p)))))"
    )
    world = World(task_of(domain, "(define (problem p) (:domain d) (:init) (:goal (p)))"))
    assert world.apply(Step("flip")).added == (fact("p"),)
    assert world.apply(Step("flip")).deleted == (fact("p"),)


def test_a_change_includes_derived_facts_and_can_be_undone():
    world = World(task_of())
    before = world.state()
    change = world.apply(Step("darken", ("study",)))
    assert set(change.deleted) == {fact("lit desk"), fact("lit floor"), fact("bright study")}
    world.undo(change)
    assert world.state() == before


def test_recursive_rules_do_not_keep_themselves_alive():
    domain = """(define (domain d) (:predicates (link ?a ?b) (path ?a ?b) (cut-off ?a ?b))
      (:derived (path ?a ?b) (or (link ?a ?b) (exists (?c) (and (link ?a ?c) (path ?c ?b)))))
      (:derived (cut-off ?a ?b) (not (path ?a ?b)))
      (:action cut :parameters (?a ?b) :effect (not (link ?a ?b))))"""
    problem = "(define (problem p) (:objects a b c) (:init (link a b) (link b a) (link b c)) (:goal (and)))"
    world = World(task_of(domain, problem))
    change = world.apply(Step("cut", ("b", "c")))
    assert set(change.added) == {fact("cut-off a c"), fact("cut-off b c")}
    assert fact("path a a") in world


def test_a_derived_fact_follows_the_numbers_in_its_rule():
    domain = """(define (domain d) (:predicates (full ?x) (all-full)) (:functions (level ?x))
      (:derived (full ?x) (> (level ?x) 1)) (:derived (all-full) (forall (?x) (full ?x)))
      (:action pour :parameters (?x ?y) :effect (and (decrease (level ?x) 1) (increase (level ?y) 1))))"""
    problem = "(define (problem p) (:objects a b) (:init (= (level a) 3) (= (level b) 1)) (:goal (and)))"
    world = World(task_of(domain, problem))
    assert set(world.apply(Step("pour", ("a", "b"))).added) == {fact("full b"), fact("all-full")}
    assert set(world.apply(Step("pour", ("a", "b"))).deleted) == {fact("full a"), fact("all-full")}


def test_subtypes_and_constants_are_objects_of_a_type():
    task = task_of()
    assert list(task.objects_of(("room",))) == ["hall", "study", "vault"]
    assert list(task.objects_of(("cellar", "lamp"))) == ["vault", "desk", "floor", "bulb"]
    assert task.static_predicates == {"door", "in"}


def test_amounts():
    assert calculate(Arithmetic("/", (Arithmetic("-", (3,)), 2)), {}, {}) == -1.5
    for undefined in (Arithmetic("/", (1, 0)), Arithmetic("*", (10**18,) * 20)):
        with pytest.raises(NumericError):
            calculate(undefined, {}, {})


def test_a_trace_reads_the_same_in_every_way():
    world = World(task_of())
    states, changes = [world.state()], []
    for step in plan_of("walk hall study", "darken study", "walk study hall"):
        changes.append(world.apply(step))
        states.append(world.state())
    trace = Trace(states[0], tuple(changes))
    assert list(trace) == [trace[n] for n in range(4)] == list(reversed(trace))[::-1] == states
    assert (trace[-1], trace[1:3], trace[::-2], trace[9:]) == (states[-1], states[1:3], states[::-2], [])
    with pytest.raises(IndexError):
        trace[4]


def test_a_condition_with_too_many_variables_is_refused():
    variables = " ".join(f"?x{number}" for number in range(2000))
    problem = f"(define (problem p) (:objects a) (:init) (:goal (exists ({variables}) (p ?x0))))"
    task = task_of("(define (domain d) (:predicates (p ?a)))", problem)
    with pytest.raises(InputError, match="past the limit"):
        World(task).holds(task.goal)


def test_a_condition_with_too_many_combinations_is_refused(monkeypatch):
    monkeypatch.setattr(facts, "MAX_COMBINATIONS", 1000)
    goal = "(exists (?a ?b ?c ?d ?e) (and (not (p ?a ?b ?c ?d ?e)) (not (= ?e ?e))))"
    task = task_of(
        "(define (domain d) (:predicates (p ?a ?b ?c ?d ?e)))",
        f"(define (problem p) (:objects a b c d e f g) (:init) (:goal {goal}))",
    )
    with pytest.raises(InputError, match="past the limit"):
        World(task).holds(task.goal)
