"""What is wrong with a phrasebook for a task."""

import re
from collections.abc import Iterator, Mapping, Sized
from dataclasses import replace
from difflib import get_close_matches

from planloop.errors import InputError
from planloop.language.answers import example_step
from planloop.language.english import listing, slot, slots_in
from planloop.language.wording import Wording
from planloop.parsing import parse_phrasebook
from planloop.planning.task import Phrasebook, Task
from planloop.reading.reader import read_plan


def check_phrasebook(task: Task, text: str) -> tuple[str, ...]:
    """One sentence for each problem; none if the phrasebook can be used as it is."""
    try:
        phrases = parse_phrasebook(text)
    except InputError as error:
        return tuple(str(error).splitlines())
    if phrases == Phrasebook():
        return ("The phrasebook has no phrases.",)
    wording = Wording(replace(task, phrases=phrases))
    domain = task.domain
    parameters = {name: action.parameters for name, action in domain.actions.items()}
    return (
        *_entry_problems("predicate", phrases.predicates, domain.predicates, wording.vocabulary.predicates),
        *_entry_problems("function", phrases.functions, domain.functions, wording.vocabulary.functions),
        *_entry_problems("action", phrases.actions, parameters, wording.vocabulary.actions),
        *_shared_phrases("predicates", phrases.predicates, domain.predicates),
        *_shared_phrases("objects", phrases.objects, task.objects),
        *_misread_actions(wording),
    )


def _entry_problems(
    kind: str, given: Mapping[str, str], signatures: Mapping[str, Sized], in_force: Mapping[str, str]
) -> Iterator[str]:
    for name, phrase in given.items():
        if name not in signatures:
            near = get_close_matches(name, [known for known in signatures if known not in given], n=1)
            advice = f' Did you mean "{near[0]}"?' if near else ""
            yield f'The domain has no {kind} "{name}", so its phrase is ignored.{advice}'
            continue
        arity, used = len(signatures[name]), slots_in(phrase)
        allowed = set(map(slot, range(arity)))
        if beyond := [found for found in dict.fromkeys(re.findall(r"\{[^{}]*\}", phrase)) if found not in allowed]:
            limit = f"its last parameter is {slot(arity - 1)}" if arity else "it has no parameters"
            yield f'The phrase for the {kind} "{name}" uses {listing(beyond)}, but {limit}.'
        if phrase.strip() and (unused := sorted(slots_in(in_force[name]) - used)):
            yield f'The phrase for the {kind} "{name}" does not use {listing(map(slot, unused))}.'


def _shared_phrases(kind: str, given: Mapping[str, str], known: Mapping[str, object]) -> Iterator[str]:
    users: dict[str, list[str]] = {}
    for name, phrase in given.items():
        if name in known:
            users.setdefault(" ".join(phrase.lower().split()), []).append(f'"{name}"')
    yield from (f"The {kind} {listing(names)} have the same phrase." for names in users.values() if names[1:])


def _misread_actions(wording: Wording) -> Iterator[str]:
    for step in filter(None, (example_step(wording, name) for name in wording.task.domain.actions)):
        words = wording.step(step)
        read = read_plan(wording.task, f"1. {words}").steps
        if read != (step,):
            outcome = listing(map(str, read)) if read and all(each.action for each in read) else "no one action"
            yield f'The action "{step.action}" does not read back: "{words}" means {step}, but reads as {outcome}.'
