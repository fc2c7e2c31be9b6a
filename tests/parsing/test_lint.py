"""Warnings about PDDL that is legal but can hardly be meant."""

import pytest

from planloop.parsing import check
from planloop.planning.task import TaskSource

DOMAIN = """(define (domain d) (:requirements :adl :numeric-fluents)
(:types room {types})
(:predicates (at ?r - room) (lit ?r - room) (not-lit ?r - room) (free) {predicates})
(:functions (fuel) (toll))
(:action go :parameters (?a ?b - room) :precondition (and (at ?a) (free) (not-lit ?a) (> (fuel) 0))
  :effect (and (at ?b) (not (at ?a)) (lit ?b) (decrease (fuel) 1)))
(:action other :parameters (?a ?b - room)
:precondition (and {needs})
:effect (and {does})))"""
PROBLEM = """(define (problem p) (:domain d) (:objects x y - room)
(:init (at x) (free) (not-lit x) (= (fuel) 3)) (:goal (at y)))"""
TYPES, PREDICATES, NEEDS, DOES = 2, 3, 8, 9


def warnings(problem=PROBLEM, **parts):
    text = DOMAIN.format(**{"types": "", "predicates": "", "needs": "(at ?a) (lit ?b)", "does": "(lit ?a)"} | parts)
    return [(each.line, each.cause) for each in check(TaskSource(text, problem))]


@pytest.mark.parametrize(
    ("parts", "line", "cause"),
    [
        ({"does": "(lit ?a) (not (lit ?a))"}, DOES, "both adds and deletes '(lit ?a)'. The add wins"),
        ({"does": "(at ?a) (not (at ?a))"}, DOES, "both adds and deletes '(at ?a)'"),
        ({"needs": "", "does": "(lit ?a) (not (lit ?b))"}, DOES, "when ?a is ?b, which nothing forbids"),
        ({"needs": "(at ?b) (not (at ?b))"}, NEEDS, "needs both '(at ?b)' and its negation"),
        ({"needs": "(not (= ?b ?b))"}, NEEDS, "is always false"),
        ({"needs": "(at ?b) (> (fuel) 2) (<= (fuel) 2)"}, NEEDS, "contradict each other"),
        ({"needs": "(at ?b) (at ?b)"}, NEEDS, "needs '(at ?b)' twice"),
        ({"does": "(lit ?a) (lit ?a)"}, DOES, "has the effect '(lit ?a)' twice"),
        ({"does": "(lit ?b)"}, DOES, "adds '(lit ?b)', which its precondition needs already"),
        ({"needs": "(not (lit ?a)) (at ?b)", "does": "(not (lit ?a))"}, DOES, "needs to be false already"),
        ({"needs": "(not-lit ?a) (at ?b)", "does": "(not (lit ?a))"}, DOES, "should be false already"),
        ({"predicates": "(key)", "needs": "(key) (at ?b)"}, NEEDS, "no 'key' fact is in :init, and no action adds one"),
        ({"needs": "(at ?b) (> (toll) 0)"}, NEEDS, ":init gives 'toll' no value"),
        ({"predicates": "(spare)"}, PREDICATES, "No action, rule or goal uses the predicate 'spare'"),
        ({"types": "ghost"}, TYPES, "Nothing has the type 'ghost'"),
    ],
)
def test_each_flaw_draws_one_warning_on_its_line(parts, line, cause):
    ((found_line, found),) = warnings(**parts)
    assert cause in found
    assert found_line == line


@pytest.mark.parametrize(
    "parts",
    [
        {},
        {"needs": "(free) (at ?a) (at ?b)", "does": "(not (free)) (free) (lit ?a)"},
        {"needs": "(lit ?a) (at ?b)", "does": "(lit ?a) (forall (?r - room) (not (lit ?r)))"},
        {"needs": "(at ?b) (>= (fuel) 2) (<= (fuel) 2)"},
        {"needs": "(or (at ?b) (not (at ?b)))"},
        {"types": "- object cellar - room"},
    ],
    ids=["sound", "lock", "kept-from-a-sweep", "one-value", "disjunction", "subtype"],
)
def test_an_idiom_draws_none(parts):
    assert warnings(**parts) == []


def test_a_domain_alone_gets_the_warnings_that_need_no_problem():
    found = warnings("", predicates="(key)", needs="(key) (at ?b) (not (at ?b))")
    assert [line for line, _ in found] == [NEEDS]
    assert "negation" in found[0][1]
