"""What holds a model to well-formed steps: a GBNF grammar for llama.cpp, and a JSON schema for servers."""

from collections.abc import Iterable, Sequence
from typing import Any

from planloop.errors import InputError
from planloop.language.choices import Style
from planloop.language.english import SLOT, slot
from planloop.language.wording import PLAN_END, PLAN_START, Wording, wording_of
from planloop.planning.expressions import bracketed
from planloop.planning.plan import Step
from planloop.planning.task import Task
from planloop.reading.lexicon import ActionForm, lexicon_of

_MOST_ENUM_VALUES = 250
"""Servers refuse a schema that lists too many values. Past this, objects are any strings."""

_ESCAPES = {"\\": "\\\\", '"': '\\"'} | {chr(code): f"\\x{code:02X}" for code in (*range(32), 127)}


def step_grammar(task: Task, style: Style, *, first_steps: Sequence[Step] | None = None, max_steps: int = 40) -> str:
    """Allows the plan markers around 1 to `max_steps` numbered lines, each a step as the style writes it.

    Arguments have the right types and static properties. With `first_steps`, the first line is one of those.
    In a timed task, each line has a start in place of its number, and may have a duration.
    """
    if max_steps < 1:
        raise InputError("A plan must be allowed at least one step.")
    wording = wording_of(task, style)
    choices: dict[tuple[str, ...], str] = {}
    actions = [_action(wording, form, choices) for form in _applicable(task)]
    first = _one_of(wording.step(step) for step in first_steps) if first_steps else "step"
    rules = {"root": f'"{PLAN_START}\\n" line-1', "first": first, "step": " | ".join(actions)}
    for number in range(1, max_steps + 1):
        rest = f'line-{number + 1} | "{PLAN_END}"' if number < max_steps else f'"{PLAN_END}"'
        step = "step" if number > 1 else "first"
        line = f'time ": " {step} (" [" time "]")?' if task.temporal else f'"{number}. " {step}'
        rules[f"line-{number}"] = f'{line} ("\\n" ({rest})?)?'
    if task.temporal:
        rules["time"] = '[0-9]{1,6} ("." [0-9]{1,3})?'
    rules |= {rule: _one_of(map(wording.object, names)) for names, rule in choices.items()}
    return "".join(f"{name} ::= {body}\n" for name, body in rules.items())


def plan_schema(task: Task) -> dict[str, Any]:
    """A JSON schema for an answer, in the subset that servers take as strict. It knows nothing of the state."""
    forms = _applicable(task)
    groups = dict.fromkeys(tuple(allowed) for form in forms for allowed in form.allowed)
    is_small = sum(map(len, groups)) + len(forms) <= _MOST_ENUM_VALUES
    named = {names: f"objects{number}" for number, names in enumerate(groups, start=1) if is_small}

    def step(form: ActionForm) -> dict[str, Any]:
        arguments = {
            variable[1:]: {"$ref": f"#/$defs/{named[tuple(allowed)]}"} if is_small else {"type": "string"}
            for variable, allowed in zip(form.variables, form.allowed, strict=True)
        }
        fields = {"action": {"type": "string", "enum": [form.name]}, "arguments": _record(arguments)}
        duration = {"duration": {"type": "number"}} if task.domain.actions[form.name].durative else {}
        return _record({"start": {"type": "number"}, **fields, **duration} if task.temporal else fields)

    answer = {
        "possible": {"type": "boolean", "description": "False if no plan exists; the plan is then empty."},
        "plan": {"type": "array", "items": {"anyOf": [step(form) for form in forms]}},
    }
    definitions = {name: {"type": "string", "enum": [*names]} for names, name in named.items()}
    return _record(answer) | ({"$defs": definitions} if definitions else {})


def _record(fields: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": [*fields], "additionalProperties": False}


def _applicable(task: Task) -> list[ActionForm]:
    forms = [form for form in lexicon_of(task).actions.values() if all(form.allowed)]
    if not forms:
        raise InputError("No action of this domain can be applied to the problem's objects.")
    return forms


def _action(wording: Wording, form: ActionForm, choices: dict[tuple[str, ...], str]) -> str:
    if wording.style == "words":
        pieces = SLOT.split(wording.action_phrase(form.name))
    else:
        pieces = SLOT.split(bracketed(form.name, *map(slot, range(form.arity))))
    parts = []
    for place, piece in enumerate(pieces):
        if place % 2 and int(piece) < form.arity:
            parts.append(choices.setdefault(tuple(form.allowed[int(piece)]), f"objects-{len(choices) + 1}"))
        elif piece:
            parts.append(_literal(f"{{{piece}}}" if place % 2 else piece))
    return " ".join(parts)


def _one_of(texts: Iterable[str]) -> str:
    return " | ".join(map(_literal, dict.fromkeys(texts)))


def _literal(text: str) -> str:
    return '"' + "".join(_ESCAPES.get(character, character) for character in text) + '"'
