"""Plans written as JSON or Python literals: a list of strings, of lists, or of objects with an action."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from planloop.planning.plan import Span
from planloop.reading import cues
from planloop.reading.code import action_named, object_named
from planloop.reading.lexicon import Lexicon, WrittenStep
from planloop.reading.lines import Instruction, read_line
from planloop.reading.outline import lines_in
from planloop.reading.records import Field, read_record
from planloop.reading.times import NUMBER

_OPENING = re.compile(
    r"""(?:^|[:=])[ \t`]*+(\[)\s*+\]|(?<![\w\])])([\[{])(?=\s*+(?:[\[{(]\s*+)?+(?:["']|(?<=\{)\s*+\w{1,20}+:|//))""",
    re.MULTILINE,
)
_TOKEN = re.compile(
    r"""(?:[\s,:]++|(?://|#)[^\n]*+)*+"""
    r"""(?:(?P<string>"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')|(?P<open>[\[{(])|(?P<close>[\]})])|([\w.+-]++))"""
)
_DEEPEST = 8
_PLAN_KEYS = (
    *("finalplan", "finalanswer", "correctedplan", "revisedplan", "plan", "solution", "answer"),
    *("actions", "steps", "moves", "schedule", "计划"),
)
_STRING_LINE = re.compile(r"(?:[^\\]|\\[^n])++|\\n")


class Value(NamedTuple):
    """A JSON value with its place, which the standard parser does not give.

    `bracket` opens an array or an object, and is empty for a scalar. A member of an object has its `key`.
    """

    span: Span
    text: str = ""
    bracket: str = ""
    members: Sequence[Value] = ()
    key: str = ""

    @property
    def plan(self) -> Value | None:
        """What the object, or one within it, has under a key such as "final_plan"."""
        keyed = {re.sub(r"[\W_]+", "", m.key.lower()): m for m in self.members if m.key and not m.text.isdigit()}
        found = [*(keyed[key] for key in _PLAN_KEYS if key in keyed), *(each.plan for each in keyed.values())]
        return next((each.plan or each for each in found if each), None)


def values_in(text: str, start: int, end: int) -> Iterator[Value]:
    """Each whole array or object. Comments, single quotes and stray commas are allowed."""
    while opening := _OPENING.search(text, start, end):
        start = opening.start(opening.lastindex or 0)
        unclosed: list[tuple[int, list[Value]]] = []
        while (token := _TOKEN.match(text, start, end)) and len(unclosed) <= _DEEPEST:
            start = token.end()
            if token["open"]:
                unclosed.append((token.start("open"), []))
                continue
            if token["close"]:
                opened, parts = unclosed.pop()
                if text[opened] == "{":
                    parts = [part._replace(key=key.text) for key, part in zip(parts[::2], parts[1::2], strict=False)]
                value = Value((opened, start), bracket=text[opened], members=parts)
            else:
                span = (token.start("string") + 1, start - 1) if token["string"] else token.span(4)
                value = Value(span, text[slice(*span)])
            if not unclosed:
                yield value
                break
            unclosed[-1][1].append(value)


def read_value(lexicon: Lexicon, text: str, value: Value) -> list[tuple[Span, Instruction]]:
    """What each part of the value gives. It is a string of one or more lines, or one step, or a group of values."""
    if not value.bracket:
        pieces = [piece.span() for piece in _STRING_LINE.finditer(text, *value.span) if piece[0] != "\\n"]
        lines = [(line.body, line.end) for piece in pieces for line in lines_in(text, *piece, timed=lexicon.temporal)]
        return [(span, read_line(lexicon, text, span)) for span in lines]
    if (plan := value.plan) and (held := read_value(lexicon, text, plan)):
        return held
    if fields := _step_fields(lexicon, text, value):
        read = read_record(lexicon, fields, value.span)
        return [(value.span, read if read.steps else Instruction((WrittenStep("", (), value.span),)))]
    members = [each for each in value.members if not cues.find("columns.aside", each.key)]
    return [found for each in members for found in read_value(lexicon, text, each)]


def _step_fields(lexicon: Lexicon, text: str, value: Value) -> list[Field]:
    """The fields of `["stack", "a", "b"]`, `{"stack": ["a", "b"]}` or `{"action": "stack", "args": {"x": "a"}}`.

    There are none if the value is no single step: if it has a list for each actor, say, or a key for each step.
    """
    # In an array of a timed plan, the first two numbers are the start and the duration.
    numbers = [each for each in value.members if not each.key and re.fullmatch(NUMBER, each.text)]
    times = numbers[:2] if lexicon.temporal else []
    if len(value.members) == len(times):
        return []
    first, *rest = (each for each in value.members if each not in times)
    if value.bracket != "{":
        args = [field for each in rest for field in _arguments(each)]
        has_objects = args and object_named(lexicon, args[0].value) in lexicon.objects
        is_step = (has_objects and re.fullmatch(r"[\w -]+", first.text)) or (times and not rest)
        timing = map(Field, ("start", "duration"), (each.text for each in times))
        return [Field("action", first.text), *args, *timing] if is_step else []
    if not rest and action_named(lexicon, first.key) in lexicon.actions:
        return [Field("action", first.key), *_arguments(first)]
    fields = []
    for each in value.members:
        if each.bracket and cues.find("columns.argument", each.key):
            fields += _arguments(each)
        else:
            inner = _step_fields(lexicon, text, each) if each.bracket == "{" else []
            fields += inner or [Field(each.key, text[slice(*each.span)])]
    is_group = all(each.bracket for each in value.members) or any(each.bracket for each in rest)
    is_numbered = all(each.key[-1:].isdigit() for each in value.members)
    has_action = any(cues.find("columns.action", each.label) for each in fields)
    return [] if is_numbered or (is_group and not has_action) else fields


def _arguments(value: Value) -> list[Field]:
    return [
        Field(each.key, each.text, is_argument=True)
        for each in (value.members if value.bracket else [value._replace(key="")])
    ]
