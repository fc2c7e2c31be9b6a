"""Numeric expressions: their forms, their arithmetic, and how numbers are compared. `str` gives their PDDL."""

import math
import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, NamedTuple, TypeAlias

from planloop.errors import PlanLoopError

TOTAL_COST = "total-cost"

Binding: TypeAlias = Mapping[str, str]
"""Variables, each with its "?", to objects."""

Relation: TypeAlias = Literal["<", "<=", "=", ">=", ">"]

_ARITHMETIC: Mapping[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
_LARGEST_EXACT = 10**18


def bracketed(*parts: object) -> str:
    return f"({' '.join(map(str, parts))})"


class FunctionTerm(NamedTuple):
    """A numeric function applied to objects and variables, such as `(road-length ?from ?to)`."""

    function: str
    args: tuple[str, ...] = ()

    def bound(self, binding: Binding) -> "FunctionTerm":
        return FunctionTerm(self.function, tuple([binding.get(arg, arg) for arg in self.args]))

    def __str__(self) -> str:
        return self.function if self == DURATION else bracketed(self.function, *self.args)


DURATION = FunctionTerm("?duration")
TOTAL_TIME = FunctionTerm("total-time")


@dataclass(frozen=True)
class Arithmetic:
    """The operator folded over the operands from the left; "-" with one operand negates it."""

    operator: Literal["+", "-", "*", "/"]
    operands: tuple["Amount", ...]

    def __str__(self) -> str:
        return bracketed(self.operator, *map(amount_text, self.operands))


Amount: TypeAlias = int | float | FunctionTerm | Arithmetic


NumericProblem: TypeAlias = Literal["undefined-value", "division-by-zero", "overflow", "conflicting-updates"]


class NumericError(PlanLoopError):
    """A ground expression has no value, or one step updates a fluent twice in ways whose order would matter."""

    def __init__(self, amount: Amount, problem: NumericProblem = "undefined-value") -> None:
        super().__init__(f"{amount} cannot be worked out: {problem}.")
        self.amount, self.problem = amount, problem


def amount_text(amount: Amount) -> str:
    """The amount as PDDL, which has no exponents; a whole number has no decimal point."""
    if isinstance(amount, float):
        return format(Decimal(repr(amount)).normalize(), "f")
    return str(amount)


def bound_amount(amount: Amount, binding: Binding) -> Amount:
    if isinstance(amount, Arithmetic):
        return Arithmetic(amount.operator, tuple([bound_amount(operand, binding) for operand in amount.operands]))
    return amount.bound(binding) if isinstance(amount, FunctionTerm) else amount


def terms_of(amount: Amount) -> Iterator[FunctionTerm]:
    if isinstance(amount, Arithmetic):
        for operand in amount.operands:
            yield from terms_of(operand)
    elif isinstance(amount, FunctionTerm):
        yield amount


def calculate(amount: Amount, binding: Binding, values: Mapping[FunctionTerm, float]) -> float:
    """The expression's value. Raises `NumericError` where it has none."""
    if isinstance(amount, FunctionTerm):
        term = amount.bound(binding)
        if term not in values:
            raise NumericError(term)
        return values[term]
    if not isinstance(amount, Arithmetic):
        return amount
    value, *others = [calculate(operand, binding, values) for operand in amount.operands]
    if not others and amount.operator == "-":
        return -value
    try:
        for other in others:
            value = combine(amount.operator, value, other)
    except ArithmeticError as error:
        raise undefined_by(error, bound_amount(amount, binding)) from None
    return value


def combine(symbol: str, first: float, second: float) -> float:
    """One operation, exact on whole numbers up to 10¹⁸. Raises `ZeroDivisionError` or `OverflowError`."""
    value = _ARITHMETIC[symbol](first, second)
    if not -_LARGEST_EXACT <= value <= _LARGEST_EXACT:
        value = float(value)
        if not math.isfinite(value):
            raise OverflowError
    elif isinstance(value, float):
        # Binary fractions leave noise in the last digits, which would add up along a plan and show in messages.
        rounded = tidy(value)
        if abs(rounded - value) <= 1e-14 * max(abs(value), abs(first) if symbol in "+-" else 0):
            return rounded
    return value


def undefined_by(error: ArithmeticError, amount: Amount) -> NumericError:
    return NumericError(amount, "division-by-zero" if isinstance(error, ZeroDivisionError) else "overflow")


def compare(relation: str, left: float, right: float) -> bool:
    """Whole numbers are compared exactly. Others are equal if they differ by 10⁻⁹ at most, or by one part in 10¹²."""
    if left == right or (
        (isinstance(left, float) or isinstance(right, float)) and math.isclose(left, right, rel_tol=1e-12, abs_tol=1e-9)
    ):
        return "=" in relation
    return ("<" if left < right else ">") in relation


def tidy(number: float) -> float:
    """The number to nine decimals, and as an int where it is whole: 0.1 + 0.2 gives 0.3."""
    rounded = round(float(number), 9)
    return int(rounded) if rounded.is_integer() else rounded
