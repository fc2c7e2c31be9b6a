"""Phrasebooks that came with a bundled example: their translations, and whether one still fits the domain beside it."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from planloop.bundled import BundledDomain, bundled_domains
from planloop.errors import InputError
from planloop.language.english import capped, listing
from planloop.language.passages import PhraseKey, signatures
from planloop.parsing import parse_domain, parse_phrasebook, phrasebook_text, with_language, with_phrase
from planloop.planning.task import LanguageCode, Phrasebook, TaskSource

_MAX_NAMES = 4
_CHINESE = re.compile("[一-鿿]")


class Misfit(NamedTuple):
    """A phrasebook that seems meant for another domain. `emptied` is its text with only its language left."""

    domain_name: str
    message: str
    emptied: str


def translated(text: str, language: LanguageCode) -> str:
    """The phrasebook in that language, as far as it comes from a bundled one. Its owner's phrases stay as they are."""
    own = parse_phrasebook(text)
    texts = example.phrasebooks if (example := _origin(own)) else {}
    if own.language in texts and language in texts:
        if text == texts[own.language]:
            return texts[language]
        before, after = parse_phrasebook(texts[own.language]), parse_phrasebook(texts[language])
        for table in ("objects", "types", "predicates", "functions", "actions"):
            owns, old, new = (getattr(phrasebook, table) for phrasebook in (own, before, after))
            for name in old | new:
                if owns.get(name) == old.get(name):
                    text = with_phrase(text, table, name, new.get(name, ""))
    return with_language(text, language)


def untranslated(phrasebook: Phrasebook) -> list[str]:
    """The predicates, functions and actions whose phrases are in another script than the prompt around them."""
    is_chinese = phrasebook.language == "zh"
    return [name for (_, name), phrase in _entries(phrasebook).items() if bool(_CHINESE.search(phrase)) != is_chinese]


def find_misfit(source: TaskSource) -> Misfit | None:
    """Says so if the phrasebook seems meant for another domain, as when one was pasted over an example's.

    If the domain keeps its name, and more than two thirds of the phrases still fit, it was only edited.
    """
    try:
        phrasebook = parse_phrasebook(source.phrases)
    except InputError:
        return None
    domain, entries, example = parse_domain(source.domain), _entries(phrasebook), _origin(phrasebook)
    if domain is None or not entries or not domain.actions:
        return None
    home = (parse_domain(example.text) if example else None) or domain
    here, there = signatures(domain), signatures(home)
    unfit = [key for key in entries if key not in here or here[key] != there.get(key, here[key])]
    if home.name == domain.name and 3 * len(unfit) < len(entries):
        return None
    whose = f"was written for the example {example.title}" if example else "seems meant for another domain"
    used = listing(capped([f'"{name}"' for table, name in entries if (table, name) in here], _MAX_NAMES))
    harm = f"Its words for {used} may be untrue here." if used else "None of its phrases fits."
    message = f'The phrasebook {whose}, and is still in use for "{domain.name}". {harm}'
    return Misfit(domain.name, message, phrasebook_text(Phrasebook(language=phrasebook.language)))


def _origin(phrasebook: Phrasebook) -> BundledDomain | None:
    """The example that most of these phrases come from."""
    entries = _entries(phrasebook).items()
    for example in bundled_domains().values():
        if any(2 * len(entries & _entries_in(text).items()) > len(entries) for text in example.phrasebooks.values()):
            return example
    return None


@cache
def _entries_in(text: str) -> Mapping[PhraseKey, str]:
    return _entries(parse_phrasebook(text))


def _entries(phrasebook: Phrasebook) -> dict[PhraseKey, str]:
    tables = {"predicates": phrasebook.predicates, "functions": phrasebook.functions, "actions": phrasebook.actions}
    return {(table, name): phrase for table, phrases in tables.items() for name, phrase in phrases.items()}
