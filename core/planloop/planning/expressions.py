"""Numeric expressions: their forms, their arithmetic, and how numbers are compared. `str` gives their PDDL."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from operator import add, itemgetter, mul, sub, truediv
from typing import Literal, NamedTuple, TypeAlias

from planloop.errors import PlanLoopError

TOTAL_COST = "total-cost"

Binding: TypeAlias = Mapping[str, str]
"""Variables, each with its "?", to objects."""

Row: TypeAlias = tuple[str, ...]
"""A binding in its fast form: only the objects, in the order of a list of variables that is called its *columns*."""

Operator: TypeAlias = Literal["+", "-", "*", "/"]
Relation: TypeAlias = Literal["<", "<=", "=", ">=", ">"]

_ARITHMETIC: Mapping[str, Callable[[float, float], float]] = {"+": add, "-": sub, "*": mul, "/": truediv}
_LARGEST_EXACT = 10**18


def bracketed(*parts: object) -> str:
    return f"({' '.join(map(str, parts))})"


def items_at(places: Sequence[int]) -> Callable[[Row], Row]:
    """A fast function that picks these places from a row. Unlike `itemgetter`, it always gives a tuple."""
    if len(places) > 1:
        return itemgetter(*places)
    return itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


def picker(terms: Sequence[str], columns: Sequence[str]) -> Callable[[Row], Row]:
    """A function from a row to the terms' values: for the terms (?y, home) and the columns (?x, ?y), (a, b) gives
    (b, home). A later column hides an earlier one of the same name.
    """
    constants = tuple(term for term in terms if term not in columns)
    if len(constants) == len(terms):
        return lambda row: constants
    places = {name: place for place, name in enumerate((*columns, *constants))}
    pick = items_at([places[term] for term in terms])
    return (lambda row: pick(row + constants)) if constants else pick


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

    operator: Operator
    operands: tuple["Amount", ...]

    def __str__(self) -> str:
        return bracketed(self.operator, *map(amount_text, self.operands))


Amount: TypeAlias = int | float | FunctionTerm | Arithmetic
Values: TypeAlias = Mapping[FunctionTerm, float]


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


def calculate(amount: Amount, binding: Binding, values: Values) -> float:
    """The expression's value. Raises `NumericError` where it has none."""
    return compile_amount(amount, tuple(binding))(values, tuple(binding.values()))


def compile_amount(amount: Amount, columns: Sequence[str]) -> Callable[[Values, Row], float]:
    """`calculate`, prepared once for an expression that is worked out for many rows."""
    if isinstance(amount, int | float):
        return lambda values, row: amount
    if isinstance(amount, FunctionTerm):
        function, pick = amount.function, picker(amount.args, columns)

        def look_up(values: Values, row: Row) -> float:
            value: float | None = values.get((function, pick(row)))  # type: ignore[call-overload]
            if value is None:
                raise NumericError(FunctionTerm(function, pick(row)))
            return value

        return look_up
    negates = amount.operator == "-" and len(amount.operands) == 1
    first, *others = [compile_amount(each, columns) for each in ((0, *amount.operands) if negates else amount.operands)]

    def fold(values: Values, row: Row) -> float:
        value = first(values, row)
        try:
            for other in others:
                value = combine(amount.operator, value, other(values, row))
        except ArithmeticError as error:
            raise undefined_by(error, bound_amount(amount, dict(zip(columns, row, strict=True)))) from None
        return value

    return fold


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
