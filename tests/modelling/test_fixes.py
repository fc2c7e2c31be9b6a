"""From evidence to fixes: the true one comes first, and every one fits."""

import random
from dataclasses import replace

import pytest

from planloop.errors import InputError
from planloop.modelling import Evidence, caution, diagnose, discrepancy, find_fixes
from planloop.modelling.fixes import written
from planloop.modelling.patches import conditions_of, effect_sites
from planloop.modelling.ranking import Proposal
from planloop.modelling.variants import variants
from planloop.parsing import parse_task
from planloop.planning.plan import Plan
from planloop.planning.task import TaskSource
from planloop.validation import validate
from tests.support.random_tasks import random_walk
from tests.support.slips import (
    BAKERY,
    FORGETS_CLEAR,
    GRIPPER,
    HAULAGE,
    STAYS_BEHIND,
    SUSSMAN,
    plan_of,
    slipped,
    written_random_task,
)

PLANS = {
    SUSSMAN: "(unstack c a) (put-down c) (pick-up b) (stack b c) (pick-up a) (stack a b)",
    GRIPPER: "(pick ball1 kitchen left) (pick ball2 kitchen right) (move kitchen hall) (drop ball1 hall left) "
    "(drop ball2 hall right)",
    HAULAGE: "(load crate1 truck1 depot) (drive truck1 depot farm) (load crate2 truck1 farm) (refuel truck1 farm) "
    "(drive truck1 farm mill) (drive truck1 mill harbour) (unload crate1 truck1 harbour) "
    "(unload crate2 truck1 harbour)",
    BAKERY: "0: (knead rye ada) [10]\n8: (fire oven1) [25]\n10.1: (bake rye oven1) [20]",
}
TOO_FAR = "(drive truck1 depot farm) (drive truck1 farm mill) (drive truck1 mill harbour)"
BURNS = "(decrease (fuel ?truck) (distance ?from ?to))"
ENOUGH = "(>= (fuel ?truck) (distance ?from ?to))"


def fixes_for(name, slips, fails=""):
    task = slipped(name, *slips)
    evidence = Evidence(works=(plan_of(task, PLANS[name]),), fails=(plan_of(task, fails),) if fails else ())
    fixes = diagnose(task, evidence.works, evidence.fails)
    assert all(discrepancy(parse_task(fix.source), evidence) is None for fix in fixes)
    return fixes


