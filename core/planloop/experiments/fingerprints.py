"""A digest of the code behind a user's function, so that an experiment notices when the function has been edited."""

import ast
import sys
from importlib.machinery import PathFinder
from pathlib import Path

from planloop.store import stable_id


def fingerprint(name: str, base: Path) -> str:
    """For `module:function`, which is read and not run. `base` is the config's folder. Empty if it is not found.

    It covers the function, whatever it uses in its module, and the modules beside that one which those import.
    Comments, layout and the module's other functions do not count, so adding a strategy keeps the others' calls.
    """
    module, _, function = name.partition(":")
    top, *rest = module.split(".")
    spec = PathFinder.find_spec(top, [*sys.path, "", str(base.absolute())])
    if spec is None:
        return ""
    place = next(iter(spec.submodule_search_locations or ()), spec.origin or "")
    folder = Path(place).parent
    file = _file_of(folder, [top, *rest])
    return stable_id(_code(file, function, folder, {file})) if file else ""


def _code(file: Path, function: str | None, folder: Path, seen: set[Path]) -> list[str]:
    """The statements behind a function of the file, or all of the file's, and then those of what they import."""
    try:
        statements = ast.parse(file.read_bytes()).body
    except (OSError, SyntaxError, ValueError):
        # Importing the module will say what is wrong with it.
        return []
    if function:
        statements = _statements_behind(function, statements)
    code = [ast.unparse(statement) for statement in statements]
    for statement in statements:
        for imported in _imported_files(statement, file, folder):
            if imported not in seen:
                seen.add(imported)
                code += _code(imported, None, folder, seen)
    return code


def _statements_behind(function: str, statements: list[ast.stmt]) -> list[ast.stmt]:
    """Those that define the function, those that define the names in them, and so on."""
    needed = {function, "*"}
    while True:
        found = [statement for statement in statements if _names_set(statement) & needed]
        names = needed.union(*map(_names_in, found))
        if names == needed:
            return found
        needed = names


def _names_set(statement: ast.stmt) -> set[str]:
    """Any statement but a definition might change whatever it mentions, as `WORDS.update(...)` does."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    return _names_in(statement)


def _names_in(statement: ast.stmt) -> set[str]:
    names = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Name):
            names.add(node.id)
        elif isinstance(node, ast.FunctionDef):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
    return names


def _imported_files(statement: ast.stmt, file: Path, folder: Path) -> list[Path]:
    """Those that lie under `folder`. Installed libraries do not count."""
    files: list[Path | None] = []
    for node in ast.walk(statement):
        if isinstance(node, ast.Import):
            files += [_file_of(folder, alias.name.split(".")) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            start = file.parent.joinpath(*[".."] * (node.level - 1)).resolve() if node.level else folder
            module = node.module.split(".") if node.module else []
            files += [_file_of(start, module), *(_file_of(start, [*module, alias.name]) for alias in node.names)]
    return [each for each in files if each]


def _file_of(folder: Path, module: list[str]) -> Path | None:
    path = folder.joinpath(*module)
    return next((file for file in (Path(f"{path}.py"), path / "__init__.py") if file.is_file()), None)
