"""The phrases in force for a task: the phrasebook's where it has them, completed and kept distinct.

A name that the phrasebook lacks gets a fluent English phrase where one is safe, and otherwise a neutral one.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from planloop.language.deriving.actions import action_instruction
from planloop.language.deriving.kinds import Argument, Kinds
from planloop.language.deriving.lexicon import pieces, words_of
from planloop.language.deriving.predicates import function_phrase, indefinite, predicate_clause
from planloop.language.english import SLOT, slot, slots_in
from planloop.planning.expressions import TOTAL_COST
from planloop.planning.formulas import ROOT_TYPE, Parameter
from planloop.planning.task import Task


class Vocabulary:
    """The words for each object, predicate, action and function of a task, worked out when first needed."""

    def __init__(self, task: Task) -> None:
        self.task, self.kinds = task, Kinds(task)
        self.language = self.kinds.language
        self._is_english = self.language.code == "en"

    @cached_property
    def objects(self) -> Mapping[str, str]:
        """Two objects that the phrasebook calls "the box" become "the box a" and "the box b"."""
        task = self.task
        given = {name: " ".join(task.phrases.objects.get(name, "").split()) for name in task.objects}
        words = {name: given[name] or (name.upper() if len(name) == 1 else name) for name in given}
        if words.get("i") == "I":  # The prompt's speaker is "I" too.
            words["i"] = f"{self.kinds.of_type(next(iter(task.objects['i']), ROOT_TYPE))} I"
        words |= {name: f"{words[name]} {name}" for name in _alike_in_words(words) if given[name]}
        while clashing := [name for name in _alike_in_words(words) if words[name].lower() != name.lower()]:
            words |= {name: name for name in clashing}
        return words

    @cached_property
    def actions(self) -> Mapping[str, str]:
        """Each action's template, which has a slot for every parameter."""
        return _distinct(self.task.domain.actions, self.task.phrases.actions, self._action_phrases)

    @cached_property
    def predicates(self) -> Mapping[str, str]:
        declared = self.task.domain.predicates
        # `occupied` chooses before `not-occupied`, which must not read as its opposite: they are two separate facts.
        names = sorted(declared, key=lambda name: "not" in words_of(name)[:2])
        phrases = _distinct(names, self.task.phrases.predicates, self._predicate_phrases, self.language.negated)
        return {name: phrases[name] for name in declared}

    @cached_property
    def functions(self) -> Mapping[str, str]:
        return _distinct(self.task.domain.functions, self.task.phrases.functions, self._function_phrases)

    @cached_property
    def taken(self) -> set[str]:
        """What no variable may be called: "x" where an object has that name, "the table" where a phrase has it."""
        phrases = (*self.predicates.values(), *self.functions.values())
        # This finds "the table" in "{0} is on the table", but not "the fuel" in "the fuel of {0}".
        pattern = r"\bthe \w+(?! (?:of|from|in|on|for) \S*\s?\{)\b"
        fixed = {found for phrase in phrases for found in re.findall(pattern, phrase)}
        names = {words.lower() for words in self.objects.values()}
        letters = {found[0] for words in names if (found := re.search(r"(?<![a-z\d])[a-z]$", words))}
        return fixed | names | letters | {"the object"}

    def opposite(self, predicate: str, ended: bool = False) -> str:
        """A predicate's phrase with "not", or with "no longer" if it has just `ended`.

        Where that is another predicate's phrase, as with `clean` and `not-clean`, it begins "it is not true that".
        """
        phrase, language = self.predicates[predicate], self.language
        clashes = language.negated(phrase) in self._all_predicate_phrases
        return language.denied_whole(phrase, ended) if clashes else language.negated(phrase, ended)

    @cached_property
    def _all_predicate_phrases(self) -> frozenset[str]:
        return frozenset(self.predicates.values())

    def _action_phrases(self, name: str, given: str) -> Iterator[str]:
        """The templates to choose from, best first: the `given` one, a fluent one, and neutral ones."""
        action, say = self.task.domain.actions[name], self.language.say
        arguments = self.kinds.arguments(action.parameters, action)
        labels = [each.labelled for each in arguments if each.position not in slots_in(given)]
        roles = ", ".join(labels) if self._is_english else self.language.listing(labels)
        if given:
            phrase = re.sub(r"^[A-Z](?=[a-z])", lambda capital: capital[0].lower(), given)
            yield say("words.with", phrase=phrase, rest=roles) if roles else phrase
        if self._is_english and (fluent := action_instruction(self.kinds.structure.schemas[name], arguments)):
            yield fluent
        key = "words.action" if arguments else "words.bare-action"
        # A name such as "move_seg_0_60_north" is no clearer in pieces.
        if self._is_english and len(pieces(name)) <= 4 and all(map(str.isalpha, pieces(name))):
            yield say(key, name=" ".join(pieces(name)), roles=roles)
        yield say(key, name=name, roles=roles)

    def _predicate_phrases(self, name: str, given: str) -> Iterator[str]:
        if given:
            yield self._completed(given, self.task.domain.predicates[name])
        arguments = self.kinds.arguments_of(name)
        if self._is_english and name in self.kinds.of_predicates:
            yield f"{{0}} is {indefinite(self.kinds.of_predicates[name])}"
        if self._is_english and (fluent := predicate_clause(name, arguments, self.kinds.structure)):
            yield fluent
        if len(arguments) < 2:
            yield self._neutral("property" if arguments else "flag", name, arguments)
        else:
            is_pair = len(arguments) == 2 and arguments[0].noun == arguments[1].noun
            yield self._neutral("ordered-relation" if is_pair else "relation", name, arguments)

    def _function_phrases(self, name: str, given: str) -> Iterator[str]:
        parameters = self.task.domain.functions[name]
        if given:
            yield self._completed(given, parameters)
        if name == TOTAL_COST:
            yield self.language.say("words.total-cost")
        arguments = self.kinds.arguments(parameters)
        if self._is_english and (fluent := function_phrase(name, arguments)):
            yield fluent
        yield self._neutral("function" if arguments else "constant-function", name, arguments)

    def _neutral(self, key: str, name: str, arguments: Iterable[Argument]) -> str:
        return self.language.say(f"words.{key}", name=name, roles=self.language.listing(a.labelled for a in arguments))

    def _completed(self, phrase: str, parameters: Sequence[Parameter]) -> str:
        """The phrase with the slots that it lacks. One may stay out only if a single object fits it."""
        phrase = re.sub(r"^(The|My|An?|There|No|Nothing)(?= )", lambda word: word[0].lower(), phrase)
        needed = {place for place, each in enumerate(parameters) if len(self.task.objects_of(each.types)) > 1}
        rest = self.language.listing(map(slot, sorted(needed - slots_in(phrase))))
        return self.language.say("words.for", phrase=phrase, rest=rest) if rest else phrase


