"""The picture of boxes, which can show any domain. The names here say nothing, as none may be relied on."""

import random
import re
from itertools import pairwise, product
from xml.etree import ElementTree

import pytest

from planloop.pictures import draw_goal, draw_state, draw_trace
from planloop.pictures.cells import cells_by_search
from planloop.pictures.contents import Contents
from planloop.pictures.figures import packed, space
from planloop.pictures.history import history_of
from planloop.pictures.inference import roles_of
from planloop.pictures.roles import Node
from planloop.pictures.selection import Selection
from planloop.pictures.svg import Size
from planloop.planning.state import State
from planloop.planning.world import World
from planloop.validation import validate
from tests.support.pddl import DARKROOM, DARKROOM_PROBLEM, TANKS, TANKS_PROBLEM, fact, plan_of, random_task
from tests.support.pictures import film_of, having, marked, positions, run, task_from, texts, walk, words

ROVING = """(define (domain d) (:requirements :typing) (:types t1 t2 t3 t4)
  (:predicates (p1 ?a - t1 ?b - t2) (p2 ?a ?b - t2) (p3 ?a - t1 ?n - t3) (p4 ?m ?n - t3) (p5 ?b - t2)
               (p6 ?x - t4) (p7 ?x - t4) (p8 ?x - t4))
  (:action go :parameters (?a - t1 ?from ?to - t2 ?m ?n - t3)
    :precondition (and (p1 ?a ?from) (p2 ?from ?to) (p3 ?a ?n) (p4 ?m ?n))
    :effect (and (not (p1 ?a ?from)) (p1 ?a ?to) (p5 ?to) (not (p3 ?a ?n)) (p3 ?a ?m)))
  (:action begin :parameters (?x - t4) :precondition (p6 ?x) :effect (and (not (p6 ?x)) (p7 ?x)))
  (:action finish :parameters (?x - t4) :precondition (p7 ?x) :effect (and (not (p7 ?x)) (p8 ?x))))"""


def roving(links, things=3):
    places = " ".join(sorted({place for link in links for place in link}))
    roads = " ".join(f"(p2 {a} {b}) (p2 {b} {a})" for a, b in links)
    jobs = [f"j{number}" for number in range(things)]
    return task_from(
        ROVING,
        f"""(define (problem p) (:domain d) (:objects r - t1 {places} - t2 n0 n1 n2 n3 - t3 {" ".join(jobs)} - t4)
          (:init (p1 r a) (p3 r n3) (p4 n0 n1) (p4 n1 n2) (p4 n2 n3) {roads} {" ".join(f"(p6 {j})" for j in jobs)})
          (:goal (p8 j1)))""",
    )


GRID = ["ab", "bc", "de", "ef", "ad", "be", "cf"]


def is_within(picture, inner, outer):
    groups, at = having(picture, "data-key"), positions(picture)
    box = next(each for each in groups[outer] if each.tag.endswith("rect"))
    return all(
        0 < at[inner][axis] - at[outer][axis] < float(box.get(side)) for axis, side in enumerate(("width", "height"))
    )


def test_a_map_a_place_a_counter_and_a_status_are_told_apart():
    task = roving(GRID)
    picture = draw_state(task, World(task).state())
    assert is_within(picture, "object:r", "object:a") and is_within(picture, "object:j0", "tray:p6")
    assert words(having(picture, "data-key")["object:r"]) == ["R", "p3 n3"]
    assert "x in box y means (p1 x y). A line means “p2”." in " ".join(words(picture))


def test_a_map_that_forms_a_grid_is_drawn_as_one():
    task = roving(GRID)
    at = positions(draw_state(task, World(task).state()))
    (ax, ay), (bx, by), (cx, cy), (dx, dy) = (at[f"object:{name}"] for name in "abcd")
    assert ay == by == cy < dy and ax == dx < bx < cx


@pytest.mark.parametrize("links", [GRID, ["ab", "bc", "ca", "cd"], list(pairwise("abcdefg"))])
def test_only_what_a_step_moves_changes_its_place_and_is_marked(links):
    task = roving(links)
    film = film_of(task, run(task, "go r a b n2 n3, begin j1, go r b c n1 n2, finish j1"))
    assert film.kind == "boxes"
    for (before, after), (token, box) in zip(
        pairwise(film), [("r", "object:b"), ("j1", "tray:p7"), ("r", "object:c"), ("j1", "tray:p8")], strict=True
    ):
        old, new = positions(before), positions(after)
        assert {key for key in new if new[key] != old[key]} == {f"object:{token}"} <= marked(after, "changed")
        assert is_within(after, f"object:{token}", box)
    assert "p3 n1" in words(having(film[-1], "data-key")["object:r"])


