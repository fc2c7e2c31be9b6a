"""Verdicts, causes and findings as sentences."""

from math import inf

import pytest

from planloop.diagnosis import Detour, GoalLost, GoalUndone, Optimality, PointOfNoReturn, Revisit, Unsolvable
from planloop.language import Wording, describe_cause, describe_verdict, findings
from planloop.planning.formulas import And, Atom
from planloop.planning.plan import Plan, Step
from planloop.recognition import Candidate, GoalRanking
from planloop.search import Reachability
from planloop.validation import find_causes, validate
from tests.support.runs import bundled_task
from tests.support.wording import first_problem, plan, sussman, task_of

SOLUTION = "unstack c a, put-down c, pick-up b, stack b c, pick-up a, stack a b"
A_ON_B, B_ON_A, B_ON_C = (Atom("on", tuple(pair)) for pair in ("ab", "ba", "bc"))
DEAD = Reachability(False, inf, proof="search")


def verdict(task, steps, style="words"):
    return describe_verdict(Wording(task, style), validate(task, plan(steps) if isinstance(steps, str) else steps))


@pytest.mark.parametrize(
    ("steps", "sentence"),
    [
        (SOLUTION, "The plan is valid: it reaches the goal in 6 steps."),
        ("pick-up b, pick-up a", 'Step 2, "pick up A", cannot run: A is not clear and my hand is not empty.'),
        ("pick-up b, stack b c", "Every step runs, but the goal is not reached: A is not on B."),
        ("", "The plan is empty, and the goal is not reached: A is not on B and B is not on C."),
        ("pickup a", 'Step 1, (pickup a), cannot run: there is no action called "pickup" (the nearest is "pick-up").'),
        ("stack a", "Step 1, (stack a), cannot run: stack takes 2 objects, not 1."),
        ("pick-up zed", 'Step 1, "pick up zed", cannot run: there is no object called "zed".'),
        (
            Plan((Step("", text="Dance\nabout"),)),
            'Step 1, "Dance about", cannot run: it could not be read as any one action.',
        ),
        (Plan(kind="impossible"), "The answer says that there is no plan."),
        (Plan(kind="missing"), "No plan was found in the answer."),
    ],
)
def test_verdicts(steps, sentence):
    assert verdict(sussman(), steps) == sentence


def test_a_verdict_is_in_the_prompts_style():
    assert verdict(sussman(), "pick-up a", "pddl") == "Step 1, (pick-up a), cannot run: (clear a) is false."
    assert verdict(sussman(), "pick-up a", "both") == "Step 1, (pick-up a), cannot run: A is not clear (not (clear a))."


def test_a_wrong_type_names_the_object_and_both_types():
    assert verdict(first_problem("fuel"), "load depot depot").endswith("must be a parcel, but the depot is a place.")


def test_a_compound_goal_names_its_false_part_and_witness():
    task = sussman(goal="(forall (?x - block) (imply (ontable ?x) (clear ?x)))")
    rule = '"for every block X, if X is on the table, then X is clear"'
    assert verdict(task, "").endswith(f"A is not clear, which breaks {rule}.")


def test_a_cost_without_a_value():
    task = task_of(
        """(:predicates (done)) (:functions (total-cost) (price ?x))
        (:action buy :parameters (?x) :effect (and (done) (increase (total-cost) (price ?x))))""",
        "tea jam",
        "(= (price jam) 3)",
        "(done)",
        metric="(:metric minimize (total-cost))",
    )
    assert verdict(task, "buy tea").endswith("its cost needs the price of tea, which has no value.")
    assert verdict(task, "buy jam") == "The plan is valid: it reaches the goal in 1 step, at a cost of 3."


def test_a_verdict_stays_short_whatever_it_is_about():
    names = [f"o{number}" for number in range(500)]
    task = task_of("(:predicates (red ?x))", " ".join(names), goal=f"(and {' '.join(f'(red {n})' for n in names)})")
    assert verdict(task, "").endswith("o7 is not red and 492 more conditions fail.")
    assert len(verdict(task, Plan((Step("", text="go " * 9000),)))) < 300


