"""Simpler versions of a numeric or timed task, for the code that handles only classical ones.

`without_numbers`, `without_time` and `classical_relaxation` allow all that the task does: if one of them has no plan,
neither has the task. `classical_approximation` may allow more or less, so it serves only for guesses.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from planloop.planning.domain import Action
from planloop.planning.effects import Add, Delete, Effect, ForEach, SimpleEffect, When, changed_by, simple_effects
from planloop.planning.expressions import DURATION, TOTAL_COST, Amount, FunctionTerm
from planloop.planning.formulas import (
    EQUALS,
    And,
    Atom,
    Comparison,
    Exists,
    Forall,
    Formula,
    Imply,
    Not,
    Or,
    comparisons,
    conjuncts,
    function_terms,
    literals,
    negate,
)
from planloop.planning.task import Task
from planloop.structure import schema_of

TIMED, WAIT = "timed-", "wait-"
"""How the names begin of the actions that stand for a timed literal, and for a step's duration."""


def without_numbers(task: Task) -> Task:
    """The task with every numeric condition and effect left out. It must have no time."""
    return _ignoring(task, [TOTAL_COST, *task.domain.functions])


def classical_relaxation(task: Task) -> Task:
    """The task itself if it is classical. Otherwise one without numbers, time or deletes."""

    def as_one_step(action: Action) -> Action:
        at_end = When(And((action.invariant, action.end_condition)), action.end_effects)
        precondition = Or() if defeats_itself(task, action) else action.precondition
        return Action(action.name, action.parameters, precondition, (*action.effects, at_end))

    def is_kept(literal: Formula) -> bool:
        if isinstance(literal, Not) and isinstance(literal.part, Atom):
            return literal.part.predicate == EQUALS or literal.part.predicate in task.static_predicates
        return isinstance(literal, Atom)

    if task.classical:
        return task
    return _keeping(_instantaneous(task, as_one_step), is_kept, lambda effect: isinstance(effect, Add))


@lru_cache(maxsize=8)
def classical_approximation(task: Task) -> Task:
    """The task without its numbers, with each durative action as one step. It proves nothing about the real one."""

    def as_one_step(action: Action) -> Action:
        # A fact that the action both adds and deletes ends up added, which suits one that others use meanwhile.
        own = {effect.atom for effect in action.effects if isinstance(effect, Add)}
        later = (part for part in conjuncts(And((action.invariant, action.end_condition))) if part not in own)
        return Action(action.name, action.parameters, And((action.precondition, *later)), action.all_effects)

    return task if task.classical else without_numbers(_instantaneous(task, as_one_step))


def _instantaneous(task: Task, as_one_step: Callable[[Action], Action]) -> Task:
    """The task with each action as one step, and with the facts of timed literals true from the start."""
    actions = {name: as_one_step(action) for name, action in task.domain.actions.items()}
    init = tuple(dict.fromkeys((*task.problem.init, *task.problem.timed_facts)))
    problem = replace(task.problem, init=init, timed=())
    return replace(task, domain=replace(task.domain, actions=actions), problem=problem)


def without_time(task: Task) -> Task:
    """Each durative action is split into instantaneous ones, and a timed literal may happen whenever it suits."""
    actions = [Action(f"{TIMED}{number}", effects=(each.effect,)) for number, each in enumerate(task.problem.timed)]
    predicates, goal = dict(task.domain.predicates), [task.goal]
    for action in task.domain.actions.values():
        if not action.durative:
            actions.append(replace(action, name=f"take-{action.name}"))
            continue
        variables = tuple(parameter.name for parameter in action.parameters)
        marks = [Atom(f"planloop-{mark}-{action.name}", variables) for mark in ("running", "several", "waited", "held")]
        predicates |= {mark.predicate: action.parameters for mark in marks}
        goal.append(Forall(action.parameters, Not(marks[0])) if variables else Not(marks[0]))
        actions += _split(task, action, *marks)
    by_name = {action.name: action for action in actions}
    domain = replace(task.domain, requirements=(":adl", ":numeric-fluents"), predicates=predicates, actions=by_name)
    split = replace(task, domain=domain, problem=replace(task.problem, goal=And(tuple(goal)), timed=()))
    # Happenings at one instant all decide their conditional effects first, which no order of steps can imitate.
    conditional = (
        changed_by(effect)
        for action in task.domain.actions.values()
        for effect, context in simple_effects(action.all_effects)
        if any(isinstance(outer, When) for outer in context)
    )
    return _ignoring(split, [DURATION.function, *conditional])


