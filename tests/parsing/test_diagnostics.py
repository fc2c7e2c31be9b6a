"""Each slip gives one diagnostic, at its place, with its cause and fix."""

import pytest

from planloop.errors import InputError
from planloop.parsing import check, parse_goal, parse_task
from planloop.planning.formulas import Atom
from planloop.planning.task import TaskSource
from planloop.planning.world import World
from tests.support.pddl import DOMAIN, PROBLEM, task_of

WALK = "(and (at ?from) (door ?from ?to))"
GOAL = "(and (asleep) (at hall))"
COST = "(increase (total-cost) 0.5)"

ERRORS = [
    (WALK, "(and (at ?from) (door ?from ?to)", "domain.pddl:12:19", "'(and' is not closed"),
    (WALK, "(and (at ?from (door ?from ?to))", "domain.pddl:12:24", "'(at' is not closed"),
    ("(not (at ?from))", "(not (at ?from)", "domain.pddl:13:18", "'(not' is not closed"),
    ("(bright ?r - room) (asleep))", "(bright ?r - room (asleep))", "domain.pddl:7:32", "'(bright' is not closed"),
    ("(asleep)))\n", "(asleep))\n", "domain.pddl:1:1", "'(define' is not closed"),
    (WALK, WALK + ")", "domain.pddl:12:52", "Remove one ')'"),
    (COST + "))", COST + ")))", "domain.pddl:17:56", "closes the (define of line 1"),
    ("(asleep)))\n", "(asleep))))\n", "domain.pddl:25:23", "no '(' to close"),
    ("(lit desk)", "(lit desk", "problem.pddl:5:59", "'(lit' is not closed"),
    ("(door ?from ?to)", "(dor ?from ?to)", "domain.pddl:12:36", "Did you mean 'door'?"),
    ("(door ?from ?to)", "(door ?from)", "domain.pddl:12:36", "takes 2 arguments, not 1"),
    ("(door ?from ?to)", "(door ?from ?too)", "domain.pddl:12:47", "not bound. Did you mean '?to'?"),
    ("(door ?from ?to)", "(door ?from to)", "domain.pddl:12:47", "Did you mean '?to'?"),
    ("(door ?from ?to)", "(door ?from, ?to)", "domain.pddl:12:41", "no commas"),
    ("(door ?from ?to)", "(door ?from ?to - room)", "domain.pddl:12:51", "A type cannot be given here"),
    ("(?from ?to - room)", "(?from ?to - rooom)", "domain.pddl:11:30", "Did you mean 'room'?"),
    ("(?from ?to - room)", "(?from ?to ?to - room)", "domain.pddl:11:28", "twice"),
    ("(?from ?to - room)", "(?from to - room)", "domain.pddl:11:24", "Write '?to'"),
    (":precondition " + WALK, ":preconditions " + WALK, "domain.pddl:12:5", "Did you mean ':precondition'?"),
    (WALK, "(at ?from) (door ?from ?to)", "domain.pddl:12:30", "with (and …)"),
    (WALK, "(when (at ?from) (door ?from ?to))", "domain.pddl:12:25", "use (imply"),
    (WALK, "(not (at ?from) (at ?to))", "domain.pddl:12:35", "with one part"),
    (":effect (asleep)", ":effect (or (asleep) (at hall))", "domain.pddl:25:17", "cannot be used in an effect"),
    (":effect (asleep)", ":effect (and (asleep) (bright hall))", "domain.pddl:25:27", "derived predicate"),
    ("(:action darken", "(:action light", "domain.pddl:18:12", "defined twice"),
    ("(:predicates", "(:predicate", "domain.pddl:6:3", "Did you mean ':predicates'?"),
    ("(in ?l ?r) (lit ?l))))", "(in ?l ?r) (not (bright ?r)))))", "domain.pddl:9:32", "its own negation"),
    ("(lit desk)", "(lit dessk)", "problem.pddl:5:64", "Did you mean 'desk'?"),
    ("(lit desk)", "(lit study)", "problem.pddl:5:64", "has type 'room', but 'lit' takes type 'lamp'"),
    ("(lit desk)", "(lit desk) (not (lit desk))", "problem.pddl:5:70", "both true and false"),
    ("(lit desk)", "(bright hall)", "problem.pddl:5:60", "derived"),
    ("(lit desk)", "(= (length hall study) 7)", "problem.pddl:6:10", "two values"),
    (GOAL, "(at ?r)", "problem.pddl:7:14", "not bound"),
    (f"(:goal {GOAL})", "", "problem.pddl:1:1", "no goal"),
]