@pytest.mark.parametrize(
    ("name", "slip", "fails", "kind", "summary"),
    [
        (SUSSMAN, FORGETS_CLEAR, "", "missing-add", "Add (clear ?y) to the effect of unstack"),
        (SUSSMAN, (" (clear c)", ""), "", "missing-initial-fact", "Add (clear c) to :init"),
        (SUSSMAN, ("(on c a)", "(on a c)"), "", "swapped-arguments", "Change (on a c) to (on c a) in :init"),
        (SUSSMAN, ("(on b c)", "(on c b)"), "", "swapped-arguments", "Change (on c b) to (on b c) in the goal"),
        (
            SUSSMAN,
            ("(and (on ?x ?y) (clear ?x) (handempty))", "(and (on ?y ?x) (clear ?x) (handempty))"),
            "",
            "swapped-arguments",
            "Change (on ?y ?x) to (on ?x ?y) in the precondition of unstack",
        ),
        (
            GRIPPER,
            ("(and (robot-in ?to)", "(and (robot-in ?from)"),
            "",
            "wrong-variable",
            "Change (robot-in ?from) to (robot-in ?to) in the effect of move",
        ),
        (
            GRIPPER,
            (":effect (and (carry ?ball ?gripper)", ":effect (and (not (carry ?ball ?gripper))"),
            "",
            "wrong-sign",
            "Change (not (carry ?ball ?gripper)) to (carry ?ball ?gripper) in the effect of pick",
        ),
        (
            GRIPPER,
            STAYS_BEHIND,
            "(move kitchen hall) (pick ball1 kitchen left)",
            "missing-delete",
            "Add (not (robot-in ?from)) to the effect of move",
        ),
        (
            GRIPPER,
            ("(robot-in ?room) (free ?gripper)", "(robot-in ?room)"),
            "(pick ball1 kitchen left) (pick ball2 kitchen left)",
            "missing-precondition",
            "Add (free ?gripper) to the precondition of pick",
        ),
        (HAULAGE, (BURNS, ""), TOO_FAR, "missing-update", f"Add {BURNS} to the effect of drive"),
        (HAULAGE, (ENOUGH, ""), TOO_FAR, "missing-precondition", f"Add {ENOUGH} to the precondition of drive"),
        (HAULAGE, ("(>= (fuel", "(<= (fuel"), "", "wrong-sign", f"to {ENOUGH} in the precondition of drive"),
        (HAULAGE, ("(decrease (fuel", "(increase (fuel"), TOO_FAR, "wrong-sign", f"to {BURNS} in the effect of drive"),
        (HAULAGE, ("(= (distance farm mill) 35)", ""), "", "missing-initial-value", "(= (distance farm mill) 35)"),
        (HAULAGE, ("(tank truck1) 90", "(tank truck1) 9"), "", "wrong-number", "to (= (tank truck1) 75) in :init"),
        (
            HAULAGE,
            ("(assign (fuel ?truck) (tank ?truck))", "(and)"),
            "",
            "missing-update",
            "Add (assign (fuel ?truck) (tank ?truck)) to the effect of refuel",
        ),
        (BAKERY, ("(= (baking-time rye) 20)", ""), "", "missing-initial-value", "Add (= (baking-time rye) 20)"),
        (BAKERY, ("(baking-time rye) 20", "(baking-time rye) 2"), "", "wrong-number", "to (= (baking-time rye) 20)"),
        (HAULAGE, ("(capacity ?truck)))", "(fuel-used)))"), "", "wrong-number", "(weight ?crate)) (capacity ?truck))"),
        (BAKERY, ("(at end (kneaded ?loaf)) ", ""), "", "missing-add", "(kneaded ?loaf) to the at end effect of knead"),
        (BAKERY, ("(at start (hot ?oven)) ", ""), "", "missing-add", "Add (hot ?oven) to the at start effect of fire"),
        (
            BAKERY,
            ("(over all (hot ?oven))", ""),
            "0: (knead rye ada) [10]\n10.1: (bake rye oven1) [20]",
            "missing-precondition",
            "Add (hot ?oven) to the over all condition of bake",
        ),
    ],
)
def test_the_true_fix_comes_first(name, slip, fails, kind, summary):
    (change,) = fixes_for(name, [slip], fails)[0].changes
    assert change.kind == kind
    assert summary in change.summary


@pytest.mark.parametrize("written", ["", "(increase (cargo ?truck) (weight ?crate))"])
def test_what_loading_takes_unloading_gives_back(written):
    right = "(decrease (cargo ?truck) (weight ?crate))"
    task = slipped("haulage/03-too-heavy", (right, written))
    load, unload = "(load crate1 truck1 depot)", "(unload crate1 truck1 depot)"
    first = find_fixes(task, Evidence.should_work(plan_of(task, f"{load} {unload} {load}"), 3))[0]
    assert f"{right} in the effect of unload" in first.summary.replace(" to the effect", " in the effect")
    assert "unload" in first.reason


def test_a_fix_says_its_line_and_what_speaks_for_or_against_it():
    first = fixes_for(SUSSMAN, [FORGETS_CLEAR])[0]
    assert first.domain_text.splitlines()[first.changes[0].line - 1].strip() == FORGETS_CLEAR[0]
    assert first.summary.endswith(f"(domain, line {first.changes[0].line}).")
    assert "exactly one of (clear ?x), (holding ?x) and (on _ ?x) holds for each ?x" in first.reason
    assert "mirrors stack" in first.reason
    task = slipped(SUSSMAN)
    doubtful = find_fixes(task, Evidence.should_work(plan_of(task, "(pick-up a)"), 1))
    assert "against an invariant" in next(fix.reason for fix in doubtful if "Add (clear a) to :init" in fix.summary)


def test_dropping_the_condition_that_failed_comes_last():
    fixes = fixes_for(SUSSMAN, [FORGETS_CLEAR])
    assert [fix.changes[0].kind == "superfluous" for fix in fixes] == [False] * (len(fixes) - 1) + [True]


