"""What the variables of a rule are called, and phrases with those names filled in."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, count, islice
from typing import NamedTuple

from planloop.language.deriving.kinds import spaced
from planloop.language.english import fill, with_article
from planloop.language.vocabulary import Vocabulary
from planloop.planning.domain import Action
from planloop.planning.formulas import Parameter, is_variable
from planloop.planning.task import supertypes


class VariableName(NamedTuple):
    """What a variable is called at first and later: "a truck" and "the truck", or "block X" and "X"."""

    noun: str
    first: str
    later: str


class Scope:
    """A task's vocabulary, and the names of the variables that are in reach. Naming more gives a new scope."""

    def __init__(self, vocabulary: Vocabulary, names: Mapping[str, VariableName] = {}, letters_used: int = 0) -> None:
        self.vocabulary, self.language = vocabulary, vocabulary.language
        self.names, self._letters_used = names, letters_used
        self._has_articles = self.language.code == "en"

    def with_nouns(self, parameters: Sequence[Parameter], action: Action) -> Scope:
        """A parameter goes by its noun if no other has that noun, and otherwise by a letter."""
        nouns = {each.name: self.vocabulary.kinds.of_parameter(each, action) for each in parameters}
        uses, names = Counter(nouns.values()), dict(self.names)
        for name, noun in nouns.items():
            if self._has_articles and uses[noun] == 1 and f"the {noun}" not in self.vocabulary.taken:
                names[name] = VariableName(noun, with_article(noun), f"the {noun}")
        others = [each for each in parameters if each.name not in names]
        return Scope(self.vocabulary, names, self._letters_used).with_letters(others, action)

    def with_letters(self, variables: Sequence[Parameter], action: Action | None = None) -> Scope:
        labels = chain("XYZWVUTSRQPNMLKJ", (f"X{number}" for number in count(1)))
        free = (label for label in labels if label.lower() not in self.vocabulary.taken)
        names = dict(self.names)
        for variable, letter in zip(variables, islice(free, self._letters_used, None), strict=False):
            noun = self.vocabulary.kinds.of_parameter(variable, action)
            first = spaced(noun, letter)
            names[variable.name] = VariableName(noun, first, letter if self._has_articles else first)
        return Scope(self.vocabulary, names, self._letters_used + len(variables))

    def calling(self, name: str, words: str, noun: str = "") -> Scope:
        return Scope(self.vocabulary, {**self.names, name: VariableName(noun, words, words)}, self._letters_used)

    def introduced(self, variables: Iterable[Parameter]) -> list[str]:
        return [self.names[variable.name].first for variable in variables]

    def fill(self, phrase: str, terms: Sequence[str], *, first: bool = False) -> str:
        """The phrase with its terms filled in. "truck {0}" and "a truck" make "a truck", not "truck a truck"."""
        values = []
        for position, term in enumerate(terms):
            if name := self.names.get(term):
                values.append(name.first if first else name.later)
                if name.noun and name.noun in values[-1]:
                    phrase = self._without_noun(phrase, position, name.noun)
            elif is_variable(term):
                values.append(self.language.say("words.something"))
            else:
                values.append(self.vocabulary.objects.get(term, term))
        return fill(phrase, values)

    def instruct(self, action: str, terms: Sequence[str], *, first: bool = False) -> str:
        """An action's phrase, filled in. In English its first word stays even if it is a noun, as in "paint {0}"."""
        phrase = self.vocabulary.actions[action]
        parts = phrase.split(" ", 1) if self._has_articles else [phrase]
        return " ".join(self.fill(part, terms, first=first) for part in parts)

    def _without_noun(self, phrase: str, position: int, noun: str) -> str:
        """Drops this noun, or that of a broader type, from before a slot."""
        domain, noun_of = self.vocabulary.task.domain, self.vocabulary.kinds.of_type
        types = supertypes(domain, [name for name in domain.types if noun_of(name) == noun][-1:])
        for candidate in sorted({noun, *map(noun_of, types)}, key=lambda words: (-len(words), words)):
            before = re.escape(spaced(candidate, ""))
            phrase = re.sub(rf"(?:\bthe )?(?<![A-Za-z\d_-]){before}(?=\{{{position}\}})", "", phrase)
        return phrase
