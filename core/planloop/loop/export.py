"""The stored format: a run as JSON, for export and for the store.

A record is stored by its fields' names. A cause or a finding also has its class's name, as its `kind`.
A round's analysis is stored with a digest of the code that made it. Other code drops it, so its form is free to change.
"""

import hashlib
import json
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from cattrs import BaseValidationError, Converter, transform_error
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn, override
from cattrs.strategies import configure_tagged_union

from planloop.diagnosis import Analysis, Finding
from planloop.errors import InputError
from planloop.loop.guidance import nearest_state
from planloop.loop.records import NOT_ANALYSED, Iteration, Run
from planloop.planning.expressions import Amount, Arithmetic, FunctionTerm
from planloop.planning.formulas import And, Atom, Comparison, Exists, Forall, Formula, Imply, Not, Or, Parameter
from planloop.planning.plan import Step
from planloop.search import Reachability
from planloop.validation import Cause

FORMAT = "planloop-run"
VERSION = 3
MAX_EXPORT_BYTES = 200 * 2**20
_JUDGING_PACKAGES = (
    "planning", "structure", "parsing", "validation", "grounding", "search",
    "recognition", "diagnosis", "language", "reading", "modelling", "loop",
)  # fmt: skip


def _record_steps_to_keep(data: dict[str, Any]) -> dict[str, Any]:
    """Up to version 2, `guided` worked out from a round's stored distances which steps it had said to keep."""
    with suppress(LookupError, TypeError, AttributeError):
        analysis, distances = data["analysis"], []
        for entry in analysis["distances"]:
            steps = len(entry["witness"]["steps"]) if entry["witness"] else entry.get("steps")
            distances.append(Reachability(entry["reachable"], entry["lower"], entry["upper"], steps=steps))
        return data | {"to_keep": nearest_state(distances) if analysis.get("nearest") is None else analysis["nearest"]}
    return data


UPGRADES: dict[tuple[int, type], Callable[[dict[str, Any]], dict[str, Any]]] = {(2, Iteration): _record_steps_to_keep}
"""By version and record (a run, a round or a journal's call): what turns its data into the next version's.

A field that is added with a default needs no entry.
"""

_Record = TypeVar("_Record")


@cache
def analysis_version() -> str:
    """A digest of the code that reads, judges and explains a plan or a task. Nobody has to remember to raise it."""
    package = Path(__file__).parents[1]
    files = sorted(file for name in _JUDGING_PACKAGES for file in (package / name).rglob("*.py"))
    files.append(package / "budget.py")
    return hashlib.sha256("".join(file.read_text("utf-8") for file in files).encode()).hexdigest()[:16]


def run_to_json(run: Run) -> str:
    return json.dumps({"format": FORMAT, **versioned(run)}, indent=1)


def run_from_json(text: str, name: str = "The file") -> Run:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not JSON: {error}.") from None
    return run_from_data(data, name)


def run_from_data(data: object, name: str = "The file") -> Run:
    if not isinstance(data, dict) or data.get("format") != FORMAT or not isinstance(data.get("version"), int):
        raise InputError(f"{name} is not a run that PlanLoop exported.")
    return from_data(data, Run, name)


def to_data(record: object) -> dict[str, Any]:
    """A run, or any record within one, as JSON values."""
    data: dict[str, Any] = _converter.unstructure(record)
    return data


def versioned(record: object) -> dict[str, Any]:
    """A record as it is stored: its data, and the version that `from_data` will upgrade it from."""
    return {"version": VERSION, **to_data(record)}


def from_data(data: object, kind: type[_Record], name: str) -> _Record:
    """A record from its stored data, upgraded to today's version. Data that names no version is of the first."""
    try:
        return _converter.structure(_upgraded(data, kind, 1, name), kind)
    except BaseValidationError as error:
        raise InputError(f"{name} is damaged: {transform_error(error)[0]}.") from None


def _upgraded(data: object, kind: type, version: int, name: str) -> object:
    if not isinstance(data, dict):
        return data
    version = data.get("version", version)
    if not isinstance(version, int) or version < 1:
        raise InputError(f"{name} is damaged: its version is not a positive number.")
    if version > VERSION:
        raise InputError(f"{name} was exported by a newer PlanLoop (format {version}). Upgrade to open it.")
    if kind is Run and isinstance(rounds := data.get("iterations"), list):
        data = data | {"iterations": [_upgraded(each, Iteration, version, name) for each in rounds]}
    for older in range(version, VERSION):
        if upgrade := UPGRADES.get((older, kind)):
            data = upgrade(data)
    return data


