"""The Playground's rules, without a browser."""

import random
from dataclasses import replace
from itertools import product

import pytest

from planloop.bundled import bundled_source
from planloop.errors import InputError
from planloop.loop import task_of
from planloop.planning.plan import Step
from planloop.planning.task import TaskSource
from planloop.search import Reachability, search_of
from planloop.teaching.attempts import near_misses
from planloop.teaching.board_data import banner_of, board_data
from planloop.teaching.board_state import BoardState, Lookahead, look_ahead
from planloop.teaching.play import Play, branch_from, play_from_text, play_to_text, run_of
from planloop.teaching.views import pictures_of, view_data
from tests.support.stepper_runs import sussman_run

SUSSMAN, FUEL = "blocksworld/03-sussman", "fuel/01-just-enough"
HINT = {"kind": "hint"}


def task(name):
    return task_of(bundled_source(name))


def after(start, *moves):
    """A string is typed. Each move is followed by a search, as on the board."""
    state = BoardState(Play(task(start))) if isinstance(start, str) else start
    for move in (*moves, {}):
        state = replace(state, lookahead=state.lookahead or look_ahead(state.play, 30))
        state = state.after({"kind": "type", "text": move} if isinstance(move, str) else move)
    return state


def taken(state):
    return list(map(str, state.play.taken))


def test_undone_steps_can_be_redone_until_another_is_taken():
    undone = after(SUSSMAN, "unstack C from A", "(put-down c)", "pick up b", {"kind": "shift", "by": -2})
    assert taken(undone) == ["(unstack c a)"]
    assert len(after(undone, "put down C").play.steps) == 3
    assert len(after(undone, "stack C on B").play.steps) == 2
    assert after(undone, {"kind": "shift", "by": 9}).play.at == 3
    assert after(undone, {"kind": "restart"}, {"kind": "shift", "by": -1}).play.at == 0


@pytest.mark.parametrize(
    ("typed", "heading", "remark"),
    [
        ("unstack C from A", "my hand is not empty", 'Step 1 made "my hand is empty" false.'),
        ("stack B on A", "block A is not clear", "Nothing so far has made"),
        ("(pick-up z)", 'no object called "z"', ""),
        ("(stack b)", "takes 2 objects, not 1", ""),
        ("dance", "could not be read as any one action", "Name the action"),
        ("(put-down b) (pick-up b)", "reads as 2 steps", ""),
    ],
)
def test_a_step_that_cannot_run_is_explained_and_not_taken(typed, heading, remark):
    state = after(SUSSMAN, "pick up B", typed)
    banner = banner_of(state)
    assert heading in banner.heading
    assert remark in " ".join(banner.remarks)
    assert taken(state) == ["(pick-up b)"]
    assert board_data(state)["at"] == 1


def refusal(play, step):
    return BoardState(play).after({"kind": "try", "step": [step.action, *step.args]}).refusal


def test_the_one_match_stands_in_only_for_text_that_is_no_step():
    match = {"kind": "type", "match": ["unstack", "c", "a"]}
    assert taken(after(SUSSMAN, match | {"text": "unst"})) == ["(unstack c a)"]
    assert after(SUSSMAN, match | {"text": "unstack a c"}).refusal.step == Step("unstack", ("a", "c"))


@pytest.mark.parametrize(
    "move", [{}, {"kind": "go", "at": "x"}, {"kind": "try", "step": 3}, {"kind": "view", "view": "x"}]
)
def test_a_senseless_move_changes_nothing(move):
    state = after(SUSSMAN, "pick up B")
    assert state.after(move) == state