def test_relations_for_opposite_directions_make_one_road():
    move = "(:action {0} :parameters (?a ?b) :precondition (and (p ?a) ({0} ?a ?b)) :effect (and (p ?b) (not (p ?a))))"
    moves = " ".join(map(move.format, ("q1", "q2", "q3", "q4")))
    links = [f"(q1 {a} {b}) (q2 {b} {a})" for row in ("abc", "def", "ghi") for a, b in pairwise(row)]
    links += [f"(q3 {a} {b}) (q4 {b} {a})" for column in ("adg", "beh", "cfi") for a, b in pairwise(column)]
    task = task_from(
        f"(define (domain d) (:predicates (p ?a) (q1 ?a ?b) (q2 ?a ?b) (q3 ?a ?b) (q4 ?a ?b)) {moves})",
        f"(define (problem p) (:objects a b c d e f g h i) (:init (p a) {' '.join(links)}) (:goal (p f)))",
    )
    at = positions(draw_state(task, World(task).state()))
    assert at["object:a"][1] == at["object:c"][1] and at["object:a"][0] == at["object:d"][0]


def test_a_place_that_is_also_piled_up_is_drawn_once():
    domain = ROVING.replace("(p5 ?b - t2)", "(p5 ?b - t2) (q ?a ?b - t2)").replace(
        "(:action begin",
        """(:action shift :parameters (?a ?from ?to - t2) :precondition (q ?a ?from)
             :effect (and (not (q ?a ?from)) (q ?a ?to)))
           (:action climb :parameters (?a ?from ?to - t2) :precondition (and (q ?a ?from) (p5 ?a) (p5 ?to))
             :effect (and (not (q ?a ?from)) (q ?a ?to) (p5 ?from) (not (p5 ?to))))
           (:action begin""",
    )
    task = task_from(domain, roving(["ab", "bc", "ca", "cd"]).source.problem.replace("(p1 r a)", "(p1 r a) (q c d)"))
    at = positions(draw_state(task, World(task).state()))
    assert at["object:c"][0] == at["object:d"][0] and at["object:c"][1] < at["object:d"][1]


def test_crosses_are_whole_and_the_unmet_conditions_are_spoken():
    task = roving(GRID)
    unmet = [fact("p1 r c"), fact("p8 j1")]
    sound, failed = draw_trace(task, [World(task).state()], unmet=unmet, failed=True)
    root = ElementTree.fromstring(failed)
    width = float(root.get("viewBox").split()[2])
    assert "Needed: " in root.get("aria-label") and "j1" in root.get("aria-label") and "Needed" not in sound
    centres = re.findall(r'translate\((\S+) (\S+)\)"><circle cx="0" cy="0" r="11"', failed)
    assert len(centres) == 3 and all(float(x) + 11 < width and float(y) > 11 for x, y in centres)


def test_the_first_frame_points_to_what_will_move_first():
    task = roving(GRID)
    start = draw_trace(task, run(task, "begin j2, go r a b n2 n3").states)[0]
    (focus,) = having(start, "data-focus").values()
    assert (float(focus.get("x")), float(focus.get("y"))) == positions(start)["object:j2"]


def test_a_pile_in_one_row_does_not_seem_to_stand_on_one_in_the_next():
    domain, *_ = texts("blocksworld")
    piles = [[f"a-long-name-{pile}-{level}" for level in range(3)] for pile in range(8)]
    init = " ".join(f"(ontable {a}) (on {b} {a}) (on {c} {b}) (clear {c})" for a, b, c in piles)
    objects = " ".join(name for pile in piles for name in pile)
    task = task_from(
        domain,
        f"(define (problem p) (:objects {objects} x y - block) (:init {init} (holding x) (holding y)) (:goal ()))",
    )
    at = positions(draw_state(task, World(task).state()))
    heights = sorted({at[f"object:{name}"][1] for pile in piles for name in pile})
    steps = [lower - upper for upper, lower in pairwise(heights)]
    assert steps[2] >= 1.5 * steps[1]


def test_a_flag_that_only_some_empty_things_have_is_an_ordinary_label():
    task = task_from(
        """(define (domain d) (:requirements :typing) (:types t1 t2) (:predicates (p ?x - t1 ?b - t2) (q ?b - t2))
             (:action go :parameters (?x - t1 ?a ?b - t2) :precondition (and (p ?x ?a) (q ?b))
               :effect (and (not (p ?x ?a)) (not (q ?b)) (p ?x ?b))))""",
        "(define (problem p) (:objects x - t1 a b c - t2) (:init (p x a) (q b) (q c)) (:goal (p x c)))",
    )
    said = words(draw_trace(task, run(task, "go x a b, go x b c").states)[1])
    assert "q" in said and "not: q" not in said


