import re
from dataclasses import replace

import pytest

from planloop.errors import InputError
from planloop.language import wording_of
from planloop.models import Message, Request, open_model
from planloop.parsing import parse_task
from planloop.planning.plan import Step
from planloop.planning.task import TaskSource
from planloop.reading import read_plan, step_grammar
from planloop.validation import check_form
from tests.support.answers import DOMAIN, PROBLEM, kitchen
from tests.support.llama import tiny_model_spec

UNTYPED = TaskSource(
    """(define (domain mail) (:requirements :negative-preconditions)
      (:predicates (letter ?x) (torn ?x) (parcel ?x) (sent ?x))
      (:action send :parameters (?x) :precondition (and (letter ?x) (not (torn ?x))) :effect (sent ?x))
      (:action ship :parameters (?x) :precondition (parcel ?x) :effect (sent ?x)))""",
    """(define (problem p) (:domain mail) (:objects l1 l2 box)
      (:init (letter l1) (letter l2) (torn l2)) (:goal (sent l1)))""",
)


def allows(grammar, text):
    """These grammars have no cycle, so each is a regular expression."""
    rules = dict(line.split(" ::= ") for line in grammar.splitlines())

    def expand(symbol):
        if symbol[0][0] == '"':
            return re.escape(symbol[0][1:-1].encode("latin-1", "backslashreplace").decode("unicode_escape"))
        return "" if symbol[0] == " " else f"(?:{pattern(symbol[0])})"

    def pattern(name):
        return re.sub(r'"(?:[^"\\]|\\.)*"|[\w-]+| ', expand, rules[name])

    return re.fullmatch(pattern("root"), f"[PLAN]\n{text}") is not None


def test_only_numbered_well_typed_steps_are_allowed():
    grammar = step_grammar(kitchen(), "words", max_steps=2)
    assert allows(grammar, "1. take a rest\n")
    assert allows(grammar, "1. take a rest\n[PLAN END]")
    assert allows(grammar, "1. rinse the red dish\n2. load the blue dish into cart_10\n")
    for text in [
        "",
        "1. take a rest 2. take a rest",
        "1. rinse cart_1\n",
        "1. (rest)\n",
        "1. take a rest\n2. take a rest\n3. take a rest\n",
    ]:
        assert not allows(grammar, text)


def test_unchanging_properties_restrict_the_arguments():
    grammar = step_grammar(parse_task(UNTYPED), "both", max_steps=1)
    steps = [f"({action} {name})" for action in ("send", "ship") for name in ("l1", "l2", "box")]
    assert [step for step in steps if allows(grammar, f"1. {step}\n")] == ["(send l1)"]


def test_only_the_first_line_is_held_to_the_given_steps():
    grammar = step_grammar(kitchen(), "pddl", first_steps=[Step("rinse", ("b",)), Step("rest")], max_steps=2)
    assert allows(grammar, "1. (rinse b)\n2. (rinse a)\n")
    assert not allows(grammar, "1. (rinse a)\n")


def test_a_grammar_that_would_allow_nothing_is_refused():
    with pytest.raises(InputError, match="at least one step"):
        step_grammar(kitchen(), "pddl", max_steps=0)
    with pytest.raises(InputError, match="No action"):
        step_grammar(parse_task(replace(UNTYPED, problem=UNTYPED.problem.replace("(letter l1)", ""))), "pddl")


@pytest.mark.llama
@pytest.mark.parametrize("style", ["words", "both"])
def test_llama_cpp_writes_what_the_reader_reads(style):
    task = parse_task(TaskSource(DOMAIN, PROBLEM, """[objects]\na = 'the "crème" dish \\ 皿'"""))
    first = Step("stack", ("a", "b"))
    model = open_model(tiny_model_spec())
    grammar = step_grammar(task, style, first_steps=[first], max_steps=4)
    answer = model.complete(Request((Message("user", "List ten things to do."),), grammar=grammar, seed=1)).text
    plan = read_plan(task, answer)
    assert plan[0] == first
    assert len(plan) <= 4
    assert not any(check_form(task, step) for step in plan)
    assert wording_of(task, style).answer(plan).startswith(answer)
