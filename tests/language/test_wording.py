import gc
import weakref
from dataclasses import replace
from itertools import product
from random import Random

import pytest

from planloop.errors import InputError
from planloop.language import STYLES, Wording, wording_of
from planloop.parsing import parse_goal
from planloop.planning.formulas import And, Atom, Exists, Forall, Imply, Not, Or, Parameter
from planloop.planning.plan import Step
from planloop.planning.state import State
from planloop.planning.task import Phrasebook
from planloop.planning.world import World
from tests.support.wording import first_problem, sussman, task_of


@pytest.mark.parametrize(
    ("pddl", "words"),
    [
        ("(not (clear a))", "A is not clear"),
        ("(not (= a b))", "A is not the same as B"),
        ("(or (clear a) (holding a))", "either A is clear or I am holding A"),
        ("(not (or (clear a) (holding a)))", "A is not clear and I am not holding A"),
        ("(or (and (clear a) (clear b)) (handempty))", "either (A is clear and B is clear) or my hand is empty"),
        ("(imply (clear a) (on a b))", "if A is clear, then A is on B"),
        ("(forall (?x - block) (clear ?x))", "every block is clear"),
        ("(not (exists (?x - block) (on ?x a)))", "no block is on A"),
        ("(exists (?x - block) (not (clear ?x)))", "some block is not clear"),
        ("(exists (?x - block) (not (holding ?x)))", "there is a block X such that I am not holding X"),
        ("(forall (?x - block) (exists (?y - block) (on ?x ?y)))", "for every block X, X is on some block"),
    ],
)
def test_conditions(pddl, words):
    task = sussman()
    assert Wording(task).formula(parse_goal(task, pddl)) == words


def test_conditions_that_read_alike_mean_the_same():
    task = task_of("(:types block) (:predicates (red ?x - block) (on ?x ?y - block))", "a b - block")
    facts = [Atom("red", (x,)) for x in "ab"] + [Atom("on", pair) for pair in product("ab", repeat=2)]
    choices = product((False, True), repeat=len(facts))
    worlds = [World(task, State(frozenset(f for f, true in zip(facts, row, strict=True) if true))) for row in choices]
    random, wording = Random(1), Wording(task)

    def formula(depth, terms):
        kind = random.choice([Atom, Not, And, Or, Imply, Exists, Forall]) if depth else Atom
        if kind is Atom:
            return random.choice([Atom("red", (terms[-1],)), Atom("on", (terms[-1], terms[-2]))])
        if kind in (Exists, Forall):
            name = random.choice(["?x", "?y"])
            return kind((Parameter(name, ("block",)),), formula(depth - 1, [*terms, name]))
        parts = [formula(depth - 1, terms) for _ in range(2)]
        return Not(parts[0]) if kind is Not else Imply(*parts) if kind is Imply else kind(tuple(parts))

    readings = {}
    for _ in range(4000):
        each = formula(random.randint(1, 3), ["a", "b"])
        readings.setdefault(wording.formula(each), set()).add(each)
    shared = {text: formulas for text, formulas in readings.items() if len(formulas) > 1}
    assert len(shared) > 50
    for text, formulas in shared.items():
        assert len({tuple(world.holds(each) for world in worlds) for each in formulas}) == 1, text


def test_the_styles():
    task = sussman('[objects]\na = "the red block"')
    said = [(w.object("a"), w.fact(Atom("clear", ("a",))), w.step(Step("pick-up", ("a",)))) for w in _all(task)]
    assert said == [
        ("the red block", "the red block is clear", "pick up the red block"),
        ("a", "(clear a)", "(pick-up a)"),
        ("a", "the red block is clear (clear a)", "(pick-up a)"),
    ]
    with pytest.raises(InputError, match="words, pddl, both"):
        Wording(task, "prose")


def _all(task):
    return [Wording(task, style) for style in STYLES]


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (Step("", text="dance"), "dance"),
        (Step("fly", ("a",)), "(fly a)"),
        (Step("stack", ("a",)), "(stack a)"),
        (Step("stack", ("a", "zed")), "stack A on zed"),
        (Step("unstack", ("a", "?y")), "unstack A from some block"),
    ],
)
def test_malformed_and_open_steps(step, words):
    assert Wording(sussman()).step(step) == words


def test_phrases_are_plain_text():
    phrases = Phrasebook(objects={"a": "{1} \\1"}, actions={"stack": "put {0} {0.__class__} {} {9} on {1}"})
    step = Wording(replace(sussman(), phrases=phrases)).step(Step("stack", ("a", "b")))
    assert step == "put {1} \\1 {0.__class__} {} {9} on B"


def test_a_phrase_written_as_a_sentence_fits_inside_one():
    wording = Wording(sussman('[predicates]\nhandempty = "The claw is open."\n[actions]\npick-up = "Grab {0}."'))
    assert (wording.predicate_phrase("handempty"), wording.action_phrase("pick-up")) == ("the claw is open", "grab {0}")


@pytest.mark.parametrize("given", [{"a": "the box", "b": "The Box"}, {"a": "B"}, {"a": "x", "b": "x", "c": "x a"}])
def test_no_two_objects_share_their_words(given):
    wording = Wording(replace(sussman(), phrases=Phrasebook(objects=given)))
    assert len({wording.object(name).lower() for name in "abc"}) == 3


def test_an_object_called_i_is_not_the_speaker():
    assert Wording(task_of("(:types block) (:predicates (p))", "i - block")).object("i") == "block I"


def test_an_omitted_parameter_is_appended():
    phrases = Phrasebook(actions={"drive": "drive {0} from {1} to {2}", "fly": "fly {0} to {2}"})
    wording = Wording(replace(first_problem("logistics"), phrases=phrases))
    assert wording.action_phrase("drive") == "drive {0} from {1} to {2} (city {3})"
    assert wording.action_phrase("fly") == "fly {0} to {2} (airport {1})"


def test_a_derived_phrase_gives_way_to_the_phrasebook():
    wording = Wording(sussman('[actions]\nput-down = "pick up {0}"'))
    assert wording.action_phrase("pick-up") == "pick up (block {0})"


def test_wordings_are_shared_but_tasks_are_not_kept_for_ever():
    task = sussman()
    assert wording_of(task) is wording_of(task)
    watched, others = weakref.ref(task), [replace(task) for _ in range(100)]
    del task
    for other in others:
        wording_of(other)
    gc.collect()
    assert watched() is None
