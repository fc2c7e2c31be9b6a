"""What a model is told of an answer that could not be read for sure: its own lines, and the form to use."""

import re
from collections.abc import Iterator

from planloop.language.answers import action_forms, answer_format
from planloop.language.english import on_one_line
from planloop.language.wording import Wording
from planloop.planning import Plan

_MOST_LINES = 10
_MOST_FORMS = 8
_LONGEST_QUOTE = 300


def quoted_doubts(wording: Wording, plan: Plan) -> Iterator[str]:
    """Each line that was not read, or not for sure, as it was written."""
    if plan.reading.doubts:
        yield wording.say("feedback.unsure-plan")
    for key, is_unread in (("unread-lines", True), ("unsure-lines", False)):
        texts = dict.fromkeys(each.text for each in plan.reading.lines if (each.kind == "unread") == is_unread)
        quotes = [wording.language.quoted(on_one_line(text, _LONGEST_QUOTE)) for text in texts]
        if quotes:
            yield wording.say(f"feedback.{key}", count=len(quotes))
            yield from (f"- {quote}" for quote in wording.language.capped(quotes, _MOST_LINES))


def form_to_use(wording: Wording, plan: Plan) -> Iterator[str]:
    """The forms of the actions that the doubtful lines come nearest to, and the request to write the plan again."""
    if names := _nearest_actions(wording, [each.text for each in plan.reading.lines]):
        yield wording.say("feedback.forms")
        yield from (form.text for form in action_forms(wording, names[:_MOST_FORMS]))
    yield wording.say("feedback.write-again", format=answer_format(wording))


def _nearest_actions(wording: Wording, lines: list[str]) -> list[str]:
    """The actions whose verb occurs first in each line. If a line has no such verb, any action may be meant."""
    phrases = wording.vocabulary.actions
    verbs = {name: {*_words(name)[:1], *_words(phrase)[:1]} for name, phrase in phrases.items()}
    nearest: dict[str, None] = {}
    for line in lines[:_MOST_LINES]:
        sharing = ([name for name in verbs if word in verbs[name]] for word in _words(line))
        nearest |= dict.fromkeys(next(filter(None, sharing), phrases))
    return list(nearest)


def _words(text: str) -> list[str]:
    return re.findall(r"[\u3400-\u9fff]|[^\W\d_]+", text.lower())
