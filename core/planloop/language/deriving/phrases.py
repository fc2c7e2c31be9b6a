"""The phrases in force for a task: the phrasebook's where it has them, completed and kept distinct.

A name that the phrasebook lacks gets a fluent English phrase where one is safe, and otherwise a neutral one.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping

from planloop.language.deriving.actions import action_instruction
from planloop.language.deriving.kinds import Argument, Kinds
from planloop.language.deriving.names import pieces, words_of
from planloop.language.deriving.predicates import function_phrase, indefinite, predicate_clause
from planloop.language.english import SLOT, slot, slots_in
from planloop.language.languages import Language
from planloop.planning import ROOT_TYPE, TOTAL_COST, Parameter


def object_words(kinds: Kinds) -> dict[str, str]:
    """What each object is called. Two that the phrasebook calls "the box" become "the box a" and "the box b"."""
    task = kinds.task
    given = {name: " ".join(task.phrases.objects.get(name, "").split()) for name in task.objects}
    words = {name: given[name] or (name.upper() if len(name) == 1 else name) for name in given}
    if words.get("i") == "I":  # The prompt's speaker is "I" too.
        words["i"] = f"{kinds.of_type(next(iter(task.objects['i']), ROOT_TYPE))} I"
    shared = _alike_in_words(words)
    words |= {name: f"{words[name]} {name}" for name in shared if given[name]}
    while clashing := [name for name in _alike_in_words(words) if words[name].lower() != name.lower()]:
        words |= {name: name for name in clashing}
    return words


def _alike_in_words(words: Mapping[str, str]) -> list[str]:
    keys = {name: text.lower().removeprefix("the ") for name, text in words.items()}
    uses = Counter(keys.values())
    return [name for name, key in keys.items() if uses[key] > 1]


def action_phrases(kinds: Kinds) -> dict[str, str]:
    """Each action's template, which has a slot for every parameter."""
    task, language = kinds.task, kinds.language
    actions = task.domain.actions

    def listed(arguments: Iterable[Argument]) -> str:
        return ", ".join(each.labelled for each in arguments) if language.code == "en" else _listed(kinds, arguments)

    def completed(name: str, phrase: str) -> str:
        phrase = re.sub(r"^[A-Z](?=[a-z])", lambda capital: capital[0].lower(), phrase)
        if slots_in(phrase).issuperset(range(len(actions[name].parameters))):
            return phrase
        arguments = kinds.arguments(actions[name].parameters, actions[name])
        missing = [each for each in arguments if each.position not in slots_in(phrase)]
        return language.say("words.with", phrase=phrase, rest=listed(missing))

    def candidates(name: str) -> Iterator[str]:
        arguments = kinds.arguments(actions[name].parameters, actions[name])
        if language.code == "en" and (phrase := action_instruction(kinds.structure.schemas[name], arguments)):
            yield phrase
        key = "words.action" if arguments else "words.bare-action"
        # A name such as "move_seg_0_60_north" is no clearer in pieces.
        if language.code == "en" and len(pieces(name)) <= 4 and all(map(str.isalpha, pieces(name))):
            yield language.say(key, name=" ".join(pieces(name)), roles=listed(arguments))
        yield language.say(key, name=name, roles=listed(arguments))

    return _in_force(language, actions, task.phrases.actions, completed, candidates)


def predicate_phrases(kinds: Kinds) -> dict[str, str]:
    task, language = kinds.task, kinds.language
    predicates = task.domain.predicates

    def candidates(name: str) -> Iterator[str]:
        arguments = kinds.arguments_of(name)
        if language.code == "en" and name in kinds.of_predicates:
            yield f"{{0}} is {indefinite(kinds.of_predicates[name])}"
        if language.code == "en" and (phrase := predicate_clause(name, arguments, kinds.structure)):
            yield phrase
        if len(arguments) < 2:
            key = "words.property" if arguments else "words.flag"
        else:
            is_pair = len(arguments) == 2 and arguments[0].noun == arguments[1].noun
            key = "words.ordered-relation" if is_pair else "words.relation"
        yield language.say(key, name=name, roles=_listed(kinds, arguments))

    # `occupied` chooses before `not-occupied`, which must not read as its opposite: they are two separate facts.
    names = sorted(predicates, key=_is_negative)
    completed = _completer(kinds, predicates)
    phrases = _in_force(language, names, task.phrases.predicates, completed, candidates, language.negated)
    return {name: phrases[name] for name in predicates}


def function_phrases(kinds: Kinds) -> dict[str, str]:
    task, language = kinds.task, kinds.language
    functions = task.domain.functions

    def candidates(name: str) -> Iterator[str]:
        if name == TOTAL_COST:
            yield language.say("words.total-cost")
        arguments = kinds.arguments(functions[name])
        if language.code == "en" and (phrase := function_phrase(name, arguments)):
            yield phrase
        key = "words.function" if arguments else "words.constant-function"
        yield language.say(key, name=name, roles=_listed(kinds, arguments))

    return _in_force(language, functions, task.phrases.functions, _completer(kinds, functions), candidates)


def _is_negative(predicate: str) -> bool:
    return "not" in words_of(predicate)[:2]


def _listed(kinds: Kinds, arguments: Iterable[Argument]) -> str:
    return kinds.language.listing(each.labelled for each in arguments)


def _in_force(
    language: Language,
    names: Iterable[str],
    given: Mapping[str, str],
    completed: Callable[[str, str], str],
    candidates: Callable[[str], Iterator[str]],
    opposite: Callable[[str], str] = str,
) -> dict[str, str]:
    """A phrase for each name: the `given` one, `completed` with any missing slots, or else one of its `candidates`.

    The first candidate is taken that does not read like another name's phrase, or like the `opposite` of one. The last
    candidate spells out the name itself, so it never does.
    """

    def outlines(phrase: str) -> set[tuple[str, ...]]:
        return {_outline(phrase), _outline(opposite(phrase))}

    tidied = {name: " ".join(given.get(name, "").split()).rstrip(".。") for name in names}
    phrases = {name: completed(name, phrase) if phrase else "" for name, phrase in tidied.items()}
    taken = set().union(*map(outlines, filter(None, phrases.values())))
    for name in [name for name, phrase in phrases.items() if not phrase]:
        *fluent, neutral = candidates(name)
        phrases[name] = next((each for each in fluent if taken.isdisjoint(outlines(each))), neutral)
        taken |= outlines(phrases[name])
    return phrases


def _outline(phrase: str) -> tuple[str, ...]:
    """What is left of a phrase for a reader who skips articles and cannot see slot numbers."""
    return tuple(word for word in re.findall(r"[^\W_]+|\*", SLOT.sub(" * ", phrase.lower())) if word != "the")


def _completer(kinds: Kinds, signatures: Mapping[str, tuple[Parameter, ...]]) -> Callable[[str, str], str]:
    """A function that adds the missing slots to a phrase. One may stay out only if a single object fits it."""

    def completed(name: str, phrase: str) -> str:
        phrase = re.sub(r"^(The|My|An?|There|No|Nothing)(?= )", lambda word: word[0].lower(), phrase)
        used, parameters = slots_in(phrase), enumerate(signatures[name])
        missing = [i for i, each in parameters if i not in used and len(kinds.task.objects_of(each.types)) > 1]
        rest = kinds.language.listing(map(slot, missing))
        return kinds.language.say("words.for", phrase=phrase, rest=rest) if missing else phrase

    return completed
