"""PlanLoop: a debugger for plans written by language models.

The names in `__all__` are the public interface. Everything else in the package is private and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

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

if TYPE_CHECKING:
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
    from planloop.diagnosis import Edit
    from planloop.errors import InputError, PlanLoopError
    from planloop.experiments import ExperimentResult
    from planloop.formalizing import Formalization
    from planloop.language.feedback import Explanation
    from planloop.loop import Iteration, Run
    from planloop.modelling import Fix
    from planloop.modelling.comparison import Comparison
    from planloop.planning.plan import Plan, Step
    from planloop.planning.task import Task
    from planloop.search import Reachability, Solution
    from planloop.validation import Validation
else:

    def __getattr__(name: str) -> object:
        """Loads the library on first use, so that a command imports only the packages that it needs."""
        if name in __all__:
            # `experiments` is slow to import, so it is tried last.
            for source in ("planloop.api", "planloop.experiments"):
                if hasattr(module := import_module(source), name):
                    return getattr(module, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
