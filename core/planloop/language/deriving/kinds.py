"""The noun for each kind of thing: its type, or in an untyped domain a static predicate such as `(ball ?b)`."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from planloop.language.deriving.lexicon import AGENTS, PLACES, PREPOSITIONS, SHORT_FORMS, is_adjective, pieces, words_of
from planloop.language.english import slot
from planloop.language.languages import Language, language_of
from planloop.planning.domain import Action
from planloop.planning.formulas import ROOT_TYPE, Atom, Parameter
from planloop.planning.task import Task
from planloop.structure import schema_of, structure_of


@dataclass(frozen=True)
class Argument:
    """One argument of an action, a predicate or a function. Its `noun` is "" if it may be any object."""

    position: int
    variable: str
    noun: str

    @property
    def slot(self) -> str:
        return slot(self.position)

    @property
    def labelled(self) -> str:
        """The slot after its noun, as in "truck {1}". An `either` type would be too long a label."""
        return self.slot if not self.noun or re.search(" or |或", self.noun) else spaced(self.noun, self.slot)

    @property
    def is_place(self) -> bool:
        return not PLACES.isdisjoint(self._words)

    @property
    def is_agent(self) -> bool:
        return not AGENTS.isdisjoint(self._words)

    def is_named_by(self, word: str) -> bool:
        return word in self.noun.split()

    @property
    def _words(self) -> list[str]:
        """The last word of its noun, and the words of its variable."""
        return [*self.noun.split()[-1:], *words_of(re.sub(r"\d+", "", self.variable))]


class Kinds:
    """The nouns of a task's types, variables and arguments."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.structure = structure_of(task)
        self.language: Language = language_of(task.phrases.language)

    def of_type(self, name: str) -> str:
        given = self.task.phrases.types.get(name, "").strip()
        return re.sub(r"^(an?|the) ", "", given) or self._type_nouns.get(name, name)

    def of_parameter(self, parameter: Parameter, action: Action | None = None) -> str:
        """The noun for a variable. For an untyped parameter of an `action`, it comes from a type predicate."""
        if action and (test := self.type_test(parameter, action)):
            return self.of_predicates[test.predicate]
        return self.language.listing(map(self.of_type, parameter.types), "or")

    def type_test(self, parameter: Parameter, action: Action) -> Atom | None:
        """The precondition, such as `(ball ?b)`, that the noun of an untyped parameter stands for."""
        if parameter.types != (ROOT_TYPE,):
            return None
        inferred = self.structure.types_of(schema_of(action), parameter.name)
        return next((Atom(name, (parameter.name,)) for name in inferred if name in self.of_predicates), None)

    @cached_property
    def of_predicates(self) -> Mapping[str, str]:
        """The noun of each type predicate that is named by one. No two kinds share a noun."""
        taken = {self.of_type(name) for name in (ROOT_TYPE, *self.task.domain.types)}
        nouns = {}
        for name in self.task.domain.predicates:
            if name in self.structure.type_predicates and (noun := self._noun_in(name)) and noun not in taken:
                nouns[name] = noun
                taken.add(noun)
        return nouns

    def arguments(self, parameters: Sequence[Parameter], action: Action | None = None) -> list[Argument]:
        nouns = [self.of_parameter(parameter, action) for parameter in parameters]
        return [
            Argument(position, parameter.name, "" if noun == self.of_type(ROOT_TYPE) else noun)
            for position, (parameter, noun) in enumerate(zip(parameters, nouns, strict=True))
        ]

    def arguments_of(self, predicate: str) -> list[Argument]:
        """An untyped argument gets the noun that all actions agree on, if they do."""
        found = []
        for each in self.arguments(self.task.domain.predicates[predicate]):
            inferred = filter(None, map(self.of_predicates.get, self.structure.types_at(predicate, each.position)))
            found.append(Argument(each.position, each.variable, each.noun or next(inferred, "")))
        return found

    def _noun_in(self, predicate: str) -> str | None:
        """The noun in the phrasebook's "{0} is a ball", or else in a name such as "ball" or "is-ball"."""
        if given := self.task.phrases.predicates.get(predicate):
            match = re.fullmatch(
                r"\{0\}(?: is an? ([^\W\d_]+(?: [^\W\d_]+)?)|是一[个辆架只块座]([^\W\d_]+))", given.strip()
            )
            return match[1] or match[2] if match else None
        words = [word for word in words_of(predicate) if word not in ("is", "a", "an")]
        return words[0] if len(words) == 1 and words[0] not in PREPOSITIONS and not is_adjective(words[0]) else None

    @cached_property
    def _type_nouns(self) -> Mapping[str, str]:
        """Types that would share a noun, as `loc` and `location` would, keep their names."""
        nouns = {
            name: " ".join(SHORT_FORMS.get(word, word) for word in pieces(name)) for name in self.task.domain.types
        }
        nouns[ROOT_TYPE] = self.language.say("words.object")
        uses = Counter(nouns.values())
        return {name: noun for name, noun in nouns.items() if uses[noun] == 1}


def spaced(noun: str, name: str) -> str:
    """A noun and a name. Chinese characters need no space after them."""
    return f"{noun}{'' if noun[-1] >= '⺀' else ' '}{name}"
