"""What the schemas of a domain show."""

import pytest

from planloop.parsing import parse_task
from planloop.planning.formulas import Atom
from planloop.planning.task import TaskSource
from planloop.structure import structure_of
from tests.support.random_tasks import random_task, state_graph

DEPOT = parse_task(
    TaskSource(
        """(define (domain depot) (:requirements :adl)
          (:predicates (van ?v) (place ?p) (road ?a ?b) (at ?x ?p) (in ?x ?v) (open ?p) (shut ?p))
          (:action drive :parameters (?v ?a ?b)
            :precondition (and (van ?v) (place ?a) (place ?b) (at ?v ?a) (road ?a ?b) (not (shut ?b)))
            :effect (and (not (at ?v ?a)) (at ?v ?b)
                         (forall (?x) (when (in ?x ?v) (and (not (at ?x ?a)) (at ?x ?b))))))
          (:action unlock :parameters (?p) :precondition (and (place ?p) (shut ?p))
            :effect (and (open ?p) (not (shut ?p)))))""",
        """(define (problem one) (:domain depot) (:objects van box yard shop moon)
          (:init (van van) (place yard) (place shop) (place moon) (road yard shop)
                 (at van yard) (in box van) (shut shop))
          (:goal (at box shop)))""",
    )
)
STRUCTURE = structure_of(DEPOT)
DRIVE = STRUCTURE.schemas["drive"]


def texts(atoms):
    return " ".join(map(str, atoms))


def test_plain_and_conditional_effects_are_kept_apart():
    (carried,) = DRIVE.conditional
    assert [texts(each) for each in (DRIVE.adds, DRIVE.deletes, DRIVE.forbids)] == [
        "(at ?v ?b)",
        "(at ?v ?a)",
        "(shut ?b)",
    ]
    assert texts(set(carried.needs) - set(DRIVE.needs)) == "(in ?x ?v)"
    assert texts(DRIVE.merged.adds) == "(at ?v ?b) (at ?x ?b)"
    assert [(move.origin, move.target) for move in DRIVE.moves] == [("?a", "?b")]


def test_an_untyped_domain_has_its_types_inferred():
    assert STRUCTURE.types_of(DRIVE, "?v") == ("van",)
    assert (STRUCTURE.types_at("at", 0), STRUCTURE.types_at("at", 1)) == ((), ("place",))
    assert STRUCTURE.objects_for(DRIVE, "?b") == ["yard", "shop", "moon"]
    assert (STRUCTURE.objects_at("at", 0), STRUCTURE.objects_at("at", 1)) == ({"van", "box"}, {"yard", "shop"})


def test_achievers_and_opposites():
    found = STRUCTURE.achievers(Atom("at", ("box", "?anywhere")))
    assert [achiever.arguments for achiever in found] == [{"?v": "box"}, {}]
    assert not list(STRUCTURE.achievers(Atom("open", ("shop",)), False))
    assert STRUCTURE.opposites == [("open", "shut")]


@pytest.mark.parametrize("seed", range(30))
def test_no_state_has_an_object_where_it_cannot_stand(seed):
    task = random_task(seed)
    facts = {fact for state in state_graph(task) for fact in state.facts}
    for fact in facts:
        if fact.predicate not in task.derived_predicates:
            assert all(name in structure_of(task).objects_at(fact.predicate, at) for at, name in enumerate(fact.args))