@pytest.mark.parametrize("name", [SUSSMAN, FUEL, "elevator/02-the-key", "gripper/02-both-hands"])
def test_the_offers_agree_with_the_validator_along_a_walk(name):
    play, chance = Play(task(name)), random.Random(1)
    choices = play.task.argument_choices.items()
    ground = [Step(action, args) for action, fitting in choices for args in product(*fitting)]
    for _ in range(6):
        can_run = {step for step in ground if refusal(play, step) is None}
        listed = board_data(BoardState(play))["choices"]["applicable"]
        assert {Step(action, tuple(args)) for _, action, *args in listed} == can_run
        for step in near_misses(play.world()):
            assert len({unmet.condition for unmet in refusal(play, step).fault.unmet}) == 1
        if can_run:
            play = play.take(chance.choice(sorted(can_run, key=str)))


def test_a_hint_gives_the_distance_first_and_then_a_step():
    first = after(SUSSMAN, HINT)
    assert banner_of(first).heading == "The goal can be reached in 6 steps."
    assert (first.suggestion, first.play.hinted) == (None, False)
    second = after(first, HINT)
    assert banner_of(second).heading == "Next, unstack block C from block A."
    assert second.play.hinted
    assert banner_of(after(second, "pick up B")).kind == "turn"


@pytest.mark.parametrize("name", [SUSSMAN, FUEL, "courier/01-short-cut", "elevator/02-the-key"])
def test_following_the_hints_gives_an_optimal_plan(name):
    state = after(name)
    while not state.play.validation.valid:
        assert state.play.at < 30
        state = after(state, str(after(state, HINT, HINT).suggestion))
    banner = banner_of(state)
    assert banner.heading == "Goal reached."
    assert banner.remarks[-1].startswith("The plan is optimal")


def test_a_longer_plan_is_told_that_it_is():
    state = after("blocksworld/01-two-blocks", "pick up B", "put down B", "pick up A", "stack A on B")
    assert "it takes 4 steps, and a shortest plan takes 2 steps" in banner_of(state).remarks[-1]


def test_unknown_is_an_answer_and_a_hint_searches_longer_once():
    glanced = BoardState(Play(task(SUSSMAN)), lookahead=Lookahead(1, Reachability()))
    assert glanced.search_wanted == 0
    asked = glanced.after(HINT)
    searched = replace(asked, lookahead=Lookahead(asked.search_wanted, Reachability())).after(HINT)
    assert (asked.search_wanted, searched.search_wanted, searched.play.hinted) == (4, 0, False)
    assert banner_of(searched).heading.startswith("Unknown.")


def test_a_dead_end_is_said_unasked_with_the_step_that_led_into_it():
    banner = banner_of(after("sokoban/02-round-the-corner", "(push crate1 b1 b2 b3 south)", "(walk b2 a2 west)"))
    assert (banner.kind, banner.back_to) == ("dead-end", 0)
    assert banner.remarks[0].startswith("Step 1 is the point of no return")
    stranded = banner_of(after(FUEL, "(drive depot farm level2 level1)", "(drive farm mill level1 level0)"))
    assert (stranded.kind, stranded.back_to) == ("dead-end", 1)


@pytest.mark.parametrize("moves", [0, 1])
def test_an_unsolvable_task_is_not_blamed_on_the_player(moves):
    play = Play(task("blocksworld/09-unsolvable"))
    play = play.take(play.world().applicable_steps()[0]).go(moves)
    assert banner_of(after(BoardState(play))).heading == "This task has no plan."


def test_a_stored_play_comes_back_and_keeps_what_an_edit_leaves_possible():
    play = after(SUSSMAN, "pick up B", "put down B", "unstack C from A", {"kind": "shift", "by": -1}).play
    text = play_to_text(play, "sussman")
    assert play_from_text(play.task, text, "sussman") == play
    assert play_from_text(play.task, text, "another") is None
    assert len(play_from_text(task("blocksworld/02-tower"), text, "sussman").steps) == 2
    assert [play_from_text(play.task, bad, "x") for bad in ("", "[]", '{"subject": "x"}')] == [None] * 3


