"""The tables of a TOML config as pydantic models, and their faults as sentences that say where they are."""

import difflib
import json
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    WrapValidator,
    model_validator,
)

from planloop.errors import InputError

_Item = TypeVar("_Item")


def must_be(expected: str, fits: Callable[[Any], bool] = lambda _: True) -> WrapValidator:
    def check(value: object, validate: Callable[[object], object], about: ValidationInfo) -> object:
        try:
            if fits(checked := validate(value)):
                return checked
        except ValidationError:
            pass
        raise ValueError(f"{about.field_name} must be {expected}; {value!r} is not.")

    return WrapValidator(check)


def between(least: int, most: int = 2**31 - 1) -> WrapValidator:
    return must_be(f"a whole number from {least} to {most:,}", lambda value: least <= value <= most)


def one_of(allowed: Collection[str]) -> WrapValidator:
    return must_be(f"one of {', '.join(allowed)}", allowed.__contains__)


def _distinct(items: tuple[object, ...], about: ValidationInfo) -> tuple[object, ...]:
    if len(set(items)) < len(items):
        raise ValueError(f"{about.field_name} holds an item twice.")
    return items


def _as_json(table: object, about: ValidationInfo) -> str:
    """The table as JSON text, which can be hashed. The error quotes no value, since that might be an API key."""
    if isinstance(table, dict):
        with suppress(TypeError):
            return json.dumps(table, sort_keys=True) if table else ""
    raise ValueError(f"{about.field_name} must be a table such as {{ top_p = 0.9 }}, with no dates in it.")


Text = Annotated[str, StringConstraints(strip_whitespace=True), must_be("some text in quotes", bool)]
TextOrFunction = Annotated[Text | Callable[[Any], str], must_be("some text in quotes")]
"""A config that is given from Python may hold a function."""
Number = Annotated[float, Field(allow_inf_nan=False, ge=0), must_be("a number of at least 0")]
Flag = Annotated[bool, must_be("true or false")]
JsonTable = Annotated[str, BeforeValidator(_as_json)]
Tables = Annotated[tuple[_Item, ...], Field(strict=False, min_length=1)]
Distinct = Annotated[Tables[_Item], AfterValidator(_distinct)]


class TomlSection(BaseModel):
    """A table with no unknown key, and no value that needs converting."""

    model_config = ConfigDict(strict=True, frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, values: object) -> object:
        if not isinstance(values, dict):
            return values
        for key in values:
            if key == "api_key":
                raise ValueError(
                    "a config holds no key. Put it in an environment variable, and name that in api_key_env."
                )
            if key not in cls.model_fields:
                near = difflib.get_close_matches(key, cls.model_fields, n=1)
                advice = f"Did you mean {near[0]!r}?" if near else f"The keys here are {', '.join(cls.model_fields)}."
                raise ValueError(f"there is no key {key!r}. {advice}")
        return values


def first_fault(error: ValidationError, file: str, tables: Collection[str]) -> InputError:
    """Pydantic's first complaint as a sentence, such as "FILE, [[models]] number 2: model is missing."

    `tables` are the keys that hold arrays of tables.
    """
    fault = error.errors()[0]
    key, number, *inner = (*fault["loc"], None, None)
    if key in tables and isinstance(number, int) and fault["type"] != "model_type":
        file, key = f"{file}, [[{key}]] number {number + 1}", inner[0]
    if fault["type"] == "value_error":
        cause = str(fault["ctx"]["error"])
    elif fault["type"] == "missing":
        cause = f"{key} is missing."
    elif key in tables:
        cause = f"{key} must be one or more tables, each headed [[{key}]]."
    else:
        cause = f"{key} must be a list in square brackets, with at least one item."
    return InputError(f"{file}: {cause}")
