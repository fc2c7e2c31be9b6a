"""Things are drawn where the state says that they are."""

from dataclasses import replace

import pytest

import planloop
from planloop.pictures import draw_goal, draw_state, draw_trace
from planloop.planning.task import Phrasebook
from planloop.planning.world import World
from planloop.validation import validate
from tests.support.pictures import bundled, film_of, having, marked, positions, run, task_from, walk, words


def test_only_the_block_that_moves_changes_its_place():
    task = bundled("blocksworld", "07")
    result = walk(task, 60)
    frames = list(draw_trace(task, result.states))
    for step, before, after in zip(result.plan, frames, frames[1:], strict=False):
        old, new = positions(before), positions(after)
        assert {key for key in new if new[key] != old[key]} - {"hand"} == {f"object:{step.args[0]}"}
        assert marked(after, "changed") == {f"object:{step.args[0]}"}


def test_towers_and_the_unmet_condition():
    task = bundled("blocksworld")
    first, *_, last = film_of(task, run(task, "pick-up b, stack b c, pick-up a"))
    at = positions(last)
    assert at["object:a"][0] == at["object:b"][0] == at["object:c"][0]
    assert at["object:b"][1] < at["object:c"][1] < at["object:a"][1]
    assert (marked(first, "unmet"), marked(last, "unmet")) == (set(), {"object:a"})


def test_a_goal_does_not_claim_the_table_or_blocks_that_it_leaves_open():
    task = bundled("blocksworld")
    goal = draw_goal(replace(task, problem=replace(task.problem, goal=task.goal.parts[0])))
    assert sorted(words(goal)) == ["A", "B", "anywhere"]


def test_a_block_is_painted_as_it_is_called():
    task = replace(bundled("blocksworld", "01"), phrases=Phrasebook({"a": "the red block", "b": "the blue block"}))
    block = having(draw_state(task, World(task).state()), "data-key")["object:a"]
    red, green, blue = bytes.fromhex(block[0].get("fill")[1:])
    assert red > 2 * max(green, blue)
    assert words(block) == ["red"]


def test_larger_discs_are_wider():
    task = bundled("hanoi")
    discs = having(draw_state(task, World(task).state()), "data-key")
    widths = [float(discs[f"object:disc{number}"][0].get("width")) for number in (1, 2, 3, 4)]
    assert widths == sorted(set(widths))


def test_a_push_to_the_east_moves_both_pieces_right():
    task = bundled("sokoban", "01")
    before, after = map(positions, film_of(task, run(task, "push crate1 a1 b1 c1 east")))
    assert after["player:#0"] == before["crate:crate1"]
    assert after["crate:crate1"][0] > before["crate:crate1"][0]
    assert after["crate:crate1"][1] == before["crate:crate1"][1]


def test_nameless_crates_keep_their_keys_and_directions_may_be_predicates():
    task = task_from(
        """(define (domain d) (:predicates (me ?x) (box ?x) (next ?x ?y))
             (:action shove :parameters (?a ?b ?c) :precondition (and (me ?a) (box ?b) (next ?a ?b) (next ?b ?c))
               :effect (and (me ?b) (box ?c) (not (me ?a)) (not (box ?b)))))""",
        """(define (problem p) (:domain d) (:objects p q r s)
             (:init (me q) (box p) (box r) (next p q) (next q r) (next r s)) (:goal (box s)))""",
    )
    film = film_of(task, run(task, "shove q r s"))
    assert (film.kind, marked(film[1], "changed")) == ("grid", {"player:#0", "crate:#1"})


def test_cargo_travels_with_its_vehicle():
    task = bundled("fuel", "01")
    frames = list(film_of(task, run(task, "load parcel1 depot, drive depot farm level2 level1")))
    before, after = positions(frames[1]), positions(frames[2])
    van, parcel = (round(after[key][0] - before[key][0]) for key in ("nameless:van-at", "object:parcel1"))
    assert van == parcel != 0
    assert {"the fuel is at level 1", "has a pump"} <= set(words(frames[2]))
    assert marked(frames[2], "changed") == {"nameless:van-at", "tray:general"}


@pytest.mark.parametrize("number", ["03", "05"])
def test_a_city_keeps_its_places_together(number):
    task = bundled("logistics", number)
    frame = film_of(task, walk(task, 25))[0]
    oslo, rome = ([x for key, (x, _) in positions(frame).items() if city in key] for city in ("oslo", "rome"))
    assert max(oslo) < min(rome) and {"Oslo", "Rome"} <= set(words(frame))


@pytest.mark.parametrize(("domain", "number"), [("logistics", "05"), ("haulage", "04")])
def test_a_whole_solution_on_a_large_map_keeps_its_vehicles(domain, number):
    task = bundled(domain, number)
    assert draw_trace(task, validate(task, planloop.solve(task).plan).states).kind == "vehicles"


def test_a_gripper_that_is_not_free_is_marked_and_keeps_its_ball():
    task = bundled("gripper", "03")
    frame = film_of(task, run(task, "pick ball1 kitchen left, pick ball2 kitchen left"))[-1]
    at = positions(frame)
    assert marked(frame, "unmet") == {"object:left"}
    assert at["object:left"][0] < at["object:ball1"][0] < at["object:right"][0]


def test_cargo_keeps_its_size_when_its_fact_also_names_a_hand():
    task = task_from(
        """(define (domain d) (:requirements :typing) (:types t1 t2 t3 t4)
             (:predicates (p ?r - t1 ?a - t2) (q ?b - t3 ?a - t2) (s ?r - t1 ?b - t3 ?h - t4))
             (:action go :parameters (?r - t1 ?a ?z - t2) :precondition (p ?r ?a)
               :effect (and (p ?r ?z) (not (p ?r ?a))))
             (:action take :parameters (?r - t1 ?b - t3 ?a - t2 ?h - t4) :precondition (and (p ?r ?a) (q ?b ?a))
               :effect (and (s ?r ?b ?h) (not (q ?b ?a)))))""",
        "(define (problem p) (:objects r - t1 a z - t2 b - t3 h - t4) (:init (p r a) (q b a)) (:goal (p r z)))",
    )
    film = film_of(task, run(task, "take r b a h"))
    groups = having(film[1], "data-key")
    assert film.kind == "vehicles" and words(groups["object:b"]) == ["B"] and "s r h" in words(film[1])


def test_roads_show_what_they_cost():
    task = bundled("courier", "01")
    assert {"2", "3", "10"} <= set(words(draw_state(task, World(task).state())))


def test_a_vehicle_shows_its_values_and_how_they_changed():
    task = bundled("haulage", "01")
    frames = list(film_of(task, run(task, "drive truck1 depot farm")))
    before = words(having(frames[0], "data-key")["object:truck1"])
    assert "fuel 50" in before and any(each.startswith("capacity") for each in before)
    assert "fuel 50 → 30" in words(having(frames[1], "data-key")["object:truck1"])


def test_a_failed_plan_gets_a_frame_of_its_own_for_what_is_unmet():
    task = bundled("blocksworld")
    result = run(task, "pick-up b, pick-up a")
    unmet = [each.part for each in result.unmet_preconditions]
    *_, sound, last = draw_trace(task, result.states, unmet=unmet, failed=True)
    assert (marked(sound, "changed"), marked(sound, "unmet")) == ({"object:b"}, set())
    assert "object:a" in marked(last, "unmet") and "data-focus" in last


def test_a_few_blocks_stay_still_while_a_trace_grows():
    task = bundled("blocksworld")
    assert draw_trace(task, walk(task, 40).states)[0] == draw_state(task, World(task).state())
