"""For any kind of plan: whether a step can run, which part of a false condition is to blame, and the metric."""

from collections.abc import Iterator
from itertools import islice
from operator import contains

from planloop.planning.expressions import TOTAL_TIME, Binding, FunctionTerm, NumericError, calculate, tidy
from planloop.planning.formulas import (
    And,
    Forall,
    Formula,
    Imply,
    conjuncts,
    function_terms,
    is_variable,
    negate,
    substitute,
)
from planloop.planning.plan import Step
from planloop.planning.task import Task
from planloop.planning.world import World
from planloop.validation.verdict import (
    MalformedStep,
    NumericFault,
    UnknownAction,
    UnknownObject,
    Unmet,
    UnmetPrecondition,
    UnreadableStep,
    WrongArity,
    WrongType,
)

MAX_WITNESSES = 8
"""A universal condition can fail for thousands of objects; a few make the point."""


def condition_fault(world: World, condition: Formula, binding: Binding) -> UnmetPrecondition | NumericFault | None:
    """Why a step's condition stops it. A missing value is blamed only where nothing else is wrong."""
    world.renew_budget()
    if world.satisfies(condition, binding):
        return None
    undefined, unmet = world.undefined, []
    for each in unmet_parts(world, substitute(condition, binding)):
        world.satisfies(each.part)
        if world.undefined is None:
            unmet.append(each)
        undefined = world.undefined or undefined
    return fault_of(undefined) if undefined and not unmet else UnmetPrecondition(tuple(unmet))


def metric_value(world: World, steps: int, time: float) -> float:
    """The metric of a plan that has led to this world; 0 where it has no value."""
    metric = world.task.problem.metric
    try:
        return steps if metric is None else tidy(calculate(metric.amount, {}, {**world.values, TOTAL_TIME: time}))
    except NumericError:
        return 0


def fault_of(error: NumericError) -> NumericFault:
    return NumericFault(error.amount, error.problem)


def check_form(task: Task, step: Step) -> MalformedStep | None:
    """Why the step is no ground action of the task, or None if it is one."""
    action = task.domain.actions.get(step.action)
    if action is None:
        return UnknownAction(step.action) if step.action else UnreadableStep(step.text)
    if len(step.args) != len(action.parameters):
        return WrongArity(len(action.parameters), len(step.args))
    for position, (name, parameter) in enumerate(zip(step.args, action.parameters, strict=True), start=1):
        if name not in task.objects:
            return UnknownObject(name, parameter.types)
        if name not in task.objects_of(parameter.types):
            return WrongType(name, position, parameter.types)
    return None


def is_well_formed(task: Task, step: Step) -> bool:
    """Whether `check_form` would find nothing, but quicker."""
    choices = task.argument_choices.get(step.action)
    return choices is not None and len(choices) == len(step.args) and all(map(contains, choices, step.args))


def precondition_of(task: Task, step: Step) -> Formula:
    """The ground precondition of a well-formed step."""
    action = task.domain.actions[step.action]
    return substitute(action.precondition, action.bind(step.args))


def unmet_parts(world: World, condition: Formula) -> tuple[Unmet, ...]:
    """Why a ground condition is false in the world. It is empty exactly if evaluation finds the condition true."""
    found: list[Unmet] = []
    world.renew_budget()
    for conjunct in [each for each in conjuncts(condition) if not world.satisfies(each)]:
        world.renew_budget()
        blamed = list(islice(_false_parts(world, conjunct, ()), MAX_WITNESSES)) or [(conjunct, ())]
        found += (Unmet(conjunct, part, witness, _values_read(world, part)) for part, witness in blamed)
    return tuple(dict.fromkeys(found))


def _values_read(world: World, part: Formula) -> tuple[tuple[FunctionTerm, float | None], ...]:
    terms = () if world.task.classical else dict.fromkeys(function_terms(part))
    return tuple((term, world.values.get(term)) for term in terms if not any(map(is_variable, term.args)))


def _false_parts(
    world: World, formula: Formula, witness: tuple[tuple[str, str], ...]
) -> Iterator[tuple[Formula, tuple[tuple[str, str], ...]]]:
    """The smallest false parts, each with the objects that were chosen for the `forall`s around it.

    An `or` or an `exists` fails as a whole, since no one part of it is to blame.
    """
    for part in conjuncts(formula):
        if world.satisfies(part):
            continue
        if isinstance(part, Forall):
            for match in world.matches(part.variables, negate(part.body)):
                chosen = tuple((variable.name, match[variable.name]) for variable in part.variables)
                yield from _false_parts(world, substitute(part.body, match), witness + chosen)
        elif isinstance(part, Imply) and world.holds(part.premise):
            yield from _false_parts(world, _part_to_mend(world.task, part), witness)
        else:
            yield part, witness


def _part_to_mend(task: Task, implication: Imply) -> Formula:
    """What would mend a false implication: its conclusion or, if that can never change, its premise made false."""
    changing = [part for part in conjuncts(implication.premise) if task.can_change(part)]
    if task.can_change(implication.conclusion) or not changing:
        return implication.conclusion
    return negate(changing[0] if len(changing) == 1 else And(tuple(changing)))
