"""A step that is given as labelled fields: a row of a table, a JSON object, or an item of YAML."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from planloop.planning import LineDoubt, Span
from planloop.reading import cues
from planloop.reading.code import action_named, code_step, split_arguments
from planloop.reading.lexicon import Lexicon, roles_in
from planloop.reading.lines import Instruction, read_line
from planloop.reading.phrases import Mention
from planloop.reading.times import column_timing, merged, time_column
from planloop.reading.tokens import Tokens

ASIDE, ARGUMENT = cues.Pattern("columns", "aside"), cues.Pattern("columns", "argument")
ACTION, _INDEX = cues.Pattern("columns", "action"), cues.Pattern("columns", "index")
_NUMBER = re.compile(r"(?:step ?|[x×])?\d+(?:x| times)?", re.IGNORECASE)
_BLANK = re.compile(r"[\W_]*+(?:n/a|none|null)?[\W_]*+", re.IGNORECASE)


class Field(NamedTuple):
    """A label, which may be empty, and the place of its value. Some are known to be an argument by where they stand."""

    label: str
    span: Span
    is_argument: bool = False


class _Argument(NamedTuple):
    label: str
    value: str
    names: list[str]


def read_record(lexicon: Lexicon, text: str, fields: Sequence[Field], span: Span) -> Instruction:
    """A field that holds an object or a number is used or raises a doubt, unless its label makes it a comment."""
    values = [text[slice(*each.span)].strip(" *_.:") for each in fields]
    named = [each for each, value in zip(fields, values, strict=True) if not _NUMBER.fullmatch(value)]
    has_action = any(ACTION.search(each.label) for each in named)
    actions, arguments, times, numbers = [], [], [], []
    for field, value in zip(fields, values, strict=True):
        label = field.label.replace("_", " ").strip()
        names = [] if ACTION.search(label) and not field.is_argument else _names(lexicon, value)
        if _BLANK.fullmatch(value) or (ASIDE.search(label) and not field.is_argument):
            continue
        if field.is_argument or names or ARGUMENT.search(label):
            arguments.append(_Argument(label, value, names))
        elif lexicon.temporal and time_column(label):
            times.append(column_timing(label, value))
        elif _NUMBER.fullmatch(value):
            numbers += [value] if label.strip("#") and not _INDEX.search(label) and value != "1" else []
        elif ACTION.search(label) or not has_action:
            actions.append(field.span)
    reads = [_applied(lexicon, text, action, arguments, span) for action in actions]
    read = max(reads, key=lambda each: (each.matched, bool(each.steps)), default=Instruction())
    if not read.matched:
        return read
    used = {name for step in read.steps for name in step.args}
    doubts: list[tuple[LineDoubt, str]] = [("unused", word) for word in numbers]
    doubts += [("unused", name) for each in arguments for name in each.names if name not in used]
    doubts += [("guessed", "") for other in reads if other.matched and other.steps != read.steps]
    return Instruction(merged(times).given_to(read.steps), doubts=(*read.doubts, *doubts))


def _names(lexicon: Lexicon, value: str) -> list[str]:
    """The value's objects, if it holds nothing else."""
    line = Tokens(lexicon, value)
    names, words = line.names_and_words(0, len(line))
    fillers = (word in lexicon.nouns or word in cues.PADDING or word in cues.PREPOSITIONS for word in words)
    return names if all(fillers) and line.word(0) not in lexicon.verbs else []


def _applied(lexicon: Lexicon, text: str, action: Span, arguments: list[_Argument], span: Span) -> Instruction:
    """Arguments that are listed by position or by variable are code, and stay as they are."""
    name, labels = action_named(lexicon, text[slice(*action)]), [each.label.replace(" ", "_") for each in arguments]
    form = lexicon.actions.get(name)
    by_variable = form is not None and {f"?{label.lower().lstrip('?')}" for label in labels} == {*form.variables}
    by_position = bool(arguments) and all(not label or ARGUMENT.search(label) for label in labels)
    if by_variable or (by_position and (form or (re.fullmatch(r"[\w-]+", name) and name not in lexicon.verbs))):
        values = [value for each in arguments for value in split_arguments(lexicon, each.value.strip("[]()"))]
        return Instruction((code_step(lexicon, name, values, span, labels),))
    roles = {role for each in lexicon.actions.values() for of_one in each.roles for role in of_one}
    given = tuple(Mention(name, roles_in(each.label) & roles, True) for each in arguments for name in each.names)
    # A last column may name an object only to describe the state, as "Hand" does.
    reads = (read_line(lexicon, text, action, given[:kept]) for kept in range(len(given), 0, -1))
    read = next((each for each in reads if each.matched), None)
    if read is None:
        return read_line(lexicon, text, action)
    return read._replace(steps=tuple(step.at(span) for step in read.steps))
