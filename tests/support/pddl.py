"""Tiny tasks for the tests of parsing, planning and validation, and a generator of random ones."""

import re

from planloop.parsing import parse_task
from planloop.planning.domain import LEAST_COST, Action, Axiom, Domain, Problem
from planloop.planning.effects import Add, Delete, ForEach, IncreaseCost, When
from planloop.planning.expressions import FunctionTerm
from planloop.planning.formulas import And, Atom, Exists, Forall, Imply, Not, Or, Parameter
from planloop.planning.plan import Plan, Step
from planloop.planning.task import Task, TaskSource

DOMAIN = """\
(define (domain house)
  (:requirements :adl :derived-predicates :action-costs)
  (:types room lamp - object
          cellar - room)
  (:constants hall - room)
  (:predicates (at ?r - room) (door ?a ?b - room) (in ?l - lamp ?r - room)
               (lit ?l - lamp) (bright ?r - room) (asleep))
  (:functions (length ?a ?b - room) (total-cost) - number)
  (:derived (bright ?r - room) (exists (?l - lamp) (and (in ?l ?r) (lit ?l))))
  (:action walk
    :parameters (?from ?to - room)
    :precondition (and (at ?from) (door ?from ?to))
    :effect (and (not (at ?from)) (at ?to) (increase (total-cost) (length ?from ?to))))
  (:action light
    :parameters (?l - lamp ?r - room)
    :precondition (and (at ?r) (in ?l ?r) (not (lit ?l)))
    :effect (and (lit ?l) (increase (total-cost) 0.5)))
  (:action darken
    :parameters (?r - room)
    :precondition (and (at ?r) (bright ?r))
    :effect (forall (?l - lamp) (when (in ?l ?r) (not (lit ?l)))))
  (:action sleep
    :parameters ()
    :precondition (and (at hall) (forall (?l - lamp) (not (lit ?l))))
    :effect (asleep)))
"""

PROBLEM = """\
(define (problem evening)
  (:domain house)
  (:objects study - room vault - cellar desk floor bulb - lamp)
  (:init (at hall) (door hall study) (door study hall) (door hall vault)
         (in desk study) (in floor study) (in bulb vault) (lit desk) (lit floor)
         (= (length hall study) 2) (= (length study hall) 3) (= (total-cost) 0))
  (:goal (and (asleep) (at hall)))
  (:metric minimize (total-cost)))
"""


TANKS = """\
(define (domain tanks)
  (:requirements :adl :numeric-fluents)
  (:types tank)
  (:predicates (sealed ?t - tank))
  (:functions (level ?t - tank) (size ?t - tank) (spilt))
  (:action drain
    :parameters (?t - tank)
    :precondition (and (not (sealed ?t)) (>= (level ?t) 4))
    :effect (and (decrease (level ?t) 4) (increase (spilt) 4)))
  (:action fill
    :parameters (?t - tank)
    :precondition (< (level ?t) (size ?t))
    :effect (assign (level ?t) (size ?t)))
  (:action swap
    :parameters (?a ?b - tank)
    :effect (and (assign (level ?a) (level ?b)) (assign (level ?b) (level ?a))))
  (:action share
    :parameters (?a ?b - tank)
    :effect (scale-down (level ?a) (level ?b)))
  (:action double
    :effect (forall (?t - tank) (when (not (sealed ?t)) (scale-up (level ?t) 2)))))
"""

TANKS_PROBLEM = """\
(define (problem cellar)
  (:domain tanks)
  (:objects big small old - tank)
  (:init (sealed old) (= (spilt) 0)
         (= (level big) 10) (= (size big) 12) (= (level small) 0) (= (size small) 5))
  (:goal (= (level big) 2))
  (:metric maximize (- (level small) (* 0.5 (+ (spilt) (total-time))))))
"""

DARKROOM = """\
(define (domain darkroom)
  (:requirements :adl :numeric-fluents :durative-actions :duration-inequalities :timed-initial-literals)
  (:types print)
  (:predicates (dark) (idle) (power) (exposed ?p - print) (fixed ?p - print) (sharp ?p - print))
  (:functions (exposure ?p - print) (used))
  (:durative-action dim
    :parameters ()
    :duration (and (>= ?duration 1) (<= ?duration 20))
    :condition (at start (not (dark)))
    :effect (and (at start (dark)) (at end (not (dark))) (at end (increase (used) (* 2 ?duration)))))
  (:durative-action expose
    :parameters (?p - print)
    :duration (= ?duration (exposure ?p))
    :condition (and (at start (idle)) (over all (dark)) (at end (power)))
    :effect (and (at start (not (idle))) (at end (idle)) (at end (exposed ?p))))
  (:durative-action fix
    :parameters (?p - print)
    :duration (= ?duration 2)
    :condition (at start (exposed ?p))
    :effect (and (at end (fixed ?p))
                 (when (and (at start (idle)) (over all (dark))) (at end (sharp ?p)))))
  (:action peek
    :effect (not (dark))))
"""

