"""Plans written as JSON or Python literals: a list of strings, of lists, or of objects with an action."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from planloop.planning import Span
from planloop.reading.code import action_named, code_step, object_named
from planloop.reading.lexicon import Lexicon, WrittenStep
from planloop.reading.lines import Instruction, read_line
from planloop.reading.outline import lines_in
from planloop.reading.records import ACTION, ARGUMENT, ASIDE, Field, read_record
from planloop.reading.times import column_timing, merged

_OPENING = re.compile(
    r"""(?:^|[:=])[ \t`]*+(\[)\s*+\]|(?<![\w\])])([\[{])(?=\s*+(?:[\[{(]\s*+)?+(?:["']|(?<=\{)\s*+\w{1,20}+:|//))""",
    re.MULTILINE,
)
_TOKEN = re.compile(
    r"""(?:[\s,:]++|(?://|#)[^\n]*+)*+"""
    r"""(?:("(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')|([\[{(])|([\]})])|([\w.+-]++))"""
)
_DEEPEST = 8
_PLAN_KEYS = (
    *("finalplan", "finalanswer", "correctedplan", "revisedplan", "plan", "solution", "answer"),
    *("actions", "steps", "moves", "schedule", "计划"),
)
_STRING_LINE = re.compile(r"(?:[^\\]|\\[^n])++|\\n")


Entries: TypeAlias = list[tuple[Span, Instruction]]


class Value(NamedTuple):
    """A value with its place, which the standard parser does not give.

    `kind` is the opening bracket, or empty for a scalar. An object's parts are keys and values in turn.
    """

    span: Span
    kind: str = ""
    text: str = ""
    parts: Sequence[Value] = ()

    @property
    def pairs(self) -> list[tuple[Value, Value]]:
        return list(zip(self.parts[::2], self.parts[1::2], strict=False)) if self.kind == "{" else []

    @property
    def plan(self) -> Value | None:
        """What the object, or one within it, has under a key such as "final_plan"."""
        fields = {re.sub(r"[\W_]+", "", key.text.lower()): part for key, part in self.pairs if not part.text.isdigit()}
        found = [*(fields[key] for key in _PLAN_KEYS if key in fields), *(part.plan for part in fields.values())]
        return next((each.plan or each for each in found if each), None)


def values_in(text: str, start: int, end: int) -> Iterator[Value]:
    """Each whole array or object."""
    while opening := _OPENING.search(text, start, end):
        start = opening.start(opening.lastindex or 0)
        unclosed: list[tuple[int, list[Value]]] = []
        while (token := _TOKEN.match(text, start, end)) and len(unclosed) <= _DEEPEST:
            start = token.end()
            if token[2]:
                unclosed.append((token.start(2), []))
                continue
            if token[3]:
                opened, parts = unclosed.pop()
                value = Value((opened, start), text[opened], parts=parts)
            else:
                span = (token.start(1) + 1, start - 1) if token[1] else token.span(4)
                value = Value(span, text=text[slice(*span)])
            if not unclosed:
                yield value
                break
            unclosed[-1][1].append(value)


class JsonReader(NamedTuple):
    lexicon: Lexicon
    text: str

    def entries(self, value: Value) -> Entries:
        """A string of one or more lines, an action with its arguments, or a group of further such values."""
        if not value.kind:
            pieces = (piece for piece in _STRING_LINE.finditer(self.text, *value.span) if piece[0] != "\\n")
            lines = (lines_in(self.text, *piece.span(), timed=self.lexicon.temporal) for piece in pieces)
            spans = [(line.body, line.end) for each in lines for line in each]
            return [(span, read_line(self.lexicon, self.text, span)) for span in spans]
        if value.kind != "{":
            return self._sequence(value)
        if (plan := value.plan) and (held := self.entries(plan)):
            return held
        fields = list(self._fields_of(value))
        if any(ACTION.search(each.label) for each in fields) or not any(part.kind for part in value.parts[2:]):
            is_numbered = all(re.search(r"\d$", each.label) for each in fields)
            if not is_numbered and not (len(fields) == 1 and value.parts[1].kind):
                read = read_record(self.lexicon, self.text, fields, value.span)
                return [(value.span, read if read.steps else Instruction((WrittenStep("", (), value.span),)))]
        # It has a list for each actor, or a key for each step.
        return [entry for key, part in value.pairs if not ASIDE.search(key.text) for entry in self.entries(part)]

    def _sequence(self, value: Value) -> Entries:
        """In a timed plan, its first two numbers are the start and the duration."""
        numbers = [part for part in value.parts if self.lexicon.temporal and re.fullmatch(r"[\d.]*\d", part.text)][:2]
        parts = [part for part in value.parts if part not in numbers]
        args = [
            arg.text for part in parts[1:] for arg in (part.parts[1::2] if part.kind == "{" else part.parts or [part])
        ]
        is_step = bool(args) and object_named(self.lexicon, args[0]) in self.lexicon.objects
        if is_step and re.fullmatch(r"[\w -]+", parts[0].text):
            entries = [(value.span, Instruction((code_step(self.lexicon, parts[0].text, args, value.span),)))]
        else:
            entries = [entry for part in parts for entry in self.entries(part)]
        timing = merged(
            column_timing(kind, part.text) for kind, part in zip(("start", "duration"), numbers, strict=False)
        )
        return [(span, read._replace(steps=timing.given_to(read.steps))) for span, read in entries]

    def _fields_of(self, value: Value) -> Iterator[Field]:
        """The fields of `{"action": "stack", "args": {"x": "a"}}` or of `{"stack": ["a", "b"]}`, on one level."""
        for key, part in value.pairs:
            is_action = len(value.parts) == 2 and action_named(self.lexicon, key.text) in self.lexicon.actions
            if is_action:
                yield Field("action", key.span)
            if not (is_action or (part.kind and ARGUMENT.search(key.text))):
                yield from self._fields_of(part) if part.kind == "{" else [Field(key.text, part.span)]
            elif part.kind == "{":
                yield from (Field(label.text, each.span, is_argument=True) for label, each in part.pairs)
            else:
                yield from (Field("", each.span, is_argument=True) for each in (part.parts if part.kind else [part]))