def test_a_long_line_of_places_is_folded_into_rows():
    task = roving(list(pairwise("abcdefg")))
    at = positions(draw_state(task, World(task).state()))
    assert at["object:a"][1] == at["object:c"][1] < at["object:d"][1] and at["object:c"][0] == at["object:d"][0]


def test_the_usual_one_of_two_opposite_facts_is_left_to_the_legend():
    doors = [f"d{number}" for number in range(8)]
    init = " ".join(f"(p {door})" for door in doors)
    task = task_from(
        """(define (domain d) (:predicates (p ?x) (q ?x) (r ?x))
             (:action a :parameters (?x) :precondition (p ?x) :effect (and (q ?x) (not (p ?x))))
             (:action b :parameters (?x) :effect (r ?x)))""",
        f"(define (problem p) (:objects {' '.join(doors)}) (:init {init}) (:goal (q d1)))",
    )
    said = words(film_of(task, run(task, "a d1"))[1])
    assert {"q", "No “q” means “p”."} <= set(said) and "p" not in said


def test_a_thing_in_two_places_is_shown_in_both():
    task = roving(GRID)
    start = World(task).state()
    frame = draw_trace(task, [start, start, State(start.facts | {fact("p1 r f")})])[-1]
    assert is_within(frame, "object:r", "object:a") and "p1 f" in words(frame)


def test_a_chain_of_things_is_a_pile():
    task = task_from(
        """(define (domain d) (:predicates (q ?a ?b) (top ?a) (mark ?a ?b))
             (:action shift :parameters (?a ?from ?to) :precondition (and (q ?a ?from) (top ?a) (top ?to))
               :effect (and (not (q ?a ?from)) (q ?a ?to) (top ?from) (not (top ?to)))))""",
        "(define (problem p) (:domain d) (:objects a b c) (:init (q a b) (q b c) (top a)) (:goal (top c)))",
    )
    at = positions(draw_state(task, World(task).state()))
    assert at["object:a"][0] == at["object:b"][0] == at["object:c"][0]
    assert at["object:a"][1] < at["object:b"][1] < at["object:c"][1]


def test_a_goal_with_a_value_for_every_square_is_drawn_on_the_grid_and_stays_readable():
    cells = list(product(range(4), range(3)))
    name = {cell: "square-{}-{}".format(*cell) for cell in cells}
    links = [f"(p2 {name[a]} {name[b]})" for a in cells for b in cells if abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1]
    flat = " ".join(f"(elevation {square} n0)" for square in name.values())
    task = task_from(
        """(define (domain d) (:predicates (p1 ?a) (p2 ?a ?b) (elevation ?a ?n) (p4 ?m ?n))
             (:action go :parameters (?a ?b) :precondition (and (p1 ?a) (p2 ?a ?b)) :effect (and (p1 ?b) (not (p1 ?a))))
             (:action dig :parameters (?a ?m ?n) :precondition (and (elevation ?a ?m) (p4 ?m ?n))
               :effect (and (elevation ?a ?n) (not (elevation ?a ?m)))))""",
        f"""(define (problem p) (:domain d) (:objects {" ".join(name.values())} n0 n1)
             (:init (p1 square-0-0) (p4 n0 n1) {" ".join(links)} {flat})
             (:goal (and {flat.replace("2-1 n0", "2-1 n1")})))""",
    )
    goal = draw_goal(task)
    _, _, width, height = map(float, next(iter(having(goal, "viewBox"))).split())
    assert width <= 216 and height <= 318
    assert words(having(goal, "data-key")["object:square-2-1"]) == ["2-1", "n1"]
    assert len({x for x, _ in positions(goal).values()}) == 4
    assert "A label y on x means (elevation x y)." in " ".join(words(goal))


def test_a_thing_with_too_many_labels_to_carry_is_still_drawn_once():
    flags = [f"(a-rather-long-flag-{number} r)" for number in range(4)]
    domain = ROVING.replace("(p6 ?x - t4)", " ".join(["(p6 ?x - t4)", *flags]).replace(" r)", " ?a - t1)"))
    domain = domain.replace("(p5 ?to)", " ".join(flags).replace(" r)", " ?a)"))
    task = task_from(domain, roving(GRID).source.problem)
    before, after = map(words, draw_trace(task, run(task, "go r a b n2 n3").states))
    assert before.count("R") == after.count("R") == 1 and {"R:", "a-rather-long-flag-3"} <= set(after)


