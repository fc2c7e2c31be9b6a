from dataclasses import replace

import pytest

from planloop.errors import InputError
from planloop.parsing import check, parse_phrasebook, phrasebook_text, with_language, with_phrase
from planloop.planning.task import Phrasebook, TaskSource
from tests.support.pddl import DOMAIN, task_of

TEXT = '[objects]\ndesk = "Ann\'s lamp"\n\n[actions]\nwalk = "walk from {0} to {1}"\n'
PHRASES = Phrasebook(objects={"desk": "Ann's lamp"}, actions={"walk": "walk from {0} to {1}"})


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        TEXT.replace('= "', "= “").replace('"\n', "”\n"),
        TEXT.replace(" = ", "\u00a0=\u00a0"),
        TEXT.replace("[actions]\nwalk", "[Actions]\nWALK"),
        f"Here it is:\n```toml\n{TEXT}```\nEnjoy!",
    ],
)
def test_phrasebooks_as_people_save_them(text):
    assert parse_phrasebook(text, "p.toml") == task_of(phrases=text).phrases == PHRASES


def test_a_phrasebook_reads_back():
    phrases = Phrasebook(objects={"a.b": 'the "big" \\ “one”\n\x7f', "é": "🙂"}, types={"room": "chamber"})
    assert parse_phrasebook(phrasebook_text(phrases), "p.toml") == phrases
    assert phrasebook_text(PHRASES) == TEXT


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('light = "light {0} in {2}"', "6:1: error: 'light' has 2 arguments, so '{2}' stands for nothing"),
        ('light = "light {0}"', "6:1: warning: The phrase for 'light' leaves out {1}"),
        ("light = 3", "6:1: error: The phrase for 'light' must be text"),
        ("light = light it", "6:9: error: This is not valid TOML"),
        ('WALK = "go {0} {1}"', "6:1: error: 'walk' has two phrases"),
        ("[predicate]", "6:2: error: A phrasebook has no table 'predicate'. Did you mean 'predicates'?"),
    ],
)
def test_diagnostics(line, expected):
    (diagnostic,) = check(TaskSource(DOMAIN, "", TEXT + line))
    assert str(diagnostic).startswith("phrases.toml:" + expected)


def test_names_that_the_task_lacks_are_ignored():
    assert task_of(phrases=TEXT + 'fly = "fly {7}"').warnings == ()


def test_every_faulty_line_is_reported():
    with pytest.raises(InputError) as raised:
        parse_phrasebook('[objects]\na = red\nb = "blue"\nc: "green"\nb = "black"\n', "p.toml")
    assert [diagnostic.line for diagnostic in raised.value.diagnostics] == [2, 4, 5]


@pytest.mark.parametrize("line", ['language = "zh"', 'Language = "zh-CN"', "language＝“中文”", "language = 'Chinese'"])
def test_the_language_is_a_setting(line):
    task = task_of(phrases=f'{line}\n[actions]\nwalk = "从｛0｝走到{{1}}"')
    assert (task.phrases.language, task.phrases.actions, task.warnings) == ("zh", {"walk": "从{0}走到{1}"}, ())
    assert parse_phrasebook(phrasebook_text(task.phrases)) == task.phrases


def test_an_unknown_language_is_refused_and_a_missing_one_is_not_guessed():
    with pytest.raises(InputError, match="2:1: error: There is no language 'fr'"):
        parse_phrasebook('\nlanguage = "fr"')
    task = task_of(phrases='[actions]\nwalk = "从{0}走到{1}"')
    assert task.phrases.language == "en"
    assert 'language = "zh"' in str(task.warnings[0])


def test_an_edit_keeps_the_rest_of_the_text():
    text = '# Mine.\n[Actions]\nWALK = "go {0} {1}"  # stiff\n\n[objects]\ndesk = "the desk"\n'
    assert with_phrase(text, "actions", "walk", 'run "from" {0} to {1}') == text.replace(
        '"go {0} {1}"', r'"run \"from\" {0} to {1}"'
    )
    assert "WALK" not in with_phrase(text, "actions", "walk", " ")
    edited = with_language(with_phrase(text, "predicates", "a.b", "{0}亮着"), "zh")
    assert edited.count("# ") == 2
    assert parse_phrasebook(edited) == replace(parse_phrasebook(text), predicates={"a.b": "{0}亮着"}, language="zh")


@pytest.mark.parametrize("text", ["", TEXT.replace('= "', "= “").replace('"\n', "”\n"), f"Here:\n```toml\n{TEXT}```"])
def test_any_phrasebook_that_reads_can_be_edited(text):
    edited = parse_phrasebook(with_phrase(text, "predicates", "lit", "{0} shines"))
    assert edited == replace(parse_phrasebook(text), predicates={"lit": "{0} shines"})