def _split(task: Task, action: Action, running: Atom, several: Atom, waited: Atom, held: Atom) -> Iterator[Action]:
    """The instantaneous actions that stand for a durative one: it starts, waits, meets its `over all`, and ends.

    The four facts record how far it has come. A step may overlap a copy of itself, and then `several` holds.
    """
    name, parameters = action.name, action.parameters
    started = (*action.effects, Add(running), When(running, (Add(several),)))
    yield Action(f"start-{name}", parameters, action.precondition, started)
    yield Action(f"{WAIT}{name}", parameters, running, (Add(waited),))
    may_end = [waited, action.end_condition]
    if action.invariant != And() and _takes_time(task, action):
        yield Action(f"hold-{name}", parameters, And((waited, action.invariant)), (Add(held),))
        may_end.append(held)
    yield Action(f"one-ends-{name}", parameters, And((*may_end, several)), action.end_effects)
    ended = (*action.end_effects, *map(Delete, (running, several, waited, held)))
    yield Action(f"last-ends-{name}", parameters, And(tuple(may_end)), ended)


def _takes_time(task: Task, action: Action) -> bool:
    """Whether its duration is surely above zero. A step that ends as it starts has no `over all` to meet."""
    for constraint in action.duration or ():
        least = constraint.right
        if "<" in constraint.operator:
            continue
        if isinstance(least, FunctionTerm) and least.function not in task.fluents:
            least = min((n for term, n in task.problem.values.items() if term.function == least.function), default=0)
        if isinstance(least, int | float) and least > 2 * task.tolerance:
            return True
    return False


def defeats_itself(task: Task, action: Action) -> Atom | None:
    """A fact that the action needs `over all` but deletes at its start, so that it can never run."""
    return next(iter(schema_of(action).lost_at_start), None) if _takes_time(task, action) else None


def _ignoring(task: Task, names: Iterable[str]) -> Task:
    """The task without any condition or effect on these predicates and functions."""
    ignored = with_dependents(task, names)
    return _keeping(task, lambda literal: not _reads(literal, ignored), lambda each: changed_by(each) not in ignored)


def _keeping(task: Task, keeps_literal: Callable[[Formula], bool], keeps: Callable[[SimpleEffect], bool]) -> Task:
    """A task without time, less its metric, and with only some of its literals and effects."""
    weakened = partial(_weakened, keeps_literal)

    def effects(some: Sequence[Effect]) -> Iterator[Effect]:
        for effect in some:
            if isinstance(effect, When):
                yield When(weakened(effect.condition), tuple(effects(effect.effects)))
            elif isinstance(effect, ForEach):
                yield ForEach(effect.variables, tuple(effects(effect.effects)))
            elif keeps(effect):
                yield effect

    actions = {
        name: Action(name, action.parameters, weakened(action.precondition), tuple(effects(action.effects)))
        for name, action in task.domain.actions.items()
    }
    axioms = tuple(replace(rule, body=weakened(rule.body)) for rule in task.domain.axioms if keeps_literal(rule.head))
    problem = replace(task.problem, goal=weakened(task.goal), metric=None)
    return replace(task, domain=replace(task.domain, actions=actions, axioms=axioms), problem=problem)


def _weakened(keeps: Callable[[Formula], bool], condition: Formula) -> Formula:
    """The condition, with the literals that are not kept taken to be true."""
    match condition:
        case Atom() | Comparison() | Not(Atom() | Comparison()):
            return condition if keeps(condition) else And()
        case Not(part):
            return _weakened(keeps, negate(part))
        case Imply(premise, conclusion):
            return _weakened(keeps, Or((conclusion, negate(premise))))
        case And(parts) | Or(parts):
            return type(condition)(tuple(_weakened(keeps, part) for part in parts))
        case Exists(variables, body) | Forall(variables, body):
            return type(condition)(variables, _weakened(keeps, body))


def with_dependents(task: Task, names: Iterable[str]) -> set[str]:
    """These predicates and functions, and all that a rule or an effect works out from them."""
    found, size = set(names), -1
    while size < len(found):
        size = len(found)
        found |= {axiom.predicate for axiom in task.domain.axioms if _reads(axiom.body, found)}
        for action in task.domain.actions.values():
            for effect, context in simple_effects(action.all_effects):
                whens = (outer for outer in context if isinstance(outer, When))
                computed = not isinstance(effect, Add | Delete) and _reads_any(effect.amount, found)
                if computed or any(_reads(And((w.at_start, w.over_all, w.condition)), found) for w in whens):
                    found.add(changed_by(effect))
    return found


def _reads(condition: Formula, names: set[str]) -> bool:
    """Whether it mentions one of the names. So does a comparison of two constants, which no classical task may have."""
    if any(atom.predicate in names for atom, _ in literals(condition)):
        return True
    return any(_reads_any(each, names) or not any(function_terms(each)) for each in comparisons(condition))


def _reads_any(item: Amount | Formula, functions: set[str]) -> bool:
    return any(term.function in functions for term in function_terms(item))
