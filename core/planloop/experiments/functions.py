"""A user's function in an experiment, as its model or its feedback.

The ids of runs and calls include a digest of the function, so that one that was edited never gets the old results.
"""

import ast
import dis
import re
import sys
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec
from inspect import isfunction, ismodule
from pathlib import Path
from string import Template
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from planloop.loop import load_function, name_of
from planloop.store import stable_id

_LIBRARIES = (Path(__file__).parents[1], *(Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")))
_first_seen: dict[int, tuple[object, list[object]]] = {}
"""What each list, set or dict held when it was first met, by its id."""


@dataclass(frozen=True)
class OwnFunction:
    name: str
    digest: str
    call: Callable[[Any], str] = field(compare=False)

    @classmethod
    def of(cls, given: str | Callable[[Any], str], modules: Path | None) -> "OwnFunction":
        """From a function, or from `module:function`, which is imported and may lie in the folder `modules`.

        With no such folder, raises `ValueError`: a config that the app reads must not run code.
        """
        if callable(given):
            return cls(name_of(given), digest_of(given), given)
        if modules is None:
            raise ValueError(f"{given} is a Python function. Only the command `planloop experiment` runs one.")
        if str(modules.absolute()) not in sys.path:
            sys.path.append(str(modules.absolute()))
        return cls(given, digest_of(load_function(given)), partial(_call_named, given))


def _call_named(name: str, argument: object) -> str:
    """The module is imported where the function is called, which may be on a cluster."""
    return load_function(name)(argument)


def digest_of(function: object) -> str:
    """A digest of the function's code, and of the user's other functions, modules and values that it refers to.

    Comments, layout, installed libraries and the rest of its file do not count. Nor does what it changes as it runs,
    such as a list of its calls.
    """
    return stable_id(list(_parts(function, set(), is_root=True)))


def _parts(value: object, seen: set[int], *, is_root: bool = False) -> Iterator[str]:
    """Texts that together describe the value. The experiment's own function is read even if it is installed."""
    if value is None or isinstance(value, str | bytes | int | float | Path):
        yield repr(value)
    elif isinstance(value, tuple | frozenset):
        items = value if isinstance(value, tuple) else sorted(value, key=repr)
        for item in items:
            yield from _parts(item, seen)
    elif id(value) not in seen:
        seen.add(id(value))
        yield type(value).__name__
        if isinstance(value, partial):
            yield from _parts(value.func, seen, is_root=is_root)
        if isinstance(value, FunctionType) and (is_root or _is_own(value.__code__.co_filename)):
            yield from _parts((value.__defaults__, value.__kwdefaults__, *_used_by(value, value.__code__)), seen)
        else:
            yield from _parts(tuple(_held_by(value)), seen)


def _used_by(function: FunctionType, code: CodeType) -> Iterator[object]:
    """Its compiled code, and the values of the outer names that it reads and never assigns."""
    yield code.co_code, code.co_names
    for constant in code.co_consts:
        yield tuple(_used_by(function, constant)) if isinstance(constant, CodeType) else constant
    values = dict(function.__globals__)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):
            values[name] = cell.cell_contents
    instructions = list(dis.get_instructions(code))
    assigned = {each.argval for each in instructions if each.opname in ("STORE_GLOBAL", "STORE_DEREF")}
    for each in instructions:
        if each.opname in ("LOAD_GLOBAL", "LOAD_DEREF") and each.argval not in assigned:
            yield values.get(each.argval)
        elif each.opname == "IMPORT_NAME" and each.argval and (spec := find_spec(each.argval.partition(".")[0])):
            yield _source_of(spec.origin)


def _held_by(value: object) -> list[object]:
    """The values inside an object that the digest must cover, such as a list's items or a class's methods."""
    if isinstance(value, list | set | dict):
        if id(value) not in _first_seen:
            items = sorted(value, key=repr) if isinstance(value, set) else value
            _first_seen[id(value)] = value, list(items.items() if isinstance(items, dict) else items)
        return _first_seen[id(value)][1]
    if isinstance(value, partial):
        return [value.args, value.keywords]
    if isinstance(value, property):
        return [value.fget]
    if isinstance(value, re.Pattern):
        return [value.pattern, value.flags]
    if isinstance(value, Template):
        return [value.template]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, ModuleType) and _is_own_module(value):
        return [_source_of(getattr(value, "__file__", None)), *filter(ismodule, vars(value).values())]
    if isinstance(value, type) and _is_own_module(sys.modules.get(value.__module__)):
        return [member for name, member in vars(value).items() if isfunction(member) or not name.startswith("_")]
    if _is_own_module(sys.modules.get(type(value).__module__)):
        return [type(value), getattr(value, "__dict__", None)]
    # Something of a library's, which may wrap a function of the user's, as `functools.cache` does.
    return [getattr(value, "__wrapped__", None)]


def _source_of(file: str | None) -> str:
    """Of a module of the user's, without its comments."""
    return ast.unparse(ast.parse(Path(file).read_bytes())) if file and file.endswith(".py") and _is_own(file) else ""


def _is_own_module(module: ModuleType | None) -> bool:
    """A notebook's `__main__` has no file."""
    file = getattr(module, "__file__", None)
    return _is_own(file) if file else module is not None and module.__name__ == "__main__"


def _is_own(file: str) -> bool:
    return not file.startswith("<frozen") and not any(map(Path(file).is_relative_to, _LIBRARIES))
