"""Which picture a task gets, and what every picture promises."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from planloop.pictures import draw_causal_links, draw_goal, draw_state, draw_trace
from planloop.planning.state import State
from planloop.planning.task import Phrasebook
from planloop.planning.world import World
from tests.support.pictures import DOMAINS, KINDS, bundled, film_of, positions, run, task_from, texts, walk, words

every_domain = pytest.mark.parametrize("domain", KINDS)


@every_domain
def test_every_problem_gets_its_picture_in_frames_of_one_size(domain):
    for path in (DOMAINS / domain / "problems").iterdir():
        task = bundled(domain, path.name[:2])
        result = walk(task, 25)
        film = film_of(task, result)
        assert len(film) == len(result.states)
        assert film.kind == KINDS[domain]
        roots = [ElementTree.fromstring(frame) for frame in film]
        assert len({root.get("viewBox") for root in roots}) == 1
        assert all(root.get("role") == "img" and root.get("aria-label") for root in roots)
        assert len({frozenset(positions(frame)) for frame in film}) == 1
        assert domain == "market" or words(draw_goal(task))


@every_domain
def test_the_choice_does_not_depend_on_names(domain):
    task = bundled(domain, "01")
    names = {*task.objects, *task.domain.predicates, *task.domain.actions, *task.domain.types, *task.domain.functions}
    secret = {name: f"q{number}z" for number, name in enumerate(sorted(names - {"total-cost"}, reverse=True))}
    renamed = task_from(
        *(re.sub(r"[\w-]+", lambda m: secret.get(m[0], m[0]), text) for text in texts(domain, "01")[:2])
    )
    assert film_of(renamed, walk(renamed, 10)).kind == KINDS[domain]


@pytest.mark.parametrize(("domain", "predicate"), [("blocksworld", "on"), ("hanoi", "on"), ("logistics", "at")])
def test_the_choice_does_not_depend_on_the_order_of_arguments(domain, predicate):
    pair = rf"\({predicate} ([?\w-]+(?: - \w+)?) ([?\w-]+(?: - \w+)?)\)"
    task = task_from(*(re.sub(pair, rf"({predicate} \2 \1)", text) for text in texts(domain, "02")[:2]))
    original = bundled(domain, "02")
    assert task.goal != original.goal
    assert positions(draw_state(task, World(task).state())).keys() == (
        positions(draw_state(original, World(original).state())).keys()
    )
    assert film_of(task, walk(task, 10)).kind == KINDS[domain]


@every_domain
def test_any_set_of_facts_can_be_drawn(domain):
    task = bundled(domain)
    states = list(walk(task, 12).states)
    everything = frozenset().union(*(state.facts for state in states))
    # Sokoban's player has no name, so several of them can be drawn truthfully. Vehicles have labels for the rest.
    kinds = ("grid",) if domain == "sokoban" else ("boxes", "vehicles")
    assert draw_trace(task, [states[0], State(everything)]).kind in kinds
    for fact in sorted(everything):
        if fact.predicate not in task.static_predicates:
            assert words(draw_state(task, State(states[0].facts ^ {fact})))
    assert words(draw_state(task, State(frozenset())))


def test_a_domain_that_loses_a_fact_is_not_drawn_as_if_it_held():
    domain, problem, _ = texts("blocksworld")
    task = task_from(domain.replace("(holding ?x) (clear ?y)\n", "(holding ?x)\n"), problem)
    film = film_of(task, run(task, "unstack c a"))
    assert film.kind == "towers" and "A is not clear" in words(film[1])


@pytest.mark.parametrize(
    ("domain", "effect"),
    [
        ("blocksworld", "(not (clear ?x))"),
        ("blocksworld", "(not (ontable ?x))"),
        ("logistics", "(not (in ?package ?truck))"),
        ("fuel", "(not (loaded ?parcel))"),
    ],
)
def test_a_domain_keeps_its_picture_when_a_slip_breaks_an_invariant(domain, effect):
    source, problem, _ = texts(domain, "01")
    assert effect in source
    task = task_from(source.replace(effect, "", 1), problem)
    assert draw_trace(task, [World(task).state()]).kind == KINDS[domain]


def test_an_impossible_goal_is_drawn_with_the_fact_that_contradicts_the_rest_in_words():
    assert {"x on top of y means (on x y).", "is on block A"} <= set(words(draw_goal(bundled("blocksworld", "09"))))


def test_a_goal_without_a_plain_fact_has_no_picture():
    domain, problem, _ = texts("blocksworld")
    assert draw_goal(task_from(domain, problem.replace("(:goal (and", "(:goal (or"))) is None


@every_domain
def test_phrases_stay_text(domain):
    task = bundled(domain)
    nasty = '<script>"&\x01\\N}->'
    task = replace(task, phrases=Phrasebook(objects={name: f"{nasty}{name}" for name in task.objects}))
    result = walk(task, 5)
    film = film_of(task, result)
    for picture in filter(None, (*film, draw_goal(task), draw_causal_links(task, result))):
        assert not any(
            each.tag.endswith("script") or "id" in each.attrib for each in ElementTree.fromstring(picture).iter()
        )
    assert "&lt;script&gt;" in film[-1]


def test_threads_draw_the_same_picture():
    task = bundled("elevator", "04")
    result = walk(task, 20)
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: tuple(film_of(task, result)), range(8)))) == 1
