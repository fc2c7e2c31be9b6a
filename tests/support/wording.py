"""Small tasks for the tests of sentences."""

from pathlib import Path

from planloop.parsing import load_task, parse_task
from planloop.planning.plan import Plan, Step
from planloop.planning.task import TaskSource

DOMAINS = Path(__file__).parents[2] / "domains"

BLOCKS = """
(:types block)
(:predicates (on ?x ?y - block) (ontable ?x - block) (clear ?x - block) (holding ?x - block) (handempty))
(:action pick-up :parameters (?x - block) :precondition (and (clear ?x) (ontable ?x) (handempty))
  :effect (and (holding ?x) (not (ontable ?x)) (not (clear ?x)) (not (handempty))))
(:action put-down :parameters (?x - block) :precondition (holding ?x)
  :effect (and (ontable ?x) (clear ?x) (handempty) (not (holding ?x))))
(:action stack :parameters (?x ?y - block) :precondition (and (holding ?x) (clear ?y))
  :effect (and (on ?x ?y) (clear ?x) (handempty) (not (holding ?x)) (not (clear ?y))))
(:action unstack :parameters (?x ?y - block) :precondition (and (on ?x ?y) (clear ?x) (handempty))
  :effect (and (holding ?x) (clear ?y) (not (on ?x ?y)) (not (clear ?x)) (not (handempty))))
"""


def task_of(domain, objects="", init="", goal="(and)", phrases="", metric=""):
    problem = f"(define (problem p) (:domain d) (:objects {objects}) (:init {init}) (:goal {goal}) {metric})"
    return parse_task(TaskSource(f"(define (domain d) {domain})", problem, phrases))


def sussman(phrases="", goal="(and (on a b) (on b c))"):
    init = "(on c a) (ontable a) (ontable b) (clear c) (clear b) (handempty)"
    return task_of(BLOCKS, "a b c - block", init, goal, phrases)


def bundled_names():
    return sorted(path.parent.name for path in DOMAINS.glob("*/domain.pddl"))


def first_problem(name, *, phrases=True, language="en"):
    folder = DOMAINS / name
    problem = min((folder / "problems").glob("*.pddl"))
    phrasebook = folder / ("phrases.toml" if language == "en" else f"phrases.{language}.toml")
    return load_task(folder / "domain.pddl", problem, phrasebook if phrases else None)


def plan(text):
    """Steps between commas: "pick-up a, stack a b"."""
    return Plan(tuple(Step(words[0], tuple(words[1:])) for part in text.split(",") if (words := part.split())))
