"""Imports point one way, and each large library has one importer."""

import ast
from pathlib import Path

import pytest

import planloop

PACKAGE = Path(planloop.__file__).parent
LAYERS = [
    *("errors", "paths", "processes", "queues", "budget", "planning", "structure", "models", "parsing", "bundled"),
    *("validation", "grounding", "search"),
    *("recognition", "diagnosis", "language", "reading", "modelling", "loop", "formalizing"),
    *("store", "importing", "experiments"),
    *("pictures", "viewer", "teaching", "ui", "tools", "cli", "api", "__main__", "__init__"),
]
IMPORTERS = {
    "openai": {"models"},
    "xllamacpp": {"models"},
    "tomlkit": {"parsing"},
    "chardet": {"parsing"},
    "pydantic": {"experiments"},
    "altair": {"experiments"},
    "vl_convert": {"experiments"},
    "pddl": {"parsing"},
    "lark": {"parsing"},
    "up_fast_downward": {"search"},
    "sqlite3": {"store"},
    "dask": {"experiments"},
    "distributed": {"experiments"},
    "graphviz": {"pictures"},
    "pygraphviz": {"pictures"},
    "mcp": {"tools"},
    "streamlit": {"ui"},
}


def imports_of(path):
    tree = ast.parse(path.read_text(encoding="utf-8"))
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("layer", sorted({path.stem for path in PACKAGE.iterdir()} - {"__pycache__", "py"}))
def test_a_layer_imports_only_what_it_may(layer):
    allowed = LAYERS[: LAYERS.index(layer) + 1]
    for path in [*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/**/*.py")]:
        for top, *rest in imports_of(path):
            assert layer in IMPORTERS.get(top, {layer}), f"{path} imports {top}"
            assert top != "planloop" or (rest and rest[0] in allowed), f"{path} imports planloop.{'.'.join(rest)}"
