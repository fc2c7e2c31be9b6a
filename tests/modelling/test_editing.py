"""A fix is made in the user's own text, and leaves the rest of it as it was."""

import pytest

from planloop.modelling import diagnose
from planloop.modelling.editing import edited
from planloop.modelling.patches import INIT, Patch, PatchSite
from planloop.parsing import parse_task
from planloop.planning.effects import Add, Delete
from planloop.planning.formulas import Atom
from planloop.planning.task import TaskSource
from tests.support.slips import FORGETS_CLEAR, SUSSMAN, plan_of, slipped_source

HEAD = "(define (domain d) (:requirements :adl) (:predicates (P ?x) (q ?x) (r ?x ?y))\n(:action a :parameters (?x ?y)\n"
PROBLEM = "(define (problem p) (:domain d) (:objects a b)\n(:init{})\n(:goal (q a)))"
P, Q, R = Atom("p", ("?x",)), Atom("q", ("?x",)), Atom("r", ("?x", "?y"))
NEEDS, DOES = PatchSite("a", "precondition"), PatchSite("a", "effects")


@pytest.mark.parametrize(
    ("site", "old", "new", "before", "after"),
    [
        (NEEDS, None, Q, ":precondition (p ?x) ; why\n", ":precondition (and (p ?x) (q ?x)) ; why\n"),
        (NEEDS, None, Q, ":precondition ()", ":precondition (and (q ?x))"),
        (NEEDS, None, Q, ":precondition (and ; (p ?x)\n)", ":precondition (and (q ?x) ; (p ?x)\n)"),
        (NEEDS, None, Q, "  :effect (r ?x ?y)", "  :precondition (and (q ?x))\n  :effect (r ?x ?y)"),
        (NEEDS, None, Q, ":precondition (or (p ?x) (p ?y))", ":precondition (and (or (p ?x) (p ?y)) (q ?x))"),
        (DOES, None, Add(P), ":precondition (q ?x)", ":precondition (q ?x) :effect (and (P ?x))"),
        (
            DOES,
            None,
            Add(P),
            ":effect (and\n\t(q ?x) ; so (it) is\n\t(not (q ?y))\n)",
            ":effect (and\n\t(q ?x) ; so (it) is\n\t(P ?x)\n\t(not (q ?y))\n)",
        ),
        (DOES, None, Add(P), ":effect (and\n  (q ?x)) ; done\n", ":effect (and\n  (P ?x)\n  (q ?x)) ; done\n"),
        (DOES, Add(R), Add(Atom("r", ("?y", "?x"))), ":effect (R ?x ; from\n  ?y)", ":effect (R ?y ; from\n  ?x)"),
        (
            DOES,
            Add(Q),
            Delete(Q),
            ":effect (and (when (p ?y) (q ?x)) (q ?x))",
            ":effect (and (when (p ?y) (q ?x)) (not (q ?x)))",
        ),
        (NEEDS, Q, None, ":precondition (and (p ?x) (q ?x))", ":precondition (and (p ?x))"),
        (NEEDS, Q, None, ":precondition (and\n  (q ?x)\n  (p ?x))", ":precondition (and\n  (p ?x))"),
        (NEEDS, Q, None, ":precondition (q ?x) :effect (q ?x)", ":precondition (and) :effect (q ?x)"),
    ],
)
def test_an_action_keeps_its_layout_comments_and_spelling(site, old, new, before, after):
    task = parse_task(TaskSource(f"{HEAD}{before}))", PROBLEM.format("")))
    assert edited(task, Patch("wrong-sign", site, old, new)) == f"{HEAD}{after}))"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", " (r a b)"),
        (" (R A A) (R B A) (Q A)", " (R A A) (R A b) (R B A) (Q A)"),
        ("\n  (r b b) ; loop\n  (q b)\n", "\n  (r b b) ; loop\n  (r a b)\n  (q b)\n"),
    ],
)
def test_an_initial_fact_goes_beside_its_like(before, after):
    task = parse_task(TaskSource(f"{HEAD}))", PROBLEM.format(before)))
    text = edited(task, Patch("missing-initial-fact", PatchSite(INIT), None, Atom("r", ("a", "b"))))
    assert text == PROBLEM.format(after)


@pytest.mark.parametrize(
    "saved",
    [
        lambda domain, problem: (domain.replace("\n", "\r\n"), problem),
        lambda domain, problem: (problem, domain),
        lambda domain, problem: (f"{domain}\n{problem}", ""),
        lambda domain, problem: (f"Here (it) is:\n```pddl\n{domain}```\n", problem),
        lambda domain, problem: (domain.upper(), problem),
    ],
    ids=["crlf", "swapped", "one-file", "from-a-chat", "capitals"],
)
def test_the_fix_restores_the_text_however_it_was_saved(saved):
    right, wrong = slipped_source(SUSSMAN), slipped_source(SUSSMAN, FORGETS_CLEAR)
    task = parse_task(TaskSource(*saved(wrong.domain, wrong.problem)))
    plan = plan_of(task, "(unstack c a) (put-down c) (pick-up b) (stack b c) (pick-up a) (stack a b)")
    fix = diagnose(task, [plan])[0]
    assert (fix.domain_text, fix.problem_text) == saved(right.domain, right.problem)
