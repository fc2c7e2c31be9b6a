"""Cells and JSON values, as people and spreadsheets spell them. A value that makes no sense is an `InputError`."""

import json
import math
import re
import reprlib
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal

from planloop.errors import InputError
from planloop.models import Message

_TRUE = "true yes y t 1 1.0 valid correct solved pass passed wahr vrai verdadero vero waar verdadeiro ja oui ✓"
_FALSE = "false no n f 0 0.0 invalid incorrect unsolved fail failed falsch faux falso onwaar nein non nee ✗"
_TRUTHS = dict.fromkeys(_TRUE.split(), True) | dict.fromkeys(_FALSE.split(), False)
_MISSING = frozenset(("", "-", "–", "—", "?", "na", "n/a", "#n/a", "nan", "none", "null", "\\n", "<na>", "unknown"))
_WHOLE = re.compile(r"\+?([0-9]{1,18})(?:[.,]0{1,2})?")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:[,.'’\s][0-9]{3}){1,5}")
_GROUPED_AMOUNT = re.compile(r"[1-9][0-9]{0,2}([,.'’\s])[0-9]{3}(?:\1[0-9]{3}){0,4}(?:(?!\1)[.,][0-9]+)?")
_AMBIGUOUS = re.compile(r"[1-9][0-9]{0,2}([,.])[0-9]{3}")
_DECIMAL = re.compile(r"(?:[0-9]*|[0-9,.'’\s]+(?=[,.][0-9]{1,2}$))([,.])[0-9]+")
_NO_ERROR = ("ok", "success", "no error", "[]", "{}", "0,0", "0.00", "0,00")
_CUT_OFF = re.compile(
    r"length|max.*tokens|limit|truncat|incomplete|context|filter|safety|recitation|blocklist|prohibited|refusal"
    r"|abort|cancel|timeout|error"
)
_ROLES: dict[str, Literal["system", "user", "assistant"]] = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human", "tool"), "user"),
    **dict.fromkeys(("assistant", "model"), "assistant"),
}
_MAX_MESSAGES = 2001
"""Each round keeps the messages before it, so a conversation's size grows with the square of its length."""


def is_missing(value: object) -> bool:
    if isinstance(value, float):
        return math.isnan(value)
    return value is None or (isinstance(value, str) and value.strip().lower() in _MISSING)


def as_text(value: object, name: str) -> str:
    """Also the list of parts that chat APIs give, and a list of steps."""
    if isinstance(value, str):
        return value
    if is_missing(value):
        return ""
    if isinstance(value, list):
        parts = [part.get("text", "") if isinstance(part, dict) and "type" in part else part for part in value]
        if all(isinstance(part, str) for part in parts):
            return "\n".join(parts)
    raise InputError(f"{name} must be text, but is {reprlib.repr(value)}.")


def as_answer(value: object, name: str) -> str:
    """A structured answer is read as the JSON that it was."""
    # Evaluation harnesses wrap one text in two lists.
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], list) and len(value[0]) == 1:
        value = value[0]
    parts = value if isinstance(value, list) else [value]
    is_structured = any(isinstance(part, list) or (isinstance(part, dict) and "type" not in part) for part in parts)
    return json.dumps(value, ensure_ascii=False) if is_structured or isinstance(value, dict) else as_text(value, name)


def as_messages(value: object, name: str) -> tuple[Message, ...]:
    if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
        raise InputError(f"{name} must be a list of objects, each with a role and a content.")
    if len(value) > _MAX_MESSAGES:
        raise InputError(f"The conversation has more than {_MAX_MESSAGES:,} messages.")
    messages = []
    for number, each in enumerate(value, start=1):
        role = _ROLES.get(str(each.get("role")).lower())
        if role is None:
            raise InputError(f"The role of message {number} must be system, user or assistant.")
        messages.append(Message(role, as_text(each.get("content", each.get("parts")), f"Message {number}")))
    return tuple(messages)


