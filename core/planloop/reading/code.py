"""Steps written as code, `(stack a b)` or `stack(a, b)`, whose arguments are taken as they stand."""

import re
from collections.abc import Sequence
from dataclasses import replace

from planloop.planning import Span
from planloop.reading import cues
from planloop.reading.lexicon import Lexicon, WrittenStep, roles_in
from planloop.reading.tokens import Found, Tokens
from planloop.reading.words import is_han, key_of, words_of

_BRACKETED = re.compile(r"[(\[]\s*+(?::action\s++)?+([^\W\d][\w-]*+)((?:[\s,][^()\[\]]{0,2000}+)?+)[)\]]")
_CALL = re.compile(r"(?:([^\W\d][\w-]{0,200}+)\.)?+([^\W\d][\w-]{0,200}+)[*`]*+\(([^()]{0,2000}+)\)")
_KEYWORD = re.compile(r"\s*+(?:\??([\w-]++)\s*+[=:])?\s*+(.*)", re.DOTALL)
_DECORATION = " \t*`\"'“”‘"
_NOT_ARGUMENTS = frozenset(cues.PREPOSITIONS) | cues.ARTICLES | cues.BREAKS | {"up", "down", "now"}
_NOT_ACTIONS = _NOT_ARGUMENTS | cues.REMARK_OPENERS | cues.LEAD_INS


def code_at(line: Tokens, place: int) -> Found | None:
    start, end = line.tokens[place].start, line.tokens[-1].end
    if line.word(place) in ("(", "["):
        step = _bracketed(line.lexicon, line.text, start, end)
    elif "(" in (line.word(place + 1), line.word(place + 3)) or is_han(line.word(place)):
        step = _call(line.lexicon, line.text, start, end)
    else:
        return None
    if step is None:
        return None
    while place < len(line) and line.tokens[place].start < step.span[1]:
        place += 1
    return Found(step, place, guessed=any(arg.startswith("?") for arg in step.args), in_code=True)


def code_step(
    lexicon: Lexicon, action: str, args: Sequence[str], span: Span, labels: Sequence[str] = ()
) -> WrittenStep:
    """Other spellings of names are accepted. A name that is unknown stays, for the validator to point out.

    Where the `labels`, such as keywords or JSON keys, are the action's variables, they say which argument is which.
    """
    step = WrittenStep(action_named(lexicon, action), tuple(object_named(lexicon, arg) for arg in args), span)
    form = lexicon.actions.get(step.action)
    given = {f"?{label.lower().lstrip('?')}": name for label, name in zip(labels, step.args, strict=False)}
    if form and given.keys() == {*form.variables} and len(given) == len(args):
        return replace(step, args=tuple(given[variable] for variable in form.variables))
    return step


def action_named(lexicon: Lexicon, name: str) -> str:
    name = name.lower().strip(_DECORATION)
    found = () if name in lexicon.actions else lexicon.action_keys.get(key_of(words_of(name)), ())
    return found[0] if len(found) == 1 else name


def object_named(lexicon: Lexicon, name: str) -> str:
    """The object `a` may be written "A", "block A", "block_a" or "blockA". A variable such as `?a` is no object."""
    name = name.lower().strip(_DECORATION)
    if name in lexicon.objects or name.startswith(("?", "<")):
        return name
    words = words_of(name)
    telling = [word for word in words if word not in lexicon.nouns and word != "the"]
    pieces = [word for word in re.split(r"[\W_]+", name) if word not in lexicon.nouns]
    glued = [name.removeprefix(noun) for noun in lexicon.nouns if name.removeprefix(noun) in lexicon.objects]
    if sum(word in lexicon.objects for word in words) > 1 and not lexicon.exact.get(words):
        return name  # "a b" is two names, even where an object is called "ab".
    for spelling in (words, telling, pieces, glued[:1]):
        if len(found := lexicon.aliases.get(key_of(spelling), ())) == 1:
            return found[0]
    return name


def split_arguments(lexicon: Lexicon, text: str) -> list[str]:
    """Parted by commas; or by spaces, if there is no comma and the whole is no name."""
    parts = [part.strip() for part in re.split("[,、]", text) if part.strip()]
    return parts if len(parts) != 1 or object_named(lexicon, parts[0]) in lexicon.objects else text.split()


def _bracketed(lexicon: Lexicon, text: str, start: int, end: int) -> WrittenStep | None:
    found = _BRACKETED.match(text, start, end)
    if found is None or (found[1].lower() in _NOT_ACTIONS and found[1].lower() not in lexicon.actions):
        return None
    args = [arg for arg in found[2].replace(",", " ").split() if arg.strip(_DECORATION)]
    step = code_step(lexicon, found[1], args, found.span())
    return step if _is_code(lexicon, step) and (text[start] == "(" or step.action in lexicon.actions) else None


def _call(lexicon: Lexicon, text: str, start: int, end: int) -> WrittenStep | None:
    """A call with a keyword that suits another parameter than its own is left to be read as words."""
    found = _CALL.match(text, start, end)
    if found is None:
        return None
    receiver, name, inside = found.groups()
    given = [each.groups("") for arg in split_arguments(lexicon, inside) if (each := _KEYWORD.match(arg))]
    labels, args = [label for label, _ in given], [arg for _, arg in given]
    if receiver and object_named(lexicon, receiver) in lexicon.objects:
        labels, args = ["", *labels], [receiver, *args]
    step = code_step(lexicon, name, args, found.span(), labels)
    roles = form.roles if (form := lexicon.actions.get(step.action)) else ()
    suited = [[place for place, each in enumerate(roles) if each & roles_in(label)] for label in labels]
    by_position = step.args == tuple(object_named(lexicon, arg) for arg in args)
    if by_position and any(places and place not in places for place, places in enumerate(suited)):
        return None
    return step if _is_code(lexicon, step) else None


def _is_code(lexicon: Lexicon, step: WrittenStep) -> bool:
    """Whether the brackets hold a step, perhaps a faulty one, and not a fact or some words."""
    unknown = [arg for arg in step.args if arg not in lexicon.objects]
    if not _NOT_ARGUMENTS.isdisjoint(unknown):
        return False
    if form := lexicon.actions.get(step.action):
        return len(step.args) <= form.arity or lexicon.nouns.isdisjoint(unknown)
    is_fact = key_of(words_of(step.action)) in lexicon.predicates
    is_word = step.action in _NOT_ACTIONS or step.action in lexicon.nouns or is_han(step.action)
    if is_fact or is_word or object_named(lexicon, step.action) in lexicon.objects:
        return False
    return bool(step.args) and 2 * len(unknown) <= len(step.args)
