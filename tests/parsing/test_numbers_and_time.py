"""Numeric and durative PDDL: its forms, its slips, and where each part stands."""

import pytest

from planloop.errors import InputError
from planloop.parsing import check, domain_text, parse_task, problem_text
from planloop.planning.effects import Add, Delete
from planloop.planning.formulas import Not
from planloop.planning.plan import Step
from planloop.planning.task import TaskSource
from planloop.planning.tracing import locate_condition, locate_effect
from planloop.validation import validate
from tests.support.pddl import (
    DARKROOM,
    DARKROOM_PROBLEM,
    DOMAIN,
    PROBLEM,
    TANKS,
    TANKS_PROBLEM,
    fact,
    plan_of,
    task_of,
    term,
)

NUMERIC, TIMED = (TANKS, TANKS_PROBLEM), (DARKROOM, DARKROOM_PROBLEM)


def edited(texts, old, new):
    assert old in "".join(texts)
    return TaskSource(*(text.replace(old, new, 1) for text in texts))


@pytest.mark.parametrize("texts", [NUMERIC, TIMED])
def test_a_task_is_printed_so_that_it_reads_back_the_same(texts):
    task = task_of(*texts)
    again = task_of(domain_text(task.domain), problem_text(task.problem))
    assert (again.domain, again.problem, task.warnings) == (task.domain, task.problem, ())


@pytest.mark.parametrize(
    ("texts", "old", "new"),
    [
        (NUMERIC, "(increase (spilt) 4)", "(increase spilt 4.0)"),
        (NUMERIC, "(= (spilt) 0)", "(= spilt 0)"),
        (NUMERIC, "(total-time)", "total-time"),
        (NUMERIC, "(>= (level ?t) 4)", "(>=(level ?t)4)"),
        (TIMED, "(= ?duration 2)", "(= 2 ?duration)"),
        (TIMED, "(= ?duration 2)", "(at start (=?duration 2))"),
        (TIMED, "(at end (idle)) (at end (exposed ?p))", "(AT END (and (idle) (exposed ?p)))"),
        (TIMED, "(at start (exposed ?p))", "(and (and (at start (exposed ?p))) ())"),
    ],
)
def test_other_ways_to_write_the_same(texts, old, new):
    task, other = task_of(*texts), parse_task(edited(texts, old, new))
    assert (other.domain, other.problem) == (task.domain, task.problem)


@pytest.mark.parametrize(
    ("texts", "old", "new", "words"),
    [
        (NUMERIC, "(>= (level ?t) 4)", "((level ?t) >= 4)", "operator"),
        (NUMERIC, "(>= (level ?t) 4)", "(>= (levl ?t) 4)", "Did you mean 'level'?"),
        (NUMERIC, "(>= (level ?t) 4)", "(>= (level ?t))", "(>= AMOUNT AMOUNT)"),
        (NUMERIC, "(>= (level ?t) 4)", "(decrease (level ?t) 4)", "belongs in an effect"),
        (NUMERIC, "(>= (level ?t) 4)", "(>= (level ?t) ?duration)", "only be used in a :durative-action"),
        (NUMERIC, "(>= (level ?t) 4)", "(at start (sealed ?t))", "belongs in a :durative-action"),
        (NUMERIC, "(>= (level ?t) 4)", "(level ?t)", "is a function"),
        (NUMERIC, "(>= (level ?t) 4)", "(>= (sealed ?t) 4)", "is a predicate"),
        (NUMERIC, "(increase (spilt) 4)", "(= (spilt) 4)", "use (assign"),
        (NUMERIC, "(increase (spilt) 4)", "(> (spilt) 4)", "belongs in a condition"),
        (NUMERIC, "(increase (spilt) 4)", "(increase (spilt) 4 2)", "(increase (FUNCTION"),
        (NUMERIC, "(= (level big) 10)", "(= (level big) 1,000)", "no commas"),
        (NUMERIC, "(= (level big) 10)", "(level big 10)", "is a function"),
        (NUMERIC, "maximize", "maximise", "form of a metric"),
        (TIMED, "(at start (exposed ?p))", "(exposed ?p)", "must say when it applies"),
        (TIMED, "(at start (exposed ?p))", "(at start (exposed ?p) (idle))", "takes one condition"),
        (TIMED, "(at start (idle)) (over", "(at start (idle) (over", "'(at' is not closed"),
        (TIMED, "(at end (idle))", "(over all (idle))", "not over all"),
        (TIMED, "(at end (idle))", "(at end (or (idle) (dark)))", "cannot be used in an effect"),
        (TIMED, "(at end (idle))", "(increase (used) (* #t 2))", "Continuous effects (#t) are not supported"),
        (TIMED, "(at end (sharp ?p))", "(at start (sharp ?p))", "cannot depend on what holds later"),
        (TIMED, ":duration (= ?duration 2)", "", "has no duration"),
        (TIMED, ":duration (= ?duration 2)", ":duration 2", "(= ?duration AMOUNT)"),
        (TIMED, "(= ?duration 2)", "(= (used) 2)", "form of a duration"),
        (TIMED, ":condition (at start (exposed", ":precondition (at start (exposed", "Did you mean ':condition'?"),
        (TIMED, "(:durative-action fix", "(:action fix", "belongs in a :durative-action"),
        (TIMED, "(at 40 (power))", "(at 40 (power) (idle))", "with one fact"),
        (TIMED, "(at 40 (power))", "(at 40 (powr))", "Did you mean 'power'?"),
    ],
)
def test_a_slip_gives_one_error_that_names_it(texts, old, new, words):
    (error,) = (each for each in check(edited(texts, old, new)) if each.severity == "error")
    assert words in error.cause