def as_prompt(value: object, name: str) -> tuple[Message, ...]:
    is_chat = isinstance(value, list) and all(isinstance(each, dict) and "role" in each for each in value)
    return as_messages(value, name) if is_chat else (Message("user", as_text(value, name)),)


def as_error(value: object, name: str) -> str:
    """Why a call failed. A cell that says no, such as False or 0, is no error."""
    truth = _TRUTHS.get(_keyword(value))
    if is_missing(value) or not value or truth is False or _keyword(value) in _NO_ERROR:
        return ""
    if truth:
        return "The log marks this call as failed."
    return as_answer(value, name) if isinstance(value, dict) else as_name(value, name)


def as_name(value: object, name: str) -> str:
    """A short text, which may be a number that a spreadsheet has turned from 7 into 7.0."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if value is False or (isinstance(value, float) and not math.isfinite(value)):
        return ""
    # JSON escapes can hold the separate accents of macOS, which would make two models of one.
    return unicodedata.normalize("NFC", str(value) if isinstance(value, int | float) else as_text(value, name)).strip()


def as_truth(value: object, name: str) -> bool | None:
    if is_missing(value):
        return None
    truth = _TRUTHS.get(_keyword(value))
    if truth is None:
        raise InputError(f"{name} must be true, false or empty, but is {reprlib.repr(value)}.")
    return truth


def as_count(value: object, name: str) -> int | None:
    """A count has no fraction, so the mark in 1.234 or 1,234 can only group thousands."""
    if is_missing(value):
        return None
    text = _keyword(value)
    if whole := _WHOLE.fullmatch(text):
        return int(whole[1])
    if isinstance(value, str) and _GROUPED.fullmatch(text):
        return int(re.sub(r"\D", "", text))
    raise InputError(f"{name} must be a whole number, but is {reprlib.repr(value)}.")


def decimal_mark(values: Iterable[object]) -> str:
    """The mark that a column's numbers show to be the decimal one, or empty if they do not agree or show none."""
    texts = (_keyword(value) for value in values if isinstance(value, str))
    marks = {found[1] for text in texts if (found := _DECIMAL.fullmatch(text)) and not _AMBIGUOUS.fullmatch(text)}
    return marks.pop() if len(marks) == 1 else ""


def as_amount(value: object, name: str, mark: str = "") -> float | None:
    """A number with a decimal point or comma. "1,200" is 1.2 if the decimal `mark` is a comma, and 1200 if a point.

    With no mark it is refused, and so is "1.200". With the mark "?", only "1,200" is.
    """
    if is_missing(value):
        return None
    text = _keyword(value)
    if isinstance(value, str) and (ambiguous := _AMBIGUOUS.fullmatch(text)):
        whole = text.replace(ambiguous[1], "")
        if not mark or (mark, ambiguous[1]) == ("?", ","):
            raise InputError(
                f"{name} is {text!r}, which could mean {int(whole) / 1000:g} or {whole}. Write one of those."
            )
        text = text if mark in (ambiguous[1], "?") else whole
    elif isinstance(value, str) and (grouped := _GROUPED_AMOUNT.fullmatch(text)):
        text = text.replace(grouped[1], "")
    with suppress(ValueError):
        if 0 <= (amount := float(text.replace(",", "."))) < math.inf:
            return amount
    raise InputError(f"{name} must be a number of at least 0, but is {reprlib.repr(value)}.")


def as_finish(reasons: object) -> Literal["stop", "length"]:
    """Gives "length" if any of a row's reasons says that the answer was cut off, whether by a limit or by a filter."""
    return "length" if _CUT_OFF.search(_keyword(reasons)) else "stop"


def _keyword(value: object) -> str:
    """Without case, full-width forms or a closing full stop."""
    return unicodedata.normalize("NFKC", str(value)).strip().lower().removesuffix(".")
