"""The prompt's text in passages, each of which knows the PDDL that it came from and the phrases that it uses."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from planloop.language.languages import Language
from planloop.planning.domain import Domain
from planloop.planning.expressions import TOTAL_COST
from planloop.planning.formulas import Parameter
from planloop.planning.locations import Location

PhraseKey: TypeAlias = tuple[str, str]
"""A phrasebook's table and a name in it, such as `("predicates", "on")`."""


@dataclass(frozen=True)
class Passage:
    """A clause, or the words between two clauses."""

    text: str
    source: Location | None = None
    phrases: tuple[PhraseKey, ...] = ()


def passages_of(text: str, clauses: Iterable[Passage], source: Location | None) -> tuple[Passage, ...]:
    """The text cut at its clauses, which are given in order. `source` is for whatever has no closer one."""
    found, done = [], 0
    for clause in clauses:
        # A sentence's first letter may have been made a capital.
        start = text.find(clause.text[1:], done + 1) - 1
        if start >= done:
            end = start + len(clause.text)
            found += [
                Passage(text[done:start], source),
                Passage(text[start:end], clause.source or source, clause.phrases),
            ]
            done = end
    return tuple(passage for passage in (*found, Passage(text[done:], source)) if passage.text)


def enumeration(language: Language, key: str, clauses: Sequence[str], *, inline: bool, **values: str) -> str:
    """A sentence that ends in these clauses, or a list of them where they would run into each other."""
    if inline or len(clauses) == 1:
        return language.sentence(language.say(key, clauses=language.clauses(clauses), **values))
    lead = language.say(key, clauses="", **values).rstrip(" ,：")
    return "\n".join([language.say("prompt.heading", title=lead), *(f"- {text}" for text in clauses)])


def phrases_in(domain: Domain, item: object) -> tuple[PhraseKey, ...]:
    """The predicates and functions in a condition, an effect or an amount. In its PDDL, each follows a bracket."""
    names = dict.fromkeys(re.findall(r"\((?!at (?:start|end|[\d.]+) \()([^\s()]+)", str(item)))
    tables = {"predicates": domain.predicates, "functions": domain.functions}
    names.pop(TOTAL_COST, None)  # Its words are the catalogue's.
    return tuple((table, name) for table, declared in tables.items() for name in names if name in declared)


def signatures(domain: Domain) -> dict[PhraseKey, tuple[Parameter, ...]]:
    """The parameters of each predicate, function and action."""
    actions = {name: action.parameters for name, action in domain.actions.items()}
    tables = {"predicates": domain.predicates, "functions": domain.functions, "actions": actions}
    return {(table, name): parameters for table, names in tables.items() for name, parameters in names.items()}
