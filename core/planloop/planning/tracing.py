"""From a ground condition or effect back to the line of PDDL that it is an instance of."""

from collections.abc import Hashable, Iterable

from planloop.planning.effects import Add, Delete, IncreaseCost, Update, quantified_in, simple_effects
from planloop.planning.expressions import Binding, FunctionTerm
from planloop.planning.formulas import And, Atom, Formula, Not, is_variable, negate, subformulas, substitute, without
from planloop.planning.locations import Location
from planloop.planning.plan import Step
from planloop.planning.task import Task


def locate_condition(task: Task, step: Step | None, condition: Formula) -> Location | None:
    """Where a ground part of the step's conditions is written; with no step, a part of the goal."""
    owner, whole, binding = ":goal", task.goal, {}
    if step is not None:
        action = task.domain.actions.get(step.action)
        if action is None or len(action.parameters) != len(step.args):
            return None
        owner, binding = step.action, action.bind(step.args)
        whole = And((*(action.duration or ()), action.all_conditions))
    # A negation may have been moved inwards, so that only its opposite is written.
    opposite = condition.part if isinstance(condition, Not) else negate(condition)
    for wanted in (condition, opposite):
        if not binding and (found := task.locations.find(owner, wanted)):
            return found
        parts = {part: substitute(part, binding) for part in subformulas(whole)}
        exact = [part for part, ground in parts.items() if ground == wanted]
        general = (part for part, ground in parts.items() if _generalizes(ground, wanted))
        if found := _first(task, owner, exact or general):
            return found
    return task.locations.find(owner, None if step is None else ":precondition")


def locate_effect(task: Task, step: Step, subject: Atom | FunctionTerm, added: bool = True) -> Location | None:
    """Where the step's effect on a fact or a fluent is written. For a derived fact, that is its rule."""
    if isinstance(subject, Atom) and subject.predicate in task.derived_predicates:
        return _first(task, ":derived", (rule for rule in task.domain.axioms if rule.predicate == subject.predicate))
    action = task.domain.actions.get(step.action)
    if action is None or len(action.parameters) != len(step.args):
        return None
    kinds = (Update, IncreaseCost) if isinstance(subject, FunctionTerm) else (Add,) if added else (Delete,)
    exact, general = list[Hashable](), list[Hashable]()
    for effect, context in simple_effects(action.all_effects):
        if isinstance(effect, kinds):
            binding: Binding = without(action.bind(step.args), quantified_in(context))
            ground = (effect.atom if isinstance(effect, Add | Delete) else effect.target).bound(binding)
            if _generalizes(ground, subject):
                (exact if ground == subject else general).append(effect)
    return _first(task, step.action, exact + general)


def _first(task: Task, owner: str, items: Iterable[Hashable]) -> Location | None:
    return next(filter(None, (task.locations.find(owner, item) for item in items)), None)


def _generalizes(pattern: object, instance: object) -> bool:
    """Whether the instance is the pattern with objects for its variables, as (on a b) is for (on ?x b)."""
    ours, theirs = (str(item).replace(")", " )").split() for item in (pattern, instance))
    return len(ours) == len(theirs) and all(a == b or is_variable(a) for a, b in zip(ours, theirs, strict=True))
