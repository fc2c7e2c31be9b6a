"""The words inside a PDDL name."""

import re
from functools import lru_cache

from planloop.language.deriving.lexicon import BODY_PARTS, KNOWN, SHORT_FORMS, is_adjective

_SHORT_WORDS = BODY_PARTS | {"at", "has", "in", "is", "not", "of", "off", "on", "put", "up"}
"""Other short words turn up inside longer ones by chance, as "go" does in "cargo" and "ice" in "notice"."""


def pieces(name: str) -> list[str]:
    """The parts between hyphens and underscores."""
    return re.findall(r"[^\W_]+", name) or [name]


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """The pieces, with two words that were run together parted ("handempty") and short forms spelt out ("loc")."""
    return tuple(SHORT_FORMS.get(word, word) for piece in pieces(name) for word in _parted(piece))


def _parted(piece: str) -> list[str]:
    if piece in KNOWN:
        return [piece]
    for cut in range(2, min(len(piece) - 1, 12)):
        head, tail = piece[:cut], piece[cut:]
        # "Insecure" is not "in secure".
        if _is_word(head) and _is_word(tail) and not (head in ("at", "in", "on") and is_adjective(tail)):
            return [head, tail]
    return [piece]


def _is_word(text: str) -> bool:
    return text in _SHORT_WORDS or (len(text) > 3 and text in KNOWN)
