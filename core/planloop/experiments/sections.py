"""The tables of a TOML config as pydantic models, and their faults as sentences that say where they are."""

import difflib
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from planloop.errors import InputError

_Item = TypeVar("_Item")
_CAUSES = {
    "missing": "is missing.",
    "int_type": "must be a whole number.",
    "bool_type": "must be true or false.",
    "literal_error": "must be {expected}.",
    "greater_than_equal": "must be at least {ge:,.0f}.",
    "less_than_equal": "must be at most {le:,}.",
    "value_error": "{error}",
    **dict.fromkeys(("float_type", "finite_number"), "must be a number."),
    **dict.fromkeys(("string_type", "string_too_short"), "must be some text in quotes."),
    **dict.fromkeys(("tuple_type", "too_short"), "must be a list in square brackets, with at least one item."),
}
"""What is said of a key, by the type of pydantic's complaint."""


def _distinct(items: tuple[object, ...]) -> tuple[object, ...]:
    if len(set(items)) < len(items):
        raise ValueError("holds an item twice.")
    return items


def _as_json(table: object) -> str:
    """The table as JSON text, which can be hashed."""
    if isinstance(table, dict):
        with suppress(TypeError):
            return json.dumps(table, sort_keys=True) if table else ""
    raise ValueError("must be a table such as { top_p = 0.9 }, with no dates in it.")


Text = Annotated[str, Field(min_length=1)]
Feedback = Text | Callable[[Any], str]
"""A strategy's name or `module:function`; or, in a config that is given from Python, a function itself."""
Number = Annotated[float, Field(allow_inf_nan=False, ge=0)]
JsonTable = Annotated[str, BeforeValidator(_as_json)]
Tables = Annotated[tuple[_Item, ...], Field(strict=False, min_length=1)]
Distinct = Annotated[Tables[_Item], AfterValidator(_distinct)]


class TomlSection(BaseModel):
    """A table with no unknown key, and no value that needs converting."""

    model_config = ConfigDict(strict=True, frozen=True, str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, values: object) -> object:
        if not isinstance(values, dict):
            raise ValueError("this must be a table.")
        for key in values:
            if key == "api_key":
                raise ValueError("a config holds no key. Put it in the environment, and its name in api_key_env.")
            if key not in cls.model_fields:
                near = difflib.get_close_matches(key, cls.model_fields, n=1)
                advice = f"Did you mean {near[0]!r}?" if near else f"The keys here are {', '.join(cls.model_fields)}."
                raise ValueError(f"there is no key {key!r}. {advice}")
        return values


def first_fault(error: ValidationError, place: str) -> InputError:
    """Pydantic's first complaint as a sentence, such as "FILE, [[models]] number 2: model is missing."

    It quotes no value, since that might be an API key.
    """
    fault, tables = error.errors()[0], ("problems", "models", "arms")
    key, number, inner, *_ = (*fault["loc"], "", "", "")
    if key in tables and isinstance(number, int):
        place, key = f"{place}, [[{key}]] number {number + 1}", inner
    if key in tables and fault["type"] != "missing":
        cause = f"must be one or more tables, each headed [[{key}]]."
    elif fault["type"] in _CAUSES:
        cause = _CAUSES[fault["type"]].format_map(fault.get("ctx", {}))
    else:
        cause = f"{fault['msg'].replace('Input should', 'must')}."
    return InputError(f"{place}: {key} {cause}" if key else f"{place}: {cause}")
