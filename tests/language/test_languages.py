"""The catalogues, and prompts in Chinese."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

import planloop
from planloop.language import LANGUAGES, Wording, build_prompt, language_of
from planloop.language.chinese import negated
from planloop.language.drafting import phrasebook_in_force
from planloop.parsing import parse_goal, parse_phrasebook, phrasebook_text
from planloop.planning.plan import Step
from planloop.planning.task import Phrasebook
from tests.support.random_tasks import random_task
from tests.support.wording import bundled_names, first_problem, sussman

ENGLISH, CHINESE = language_of("en"), language_of("zh")


def placeholders(entry):
    text = entry if isinstance(entry, str) else entry["other"]
    return set(re.findall(r"\{(\w+)\}", text)) - {"count"}


def test_every_language_has_every_sentence_with_the_same_placeholders():
    expected = {key: placeholders(entry) for key, entry in ENGLISH.catalogue.items()}
    for language in LANGUAGES.values():
        assert {key: placeholders(entry) for key, entry in language.catalogue.items()} == expected


def test_every_sentence_that_the_code_names_is_in_the_catalogue():
    files = "|".join({key.partition(".")[0] for key in ENGLISH.catalogue})
    source = "".join(path.read_text("utf-8") for path in (Path(planloop.__file__).parent / "language").rglob("*.py"))
    named = set(re.findall(rf'"((?:{files})\.[\w-]*\w)"', source))
    assert len(named) > 50
    assert named <= ENGLISH.catalogue.keys()


def test_every_sentence_about_a_tasks_faults_is_in_the_catalogue():
    source = "".join(path.read_text("utf-8") for path in (Path(planloop.__file__).parent / "modelling").glob("*.py"))
    named = {f"modelling.{key}" for key in re.findall(r'say\(\w*\.?task, "([\w-]+)"', source)}
    assert len(named) > 50
    assert named <= ENGLISH.catalogue.keys()


def test_values_are_text_and_counts_choose_the_form():
    assert ENGLISH.say("words.value", term="{value} \\1", value=0.1 + 0.2) == "{value} \\1 is 0.3"
    assert [ENGLISH.say("words.steps", count=count) for count in (1, 2)] == ["1 step", "2 steps"]
    assert CHINESE.capped(list("甲乙丙丁"), 2) == ["甲", "乙", "另外2项"]


@pytest.mark.parametrize(
    ("clause", "opposite", "ended"),
    [
        ("{0}在{1}上", "{0}不在{1}上", "{0}已不在{1}上"),
        ("我的手是空的", "我的手不是空的", "我的手不再是空的"),
        ("{0}有钥匙", "{0}没有钥匙", "{0}不再有钥匙"),
        ("从{0}到{1}有一条路", "从{0}到{1}没有路", "从{0}到{1}不再有路"),
        ("{0}是直接放在{1}上的", "{0}不是直接放在{1}上的", "{0}不再是直接放在{1}上的"),
        ("{0}已送达", "{0}尚未送达", "“{0}已送达”不再成立"),
        ("{0}放在{1}的左边", "{0}没放在{1}的左边", "{0}不再放在{1}的左边"),
        ("{0}与{1}相邻", "{0}与{1}不相邻", "{0}与{1}不再相邻"),
        ("{0}上面没有积木", "{0}上面有积木", "{0}上面有积木"),
    ],
)
def test_a_chinese_clause_is_denied_at_its_verb(clause, opposite, ended):
    assert (negated(clause), negated(clause, ended=True)) == (opposite, ended)


@pytest.mark.parametrize(
    "clause",
    [
        "{0}拿着{1}",
        "{0}吃有毒的{1}",
        "{0}是红的或蓝的",
        "所有的门都是开的",
        "{0}现在很忙",
        "{0}的能量充足",
        "{0}在{1}有库存",
        "{0}在{1}的价格很高",
    ],
)
def test_a_chinese_clause_that_has_no_one_verb_is_denied_as_a_whole(clause):
    assert negated(clause) == f"“{clause}”不成立"


@pytest.mark.parametrize("name", bundled_names())
def test_a_bundled_domain_is_all_in_chinese(name):
    task = first_problem(name, language="zh")
    text = build_prompt(task, "words").text
    assert not re.search("[a-z]", text)
    assert "无解" in build_prompt(task, "pddl").system
    opposites = [Wording(task).vocabulary.opposite(predicate) for predicate in task.domain.predicates]
    assert not [phrase for phrase in opposites if phrase.startswith("“")]
    assert parse_phrasebook(phrasebook_text(phrasebook_in_force(task))).language == "zh"


def test_a_chinese_rule():
    rule = next(part for part in build_prompt(first_problem("gripper", language="zh")).parts if "move" in part.title)
    assert rule.sentences == (
        "我可以从房间X移动到房间Y，前提是：机器人在房间X。执行之后：机器人在房间Y，并且机器人已不在房间X。"
    )


@pytest.mark.parametrize(
    ("pddl", "words"),
    [
        (
            "(or (and (clear a) (holding b)) (handempty))",
            "或者（积木A的顶部是空闲的，并且积木B在我手中），或者我的手是空的",
        ),
        ("(not (exists (?x - block) (on ?x a)))", "对于每个积木X，积木X不在积木A上"),
        ("(not (= a b))", "积木A与积木B不是同一个对象"),
    ],
)
def test_chinese_conditions(pddl, words):
    task = first_problem("blocksworld", language="zh")
    assert Wording(task).formula(parse_goal(task, pddl)) == words


def test_a_name_with_no_chinese_phrase_gets_a_neutral_one():
    wording = Wording(sussman('language = "zh"\n[types]\nblock = "积木"'))
    assert wording.step(Step("stack", ("a", "b"))) == "对积木A和积木B执行stack"
    assert wording.formula(parse_goal(wording.task, "(not (on a b))")) == "从A到B的关系on不成立"


@pytest.mark.parametrize("seed", range(15))
def test_any_task_has_a_prompt_in_chinese(seed):
    text = build_prompt(replace(random_task(seed), phrases=Phrasebook(language="zh")), "words").text
    assert not set("?{}") & set(text)
    assert not re.search(r"\b(is|the|and|if|only)\b", text)
