"""A step that is given as labelled fields: a row of a table, a JSON object, or an item with "label: value" lines."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from planloop.planning.plan import Span
from planloop.reading import cues
from planloop.reading.code import action_named, are_variables, code_step, split_arguments
from planloop.reading.lexicon import Lexicon, roles_in
from planloop.reading.lines import Instruction, read_line
from planloop.reading.outline import AnswerLine
from planloop.reading.phrases import Mention
from planloop.reading.times import Timing, column_timing, timed
from planloop.reading.tokens import Tokens

_NUMBER = re.compile(r"(?:step ?|[x×])?\d+(?:x| times)?", re.IGNORECASE)
_FIELD = re.compile(r"[\s*_]*+(?:([\w ?-]{1,30}+)[\s*_]*+:)?[\s*_]*+([^:]{0,200}+)")
_BLANK = re.compile(r"[\W_]*+(?:n/a|none|null)?[\W_]*+", re.IGNORECASE)


class Field(NamedTuple):
    """The label may be empty. Some fields are known to be arguments by where they stand, whatever their label."""

    label: str
    value: str
    is_argument: bool = False


def read_record(lexicon: Lexicon, fields: Sequence[Field], span: Span) -> Instruction:
    """A field that holds an object or a number is used or raises a doubt, unless its label makes it a comment."""
    fields = [Field(label.replace("_", " ").strip(), value.strip(" *_.:"), flag) for label, value, flag in fields]
    named, unnamed, arguments, numbers = [], [], [], []
    timing: Timing = {}
    for field in fields:
        label, value, is_argument = field
        is_blank = _BLANK.fullmatch(value)
        if not is_argument and cues.find("columns.action", label) and not _NUMBER.fullmatch(value):
            named.append("" if is_blank else value)
        elif is_blank or (cues.find("columns.aside", label) and not is_argument):
            continue
        elif is_argument or cues.find("columns.argument", label):
            arguments.append(Field(label if is_argument else "", value, is_argument=True))
        elif _objects_in(lexicon, value):
            arguments.append(field)
        elif lexicon.temporal and column_timing(label, value):
            timing |= column_timing(label, value)
        elif not _NUMBER.fullmatch(value):
            unnamed.append(value)
        elif label.strip("#") and not cues.find("columns.index", label) and value != "1":
            numbers.append(value)
    reads = [_applied(lexicon, action, arguments) for action in named or unnamed]
    read = max(reads, key=lambda each: (each.matched, bool(each.steps)), default=Instruction())
    if read.matched:
        used = {name for step in read.steps for name in step.args}
        for word in [*numbers, *(name for each in arguments for name in _objects_in(lexicon, each.value))]:
            read = read if word in used else read.doubting("unused", word)
        if any(other.matched and other.steps != read.steps for other in reads):
            read = read.doubting("guessed")
    return read._replace(steps=timed((step.at(span) for step in read.steps), timing))


def with_fields(lexicon: Lexicon, text: str, own: Instruction, lines: list[AnswerLine]) -> Instruction:
    """What an item gives, where the lines under it may be fields such as "Truck: t1". `own` is its first line's."""
    matches = [_FIELD.fullmatch(text, *line.span) for line in lines]
    fields = [Field(each[1] or "", each[2]) for each in matches if each]
    if own.matched:
        timing: Timing = {}
        for field in fields[1:] if matches[0] else fields:
            timing |= column_timing(field.label, field.value)
        return own._replace(steps=timed(own.steps, timing))
    is_record = all(matches) and fields[0].label and fields[0].value
    record = read_record(lexicon, fields, (lines[0].body, lines[-1].end)) if is_record else own
    return record if record.matched else own


def _objects_in(lexicon: Lexicon, value: str) -> list[str]:
    """The value's objects, if it holds nothing else."""
    line = Tokens(lexicon, value)
    names, words = line.names_and_words(0, len(line))
    fillers = (word in lexicon.nouns or word in cues.PADDING or word in cues.PREPOSITIONS for word in words)
    return names if all(fillers) and line.word(0) not in lexicon.verbs else []


def _applied(lexicon: Lexicon, action: str, arguments: list[Field]) -> Instruction:
    """The action with these arguments. Those that are listed as arguments are code, and the others are words."""
    name, labels = action_named(lexicon, action), [each.label.replace(" ", "_") for each in arguments]
    is_name = name in lexicon.actions or (re.fullmatch(r"[\w-]+", name) and name not in lexicon.verbs)
    is_listed = bool(arguments) and all(not label for label in labels)
    if is_name and (is_listed or are_variables(lexicon, name, labels)):
        values = [value for each in arguments for value in split_arguments(lexicon, each.value.strip("[]()"))]
        return Instruction((code_step(lexicon, name, values, (0, 0), labels),))
    given = [
        Mention(name, roles_in(each.label) & lexicon.roles, fronted=True)
        for each in arguments
        for name in _objects_in(lexicon, each.value)
    ]
    # A last column may name an object only to describe the state, as "Hand" does. It is then left out.
    reads = [read_line(lexicon, action, (0, len(action)), tuple(given[:kept])) for kept in range(len(given), -1, -1)]
    return next((each for each in reads if each.matched), reads[-1])
