"""PlanLoop: a debugger for plans written by language models.

The names in `__all__` are the public interface. Everything else in the package is private and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from planloop.api import (
    compare,
    diagnose,
    experiment,
    explain,
    feedback,
    formalize,
    in_words,
    load_run,
    load_task,
    parse_task,
    prompt,
    reachability,
    read_plan,
    recognize,
    refine,
    runs,
    solve,
    validate,
)
from planloop.errors import InputError, PlanLoopError

if TYPE_CHECKING:
    from planloop.diagnosis import Edit
    from planloop.experiments import ExperimentResult
    from planloop.formalizing import Formalization
    from planloop.language.feedback import Explanation
    from planloop.loop import Iteration, Run
    from planloop.modelling import Fix
    from planloop.modelling.comparison import Comparison
    from planloop.planning import Plan, Step, Task
    from planloop.search import Reachability, Solution
    from planloop.validation import Validation

__all__ = [
    "Comparison",
    "Edit",
    "ExperimentResult",
    "Explanation",
    "Fix",
    "Formalization",
    "InputError",
    "Iteration",
    "Plan",
    "PlanLoopError",
    "Reachability",
    "Run",
    "Solution",
    "Step",
    "Task",
    "Validation",
    "compare",
    "diagnose",
    "experiment",
    "explain",
    "feedback",
    "formalize",
    "in_words",
    "load_run",
    "load_task",
    "parse_task",
    "prompt",
    "reachability",
    "read_plan",
    "recognize",
    "refine",
    "runs",
    "solve",
    "validate",
]

_PACKAGE_OF_TYPE = {
    **dict.fromkeys(("Plan", "Step", "Task"), "planning"),
    **dict.fromkeys(("Reachability", "Solution"), "search"),
    **dict.fromkeys(("Iteration", "Run"), "loop"),
    "Validation": "validation",
    "Edit": "diagnosis",
    "Fix": "modelling",
    "Formalization": "formalizing",
    "Comparison": "modelling.comparison",
    "Explanation": "language.feedback",
    "ExperimentResult": "experiments",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Loads a type on first use, so that `import planloop` stays quick."""
        if name not in _PACKAGE_OF_TYPE:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_PACKAGE_OF_TYPE[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
