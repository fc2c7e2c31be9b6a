"""A small task for the reader's tests, with phrases, types and unchanging facts."""

import functools
from pathlib import Path

from planloop.parsing import load_task, parse_task
from planloop.planning.task import TaskSource
from planloop.reading import read_plan

DOMAINS = Path(__file__).parents[2] / "domains"

DOMAIN = """
(define (domain kitchen) (:requirements :strips :typing)
  (:types dish cart tray room floor)
  (:predicates (clean ?d - dish) (held ?d - dish) (on ?d ?e - dish) (in ?d - dish ?c - object)
               (at ?c - cart ?r - room) (part-of ?r - room ?f - floor) (rested))
  (:action pick-up :parameters (?d - dish) :effect (held ?d))
  (:action put-down :parameters (?d - dish) :effect (not (held ?d)))
  (:action stack :parameters (?d ?e - dish) :effect (on ?d ?e))
  (:action rinse :parameters (?d - dish) :effect (clean ?d))
  (:action load-cart :parameters (?d - dish ?c - cart) :effect (in ?d ?c))
  (:action load-tray :parameters (?d - dish ?t - tray) :effect (in ?d ?t))
  (:action wheel :parameters (?c - cart ?from ?to - room ?f - floor)
    :precondition (and (part-of ?from ?f) (part-of ?to ?f)) :effect (at ?c ?to))
  (:action rest :parameters () :effect (rested)))
"""
PROBLEM = """
(define (problem supper) (:domain kitchen)
  (:objects a b c - dish k1 k10 - cart t1 - tray hall den attic - room lower upper - floor)
  (:init (part-of hall lower) (part-of den lower) (part-of attic upper))
  (:goal (clean a)))
"""
PHRASES = """
[objects]
a = "the red dish"
b = "the blue dish"
c = "the pale blue dish"
k1 = "cart_1"
k10 = "cart_10"
[actions]
pick-up = "pick up {0}"
put-down = "put down {0}"
stack = "stack {0} on top of {1}"
rinse = "rinse {0}"
load-cart = "load {0} into {1}"
load-tray = "load {0} into {1}"
wheel = "wheel {0} from {1} to {2} on {3}"
rest = "take a rest"
"""


@functools.cache
def kitchen():
    return parse_task(TaskSource(DOMAIN, PROBLEM, PHRASES))


def steps_of(text):
    """The steps on one line, with "?" for each that matched no action."""
    return " ".join(str(step) if step.action else "?" for step in read_plan(kitchen(), text))


def bundled_task(folder, *, phrased=True, problem=2):
    problems = sorted((folder / "problems").glob("*.pddl"))
    return load_task(folder / "domain.pddl", problems[problem], folder / "phrases.toml" if phrased else None)


def bundled_folders():
    return sorted(path.parent for path in DOMAINS.glob("*/domain.pddl"))


DEPOT = """
(define (domain depot) (:requirements :typing :durative-actions)
  (:types crate van place)
  (:predicates (at ?c - crate ?p - place) (parked ?v - van ?p - place) (in ?c - crate ?v - van) (sealed ?c - crate))
  (:action unload :parameters (?c - crate ?v - van ?p - place) :effect (at ?c ?p))
  (:action seal :parameters (?c - crate) :effect (sealed ?c))
"""
INSTANT = """
  (:action load :parameters (?c - crate ?v - van ?p - place) :effect (in ?c ?v))
  (:action drive :parameters (?v - van ?from ?to - place) :effect (parked ?v ?to)))
"""
DURATIVE = """
  (:durative-action load :parameters (?c - crate ?v - van ?p - place) :duration (= ?duration 2)
    :effect (at end (in ?c ?v)))
  (:durative-action drive :parameters (?v - van ?from ?to - place) :duration (= ?duration 10)
    :effect (at end (parked ?v ?to))))
"""
DELIVERY = """
(define (problem delivery) (:domain depot)
  (:objects crate1 crate2 - crate van1 van2 - van mill port farm - place) (:init) (:goal (sealed crate1)))
"""
CHINESE = """
language = "zh"
[objects]
crate1 = "一号箱"
crate2 = "二号箱"
van1 = "甲车"
van2 = "乙车"
mill = "磨坊"
port = "港口"
farm = "农场"
[actions]
load = "在{2}把{0}装上{1}"
unload = "在{2}把{0}从{1}卸下"
drive = "把{0}从{1}开到{2}"
seal = "密封{0}"
"""


@functools.cache
def depot(*, chinese=False, timed=False):
    """A task whose English wording is derived from its names."""
    domain = DEPOT + DURATIVE if timed else DEPOT.replace(" :durative-actions", "") + INSTANT
    return parse_task(TaskSource(domain, DELIVERY, CHINESE if chinese else ""))


@functools.cache
def porters():
    """An untyped task, whose kinds are unchanging facts."""
    domain = """(define (domain porters)
      (:predicates (robot ?r) (room ?x) (ball ?b) (gripper ?g) (at ?b ?x) (carry ?b ?g))
      (:action move :parameters (?r ?from ?to) :precondition (and (robot ?r) (room ?from) (room ?to))
        :effect (at ?r ?to))
      (:action pick :parameters (?r ?obj ?room ?g)
        :precondition (and (robot ?r) (ball ?obj) (room ?room) (gripper ?g)) :effect (carry ?obj ?g))
      (:action drop :parameters (?r ?obj ?room ?g)
        :precondition (and (robot ?r) (ball ?obj) (room ?room) (gripper ?g)) :effect (at ?obj ?room)))"""
    problem = """(define (problem p) (:domain porters) (:objects robot1 robot2 room-a room-b ball_1 ball_2 left right)
      (:init (robot robot1) (robot robot2) (room room-a) (room room-b) (ball ball_1) (ball ball_2)
             (gripper left) (gripper right)) (:goal (at ball_1 room-b)))"""
    return parse_task(TaskSource(domain, problem))
