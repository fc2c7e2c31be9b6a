"""A task beside a reference: proofs of "same", shortest witnesses, and the sentences."""

import json
from collections import deque
from dataclasses import replace
from random import Random

import pytest

import planloop
from planloop.cli import main
from planloop.modelling.comparison import compare
from planloop.planning.formulas import And, Atom, Not
from planloop.planning.world import World
from planloop.search import kairos
from tests.support.disguises import disguised
from tests.support.planted import Planted
from tests.support.random_tasks import random_task
from tests.support.recognition import AMPLE, DOMAINS, blocks, bundled, written

needs_kairos = pytest.mark.skipif(kairos.find_kairos() is None, reason="Kairos is not installed")

LIFT = """(define (domain lift) (:requirements :adl) (:types crate barrel - load)
  (:predicates (on ?x ?y - load) (clear ?x - load) (held ?x - load) (free))
  (:action take :parameters (?x ?y - load)
    :precondition (and (on ?x ?y) (clear ?x) (free))
    :effect (and (held ?x) (clear ?y) (not (on ?x ?y)) (not (clear ?x)) (not (free))))
  (:action put :parameters (?x ?y - load)
    :precondition (and (held ?x) (clear ?y))
    :effect (and (on ?x ?y) (clear ?x) (free) (not (held ?x)) (not (clear ?y)))))"""
YARD = """(define (problem yard) (:domain lift) (:objects a b - crate c - barrel)
  (:init (on a b) (clear a) (clear c) (free))
  (:goal (on a c)))"""
REFERENCE = planloop.parse_task(LIFT, YARD)


def edited(task, *changes):
    texts = [task.source.domain, task.source.problem]
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in "".join(texts)
        texts = [text.replace(old, new) for text in texts]
    return planloop.parse_task(*texts)


def tells_apart(witness, *tasks):
    results = [planloop.validate(task, witness) for task in tasks]
    return len({(result.feasible, result.valid) for result in results}) == 2


def test_a_missing_effect_is_named_with_its_line_and_a_shortest_witness():
    task = edited(REFERENCE, "(held ?x) (clear ?y) (not (on", "(held ?x) (not (on")
    found = planloop.compare(task, REFERENCE, AMPLE)
    assert (found.same, str(found.witness), found.works_in) == (False, "(take a b)\n(put a b)", "reference")
    assert found.summary == (
        "Your 'take' does not make (clear ?y) true (line 5). "
        "So these steps run in the reference, and fail in yours at step 2."
    )
    assert [(each.file, each.line) for each in found.differences] == [("domain", 5)]


@pytest.mark.parametrize(
    ("changes", "steps", "place", "sentence"),
    [
        (["(and (held ?x) (clear ?y))", "(clear ?y)"], 1, ("domain", 7), "Your 'put' does not need (held ?x)"),
        (["(clear c) ", ""], 2, ("problem", 2), "Your :init lacks (clear c)"),
        (["(on a c)", "(held a)"], 1, ("problem", 3), "Your goal does not need (on a c)"),
        (["(on a c)", "(on a b)"], 0, ("problem", 3), "Your goal needs (on a b) where the reference's needs (on a c)"),
        (["put :parameters (?x ?y - load", "put :parameters (?x ?y - crate"], 2, ("domain", 6), "In your 'put', ?y"),
        (["take :parameters (?x", "take :parameters (?z ?x"], 1, ("domain", 3), "You have (:action take ?z"),
        (["(:action put", "(:action wait) (:action put"], 1, ("domain", 6), "The reference has no action like your"),
        (["c - barrel", "c d - barrel", "(clear c)", "(clear c) (clear d)"], 2, ("problem", 1), "The reference has no"),
    ],
)
def test_each_kind_of_difference(changes, steps, place, sentence):
    task = edited(REFERENCE, *changes)
    found = compare(task, REFERENCE, AMPLE)
    assert found.same is False and len(found.witness) == steps and tells_apart(found.witness, task, REFERENCE)
    assert found.summary.startswith(sentence) and (found.differences[0].file, found.differences[0].line) == place


def test_the_difference_that_the_witness_shows_comes_before_a_harmless_one():
    harmless = "(and (held ?x) (clear ?y))", "(and (held ?x) (clear ?y) (not (free)))"
    found = compare(edited(REFERENCE, *harmless, "(clear c) ", ""), REFERENCE, AMPLE)
    assert [each.file for each in found.differences] == ["problem", "domain"]


def test_a_goal_that_names_the_missing_fact_is_not_blamed_for_a_step():
    found = compare(edited(REFERENCE, "(clear a) ", "", "(on a c)", "(and (on a c) (clear a))"), REFERENCE, AMPLE)
    assert found.summary.startswith("Your :init lacks (clear a) (line 2). So this step runs in the reference")
    assert [each.line for each in found.differences] == [2, 3]


