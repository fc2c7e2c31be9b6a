"""The verdict on a task beside its reference: the same, with a proof; different, with a witness; or unknown."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from planloop.budget import Budget
from planloop.modelling.comparison.differences import Difference, describe_differences, say
from planloop.modelling.comparison.matching import match_symbols
from planloop.modelling.comparison.parts import SideBySide
from planloop.modelling.comparison.product import treated_differently
from planloop.modelling.comparison.renaming import in_names_of
from planloop.modelling.comparison.witnesses import WitnessSearch
from planloop.modelling.sentences import joined, listed
from planloop.planning.expressions import TOTAL_COST
from planloop.planning.formulas import And, Formula, comparisons
from planloop.planning.plan import Plan
from planloop.planning.task import Task
from planloop.validation import Validation, validate


@dataclass(frozen=True)
class Comparison:
    """`same` is True with a proof, False with a `witness`, and None if neither was found.

    The witness runs, or reaches the goal, only in the one that `works_in` names. `differences` are those between the
    texts, and are empty if none matters. `matched` gives the task's name for each of the reference's that is another.
    """

    same: bool | None
    summary: str
    witness: Plan | None = None
    works_in: Literal["task", "reference"] | None = None
    differences: tuple[Difference, ...] = ()
    matched: Mapping[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        return self.summary


def compare(
    task: Task, reference: Task, seconds: float = 10, cancel: threading.Event | None = None, *, repeatable: bool = False
) -> Comparison:
    """Whether the two allow the same steps and have the same plans. A `repeatable` answer counts work, not time."""
    budget = (Budget.of_work if repeatable else Budget.of)(seconds, cancel)
    pairs, doubtful = match_symbols(task, reference, budget.share(0.3))
    matched = {old.name: new.name for old, new in pairs.items() if old.place is None and old.name != new.name}
    both = SideBySide(task, in_names_of(task, reference, pairs))
    if not both.differing:
        return Comparison(True, say(task, "same-but-names" if matched else "same"), matched=matched)
    search = WitnessSearch(both)
    search.run(budget)
    if search.exhausted and not _numbers_may_differ(both):
        return Comparison(True, say(task, "same-meaning"), matched=matched)
    used = {name for step in search.witness or () for name in (step.action, *step.args)}
    if search.witness is None or used & doubtful:
        differences, _ = describe_differences(both, None)
        why = "unknown-names" if used else "unknown-numbers" if search.exhausted else "unknown"
        summary = joined(task, [say(task, why), *(each.summary for each in differences[:1])])
        return Comparison(None, summary, differences=differences, matched=matched)
    ours, theirs = (validate(each, search.witness) for each in both.tasks)
    failed, worked = sorted((ours, theirs), key=lambda each: (each.feasible, each.valid))
    differences, explained = describe_differences(both, failed)
    outcome = _outcome(task, failed, worked, fails_in="yours" if failed is ours else "reference")
    taken = [say(task, "pair", ours=new, theirs=old) for old, new in matched.items() if new in used]
    sentences = (
        differences[0].summary if explained else "",
        say(task, "so" if explained else "plainly", outcome=outcome),
        say(task, "taking", pairs=listed(task, taken, most=4)) if taken else "",
    )
    works_in: Literal["task", "reference"] = "reference" if failed is ours else "task"
    return Comparison(False, joined(task, sentences), search.witness, works_in, differences, matched)


def _numbers_may_differ(both: SideBySide) -> bool:
    """Whether the tasks may still differ, although the product is proved to have no plan.

    The product ignores costs, and does not notice a function that has no value.
    """
    doubled = treated_differently(both)
    if doubled and not all(each.classical for each in both.tasks):
        return True
    if doubled & {TOTAL_COST, *both.task.domain.functions, *both.reference.domain.functions}:
        return True
    formulas = (part.form for part in both.differing if isinstance(part.form, Formula))
    return any(part.role == "metric" for part in both.differing) or any(comparisons(And(tuple(formulas))))


def _outcome(task: Task, failed: Validation, worked: Validation, fails_in: str) -> str:
    """Such as "this plan works in the reference, and fails in yours at step 3"."""
    sides = {"there": say(task, fails_in), "here": say(task, "reference" if fails_in == "yours" else "yours")}
    if not failed.plan.steps:
        return say(task, "goal-at-start", **sides)
    if failed.feasible:
        return say(task, "goal-alone", **sides, count=len(failed.plan))
    key = "plan-alone" if worked.valid else "steps-alone"
    return say(task, key, **sides, step=failed.failed_step, count=len(failed.plan))
