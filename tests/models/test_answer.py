"""However a stream is divided, the same answer comes out."""

import json
import random

import pytest

from planloop.models import Request
from planloop.models.stream import PartialAnswer
from tests.support.mock_server import event


def assemble(content, seed, cut=None):
    generator, events = random.Random(seed), []
    while content:
        size = generator.randint(1, 12)
        events.append(event({"content": content[:size]}))
        content = content[size:]
    body, size = b"".join([*events, event({}, "stop")]), generator.randint(1, 200)
    answer = PartialAnswer(Request((), cut=cut))
    list(answer.read(body[start : start + size] for start in range(0, len(body), size)))
    return answer


@pytest.mark.parametrize(
    ("content", "text", "reasoning"),
    [
        (" a\nb ", " a\nb ", ""),
        ("<th", "<th", ""),
        ("\n<think>x\ny</think>\n\na\n", "a\n", "x\ny"),
        ("<think>never\nclosed", "", "never\nclosed"),
        ("x\n</think>a", "a", "x"),
        ("<thought>x</thought>\na", "a", "x"),
        ("<thought>never closed", "", "never closed"),
        ("<think>x</thought>y</think>a", "a", "x</thought>y"),
        ("a <think> b", "a <think> b", ""),
    ],
)
def test_text_and_reasoning(content, text, reasoning):
    for seed in range(50):
        answer = assemble(content, seed)
        assert (answer.text, answer.reasoning) == (text, reasoning)


def test_cut_sees_each_line_once_and_no_reasoning():
    for seed in range(50):
        seen = []

        def cut(text, seen=seen):
            seen.append(text)
            return "stop" in text

        answer = assemble("<think>stop\n</think>\na\n\nstop\nb\nc\n", seed, cut)
        assert seen == ["a\n", "a\n\n", "a\n\nstop\n"]
        assert (answer.text, answer.reasoning, answer.finish) == ("a\n\nstop\n", "stop", "cut")


def test_no_part_of_an_opening_tag_shows_in_the_live_text():
    answer = PartialAnswer(Request(()))
    body = [*(event({"content": letter}) for letter in " <think>x</think>ab"), event({}, "stop")]
    assert {answer.text for _ in answer.read(body)} == {"", "a", "ab"}


def test_an_unstreamed_reply_is_not_cut_inside_reasoning_that_has_only_a_closing_tag():
    answer = PartialAnswer(Request((), cut=lambda text: "stop" in text))
    list(answer.read([json.dumps({"choices": [{"message": {"content": "stop\n</think>a\nstop\nb"}}]}).encode()]))
    assert (answer.text, answer.reasoning, answer.finish) == ("a\nstop\n", "stop", "cut")
