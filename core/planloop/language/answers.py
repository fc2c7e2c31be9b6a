"""How a plan is written as an answer: what the prompt asks for, and what a model is told if that was not clear."""

import re
from collections.abc import Iterable, Iterator

from planloop.language.english import on_one_line
from planloop.language.passages import Passage
from planloop.language.wording import Wording
from planloop.planning.expressions import bracketed
from planloop.planning.plan import Plan, Step

_MOST_LINES = 10
_MOST_FORMS = 8
_LONGEST_QUOTE = 300


def answer_format(wording: Wording) -> str:
    """The request for the markers and for one step to a line."""
    say, form = wording.say, "words" if wording.style == "words" else "pddl"
    if wording.task.temporal:
        steps = [say("prompt.format-timed", step=say(f"prompt.step-{form}")), say(f"prompt.timed-{form}")]
    else:
        steps = [say(f"prompt.format-{form}")]
    return wording.language.paragraph([say("prompt.format-markers"), *steps])


def answers_without_steps(wording: Wording) -> str:
    say = wording.say
    return say("prompt.format-no-plan", answer=say("prompt.no-plan"), empty=say("prompt.no-steps"))


def action_forms(wording: Wording, names: Iterable[str]) -> Iterator[Passage]:
    """A line for each of these actions: its template, and the same with objects filled in."""
    for name in names:
        action = wording.task.domain.actions[name]
        variables = [parameter.name for parameter in action.parameters]
        text = bracketed(name, *variables)
        if wording.style == "words":
            text = wording.scope.with_letters(action.parameters, action).instruct(name, variables, first=True)
        if variables and (example := example_step(wording, name)):
            text = wording.say("prompt.form-with-example", form=text, example=wording.step(example))
        yield Passage(f"- {text}", wording.task.locations.find(name), (("actions", name),))


def example_step(wording: Wording, name: str) -> Step | None:
    """The action on the first objects that fit, all different if they can be. It knows nothing of the state."""
    structure = wording.vocabulary.kinds.structure
    schema = structure.schemas[name]
    args: list[str] = []
    for parameter in schema.action.parameters:
        if not (fitting := structure.objects_for(schema, parameter.name)):
            return None
        args.append(next((each for each in fitting if each not in args), fitting[0]))
    return Step(name, tuple(args))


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
