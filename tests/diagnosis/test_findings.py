"""What the recognizer says about particular plans."""

from math import inf

import pytest

from planloop.budget import Budget
from planloop.diagnosis import (
    Detour,
    GoalLost,
    GoalUndone,
    Optimality,
    OutOfOrder,
    PointOfNoReturn,
    Revisit,
    Unsolvable,
    solvability,
)
from planloop.diagnosis.findings import MAX_OF_A_KIND, find_mistakes
from planloop.planning.formulas import Atom, Not
from planloop.planning.plan import Plan
from planloop.search import Reachability, TaskSearch
from planloop.validation import Destroyed, NeverHeld, NeverHolds, validate
from tests.support.recognition import AMPLE, METHODS, analysed, blocks, bundled, plan, use_method, written

SUSSMAN = blocks("ca b", "abc")
SOLUTION = "unstack c a, put-down c, pick-up b, stack b c, pick-up a, stack a b"
TOO_EAGER = "unstack c a, put-down c, pick-up a, stack a b, pick-up b, stack b c"
STRANDED = "drive depot farm level2 level1, drive farm mill level1 level0"


def fact(text):
    predicate, *args = text.split()
    return Atom(predicate, tuple(args))


@pytest.mark.parametrize("method", METHODS[:2])
def test_the_detour_is_found_before_the_failure(method, monkeypatch):
    use_method(monkeypatch, method)
    analysis = analysed(SUSSMAN, TOO_EAGER)
    assert [(distance.lower, distance.upper) for distance in analysis.distances] == [(n, n) for n in (6, 5, 4, 5, 6)]
    assert analysis.causes == (Destroyed(fact("clear b"), 4),)
    assert analysis.findings == (Detour(3, 4, 4), OutOfOrder(4, fact("on a b"), first=fact("on b c")))
    assert validate(SUSSMAN, Plan(analysis.repair.steps)).valid and len(analysis.repair.edits) == 1


@pytest.mark.parametrize("method", METHODS)
def test_the_point_of_no_return_is_a_legal_step(method, monkeypatch):
    use_method(monkeypatch, method)
    analysis = analysed(bundled("fuel", "just-enough"), STRANDED + ", load parcel1 mill")
    assert [distance.reachable for distance in analysis.distances] == [True, True, False]
    assert analysis.distances[-1] == Reachability(False, inf, proof="relaxation")
    assert analysis.findings[0] == PointOfNoReturn(2, certain=True)


def test_a_dead_end_stays_one_and_an_unknown_state_before_it_leaves_doubt():
    task = written(
        "(:predicates (key) (open) (bored)) (:action lose :effect (not (key))) (:action wait :effect (bored))"
        "(:action unlock :precondition (key) :effect (open))",
        "(key)",
        "(open)",
    )
    validation = validate(task, plan("lose, wait"))
    distances = TaskSearch(task).reachability(validation.states, AMPLE)
    assert [distance.proof for distance in distances] == [None, "relaxation", "earlier-dead-end"]
    doubtful = find_mistakes(task, validation, [Reachability(), *distances[1:]], Budget.of(AMPLE))
    assert doubtful == [PointOfNoReturn(1, certain=False)]


def test_a_valid_plan_is_compared_with_the_best():
    assert analysed(SUSSMAN, SOLUTION).findings == (Optimality(6, 6, 6),)
    wandering = analysed(SUSSMAN, "pick-up b, put-down b, " + SOLUTION)
    assert wandering.findings == (Detour(1, 1, 2), Revisit(2, 0), Optimality(8, 6, 6, plan(SOLUTION), (1, 2)))
    assert wandering.repair is None


def test_a_goal_reached_and_lost():
    findings = analysed(SUSSMAN, SOLUTION + ", unstack a b").findings
    assert {GoalLost(reached=6, step=7), GoalUndone(7, fact("on a b"), since=6)} <= set(findings)


def test_a_goal_fact_that_must_be_undone_is_no_mistake():
    findings = analysed(blocks("ab c", "abc"), "unstack a b, put-down a").findings
    assert findings == ()


def test_a_goal_that_the_plan_goes_on_to_restore_is_no_mistake():
    steps = "pick-up a, stack a b, unstack a b, put-down a, put-down a, pick-up a, stack a b"
    assert not any(isinstance(each, GoalUndone) for each in analysed(blocks("a b", "ab"), steps).findings)


def test_a_goal_that_holds_too_soon_from_the_start_is_pointed_out_if_it_is_left():
    assert analysed(blocks("ab c", "abc"), "pick-up b").findings == (OutOfOrder(0, fact("on a b"), fact("on b c")),)