@pytest.mark.parametrize(
    ("task", "steps", "sentence"),
    [
        (sussman(), "pick-up b, unstack c a", 'Step 1 made "my hand is empty" false.'),
        (
            sussman(),
            "put-down b",
            'Nothing so far has made "I am holding B" true; it takes "pick up B" or "unstack B from some block".',
        ),
        (
            first_problem("fuel"),
            "drive depot mill level2 level1",
            'No action can ever make "a road leads from the depot to the mill" true.',
        ),
    ],
)
def test_causes(task, steps, sentence):
    causes = find_causes(task, validate(task, plan(steps)))
    assert [describe_cause(Wording(task), cause) for cause in causes] == [sentence]


@pytest.mark.parametrize(
    ("finding", "words"),
    [
        (PointOfNoReturn(3, certain=True), "Step 3 is the point of no return"),
        (PointOfNoReturn(3, certain=False), "it may have been lost earlier"),
        (Detour(3, 3, 2), "Step 3 is a detour: it adds at least 2 steps."),
        (Detour(3, 6, 4), "Steps 3 to 6 are a detour"),
        (Revisit(2, 0), "After step 2, everything is just as it was at the start."),
        (GoalUndone(5, A_ON_B, 2), 'Step 5 undoes the goal "A is on B", and no later step restores it.'),
        (GoalLost(6, 7), "The whole goal held after step 6, but step 7 undid it."),
        (Optimality(6, 6, 6), "The plan is optimal"),
        (Optimality(8, 6, 6), "The plan is not optimal: it takes 8 steps, and a shortest plan takes 6 steps."),
        (Optimality(8, 5, 8), "The plan may be optimal: no shorter one is known, but that is not proved."),
        (Optimality(8, 5, 7), "it takes 8 steps, and the shortest plan known takes 7 steps."),
        (Unsolvable((A_ON_B,)), 'nothing can make "A is on B" true'),
        (Unsolvable((A_ON_B, B_ON_A)), '"A is on B" and "B is on A" can never hold together'),
    ],
)
def test_findings(finding, words):
    assert words in findings.describe_finding(Wording(sussman()), finding, blamed={5})


@pytest.mark.parametrize(
    ("entry", "unit", "sentence"),
    [
        (Reachability(True, 0, 0, Plan()), "steps", "The goal holds."),
        (Reachability(True, 0, 0, plan("wait")), "cost", "The goal can be reached at a cost of 0."),
        (Reachability(True, 1, 1), "steps", "The goal can be reached in 1 step."),
        (Reachability(True, 2.5, 7), "cost", "The goal can be reached at a cost of 2.5 to 7."),
        (Reachability(), "steps", "It is not known whether the goal can be reached."),
        (DEAD, "steps", "The goal can no longer be reached: a complete search found no way to it."),
    ],
)
def test_reachability(entry, unit, sentence):
    task = sussman() if unit == "steps" else bundled_task("courier", "01-short-cut")
    assert findings.describe_reachability(task, entry) == sentence


def test_the_trend_never_calls_an_unknown_state_a_dead_end():
    distances = [Reachability(True, 6, 6), Reachability(True, 4, 7), Reachability(None, 3), Reachability(), DEAD, DEAD]
    assert findings.describe_trend(sussman(), distances).endswith(": 6, 4 to 7, at least 3, unknown, dead end.")
    assert findings.describe_trend(sussman(), [Reachability()] * 3) == "The distance to the goal is unknown."
    assert len(findings.describe_trend(sussman(), [Reachability(True, 5, 5)] * 2000)) < 150


def test_a_claim_is_right_wrong_or_open():
    claims = [findings.describe_claim(entry) for entry in (DEAD, Reachability(True, 1, 1), Reachability())]
    assert [("right" in text, "wrong" in text) for text in claims] == [(True, False), (False, True), (False, False)]


def test_a_heading_names_only_what_differs_from_the_goal():
    task = sussman()
    candidates = (Candidate(task.goal, "true"), Candidate(And((B_ON_A, B_ON_C)), "swapped"), Candidate(B_ON_C, "part"))
    headings = [findings.describe_heading(Wording(task), GoalRanking(candidates, (), (), to)) for to in (None, 1, 2)]
    assert headings == [
        None,
        'This plan seems to be heading for "B is on A", not for "A is on B".',
        'This plan seems to be heading for only a part of the goal: it leaves out "A is on B".',
    ]
