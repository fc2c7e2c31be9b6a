from random import Random

import pytest

from planloop.planning.formulas import Atom
from planloop.planning.world import World
from planloop.structure import invariants_of
from tests.support.random_tasks import random_task, state_graph
from tests.support.recognition import blocks, bundled, written

PLACES = "(:requirements :adl) (:predicates (at ?x ?p) (road ?p ?q) (truck ?x) (place ?p) (box ?x))"
DRIVE = """(:action drive :parameters (?x ?p ?q) :precondition (and (truck ?x) (at ?x ?p) (place ?q))
           :effect (and (not (at ?x ?p)) (at ?x ?q)))"""
START = "(truck t) (box b) (place p) (place q) (at t p) (at b p)"


def fact(text):
    predicate, *args = text.split()
    return Atom(predicate, tuple(args))


def text(invariant):
    atoms = (part.atom(tuple(f"?{n}" for n in range(len(part.places))), "*") for part in invariant.parts)
    return f"{{{' '.join(map(str, atoms))}}}"


def groups(actions, init=START):
    found = invariants_of(written(f"{PLACES} {actions}", init, "(at t q)", "t b p q"))
    return {group.objects: group.exactly_one for group in found.groups if text(group.invariant) == "{(at ?0 *)}"}


def check_groups(task):
    found = invariants_of(task).groups
    for state in state_graph(task):
        for group in found:
            assert sum(each in group for each in state) in ((1,) if group.exactly_one else (0, 1)), group
    return len(found)


def test_blocks_world_has_its_three_invariants():
    found = invariants_of(blocks("ca b", "abc"))
    assert {text(group.invariant) for group in found.groups} == {
        "{(handempty) (holding *)}",
        "{(holding ?0) (on ?0 *) (ontable ?0)}",
        "{(clear ?0) (holding ?0) (on * ?0)}",
    }
    assert len(found.groups) == 7 and all(group.exactly_one for group in found.groups)
    assert found.exclusive(fact("on a b"), fact("clear b")) and not found.exclusive(fact("on a b"), fact("on b c"))


@pytest.mark.parametrize(
    ("wanted", "instead"),
    [("clear a", "on c a"), ("ontable c", "on c a"), ("on b a", "ontable b"), ("holding c", "on c a")],
)
def test_the_most_telling_fact_that_excludes_another_comes_first(wanted, instead):
    task = blocks("ca b", "abc")
    assert invariants_of(task).excluding(fact(wanted), World(task).state())[0] == fact(instead)


def test_a_group_needs_exactly_one_fact_at_the_start():
    assert groups(DRIVE) == {("t",): True, ("b",): True}
    assert groups(DRIVE, f"{START} (at t q)") == {("b",): True}


def test_an_action_spoils_only_the_groups_that_it_can_touch():
    copy = "(:action copy :parameters (?x ?p) :precondition (and (box ?x) (place ?p)) :effect (at ?x ?p))"
    burn = "(:action burn :parameters (?x ?p) :precondition (box ?x) :effect (not (at ?x ?p)))"
    assert groups(DRIVE + copy) == {("t",): True}
    assert groups(DRIVE + burn) == {("t",): True, ("b",): False}


def test_a_delete_balances_an_add_only_if_it_surely_removes_the_fact_that_holds():
    assert ("t",) not in groups(DRIVE.replace("(at ?x ?p) (place", "(place"))
    everywhere = DRIVE.replace("(at ?x ?p) (place", "(place").replace(
        "(not (at ?x ?p))", "(forall (?r) (not (at ?x ?r)))"
    )
    assert groups(everywhere)["t",]
    assert ("t",) not in groups(DRIVE.replace("(at ?x ?q)))", "(forall (?r) (at ?x ?r))))"))


@pytest.mark.parametrize(
    "names",
    [("gripper", "four-balls"), ("hanoi", "three-discs"), ("sokoban", "round-the-corner"), ("fuel", "just-enough")],
)
def test_the_groups_of_bundled_tasks_hold_in_every_state(names):
    assert check_groups(bundled(*names)) >= 3


@pytest.mark.slow
def test_the_groups_of_random_tasks_hold_in_every_state():
    assert sum(check_groups(random_task(seed)) for seed in range(150)) >= 5


def test_the_groups_of_random_token_games_hold_in_every_state():
    """Actions that mostly delete what they need come near to invariants, where a wrong proof would show."""
    atoms = [f"({name} {x} {y})" for name in "pq" for x in ("?a", "?b") for y in ("?a", "?b", "k")] + [
        "(r ?a)",
        "(r ?b)",
    ]
    facts = [f"({name} {x} {y})" for name in "pq" for x in "km" for y in "km"] + ["(r k)", "(r m)"]
    proved = 0
    for seed in range(200):
        chance, actions = Random(seed), ""
        for name in "uv":
            needs = chance.sample(atoms, chance.randint(1, 2))
            effects = [*(f"(not {atom})" for atom in needs), *chance.sample(atoms, chance.randint(1, len(needs)))]
            if chance.random() < 0.3:
                effects.append(f"(when {chance.choice(atoms)} {effects.pop(chance.randrange(len(effects)))})")
            actions += f"(:action {name} :parameters (?a ?b) :precondition (and {' '.join(needs)})"
            actions += f" :effect (and {' '.join(effects)}))"
        head = "(:requirements :adl) (:constants k) (:predicates (p ?x ?y) (q ?x ?y) (r ?x))"
        proved += check_groups(written(head + actions, " ".join(chance.sample(facts, 4)), "(r k)", "m"))
    assert proved >= 200


@pytest.mark.parametrize(
    ("leaves", "arrives", "holds"), [("start", "end", True), ("end", "end", False), ("end", "start", False)]
)
def test_a_durative_action_must_give_up_its_fact_when_it_needs_it(leaves, arrives, holds):
    """Otherwise a second step could start from the same place while the first is under way."""
    drive = f"""(:durative-action drive :parameters (?x ?p ?q) :duration (= ?duration 2)
        :condition (at start (at ?x ?p))
        :effect (and (at {leaves} (not (at ?x ?p))) (at {arrives} (at ?x ?q))))"""
    assert bool(groups(drive)) == holds
    assert not groups(drive, f"{START} (at 5 (at t q))")
