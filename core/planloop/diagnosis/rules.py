"""The rules of the domain that a plan breaks, and at which steps. This takes no search."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, takewhile

from planloop.planning.formulas import EQUALS, Formula, conjuncts, substitute
from planloop.planning.plan import Plan, Step
from planloop.planning.task import Task
from planloop.structure import structure_of
from planloop.validation import Failure, Validation, is_well_formed, validate

_MAX_PARAMETERS = 6
"""Of an action whose arguments are tried in another order."""


@dataclass(frozen=True)
class BrokenRule:
    """Steps of one action that make the same mistake, each judged as if the steps before it had run.

    Either they all lack the `condition`, which is written with the action's variables, as in (clear ?x). Or they all
    have the objects of two parameters `swapped`, and `condition` is None.
    """

    action: str
    condition: Formula | None
    steps: tuple[int, ...]
    swapped: tuple[str, str] | None = None

    @property
    def key(self) -> str:
        """The rule's name, which is the same in every problem of the domain."""
        if self.swapped:
            return f"{self.action} swaps {' and '.join(self.swapped)}"
        return f"{self.action} needs {self.condition}"


def broken_rules(task: Task, plan: Plan) -> tuple[BrokenRule, ...]:
    """Those that the first failure breaks come first, and then those that are broken most often."""
    if plan.reading.doubtful:
        return ()
    failures = validate(task, plan, keep_going=True).failures
    rules = list(_swapped_arguments(task, plan, failures)) or _unmet_conditions(task, plan, failures)
    return tuple(sorted(rules, key=lambda rule: (failures[0].number not in rule.steps, -len(rule.steps))))


def repeatedly_broken_rules(task: Task, validation: Validation) -> list[BrokenRule]:
    """At most two rules that are broken often enough to state: twice with the first failure, or else three times."""
    rules = broken_rules(task, validation.plan)
    return [rule for rule in rules if len(rule.steps) >= (2 if validation.failed_step in rule.steps else 3)][:2]


def _unmet_conditions(task: Task, plan: Plan, failures: Sequence[Failure]) -> list[BrokenRule]:
    """One slip counts once: after a forgotten drive, only the first step that misses the truck is listed.

    So a fact that was missed is excused until a step deletes it. Nothing is counted after a step that is no action of
    the task, as there is no telling what that was meant to do.
    """
    lacking: dict[int, set[Formula]] = {}
    for failure in failures:
        lacking.setdefault(failure.number, set()).update(failure.conditions)
    found: dict[tuple[str, Formula], list[int]] = {}
    excused: set[Formula] = set()
    for number, step in enumerate(takewhile(lambda step: is_well_formed(task, step), plan), start=1):
        schema = structure_of(task).schemas[step.action]
        action, binding = schema.action, schema.action.bind(step.args)
        if unmet := lacking.get(number, set()) - excused:
            for written in dict.fromkeys([*conjuncts(action.all_conditions), *(action.duration or ())]):
                if substitute(written, binding) in unmet:
                    found.setdefault((step.action, written), []).append(number)
            changing = (atom for atom in schema.needs if atom.predicate not in task.static_predicates)
            excused |= unmet & {atom.bound(binding) for atom in changing if atom.predicate != EQUALS}
        excused -= {atom.bound(binding) for atom in schema.merged.deletes}
    return [BrokenRule(action, condition, tuple(steps)) for (action, condition), steps in found.items()]


def _swapped_arguments(task: Task, plan: Plan, failures: Sequence[Failure]) -> Iterator[BrokenRule]:
    """Actions whose steps all fail, and nearly all run once two of their arguments trade places.

    Each correction stays for the next action, as a reversed "stack" can run only once "unstack" is put right.
    """
    for name in dict.fromkeys(failure.step.action for failure in failures):
        if name not in task.domain.actions:
            continue
        parameters = task.domain.actions[name].parameters
        uses = {number for number, step in enumerate(plan, start=1) if step.action == name}
        if len(uses) < 2 or len(parameters) > _MAX_PARAMETERS or not uses <= {each.number for each in failures}:
            continue
        for one, other in combinations(range(len(parameters)), 2):
            steps = (_with_swapped(step, one, other) if step.action == name else step for step in plan)
            trial = validate(task, Plan(tuple(steps)), keep_going=True)
            mended = uses - {failure.number for failure in trial.failures}
            if min(uses) in mended and len(mended) >= max(2, 0.75 * len(uses)):
                yield BrokenRule(name, None, tuple(sorted(mended)), (parameters[one].name, parameters[other].name))
                plan, failures = trial.plan, trial.failures
                break


def _with_swapped(step: Step, one: int, other: int) -> Step:
    args = list(step.args)
    if other < len(args):
        args[one], args[other] = args[other], args[one]
    return replace(step, args=tuple(args))
