"""Phrasebooks that came with a bundled example: their translations, and whether one still fits the domain beside it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from planloop.bundled import BundledDomain, bundled_domains
from planloop.errors import InputError
from planloop.language.english import capped, listing
from planloop.language.passages import PhraseKey
from planloop.parsing import parse_domain, parse_phrasebook, phrasebook_text, with_language, with_phrase
from planloop.planning import Domain, LanguageCode, Parameter, Phrasebook, TaskSource

_MAX_NAMES = 4
_TABLES = ("objects", "types", "predicates", "functions", "actions")
_CHINESE = re.compile("[一-鿿]")


@dataclass(frozen=True)
class Misfit:
    """A phrasebook that seems meant for another domain. `emptied` is its text with only its language left."""

    domain_name: str
    message: str
    emptied: str


def translated(text: str, language: LanguageCode) -> str:
    """The phrasebook in that language, as far as it comes from a bundled one. Its owner's phrases stay as they are."""
    for example in bundled_domains().values():
        if text in (texts := _phrasebooks(example)).values() and language in texts:
            return texts[language]
    own = parse_phrasebook(text)
    texts = _phrasebooks(origin[0]) if (origin := _origin(_entries(own))) else {}
    if own.language in texts and language in texts:
        before, after = parse_phrasebook(texts[own.language]), parse_phrasebook(texts[language])
        for table in _TABLES:
            owns, old, new = (getattr(phrasebook, table) for phrasebook in (own, before, after))
            for name in old | new:
                if owns.get(name) == old.get(name):
                    text = with_phrase(text, table, name, new.get(name, ""))
    return with_language(text, language)


def untranslated(phrasebook: Phrasebook) -> list[str]:
    """The predicates, functions and actions whose phrases are in another script than the prompt around them."""
    wants_chinese = phrasebook.language == "zh"
    return [
        name for (_, name), phrase in _entries(phrasebook).items() if bool(_CHINESE.search(phrase)) != wants_chinese
    ]


def find_misfit(source: TaskSource) -> Misfit | None:
    """Says so if the phrasebook seems meant for another domain, as when one was pasted over an example's.

    If the domain keeps its name, and more than two thirds of the phrases still fit, it was only edited.
    """
    try:
        phrasebook = parse_phrasebook(source.phrases)
    except InputError:
        return None
    domain, entries = parse_domain(source.domain), _entries(phrasebook)
    if domain is None or not entries or not domain.actions:
        return None
    here = signatures(domain)
    example, home = _origin(entries) or (None, domain)
    there = signatures(home)
    unknown = [name for table, name in entries if (table, name) not in here]
    changed = [key[1] for key in entries if key in here and here[key] != there.get(key, here[key])]
    if home.name == domain.name and 3 * len(unknown + changed) < len(entries):
        return None
    whose = f"was written for the example {example.title}" if example else "seems meant for another domain"
    used = [f'"{name}"' for table, name in entries if (table, name) in here]
    harm = (
        f"Its words for {listing(capped(used, _MAX_NAMES))} may be untrue here."
        if used
        else "None of its phrases fits."
    )
    message = f'The phrasebook {whose}, and is still in use for "{domain.name}". {harm}'
    return Misfit(domain.name, message, phrasebook_text(Phrasebook(language=phrasebook.language)))


def _origin(entries: Mapping[PhraseKey, str]) -> tuple[BundledDomain, Domain] | None:
    """The example that most of these phrases come from."""
    for example in bundled_domains().values():
        if any(
            2 * len(entries.items() & _entries_in(text).items()) > len(entries)
            for text in _phrasebooks(example).values()
        ):
            domain = parse_domain(_first_source(example).domain)
            return (example, domain) if domain else None
    return None


def _first_source(example: BundledDomain) -> TaskSource:
    return next(iter(example.problems.values())).source


def _phrasebooks(example: BundledDomain) -> Mapping[str, str]:
    return {"en": _first_source(example).phrases, **example.translations}


@cache
def _entries_in(text: str) -> Mapping[PhraseKey, str]:
    return _entries(parse_phrasebook(text))


def _entries(phrasebook: Phrasebook) -> dict[PhraseKey, str]:
    tables = {"predicates": phrasebook.predicates, "functions": phrasebook.functions, "actions": phrasebook.actions}
    return {(table, name): phrase for table, phrases in tables.items() for name, phrase in phrases.items()}


def signatures(domain: Domain) -> dict[PhraseKey, tuple[Parameter, ...]]:
    actions = {name: action.parameters for name, action in domain.actions.items()}
    tables = {"predicates": domain.predicates, "functions": domain.functions, "actions": actions}
    return {(table, name): parameters for table, names in tables.items() for name, parameters in names.items()}
