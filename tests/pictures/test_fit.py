"""A picture that is a little too large for the debugger's panel is rearranged to fit, and loses nothing."""

from itertools import pairwise
from xml.etree import ElementTree

from planloop.pictures import draw_goal, draw_state
from planloop.planning.world import World
from tests.support.pictures import positions, task_from, texts, words

STATE_VIEW, GOAL_VIEW = (720, 368), (216, 318)
ERRANDS = """(define (domain errands) (:requirements :typing :fluents) (:types walker place)
  (:predicates (at ?w - walker ?p - place) (road ?a ?b - place))
  (:functions (length ?a ?b - place) (distance-walked ?w - walker) (steps-still-allowed ?w - walker))
  (:action go :parameters (?w - walker ?a ?b - place) :precondition (and (at ?w ?a) (road ?a ?b))
    :effect (and (not (at ?w ?a)) (at ?w ?b) (increase (distance-walked ?w) (length ?a ?b))
                 (decrease (steps-still-allowed ?w) 1))))"""


def street(places, crowd, length=1, counted=0):
    """The picture of places in a line, each with a `crowd` of walkers. The first `counted` walkers have values."""
    homes = {f"{place}{number}": place for place in places for number in range(crowd)}
    init = [f"(at {walker} {place})" for walker, place in homes.items()]
    for a, b in [*pairwise(places), *pairwise(reversed(places))]:
        init.append(f"(road {a} {b}) (= (length {a} {b}) {length})")
    for walker in list(homes)[:counted]:
        init.append(f"(= (distance-walked {walker}) 0) (= (steps-still-allowed {walker}) 9)")
    task = task_from(
        ERRANDS,
        f"""(define (problem p) (:domain errands) (:objects {" ".join(homes)} - walker {" ".join(places)} - place)
          (:init {" ".join(init)}) (:goal (at a0 b)))""",
    )
    return draw_state(task, World(task).state())


def fits(picture, view):
    _, _, width, height = map(float, ElementTree.fromstring(picture).get("viewBox").split())
    return width <= view[0] and height <= view[1]


def test_a_goal_of_many_blocks_fits_by_shortening_their_names():
    blocks = [f"block{number}" for number in range(1, 21)]
    start = " ".join(f"(ontable {block}) (clear {block})" for block in blocks)
    towers = " ".join(f"(ontable {a}) (on {b} {a})" for a, b in zip(blocks[::2], blocks[1::2], strict=True))
    # A covered block cannot be clear, so this goal is drawn as boxes.
    problem = f"""(define (problem p) (:domain blocksworld) (:objects {" ".join(blocks)} - block)
      (:init {start} (handempty)) (:goal (and {towers} (clear block1))))"""
    picture = draw_goal(task_from(texts("blocksworld")[0], problem))
    assert fits(picture, GOAL_VIEW)
    assert positions(picture).keys() >= {f"object:{block}" for block in blocks}
    assert "20" in words(picture)


def test_a_crowded_grid_leaves_room_for_the_lengths_of_its_roads():
    picture = street("abcdefghijkl", crowd=4, length=1000)
    assert fits(picture, STATE_VIEW)
    assert {f"{place}3" for place in "abcdefghijkl"} <= set(words(picture))
    assert words(picture).count("1000") == 11


def test_boxes_beside_a_map_take_the_shape_of_the_room_that_is_left():
    picture = street("abcdef", crowd=3, counted=16)
    assert fits(picture, STATE_VIEW)
    assert words(picture).count("steps-still-allowed 9") == 16
