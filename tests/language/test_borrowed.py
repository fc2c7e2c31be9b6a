"""An example's phrasebook beside other PDDL."""

from dataclasses import replace

import pytest

from planloop.bundled import bundled_examples, bundled_source
from planloop.language.borrowed import find_misfit, translated, untranslated
from planloop.parsing import parse_phrasebook, with_phrase
from planloop.planning.task import Phrasebook

BLOCKS, HANOI = bundled_source("blocksworld/03-sussman"), bundled_source("hanoi/01-two-discs")


def test_every_example_fits_its_own_phrasebooks():
    assert not [name for name, example in bundled_examples().items() if find_misfit(example.source)]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_another_domain_is_noticed_before_its_problem_is_pasted(language):
    phrases = with_phrase(translated(BLOCKS.phrases, language), "actions", "stack", "pile {0} on {1}")
    misfit = find_misfit(replace(BLOCKS, domain=HANOI.domain, phrases=phrases))
    assert 'written for the example Blocksworld, and is still in use for "hanoi"' in misfit.message
    assert 'Its words for "on" and "clear" may be untrue' in misfit.message
    assert parse_phrasebook(misfit.emptied) == Phrasebook(language=language)


def test_the_same_names_with_other_parameters_are_noticed():
    pasted = """(define (domain hanoi) (:predicates (clear ?x) (on ?x ?y) (smaller ?peg ?disc))
      (:action move :parameters (?from ?to ?disc) :effect (on ?disc ?to)))"""
    assert "Tower of Hanoi" in find_misfit(replace(HANOI, domain=pasted)).message


@pytest.mark.parametrize(
    "domain",
    [
        BLOCKS.domain.replace("put-down", "drop"),
        BLOCKS.domain.replace("(clear ?y))", ")"),
        BLOCKS.domain[: len(BLOCKS.domain) // 2],
        "",
    ],
    ids=["renamed", "edited", "half-typed", "empty"],
)
def test_editing_an_example_draws_no_notice(domain):
    assert find_misfit(replace(BLOCKS, domain=domain)) is None


def test_a_users_own_phrasebook_is_noticed_when_it_names_little_of_the_domain():
    assert "another domain" in find_misfit(replace(BLOCKS, phrases='[actions]\nsail = "sail to {0}"')).message
    assert find_misfit(replace(BLOCKS, phrases='[actions]\nstack = "pile {0} on {1}"')) is None


def test_a_bundled_phrasebook_has_a_twin_and_any_other_keeps_its_phrases():
    chinese = translated(BLOCKS.phrases, "zh")
    assert parse_phrasebook(chinese).actions["pick-up"] == "拿起{0}"
    assert translated(chinese, "en") == BLOCKS.phrases
    own = parse_phrasebook(translated('[actions]\nstack = "叠{0}{1}"', "zh"))
    assert own == Phrasebook(actions={"stack": "叠{0}{1}"}, language="zh")


def test_a_changed_phrasebook_is_translated_but_for_its_changes_and_back():
    own = "# Mine.\n" + with_phrase(BLOCKS.phrases, "predicates", "handempty", "the claw is open")
    chinese = translated(own, "zh")
    assert (untranslated(parse_phrasebook(chinese)), "# Mine." in chinese) == (["handempty"], True)
    assert parse_phrasebook(translated(chinese, "en")) == parse_phrasebook(own)
