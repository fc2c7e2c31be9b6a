import os
import re
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pytest

from planloop.errors import InputError
from planloop.language import DEFAULT_TEMPLATE, STYLES, build_prompt
from planloop.parsing import parse_task
from planloop.planning.effects import ForEach, When
from planloop.planning.formulas import And, Not, conjuncts, negate
from planloop.planning.task import Phrasebook, TaskSource
from planloop.reading import read_plan
from tests.support.random_tasks import random_task
from tests.support.wording import bundled_names, first_problem, sussman, task_of


def condition_edits(condition):
    """The condition with each of its parts in turn dropped, and reversed."""
    parts = list(dict.fromkeys(conjuncts(condition)))
    for index, part in enumerate(parts):
        yield And((*parts[:index], *parts[index + 1 :]))
        yield And((*parts[:index], negate(part), *parts[index + 1 :]))


def effect_edits(effects):
    for index, effect in enumerate(effects):
        variants = [()]
        if isinstance(effect, When | ForEach):
            variants += [(replace(effect, effects=inner),) for inner in effect_edits(effect.effects)]
        if isinstance(effect, When):
            variants += [(replace(effect, condition=edit),) for edit in condition_edits(effect.condition)]
        yield from ((*effects[:index], *variant, *effects[index + 1 :]) for variant in variants)


def edited_tasks(task):
    domain, problem = task.domain, task.problem
    for name, action in domain.actions.items():
        variants = [replace(action, precondition=edit) for edit in condition_edits(action.precondition)]
        variants += [replace(action, effects=edit) for edit in effect_edits(action.effects)]
        if action.durative:
            variants += [replace(action, invariant=edit) for edit in condition_edits(action.invariant)]
            variants += [replace(action, end_effects=edit) for edit in effect_edits(action.end_effects)]
            variants += [replace(action, duration=action.duration[1:])]
        yield from (replace(task, domain=replace(domain, actions={**domain.actions, name: v})) for v in variants)
    for index, axiom in enumerate(domain.axioms):
        axioms = (*domain.axioms[:index], replace(axiom, body=Not(axiom.body)), *domain.axioms[index + 1 :])
        yield replace(task, domain=replace(domain, axioms=axioms))
    yield from (replace(task, problem=replace(problem, goal=edit)) for edit in condition_edits(problem.goal))
    for fact in problem.init:
        yield replace(task, problem=replace(problem, init=tuple(other for other in problem.init if other != fact)))
    for term, value in problem.values.items():
        yield replace(task, problem=replace(problem, values={**problem.values, term: value + 1}))


@pytest.mark.parametrize("phrases", [True, False])
@pytest.mark.parametrize("name", bundled_names())
def test_every_edit_to_a_task_changes_its_prompt(name, phrases):
    task = first_problem(name, phrases=phrases)
    originals = {style: build_prompt(task, style).system for style in ("words", "pddl")}
    edits = list(edited_tasks(task))
    assert len(edits) > 10
    for edited in edits:
        assert all(build_prompt(edited, style).system != original for style, original in originals.items())


@pytest.mark.parametrize("seed", range(30))
def test_any_task_has_a_prompt_in_words_alone(seed):
    text = build_prompt(random_task(seed), "words").text
    assert "I can" in text
    assert not set("?{}") & set(text)


def test_each_precondition_and_effect_has_its_clause():
    rule = next(part for part in build_prompt(sussman()).parts if part.title == "Action unstack")
    assert rule.pddl.startswith("(:action unstack")
    assert rule.sentences == (
        "I can unstack block X from block Y only if my hand is empty, X is on Y and X is clear. Afterwards, I am "
        "holding X, Y is clear, X is no longer on Y, X is no longer clear and my hand is no longer empty."
    )


def test_adl_derived_predicates_and_costs():
    task = task_of(
        """(:types lamp torch - light room) (:functions (total-cost) (size ?r - room))
        (:predicates (in ?l - light ?r - room) (lit ?l - light) (bright ?r - room) (ready))
        (:derived (bright ?r - room) (exists (?l - light) (and (in ?l ?r) (lit ?l))))
        (:action wake :parameters (?r - room) :precondition (and (ready) (not (bright ?r)))
          :effect (and (not (ready)) (ready) (forall (?l - lamp) (when (in ?l ?r) (lit ?l)))
                       (increase (total-cost) (* 2 (+ 1 (size ?r))))))""",
        "den - room l1 - lamp",
        "(in l1 den) (ready) (= (size den) 2.5)",
        "(bright den)",
        metric="(:metric minimize (total-cost))",
    )
    text = build_prompt(task, "words").system
    for expected in (
        "Every lamp and torch is a light.",
        "exactly when there is a light Y such that Y is in X and Y is lit.",
        "- I am ready again\n- for every lamp X, if X is in the room, then X is lit\n",
        "It costs 2 times (1 plus the size of the room).",
        "the size of den is 2.5",
        "The lower a plan's total cost, the better.",
    ):
        assert expected in text


def test_letters_follow_the_phrases_order_and_an_unshown_parameter_is_introduced():
    phrases = Phrasebook(actions={"drive": "drive {0} to {2} from {1}"})
    text = build_prompt(replace(first_problem("logistics"), phrases=phrases), "words").system
    assert re.search(r"I can drive a truck to \w+ X from \w+ Y \(a city\) only if .*the truck is at Y", text)


