"""Steps written as code, `(stack a b)` or `stack(a, b)`, whose arguments are taken as they stand."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from planloop.planning.plan import Span
from planloop.reading import cues
from planloop.reading.lexicon import ActionForm, Lexicon, WrittenStep, roles_in
from planloop.reading.tokens import Clause, Tokens
from planloop.reading.words import is_han, key_of, words_of

_BRACKETED = re.compile(r"[(\[]\s*+(?::action\s++)?+([^\W\d][\w-]*+)((?:[\s,][^()\[\]]{0,2000}+)?+)[)\]]")
_CALL = re.compile(r"(?:([^\W\d][\w-]{0,200}+)\.)?+([^\W\d][\w-]{0,200}+)[*`]*+\(([^()]{0,2000}+)\)")
_KEYWORD = re.compile(r"\s*+(?:\??([\w-]++)\s*+[=:])?\s*+(.*)", re.DOTALL)
_DECORATION = " \t*`\"'“”‘"
_NOT_ARGUMENTS = frozenset(cues.PREPOSITIONS) | cues.ARTICLES | cues.BREAKS | {"up", "down", "now"}
_NOT_ACTIONS = _NOT_ARGUMENTS | cues.REMARK_OPENERS | cues.LEAD_INS


def code_at(line: Tokens, place: int) -> Clause | None:
    start, end = line.tokens[place].start, line.tokens[-1].end
    if line.word(place) in ("(", "["):
        step = _bracketed(line.lexicon, line.text, start, end)
    elif line.is_call(place) or is_han(line.word(place)):
        step = _call(line.lexicon, line.text, start, end)
    else:
        return None
    if step is None:
        return None
    after = bisect_left(line.tokens, step.span[1], key=lambda token: token.start)
    return Clause(place, after, step, guessed=any(arg.startswith("?") for arg in step.args), in_code=True)


def code_step(
    lexicon: Lexicon, action: str, args: Sequence[str], span: Span, labels: Sequence[str] = ()
) -> WrittenStep:
    """Other spellings of names are accepted. A name that is unknown stays, for the validator to point out.

    Where the `labels`, such as keywords or JSON keys, are the action's variables, they say which argument is which.
    """
    action, names = action_named(lexicon, action), [object_named(lexicon, arg) for arg in args]
    if len(labels) == len(names) and are_variables(lexicon, action, labels):
        given = dict(zip(map(_variable, labels), names, strict=True))
        names = [given[variable] for variable in lexicon.actions[action].variables]
    return WrittenStep(action, tuple(names), span)


def are_variables(lexicon: Lexicon, action: str, labels: Sequence[str]) -> bool:
    return action in lexicon.actions and sorted(map(_variable, labels)) == sorted(lexicon.actions[action].variables)


def _variable(label: str) -> str:
    return f"?{label.lower().lstrip('?')}"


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
    if sum(word in lexicon.objects for word in words) > 1 and not lexicon.exact.get(words):
        return name  # "a b" is two names, even where an object is called "ab".
    key = key_of(words[1:] if words[:1] == ("the",) else words)
    bare = [each for noun in sorted(lexicon.nouns) for each in (key.removeprefix(noun), key.removesuffix(noun))]
    meanings = (lexicon.aliases.get(spelling, ()) for spelling in (key_of(words), *bare))
    return next((found[0] for found in meanings if len(found) == 1), name)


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
    found = _CALL.match(text, start, end)
    if found is None:
        return None
    receiver, name, inside = found.groups("")
    written = split_arguments(lexicon, inside)
    if object_named(lexicon, receiver) in lexicon.objects:  # As in "van1.drive(mill, port)".
        written.insert(0, receiver)
    given = [each.groups("") for arg in written if (each := _KEYWORD.match(arg))]
    labels, args = [label for label, _ in given], [arg for _, arg in given]
    form = lexicon.actions.get(action_named(lexicon, name))
    if form and len(args) == form.arity and not are_variables(lexicon, form.name, labels):
        labels = [_parameter_for(form, label, own) for label, own in zip(labels, form.variables, strict=True)]
        if not are_variables(lexicon, form.name, labels):
            return None
    step = code_step(lexicon, name, args, found.span(), labels)
    return step if _is_code(lexicon, step) else None


def _parameter_for(form: ActionForm, keyword: str, own: str) -> str:
    """The parameter that an argument's keyword suits, as "to" may. If that is not clear, it keeps its `own`."""
    suited = [name for name, roles in zip(form.variables, form.roles, strict=True) if roles & roles_in(keyword)]
    return own if own in suited or not suited else suited[0]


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