@pytest.mark.parametrize(
    "changes",
    [
        ["(and (held ?x) (clear ?y))", "(and (held ?x) (clear ?y) (not (free)) (not (= ?x ?y)))"],
        ["(on a c)", "(and (on a c) (clear b) (free))"],
        ["(on a c)", "(not (imply (free) (not (on a c))))"],
        ["put :parameters (?x ?y", "put :parameters (?y ?x"],
        ["(on ?x ?y)", "(on ?y ?x)", "(on a b)", "(on b a)", "(on a c)", "(on c a)"],
        ["(free))\n  (:action take", "(free) (tired))\n  (:action take", "(not (free))", "(not (free)) (tired)"],
        ["take", "grab", "clear", "uncovered", "(held ?x) (uncovered ?y))", "(held ?x) (uncovered ?y) (not (free)))"],
    ],
    ids=["redundant conditions", "implied goals", "other logic", "parameters", "arguments", "an idle fact", "renamed"],
)
def test_what_changes_no_behaviour_is_no_difference(changes):
    found = compare(edited(REFERENCE, *changes), REFERENCE, AMPLE)
    assert (found.same, found.witness, found.differences) == (True, None, ())


def test_a_redundant_precondition_is_proved_so_where_the_states_are_too_many_to_list():
    reference = blocks("abcd efgh ijkl", "lkjihgfedcba")
    action = reference.domain.actions["unstack"]
    lying = Not(Atom("ontable", (action.parameters[0].name,)))
    careful = replace(action, precondition=And((action.precondition, lying)))
    task = replace(reference, domain=replace(reference.domain, actions=reference.domain.actions | {"unstack": careful}))
    assert compare(task, reference, repeatable=True).same is True


def test_a_shared_name_means_the_same_even_where_swapping_two_would_fit():
    assert compare(blocks("a b", "ab"), blocks("a b", "ba"), AMPLE).same is False


@pytest.mark.parametrize("domain", sorted(path.name for path in DOMAINS.iterdir() if path.is_dir()))
def test_other_names_and_another_order_are_no_difference(domain):
    reference = bundled(domain, "04-*") if domain != "courier" else bundled(domain, "03-*")
    found = compare(disguised(reference, 1), reference, AMPLE)
    assert found.summary == "Yours is the same as the reference, under other names."
    assert found.matched.keys() >= reference.objects.keys()


def test_rings_that_look_alike_from_every_place_are_still_matched():
    def rings(names, sizes):
        roads, rest = [], list(names)
        for size in sizes:
            ring, rest = rest[:size], rest[size:]
            roads += (f"(road {a} {b})" for a, b in zip(ring, ring[1:] + ring[:1], strict=True))
        action = "(:action go :parameters (?a ?b) :precondition (road ?a ?b) :effect (moved))"
        return written(f"(:predicates (road ?a ?b) (moved)) {action}", " ".join(roads), "(moved)", " ".join(names))

    reference = rings("abcdefghijkl", (3, 3, 6))
    assert compare(rings("mnopqrstuvwx", (6, 3, 3)), reference, AMPLE).same is True
    assert compare(rings("mnopqrstuvwx", (6, 6)), reference, AMPLE).same is not True


def test_the_witness_is_in_the_names_of_the_task():
    task = edited(REFERENCE, "take", "grab", "clear", "bare", "(held ?x) (bare ?y) (not (on", "(held ?x) (not (on")
    found = compare(task, REFERENCE, AMPLE)
    assert str(found.witness) == "(grab a b)\n(put a b)" and found.matched == {"take": "grab", "clear": "bare"}
    assert found.summary.endswith("This takes your grab for its take.")


def test_several_mistakes_under_other_variables_still_give_a_witness():
    slips = (
        "(clear ?x) (free))\n",
        "(clear ?y))\n",
        "(and (on ?x ?y) (clear ?x) (free)",
        "(and (on ?y ?x) (clear ?x) (free)",
    )
    task = edited(REFERENCE, *slips, "?x", "?top", "?y", "?base", "take", "ta-ke")
    assert compare(task, REFERENCE, AMPLE).same is False


def test_tasks_that_have_little_in_common_are_not_called_different_on_a_guess():
    found = compare(bundled("gripper", "one-ball"), bundled("hanoi", "two-discs"), AMPLE)
    assert (found.same, found.witness) == (None, None) and found.differences


def test_other_costs_are_listed_but_prove_nothing():
    def toll(price):
        domain = f"""(:requirements :action-costs) (:predicates (there)) (:functions (total-cost))
            (:action go :effect (and (there) (increase (total-cost) {price})))"""
        return written(domain, "", "(there)", metric="(:metric minimize (total-cost))")

    found = compare(toll(2), toll(3), AMPLE)
    assert found.same is None and "(increase (total-cost) 2) where" in found.differences[0].summary