DARKROOM_PROBLEM = """\
(define (problem evening)
  (:domain darkroom)
  (:objects cat dog owl - print)
  (:init (idle) (power) (at 30 (not (power))) (at 40 (power))
         (= (exposure cat) 3) (= (exposure dog) 4.5) (= (used) 0))
  (:goal (fixed cat))
  (:metric minimize (+ (total-time) (used))))
"""


def task_of(domain=DOMAIN, problem=PROBLEM, phrases=""):
    return parse_task(TaskSource(domain, problem, phrases))


def plan_of(*steps):
    """Steps such as "walk a b", or with a start and a duration, "0.5: walk a b [2]"."""

    def step(text):
        time, words, duration = re.fullmatch(r"(?:(\S+): )?(.*?)(?: \[(.*)\])?", text).groups()
        action, *args = words.split()
        return Step(action, tuple(args), time=time and float(time), duration=duration and float(duration))

    return Plan(tuple(map(step, steps)))


def term(text):
    return FunctionTerm(*fact(text))


def fact(text):
    predicate, *args = text.split()
    return Atom(predicate, tuple(args))


_BASIC = {"p": 0, "q": 1, "r": 2, "s": 3}
_OBJECTS = {"a": ("small",), "b": ("thing",), "c": ("other",)}
_TYPES = [("object",), ("thing",), ("small",), ("other",), ("small", "other"), ("none",)]


def _variables(chance, most):
    """Few names, so that inner variables often shadow outer ones."""
    return tuple(Parameter(name, chance.choice(_TYPES)) for name in chance.sample(["?x", "?y", "?z"], most))


def _atom(chance, terms, predicates):
    predicate = chance.choice(list(predicates))
    return Atom(predicate, tuple(chance.choice(terms) for _ in range(predicates[predicate])))


def _with(terms, variables):
    return [*terms, *(variable.name for variable in variables * 3)]


def random_formula(chance, terms, depth, positive=(), negative=()):
    """The derived predicates in `positive` and `negative` are used with that polarity only."""
    kind = chance.choice([Atom, Not, And, And, Or, Imply, Exists, Exists, Forall]) if depth else Atom
    if kind is Atom:
        return _atom(chance, terms, {**_BASIC, "=": 2, **dict.fromkeys(positive, 2)})
    if kind in (Exists, Forall):
        variables = _variables(chance, chance.randint(1, 2))
        return kind(variables, random_formula(chance, _with(terms, variables), depth - 1, positive, negative))
    same = tuple(random_formula(chance, terms, depth - 1, positive, negative) for _ in range(chance.randint(1, 3)))
    if kind in (And, Or):
        return kind(same)
    opposite = random_formula(chance, terms, depth - 1, negative, positive)
    return Not(opposite) if kind is Not else Imply(opposite, same[0])


def _effects(chance, terms, depth):
    effects = []
    for kind in chance.choices([Add, Delete, IncreaseCost, When, ForEach][: 5 if depth else 3], k=chance.randint(0, 3)):
        if kind is When:
            effects.append(
                When(random_formula(chance, terms, 2, ["high"], ["low"]), _effects(chance, terms, depth - 1))
            )
        elif kind is ForEach:
            variables = _variables(chance, 1)
            effects.append(ForEach(variables, _effects(chance, _with(terms, variables), depth - 1)))
        else:
            effects.append(kind(chance.choice([1, 0.25]) if kind is IncreaseCost else _atom(chance, terms, _BASIC)))
    return tuple(effects)


def random_task(chance):
    """`low` and `twin` are recursive through each other, and `high` may negate them."""
    names = list(_OBJECTS)
    axioms = []
    for predicate, positive, negative in [
        *[(name, ["low", "twin"], []) for name in ("low", "low", "twin")],
        ("high", ["high", "twin"], ["low"]),
    ]:
        head = _variables(chance, 2)
        axioms.append(Axiom(predicate, head, random_formula(chance, _with(names, head), 3, positive, negative)))
    actions = {}
    for name in ("first", "second", "third"):
        parameters = _variables(chance, chance.randint(0, 2))
        terms = _with(names, parameters)
        actions[name] = Action(name, parameters, random_formula(chance, terms, 2, ["high"]), _effects(chance, terms, 2))
    arities = {**_BASIC, "low": 2, "twin": 2, "high": 2}
    predicates = {name: tuple(Parameter(f"?v{n}") for n in range(arity)) for name, arity in arities.items()}
    types = {"thing": ("object",), "small": ("thing",), "other": ("object",), "none": ("object",)}
    domain = Domain("random", (":adl",), types, _OBJECTS, predicates, {"total-cost": ()}, actions, tuple(axioms))
    init = tuple(dict.fromkeys(_atom(chance, names, _BASIC) for _ in range(25)))
    goal = random_formula(chance, names, 4, ["high"], ["low"])
    return Task(domain, Problem("one", "random", {}, init, goal, {FunctionTerm("total-cost"): 0}, LEAST_COST))
