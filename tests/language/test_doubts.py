"""What a model is told of an answer that was not read for sure."""

import pytest

import planloop
from tests.support.wording import sussman

UNREAD = "1. unstack C from A\n2. Put  *something* somewhere\n3. wiggle B"


@pytest.mark.parametrize("strategy", ["binary", "first-error", "all-errors", "slip", "cause"])
def test_unread_lines_are_quoted_with_the_form_to_use_and_no_advice(strategy):
    task = sussman()
    lines = planloop.feedback(task, planloop.read_plan(task, UNREAD), strategy, "words").splitlines()
    assert lines[:4] == [
        "I could not read these lines as steps:",
        '- "Put *something* somewhere"',
        '- "wiggle B"',
        "This is the form to use. An example only shows the wording:",
    ]
    assert lines[4] == '- put down block X, as in "put down A"'
    assert all(line.startswith("- ") for line in lines[4:-1])
    assert lines[-1].startswith("Write the whole plan again. Write [PLAN] on a line")


def test_a_doubtful_plan_gets_its_failure_as_it_was_read_and_nothing_that_search_found():
    task = sussman()
    told = planloop.feedback(task, planloop.read_plan(task, "1. pick up A (with C)"), "cause", "words")
    assert told.startswith('I may have misread this line:\n- "pick up A (with C)"\nAs I read your answer: Step 1')
    assert len(told.splitlines()) == 6


def test_an_unread_line_is_a_reading_failure_unless_an_earlier_step_fails():
    answers = iter([UNREAD, "1. pick up A\n2. wiggle B", "[PLAN]\n[PLAN END]"])
    run = planloop.refine(sussman(), lambda _: next(answers), "first-error", 3, save=False)
    assert [each.verdict.category for each in run.iterations] == ["unreadable", "precondition", "unreadable"]
    assert ['"wiggle B"' in each.feedback for each in run.iterations] == [True, True, False]


def test_the_lines_are_quoted_in_chinese_too():
    task = sussman('language = "zh"\n[actions]\npick-up = "拿起{0}"')
    told = planloop.feedback(task, planloop.read_plan(task, "1. 拿起B\n2. 拿起那个"), "first-error", "words")
    assert told.startswith("我无法把这一行读作一个步骤：\n- “拿起那个”\n请按以下格式书写，例子只用来说明措辞：\n- 拿起")