WARNINGS = [
    (" :derived-predicates", "", "domain.pddl:9:3", "requirement :derived-predicates"),
    (":adl", ":adl :strip", "domain.pddl:2:23", "Did you mean ':strips'?"),
    (":parameters ()", ":parameters (?r - room)", "domain.pddl:23:18", "never uses its parameter '?r'"),
    ("lamp - object\n", "lamp - object attic\n", "domain.pddl:3:30", "'attic' is a kind of 'room'"),
    ("(asleep))\n  (:f", "(asleep) (asleep))\n  (:f", "domain.pddl:7:61", "declared twice"),
    ("(:domain house)", "(:domain home)", "problem.pddl:2:12", "for the domain 'home'"),
    ("study - room", "study hall - room", "problem.pddl:3:19", "already a constant"),
    ("floor bulb", "floor floor bulb", "problem.pddl:3:52", "declared twice"),
    ("(lit desk)", "(lit desk) (lit desk)", "problem.pddl:5:71", "listed twice"),
    ("(lit desk)", "(not (lit desk))", "problem.pddl:5:59", "can be left out"),
    ("(door hall study) (door study hall) (door hall vault)", "", "domain.pddl:12:35", "'walk' can never run"),
    (GOAL, "(door vault hall)", "problem.pddl:7:10", "no action adds it"),
    (GOAL, "(not (in desk study))", "problem.pddl:7:15", "no action deletes it"),
]

UNSUPPORTED = [
    ("(:action sleep", "(:process sleep", "Processes"),
    ("(:action sleep", "(:event sleep", "Events"),
    (COST, "(increase (total-cost) (* #t 2))", "Continuous effects"),
    (COST, "(oneof (asleep) (lit ?l))", "Nondeterministic"),
    (COST, "(probabilistic 0.5 (asleep))", "Nondeterministic"),
    (GOAL, "(and (preference rested (asleep)))", "Preferences"),
    ("(:metric", "(:constraints (always (at hall))) (:metric", "constraints"),
    ("minimize (total-cost)", "minimize (* 2 (is-violated rested))", "Preferences"),
    ("(total-cost) - number", "(total-cost) - number (bed) - room", "Object fluents"),
]


def checked(*edits):
    domain, problem = DOMAIN, PROBLEM
    for old, new in edits:
        assert old in domain + problem
        domain, problem = domain.replace(old, new, 1), problem.replace(old, new, 1)
    return check(TaskSource(domain, problem))


def test_clean_files_give_no_diagnostics():
    assert checked() == check(TaskSource(DOMAIN)) == ()


@pytest.mark.parametrize(
    ("severity", "old", "new", "place", "words"),
    [*(("error", *case) for case in ERRORS), *(("warning", *case) for case in WARNINGS)],
)
def test_a_slip(severity, old, new, place, words):
    (diagnostic,) = checked((old, new))
    assert str(diagnostic).startswith(f"{place}: {severity}: ")
    assert words in diagnostic.cause


@pytest.mark.parametrize(("old", "new", "feature"), UNSUPPORTED)
def test_an_unsupported_feature_is_refused_by_name(old, new, feature):
    (diagnostic,) = checked((old, new))
    assert diagnostic.severity == "error"
    assert feature in diagnostic.cause and "not supported" in diagnostic.cause


