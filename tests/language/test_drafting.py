from dataclasses import replace
from random import Random

import pytest

from planloop.language import build_prompt
from planloop.language.drafting import draft_request, phrasebook_in_force, read_draft
from planloop.parsing import parse_phrasebook, phrasebook_text
from planloop.reading import check_phrasebook
from tests.support.wording import bundled_names, first_problem, sussman

DRAFT = '[predicates]\nclear = "nothing is on {0}"\n\n[actions]\npick-up = "lift {0}"\n'


def test_the_request_holds_the_domain_and_the_wording_to_improve():
    system, user = draft_request(sussman())
    assert (system.role, user.role) == ("system", "user")
    assert "(:action unstack" in user.content
    assert 'unstack = "unstack {0} from {1}"' in user.content


@pytest.mark.parametrize(
    "answer",
    [
        DRAFT,
        f"Sure! Here it is:\n```toml\n{DRAFT}```\nI hope that [this] helps.",
        f"Here it is:\n{DRAFT}\nNote that clear = nothing on top.\nx = y in PDDL.",
        f'<think>[actions]\nstack = "no"</think>{DRAFT}'.replace("\n", "\r\n"),
        DRAFT.replace("lift", "grab") + "On second thoughts:\n" + DRAFT,
        'clear = "nothing is on {0}",\npick-up = "lift {0}",',
    ],
)
def test_the_toml_is_taken_out_of_the_reply(answer):
    assert read_draft(sussman(), answer) == DRAFT


def test_a_reply_with_no_toml_is_kept_and_fails_the_check():
    draft = read_draft(sussman(), "I cannot help with that.")
    assert draft == "I cannot help with that."
    assert "TOML" in check_phrasebook(sussman(), draft)[0]


@pytest.mark.parametrize("phrases", [True, False])
@pytest.mark.parametrize("name", bundled_names())
def test_the_wording_in_force_passes_the_check_and_gives_the_same_prompt(name, phrases):
    task = first_problem(name, phrases=phrases)
    text = phrasebook_text(phrasebook_in_force(task))
    assert check_phrasebook(task, text) == ()
    assert build_prompt(replace(task, phrases=parse_phrasebook(text))) == build_prompt(task)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "has no phrases"),
        ('[actions]\nstack = "stack {0}"', 'the action "stack" does not use {1}'),
        ('[predicates]\non = "{1} is covered"', 'the predicate "on" does not use {0}'),
        ('[predicates]\nclear = "{0} is clear of {1}"', "uses {1}, but its last parameter is {0}"),
        ('[predicates]\nclear = "{0} is clear of {x}"', "uses {x}, but its last parameter is {0}"),
        ('[actions]\npickup = "lift {0}"', 'no action "pickup", so its phrase is ignored. Did you mean "pick-up"?'),
        ('[predicates]\nclear = "{0} is free"\nontable = "{0} is free"', '"clear" and "ontable" have the same phrase'),
        ('[objects]\na = "the box"\nb = "the box"', '"a" and "b" have the same phrase'),
        ('[actions]\nstack = "move {0} to {1}"\nunstack = "move {0} to {1}"', "does not read back"),
    ],
)
def test_problems_are_named(text, problem):
    assert any(problem in found for found in check_phrasebook(sussman(), text))


def test_a_mangled_reply_never_raises():
    task, random = sussman(), Random(3)
    text = phrasebook_text(phrasebook_in_force(task))
    for _ in range(150):
        characters = list(text)
        for _ in range(3):
            characters[random.randrange(len(characters))] = random.choice(["", *'{}[]"=\n01\\('])
        problems = check_phrasebook(task, read_draft(task, "".join(characters)))
        assert all(isinstance(problem, str) and problem for problem in problems)
