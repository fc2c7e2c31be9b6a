"""Wording for domains that have no phrasebook."""

from dataclasses import replace
from random import Random

import pytest

from planloop.language import Wording, build_prompt
from planloop.language.deriving.lexicon import KNOWN
from planloop.language.english import slots_in
from planloop.planning.plan import Step
from planloop.planning.task import Phrasebook
from tests.support.wording import first_problem, sussman, task_of

TYPES = "(:types room city truck ball hand gripper level waypoint child)"


@pytest.mark.parametrize(
    ("declaration", "phrase"),
    [
        ("handempty", "my hand is empty"),
        ("handempty ?h - hand", "hand {0} is empty"),
        ("lights-on", "the lights are on"),
        ("have-money", "I have money"),
        ("ontable ?b - ball", "{0} is on the table"),
        ("at-robby ?r - room", "robby is at {0}"),
        ("ferry-at ?r - city", "the ferry is at {0}"),
        ("truck-at ?t - truck ?r - city", "truck {0} is at {1}"),
        ("at ?r - room", "I am at {0}"),
        ("in-city ?r - room ?c - city", "{0} is in city {1}"),
        ("holding ?b - ball", "I am holding {0}"),
        ("contains ?t - truck ?b - ball", "{0} contains {1}"),
        ("connected ?a ?b - room", "{0} is connected to {1}"),
        ("road ?a ?b - city", "there is a road from {0} to {1}"),
        ("fuel-level ?t - truck ?l - level", "the fuel level of {0} is {1}"),
        ("not-clean ?c - child", "{0} is not clean"),
        ("has-window ?r - room", "{0} has a window"),
        ("is-goal ?r - room", "{0} is a goal"),
        ("inflatable ?b - ball", "{0} is inflatable"),
        ("colored ?b - ball", "{0} is colored"),
    ],
)
def test_a_predicate_reads_as_a_clause(declaration, phrase):
    task = task_of(f"{TYPES} (:predicates ({declaration}))")
    assert Wording(task).predicate_phrase(declaration.split()[0]) == phrase


@pytest.mark.parametrize(
    ("domain", "action", "phrase"),
    [
        ("blocksworld", "pick-up", "pick up {0}"),
        ("blocksworld", "stack", "stack {0} on {1}"),
        ("blocksworld", "unstack", "unstack {0} from {1}"),
        ("logistics", "load-truck", "load {0} into truck {1} at {2}"),
        ("logistics", "unload-airplane", "unload {0} from airplane {1} at {2}"),
        ("logistics", "fly", "fly {0} from {1} to {2}"),
        ("hanoi", "move", "move {0} from {1} to {2}"),
    ],
)
def test_an_action_gets_its_prepositions_from_what_it_does(domain, action, phrase):
    assert Wording(first_problem(domain, phrases=False)).action_phrase(action) == phrase


def test_the_empty_hand_needs_no_phrasebook():
    assert "I can pick up a block only if my hand is empty" in build_prompt(sussman(), "words").system


def test_an_untyped_domain_takes_its_nouns_from_unchanging_predicates():
    task = task_of(
        """(:predicates (boat ?b) (port ?p) (at ?b ?p))
        (:action sail :parameters (?b ?p ?q) :precondition (and (boat ?b) (port ?p) (port ?q) (at ?b ?p))
          :effect (and (at ?b ?q) (not (at ?b ?p))))""",
        "ark hull leith anchor",
        "(boat ark) (port hull) (port leith) (at ark hull)",
    )
    text = build_prompt(task, "words").system
    assert "I can sail a boat from port X to port Y only if the boat is at X." in text
    assert "The only boat is ark.\nThe ports are hull and leith.\nThe only other object is anchor." in text


def test_a_verb_that_is_also_its_objects_type_is_kept():
    task = task_of(
        "(:types drill) (:predicates (hot ?d - drill)) (:action drill :parameters (?d - drill) :effect (hot ?d))"
    )
    assert "I can drill a drill at any time." in build_prompt(task, "words").system


@pytest.mark.parametrize("seed", range(20))
def test_any_names_give_distinct_phrases_that_show_every_argument(seed):
    random = Random(seed)
    words = [*random.sample(sorted(KNOWN), 9), "is", "not", "has", "at", "of", "to", "ball", "room", "x1"]

    def signatures():
        names = {random.choice("-_").join(random.choices(words, k=random.randint(2, 4))) for _ in range(120)}
        kinds = ["ball", "room", "hand", "object"]
        return {
            name: [f"?v{i} - {random.choice(kinds)}" for i in range(random.randint(0, 4))] for name in sorted(names)
        }

    predicates, actions = signatures(), signatures()
    domain = f"{TYPES} (:predicates {' '.join(f'''({name} {' '.join(ps)})''' for name, ps in predicates.items())})"
    domain += "".join(f"(:action {name} :parameters ({' '.join(ps)}) :effect (and))" for name, ps in actions.items())
    wording = Wording(task_of(domain))
    for declared, phrase_of in ((predicates, wording.predicate_phrase), (actions, wording.action_phrase)):
        assert len({phrase_of(name) for name in declared}) == len(declared)
        for name, parameters in declared.items():
            assert slots_in(phrase_of(name)) == set(range(len(parameters))), (name, phrase_of(name))


