"""A small described task, and the files that a model might write for it."""

DESCRIPTION = "A ferry with room for one car must take a van and a taxi from the north bank to the south bank."
CHINESE = "一艘只能载一辆车的渡船，要把van和taxi从北岸运到南岸。"

DOMAIN = """(define (domain ferry)
  (:requirements :strips :typing)
  (:types car bank)
  (:predicates (ferry-at ?b - bank) (at ?c - car ?b - bank) (aboard ?c - car) (empty))
  (:action sail
    :parameters (?from ?to - bank)
    :precondition (ferry-at ?from)
    :effect (and (ferry-at ?to) (not (ferry-at ?from))))
  (:action board
    :parameters (?c - car ?b - bank)
    :precondition (and (at ?c ?b) (ferry-at ?b) (empty))
    :effect (and (aboard ?c) (not (at ?c ?b)) (not (empty))))
  (:action land
    :parameters (?c - car ?b - bank)
    :precondition (and (aboard ?c) (ferry-at ?b))
    :effect (and (at ?c ?b) (not (aboard ?c)) (empty))))
"""
PROBLEM = """(define (problem two-cars)
  (:domain ferry)
  (:objects van taxi - car north south - bank)
  (:init (at van north) (at taxi north) (ferry-at north) (empty))
  (:goal (and (at van south) (at taxi south))))
"""
ROOMY = DOMAIN.replace(" (not (empty))", "")
"""The ferry takes any number of cars."""
MISSPELT = PROBLEM.replace("(at taxi north)", "(parked taxi north)")
NO_FERRY = PROBLEM.replace(" (ferry-at north)", "")
ONE_GOAL = PROBLEM.replace(" (at taxi south)", "")


def fenced(*files):
    return (
        "Here you are.\n\n" + "\n".join(f"```pddl\n{file}```\n" for file in files) + "\nTell me if (anything) is off."
    )
