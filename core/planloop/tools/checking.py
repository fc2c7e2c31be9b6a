"""PDDL that a model hands in: what is wrong with it, and whether it has a plan."""

from collections.abc import Iterable

from typing_extensions import TypedDict

from planloop.errors import Diagnostic, InputError
from planloop.modelling import review
from planloop.parsing import check
from planloop.planning.task import TaskSource

NAMES = ("domain", "problem", "phrasebook")
"""What diagnostics call the texts, which have no files."""
_MOST_DIAGNOSTICS = 20
_MOST_FIXES = 3


class Checked(TypedDict):
    diagnostics: list[str]
    has_plan: bool | None
    message: str
    fixes: list[str]


def check_pddl(domain: str, problem: str = "") -> Checked:
    """Check the texts of PDDL files: their errors and warnings, whether there is a plan or why not, and fixes."""
    require_texts(domain=domain)
    if not problem.strip():
        return _checked(check(TaskSource(domain, ""), NAMES), "Give a problem too, to learn whether there is a plan.")
    require_texts(problem=problem)
    found = review(TaskSource(domain, problem), NAMES)
    if found.task is None:
        message = "The PDDL has errors. Mend them, and check again."
    elif found.why:
        message = f"The task has no plan. {found.why.summary}"
    elif found.solvable:
        # The plan is not told, as the model may be asked for it next.
        message = "The task has a plan. That does not show that the PDDL means what was intended."
    else:
        message = "The task loads. Search neither found a plan nor ruled one out."
    fixes = [f"{fix.summary} {fix.reason}".strip() for fix in found.fixes[:_MOST_FIXES]]
    return _checked(found.diagnostics, message, found.solvable, fixes)


def _checked(
    diagnostics: Iterable[Diagnostic], message: str, has_plan: bool | None = None, fixes: Iterable[str] = ()
) -> Checked:
    errors_first = sorted(diagnostics, key=lambda each: each.severity != "error")
    listed = capped([str(each) for each in errors_first], _MOST_DIAGNOSTICS)
    return {"diagnostics": listed, "has_plan": has_plan, "message": message, "fixes": list(fixes)}


def capped(items: list[str], most: int) -> list[str]:
    """At most `most` of the items, since a long list would crowd a model's context."""
    return [*items[:most], "… and more"] if len(items) > most else items


def require_texts(**texts: str) -> None:
    """Refuses a file's name in place of its text, with a message that tells the model what to pass."""
    for name, text in texts.items():
        if "(" not in text:
            raise InputError(f"`{name}` must be the PDDL text itself, from `(define` on. No file or address is opened.")
