"""Rules that keep the PDDL's meaning: effects that overlap, numbers and time."""

import re

import pytest

from planloop import explain
from planloop.language import STYLES, Wording, build_prompt
from planloop.parsing import parse_goal
from planloop.planning.expressions import FunctionTerm
from planloop.planning.plan import Step
from tests.support.wording import bundled_names, first_problem, plan, task_of

LAMPS = "(:types lamp room) (:constants desk - lamp) (:predicates (lit ?l - lamp) (in ?l - lamp ?r - room) (dim))"
TANKS = "(:types tank) (:predicates (full)) (:functions (level ?t - tank) (rate))"


def rule(task, name):
    return next(part.sentences for part in build_prompt(task, "words").parts if part.title == f"Action {name}")


def results(effect):
    return rule(task_of(f"{LAMPS} (:action act :parameters (?l - lamp ?r - room) :effect (and {effect}))"), "act")


@pytest.mark.parametrize(
    ("effect", "words"),
    [
        ("(forall (?x - lamp) (not (lit ?x))) (lit ?l)", "for every lamp X other than the lamp, X is not lit"),
        ("(lit ?l) (lit desk) (forall (?x - lamp) (when (dim) (not (lit ?x))))", "X other than the lamp and desk, if"),
        ("(forall (?x - room) (not (in ?l ?x))) (in ?l ?r)", "for every room X other than the room, the lamp is not"),
        ("(forall (?x - lamp ?y - room) (not (in ?x ?y))) (in ?l ?r)", "X is not in Y, unless another result says"),
        ("(forall (?x - lamp) (not (lit ?x))) (when (dim) (lit ?l))", "X is not lit, unless another result says"),
        ("(forall (?x - lamp) (lit ?x)) (not (lit ?l))", "the lamp is not lit, unless another result says"),
        ("(forall (?x - lamp) (and (not (lit ?x)) (not (in ?x ?r)))) (lit ?l)", "X is not lit, unless another"),
    ],
)
def test_a_delete_gives_way_to_an_add(effect, words):
    assert words in results(effect)


@pytest.mark.parametrize(
    "effect",
    [
        "(forall (?x - lamp) (not (lit ?x))) (in ?l ?r)",
        "(when (lit ?l) (not (lit ?l))) (when (not (lit ?l)) (lit ?l))",
        "(forall (?x - lamp) (not (in ?x ?r)))",
        "(forall (?x - lamp) (and (when (lit ?x) (not (lit ?x))) (when (not (lit ?x)) (lit ?x))))",
        "(lit ?l) (forall (?x - lamp) (when (not (= ?x ?l)) (and (not (lit ?x)) (in ?x ?r))))",
    ],
)
def test_effects_that_cannot_meet_need_no_exception(effect):
    assert not re.search("unless|other than", results(effect))


@pytest.mark.parametrize("phrases", ["", '[predicates]\nbusy = "{0} is busy"\nnot-busy = "{0} is not busy"'])
def test_a_predicate_never_reads_as_the_opposite_of_another(phrases):
    task = task_of("(:predicates (not-busy ?x) (busy ?x) (not-ready) (ready))", "a", phrases=phrases)
    facts = ["(busy a)", "(not-busy a)", "(ready)", "(not-ready)"]
    clauses = [Wording(task).formula(parse_goal(task, form % fact)) for fact in facts for form in ("%s", "(not %s)")]
    assert clauses[0] == "A is busy"
    assert len(set(clauses)) == len(clauses)


@pytest.mark.parametrize(
    ("pddl", "words"),
    [
        ("(>= (level t) 0.000000000125)", "the level of T is at least 0.000000000125"),
        ("(not (<= (level t) (rate)))", "the level of T is more than the rate"),
        ("(not (= (rate) 3))", "the rate is not 3"),
        ("(< (- (rate) (- (level t) 1)) 2)", "the rate minus (the level of T minus 1) is less than 2"),
        ("(< (- (- (rate) (level t)) 1) 2)", "(the rate minus the level of T) minus 1 is less than 2"),
        ("(> (/ (* 2 (rate)) (- (rate))) -1)", "(2 times the rate) divided by (minus the rate) is more than -1"),
        ("(forall (?t - tank) (> (level ?t) 0))", "for every tank X, the level of X is more than 0"),
    ],
)
def test_comparisons_keep_their_arithmetic(pddl, words):
    task = task_of(TANKS, "t - tank")
    assert Wording(task).formula(parse_goal(task, pddl)) == words


@pytest.mark.parametrize(
    ("operator", "words"),
    [
        ("assign", "has become the rate plus 1"),
        ("increase", "has risen by (the rate plus 1)"),
        ("decrease", "has fallen by (the rate plus 1)"),
        ("scale-up", "has been multiplied by (the rate plus 1)"),
        ("scale-down", "has been divided by (the rate plus 1)"),
    ],
)
def test_numeric_effects(operator, words):
    task = task_of(f"{TANKS} (:action fill :parameters (?t - tank) :effect ({operator} (level ?t) (+ (rate) 1)))")
    assert rule(task, "fill").endswith(f"Afterwards, the level of the tank {words}.")
    assert "worked out from the numbers just before it" in build_prompt(task, "words").system