def test_a_variables_letter_is_never_an_objects_name():
    task = task_of("(:predicates (on ?a ?b)) (:action put :parameters (?a ?b) :effect (on ?a ?b))", "x z")
    assert "I can put object Y on object W at any time. Afterwards, Y is on W." in build_prompt(task, "words").system
    named = task_of(
        "(:predicates (p ?a)) (:action put :parameters (?a) :effect (p ?a))", "o", phrases='objects.o = "box X"'
    )
    assert "I can put object Y" in build_prompt(named, "words").system


@pytest.mark.parametrize("name", bundled_names())
def test_the_pddl_style_holds_the_whole_task(name):
    task = first_problem(name)
    domain, problem = build_prompt(task, "pddl", "{domain}@{objects}{initial_state}{goal}@").system.split("@")[:2]
    for heading in ("Objects:", "Initial state:", "Goal:"):
        problem = problem.replace(heading, "")
    problem = f"(define (problem {task.problem.name}) (:domain {task.domain.name}) {problem})"
    again = parse_task(TaskSource(domain.removeprefix("Rules:"), problem))
    assert (again.domain, again.problem) == (task.domain, task.problem)


def test_the_styles_show_what_they_say():
    texts = {style: build_prompt(sussman(), style) for style in STYLES}
    shown = {style: ("(handempty)" in p.system, "my hand is empty" in p.system) for style, p in texts.items()}
    assert shown == {"words": (False, True), "pddl": (True, False), "both": (True, True)}
    assert all('"There is no plan."' in p.system and p.text == f"{p.system}\n\n{p.request}" for p in texts.values())


def test_the_prompt_is_the_same_in_every_process():
    script = (
        "from tests.support.wording import *; from planloop.language import build_prompt\n"
        "print(ascii([build_prompt(first_problem(n, phrases=p)).text for n in bundled_names() for p in (0, 1)]))"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script], cwd=Path(__file__).parents[2], env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in ("1", "2")
    }
    assert len(outputs) == 1


def test_a_template_and_an_example_are_the_users_text():
    template = 'Reply as {"plan": []}, not {{goal}}.\n{goal}\n{domain}\n{initial_state}'
    text = build_prompt(sussman(), "words", template, example="Keep {goal} \\1").system
    assert text.startswith('Reply as {"plan": []}, not {goal}.\nGoal:\nMy goal is')
    assert "The blocks are A, B and C.\n\nInitial state:" in text
    assert "Example:\nKeep {goal} \\1\n\nYour answer:\nWrite [PLAN] on a line" in text


@pytest.mark.parametrize("template", ["", " \n", "\ufeff" + DEFAULT_TEMPLATE.replace("\n", "\r\n")])
def test_a_blank_or_resaved_template_is_the_default(template):
    assert build_prompt(sussman(), "words", template) == build_prompt(sussman(), "words")


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("{domain} {initial_state}", r"lacks \{goal\}"),
        ("{domain} {goal}\n{initial state}", r"Line 2 .* \{initial state\}\. Did you mean \{initial_state\}"),
        ("{domain} {initial_state} {goal} {zzz}", r"unknown placeholder \{zzz\}\. Use \{domain\}"),
    ],
)
def test_a_bad_template_is_refused_with_its_cause(template, cause):
    with pytest.raises(InputError, match=cause):
        build_prompt(sussman(), "words", template)


def test_the_answers_format_is_in_the_system_message_wherever_the_template_puts_it():
    placed = build_prompt(sussman(), "words", "{answer_format}\n{domain}{initial_state}{goal}")
    assert placed.system.startswith("Your answer:\nWrite [PLAN] on a line")
    assert placed.text.count("numbered list") == 1


def test_the_default_template_follows_the_language():
    assert build_prompt(sussman('language = "zh"'), "words", DEFAULT_TEMPLATE).system.startswith("你是一个规划器")


def test_a_type_lists_the_objects_of_its_subtypes():
    domain = "(define (domain d) (:types pan - vessel) (:predicates (hot ?v - vessel)))"
    problem = "(define (problem p) (:domain d) (:objects wok - pan bowl - vessel) (:init) (:goal (hot wok)))"
    text = build_prompt(parse_task(TaskSource(domain, problem)), "words").text
    assert "The only pan is wok.\nThe vessels are wok and bowl." in text


def test_the_words_prompt_shows_each_template_with_an_example_that_reads_as_a_step():
    task = first_problem("logistics", phrases=False)
    forms = re.findall(r'^- (.*), as in "(.*)"$', build_prompt(task, "words").text, re.MULTILINE)
    assert [step.action for _, example in forms for step in read_plan(task, example)] == list(task.domain.actions)
    assert forms[4][0] == "drive (truck X, place Y, place Z, city W)"


def corridor(length):
    rooms = [f"room{number}" for number in range(length)]
    doors = " ".join(f"(door {a} {b})" for a, b in pairwise(rooms))
    return task_of("(:types room) (:predicates (door ?a ?b - room))", f"{' '.join(rooms)} - room", doors)


def test_beside_the_pddl_a_long_list_of_static_facts_is_stated_once():
    sentence = "there is a door from room1 to room2"
    assert sentence in build_prompt(corridor(5), "both").text
    assert sentence in build_prompt(corridor(50), "words").text
    both = build_prompt(corridor(50), "both").text
    assert sentence not in both
    assert "(door room1 room2)" in both


def test_a_prompt_that_is_too_long_has_a_warning():
    assert build_prompt(corridor(50), "words").warning == ""
    assert "tokens: more than many models can take" in build_prompt(corridor(3000), "words").warning
