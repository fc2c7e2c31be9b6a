"""The phrases in force for one task, and what the variables of a rule are called."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, islice

from planloop.language.deriving import Kinds, action_phrases, function_phrases, object_words, predicate_phrases
from planloop.language.deriving.kinds import spaced
from planloop.language.english import fill, with_article
from planloop.planning import Task, is_variable, supertypes

_LETTERS = "XYZWVUTSRQPNMLKJ"


@dataclass(frozen=True)
class VariableName:
    """What a variable is called when it is first mentioned, and after that."""

    noun: str
    first: str
    later: str


@dataclass(frozen=True)
class Scope:
    """The variables in reach: "a truck" and then "the truck", or "block X" and then "X".

    `taken` has the words that no variable may be called, such as "x" where an object has that name, or "the table"
    where a phrase speaks of it. In a language without `articles`, a variable is always a noun with a letter.
    """

    taken: Container[str]
    articles: bool
    names: Mapping[str, VariableName] = field(default_factory=dict)
    letters_used: int = 0

    def with_parameters(self, nouns: Mapping[str, str]) -> "Scope":
        """A variable goes by its noun if no other has that noun, and otherwise by a letter."""
        uses = Counter(nouns.values())
        single = {
            name: VariableName(noun, with_article(noun), f"the {noun}")
            for name, noun in nouns.items()
            if self.articles and uses[noun] == 1 and f"the {noun}" not in self.taken
        }
        scope = replace(self, names={**self.names, **single})
        return scope.with_letters([(name, noun) for name, noun in nouns.items() if name not in single])

    def with_letters(self, variables: Sequence[tuple[str, str]]) -> "Scope":
        letters = islice((label for label in _labels() if label.lower() not in self.taken), self.letters_used, None)
        fresh = {
            name: VariableName(noun, spaced(noun, letter), letter if self.articles else spaced(noun, letter))
            for (name, noun), letter in zip(variables, letters, strict=False)
        }
        return replace(self, names={**self.names, **fresh}, letters_used=self.letters_used + len(variables))

    def calling(self, name: str, noun: str, words: str) -> "Scope":
        return replace(self, names={**self.names, name: VariableName(noun, words, words)})

    def verbatim(self, names: Sequence[str]) -> "Scope":
        """The scope in which these variables stand for themselves."""
        return replace(self, names={name: VariableName("", name, name) for name in names})


def _labels() -> Iterator[str]:
    yield from _LETTERS
    yield from (f"X{number}" for number in count(1))


class Vocabulary:
    """The words for each object, predicate, action and function of a task, derived when first needed."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.kinds = Kinds(task)
        self.language = self.kinds.language

    @cached_property
    def objects(self) -> Mapping[str, str]:
        return object_words(self.kinds)

    @cached_property
    def predicates(self) -> Mapping[str, str]:
        return predicate_phrases(self.kinds)

    @cached_property
    def actions(self) -> Mapping[str, str]:
        return action_phrases(self.kinds)

    @cached_property
    def functions(self) -> Mapping[str, str]:
        return function_phrases(self.kinds)

    @cached_property
    def scope(self) -> Scope:
        """The scope with no variables. It knows the words that objects, and phrases such as "the table", have taken."""
        phrases = (*self.predicates.values(), *self.functions.values())
        # This finds "the table" in "{0} is on the table", but not "the fuel" in "the fuel of {0}".
        pattern = r"\bthe \w+(?! (?:of|from|in|on|for) \S*\s?\{)\b"
        fixed = {found for phrase in phrases for found in re.findall(pattern, phrase)}
        names = {words.lower() for words in self.objects.values()}
        letters = {found[0] for words in names if (found := re.search(r"(?<![a-z\d])[a-z]$", words))}
        return Scope(fixed | names | letters | {"the object"}, articles=self.language.code == "en")

    def opposite(self, predicate: str, ended: bool = False) -> str:
        """A predicate's phrase with "not", or with "no longer" if it has just `ended`.

        Where that is another predicate's phrase, as with `clean` and `not-clean`, it begins "it is not true that".
        """
        phrase, language = self.predicates[predicate], self.language
        clashes = language.negated(phrase) in self._predicate_phrases
        return language.denied_whole(phrase, ended) if clashes else language.negated(phrase, ended)

    def say(self, phrase: str, terms: Sequence[str], scope: Scope, *, first: bool = False) -> str:
        """The phrase with its terms filled in. "truck {0}" and "a truck" make "a truck", not "truck a truck"."""
        values = []
        for position, term in enumerate(terms):
            name = scope.names.get(term)
            if name is None:
                values.append(
                    self.language.say("words.something") if is_variable(term) else self.objects.get(term, term)
                )
                continue
            values.append(name.first if first else name.later)
            if name.noun and name.noun in values[-1]:
                phrase = self._without_noun(phrase, position, name.noun)
        return fill(phrase, values)

    def instruct(self, action: str, terms: Sequence[str], scope: Scope, *, first: bool = False) -> str:
        """An action's phrase, filled in. In English its first word stays even if it is a noun, as in "paint {0}"."""
        phrase = self.actions[action]
        if self.language.code != "en":
            return self.say(phrase, terms, scope, first=first)
        verb, space, rest = phrase.partition(" ")
        return self.say(verb, terms, scope, first=first) + space + self.say(rest, terms, scope, first=first)

    def _without_noun(self, phrase: str, position: int, noun: str) -> str:
        """Drops this noun, or that of a broader type, from before a slot."""
        general = self._broader_nouns.get(noun, {noun})
        for candidate in sorted(general, key=lambda words: (-len(words), words)):
            before = re.escape(spaced(candidate, ""))
            phrase = re.sub(rf"(?:\bthe )?(?<![A-Za-z\d_-]){before}(?=\{{{position}\}})", "", phrase)
        return phrase

    @cached_property
    def _predicate_phrases(self) -> frozenset[str]:
        return frozenset(self.predicates.values())

    @cached_property
    def _broader_nouns(self) -> Mapping[str, set[str]]:
        domain, noun = self.task.domain, self.kinds.of_type
        return {noun(name): set(map(noun, supertypes(domain, [name]))) for name in domain.types}