def test_all_problems_come_at_once_and_in_order():
    found = checked(
        (WALK, WALK[:-1]),
        ("(and (at ?r) (in ?l ?r) (not (lit ?l)))", "(and (at, ?r) (not) (inn ?l ?r))"),
        ("(at hall) (forall", "(at hal) (forall"),
        ("(lit desk)", "(lit)"),
    )
    assert [(each.file[0], each.line) for each in found] == [("d", 12), *[("d", 16)] * 3, ("d", 24), ("p", 5)]


def test_a_flood_of_errors_is_cut_short():
    found = checked(("(lit desk)", " ".join(f"(lit ghost{n})" for n in range(5000))))
    assert len(found) == 101 and "the rest are not shown" in found[-1].cause


@pytest.mark.parametrize(
    ("domain", "problem", "message"),
    [
        ("", PROBLEM, "domain.pddl:1:1: error: There is no domain"),
        (DOMAIN, "", "problem.pddl:1:1: error: There is no problem"),
        (DOMAIN, DOMAIN, "problem.pddl:1:1: error: There is no problem"),
        (DOMAIN, "(walk hall study)", "problem.pddl:1:1: error: This is not PDDL"),
    ],
)
def test_a_missing_definition(domain, problem, message):
    with pytest.raises(InputError) as raised:
        task_of(domain, problem)
    assert str(raised.value).startswith(message)


@pytest.mark.parametrize("text", [GOAL, "(ASLEEP), (at hall)", f"(:goal {GOAL})"])
def test_a_goal_on_its_own(text):
    task = task_of()
    assert parse_goal(task, text) == task.goal


@pytest.mark.parametrize("text", ["", "asleep", "(at ?r)", "(at hall", "(att hall)", "(" * 500])
def test_a_bad_goal(text):
    with pytest.raises(InputError, match=r"goal:1:\d+: error"):
        parse_goal(task_of(), text)


def test_a_problem_is_told_the_domains_names_and_not_to_change_the_domain():
    (predicate,) = checked(("(lit desk)", "(switched-on desk)"))
    assert "Did you mean 'lit', which takes these arguments?" in predicate.cause
    assert "(door ?" in predicate.cause
    (kind,) = checked(("(:objects", "(:objects tom - cat"))
    assert "The domain's types are" in kind.cause
    assert "Add it" not in predicate.cause + kind.cause


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("(?from ?to - room)", "(?from ?to - (or room lamp))", "(either TYPE"),
        ("(:action walk", "(define (action walk)", "no 'define' of its own"),
    ],
)
def test_a_habit_from_another_language_gets_one_error_that_names_it(old, new, words):
    (diagnostic,) = checked((old, new))
    assert (diagnostic.severity, words in diagnostic.cause) == ("error", True)


def test_a_type_of_ones_own_called_object_is_one_error_except_in_a_stored_run():
    source = TaskSource(
        """(define (domain d) (:requirements :typing) (:types box object - item) (:predicates (held ?i - item))
          (:action take :parameters (?o - object) :effect (held ?o)))""",
        "(define (problem p) (:domain d) (:objects cup - object) (:init) (:goal (held cup)))",
    )
    (diagnostic,) = check(source)
    assert (diagnostic.severity, diagnostic.line, "Rename your own type" in diagnostic.cause) == ("error", 1, True)
    assert list(parse_task(source, stored=True).objects) == ["cup"]


def test_a_variable_twice_in_the_head_of_a_rule_is_an_equality():
    domain = """(define (domain d) (:requirements :adl :derived-predicates) (:predicates (same ?a ?b) (p))
      (:derived (same ?x ?x) (and)) (:action a :parameters (?x) :precondition (same ?x ?x) :effect (p)))"""
    world = World(task_of(domain, "(define (problem p) (:domain d) (:objects a b) (:init) (:goal (p)))"))
    assert [world.holds(Atom("same", ("a", other))) for other in "ab"] == [True, False]
