"""Texts as the store keeps, finds and orders them."""

import hashlib
import json
import re
from functools import lru_cache


def stable_id(*parts: object) -> str:
    """A short digest of the parts. Stores hold these ids, so the way that they are made must never change."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def storable(text: str) -> str:
    """The text with each half of a surrogate pair replaced. Browsers can send those, and SQLite refuses them."""
    return text.encode(errors="replace").decode()


def folded(text: str) -> str:
    """The text in lower case and with single spaces, for searching. SQLite itself folds only ASCII letters."""
    return " ".join(storable(text).casefold().split())


@lru_cache(maxsize=4096)
def in_natural_order(text: str) -> str:
    """A key that puts "problem 9" before "Problem 10"."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(12), text[:200].casefold())