def test_two_slips_are_found_where_one_does_not_explain_the_evidence():
    slips = [STAYS_BEHIND, ("(at ?ball ?room) (free ?gripper)\n", "(free ?gripper)\n")]
    fix = fixes_for(GRIPPER, slips, "(move kitchen hall) (pick ball1 kitchen left)")[0]
    assert [change.summary for change in fix.changes] == [
        "Add (at ?ball ?room) to the effect of drop",
        "Add (not (robot-in ?from)) to the effect of move",
    ]
    lines = fix.domain_text.splitlines()
    assert all(change.summary[4:].split(" to ")[0] in lines[change.line - 1] for change in fix.changes)


def test_one_step_is_evidence_enough():
    task = slipped(SUSSMAN, FORGETS_CLEAR)
    assert (
        "(clear ?y) to the effect of unstack"
        in find_fixes(task, Evidence.should_work(plan_of(task, PLANS[SUSSMAN]), 5))[0].summary
    )
    task = slipped(GRIPPER, STAYS_BEHIND)
    steps = plan_of(task, "(move kitchen hall) (pick ball1 kitchen left) (drop ball1 hall left)")
    assert "(not (robot-in ?from))" in find_fixes(task, Evidence.should_fail(steps, 2))[0].summary


def test_fixes_to_a_sound_domain_come_with_a_caution():
    task = slipped(SUSSMAN)
    assert "speaks for" in caution(task, find_fixes(task, Evidence.should_work(plan_of(task, "(pick-up a)"), 1)))
    assert caution(task, fixes_for(SUSSMAN, [FORGETS_CLEAR])) == ""


def test_a_task_that_fits_needs_no_fix():
    assert fixes_for(SUSSMAN, [], "(pick-up a)") == []


@pytest.mark.parametrize(
    ("works", "fails", "message"),
    [
        ("(pick-up b) (fly b)", "(pick-up a)", r"Step 2 of the plan that should work, \(fly b\), is no action"),
        ("(pick-up b)", "(pick-up z)", "Step 1 of the plan that should fail"),
        ("I cannot say.", "(pick-up a)", "No steps were found in the plan that should work"),
    ],
)
def test_evidence_that_is_no_steps_of_the_task_is_refused(works, fails, message):
    task = slipped(SUSSMAN)
    with pytest.raises(InputError, match=message):
        diagnose(task, [plan_of(task, works)], [plan_of(task, fails)])


def test_evidence_that_contradicts_itself_has_no_fix():
    task = slipped(SUSSMAN)
    assert diagnose(task, [plan_of(task, PLANS[SUSSMAN])], [plan_of(task, "(unstack c a)")]) == []


@pytest.mark.parametrize("seed", range(40))
def test_in_a_random_task_a_slip_that_stops_a_walk_is_mended(seed):
    task, chance = written_random_task(seed), random.Random(seed)
    evidence = Evidence(runs=(Plan(tuple(random_walk(task, 6, seed))),))
    leaves = [leaf for name in task.domain.actions for leaf in conditions_of(task, name)]
    for action in task.domain.actions.values():
        leaves += [(site, effect) for site, effects in effect_sites(action) for effect in effects]
    slips = [patch for site, leaf in leaves for patch in variants(task, site, leaf) if patch.new]
    chance.shuffle(slips)
    spoilt = (written(task, Proposal(((slip,),), task)) for slip in slips if discrepancy(slip.applied(task), evidence))
    broken = next((each for fix in spoilt if fix and discrepancy(each := parse_task(fix.source), evidence)), None)
    fixes = find_fixes(broken, evidence) if broken else []
    assert bool(fixes) == bool(broken)
    for fix in fixes:
        assert validate(parse_task(fix.source), evidence.runs[0]).feasible
        assert replace(fix.source, domain="", problem="") == replace(broken.source, domain="", problem="")


def test_a_predicate_that_only_a_timed_when_reads_is_not_called_unread():
    domain = """(define (domain d) (:requirements :durative-actions :conditional-effects)
      (:predicates (warm ?x) (ready ?x) (done ?x) (crisp ?x))
      (:durative-action bake :parameters (?x) :duration (= ?duration 1) :condition (at start (ready ?x))
        :effect (and (at end (done ?x)) (when (at start (warm ?x)) (at end (crisp ?x))))))"""
    problem = "(define (problem p) (:domain d) (:objects rye) (:init (warm rye)) (:goal (done rye)))"
    task = parse_task(TaskSource(domain, problem))
    reasons = {fix.changes[0].kind: fix.reason for fix in diagnose(task, [plan_of(task, "0: (bake rye) [1]")])}
    assert "no condition reads warm" not in reasons["wrong-predicate"]
