"""The everyday words that the reader knows, from one file for each language. A domain's words come from its task.

Every language's words are in force at once, since a model need not answer in the language that it was asked in.
"""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

_LANGUAGES: list[dict[str, Any]] = [
    tomllib.loads((files(__name__) / f"{code}.toml").read_text(encoding="utf-8")) for code in ("en", "zh")
]


def _words(name: str) -> frozenset[str]:
    return frozenset(word for language in _LANGUAGES for word in language["words"].get(name, "").split())


def _groups(name: str) -> list[list[str]]:
    return [group.split() for language in _LANGUAGES for group in language.get(name, ())]


def _senses(name: str) -> dict[str, str]:
    """Each word of a table, with the key that it stands under."""
    tables = (language.get(name, {}) for language in _LANGUAGES)
    return {word: sense for table in tables for sense, words in table.items() for word in words.split()}


def alternatives(entry: str) -> str:
    """One regular expression for all the patterns of an entry such as "prose.revision"."""
    table, name = entry.split(".")
    parts = []
    for language in _LANGUAGES:
        if patterns := "|".join(language[table].get(name, ())):
            for key, value in language["shorthands"].items():
                patterns = patterns.replace(f"<{key}>", f"(?:{value})")
            # In a language with spaces, only whole words match.
            parts.append(rf"(?<![a-z])(?:{patterns})(?![a-z])" if language["spaced"] else patterns)
    return "|".join(parts)


@cache
def pattern(entry: str) -> re.Pattern[str]:
    return re.compile(alternatives(entry), re.IGNORECASE)


def find(entry: str, text: str) -> re.Match[str] | None:
    return pattern(entry).search(text)


ARTICLES = _words("articles")
PRONOUNS = _words("pronouns")
PADDING = ARTICLES | _words("padding")
APPENDERS = _words("appenders")
NARRATORS = _words("narrators")
AGENTS = _words("agents")
LEAD_INS = NARRATORS | _words("lead-ins")
AUXILIARIES = _words("auxiliaries")
JOINERS = _words("joiners") | {",", "->", "→"}
STATING_VERBS = _words("stating-verbs")
REASONS = _words("reasons") | STATING_VERBS
BREAKS = JOINERS | REASONS - {"to"}
HEDGES = _words("hedges")
DENIALS = _words("denials")
REMARK_OPENERS = ARTICLES | _words("remark-openers")
NUMBERED = _words("numbered")
COUNT_PADDING = LEAD_INS | _words("count-padding")

PREPOSITIONS = _senses("prepositions")
LOOSER_ROLES = {"on": ("to", "in"), "in": ("to", "on", "at"), "at": ("in",)}
"""Where a template says "into", a writer may say "to" or "onto"."""
STEMS = _senses("irregular-verbs")
CARDINALS = {word: int(number) for word, number in _senses("cardinals").items()}
NUMERALS = CARDINALS | {word: int(number) for word, number in _senses("ordinals").items()}
OPPOSITES = {word: other for pair in _groups("opposites") for word, other in (pair, pair[::-1])}
SIMILAR_VERBS = {
    verb: sorted({other for group in _groups("synonyms") if verb in group for other in group} - {verb})
    for group in _groups("synonyms")
    for verb in group
}
