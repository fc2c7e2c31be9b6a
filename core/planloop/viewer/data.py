"""The stepper's data is JSON, with names as JavaScript spells them. What repeats in it is kept once, and numbered."""

from collections.abc import Hashable
from typing import Any, Literal, TypeAlias, TypeVar

Data: TypeAlias = dict[str, Any]

Tone: TypeAlias = Literal["good", "bad", "warn", "neutral"]
"""The name of both a colour and an icon, so that no state is shown by colour alone."""

_Entry = TypeVar("_Entry", bound=Hashable)


class Numbering(dict[_Entry, int]):
    """Numbers its keys from 0, in the order in which they are first looked up."""

    def __missing__(self, entry: _Entry) -> int:
        return self.setdefault(entry, len(self))
