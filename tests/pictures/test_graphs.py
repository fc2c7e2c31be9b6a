"""The landmark, causal-link and state-space graphs."""

import pytest

from planloop.pictures import draw_causal_links, draw_landmarks, draw_state_space
from planloop.pictures.figures import space
from planloop.pictures.graphs import Edge, Pen, draw_graph
from planloop.pictures.svg import Size
from planloop.planning.formulas import Atom
from planloop.planning.plan import Plan, Step
from planloop.search import Landmark, TaskSearch
from planloop.validation import validate
from tests.support.pictures import bundled, having, run, words


def test_landmarks_say_when_they_were_reached():
    task = bundled("blocksworld")
    landmarks = [Landmark(Atom("clear", ("a",)), (), 1, False), Landmark(Atom("holding", ("a",)), (0,), None, True)]
    nodes = having(draw_landmarks(task, landmarks), "data-reached")
    assert {when: words(node) for when, node in nodes.items()} == {
        "1": ["block A is clear"],
        "": ["I am holding block A"],
    }
    assert "No landmarks were found." in words(draw_landmarks(task, []))


def test_a_long_plan_is_cut_to_the_failure_and_the_step_that_caused_it():
    task = bundled("blocksworld")
    result = run(task, "unstack c a, put-down c" + ", pick-up b, put-down b" * 50 + ", unstack c a")
    rows = having(draw_causal_links(task, result), "data-step")
    assert {"0", "1", "102", "103"} <= set(rows)
    assert len(rows) < 12
    assert "✗ block C is on block A: undone by step 1" in words(rows["103"])


@pytest.mark.parametrize(
    ("steps", "last"), [((), "goal"), ((Step("fly", ("a",)),), "1"), ((Step("", text="hm"),), "1")]
)
def test_empty_and_malformed_plans_have_causal_graphs(steps, last):
    task = bundled("blocksworld")
    assert set(having(draw_causal_links(task, validate(task, Plan(steps))), "data-step")) == {"0", last}


def test_the_state_space_marks_the_path_and_the_dead_ends():
    task = bundled("fuel", "02")
    states = TaskSearch(task).state_space(500, seconds=30)
    picture = draw_state_space(task, states, run(task, "drive depot farm level1 level0").states)
    assert {visit: words(node)[-1] for visit, node in having(picture, "data-state").items()} == {"0": "6", "1": "∞"}
    assert words(picture).count("∞") == len(states.dead_ends)


def test_tiny_blocksworld_states_are_thumbnails():
    task = bundled("blocksworld")
    assert words(draw_state_space(task, TaskSearch(task).state_space(500, seconds=30), [])).count("A") == 22


def test_a_large_space_says_that_it_is_cut():
    task = bundled("hanoi", "05")
    picture = draw_state_space(task, TaskSearch(task).state_space(1000, seconds=30), [])
    assert any(line.endswith("nearest the plan, of 729.") for line in words(picture))


def test_labels_of_unconnected_parts_stay_between_their_nodes():
    edges = [Edge(tail, tail + 1, [Pen("red", 1)], label=space(Size(60, 20), f"{tail}")) for tail in (0, 2, 4)]
    spots = draw_graph({node: space(Size(80, 30), node) for node in range(7)}, edges, ["LR"]).spots
    for tail, head, *_ in edges:
        assert spots[tail].x + 80 < spots[f"{tail}"].centre.x < spots[head].x