def move(name, relation):
    return f"""(:action {name} :parameters (?x ?y - room) :precondition (and (at ?x) {relation})
      :effect (and (at ?y) (not (at ?x))))"""


@pytest.mark.parametrize(
    ("declaration", "actions", "phrase"),
    [
        ("succ ?a ?b - room", "", "the relation succ holds from {0} to {1}"),
        ("above ?a ?b - room", "", "the relation above holds from {0} to {1}"),
        ("smaller ?a ?b - ball", "", "the relation smaller holds from {0} to {1}"),
        ("road ?a ?b - room", move("go", "(road ?x ?y)"), "there is a road from {0} to {1}"),
        ("road ?a ?b - room", move("go", "(road ?y ?x)"), "the relation road holds from {0} to {1}"),
        ("road ?to ?from - room", "", "the relation road holds from {0} to {1}"),
        ("in ?r - room ?t - truck", "", "the relation in holds for room {0} and truck {1}"),
        ("holding ?b - ball ?h - hand", "", "the relation holding holds for ball {0} and hand {1}"),
        ("level ?l - level ?t - truck", "", "the relation level holds for level {0} and truck {1}"),
        ("can-kick ?b - ball", "", "{0} is marked can-kick"),
        ("currently-dealing", "", "the currently-dealing flag is set"),
    ],
)
def test_a_relation_whose_direction_is_not_sure_is_neutral(declaration, actions, phrase):
    task = task_of(f"{TYPES} (:predicates (at ?r - room) ({declaration})) {actions}")
    assert Wording(task).predicate_phrase(declaration.split()[0]) == phrase


SITE = """(:types cook sled crate cell)
  (:predicates (at ?r - object ?c - cell) (on ?k - crate ?c - cell) (holds ?c - cook ?k - crate) (busy ?c - cook))"""
MOVED = "(at ?s ?b) (not (at ?s ?a))"


@pytest.mark.parametrize(
    ("name", "parameters", "effects", "phrase"),
    [
        ("move_forwards", "?s - sled ?a ?b - cell", MOVED, "move {0} forwards from {1} to {2}"),
        ("push-sled", "?s - sled ?a ?b - cell", MOVED, "push sled {0} from {1} to {2}"),
        ("put", "?k - crate ?c - cell", "(on ?k ?c)", "put {0} on {1}"),
        ("lift", "?k - crate ?c - cell", "(not (on ?k ?c))", "lift {0} from {1}"),
        ("move", "?s - sled ?b ?a - cell", MOVED, None),
        ("feast", "?s - sled ?a ?b - cell", MOVED, None),
        ("put", "?c - cell ?k - crate", "(on ?k ?c)", None),
        ("place", "?c - cook ?k - crate ?p - cell", "(on ?k ?p) (not (holds ?c ?k))", None),
        ("grab", "?c - cook ?k - crate", "(holds ?c ?k)", None),
        ("wash", "?c - cook", "(busy ?c)", None),
        ("load-goat", "?k - crate ?c - cell", "(on ?k ?c)", None),
    ],
)
def test_an_action_is_fluent_only_where_each_role_is_sure(name, parameters, effects, phrase):
    action = f"(:action {name} :parameters ({parameters}) :effect (and {effects}))"
    derived = Wording(task_of(SITE + action)).action_phrase(name)
    assert derived == phrase if phrase else derived.startswith(f"{name.replace('-', ' ')} (")


@pytest.mark.parametrize("name", ["cargo", "notice", "carpet", "island"])
def test_a_word_is_not_split_by_chance(name):
    task = task_of(f"(:types car) (:predicates ({name} ?x))")
    assert Wording(task).predicate_phrase(name).endswith(f" {name}")


def test_chinese_names_the_kind_of_an_open_variable_once():
    task = task_of("(:types room) (:predicates (lit ?r)) (:action light :parameters (?r - room) :effect (lit ?r))")
    wording = Wording(replace(task, phrases=Phrasebook(language="zh")))
    assert wording.step(Step("light", ("?r",))) == "对某个room执行light"


def test_no_kind_is_called_object():
    task = task_of("(:types tool - obj) (:predicates (object ?x) (has ?x - obj))", "saw - tool", "(object saw)")
    text = build_prompt(task).system
    assert "Every tool is an obj." in text
    assert "is an object" not in text