@needs_kairos
@pytest.mark.parametrize(
    ("names", "changes"),
    [
        (("haulage", "too-heavy"), ["(decrease (cargo ?truck) (weight ?crate))", ""]),
        (("haulage", "one-crate"), ["(>= (fuel ?truck) (distance ?from ?to))", ""]),
        (("bakery", "one-loaf"), ["(over all (hot ?oven))", ""]),
        (("bakery", "one-loaf"), ["(at end (kneaded ?loaf))", ""]),
        (("bakery", "one-loaf"), ["(= ?duration 10)", "(= ?duration 12)"]),
        (("bakery", "one-loaf"), ["(at start (not (mixed ?loaf)))", ""]),
    ],
)
def test_a_plan_tells_numeric_and_timed_tasks_apart(names, changes):
    reference = bundled(*names)
    task = edited(reference, *changes)
    found = compare(task, reference, AMPLE)
    assert found.same is False and tells_apart(found.witness, task, reference)
    assert found.summary.startswith(found.differences[0].summary)


def mutant(task, random):
    """One condition, effect or initial fact is left out."""
    action = random.choice(list(task.domain.actions.values()))

    def but_one(items):
        return tuple(random.sample(items, max(len(items) - 1, 0)))

    if random.random() < 0.2:
        return replace(task, problem=replace(task.problem, init=but_one(task.problem.init)))
    if random.random() < 0.5:
        action = replace(action, precondition=And(but_one(getattr(action.precondition, "parts", ()))))
    else:
        action = replace(action, effects=but_one(action.effects))
    return replace(task, domain=replace(task.domain, actions=task.domain.actions | {action.name: action}))


def shortest_disagreement(tasks):
    """By breadth-first search over pairs of states. None if there is none."""
    start = tuple(World(task).state() for task in tasks)
    waiting, depth, found = deque([start]), {start: 0}, []
    while waiting:
        states = waiting.popleft()
        worlds = [World(task, state) for task, state in zip(tasks, states, strict=True)]
        if len({world.holds(world.task.goal) for world in worlds}) == 2:
            found.append(depth[states])
        ours, theirs = (set(world.applicable_steps()) for world in worlds)
        found += [depth[states] + 1] * (ours != theirs)
        for step in ours & theirs:
            after = tuple(
                state.after(World(task, state).apply(step)) for task, state in zip(tasks, states, strict=True)
            )
            if after not in depth:
                depth[after] = depth[states] + 1
                waiting.append(after)
    return min(found, default=None)


@pytest.mark.slow
def test_random_mutants_get_the_verdict_and_the_length_that_brute_force_gives():
    verdicts = []
    for seed in (seed for seed in range(200) if random_task(seed).problem.metric is None):
        tasks = mutant(random_task(seed), Random(seed)), random_task(seed)
        found, length = compare(*tasks, repeatable=True), shortest_disagreement(tasks)
        assert (found.same, None if found.witness is None else len(found.witness)) == (length is None, length), seed
        verdicts.append(found.same)
    assert min(verdicts.count(True), verdicts.count(False)) >= 25


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(24))
def test_a_task_that_rejects_a_plan_of_the_reference_is_never_the_same(seed):
    planted = Planted(seed)
    reference = planted.task(planted.reached_goal())
    assert compare(disguised(reference, seed), reference, 1, repeatable=True).same is not False
    plan, random = planloop.read_plan(reference, planted.plan), Random(seed)
    for task in (mutant(reference, random) for _ in range(10)):
        if tells_apart(plan, task, reference):
            found = compare(task, reference, 0.3, repeatable=True)
            assert found.same is None or tells_apart(found.witness, task, reference)
            break


def test_the_sentences_follow_the_phrasebook():
    task = planloop.parse_task(LIFT, YARD.replace("(clear c) ", ""), 'language = "zh"')
    assert compare(task, REFERENCE, AMPLE).summary.startswith("你的 :init 缺少 (clear c)（第 2 行）。因此")


def test_the_command(tmp_path, capsys):
    for name, text in {"d": LIFT, "p": YARD, "mine": YARD.replace("(clear c) ", "")}.items():
        (tmp_path / name).write_text(text)
    domain, problem, mine = (str(tmp_path / name) for name in ("d", "p", "mine"))
    assert main(["compare", domain, problem, domain, problem]) == 0
    assert capsys.readouterr().out == "Yours is the same as the reference.\n"
    assert main(["compare", domain, mine, domain, problem]) == 1
    assert f"  2. (put a c)\n\nWhere the texts differ:\n  {mine}:2: Your :init lacks" in capsys.readouterr().out
    assert main(["compare", domain, mine, domain, problem, "--json"]) == 1
    data = json.loads(capsys.readouterr().out)
    assert (data["same"], data["witness"], data["differences"][0]["line"]) == (False, ["(take a b)", "(put a c)"], 2)
    assert main(["compare", domain, problem, domain, str(tmp_path / "none")]) == 2