def test_numbers_and_the_metric_are_in_the_problem():
    text = build_prompt(first_problem("market"), "words").system
    assert "Numbers: the toll from Ashby to Brill is 2;" in text
    assert "Numbers at the start: my money is 6;" in text
    assert "My goal is that my money is at least 12.\nThe best plan ends with my money as high as possible." in text


def test_a_value_and_an_effect_in_each_style():
    task = first_problem("haulage")
    fuel = FunctionTerm("fuel", ("truck1",))
    assert Wording(task).value(fuel, 25.0) == "the fuel in truck 1 is 25"
    assert Wording(task, "pddl").value(fuel, None) == "(fuel truck1) has no value"


def test_a_durative_action_says_how_long_it_takes_and_what_must_hold_when():
    task = first_problem("bakery")
    assert rule(task, "bake").splitlines() == [
        "I can bake a loaf in an oven, which takes time.",
        "Its duration is the baking time of the loaf.",
        "It can start only if the loaf is ready to bake and the oven is empty.",
        "Once it has started, the loaf is no longer ready to bake and the oven is no longer empty.",
        "For as long as it runs, it must stay true that the oven is hot.",
        "Once it has ended, the loaf is ready to sell and the oven is empty.",
    ]
    assert "its duration is at most 60 and its duration is at most the firewood." in rule(task, "fire")
    assert "- the firewood has fallen by the step's duration" in rule(task, "fire")


def test_end_conditions_conditions_over_time_and_timed_literals():
    task = task_of(
        f"""{LAMPS} (:durative-action glow :parameters (?l - lamp) :duration (>= ?duration 1)
          :condition (at end (dim)) :effect (when (and (at start (lit ?l)) (over all (dim))) (at end (lit desk))))""",
        init="(at 7.5 (not (dim))) (at 2 (dim))",
    )
    text = build_prompt(task, "words").system
    assert "It can end only if the dim flag is set." in text
    assert "if (the lamp is lit) at the start of the step and (the dim flag is set) throughout the step, then" in text
    assert "at time 2, it becomes true that the dim flag is set; at time 7.5, it becomes true that the dim" in text


@pytest.mark.parametrize("style", STYLES)
def test_a_timed_prompt_asks_for_start_times_and_gaps(style):
    task = first_problem("bakery")
    text = build_prompt(task, style, "{domain} {initial_state} {goal}").system
    assert "START: " in text
    assert "leave at least 0.001 between them" in text
    step = Wording(task, style).timed_step(Step("fire", ("oven1",), time=2.5, duration=30.0))
    assert step == ("2.5: fire oven 1 [30]" if style == "words" else "2.5: (fire oven1) [30]")


def test_a_clause_leads_to_its_own_pddl():
    prompt = build_prompt(first_problem("haulage"), "words")
    sources = {each.text: each.source for part in prompt.parts for each in part.passages}
    for words, file, pddl in [
        ("the fuel in the truck is at least the distance from X to Y", "domain", "(>= (fuel ?truck) (distance"),
        ("the truck is no longer at X", "domain", "(not (at ?truck ?from))"),
        ("the weight of crate 1 is 4", "problem", "(weight crate1)"),
        ("crate 1 is at the mill", "problem", "(at crate1 mill)"),
    ]:
        assert (sources[words].file, pddl in sources[words].text) == (file, True), words


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("name", bundled_names())
def test_every_sentence_about_the_task_has_a_source(name, language):
    parts = build_prompt(first_problem(name, language=language)).parts
    assert all(each.source for part in parts if part.pddl for each in part.passages if each.text.strip())


def test_a_clause_knows_the_guessed_phrases_in_it():
    task = task_of(
        f"{LAMPS} (:action light :parameters (?l - lamp) :precondition (dim) :effect (lit ?l))",
        phrases='[predicates]\nlit = "{0} shines"',
    )
    (part,) = (part for part in build_prompt(task).parts if part.title == "Action light")
    guessed = [each.text for each in part.passages if Wording(task).guessed.intersection(each.phrases)]
    assert guessed == ["light a lamp", "the dim flag is set"]


def test_two_costs_are_one_sum():
    costs = "(and (increase (total-cost) 2) (increase (total-cost) (toll)))"
    task = task_of(f"(:predicates (p)) (:functions (total-cost) (toll)) (:action pay :effect {costs})")
    assert rule(task, "pay").endswith("It costs 2 plus the toll.")


@pytest.mark.parametrize("condition", ["(imply (lit ?l) (dim))", "(forall (?x - lamp) (imply (lit ?x) (dim)))"])
def test_a_step_that_can_run_once_its_premise_is_false_is_not_called_impossible(condition):
    task = task_of(
        f"""{LAMPS} (:action unplug :parameters (?l - lamp) :effect (not (lit ?l)))
        (:action place :parameters (?l - lamp ?r - room) :precondition {condition} :effect (in ?l ?r))""",
        "den - room",
        "(lit desk)",
        "(in desk den)",
    )
    feedback = explain(task, plan("place desk den")).feedback("cause")
    assert "cannot run: desk is lit" in feedback
    assert "ever" not in feedback.replace("every", "")