def test_values_are_on_their_objects():
    task = task_from(TANKS, TANKS_PROBLEM)
    *_, drained, failed = draw_trace(task, run(task, "drain big").states, unmet=[task.goal], failed=True)
    assert {"level 10 → 6", "size 12"} <= set(words(having(drained, "data-key")["object:big"]))
    assert "✗ level 6" in words(having(failed, "data-key")["object:big"]) and "spilt 4" in words(failed)


def test_a_timed_plan_has_a_frame_for_each_happening():
    task = task_from(DARKROOM, DARKROOM_PROBLEM)
    frames = list(draw_trace(task, validate(task, plan_of("0: dim [4]", "1: expose cat")).states))
    assert len(frames) == 5 and "used 0 → 8" in words(frames[3])


def test_a_large_state_keeps_the_objects_in_play_and_counts_the_rest():
    task = roving(GRID, things=400)
    first, last = film_of(task, run(task, "begin j399"))
    assert marked(last, "changed") == {"object:j399"} and "object:j1" in marked(last, "unmet")
    assert f"{400 - sum(':j' in key for key in positions(last))} more objects are not shown." in " ".join(words(first))


def test_a_change_that_finds_no_room_is_given_in_words():
    task = roving(GRID, things=60)
    frames = list(draw_trace(task, run(task, ", ".join(f"begin j{number}" for number in range(60))).states))
    for number, frame in enumerate(frames[1:]):
        assert f"object:j{number}" in marked(frame, "changed") or any(
            f"j{number}" in each for each in words(frame)[-2:]
        )


def test_a_plan_that_goes_to_and_fro_has_each_move_marked():
    task = roving(GRID)
    steps = "go r a b n2 n3, begin j1, finish j1, go r b c n1 n2"
    states = list(run(task, steps).states)
    wandering = [*states[:2], *[states[2], states[1]] * 5, *states[2:]]
    for before, after in pairwise(draw_trace(task, wandering)):
        old, new = positions(before), positions(after)
        assert len(moved := {key for key in new if new[key] != old[key]}) == 1 and moved <= marked(after, "changed")


@pytest.mark.parametrize("seed", range(25))
def test_every_true_fact_of_a_random_task_is_somewhere_in_the_picture(seed):
    task = random_task(random.Random(seed))
    states = walk(task, 6).states
    contents = Contents(Selection(task, roles_of(task), history_of(task, states), "state"))
    for state, frame in zip(states, contents.frames, strict=True):
        labelled = {
            key
            for labels in frame.labels.values()
            for key, label in labels.items()
            if label.tone != "deleted" and not label.words.startswith("not: ")
        }
        for each in state.facts - labelled:
            placed = any(frame.host(Node("object", name)) for name in each.args) or frame.links
            implied = each.predicate in task.static_predicates.union(contents.roles.vacancies)
            assert placed or implied or "more" in labelled or each.predicate in contents.roles.placements
        assert not {key for key in labelled if isinstance(key, tuple)} - state.facts
    assert len(draw_trace(task, states)) == len(states)


def test_a_grid_with_holes_is_found_whatever_the_order_of_its_places():
    cells = [cell for cell in product(range(7), range(4)) if cell not in [(2, 1), (5, 3), (4, 2)]]
    edges = [(a, b) for a in cells for b in cells if (b[0] - a[0], b[1] - a[1]) in [(1, 0), (0, 1)]]
    random.Random(0).shuffle(cells)
    found = cells_by_search(cells, edges)
    assert len(set(found.values())) == len(cells) and max(x for x, _ in found.values()) == 6
    assert all(abs(found[a][0] - found[b][0]) + abs(found[a][1] - found[b][1]) == 1 for a, b in edges)
    assert not cells_by_search("abcd", ["ab", "bc", "ca", "cd"])


def test_packed_rectangles_do_not_overlap():
    chance = random.Random(0)
    sizes = [Size(chance.randint(20, 200), chance.randint(20, 90)) for _ in range(30)]
    whole = packed([space(size, number) for number, size in enumerate(sizes)], Size(2, 1), 4)
    boxes = [(x, y, x + width, y + height) for x, y, width, height in whole.spots.values()]
    for index, (left, top, right, bottom) in enumerate(boxes):
        assert right <= whole.size.width and bottom <= whole.size.height
        assert all(right <= a or c <= left or bottom <= b or d <= top for a, b, c, d in boxes[:index])
