"""Source locations: where each part of a task stands in the text that it was read from."""

import re
from bisect import bisect_right
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeAlias

Part: TypeAlias = Literal["domain", "problem"]
Spans: TypeAlias = Mapping[Hashable, tuple[int, ...]]
"""For each item, the start and the end of each of its occurrences in turn."""


@dataclass(frozen=True, eq=False)
class SourceText:
    """A named text, in which offsets become lines and columns."""

    name: str
    text: str = field(repr=False)

    def place(self, offset: int) -> tuple[int, int]:
        """The line and the column, both from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def line(self, offset: int) -> int:
        return self.place(offset)[0]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]


@dataclass(frozen=True)
class Location:
    """A stretch of the text that was given as the domain or the problem, once its line ends are normalized.

    Lines and columns count from 1, and the end is just past the last character.
    """

    file: Part
    start: int
    end: int
    line: int
    column: int
    end_line: int
    end_column: int
    text: str


@dataclass(frozen=True)
class SourceMap:
    """The locations of a task's parts, by owner and item. A task that was not read from text has none.

    An owner is an action's name or a section's keyword, and the item None is the whole of it. An action's items are
    its keywords, parameters, subformulas and effects; a section's are the names, facts or formulas in it. So
    `find("stack", ":effect")` gives the effect of that action, and `find(":init", fact)` the line of a fact.
    """

    owners: Mapping[str, tuple[Part, SourceText, Spans]] = field(default_factory=dict)

    def find(self, owner: str, item: Hashable = None) -> Location | None:
        return next(iter(self.all(owner, item)), None)

    def all(self, owner: str, item: Hashable = None) -> list[Location]:
        if owner not in self.owners:
            return []
        file, source, spans = self.owners[owner]
        offsets = spans.get(item, ())
        return [
            Location(file, start, end, *source.place(start), *source.place(end), source.text[start:end])
            for start, end in sorted(zip(offsets[::2], offsets[1::2], strict=True))
        ]