def _formula_to_data(formula: Formula | Amount) -> Any:
    """A fact or a function term is a list of names, a number is itself, and the rest is an object with one operator."""
    match formula:
        case Atom(name, args) | FunctionTerm(name, args):
            return [name, *args]
        case Arithmetic(operator, operands):
            return {operator: [_formula_to_data(operand) for operand in operands]}
        case Comparison(relation, left, right):
            return {"compare": [relation, _formula_to_data(left), _formula_to_data(right)]}
        case Not(part):
            return {"not": _formula_to_data(part)}
        case And(parts) | Or(parts):
            return {type(formula).__name__.lower(): [_formula_to_data(part) for part in parts]}
        case Imply(premise, conclusion):
            return {"imply": [_formula_to_data(premise), _formula_to_data(conclusion)]}
        case Exists(variables, body) | Forall(variables, body):
            declared = [[variable.name, *variable.types] for variable in variables]
            return {type(formula).__name__.lower(): [declared, _formula_to_data(body)]}
    return formula


def _formula_from_data(data: Any) -> Formula:
    match data:
        case [str(predicate), *args] if all(isinstance(arg, str) for arg in args):
            return Atom(predicate, tuple(args))
        case {"compare": ["<" | "<=" | "=" | ">=" | ">" as operator, left, right]}:
            return Comparison(operator, _amount_from_data(left), _amount_from_data(right))
        case {"not": part}:
            return Not(_formula_from_data(part))
        case {"and": parts} | {"or": parts}:
            return (And if "and" in data else Or)(tuple(map(_formula_from_data, parts)))
        case {"imply": [premise, conclusion]}:
            return Imply(_formula_from_data(premise), _formula_from_data(conclusion))
        case {"exists": [declared, body]} | {"forall": [declared, body]}:
            variables = tuple(Parameter(name, tuple(types)) for name, *types in declared)
            return (Exists if "exists" in data else Forall)(variables, _formula_from_data(body))
    raise ValueError("not a formula")


def _amount_from_data(data: Any) -> Amount:
    match data:
        case int() | float():
            return data
        case [str(function), *args] if all(isinstance(arg, str) for arg in args):
            return FunctionTerm(function, tuple(args))
        case {"+": [_, *_]} | {"-": [_, *_]} | {"*": [_, *_]} | {"/": [_, *_]}:
            ((operator, operands),) = data.items()
            return Arithmetic(operator, tuple(map(_amount_from_data, operands)))
    raise ValueError("not an amount")


def _exactly(*kinds: type) -> Callable[[Any, Any], Any]:
    """A hook that checks a value's type and converts nothing. By itself, cattrs would turn a cost of 6 into 6.0."""

    def checked(value: Any, _: Any) -> Any:
        if not isinstance(value, kinds):
            raise TypeError(f"expected {kinds[0].__name__}")
        return value

    return checked


def _make_converter() -> Converter:
    converter = Converter(unstruct_collection_overrides={tuple: list})
    converter.register_structure_hook(str, _exactly(str))
    converter.register_structure_hook(float, _exactly(float, int))
    converter.register_unstructure_hook(Formula, _formula_to_data)
    converter.register_structure_hook(Formula, lambda data, _: _formula_from_data(data))
    converter.register_unstructure_hook(FunctionTerm, _formula_to_data)
    converter.register_structure_hook(FunctionTerm, lambda data, _: _amount_from_data(data))
    converter.register_unstructure_hook(Step, make_dict_unstructure_fn(Step, converter, _cattrs_omit_if_default=True))
    # JSON has no infinity, so the lower bound of a dead end is null.
    lower = override(
        unstruct_hook=lambda bound: None if bound == math.inf else bound,
        struct_hook=lambda bound, kind: math.inf if bound is None else converter.structure(bound, kind),
    )
    converter.register_unstructure_hook(Reachability, make_dict_unstructure_fn(Reachability, converter, lower=lower))
    converter.register_structure_hook(Reachability, make_dict_structure_fn(Reachability, converter, lower=lower))
    for union in (Cause, Finding):
        configure_tagged_union(union, converter, tag_name="kind")
    write, read = make_dict_unstructure_fn(Analysis, converter), make_dict_structure_fn(Analysis, converter)

    def read_analysis(data: Any, kind: type[Analysis]) -> Analysis:
        if data.get("version") == analysis_version():
            return read(data, kind)
        # That the clock cut the feedback's analysis short is a fact about the round, which reports count.
        return replace(NOT_ANALYSED, timed_out=data.get("timed_out") is True)

    converter.register_unstructure_hook(Analysis, lambda analysis: {"version": analysis_version(), **write(analysis)})
    converter.register_structure_hook(Analysis, read_analysis)
    return converter


_converter = _make_converter()
