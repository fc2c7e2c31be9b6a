"""The languages that a model can be addressed in: each is a catalogue of sentences and a few rules of grammar."""

import re
import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

from planloop.language import chinese, english
from planloop.planning.task import LanguageCode

CATALOGUES = Path(__file__).with_name("catalogue")
_MAX_NUMBERS = 8
_PLACEHOLDER = re.compile(r"\{(\{\w+\})\}|\{([a-z_]\w*)\}")


@dataclass(frozen=True)
class Language:
    """`listing` joins nouns and `clauses` joins clauses, with "and" or "or". `space` goes between sentences."""

    code: LanguageCode
    name: str
    space: str
    listing: Callable[..., str]
    clauses: Callable[..., str]
    negated: Callable[..., str]
    denied_whole: Callable[..., str]
    sentence: Callable[[str], str]
    with_article: Callable[[str], str] = str
    plural: Callable[[str], str] = str

    @cached_property
    def catalogue(self) -> Mapping[str, str | Mapping[str, str]]:
        """The sentences by "FILE.name". One that depends on a count has the forms "one" and "other"."""
        files = sorted((CATALOGUES / self.code).glob("*.toml"))
        return {f"{f.stem}.{name}": text for f in files for name, text in tomllib.loads(f.read_text("utf-8")).items()}

    def say(self, key: str, /, **values: object) -> str:
        """The catalogue's sentence with its `{names}` filled in. A phrase's `{0}` stays, and `{{name}}` is `{name}`."""
        entry = self.catalogue[key]
        text = entry if isinstance(entry, str) else entry["one" if values["count"] == 1 else "other"]
        return _PLACEHOLDER.sub(lambda found: found[1] or _text(values[found[2]]), text)

    def quoted(self, text: str) -> str:
        return self.say("words.quoted", text=text)

    def capped(self, items: Sequence[str], limit: int) -> list[str]:
        """At most `limit` of the items, and then how many were left out."""
        more = len(items) - limit
        return [*items[:limit], self.say("words.more", count=more)] if more > 0 else list(items)

    def step_numbers(self, numbers: Sequence[int]) -> str:
        """Ascending numbers with their runs joined, as in "2 to 7, 9 and 10". A long list is cut short."""
        runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda at: at[1] - at[0])]
        items: list[list[int]] = []
        for run in runs:
            items += [run] if len(run) > 2 else [[number] for number in run]
        words = [self.say("feedback.range", first=run[0], last=run[-1]) if run[1:] else str(run[0]) for run in items]
        more = sum(map(len, items[_MAX_NUMBERS:]))
        return self.listing([*words[:_MAX_NUMBERS], *([self.say("words.more", count=more)] if more else [])])

    def paragraph(self, sentences: Iterable[str]) -> str:
        return self.space.join(filter(None, sentences))


def _text(value: object) -> str:
    return english.number(value) if isinstance(value, float) else str(value)


LANGUAGES: Mapping[LanguageCode, Language] = {
    "en": Language(
        "en",
        "English",
        " ",
        english.listing,
        english.listing,
        english.negated,
        english.denied_whole,
        english.sentence,
        english.with_article,
        english.plural,
    ),
    "zh": Language(
        "zh", "中文", "", chinese.listing, chinese.clauses, chinese.negated, chinese.denied_whole, chinese.sentence
    ),
}


def language_of(code: LanguageCode) -> Language:
    return LANGUAGES[code]