def test_bounds_alone_can_prove_a_detour_that_no_single_step_shows():
    validation = validate(SUSSMAN, plan(TOO_EAGER))
    loose = [Reachability(True, 4, 6), Reachability(), Reachability(), Reachability(), Reachability(None, 3)]
    assert find_mistakes(SUSSMAN, validation, loose, Budget.of(AMPLE))[0] == Detour(1, 4, 1)


def test_a_plan_of_thousands_of_steps_gets_a_short_report():
    analysis = analysed(SUSSMAN, "pick-up b, put-down b, " * 2000, seconds=4)
    assert len(analysis.distances) == 4001 and all(distance.exact for distance in analysis.distances)
    assert len(analysis.findings) == 2 * MAX_OF_A_KIND
    assert len(analysis.ranking.seen) <= 13 and analysis.ranking.seen[-1] == 4000


@pytest.mark.parametrize("method", METHODS)
def test_an_unsolvable_task_says_why(method, monkeypatch):
    use_method(monkeypatch, method)
    start, why = solvability(TaskSearch(blocks("a b c", "(and (ontable c) (on a b) (on b a))")), AMPLE)
    assert (start.reachable, start.proof) == (False, "exclusion")
    assert why == Unsolvable((fact("on a b"), fact("on b a")))
    assert solvability(TaskSearch(bundled("fuel", "unsolvable")), AMPLE)[1] == Unsolvable((fact("at parcel1 harbour"),))
    start, why = solvability(TaskSearch(blocks("a b c", "abca")), AMPLE)
    assert (start.proof, why) == ("search", Unsolvable())


def test_a_solvable_task_has_a_witness():
    task = bundled("blocksworld", "fifteen-blocks")
    start, why = solvability(TaskSearch(task), AMPLE)
    assert why is None and validate(task, start.witness).valid


def test_a_fact_that_no_state_has_can_never_hold():
    causes = analysed(blocks("a b", "(and (on a a) (on a b))"), "").causes
    assert causes[0] == NeverHolds(fact("on a a"))
    assert isinstance(causes[1], NeverHeld)


@pytest.mark.parametrize("kind", ["impossible", "missing"])
def test_an_answer_without_a_plan_is_shown_that_one_exists(kind):
    analysis = analysed(SUSSMAN, Plan(kind=kind))
    assert [distance.upper for distance in analysis.distances] == [6]
    assert (analysis.ranking, analysis.slip, analysis.repair.steps) == (None, None, plan(SOLUTION).steps)


def test_landmarks_tell_what_is_done_and_what_is_left():
    landmarks = analysed(SUSSMAN, "unstack c a, put-down c, pick-up b, stack b c").landmarks
    by_fact = {str(landmark.fact): landmark for landmark in landmarks}
    assert (by_fact["(clear a)"].reached, by_fact["(on b c)"].reached, by_fact["(on a b)"].reached) == (1, 4, None)
    assert [str(landmark.fact) for landmark in landmarks if landmark.outstanding] == ["(holding a)", "(on a b)"]
    assert [landmarks[place].fact for place in by_fact["(on a b)"].after] == [fact("holding a")]


def test_a_landmark_can_be_an_absence():
    task = written(
        "(:requirements :adl) (:predicates (locked) (out)) (:action unlock :effect (not (locked)))"
        "(:action leave :precondition (not (locked)) :effect (out))",
        "(locked)",
        "(out)",
    )
    assert [landmark.fact for landmark in analysed(task, "").landmarks] == [Not(fact("locked")), fact("out")]


def test_a_repair_of_a_large_task_mends_several_slips():
    task = blocks("a b c d e f g h i j", "abcdefghij")
    steps = [f"pick-up {top}, stack {top} {base}" for top, base in zip("ihgfedcba", "jihgfedcb", strict=True)]
    for place in (1, 3, 5, 7):
        steps[place] = steps[place].split(", ")[1]
    repair = analysed(task, ", ".join(steps)).repair
    assert (repair.kept, len(repair.steps)) == (14, 18) and validate(task, Plan(repair.steps)).valid


def test_the_state_space_of_a_tiny_task():
    space = TaskSearch(bundled("fuel", "just-enough")).state_space(100)
    assert space.distances[0] == 4 and space.dead_ends and all(space.distances[goal] == 0 for goal in space.goals)
    assert len(TaskSearch(SUSSMAN).state_space(22).states) == 22
    assert TaskSearch(SUSSMAN).state_space(21) is None