def _alike_in_words(words: Mapping[str, str]) -> list[str]:
    keys = {name: text.lower().removeprefix("the ") for name, text in words.items()}
    uses = Counter(keys.values())
    return [name for name, key in keys.items() if uses[key] > 1]


def _distinct(
    names: Iterable[str],
    phrasebook: Mapping[str, str],
    choices: Callable[[str, str], Iterator[str]],
    opposite: Callable[[str], str] = str,
) -> dict[str, str]:
    """A phrase for each name. Its `choices` begin with the phrasebook's, if it has one, and that is always taken.

    Any other name gets its first choice that does not read like another's phrase, or like the `opposite` of one. The
    last choice spells out the name itself, so it never does.
    """

    def outlines(phrase: str) -> set[tuple[str, ...]]:
        return {_outline(phrase), _outline(opposite(phrase))}

    given = {name: " ".join(phrasebook.get(name, "").split()).rstrip(".。") for name in names}
    phrases = {name: phrase and next(choices(name, phrase)) for name, phrase in given.items()}
    taken = set().union(*map(outlines, filter(None, phrases.values())))
    for name in [name for name, phrase in given.items() if not phrase]:
        *fluent, neutral = choices(name, "")
        phrases[name] = next((each for each in fluent if taken.isdisjoint(outlines(each))), neutral)
        taken |= outlines(phrases[name])
    return phrases


def _outline(phrase: str) -> tuple[str, ...]:
    """What is left of a phrase for a reader who skips articles and cannot see slot numbers."""
    return tuple(word for word in re.findall(r"[^\W_]+|\*", SLOT.sub(" * ", phrase.lower())) if word != "the")
