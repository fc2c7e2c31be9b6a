"""A text as words and punctuation marks, and the spellings under which a name is recognised."""

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce

_HAN = "\u3400-\u9fff"
_PLAIN = str.maketrans(
    dict.fromkeys("\ufeff\u200b\u200c\u200d\u2060\u00a0\u2002\u2003\u2007\u2009\u202f\u3000\0\x1a", " ")
    | dict.fromkeys("\u2010\u2011\u2212", "-")
    | dict.fromkeys("\u2028\u2029\x85\f\v", "\n")
    | {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)}
    | {"。": ".", "’": "'", "【": "[", "】": "]", "│": "|"}
)
_TOKEN = re.compile(rf"([{_HAN}]|[^\W_{_HAN}]++(?:[-_']++[^\W_{_HAN}]++)*+)|->|=>|[-–—→⇒,;:.!?()\[\]{{}}=|/、]")
_PIECE = re.compile(rf"[{_HAN}]|[^\W\d_{_HAN}]+|\d+")
_LONGEST_CUE = 4


@dataclass(slots=True)
class Token:
    """A word in lower case, or a punctuation mark. Chinese has no spaces, so each of its characters is a word."""

    text: str
    start: int
    end: int
    is_word: bool


def plain(text: str) -> str:
    """The text with ordinary spaces, punctuation and line ends. Every character keeps its place."""
    return text.translate(_PLAIN).replace("\r\n", " \n").replace("\r", "\n")


def tokenize(text: str) -> list[Token]:
    """Markdown's emphasis and quotation marks are left out."""
    return [Token(each[0].lower(), each.start(), each.end(), each.lastindex == 1) for each in _TOKEN.finditer(text)]


def is_han(word: str) -> bool:
    return "\u3400" <= word < "\ua000"


def cue_at(words: Container[str], tokens: Sequence[Token], place: int) -> int:
    """How many tokens from this place on spell one of the words, or 0."""
    if place >= len(tokens):
        return 0
    if not is_han(tokens[place].text):
        return tokens[place].text in words
    ahead = [token.text for token in tokens[place : place + _LONGEST_CUE]]
    return next((width for width in range(len(ahead), 0, -1) if "".join(ahead[:width]) in words), 0)


@lru_cache(maxsize=8192)
def words_of(phrase: str) -> tuple[str, ...]:
    return tuple(token.text for token in tokenize(plain(phrase)) if token.is_word)


def pieces_of(name: str) -> list[str]:
    """The runs of letters and of digits: "loc_1-2" has "loc", "1" and "2"."""
    return _PIECE.findall(name)


def key_of(words: Iterable[str]) -> str:
    """One spelling for "pick up", "pick-up" and "pickup". Numbers stay apart: "l1-0" is not "l10"."""
    return reduce(extend_key, words, "")


@lru_cache(maxsize=8192)
def extend_key(key: str, word: str) -> str:
    for piece in pieces_of(word):
        key += f".{piece}" if key[-1:].isdigit() and piece.isdigit() else piece
    return key