def test_a_missing_flag_changes_total_time_as_in_val_and_says_so():
    task = parse_task(edited(TIMED, ":durative-actions :duration-inequalities :timed-initial-literals", ""))
    assert any("total-time counts steps" in each.cause for each in task.warnings)
    assert validate(task, plan_of("0: dim [7]")).cost == 3 + 14


def test_a_misspelt_type_is_an_error_only_in_a_predicate_that_is_used():
    (warning,) = (
        d
        for d in check(TaskSource(DOMAIN.replace("(asleep))", "(asleep) (tidy ?r - rooom))", 1)))
        if "rooom" in d.cause
    )
    (error,) = check(TaskSource(DOMAIN.replace("(at ?r - room)", "(at ?r - rooom)")))
    assert (warning.severity, error.severity) == ("warning", "error") and error.cause == warning.cause


def test_a_tolerance_must_be_usable():
    with pytest.raises(InputError, match="tolerance"):
        parse_task(TaskSource(*TIMED, tolerance=0))


def test_each_part_knows_its_text():
    task = task_of()
    find = task.locations.find
    wanted = {
        ("walk", fact("door ?from ?to")): "(door ?from ?to)",
        ("walk", Delete(fact("at ?from"))): "(not (at ?from))",
        ("walk", Add(fact("at ?to"))): "(at ?to)",
        ("walk", "?to"): "?to",
        ("sleep", ":effect"): "(asleep)",
        (":predicates", "door"): "(door ?a ?b - room)",
        (":objects", "vault"): "vault",
        (":init", term("length hall study")): "(= (length hall study) 2)",
        (":goal", None): "(and (asleep) (at hall))",
    }
    assert {key: find(*key).text for key in wanted} == wanted
    place = find(":init", fact("lit desk"))
    assert (place.file, place.line, place.column, place.end_column) == ("problem", 5, 59, 69)
    assert PROBLEM[place.start : place.end] == "(lit desk)" and find("walk", fact("lit ?l")) is None
    assert task_of(PROBLEM, DOMAIN).locations.find("walk").file == "problem"
    assert task_of(DOMAIN + PROBLEM, "").locations.find(":goal").file == "domain"


def test_a_ground_condition_or_effect_leads_to_its_line():
    task, timed = task_of(), task_of(*TIMED)
    assert locate_condition(task, Step("walk", ("hall", "vault")), fact("at hall")).text == "(at ?from)"
    assert locate_condition(task, Step("sleep"), Not(fact("lit desk"))).text == "(not (lit ?l))"
    assert locate_condition(task, None, fact("at hall")).line == 7
    assert locate_effect(task, Step("darken", ("study",)), fact("lit desk"), added=False).line == 21
    assert locate_effect(task, Step("darken", ("study",)), fact("bright study"), added=False).line == 9
    assert locate_condition(timed, Step("expose", ("cat",)), fact("dark")).line == 14
    assert locate_effect(timed, Step("dim"), term("used")).text == "(increase (used) (* 2 ?duration))"
