"""A classical task that can do all that a numeric or timed one can, so that what it cannot do is proved impossible."""

from collections.abc import Sequence
from dataclasses import replace

from planloop.planning import (
    EQUALS,
    Action,
    Add,
    And,
    Atom,
    Effect,
    Exists,
    Forall,
    ForEach,
    Formula,
    FunctionTerm,
    Imply,
    Not,
    Or,
    Task,
    When,
    negate,
)
from planloop.structure import schema_of


def classical_relaxation(task: Task) -> Task:
    """The task itself if it is classical. Otherwise one without numbers, time or deletes."""
    if task.classical:
        return task
    actions = {}
    for name, action in task.domain.actions.items():
        later = When(_relaxed(task, And((action.invariant, action.end_condition))), _adds(task, action.end_effects))
        precondition = Or() if defeats_itself(task, action) else _relaxed(task, action.precondition)
        actions[name] = Action(name, action.parameters, precondition, (*_adds(task, action.effects), later))
    axioms = tuple(replace(axiom, body=_relaxed(task, axiom.body)) for axiom in task.domain.axioms)
    timed = (literal.effect.atom for literal in task.problem.timed if isinstance(literal.effect, Add))
    init, goal = (*task.problem.init, *timed), _relaxed(task, task.goal)
    problem = replace(task.problem, init=init, goal=goal, metric=None, timed=())
    return replace(task, domain=replace(task.domain, actions=actions, axioms=axioms, requirements=()), problem=problem)


def defeats_itself(task: Task, action: Action) -> Atom | None:
    """A fact that the action needs throughout, but deletes at its start. It could then run only in no time at all."""
    for bound in action.duration or ():
        least = [bound.right]
        if isinstance(bound.right, FunctionTerm) and bound.right.function not in task.fluents:
            least = [value for term, value in task.problem.values.items() if term.function == bound.right.function]
        if "<" not in bound.operator and all(isinstance(n, int | float) and n > 2 * task.tolerance for n in least):
            return next(iter(schema_of(action).lost_at_start), None)
    return None


def _relaxed(task: Task, condition: Formula) -> Formula:
    """The condition, with every comparison and every absence of a changing fact taken to hold."""
    match condition:
        case Atom():
            return condition
        case Not(Atom(predicate)):
            return condition if predicate == EQUALS or predicate in task.static_predicates else And()
        case Not(And() | Or() | Not() | Imply() | Exists() | Forall() as part):
            return _relaxed(task, negate(part))
        case Imply(premise, conclusion):
            return _relaxed(task, Or((conclusion, negate(premise))))
        case And(parts) | Or(parts):
            return type(condition)(tuple(_relaxed(task, part) for part in parts))
        case Exists(variables, body) | Forall(variables, body):
            return type(condition)(variables, _relaxed(task, body))
        case _:
            return And()


def _adds(task: Task, effects: Sequence[Effect]) -> tuple[Effect, ...]:
    kept: list[Effect] = []
    for effect in effects:
        if isinstance(effect, When):
            kept.append(When(_relaxed(task, effect.condition), _adds(task, effect.effects)))
        elif isinstance(effect, ForEach):
            kept.append(ForEach(effect.variables, _adds(task, effect.effects)))
        elif isinstance(effect, Add):
            kept.append(effect)
    return tuple(kept)