def test_a_branch_keeps_the_steps_that_ran_and_its_run_says_whose_they_were():
    assert branch_from(sussman_run(), 1, 99).at == 4
    with pytest.raises(InputError, match="no round 9"):
        branch_from(sussman_run(), 9, 0)
    branch = BoardState(branch_from(sussman_run(), 1, 2))
    run = run_of(after(branch, HINT, HINT, "pick up B", "stack B on C", "pick up A", "stack A on B").play)
    assert (run.solved, str(run.origin), len(run.iterations[0].plan)) == (True, "a person", 6)
    assert run.message.startswith("Steps 1 to 2 come from round 1 of a run (written example).")
    assert "hint" in run.message
    assert run_of(after(SUSSMAN, "pick up B").play).message == ""


def test_the_picture_keeps_its_size_as_the_play_grows():
    steps = after(SUSSMAN, "unstack c a", "put down c", "pick up b", "stack b c", "pick up a", "stack a b").play.steps
    boxes = {pictures_of(task(SUSSMAN), steps[:n])[n].split('viewBox="')[1].split('"')[0] for n in range(7)}
    assert len(boxes) == 1


def test_the_state_space_shows_the_path_or_says_that_it_is_too_large():
    play = after(FUEL, "(load parcel1 depot)").play
    assert search_of(play.task).state_space(99, 30)
    view = view_data(play, "space")
    assert view["caption"] == "States: 13. Goal states: 1. Dead ends: 2."
    assert view["svg"].count("data-state=") == 2
    assert "Crossed: a dead end." in view["svg"]
    large = view_data(Play(task("blocksworld/06-seven-blocks")), "space")
    assert "too large to draw" in large["caption"]
    assert "svg" not in large


def test_a_step_whose_cost_has_no_value_is_refused():
    domain = """(define (domain d) (:requirements :action-costs) (:predicates (done ?x))
      (:functions (total-cost) (price ?x))
      (:action buy :parameters (?x) :effect (and (done ?x) (increase (total-cost) (price ?x)))))"""
    problem = """(define (problem p) (:domain d) (:objects a b) (:init (= (price a) 3)) (:goal (done a))
      (:metric minimize (total-cost)))"""
    start = BoardState(Play(task_of(TaskSource(domain, problem))))
    assert "has no value" in board_data(after(start, "(buy b)"))["banner"]["heading"]
    assert board_data(after(start, "(buy a)"))["metric"] == "cost 3"


def test_an_objection_is_to_the_refused_step_or_else_to_the_last():
    taken_one = after(SUSSMAN, "pick up B")
    assert [str(plan) for plan in taken_one.evidence.fails] == ["(pick-up b)"]
    assert [str(plan) for plan in after(taken_one, "pick up A").evidence.runs] == ["(pick-up b)\n(pick-up a)"]
    assert (after(SUSSMAN).evidence, after(taken_one, "dance").evidence) == (None, None)


def test_numbers_are_shown_with_their_values_and_lines():
    state = BoardState(Play(task("haulage/03-too-heavy"))).after({"kind": "type", "text": "(load crate1 truck1 depot)"})
    (changed,) = board_data(state)["detail"]["values"]
    assert changed["text"].endswith(": 0 → 6")
    assert changed["source"]["pddl"] == "(increase (cargo ?truck) (weight ?crate))"
    assert Step("load", ("crate2", "truck1", "depot")) in near_misses(state.play.world())
    refused = state.after({"kind": "type", "text": "(load crate2 truck1 depot)"})
    lacking = board_data(refused)["detail"]["needs"][0]
    assert (lacking["met"], lacking["text"][-15:]) == (False, "(11 against 10)")
    shown = refused.after({"kind": "line", **lacking["source"]})
    source = view_data(shown.play, shown.view, spot=shown.spot)["source"]
    assert lacking["source"]["pddl"] in source["lines"][source["line"] - source["first"]]
    assert "(= (cargo truck1) 6)" in [row["pddl"] for row in view_data(state.play, "facts")["facts"] if row["added"]]
    assert all("without numbers" in view_data(state.play, view)["caption"] for view in ("space", "landmarks"))
